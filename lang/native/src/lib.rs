//! Turns the IR into machine code through Cranelift: an object file, or a static executable.
//!
//! It needs no linker, assembler or C library, and any host makes code for any [`Target`]. It
//! knows no rule of the language and does no I/O. What an executable asks of Linux is written in
//! the library, over the few calls in `imports`.

mod c_interface;
mod elf;
mod function;
mod header;
mod imports;
mod memory;
mod operation;
mod start;
mod target;
mod unit;

pub use header::{Description, header};
pub use target::Target;

use sno_ir::Module;
use unit::{Form, Unit};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The module is beyond what Cranelift or the file format can hold.
    #[error("{0}")]
    TooLarge(String),
    /// A fault of the compiler, which no lowered program should meet.
    #[error("{0}")]
    Internal(String),
}

type Result<T = ()> = std::result::Result<T, Error>;

/// A static ELF executable, from a module that was lowered for the system `linux`.
pub fn executable(module: &Module, target: Target) -> Result<Vec<u8>> {
    let mut unit = Unit::new(module, target, Form::Executable)?;
    unit.define_functions()?;
    start::define(&mut unit)?;
    elf::link(&unit.finish()?, module, target)
}

/// An object file. A module that was lowered for the system `libc` gives C's `main`, and any
/// other gives a C function for each export.
pub fn object(module: &Module, target: Target) -> Result<Vec<u8>> {
    let mut unit = Unit::new(module, target, Form::Object)?;
    unit.define_functions()?;
    c_interface::define(&mut unit)?;
    unit.finish()
}

/// The module's functions in Cranelift's text form, after Cranelift's own optimisation.
pub fn listing(module: &Module, target: Target) -> Result<String> {
    let is_executable = unit::export(module, sno_std::host::FAULT_EXPORT).is_some();
    let form = match is_executable {
        true => Form::Executable,
        false => Form::Object,
    };
    let mut unit = Unit::new(module, target, form)?;
    unit.listing = Some(format!("; Cranelift IR for {target}\n"));
    unit.define_functions()?;
    Ok(unit.listing.unwrap_or_default())
}

fn internal(cause: impl std::fmt::Debug) -> Error {
    Error::Internal(format!("{cause:?}"))
}
