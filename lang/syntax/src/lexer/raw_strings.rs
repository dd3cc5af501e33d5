//! Strings in `"""`, which may hold line breaks, and have no escapes and no interpolation.

use super::Lexer;
use crate::token::{Kind, binding_sign};
use crate::{Code, Diagnostic};

pub const RAW_QUOTES: &str = r#"""""#;

const BLANKS: [char; 2] = [' ', '\t'];

impl Lexer<'_> {
    pub(super) fn raw_string(&mut self) {
        let start = self.at;
        let Some((_, after)) = self.rest()[RAW_QUOTES.len()..].split_once(RAW_QUOTES) else {
            self.errors.push(Diagnostic::error(
                Code::UnterminatedString,
                self.span(start..start + RAW_QUOTES.len()),
                "Unterminated string",
                r#"Close this `"""` with another. The empty string is `""`."#,
            ));
            self.at = self.text.len();
            return self.push(Kind::Error, start);
        };
        if self.is_docstring(after) && self.foreign_block_comment(RAW_QUOTES, RAW_QUOTES) {
            return;
        }
        // The last three quotes of a run close it, so the text may end in a quote.
        self.at = self.text.len() - after.trim_start_matches('"').len();
        self.push(Kind::Str, start);
    }

    /// Whether the string that `after` follows is Python's, in a place where no value can stand.
    fn is_docstring(&self, after: &str) -> bool {
        if !self.starts_line || self.open_brackets > 0 {
            return false;
        }
        let last = self.tokens.last();
        if last.is_some_and(|last| last.kind == Kind::COLON) {
            return self.follows_python_heading();
        }
        let next = after.trim_start();
        let gap = &after[..after.len() - next.len()];
        self.indent == 0
            && last.is_none_or(|last| last.kind.ends_atom())
            && gap.ends_with(['\n', '\r'])
            && next.starts_with(|c: char| c.is_alphabetic() || c == '#')
    }

    fn follows_python_heading(&self) -> bool {
        let Some(first) = self.tokens.iter().rposition(|token| token.starts_line) else {
            return false;
        };
        let word = self.tokens[first];
        let word = &self.text[word.start as usize..word.end as usize];
        matches!(word, "def" | "class") && binding_sign(&self.tokens, first).is_none()
    }
}

/// The lines that start outside every pair of `"""`.
pub(super) fn lines_outside(text: &str) -> impl Iterator<Item = &str> {
    let quotes = text.matches(RAW_QUOTES).count();
    let pieces = text.split(RAW_QUOTES).enumerate();
    pieces
        .filter(move |(index, _)| index.is_multiple_of(2) || *index == quotes)
        .flat_map(|(index, piece)| piece.lines().skip(index.min(1)))
}

fn is_blank(line: &str) -> bool {
    line.trim_start_matches(BLANKS).is_empty()
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(BLANKS).len()]
}

fn shared_start<'t>(one: &'t str, other: &str) -> &'t str {
    let pairs = one.bytes().zip(other.bytes());
    &one[..pairs.take_while(|(a, b)| a == b).count()]
}

/// The text that a token in `"""` stands for. Quotes that have a line to themselves add no line,
/// and the lines under the opening quotes lose the indent that they share.
pub(crate) fn raw_text(token: &str) -> String {
    let inside = &token[RAW_QUOTES.len()..token.len() - RAW_QUOTES.len()];
    let inside = inside.replace("\r\n", "\n").replace('\r', "\n");
    let Some((first, below)) = inside.split_once('\n') else {
        return inside;
    };
    let mut lines: Vec<&str> = below.split('\n').collect();
    lines.pop_if(|last| is_blank(last));
    let written = lines.iter().copied().filter(|line| !is_blank(line));
    let indent = written.map(indent_of).reduce(shared_start).unwrap_or("");
    for line in &mut lines {
        sno_budget::checkpoint();
        let whole = *line;
        *line = if is_blank(whole) {
            ""
        } else {
            &whole[indent.len()..]
        };
    }
    if !is_blank(first) {
        lines.insert(0, first);
    }
    lines.join("\n")
}
