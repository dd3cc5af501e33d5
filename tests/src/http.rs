//! HTTP requests to a listener that a test started.

use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, Request};

use crate::PATIENCE;

#[derive(Clone)]
pub struct Http {
    agent: Agent,
    address: String,
    headers: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct HttpReply {
    pub status: u16,
    pub body: String,
    headers: HeaderMap,
}

impl Http {
    pub fn new(address: &str) -> Self {
        let config = Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .timeout_global(Some(PATIENCE));
        Self {
            agent: config.build().into(),
            address: address.to_owned(),
            headers: Vec::new(),
        }
    }

    /// A copy that also sends this header, in place of any other of its name.
    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut copy = self.clone();
        copy.headers.retain(|(known, _)| known != name);
        copy.headers.push((name.to_owned(), value.to_owned()));
        copy
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> HttpReply {
        self.send("GET", path, b"")
    }

    /// Posts one message to `/mcp`.
    #[track_caller]
    pub fn post(&self, message: &Value) -> HttpReply {
        self.send("POST", "/mcp", message.to_string().as_bytes())
    }

    #[track_caller]
    pub fn send(&self, method: &str, path: &str, body: &[u8]) -> HttpReply {
        let mut response = self.open(method, path, body).expect("the server answers");
        HttpReply {
            status: response.status().as_u16(),
            body: response.body_mut().read_to_string().unwrap(),
            headers: response.headers().clone(),
        }
    }

    /// Sends a request, and leaves the reply's body to be read as it comes.
    pub fn open(
        &self,
        method: &str,
        path: &str,
        body: &[u8],
    ) -> Result<ureq::http::Response<ureq::Body>, ureq::Error> {
        let mut request = Request::builder()
            .method(method)
            .uri(format!("http://{}{path}", self.address))
            .header("accept", "application/json, text/event-stream");
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        match method {
            "POST" => self.agent.run(
                request
                    .header("content-type", "application/json")
                    .body(body)?,
            ),
            _ => self.agent.run(request.body(())?),
        }
    }
}

impl HttpReply {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }
}
