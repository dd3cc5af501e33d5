//! What each operation of the middle form does.

use sno_lower::mir::{Arithmetic, Atom, Checked, Op, Var};

use super::flow::Frame;
use super::value::Value;
use super::{Evaluated, FLOATS, Runner, unsupported};
use crate::logic::{Bitwise, Shift, Truth, Word, Wrapping};

impl Runner<'_> {
    /// The value that a step gives to `var`.
    pub(super) fn operation(
        &mut self,
        var: Var,
        op: Op,
        atoms: &[Atom],
        frame: &mut Frame,
    ) -> Evaluated<Value> {
        let args = self.values(atoms, frame)?;
        Ok(match op {
            Op::Numeric(op) => self.numeric(var, op, &args, frame)?,
            Op::Select => {
                let test = self.truth(&args[0])?;
                self.merge(&test, &args[1], &args[2])?
            }
            Op::Check(arithmetic, _) => {
                self.check(arithmetic, Checked::from_args(atoms), frame)?;
                Value::Unit
            }
            Op::Call(callee) => self.call(callee, args)?,
            Op::Host(call) => self.host(call, &args)?,
            Op::New(shape) => self.cell(shape, args),
            Op::Field(shape, position) => {
                let Value::Cell(cell) = &args[0] else {
                    unreachable!("only a cell has fields");
                };
                match cell.variants.get(&shape) {
                    Some(fields) => fields[position as usize].clone(),
                    // The solver is left to show that no input gets here.
                    None => return self.fail(),
                }
            }
            Op::Tag => {
                let Value::Cell(cell) = &args[0] else {
                    unreachable!("only a cell has a tag");
                };
                Value::Int(cell.tag.clone())
            }
            Op::Rare => Value::Unit,
            // Only a failure reads it.
            Op::Store(_) if atoms[0] == Atom::SITE => Value::Unit,
            Op::NewMutable(_)
            | Op::Reuse(..)
            | Op::Load(_)
            | Op::LoadShared
            | Op::Store(_)
            | Op::CopyMemory
            | Op::MemoryPages
            | Op::MemoryGrow
            | Op::Adopt
            | Op::IsUnique
            | Op::Own
            | Op::Length
            | Op::Catch(_)
            | Op::Finally(_)
            | Op::Suspend(_)
            | Op::StartTask(_)
            | Op::ResumeTask
            | Op::NeedsScheduler => return self.no_model(),
        })
    }

    fn check(&mut self, arithmetic: Arithmetic, checked: Checked, frame: &Frame) -> Evaluated<()> {
        let wraps = match frame.wrapped {
            Some((var, wraps)) if checked.result == Atom::Var(var) => wraps,
            _ => {
                let operands = self.values(&[checked.a, checked.b], frame)?;
                self.arithmetic(arithmetic, &operands)?.wraps
            }
        };
        self.require((!wraps).into())
    }

    pub(super) fn arithmetic(&mut self, op: Arithmetic, args: &[Value]) -> Evaluated<Wrapping> {
        let [a, b] = self.two_words(args)?;
        Ok(match op {
            Arithmetic::Add => self.path.add(&a, &b),
            Arithmetic::Subtract => self.path.subtract(&a, &b),
            Arithmetic::Multiply => self.path.multiply(&a, &b),
        })
    }

    fn two_words(&mut self, args: &[Value]) -> Evaluated<[Word; 2]> {
        Ok([self.word(&args[0])?, self.word(&args[1])?])
    }

    fn numeric(
        &mut self,
        var: Var,
        op: sno_ir::Op,
        args: &[Value],
        frame: &mut Frame,
    ) -> Evaluated<Value> {
        use Value::{Bool, Int};
        use sno_ir::Op::*;
        let mut wrapping = |this: &mut Self, op| {
            let result = this.arithmetic(op, args)?;
            frame.wrapped = Some((var, result.wraps));
            Ok(Int(result.word))
        };
        Ok(match op {
            I32Eqz | I64Eqz => Bool(self.is_number(&args[0], 0)?),
            I32Eq | I64Eq => Bool(self.equal(args)?),
            I32Ne | I64Ne => Bool(!self.equal(args)?),
            I32LtS | I64LtS => Bool(self.less(&args[0], &args[1])?),
            I32GtS | I64GtS => Bool(self.less(&args[1], &args[0])?),
            I32LeS | I64LeS => Bool(!self.less(&args[1], &args[0])?),
            I32GeS | I64GeS => Bool(!self.less(&args[0], &args[1])?),
            I64LtU => Bool(self.less_unsigned(args)?),
            I64Add => wrapping(self, Arithmetic::Add)?,
            I64Sub => wrapping(self, Arithmetic::Subtract)?,
            I64Mul => wrapping(self, Arithmetic::Multiply)?,
            I64DivS => {
                let (quotient, _) = self.divide(args)?;
                self.require((!quotient.wraps).into())?;
                Int(quotient.word)
            }
            I64RemS => Int(self.divide(args)?.1),
            I64And => self.bitwise(Bitwise::And, args)?,
            I64Or => self.bitwise(Bitwise::Or, args)?,
            I64Xor => self.bitwise(Bitwise::Xor, args)?,
            I64Shl => self.shift(Shift::Left, args)?,
            I64ShrS => self.shift(Shift::Right, args)?,
            // Nothing that has a model here makes a negative `i32`.
            I64ExtendI32U => Int(self.word(&args[0])?),
            I32Add | I32Sub | I32And | I32Or | I32ShrU | I32DivU | I32RemU | I32WrapI64
            | I64GtU | I64DivU | I64RemU | I64ShrU | I64Clz => return self.no_model(),
            F64Eq | F64Ne | F64Lt | F64Gt | F64Le | F64Ge | F64Add | F64Sub | F64Mul | F64Div
            | F64Neg | F64Abs | F64Sqrt | F64Floor | F64Ceil | F64Trunc | F64ConvertI64S
            | F64ReinterpretI64 | I64TruncF64S | I64ReinterpretF64 => return unsupported(FLOATS),
        })
    }

    fn equal(&mut self, args: &[Value]) -> Evaluated<Truth> {
        if let [Value::Bool(a), Value::Bool(b)] = args {
            return Ok(self.path.choose_truth(a, b, &!b.clone()));
        }
        let [a, b] = self.two_words(args)?;
        Ok(self.path.equal(&a, &b))
    }

    fn less(&mut self, a: &Value, b: &Value) -> Evaluated<Truth> {
        if let (Value::Bool(a), Value::Bool(b)) = (a, b) {
            return Ok(self.path.both(&!a.clone(), b));
        }
        let (a, b) = (self.word(a)?, self.word(b)?);
        Ok(self.path.less(&a, &b))
    }

    /// The library uses it to test a range from zero to a constant.
    fn less_unsigned(&mut self, args: &[Value]) -> Evaluated<Truth> {
        let [number, limit] = self.two_words(args)?;
        if limit.known().is_none_or(|limit| limit < 0) {
            return self.no_model();
        }
        Ok(self.is_from_zero_below(&number, &limit))
    }

    pub(super) fn is_from_zero_below(&mut self, number: &Word, limit: &Word) -> Truth {
        let zero = self.path.constant(0);
        let is_negative = self.path.less(number, &zero);
        let is_less = self.path.less(number, limit);
        self.path.both(&!is_negative, &is_less)
    }

    fn divide(&mut self, args: &[Value]) -> Evaluated<(Wrapping, Word)> {
        let is_usable = self.truth(&args[1])?;
        self.require(is_usable)?;
        let [a, b] = self.two_words(args)?;
        Ok(self.path.divide(&a, &b))
    }

    fn bitwise(&mut self, op: Bitwise, args: &[Value]) -> Evaluated<Value> {
        let [a, b] = self.two_words(args)?;
        Ok(Value::Int(self.path.bitwise(op, &a, &b)))
    }

    fn shift(&mut self, direction: Shift, args: &[Value]) -> Evaluated<Value> {
        let [word, count] = self.two_words(args)?;
        Ok(Value::Int(self.path.shift(direction, &word, &count)))
    }
}
