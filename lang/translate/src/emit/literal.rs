//! The literals of lists, tuples, sets and dictionaries.

use super::Items;
use super::{Outcome, Translator, Value};
use crate::ast::{Expr, ExprKind};
use crate::code::{self, Node, Op, binary, call};
use crate::types::{Class, Mapping, Mark, Sequence, Type, common};

impl Translator<'_> {
    /// Elements, among which some may be spread.
    pub fn elements(&mut self, elements: &[Expr]) -> Outcome<Items> {
        let mut parts = Vec::new();
        let (mut item, mut is_unordered) = (Type::Never, false);
        for element in elements {
            let (value, is_spread) = match &element.kind {
                ExprKind::Spread(inner) => {
                    let whole = self.expr(inner);
                    let items = self.items(whole, "Spreading")?;
                    is_unordered |= items.is_unordered;
                    (Value::new(items.code, items.item), true)
                }
                _ => (self.expr(element), false),
            };
            self.check_storable(&value.ty)?;
            item = self.classes.join(&item, &value.ty.widened());
            parts.push((value, is_spread));
        }
        let (mut runs, mut single) = (Vec::new(), Vec::new());
        for (value, is_spread) in parts {
            if !is_spread {
                single.push(self.convert(value, &item));
                continue;
            }
            if !single.is_empty() {
                runs.push(code::list(std::mem::take(&mut single)));
            }
            runs.push(self.convert_each(value.code, &value.ty, &item));
        }
        let last = if single.is_empty() { runs.pop() } else { None };
        let last = last.unwrap_or_else(|| code::list(single));
        let code = runs
            .into_iter()
            .rfold(last, |rest, run| binary(Op::Concat, run, rest));
        Ok(Items {
            code,
            item,
            is_unordered,
        })
    }

    pub(super) fn list_literal(&mut self, elements: &[Expr]) -> Outcome {
        if !self.is_python() {
            return self.array_literal(elements);
        }
        let items = self.elements(elements)?;
        Ok(self.new_list(Sequence::List, items))
    }

    pub(super) fn tuple_literal(&mut self, elements: &[Expr]) -> Outcome {
        let class = self.class();
        let has_spread = elements
            .iter()
            .any(|it| matches!(it.kind, ExprKind::Spread(_)));
        if has_spread
            || !(2..=sno_syntax::MAX_TUPLE).contains(&elements.len())
            || self.classes.has(class, Mark::Open)
        {
            let items = self.elements(elements)?;
            return Ok(self.new_list(Sequence::Tuple, items));
        }
        let parts: Vec<Value> = elements.iter().map(|it| self.expr(it)).collect();
        let ty = Type::Tuple(class, parts.iter().map(|it| it.ty.clone()).collect());
        Ok(Value::new(
            code::tuple(parts.into_iter().map(|it| it.code).collect()),
            ty,
        ))
    }

    pub(super) fn set_literal(&mut self, elements: &[Expr]) -> Outcome {
        let items = self.elements(elements)?;
        self.new_set(items)
    }

    pub fn dict_literal(&mut self, entries: &[(Option<Expr>, Expr)]) -> Outcome {
        let class = self.class();
        let mut parts = Vec::new();
        for (key, value) in entries {
            let key = match key {
                Some(key) if self.is_python() => Some(self.expr(key)),
                Some(key) => {
                    let key = self.expr(key);
                    Some(self.property_key(key)?)
                }
                None => None,
            };
            parts.push((key, self.expr(value)));
        }
        // Its values decide whether it is a record.
        if parts.iter().any(|it| it.1.ty == Type::Never) {
            return Err(super::Stop::Pending);
        }
        if !self.classes.has(class, Mark::Open)
            && let Some(record) = self.record(class, &parts)
        {
            return Ok(record);
        }
        if !self.classes.has(class, Mark::Open)
            && let Some(record) = self.updated_record(class, &parts)
        {
            return Ok(record);
        }
        let mut runs: Vec<Value> = Vec::new();
        for run in parts.chunk_by(|a, b| a.0.is_some() && b.0.is_some()) {
            if let [(None, spread)] = run {
                let spread = self.present(spread.clone())?;
                let spread = self.opened(spread);
                let Type::Dict(dict) = &spread.ty else {
                    return self.misfit("Spreading", &spread.ty);
                };
                if matches!(dict.kind, Mapping::Map | Mapping::Set) {
                    return self.misfit("Spreading into an object", &spread.ty);
                }
                self.check_keys(dict)?;
                let ty =
                    Type::plain_dict(Mapping::Plain, (*dict.key).clone(), (*dict.value).clone());
                runs.push(Value::new(spread.code, ty));
                continue;
            }
            let (keys, key) = self.join_all(run.iter().flat_map(|it| it.0.clone()).collect());
            let (values, value) = self.join_all(run.iter().map(|it| it.1.clone()).collect());
            self.check_equality(&key)?;
            let pairs = keys
                .into_iter()
                .zip(values)
                .map(|(key, value)| code::tuple(vec![key, value]));
            let code = call("dict_from_list", [code::list(pairs.collect())]);
            runs.push(Value::new(
                code,
                Type::plain_dict(Mapping::Plain, key, value),
            ));
        }
        let (codes, ty) = self.join_all(runs);
        match codes
            .into_iter()
            .reduce(|all, more| call("dict_merge", [all, more]))
        {
            Some(code) => Ok(self.adopt(code, ty)),
            None => Ok(self.adopt(
                code::library("dict_empty"),
                Type::plain_dict(Mapping::Plain, Type::Never, Type::Never),
            )),
        }
    }

    /// A dictionary whose keys are names is a record, in Python only if its values differ in type.
    fn record(&mut self, class: Class, entries: &[(Option<Value>, Value)]) -> Option<Value> {
        let (mut fields, mut types) = (Vec::new(), Vec::new());
        for (key, value) in entries {
            let name: std::rc::Rc<str> = key
                .as_ref()?
                .code
                .as_text()
                .filter(|it| is_field_name(it))?
                .into();
            if types.iter().any(|(earlier, _)| *earlier == name) {
                return None;
            }
            fields.push((name.clone(), value.code.clone()));
            types.push((name, value.ty.widened()));
        }
        let all = types
            .iter()
            .fold(Type::Never, |all, field| common(&all, &field.1));
        if fields.is_empty()
            || self.is_python() && !matches!(all, Type::Any | Type::Mixed | Type::Maybe(..))
        {
            return None;
        }
        if !self.claim_field_order(fields.iter().map(|it| it.0.clone()).collect()) {
            return None;
        }
        Some(Value::new(
            Node::Record(None, fields).into(),
            Type::Record(class, types.into()),
        ))
    }

    /// A record with one more field, if it is better kept than made a dictionary of `Any`.
    pub(super) fn with_new_field(
        &mut self,
        whole: &Value,
        key: &Value,
        value: &Value,
    ) -> Option<Value> {
        let Type::Record(class, fields) = &whole.ty else {
            return None;
        };
        let all = fields
            .iter()
            .fold(value.ty.clone(), |all, it| common(&all, &it.1));
        if all != Type::Any || self.classes.has(*class, Mark::Open) {
            return None;
        }
        let mut lines = Vec::new();
        let name = |field: &(std::rc::Rc<str>, Type)| Value::new(code::text(&field.0), Type::Text);
        let keys = fields.iter().map(name).chain([key.clone()]).map(Some);
        let values = self.take_apart(whole.clone(), &mut lines);
        let entries: Vec<_> = keys
            .zip(values.into_iter().chain([value.clone()]))
            .collect();
        let record = self.record(*class, &entries)?;
        Some(Value::new(code::block(lines, record.code), record.ty))
    }
}

pub(crate) fn is_field_name(name: &str) -> bool {
    let tokens = sno_syntax::lex(name).tokens;
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_word
        && tokens[0].kind == sno_syntax::token::Kind::Lower
        && !["fst", "snd", "_"].contains(&name)
}
