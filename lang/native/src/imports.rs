//! What a module imports: a system's few primitives, and a board's pins.

use cranelift_codegen::ir::{self, InstBuilder, Value, types};
use cranelift_module::{FuncId, Linkage};
use sno_ir::{HostCall, Import, Type};
use sno_std::host::{STRING_TEXT_OFFSET, SystemCall};

use crate::memory::{ANY_ALIGNMENT, FAULT_HANDLER_OFFSET};
use crate::unit::{Body, Unit, machine_signature};
use crate::{Result, internal};

/// The C function that stands for a device's import has this before its name.
pub const BOARD_PREFIX: &str = "sno_";
const SYSTEM_CALL_ARGUMENTS: usize = 6;

pub fn call(body: &mut Body, import: &Import, args: &[Value]) -> Result<Option<Value>> {
    let (name, signature) = (import.call.import_name(), &import.signature);
    let HostCall::System(call) = import.call else {
        let (params, result) = machine_signature(signature);
        return call_c(
            body,
            &format!("{BOARD_PREFIX}{name}"),
            &params,
            result,
            args,
        );
    };
    // A string is passed as the address of its text.
    let widen = |(arg, ty): (&Value, &Type)| match ty {
        Type::I32 => {
            let cell = body.real_address(*arg);
            let ins = body.code.ins();
            ins.iadd_imm_s(cell, i64::from(STRING_TEXT_OFFSET))
        }
        _ => *arg,
    };
    let args: Vec<Value> = args.iter().zip(&signature.params).map(widen).collect();
    let load = |body: &mut Body, address, offset| {
        let ins = body.code.ins();
        ins.load(types::I64, ANY_ALIGNMENT, address, offset)
    };
    let number = |value| Ok(Some(value));
    // macOS on x86-64 keeps the plain names for an older `struct dirent`.
    let has_inode_suffix = !body.unit.target.is_linux() && !body.unit.target.is_arm();
    let c_function = match call {
        SystemCall::Syscall => return number(system_call(body, [args[0], args[1]], &args[2..])?),
        SystemCall::MemoryBase => return number(body.base()),
        SystemCall::PeekByte => {
            let ins = body.code.ins();
            return number(ins.uload8(types::I64, ANY_ALIGNMENT, args[0], 0));
        }
        SystemCall::PeekWord => return number(load(body, args[0], 0)),
        SystemCall::FaultHandler => {
            let base = body.base();
            return number(load(body, base, FAULT_HANDLER_OFFSET));
        }
        SystemCall::LibcRead => "read",
        SystemCall::LibcWrite => "write",
        SystemCall::LibcOpen => "open",
        SystemCall::LibcCreat => "creat",
        SystemCall::LibcClose => "close",
        SystemCall::LibcExit => "exit",
        SystemCall::LibcIsatty => "isatty",
        SystemCall::LibcNanosleep => "nanosleep",
        SystemCall::LibcClockGettime => "clock_gettime",
        SystemCall::LibcLseek => "lseek",
        SystemCall::LibcAccess => "access",
        SystemCall::LibcOpendir if has_inode_suffix => "opendir$INODE64",
        SystemCall::LibcOpendir => "opendir",
        SystemCall::LibcReaddir if has_inode_suffix => "readdir$INODE64",
        SystemCall::LibcReaddir => "readdir",
        SystemCall::LibcClosedir => "closedir",
        // Of `d_name` in `struct dirent`.
        SystemCall::LibcNameOffset if body.unit.target.is_linux() => {
            return number(body.number(19));
        }
        SystemCall::LibcNameOffset => return number(body.number(21)),
        SystemCall::LibcErrno if body.unit.target.is_linux() => "__errno_location",
        SystemCall::LibcErrno => "__error",
        SystemCall::WasiFdRead
        | SystemCall::WasiFdWrite
        | SystemCall::WasiFdClose
        | SystemCall::WasiFdFdstatGet
        | SystemCall::WasiFdPrestatGet
        | SystemCall::WasiFdPrestatDirName
        | SystemCall::WasiPathOpen
        | SystemCall::WasiPathFilestatGet
        | SystemCall::WasiFdFilestatGet
        | SystemCall::WasiFdReaddir
        | SystemCall::WasiClockTimeGet
        | SystemCall::WasiProcExit
        | SystemCall::WasiPollOneoff
        | SystemCall::WasiArgsSizesGet
        | SystemCall::WasiArgsGet
        | SystemCall::WasiEnvironSizesGet
        | SystemCall::WasiEnvironGet => return Err(internal(call)),
    };
    let (params, result) = (vec![types::I64; args.len()], machine_signature(signature).1);
    call_c(body, c_function, &params, result, &args)
}

fn call_c(
    body: &mut Body,
    name: &str,
    params: &[ir::Type],
    result: Option<ir::Type>,
    args: &[Value],
) -> Result<Option<Value>> {
    let callee = body.unit.declare(name, Linkage::Import, params, result)?;
    Ok(body.call(callee, args))
}

/// Takes the six arguments, and then the call's number. `start` defines it.
pub fn system_call_stub(unit: &mut Unit) -> Result<FuncId> {
    let params = [types::I64; SYSTEM_CALL_ARGUMENTS + 1];
    unit.declare("sno.syscall", Linkage::Local, &params, Some(types::I64))
}

/// `numbers` are those of the call on x86-64 and on aarch64.
pub fn system_call(body: &mut Body, numbers: [Value; 2], args: &[Value]) -> Result<Value> {
    let mut args = args.to_vec();
    args.resize(SYSTEM_CALL_ARGUMENTS, body.number(0));
    args.push(numbers[usize::from(body.unit.target.is_arm())]);
    let stub = system_call_stub(body.unit)?;
    Ok(body.call(stub, &args).expect("the stub has a result"))
}
