//! Downloads, with errors in the words of packages.

use std::time::Duration;

use sno_syntax::Code;
use sno_web::{Request, Response, Timeouts, url_label};

use crate::{Error, Result, disk};

/// The error's code is `not_found` when the server has no such file.
pub(crate) fn get(url: &str, max_bytes: u64, timeout: Duration) -> Result<Vec<u8>> {
    let body = Request::download(url, Timeouts::Total(timeout))
        .send()
        .and_then(Response::error_for_status)
        .and_then(|response| response.read_all(max_bytes));
    let label = url_label(url);
    body.map_err(|cause| match cause {
        sno_web::Error::TooLarge(_) => disk::too_large(&label, max_bytes),
        sno_web::Error::Status(404 | 410) => Error::new(
            Code::NotFound,
            format!("There is nothing at {label}"),
            "Check the address.",
        ),
        cause => Error::new(
            Code::DownloadFailed,
            format!("Cannot fetch {label}: {cause}"),
            "Check the address and the network, and try again.",
        ),
    })
}
