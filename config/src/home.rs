//! `SNO_HOME` and the paths inside it.

use std::fs::DirBuilder;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use crate::{Environment, SettingError};

/// `sun_path` holds 104 bytes on macOS and 108 on Linux.
const LONGEST_SOCKET_PATH: usize = 100;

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

    pub fn config_file(&self) -> PathBuf {
        self.join("config.toml")
    }

    pub fn lock_file(&self) -> PathBuf {
        self.join("run/snod.lock")
    }

    /// Held by whoever is starting a daemon.
    pub fn start_lock_file(&self) -> PathBuf {
        self.join("run/start.lock")
    }

    pub fn ready_file(&self) -> PathBuf {
        self.join("run/snod.ready")
    }

    /// Where an auto-started daemon's standard error goes.
    pub fn log_file(&self) -> PathBuf {
        self.join("run/snod.log")
    }

    /// The per-user socket: `run/snod.sock`, or a short path derived from it when that is too long.
    pub fn socket(&self) -> PathBuf {
        let natural = self.join("run/snod.sock");
        let bytes = natural.as_os_str().as_bytes();
        if bytes.len() <= LONGEST_SOCKET_PATH {
            return natural;
        }
        let user = rustix::process::geteuid().as_raw();
        format!("/tmp/snod-{user}-{:016x}/snod.sock", fnv1a(bytes)).into()
    }

    /// Makes `run/` and the socket's folder. The latter may be in `/tmp`, so its owner is checked.
    pub fn create_run_dirs(&self) -> io::Result<()> {
        let run = self.create_dir("run")?;
        let socket = self.socket();
        let Some(folder) = socket.parent().filter(|folder| *folder != run) else {
            return Ok(());
        };
        create_private_dir(folder)?;
        let found = folder.symlink_metadata()?;
        let ours = found.is_dir() && found.uid() == rustix::process::geteuid().as_raw();
        if ours && found.mode() & 0o077 == 0 {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "{} is not a private folder of this user; remove it, or use a shorter SNO_HOME",
            folder.display()
        )))
    }
}

fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(path)
        .map_err(|error| {
            io::Error::new(
                error.kind(),
                format!("cannot create {}: {error}", path.display()),
            )
        })
}

/// Programs of different versions must derive the same path, which rules out `DefaultHasher`.
fn fnv1a(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}
