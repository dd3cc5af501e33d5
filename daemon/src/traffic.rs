//! The traffic log: requests and replies as JSON lines, rotated, with secrets left out.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::PathBuf;
use std::sync::{Mutex, Once};

use serde_json::{Value, json};
use sno_config::{Logging, Secret, Settings, TrafficLevel};
use sno_transports::service::Exchange;
use sno_transports::{lock, ready};

use crate::status::milliseconds;
use crate::tool::Client;

const FORMAT_VERSION: u32 = 1;
const FILE_NAME: &str = "traffic.jsonl";
const HIDDEN: &str = "[redacted]";

/// Larger parameters or replies are logged by their size only.
const MAX_LOGGED_BYTES: usize = 64 << 10;

/// A shorter value would match all over the place, so it is hidden only under its own key.
const SHORTEST_SECRET: usize = 6;

const SECRET_WORDS: [&str; 8] = [
    "token",
    "secret",
    "password",
    "passwd",
    "credential",
    "cookie",
    "authorization",
    "apikey",
];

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
        let mut secrets: Vec<String> = known
            .into_iter()
            .flatten()
            .map(|secret| secret.expose().to_owned())
            .collect();
        hide_by_key(&mut entry["params"], &mut secrets);
        // What a reply holds under such a key is mostly a schema or a type, and no secret to seek.
        hide_by_key(&mut entry["response"], &mut Vec::new());
        secrets.retain(|secret| secret.len() >= SHORTEST_SECRET);
        hide_by_value(&mut entry, &secrets);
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
            Err(_) => DirBuilder::new()
                .recursive(true)
                .mode(0o700)
                .create(&self.folder)?,
        }
        File::options()
            .create(true)
            .append(true)
            .mode(0o600)
            .open(path)?
            .write_all(line.as_bytes())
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

fn is_secret_key(key: &str) -> bool {
    let key = key.to_ascii_lowercase().replace('-', "_");
    key == "env"
        || key.ends_with("_key")
        || (key != "progresstoken" && SECRET_WORDS.iter().any(|word| key.contains(word)))
}

/// Hides what stands under a telling key, and adds it to `secrets`, since a reply may repeat it.
fn hide_by_key(value: &mut Value, secrets: &mut Vec<String>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| hide_by_key(item, secrets)),
        Value::Object(fields) => {
            for (key, field) in fields {
                // Some hosts send these objects as strings.
                if matches!(key.as_str(), "arguments" | "env")
                    && let Some(Ok(object @ Value::Object(_))) =
                        field.as_str().map(serde_json::from_str)
                {
                    *field = object;
                }
                if is_secret_key(key) {
                    each_string(field, &mut |text| secrets.push(std::mem::take(text)));
                    *field = HIDDEN.into();
                } else {
                    hide_by_key(field, secrets);
                }
            }
        }
        _ => {}
    }
}

fn hide_by_value(value: &mut Value, secrets: &[String]) {
    each_string(value, &mut |text| {
        for secret in secrets {
            if text.contains(secret) {
                *text = text.replace(secret, HIDDEN);
            }
        }
    });
}

fn each_string(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, visit)),
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|field| each_string(field, visit)),
        _ => {}
    }
}
