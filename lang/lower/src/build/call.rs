//! Calls: direct where the function is known, and through a closure where it is not.

use super::array::Indexed;
use super::local::{self, Binding, Captures};
use super::{Builder, Value, tree};
use crate::context::{Key, Unordered};
use crate::in_place;
use crate::layout::Kind;
use crate::mir::{Atom, Exit, FuncId, Op, Ty};
use sno_std::table::{Intrinsic, LibraryFn, Primitive};
use sno_syntax::Span;
use sno_types::{DefId, Expr, ExprKind, Function, TraitId, TypeId, TypeView};

/// Library functions that let other tasks run, each with the twin through which it does.
pub(super) const TAKE_TURNS: [(LibraryFn, LibraryFn); 3] = [
    (LibraryFn::Sleep, LibraryFn::TaskSleep),
    (LibraryFn::IoWait, LibraryFn::TaskIoWait),
    (LibraryFn::IoChanged, LibraryFn::TaskIoChanged),
];

/// Something that can be called with `arity` arguments, at the type `ty`.
struct Callee {
    target: Target,
    arity: usize,
    ty: Ty,
    span: Span,
}

#[derive(Clone)]
enum Target {
    /// Already evaluated, and so of arity zero.
    Value(Atom),
    Function {
        id: FuncId,
        captured: Vec<Atom>,
    },
    /// A library function that can fail, called from the program.
    Fallible(FuncId),
    Indexed(Indexed),
    /// The program's `array_len`. The library also asks it of arrays that it is filling.
    ArrayLength,
    Constructor(u32),
    Primitive(Primitive),
    /// The library's `cmp a b < 0`. It is expanded in place, so that no engine computes an order
    /// for two Ints only to compare it with zero.
    Precedes,
    /// A method of `Show`, `Eq` or `Ord`, and whether a written impl may stand in.
    Structural(TraitId, bool),
}

impl<'a> Builder<'_, 'a> {
    pub(super) fn call(&mut self, expr: &'a Expr) -> Atom {
        let (head, args) = tree::spine(expr);
        let mut args = args.into_iter();
        let mut callee = self.callee(head);
        callee.span = tree::call_span(expr, callee.arity);
        let direct = args
            .by_ref()
            .take(callee.arity)
            .map(|arg| self.atom(arg))
            .collect();
        let value = self.at(callee.span, |b| b.supply(callee, direct));
        let rest = args.map(|arg| self.atom(arg)).collect();
        self.apply(value, rest)
    }

    pub(super) fn call_library(&mut self, function: LibraryFn, args: &[Value], result: Ty) -> Atom {
        self.call_definition(self.cx.library_def(function), args, result)
    }

    pub(super) fn call_definition(&mut self, def: DefId, args: &[Value], result: Ty) -> Atom {
        let params: Vec<Ty> = args.iter().map(|arg| arg.ty).collect();
        let ty = self.cx.function_type(&params, result);
        let callee = self.definition(def, ty, self.cx.blamed);
        let mut direct: Vec<Atom> = args.iter().map(|arg| arg.atom).collect();
        let rest = direct.split_off(callee.arity.min(args.len()));
        let value = self.supply(callee, direct);
        self.apply(value, rest)
    }

    /// The value of an entry. Nothing else is likely to want it, so it is not kept.
    pub(super) fn evaluate_entry(&mut self, def: DefId, ty: Ty, span: Span) -> Atom {
        let mut callee = self.definition(def, ty, span);
        if callee.arity == 0 {
            callee.target = Target::Function {
                id: self.cx.function(Key::Instance(def, ty)),
                captured: Vec::new(),
            };
        }
        self.supply(callee, Vec::new()).atom
    }

    /// Whether an impl in the program applies to operands of this type. The library's own work
    /// on numbers and text must not change with `impl Ord Int`.
    pub(super) fn is_overridable(&self, operand: TypeId) -> bool {
        use TypeView::*;
        !self.in_library
            || !matches!(
                self.cx.program.view(operand),
                Int | Float | Bool | Char | String | Unit
            )
    }

    fn callee(&mut self, head: &'a Expr) -> Callee {
        let (ty, span) = (self.ty(head.ty), head.span);
        let (target, arity) = match &head.kind {
            ExprKind::Def(def) => return self.written_callee(*def, ty, span),
            ExprKind::Method(of, _) if self.cx.structural.all().contains(of) => {
                let overridable = match self.cx.program.view(head.ty) {
                    TypeView::Function(operand, _) => self.is_overridable(operand),
                    _ => true,
                };
                (
                    Target::Structural(*of, overridable),
                    if *of == self.cx.structural.show { 1 } else { 2 },
                )
            }
            ExprKind::Method(of, method) => {
                let implementing = self.cx.implementing_type(*of, *method, ty);
                let written = self.cx.find_method(*of, *method, implementing);
                if let Some(def) = written.or_else(|| self.cx.library_default(*of, *method)) {
                    return self.written_callee(def, ty, span);
                }
                self.cx.lacks_impl(*of, span);
                (Target::Value(self.join(ty, |_, _| Exit::Unreachable)), 0)
            }
            ExprKind::Constructor(data, index) => (
                Target::Constructor(*index),
                self.cx.program.data(*data).constructors[*index as usize]
                    .fields
                    .len(),
            ),
            ExprKind::Local(local) => match self.env[local].clone() {
                Binding::Value(value) => (Target::Value(value.atom), 0),
                Binding::Function(function) => {
                    let (id, captured, arity) = self.instantiate(&function, ty);
                    (Target::Function { id, captured }, arity)
                }
            },
            ExprKind::Lambda(function) => {
                let lambda = self.local_function(None, head.ty, function);
                let (id, captured, arity) = self.instantiate(&lambda, ty);
                (Target::Function { id, captured }, arity)
            }
            _ => (Target::Value(self.atom(head)), 0),
        };
        Callee {
            target,
            arity,
            ty,
            span,
        }
    }

    /// A definition that the source names, so that a failure in the library can point there.
    fn written_callee(&mut self, def: DefId, ty: Ty, span: Span) -> Callee {
        if !self.in_library && !self.cx.target.is_engine() && self.cx.program.is_library_def(def) {
            self.cx.named_at.insert(span, def);
        }
        let mut callee = self.definition(def, ty, span);
        if let Target::Function { id, .. } = callee.target
            && !self.in_library
            && self.cx.program.is_library_def(def)
            && self.cx.can_fail(def)
        {
            callee.target = Target::Fallible(id);
        }
        callee
    }

    /// What takes the place of a library function on this target, if anything does.
    fn stand_in(&self, function: LibraryFn, ty: Ty) -> Option<DefId> {
        let cx = &*self.cx;
        if let Some(twin) = self.catching_twin(function).or(self.traced_twin(function)) {
            return Some(twin);
        }
        if cx.has_tasks
            && let Some((_, twin)) = TAKE_TURNS.iter().find(|(plain, _)| *plain == function)
        {
            return Some(cx.library_def(*twin));
        }
        let has_board = cx.target.has_board();
        Some(match function {
            LibraryFn::Refill if cx.target.goal == crate::Goal::Small => {
                cx.library_def(LibraryFn::RefillOne)
            }
            LibraryFn::Product if cx.is_big_int(cx.all_params(ty).1) => {
                cx.library_def(LibraryFn::BigProduct)
            }
            LibraryFn::OffsetOf if cx.target.goal == crate::Goal::Small => {
                cx.library_def(LibraryFn::OffsetByWalking)
            }
            LibraryFn::PmapAsTasks if !cx.has_tasks => cx.library_def(LibraryFn::Map),
            LibraryFn::PmapShared if !cx.has_helpers => cx.library_def(LibraryFn::Map),
            LibraryFn::GpioMode if has_board => cx.intrinsic_def(Intrinsic::BoardGpioMode),
            LibraryFn::GpioRead if has_board => cx.intrinsic_def(Intrinsic::BoardGpioRead),
            LibraryFn::GpioWrite if has_board => cx.intrinsic_def(Intrinsic::BoardGpioWrite),
            _ => return None,
        })
    }

    fn definition(&mut self, id: DefId, ty: Ty, span: Span) -> Callee {
        let program = self.cx.program;
        let (def, is_library) = (program.def(id), program.is_library_def(id));
        let known = self.cx.library_fn(id);
        if let Some(other) = known.and_then(|function| self.stand_in(function, ty)) {
            return self.definition(other, ty, span);
        }
        if is_library && !self.cx.target.is_engine() {
            let place = if self.in_library {
                self.cx.blamed
            } else {
                span
            };
            self.cx.first_uses.entry(id).or_insert(place);
        }
        let function = match &def.function {
            Some(_) if known == Some(LibraryFn::Precedes) => {
                return Callee {
                    target: Target::Precedes,
                    arity: 2,
                    ty,
                    span,
                };
            }
            Some(function) => function,
            None => {
                let primitive = Primitive::named(&def.name);
                let primitive = primitive.expect("a test holds the library to the table");
                let results = std::iter::successors(Some(def.ty), |ty| match program.view(*ty) {
                    TypeView::Function(_, result) => Some(result),
                    _ => None,
                });
                return Callee {
                    target: Target::Primitive(primitive),
                    arity: results.count() - 1,
                    ty,
                    span,
                };
            }
        };
        let arity = local::arity(function);
        self.cx.arrays.are_updated |= known.is_some_and(in_place::is_movable);
        // `readline` reads at each mention, and so does every public value of the library.
        let is_kept = arity == 0 && !(is_library && def.public);
        let target = if let Some(call) = known.and_then(Indexed::of) {
            Target::Indexed(call)
        } else if known == Some(LibraryFn::ArrayLen) && !self.in_library {
            Target::ArrayLength
        } else if let Function {
            body:
                Expr {
                    kind: ExprKind::Literal(literal),
                    ..
                },
            contract: None,
            ..
        } = function
            && arity == 0
        {
            Target::Value(self.literal(literal))
        } else if is_kept {
            Target::Function {
                id: self.cx.function(Key::Once(id, ty)),
                captured: Vec::new(),
            }
        } else {
            Target::Function {
                id: self.cx.function(Key::Instance(id, ty)),
                captured: Vec::new(),
            }
        };
        Callee {
            target,
            arity,
            ty,
            span,
        }
    }

    /// Gives a callee all its arguments, which calls it, or fewer, which makes a closure.
    fn supply(&mut self, callee: Callee, args: Vec<Atom>) -> Value {
        let (params, ty) = self.cx.split_function(callee.ty, args.len());
        let missing = callee.arity - args.len();
        if missing == 0 {
            let args = args
                .into_iter()
                .zip(params)
                .map(|(atom, ty)| Value { atom, ty })
                .collect();
            return Value {
                atom: self.invoke(callee, args, ty),
                ty,
            };
        }
        let (id, mut held) = match callee.target {
            Target::Function { id, captured } => (id, captured),
            _ => (self.wrap(callee), Vec::new()),
        };
        held.extend(args);
        Value {
            atom: self.closure(ty, id, held, missing as u32),
            ty,
        }
    }

    /// A function of its own for a callee that is otherwise expanded in place.
    fn wrap(&mut self, callee: Callee) -> FuncId {
        let (params, result) = self.cx.split_function(callee.ty, callee.arity);
        let mut inner = self.lift(&Captures::default(), Default::default());
        let args = params.into_iter().map(|ty| inner.param(ty)).collect();
        let value = inner.invoke(callee, args, result);
        inner.define(result, value)
    }

    fn invoke(&mut self, callee: Callee, args: Vec<Value>, result: Ty) -> Atom {
        let atoms = args.iter().map(|arg| arg.atom);
        match callee.target {
            Target::Value(atom) => atom,
            Target::Function { id, mut captured } => {
                captured.extend(atoms);
                self.emit_as(result, Op::Call(id), captured)
            }
            Target::Fallible(id) => {
                self.record_site(callee.span);
                self.emit_as(result, Op::Call(id), atoms.collect())
            }
            Target::ArrayLength => self.emit_as(result, Op::Length, atoms.collect()),
            Target::Indexed(call) => self.indexed(call, &args, result, callee.span),
            Target::Constructor(index) => self.construct(result, index, atoms.collect()),
            Target::Primitive(primitive) => self.primitive(primitive, &args, result, callee.span),
            Target::Precedes => self.precedes(args[0], args[1]),
            Target::Structural(of, overridable) if of == self.cx.structural.show => {
                self.show(args[0], overridable)
            }
            Target::Structural(of, overridable) if of == self.cx.structural.eq => {
                self.equal(args[0], args[1], overridable)
            }
            Target::Structural(_, overridable) => {
                self.compare(args[0], args[1], overridable, Unordered::NanLast)
            }
        }
    }

    pub(super) fn closure(
        &mut self,
        ty: Ty,
        target: FuncId,
        held: Vec<Atom>,
        missing: u32,
    ) -> Atom {
        let fields = held.iter().map(|atom| self.frame.repr(*atom)).collect();
        let shape = self.cx.shape(
            Kind::Closure {
                ty,
                target,
                missing,
            },
            fields,
        );
        self.cell(shape, held)
    }

    /// Calls a closure. With no arguments, this is the value itself.
    pub(super) fn apply(&mut self, function: Value, mut args: Vec<Atom>) -> Atom {
        if args.is_empty() {
            return function.atom;
        }
        let (_, result) = self.cx.split_function(function.ty, args.len());
        let apply = self.cx.function(Key::Apply(function.ty, args.len() as u32));
        args.insert(0, function.atom);
        self.emit_as(result, Op::Call(apply), args)
    }
}
