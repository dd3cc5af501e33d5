//! The shim that MCP clients start.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use serde_json::json;
use sno_transports::client::Address;
use sno_transports::shim::{Options, Shim, log};

/// Connects an MCP client to snod, and starts snod when it is not running.
///
/// It serves standard input and output, or a Unix socket or TCP port when MCP_ENDPOINT says so.
#[derive(Parser)]
#[command(name = "synoema-mcp", version)]
struct Cli {
    /// The project's folder [default: the client's root, else the working directory]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// The tool groups to list, such as language,files
    #[arg(long, value_name = "GROUPS")]
    tools: Option<String>,
    /// Use the daemon at tcp://HOST:PORT or unix:PATH, presenting SNOD_TOKEN if it is set
    #[arg(long, value_name = "ADDRESS")]
    connect: Option<Address>,
    /// Serve standard input and output, whatever MCP_ENDPOINT says
    #[arg(long, value_parser = ["stdio"])]
    transport: Option<String>,
    /// Make one round trip to the daemon, print the outcome as JSON, and exit
    #[arg(long)]
    health: bool,
}

fn main() -> ExitCode {
    let Cli {
        root,
        tools,
        connect,
        transport,
        health,
    } = Cli::parse();
    match Shim::new(Options {
        root,
        tools,
        connect,
        force_stdio: transport.is_some(),
    }) {
        Ok(shim) if health => report_health(&shim),
        Ok(shim) => shim.serve(),
        Err(error) => {
            log(format_args!("mcp:error reason=setup_failed detail={error}"));
            ExitCode::from(2)
        }
    }
}

fn report_health(shim: &Shim) -> ExitCode {
    let (report, status) = match shim.health() {
        Ok(report) => (report, ExitCode::SUCCESS),
        Err(error) => (
            json!({"status": "error", "detail": error.to_string()}),
            ExitCode::FAILURE,
        ),
    };
    let _ = writeln!(std::io::stdout(), "{report}");
    status
}
