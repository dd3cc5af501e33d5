//! The methods of JavaScript's strings.

use crate::ast::{Call, Expr};
use crate::code::{self, Code, Node, Op, binary, call, int, library, text};
use crate::emit::{Outcome, Translator, Value};
use crate::library::text::pattern::Pattern;
use crate::library::text::{Rare, only_char, padded, string};
use crate::types::{Absent, Type};

impl Translator<'_> {
    pub(super) fn javascript_string_method(
        &mut self,
        whole: Code,
        name: &str,
        given: &Call,
    ) -> Option<Outcome> {
        let (code, rare) = match name {
            "toUpperCase" | "toLocaleUpperCase" => (call("upper", [whole]), Rare::Letters),
            "toLowerCase" | "toLocaleLowerCase" => (call("lower", [whole]), Rare::Letters),
            "trim" => (call("str_trim", [whole]), Rare::Blanks),
            "trimStart" | "trimLeft" => (
                call("strip_start", [whole, library("is_space")]),
                Rare::Blanks,
            ),
            "trimEnd" | "trimRight" => (
                call("strip_end", [whole, library("is_space")]),
                Rare::Blanks,
            ),
            _ => return self.string_method_with_arguments(whole, name, given),
        };
        let checked = self.positional(given, name, 0..=0);
        let checked = checked.and_then(|_| self.check_characters(&format!("`{name}`"), rare));
        Some(checked.map(|()| string(code)))
    }

    fn string_method_with_arguments(
        &mut self,
        whole: Code,
        name: &str,
        given: &Call,
    ) -> Option<Outcome> {
        Some(match name {
            "valueOf" => Ok(string(whole)),
            "charAt" | "at" | "charCodeAt" | "codePointAt" => self.character_at(whole, name, given),
            "slice" | "substring" | "substr" => self.part_of_string(whole, name, given),
            "indexOf" | "lastIndexOf" | "includes" | "startsWith" | "endsWith" => {
                self.look_for_part(whole, name, given)
            }
            "padStart" | "padEnd" | "repeat" => self.lengthen(whole, name, given),
            "concat" => self.concat_strings(whole, given),
            "localeCompare" => self.locale_compare(whole, given),
            "split" => self.split_javascript_string(whole, given),
            "replace" | "replaceAll" => self.replace_in_string(whole, name, given),
            "match" | "matchAll" | "search" => self.match_string(whole, name, given),
            _ => return None,
        })
    }

    pub(super) fn optional_position(&mut self, expr: Option<&Expr>) -> Outcome<Option<Value>> {
        expr.map(|it| self.integer(it, "A position")).transpose()
    }

    /// An argument that is made a string, whatever it is.
    pub(super) fn text_argument(&mut self, expr: &Expr) -> Outcome<Code> {
        let value = self.expr(expr);
        self.text_of(value)
    }

    fn character_at(&mut self, whole: Code, name: &str, given: &Call) -> Outcome {
        let ([], [position]) = self.arguments(given, name, [], ["index"])?;
        let position = self.optional_position(position)?;
        let position = position.map_or(int(0), |it| it.code);
        Ok(match (name, position.as_int(), only_char(&whole)) {
            ("charAt", Some(known), _) => string(call(
                "str_slice",
                [whole, position, int(known.saturating_add(1))],
            )),
            ("charAt", ..) => string(call("char_or_empty", [position, whole])),
            ("at", ..) => {
                let found = call("char_from_either_end", [position, whole]);
                self.optional(found, Absent::Undefined, Type::Text)
            }
            (_, Some(0), Some(known)) => {
                Value::new(call("ord", [Node::Char(known).into()]), Type::Nat)
            }
            _ if !self.options.is_lenient => {
                Value::new(call("code_at_index", [position, whole]), Type::Nat)
            }
            ("charCodeAt", ..) => Value::new(call("code_or_nan", [position, whole]), Type::Float),
            _ => {
                let found = call("char_lookup", [position, whole]);
                let found = call("map_maybe", [library("char_code"), found]);
                self.optional(found, Absent::Undefined, Type::Int)
            }
        })
    }

    fn part_of_string(&mut self, whole: Code, name: &str, given: &Call) -> Outcome {
        let ([], [start, end]) = self.arguments(given, name, [], ["start", "end"])?;
        let (start, end) = (self.optional_position(start)?, self.optional_position(end)?);
        let start = start.unwrap_or(Value::new(int(0), Type::Nat));
        let (first, last) = (
            start.code.as_int(),
            end.as_ref().and_then(|it| it.code.as_int()),
        );
        let is_in_order = first == Some(0) || first.zip(last).is_some_and(|(a, b)| a <= b);
        match (name, end) {
            ("substring", None) => {
                let held_inside = Value::new(start.code, Type::Nat);
                self.plain_slice(string(whole), Some(held_inside), None)
            }
            ("slice", end) | (_, end @ None) => self.plain_slice(string(whole), Some(start), end),
            ("substring", Some(end)) if is_in_order => {
                Ok(string(call("str_slice", [whole, start.code, end.code])))
            }
            ("substring", Some(end)) => {
                Ok(string(call("str_between", [whole, start.code, end.code])))
            }
            (_, Some(size)) if first == Some(0) => {
                Ok(string(call("str_slice", [whole, start.code, size.code])))
            }
            (_, Some(size)) => Ok(string(call("str_part", [whole, start.code, size.code]))),
        }
    }

    fn look_for_part(&mut self, whole: Code, name: &str, given: &Call) -> Outcome {
        let ([part], [position]) = self.arguments(given, name, ["search"], ["position"])?;
        let part = self.text_argument(part)?;
        let position = self.optional_position(position)?.map(|it| it.code);
        let is_filled = part.as_text().is_some_and(|known| !known.is_empty());
        let code = match (name, position) {
            ("indexOf", None) => call("str_find", [whole, part, int(0)]),
            ("indexOf", Some(from)) if is_filled => call("str_find", [whole, part, from]),
            ("indexOf", Some(from)) => call("str_find_from", [whole, part, from]),
            ("lastIndexOf", None) => call("str_find_last", [whole, part, int(0)]),
            ("lastIndexOf", Some(from)) => call("str_find_before", [whole, part, from]),
            ("includes", None) => call("str_contains", [whole, part]),
            ("includes", Some(from)) => binary(
                Op::GreaterEq,
                call("str_find_from", [whole, part, from]),
                int(0),
            ),
            ("startsWith", None) => call("str_starts_with", [whole, part]),
            ("startsWith", Some(from)) => call("starts_at", [whole, part, from]),
            (_, None) => call("str_ends_with", [whole, part]),
            (_, Some(end)) => call(
                "str_ends_with",
                [call("str_slice", [whole, int(0), end]), part],
            ),
        };
        let is_position = name.ends_with("Of");
        Ok(Value::new(
            code,
            if is_position { Type::Int } else { Type::Bool },
        ))
    }

    fn lengthen(&mut self, whole: Code, name: &str, given: &Call) -> Outcome {
        let ([size], [fill]) = self.arguments(given, name, ["length"], ["fill"])?;
        let size = self.integer(size, "A length")?.code;
        let fill = fill.map(|it| self.text_argument(it)).transpose()?;
        let fill = fill.unwrap_or_else(|| text(" "));
        Ok(string(match name {
            "padStart" => padded(whole, size, fill, '>'),
            "padEnd" => padded(whole, size, fill, '<'),
            _ => call("str_repeat", [size, whole]),
        }))
    }

    fn concat_strings(&mut self, mut whole: Code, given: &Call) -> Outcome {
        for more in self.positional(given, "concat", 0..=usize::MAX)? {
            whole = binary(Op::Concat, whole, self.text_argument(more)?);
        }
        Ok(string(whole))
    }

    fn locale_compare(&mut self, whole: Code, given: &Call) -> Outcome {
        let ([other], []) = self.arguments(given, "localeCompare", ["other"], [])?;
        self.check_characters("`localeCompare`", Rare::Uncollated)?;
        let keys = [whole, self.text_argument(other)?].map(|it| call("collation_key", [it]));
        Ok(Value::new(call("cmp", keys), Type::Int))
    }

    fn split_javascript_string(&mut self, whole: Code, given: &Call) -> Outcome {
        let ([], [separator, limit]) =
            self.arguments(given, "split", [], ["separator", "limit"])?;
        let separator = separator.map(|it| self.operand(it)).transpose()?;
        let parts = match separator {
            None => self.strings(code::list(vec![whole])),
            Some(separator) => match Pattern::of(&separator) {
                Some(pattern) => self.split_by_regex(whole, pattern)?,
                None => {
                    let separator = self.text_of(separator)?;
                    self.strings(call("str_split", [whole, separator]))
                }
            },
        };
        let Some(limit) = self.optional_position(limit)? else {
            return Ok(parts);
        };
        let limit = match limit.ty {
            Type::Nat => limit.code,
            _ => call("bit_and", [limit.code, int(0xffff_ffff)]),
        };
        let parts = self.items(parts, "`split`")?.code;
        Ok(self.strings(call("take", [limit, parts])))
    }
}
