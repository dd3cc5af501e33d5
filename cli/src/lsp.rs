//! `sno lsp`

use std::process::ExitCode;

use sno_syntax::Code;
use sno_types::Excerpt;

use crate::output;

#[derive(clap::Args)]
pub struct Arguments {
    /// Speak on standard input and output, as it does anyway
    #[arg(long)]
    stdio: bool,
    /// Exit when this process has ended
    #[arg(long = "clientProcessId", value_name = "PID")]
    client_process_id: Option<i32>,
}

pub fn run(arguments: &Arguments) -> ExitCode {
    // The analyses of imports are kept, so they must be made against the whole library.
    sno_types::offer_excerpt(Excerpt::WithoutImports);
    let settings = match output::settings() {
        Ok(settings) => settings,
        Err(status) => return status,
    };
    snod::lsp::serve_stdio(settings, arguments.client_process_id).unwrap_or_else(|error| {
        output::fail(
            Code::IoError,
            format!("Cannot start the language server: {error}"),
            "It needs standard input and output, and room for a few threads: see `ulimit -a`.",
        )
    })
}
