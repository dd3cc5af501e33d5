//! The forms that stand for calls: `do`, records, tuples with gaps, and `printf`.

use super::Parser;
use super::lexer::Kind;
use crate::ast::{Clause, Expr, ExprKind, Literal, Pattern, PatternKind, Qualifier, Span, Variant};
use crate::refusal::{Refusal, Refused};

/// One `%` of a format.
struct Directive {
    flags: String,
    width: Option<usize>,
    precision: Option<usize>,
    kind: char,
}

/// The directive that `text` starts with, after its `%`, and the text that follows it.
fn directive(text: &str) -> Option<(Directive, &str)> {
    let rest = text.trim_start_matches(['-', '+', '0']);
    let flags = text[..text.len() - rest.len()].to_owned();
    let end = rest.find(|c: char| !c.is_ascii_digit() && c != '.')?;
    let (width, precision) = rest[..end].split_once('.').unwrap_or((&rest[..end], ""));
    let kind = rest[end..].chars().next()?;
    let directive = Directive {
        flags,
        width: width.parse().ok(),
        precision: precision.parse().ok(),
        kind,
    };
    Some((directive, &rest[end + kind.len_utf8()..]))
}

impl Parser<'_> {
    /// A parameter that no program can write, and a use of it.
    fn hidden_param(&mut self, span: Span, base: &str) -> (Pattern, Expr) {
        let name = format!("{base}#{}", self.module.next_id);
        let used = self.name_of(span, &name);
        (self.pattern_of(span, PatternKind::Name(name)), used)
    }

    fn lambda(&mut self, params: Vec<Pattern>, body: Expr) -> Expr {
        if params.is_empty() {
            return body;
        }
        self.expr_of(
            body.span,
            ExprKind::Lambda(vec![Clause::plain(params, body)]),
        )
    }

    fn text(&mut self, span: Span, text: &str) -> Expr {
        self.expr_of(span, ExprKind::Literal(Literal::Text(text.to_owned())))
    }

    pub(super) fn do_block(&mut self, mut statements: Vec<Qualifier>) -> Refused<Expr> {
        let Some(Qualifier::Test(mut rest)) = statements.pop() else {
            return self.unexpected();
        };
        for statement in statements.into_iter().rev() {
            rest = match statement {
                Qualifier::Test(action) => self.call(action.span, ">>", vec![action, rest]),
                Qualifier::Let(bindings) => {
                    self.expr_of(rest.span, ExprKind::Let(bindings, Box::new(rest)))
                }
                Qualifier::Bind(pattern, action) => {
                    let (span, can_fail) = (pattern.span, !pattern.always_matches());
                    let mut clauses = vec![Clause::plain(vec![pattern], rest)];
                    if can_fail {
                        let reason = self.text(span, "a pattern in do does not match");
                        let failure = self.call(span, "fail", vec![reason]);
                        let wildcard = self.pattern_of(span, PatternKind::Wildcard);
                        clauses.push(Clause::plain(vec![wildcard], failure));
                    }
                    let next = self.expr_of(span, ExprKind::Lambda(clauses));
                    self.call(span, ">>=", vec![action, next])
                }
            };
        }
        Ok(rest)
    }

    /// A part that is left out becomes a parameter.
    pub(super) fn tuple(&mut self, span: Span, parts: Vec<Option<Expr>>) -> Expr {
        let (mut params, mut filled) = (Vec::new(), Vec::new());
        for part in parts {
            filled.push(part.unwrap_or_else(|| {
                let (param, used) = self.hidden_param(span, "part");
                params.push(param);
                used
            }));
        }
        let tuple = self.expr_of(span, ExprKind::Tuple(filled));
        self.lambda(params, tuple)
    }

    fn variants(&self) -> impl Iterator<Item = &Variant> {
        self.declared.datas.iter().flat_map(|data| &data.variants)
    }

    pub(super) fn variant_named(&self, name: &str) -> Option<Variant> {
        self.variants()
            .find(|variant| variant.name == name)
            .cloned()
    }

    /// A new record or an update of one, after its `{`.
    pub(super) fn record(&mut self, base: Expr) -> Refused<Expr> {
        let mut given = self.enclosed("}", |parser| {
            let (span, label) = (parser.span(), parser.word(Kind::Lower)?);
            let value = match parser.eat("=") {
                true => parser.expr()?,
                false => parser.name_of(span, &label),
            };
            Ok((label, value))
        })?;
        let span = self.since(base.span);
        let built = base.as_name().and_then(|name| self.variant_named(name));
        let has_labels = |variant: &&Variant| {
            given
                .iter()
                .all(|(label, _)| variant.labels.contains(label))
        };
        let owners: Vec<Variant> = self.variants().filter(has_labels).cloned().collect();
        let variant = match (&built, owners.as_slice()) {
            (Some(variant), _) | (None, [variant]) => variant,
            (None, []) => return self.unexpected(),
            _ => {
                return Err(Refusal::new(
                    span,
                    "This updates a field that several constructors have",
                    "Match each constructor with `case`, and build it again.",
                ));
            }
        };
        let (mut patterns, mut fields) = (Vec::new(), Vec::new());
        for label in &variant.labels {
            if let Some(position) = given.iter().position(|(own, _)| own == label) {
                patterns.push(self.pattern_of(span, PatternKind::Wildcard));
                fields.push(given.remove(position).1);
            } else if built.is_some() {
                return Err(Refusal::new(
                    span,
                    format!("The field `{label}` has no value"),
                    "A value is built with all its fields.",
                ));
            } else {
                let (pattern, used) = self.hidden_param(span, label);
                patterns.push(pattern);
                fields.push(used);
            }
        }
        if !given.is_empty() {
            return self.unexpected();
        }
        let constructor = self.name_of(span, &variant.name);
        let record = self.apply(constructor, fields);
        if built.is_some() {
            return Ok(record);
        }
        let old = self.pattern_of(
            span,
            PatternKind::Constructor(variant.name.clone(), patterns),
        );
        let kind = ExprKind::Case(Box::new(base), vec![Clause::plain(vec![old], record)]);
        Ok(self.expr_of(span, kind))
    }

    pub(super) fn printf(&mut self, span: Span, args: Vec<Expr>) -> Refused<Expr> {
        let refusal = |what: &str| {
            let hint = "Put the values into the text, each with its format: `\"${count:5d} ${share:.2f}\"`.";
            Refusal::new(span, format!("`printf` has no translation {what}"), hint)
        };
        let mut args = args.into_iter();
        let Some(ExprKind::Literal(Literal::Text(format))) = args.next().map(|arg| arg.kind) else {
            return Err(refusal("with a computed format"));
        };
        let (mut params, mut pieces, mut rest) = (Vec::new(), Vec::new(), format.as_str());
        while let Some((before, after)) = rest.split_once('%') {
            self.check_depth(pieces.len())?;
            if !before.is_empty() {
                pieces.push(self.text(span, before));
            }
            let (directive, after) = directive(after).ok_or_else(|| refusal("for this format"))?;
            rest = after;
            if directive.kind == '%' {
                pieces.push(self.text(span, "%"));
                continue;
            }
            let value = args.next().unwrap_or_else(|| {
                let (param, used) = self.hidden_param(span, "value");
                params.push(param);
                used
            });
            let piece = self.formatted(&directive, value);
            pieces.push(piece.ok_or_else(|| refusal(&format!("for this `%{}`", directive.kind)))?);
        }
        if args.next().is_some() {
            return Err(refusal("with more values than its format has places"));
        }
        let mut text = match pieces.pop_if(|_| rest.is_empty()) {
            Some(last) => last,
            None => self.text(span, rest),
        };
        for piece in pieces.into_iter().rev() {
            text = self.call(span, "++", vec![piece, text]);
        }
        let result = self.call(span, "printfResult", vec![text]);
        Ok(self.lambda(params, result))
    }

    fn formatted(&mut self, directive: &Directive, value: Expr) -> Option<Expr> {
        let span = value.span;
        let number = |parser: &mut Self, value: usize| {
            parser.expr_of(span, ExprKind::Literal(Literal::Whole(value.to_string())))
        };
        let (function, mut args) = match (directive.kind, directive.precision) {
            ('d' | 'i', None) => ("formatWhole", Vec::new()),
            ('x', None) => ("formatHex", Vec::new()),
            ('X', None) => ("formatUpperHex", Vec::new()),
            ('o', None) => ("formatOctal", Vec::new()),
            ('b', None) => ("formatBinary", Vec::new()),
            ('c', None) => ("formatChar", Vec::new()),
            ('s', None) => ("formatText", Vec::new()),
            ('s', Some(kept)) => ("take", vec![number(self, kept)]),
            ('f', Some(places)) => ("formatFixed", vec![number(self, places)]),
            ('f', None) => ("formatPlain", Vec::new()),
            _ => return None,
        };
        args.push(value);
        let mut text = self.call(span, function, args);
        if directive.flags.contains('+') && "dif".contains(directive.kind) {
            text = self.call(span, "formatSigned", vec![text]);
        }
        let Some(width) = directive.width else {
            return Some(text);
        };
        let padding = match &directive.flags {
            flags if flags.contains('-') => "formatLeft",
            flags if flags.contains('0') => "formatZeros",
            _ => "formatRight",
        };
        let width = number(self, width);
        Some(self.call(span, padding, vec![width, text]))
    }
}
