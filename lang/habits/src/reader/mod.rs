//! A lenient reader of Synoema mixed with Haskell, Python, OCaml, JavaScript and Rust.
//!
//! Each rule gives the Synoema text for what it read, and notes the habits that it met. A rule
//! that is not sure of the meaning gives up, and the declaration is then left as it is.

mod annotation;
mod arithmetic;
mod atom;
mod block;
mod call;
mod change;
mod conditional;
mod data;
mod declaration;
mod definition;
mod function;
mod keyword;
mod list;
mod matching;
mod method;
mod operator;
mod record;
mod spelling;
mod statement;
mod subscript;
mod text;
mod types;
mod vetting;

use std::ops::Range;

use rustc_hash::FxHashMap;
use sno_syntax::token::Kind;

use crate::code::{Code, words};
use crate::habit::Habit;
use crate::library::Clash;
use crate::survey::{Definitions, Survey};
use crate::words::{Comment, Word, step_over};
use crate::{Dialect, LibraryArity};

/// Bounds nesting, and the length of a chain of operators or branches.
const MAX_DEPTH: usize = 200;

/// How many statements, arms and names in patterns one item may hold. They are compared with each other.
const MAX_PARTS: usize = 4_000;
/// How much text one item may repeat, as `a, b :: Type` does. Nested, it would double at each level.
const MAX_COPIED_BYTES: usize = 1 << 16;
/// A margin right of every column, so that an item ends with its line.
const END_OF_LINE: i64 = u32::MAX as i64;

/// The reader gave up, at a habit that it knows but cannot translate, or else at the next word.
pub(crate) struct Stuck(pub Option<Found>);

pub(crate) type Read<T> = Result<T, Stuck>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Found {
    pub habit: &'static Habit,
    pub start: u32,
    pub end: u32,
}

/// What surrounds the text being read.
#[derive(Clone, Copy, Default)]
struct Place {
    /// A line that starts at this column, or left of it, is not part of the current item.
    margin: i64,
    operator_margin: i64,
    /// `:` ends the expression.
    awaits_colon: bool,
    /// `in` ends the expression.
    awaits_in: bool,
    /// `{` ends the expression.
    awaits_brace: bool,
    /// `=` compares.
    in_test: bool,
    in_pattern: bool,
    /// `;` ends a statement, and does not join two expressions.
    semicolon_ends: bool,
    /// The statement is in the body of a loop or of an `if` statement.
    in_suite: bool,
}

impl Place {
    fn at_margin(margin: i64) -> Place {
        Place {
            margin,
            operator_margin: margin,
            ..Place::default()
        }
    }
}

pub(crate) struct Reader<'a> {
    words: &'a [Word<'a>],
    /// The whole file's, for the one rule that looks past its item.
    all_words: &'a [Word<'a>],
    /// The index of the item's first word.
    first: usize,
    at: usize,
    /// The first word of the latest statement, arm or declaration.
    item_start: usize,
    comments: &'a [Comment<'a>],
    survey: &'a Survey<'a>,
    library: LibraryArity<'a>,
    pub dialect: Dialect,
    place: Place,
    depth: usize,
    parts: usize,
    copied_bytes: usize,
    pub found: Vec<Found>,
    /// Something that is valid as it stands, but may not mean here what the writer's language has it mean.
    doubt: Option<Found>,
    pub defined: Definitions,
    /// The functions whose bodies are being read, from the outermost on.
    enclosing: Vec<String>,
    /// The parameter of the section being read, once its missing operand has been met.
    section: Option<String>,
    /// A `return` was read inside an expression, where it can only mean that expression's value.
    has_inner_return: bool,
    /// How many names have been made from each stem.
    made_names: FxHashMap<String, usize>,
    /// Bindings for the patterns just read that name a whole, as `all@(x:_)` does.
    aliases: Vec<String>,
    /// The offset of the latest definition's body, and the names of its parameters.
    body_start: (u32, Vec<String>),
    /// The `>>` that has closed one list of types, and is left to close another.
    half_closed: Option<usize>,
}

/// The names that a pattern binds.
pub(crate) fn names_in(pattern: &Code) -> Vec<String> {
    let is_variable = |word: &&str| {
        word.starts_with(|c: char| !c.is_uppercase()) && !["_", "true", "false"].contains(word)
    };
    words(&pattern.text)
        .filter(is_variable)
        .map(String::from)
        .collect()
}

impl<'a> Reader<'a> {
    /// A reader of `words[range]`. `comments` are those that lie among them.
    pub fn new(
        words: &'a [Word<'a>],
        range: Range<usize>,
        comments: &'a [Comment<'a>],
        survey: &'a Survey<'a>,
        library: LibraryArity<'a>,
        dialect: Dialect,
    ) -> Reader<'a> {
        Reader {
            words: &words[..range.end],
            all_words: words,
            first: range.start,
            at: range.start,
            item_start: range.start,
            comments,
            survey,
            library,
            dialect,
            place: Place::at_margin(words.get(range.start).map_or(0, |first| first.indent)),
            depth: 0,
            parts: 0,
            copied_bytes: 0,
            found: Vec::new(),
            doubt: None,
            defined: Definitions::default(),
            enclosing: Vec::new(),
            section: None,
            has_inner_return: false,
            made_names: FxHashMap::default(),
            aliases: Vec::new(),
            body_start: (0, Vec::new()),
            half_closed: None,
        }
    }

    fn word_at(&self, index: usize) -> Word<'a> {
        sno_budget::checkpoint();
        self.words.get(index).copied().unwrap_or(Word::END)
    }

    /// The next word, wherever it stands.
    pub fn word(&self) -> Word<'a> {
        self.word_at(self.at)
    }

    fn ahead(&self, count: usize) -> Word<'a> {
        self.word_at(self.at + count)
    }

    fn previous(&self) -> Word<'a> {
        self.word_at(self.at.wrapping_sub(1))
    }

    /// The next word, or the end if layout puts it outside the current item.
    fn peek(&self) -> Word<'a> {
        let word = self.word();
        let is_inside =
            !word.starts_line || word.col > self.place.margin || self.at == self.item_start;
        if is_inside { word } else { Word::END }
    }

    fn bump(&mut self) -> Word<'a> {
        self.at += 1;
        self.previous()
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        self.at += usize::from(found);
        found
    }

    /// Whether the next word is `text`, which never starts an item and so may stand at the margin.
    fn at_continuation(&self, text: &str) -> bool {
        let word = self.word();
        word.text == text && (!word.starts_line || word.col >= self.place.margin)
    }

    fn eat_continuation(&mut self, text: &str) -> bool {
        let found = self.at_continuation(text);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Read<()> {
        require(self.eat_continuation(text))
    }

    fn expect_kind(&mut self, kind: Kind) -> Read<Word<'a>> {
        require(self.peek().kind == kind).map(|()| self.bump())
    }

    /// Whether `word` is one of these keywords, and not a name of the program's own.
    fn is_keyword(&self, word: Word, keywords: &[&str]) -> bool {
        word.is_any(keywords) && !self.survey.plain.contains(word.text)
    }

    fn at_keyword(&self, keyword: &str) -> bool {
        self.is_keyword(self.peek(), &[keyword])
    }

    /// Whether the next word is `text` and touches the word before it.
    fn at_tight(&self, text: &str) -> bool {
        self.word().text == text && !self.word().spaced
    }

    /// The indexes of the words from `start` on that no further bracket encloses, up to the one
    /// that closes around them. It ends early, so that looking ahead stays linear.
    fn outer_words(&self, start: usize) -> impl Iterator<Item = usize> + use<'a> {
        const REACH: usize = 1_000;
        let words = self.words;
        let indexes =
            std::iter::successors(Some(start), move |&index| Some(step_over(words, index)));
        let is_inside = move |&index: &usize| {
            words
                .get(index)
                .is_some_and(|word| !word.kind.closes() && word.kind != Kind::StrMiddle)
        };
        indexes.take_while(is_inside).take(REACH)
    }

    /// The first of `texts` among the outer words of this line and those indented under it.
    fn first_ahead(&self, texts: &[&str]) -> &'a str {
        let first = self.word();
        let words = self
            .outer_words(self.at)
            .skip(1)
            .map(|index| self.words[index]);
        let mut words = words
            .take_while(|word| !word.starts_line || word.col > first.indent || word.is_any(texts));
        words
            .find(|word| word.is_any(texts))
            .map_or("", |word| word.text)
    }

    fn note(&mut self, habit: &'static Habit, word: Word) {
        self.found.push(Found {
            habit,
            start: word.start,
            end: word.end,
        });
    }

    fn within<T>(&mut self, place: Place, rule: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let (outer, depth) = (std::mem::replace(&mut self.place, place), self.depth);
        let result = self.descend().and_then(|()| rule(self));
        (self.place, self.depth) = (outer, depth);
        result
    }

    fn descend(&mut self) -> Read<()> {
        self.depth += 1;
        require(self.depth < MAX_DEPTH)
    }

    fn count_parts(&mut self, count: usize) -> Read<()> {
        self.parts += count;
        require(self.parts <= MAX_PARTS)
    }

    /// Gives up before writing too many further copies of `text`.
    fn copy(&mut self, times: usize, text: &str) -> Read<()> {
        self.copied_bytes += times * text.len();
        require(self.copied_bytes <= MAX_COPIED_BYTES)
    }

    /// Gives up on code that is far longer than the text from `first` on. A template may repeat its
    /// argument, so nesting them could double the code at each level.
    fn check_growth(&self, first: Word, code: &Code) -> Read<()> {
        let read = self.previous().end.saturating_sub(first.start) as usize;
        require(code.text.len() <= 512 + 32 * read)?;
        self.check_repeats(first, code)
    }

    /// Takes the opening bracket here, runs `inside`, and takes the closing one.
    fn bracketed<T>(&mut self, inside: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let closer = self.bump().partner.ok_or(Stuck(None))?;
        let place = Place {
            in_pattern: self.place.in_pattern,
            in_test: self.place.in_test,
            ..Place::at_margin(-1)
        };
        let value = self.within(place, inside)?;
        require(self.at == closer)?;
        self.bump();
        Ok(value)
    }

    fn at_closer(&self) -> bool {
        self.word().kind.closes() || self.word().kind == Kind::End
    }

    /// Items up to the closing bracket, with commas between them and perhaps after the last.
    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        let mut items = Vec::new();
        while !self.at_closer() {
            items.push(item(self)?);
            require(self.eat(",") || self.at_closer())?;
        }
        Ok(items)
    }

    fn pattern_by(&mut self, rule: impl FnOnce(&mut Self) -> Read<Code>) -> Read<Code> {
        let pattern = self.within(
            Place {
                in_pattern: true,
                in_test: false,
                ..self.place
            },
            rule,
        )?;
        let names = names_in(&pattern);
        self.count_parts(names.len())?;
        self.defined.names.extend(names);
        Ok(pattern)
    }

    fn clash(&self, name: &str) -> Clash {
        match self.survey.defined.arities.get(name) {
            _ if self.survey.helpers.contains(name) => Clash::None,
            Some(_) if (self.library)(name).is_some() || crate::is_helper(name) => Clash::Function,
            _ if self.survey.defines(name) => Clash::Variable,
            _ => Clash::None,
        }
    }

    /// Whether Python's syntax is to be expected.
    fn reads_python(&self) -> bool {
        self.dialect == Dialect::Synoema && self.survey.is_python
    }

    /// Whether nothing else can hold the result of this function.
    fn gives_own(&self, name: &str) -> bool {
        let is_defined = self.survey.defines(name)
            || self.survey.globals.contains(name)
            || self.defined.names.contains(name);
        !is_defined || self.enclosing.last().is_some_and(|own| own == name)
    }

    /// How many arguments a function or constructor is known to take.
    fn arity(&self, name: &str) -> Option<usize> {
        let own = self.survey.defined.arities.get(name).copied();
        own.or_else(|| (self.library)(name).filter(|_| !self.survey.defines(name)))
    }

    /// A name that starts with `stem`, and that nothing else in the file has.
    fn made_name(&mut self, stem: &str) -> String {
        loop {
            let count = self.made_names.entry(stem.to_owned()).or_default();
            *count += 1;
            let name = if *count == 1 {
                stem.to_owned()
            } else {
                format!("{stem}{count}")
            };
            if !self.survey.words.contains(&*name) {
                return name;
            }
        }
    }

    /// Claims the comments that start before `offset`.
    fn take_comments(&mut self, offset: u32) -> Vec<String> {
        let (taken, rest) = self.comments.split_at(
            self.comments
                .partition_point(|comment| comment.start < offset),
        );
        self.comments = rest;
        taken
            .iter()
            .map(|comment| comment.text.replace('\r', ""))
            .collect()
    }
}

fn require(condition: bool) -> Read<()> {
    if condition { Ok(()) } else { Err(Stuck(None)) }
}

fn refuse(habit: &'static Habit, word: Word) -> Stuck {
    Stuck(Some(Found {
        habit,
        start: word.start,
        end: word.end,
    }))
}
