//! Finds the end of a Python string, and the fields of an f-string.

use std::ops::Range;

use crate::read::Read;
use crate::read::tree::span_of;

/// How deeply fields may be nested, in formats and in other f-strings.
const MAX_NESTING: usize = 32;

pub struct Quoted {
    pub prefix: Prefix,
    /// What stands between the quotes.
    pub content: Range<usize>,
    pub pieces: Vec<Piece>,
    pub end: usize,
}

#[derive(Clone, Copy)]
pub struct Prefix {
    pub is_raw: bool,
    pub is_bytes: bool,
    pub is_format: bool,
}

pub enum Piece {
    /// With its escapes as they are written.
    Text(Range<usize>),
    Field(Field),
}

pub struct Field {
    pub code: Range<usize>,
    /// What `{x = }` writes before the value.
    pub label: Option<Range<usize>>,
    pub conversion: Option<char>,
    pub format: Option<Vec<Piece>>,
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

pub fn word_end(bytes: &[u8], at: usize) -> usize {
    at + bytes[at..].iter().take_while(|b| is_word_byte(**b)).count()
}

pub fn line_end(bytes: &[u8], at: usize) -> usize {
    let is_in_line = |byte: &&u8| !matches!(byte, b'\n' | b'\r');
    at + bytes[at..].iter().take_while(is_in_line).count()
}

/// The end of a backslash and the byte or the line break after it.
pub fn escape_end(bytes: &[u8], at: usize) -> usize {
    match bytes[at..] {
        [_, b'\r', b'\n', ..] => at + 3,
        _ => bytes.len().min(at + 2),
    }
}

/// The string that starts here, if one does.
pub fn scan(bytes: &[u8], start: usize) -> Read<Option<Quoted>> {
    scan_nested(bytes, start, 0)
}

fn scan_nested(bytes: &[u8], start: usize, nesting: usize) -> Read<Option<Quoted>> {
    let opening = word_end(bytes, start);
    let quote = match bytes[opening..] {
        [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => &bytes[opening..opening + 3],
        [b'"' | b'\'', ..] => &bytes[opening..opening + 1],
        _ => return Ok(None),
    };
    let letters = bytes[start..opening].to_ascii_lowercase();
    if !matches!(
        letters.as_slice(),
        b"" | b"r" | b"u" | b"b" | b"f" | b"br" | b"rb" | b"fr" | b"rf"
    ) {
        return Ok(None);
    }
    let prefix = Prefix {
        is_raw: letters.contains(&b'r'),
        is_bytes: letters.contains(&b'b'),
        is_format: letters.contains(&b'f'),
    };
    let content_start = opening + quote.len();
    let mut scanner = Scanner {
        bytes,
        at: content_start,
        quote,
        prefix,
        nesting,
    };
    let pieces = scanner.pieces(false);
    Ok(Some(Quoted {
        prefix,
        pieces: pieces.ok_or(span_of(start..content_start))?,
        content: content_start..scanner.at,
        end: scanner.at + quote.len(),
    }))
}

/// Its methods give `None` for a string that is not valid.
struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
    quote: &'a [u8],
    prefix: Prefix,
    nesting: usize,
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.rest().first() == Some(&byte);
        if is_next {
            self.at += 1;
        }
        is_next
    }

    /// Stops before the closing quote, or before the `}` that ends a format.
    fn pieces(&mut self, in_format: bool) -> Option<Vec<Piece>> {
        let has_fields = self.prefix.is_format;
        let mut pieces = Vec::new();
        let mut start = self.at;
        while !self.rest().starts_with(self.quote) {
            sno_budget::checkpoint();
            match self.rest() {
                [] => return None,
                [b'\n' | b'\r', ..] if self.quote.len() == 1 => return None,
                [b'\\', b'{' | b'}', ..] => self.at += 1,
                [b'\\', b'N', b'{', ..] if has_fields && !self.prefix.is_raw => {
                    self.at += self.rest().iter().position(|byte| *byte == b'}')? + 1;
                }
                [b'\\', ..] => self.at = escape_end(self.bytes, self.at),
                [b'}', ..] if in_format => break,
                [b'{', b'{', ..] | [b'}', b'}', ..] if has_fields && !in_format => {
                    pieces.push(Piece::Text(start..self.at + 1));
                    self.at += 2;
                    start = self.at;
                }
                [b'{', ..] if has_fields => {
                    pieces.push(Piece::Text(start..self.at));
                    self.at += 1;
                    pieces.push(Piece::Field(self.field()?));
                    start = self.at;
                }
                [b'}', ..] if has_fields => return None,
                _ => self.at += 1,
            }
        }
        pieces.push(Piece::Text(start..self.at));
        Some(pieces)
    }

    fn field(&mut self) -> Option<Field> {
        if self.nesting == MAX_NESTING {
            return None;
        }
        self.nesting += 1;
        let mut field = Field {
            code: self.code()?,
            label: None,
            conversion: None,
            format: None,
        };
        if self.eat(b'=') {
            self.at = self.bytes.len() - self.rest().trim_ascii_start().len();
            field.label = Some(field.code.start..self.at);
        }
        if let [b'!', letter @ (b'r' | b's' | b'a'), ..] = *self.rest() {
            field.conversion = Some(letter.into());
            self.at += 2;
        }
        if self.eat(b':') {
            field.format = Some(self.pieces(true)?);
        }
        self.nesting -= 1;
        self.eat(b'}').then_some(field)
    }

    fn code(&mut self) -> Option<Range<usize>> {
        let start = self.at;
        let mut brackets = 0_usize;
        loop {
            sno_budget::checkpoint();
            if let Some(string) = scan_nested(self.bytes, self.at, self.nesting).ok()? {
                self.at = string.end;
                continue;
            }
            match *self.rest() {
                [] => return None,
                [b'=' | b'!' | b'<' | b'>', b'=', ..] => self.at += 2,
                [b'}' | b':' | b'!' | b'=', ..] if brackets == 0 => break,
                [b'#', ..] => self.at = line_end(self.bytes, self.at),
                [b'(' | b'[' | b'{', ..] => {
                    brackets += 1;
                    self.at += 1;
                }
                [b')' | b']' | b'}', ..] => {
                    brackets = brackets.checked_sub(1)?;
                    self.at += 1;
                }
                _ => self.at = word_end(self.bytes, self.at).max(self.at + 1),
            }
        }
        if self.bytes[start..self.at].trim_ascii().is_empty() {
            return None;
        }
        Some(start..self.at)
    }
}
