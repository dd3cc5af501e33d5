//! Making one request.
//!
//! Servers are trusted as the system trusts them, and the proxy is the one that `ALL_PROXY`,
//! `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` name.

use std::sync::Arc;
use std::time::Duration;

use ureq::config::RedirectAuthHeaders;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, RequestBuilder};

use crate::{Error, Response, url};

pub const MAX_REDIRECTS: u32 = 10;

/// How long a request may take. Every request has a limit.
#[derive(Clone, Copy, Debug)]
pub enum Timeouts {
    /// From the start to the last byte of the body.
    Total(Duration),
    /// The same, with less patience for a server that cannot be reached.
    ConnectAndTotal { connect: Duration, total: Duration },
    /// One for each stage, for a body that may be very long.
    Stages {
        connect: Duration,
        headers: Duration,
        body: Duration,
    },
}

#[derive(Clone, Copy)]
enum Method<'a> {
    Get,
    Head,
    Post(&'a str),
}

#[must_use]
pub struct Request<'a> {
    method: Method<'a>,
    url: &'a str,
    timeouts: Timeouts,
    headers: Vec<(&'static str, String)>,
    bypasses_proxy: bool,
}

impl<'a> Request<'a> {
    /// Fetches a file as it is stored, which is what its checksum is of. Redirects are followed, but
    /// never from https to http, and never with the token.
    pub fn download(url: &'a str, timeouts: Timeouts) -> Self {
        Self::new(Method::Get, url, timeouts).header("Accept-Encoding", "identity")
    }

    /// Asks for the headers that a download would start with. A redirect is not followed.
    pub fn head(url: &'a str, timeouts: Timeouts) -> Self {
        Self::new(Method::Head, url, timeouts).header("Accept-Encoding", "identity")
    }

    /// A redirect is not followed, so the body goes nowhere else.
    pub fn post_json(url: &'a str, body: &'a str, timeouts: Timeouts) -> Self {
        Self::new(Method::Post(body), url, timeouts)
            .header("Content-Type", "application/json")
            .header("Accept", "application/json")
    }

    fn new(method: Method<'a>, url: &'a str, timeouts: Timeouts) -> Self {
        Request {
            method,
            url,
            timeouts,
            headers: Vec::new(),
            bypasses_proxy: false,
        }
    }

    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn bearer_token(self, token: Option<&str>) -> Self {
        match token {
            Some(token) => self.header("Authorization", format!("Bearer {token}")),
            None => self,
        }
    }

    /// Goes straight to a server on this machine, even if `NO_PROXY` does not list it.
    pub fn no_proxy_for_loopback(mut self) -> Self {
        self.bypasses_proxy = url::is_loopback(self.url);
        self
    }

    /// Gives the response whatever its status is.
    pub fn send(self) -> Result<Response, Error> {
        let agent = self.agent();
        let response = match self.method {
            Method::Get => self.add_headers(agent.get(self.url)).call(),
            Method::Head => self.add_headers(agent.head(self.url)).call(),
            Method::Post(body) => self.add_headers(agent.post(self.url)).send(body),
        };
        response.map(Response::new).map_err(Error::from_library)
    }

    fn add_headers<B>(&self, mut request: RequestBuilder<B>) -> RequestBuilder<B> {
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        request
    }

    fn agent(&self) -> Agent {
        let cryptography = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(cryptography)
            .build();
        let redirects = match self.method {
            Method::Get => MAX_REDIRECTS,
            Method::Head | Method::Post(_) => 0,
        };
        let mut config = Agent::config_builder()
            .tls_config(tls)
            .https_only(self.url.starts_with("https://"))
            .max_redirects(redirects)
            .redirect_auth_headers(RedirectAuthHeaders::Never)
            .http_status_as_error(false);
        if self.bypasses_proxy {
            config = config.proxy(None);
        }
        config = match self.timeouts {
            Timeouts::Total(total) => config.timeout_global(Some(total)),
            Timeouts::ConnectAndTotal { connect, total } => config
                .timeout_connect(Some(connect))
                .timeout_global(Some(total)),
            Timeouts::Stages {
                connect,
                headers,
                body,
            } => config
                .timeout_connect(Some(connect))
                .timeout_recv_response(Some(headers))
                .timeout_recv_body(Some(body)),
        };
        config.build().new_agent()
    }
}
