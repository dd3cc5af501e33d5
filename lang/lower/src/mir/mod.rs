//! The middle form: monomorphic, first-order functions in which every operand is an atom.
//!
//! Control only goes forward, through joins and switches; a loop is a tail call. Each variable
//! is bound once, and a closure is a cell like any other.

pub(crate) mod check;
mod constant;
mod print;
mod walk;

pub use crate::layout::{Kind, Shape, Static};
pub use crate::overflow::{Arithmetic, Checked};
pub use constant::evaluate;
pub use walk::Node;

use sno_ir::{Access, HostCall};
use sno_syntax::Span;
use sno_types::DefId;
use std::collections::BTreeMap;
use std::sync::Arc;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl From<u32> for $name {
            fn from(index: u32) -> Self { Self(index) }
        }

        impl From<$name> for usize {
            fn from(id: $name) -> usize { id.0 as usize }
        }
    )*};
}

ids! {
    Var;
    /// A [`Step::Join`] within its function.
    Label;
    FuncId;
    ShapeId;
    StaticId;
    /// A type without variables.
    Ty;
}

impl Var {
    pub fn index(self) -> usize {
        self.into()
    }
}

impl Label {
    pub fn index(self) -> usize {
        self.into()
    }
}

/// How a value is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Repr {
    /// Takes no room at all.
    Unit,
    I32,
    I64,
    F64,
    /// The address of a counted cell.
    Cell,
}

impl Repr {
    pub fn result_of(op: sno_ir::Op) -> Repr {
        match op.result() {
            sno_ir::Type::I32 => Repr::I32,
            sno_ir::Type::I64 => Repr::I64,
            sno_ir::Type::F64 => Repr::F64,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    Var(Var),
    Unit,
    I32(i32),
    I64(i64),
    /// The bits of a float.
    F64(u64),
    Static(StaticId),
}

impl Atom {
    pub const TRUE: Atom = Atom::I32(1);
    pub const FALSE: Atom = Atom::I32(0);
    /// The address at which a program notes the place that a failure in the library is to name.
    pub const SITE: Atom = Atom::I32(crate::layout::SITE_ADDRESS as i32);

    pub fn float(value: f64) -> Atom {
        Atom::F64(value.to_bits())
    }

    pub fn var(self) -> Option<Var> {
        match self {
            Atom::Var(var) => Some(var),
            _ => None,
        }
    }

    pub fn integer(self) -> Option<i64> {
        match self {
            Atom::I32(value) => Some(value.into()),
            Atom::I64(value) => Some(value),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Numeric(sno_ir::Op),
    /// `[condition, if true, if false]`, on scalars.
    Select,
    /// Fails if the operation just before it wrapped: by calling the handler, or else by a bare
    /// trap. [`Checked`] names its operands.
    Check(Arithmetic, Option<FuncId>),
    /// Does nothing. It stands first in an arm that seldom runs.
    Rare,
    Call(FuncId),
    /// As `Call`, but a failure inside comes back here, with a flag set and a placeholder as the result.
    Catch(FuncId),
    /// As `Catch` under a `try`, and as `Call` elsewhere.
    Finally(FuncId),
    Host(HostCall),
    New(ShapeId),
    /// As `New`, for a cell that will be stored to, and so is never shared as a constant.
    NewMutable(ShapeId),
    /// As `New`, in the cell that the token holds, if it holds one.
    Reuse(ShapeId, Var),
    Field(ShapeId, u32),
    /// Which variant a cell is.
    Tag,
    /// Of an array that is complete. An update gives the array a new variable, so this never changes.
    Length,
    /// `[base, offset]`. A cell loaded this way is taken out of its place.
    Load(Access),
    /// `[base, offset]`. Loads a cell and counts the new reference.
    LoadShared,
    /// `[base, offset, value]`
    Store(Access),
    /// `[target, offset, source, offset, bytes]`
    CopyMemory,
    MemoryPages,
    MemoryGrow,
    /// Takes over the cell at an address.
    Adopt,
    IsUnique,
    /// Takes over a cell and gives it back. Only an owner can tell that its reference is the last.
    Own,
    /// `[handler]`, and the function that applies it.
    Suspend(FuncId),
    /// `[task]`, and the function that applies it.
    StartTask(FuncId),
    /// `[suspended, value]`
    ResumeTask,
    /// Marks code that works only under the scheduler, in a program not yet known to need one.
    NeedsScheduler,
}

impl Op {
    /// Whether it can be left out when its result is not used.
    pub fn is_removable(self, result: Repr) -> bool {
        match self {
            Op::Numeric(_)
            | Op::Select
            | Op::New(_)
            | Op::Field(..)
            | Op::Tag
            | Op::Length
            | Op::LoadShared
            | Op::MemoryPages => true,
            Op::Load(_) => result != Repr::Cell,
            _ => false,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Step {
    Let {
        var: Var,
        op: Op,
        args: Vec<Atom>,
        /// The source that it computes. Inlining keeps it, and a step that a pass makes up has none.
        span: Option<Span>,
    },
    /// Runs `body`. A jump to `label` from inside it binds `params` and goes on with the next step.
    Join {
        label: Label,
        params: Vec<Var>,
        body: Block,
    },
    Count(Count),
}

/// A change of reference counts. Only the last passes add these.
#[derive(Clone, Debug)]
pub enum Count {
    Retain(Atom),
    Release(Var),
    /// Releases a cell of a known shape, and makes the `kept` fields (by position) owners of
    /// their values. With a `token`, the dead cell is held for an [`Op::Reuse`].
    Unpack {
        cell: Var,
        shape: ShapeId,
        kept: Vec<(u32, Var)>,
        token: Option<Var>,
    },
    /// Frees the cell that an unused token holds.
    Discard {
        token: Var,
        shape: ShapeId,
    },
}

#[derive(Clone, Debug, Default)]
pub enum Exit {
    Return(Atom),
    Jump(Label, Vec<Atom>),
    /// The last arm is taken when no other is, whatever its case says.
    Switch(Atom, Vec<Arm>),
    TailCall(FuncId, Vec<Atom>, Option<Span>),
    /// Returns the last argument, a new cell, once a call of this very function with the other
    /// arguments has filled the cell's field at `offset`.
    CallInto {
        offset: u32,
        args: Vec<Atom>,
        span: Option<Span>,
    },
    #[default]
    Unreachable,
}

impl Exit {
    pub fn branch(condition: Atom, yes: Block, no: Block) -> Exit {
        Exit::Switch(
            condition,
            vec![
                Arm {
                    case: Case::Int(1),
                    body: yes,
                },
                Arm {
                    case: Case::Int(0),
                    body: no,
                },
            ],
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Case {
    Int(i64),
    Shape(ShapeId),
    Other,
}

#[derive(Clone, Debug)]
pub struct Arm {
    pub case: Case,
    pub body: Block,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub steps: Vec<Step>,
    pub exit: Exit,
}

/// The exit that returns `value` after `steps`, taking over their last call if that computes it.
pub fn return_from(steps: &mut Vec<Step>, value: Atom) -> Exit {
    match steps.pop_if(
        |step| matches!(step, Step::Let { var, op: Op::Call(_), .. } if value == Atom::Var(*var)),
    ) {
        Some(Step::Let {
            op: Op::Call(callee),
            args,
            span,
            ..
        }) => Exit::TailCall(callee, args, span),
        _ => Exit::Return(value),
    }
}

/// Whether these are the steps of an arm that seldom runs.
pub fn is_rare(steps: &[Step]) -> bool {
    let first = steps.iter().find(|step| !matches!(step, Step::Count(_)));
    matches!(first, Some(Step::Let { op: Op::Rare, .. }))
}

impl From<Exit> for Block {
    fn from(exit: Exit) -> Block {
        Block {
            steps: Vec::new(),
            exit,
        }
    }
}

/// A function's variables and labels.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub vars: Vec<Repr>,
    pub labels: u32,
}

impl Frame {
    pub fn var(&mut self, repr: Repr) -> Var {
        sno_budget::checkpoint();
        self.vars.push(repr);
        Var(self.vars.len() as u32 - 1)
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    pub fn repr(&self, atom: Atom) -> Repr {
        match atom {
            Atom::Var(var) => self.vars[var.index()],
            Atom::Unit => Repr::Unit,
            Atom::I32(_) => Repr::I32,
            Atom::I64(_) => Repr::I64,
            Atom::F64(_) => Repr::F64,
            Atom::Static(_) => Repr::Cell,
        }
    }

    /// The variable, if the atom is one that holds a cell.
    pub fn cell(&self, atom: Atom) -> Option<Var> {
        atom.var()
            .filter(|var| self.vars[var.index()] == Repr::Cell)
    }
}

/// What a function was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Definition(DefId),
    /// A lambda or a local function.
    Local,
    /// It gives a top-level value, which this function computes at its first use.
    Once(FuncId),
    /// It appends a value to a string, by the structure of its type.
    Show,
    /// Anything else that nobody wrote: a comparison, a loop, a switch over closures.
    Generated,
}

#[derive(Clone, Debug)]
pub struct Func {
    pub name: Arc<str>,
    pub origin: Origin,
    /// The source that it was made from or for.
    pub span: Option<Span>,
    pub params: Vec<Var>,
    pub result: Repr,
    pub frame: Frame,
    pub body: Block,
}

impl Func {
    /// A function that a pass makes up, for no one place in the source.
    pub(crate) fn generated(
        name: &str,
        params: Vec<Var>,
        result: Repr,
        frame: Frame,
        body: Block,
    ) -> Func {
        Func {
            name: name.into(),
            origin: Origin::Generated,
            span: None,
            params,
            result,
            frame,
            body,
        }
    }
}

pub type Functions = BTreeMap<FuncId, Arc<Func>>;

/// A whole program, as one pass leaves it.
#[derive(Debug)]
pub struct Module {
    pub exports: Vec<(Arc<str>, FuncId)>,
    pub(crate) functions: Functions,
    pub(crate) shapes: Vec<Shape>,
    pub(crate) statics: Vec<Static>,
}

impl Module {
    pub fn function(&self, id: FuncId) -> &Func {
        &self.functions[&id]
    }

    pub fn shape(&self, id: ShapeId) -> &Shape {
        &self.shapes[usize::from(id)]
    }

    /// An estimate, for a cache.
    pub fn heap_bytes(&self) -> usize {
        let nodes: usize = self.functions.values().map(|func| func.body.size()).sum();
        let text_bytes = |data: &Static| match data {
            Static::Text(text) => text.len(),
            Static::Cell(..) | Static::Slot(..) => 0,
        };
        let items = nodes + self.shapes.len() + self.statics.len();
        items * 2 * size_of::<Step>() + self.statics.iter().map(text_bytes).sum::<usize>()
    }

    pub fn static_data(&self, id: StaticId) -> &Static {
        &self.statics[usize::from(id)]
    }
}

pub fn atoms(vars: &[Var]) -> Vec<Atom> {
    vars.iter().copied().map(Atom::Var).collect()
}
