//! Expressions.

use super::lexer::Kind;
use super::{Grouping, Parser};
use crate::ast::{Clause, Expr, ExprKind, Pattern, PatternKind, Qualifier, Span, split_qualifier};
use crate::refusal::Refused;

const NEGATION: u8 = 6;

fn standard_fixity(name: &str) -> (u8, Grouping) {
    use Grouping::{Left, Neither, Right};
    match split_qualifier(name).1 {
        "$" | "$!" | "seq" => (0, Right),
        "on" => (0, Left),
        ">>" | ">>=" | "&" | "<&>" => (1, Left),
        "=<<" | ">=>" | "<=<" | ">>>" => (1, Right),
        "||" => (2, Right),
        "&&" | "&&&" | "***" => (3, Right),
        "<|>" => (3, Left),
        "==" | "/=" | "<" | "<=" | ">" | ">=" | "elem" | "notElem" => (4, Neither),
        "<$>" | "<*>" | "<$" | "*>" | "<*" => (4, Left),
        ":" | "++" => (5, Right),
        "\\\\" if name == "\\\\" => (5, Neither),
        ".|." => (5, Left),
        "+" | "-" | "xor" => (6, Left),
        "<>" => (6, Right),
        "*" | "/" | "div" | "mod" | "quot" | "rem" | ".&." | "%" => (7, Left),
        "^" | "^^" | "**" => (8, Right),
        "shiftL" | "shiftR" | "shift" => (8, Left),
        "." => (9, Right),
        _ => (9, Left),
    }
}

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Refused<Expr> {
        let expr = self.nested(|parser| parser.operators(0))?;
        if !self.eat("::") {
            return Ok(expr);
        }
        let (span, signature) = (expr.span, self.signature()?);
        Ok(self.expr_of(span, ExprKind::Typed(Box::new(expr), signature)))
    }

    /// The name of the next operator, and how many tokens it takes.
    pub(super) fn next_operator(&self) -> Option<(String, usize)> {
        if self.peek().kind == Kind::Operator {
            return Some((self.peek().text.to_owned(), 1));
        }
        if self.is("`") && self.raw(2).text == "`" {
            return Some((self.raw(1).text.to_owned(), 3));
        }
        None
    }

    fn fixity(&self, name: &str) -> (u8, Grouping) {
        let declared = self.declared.fixities.get(name).copied();
        declared.unwrap_or_else(|| standard_fixity(name))
    }

    fn operator(&mut self, name: &str, length: usize) -> Expr {
        let start = self.span();
        self.at += length;
        self.name_of(self.since(start), name)
    }

    /// Operands joined by operators of at least this precedence.
    fn operators(&mut self, least: u8) -> Refused<Expr> {
        let start = self.span();
        let mut left = if self.eat("-") {
            let operand = self.nested(|parser| parser.operators(least.max(NEGATION + 1)))?;
            self.call(start, "negate", vec![operand])
        } else {
            self.operand()?
        };
        let mut count = 0;
        while let Some((name, length)) = self.next_operator() {
            let (precedence, grouping) = self.fixity(&name);
            if precedence < least || self.raw(length).text == ")" {
                break;
            }
            count += 1;
            self.check_depth(count)?;
            let operator = self.operator(&name, length);
            let tighter = precedence + u8::from(grouping != Grouping::Right);
            let right = self.nested(|parser| parser.operators(tighter))?;
            left = self.apply(operator, vec![left, right]);
        }
        Ok(left)
    }

    fn operand(&mut self) -> Refused<Expr> {
        let start = self.span();
        let kind = if self.eat("\\") {
            if self.eat("case") {
                ExprKind::Lambda(self.arms()?)
            } else {
                let patterns = self.pattern_atoms()?;
                if patterns.is_empty() {
                    return self.unexpected();
                }
                self.expect("->")?;
                ExprKind::Lambda(vec![Clause::plain(patterns, self.expr()?)])
            }
        } else if self.eat("let") {
            let bindings = self.bindings()?;
            self.expect("in")?;
            ExprKind::Let(bindings, Box::new(self.expr()?))
        } else if self.eat("if") {
            self.conditional(start)?
        } else if self.eat("case") {
            let subject = self.expr()?;
            self.expect("of")?;
            ExprKind::Case(Box::new(subject), self.arms()?)
        } else if self.eat("do") {
            let statements = self.block(Self::qualifier)?;
            self.check_depth(statements.len())?;
            return self.do_block(statements);
        } else {
            return self.application();
        };
        Ok(self.expr_of(self.since(start), kind))
    }

    fn conditional(&mut self, start: Span) -> Refused<ExprKind> {
        if self.is("|") {
            let wildcard = self.pattern_of(start, PatternKind::Wildcard);
            let clause = Clause {
                patterns: vec![wildcard],
                results: self.guarded_results("->")?,
                wheres: Vec::new(),
            };
            let unit = self.expr_of(start, ExprKind::Tuple(Vec::new()));
            return Ok(ExprKind::Case(Box::new(unit), vec![clause]));
        }
        let test = self.expr()?;
        self.expect("then")?;
        let yes = self.expr()?;
        self.expect("else")?;
        Ok(ExprKind::If(Box::new([test, yes, self.expr()?])))
    }

    fn arms(&mut self) -> Refused<Vec<Clause>> {
        let arms = self.block(|parser| {
            let pattern = parser.pattern()?;
            parser.clause(vec![pattern], "->")
        })?;
        if arms.is_empty() {
            return self.unexpected();
        }
        self.check_depth(arms.len())?;
        Ok(arms)
    }

    /// What follows the patterns. `arrow` is `=` or `->`.
    pub(super) fn clause(&mut self, patterns: Vec<Pattern>, arrow: &str) -> Refused<Clause> {
        let results = self.guarded_results(arrow)?;
        let mut wheres = Vec::new();
        if self.eat("where") {
            wheres = self.bindings()?;
        }
        Ok(Clause {
            patterns,
            results,
            wheres,
        })
    }

    fn guarded_results(&mut self, arrow: &str) -> Refused<Vec<(Vec<Qualifier>, Expr)>> {
        if self.eat(arrow) {
            return Ok(vec![(Vec::new(), self.expr()?)]);
        }
        let mut results = Vec::new();
        while self.eat("|") {
            let guard = self.separated(",", Self::qualifier)?;
            self.check_depth(results.len() + guard.len())?;
            self.expect(arrow)?;
            results.push((guard, self.expr()?));
        }
        if results.is_empty() {
            return self.unexpected();
        }
        Ok(results)
    }

    fn qualifier(&mut self) -> Refused<Qualifier> {
        let start = self.span();
        if self.eat("let") {
            let bindings = self.bindings()?;
            if !self.eat("in") {
                return Ok(Qualifier::Let(bindings));
            }
            let kind = ExprKind::Let(bindings, Box::new(self.expr()?));
            return Ok(Qualifier::Test(self.expr_of(self.since(start), kind)));
        }
        let bound = self.attempt(|parser| {
            let pattern = parser.pattern()?;
            parser.expect("<-")?;
            Ok(pattern)
        });
        match bound {
            Some(pattern) => Ok(Qualifier::Bind(pattern, self.expr()?)),
            None => Ok(Qualifier::Test(self.expr()?)),
        }
    }

    fn application(&mut self) -> Refused<Expr> {
        let (function, mut args) = (self.atom()?, Vec::new());
        while matches!(
            self.peek().kind,
            Kind::Lower | Kind::Upper | Kind::Literal(_)
        ) || self.is("(")
            || self.is("[")
        {
            self.check_depth(args.len())?;
            args.push(self.atom()?);
        }
        if function
            .as_name()
            .is_some_and(|name| split_qualifier(name).1 == "printf")
        {
            return self.printf(function.span, args);
        }
        Ok(self.apply(function, args))
    }

    fn atom(&mut self) -> Refused<Expr> {
        let start = self.span();
        let mut atom = match self.peek().kind.clone() {
            Kind::Lower | Kind::Upper => {
                let name = self.advance();
                self.name_of(start, name)
            }
            Kind::Literal(literal) => {
                self.advance();
                self.expr_of(start, ExprKind::Literal(literal))
            }
            _ if self.eat("(") => self.parenthesised(start)?,
            _ if self.eat("[") => self.bracketed(start)?,
            _ => return self.unexpected(),
        };
        let mut updates = 0;
        while self.eat("{") {
            updates += 1;
            self.check_depth(updates)?;
            atom = self.record(atom)?;
        }
        Ok(atom)
    }

    fn parenthesised(&mut self, start: Span) -> Refused<Expr> {
        if let Some((name, length)) = self.next_operator()
            && (name != "-" || self.raw(1).text == ")")
        {
            let operator = self.operator(&name, length);
            if self.eat(")") {
                return Ok(operator);
            }
            let right = self.expr()?;
            self.expect(")")?;
            return Ok(self.call(start, "flip", vec![operator, right]));
        }
        let mut parts = self.enclosed(")", |parser| {
            if parser.is(",") || parser.is(")") {
                return Ok(None);
            }
            let left = parser.expr()?;
            let Some((name, length)) = parser.next_operator() else {
                return Ok(Some(left));
            };
            let operator = parser.operator(&name, length);
            Ok(Some(parser.apply(operator, vec![left])))
        })?;
        if let [only] = parts.as_mut_slice()
            && let Some(only) = only.take()
        {
            return Ok(only);
        }
        self.check_tuple(parts.len())?;
        Ok(self.tuple(self.since(start), parts))
    }

    fn bracketed(&mut self, start: Span) -> Refused<Expr> {
        let mut elements = Vec::new();
        if !self.is("]") {
            elements = self.separated(",", Self::expr)?;
        }
        if (1..=2).contains(&elements.len()) && self.eat("..") {
            let then = if elements.len() == 2 { "Then" } else { "" };
            let to = if self.is("]") { "" } else { "To" };
            if !self.is("]") {
                elements.push(self.expr()?);
            }
            self.expect("]")?;
            return Ok(self.call(self.since(start), &format!("enumFrom{then}{to}"), elements));
        }
        let kind = if elements.len() == 1 && self.eat("|") {
            let qualifiers = self.separated(",", Self::qualifier)?;
            self.check_depth(qualifiers.len())?;
            ExprKind::Comprehension(Box::new(elements.remove(0)), qualifiers)
        } else {
            ExprKind::List(elements)
        };
        self.expect("]")?;
        Ok(self.expr_of(self.since(start), kind))
    }
}
