//! Values that depend on the inputs, and merging two of them after a branch.

use std::collections::BTreeMap;
use std::rc::Rc;

use sno_types::{DataId, Def, DefId, Function, Label, LocalId, TraitId};

use super::{Outcome, Runner, unsupported};
use crate::logic::{Truth, Word};

pub const NIL: u32 = 0;
pub const CONS: u32 = 1;

#[derive(Clone)]
pub enum Value<'p> {
    Int(Word),
    Bool(Truth),
    Unit,
    /// A string or character that is written out somewhere, by its number.
    Text(Word),
    /// Any other string. Nothing can be asked of it.
    ComputedText,
    Record(Rc<BTreeMap<Label, Value<'p>>>),
    Data(Rc<Data<'p>>),
    /// With the arguments that it has been given so far.
    Function(Callee<'p>, Rc<[Value<'p>]>),
    /// One of two functions.
    Either(Rc<(Truth, Value<'p>, Value<'p>)>),
}

pub struct Data<'p> {
    /// A list has none.
    pub ty: Option<DataId>,
    pub tag: Word,
    /// For each constructor that it may have, the fields that it then has.
    pub variants: BTreeMap<u32, Vec<Value<'p>>>,
}

#[derive(Clone)]
pub enum Callee<'p> {
    Def(DefId),
    Method(TraitId, u32),
    Constructor(DataId, u32),
    /// A lambda or a local function, with its own name if it has one.
    Local(&'p Function, Option<LocalId>, Rc<Locals<'p>>),
}

#[derive(Clone)]
pub struct Locals<'p>(Vec<Value<'p>>);

impl<'p> Locals<'p> {
    pub fn for_call(def: &Def, function: &Function, args: &[Value<'p>]) -> Locals<'p> {
        let mut locals = Locals(vec![Value::Unit; def.locals as usize]);
        locals.bind_all(function, args);
        locals
    }

    pub fn bind_all(&mut self, function: &Function, args: &[Value<'p>]) {
        for (param, arg) in function.params.iter().zip(args) {
            self.bind(*param, arg.clone());
        }
    }

    pub fn bind(&mut self, local: LocalId, value: Value<'p>) {
        self.0[local.0 as usize] = value;
    }

    pub fn get(&self, local: LocalId) -> Value<'p> {
        self.0[local.0 as usize].clone()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}

impl<'p> Runner<'p> {
    pub(super) fn construct(
        &mut self,
        ty: Option<DataId>,
        tag: u32,
        fields: Vec<Value<'p>>,
    ) -> Value<'p> {
        Value::Data(Rc::new(Data {
            ty,
            tag: self.path.constant(tag.into()),
            variants: [(tag, fields)].into(),
        }))
    }

    pub(super) fn text(&mut self, text: &str) -> Value<'p> {
        let next = self.texts.len() as i64;
        let number = *self.texts.entry(text.into()).or_insert(next);
        Value::Text(self.path.constant(number))
    }

    pub(super) fn has_tag(&mut self, data: &Data, tag: u32) -> Truth {
        if !data.variants.contains_key(&tag) || data.variants.len() == 1 {
            return data.variants.contains_key(&tag).into();
        }
        let tag = self.path.constant(tag.into());
        self.path.equal(&data.tag, &tag)
    }

    pub(super) fn narrowed(&self, value: Value<'p>) -> Value<'p> {
        match value {
            Value::Int(word) => Value::Int(self.path.narrowed(&word)),
            other => other,
        }
    }

    pub(super) fn merge(
        &mut self,
        test: &Truth,
        yes: &Value<'p>,
        no: &Value<'p>,
    ) -> Outcome<Value<'p>> {
        use Value::*;
        self.spend(1)?;
        Ok(match (yes, no) {
            (Int(a), Int(b)) => Int(self.path.choose_word(test.bit, a, b)),
            (Text(a), Text(b)) => Text(self.path.choose_word(test.bit, a, b)),
            (Bool(a), Bool(b)) => Bool(self.path.choose_truth(test, a, b)),
            (Unit, Unit) => Unit,
            (Text(_) | ComputedText, _) => ComputedText,
            (Record(a), Record(b)) => {
                let mut fields = BTreeMap::new();
                for ((label, a), b) in a.iter().zip(b.values()) {
                    fields.insert(*label, self.merge(test, a, b)?);
                }
                Record(fields.into())
            }
            (Data(a), Data(b)) if Rc::ptr_eq(a, b) => yes.clone(),
            (Data(a), Data(b)) => Data(self.merge_data(test, a, b)?.into()),
            (Function(..) | Either(_), _) => Either((test.clone(), yes.clone(), no.clone()).into()),
            _ => return unsupported("a branch gives a value that the solver has no model of"),
        })
    }

    fn merge_data(&mut self, test: &Truth, yes: &Data<'p>, no: &Data<'p>) -> Outcome<Data<'p>> {
        let mut variants = no.variants.clone();
        self.spend(variants.len() + yes.variants.len())?;
        for (tag, fields) in &yes.variants {
            let merged = match no.variants.get(tag) {
                None => fields.clone(),
                Some(others) => {
                    let pairs = fields.iter().zip(others);
                    pairs
                        .map(|(a, b)| self.merge(test, a, b))
                        .collect::<Outcome<_>>()?
                }
            };
            variants.insert(*tag, merged);
        }
        Ok(Data {
            ty: yes.ty,
            tag: self.path.choose_word(test.bit, &yes.tag, &no.tag),
            variants,
        })
    }
}
