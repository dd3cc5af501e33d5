//! Downloads.

use std::io::Read;
use std::time::Duration;

use sno_syntax::Code;

use crate::{Error, Result, disk};

pub fn is_url(text: &str) -> bool {
    text.starts_with("http://") || text.starts_with("https://")
}

/// A URL as messages show it: without a password, or a query that may hold a token.
pub fn label(url: &str) -> String {
    let url = url.split(['?', '#']).next().unwrap_or(url);
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    let authority = rest.split('/').next().unwrap_or(rest);
    let host_start = authority.rfind('@').map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host_start..])
}

/// The error's code is `not_found` when the server has no such file.
pub(crate) fn get(url: &str, max_bytes: u64, timeout: Duration) -> Result<Vec<u8>> {
    let config = ureq::Agent::config_builder()
        .tls_config(sno_web::tls())
        .https_only(url.starts_with("https://"))
        .timeout_global(Some(timeout));
    let request = config.build().new_agent().get(url);
    // The checksum is that of the file as it is stored.
    let request = request.header("Accept-Encoding", "identity");
    let body = request.call().and_then(|response| {
        let mut bytes = Vec::new();
        let reader = response.into_body().into_reader();
        reader.take(max_bytes + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    });
    match body {
        Ok(bytes) if bytes.len() as u64 > max_bytes => Err(disk::too_large(&label(url), max_bytes)),
        Ok(bytes) => Ok(bytes),
        Err(ureq::Error::StatusCode(404 | 410)) => Err(Error::new(
            Code::NotFound,
            format!("There is nothing at {}", label(url)),
            "Check the address.",
        )),
        Err(cause) => Err(Error::new(
            Code::DownloadFailed,
            format!("Cannot fetch {}: {cause}", label(url)),
            "Check the address and the network, and try again.",
        )),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn labels_hold_no_secrets() {
        let label = super::label("https://me:secret@localhost/a@1.tar.gz?token=secret");
        assert_eq!(label, "https://localhost/a@1.tar.gz");
    }
}
