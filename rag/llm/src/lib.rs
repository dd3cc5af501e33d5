//! One small client for language models: the Anthropic Messages API, and any server with OpenAI's
//! chat completions, such as llama.cpp or Ollama.
//!
//! Request shapes and retry rules are those of the official SDKs. Every call blocks. This crate
//! knows nothing of what is asked, and no text that leaves it holds the key.

mod failure;
mod transport;
mod wire;

use std::fmt;
use std::time::Duration;

use serde::Serialize;
use sno_config::{Llm, LlmBackend, LlmTask};
use sno_syntax::{Code, Report};
use sno_web::retry;

use failure::Failure;
use transport::Endpoint;

const ANTHROPIC_MODEL: &str = "claude-sonnet-5-6";
const LOCAL_URL: &str = "http://127.0.0.1:8080/v1";
/// Thinking counts towards it.
const ANTHROPIC_MAX_TOKENS: usize = 8192;
const LOCAL_MAX_TOKENS: usize = 2048;
const BRIEF_MAX_TOKENS: usize = 512;

pub type Result<T> = std::result::Result<T, Box<Report>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    System,
    User,
    Assistant,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Message {
    pub role: Role,
    pub content: String,
}

impl Role {
    pub fn says(self, content: impl Into<String>) -> Message {
        let mut content = content.into();
        // Anthropic refuses a turn without text.
        if content.trim().is_empty() {
            content = "(nothing)".to_owned();
        }
        Message {
            role: self,
            content,
        }
    }
}

/// Anthropic's API takes only `messages` and `stop`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    pub messages: &'a [Message],
    pub stop: Option<&'a str>,
    /// GBNF. A server that does not know it may ignore it without a word.
    pub grammar: Option<&'a str>,
    pub temperature: f64,
    pub seed: u32,
    /// A good reply is a few lines, so a small model that rambles is stopped early.
    pub is_brief: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    /// Without any thinking.
    pub text: String,
    /// The model ran out of tokens. What it wrote may look whole, and is not.
    pub is_cut: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Api {
    Anthropic,
    OpenAi,
}

/// One model on one server.
#[derive(Clone, Debug, PartialEq)]
pub struct Client {
    api: Api,
    endpoint: Endpoint,
    model: Option<String>,
    max_tokens: Option<usize>,
}

impl Client {
    /// Contacts nothing.
    pub fn new(settings: &Llm, task: LlmTask) -> Result<Client> {
        let choice = settings.choice(task);
        let (api, url, key, model) = match choice.backend {
            Some(LlmBackend::Anthropic) => {
                let key = settings.anthropic_api_key.as_ref();
                let model = choice.model.unwrap_or(ANTHROPIC_MODEL.to_owned());
                let key = key.ok_or_else(failure::missing_key)?;
                (
                    Api::Anthropic,
                    &*settings.anthropic_url,
                    Some(key),
                    Some(model),
                )
            }
            Some(LlmBackend::Local) => {
                let url = choice.url.as_deref().unwrap_or(LOCAL_URL);
                (
                    Api::OpenAi,
                    url,
                    settings.openai_api_key.as_ref(),
                    choice.model,
                )
            }
            Some(LlmBackend::Mock) | None => return Err(failure::no_model(task)),
        };
        let timeout = Duration::from_secs(settings.request_timeout_sec);
        Ok(Client {
            api,
            endpoint: Endpoint::new(api, url, key.cloned(), timeout)?,
            model,
            max_tokens: settings.max_tokens,
        })
    }

    /// Whether [`Request::grammar`] is sent.
    pub fn sends_grammar(&self) -> bool {
        self.api == Api::OpenAi
    }

    /// Asks once, and again after a failure that may pass. `is_cancelled` is polled meanwhile.
    pub fn complete(&self, request: &Request, is_cancelled: &dyn Fn() -> bool) -> Result<Reply> {
        let max_tokens = self.max_tokens.unwrap_or(match self.api {
            Api::Anthropic => ANTHROPIC_MAX_TOKENS,
            Api::OpenAi if request.is_brief => BRIEF_MAX_TOKENS,
            Api::OpenAi => LOCAL_MAX_TOKENS,
        });
        let mut body = wire::request(self.api, self.model.as_deref(), max_tokens, request);
        let mut retries = 0;
        loop {
            let answer = self.endpoint.post(body.to_string(), is_cancelled);
            let failure = match answer.and_then(|text| wire::reply(self.api, &text)) {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            if self.api == Api::OpenAi && wire::leave_out_refused(&mut body, &failure) {
                continue;
            }
            let Some(delay) = failure.retry_delay(retries) else {
                return Err(failure.report(self.api, &self.endpoint, retries + 1));
            };
            if !retry::wait(delay, is_cancelled) {
                return Err(Failure::Cancelled.report(self.api, &self.endpoint, retries + 1));
            }
            retries += 1;
        }
    }
}

/// As in `claude-sonnet-5-6 at https://api.anthropic.com`.
impl fmt::Display for Client {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let model = self.model.as_deref().unwrap_or("the model");
        write!(out, "{model} at {}", self.endpoint.origin)
    }
}

/// The error for a reply that [`Reply::is_cut`].
pub fn cut_off() -> Report {
    Report::error(
        Code::LlmReplyCut,
        "The model's reply was cut off at its limit of tokens",
        "Keep the reply short, or raise `llm.max_tokens` or the server's context size.",
    )
}

/// `text` with whatever could drive a terminal replaced.
pub fn printable(text: &str) -> String {
    let is_unsafe = |c: char| c.is_control() && c != '\n' && c != '\t';
    text.replace("\r\n", "\n").replace(is_unsafe, "\u{FFFD}")
}
