//! Reading JSON files as people save them, and saying what is wrong with those that are not JSON.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};

use jsonschema::json::JsonText;
use serde_json::Value;
use sno_diagnostics::Code;
use sno_text::{Encoding, trim_boms};

use crate::reply::Failure;
use crate::value::tree;

const MAX_FILE_BYTES: u64 = 16 << 20;

#[derive(Debug)]
pub enum FileError {
    Unreadable(io::Error),
    NotJson {
        cause: String,
        line: usize,
        column: usize,
    },
}

/// Completes a sentence that starts with the file's name.
impl fmt::Display for FileError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unreadable(error) => write!(out, "cannot be read: {error}"),
            Self::NotJson {
                cause,
                line,
                column,
            } => write!(out, "is not JSON at line {line}, column {column}: {cause}"),
        }
    }
}

impl FileError {
    pub fn into_failure(self, name: &str) -> Box<Failure> {
        let message = format!("{name} {self}");
        let Self::NotJson { line, column, .. } = self else {
            return Failure::at(Code::IoError, "/", message);
        };
        let mut failure = Failure::at(Code::ParseError, "/", message);
        (failure.line, failure.column) = (Some(line), Some(column));
        failure
    }

    /// The fault that follows the text `before`.
    fn after(before: &str, cause: impl Into<String>) -> Self {
        let last_line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        let breaks = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        Self::NotJson {
            cause: cause.into(),
            line: breaks + 1,
            column: last_line.chars().count() + 1,
        }
    }
}

pub fn read_json(file: io::Result<File>) -> Result<Value, FileError> {
    parse(&read(file)?)
}

/// The text of a file in UTF-8, UTF-16 or UTF-32, less its byte order mark.
pub fn read(file: io::Result<impl Read>) -> Result<String, FileError> {
    let mut bytes = Vec::new();
    file.and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(FileError::Unreadable)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        let cause = format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20);
        return Err(FileError::Unreadable(io::Error::other(cause)));
    }
    let decoded = Encoding::sniff(&bytes).decode(&bytes);
    if let Some(invalid) = decoded.invalid {
        let before = trim_boms(&decoded.text[..invalid.offset]);
        let cause = "the text is neither UTF-8 nor UTF-16; save it as UTF-8";
        return Err(FileError::after(before, cause));
    }
    Ok(trim_boms(&decoded.text).to_owned())
}

pub fn parse(text: &str) -> Result<Value, FileError> {
    let document = JsonText::parse(text.as_bytes()).map_err(|error| diagnose(text, &error))?;
    Ok(tree(document.root()))
}

pub fn diagnose(text: &str, error: &serde_json::Error) -> FileError {
    if text.trim().is_empty() {
        return FileError::after("", "the file is empty");
    }
    if error.is_eof() {
        let cause = "the file ends early; a closing bracket or quote is missing";
        return FileError::after(text.trim_end(), cause);
    }
    // The parser's column counts bytes up to and with the wrong one, and is 0 after a line break.
    let lines = text.split_inclusive('\n');
    let line_start: usize = lines
        .take(error.line().saturating_sub(1))
        .map(str::len)
        .sum();
    let offset = text.floor_char_boundary((line_start + error.column()).saturating_sub(1));
    let (before, rest) = text.split_at(offset);
    let message = error.to_string();
    let message = message.split(" at line ").next().unwrap_or_default();
    if message == "trailing comma" {
        let comma = before.rfind(',').unwrap_or(offset);
        return FileError::after(&text[..comma], "JSON allows no trailing comma; remove it");
    }
    FileError::after(before, usual_cause(message, rest).unwrap_or(message))
}

/// Names the habit of another format or of an editor that `rest` starts with.
fn usual_cause(message: &str, rest: &str) -> Option<&'static str> {
    let starts = |words: &[&str]| words.iter().any(|word| rest.starts_with(word));
    Some(if message.starts_with("control character") {
        "a string holds a raw line break or tab, or lacks its closing quote; write \\n or \\t"
    } else if message == "invalid escape" {
        "a backslash starts no valid escape; write \\\\ for a backslash"
    } else if message.starts_with("recursion limit") {
        "it nests deeper than 127 levels"
    } else if starts(&["//", "/*", "#"]) {
        "JSON allows no comments; remove this one"
    } else if starts(&["'", "‘", "’", "“", "”", "„"]) {
        "strings need straight double quotes (\")"
    } else if starts(&["NaN", "Infinity"]) {
        "JSON has no NaN or Infinity; write a number or null"
    } else if starts(&["True", "False", "None", "TRUE", "FALSE", "NULL"]) {
        "write true, false or null, in lower case"
    } else if starts(&["```"]) {
        "remove the Markdown fence around the JSON"
    } else if rest.starts_with(is_invisible) {
        "an invisible character, such as a no-break space, stands here; remove it"
    } else if message == "key must be a string" {
        "a key needs double quotes"
    } else if message == "trailing characters" {
        "more text follows the JSON value; a file holds one"
    } else {
        return None;
    })
}

fn is_invisible(character: char) -> bool {
    let is_blank = character.is_whitespace() || character.is_control();
    (is_blank && !matches!(character, ' ' | '\t' | '\n' | '\r'))
        || matches!(character, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}
