//! Checks what a pass leaves: scopes, arities, representations and joins.
//!
//! It runs only with debug assertions. It builds nothing, so the module is the same without it.

#[cfg(test)]
mod tests;

use super::{
    Arm, Atom, Block, Case, Count, Exit, Func, FuncId, Functions, Label, Op, Repr, Shape, ShapeId,
    Step, Var,
};
use crate::Pass;
use crate::context::Context;
use rustc_hash::FxHashSet;
use sno_ir::{HostCall, Type};
use sno_std::table::Hosts;

#[derive(Debug, PartialEq)]
enum Fault {
    OutOfScope(Var),
    BoundTwice(Var),
    NotInFrame(Var),
    /// A jump from outside the join's body.
    NoSuchJoin(Label),
    /// Its label is taken, or not in the frame.
    BadJoin(Label),
    NoSuchFunction(FuncId),
    NoSuchField(ShapeId, u32),
    Arity {
        expected: usize,
        found: usize,
    },
    Repr {
        atom: Atom,
        found: Repr,
    },
    /// A tail call of a function with another result.
    TailResult(FuncId),
    NoArms,
    /// It is there twice, or does not suit the subject.
    BadCase(Case),
    /// An earlier pass should have removed it, or only a later one may add it.
    WrongPass,
}

type Verdict = Result<(), Fault>;

/// What a function is checked against.
struct Surroundings<'a> {
    pass: Pass,
    shape: &'a dyn Fn(ShapeId) -> &'a Shape,
    function: &'a dyn Fn(FuncId) -> Option<&'a Func>,
    /// Whether `function` knows every function that may be called.
    is_complete: bool,
}

/// Checks one function, with those of its callees that have been built.
pub fn after_step(cx: &Context<'_>, pass: Pass, id: FuncId, func: &Func) {
    if cfg!(debug_assertions) {
        // The pass for tasks changes what functions take and give.
        let is_as_built = !cx.has_tasks || pass <= Pass::Optimise;
        let function = |callee| if is_as_built { cx.built(callee) } else { None };
        insist(cx, pass, &function, false, id, func);
    }
}

/// Checks a whole program.
pub fn after_pass(cx: &Context<'_>, pass: Pass, functions: &Functions) {
    if cfg!(debug_assertions) {
        let function = |callee| match functions.get(&callee) {
            Some(func) => Some(&**func),
            None if cx.shared.self_contained.contains(&callee) => cx.built(callee),
            None => None,
        };
        for (id, func) in functions {
            insist(cx, pass, &function, true, *id, func);
        }
    }
}

fn insist<'a>(
    cx: &'a Context<'_>,
    pass: Pass,
    function: &dyn Fn(FuncId) -> Option<&'a Func>,
    is_complete: bool,
    id: FuncId,
    func: &Func,
) {
    // Passes cut their work short after an error.
    if cx.status().is_err() {
        return;
    }
    let around = Surroundings {
        pass,
        shape: &|shape| cx.shapes.get(shape),
        function: &|callee| function(callee),
        is_complete,
    };
    if let Err(fault) = check(&around, func) {
        panic!("after {pass:?}, {} ({id:?}) has {fault:?}", func.name);
    }
}

fn check(around: &Surroundings<'_>, func: &Func) -> Verdict {
    let mut checker = Checker {
        around,
        func,
        scopes: vec![Scope::Unbound; func.frame.vars.len()],
        bound: Vec::new(),
        joins: vec![None; func.frame.labels as usize],
        labels_taken: FxHashSet::default(),
    };
    checker.bind_all(&func.params)?;
    checker.block(&func.body)
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Unbound,
    Open,
    Closed,
}

/// The representations that an operand or a result may have.
type Allowed = &'static [Repr];

const UNIT: Allowed = &[Repr::Unit];
const I32: Allowed = &[Repr::I32];
const I64: Allowed = &[Repr::I64];
const F64: Allowed = &[Repr::F64];
const CELL: Allowed = &[Repr::Cell];
const I32_OR_CELL: Allowed = &[Repr::I32, Repr::Cell];
const ADDRESS: Allowed = &[Repr::I32, Repr::I64, Repr::Cell];
const ANY: Allowed = &[Repr::Unit, Repr::I32, Repr::I64, Repr::F64, Repr::Cell];

fn only(repr: Repr) -> Allowed {
    match repr {
        Repr::Unit => UNIT,
        Repr::I32 => I32,
        Repr::I64 => I64,
        Repr::F64 => F64,
        Repr::Cell => CELL,
    }
}

fn number(ty: Type) -> Allowed {
    match ty {
        Type::I32 => I32,
        Type::I64 => I64,
        Type::F64 => F64,
    }
}

fn in_memory(access: sno_ir::Access) -> Allowed {
    match access.value_type() {
        Type::I32 => I32_OR_CELL,
        ty => number(ty),
    }
}

fn host_signature(call: HostCall) -> (Vec<Allowed>, Allowed) {
    let allowed = |ty| match ty {
        "Int" => I64,
        "Char" => I32,
        "String" => CELL,
        "()" => UNIT,
        _ => ANY,
    };
    let mut params: Vec<Allowed> = call.signature().split(" -> ").map(allowed).collect();
    let result = params.pop().expect("a signature ends in its result");
    if call.hosts() == Hosts::Boards && result == I64 {
        return (params, &[Repr::I64, Repr::Unit]);
    }
    (params, result)
}

fn params_of(func: &Func) -> Vec<Allowed> {
    let reprs = func
        .params
        .iter()
        .map(|param| func.frame.vars[param.index()]);
    reprs.map(only).collect()
}

struct Checker<'c, 'a> {
    around: &'c Surroundings<'a>,
    func: &'c Func,
    scopes: Vec<Scope>,
    /// The variables that are in scope, the latest last.
    bound: Vec<Var>,
    /// The parameters of each join whose body this is in.
    joins: Vec<Option<&'c [Var]>>,
    labels_taken: FxHashSet<Label>,
}

impl<'c, 'a> Checker<'c, 'a> {
    fn bind_all(&mut self, vars: &[Var]) -> Verdict {
        for &var in vars {
            let scope = self.scopes.get_mut(var.index());
            let scope = scope.ok_or(Fault::NotInFrame(var))?;
            if *scope != Scope::Unbound {
                return Err(Fault::BoundTwice(var));
            }
            *scope = Scope::Open;
            self.bound.push(var);
        }
        Ok(())
    }

    fn operand(&self, atom: Atom, allowed: Allowed) -> Verdict {
        if let Atom::Var(var) = atom
            && self.scopes.get(var.index()) != Some(&Scope::Open)
        {
            return Err(Fault::OutOfScope(var));
        }
        let found = self.func.frame.repr(atom);
        if !allowed.contains(&found) {
            return Err(Fault::Repr { atom, found });
        }
        Ok(())
    }

    fn operands(&self, atoms: &[Atom], allowed: &[Allowed]) -> Verdict {
        let (expected, found) = (allowed.len(), atoms.len());
        if expected != found {
            return Err(Fault::Arity { expected, found });
        }
        let mut pairs = atoms.iter().zip(allowed);
        pairs.try_for_each(|(atom, allowed)| self.operand(*atom, allowed))
    }

    fn callee(&self, id: FuncId) -> Result<Option<&'a Func>, Fault> {
        match (self.around.function)(id) {
            None if self.around.is_complete => Err(Fault::NoSuchFunction(id)),
            known => Ok(known),
        }
    }

    fn field(&self, shape: ShapeId, position: u32) -> Result<Allowed, Fault> {
        let field = (self.around.shape)(shape).fields.get(position as usize);
        Ok(only(*field.ok_or(Fault::NoSuchField(shape, position))?))
    }

    fn allow_if(is_allowed: bool) -> Verdict {
        if is_allowed {
            Ok(())
        } else {
            Err(Fault::WrongPass)
        }
    }

    fn block(&mut self, block: &'c Block) -> Verdict {
        let outer = self.bound.len();
        // The cell that a call is to fill holds a zero in that field until then.
        let unfilled = match &block.exit {
            Exit::CallInto { args, .. } => args.last().and_then(|cell| cell.var()),
            _ => None,
        };
        for step in &block.steps {
            sno_budget::checkpoint();
            match step {
                Step::Let { var, op, args, .. } => {
                    let result = self.operation(*op, args, unfilled == Some(*var))?;
                    self.bind_all(&[*var])?;
                    self.operand(Atom::Var(*var), result)?;
                }
                Step::Join {
                    label,
                    params,
                    body,
                } => self.join(*label, params, body)?,
                Step::Count(count) => self.count(count)?,
            }
        }
        self.exit(&block.exit)?;
        for var in self.bound.drain(outer..) {
            self.scopes[var.index()] = Scope::Closed;
        }
        Ok(())
    }

    fn join(&mut self, label: Label, params: &'c [Var], body: &'c Block) -> Verdict {
        if label.index() >= self.joins.len() || !self.labels_taken.insert(label) {
            return Err(Fault::BadJoin(label));
        }
        if let Some(var) = params.iter().find(|var| var.index() >= self.scopes.len()) {
            return Err(Fault::NotInFrame(*var));
        }
        self.joins[label.index()] = Some(params);
        self.block(body)?;
        self.joins[label.index()] = None;
        self.bind_all(params)
    }

    /// Checks the operands, and gives what the result may be.
    fn operation(&self, op: Op, args: &[Atom], is_unfilled: bool) -> Result<Allowed, Fault> {
        let pass = self.around.pass;
        let (params, result): (Vec<Allowed>, Allowed) = match op {
            // This also gives the address of a cell.
            Op::Numeric(sno_ir::Op::I64ExtendI32U) => (vec![I32_OR_CELL], I64),
            Op::Numeric(op) => {
                let params = op.operands().iter().copied().map(number);
                (params.collect(), number(op.result()))
            }
            Op::Select => {
                let first = args.get(1).copied().unwrap_or(Atom::Unit);
                self.operand(first, &[Repr::I32, Repr::I64, Repr::F64])?;
                let chosen = only(self.func.frame.repr(first));
                (vec![I32, chosen, chosen], chosen)
            }
            Op::Check(_, handler) => {
                Self::allow_if(pass != Pass::Overflow && pass < Pass::Tail)?;
                let handler = handler.map(|id| self.callee(id)).transpose()?.flatten();
                let site = handler.and_then(|handler| params_of(handler).pop());
                (vec![I64, I64, I64, site.unwrap_or(ANY), I32], UNIT)
            }
            Op::Rare => (Vec::new(), UNIT),
            Op::Call(id) => match self.callee(id)? {
                Some(callee) => (params_of(callee), only(callee.result)),
                None => (vec![ANY; args.len()], ANY),
            },
            Op::Catch(id) | Op::Finally(id) => {
                Self::allow_if(pass < Pass::Unwind)?;
                return self.operation(Op::Call(id), args, false);
            }
            Op::Host(call) => host_signature(call),
            Op::New(shape) | Op::NewMutable(shape) | Op::Reuse(shape, _) => {
                if let Op::Reuse(_, token) = op {
                    Self::allow_if(pass == Pass::Counting)?;
                    self.operand(Atom::Var(token), I32)?;
                }
                let allowed = |field: &Repr| match field {
                    Repr::Cell if is_unfilled => I32_OR_CELL,
                    _ => only(*field),
                };
                let fields = (self.around.shape)(shape).fields.iter();
                (fields.map(allowed).collect(), CELL)
            }
            Op::Field(shape, position) => (vec![CELL], self.field(shape, position)?),
            Op::Tag | Op::IsUnique => (vec![CELL], I32),
            Op::Length => (vec![CELL], I64),
            Op::Own => (vec![CELL], CELL),
            Op::Load(access) => (vec![ADDRESS, I64], in_memory(access)),
            Op::LoadShared => (vec![ADDRESS, I64], CELL),
            Op::Store(access) => (vec![ADDRESS, I64, in_memory(access)], UNIT),
            Op::CopyMemory => (vec![ADDRESS, I64, ADDRESS, I64, I64], UNIT),
            Op::MemoryPages => (vec![UNIT], I64),
            Op::MemoryGrow => (vec![I64], I64),
            Op::Adopt => (vec![I64], CELL),
            Op::Suspend(apply) | Op::StartTask(apply) => {
                Self::allow_if(pass < Pass::Tasks)?;
                self.callee(apply)?;
                (vec![CELL], ANY)
            }
            Op::ResumeTask => {
                Self::allow_if(pass < Pass::Tasks)?;
                (vec![CELL, ANY], UNIT)
            }
            Op::NeedsScheduler => {
                Self::allow_if(pass < Pass::Tasks)?;
                (Vec::new(), UNIT)
            }
        };
        self.operands(args, &params)?;
        Ok(result)
    }

    fn count(&mut self, count: &Count) -> Verdict {
        Self::allow_if(self.around.pass == Pass::Counting)?;
        match count {
            Count::Retain(cell) => self.operand(*cell, CELL),
            Count::Release(cell) => self.operand(Atom::Var(*cell), CELL),
            Count::Discard { token, .. } => self.operand(Atom::Var(*token), I32),
            Count::Unpack {
                cell,
                shape,
                kept,
                token,
            } => {
                self.operand(Atom::Var(*cell), CELL)?;
                for (position, heir) in kept {
                    self.operand(Atom::Var(*heir), self.field(*shape, *position)?)?;
                }
                self.bind_all(token.as_slice())
            }
        }
    }

    fn exit(&mut self, exit: &'c Exit) -> Verdict {
        sno_budget::checkpoint();
        let func = self.func;
        match exit {
            Exit::Return(value) => self.operand(*value, only(func.result)),
            Exit::Jump(label, args) => {
                let params = self.joins.get(label.index()).copied().flatten();
                let params = params.ok_or(Fault::NoSuchJoin(*label))?;
                let allowed = params.iter().map(|var| only(func.frame.vars[var.index()]));
                self.operands(args, &allowed.collect::<Vec<_>>())
            }
            Exit::Switch(subject, arms) => self.switch(*subject, arms),
            Exit::TailCall(id, args, _) => {
                if !self
                    .operation(Op::Call(*id), args, false)?
                    .contains(&func.result)
                {
                    return Err(Fault::TailResult(*id));
                }
                Ok(())
            }
            Exit::CallInto { args, .. } => {
                Self::allow_if(self.around.pass >= Pass::Tail)?;
                let mut allowed = params_of(func);
                allowed.push(CELL);
                self.operands(args, &allowed)
            }
            Exit::Unreachable => Ok(()),
        }
    }

    fn switch(&mut self, subject: Atom, arms: &'c [Arm]) -> Verdict {
        self.operand(subject, ADDRESS)?;
        let is_cell = self.func.frame.repr(subject) == Repr::Cell;
        let last = arms.len().checked_sub(1).ok_or(Fault::NoArms)?;
        let mut seen = FxHashSet::default();
        for (position, arm) in arms.iter().enumerate() {
            let suits = match arm.case {
                Case::Int(_) => !is_cell,
                Case::Shape(_) => is_cell,
                Case::Other => position == last,
            };
            if !suits || !seen.insert(arm.case) {
                return Err(Fault::BadCase(arm.case));
            }
            self.block(&arm.body)?;
        }
        Ok(())
    }
}
