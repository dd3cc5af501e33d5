//! The functions that an object offers to C, and how it tells C of a trap.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, TrapCode, Value, types};
use cranelift_module::{DataDescription, DataId, FuncId, Linkage, Module as _};
use sno_ir::{Export, Type};
use sno_std::host::{MAIN_EXPORT, PREPARE_EXPORT};

use crate::Result;
use crate::memory::{self, ANY_ALIGNMENT};
use crate::unit::{self, Body, Flow, Form, Unit, machine_type};

/// A pointer to the function that is called on a trap. Every object has it as a weak symbol, so
/// that several link together.
pub const TRAP_HOOK: &str = "sno_on_trap";
const TRAP: TrapCode = TrapCode::unwrap_user(1);

pub fn define(unit: &mut Unit) -> Result {
    define_trap_handler(unit)?;
    let initialise = define_initialiser(unit)?;
    match unit::export(unit.source, PREPARE_EXPORT) {
        Some(_) => define_main(unit, initialise),
        None => {
            let mut rules = unit.source.exports.iter();
            rules.try_for_each(|rule| define_rule(unit, rule, initialise))
        }
    }
}

pub fn trap(body: &mut Body) -> Result {
    if body.unit.form == Form::Object {
        let handler = trap_handler(body.unit)?;
        body.call(handler, &[]);
    }
    body.code.ins().trap(TRAP);
    Ok(())
}

fn trap_handler(unit: &mut Unit) -> Result<FuncId> {
    unit.declare("sno.trap", Linkage::Local, &[], None)
}

fn define_trap_handler(unit: &mut Unit) -> Result {
    let hook = define_data(unit, TRAP_HOOK, Linkage::Preemptible, vec![0; 8])?;
    let id = trap_handler(unit)?;
    unit.define(id, |body| {
        let hook = body.address_of(hook);
        let function = body.code.ins().load(types::I64, ANY_ALIGNMENT, hook, 0);
        body.when(function, |body| {
            let signature = body.unit.object.make_signature();
            let signature = body.code.import_signature(signature);
            body.code.ins().call_indirect(signature, function, &[]);
            Flow::GoesOn
        });
        body.code.ins().return_(&[]);
        Ok(())
    })
}

fn define_data(unit: &mut Unit, name: &str, linkage: Linkage, bytes: Vec<u8>) -> Result<DataId> {
    let mut data = DataDescription::new();
    data.define(bytes.into());
    data.set_align(8);
    let is_writable = linkage != Linkage::Local;
    let id = unit
        .object
        .declare_data(name, linkage, is_writable, false)?;
    unit.object.define_data(id, &data)?;
    Ok(id)
}

/// Fills the memory at the first call, so that C needs no set-up step.
fn define_initialiser(unit: &mut Unit) -> Result<Option<FuncId>> {
    let Some(initial) = &unit.source.memory else {
        return Ok(None);
    };
    let image = memory::image(initial);
    let bytes = image.len() as i64;
    let image = define_data(unit, "sno.image", Linkage::Local, image)?;
    let id = unit.declare("sno.initialise", Linkage::Local, &[], None)?;
    unit.define(id, |body| {
        let pages = body.pages();
        let is_first = body.code.ins().icmp_imm_s(IntCC::Equal, pages, 0);
        body.when(is_first, |body| {
            let (base, image, bytes) = (body.base(), body.address_of(image), body.number(bytes));
            body.copy_bytes(base, image, bytes);
            let pages = body.number(initial.pages.into());
            body.set_pages(pages);
            Flow::GoesOn
        });
        body.code.ins().return_(&[]);
        Ok(())
    })?;
    Ok(Some(id))
}

/// In a rule's signature, the only 32-bit type is Bool.
fn c_type(ty: Type) -> ir::Type {
    match ty {
        Type::I32 => types::I8,
        _ => machine_type(ty),
    }
}

fn define_rule(unit: &mut Unit, rule: &Export, initialise: Option<FuncId>) -> Result {
    let signature = &unit.source.functions[rule.function as usize].signature;
    let params: Vec<_> = signature.params.iter().copied().map(c_type).collect();
    let result = signature.result.map(c_type);
    let id = unit.declare(&rule.name, Linkage::Export, &params, result)?;
    unit.define(id, |body| {
        initialise.and_then(|initialise| body.call(initialise, &[]));
        let mut args: Vec<Value> = body.params.clone();
        for (arg, _) in args
            .iter_mut()
            .zip(&params)
            .filter(|(_, ty)| **ty == types::I8)
        {
            let is_true = body.code.ins().icmp_imm_s(IntCC::NotEqual, *arg, 0);
            *arg = body.code.ins().uextend(types::I32, is_true);
        }
        let mut value = body.call(body.unit.functions[rule.function as usize], &args);
        if result == Some(types::I8) {
            value = value.map(|flag| body.code.ins().ireduce(types::I8, flag));
        }
        body.code.ins().return_(value.as_slice());
        Ok(())
    })
}

/// C's `main(argc, argv, envp)`. The program ends the process itself.
fn define_main(unit: &mut Unit, initialise: Option<FuncId>) -> Result {
    let (prepare, main) = (unit.exported(PREPARE_EXPORT)?, unit.exported(MAIN_EXPORT)?);
    let params = [types::I32, types::I64, types::I64];
    let id = unit.declare("main", Linkage::Export, &params, Some(types::I32))?;
    unit.define(id, |body| {
        initialise.and_then(|initialise| body.call(initialise, &[]));
        body.call(prepare, &[body.params[1], body.params[2]]);
        body.call(main, &[]);
        trap(body)
    })
}
