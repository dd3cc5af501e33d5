//! The tokens of a file, with the lexer's own fixes applied to their text.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashSet;
use sno_syntax::token::Kind;
use sno_syntax::{Fix, Lexed};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Word<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// The text before the lexer's fixes.
    pub written: &'a str,
    pub start: u32,
    pub end: u32,
    pub col: i64,
    pub indent: i64,
    pub starts_line: bool,
    pub spaced: bool,
    pub partner: Option<usize>,
}

impl Word<'_> {
    pub const END: Word<'static> = Word {
        kind: Kind::End,
        text: "",
        written: "",
        start: u32::MAX,
        end: u32::MAX,
        col: -1,
        indent: -1,
        starts_line: true,
        spaced: true,
        partner: None,
    };

    pub fn is_any(&self, texts: &[&str]) -> bool {
        sno_budget::checkpoint();
        texts.contains(&self.text)
    }
}

/// A lexed text, from which words borrow.
pub(crate) struct Lexicon<'a> {
    text: &'a str,
    lexed: Lexed,
    texts: Vec<Cow<'a, str>>,
    pub comments: Vec<Comment<'a>>,
}

pub(crate) struct Comment<'a> {
    pub start: u32,
    pub starts_line: bool,
    pub text: Cow<'a, str>,
}

impl<'a> Lexicon<'a> {
    pub fn new(text: &'a str) -> Lexicon<'a> {
        let lexed = lex_with_operators(text);
        let mut fixes: Vec<&Fix> = lexed.fixes().collect();
        fixes.sort_by_key(|fix| fix.span);
        let texts = lexed
            .tokens
            .iter()
            .map(|token| mended(text, token.start..token.end, &fixes))
            .collect();
        let comments = lexed
            .comments
            .iter()
            .map(|comment| Comment {
                start: comment.start,
                starts_line: text[..comment.start as usize]
                    .trim_end_matches([' ', '\t'])
                    .ends_with('\n'),
                text: mended(text, comment.start..comment.end, &fixes),
            })
            .collect();
        Lexicon {
            text,
            lexed,
            texts,
            comments,
        }
    }

    /// Every word but the end.
    pub fn words(&self) -> Vec<Word<'_>> {
        let tokens = self
            .lexed
            .tokens
            .iter()
            .zip(&self.texts)
            .filter(|(token, _)| token.kind != Kind::End);
        let words = tokens.map(|(token, text)| Word {
            // Whether a `case` has its `of` is for the reader to find out.
            kind: if matches!(token.kind, Kind::Case | Kind::Of) {
                Kind::Lower
            } else {
                token.kind
            },
            text,
            written: &self.text[token.start as usize..token.end as usize],
            start: token.start,
            end: token.end,
            col: token.col.into(),
            indent: token.indent.into(),
            starts_line: token.starts_line,
            spaced: token.spaced,
            partner: token.partner.map(|index| index as usize),
        });
        let mut words: Vec<Word> = words.collect();
        rename_reserved(&mut words);
        join_export_prefixes(words, self.text)
    }

    pub fn has_fixes(&self) -> bool {
        self.lexed.fixes().next().is_some()
    }
}

/// Lexes the `--` of `n--` or `--n`, and Python's `//`, as symbols where we would see a comment.
fn lex_with_operators(text: &str) -> Lexed {
    /// Each pass finds one more on a line.
    const PASSES: usize = 4;
    const SIGNS: &[&str] = &[
        "def", "function", "fn", "while", "for", "console", "const", "var",
    ];
    let mut lexed = sno_syntax::lex(text);
    let names = lexed.tokens.iter().filter(|token| token.kind.is_name());
    let names: FxHashSet<&str> = names
        .map(|token| &text[token.start as usize..token.end as usize])
        .collect();
    if !SIGNS.iter().any(|sign| names.contains(sign)) {
        return lexed;
    }
    let is_name_char = |c: char| c.is_alphanumeric() || c == '_';
    let is_code = |comment: &&sno_syntax::token::Comment| {
        let before = &text[..comment.start as usize];
        let Some((mark, after)) =
            text[comment.start as usize..comment.end as usize].split_at_checked(2)
        else {
            return false;
        };
        let operand = after.trim_start();
        let (word, rest) =
            operand.split_at(operand.find(|c| !is_name_char(c)).unwrap_or(operand.len()));
        let is_operand = names.contains(word) || word.parse::<u64>().is_ok();
        let is_prose = rest.trim_start().starts_with(char::is_alphabetic);
        let follows_code = !before.trim_end_matches([' ', '\t']).ends_with(['\n', '\r']);
        let ends_value = || {
            let line = before.rsplit('\n').next().unwrap_or_default();
            line.trim_start().starts_with("return ")
                || line.starts_with([' ', '\t']) && line.contains(" = ")
        };
        if mark != "--" {
            let is_drawn = rest.contains(&format!("for {word} in"));
            return mark == "//"
                && names.contains("def")
                && follows_code
                && (is_operand || is_drawn);
        }
        before.ends_with(|c| is_name_char(c) || c == ')' || c == ']')
            || follows_code && operand.starts_with([';', ')'])
            || is_operand && !is_prose && operand.len() == after.len()
            || is_operand && rest.trim().is_empty() && names.contains("def") && ends_value()
    };
    let mut masked = text.to_owned();
    for _ in 0..PASSES {
        let starts: Vec<u32> = lexed
            .comments
            .iter()
            .filter(is_code)
            .map(|comment| comment.start)
            .collect();
        if starts.is_empty() {
            break;
        }
        for start in starts.into_iter().map(|start| start as usize) {
            // Any foreign symbol of this length will do, since words take their text from the original.
            masked.replace_range(start..start + 2, "@@");
        }
        lexed = sno_syntax::lex(&masked);
    }
    lexed
}

/// Reads JavaScript's `export const` as one `const`, and `export default` as one `export`.
fn join_export_prefixes<'a>(words: Vec<Word<'a>>, text: &'a str) -> Vec<Word<'a>> {
    let mut joined: Vec<Word> = Vec::with_capacity(words.len());
    // Where each word comes to be.
    let mut places = Vec::with_capacity(words.len());
    for (index, word) in words.iter().enumerate() {
        let ahead = |count: usize| words.get(index + count).copied().unwrap_or(Word::END);
        let declares = word.is_any(&["const", "let", "var"]) && ahead(2).is_any(&["=", ":"]);
        let is_default = word.text == "default" && ahead(1).text == "function";
        match joined.last_mut() {
            Some(first) if first.text == "export" && first.col == 0 && (declares || is_default) => {
                first.end = word.end;
                first.written = &text[first.start as usize..word.end as usize];
                if declares {
                    first.text = word.text;
                }
            }
            _ => joined.push(*word),
        }
        places.push(joined.len() - 1);
    }
    for word in &mut joined {
        word.partner = word.partner.map(|partner| places[partner]);
    }
    joined
}

/// What `test` and `type` become where they are plainly used as names.
pub(crate) const RENAMED: &[&str] = &["test_", "type_"];

fn rename_reserved(words: &mut [Word]) {
    for index in 0..words.len() {
        let near = |offset: isize| {
            words
                .get(index.wrapping_add_signed(offset))
                .copied()
                .unwrap_or(Word::END)
        };
        let word = near(0);
        let is_label = near(-1).text == "."
            || near(-1).is_any(&["{", ","])
                && near(1).is_any(&["=", ":"])
                && !near(-2).is_any(&["(", ")"]);
        let is_keyword = word.starts_line
            && !near(1).starts_line
            && match word.kind {
                Kind::Test => {
                    near(1).kind == Kind::Str
                        || near(2).text == "=" && near(1).kind == Kind::StrOpen
                }
                _ => near(1).kind.starts_atom(),
            };
        if matches!(word.kind, Kind::Test | Kind::Type)
            && !is_label
            && !is_keyword
            && !near(-1).is_any(&["export", "pub"])
        {
            words[index] = Word {
                kind: Kind::Lower,
                text: RENAMED[usize::from(word.kind == Kind::Type)],
                ..word
            };
        }
    }
}

fn mended<'a>(text: &'a str, range: Range<u32>, fixes: &[&Fix]) -> Cow<'a, str> {
    let slice = |from: u32, to: u32| &text[from as usize..to as usize];
    let first = fixes.partition_point(|fix| fix.span.start < range.start);
    let inside = fixes[first..]
        .iter()
        .take_while(|fix| fix.span.start < range.end);
    let (mut result, mut copied) = (String::new(), range.start);
    for fix in inside.filter(|fix| fix.span.end <= range.end) {
        if fix.span.start >= copied {
            result = result + slice(copied, fix.span.start) + &fix.replacement;
            copied = fix.span.end;
        }
    }
    match copied == range.start {
        true => Cow::Borrowed(slice(copied, range.end)),
        false => Cow::Owned(result + slice(copied, range.end)),
    }
}

/// The index just past the word at `index`, or past the whole bracket that it opens.
pub(crate) fn step_over(words: &[Word], index: usize) -> usize {
    sno_budget::checkpoint();
    words
        .get(index)
        .and_then(|word| word.partner)
        .unwrap_or(index)
        .max(index)
        + 1
}

/// The words of each top-level declaration or statement.
pub(crate) fn items(words: &[Word]) -> Vec<Range<usize>> {
    const CONTINUING: &[&str] = &[
        "then", "else", "elif", "in", "where", "with", "deriving", "derive", "done", "end",
        "except", "finally", "requires", "ensures", "ensure", "{",
    ];
    let (mut items, mut start, mut index) = (Vec::new(), 0, 0);
    while index < words.len() {
        index = step_over(words, index);
        let starts_item = words.get(index).is_none_or(|word| {
            let before = words[index - 1];
            let is_awaited = before.is_any(&["=", "in", "->", "then", "else"]);
            let can_start = word.kind.starts_atom() || word.kind.is_reserved();
            word.starts_line
                && word.col <= words[start].indent
                && can_start
                && !word.is_any(CONTINUING)
                && !is_awaited
        });
        if starts_item {
            items.push(start..index);
            start = index;
        }
    }
    items
}
