//! The record of one repair, as JSON lines that only the user can read.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sno_config::Home;
use sno_syntax::{Code, Report};

use crate::Result;

const FOLDER: &str = "fix-audit";
const FORMAT: u32 = 1;
const KEPT_LOGS: usize = 100;

pub struct Audit {
    pub path: PathBuf,
    file: File,
}

impl Audit {
    /// Starts a log that holds the file's text, and removes the oldest logs.
    pub fn start(home: &Home, file_name: &Path, original: &str) -> Result<Audit> {
        let folder = home
            .create_dir(FOLDER)
            .map_err(unwritable(&home.join(FOLDER)))?;
        remove_oldest(&folder);
        let time = jiff::Timestamp::now()
            .strftime("%Y%m%dT%H%M%S%.3fZ")
            .to_string();
        let path = folder.join(format!("{time}-{}.jsonl", std::process::id()));
        let file = sno_platform::fs::private_file()
            .append(true)
            .create_new(true)
            .open(&path);
        let file = file.map_err(unwritable(&path))?;
        let mut audit = Audit { path, file };
        let start =
            json!({"format": FORMAT, "file": file_name.to_string_lossy(), "text": original});
        audit.record("start", start).map(|()| audit)
    }

    /// `fields` is an object. A repair that cannot be recorded does not go on.
    pub fn record(&mut self, event: &str, fields: Value) -> Result<()> {
        let mut entry = json!({"time": jiff::Timestamp::now().to_string(), "event": event});
        if let (Some(entry), Value::Object(fields)) = (entry.as_object_mut(), fields) {
            entry.extend(fields);
        }
        let line = format!("{entry}\n");
        self.file
            .write_all(line.as_bytes())
            .map_err(unwritable(&self.path))
    }
}

fn remove_oldest(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut logs: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    logs.retain(|path| path.extension().is_some_and(|ending| ending == "jsonl"));
    logs.sort();
    for old in logs.iter().rev().skip(KEPT_LOGS - 1) {
        fs::remove_file(old).ok();
    }
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Box<Report> {
    move |error| {
        let message = format!("Cannot write the audit log {}: {error}", path.display());
        let hint = "Set SNO_HOME to a folder that you may write to, on a disk with room.";
        Box::new(Report::error(Code::IoError, message, hint))
    }
}
