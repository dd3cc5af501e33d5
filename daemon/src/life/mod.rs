//! The daemon's life: taking the lock, binding, serving, and stopping.

pub mod commands;
mod listeners;
mod lock;
pub(crate) mod memory;
mod running;

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use sno_config::{Endpoint, Environment, FileMode, Logging, Root, SettingError, Settings};
use sno_transports::control::STARTED;

use crate::daemon::Daemon;
use crate::logging::{self, LIFE};
use listeners::{Bound, Listeners};
use lock::{Claim, Lock, Role};

/// The flags of `snod serve`.
#[derive(Default)]
pub struct Options {
    pub socket: Option<PathBuf>,
    pub tcp: Option<String>,
    pub http: Option<String>,
    pub stdio: bool,
    pub root: Option<PathBuf>,
    pub ready_file: Option<String>,
    pub auto_started: bool,
}

impl Options {
    fn names_a_listener(&self) -> bool {
        self.stdio || self.socket.is_some() || self.tcp.is_some() || self.http.is_some()
    }

    fn serves_stdio(&self, settings: &Settings) -> bool {
        self.stdio
            || (!self.names_a_listener() && settings.server.endpoint == Some(Endpoint::Stdio))
    }

    /// Tells the shim that started this daemon how the start went, and lets go of its pipe.
    fn report_start(&self, outcome: &str) {
        if self.auto_started {
            let _ = writeln!(io::stdout(), "{}", outcome.replace('\n', " "));
            let _ = sno_platform::stdio::release_output();
        }
    }
}

#[derive(Debug, thiserror::Error)]
enum StartError {
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(
        "snod already runs as process {0}; stop it with `snod stop`, or give this one a listener of its own"
    )]
    AlreadyRunning(i32),
}

/// Runs the daemon in the foreground until it is told to stop.
pub fn serve(options: &Options) -> ExitCode {
    memory::use_small_pages();
    let Err(error) = try_serve(options) else {
        return ExitCode::SUCCESS;
    };
    let (reason, status) = match &error {
        StartError::Setting(_) => ("setup_failed", 2),
        StartError::Io(error) if error.kind() == io::ErrorKind::InvalidInput => ("setup_failed", 2),
        StartError::Io(_) => ("bind_failed", 1),
        StartError::AlreadyRunning(_) => ("already_running", 1),
    };
    if !tracing::dispatcher::has_been_set() {
        let _ = logging::start(&Logging::default());
    }
    tracing::error!(target: LIFE, %reason, detail = %error, "mcp:error");
    options.report_start(&error.to_string());
    ExitCode::from(status)
}

/// The body of the hidden `snod worker` and `sno worker`.
pub fn work() -> ExitCode {
    // A worker inherits the daemon's small pages, but its programs do gain from huge ones.
    sno_platform::memory::huge_pages::allow(true);
    sno_toolchain::serve_worker(|errand| {
        let (bytes, is_still_busy) = sno_schemas::do_errand(errand);
        sno_toolchain::Answer {
            bytes,
            is_still_busy,
        }
    })
}

fn try_serve(options: &Options) -> Result<(), StartError> {
    let mut listeners = Listeners::inherited()?;
    let (settings, root) = load_settings(options)?;
    sno_platform::socket::allow_many_connections();
    let home = &settings.home;
    let serves_stdio = options.serves_stdio(&settings);
    let (mut lock, mut rival, mut turn) = (None, None, None);
    if !serves_stdio {
        home.create_run_dirs()?;
        // Holding the shims' turn keeps them from starting a daemon while this one takes over.
        if !options.auto_started {
            turn.insert(File::create(home.start_lock_file())?).lock()?;
        }
        match Lock::claim(
            home,
            if options.auto_started {
                Role::AutoStarted
            } else {
                Role::Supervised
            },
        )? {
            Claim::Won(won) => lock = Some(won),
            Claim::Lost(_) if options.auto_started => {
                options.report_start(STARTED);
                return Ok(());
            }
            Claim::Lost(pid) => rival = Some(pid),
        }
    }
    listeners.bind_own(options, &settings)?;
    if lock.is_some() {
        listeners.bind_socket(&home.socket(), FileMode::PRIVATE)?;
    }
    drop(turn);
    if let Some(pid) = rival.filter(|_| listeners.bound.is_empty()) {
        return Err(StartError::AlreadyRunning(pid));
    }
    let mut descriptions: Vec<String> = listeners.bound.iter().map(Bound::describe).collect();
    descriptions.extend(serves_stdio.then(|| "stdio".into()));
    let daemon = Daemon::new(settings, root, options.auto_started, descriptions);
    Ok(running::run(daemon, listeners, lock.as_ref(), options)?)
}

fn load_settings(options: &Options) -> Result<(Settings, Option<Root>), SettingError> {
    let mut environment = Environment::of_process();
    if let Some(path) = &options.ready_file {
        environment.set("MCP_READY_FILE", path);
    }
    let settings = Settings::load_from(&environment)?;
    logging::start(&settings.logging)?;
    for warning in &settings.warnings {
        tracing::warn!(reason = %"unknown_setting", detail = %warning, "mcp:warning");
    }
    Ok((
        settings,
        Root::choose(options.root.as_deref(), &environment)?,
    ))
}
