//! One POST, which can be given up while it waits.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde_json::Value;
use sno_config::Secret;
use sno_syntax::{Code, Report};
use sno_web::retry::{Advice, POLL};
use sno_web::{Request, Timeouts, Uri};

use crate::failure::Failure;
use crate::{Api, Result};

const ANTHROPIC_VERSION: &str = "2026-10-21";
const USER_AGENT: &str = concat!("snod/", env!("CARGO_PKG_VERSION"));
const HIDDEN: &str = "(hidden)";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_BODY_BYTES: u64 = 4 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Endpoint {
    api: Api,
    uri: Uri,
    /// The scheme, host and port. The rest may hold a secret, and is never shown.
    pub origin: String,
    key: Option<Secret>,
    pub timeout: Duration,
}

impl Endpoint {
    pub fn new(api: Api, base: &str, key: Option<Secret>, timeout: Duration) -> Result<Endpoint> {
        let bad_setting = |message, hint| Box::new(Report::error(Code::BadSetting, message, hint));
        let (uri, origin) = address(api, base).ok_or_else(|| {
            bad_setting(
                "The model server's address is not an HTTP URL",
                "Write it as in http://127.0.0.1:8080/v1.",
            )
        })?;
        let is_plain = |key: &Secret| key.expose().bytes().all(|byte| byte.is_ascii_graphic());
        if !key.as_ref().is_none_or(is_plain) {
            return Err(bad_setting(
                "The API key holds a space, a line break or a character outside ASCII",
                "Copy the key again, with nothing around it.",
            ));
        }
        Ok(Endpoint {
            api,
            uri,
            origin,
            key,
            timeout,
        })
    }

    /// The body of a successful answer. A request that is given up ends on its own thread.
    pub fn post(
        &self,
        body: String,
        is_cancelled: &dyn Fn() -> bool,
    ) -> std::result::Result<String, Failure> {
        let (sender, answer) = mpsc::channel();
        let endpoint = self.clone();
        let thread = thread::Builder::new().name("llm".to_owned());
        let started = thread.spawn(move || sender.send(endpoint.exchange(&body)).ok());
        started.map_err(|error| Failure::Unreachable(error.to_string()))?;
        loop {
            match answer.recv_timeout(POLL) {
                Ok(answer) => return answer,
                Err(RecvTimeoutError::Timeout) if !is_cancelled() => {}
                Err(_) => return Err(Failure::Cancelled),
            }
        }
    }

    fn exchange(&self, body: &str) -> std::result::Result<String, Failure> {
        let url = self.uri.to_string();
        let timeouts = Timeouts::ConnectAndTotal {
            connect: CONNECT_TIMEOUT,
            total: self.timeout,
        };
        let mut request = Request::post_json(&url, body, timeouts)
            .header("User-Agent", USER_AGENT)
            .bearer_token(self.key.as_ref().map(Secret::expose))
            .no_proxy_for_loopback();
        if self.api == Api::Anthropic {
            request = request.header("anthropic-version", ANTHROPIC_VERSION);
        }
        let response = request.send().map_err(|error| self.failure(error))?;
        let status = response.status();
        let advice = Advice::of(&response);
        let text = response
            .read_all(MAX_BODY_BYTES)
            .map(|bytes| self.without_key(&bytes, status.is_success()));
        if status.is_success() {
            return text.map_err(|error| self.failure(error));
        }
        Err(Failure::Status {
            status: status.as_u16(),
            detail: crate::wire::error_detail(&text.unwrap_or_default()),
            advice,
        })
    }

    fn without_key(&self, body: &[u8], is_reply: bool) -> String {
        // Local servers are often given a word such as `none`, which a reply may well hold.
        let shortest_secret = if is_reply { 8 } else { 3 };
        let text = String::from_utf8_lossy(body);
        match self.key.as_ref().map(Secret::expose) {
            Some(key) if key.len() >= shortest_secret => {
                // JSON has many ways to escape a character, and writing it again leaves one.
                let json = serde_json::from_str::<Value>(&text);
                let text = json.map_or(text.into_owned(), |json| json.to_string());
                let escaped = key.replace('\\', "\\\\").replace('"', "\\\"");
                text.replace(&escaped, HIDDEN).replace(key, HIDDEN)
            }
            _ => text.into_owned(),
        }
    }

    fn failure(&self, error: sno_web::Error) -> Failure {
        use sno_web::Error;
        match error {
            Error::ConnectTimeout(_) => {
                Failure::Unreachable("no connection was made in time".to_owned())
            }
            Error::Timeout(_) => Failure::Timeout,
            Error::TooLarge(_) => {
                Failure::Malformed(format!("it is larger than {} MiB", MAX_BODY_BYTES >> 20))
            }
            error if error.is_disconnect() => Failure::Broken,
            Error::Io(error) => Failure::Unreachable(error.to_string()),
            other => {
                let cause = other.to_string();
                Failure::Unreachable(cause.replace(&self.uri.to_string(), &self.origin))
            }
        }
    }
}

/// Takes a bare `host:port`, a base URL with or without `/v1`, or the whole address.
fn address(api: Api, base: &str) -> Option<(Uri, String)> {
    let base = base.trim();
    let (scheme, rest) = base.split_once("://").unwrap_or(("http", base));
    let (rest, query) = rest.split_at(rest.find('?').unwrap_or(rest.len()));
    let rest = rest.trim_end_matches('/');
    let route = match api {
        Api::Anthropic => "/messages",
        Api::OpenAi => "/chat/completions",
    };
    let rest = rest.strip_suffix(route).unwrap_or(rest);
    let has_version = rest.ends_with("/v1") || api == Api::OpenAi && rest.contains('/');
    let version = if has_version { "" } else { "/v1" };
    let uri = format!("{scheme}://{rest}{version}{route}{query}");
    let uri: Uri = uri.parse().ok()?;
    let scheme = uri.scheme_str().filter(|s| ["http", "https"].contains(s))?;
    let host = uri.authority()?.as_str().rsplit('@').next()?;
    let origin = format!("{scheme}://{host}");
    (!host.is_empty()).then_some((uri, origin))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_may_be_written_in_any_usual_way() {
        let full = |api, base| address(api, base).map(|(uri, _)| uri.to_string());
        for base in [
            "h:1",
            "http://h:1/",
            " http://h:1/v1/",
            "h:1/v1/chat/completions",
        ] {
            assert_eq!(
                full(Api::OpenAi, base).unwrap(),
                "http://h:1/v1/chat/completions"
            );
        }
        let gateway = full(Api::OpenAi, "https://h/ai?v=2");
        assert_eq!(gateway.unwrap(), "https://h/ai/chat/completions?v=2");
        for base in ["https://h/claude", "https://h/claude/v1/messages"] {
            assert_eq!(
                full(Api::Anthropic, base).unwrap(),
                "https://h/claude/v1/messages"
            );
        }
        for base in ["", "ftp://h", "http://a b"] {
            assert_eq!(full(Api::OpenAi, base), None, "{base}");
        }
        let (_, origin) = address(Api::OpenAi, "https://me:pw@h:2/x?key=k").unwrap();
        assert_eq!(origin, "https://h:2");
    }
}
