//! One value in one of Python's formats. Ours have the same notation, but no computed parts.

use sno_syntax::ast::Format;

use super::{in_format, shown, string};
use crate::code::{self, Code, Op, binary, call, int, text};
use crate::emit::{Outcome, Translator, Value};
use crate::types::Type;

/// Fills that cannot be read as the start of an expression.
const PLAIN_FILLS: &str = " *-.=#0~+";

/// A format, and those of its parts that are computed.
#[derive(Clone, Default)]
pub(super) struct Spec {
    pub format: Format,
    pub fill: Option<Code>,
    pub width: Option<Code>,
    /// The `-` of a negative width is read as a number's sign.
    pub is_width_signed: bool,
    pub precision: Option<Code>,
}

/// A part of what follows the `:`.
pub(super) enum SpecPart {
    Text(String),
    Value(Value),
}

/// The text of a format, as `${value:...}` takes it.
fn written(format: Format) -> String {
    let mut text = String::new();
    text.extend([format.fill, format.align, format.sign].iter().flatten());
    if format.alternate {
        text.push('#');
    }
    if format.zero {
        text.push('0');
    }
    if format.width > 0 {
        text += &format.width.to_string();
    }
    text.extend(format.grouping);
    if let Some(precision) = format.precision {
        text += &format!(".{precision}");
    }
    text.extend(format.kind.filter(|kind| !"sd".contains(*kind)));
    // A name after the `:` could make it a cons.
    if text.starts_with(|c: char| c.is_alphabetic() || c == '_') {
        text.insert(0, '-');
    }
    text
}

impl Spec {
    /// Writes a value with `write`, and pads it by a helper where our formats cannot.
    fn padded(self, is_number: bool, write: impl FnOnce(&str) -> Code) -> Code {
        let format = self.format;
        let has_plain_fill = format.fill.is_none_or(|fill| PLAIN_FILLS.contains(fill));
        if self.width.is_none() && self.fill.is_none() && has_plain_fill {
            return write(&written(format));
        }
        let bare = write(&written(Format {
            fill: None,
            align: None,
            zero: false,
            width: 0,
            ..format
        }));
        self.pad(bare, is_number)
    }

    fn pad(self, bare: Code, is_number: bool) -> Code {
        let (fill, align) = self.format.padding(is_number);
        let fill = self.fill.unwrap_or_else(|| text(&fill.to_string()));
        let mut width = self.width.unwrap_or_else(|| int(self.format.width.into()));
        if is_number && self.is_width_signed {
            width = call("abs", [width]);
        }
        if width.as_int() == Some(0) {
            return bare;
        }
        padded(bare, width, fill, align)
    }
}

/// A text in a width, with an alignment of a format.
pub(crate) fn padded(bare: Code, width: Code, fill: Code, align: char) -> Code {
    match (align, fill.as_text()) {
        ('<', Some(" ")) => call("pad_right", [width, bare]),
        ('>', Some(" ")) => call("pad_left", [width, bare]),
        ('<', _) => call("pad_end", [bare, width, fill]),
        ('>', _) => call("pad_start", [bare, width, fill]),
        ('^', _) => call("pad_around", [bare, width, fill]),
        _ => call("pad_after_sign", [bare, width, fill]),
    }
}

impl Translator<'_> {
    pub(super) fn refuse_format<T>(&self) -> Outcome<T> {
        self.refuse(
            "This format has no translation",
            "Write `${value:>8.2f}` with a fixed format, or use `pad_left`, `pad_right` and `fixed`.",
        )
    }

    pub(super) fn spec(&mut self, parts: Vec<SpecPart>) -> Outcome<Spec> {
        let (mut spec, mut source) = (Spec::default(), String::new());
        for part in parts {
            let value = match part {
                SpecPart::Text(text) => {
                    source += &text;
                    continue;
                }
                SpecPart::Value(value) => self.present(value)?,
            };
            // A computed part is read as the shortest text of its kind.
            match (value.code.as_text(), value.code.as_int(), &value.ty) {
                (Some(known), ..) => source += known,
                (_, Some(known), _) => source += &known.to_string(),
                (_, _, Type::Text) if source.is_empty() => {
                    spec.fill = Some(value.code);
                    source.push('*');
                }
                (_, _, ty) if ty.is_whole() => {
                    let size = self.whole(value, "A format")?;
                    let earlier = if source.ends_with('.') {
                        spec.precision.replace(size.code)
                    } else {
                        spec.is_width_signed = size.ty != Type::Nat;
                        spec.width.replace(size.code)
                    };
                    if earlier.is_some() {
                        return self.refuse_format();
                    }
                    source.push('1');
                }
                _ => return self.refuse_format(),
            }
        }
        let Some(format) = Format::parse(&source) else {
            return self.refuse_format();
        };
        if spec.fill.is_some() && format.fill != Some('*')
            || spec.width.is_some() && format.width != 1
            || spec.precision.is_some() && format.precision != Some(1)
        {
            return self.refuse_format();
        }
        Ok(Spec { format, ..spec })
    }

    /// The text of a value after `!r` or `!s`, or else the value.
    pub(super) fn with_conversion(&mut self, value: Value, conversion: Option<char>) -> Outcome {
        match conversion {
            None => Ok(value),
            Some('s') => self.text_of(value).map(string),
            Some('r') => self.repr_of(value).map(string),
            Some(_) => self.refuse_format(),
        }
    }

    /// Python's `format(value, spec)`.
    pub(super) fn formatted(&mut self, value: Value, spec: Spec) -> Outcome<Code> {
        let format = spec.format;
        if format == Format::default() {
            return self.text_of(value);
        }
        let is_padded_apart = spec.width.is_some() || spec.fill.is_some();
        let pads_inside = format.padding(true).1 == '=';
        if format.fault().is_some()
            || is_padded_apart && pads_inside && (format.alternate || format.grouping.is_some())
        {
            return self.refuse_format();
        }
        let value = self.present(value)?;
        if value.ty == Type::Any && !format.needs_number() {
            let mut rule = |this: &mut Self, it| this.formatted(it, spec.clone()).map(string);
            return Ok(self.with_scalar(value, "A format", &mut rule)?.code);
        }
        if value.ty == Type::Text {
            return self.formatted_text(value.code, spec);
        }
        let value = self.number(value, "A format")?;
        let number = match &value.ty {
            _ if format.kind == Some('s') => return self.refuse_format(),
            _ if format.is_fraction() => self.float(value, "A format")?,
            // Python has no whole formats for a float.
            Type::Float | Type::Mixed if format.is_whole() => self.whole(value, "A format")?.code,
            Type::Float if format.precision.is_none() => {
                return self.formatted_shortest(value, spec);
            }
            Type::Float | Type::Mixed if format.precision.is_some() => value.code,
            ty if ty.is_whole() && format.precision.is_none() => value.code,
            ty => return self.misfit("This format", ty),
        };
        let Some(precision) = spec.precision.clone() else {
            return Ok(spec.padded(true, |format| in_format(number, format)));
        };
        let has_marks = format.sign.is_some() || format.alternate || format.grouping.is_some();
        if format.kind != Some('f') || has_marks {
            return self.refuse_format();
        }
        Ok(spec.pad(call("fixed", [precision, number]), true))
    }

    fn formatted_text(&self, mut value: Code, mut spec: Spec) -> Outcome<Code> {
        if spec.format.needs_number() {
            return self.refuse_format();
        }
        if let Some(precision) = spec.precision.take() {
            value = call("str_slice", [value, int(0), precision]);
            spec.format.precision = None;
        }
        Ok(spec.padded(false, |format| match format {
            "" => value,
            _ => in_format(value, format),
        }))
    }

    /// A float with neither a kind nor a precision has the digits and the exponent of its `repr`.
    fn formatted_shortest(&mut self, value: Value, spec: Spec) -> Outcome<Code> {
        let format = spec.format;
        if format.alternate || format.grouping.is_some() && format.padding(true).1 == '=' {
            return self.refuse_format();
        }
        if format.sign.is_none() && format.grouping.is_none() {
            return Ok(spec.pad(self.repr_of(value)?, true));
        }
        let bare = self.with_named(value, |this, value| {
            let marks = Format {
                sign: format.sign,
                grouping: format.grouping,
                ..Format::default()
            };
            let mut unusual = this.repr_of(value.clone())?;
            if let Some(sign) = format.sign.filter(|sign| *sign != '-') {
                let is_negative = binary(Op::Less, value.code.clone(), code::float(0.0));
                let sign = code::conditional(is_negative, text(""), text(&sign.to_string()));
                unusual = code::template(vec![shown(sign), shown(unusual)]);
            }
            let is_usual = call("needs_no_exponent", [value.code.clone()]);
            let usual = in_format(value.code, &written(marks));
            Ok(string(code::conditional(is_usual, usual, unusual)))
        })?;
        Ok(spec.pad(bare.code, true))
    }
}
