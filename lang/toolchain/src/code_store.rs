//! Machine code, in memory and in SQLite, by the hash of the module that it was compiled from.
//!
//! The file is only a cache. When it is damaged it is replaced, and when it cannot be used, or
//! is of a newer format, programs are compiled again.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use blake3::Hash;
use rusqlite::{Connection, ErrorCode, OptionalExtension, params};
use sno_config::Home;

use crate::cache::{Cache, CacheStats};
use crate::loader::hash_parts;
use crate::lock;

const FOLDER: &str = "cache";
const FILE: &str = "machine-code.sqlite";
const FORMAT_VERSION: i64 = 1;
/// Compiling again is quicker than waiting long for another process's write.
const BUSY_TIMEOUT: Duration = Duration::from_millis(100);

const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS code (
        key BLOB NOT NULL UNIQUE,
        checksum BLOB NOT NULL,
        bytes BLOB NOT NULL
    );";

/// Keeps the newest rows that fit.
const TRIM: &str = "
    DELETE FROM code WHERE rowid <= (
        SELECT max(id) FROM (
            SELECT rowid AS id, sum(length(bytes)) OVER (ORDER BY rowid DESC) AS newer FROM code
        ) WHERE newer > ?1
    )";

pub(crate) struct CodeStore {
    memory: Cache<Hash, Vec<u8>>,
    home: Home,
    max_bytes: usize,
    disk: Mutex<State>,
}

enum State {
    Closed,
    Open(Disk),
    Unusable,
}

struct Disk {
    connection: Connection,
    /// Names this executable. It is part of every key, so no other build's code is ever loaded.
    build: Hash,
    /// What may be written before the file's size is looked at again.
    bytes_until_trim: usize,
}

#[derive(Debug, thiserror::Error)]
enum Trouble {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error("it has format {0}, which only a newer snod reads")]
    Newer(i64),
}

impl CodeStore {
    pub fn new(home: Home, max_bytes: usize) -> CodeStore {
        CodeStore {
            memory: Cache::new("machine code", max_bytes),
            home,
            max_bytes,
            disk: Mutex::new(State::Closed),
        }
    }

    /// Exactly the bytes that this build gave to [`CodeStore::put`], if they are still here.
    pub fn get(&self, module: Hash) -> Option<Arc<Vec<u8>>> {
        self.memory.get(&module).or_else(|| {
            let code = self.with_disk(|disk| disk.get(module))??;
            let bytes = code.len();
            Some(self.memory.insert(module, code, bytes))
        })
    }

    pub fn put(&self, module: Hash, code: Vec<u8>) {
        let bytes = code.len();
        let code = self.memory.insert(module, code, bytes);
        if bytes <= self.max_bytes {
            self.with_disk(|disk| disk.put(module, &code, self.max_bytes));
        }
    }

    pub fn tidy(&self) {
        self.memory.tidy();
    }

    pub fn stats(&self) -> CacheStats {
        self.memory.stats()
    }

    fn with_disk<T>(&self, action: impl FnOnce(&mut Disk) -> rusqlite::Result<T>) -> Option<T> {
        let mut state = lock(&self.disk);
        let outcome = match &mut *state {
            State::Unusable => return None,
            // A newer daemon may have taken the file over meanwhile.
            State::Open(disk) => known_format(&disk.connection).and_then(|_| Ok(action(disk)?)),
            State::Closed => Disk::open(&self.home).and_then(|mut disk| {
                let outcome = action(&mut disk)?;
                *state = State::Open(disk);
                Ok(outcome)
            }),
        };
        let recover = |trouble| self.recover(&trouble, &mut state);
        outcome.map_err(recover).ok()
    }

    fn recover(&self, trouble: &Trouble, state: &mut State) {
        let code = match trouble {
            Trouble::Sqlite(rusqlite::Error::SqlInputError { error, .. }) => Some(error.code),
            Trouble::Sqlite(error) => error.sqlite_error_code(),
            Trouble::Io(error) if error.kind() == std::io::ErrorKind::StorageFull => {
                Some(ErrorCode::DiskFull)
            }
            _ => None,
        };
        match code {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {}
            // There may be room again by the next program.
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
                tracing::debug!("machine code was not stored: {trouble}");
                *state = State::Closed;
            }
            // A table or a column that is missing has no code of its own.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) => {
                tracing::warn!("replacing the store of machine code: {trouble}");
                *state = State::Closed;
                for suffix in ["", "-wal", "-shm"] {
                    std::fs::remove_file(self.home.join(format!("{FOLDER}/{FILE}{suffix}"))).ok();
                }
            }
            _ => {
                tracing::warn!("keeping machine code in memory only, not in {FILE}: {trouble}");
                *state = State::Unusable;
            }
        }
    }
}

impl Disk {
    fn open(home: &Home) -> Result<Disk, Trouble> {
        let connection = Connection::open(home.create_dir(FOLDER)?.join(FILE))?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        // This comes first: any other statement would take a newer file's tables for damage.
        let format = known_format(&connection)?;
        // Checksums catch what a crash tears, so no write waits for the disk.
        connection.pragma_update(None, "synchronous", "OFF")?;
        if format < FORMAT_VERSION {
            connection.execute_batch(SCHEMA)?;
            connection.pragma_update(None, "user_version", FORMAT_VERSION)?;
        }
        Ok(Disk {
            connection,
            build: this_build()?,
            bytes_until_trim: 0,
        })
    }

    fn key(&self, module: Hash) -> [u8; 32] {
        hash_parts(&[self.build.as_bytes(), module.as_bytes()]).into()
    }

    fn get(&self, module: Hash) -> rusqlite::Result<Option<Vec<u8>>> {
        let key = self.key(module);
        let query = "SELECT checksum, bytes FROM code WHERE key = ?1";
        let row = self.connection.query_row(query, [&key[..]], |row| {
            let [checksum, code] = [0, 1].map(|column| row.get::<_, Vec<u8>>(column).ok());
            Ok(checksum.zip(code))
        });
        let row = row.optional()?.flatten();
        let intact = row.filter(|(checksum, code)| blake3::keyed_hash(&key, code) == checksum[..]);
        Ok(intact.map(|(_, code)| code))
    }

    fn put(&mut self, module: Hash, code: &[u8], max_bytes: usize) -> rusqlite::Result<()> {
        let key = self.key(module);
        let checksum = blake3::keyed_hash(&key, code);
        self.connection.execute(
            "INSERT OR REPLACE INTO code (key, checksum, bytes) VALUES (?1, ?2, ?3)",
            params![&key[..], &checksum.as_bytes()[..], code],
        )?;
        self.bytes_until_trim = match self.bytes_until_trim.checked_sub(code.len()) {
            Some(left) => left,
            None => {
                let slack = max_bytes / 8;
                self.connection
                    .execute(TRIM, [(max_bytes - slack) as i64])?;
                slack
            }
        };
        Ok(())
    }
}

fn known_format(connection: &Connection) -> Result<i64, Trouble> {
    match connection.pragma_query_value(None, "user_version", |row| row.get(0))? {
        newer if newer > FORMAT_VERSION => Err(Trouble::Newer(newer)),
        known => Ok(known),
    }
}

/// Names this executable.
pub(crate) fn this_build() -> std::io::Result<Hash> {
    let program = std::fs::metadata(sno_platform::process::this_executable()?)?;
    let identity = sno_platform::fs::Revision::of(&program);
    Ok(blake3::hash(format!("{identity:?}").as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Bench(tempfile::TempDir);

    impl Bench {
        fn holding_one_module() -> Bench {
            let bench = Bench(tempfile::tempdir().unwrap());
            bench.restart().put(module(0), vec![7; 100]);
            bench
        }

        fn restart(&self) -> CodeStore {
            CodeStore::new(Home::at(self.0.path()), 1000)
        }

        fn file(&self) -> std::path::PathBuf {
            self.0.path().join(FOLDER).join(FILE)
        }

        fn sql(&self, statement: &str) {
            let connection = Connection::open(self.file()).unwrap();
            connection.execute_batch(statement).unwrap();
        }
    }

    fn module(number: u8) -> Hash {
        blake3::hash(&[number])
    }

    #[test]
    fn code_outlives_the_process_until_newer_code_pushes_it_out() {
        let bench = Bench::holding_one_module();
        assert_eq!(*bench.restart().get(module(0)).unwrap(), [7; 100]);
        let store = bench.restart();
        (1..=20).for_each(|number| store.put(module(number), vec![number; 100]));
        let store = bench.restart();
        let kept: Vec<u8> = (0..=20)
            .filter(|&n| store.get(module(n)).is_some())
            .collect();
        assert!(kept.len() <= 10 && kept.ends_with(&[19, 20]), "{kept:?}");
    }

    #[test]
    fn altered_code_is_not_loaded() {
        for change in ["bytes = zeroblob(100)", "bytes = 'text'", "checksum = x''"] {
            let bench = Bench::holding_one_module();
            bench.sql(&format!("UPDATE code SET {change}"));
            assert_eq!(bench.restart().get(module(0)), None);
        }
    }

    #[test]
    fn another_builds_code_is_not_loaded() {
        let bench = Bench::holding_one_module();
        let mut disk = Disk::open(&Home::at(bench.0.path())).unwrap();
        disk.build = blake3::hash(b"another");
        assert_eq!(disk.get(module(0)).unwrap(), None);
    }

    #[test]
    fn a_damaged_file_is_replaced() {
        let bench = Bench::holding_one_module();
        std::fs::write(
            bench.file(),
            "not a database, but long enough to be read as one",
        )
        .unwrap();
        let store = bench.restart();
        assert_eq!(store.get(module(0)), None);
        store.put(module(1), vec![1]);
        assert!(bench.restart().get(module(1)).is_some());
    }

    #[test]
    fn a_newer_format_is_left_alone() {
        let bench = Bench::holding_one_module();
        bench.sql("PRAGMA user_version = 2");
        let before = std::fs::read(bench.file()).unwrap();
        let store = bench.restart();
        store.put(module(1), vec![1]);
        assert!(store.get(module(0)).is_none() && store.get(module(1)).is_some());
        assert_eq!(std::fs::read(bench.file()).unwrap(), before);
    }

    #[test]
    fn memory_serves_when_the_folder_cannot_be_made() {
        let store = CodeStore::new(Home::at("/dev/null/home"), 1000);
        store.put(module(0), vec![1]);
        assert!(store.get(module(0)).is_some());
    }
}
