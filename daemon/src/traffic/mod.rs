//! The traffic log: requests and replies as JSON lines, rotated, with secrets left out.

mod secrets;

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Mutex, Once};

use serde_json::{Value, json};
use sno_config::{Logging, Secret, Settings, TrafficLevel};
use sno_platform::fs::{create_private_dir, private_file};
use sno_transports::service::Exchange;
use sno_transports::{lock, ready};

use crate::status::milliseconds;
use crate::tool::Client;

const FORMAT_VERSION: u32 = 1;
const FILE_NAME: &str = "traffic.jsonl";
/// Larger parameters or replies are logged by their size only.
const MAX_LOGGED_BYTES: usize = 64 << 10;

pub struct TrafficLog {
    settings: Logging,
    folder: PathBuf,
    token: Option<Secret>,
    writing: Mutex<()>,
    first_failure: Once,
}

impl TrafficLog {
    pub fn new(settings: &Settings) -> Self {
        Self {
            settings: settings.logging.clone(),
            folder: settings
                .logging
                .dir
                .clone()
                .unwrap_or_else(|| settings.home.join("mcp-traffic")),
            token: settings.server.token.clone(),
            writing: Mutex::default(),
            first_failure: Once::new(),
        }
    }

    pub fn record(&self, exchange: &Exchange, is_call: bool, client: &Client, session: &str) {
        let needs = match (exchange.failed, is_call) {
            (true, _) => TrafficLevel::Errors,
            (false, true) => TrafficLevel::Tools,
            (false, false) => TrafficLevel::All,
        };
        if !(client.settings.log_all_traffic
            || (self.settings.enabled && self.settings.level >= needs))
        {
            return;
        }
        let mut entry = json!({
            "v": FORMAT_VERSION,
            "time": ready::timestamp(),
            "session": session,
            "method": exchange.method[..exchange.method.floor_char_boundary(100)],
            "failed": exchange.failed,
            "duration_ms": milliseconds(exchange.elapsed),
            "params": as_json(exchange.params.map_or("", |params| params.get()).as_bytes()),
            "response": as_json(exchange.response),
        });
        let known = [
            &self.token,
            &client.settings.llm.anthropic_api_key,
            &client.settings.llm.openai_api_key,
        ];
        let known = known
            .into_iter()
            .flatten()
            .map(|secret| secret.expose().to_owned())
            .collect();
        secrets::hide(&mut entry, known);
        if let Err(error) = self.append(&format!("{entry}\n")) {
            self.first_failure.call_once(|| {
                tracing::warn!(reason = %"traffic_log_failed", path = %self.folder.display(), detail = %error, "mcp:warning");
            });
        }
    }

    /// The file is opened for each line, so that it may be moved or removed at any time.
    fn append(&self, line: &str) -> io::Result<()> {
        let _turn = lock(&self.writing);
        let path = self.folder.join(FILE_NAME);
        match path.metadata() {
            Ok(file) if file.len() + line.len() as u64 > self.settings.max_file_kib * 1024 => {
                self.rotate()?
            }
            Ok(_) => {}
            Err(_) => create_private_dir(&self.folder)?,
        }
        let mut file = private_file().create(true).append(true).open(path)?;
        let length = file.metadata()?.len();
        // Half a line, as a full disk leaves it, would spoil the next one too.
        file.write_all(line.as_bytes())
            .inspect_err(|_| drop(file.set_len(length)))
    }

    fn rotate(&self) -> io::Result<()> {
        let numbered = |number: usize| self.folder.join(format!("traffic.{number}.jsonl"));
        let last = self.settings.keep_files;
        let first_free = (1..last)
            .find(|&number| !numbered(number).exists())
            .unwrap_or(last);
        (1..first_free)
            .rev()
            .try_for_each(|number| fs::rename(numbered(number), numbered(number + 1)))?;
        fs::rename(self.folder.join(FILE_NAME), numbered(1))
    }
}

fn as_json(text: &[u8]) -> Value {
    if text.len() > MAX_LOGGED_BYTES {
        return json!({"omitted_bytes": text.len()});
    }
    serde_json::from_slice(text).unwrap_or_default()
}
