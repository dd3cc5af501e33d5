//! Comments, our own and those of other languages.

use rustc_hash::FxHashSet;

use super::{Lexer, is_name_char};
use crate::token::{Comment, CommentKind, Kind};
use crate::{Code, Diagnostic, Fix};

/// How far to look for the end of what may be a foreign block comment.
const FOREIGN_COMMENT_BYTES: usize = 4_000;

/// What a file shows about its `//`: a comment as in C, or a division as in Python.
pub(super) struct SlashEvidence<'a> {
    starts_a_line: bool,
    names_in_code: FxHashSet<&'a str>,
}

impl<'a> SlashEvidence<'a> {
    fn gather(text: &'a str) -> SlashEvidence<'a> {
        let code = |line: &'a str| {
            let ends = ["//", "--", "#"]
                .into_iter()
                .filter_map(|mark| line.find(mark));
            &line[..ends.min().unwrap_or(line.len())]
        };
        let names = text.lines().map(code).flat_map(words);
        SlashEvidence {
            starts_a_line: text.lines().any(|line| line.trim_start().starts_with("//")),
            names_in_code: names
                .chain(["len", "length", "sum", "then", "else", "if"])
                .collect(),
        }
    }

    fn is_prose(&self, text: &str) -> bool {
        let unknown = words(text)
            .filter(|word| !self.names_in_code.contains(word))
            .count();
        let is_sentence =
            text.trim_start().starts_with(char::is_alphabetic) && !text.contains(['(', '_']);
        unknown >= 2 && is_sentence || self.starts_a_line && (unknown > 0 || is_sentence)
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_name_char(c))
        .filter(|word| word.starts_with(char::is_alphabetic))
}

impl<'a> Lexer<'a> {
    /// Reads a comment, if one starts here.
    pub(super) fn comment(&mut self) -> bool {
        match self.rest().as_bytes() {
            [b'-', b'-', ..] => self.line_comment(),
            [b'{', b'-', ..] => self.block_comment(),
            // A test annotation, which may be written with either comment mark.
            [b'/', b'/', b'@', ..] if self.starts_line => self.line_comment(),
            [b'#', ..] => self.foreign_line_comment("#"),
            [b'/', b'/', ..] if self.slashes_start_comment() => self.foreign_line_comment("//"),
            [b'/', b'*', ..] => return self.foreign_block_comment("/*", "*/"),
            [b'(', b'*', ..] if self.is_ocaml_comment() => {
                return self.foreign_block_comment("(*", "*)");
            }
            [b'`', b'`', b'`', ..] if self.starts_line => {
                let start = self.at;
                self.at += self.rest_of_line().len();
                self.fences.push(start..self.at);
            }
            _ => return false,
        }
        true
    }

    pub(super) fn line_comment(&mut self) {
        let line = self.rest_of_line();
        let is_doc = self.starts_line && line.starts_with("---") && !line.starts_with("----");
        self.finish_comment(
            if is_doc {
                CommentKind::Doc
            } else {
                CommentKind::Line
            },
            line.len(),
        );
    }

    fn finish_comment(&mut self, kind: CommentKind, length: usize) {
        let start = self.at as u32;
        self.at += length;
        self.comments.push(Comment {
            kind,
            start,
            end: self.at as u32,
        });
    }

    fn block_comment(&mut self) {
        let bytes = self.rest().as_bytes();
        let (mut length, mut depth) = (0, 0);
        while length < bytes.len() {
            let (step, change) = match bytes[length..] {
                [b'{', b'-', ..] => (2, 1),
                [b'-', b'}', ..] => (2, -1),
                _ => (1, 0),
            };
            length += step;
            depth += change;
            if depth == 0 {
                return self.finish_comment(CommentKind::Block, length);
            }
        }
        let start = self.at;
        self.errors.push(Diagnostic::error(
            Code::UnterminatedString,
            self.span(start..start + 2),
            "Unterminated comment",
            "Close this `{-` with `-}`. Block comments nest, so each `{-` inside needs one too.",
        ));
        self.at = self.text.len();
        self.push(Kind::Error, start);
    }

    fn slashes_start_comment(&mut self) -> bool {
        if !self.follows_atom() {
            return true;
        }
        const TELLING_BYTES: usize = 200;
        let (text, rest) = (&self.text[self.start..], &self.rest()[2..]);
        let rest = &rest[..rest.floor_char_boundary(TELLING_BYTES)];
        let rest = rest.lines().next().unwrap_or_default();
        let rest = rest
            .split(['#'])
            .next()
            .unwrap_or_default()
            .split("--")
            .next()
            .unwrap_or_default();
        self.slashes
            .get_or_insert_with(|| SlashEvidence::gather(text))
            .is_prose(rest)
    }

    fn foreign_line_comment(&mut self, mark: &str) {
        let marks = self.rest().len() - self.rest().trim_start_matches(&mark[..1]).len();
        let span = self.span(self.at..self.at + marks);
        let spaced = if self.rest()[marks..].starts_with('-') {
            "-- "
        } else {
            "--"
        };
        let message = format!("`{mark}` does not start a comment");
        let hint = format!("Comments start with `--`. Write `--` in place of `{mark}`.");
        let error = Diagnostic::error(Code::UnexpectedChar, span, message, hint);
        self.errors.merge(error.with_fix(span, spaced));
        self.line_comment();
    }

    pub(super) fn nearby(&self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.floor_char_boundary(FOREIGN_COMMENT_BYTES)]
    }

    /// Tells `(* note *)` from `(*)` and `(* 2)` by what stands before its closing parenthesis.
    fn is_ocaml_comment(&self) -> bool {
        const DEEPEST: i32 = 16;
        let mut depth = 0;
        let closer = self.nearby().bytes().position(|byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth == 0 || depth > DEEPEST
        });
        closer.is_some_and(|at| depth == 0 && at > 3 && self.rest().as_bytes()[at - 1] == b'*')
    }

    pub(super) fn foreign_block_comment(&mut self, open: &str, close: &str) -> bool {
        let Some(inner) = self.nearby()[open.len()..].find(close) else {
            return false;
        };
        let length = open.len() + inner + close.len();
        let opener = self.span(self.at..self.at + open.len());
        let closer = self.span(self.at + length - close.len()..self.at + length);
        let message = format!("`{open}` does not start a comment");
        let hint = "Write a block comment as `{- text -}`, or a line comment as `-- text`.";
        let error = Diagnostic::error(Code::UnexpectedToken, opener, message, hint);
        self.errors
            .merge(error.with_fixes([Fix::new(opener, "{-"), Fix::new(closer, "-}")]));
        self.finish_comment(CommentKind::Block, length);
        true
    }
}
