//! From the middle form to the IR, one function at a time. Addresses and numbers that depend on
//! the whole program are left as symbols for the linker, so this code can be cached.

mod cells;
mod control;
mod locals;
mod operation;

pub use cells::Runtime;

use crate::Goal;
use crate::context::Context;
use crate::mir::{Atom, Exit, Frame, Func, FuncId, Label, Node, Op, Repr, ShapeId, StaticId, Var};
use rustc_hash::FxHashMap;
use sno_ir::{Import, Instr, Signature, Table, Type};
use sno_syntax::Span;
use std::sync::Arc;

/// What every WebAssembly engine accepts in one function.
const MAX_PARAMS: usize = 1000;
const MAX_LOCALS: usize = 50_000;
const MAX_INSTRUCTIONS: usize = 1_500_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item {
    Instr(Instr),
    Call(FuncId),
    TailCall(FuncId),
    /// Calls one of the code's own `imports`.
    CallImport(usize),
    Address(StaticId),
    /// Both words of a new cell's header, as an `i64`.
    Header(ShapeId),
    /// No code. What follows stands for this part of the program, or else for the library.
    Place(Option<Span>),
}

#[derive(Clone, Debug)]
pub struct Code {
    pub name: Arc<str>,
    pub span: Option<Span>,
    pub signature: Signature,
    pub locals: Vec<Type>,
    pub items: Vec<Item>,
    pub tables: Vec<Table>,
    pub imports: Vec<Import>,
}

impl Repr {
    fn value_type(self) -> Option<Type> {
        (self != Repr::Unit).then(|| self.access().value_type())
    }
}

/// The cells that [`Exit::CallInto`] has made so far.
#[derive(Clone, Copy)]
struct Chain {
    first: Var,
    /// The address of the field that the function's result goes in, or zero.
    hole: Var,
}

struct Emitter<'e, 'a> {
    cx: &'e mut Context<'a>,
    runtime: &'e Runtime,
    id: FuncId,
    params: &'e [Var],
    frame: Frame,
    chain: Option<Chain>,
    /// In small code, how often each variable is used. A number with one use is computed there.
    uses: Vec<u32>,
    deferred: FxHashMap<Var, (Op, Vec<Atom>)>,
    /// How many blocks are open.
    depth: u32,
    /// The depth inside each join's block, and its parameters.
    joins: FxHashMap<Label, (u32, Vec<Var>)>,
    items: Vec<Item>,
    tables: Vec<Table>,
    imports: Vec<Import>,
}

pub fn function(cx: &mut Context<'_>, id: FuncId, func: Func, runtime: &Runtime) -> Code {
    let Func {
        name,
        span,
        params,
        result,
        mut frame,
        body,
        ..
    } = func;
    let fills_cells = body.any(|node| matches!(node, Node::Exit(Exit::CallInto { .. })));
    let loops = fills_cells
        || body.any(|node| matches!(node, Node::Exit(Exit::TailCall(callee, ..)) if *callee == id));
    let chain = fills_cells.then(|| Chain {
        first: frame.var(Repr::I32),
        hole: frame.var(Repr::I32),
    });
    let mut uses = Vec::new();
    if cx.target.goal == Goal::Small {
        uses.resize(frame.vars.len(), 0);
        body.walk(&mut |node| {
            node.operands()
                .iter()
                .filter_map(|atom| atom.var())
                .for_each(|var| uses[var.index()] += 1)
        });
    }
    let (deferred, joins, items, tables, imports) = Default::default();
    let mut emitter = Emitter {
        cx,
        runtime,
        id,
        params: &params,
        frame,
        chain,
        uses,
        deferred,
        depth: 0,
        joins,
        items,
        tables,
        imports,
    };
    if loops {
        emitter.open(Instr::Loop);
        emitter.block(&body);
        emitter.put([Instr::End, Instr::Unreachable]);
    } else {
        emitter.block(&body);
        emitter
            .items
            .pop_if(|last| *last == Item::Instr(Instr::Return));
    }

    let Emitter {
        frame,
        mut items,
        tables,
        imports,
        ..
    } = emitter;
    let carried: Vec<Var> = chain
        .into_iter()
        .flat_map(|chain| [chain.first, chain.hole])
        .collect();
    let (params, locals) = locals::assign(&mut items, &frame, &params, &carried);
    if params.len() > MAX_PARAMS
        || params.len() + locals.len() > MAX_LOCALS
        || items.len() > MAX_INSTRUCTIONS
    {
        cx.too_complex(
            format!("The function {name} is too large to compile"),
            "Split it into smaller functions, and keep many values in a list or a record, not in a name each.",
        );
    }
    Code {
        name,
        span,
        signature: Signature {
            params,
            result: result.value_type(),
        },
        locals,
        items,
        tables,
        imports,
    }
}

/// Until [`locals::assign`], a local's number is that of its variable.
fn get(var: Var) -> Instr {
    Instr::Get(var.0)
}

fn set(var: Var) -> Instr {
    Instr::Set(var.0)
}

fn tee(var: Var) -> Instr {
    Instr::Tee(var.0)
}

impl Emitter<'_, '_> {
    fn put<const N: usize>(&mut self, instrs: [Instr; N]) {
        sno_budget::checkpoint();
        self.items.extend(instrs.map(Item::Instr));
    }

    fn push(&mut self, atom: Atom) {
        match atom {
            Atom::Var(var) if self.deferred.contains_key(&var) => {
                let (op, args) = self.deferred[&var].clone();
                self.push_number_result(op, &args);
            }
            Atom::Var(var) if self.frame.repr(atom) != Repr::Unit => self.put([get(var)]),
            Atom::Var(_) | Atom::Unit => {}
            Atom::I32(value) => self.put([Instr::I32(value)]),
            Atom::I64(value) => self.put([Instr::I64(value)]),
            Atom::F64(bits) => self.put([Instr::F64(f64::from_bits(bits))]),
            Atom::Static(id) => self.items.push(Item::Address(id)),
        }
    }

    /// Marks what `write` puts with its place. The mark goes before a call or an operation, where
    /// it parts no instructions that would otherwise be merged.
    fn placed(&mut self, span: Option<Span>, write: impl FnOnce(&mut Self)) {
        let start = self.items.len();
        write(self);
        if !self.cx.keeps_places || span.is_none() {
            return;
        }
        let does_work = |item: &Item| {
            matches!(
                item,
                Item::Call(_)
                    | Item::TailCall(_)
                    | Item::CallImport(_)
                    | Item::Instr(Instr::Op(_) | Instr::Load(..) | Instr::Store(..))
            )
        };
        if let Some(position) = self.items[start..].iter().position(does_work) {
            let place = Item::Place(self.cx.own_span(span));
            self.items.insert(start + position, place);
        }
    }

    fn push_all(&mut self, atoms: &[Atom]) {
        atoms.iter().for_each(|atom| self.push(*atom));
    }

    fn pop_into(&mut self, var: Var) {
        if self.frame.vars[var.index()] != Repr::Unit {
            self.put([set(var)]);
        }
    }

    fn open(&mut self, opener: Instr) {
        self.put([opener]);
        self.depth += 1;
    }

    /// Ends a block or a conditional, but not a loop.
    fn close(&mut self) {
        self.depth -= 1;
        if let [
            ..,
            Item::Instr(Instr::If),
            Item::Instr(Instr::Branch(depth @ 1..)),
        ] = self.items[..]
        {
            self.items.truncate(self.items.len() - 2);
            self.put([Instr::BranchIf(depth - 1)]);
        } else {
            self.items
                .pop_if(|last| *last == Item::Instr(Instr::Branch(0)));
            self.put([Instr::End]);
        }
    }

    /// Writes code that runs when the value on the stack is not zero.
    fn when(&mut self, write: impl FnOnce(&mut Self)) {
        self.open(Instr::If);
        write(self);
        self.close();
    }

    /// Marks the arm that has just begun. Only fast code spends bytes on that.
    fn rare(&mut self) {
        if self.runtime.is_inline() {
            self.put([Instr::Rare]);
        }
    }

    fn either(&mut self, yes: impl FnOnce(&mut Self), no: impl FnOnce(&mut Self)) {
        self.when(|this| {
            yes(this);
            this.put([Instr::Else]);
            no(this);
        });
    }
}
