//! The exact text of a value in its own language.

use super::{Rare, between, plain, shown};
use crate::code::{self, Code, Node, Piece, call, lambda, text};
use crate::emit::{Outcome, Translator, Value};
use crate::types::{Dict, List, Mapping, Sequence, Type};

/// Gives the text of a value.
type Writer<'a, 'p> = &'a dyn Fn(&mut Translator<'p>, Value) -> Outcome<Code>;

impl<'p> Translator<'p> {
    /// Python's `str`, and JavaScript's `String`.
    pub fn text_of(&mut self, value: Value) -> Outcome<Code> {
        match &value.ty {
            Type::Text => Ok(value.code),
            Type::Nat | Type::Int | Type::Big => Ok(match value.code.as_int() {
                Some(known) => text(&known.to_string()),
                None => call("show", [value.code]),
            }),
            Type::None(absent) => Ok(code::after(value.code, text(self.absent_name(*absent)?))),
            Type::Maybe(absent, held) => {
                let missing = self.absent_name(*absent)?;
                self.text_or(missing, value.code, held, &Self::text_of)
            }
            Type::Any => {
                if self.is_python() && self.may_be_collection(&value) {
                    self.check_characters("`str`", Rare::Unprintable)?;
                }
                self.text_of_any(value, false)
            }
            _ if self.is_python() => self.repr_of(value),
            _ => self.javascript_text(value),
        }
    }

    /// Python's `repr`.
    pub fn repr_of(&mut self, value: Value) -> Outcome<Code> {
        let Value { code, ty } = value;
        match &ty {
            Type::Nat | Type::Int | Type::Big | Type::None(_) => self.text_of(Value::new(code, ty)),
            Type::Bool => Ok(match code.as_bool() {
                Some(known) => text(if known { "True" } else { "False" }),
                None => code::conditional(code, text("True"), text("False")),
            }),
            Type::Float => Ok(match code.node() {
                Node::Float(known) if (1e-4..1e16).contains(&known.abs()) => call("show", [code]),
                _ => call("float_text", [code]),
            }),
            Type::Text => {
                self.check_characters("`repr`", Rare::Unprintable)?;
                let is_plain = |c: char| c.is_ascii_alphanumeric() || " _-.,".contains(c);
                Ok(match code.as_text() {
                    Some(known) if known.chars().all(is_plain) => between("'", code, "'"),
                    _ => call("in_quotes", [code]),
                })
            }
            Type::Maybe(_, held) => self.text_or("None", code, held, &Self::repr_of),
            Type::List(list) => self.python_list_text(code, list),
            Type::Tuple(..) | Type::Record(..) => self.python_parts_text(Value::new(code, ty)),
            Type::Dict(dict) => self.python_dict_text(code, dict),
            Type::Set(..) => self.refuse_set_order(),
            Type::Any => {
                self.check_characters("`repr`", Rare::Unprintable)?;
                self.text_of_any(Value::new(code, ty), true)
            }
            _ => self.misfit("The text", &ty),
        }
    }

    fn text_or(
        &mut self,
        missing: &str,
        maybe: Code,
        held: &Type,
        write: Writer<'_, 'p>,
    ) -> Outcome<Code> {
        let item = self.local("x");
        let inner = write(self, Value::new(item.clone(), held.clone()))?;
        if inner == item || inner == call("show", [item.clone()]) {
            return Ok(call("show_or", [text(missing), maybe]));
        }
        let written = call("map_maybe", [lambda(vec![item], inner), maybe]);
        Ok(call("from_maybe", [text(missing), written]))
    }

    /// The text of each element of a linked list.
    fn texts(&mut self, list: Code, item: &Type, write: Writer<'_, 'p>) -> Outcome<Code> {
        if *item == Type::Never {
            return Ok(list);
        }
        let element = self.local("x");
        let inner = write(self, Value::new(element.clone(), item.clone()))?;
        if inner == element {
            return Ok(list);
        }
        Ok(call("map", [lambda(vec![element], inner), list]))
    }

    fn python_list_text(&mut self, code: Code, list: &List) -> Outcome<Code> {
        if list.is_unordered {
            return self.refuse_set_order();
        }
        let texts = self.texts(self.linked(code, list), &list.item, &Self::repr_of)?;
        match list.kind {
            Sequence::List => Ok(between("[", call("str_join", [text(", "), texts]), "]")),
            Sequence::Tuple => Ok(call("tuple_text", [texts])),
            _ => self.misfit("The text", &Type::List(list.clone())),
        }
    }

    fn python_parts_text(&mut self, whole: Value) -> Outcome<Code> {
        let (labels, open, close) = match &whole.ty {
            Type::Record(_, fields) => {
                let labels = fields.iter().map(|field| format!("'{}': ", field.0));
                (labels.collect(), "{", "}")
            }
            ty => (vec![String::new(); ty.parts().len()], "(", ")"),
        };
        let (mut lines, mut pieces) = (Vec::new(), Vec::new());
        for (part, label) in self.take_apart(whole, &mut lines).into_iter().zip(labels) {
            let before = if pieces.is_empty() { open } else { ", " };
            pieces.push(Piece::Plain(format!("{before}{label}")));
            pieces.push(shown(self.repr_of(part)?));
        }
        pieces.push(plain(close));
        Ok(code::block(lines, code::template(pieces)))
    }

    fn python_dict_text(&mut self, code: Code, dict: &Dict) -> Outcome<Code> {
        // An `OrderedDict` has the type of a `dict`, and another text.
        if dict.kind != Mapping::Plain || self.literals.globals.contains("collections.OrderedDict")
        {
            return self.refuse(
                "The text of a dictionary from `collections` has no translation",
                "Write its `dict_items` with `map` and `str_join`.",
            );
        }
        if *dict.key == Type::Never {
            return Ok(code::after(code, text("{}")));
        }
        let (key, value) = (self.local("key"), self.local("value"));
        let entry = code::template(vec![
            shown(self.repr_of(Value::new(key.clone(), (*dict.key).clone()))?),
            plain(": "),
            shown(self.repr_of(Value::new(value.clone(), (*dict.value).clone()))?),
        ]);
        let clause = (
            Some(code::tuple(vec![key, value])),
            call("dict_items", [code]),
        );
        let entries = Node::Comprehension(entry, vec![clause]).into();
        Ok(between("{", call("str_join", [text(", "), entries]), "}"))
    }

    fn javascript_text(&mut self, value: Value) -> Outcome<Code> {
        let name = match &value.ty {
            Type::Bool => return Ok(call("show", [value.code])),
            Type::Float | Type::Mixed => return Ok(call("number_text", [value.code])),
            Type::List(list) if list.kind == Sequence::Iterator => {
                return self.misfit("The text", &value.ty);
            }
            Type::List(_) | Type::Tuple(..) => return self.javascript_join(value, text(",")),
            Type::Dict(dict) if dict.kind == Mapping::Map => "[object Map]",
            Type::Dict(dict) if dict.kind == Mapping::Set => "[object Set]",
            Type::Set(..) => "[object Set]",
            Type::Record(_, fields) if fields.iter().any(|it| is_conversion(&it.0)) => {
                return self.misfit("The text", &value.ty);
            }
            Type::Dict(_) | Type::Record(..) => "[object Object]",
            _ => return self.misfit("The text", &value.ty),
        };
        Ok(code::after(value.code, text(name)))
    }

    /// JavaScript's `array.join(separator)`.
    pub fn javascript_join(&mut self, array: Value, separator: Code) -> Outcome<Code> {
        let mut lines = Vec::new();
        let texts = match &array.ty {
            Type::Tuple(..) => {
                let parts = self.take_apart(array, &mut lines).into_iter();
                let texts = parts.map(|part| self.joined_text(part));
                code::list(texts.collect::<Outcome<_>>()?)
            }
            Type::List(list) => {
                let linked = self.linked(array.code.clone(), list);
                self.texts(linked, &list.item, &Self::joined_text)?
            }
            _ => return self.misfit("`join`", &array.ty),
        };
        Ok(code::block(lines, joined(separator, texts)))
    }

    /// In a joined array, `null` and `undefined` are empty.
    fn joined_text(&mut self, value: Value) -> Outcome<Code> {
        match &value.ty {
            Type::None(_) => Ok(code::after(value.code, text(""))),
            Type::Maybe(_, held) => self.text_or("", value.code, held, &Self::text_of),
            Type::Any => {
                let result = self.with_named(value, |this, value| {
                    let is_absent = this.is_absent(value.clone(), None)?;
                    let written = code::conditional(is_absent, text(""), this.text_of(value)?);
                    Ok(super::string(written))
                })?;
                Ok(result.code)
            }
            _ => self.text_of(value),
        }
    }
}

fn is_conversion(field: &str) -> bool {
    ["toString", "valueOf"].contains(&field)
}

/// `str_join`, without taking a string apart only to reverse it.
pub(crate) fn joined(separator: Code, texts: Code) -> Code {
    if separator.as_text() == Some("")
        && let Some([reversed]) = texts.as_call("reverse")
        && let Some([whole, by]) = reversed.as_call("str_split")
        && by.as_text() == Some("")
    {
        return call("str_reverse", [whole.clone()]);
    }
    call("str_join", [separator, texts])
}
