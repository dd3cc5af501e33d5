//! Commands that install the programs, register them with clients and service managers, and check
//! the result.

mod doctor;
mod files;
mod manager;
mod programs;
mod setup;

pub use programs::DAEMON;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use sno_config::{Environment, Home};
use sno_syntax::{Code, Error};

use crate::output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Install sno, snod and synoema-mcp in ~/.sno/bin
    McpInstall(programs::InstallFrom),
    /// Register the MCP server with an IDE or agent
    Setup(setup::Options),
    /// Run the daemon under systemd or launchd
    #[command(subcommand)]
    Service(manager::Command),
    /// Check each component, and say how to mend it
    Doctor {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Print the script that completes sno's commands in a shell
    Completions { shell: clap_complete::Shell },
}

pub fn run(command: Command) -> ExitCode {
    let outcome = match command {
        Command::McpInstall(source) => User::current().and_then(|user| source.install(&user)),
        Command::Setup(options) => User::current().and_then(|user| setup::run(&options, &user)),
        Command::Service(command) => User::current().and_then(|user| command.run(&user)),
        Command::Doctor { json } => User::current().map(|user| doctor::run(user, json)),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut crate::command(), "sno", &mut script);
            print!("{}", String::from_utf8_lossy(&script));
            Ok(ExitCode::SUCCESS)
        }
    };
    outcome.unwrap_or_else(|error| match error.code {
        Code::BadArgument | Code::BadSetting | Code::NotFound | Code::NoProjectRoot => {
            output::wrong_call(error.code, error.message, error.hint)
        }
        _ => output::fail(error.code, error.message, error.hint),
    })
}

/// Whose files a command works on. `config.toml` is not read, so a broken one cannot get in the way.
struct User {
    environment: Environment,
    /// `HOME`.
    folder: PathBuf,
    /// `SNO_HOME`.
    home: Home,
}

impl User {
    fn current() -> Result<Self> {
        let environment = Environment::of_process();
        let home = Home::locate(&environment).map_err(output::setting_error)?;
        let folder = environment.user_home().unwrap_or(home.path()).to_owned();
        Ok(Self {
            environment,
            folder,
            home,
        })
    }

    /// The folder that `variable` names, else `default` in the user's folder.
    fn folder_from(&self, variable: &str, default: &str) -> PathBuf {
        let given = self.environment.get(variable).map(PathBuf::from);
        given
            .filter(|path| path.is_absolute())
            .unwrap_or_else(|| self.folder.join(default))
    }

    fn config_folder(&self) -> PathBuf {
        self.folder_from("XDG_CONFIG_HOME", ".config")
    }
}

type Result<T> = std::result::Result<T, Error>;

fn io_error(verb: &str, path: &Path, cause: impl Display) -> Error {
    Error::new(
        Code::IoError,
        format!("Cannot {verb} {}: {cause}", path.display()),
        "Check that path, its permissions and the free space on its disk.",
    )
}

/// A path as it is written into another program's settings.
fn as_text(path: &Path) -> Result<&str> {
    path.to_str().ok_or_else(|| {
        Error::new(
            Code::BadArgument,
            format!("The path {} is not UTF-8", path.display()),
            "Use a folder with another name.",
        )
    })
}
