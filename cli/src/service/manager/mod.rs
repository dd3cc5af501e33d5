//! `sno service`: the daemon under the system's service manager.

mod install;
mod launchd;
mod systemd;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use sno_syntax::Code;

use super::{Error, Result, User, as_text, io_error};
use install::Install;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write the service's files, and start it now and at each login or boot
    Install(Install),
    /// Stop the service, and remove its files. Programs and state stay
    Uninstall(Target),
    /// Say whether the service is installed and running; exit 1 if it is not
    Status(Target),
}

#[derive(clap::Args, Default)]
pub struct Target {
    /// One service for the whole machine, on TCP, in place of this user's own (systemd only)
    #[arg(long)]
    system: bool,
    /// [default: launchd on macOS, else systemd]
    #[arg(long)]
    manager: Option<Kind>,
    /// Keep the files under this folder, as for a package, and leave the manager alone
    #[arg(long, value_name = "DIR")]
    destdir: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Kind {
    Systemd,
    Launchd,
}

/// What the service is to run.
struct Plan {
    program: String,
    /// Those of `snod`, less `--tcp`: systemd binds that port itself.
    arguments: Vec<String>,
    tcp: Option<SocketAddr>,
}

trait Manager {
    fn paths(&self) -> Vec<PathBuf>;
    /// The text of each of those files.
    fn texts(&self, plan: &Plan) -> Result<Vec<String>>;
    fn is_reachable(&self) -> bool;
    /// Also restarts a service that runs, and makes it start by itself from now on.
    fn start(&self) -> Result<()>;
    fn stop(&self) -> Result<()>;
    /// Tells the manager that files have come or gone.
    fn reload(&self) -> Result<()>;
    fn state(&self) -> State;
    fn log_command(&self) -> String;
}

pub enum State {
    NotInstalled,
    Running,
    /// The socket is open, and the first client starts the daemon.
    Waiting,
    /// With the manager's own word for it.
    Down(String),
}

impl State {
    pub fn describe(&self) -> String {
        match self {
            Self::NotInstalled => "not installed".into(),
            Self::Running => "installed and running".into(),
            Self::Waiting => "installed, and starts with its first client".into(),
            Self::Down(cause) => format!("installed, but {cause}"),
        }
    }
}

impl Command {
    pub(super) fn run(&self, user: &User) -> Result<ExitCode> {
        match self {
            Self::Install(install) => install.run(user)?,
            Self::Uninstall(target) => target.uninstall(user)?,
            Self::Status(target) => return target.print_status(user),
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Target {
    fn manager<'a>(&self, user: &'a User) -> Result<Box<dyn Manager + 'a>> {
        let (system, on_macos) = (self.system, sno_platform::IS_MACOS);
        match self.manager.map_or(on_macos, |kind| kind == Kind::Launchd) {
            false => Ok(Box::new(systemd::Systemd { user, system })),
            true if !system => Ok(Box::new(launchd::Launchd { user })),
            true => Err(Error::new(
                Code::BadArgument,
                "Under launchd the service belongs to one user",
                "Leave out --system.",
            )),
        }
    }

    fn place(&self, path: &Path) -> PathBuf {
        match &self.destdir {
            Some(folder) => folder.join(path.strip_prefix("/").unwrap_or(path)),
            None => path.to_owned(),
        }
    }

    fn present(&self, manager: &dyn Manager) -> Vec<PathBuf> {
        let paths = manager.paths().into_iter().map(|path| self.place(&path));
        paths
            .filter(|path| path.symlink_metadata().is_ok())
            .collect()
    }

    fn may_ask(&self, manager: &dyn Manager) -> bool {
        self.destdir.is_none() && manager.is_reachable()
    }

    fn require_rights(&self) -> Result<()> {
        if self.system && self.destdir.is_none() && !sno_platform::user::is_administrator() {
            let hint = "Run this with sudo, or leave out --system.";
            return Err(Error::new(
                Code::PermissionDenied,
                "A system service needs root",
                hint,
            ));
        }
        Ok(())
    }

    fn uninstall(&self, user: &User) -> Result<()> {
        let manager = self.manager(user)?;
        let paths = self.present(&*manager);
        if paths.is_empty() {
            println!("The service is not installed");
            return Ok(());
        }
        self.require_rights()?;
        let may_ask = self.may_ask(&*manager);
        if may_ask {
            manager.stop()?;
        }
        for path in paths {
            std::fs::remove_file(&path).map_err(|error| io_error("remove", &path, error))?;
            println!("Removed {}", path.display());
        }
        if may_ask { manager.reload() } else { Ok(()) }
    }

    pub(super) fn state(&self, user: &User) -> Result<State> {
        let manager = self.manager(user)?;
        Ok(if self.present(&*manager).is_empty() {
            State::NotInstalled
        } else if self.may_ask(&*manager) {
            manager.state()
        } else {
            State::Down("no service manager answers".into())
        })
    }

    fn print_status(&self, user: &User) -> Result<ExitCode> {
        let (manager, state) = (self.manager(user)?, self.state(user)?);
        println!("The service is {}", state.describe());
        for path in self.present(&*manager) {
            println!("  file: {}", path.display());
        }
        if !matches!(state, State::NotInstalled) {
            println!("  log:  {}", manager.log_command());
        }
        let is_up = matches!(state, State::Running | State::Waiting);
        Ok(ExitCode::from(u8::from(!is_up)))
    }
}

/// A path that a service's file can hold.
fn one_line(path: &Path) -> Result<&str> {
    let text = as_text(path)?;
    if text.contains(char::is_control) {
        let message = format!("The path {text:?} has a control character");
        return Err(Error::new(
            Code::BadArgument,
            message,
            "Use a folder with another name.",
        ));
    }
    Ok(text)
}

/// Runs a manager's program, and gives what it printed.
fn ask(program: &str, arguments: &[&str]) -> Result<String> {
    let output = std::process::Command::new(program).args(arguments).output();
    let cause = match output {
        Ok(output) if output.status.success() => {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        Err(error) => error.to_string(),
    };
    Err(Error::new(
        Code::ServiceFailed,
        format!("`{program} {}` failed: {cause}", arguments.join(" ")),
        "Mend that, and try again.",
    ))
}
