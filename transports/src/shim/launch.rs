//! Starting the per-user daemon when none runs.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use sno_config::Home;

use crate::client::{Address, Client};
use crate::control::{AUTO_STARTED_FLAG, STARTED};

/// A log longer than this is emptied when the next daemon starts.
const MAX_OLD_LOG_BYTES: u64 = 1 << 20;

/// Connects to the per-user daemon, which is started first if need be.
pub fn connect(home: &Home) -> io::Result<Client> {
    let address = Address::Unix(home.socket());
    let connect = || {
        let client = Client::connect(&address)?;
        let foreign =
            || io::Error::other(format!("{address} belongs to another user; check SNO_HOME"));
        client.is_local().then_some(client).ok_or_else(foreign)
    };
    connect().or_else(|_| {
        home.create_run_dirs()?;
        // Shims that start together take turns, so only the first of them starts a process.
        let turn = File::create(home.start_lock_file())?;
        turn.lock()?;
        connect().or_else(|_| start(home).and_then(|()| connect()))
    })
}

fn start(home: &Home) -> io::Result<()> {
    let program = daemon_program();
    let log = File::options()
        .create(true)
        .append(true)
        .open(home.log_file())?;
    if log.metadata()?.len() > MAX_OLD_LOG_BYTES {
        log.set_len(0)?;
    }
    let mut command = Command::new(&program);
    command
        .args(["serve", &format!("--{AUTO_STARTED_FLAG}")])
        .current_dir("/")
        .env_clear()
        .envs(std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_inherited)))
        .env("SNO_HOME", home.path())
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(log);
    // An IDE that ends the shim's process group or tree must not end the daemon.
    sno_platform::process::detach(&mut command);
    let mut child = command.spawn().map_err(|error| {
        io::Error::other(format!(
            "cannot run {}: {error}; install snod beside synoema-mcp",
            program.display()
        ))
    })?;
    let mut report = String::new();
    let read = child
        .stdout
        .take()
        .map(|pipe| BufReader::new(pipe).read_line(&mut report));
    child.wait()?;
    read.transpose()?;
    match report.trim() {
        STARTED => Ok(()),
        "" => Err(io::Error::other(format!(
            "snod ended while starting; see {}",
            home.log_file().display()
        ))),
        cause => Err(io::Error::other(format!("snod could not start: {cause}"))),
    }
}

fn is_inherited(variable: &str) -> bool {
    matches!(variable, "HOME" | "PATH" | "LANG" | "LANGUAGE") || variable.starts_with("LC_")
}

/// The `snod` beside this program, else the one on the `PATH`.
fn daemon_program() -> PathBuf {
    let shim = std::env::current_exe().map(|shim| shim.canonicalize().unwrap_or(shim));
    let beside = shim.ok().map(|shim| shim.with_file_name("snod"));
    beside
        .filter(|path| path.is_file())
        .unwrap_or_else(|| "snod".into())
}
