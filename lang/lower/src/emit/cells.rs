//! Making, reading, counting and freeing cells.

use super::{Emitter, Item, get, set, tee};
use crate::context::{Context, Key};
use crate::layout::{DESCRIPTOR_OFFSET, TAG_SHIFT};
use crate::mir::{Atom, Count, FuncId, Repr, ShapeId, Var};
use sno_ir::Op::{I32Add, I32Eq, I32Eqz, I32ShrU, I32WrapI64, I64ExtendI32U};
use sno_ir::{Access, Instr};
use sno_std::table::LibraryFn;

const LOAD_COUNT: Instr = Instr::Load(Access::I32, 0);
const STORE_COUNT: Instr = Instr::Store(Access::I32, 0);

/// The functions of `memory.sno` that emitted code calls.
pub enum Runtime {
    /// Everything is a call, for small code.
    Called {
        allocate: FuncId,
        drop_reference: FuncId,
    },
    /// Only the rare cases are.
    Inline { refill: FuncId, release: FuncId },
}

impl Runtime {
    pub fn new(cx: &mut Context<'_>) -> Runtime {
        let inline = cx.target.goal == crate::Goal::Fast;
        let mut named = |function| {
            let def = cx.library_def(function);
            let ty = cx.default_type(def);
            cx.function(Key::Instance(def, ty))
        };
        match inline {
            true => Runtime::Inline {
                refill: named(LibraryFn::Refill),
                release: named(LibraryFn::Release),
            },
            false => Runtime::Called {
                allocate: named(LibraryFn::Allocate),
                drop_reference: named(LibraryFn::DropReference),
            },
        }
    }

    pub fn functions(&self) -> [FuncId; 2] {
        match *self {
            Runtime::Called {
                allocate,
                drop_reference,
            } => [allocate, drop_reference],
            Runtime::Inline { refill, release } => [refill, release],
        }
    }

    pub fn is_inline(&self) -> bool {
        matches!(self, Runtime::Inline { .. })
    }
}

impl Emitter<'_, '_> {
    /// Replaces the cell on the stack by its tag.
    pub(super) fn tag(&mut self) {
        self.put([
            Instr::Load(Access::I32, DESCRIPTOR_OFFSET),
            Instr::I32(TAG_SHIFT as i32),
            Instr::Op(I32ShrU),
        ]);
    }

    pub(super) fn field(&mut self, cell: Atom, shape: ShapeId, position: u32) {
        let shape = self.cx.shapes.get(shape);
        let (repr, offset) = (shape.fields[position as usize], shape.offset(position));
        if repr != Repr::Unit {
            self.push(cell);
            self.put([Instr::Load(repr.access(), offset)]);
        }
    }

    pub(super) fn new_cell(
        &mut self,
        cell: Var,
        shape: ShapeId,
        token: Option<Var>,
        fields: &[Atom],
    ) {
        let layout = self.cx.shapes.get(shape).clone();
        match token {
            Some(token) => {
                self.put([get(token), tee(cell), Instr::Op(I32Eqz)]);
                self.when(|this| {
                    this.rare();
                    this.allocate(cell, layout.class());
                });
            }
            None => self.allocate(cell, layout.class()),
        }
        self.put([get(cell)]);
        self.items.push(Item::Header(shape));
        self.put([Instr::Store(Access::I64, 0)]);
        for ((field, repr), offset) in fields.iter().zip(&layout.fields).zip(layout.offsets()) {
            if *repr != Repr::Unit {
                self.push_all(&[Atom::Var(cell), *field]);
                self.put([Instr::Store(repr.access(), offset)]);
            }
        }
    }

    fn allocate(&mut self, cell: Var, class: u32) {
        let call = |this: &mut Self, function| {
            this.put([Instr::I64(class.into())]);
            this.items.push(Item::Call(function));
            this.put([Instr::Op(I32WrapI64), set(cell)]);
        };
        match *self.runtime {
            Runtime::Called { allocate, .. } => call(self, allocate),
            Runtime::Inline { refill, .. } => {
                self.put([
                    Instr::I32(0),
                    Instr::Load(Access::I32, 4 * class),
                    tee(cell),
                ]);
                self.either(
                    |this| {
                        this.put([
                            Instr::I32(0),
                            get(cell),
                            LOAD_COUNT,
                            Instr::Store(Access::I32, 4 * class),
                        ])
                    },
                    |this| {
                        this.rare();
                        call(this, refill);
                    },
                );
            }
        }
    }

    /// Puts a cell whose fields have been dealt with on its free list.
    fn free(&mut self, cell: Var, shape: ShapeId) {
        let list = 4 * self.cx.shapes.get(shape).class();
        self.put([
            get(cell),
            Instr::I32(0),
            Instr::Load(Access::I32, list),
            STORE_COUNT,
        ]);
        self.put([Instr::I32(0), get(cell), Instr::Store(Access::I32, list)]);
    }

    pub(super) fn count(&mut self, count: &Count) {
        match count {
            Count::Retain(cell) => self.adjust_count(*cell, 1),
            Count::Release(cell) => self.release(*cell),
            Count::Unpack {
                cell,
                shape,
                kept,
                token,
            } => self.unpack(*cell, *shape, kept, *token),
            Count::Discard { token, shape } => {
                self.put([get(*token)]);
                self.when(|this| this.free(*token, *shape));
            }
        }
    }

    pub(super) fn adjust_count(&mut self, cell: Atom, change: i32) {
        self.push_all(&[cell, cell]);
        self.put([
            LOAD_COUNT,
            Instr::I32(change),
            Instr::Op(I32Add),
            STORE_COUNT,
        ]);
    }

    /// Runs `last` if this is the cell's last reference. Otherwise lowers its count and runs `shared`.
    fn let_go(&mut self, cell: Var, last: impl FnOnce(&mut Self), shared: impl FnOnce(&mut Self)) {
        let count = self.frame.var(Repr::I32);
        self.put([
            get(cell),
            LOAD_COUNT,
            tee(count),
            Instr::I32(1),
            Instr::Op(I32Eq),
        ]);
        self.either(last, |this| {
            this.put([
                get(cell),
                get(count),
                Instr::I32(-1),
                Instr::Op(I32Add),
                STORE_COUNT,
            ]);
            shared(this);
        });
    }

    fn release(&mut self, cell: Var) {
        let call = |this: &mut Self, function| {
            this.put([get(cell), Instr::Op(I64ExtendI32U)]);
            this.items.push(Item::Call(function));
        };
        match *self.runtime {
            Runtime::Called { drop_reference, .. } => call(self, drop_reference),
            Runtime::Inline { release, .. } => {
                self.let_go(cell, |this| call(this, release), |_| {})
            }
        }
    }

    fn unpack(&mut self, cell: Var, shape: ShapeId, kept: &[(u32, Var)], token: Option<Var>) {
        let fields = (0..).zip(&self.cx.shapes.get(shape).fields);
        let is_lost = |(position, repr): &(u32, &Repr)| {
            **repr == Repr::Cell && kept.iter().all(|(taken, _)| taken != position)
        };
        let lost: Vec<u32> = fields
            .filter(is_lost)
            .map(|(position, _)| position)
            .collect();
        let last = |this: &mut Self| {
            for position in lost {
                let field = this.frame.var(Repr::Cell);
                this.field(Atom::Var(cell), shape, position);
                this.put([set(field)]);
                this.release(field);
            }
            match token {
                Some(token) => this.put([get(cell), set(token)]),
                None => this.free(cell, shape),
            }
        };
        self.let_go(cell, last, |this| {
            kept.iter()
                .for_each(|(_, field)| this.adjust_count(Atom::Var(*field), 1));
            token
                .into_iter()
                .for_each(|token| this.put([Instr::I32(0), set(token)]));
        });
    }
}
