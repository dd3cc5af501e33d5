//! The methods of a match of Python's `re`.

use crate::ast::Call;
use crate::code::{self, Code, int, text};
use crate::emit::{Items, Outcome, Translator, Value};
use crate::library::text::pattern::{Shape, field};
use crate::types::{Mapping, Sequence, Type};

impl Translator<'_> {
    pub(super) fn match_method(
        &mut self,
        found: Code,
        shape: &Shape,
        name: &str,
        given: &Call,
    ) -> Option<Outcome> {
        Some(match name {
            "group" => self.group_method(found, shape, given),
            "groups" => self.groups_method(found, shape, given),
            "groupdict" => self.named_groups(found, shape, given),
            "start" | "end" | "span" => self.match_place(found, name, given),
            _ => return None,
        })
    }

    fn group_method(&mut self, found: Code, shape: &Shape, given: &Call) -> Outcome {
        let keys = self.positional(given, "group", 0..=sno_syntax::MAX_TUPLE)?;
        let mut keys: Vec<Value> = keys.iter().map(|key| self.expr(key)).collect();
        if keys.len() < 2 {
            let key = keys.pop().unwrap_or(Value::new(int(0), Type::Nat));
            return self.group_by_key(found, shape, key);
        }
        let (mut lines, mut codes, mut types) = (Vec::new(), Vec::new(), Vec::new());
        let found = self.named(found, "found", &mut lines);
        for key in keys {
            let group = self.group_by_key(found.clone(), shape, key)?;
            codes.push(group.code);
            types.push(group.ty);
        }
        let code = code::block(lines, code::tuple(codes));
        Ok(self.adopt(code, Type::plain_tuple(types)))
    }

    fn groups_method(&mut self, found: Code, shape: &Shape, given: &Call) -> Outcome {
        self.positional(given, "groups", 0..=0)?;
        let groups = self.groups(found, shape, 1)?;
        Ok(self.new_list(Sequence::Tuple, groups))
    }

    fn named_groups(&mut self, found: Code, shape: &Shape, given: &Call) -> Outcome {
        self.positional(given, "groupdict", 0..=0)?;
        let (mut lines, mut names, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let found = self.named(found, "found", &mut lines);
        for (position, group) in shape.groups.iter().enumerate() {
            if !group.name.is_empty() {
                names.push(text(&group.name));
                values.push(self.group(found.clone(), shape, position + 1)?);
            }
        }
        let (codes, value) = self.join_all(values);
        let pairs = names.into_iter().zip(codes);
        let pairs = pairs.map(|(name, code)| code::tuple(vec![name, code]));
        let entries = Items {
            code: code::block(lines, code::list(pairs.collect())),
            item: Type::plain_tuple([Type::Text, value]),
            is_unordered: false,
        };
        self.new_dict(Mapping::Plain, entries)
    }

    fn match_place(&mut self, found: Code, name: &str, given: &Call) -> Outcome {
        if let [group] = self.positional(given, name, 0..=1)?
            && self.operand(group)?.code.as_int() != Some(0)
        {
            return self.refuse(
                "The position of a group has no translation",
                "Capture the text before the group too, and take its `length`.",
            );
        }
        if name != "span" {
            return Ok(Value::new(field(found, name), Type::Nat));
        }
        let mut lines = Vec::new();
        let found = self.named(found, "found", &mut lines);
        let ends = code::tuple(vec![field(found.clone(), "start"), field(found, "end")]);
        let ty = Type::plain_tuple([Type::Int, Type::Int]);
        Ok(self.adopt(code::block(lines, ends), ty))
    }
}
