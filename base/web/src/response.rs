//! Reading what a server answered.

use std::io::Read;

use ureq::Body;
use ureq::http::{self, StatusCode};

use crate::Error;

/// The status and the headers have arrived. The body has yet to be read.
#[derive(Debug)]
pub struct Response(http::Response<Body>);

impl Response {
    pub(crate) fn new(response: http::Response<Body>) -> Response {
        Response(response)
    }

    pub fn status(&self) -> StatusCode {
        self.0.status()
    }

    pub fn error_for_status(self) -> Result<Response, Error> {
        let status = self.status();
        if status.is_client_error() || status.is_server_error() {
            return Err(Error::Status(status.as_u16()));
        }
        Ok(self)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.0.headers().get(name)?.to_str().ok()
    }

    pub fn content_length(&self) -> Option<u64> {
        self.0.body().content_length()
    }

    /// The whole body. The bound holds for what it decompresses to.
    pub fn read_all(self, max_bytes: u64) -> Result<Vec<u8>, Error> {
        let mut body = Vec::new();
        self.read_prefix(max_bytes.saturating_add(1), &mut body)?;
        if body.len() as u64 > max_bytes {
            return Err(Error::TooLarge(max_bytes));
        }
        Ok(body)
    }

    /// Adds the start of the body to `into`, which keeps what had arrived if this fails.
    pub fn read_prefix(self, max_bytes: u64, into: &mut Vec<u8>) -> Result<(), Error> {
        let mut reader = self.into_reader().take(max_bytes);
        reader.read_to_end(into).map_err(Error::from_library)?;
        Ok(())
    }

    /// For a body that is too long to hold. The caller bounds how much it takes.
    pub fn into_reader(self) -> impl Read + 'static {
        self.0.into_body().into_reader()
    }
}
