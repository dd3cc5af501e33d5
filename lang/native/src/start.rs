//! The two things that Cranelift cannot say: changing the stack, and entering the kernel.

use cranelift_codegen::binemit::Reloc;
use cranelift_module::{FuncId, Linkage, Module as _, ModuleReloc};
use sno_std::host::{MAIN_EXPORT, PREPARE_EXPORT};

use crate::unit::Unit;
use crate::{Result, imports};

pub const ENTRY_SYMBOL: &str = "_start";

/// Machine code, and the offset of each call's operand in it.
struct Stub {
    code: Vec<u8>,
    calls: &'static [u32],
}

/// The entry hands the kernel's stack to `prepare`, and runs `main` on the stack that it gives.
pub fn define(unit: &mut Unit) -> Result {
    let callees = [unit.exported(PREPARE_EXPORT)?, unit.exported(MAIN_EXPORT)?];
    let (entry, system_call) = match unit.target.is_arm() {
        false => x86_64(),
        true => aarch64(),
    };
    let id = unit.declare(ENTRY_SYMBOL, Linkage::Export, &[], None)?;
    define_stub(unit, id, &entry, &callees)?;
    let id = imports::system_call_stub(unit)?;
    define_stub(unit, id, &system_call, &[])
}

fn define_stub(unit: &mut Unit, id: FuncId, stub: &Stub, callees: &[FuncId]) -> Result {
    let (kind, addend) = match unit.target.is_arm() {
        false => (Reloc::X86CallPCRel4, -4),
        true => (Reloc::Arm64Call, 0),
    };
    let relocation = |(offset, callee): (&u32, &FuncId)| ModuleReloc {
        offset: *offset,
        kind,
        name: (*callee).into(),
        addend,
    };
    let relocations: Vec<_> = stub.calls.iter().zip(callees).map(relocation).collect();
    let object = &mut unit.object;
    Ok(object.define_function_bytes(id, 16, &stub.code, &relocations)?)
}

fn x86_64() -> (Stub, Stub) {
    let stub = |instructions: &[&[u8]], calls| Stub {
        code: instructions.concat(),
        calls,
    };
    let entry: &[&[u8]] = &[
        &[0x48, 0x89, 0xE7], // mov rdi, rsp
        &[0xE8, 0, 0, 0, 0], // call prepare
        &[0x48, 0x89, 0xC4], // mov rsp, rax
        &[0xE8, 0, 0, 0, 0], // call main
        &[0x0F, 0x0B],       // ud2
    ];
    let system_call: &[&[u8]] = &[
        &[0x49, 0x89, 0xCA],             // mov r10, rcx
        &[0x48, 0x8B, 0x44, 0x24, 0x08], // mov rax, [rsp + 8]
        &[0x0F, 0x05],                   // syscall
        &[0xC3],                         // ret
    ];
    (stub(entry, &[4, 12]), stub(system_call, &[]))
}

fn aarch64() -> (Stub, Stub) {
    let stub = |words: &[u32], calls| Stub {
        code: words.iter().flat_map(|word| word.to_le_bytes()).collect(),
        calls,
    };
    let entry = [
        0x9100_03E0, // mov x0, sp
        0x9400_0000, // bl prepare
        0x9100_001F, // mov sp, x0
        0x9400_0000, // bl main
        0x0000_0000, // udf
    ];
    let system_call = [
        0xAA06_03E8, // mov x8, x6
        0xD400_0001, // svc 0
        0xD65F_03C0, // ret
    ];
    (stub(&entry, &[4, 12]), stub(&system_call, &[]))
}
