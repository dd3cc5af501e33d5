//! Finds a text's contracts and tests. It goes by tokens and layout, since the text may not parse.

use std::ops::Range;

use sno_syntax::markers::MARKED_LINES;
use sno_syntax::token::{CommentKind, Kind, Token};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sort<'a> {
    /// With the name of the function.
    Requires(&'a str),
    Ensures(&'a str),
    Test,
    /// A `--@` line, which can turn a file's tests off.
    Marker,
}

#[derive(Clone, Debug)]
pub struct Promise<'a> {
    pub sort: Sort<'a>,
    pub place: Range<usize>,
    /// Each token with its start. Spacing is not part of a promise.
    pub words: Vec<(&'a str, usize)>,
}

impl<'a> Promise<'a> {
    pub fn function(&self) -> Option<&'a str> {
        match self.sort {
            Sort::Requires(name) | Sort::Ensures(name) => Some(name),
            Sort::Test | Sort::Marker => None,
        }
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.words.iter().any(|(word, _)| *word == name)
    }
}

pub fn find(text: &str) -> Vec<Promise<'_>> {
    let lexed = sno_syntax::lex(text);
    let word = |token: &Token| &text[token.start as usize..token.end as usize];
    let (mut found, mut function) = (Vec::new(), "");
    for (at, pair) in lexed
        .tokens
        .windows(2)
        .enumerate()
        .filter(|(_, pair)| pair[0].starts_line)
    {
        let (first, second) = (&pair[0], &pair[1]);
        let sort = match word(first) {
            name if second.kind == Kind::COLON || word(second) == "::" => {
                function = name;
                continue;
            }
            _ if second.kind == Kind::Equals && first.kind != Kind::Test => continue,
            "requires" => Sort::Requires(function),
            "ensures" | "ensure" => Sort::Ensures(function),
            "test" => Sort::Test,
            _ => continue,
        };
        let is_inside = |token: &&Token| {
            let goes_on =
                token.col > first.col || token.kind.closes() || matches!(token.kind, Kind::Op(_));
            token.kind != Kind::End && (!token.starts_line || goes_on)
        };
        let last = lexed.tokens[at + 1..].iter().take_while(is_inside).last();
        found.push(promise(
            sort,
            text,
            first.start as usize..last.unwrap_or(first).end as usize,
        ));
    }

    let mut is_shown_value = false;
    for comment in lexed
        .comments
        .iter()
        .filter(|comment| comment.kind == CommentKind::Doc)
    {
        let (line, end) = (
            &text[comment.start as usize..comment.end as usize],
            comment.end as usize,
        );
        let content = line.trim_start_matches("---").trim_start();
        let shows = content.starts_with('>');
        if shows || is_shown_value || content.starts_with("example:") {
            found.push(promise(Sort::Test, text, end - content.len()..end));
        }
        is_shown_value = shows || is_shown_value && !content.is_empty();
    }

    let mut start = 0;
    for line in text.split_inclusive('\n').take(MARKED_LINES) {
        if ["--@", "//@"]
            .iter()
            .any(|mark| line.trim_start().starts_with(mark))
        {
            found.push(Promise {
                sort: Sort::Marker,
                place: start..start + line.len(),
                words: vec![(line.trim(), start)],
            });
        }
        start += line.len();
    }
    found
}

fn promise<'a>(sort: Sort<'a>, text: &'a str, place: Range<usize>) -> Promise<'a> {
    let words = words(text, place.clone());
    Promise { sort, place, words }
}

pub fn words(text: &str, place: Range<usize>) -> Vec<(&str, usize)> {
    let part = &text[place.clone()];
    let tokens = sno_syntax::lex(part)
        .tokens
        .into_iter()
        .filter(|token| token.kind != Kind::End);
    let word = |token: Token| {
        (
            &part[token.start as usize..token.end as usize],
            place.start + token.start as usize,
        )
    };
    tokens.map(word).collect()
}
