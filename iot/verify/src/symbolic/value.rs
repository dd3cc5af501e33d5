//! Values that depend on the inputs, and merging two of them where paths meet.

use std::collections::BTreeMap;
use std::rc::Rc;

use sno_lower::mir::{Atom, Kind, ShapeId, Static, StaticId};

use super::flow::Frame;
use super::{Evaluated, FLOATS, Runner, TOO_LARGE, unsupported};
use crate::logic::{Truth, Word};

/// The longest constant list. Values are merged and freed by recursion.
const MAX_CONSTANT_DEPTH: usize = 4000;

#[derive(Clone)]
pub enum Value {
    Int(Word),
    /// A number that is 0 or 1. Unlike a word, it carries the bounds that follow from either.
    Bool(Truth),
    Unit,
    /// A string that is written out somewhere, by its number.
    Text(Word),
    /// Any other string. Nothing can be asked of it.
    ComputedText,
    /// A list, a record, a value of a data type, or a closure.
    Cell(Rc<Cell>),
}

pub struct Cell {
    pub tag: Word,
    /// For each shape that it may have, the fields that it then has.
    pub variants: BTreeMap<ShapeId, Vec<Value>>,
}

impl Runner<'_> {
    pub(super) fn values(&mut self, atoms: &[Atom], frame: &Frame) -> Evaluated<Vec<Value>> {
        atoms.iter().map(|atom| self.value(*atom, frame)).collect()
    }

    pub(super) fn value(&mut self, atom: Atom, frame: &Frame) -> Evaluated<Value> {
        match atom {
            Atom::Var(var) => Ok(frame.get(var)),
            _ => self.constant(atom, 0),
        }
    }

    fn constant(&mut self, atom: Atom, depth: usize) -> Evaluated<Value> {
        Ok(match atom {
            Atom::Var(_) => unreachable!("static data holds no variable"),
            Atom::Unit => Value::Unit,
            Atom::I32(number @ (0 | 1)) => Value::Bool((number == 1).into()),
            Atom::I32(number) => Value::Int(self.path.constant(number.into())),
            Atom::I64(number) => Value::Int(self.path.constant(number)),
            Atom::F64(_) => return unsupported(FLOATS),
            Atom::Static(id) => self.static_data(id, depth)?,
        })
    }

    fn static_data(&mut self, id: StaticId, depth: usize) -> Evaluated<Value> {
        if let Some(known) = self.constants.get(&id) {
            return Ok(known.clone());
        }
        if depth == MAX_CONSTANT_DEPTH {
            return unsupported(TOO_LARGE);
        }
        self.spend(1)?;
        let value = match self.module.static_data(id) {
            // Equal texts are one static.
            Static::Text(_) => Value::Text(self.path.constant(id.0.into())),
            Static::Cell(shape, fields) => {
                let fields = fields.iter().map(|field| self.constant(*field, depth + 1));
                let fields = fields.collect::<Evaluated<_>>()?;
                self.cell(*shape, fields)
            }
            Static::Slot(..) => return self.no_model(),
        };
        self.constants.insert(id, value.clone());
        Ok(value)
    }

    pub(super) fn cell(&mut self, shape: ShapeId, fields: Vec<Value>) -> Value {
        Value::Cell(Rc::new(Cell {
            tag: self.tag_of(shape),
            variants: [(shape, fields)].into(),
        }))
    }

    /// It tells apart the shapes of one type.
    fn tag_of(&mut self, shape: ShapeId) -> Word {
        let tag = match self.module.shape(shape).kind {
            Kind::Data { tag } => tag,
            Kind::Closure { .. } => shape.0,
        };
        self.path.constant(tag.into())
    }

    pub(super) fn has_shape(&mut self, cell: &Cell, shape: ShapeId) -> Truth {
        let tag = self.tag_of(shape);
        self.path.equal(&cell.tag, &tag)
    }

    pub(super) fn word(&mut self, value: &Value) -> Evaluated<Word> {
        match value {
            Value::Int(word) => Ok(word.clone()),
            Value::Bool(truth) => {
                let [zero, one] = [0, 1].map(|number| self.path.constant(number));
                Ok(match truth.bit.known() {
                    Some(false) => zero,
                    Some(true) => one,
                    None => self.path.choose_word(truth.bit, &one, &zero),
                })
            }
            // An address.
            Value::Unit | Value::Text(_) | Value::ComputedText | Value::Cell(_) => self.no_model(),
        }
    }

    /// Whether a number is not zero.
    pub(super) fn truth(&mut self, value: &Value) -> Evaluated<Truth> {
        Ok(!self.is_number(value, 0)?)
    }

    pub(super) fn is_number(&mut self, value: &Value, number: i64) -> Evaluated<Truth> {
        Ok(match (value, number) {
            (Value::Bool(truth), 0) => !truth.clone(),
            (Value::Bool(truth), 1) => truth.clone(),
            _ => {
                let (word, number) = (self.word(value)?, self.path.constant(number));
                self.path.equal(&word, &number)
            }
        })
    }

    pub(super) fn narrowed(&self, value: Value) -> Value {
        match value {
            Value::Int(word) => Value::Int(self.path.narrowed(&word)),
            other => other,
        }
    }

    pub(super) fn merge_all(
        &mut self,
        test: &Truth,
        yes: &[Value],
        no: &[Value],
    ) -> Evaluated<Vec<Value>> {
        let pairs = yes.iter().zip(no);
        pairs.map(|(yes, no)| self.merge(test, yes, no)).collect()
    }

    pub(super) fn merge(&mut self, test: &Truth, yes: &Value, no: &Value) -> Evaluated<Value> {
        use Value::*;
        self.spend(1)?;
        Ok(match (yes, no) {
            (Bool(a), Bool(b)) => Bool(self.path.choose_truth(test, a, b)),
            (Int(_) | Bool(_), _) => {
                let (a, b) = (self.word(yes)?, self.word(no)?);
                Int(self.path.choose_word(test.bit, &a, &b))
            }
            (Unit, _) => Unit,
            (Text(a), Text(b)) => Text(self.path.choose_word(test.bit, a, b)),
            (Text(_) | ComputedText, _) => ComputedText,
            (Cell(a), Cell(b)) if Rc::ptr_eq(a, b) => yes.clone(),
            (Cell(a), Cell(b)) => Cell(self.merge_cells(test, a, b)?.into()),
            (Cell(_), _) => unreachable!("both values are of one type"),
        })
    }

    fn merge_cells(&mut self, test: &Truth, yes: &Cell, no: &Cell) -> Evaluated<Cell> {
        let mut variants = no.variants.clone();
        self.spend(variants.len() + yes.variants.len())?;
        for (shape, fields) in &yes.variants {
            let merged = match no.variants.get(shape) {
                None => fields.clone(),
                Some(others) => self.merge_all(test, fields, others)?,
            };
            variants.insert(*shape, merged);
        }
        Ok(Cell {
            tag: self.path.choose_word(test.bit, &yes.tag, &no.tag),
            variants,
        })
    }
}
