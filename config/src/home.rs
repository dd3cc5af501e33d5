//! `SNO_HOME` and the paths inside it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use sno_platform::fs::{
    check_write_access, is_open_to_others, is_own, is_private, is_writable_by_all, set_mode,
};

use crate::{Environment, SettingError};

/// `sun_path` holds 104 bytes on macOS and 108 on Linux.
const LONGEST_SOCKET_PATH: usize = 100;
const START_LOCK: &str = "start.lock";

/// The folder that holds all of one user's state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home(PathBuf);

impl Home {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// `SNO_HOME`, else `~/.sno`.
    pub fn locate(environment: &Environment) -> Result<Self, SettingError> {
        let path = match (environment.path("SNO_HOME"), environment.user_home()) {
            (Some(path), _) => path,
            (None, Some(user_home)) => user_home.join(".sno"),
            (None, None) => return Err(SettingError::NoHome),
        };
        Ok(Self(path.components().collect()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn join(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.0.join(relative)
    }

    /// Makes the folder `relative`, and `SNO_HOME` on the way, for this user only.
    pub fn create_dir(&self, relative: impl AsRef<Path>) -> io::Result<PathBuf> {
        let path = self.join(relative);
        create_private_dir(&path)?;
        Ok(path)
    }

    /// The token that is made when the settings give none.
    pub fn token_file(&self) -> PathBuf {
        self.join("token")
    }

    pub fn config_file(&self) -> PathBuf {
        self.join("config.toml")
    }

    pub fn lock_file(&self) -> PathBuf {
        self.run_dir().join("snod.lock")
    }

    /// Held by whoever is starting a daemon.
    pub fn start_lock_file(&self) -> PathBuf {
        self.run_dir().join(START_LOCK)
    }

    pub fn ready_file(&self) -> PathBuf {
        self.run_dir().join("snod.ready")
    }

    /// Where an auto-started daemon's standard error goes.
    pub fn log_file(&self) -> PathBuf {
        self.run_dir().join("snod.log")
    }

    /// The per-user socket: `run/snod.sock`, or a short path derived from it when that is too long.
    pub fn socket(&self) -> PathBuf {
        let natural = self.run_dir().join("snod.sock");
        if natural.as_os_str().len() <= LONGEST_SOCKET_PATH {
            return natural;
        }
        self.spare_dir().join("snod.sock")
    }

    /// `run/`, or the spare folder when that is read-only or could not be made, so that the daemon
    /// can still start.
    fn run_dir(&self) -> PathBuf {
        use io::ErrorKind::{NotFound, PermissionDenied, ReadOnlyFilesystem};
        let natural = self.join("run");
        let nearest_that_exists = natural
            .ancestors()
            .map(|folder| check_write_access(folder).map_err(|error| error.kind()))
            .find(|verdict| *verdict != Err(NotFound));
        match nearest_that_exists {
            Some(Err(ReadOnlyFilesystem | PermissionDenied)) => self.spare_dir(),
            _ if !natural.exists() && self.has_moved_to_spare_dir() => self.spare_dir(),
            _ => natural,
        }
    }

    fn has_moved_to_spare_dir(&self) -> bool {
        let spare = self.spare_dir();
        spare
            .symlink_metadata()
            .is_ok_and(|found| is_private_dir(&found))
            && spare.join(START_LOCK).exists()
    }

    /// A short path that is this user's and this home's alone.
    fn spare_dir(&self) -> PathBuf {
        let user = sno_platform::user::id();
        let hash = fnv1a(self.0.as_os_str().as_encoded_bytes());
        format!("/tmp/snod-{user}-{hash:016x}").into()
    }

    /// Makes `run/` and the socket's folder. The latter may be in `/tmp`, so its owner is checked.
    pub fn create_run_dirs(&self) -> io::Result<()> {
        use io::ErrorKind::{QuotaExceeded, StorageFull};
        let (run, spare) = (self.run_dir(), self.spare_dir());
        if run != spare {
            match create_private_dir(&run) {
                Ok(()) => self.close_to_others(),
                Err(error) if matches!(error.kind(), StorageFull | QuotaExceeded) => {
                    let moved = self
                        .create_spare_dir()
                        .and_then(|()| fs::File::create(spare.join(START_LOCK)));
                    return moved.map(drop).map_err(|_| error);
                }
                Err(error) => return Err(error),
            }
        }
        if self.socket().starts_with(spare) {
            self.create_spare_dir()?;
        }
        Ok(())
    }

    fn create_spare_dir(&self) -> io::Result<()> {
        let folder = self.spare_dir();
        create_private_dir(&folder)?;
        if is_private_dir(&folder.symlink_metadata()?) {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "{} is not a private folder of this user; remove it, or use a short, writable SNO_HOME",
            folder.display()
        )))
    }

    /// A home made by hand, to hold `config.toml`, is usually 0755. One that anyone may write to
    /// is shared on purpose, and is left as it is.
    fn close_to_others(&self) {
        let is_merely_readable = |folder: fs::Metadata| {
            is_own(&folder) && is_open_to_others(&folder) && !is_writable_by_all(&folder)
        };
        if self.0.metadata().is_ok_and(is_merely_readable) {
            let _ = set_mode(&self.0, 0o700);
        }
    }
}

fn is_private_dir(found: &fs::Metadata) -> bool {
    found.is_dir() && is_private(found)
}

fn create_private_dir(path: &Path) -> io::Result<()> {
    sno_platform::fs::create_private_dir(path).map_err(|error| {
        let message = format!("cannot create {}: {error}", path.display());
        io::Error::new(error.kind(), message)
    })
}

/// Programs of different versions must derive the same path, which rules out `DefaultHasher`.
fn fnv1a(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}
