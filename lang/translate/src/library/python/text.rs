//! Python's functions that make text or read it, and the `string` module.

use crate::Integers;
use crate::ast::{Call, Expr, ExprKind};
use crate::code::{self, Code, Node, call, int, library, text};
use crate::emit::{Outcome, Translator, Value};
use crate::library::text::{Rare, in_format, only_char, string};
use crate::types::Type;

const SMALL_LETTERS: &str = "abcdefghijklmnopqrstuvwxyz";
const PUNCTUATION: &str = r##"!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~"##;
const WHITE_SPACE: &str = " \t\n\r\u{b}\u{c}";

/// Held as a `Dict String String`.
const TABLE: &str = "a translation table";

/// A constant of the `string` module.
pub(super) fn string_constant(name: &str) -> Option<String> {
    let letters = format!("{SMALL_LETTERS}{}", SMALL_LETTERS.to_uppercase());
    Some(match name.strip_prefix("string.")? {
        "ascii_lowercase" => SMALL_LETTERS.to_owned(),
        "ascii_uppercase" => SMALL_LETTERS.to_uppercase(),
        "ascii_letters" => letters,
        "digits" => "0123456789".to_owned(),
        "octdigits" => "01234567".to_owned(),
        "hexdigits" => "0123456789abcdefABCDEF".to_owned(),
        "punctuation" => PUNCTUATION.to_owned(),
        "whitespace" => WHITE_SPACE.to_owned(),
        "printable" => format!("0123456789{letters}{PUNCTUATION}{WHITE_SPACE}"),
        _ => return None,
    })
}

impl Translator<'_> {
    pub(in crate::library) fn python_text_constant(&mut self, name: &str) -> Option<Outcome> {
        if let Some(bits) = super::patterns::flag_value(name) {
            return Some(Ok(Value::new(int(bits), Type::Nat)));
        }
        Some(Ok(string(text(&string_constant(name)?))))
    }

    pub(in crate::library) fn python_text_function(
        &mut self,
        name: &str,
        given: &Call,
    ) -> Option<Outcome> {
        if let Some((owner, method)) = name.rsplit_once('.')
            && let Some(constant) = string_constant(owner)
        {
            return Some(self.call_method(string(text(&constant)), method, given));
        }
        if let Some(name) = name.strip_prefix("re.") {
            return self.re_function(name, given);
        }
        Some(match name {
            "str" if given.args.is_empty() && given.keywords.is_empty() => Ok(string(text(""))),
            "str" | "repr" | "chr" | "ord" | "bin" | "hex" | "oct" => {
                self.text_builtin(name, given)
            }
            "format" => self.format_function(given),
            "str.maketrans" => self.make_table(given),
            "string.capwords" => self.capitalize_words(given),
            _ => self.unbound_method(name.strip_prefix("str.")?, given),
        })
    }

    fn text_builtin(&mut self, name: &str, given: &Call) -> Outcome {
        let ([only], []) = self.arguments(given, name, ["object"], [])?;
        if name == "ord" {
            let character = self.string(only, "`ord`")?;
            let code = match only_char(&character) {
                Some(known) => call("ord", [Node::Char(known).into()]),
                None => call("char_code", [character]),
            };
            return Ok(Value::new(code, Type::Nat));
        }
        let value = self.expr(only);
        let format = match name {
            "str" => return self.text_of(value).map(string),
            "repr" => return self.repr_of(value).map(string),
            "chr" => return Ok(string(character(self.whole(value, "`chr`")?.code))),
            "bin" => "#b",
            "oct" => "#o",
            _ => "#x",
        };
        let number = match self.present(value)? {
            big if big.ty == Type::Big => big,
            other => self.whole(other, &format!("`{name}`"))?,
        };
        Ok(string(in_format(number.code, format)))
    }

    /// `str.lower(text)`, which is also what `key=str.lower` calls.
    fn unbound_method(&mut self, name: &str, given: &Call) -> Outcome {
        let mut rest = given.clone();
        if rest.args.is_empty() {
            self.positional(given, name, 1..=1)?;
        }
        let first = rest.args.remove(0);
        let receiver = string(self.string(&first, &format!("`str.{name}`"))?);
        rest.callee.kind = ExprKind::Attribute(Box::new(first), name.into());
        self.call_method(receiver, name, &rest)
    }

    fn capitalize_words(&mut self, given: &Call) -> Outcome {
        let ([whole], []) = self.arguments(given, "capwords", ["s"], [])?;
        self.check_characters("`capwords`", Rare::LettersInWords)?;
        let words = call("words", [self.string(whole, "`capwords`")?]);
        let words = call("map", [library("str_capitalize"), words]);
        Ok(string(call("unwords", [words])))
    }

    /// `int(text)` and `int(text, base)`.
    pub fn int_of_text(&mut self, digits: Code, base: Option<&Expr>) -> Outcome {
        self.check_characters("`int`", Rare::Numerals)?;
        let base = base.map(|it| self.int(it, "A base")).transpose()?;
        let base = base.map_or(int(10), |base| base.code);
        if base.as_int() == Some(0) {
            return self.refuse(
                "`int` with the base 0 has no translation",
                "Look at the prefix with `str_starts_with`, and fold the digits in that base.",
            );
        }
        let is_long = digits.as_text().is_some_and(|known| known.len() > 18);
        let is_wide = is_long || self.options.integers == Integers::Wide;
        // The library reads no `_` between digits.
        let has_underscore = |text: &String| {
            let mut around = text.as_bytes().windows(3);
            around.any(|it| it[0].is_ascii_digit() && it[1] == b'_' && it[2].is_ascii_digit())
        };
        let is_plain = base.as_int() == Some(10)
            && !self.options.is_lenient
            && !self.literals.texts.iter().any(has_underscore);
        Ok(match (is_plain, is_wide) {
            (true, false) => Value::new(call("unwrap", [call("parse_int", [digits])]), Type::Int),
            (true, true) => Value::new(call("unwrap", [call("parse_big", [digits])]), Type::Big),
            (false, false) => Value::new(call("int_in_base", [digits, base]), Type::Int),
            (false, true) => Value::new(call("big_in_base", [digits, base]), Type::Big),
        })
    }

    /// `float(text)`.
    pub fn float_of_text(&mut self, digits: Code) -> Outcome {
        self.check_characters("`float`", Rare::Numerals)?;
        let code = match digits.as_text().and_then(|known| known.trim().parse().ok()) {
            Some(known) => code::float(known),
            None if self.options.is_lenient => call("any_float", [digits]),
            None => call("unwrap", [call("parse_float", [digits])]),
        };
        Ok(Value::new(code, Type::Float))
    }

    /// `str.maketrans`.
    pub(super) fn make_table(&mut self, given: &Call) -> Outcome {
        let args = self.positional(given, "maketrans", 1..=3)?;
        let code = if let [entries] = args {
            let entries = self.operand(entries)?;
            self.table(entries)?
        } else {
            let mut texts = [text(""), text(""), text("")];
            for (text, arg) in texts.iter_mut().zip(args) {
                *text = self.string(arg, "`maketrans`")?;
            }
            call("char_table", texts)
        };
        Ok(Value::new(code, Type::Opaque(TABLE, "".into())))
    }

    pub(super) fn translate_string(&mut self, whole: Code, given: &Call) -> Outcome {
        let ([table], []) = self.arguments(given, "translate", ["table"], [])?;
        let table = self.operand(table)?;
        let table = match &table.ty {
            Type::Opaque(TABLE, _) => table.code,
            // Only `maketrans` takes characters as keys.
            Type::Dict(dict) if dict.key.is_whole() || *dict.key == Type::Never => {
                self.table(table)?
            }
            ty => return self.misfit("`translate`", ty),
        };
        Ok(string(call("str_translate", [whole, table])))
    }

    fn table(&mut self, entries: Value) -> Outcome<Code> {
        let Value { code, ty } = self.opened(entries);
        let Type::Dict(dict) = &ty else {
            return self.misfit("A translation table", &ty);
        };
        self.check_keys(dict)?;
        if *dict.key == Type::Never || *dict.key == Type::Text && *dict.value == Type::Text {
            return Ok(code);
        }
        let (key, value) = (self.local("old"), self.local("new"));
        let entry = code::tuple(vec![
            self.table_text(key.clone(), &dict.key)?,
            self.table_text(value.clone(), &dict.value)?,
        ]);
        let items = call("dict_items", [code]);
        let clause = (Some(code::tuple(vec![key, value])), items);
        let entries = Node::Comprehension(entry, vec![clause]).into();
        Ok(call("dict_from_list", [entries]))
    }

    /// A table holds text, the number of a character, or `None` for no text.
    fn table_text(&mut self, code: Code, ty: &Type) -> Outcome<Code> {
        match ty {
            Type::Text => Ok(code),
            Type::Nat | Type::Int => Ok(character(code)),
            Type::None(_) => Ok(text("")),
            Type::Maybe(_, held) if **held == Type::Text => {
                Ok(call("from_maybe", [text(""), code]))
            }
            _ => self.misfit("A translation table", ty),
        }
    }
}

fn character(number: Code) -> Code {
    call("show", [call("chr", [number])])
}
