//! The signatures that the library declares without equations.

use super::{Builder, Value, catching, json_reading, json_writing, source};
use crate::context::{Context, Key};
use crate::layout::{HEADER_BYTES, Kind};
use crate::mir::{Atom, FuncId, Op, Repr, Ty};
use crate::target::Goal;
use sno_ir::{Access, HostCall};
use sno_std::table::{Intrinsic, LibraryFn, Primitive};
use sno_syntax::Span;
use sno_types::{BinaryOp, Expr, ExprKind, Label};

const REF_CONTENT: Atom = Atom::I64(HEADER_BYTES as i64);

/// What takes the place of a call of an intrinsic.
enum Expansion {
    /// One operation on its arguments.
    Op(Op),
    Host(HostCall),
    /// A Bool that the compiler knows.
    Setting(fn(&Context<'_>) -> bool),
    /// Code that is written from its arguments, the type of its result, and the place of the call.
    Code(fn(&mut Builder<'_, '_>, &[Value], Ty, Span) -> Atom),
}

fn expansion(intrinsic: Intrinsic) -> Expansion {
    use Expansion::{Code, Host};
    use sno_ir::Op::*;
    Expansion::Op(match intrinsic {
        Intrinsic::IntAnd => Op::Numeric(I64And),
        Intrinsic::IntOr => Op::Numeric(I64Or),
        Intrinsic::IntXor => Op::Numeric(I64Xor),
        Intrinsic::IntShiftLeft => Op::Numeric(I64Shl),
        Intrinsic::IntShiftRight => Op::Numeric(I64ShrS),
        Intrinsic::IntShiftRightUnsigned => Op::Numeric(I64ShrU),
        Intrinsic::IntLeadingZeros => Op::Numeric(I64Clz),
        Intrinsic::IntLessUnsigned => Op::Numeric(I64LtU),
        Intrinsic::IntDivideUnsigned => Op::Numeric(I64DivU),
        Intrinsic::IntRemainderUnsigned => Op::Numeric(I64RemU),
        Intrinsic::IntToFloat => Op::Numeric(F64ConvertI64S),
        Intrinsic::FloatDivide => Op::Numeric(F64Div),
        Intrinsic::FloatSqrt => Op::Numeric(F64Sqrt),
        Intrinsic::FloatAbs => Op::Numeric(F64Abs),
        Intrinsic::FloatFloor => Op::Numeric(F64Floor),
        Intrinsic::FloatCeil => Op::Numeric(F64Ceil),
        Intrinsic::FloatTrunc => Op::Numeric(F64Trunc),
        Intrinsic::FloatToInt => Op::Numeric(I64TruncF64S),
        Intrinsic::FloatToBits => Op::Numeric(I64ReinterpretF64),
        Intrinsic::FloatFromBits => Op::Numeric(F64ReinterpretI64),
        Intrinsic::CharToCode | Intrinsic::AddressOf => Op::Numeric(I64ExtendI32U),
        Intrinsic::CharFromCode | Intrinsic::FailureNumbered => Op::Numeric(I32WrapI64),
        Intrinsic::Load8 => Op::Load(Access::Byte),
        Intrinsic::Load32 => Op::Load(Access::Word),
        Intrinsic::Load64 => Op::Load(Access::I64),
        Intrinsic::Store8 => Op::Store(Access::Byte),
        Intrinsic::Store32 => Op::Store(Access::Word),
        Intrinsic::Store64 => Op::Store(Access::I64),
        Intrinsic::CopyMemory => Op::CopyMemory,
        Intrinsic::MemoryPages => Op::MemoryPages,
        Intrinsic::MemoryGrow => Op::MemoryGrow,
        Intrinsic::StringAt => Op::Adopt,
        Intrinsic::IsUnique => Op::IsUnique,
        Intrinsic::Own => Op::Own,
        Intrinsic::Rarely => return Code(|b, _, _, _| b.rarely()),
        Intrinsic::MergesMemory => return Expansion::Setting(|cx| cx.target.merges_memory()),
        Intrinsic::MakesArrays => {
            return Expansion::Setting(|cx| {
                cx.target.goal != Goal::Small || !cx.arrays.are_ruled_out
            });
        }
        Intrinsic::ArrayAt => return Code(array_at),
        Intrinsic::ElementBytes => return Code(|b, args, _, _| b.element_bytes(args[0])),
        Intrinsic::ElementsAreCells => return Code(|b, args, _, _| b.elements_are_cells(args[0])),
        Intrinsic::ElementGet => return Code(|b, args, _, _| b.element_get(args[0], args[1])),
        Intrinsic::ElementTake => return Code(|b, args, _, _| b.element_take(args[0], args[1])),
        Intrinsic::ElementPut => {
            return Code(|b, args, _, _| b.element_put(args[0], args[1], args[2]));
        }
        Intrinsic::KeyParts => return Code(|b, args, _, _| b.key_parts(args[0], args[1])),
        Intrinsic::ResumeTask => Op::ResumeTask,
        Intrinsic::BoardGpioRead => return Host(HostCall::GpioRead),
        Intrinsic::BoardGpioWrite => return Host(HostCall::GpioWrite),
        Intrinsic::BoardGpioMode => {
            return Code(|b, args, _, _| b.board_pin_mode(args[0], args[1]));
        }
        Intrinsic::Fail => return Code(fail),
        Intrinsic::TraceCallers => return Code(|b, _, _, _| b.trace_callers()),
        Intrinsic::TraceFrom => return Code(|b, args, _, _| b.trace_from(args[0])),
        Intrinsic::FailAgain => return Code(catching::fail_again),
        Intrinsic::CatchFailure => return Code(catching::catch_failure),
        Intrinsic::PairFirst => return Code(|b, args, _, _| b.part(args[0], Label::FST)),
        Intrinsic::PairSecond => return Code(|b, args, _, _| b.part(args[0], Label::SND)),
        Intrinsic::JsonFormOfParts => return Code(json_writing::form),
        Intrinsic::JsonWriteParts => return Code(json_writing::write),
        Intrinsic::JsonReadParts => return Code(json_reading::read),
        Intrinsic::SourceOfParts => return Code(source::write),
        Intrinsic::SameCell => return Code(|_, args, _, _| args[0].atom),
        Intrinsic::HasEffects => return Code(super::parallel::has_effects),
        Intrinsic::ValuesUsed => return Code(super::parallel::values_used),
        Intrinsic::PmapWatched => return Code(super::parallel::watched),
        Intrinsic::RefNew => return Code(ref_new),
        Intrinsic::RefGet => return Code(ref_get),
        Intrinsic::RefSwap => return Code(ref_swap),
        Intrinsic::Suspend => return Code(suspend),
        Intrinsic::StartTask => {
            return Code(|b, args, ty, _| b.applying(Op::StartTask, args[0], ty));
        }
    })
}

pub(super) fn is_arithmetic(intrinsic: Intrinsic) -> bool {
    matches!(expansion(intrinsic), Expansion::Op(Op::Numeric(_)))
}

impl Builder<'_, '_> {
    pub(super) fn primitive(
        &mut self,
        primitive: Primitive,
        args: &[Value],
        result: Ty,
        span: Span,
    ) -> Atom {
        let intrinsic = match primitive {
            Primitive::Intrinsic(intrinsic) => intrinsic,
            Primitive::Host(call) => return self.host(call, args, result),
            Primitive::SystemFn(function) => return self.system_fn(function, args, result),
            Primitive::SystemText(topic) => return self.system_text(topic),
        };
        let atoms: Vec<Atom> = args.iter().map(|arg| arg.atom).collect();
        match expansion(intrinsic) {
            Expansion::Op(Op::CopyMemory) if self.cx.target.is_device() => {
                self.call_library(LibraryFn::CopyBytewise, args, result)
            }
            Expansion::Op(Op::Numeric(op)) => self.numeric(op, &atoms),
            Expansion::Op(op) => self.emit_as(result, op, atoms),
            Expansion::Host(call) => self.host(call, args, result),
            Expansion::Setting(holds) => Atom::I32(holds(self.cx).into()),
            Expansion::Code(write) => write(self, args, result, span),
        }
    }

    /// Whether a condition in the library starts with a setting that is off.
    pub(super) fn is_switched_off(&self, test: &Expr) -> bool {
        match &test.kind {
            _ if !self.in_library => false,
            ExprKind::Binary(BinaryOp::And, left, _) => self.is_switched_off(left),
            ExprKind::Apply(head, _) if let ExprKind::Def(def) = head.kind => {
                let named = Intrinsic::named(&self.cx.program.def(def).name);
                matches!(named.map(expansion), Some(Expansion::Setting(holds)) if !holds(self.cx))
            }
            _ => false,
        }
    }

    fn part(&mut self, pair: Value, label: Label) -> Atom {
        let variant = self.cx.variant(pair.ty, 0);
        let position = self.cx.part_position(pair.ty, label);
        self.project(pair.atom, &variant, position).atom
    }

    /// An operation on a closure, which is told the function that applies it.
    fn applying(&mut self, op: fn(FuncId) -> Op, closure: Value, result: Ty) -> Atom {
        let apply = self.cx.function(Key::Apply(closure.ty, 1));
        self.keeping_trace(|b| b.emit_as(result, op(apply), vec![closure.atom]))
    }
}

fn fail(b: &mut Builder<'_, '_>, args: &[Value], result: Ty, span: Span) -> Atom {
    let failure = b.numeric(sno_ir::Op::I64ExtendI32U, &[args[0].atom]);
    b.join(result, |b, _| b.fail_with(failure, span, args[1].atom))
}

fn array_at(b: &mut Builder<'_, '_>, args: &[Value], _: Ty, _: Span) -> Atom {
    b.cx.arrays.are_made = true;
    b.emit(Repr::Cell, Op::Adopt, vec![args[0].atom])
}

/// Other tasks record their own sites meanwhile, and a failure after the wait must name this task's.
fn suspend(b: &mut Builder<'_, '_>, args: &[Value], result: Ty, _: Span) -> Atom {
    let place = vec![Atom::SITE, Atom::I64(0)];
    let site = b.emit(Repr::I32, Op::Load(Access::I32), place);
    let value = b.applying(Op::Suspend, args[0], result);
    b.store(Atom::SITE, Atom::I64(0), site);
    value
}

fn ref_new(b: &mut Builder<'_, '_>, args: &[Value], _: Ty, _: Span) -> Atom {
    let content = args[0].atom;
    let shape =
        b.cx.shape(Kind::Data { tag: 0 }, vec![b.frame.repr(content)]);
    b.emit(Repr::Cell, Op::NewMutable(shape), vec![content])
}

fn ref_get(b: &mut Builder<'_, '_>, args: &[Value], result: Ty, _: Span) -> Atom {
    let repr = b.cx.repr(result);
    b.load(repr, Op::LoadShared, args[0].atom, REF_CONTENT)
}

fn ref_swap(b: &mut Builder<'_, '_>, args: &[Value], result: Ty, _: Span) -> Atom {
    let repr = b.cx.repr(result);
    let old = b.load(repr, Op::Load(Access::I32), args[0].atom, REF_CONTENT);
    b.store(args[0].atom, REF_CONTENT, args[1].atom);
    old
}
