//! Links an object into a static executable.
//!
//! The object has one section of code, whose only relocations are calls, because the memory is at
//! a fixed address. The file holds the headers, the memory's image, the code, and the symbols that
//! debuggers and profilers show.

use cranelift_object::object::read::elf::ElfFile64;
use cranelift_object::object::write::elf::{FileHeader, ProgramHeader, SectionHeader, Sym, Writer};
use cranelift_object::object::{
    Endianness, Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SymbolKind,
    elf,
};
use sno_ir::{Module, PAGE_BYTES};
use sno_std::host::FAULT_EXPORT;

use crate::memory::{FAULT_HANDLER_OFFSET, PAGES_OFFSET, PREFIX_BYTES, SEGMENT_ADDRESS};
use crate::start::ENTRY_SYMBOL;
use crate::{Error, Result, Target, internal, memory, unit};

/// The code's address is this plus its offset in the file.
const CODE_ADDRESS: u64 = 0x40_0000;
/// The largest page of any kernel.
const SEGMENT_ALIGNMENT: u64 = 0x1_0000;
const CODE_ALIGNMENT: usize = 64;
/// How far a call reaches on aarch64. This also keeps the code below the memory.
const MAX_FILE_BYTES: usize = 128 << 20;

type File<'a> = ElfFile64<'a, Endianness>;

pub fn link(object: &[u8], module: &Module, target: Target) -> Result<Vec<u8>> {
    let object = File::parse(object).map_err(internal)?;
    let memory = module.memory.as_ref().ok_or(internal("no memory"))?;
    let image = memory::image(memory);
    if object.data().len() + image.len() > MAX_FILE_BYTES {
        let message = format!("an executable holds at most {} MiB", MAX_FILE_BYTES >> 20);
        return Err(Error::TooLarge(message));
    }
    let code = relocated_code(&object)?;
    let functions = object.symbols();
    let functions: Vec<_> = functions.filter(|s| s.kind() == SymbolKind::Text).collect();

    let mut bytes = Vec::new();
    let mut out = Writer::new(Endianness::Little, true, &mut bytes);
    out.reserve_file_header();
    out.reserve_program_headers(3);
    out.reserve_until(PREFIX_BYTES as usize + image.len());
    let code_offset = out.reserve(code.len(), CODE_ALIGNMENT) as u64;
    let code_address = CODE_ADDRESS + code_offset;
    let (code_name, code_section) = (out.add_section_name(b".text"), out.reserve_section_index());
    let mut names = Vec::new();
    for function in &functions {
        out.reserve_symbol_index(Some(code_section));
        names.push(out.add_string(function.name_bytes().map_err(internal)?));
    }
    out.reserve_symtab_section_index();
    out.reserve_strtab_section_index();
    out.reserve_shstrtab_section_index();
    out.reserve_symtab();
    out.reserve_strtab();
    out.reserve_shstrtab();
    out.reserve_section_headers();

    let address = |name: &str| match object.symbol_by_name(name) {
        Some(symbol) => Ok(code_address + symbol.address()),
        None => Err(internal(("no symbol", name))),
    };
    let header = FileHeader {
        os_abi: elf::ELFOSABI_NONE,
        abi_version: 0,
        e_type: elf::ET_EXEC,
        e_machine: match target.is_arm() {
            true => elf::EM_AARCH64,
            false => elf::EM_X86_64,
        },
        e_entry: address(ENTRY_SYMBOL)?,
        e_flags: 0,
    };
    out.write_file_header(&header).map_err(internal)?;
    out.write_align_program_headers();
    let (code_bytes, data_bytes) = (code.len() as u64, PREFIX_BYTES + image.len() as u64);
    let mapped_bytes = u64::from(memory.pages + 1) * u64::from(PAGE_BYTES);
    let (runs, changes) = (elf::PF_R | elf::PF_X, elf::PF_R | elf::PF_W);
    for (p_type, p_flags, p_offset, p_vaddr, p_filesz, p_memsz) in [
        (
            elf::PT_LOAD,
            runs,
            code_offset,
            code_address,
            code_bytes,
            code_bytes,
        ),
        (
            elf::PT_LOAD,
            changes,
            0,
            SEGMENT_ADDRESS,
            data_bytes,
            mapped_bytes,
        ),
        (elf::PT_GNU_STACK, changes, 0, 0, 0, 0),
    ] {
        out.write_program_header(&ProgramHeader {
            p_type,
            p_flags,
            p_offset,
            p_vaddr,
            p_paddr: p_vaddr,
            p_filesz,
            p_memsz,
            p_align: SEGMENT_ALIGNMENT,
        });
    }

    let handler = unit::export(module, FAULT_EXPORT).ok_or(internal("no handler"))?;
    let handler = address(&unit::symbol(module, handler))?;
    for (offset, contents) in [
        (FAULT_HANDLER_OFFSET, &handler.to_le_bytes()[..]),
        (PAGES_OFFSET, &memory.pages.to_le_bytes()),
        (0, &image),
    ] {
        out.pad_until((PREFIX_BYTES as i32 + offset) as usize);
        out.write(contents);
    }
    out.write_align(CODE_ALIGNMENT);
    out.write(&code);

    out.write_null_symbol();
    for (function, name) in functions.iter().zip(names) {
        out.write_symbol(&Sym {
            name: Some(name),
            section: Some(code_section),
            st_info: elf::STB_GLOBAL << 4 | elf::STT_FUNC,
            st_other: elf::STV_DEFAULT,
            st_shndx: 0,
            st_value: code_address + function.address(),
            st_size: function.size(),
        });
    }
    out.write_strtab();
    out.write_shstrtab();
    out.write_null_section_header();
    out.write_section_header(&SectionHeader {
        name: Some(code_name),
        sh_type: elf::SHT_PROGBITS,
        sh_flags: (elf::SHF_ALLOC | elf::SHF_EXECINSTR).into(),
        sh_addr: code_address,
        sh_offset: code_offset,
        sh_size: code_bytes,
        sh_link: 0,
        sh_info: 0,
        sh_addralign: CODE_ALIGNMENT as u64,
        sh_entsize: 0,
    });
    out.write_symtab_section_header(1);
    out.write_strtab_section_header();
    out.write_shstrtab_section_header();
    Ok(bytes)
}

fn relocated_code(object: &File) -> Result<Vec<u8>> {
    let section = object.section_by_name(".text").ok_or(internal("no code"))?;
    let mut code = section.data().map_err(internal)?.to_vec();
    for (offset, relocation) in section.relocations() {
        let (RelocationTarget::Symbol(callee), RelocationFlags::Elf { r_type }) =
            (relocation.target(), relocation.flags())
        else {
            return Err(internal(relocation));
        };
        let callee = object.symbol_by_index(callee).map_err(internal)?;
        if callee.section_index() != Some(section.index()) {
            return Err(internal(("undefined", callee.name())));
        }
        let distance = callee.address() as i64 + relocation.addend() - offset as i64;
        let operand = code[offset as usize..].first_chunk_mut::<4>();
        let operand = operand.ok_or(internal("a relocation outside the code"))?;
        *operand = match r_type {
            elf::R_X86_64_PC32 | elf::R_X86_64_PLT32 => distance as u32,
            elf::R_AARCH64_CALL26 => {
                const WORDS: u32 = (1 << 26) - 1;
                u32::from_le_bytes(*operand) & !WORDS | (distance >> 2) as u32 & WORDS
            }
            _ => return Err(internal(relocation)),
        }
        .to_le_bytes();
    }
    Ok(code)
}
