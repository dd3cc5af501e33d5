//! Looking at tokens, taking them, and the budgets that bound a tree.

use super::{Failed, Parse, Parser};
use crate::ast::{Ident, Name};
use crate::lexer::without_primes;
use crate::token::{Kind, Token, is_qualified};
use crate::{Code, Diagnostic, MAX_DEPTH, MAX_NESTING, Span};

impl<'a> Parser<'a> {
    /// The token at `index`, or the end.
    pub(super) fn token_at(&self, index: usize) -> Token {
        sno_budget::checkpoint();
        self.tokens[index.min(self.tokens.len() - 1)]
    }

    pub(super) fn token(&self) -> Token {
        self.tokens[self.at]
    }

    pub(super) fn ahead(&self, count: usize) -> Token {
        self.token_at(self.at + count)
    }

    pub(super) fn previous(&self) -> Token {
        self.tokens[self.at.saturating_sub(1)]
    }

    /// The kind of the next token, wherever it stands.
    pub(super) fn kind(&self) -> Kind {
        self.tokens[self.at].kind
    }

    /// The kind of the next token, or `End` if layout puts it outside the current item.
    pub(super) fn peek(&self) -> Kind {
        if self.in_item() {
            self.kind()
        } else {
            Kind::End
        }
    }

    pub(super) fn bump(&mut self) -> Token {
        sno_budget::checkpoint();
        let token = self.token();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        token
    }

    pub(super) fn eat(&mut self, kind: Kind) -> bool {
        let found = self.peek() == kind;
        if found {
            self.bump();
        }
        found
    }

    /// Takes a token of `kind`, or fails. `wanted` describes it, and `hint` says what to write.
    pub(super) fn expect(&mut self, kind: Kind, wanted: &str, hint: &str) -> Parse<Token> {
        if self.peek() == kind {
            Ok(self.bump())
        } else {
            Err(self.expected(wanted, hint))
        }
    }

    pub(super) fn span_of(&self, token: Token) -> Span {
        Span::new(self.file, token.start, token.end)
    }

    pub(super) fn span(&self) -> Span {
        self.span_of(self.token())
    }

    /// From the start of `first` to the end of the last token taken.
    pub(super) fn since(&self, first: Token) -> Span {
        Span::new(self.file, first.start, self.previous().end.max(first.start))
    }

    pub(super) fn slice(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    pub(super) fn text_of(&self, token: Token) -> &'a str {
        self.slice(self.span_of(token))
    }

    /// Whether the next token is the plain name `word`.
    pub(super) fn at_word(&self, word: &str) -> bool {
        self.kind() == Kind::Lower && self.text_of(self.token()) == word
    }

    pub(super) fn ident_of(&self, token: Token) -> Ident {
        let text = self.text_of(token);
        let name = if text.ends_with('\'') {
            without_primes(text).into()
        } else {
            Name::new(text)
        };
        Ident {
            name,
            span: self.span_of(token),
        }
    }

    pub(super) fn take_ident(&mut self) -> Ident {
        let token = self.bump();
        self.ident_of(token)
    }

    /// The name of a type or a constructor, and the module that may stand before it.
    pub(super) fn take_qualified(&mut self) -> (Option<Box<Ident>>, Ident) {
        if !is_qualified(&self.tokens, self.at) {
            return (None, self.take_ident());
        }
        let module = Box::new(self.take_ident());
        self.bump();
        (Some(module), self.take_ident())
    }

    pub(super) fn expect_ident(&mut self, kind: Kind, wanted: &str, hint: &str) -> Parse<Ident> {
        self.expect(kind, wanted, hint)
            .map(|token| self.ident_of(token))
    }

    /// The index just past the token at `index`, or past the whole bracket that it opens.
    pub(super) fn step_over(&self, index: usize) -> usize {
        let closer = self
            .token_at(index)
            .partner
            .map_or(index, |partner| partner as usize);
        (closer.max(index) + 1).min(self.tokens.len() - 1)
    }

    /// Runs a rule whose node lies one level deeper in the tree.
    pub(super) fn deeper<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        let (depth, beside) = (self.depth, self.deepest);
        self.deepest = depth;
        let result = self.descend().and_then(|()| rule(self));
        (self.depth, self.deepest) = (depth, self.deepest.max(beside));
        result
    }

    /// Puts the rest of the current node one level deeper.
    pub(super) fn descend(&mut self) -> Parse<()> {
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        self.check_budgets()
    }

    /// Puts what the current node holds so far one level deeper, as a left-grouping chain does.
    pub(super) fn sink(&mut self) -> Parse<()> {
        self.deepest += 1;
        self.check_budgets()
    }

    /// Runs a rule inside one more bracket or block.
    pub(super) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        let layout = self.layout;
        self.nesting += 1;
        let result = self.check_budgets().and_then(|()| rule(self));
        self.nesting -= 1;
        self.layout = layout;
        result
    }

    fn check_budgets(&mut self) -> Parse<()> {
        sno_budget::checkpoint();
        self.steps = self.steps.saturating_sub(1);
        if self.steps > 0 && self.nesting <= MAX_NESTING && self.deepest <= MAX_DEPTH {
            return Ok(());
        }
        Err(self.over_budget())
    }

    #[cold]
    fn over_budget(&mut self) -> Failed {
        let message = if self.nesting > MAX_NESTING {
            format!("Brackets and blocks are nested more than {MAX_NESTING} deep")
        } else if self.deepest > MAX_DEPTH {
            format!("An expression is more than {MAX_DEPTH} levels deep")
        } else {
            "The parser made no progress here".to_owned()
        };
        if !self.errors.has(Code::TooComplex) {
            let hint = "Split it into several named definitions, or keep the items in a list and fold over it.";
            self.errors.push(Diagnostic::error(
                Code::TooComplex,
                self.span(),
                message,
                hint,
            ));
        }
        Failed
    }
}
