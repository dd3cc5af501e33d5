//! From the typed tree to the middle form, one function at one type at a time.
//!
//! Every rule of evaluation is settled here: order, division, matching, contracts and showing.

mod array;
mod big_int;
mod call;
mod catching;
mod checked;
mod closure;
mod compare;
mod comprehension;
mod contract;
mod definition;
mod export;
mod expr;
mod format;
mod fusion;
mod harmless;
mod host;
mod intrinsic;
mod json_reading;
mod json_writing;
mod key;
mod local;
mod matching;
mod operator;
mod parallel;
mod pattern;
mod safe_pins;
mod show;
mod source;
mod trace;
mod tree;

pub use contract::{contract_parts, refusal};
pub use export::{entry, leak_check, recovering, recovery, rule};
pub use parallel::helper_entry;
pub use safe_pins::promises;

use crate::context::{Context, Derived, Key};
use crate::in_place::{self, Records};
use crate::layout::{Storage, Variant};
use crate::mir::{
    self, Atom, Block, Exit, Frame, Func, FuncId, Label, Op, Origin, Repr, ShapeId, Step, Ty, Var,
};
use crate::mono::{Substitution, Type};
use local::Binding;
use rustc_hash::FxHashMap;
use sno_syntax::Span;
use sno_types::{LocalId, TypeId};
use std::sync::Arc;

/// Makes the function that a key describes, unless its body comes from elsewhere.
pub fn function(cx: &mut Context<'_>, id: FuncId) -> Option<Func> {
    Some(match cx.keys.get(id).clone() {
        Key::Instance(def, ty) => definition::instance(cx, def, ty),
        Key::Once(def, ty) => definition::once(cx, def, ty),
        Key::Derived(Derived::Show, ty) => show::value(Builder::new(cx, "show"), ty),
        Key::Derived(Derived::ShowField, ty) => show::field(Builder::new(cx, "show"), ty),
        Key::Derived(Derived::ShowElements, ty) => show::elements(Builder::new(cx, "show"), ty),
        Key::Derived(Derived::Equal, ty) => compare::function(cx, compare::Relation::Equal, ty),
        Key::Derived(Derived::Compare(unordered), ty) => {
            compare::function(cx, compare::Relation::Order(unordered), ty)
        }
        Key::Derived(Derived::KeyParts(sink), ty) => key::parts(cx, sink, ty),
        Key::Brief(part, ty) => show::brief(cx, part, ty),
        Key::Overflow { takes_site } => checked::handler(cx, takes_site),
        Key::ApplyShape(shape, count) => closure::apply_shape(cx, shape, count),
        Key::Specialised(general, closures) => closure::specialise(cx, general, &closures)?,
        Key::Apply(..) | Key::HasEffects(_) | Key::ValuesUsed(_) | Key::Lifted(_) => return None,
    })
}

#[derive(Clone, Copy)]
struct Value {
    atom: Atom,
    ty: Ty,
}

impl Value {
    fn string(atom: Atom) -> Value {
        Value {
            atom,
            ty: Ty::STRING,
        }
    }
}

/// Where the value of an expression goes.
#[derive(Clone, Copy)]
enum Dest {
    Return,
    Jump(Label),
}

struct Builder<'c, 'a> {
    cx: &'c mut Context<'a>,
    name: Arc<str>,
    origin: Origin,
    /// Of the whole function.
    span: Option<Span>,
    /// Of the innermost expression that is being written, which each step is given.
    place: Option<Span>,
    params: Vec<Var>,
    frame: Frame,
    /// The block being written.
    steps: Vec<Step>,
    substitution: Substitution,
    env: FxHashMap<LocalId, Binding<'a>>,
    in_library: bool,
    /// The variables whose fields were read, of types with one constructor that hold an array.
    records: Records,
    /// The parameters that stand for captured records, which have lost their unread arrays already.
    captured_params: Vec<Atom>,
    /// Whether values are shown as a trace shows them.
    is_brief: bool,
}

impl<'c, 'a> Builder<'c, 'a> {
    fn new(cx: &'c mut Context<'a>, name: impl Into<Arc<str>>) -> Self {
        Builder {
            cx,
            name: name.into(),
            origin: Origin::Generated,
            span: None,
            place: None,
            params: Vec::new(),
            frame: Frame::default(),
            steps: Vec::new(),
            substitution: Substitution::default(),
            env: FxHashMap::default(),
            in_library: true,
            records: Records::default(),
            captured_params: Vec::new(),
            is_brief: false,
        }
    }

    fn into_function(self, result: Ty, exit: Exit) -> Func {
        let result = self.cx.repr(result);
        self.cx.spend(self.frame.vars.len());
        let mut func = Func {
            name: self.name,
            origin: self.origin,
            span: self.span,
            params: self.params,
            result,
            frame: self.frame,
            body: Block {
                steps: self.steps,
                exit,
            },
        };
        in_place::rearrange(self.cx, &mut func, &self.records);
        func
    }

    fn returning(mut self, result: Ty, value: Atom) -> Func {
        let exit = self.deliver(value, Dest::Return);
        self.into_function(result, exit)
    }

    /// Completes a function that no key describes.
    fn define(self, result: Ty, value: Atom) -> FuncId {
        let Builder {
            cx,
            name,
            origin,
            span,
            params,
            frame,
            mut steps,
            ..
        } = self;
        let exit = mir::return_from(&mut steps, value);
        let (id, result) = (cx.lifted(), cx.repr(result));
        cx.define(
            id,
            Func {
                name,
                origin,
                span,
                params,
                result,
                frame,
                body: Block { steps, exit },
            },
        );
        id
    }

    /// Writes steps that stand for this part of the source.
    fn at<T>(&mut self, span: Span, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.place.replace(span);
        let written = write(self);
        self.place = outer;
        written
    }

    fn ty(&mut self, ty: TypeId) -> Ty {
        self.cx.substitute(&mut self.substitution, ty)
    }

    fn param(&mut self, ty: Ty) -> Value {
        let var = self.frame.var(self.cx.repr(ty));
        self.params.push(var);
        Value {
            atom: Atom::Var(var),
            ty,
        }
    }

    fn emit(&mut self, repr: Repr, op: Op, args: Vec<Atom>) -> Atom {
        let var = self.frame.var(repr);
        let span = self.place;
        self.steps.push(Step::Let {
            var,
            op,
            args,
            span,
        });
        Atom::Var(var)
    }

    fn emit_as(&mut self, ty: Ty, op: Op, args: Vec<Atom>) -> Atom {
        let repr = self.cx.repr(ty);
        self.emit(repr, op, args)
    }

    fn numeric(&mut self, op: sno_ir::Op, args: &[Atom]) -> Atom {
        let repr = Repr::result_of(op);
        mir::evaluate(op, args).unwrap_or_else(|| self.emit(repr, Op::Numeric(op), args.to_vec()))
    }

    fn block(&mut self, write: impl FnOnce(&mut Self) -> Exit) -> Block {
        let outer = std::mem::take(&mut self.steps);
        let exit = write(self);
        Block {
            steps: std::mem::replace(&mut self.steps, outer),
            exit,
        }
    }

    /// Writes a block whose paths give a value, and goes on with that value.
    fn join(&mut self, ty: Ty, write: impl FnOnce(&mut Self, Dest) -> Exit) -> Atom {
        let (label, param) = (self.frame.label(), self.frame.var(self.cx.repr(ty)));
        let body = self.block(|b| write(b, Dest::Jump(label)));
        self.steps.push(Step::Join {
            label,
            params: vec![param],
            body,
        });
        Atom::Var(param)
    }

    /// Writes a block, and goes on where it takes the exit that it is given.
    fn attempt(&mut self, write: impl FnOnce(&mut Self, Exit) -> Exit) {
        let label = self.frame.label();
        let body = self.block(|b| write(b, Exit::Jump(label, Vec::new())));
        self.steps.push(Step::Join {
            label,
            params: Vec::new(),
            body,
        });
    }

    fn branch(
        &mut self,
        condition: Atom,
        yes: impl FnOnce(&mut Self) -> Exit,
        no: impl FnOnce(&mut Self) -> Exit,
    ) -> Exit {
        Exit::branch(condition, self.block(yes), self.block(no))
    }

    /// Leaves through `leave` when the condition holds, and otherwise goes on.
    fn leave_if(&mut self, condition: Atom, leave: impl FnOnce(&mut Self) -> Exit) {
        if condition != Atom::FALSE {
            self.attempt(|b, go_on| b.branch(condition, leave, |_| go_on));
        }
    }

    fn deliver(&mut self, value: Atom, dest: Dest) -> Exit {
        match dest {
            Dest::Return => mir::return_from(&mut self.steps, value),
            Dest::Jump(label) => Exit::Jump(label, vec![value]),
        }
    }

    fn cell(&mut self, shape: ShapeId, fields: Vec<Atom>) -> Atom {
        self.cx
            .constant_cell(shape, &fields)
            .unwrap_or_else(|| self.emit(Repr::Cell, Op::New(shape), fields))
    }

    fn construct(&mut self, ty: Ty, variant: u32, fields: Vec<Atom>) -> Atom {
        match self.cx.variant(ty, variant).storage {
            Storage::Enum(number) => Atom::I32(number.cast_signed()),
            Storage::Transparent => fields[0],
            Storage::Nothing => Atom::Unit,
            Storage::Cell(shape) => match *self.cx.types.get(ty) {
                Type::Data(data, _) if self.cx.is_watched(data) => {
                    self.watched_descriptor(ty, shape, fields)
                }
                _ => self.cell(shape, fields),
            },
        }
    }

    /// A field of a value that is known to be of this variant.
    fn project(&mut self, whole: Atom, variant: &Variant, position: u32) -> Value {
        let ty = variant.fields[position as usize];
        let atom = match variant.storage {
            Storage::Cell(shape) => {
                if variant.is_array_holder {
                    self.records.extend(whole.var().map(|var| (var, shape)));
                }
                self.emit_as(ty, Op::Field(shape, position), vec![whole])
            }
            _ => whole,
        };
        Value { atom, ty }
    }
}
