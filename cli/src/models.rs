//! What the commands that use a language model share.

use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use sno_config::{LlmBackend, ModelChoice};
use sno_syntax::{Code, Report};

use crate::output::{self, WRONG_CALL};

#[derive(clap::Args)]
pub struct ModelFlags {
    /// Anthropic's API, or any OpenAI-compatible server [default: by the settings under [llm]]
    #[arg(long, value_parser = PossibleValuesParser::new(["anthropic", "local"]).try_map(|name| name.parse::<LlmBackend>()))]
    backend: Option<LlmBackend>,
    /// The server's address, such as http://127.0.0.1:8080/v1
    #[arg(long)]
    url: Option<String>,
    /// The model's name
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
}

impl ModelFlags {
    pub fn choice(&self) -> ModelChoice {
        ModelChoice {
            backend: self.backend,
            url: self.url.clone(),
            model: self.model.clone(),
        }
    }
}

/// Prints an error that has no place in a program, and gives its exit status.
pub fn fail(error: &Report) -> ExitCode {
    output::print_report(error, "", None);
    match error.code {
        Code::BadArgument | Code::BadSetting => WRONG_CALL.into(),
        _ => ExitCode::FAILURE,
    }
}
