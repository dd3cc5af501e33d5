//! The numeric operations.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value, types};
use cranelift_frontend::FunctionBuilder;
use sno_ir::Op::{self, *};

pub fn apply(code: &mut FunctionBuilder, op: Op, operands: &[Value]) -> Value {
    let (a, b) = (operands[0], operands[operands.len() - 1]);
    let ins = code.ins();
    let value = match op {
        I32Eqz | I64Eqz => ins.icmp_imm_s(IntCC::Equal, a, 0),
        I32Eq | I64Eq => ins.icmp(IntCC::Equal, a, b),
        I32Ne | I64Ne => ins.icmp(IntCC::NotEqual, a, b),
        I32LtS | I64LtS => ins.icmp(IntCC::SignedLessThan, a, b),
        I32GtS | I64GtS => ins.icmp(IntCC::SignedGreaterThan, a, b),
        I32LeS | I64LeS => ins.icmp(IntCC::SignedLessThanOrEqual, a, b),
        I32GeS | I64GeS => ins.icmp(IntCC::SignedGreaterThanOrEqual, a, b),
        I64LtU => ins.icmp(IntCC::UnsignedLessThan, a, b),
        I64GtU => ins.icmp(IntCC::UnsignedGreaterThan, a, b),
        I32Add | I64Add => ins.iadd(a, b),
        I32Sub | I64Sub => ins.isub(a, b),
        I64Mul => ins.imul(a, b),
        I64DivS => ins.sdiv(a, b),
        I64RemS => ins.srem(a, b),
        I32DivU | I64DivU => ins.udiv(a, b),
        I32RemU | I64RemU => ins.urem(a, b),
        I32And | I64And => ins.band(a, b),
        I32Or | I64Or => ins.bor(a, b),
        I64Xor => ins.bxor(a, b),
        I64Shl => ins.ishl(a, b),
        I64ShrS => ins.sshr(a, b),
        I32ShrU | I64ShrU => ins.ushr(a, b),
        I64Clz => ins.clz(a),
        I32WrapI64 => ins.ireduce(types::I32, a),
        I64ExtendI32U => ins.uextend(types::I64, a),
        I64TruncF64S => ins.fcvt_to_sint(types::I64, a),
        I64ReinterpretF64 => ins.bitcast(types::I64, MemFlagsData::new(), a),
        F64Eq => ins.fcmp(FloatCC::Equal, a, b),
        F64Ne => ins.fcmp(FloatCC::NotEqual, a, b),
        F64Lt => ins.fcmp(FloatCC::LessThan, a, b),
        F64Gt => ins.fcmp(FloatCC::GreaterThan, a, b),
        F64Le => ins.fcmp(FloatCC::LessThanOrEqual, a, b),
        F64Ge => ins.fcmp(FloatCC::GreaterThanOrEqual, a, b),
        F64Add => ins.fadd(a, b),
        F64Sub => ins.fsub(a, b),
        F64Mul => ins.fmul(a, b),
        F64Div => ins.fdiv(a, b),
        F64Neg => ins.fneg(a),
        F64Abs => ins.fabs(a),
        F64Sqrt => ins.sqrt(a),
        F64Floor => ins.floor(a),
        F64Ceil => ins.ceil(a),
        F64Trunc => ins.trunc(a),
        F64ConvertI64S => ins.fcvt_from_sint(types::F64, a),
        F64ReinterpretI64 => ins.bitcast(types::F64, MemFlagsData::new(), a),
    };
    // A comparison gives a byte.
    match code.func.dfg.value_type(value) {
        types::I8 => code.ins().uextend(types::I32, value),
        _ => value,
    }
}
