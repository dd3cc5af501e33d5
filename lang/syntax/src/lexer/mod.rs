//! Splits text into tokens. Layout is left to the parser, which reads each token's column.

mod comments;
mod fences;
mod formats;
mod pairs;
mod raw_strings;
mod strings;
mod symbols;

use std::ops::Range;

use crate::errors::Errors;
use crate::token::{Comment, Kind, Token};
use crate::{Code, Diagnostic, FileId, Span};

pub use raw_strings::RAW_QUOTES;
pub(crate) use raw_strings::raw_text;
pub(crate) use strings::unescape;

/// The tokens of a text, ending in [`Kind::End`], and its comments.
#[derive(Debug)]
pub struct Lexed {
    pub tokens: Vec<Token>,
    pub comments: Vec<Comment>,
    pub(crate) errors: Errors,
}

impl Lexed {
    /// The edits that mend the errors found among the characters, such as curly quotes.
    pub fn fixes(&self) -> impl Iterator<Item = &crate::Fix> {
        self.errors.fixes()
    }
}

/// Lexes `text[range]`. Offsets count from the start of `text`.
pub(crate) fn lex(file: FileId, text: &str, range: Range<usize>) -> Lexed {
    let text = &text[..range.end];
    let mut lexer = Lexer {
        file,
        text,
        start: range.start,
        at: range.start,
        tokens: Vec::with_capacity(range.len().min(1 << 20) / 3 + 2),
        comments: Vec::new(),
        errors: Errors::default(),
        tab_width: tab_width(&text[range.start..]),
        measured: (range.start, 0),
        indent: 0,
        starts_line: true,
        open_brackets: 0,
        interpolations: Vec::new(),
        fences: Vec::new(),
        slashes: None,
    };
    lexer.run();
    pairs::pair_up(text, &mut lexer.tokens);
    Lexed {
        tokens: lexer.tokens,
        comments: lexer.comments,
        errors: lexer.errors,
    }
}

struct Lexer<'a> {
    file: FileId,
    text: &'a str,
    /// Where the code starts, which for a doctest is far into the text.
    start: usize,
    at: usize,
    tokens: Vec<Token>,
    comments: Vec<Comment>,
    errors: Errors,
    tab_width: u32,
    /// The last offset whose column is known, and that column.
    measured: (usize, u32),
    indent: u32,
    /// No token has been seen on this line.
    starts_line: bool,
    open_brackets: u32,
    interpolations: Vec<strings::Interpolation>,
    /// The lines that hold a Markdown fence.
    fences: Vec<Range<usize>>,
    slashes: Option<comments::SlashEvidence<'a>>,
}

impl<'a> Lexer<'a> {
    fn run(&mut self) {
        if self.at == 0 {
            self.preamble();
        }
        self.indentation();
        while let Some(&byte) = self.text.as_bytes().get(self.at) {
            sno_budget::checkpoint();
            match byte {
                b' ' | b'\t' | b'\x0C' => self.at += 1,
                b'\n' | b'\r' => {
                    self.abandon_interpolation();
                    self.at += 1;
                    self.indentation();
                }
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => self.name(),
                b'0'..=b'9' => self.number(),
                b'"' => self.string(),
                b':' if self.format() => {}
                b'\'' => self.single_quoted(),
                b'{' | b'}' if !self.rest().starts_with("{-") => self.brace(byte),
                _ if self.comment() => {}
                _ => self.symbol(),
            }
        }
        self.abandon_interpolation();
        self.drop_markdown();
        (self.starts_line, self.indent) = (true, 0);
        self.push(Kind::End, self.at);
    }

    fn preamble(&mut self) {
        if self.text.starts_with('\u{FEFF}') {
            self.at = '\u{FEFF}'.len_utf8();
        }
        if self.rest().starts_with("#!") {
            self.line_comment();
        }
    }

    /// Reads the blanks that start a line.
    fn indentation(&mut self) {
        self.measured = (self.at, 0);
        loop {
            match self.peek() {
                Some(' ' | '\t') => self.at += 1,
                Some(blank) if symbols::is_odd_space(blank) => self.odd_space(),
                _ => break,
            }
        }
        self.indent = self.column(self.at);
        self.starts_line = true;
    }

    fn column(&mut self, offset: usize) -> u32 {
        let (from, mut col) = self.measured;
        for &byte in self.text.as_bytes().get(from..offset).unwrap_or_default() {
            col = match byte {
                b'\t' => (col / self.tab_width + 1) * self.tab_width,
                b'\n' | b'\r' => 0,
                0x80..0xC0 => col,
                _ => col + 1,
            };
        }
        self.measured = (offset, col);
        col
    }

    /// Adds the token that runs from `start` to the current position.
    fn push(&mut self, kind: Kind, start: usize) {
        let starts_line = std::mem::take(&mut self.starts_line);
        let col = if starts_line {
            self.indent
        } else {
            self.column(start)
        };
        match kind {
            Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace => self.open_brackets += 1,
            Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace => {
                self.open_brackets = self.open_brackets.saturating_sub(1);
            }
            _ => self.note_in_interpolation(kind),
        }
        self.tokens.push(Token {
            kind,
            start: start as u32,
            end: self.at as u32,
            col,
            indent: self.indent,
            starts_line,
            spaced: self
                .tokens
                .last()
                .is_none_or(|last| last.end as usize != start),
            partner: None,
        });
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn rest_of_line(&self) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().position(|byte| matches!(byte, b'\n' | b'\r'));
        &rest[..length.unwrap_or(rest.len())]
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn eat_while(&mut self, wanted: impl Fn(char) -> bool) {
        let rest = self.rest();
        self.at += rest.find(|c| !wanted(c)).unwrap_or(rest.len());
    }

    fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, range.start as u32, range.end as u32)
    }

    fn follows_atom(&self) -> bool {
        !self.starts_line && self.tokens.last().is_some_and(|last| last.kind.ends_atom())
    }

    fn name(&mut self) {
        let start = self.at;
        self.eat_while(is_name_char);
        if self.rest().starts_with('\'') {
            self.primes(start);
        }
        self.push(Kind::of_name(&self.text[start..self.at]), start);
    }

    /// Reads the quotes of `x'` as part of the name, unless they open a literal as in `f'a'`.
    fn primes(&mut self, start: usize) {
        let after = self.rest().trim_start_matches('\'');
        if after.starts_with(|c| is_name_char(c) || matches!(c, '\\' | '{')) {
            return;
        }
        self.at = self.text.len() - after.len();
        let name = &self.text[start..self.at];
        let (span, plain) = (self.span(start..self.at), without_primes(name));
        let message = format!("A name cannot hold `'`: {name}");
        let hint = format!("Names hold letters, digits and `_`. Write `{plain}`.");
        let error = Diagnostic::error(Code::UnexpectedChar, span, message, hint);
        self.errors.merge(error.with_fix(span, plain));
    }

    /// Takes everything that could belong to a number. The parser works out its value.
    fn number(&mut self) {
        let start = self.at;
        let digit_at = |lexer: &Self, ahead: usize| {
            lexer
                .text
                .as_bytes()
                .get(lexer.at + ahead)
                .is_some_and(u8::is_ascii_digit)
        };
        self.eat_while(is_name_char);
        let has_radix = matches!(
            self.text.as_bytes()[start..self.at],
            [b'0', b'x' | b'X' | b'b' | b'B', ..]
        );
        while self.rest().starts_with('.') && digit_at(self, 1) {
            self.at += 1;
            self.eat_while(is_name_char);
        }
        let after_e = self.text[..self.at].ends_with(['e', 'E']) && !has_radix;
        if after_e && self.rest().starts_with(['+', '-']) && digit_at(self, 1) {
            self.at += 1;
            self.eat_while(is_name_char);
        }
        let after_dot = self.rest().strip_prefix('.');
        if after_dot.is_some_and(|rest| !rest.starts_with(|c| c == '.' || is_name_char(c))) {
            self.at += 1;
        }
        let is_float = !has_radix && self.text[start..self.at].contains(['.', 'e', 'E']);
        self.push(if is_float { Kind::Float } else { Kind::Int }, start);
    }
}

pub fn is_name_char(c: char) -> bool {
    let is_accent = matches!(c, '\u{300}'..='\u{36F}');
    c.is_alphanumeric() || c == '_' || is_accent
}

/// The name that stands in for one with primes.
pub(crate) fn without_primes(name: &str) -> String {
    match name {
        "foldl'" => "foldl".to_owned(),
        _ => name.replace('\'', "_next"),
    }
}

/// Guesses the tab stops that the writer saw. Where tabs alone indent, one tab is as wide as the
/// `: ` that opens a branch, so that the branch's lines align.
fn tab_width(text: &str) -> u32 {
    if !text.contains('\t') {
        return 1;
    }
    let leading_spaces = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let code = raw_strings::lines_outside(text).filter(|line| !line.trim().is_empty());
    match code.map(leading_spaces).max() {
        None | Some(0) => 2,
        Some(6) => 8,
        Some(_) => 4,
    }
}
