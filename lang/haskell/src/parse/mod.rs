//! Reads Haskell strictly. This file holds the cursor and the layout rule.

mod declaration;
mod derive;
mod evidence;
mod expression;
mod lexer;
mod pattern;
mod sugar;
mod types;

use rustc_hash::FxHashMap;

use crate::ast::{Data, Expr, ExprKind, Id, Literal, Module, Pattern, PatternKind, Span};
use crate::refusal::{Refusal, Refused};
pub(crate) use evidence::Signs;
use lexer::{Kind, Token};

const MAX_TOKENS: usize = 30_000;
/// Bounds the depth of the tree, by brackets and by chains of operators, arguments or statements.
const MAX_DEPTH: usize = 1_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Grouping {
    Left,
    Right,
    Neither,
}

/// What must be known of the whole module before its expressions can be read.
#[derive(Default)]
struct Declared {
    datas: Vec<Data>,
    fixities: FxHashMap<String, (u8, Grouping)>,
}

struct Parser<'t> {
    text: &'t str,
    tokens: Vec<Token<'t>>,
    at: usize,
    /// Stands for any token outside the current item of the current block.
    end: Token<'t>,
    /// The column of the innermost block, and the position at which its current item starts.
    indent: usize,
    item_start: usize,
    depth: usize,
    is_library: bool,
    declared: Declared,
    module: Module,
}

pub(crate) fn parse(text: &str, first_id: Id, is_library: bool) -> Refused<Module> {
    let lexed = lexer::lex(text)?;
    let mut parser = Parser {
        text,
        tokens: lexed.tokens,
        at: 0,
        end: Token {
            kind: Kind::End,
            text: "",
            span: Span::default(),
            column: 0,
            starts_line: true,
            follows_space: true,
        },
        indent: 0,
        item_start: 0,
        depth: 0,
        is_library,
        declared: Declared::default(),
        module: Module::default(),
    };
    if parser.tokens.len() > MAX_TOKENS && !is_library {
        return Err(Refusal::too_complex(Span::default()));
    }
    parser.module.next_id = first_id;
    parser.module.comments = lexed.comments;
    parser.module.evidence = evidence::certain(&parser.tokens);
    parser.module.signs = evidence::signs(&parser.tokens);
    for token in &parser.tokens {
        parser.module.names_integer |= token.text == "Integer";
        let characters = match &token.kind {
            Kind::Literal(Literal::Whole(digits)) => {
                parser.module.most_digits = parser.module.most_digits.max(digits.len());
                continue;
            }
            Kind::Literal(Literal::Char(character)) => vec![*character],
            Kind::Literal(Literal::Text(text)) => text.chars().collect(),
            _ => continue,
        };
        let wide = characters.into_iter().filter(|it| !it.is_ascii());
        let placed = wide.map(|it| (it, token.span));
        parser.module.wide_characters.extend(placed);
    }
    parser.survey();
    if let Err(refusal) = parser.top_level() {
        return Err(infix_constructor(&parser.tokens).unwrap_or(refusal));
    }
    derive::add_to(&mut parser.module, is_library)?;
    Ok(parser.module)
}

/// The refusal of an operator such as `:+:` in a `data` declaration.
fn infix_constructor(tokens: &[Token]) -> Option<Refusal> {
    let mut is_in_data = false;
    let operator = tokens.iter().find(|token| {
        if token.column == 1 {
            is_in_data = token.text == "data";
        }
        is_in_data
            && token.kind == Kind::Operator
            && token.text.len() > 1
            && token.text.starts_with(':')
    })?;
    Some(Refusal::new(
        operator.span,
        format!(
            "The infix constructor `{}` has no translation",
            operator.text
        ),
        "Give it a name, and write that before its fields: `Plus a b`.",
    ))
}

impl<'t> Parser<'t> {
    /// The next token, whatever the layout says.
    fn raw(&self, ahead: usize) -> &Token<'t> {
        self.tokens.get(self.at + ahead).unwrap_or(&self.end)
    }

    fn peek(&self) -> &Token<'t> {
        let token = self.raw(0);
        if token.starts_line && token.column <= self.indent && self.at != self.item_start {
            return &self.end;
        }
        token
    }

    fn is(&self, text: &str) -> bool {
        self.peek().text == text
    }

    fn span(&self) -> Span {
        let token = self.tokens.get(self.at).or(self.tokens.last());
        token.map(|token| token.span).unwrap_or_default()
    }

    /// From `start` to the last token that was read.
    fn since(&self, start: Span) -> Span {
        let last = self.tokens.get(self.at.saturating_sub(1));
        last.map_or(start, |token| start.to(token.span))
    }

    fn advance(&mut self) -> &'t str {
        sno_budget::checkpoint();
        let text = self.raw(0).text;
        self.at += 1;
        text
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.is(text);
        if is_next {
            self.advance();
        }
        is_next
    }

    fn unexpected<T>(&self) -> Refused<T> {
        let message = format!("Haskell has no `{}` here", self.raw(0).text);
        Err(Refusal::not_haskell(self.span(), message))
    }

    /// A word that must come may also stand at the block's own column, as `then` and `else` do.
    fn expect(&mut self, text: &str) -> Refused<()> {
        if self.raw(0).text != text {
            return self.unexpected();
        }
        self.advance();
        Ok(())
    }

    fn word(&mut self, kind: Kind) -> Refused<String> {
        if self.peek().kind != kind {
            return self.unexpected();
        }
        Ok(self.advance().to_owned())
    }

    fn check_depth(&self, further: usize) -> Refused<()> {
        if self.depth + further > MAX_DEPTH {
            return Err(Refusal::too_complex(self.span()));
        }
        Ok(())
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Refused<T>) -> Refused<T> {
        self.check_depth(1)?;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Reads something if it is there, and else reads nothing.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Refused<T>) -> Option<T> {
        let before = (self.at, self.indent, self.item_start);
        let result = read(self).ok();
        if result.is_none() {
            (self.at, self.indent, self.item_start) = before;
        }
        result
    }

    fn separated<T>(
        &mut self,
        separator: &str,
        mut read: impl FnMut(&mut Self) -> Refused<T>,
    ) -> Refused<Vec<T>> {
        let mut items = vec![read(self)?];
        while self.eat(separator) {
            items.push(read(self)?);
        }
        Ok(items)
    }

    /// What stands between commas, up to and including a closing bracket.
    fn enclosed<T>(
        &mut self,
        closer: &str,
        read: impl FnMut(&mut Self) -> Refused<T>,
    ) -> Refused<Vec<T>> {
        if self.eat(closer) {
            return Ok(Vec::new());
        }
        let items = self.separated(",", read)?;
        self.expect(closer)?;
        Ok(items)
    }

    /// The items after `where`, `let`, `do` or `of`. An implicit block ends at the first token that
    /// cannot go on with it.
    fn block<T>(&mut self, mut read: impl FnMut(&mut Self) -> Refused<T>) -> Refused<Vec<T>> {
        const CLOSERS: &[&str] = &["where", "then", "else", "in", ")", "]", "}", ",", ""];
        let has_braces = self.eat("{");
        if !has_braces && self.peek().kind == Kind::End {
            return Ok(Vec::new());
        }
        let outer = (self.indent, self.item_start);
        self.indent = if has_braces { 0 } else { self.raw(0).column };
        let mut items = Vec::new();
        loop {
            while self.eat(";") {}
            let next = self.raw(0);
            if CLOSERS.contains(&next.text) || next.starts_line && next.column < self.indent {
                break;
            }
            self.item_start = self.at;
            items.push(self.nested(&mut read)?);
            let next = self.raw(0);
            let is_aligned = next.starts_line && next.column == self.indent;
            if !self.is(";") && (!is_aligned || next.kind == Kind::Operator && next.text != "!") {
                break;
            }
        }
        (self.indent, self.item_start) = outer;
        if has_braces {
            self.expect("}")?;
        }
        Ok(items)
    }

    fn id(&mut self) -> Id {
        self.module.next_id += 1;
        self.module.next_id - 1
    }

    fn expr_of(&mut self, span: Span, kind: ExprKind) -> Expr {
        let id = self.id();
        Expr { id, span, kind }
    }

    fn pattern_of(&mut self, span: Span, kind: PatternKind) -> Pattern {
        let id = self.id();
        Pattern { id, span, kind }
    }

    fn name_of(&mut self, span: Span, name: &str) -> Expr {
        self.expr_of(span, ExprKind::Name(name.to_owned()))
    }

    fn apply(&mut self, mut function: Expr, args: Vec<Expr>) -> Expr {
        for arg in args {
            let span = function.span.to(arg.span);
            function = self.expr_of(span, ExprKind::Apply(Box::new(function), Box::new(arg)));
        }
        function
    }

    /// A call of the library's function, whatever the program means by that name.
    fn call(&mut self, span: Span, name: &str, args: Vec<Expr>) -> Expr {
        let function = self.name_of(span, &format!("Prelude.{name}"));
        self.apply(function, args)
    }
}
