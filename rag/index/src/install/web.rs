//! Downloads, and the Hugging Face hub.

use std::env;
use std::time::Duration;

use sno_syntax::Code;
use sno_web::{MAX_REDIRECTS, Request, Response, Timeouts, url_label};

use super::files::Incoming;
use crate::{Error, Result};

const DEFAULT_HUB: &str = "https://huggingface.co";
const TIMEOUTS: Timeouts = Timeouts::Stages {
    connect: Duration::from_secs(20),
    headers: Duration::from_secs(300),
    body: Duration::from_secs(3600),
};

/// The code is `not_found` when the server answers that it will not give the file.
fn send(request: Request, url: &str) -> Result<Response> {
    let response = request.send().and_then(Response::error_for_status);
    response.map_err(|cause| {
        let message = format!("Cannot fetch {}: {cause}", url_label(url));
        match cause {
            sno_web::Error::Status(401 | 403 | 404 | 410) => {
                Error::new(Code::NotFound, message, "Check the name or the address.")
            }
            _ => Error::new(
                Code::DownloadFailed,
                message,
                "Check the network, and try again.",
            ),
        }
    })
}

pub fn get(url: &str, token: Option<&str>) -> Result<Incoming<'static>> {
    let response = send(Request::download(url, TIMEOUTS).bearer_token(token), url)?;
    Ok(Incoming {
        size: response.content_length(),
        reader: Box::new(response.into_reader()),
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
        for _ in 0..MAX_REDIRECTS {
            let request = Request::head(&url, TIMEOUTS).bearer_token(self.token.as_deref());
            let reply = send(request, &url)?;
            checksum = checksum_in(&reply);
            match reply.header("location").filter(|to| to.starts_with('/')) {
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

fn checksum_in(reply: &Response) -> Option<String> {
    let tag = reply.header("x-linked-etag").or(reply.header("etag"))?;
    let tag = tag.trim_start_matches("W/").trim_matches('"');
    (tag.len() == 64 && tag.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| tag.to_owned())
}
