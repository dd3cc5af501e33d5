//! Where a name stands in a file's strings and comments, which the index leaves out.

use sno_syntax::Span;
use sno_syntax::markers::{self, Key};
use sno_syntax::token::{self, Token};

use crate::document::Document;
use crate::index::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Text {
    /// A string that may end up in some output.
    String,
    /// One that only a test's own claim reads.
    StringOfTest,
    /// The line under `--- >`, or the value of `--@ expect-stdout`.
    ExpectedOutput,
    /// The value of `--@ error-pattern`.
    ExpectedError,
    /// In a comment, between backticks. Other words of comments are prose.
    Quoted,
}

pub(super) fn words_in_texts(document: &Document, word: &str) -> Vec<(Span, Text)> {
    let text = document.text();
    let mut starts = text.match_indices(word).map(|(start, _)| start).peekable();
    if starts.peek().is_none() {
        return Vec::new();
    }
    let mut lexed = None;
    let mut found = Vec::new();
    for start in starts {
        sno_budget::checkpoint();
        let span = Span::new(
            document.source.id,
            start as u32,
            (start + word.len()) as u32,
        );
        let is_mention = document.index.mentions_at(span.start).next().is_some();
        if is_mention || !is_whole_word(text, span) {
            continue;
        }
        let tokens = lexed.get_or_insert_with(|| sno_syntax::lex(text).tokens);
        let position = tokens.partition_point(|token| token.end <= span.start);
        let kind = match tokens.get(position) {
            Some(token) if token.start <= span.start => in_token(document, &tokens[..=position]),
            _ => in_comment(document, span),
        };
        found.extend(kind.map(|kind| (span, kind)));
    }
    found
}

fn is_whole_word(text: &str, span: Span) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    let (before, after) = (&text[..span.start as usize], &text[span.end as usize..]);
    let follows_escape = ["\\n", "\\r", "\\t"].iter().any(|it| before.ends_with(it));
    (follows_escape || !before.ends_with(is_part)) && !after.starts_with(is_part)
}

/// The last of the tokens holds the word.
fn in_token(document: &Document, tokens: &[Token]) -> Option<Text> {
    use token::Kind::{Str, StrClose, StrMiddle, StrOpen, Test};
    let (holder, earlier) = tokens.split_last()?;
    let is_title = earlier.last().is_some_and(|it| it.kind == Test);
    if is_title || !matches!(holder.kind, Str | StrOpen | StrMiddle | StrClose) {
        return None;
    }
    let mut declarations = document.index.declarations.iter();
    let is_in_test = declarations
        .any(|it| it.kind == Kind::Test && it.extent.range().contains(&(holder.start as usize)));
    Some(if is_in_test {
        Text::StringOfTest
    } else {
        Text::String
    })
}

fn in_comment(document: &Document, span: Span) -> Option<Text> {
    let (source, text) = (&document.source, document.text());
    let (line, _) = source.line_col(span.start);
    let doc_starts_with = |line: u32, start: &str| {
        let doc = source.line(line).trim_start().strip_prefix("---");
        doc.is_some_and(|it| it.trim_start().starts_with(start))
    };
    if doc_starts_with(line, ">") {
        return Some(Text::String);
    }
    if doc_starts_with(line, "example:") {
        return Some(Text::StringOfTest);
    }
    if line > 1 && doc_starts_with(line - 1, ">") && doc_starts_with(line, "") {
        return Some(Text::ExpectedOutput);
    }
    let marker = markers::read(text).find(|it| {
        it.place.end <= span.start as usize && source.line_col(it.place.start as u32).0 == line
    });
    match marker.and_then(|it| it.key) {
        Some(Key::ExpectStdout) => return Some(Text::ExpectedOutput),
        Some(Key::ErrorPattern) => return Some(Text::ExpectedError),
        _ => {}
    }
    let (before, after) = (&text[..span.start as usize], &text[span.end as usize..]);
    (before.ends_with(['`', '.']) && after.starts_with('`')).then_some(Text::Quoted)
}
