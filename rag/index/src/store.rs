//! An index on disk: one SQLite row for each file.
//!
//! A row holds all that is known of its file, with the embedder that made its vectors and a
//! checksum. So any mix of rows is sound, whoever wrote them and wherever a writer was killed.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, Row, params};
use sno_config::Home;
use sno_project::Declaration;

use crate::chunk::Chunk;
use crate::collection::{Document, Version};
use crate::error::{io_error, newer_format};
use crate::{Result, digest};

pub const FORMAT: u32 = 2;
pub const INDEX_FILE: &str = "index.sqlite";
const LOCK_PATIENCE: Duration = Duration::from_secs(5);

/// The rows of an older format are dropped, and so read again from the project.
const SCHEMA: &str = "BEGIN IMMEDIATE;
    DROP TABLE IF EXISTS files;
    CREATE TABLE IF NOT EXISTS about (subject TEXT PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS files (
        name TEXT PRIMARY KEY, embedder TEXT NOT NULL, chunk_count INTEGER NOT NULL,
        checksum INTEGER NOT NULL, content BLOB NOT NULL, vectors BLOB NOT NULL)";

/// The last two say of each chunk whether it has a vector, and what it declares.
type Content = (Version, Vec<Chunk>, Vec<bool>, Vec<Vec<Declaration>>);

pub struct Store {
    connection: Connection,
    path: PathBuf,
    subject: String,
    /// The embedder's fingerprint, or empty. The vectors of any other are not read.
    embedder: String,
}

impl Store {
    /// Gives all that is stored. A damaged file is replaced by an empty one.
    pub fn open(path: &Path, subject: &str, embedder: &str) -> Result<(Store, Vec<Document>)> {
        let attempt = || -> rusqlite::Result<Result<(Store, Vec<Document>)>> {
            let connection = Connection::open(path)?;
            connection.busy_timeout(LOCK_PATIENCE)?;
            let format = format_of(&connection)?;
            if format > FORMAT {
                return Ok(Err(newer_format(path, format.into(), FORMAT.into())));
            }
            // The journal guards against a killed process. A power cut costs a rebuild at worst.
            connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA page_size = 16384")?;
            // The text of a file that has been closed must not stay in a free page.
            connection.pragma_update(None, "secure_delete", true)?;
            if format < FORMAT {
                connection.execute_batch(SCHEMA)?;
                connection.execute("INSERT OR IGNORE INTO about VALUES (?1)", [subject])?;
                connection.pragma_update(None, "user_version", FORMAT)?;
                connection.execute_batch("COMMIT")?;
            }
            let store = Store {
                connection,
                path: path.to_owned(),
                subject: subject.to_owned(),
                embedder: embedder.to_owned(),
            };
            let documents = store.load()?;
            Ok(Ok((store, documents)))
        };
        let opened = attempt().or_else(|error| {
            discard_if_damaged(path, error)?;
            attempt()
        });
        opened.map_err(io_error("open the index", path))?
    }

    fn load(&self) -> rusqlite::Result<Vec<Document>> {
        let all = "SELECT name, embedder, checksum, content, vectors FROM files";
        let mut select = self.connection.prepare(all)?;
        let rows = select.query_map([], |row| {
            self.decode(row).ok_or(rusqlite::Error::InvalidQuery)
        })?;
        rows.collect()
    }

    fn decode(&self, row: &Row) -> Option<Document> {
        let bytes = |column: usize| row.get_ref(column).ok()?.as_bytes().ok();
        let (name, embedder, content, vectors) = (bytes(0)?, bytes(1)?, bytes(3)?, bytes(4)?);
        if row.get::<_, i64>(2).ok()? != checksum([name, embedder, content, vectors]) {
            return None;
        }
        let (version, mut chunks, embedded, declarations): Content =
            postcard::from_bytes(content).ok()?;
        for (chunk, declarations) in chunks.iter_mut().zip(declarations) {
            chunk.declarations = declarations;
        }
        let mut document = Document::new(str::from_utf8(name).ok()?, version, chunks);
        let count = embedded.iter().filter(|has_one| **has_one).count();
        if embedder == self.embedder.as_bytes() && count > 0 {
            let mut rows = vectors.chunks_exact(vectors.len() / count);
            let vector = |has_one: bool| has_one.then(|| rows.next()).flatten().map(<[u8]>::to_vec);
            document.vectors = embedded.into_iter().map(vector).collect();
        }
        Some(document)
    }

    /// Writes and deletes in one transaction. Returns false when the file was found damaged or
    /// gone: it is then empty, and everything must be saved again.
    pub fn save<'a>(
        &mut self,
        rows: impl Iterator<Item = Saved<'a>>,
        gone: &[String],
    ) -> Result<bool> {
        if self.path.exists() {
            // A newer daemon may have taken the file over since it was opened.
            let format = self
                .connection
                .pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0));
            if let Some(newer) = format.ok().filter(|format| *format > FORMAT) {
                return Err(newer_format(&self.path, newer.into(), FORMAT.into()));
            }
            let Err(error) = self.write(rows, gone) else {
                return Ok(true);
            };
            discard_if_damaged(&self.path, error)
                .map_err(io_error("write the index", &self.path))?;
        }
        if let Some(folder) = self.path.parent() {
            Home::at(folder)
                .create_dir("")
                .map_err(io_error("make", folder))?;
        }
        (*self, _) = Store::open(&self.path, &self.subject, &self.embedder)?;
        Ok(false)
    }

    fn write<'a>(
        &mut self,
        rows: impl Iterator<Item = Saved<'a>>,
        gone: &[String],
    ) -> rusqlite::Result<()> {
        let transaction = self.connection.transaction()?;
        for name in gone {
            transaction.execute("DELETE FROM files WHERE name = ?1", [name])?;
        }
        let mut insert =
            transaction.prepare("REPLACE INTO files VALUES (?1, ?2, ?3, ?4, ?5, ?6)")?;
        for Saved {
            name,
            version,
            chunks,
            vectors,
        } in rows
        {
            let embedded: Vec<bool> = vectors.iter().map(Option::is_some).collect();
            let declarations: Vec<_> = chunks.iter().map(|it| &it.declarations).collect();
            let content = postcard::to_stdvec(&(version, &chunks, embedded, declarations))
                .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
            let vectors = vectors.into_iter().flatten().collect::<Vec<_>>().concat();
            let sum = checksum([
                name.as_bytes(),
                self.embedder.as_bytes(),
                &content,
                &vectors,
            ]);
            insert.execute(params![
                name,
                self.embedder,
                chunks.len() as i64,
                sum,
                content,
                vectors
            ])?;
        }
        drop(insert);
        transaction.commit()
    }
}

pub fn format_of(connection: &Connection) -> rusqlite::Result<u32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

/// A file on its way to the store.
pub struct Saved<'a> {
    pub name: &'a str,
    pub version: &'a Version,
    pub chunks: Vec<&'a Chunk>,
    pub vectors: Vec<Option<&'a [u8]>>,
}

/// Another release may cut files differently, so its rows do not pass either.
fn checksum([name, embedder, content, vectors]: [&[u8]; 4]) -> i64 {
    let release = env!("CARGO_PKG_VERSION").as_bytes();
    digest(&[release, name, embedder, content, vectors]) as i64
}

/// Gives the error back unless it shows that the file is of no more use.
fn discard_if_damaged(path: &Path, error: rusqlite::Error) -> rusqlite::Result<()> {
    use ErrorCode::*;
    if let Some(
        DatabaseBusy | DatabaseLocked | DiskFull | OutOfMemory | CannotOpen | PermissionDenied,
    ) = error.sqlite_error_code()
    {
        return Err(error);
    }
    tracing::warn!("rag:rebuilding path={} cause={error}", path.display());
    fs::remove_file(path.with_extension("sqlite-journal")).ok();
    fs::remove_file(path).map_err(|_| error)
}
