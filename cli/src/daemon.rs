//! The program under the name `snod`: the daemon, and the commands that ask or stop it.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use serde_json::json;
use sno_config::{Environment, Home};
use sno_transports::client::Address;
use sno_transports::control::AUTO_STARTED_FLAG;
use snod::life::{self, commands};

/// Gives coding agents a Synoema compiler to talk to, over MCP. With no command, it serves.
#[derive(Parser)]
#[command(name = "snod", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: Serve,
    /// Validate these assets as `sno validate` does, instead of serving
    #[arg(long, value_name = "FILE", num_args = 1..)]
    validate: Vec<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Run the daemon in the foreground
    Serve(Serve),
    /// Describe the running daemon; exit 1 if there is none
    Status {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Exit 0 only after a round trip to the running daemon
    Health {
        /// Ask the daemon at tcp://HOST:PORT or unix:PATH
        #[arg(long, value_name = "ADDRESS")]
        connect: Option<Address>,
    },
    /// Stop the running daemon, and wait until it has gone
    Stop,
    #[command(hide = true)]
    Worker,
}

#[derive(Args)]
struct Serve {
    /// Also listen on this Unix socket
    #[arg(long, value_name = "PATH")]
    socket: Option<PathBuf>,
    /// Also listen on TCP, at HOST:PORT or on a loopback PORT
    #[arg(long, value_name = "ADDR")]
    tcp: Option<String>,
    /// Also serve HTTP, at HOST:PORT or on a loopback PORT
    #[arg(long, value_name = "ADDR")]
    http: Option<String>,
    /// Serve standard input and output, and leave the per-user socket alone
    #[arg(long)]
    stdio: bool,
    /// The project's folder, for clients that bring none
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Write this file once every listener is bound
    #[arg(long, value_name = "PATH")]
    ready_file: Option<String>,
    #[arg(long = AUTO_STARTED_FLAG, hide = true)]
    auto_started: bool,
}

pub fn main() -> ExitCode {
    // The system lists a process by its file, and people look for this one with `pgrep snod`.
    sno_platform::process::set_name(c"snod");
    let cli = Cli::parse();
    if !cli.validate.is_empty() {
        return crate::validate::validate_files(&cli.validate, None, cli.serve.root.as_deref());
    }
    match cli.command.unwrap_or(Command::Serve(cli.serve)) {
        Command::Serve(Serve {
            socket,
            tcp,
            http,
            stdio,
            root,
            ready_file,
            auto_started,
        }) => life::serve(&life::Options {
            socket,
            tcp,
            http,
            stdio,
            root,
            ready_file,
            auto_started,
        }),
        Command::Status { json } => ask(|home| status(home, json)),
        Command::Health { connect } => ask(|home| {
            let took = commands::health(home, connect.as_ref())?;
            Ok(format!(
                "ok: answered in {:.2} ms",
                took.as_secs_f64() * 1000.0
            ))
        }),
        Command::Stop => ask(|home| {
            let stopped = commands::stop(home)?;
            Ok(stopped.map_or("snod is not running".into(), |pid| {
                format!("Stopped snod (process {pid})")
            }))
        }),
        Command::Worker => life::work(),
    }
}

fn status(home: &Home, as_json: bool) -> io::Result<String> {
    let status = commands::status(home).inspect_err(|error| {
        if as_json {
            let _ = writeln!(
                io::stdout(),
                "{}",
                json!({"running": false, "detail": error.to_string()})
            );
        }
    })?;
    Ok(if as_json {
        status.to_string()
    } else {
        snod::status::as_text(&status)
    })
}

/// These commands need no other setting, so a broken `config.toml` cannot get in their way.
fn ask(command: impl FnOnce(&Home) -> io::Result<String>) -> ExitCode {
    let home = Home::locate(&Environment::of_process()).map_err(io::Error::other);
    match home.and_then(|home| command(&home)) {
        Ok(answer) => {
            let _ = writeln!(io::stdout(), "{answer}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            let _ = writeln!(io::stderr(), "{error}");
            ExitCode::FAILURE
        }
    }
}
