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
/// The parser's own limit.
const MAX_DEPTH: usize = 127;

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
    let context = Context::after(before);
    if context.last == b',' && !context.is_in_string && rest.starts_with([']', '}']) {
        let comma = before.rfind(',').unwrap_or(offset);
        return FileError::after(&text[..comma], "JSON allows no trailing comma; remove it");
    }
    if let Some(cause) = usual_cause(&context, text, rest) {
        return FileError::after(before, cause);
    }
    let place = format!(" at line {} column {}", error.line(), error.column());
    FileError::after(before, error.to_string().trim_end_matches(&place))
}

/// Where the parser stood after a start of JSON that it accepted. Its errors have no kinds.
#[derive(Default)]
struct Context {
    /// The brackets that are still open.
    open: Vec<u8>,
    /// The last byte outside a string that is not white space, or 0.
    last: u8,
    is_in_string: bool,
    /// The offset of the backslash whose escape has not ended.
    escape: Option<usize>,
}

impl Context {
    fn after(start: &str) -> Context {
        let (mut context, bytes) = (Context::default(), start.as_bytes());
        for (at, &byte) in bytes.iter().enumerate() {
            match (context.escape, byte) {
                (Some(from), _) if bytes[from + 1] == b'u' && at < from + 5 => {}
                (Some(_), _) => context.escape = None,
                (None, b'"') => {
                    (context.is_in_string, context.last) = (!context.is_in_string, byte)
                }
                (None, b'\\') if context.is_in_string => context.escape = Some(at),
                _ if context.is_in_string || byte.is_ascii_whitespace() => {}
                _ => context.note(byte),
            }
        }
        context
    }

    fn note(&mut self, byte: u8) {
        self.last = byte;
        match byte {
            b'[' | b'{' => self.open.push(byte),
            b']' | b'}' => drop(self.open.pop()),
            _ => {}
        }
    }
}

/// Names the habit of another format or of an editor that `rest` starts with.
fn usual_cause(context: &Context, text: &str, rest: &str) -> Option<&'static str> {
    let starts = |words: &[&str]| words.iter().any(|word| rest.starts_with(word));
    let is_bad = |from: usize| match text.as_bytes().get(from + 1..from + 6) {
        Some([b'u', digits @ ..]) => !digits.iter().all(u8::is_ascii_hexdigit),
        _ => !text[from + 1..].starts_with(['"', '\\', '/', 'b', 'f', 'n', 'r', 't']),
    };
    Some(if context.escape.is_some_and(is_bad) {
        "a backslash starts no valid escape; write \\\\ for a backslash, or \\u and four hex digits"
    } else if context.is_in_string && rest.starts_with(|next: char| next < ' ') {
        "a string holds a raw line break or tab, or lacks its closing quote; write \\n or \\t"
    } else if context.is_in_string {
        "a \\u escape is half of a surrogate pair; write both halves, or the character itself"
    } else if context.open.len() >= MAX_DEPTH && starts(&["[", "{"]) {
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
    } else if matches!(context.last, b',' | b'[' | b'{') && starts(&[","]) {
        "this comma follows no value; remove it"
    } else if context.open.last() == Some(&b'{') && matches!(context.last, b'{' | b',') {
        "a key needs double quotes"
    } else if JsonText::parse(&text.as_bytes()[..text.len() - rest.len()]).is_ok() {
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
