//! Python's `format % values`.

use sno_syntax::ast::Format;

use super::format::Spec;
use super::{HOLE, shown, string};
use crate::ast::{Expr, ExprKind};
use crate::code::{self, Code, Line, Piece, call};
use crate::emit::{Outcome, Stop, Translator, Value};
use crate::types::{Sequence, Type};

/// `%(key)flags width .precision kind`, and the text before it.
struct Directive<'t> {
    before: String,
    key: Option<&'t str>,
    flags: &'t str,
    /// Digits, `*` or a hole.
    width: &'t str,
    precision: Option<&'t str>,
    kind: char,
}

/// What a width or a precision is written with.
const SIZE: &str = "0123456789*\u{e000}";

fn is_computed(size: &str) -> bool {
    size == "*" || size.chars().eq([HOLE])
}

pub(super) fn texts_around_directives(format: &str) -> Option<Vec<String>> {
    let (directives, end) = directives(format)?;
    Some(
        directives
            .into_iter()
            .map(|it| it.before)
            .chain([end])
            .collect(),
    )
}

fn take_while<'t>(rest: &mut &'t str, choices: &str) -> &'t str {
    let after = rest.trim_start_matches(|c| choices.contains(c));
    let taken = &rest[..rest.len() - after.len()];
    *rest = after;
    taken
}

/// The directives, and the text after the last.
fn directives(mut rest: &str) -> Option<(Vec<Directive<'_>>, String)> {
    let (mut found, mut before) = (Vec::new(), String::new());
    while let Some((text, after)) = rest.split_once('%') {
        sno_budget::checkpoint();
        before += text;
        if let Some(after) = after.strip_prefix('%') {
            before.push('%');
            rest = after;
            continue;
        }
        rest = after;
        let mut key = None;
        if let Some(inside) = rest.strip_prefix('(') {
            let (name, after) = inside.split_once(')')?;
            (key, rest) = (Some(name), after);
        }
        let flags = take_while(&mut rest, "-+ #0");
        let width = take_while(&mut rest, SIZE);
        let mut precision = None;
        if let Some(after) = rest.strip_prefix('.') {
            rest = after;
            precision = Some(take_while(&mut rest, SIZE));
        }
        take_while(&mut rest, "hlL");
        let kind = rest.chars().next()?;
        rest = &rest[kind.len_utf8()..];
        found.push(Directive {
            before: std::mem::take(&mut before),
            key,
            flags,
            width,
            precision,
            kind,
        });
    }
    Some((found, before + rest))
}

impl Directive<'_> {
    fn stars(&self) -> usize {
        usize::from(self.width == "*") + usize::from(self.precision == Some("*"))
    }

    /// With 1 for a computed size.
    fn format(&self) -> Option<Format> {
        let size = |digits: &str| match digits {
            "" => Some(0),
            _ if is_computed(digits) => Some(1),
            _ => digits.parse().ok(),
        };
        let has = |flag| self.flags.contains(flag);
        let mut format = Format {
            width: size(self.width)?,
            ..Format::default()
        };
        if let Some(digits) = self.precision {
            format.precision = Some(size(digits)?);
        }
        if has('-') {
            format.align = Some('<');
        }
        if "src".contains(self.kind) {
            if !has('-') && format.width > 0 {
                format.align = Some('>');
            }
            return Some(format);
        }
        format.zero = has('0') && !has('-');
        format.alternate = has('#');
        format.sign = ['+', ' '].into_iter().find(|sign| has(*sign));
        format.kind = match self.kind {
            'd' | 'i' | 'u' => Some('d'),
            kind if "oxXeEfFgG".contains(kind) => Some(kind),
            _ => return None,
        };
        Some(format)
    }
}

impl Translator<'_> {
    pub fn percent_format(&mut self, format: &Expr, values: &Expr) -> Outcome {
        self.with_format(format, &|this, source, sizes| {
            this.filled_directives(source, sizes, values)
        })
    }

    fn filled_directives(&mut self, source: &str, sizes: Vec<Value>, values: &Expr) -> Outcome {
        let Some((directives, end)) = directives(source) else {
            return self.refuse_format();
        };
        let mut sizes = sizes.into_iter();
        let mut lines = Vec::new();
        let mut values = self
            .percent_values(&directives, values, &mut lines)?
            .into_iter();
        let mut pieces = Vec::new();
        for directive in &directives {
            let mut taken = Vec::new();
            for size in [Some(directive.width), directive.precision]
                .into_iter()
                .flatten()
            {
                match size {
                    "*" => taken.extend(values.next()),
                    _ if is_computed(size) => taken.extend(sizes.next()),
                    _ => {}
                }
            }
            taken.extend(values.next());
            pieces.push(Piece::Plain(directive.before.clone()));
            pieces.push(shown(self.directed(directive, taken)?));
        }
        if sizes.next().is_some() || directives.iter().any(|it| it.before.contains(HOLE)) {
            return self.refuse_format();
        }
        pieces.push(Piece::Plain(end));
        Ok(string(code::block(lines, code::template(pieces))))
    }

    /// One for each directive and each `*`.
    fn percent_values(
        &mut self,
        directives: &[Directive],
        source: &Expr,
        lines: &mut Vec<Line>,
    ) -> Outcome<Vec<Value>> {
        let count: usize = directives.iter().map(|it| it.stars() + 1).sum();
        if let ExprKind::Tuple(parts) = &source.kind
            && parts.len() == count
            && !parts
                .iter()
                .any(|it| matches!(it.kind, ExprKind::Spread(_)))
        {
            return Ok(parts.iter().map(|part| self.expr(part)).collect());
        }
        let whole = self.expr(source);
        let may_be_tuple = |ty: &Type| {
            matches!(ty, Type::Tuple(..) | Type::Any)
                || ty.is_sequence(Sequence::Tuple)
                || ty.is_sequence(Sequence::Several)
        };
        let keys: Vec<Value> = match &whole.ty {
            Type::Never => return Err(Stop::Pending),
            _ if directives
                .iter()
                .all(|it| it.key.is_some() && it.stars() == 0) =>
            {
                let keys = directives.iter().flat_map(|it| it.key);
                keys.map(|key| string(code::text(key))).collect()
            }
            Type::Tuple(_, parts) if parts.len() == count => {
                return Ok(self.take_apart(whole, lines));
            }
            ty if ty.is_sequence(Sequence::Tuple) => {
                let positions = (0..count as i64).map(code::int);
                positions.map(|it| Value::new(it, Type::Nat)).collect()
            }
            Type::Maybe(_, held) if may_be_tuple(held) => return self.misfit("`%`", &whole.ty),
            Type::Any if count == 1 && !self.may_be_tuple(&whole) => return Ok(vec![whole]),
            ty if count == 1 && !may_be_tuple(ty) => return Ok(vec![whole]),
            ty => return self.misfit("`%`", ty),
        };
        let whole = Value::new(self.named(whole.code, "values", lines), whole.ty);
        keys.into_iter()
            .map(|key| self.item(whole.clone(), key, false))
            .collect()
    }

    /// `values` are its computed sizes, and then the one to write.
    fn directed(&mut self, directive: &Directive, mut values: Vec<Value>) -> Outcome<Code> {
        let (Some(format), Some(value)) = (directive.format(), values.pop()) else {
            return self.refuse_format();
        };
        let mut spec = Spec {
            format,
            ..Spec::default()
        };
        let stars = [
            (&mut spec.precision, directive.precision),
            (&mut spec.width, Some(directive.width)),
        ];
        for (size, written) in stars {
            if written.is_some_and(is_computed)
                && let Some(given) = values.pop()
            {
                let given = self.whole(given, "A format")?;
                *size = Some(match given.ty {
                    Type::Nat => given.code,
                    _ => call("format_size", [given.code]),
                });
            }
        }
        let value = match (directive.kind, &value.ty) {
            ('c', Type::Any) => return self.misfit("`%c`", &value.ty),
            ('d' | 'i' | 'u', Type::Any) => self.with_number(value, "`%`", &mut |_, it| {
                Ok(match it.ty {
                    Type::Float | Type::Mixed => {
                        Value::new(call("big_from_float", [it.code]), Type::Big)
                    }
                    _ => it,
                })
            })?,
            ('s' | 'r', _) => self.with_conversion(value, Some(directive.kind))?,
            ('c', Type::Text) => value,
            ('c', _) => string(call(
                "show",
                [call("chr", [self.whole(value, "`%c`")?.code])],
            )),
            ('d' | 'i' | 'u', Type::Float | Type::Mixed) => {
                Value::new(call("big_from_float", [value.code]), Type::Big)
            }
            _ => self.number(value, "`%`")?,
        };
        self.formatted(value, spec)
    }
}
