//! Checks the layout of Python, and rewrites it as plain text of the same length for tree-sitter.
//!
//! The grammar's scanner misreads lines that are dedented inside brackets, some raw strings and
//! formats, and tabs. It takes quadratic time over comments, and its state overflows at some
//! hundreds of indents. So it gets one line for each logical line, indented by one space for each
//! level, with empty strings and without comments.

use std::ops::Range;

use super::quoted::{self, line_end, word_end};
use crate::ast::Span;
use crate::read::Read;
use crate::read::comments::Comments;
use crate::read::tree::span_of;

/// CPython's own limit.
const MAX_INDENTS: usize = 100;
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub fn module(text: &str, comments: &mut Comments) -> Read<Vec<u8>> {
    let mut scanner = Scanner::new(text, 0..text.len(), comments);
    if text.starts_with(BYTE_ORDER_MARK) {
        scanner.fill(BYTE_ORDER_MARK.len(), b'\n');
    }
    let mut indents = vec![Indent::default()];
    let mut opens_block = false;
    while let Some(indent) = scanner.blank_lines() {
        let here = scanner.here();
        if opens_block {
            let outer = indents[indents.len() - 1];
            let is_deeper = indent.columns > outer.columns && indent.bytes > outer.bytes;
            if !is_deeper || indents.len() == MAX_INDENTS {
                return Err(here);
            }
            indents.push(indent);
        } else {
            let level = indents.iter().position(|outer| *outer == indent);
            indents.truncate(level.ok_or(here)? + 1);
        }
        let line_start = scanner.plain.len() - (indents.len() - 1);
        scanner.plain[line_start..].fill(b' ');
        scanner.logical_line()?;
        opens_block = scanner.last_token() == b":";
    }
    if opens_block {
        return Err(scanner.here());
    }
    Ok(scanner.plain)
}

/// The code of an f-string's field, with parentheses for the bytes on either side of it.
pub fn field(text: &str, code: Range<usize>, comments: &mut Comments) -> Read<Vec<u8>> {
    let mut scanner = Scanner::new(text, code.start - 1..code.end, comments);
    scanner.fill(code.start, b'(');
    scanner.brackets = 1;
    while scanner.at() < code.end {
        scanner.token()?;
    }
    scanner.plain.push(b')');
    Ok(scanner.plain)
}

/// Lines must compare the same way whether a tab is up to eight columns or one.
#[derive(Clone, Copy, Default, PartialEq)]
struct Indent {
    columns: usize,
    bytes: usize,
}

struct Scanner<'a, 'c> {
    bytes: &'a [u8],
    base: usize,
    plain: Vec<u8>,
    brackets: usize,
    comments: &'a mut Comments<'c>,
}

impl<'a, 'c> Scanner<'a, 'c> {
    fn new(text: &'a str, range: Range<usize>, comments: &'a mut Comments<'c>) -> Self {
        Scanner {
            bytes: &text.as_bytes()[..range.end],
            base: range.start,
            plain: Vec::with_capacity(range.len() + 1),
            brackets: 0,
            comments,
        }
    }

    fn at(&self) -> usize {
        self.base + self.plain.len()
    }

    fn here(&self) -> Span {
        span_of(self.at()..self.at())
    }

    fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at()..]
    }

    fn fill(&mut self, end: usize, byte: u8) {
        self.plain.resize(end - self.base, byte);
    }

    /// The last word, or else the last byte that is not blank.
    fn last_token(&self) -> &[u8] {
        let written = self.plain.trim_ascii_end();
        let letters = written
            .iter()
            .rev()
            .take_while(|b| quoted::is_word_byte(**b));
        &written[written.len().saturating_sub(letters.count().max(1))..]
    }

    fn comment(&mut self, blank: u8) {
        let end = line_end(self.bytes, self.at());
        self.comments.add(self.at()..end);
        self.fill(end, blank);
    }

    /// Passes on to the next token, if there is one, and gives its indent.
    fn blank_lines(&mut self) -> Option<Indent> {
        let mut indent = Indent::default();
        // A backslash after an indent settles it.
        let mut settled = None;
        loop {
            sno_budget::checkpoint();
            match self.rest() {
                [] => return None,
                [b' ', ..] => {
                    indent.columns += 1;
                    indent.bytes += 1;
                }
                [b'\t', ..] => {
                    indent.columns += 8 - indent.columns % 8;
                    indent.bytes += 1;
                }
                [b'\x0c', ..] => indent = Indent::default(),
                [b'\n' | b'\r', ..] => (indent, settled) = (Indent::default(), None),
                [b'#', ..] => {
                    self.comment(b'\n');
                    continue;
                }
                [b'\\', b'\n' | b'\r', ..] => {
                    if indent.columns > 0 {
                        settled.get_or_insert(indent);
                    }
                    self.fill(quoted::escape_end(self.bytes, self.at()), b'\n');
                    continue;
                }
                _ => return Some(settled.unwrap_or(indent)),
            }
            self.plain.push(b'\n');
        }
    }

    fn logical_line(&mut self) -> Read<()> {
        loop {
            match self.rest() {
                [] => return Ok(()),
                [b'\n' | b'\r', ..] if self.brackets == 0 => return Ok(()),
                _ => self.token()?,
            }
        }
    }

    fn token(&mut self) -> Read<()> {
        sno_budget::checkpoint();
        let at = self.at();
        if let Some(string) = quoted::scan(self.bytes, at)? {
            // An empty string and the quote of the next one must not look like a triple quote.
            let quote = match self.plain.last() {
                Some(b'"') => b'\'',
                _ => b'"',
            };
            self.plain.push(quote);
            self.fill(string.end - 1, b' ');
            self.plain.push(quote);
            return Ok(());
        }
        match *self.rest() {
            [b'#', ..] => self.comment(b' '),
            [b'\\', b'\n' | b'\r', ..] => self.fill(quoted::escape_end(self.bytes, at), b' '),
            [] | [b'\\' | b'\0' | b'\x0b' | b'`', ..] => return Err(span_of(at..at + 1)),
            [b',', ..] if matches!(self.last_token(), b"(" | b"{") => {
                return Err(span_of(at..at + 1));
            }
            [b'\t' | b'\x0c' | b'\n' | b'\r', ..] => self.plain.push(b' '),
            // Outside brackets, the grammar only lets a star precede a name. A sign parses anywhere.
            [b'*', b'(' | b'[' | b'{' | b'"' | b'\'', ..] if self.starts_element() => {
                self.plain.push(b'-');
            }
            [byte, ..] if quoted::is_word_byte(byte) => self.word(),
            [byte, ..] => {
                match byte {
                    b'(' | b'[' | b'{' => self.brackets += 1,
                    b')' | b']' | b'}' => self.brackets = self.brackets.saturating_sub(1),
                    _ => {}
                }
                self.plain.push(byte);
            }
        }
        Ok(())
    }

    fn starts_element(&self) -> bool {
        matches!(
            self.last_token(),
            b"," | b"=" | b"(" | b"return" | b"yield" | b"in"
        )
    }

    /// Disguises the names that the grammar would take for the start of a statement.
    fn word(&mut self) {
        let at = self.at();
        let (word, after) = self.rest().split_at(word_end(self.bytes, at) - at);
        let next = after.iter().find(|byte| **byte != b' ');
        let precedes_name = next.is_some_and(|byte| quoted::is_word_byte(*byte));
        self.plain.extend(word);
        if matches!(word, b"print" | b"exec") || (word == b"type" && !precedes_name) {
            self.plain[at - self.base] = b'x';
        }
    }
}
