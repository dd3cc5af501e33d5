//! HTTP, and the Hugging Face hub.

use std::env;
use std::time::Duration;

use sno_packages::url_label;
use sno_syntax::Code;
use ureq::http::Response;
use ureq::{Agent, Body};

use super::files::Incoming;
use crate::{Error, Result};

const DEFAULT_HUB: &str = "https://huggingface.co";
const CONNECT_PATIENCE: Duration = Duration::from_secs(20);
const REPLY_PATIENCE: Duration = Duration::from_secs(300);
const BODY_PATIENCE: Duration = Duration::from_secs(3600);
const MOST_REDIRECTS: u32 = 10;

fn agent(url: &str, redirects: u32) -> Agent {
    let config = Agent::config_builder()
        .tls_config(sno_web::tls())
        .https_only(url.starts_with("https://"))
        .max_redirects(redirects)
        .timeout_connect(Some(CONNECT_PATIENCE))
        .timeout_recv_response(Some(REPLY_PATIENCE))
        .timeout_recv_body(Some(BODY_PATIENCE));
    config.build().new_agent()
}

/// The code is `not_found` when the server answers that it will not give the file.
fn failure(url: &str, cause: ureq::Error) -> Error {
    let message = format!("Cannot fetch {}: {cause}", url_label(url));
    match cause {
        ureq::Error::StatusCode(401 | 403 | 404 | 410) => {
            Error::new(Code::NotFound, message, "Check the name or the address.")
        }
        _ => Error::new(
            Code::DownloadFailed,
            message,
            "Check the network, and try again.",
        ),
    }
}

fn prepared<B>(request: ureq::RequestBuilder<B>, token: Option<&str>) -> ureq::RequestBuilder<B> {
    // A checksum is that of the file as it is stored.
    let request = request.header("Accept-Encoding", "identity");
    match token {
        Some(token) => request.header("Authorization", format!("Bearer {token}")),
        None => request,
    }
}

/// The token is not passed on in a redirect.
pub fn get(url: &str, token: Option<&str>) -> Result<Incoming<'static>> {
    let request = prepared(agent(url, MOST_REDIRECTS).get(url), token);
    let body = request
        .call()
        .map_err(|cause| failure(url, cause))?
        .into_body();
    Ok(Incoming {
        size: body.content_length(),
        reader: Box::new(body.into_reader()),
        origin: url_label(url),
    })
}

/// Set by `HF_ENDPOINT` and `HF_TOKEN`, as the hub's own clients are.
pub struct Hub {
    endpoint: String,
    token: Option<String>,
}

impl Hub {
    pub fn from_environment() -> Hub {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let endpoint = variable("HF_ENDPOINT").unwrap_or(DEFAULT_HUB.into());
        Hub {
            endpoint: endpoint.trim_end_matches('/').to_owned(),
            token: variable("HF_TOKEN"),
        }
    }

    /// A file, and the SHA-256 that the hub has for it. It has one for every large file.
    pub fn get(&self, model: &str, path: &str) -> Result<(Incoming<'static>, Option<String>)> {
        let mut url = format!("{}/{model}/resolve/main/{path}", self.endpoint);
        let mut checksum = None;
        // The checksum comes with the hub's own reply, not with that of the store it redirects to.
        for _ in 0..MOST_REDIRECTS {
            let request = prepared(agent(&url, 0).head(&url), self.token.as_deref());
            let reply = request.call().map_err(|cause| failure(&url, cause))?;
            checksum = checksum_in(&reply);
            match header(&reply, "location").filter(|to| to.starts_with('/')) {
                Some(within_hub) if checksum.is_none() => {
                    url = format!("{}{within_hub}", self.host())
                }
                _ => break,
            }
        }
        Ok((get(&url, self.token.as_deref())?, checksum))
    }

    /// The endpoint without its path.
    fn host(&self) -> &str {
        let path = self.endpoint.match_indices('/').nth(2);
        path.map_or(&self.endpoint, |(at, _)| &self.endpoint[..at])
    }
}

fn header<'a>(reply: &'a Response<Body>, name: &str) -> Option<&'a str> {
    reply.headers().get(name)?.to_str().ok()
}

fn checksum_in(reply: &Response<Body>) -> Option<String> {
    let tag = header(reply, "x-linked-etag").or(header(reply, "etag"))?;
    let tag = tag.trim_start_matches("W/").trim_matches('"');
    (tag.len() == 64 && tag.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| tag.to_owned())
}
