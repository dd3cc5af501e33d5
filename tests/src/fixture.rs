//! A private machine for one test: its own home folder, `SNO_HOME` and project.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::TempDir;

use crate::{Client, Server, eventually};

/// The path of `sno`, `snod` or `synoema-mcp`, as built for this test run.
pub fn program(name: &str) -> PathBuf {
    let beside = std::env::var_os("CARGO_BIN_EXE_sno")
        .map(PathBuf::from)
        .unwrap_or_else(|| {
            let test = std::env::current_exe().expect("the test's own path");
            test.parent().expect("the deps folder").to_owned()
        });
    let path = beside.with_file_name(name);
    assert!(path.is_file(), "{} is not built", path.display());
    path
}

pub struct Fixture {
    folder: PathBuf,
    home: PathBuf,
    root: PathBuf,
    _removed_on_drop: TempDir,
}

impl Default for Fixture {
    fn default() -> Self {
        Self::new()
    }
}

impl Fixture {
    pub fn new() -> Self {
        Self::with_home("sno")
    }

    /// A fixture whose `SNO_HOME` is the folder `name` inside it.
    pub fn with_home(name: &str) -> Self {
        let temporary = tempfile::tempdir().expect("a temporary folder");
        let folder = temporary.path().canonicalize().unwrap();
        let root = folder.join("project");
        fs::create_dir(&root).unwrap();
        fs::create_dir(folder.join("user")).unwrap();
        Self {
            home: folder.join(name),
            root,
            folder,
            _removed_on_drop: temporary,
        }
    }

    /// The folder that holds the others. A file put here is outside the project.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// `SNO_HOME`.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// `HOME`.
    pub fn user_home(&self) -> PathBuf {
        self.folder.join("user")
    }

    /// The project, which is the working directory of every command.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The per-user socket.
    pub fn socket(&self) -> PathBuf {
        self.home.join("run/snod.sock")
    }

    /// Writes a file of the project, and the folders above it.
    pub fn write(&self, relative: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.join(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// Writes `config.toml`. A daemon that already runs does not see it.
    pub fn configure(&self, toml: &str) {
        self.write(self.home.join("config.toml"), toml);
    }

    /// One of our programs, in the project, with only `HOME`, `PATH` and `SNO_HOME` set.
    pub fn command(&self, name: &str) -> Command {
        self.other_command(program(name))
    }

    /// Any program, in the same surroundings.
    pub fn other_command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .env_clear()
            .env("HOME", self.user_home())
            .env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .env("SNO_HOME", &self.home);
        command
    }

    /// An MCP client that has shaken hands through the shim, which starts the daemon if need be.
    pub fn mcp(&self) -> Client {
        Client::spawn(&mut self.command("synoema-mcp")).initialized()
    }

    /// Starts `snod serve` with these arguments, and waits until it is ready.
    pub fn serve(&self, arguments: &[&str]) -> Server {
        Server::start(self.command("snod").arg("serve").args(arguments))
    }

    /// What `snod status --json` prints.
    #[track_caller]
    pub fn status(&self) -> Value {
        let output = self.command("snod").args(["status", "--json"]).output();
        serde_json::from_slice(&output.unwrap().stdout).expect("the status is JSON")
    }

    /// Waits until the daemon is running exactly this many calls.
    #[track_caller]
    pub fn wait_for_calls(&self, count: u64) {
        eventually(&format!("{count} calls are running"), || {
            (self.status()["running_calls"] == count).then_some(())
        });
    }

    /// The process id of the daemon that holds this fixture's lock.
    pub fn daemon_pid(&self) -> Option<i32> {
        let path = self.home.join("run/snod.lock");
        let is_held = File::open(&path).ok()?.try_lock_shared().is_err();
        is_held.then(|| {
            fs::read_to_string(path)
                .ok()?
                .split(' ')
                .next()?
                .parse()
                .ok()
        })?
    }
}

impl Drop for Fixture {
    fn drop(&mut self) {
        if self.daemon_pid().is_some() {
            let _ = self.command("snod").arg("stop").output();
        }
        if let Some(stuck) = self.daemon_pid().and_then(Pid::from_raw) {
            let _ = kill_process(stuck, Signal::KILL);
        }
    }
}
