//! Posting an asset to the lab's back end.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use sno_diagnostics::Code;
use sno_web::{Error, Request, Timeouts, without_credentials};

use crate::reply::{Failure, Posted};
use crate::wording::shorten;

const TIME_LIMIT: Duration = Duration::from_secs(5);

/// A back end often echoes the asset around its id.
const MAX_BODY_BYTES: u64 = 8 << 20;
const DETAIL_CHARS: usize = 500;
const MAX_ID_BYTES: usize = 1024;

/// Makes one POST. It is never repeated, since the first may have been stored.
pub fn post(base_url: &str, assets_path: &str, asset: &str) -> Result<Posted, Box<Failure>> {
    let base_url = base_url.trim();
    let url = format!(
        "{}/{}",
        base_url.trim_end_matches('/'),
        assets_path.trim_start_matches('/')
    );
    let response = Request::post_json(&url, asset, Timeouts::Total(TIME_LIMIT))
        .send()
        .map_err(|error| failure(503, network_cause(&error)))?;
    let status = response.status();
    let limit = if status.is_success() {
        MAX_BODY_BYTES
    } else {
        4 * DETAIL_CHARS as u64 + 1
    };
    let mut body = Vec::new();
    let read = response.read_prefix(limit, &mut body);
    if !status.is_success() {
        let detail = match String::from_utf8_lossy(&body).trim() {
            "" => status.to_string(),
            text => shorten(text, DETAIL_CHARS),
        };
        return Err(failure(status.as_u16(), detail));
    }
    if let Err(error) = read {
        let cause = network_cause(&error);
        let detail = format!("{cause}; it had answered {status}, so the asset may be stored");
        return Err(failure(503, detail));
    }
    Ok(Posted {
        asset_id: id_in(&body).unwrap_or_default(),
        backend_url: without_credentials(base_url),
    })
}

fn failure(status: u16, detail: String) -> Box<Failure> {
    let mut failure = Failure::new(Code::BackendError);
    (failure.status, failure.detail) = (Some(status), Some(detail));
    failure
}

fn network_cause(error: &Error) -> String {
    match error {
        Error::ConnectTimeout(_) | Error::Timeout(_) => format!(
            "timeout: the back end did not finish within {} s",
            TIME_LIMIT.as_secs()
        ),
        // This error repeats the URL, which may hold a password.
        Error::Invalid(_) => {
            "SYN_BACKEND_URL is not an address such as http://localhost:8000".into()
        }
        other => format!("the connection to the back end failed: {other}"),
    }
}

fn id_in(body: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    struct Created {
        id: Value,
    }
    let body = sno_text::Encoding::Utf8.skip_bom(body);
    // An array would fill the struct too.
    let body = Some(body.trim_ascii_start()).filter(|body| body.starts_with(b"{"))?;
    let id = match serde_json::from_slice::<Created>(body).ok()?.id {
        Value::Null => return None,
        Value::String(id) => id,
        other => other.to_string(),
    };
    (id.len() <= MAX_ID_BYTES).then_some(id)
}
