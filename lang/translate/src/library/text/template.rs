//! Texts with values in them: f-strings, JavaScript's templates, `str.format` and `format`.

use super::format::SpecPart;
use super::percent::texts_around_directives;
use super::{HOLE, shown, string};
use crate::ast::{BinaryOp, Call, Expr, ExprKind, Part};
use crate::code::{self, Line, Piece};
use crate::emit::{Outcome, Stop, Translator, Value};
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

/// The texts around the values of `"..." % values` and of `"...".format(values)`.
pub(crate) fn texts_around_values(filled: &ExprKind) -> Option<Vec<String>> {
    let (format, is_percent) = match filled {
        ExprKind::Binary(BinaryOp::Mod, format, _) => (format, true),
        ExprKind::Call(call) => match &call.callee.kind {
            ExprKind::Attribute(format, name) if &**name == "format" => (format, false),
            _ => return None,
        },
        _ => return None,
    };
    let ExprKind::Text(format) = &format.kind else {
        return None;
    };
    if is_percent {
        return texts_around_directives(format);
    }
    let mut texts = vec![String::new()];
    for field in fields(format, &mut 0, false)? {
        match field {
            Field::Text(text) => texts.last_mut()?.push_str(&text),
            Field::Value { .. } => texts.push(String::new()),
        }
    }
    Some(texts)
}

type FormatRule<'a> = &'a dyn Fn(&mut Translator, &str, Vec<Value>) -> Outcome;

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
        Ok(string(match &pieces[..] {
            // Where `show` would go unsaid, the template is shorter.
            [Piece::Value(only, _)] if only.as_call("show").is_none() => only.clone(),
            _ => code::template(pieces),
        }))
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

    /// Gives `rule` the text of a format, or of each that a conditional chooses from. A `HOLE`
    /// stands for each of the integers that the text is put together from.
    pub(super) fn with_format(&mut self, format: &Expr, rule: FormatRule) -> Outcome {
        if let ExprKind::Conditional(parts) = &format.kind {
            let test = self.test(&parts[0]);
            let yes = self.assuming(&parts[0], true, |this| this.with_format(&parts[1], rule))?;
            let no = self.assuming(&parts[0], false, |this| this.with_format(&parts[2], rule))?;
            return Ok(string(code::conditional(test, yes.code, no.code)));
        }
        let (mut parts, mut source, mut sizes) = (Vec::new(), String::new(), Vec::new());
        self.push_spec_parts(format, &mut parts)?;
        for part in parts {
            match part {
                SpecPart::Text(text) if !text.contains(HOLE) => source += &text,
                SpecPart::Value(size) if size.ty.is_whole() => {
                    source.push(HOLE);
                    sizes.push(size);
                }
                SpecPart::Value(size) if size.ty == Type::Never => return Err(Stop::Pending),
                _ => return self.refuse_format(),
            }
        }
        rule(self, &source, sizes)
    }

    /// Python's `text.format(...)`.
    pub fn format_method(&mut self, call: &Call) -> Outcome {
        let ExprKind::Attribute(format, _) = &call.callee.kind else {
            return self.refuse_format();
        };
        self.with_format(format, &|this, source, sizes| {
            this.filled_format(source, sizes, call)
        })
    }

    fn filled_format(&mut self, source: &str, sizes: Vec<Value>, call: &Call) -> Outcome {
        // A size becomes a field, under a name that no keyword has.
        let size_name = |position: usize| format!("#{position}");
        let mut source = source.to_owned();
        for position in 0..sizes.len() {
            source = source.replacen(HOLE, &format!("{{{}}}", size_name(position)), 1);
        }
        let Some(fields) = fields(&source, &mut 0, false) else {
            return self.refuse_format();
        };
        let (mut used, mut lines) = (names(&fields), Vec::new());
        let (all, count) = (used.len(), sizes.len());
        used.retain(|name| !name.starts_with('#'));
        if all - used.len() != count {
            return self.refuse_format();
        }
        let mut arguments = self.format_arguments(call, &used, &mut lines)?;
        arguments.named.extend((0..count).map(size_name).zip(sizes));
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
