//! Numeric operations on constants.

use super::Atom;
use sno_ir::Op;

/// The operation's result, when its operands settle it and it does not trap.
pub fn evaluate(op: Op, args: &[Atom]) -> Option<Atom> {
    match (op, args) {
        (_, &[Atom::I64(a), Atom::I64(b)]) => on_integers(op, a, b),
        (_, &[Atom::I32(a), Atom::I32(b)]) => compare(op, a.into(), b.into()),
        (_, &[Atom::F64(a), Atom::F64(b)]) => on_floats(op, f64::from_bits(a), f64::from_bits(b)),
        (Op::I32Eq | Op::I64Eq, [a, b]) if a == b => Some(Atom::TRUE),
        (Op::I32Eqz, &[Atom::I32(a)]) => Some(truth(a == 0)),
        (Op::I32WrapI64, &[Atom::I64(a)]) => Some(Atom::I32(a as i32)),
        (Op::I64ExtendI32U, &[Atom::I32(a)]) => Some(Atom::I64(a.cast_unsigned().into())),
        (Op::I64Clz, &[Atom::I64(a)]) => Some(Atom::I64(a.leading_zeros().into())),
        (Op::F64ConvertI64S, &[Atom::I64(a)]) => Some(Atom::float(a as f64)),
        (Op::F64Neg, &[Atom::F64(a)]) => Some(Atom::float(-f64::from_bits(a))),
        (Op::F64ReinterpretI64, &[Atom::I64(a)]) => Some(Atom::F64(a.cast_unsigned())),
        _ => None,
    }
}

fn truth(value: bool) -> Atom {
    Atom::I32(value.into())
}

fn compare(op: Op, a: i64, b: i64) -> Option<Atom> {
    Some(truth(match op {
        Op::I32Eq | Op::I64Eq => a == b,
        Op::I32Ne | Op::I64Ne => a != b,
        Op::I32LtS | Op::I64LtS => a < b,
        Op::I32GtS | Op::I64GtS => a > b,
        Op::I32LeS | Op::I64LeS => a <= b,
        Op::I32GeS | Op::I64GeS => a >= b,
        Op::I64LtU => a.cast_unsigned() < b.cast_unsigned(),
        _ => return None,
    }))
}

fn on_integers(op: Op, a: i64, b: i64) -> Option<Atom> {
    Some(Atom::I64(match op {
        Op::I64Add => a.wrapping_add(b),
        Op::I64Sub => a.wrapping_sub(b),
        Op::I64Mul => a.wrapping_mul(b),
        Op::I64DivS => a.checked_div(b)?,
        Op::I64RemS => a.checked_rem(b)?,
        Op::I64And => a & b,
        Op::I64Or => a | b,
        Op::I64Xor => a ^ b,
        Op::I64Shl => a.wrapping_shl(b as u32),
        Op::I64ShrS => a.wrapping_shr(b as u32),
        Op::I64ShrU => a.cast_unsigned().wrapping_shr(b as u32).cast_signed(),
        _ => return compare(op, a, b),
    }))
}

fn on_floats(op: Op, a: f64, b: f64) -> Option<Atom> {
    let value = match op {
        Op::F64Add => a + b,
        Op::F64Sub => a - b,
        Op::F64Mul => a * b,
        Op::F64Div => a / b,
        Op::F64Eq => return Some(truth(a == b)),
        Op::F64Ne => return Some(truth(a != b)),
        Op::F64Lt => return Some(truth(a < b)),
        Op::F64Gt => return Some(truth(a > b)),
        Op::F64Le => return Some(truth(a <= b)),
        Op::F64Ge => return Some(truth(a >= b)),
        _ => return None,
    };
    // The bits of a NaN differ between machines, and the output must not.
    (!value.is_nan()).then(|| Atom::float(value))
}
