//! The top-level items of a text that may be in any language, as our own lexer sees them.

use std::ops::Range;

use sno_syntax::token::{Kind, Token};

/// Words of Python or JavaScript that go on with the statement above them.
const CONTINUING: &[&str] = &["else", "elif", "except", "catch", "finally", "{"];
/// Words that start a statement which may hold a `=`, and never a definition.
const STATEMENTS: &[&str] = &["if", "for", "while", "with", "try", "class", "assert"];
/// Other languages' words that may stand before the name of a definition.
const DEFINING: &[&str] = &[
    "export", "let", "const", "var", "val", "def", "fn", "function",
];

/// The tokens from one line at the margin up to the next.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    text: &'a str,
    /// All of the file's.
    tokens: &'a [Token],
    first: usize,
    end: usize,
}

pub(super) fn items<'a>(text: &'a str, tokens: &'a [Token]) -> Vec<Item<'a>> {
    let mut items: Vec<Item> = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        sno_budget::checkpoint();
        if token.kind == Kind::End {
            break;
        }
        let item = Item {
            text,
            tokens,
            first: index,
            end: index + 1,
        };
        match items.last_mut() {
            Some(last) if !item.follows(last) => last.end = item.end,
            _ => items.push(item),
        }
    }
    items
}

impl<'a> Item<'a> {
    /// Whether its first token starts an item after `earlier`.
    fn follows(&self, earlier: &Item) -> bool {
        let (token, before) = (self.tokens[self.first], self.tokens[self.first - 1]);
        let is_awaited = before.kind.opens() || matches!(before.kind, Kind::Comma | Kind::Equals);
        let can_start = token.kind.starts_atom() || token.kind.is_reserved() || self.word(0) == "@";
        token.starts_line
            && token.col <= self.tokens[earlier.first].col
            && can_start
            && !is_awaited
            && !CONTINUING.contains(&self.word(0))
    }

    pub fn positions(&self) -> Range<usize> {
        0..self.end - self.first
    }

    pub fn token(&self, position: usize) -> Option<&Token> {
        self.tokens[self.first..self.end].get(position)
    }

    pub fn kind(&self, position: usize) -> Kind {
        self.token(position).map_or(Kind::End, |token| token.kind)
    }

    /// Empty past the end.
    pub fn word(&self, position: usize) -> &'a str {
        &self.text[self.place(position)]
    }

    pub fn place(&self, position: usize) -> Range<usize> {
        let token = self.token(position);
        token.map_or(0..0, |token| token.start as usize..token.end as usize)
    }

    pub fn starts_line(&self, position: usize) -> bool {
        self.token(position).is_none_or(|token| token.starts_line)
    }

    /// Whether this word is there, with no space before it.
    pub fn is_attached(&self, position: usize, word: &str) -> bool {
        self.word(position) == word && self.token(position).is_some_and(|token| !token.spaced)
    }

    pub fn has(&self, words: &[&str]) -> bool {
        self.positions().any(|at| words.contains(&self.word(at)))
    }

    /// The position after a token, or after the whole bracket that it opens.
    pub fn step_over(&self, position: usize) -> usize {
        sno_budget::checkpoint();
        let partner = self.token(position).and_then(|token| token.partner);
        let partner = partner.map_or(0, |index| (index as usize).saturating_sub(self.first));
        partner.max(position) + 1
    }

    /// Its whole lines, with the indented comments after them.
    pub fn range(&self) -> Range<usize> {
        let start = self.tokens[self.first].start as usize;
        let mut end = self.tokens[self.end - 1].end as usize;
        let next = self.tokens.get(self.end);
        let gap = &self.text[end..next.map_or(self.text.len(), |token| token.start as usize)];
        for (number, line) in gap.split_inclusive('\n').enumerate() {
            if number > 0 && !line.starts_with(char::is_whitespace) {
                break;
            }
            end += line.len();
        }
        start..self.text[..end].trim_end().len().max(start)
    }

    fn name_position(&self) -> usize {
        let is_keyword = |at: &usize| DEFINING.contains(&self.word(*at));
        (0..2).take_while(is_keyword).count()
    }

    /// How many tokens stand between the name that it defines and the `=`.
    fn head(&self) -> Option<usize> {
        let name = self.name_position();
        if !self.kind(name).is_name() || STATEMENTS.contains(&self.word(0)) {
            return None;
        }
        let mut end = name + 1;
        while self.kind(end).starts_atom() && !self.starts_line(end) {
            end = self.step_over(end);
        }
        (self.kind(end) == Kind::Equals).then_some(end - name - 1)
    }

    /// `name parameters =`, which neither Python nor JavaScript has.
    pub fn is_equation(&self) -> bool {
        let is_element = self.is_attached(self.name_position() + 1, "[");
        self.head().is_some_and(|length| length > 0) && !is_element
    }

    /// `name = value`
    pub fn is_value(&self) -> bool {
        self.head() == Some(0)
    }

    pub fn is_main(&self) -> bool {
        self.is_value() && self.word(self.name_position()) == "main"
    }

    /// Whether it starts as a declaration of ours may, with habits or without.
    pub fn may_be_ours(&self) -> bool {
        let is_signature = self.kind(0) == Kind::Lower && matches!(self.word(1), ":" | "::");
        let is_reserved = self.kind(0).is_reserved() || matches!(self.word(0), "export" | "async");
        self.is_value() || self.is_equation() || is_signature || is_reserved
    }

    /// Whether it holds `f(x)`, `xs[i]` or `x.f`.
    pub fn has_attached_call(&self) -> bool {
        self.positions().any(|at| {
            let is_attached = |mark: &&str| self.is_attached(at + 1, mark);
            self.kind(at).ends_atom() && ["(", "[", "."].iter().any(is_attached)
        })
    }

    /// Whether it holds `f [x]`, which is a call here and a subscript elsewhere.
    pub fn has_spaced_list(&self) -> bool {
        self.positions().any(|at| {
            let is_keyword = matches!(
                self.word(at),
                "in" | "if" | "else" | "or" | "and" | "not" | "of" | "return"
            );
            let is_list = self.word(at + 1) == "[" && !self.is_attached(at + 1, "[");
            self.kind(at) == Kind::Lower && !is_keyword && is_list
        })
    }

    /// Whether it holds an operator whose meaning depends on the language.
    pub fn has_doubtful_operator(&self) -> bool {
        self.has(&["/", "%", "^", "**", "round"])
    }

    pub fn interpolates(&self) -> bool {
        self.positions().any(|at| self.kind(at) == Kind::StrOpen)
    }
}
