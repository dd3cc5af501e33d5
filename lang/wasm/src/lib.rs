//! Writes the IR as a WebAssembly module. It knows no rule of the language, and does no I/O.

mod code;

use sno_ir::{Memory, Module, Signature, Type};
use sno_std::host::MEMORY_EXPORT;
use wasm_encoder as wasm;

/// The module's bytes. Equal modules give equal bytes.
pub fn emit(module: &Module) -> Vec<u8> {
    emit_with_offsets(module).0
}

/// Where one function is in a module's bytes.
pub struct Offsets {
    pub start: u32,
    /// Of each instruction, from `start`.
    pub instructions: Vec<u32>,
}

/// As [`emit`], with the offsets of each function.
pub fn emit_with_offsets(module: &Module) -> (Vec<u8>, Vec<Offsets>) {
    let mut offsets = Vec::new();
    let mut signatures = Signatures::default();
    let mut imports = wasm::ImportSection::new();
    for import in &module.imports {
        let ty = wasm::EntityType::Function(signatures.index(&import.signature));
        let (from, name) = import.call.wasm_import();
        imports.import(from, name, ty);
    }

    let first_function = imports.len();
    let mut functions = wasm::FunctionSection::new();
    let mut code = wasm::CodeSection::new();
    let mut hints = wasm::BranchHints::new();
    for (index, function) in (first_function..).zip(&module.functions) {
        functions.function(signatures.index(&function.signature));
        let (body, own_hints, instructions) = code::encode(function, first_function);
        code.function(&body);
        let start = (code.byte_len() - body.byte_len()) as u32;
        offsets.push(Offsets {
            start,
            instructions,
        });
        if !own_hints.is_empty() {
            hints.function_hints(index, own_hints);
        }
    }

    let mut exports = wasm::ExportSection::new();
    for export in &module.exports {
        exports.export(
            &export.name,
            wasm::ExportKind::Func,
            first_function + export.function,
        );
    }

    let mut out = wasm::Module::new();
    out.section(&signatures.section);
    if !imports.is_empty() {
        out.section(&imports);
    }
    out.section(&functions);
    if let Some(memory) = &module.memory {
        out.section(&memory_section(memory));
        exports.export(MEMORY_EXPORT, wasm::ExportKind::Memory, 0);
    }
    out.section(&exports);
    if !hints.is_empty() {
        out.section(&hints);
    }
    out.section(&code);
    let first_body = (out.as_slice().len() - code.byte_len()) as u32;
    for function in &mut offsets {
        function.start += first_body;
    }
    if let Some(memory) = &module.memory {
        out.section(&data_section(memory));
    }
    (out.finish(), offsets)
}

#[derive(Default)]
struct Signatures<'a> {
    seen: Vec<&'a Signature>,
    section: wasm::TypeSection,
}

impl<'a> Signatures<'a> {
    fn index(&mut self, signature: &'a Signature) -> u32 {
        let index = self
            .seen
            .iter()
            .position(|seen| *seen == signature)
            .unwrap_or_else(|| {
                let params = signature.params.iter().copied().map(value_type);
                self.section
                    .ty()
                    .function(params, signature.result.map(value_type));
                self.seen.push(signature);
                self.seen.len() - 1
            });
        index as u32
    }
}

fn value_type(ty: Type) -> wasm::ValType {
    match ty {
        Type::I32 => wasm::ValType::I32,
        Type::I64 => wasm::ValType::I64,
        Type::F64 => wasm::ValType::F64,
    }
}

fn memory_section(memory: &Memory) -> wasm::MemorySection {
    let mut section = wasm::MemorySection::new();
    section.memory(wasm::MemoryType {
        minimum: memory.pages.into(),
        maximum: None,
        memory64: false,
        shared: false,
        page_size_log2: None,
    });
    section
}

fn data_section(memory: &Memory) -> wasm::DataSection {
    let mut section = wasm::DataSection::new();
    for segment in &memory.segments {
        let address = wasm::ConstExpr::i32_const(segment.address.cast_signed());
        section.active(0, &address, segment.bytes.iter().copied());
    }
    section
}
