//! Expressions other than calls.

use super::Emitter;
use crate::ast::{Expr, ExprKind, Literal, Qualifier};
use crate::infer::types::Type;
use crate::refusal::{Refusal, Refused};
use crate::term::{Form, Term};

/// An Integer of more digits may leave an Int's range after a few steps.
const MAX_SMALL_DIGITS: usize = 15;

pub(super) fn quoted(text: &str, quote: char) -> String {
    let mut written = String::from(quote);
    let mut rest = text.chars().peekable();
    while let Some(c) = rest.next() {
        match c {
            '\n' => written += "\\n",
            '\t' => written += "\\t",
            '$' if rest.peek() == Some(&'{') => written += "\\$",
            _ if c == quote || c == '\\' => written.extend(['\\', c]),
            _ if c.is_control() => written += &format!("\\u{{{:x}}}", u32::from(c)),
            _ => written.push(c),
        }
    }
    written.push(quote);
    written
}

fn signed(number: &str) -> Term {
    match number.strip_prefix('-') {
        Some(digits) => Term::new(Form::Negate, vec![Term::literal(digits)]),
        None => Term::literal(number),
    }
}

fn float(value: f64) -> Term {
    if value.is_infinite() {
        return Term::call("exp", vec![Term::literal("1000.0")]);
    }
    let text = format!("{value:?}");
    match text.contains('.') {
        true => signed(&text),
        false => signed(&text.replace('e', ".0e")),
    }
}

impl<'a> Emitter<'a, '_> {
    pub(super) fn expr(&mut self, expr: &'a Expr) -> Refused<Term> {
        self.call(expr, Vec::new())
    }

    fn exprs(&mut self, exprs: &'a [Expr]) -> Refused<Vec<Term>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    pub(super) fn plain(&mut self, expr: &'a Expr) -> Refused<Term> {
        let ty = self.type_of(expr.id);
        Ok(match &expr.kind {
            ExprKind::Name(_) | ExprKind::Apply(..) => self.expr(expr)?,
            ExprKind::Typed(inner, _) => self.expr(inner)?,
            ExprKind::Literal(literal) => self.literal(literal, ty)?,
            ExprKind::Lambda(clauses) => self.lambda(clauses)?,
            ExprKind::Case(subject, clauses) => {
                let subject = self.expr(subject)?;
                self.case(subject, clauses)?
            }
            ExprKind::Let(bindings, body) => {
                self.with_bindings(bindings, &mut |this| this.expr(body))?
            }
            ExprKind::If(parts) => Term::new(Form::If, self.exprs(&parts[..])?),
            ExprKind::Tuple(parts) => {
                self.check_holds_no_action(ty)?;
                Term::tuple(self.exprs(parts)?)
            }
            ExprKind::List(elements) => {
                self.check_holds_no_action(ty)?;
                let list = Term::list(self.exprs(elements)?);
                self.check_arguments(&list)?;
                self.converted(list, false, ty)
            }
            ExprKind::Comprehension(element, qualifiers) => {
                self.check_holds_no_action(ty)?;
                let is_lazy = self.is_stream(ty);
                let is_stream = self.has_stream(qualifiers, is_lazy);
                let list = self.comprehension(element, qualifiers, is_lazy)?;
                self.converted(list, is_stream, ty)
            }
        })
    }

    pub(super) fn literal(&mut self, literal: &Literal, ty: Type) -> Refused<Term> {
        let value = match literal {
            Literal::Char(c) => return Ok(Term::literal(quoted(&c.to_string(), '\''))),
            Literal::Text(text) => {
                let list = Term::call("chars", vec![Term::literal(quoted(text, '"'))]);
                return Ok(self.converted(list, false, ty));
            }
            Literal::Fraction(value) => *value,
            Literal::Whole(digits) => digits.parse().unwrap_or(f64::INFINITY),
        };
        match (self.held_as(ty).as_str(), literal) {
            ("Double", _) => Ok(float(value)),
            ("Float", _) => Ok(float(f64::from(value as f32))),
            ("Int", Literal::Whole(digits)) if digits.parse::<i64>().is_ok() => Ok(signed(digits)),
            ("Integer", Literal::Whole(digits)) => {
                self.may_outgrow |= digits.len() > MAX_SMALL_DIGITS;
                Ok(match digits.parse::<i64>() {
                    Ok(_) => Term::call("big", vec![signed(digits)]),
                    Err(_) => Term::call("big_number", vec![Term::literal(quoted(digits, '"'))]),
                })
            }
            (name, Literal::Whole(_)) if name != "Int" => {
                let integer = self.inference.types.named("Integer", &[]);
                let value = self.literal(literal, integer)?;
                self.call_library("fromInteger", (value, integer), ty)
            }
            (name, _) => Err(Refusal::new(
                self.site,
                format!(
                    "This number has no translation as a value of `{}`",
                    super::type_text::plain(name)
                ),
                "A literal is an Int of 64 bits or a Float. Make any other value with a function or a constructor.",
            )),
        }
    }

    fn has_stream(&mut self, qualifiers: &[Qualifier], is_lazy: bool) -> bool {
        qualifiers.iter().any(|qualifier| {
            let Qualifier::Bind(_, source) = qualifier else {
                return false;
            };
            let ty = self.type_of(source.id);
            is_lazy || self.is_stream(ty)
        })
    }

    /// It is a stream if any of its generators is. With `is_lazy`, they all are.
    fn comprehension(
        &mut self,
        element: &'a Expr,
        qualifiers: &'a [Qualifier],
        is_lazy: bool,
    ) -> Refused<Term> {
        let Some((first, rest)) = qualifiers.split_first() else {
            return Ok(Term::list(vec![self.expr(element)?]));
        };
        let mut nothing = Term::list(Vec::new());
        let is_rest_stream = self.has_stream(rest, is_lazy);
        if is_rest_stream {
            nothing = Term::call("stream_of", vec![nothing]);
        }
        let (pattern, source) = match first {
            Qualifier::Bind(pattern, source) => (pattern, source),
            Qualifier::Let(bindings) => {
                return self.with_bindings(bindings, &mut |this| {
                    this.comprehension(element, rest, is_lazy)
                });
            }
            Qualifier::Test(test) => {
                let parts = vec![
                    self.expr(test)?,
                    self.comprehension(element, rest, is_lazy)?,
                    nothing,
                ];
                return Ok(Term::new(Form::If, parts));
            }
        };
        let source_type = self.type_of(source.id);
        let source = self.expr(source)?;
        let mut source = self.without_string(source, source_type);
        let (outer, mut steps) = (self.scope.len(), Vec::new());
        let mut text = self.pattern(pattern, &mut steps)?;
        let inner = self.comprehension(element, rest, is_lazy)?;
        self.scope.truncate(outer);
        let mut body = super::matching::after_steps(steps, inner, &nothing);
        if !is_lazy && !is_rest_stream && !self.is_stream(source_type) {
            return Ok(Term::new(Form::Each(text), vec![source, body]));
        }
        if !pattern.always_matches() {
            let whole = self.names.unique("item");
            let arms = vec![Term::arm(&text, vec![body]), Term::arm("_", vec![nothing])];
            body = Term::case(Term::name(&whole), arms);
            text = whole;
        }
        if !self.is_stream(source_type) {
            source = Term::call("stream_of", vec![source]);
        }
        let join = if is_rest_stream {
            "stream_bind"
        } else {
            "stream_concat_map"
        };
        Ok(Term::call(
            join,
            vec![Term::lambda(vec![text], body), source],
        ))
    }
}
