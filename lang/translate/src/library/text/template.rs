//! Texts with values in them: f-strings, JavaScript's templates, `str.format` and `format`.

use super::format::SpecPart;
use super::{shown, string};
use crate::ast::{BinaryOp, Call, Expr, ExprKind, Part};
use crate::code::{self, Line, Piece};
use crate::emit::{Outcome, Translator, Value};
use crate::types::{Sequence, Type};

/// A part of the text that `str.format` is called on.
enum Field {
    Text(String),
    Value {
        /// A position, or a keyword.
        name: String,
        conversion: Option<char>,
        format: Vec<Field>,
    },
}

/// Reads fields, and numbers those without a name from `next` on.
fn fields(mut rest: &str, next: &mut usize, is_nested: bool) -> Option<Vec<Field>> {
    let mut found = Vec::new();
    while let Some(start) = rest.find(['{', '}']) {
        sno_budget::checkpoint();
        let (before, brace) = rest.split_at(start);
        found.push(Field::Text(before.to_owned()));
        if brace.starts_with("{{") || brace.starts_with("}}") {
            found.push(Field::Text(brace[..1].to_owned()));
            rest = &brace[2..];
            continue;
        }
        let inside = brace.strip_prefix('{')?;
        let mut depth = 1;
        let end = inside.find(|c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            depth == 0
        })?;
        rest = &inside[end + 1..];
        let (head, format) = inside[..end]
            .split_once(':')
            .unwrap_or((&inside[..end], ""));
        let (name, conversion) = match head.split_once('!') {
            Some((name, conversion)) => (name, Some(conversion.parse().ok()?)),
            None => (head, None),
        };
        if is_nested && !format.is_empty() {
            return None;
        }
        let mut name = name.to_owned();
        if name.is_empty() {
            name = next.to_string();
            *next += 1;
        }
        found.push(Field::Value {
            name,
            conversion,
            format: fields(format, next, true)?,
        });
    }
    found.push(Field::Text(rest.to_owned()));
    Some(found)
}

fn names(fields: &[Field]) -> Vec<&str> {
    let mut found = Vec::new();
    for field in fields {
        if let Field::Value { name, format, .. } = field {
            found.push(name.as_str());
            found.extend(names(format));
        }
    }
    found
}

/// What `str.format` is given.
struct Arguments {
    named: Vec<(String, Value)>,
    /// A list that is spread after the other positions, and the first that it fills.
    spread: Option<(usize, Value)>,
}

impl Translator<'_> {
    pub fn template(&mut self, parts: &[Part]) -> Outcome {
        let mut pieces = Vec::new();
        for part in parts {
            pieces.push(match part {
                Part::Text(text) => shown(self.text_literal(text)?.code),
                Part::Value {
                    value,
                    conversion,
                    format,
                } => {
                    let value = self.maybe_missing(value);
                    let value = self.with_conversion(value, *conversion)?;
                    let parts = self.spec_parts(format)?;
                    let spec = self.spec(parts)?;
                    shown(self.formatted(value, spec)?)
                }
            });
        }
        Ok(string(code::template(pieces)))
    }

    fn spec_parts(&mut self, format: &[Part]) -> Outcome<Vec<SpecPart>> {
        let mut parts = Vec::new();
        for part in format {
            parts.push(match part {
                Part::Text(text) => SpecPart::Text(text.clone()),
                Part::Value {
                    value,
                    conversion: None,
                    format,
                } if format.is_empty() => self.spec_part(value),
                Part::Value { .. } => return self.refuse_format(),
            });
        }
        Ok(parts)
    }

    fn spec_part(&mut self, expr: &Expr) -> SpecPart {
        match self.constant_text(expr) {
            Some(text) => SpecPart::Text(text),
            None => SpecPart::Value(self.expr(expr)),
        }
    }

    /// Python's `format(value, spec)`.
    pub fn format_function(&mut self, call: &Call) -> Outcome {
        let ([value], [spec]) = self.arguments(call, "format", ["value"], ["format_spec"])?;
        let value = self.expr(value);
        let mut parts = Vec::new();
        if let Some(spec) = spec {
            self.push_spec_parts(spec, &mut parts)?;
        }
        let spec = self.spec(parts)?;
        self.formatted(value, spec).map(string)
    }

    /// A format may be put together, as `"0" + str(width) + "b"` is.
    fn push_spec_parts(&mut self, spec: &Expr, parts: &mut Vec<SpecPart>) -> Outcome<()> {
        match &spec.kind {
            ExprKind::Template(inner) => parts.extend(self.spec_parts(inner)?),
            ExprKind::Binary(BinaryOp::Add, left, right) => {
                self.push_spec_parts(left, parts)?;
                self.push_spec_parts(right, parts)?;
            }
            ExprKind::Call(call) if call.callee.is_global("str") && call.args.len() == 1 => {
                parts.push(self.spec_part(&call.args[0]));
            }
            _ => parts.push(self.spec_part(spec)),
        }
        Ok(())
    }

    /// Python's `text.format(...)`.
    pub fn format_method(&mut self, receiver: &Value, call: &Call) -> Outcome {
        let source = match (receiver.code.as_text(), &call.callee.kind) {
            (Some(known), _) => Some(known.to_owned()),
            (None, ExprKind::Attribute(whole, _)) => self.constant_text(whole),
            _ => None,
        };
        let Some(fields) = source.and_then(|source| fields(&source, &mut 0, false)) else {
            return self.refuse_format();
        };
        let mut lines = Vec::new();
        let arguments = self.format_arguments(call, &names(&fields), &mut lines)?;
        let mut pieces = Vec::new();
        for part in self.filled(&fields, &arguments)? {
            pieces.push(match part {
                SpecPart::Text(text) => Piece::Plain(text),
                SpecPart::Value(value) => shown(self.text_of(value)?),
            });
        }
        Ok(string(code::block(lines, code::template(pieces))))
    }

    fn format_arguments(
        &mut self,
        call: &Call,
        used: &[&str],
        lines: &mut Vec<Line>,
    ) -> Outcome<Arguments> {
        let mut given: Vec<(String, &Expr)> = Vec::new();
        let positions = call.args.iter().enumerate();
        given.extend(positions.map(|(position, arg)| (position.to_string(), arg)));
        given.extend(call.keywords.iter().map(|it| (it.0.to_string(), &it.1)));
        let is_in_order = given.iter().map(|it| &it.0).eq(used);
        let (mut named, mut spread) = (Vec::new(), None);
        for (position, (name, arg)) in given.into_iter().enumerate() {
            if let ExprKind::Spread(list) = &arg.kind
                && position + 1 == call.args.len()
            {
                let list = self.operand(list)?;
                if list.ty.is_sequence(Sequence::Iterator) {
                    return self.refuse_format();
                }
                let code = self.named(list.code, "values", lines);
                spread = Some((position, Value::new(code, list.ty)));
                continue;
            }
            let mut value = self.expr(arg);
            if !is_in_order {
                value.code = self.named(value.code, "value", lines);
            }
            named.push((name, value));
        }
        Ok(Arguments { named, spread })
    }

    /// The fields with their values. Those that have a format are text by then.
    fn filled(&mut self, fields: &[Field], arguments: &Arguments) -> Outcome<Vec<SpecPart>> {
        let mut parts = Vec::new();
        for field in fields {
            parts.push(match field {
                Field::Text(text) => SpecPart::Text(text.clone()),
                Field::Value {
                    name,
                    conversion,
                    format,
                } => {
                    let value = self.argument_named(name, arguments)?;
                    let mut value = self.with_conversion(value, *conversion)?;
                    if !matches!(&format[..], [Field::Text(text)] if text.is_empty()) {
                        let inner = self.filled(format, arguments)?;
                        let spec = self.spec(inner)?;
                        value = string(self.formatted(value, spec)?);
                    }
                    SpecPart::Value(value)
                }
            });
        }
        Ok(parts)
    }

    fn argument_named(&mut self, name: &str, arguments: &Arguments) -> Outcome {
        if let Some((_, value)) = arguments.named.iter().find(|it| it.0 == name) {
            return Ok(value.clone());
        }
        let (Some((first, list)), Ok(position)) = (&arguments.spread, name.parse::<u16>()) else {
            return self.refuse_format();
        };
        let position = code::int(i64::from(position) - *first as i64);
        self.item(list.clone(), Value::new(position, Type::Nat), false)
    }
}
