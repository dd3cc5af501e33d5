//! Agents' reports, in SQLite under `SNO_HOME`.

use std::path::PathBuf;
use std::time::Duration;

use rusqlite::{Connection, Row, TransactionBehavior, params};
use serde::Serialize;
use serde_json::{Value, json};
use sno_config::Home;
use sno_transports::ready::timestamp;

const FORMAT_VERSION: u32 = 1;
const MAX_REPORTS: u32 = 10_000;

const SCHEMA: &str = "
    CREATE TABLE reports (
        id INTEGER PRIMARY KEY,
        kind TEXT NOT NULL,
        project TEXT NOT NULL,
        summary TEXT NOT NULL,
        summary_key TEXT NOT NULL,
        details TEXT,
        code TEXT,
        sources TEXT,
        last_error TEXT,
        count INTEGER NOT NULL DEFAULT 1,
        first_seen TEXT NOT NULL,
        last_seen TEXT NOT NULL,
        UNIQUE (kind, project, summary_key)
    ) STRICT";

const ADD: &str = "
    INSERT INTO reports (kind, project, summary, summary_key, details, code, sources, last_error, first_seen, last_seen)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?9)
    ON CONFLICT DO UPDATE SET
        count = count + 1,
        last_seen = excluded.last_seen,
        details = coalesce(excluded.details, details),
        code = coalesce(excluded.code, code),
        sources = coalesce(excluded.sources, sources),
        last_error = coalesce(excluded.last_error, last_error)
    RETURNING count";

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{} has format {found}, and this version reads up to {FORMAT_VERSION}; upgrade snod", path.display())]
    Newer { path: PathBuf, found: u32 },
    #[error(
        "{MAX_REPORTS} reports are stored already; export them, then run `sno reports --clear`"
    )]
    Full,
    #[error(
        "cannot use reports.db in SNO_HOME: {0}; check that the disk is writable and has room, or move a damaged file away"
    )]
    Database(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// What an agent reported.
#[derive(Serialize)]
pub struct Content {
    pub kind: String,
    /// The project root, or empty.
    pub project: String,
    pub summary: String,
    pub details: Option<String>,
    pub code: Option<String>,
    pub sources: Option<Vec<String>>,
    pub last_error: Option<Value>,
}

#[derive(Serialize)]
pub struct Stored {
    pub id: i64,
    pub count: u32,
    pub first_seen: String,
    pub last_seen: String,
    #[serde(flatten)]
    pub content: Content,
}

pub struct Store(Connection);

impl Store {
    pub fn path(home: &Home) -> PathBuf {
        home.join("reports.db")
    }

    pub fn open(home: &Home) -> Result<Self, StoreError> {
        home.create_dir("")?;
        let path = Self::path(home);
        let mut connection = Connection::open(&path)?;
        connection.busy_timeout(Duration::from_secs(10))?;
        // Only a new file is locked for writing, so that a read-only one can be listed.
        if format_of(&connection)? == 0 {
            let setup = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            if format_of(&setup)? == 0 {
                setup
                    .execute_batch(&format!("{SCHEMA}; PRAGMA user_version = {FORMAT_VERSION}"))?;
            }
            setup.commit()?;
        }
        match format_of(&connection)? {
            FORMAT_VERSION => Ok(Self(connection)),
            found => Err(StoreError::Newer { path, found }),
        }
    }

    /// Stores a report, and gives the number of times that it has been made. A repeat is one with
    /// the same kind, project and summary, letter case and spacing aside. Its other parts, where
    /// given, replace the earlier ones.
    pub fn add(&mut self, content: &Content) -> Result<u32, StoreError> {
        let Content {
            kind,
            project,
            summary,
            details,
            code,
            sources,
            last_error,
        } = content;
        let key = summary
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .to_lowercase();
        let sources = sources.as_ref().map(|sources| json!(sources).to_string());
        let last_error = last_error.as_ref().map(Value::to_string);
        let values = params![
            kind,
            project,
            summary,
            key,
            details,
            code,
            sources,
            last_error,
            timestamp()
        ];
        let change = self
            .0
            .transaction_with_behavior(TransactionBehavior::Immediate)?;
        let count = change.query_row(ADD, values, |row| row.get(0))?;
        if change.query_row("SELECT count(*) FROM reports", [], |row| {
            row.get::<_, u32>(0)
        })? > MAX_REPORTS
        {
            return Err(StoreError::Full);
        }
        change.commit()?;
        Ok(count)
    }

    /// The most often made first.
    pub fn list(&self) -> Result<Vec<Stored>, StoreError> {
        let mut query = self
            .0
            .prepare("SELECT * FROM reports ORDER BY count DESC, last_seen DESC, id DESC")?;
        Ok(query.query_map([], stored)?.collect::<Result<_, _>>()?)
    }

    /// Removes every report, and gives their number.
    pub fn clear(&self) -> Result<usize, StoreError> {
        Ok(self.0.execute("DELETE FROM reports", [])?)
    }
}

fn format_of(connection: &Connection) -> rusqlite::Result<u32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

fn stored(row: &Row) -> rusqlite::Result<Stored> {
    let content = Content {
        kind: row.get("kind")?,
        project: row.get("project")?,
        summary: row.get("summary")?,
        details: row.get("details")?,
        code: row.get("code")?,
        sources: from_json(row.get("sources")?),
        last_error: from_json(row.get("last_error")?),
    };
    Ok(Stored {
        id: row.get("id")?,
        count: row.get("count")?,
        first_seen: row.get("first_seen")?,
        last_seen: row.get("last_seen")?,
        content,
    })
}

fn from_json<T: serde::de::DeserializeOwned>(text: Option<String>) -> Option<T> {
    serde_json::from_str(&text?).ok()
}
