//! A client's settings file, whatever its format.

use std::path::Path;

use serde_json::{Value, json};
use sno_syntax::Code;

use super::{Client, ENTRY, Entry};
use crate::service::{Error, Result};

pub struct Format {
    /// The whole file as data, or what is wrong with it and where.
    pub parse: fn(&str) -> std::result::Result<Value, String>,
    /// Makes the entry under a section go from the first value to the second, and touches only the
    /// keys that differ. `None` takes the entry out.
    pub edit: fn(&str, &str, &Value, Option<&Entry>) -> Option<String>,
}

pub struct Document<'a> {
    path: &'a Path,
    text: &'a str,
    format: Format,
    section: &'static str,
    data: Value,
}

impl<'a> Document<'a> {
    pub fn parse(client: Client, path: &'a Path, text: &'a str) -> Result<Self> {
        let format = match client {
            Client::Codex => super::toml::FORMAT,
            _ => super::json::FORMAT,
        };
        let section = client.section();
        let data =
            (format.parse)(sno_text::trim_boms(text)).map_err(|cause| unusable(path, &cause))?;
        if !data.is_object() {
            return Err(unusable(path, "it must hold one object"));
        }
        if data.get(section).is_some_and(|found| !found.is_object()) {
            let cause = format!("`{section}` must hold servers by their names");
            return Err(unusable(path, &cause));
        }
        Ok(Self {
            path,
            text,
            format,
            section,
            data,
        })
    }

    pub fn entry(&self) -> Option<&Value> {
        self.data[self.section].get(ENTRY)
    }

    /// The text with this entry, or with none.
    pub fn with_entry(&self, entry: Option<&Entry>) -> Result<String> {
        let wanted = entry.map(|entry| json!(entry));
        if self.entry() == wanted.as_ref() {
            return Ok(self.text.to_owned());
        }
        let body = sno_text::trim_boms(self.text);
        let (lines, crlf_lines) = (body.matches('\n').count(), body.matches("\r\n").count());
        let old = self.entry().unwrap_or(&Value::Null);
        let mut edited = (self.format.edit)(body, self.section, old, entry).unwrap_or_default();
        if lines > 0 && crlf_lines == lines {
            edited = edited.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        // Reading the result back shows that the client will find the entry, and all else as it was.
        let is_right = (self.format.parse)(&edited).is_ok_and(|data| {
            data[self.section].get(ENTRY) == wanted.as_ref()
                && self.all_but_entry(data) == self.all_but_entry(self.data.clone())
        });
        if !is_right {
            let cause = format!("`{}` or a key inside it is there twice", self.section);
            return Err(unusable(self.path, &cause));
        }
        let mark = &self.text[..self.text.len() - body.len()];
        Ok(format!("{mark}{edited}"))
    }

    fn all_but_entry(&self, mut data: Value) -> Value {
        data[self.section][ENTRY] = Value::Null;
        data
    }
}

pub fn is_plain_json(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(sno_text::trim_boms(text)).is_ok()
}

fn unusable(path: &Path, cause: &str) -> Error {
    Error::new(
        Code::BadFile,
        format!("Cannot use {}: {cause}", path.display()),
        "Nothing was changed. Mend that file, and try again.",
    )
}
