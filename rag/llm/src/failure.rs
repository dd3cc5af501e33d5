//! What can go wrong with a request, and what the user can do about it.

use std::time::Duration;

use sno_config::LlmTask;
use sno_syntax::{Code, Report};
use sno_web::retry::Advice;

use crate::Api;
use crate::transport::Endpoint;

#[derive(Debug)]
pub enum Failure {
    Unreachable(String),
    Timeout,
    /// The connection ended before the answer did.
    Broken,
    Status {
        status: u16,
        detail: String,
        advice: Advice,
    },
    Malformed(String),
    Declined,
    Cancelled,
}

impl Failure {
    /// How long to wait before the next try, or `None` if there is to be none.
    pub fn retry_delay(&self, retries_so_far: u32) -> Option<Duration> {
        let advice = match self {
            Failure::Status { advice, .. } => *advice,
            Failure::Unreachable(_) | Failure::Timeout | Failure::Broken => Advice::TRANSIENT,
            Failure::Malformed(_) | Failure::Declined | Failure::Cancelled => return None,
        };
        advice.delay(retries_so_far)
    }

    pub fn report(&self, api: Api, endpoint: &Endpoint, tries: u32) -> Box<Report> {
        let server = &endpoint.origin;
        let (url_setting, key_setting) = match api {
            Api::Anthropic => ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
            Api::OpenAi => ("`--url` or `llm.url`", "OPENAI_API_KEY"),
        };
        let (code, mut message, hint) = match self {
            Failure::Unreachable(cause) => (
                Code::LlmUnreachable,
                format!("Cannot reach the model server at {server}: {cause}"),
                match api {
                    Api::Anthropic => format!("Check the network, any proxy, and {url_setting}."),
                    Api::OpenAi => format!(
                        "Start one, as with `llama-server -m MODEL.gguf`, or give its address with {url_setting}."
                    ),
                },
            ),
            Failure::Timeout => (
                Code::LlmTimeout,
                format!(
                    "{server} did not answer within {} s",
                    endpoint.timeout.as_secs()
                ),
                "Raise `llm.request_timeout_sec`, or choose a smaller model.".to_owned(),
            ),
            Failure::Broken => (
                Code::LlmReplyCut,
                format!("The reply was cut off: {server} closed the connection before its end"),
                "Look at the server's log, which may have run out of memory, and try again."
                    .to_owned(),
            ),
            Failure::Malformed(detail) => (
                Code::LlmBadReply,
                format!("The answer of {server} is not a model's reply: {detail}"),
                format!(
                    "Check {url_setting}, and that the back end is the right one for this server."
                ),
            ),
            Failure::Declined => (
                Code::LlmDeclined,
                "The model declined to answer".to_owned(),
                "Word the request another way, or choose another model.".to_owned(),
            ),
            Failure::Cancelled => (
                Code::Cancelled,
                "The request to the model was given up".to_owned(),
                "Ask again.".to_owned(),
            ),
            Failure::Status {
                status,
                detail,
                advice,
            } => {
                let (code, what, hint) = match status {
                    401 | 403 => (
                        Code::LlmKeyRefused,
                        "refused the key",
                        format!("Set {key_setting} to a key that may use this model."),
                    ),
                    429 => (
                        Code::LlmRateLimited,
                        "is limiting the rate of requests",
                        match advice.wait {
                            Some(wait) => format!(
                                "Try again in {} s, as the server asks.",
                                wait.as_secs_f64().ceil()
                            ),
                            None => "Wait a minute and try again, or check the account's quota."
                                .to_owned(),
                        },
                    ),
                    408 | 500.. => (
                        Code::LlmServerError,
                        "failed, or is busy",
                        "Try again later. A local server may still be loading its model."
                            .to_owned(),
                    ),
                    _ => (
                        Code::LlmRequestRefused,
                        "refused the request",
                        format!(
                            "Check the model's name (`--model` or `llm.model`), its context size, and {url_setting}."
                        ),
                    ),
                };
                let colon = if detail.is_empty() { "" } else { ": " };
                (
                    code,
                    format!("{server} {what} (HTTP {status}){colon}{detail}"),
                    hint,
                )
            }
        };
        if tries > 1 {
            message += &format!(" (tried {tries} times)");
        }
        Box::new(Report::error(code, message, hint))
    }
}

pub fn missing_key() -> Box<Report> {
    Box::new(Report::error(
        Code::LlmKeyMissing,
        "ANTHROPIC_API_KEY is not set",
        "Set it to your key, or use a local server with `--backend local`. For an MCP \
         client, put it in the `env` of the server's entry.",
    ))
}

pub fn no_model(task: LlmTask) -> Box<Report> {
    let mock = match task {
        LlmTask::Rule => " For plain comparisons, `--mock` needs neither.",
        LlmTask::Repair | LlmTask::Fix => "",
    };
    Box::new(Report::error(
        Code::LlmNotSetUp,
        "No language model is set up: ANTHROPIC_API_KEY is not set, and no server is named",
        format!(
            "Set ANTHROPIC_API_KEY, or give the address of an OpenAI-compatible server with `--url` \
             or `llm.url`.{mock}"
        ),
    ))
}
