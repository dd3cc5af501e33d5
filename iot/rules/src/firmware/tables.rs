//! The generated files.

use sno_syntax::{Code, Diagnostic};

use super::{Budget, FORMAT, MARK, MAX_STEPS};
use crate::pinout::Direction;
use crate::{Board, Device, Rule, Scalar, ScalarType, Tier};

/// As in `host.h` and `io.c`.
const MAX_INPUTS: usize = 16;
const MAX_NAME_BYTES: usize = 63;

const NOTICE: &str = "// Written by `sno firmware`, which will write it again.";

pub(super) fn config_mk(board: Board, emulator: &str, budget: &Budget) -> String {
    format!(
        "{MARK}{FORMAT}\nBOARD = {}\nEMULATOR = {emulator}\nFLASH_BYTES = {}\nRAM_BYTES = {}\n",
        board.name, budget.flash, budget.ram
    )
}

pub(super) fn tier_h(tier: Tier) -> String {
    let floats = u8::from(tier != Tier::Integers);
    format!("{NOTICE}\n#define SNO_FLOATS {floats}\n")
}

pub(super) fn config_h(budget: &Budget) -> String {
    let settings = [
        (
            "The memory for lists, strings and records.",
            "RULE_HEAP_BYTES",
            budget.rule_heap,
        ),
        (
            "The memory for the values of calls that are under way.",
            "VALUE_STACK_BYTES",
            budget.value_stack,
        ),
        (
            "The steps of the interpreter after which a rule that has not slept traps.",
            "MAX_STEPS",
            MAX_STEPS,
        ),
    ];
    let settings = settings.map(|(meaning, name, value)| {
        format!("\n// {meaning}\n#ifndef SNO_{name}\n#define SNO_{name} {value}\n#endif\n")
    });
    format!(
        "{NOTICE}\n// To change a setting: make clean all CFLAGS=-DSNO_RULE_HEAP_BYTES=4096\n{}",
        settings.concat()
    )
}

pub(super) fn rules_c(device: &Device, board: Board) -> Result<String, Box<Diagnostic>> {
    let line = |bytes: &[u8]| {
        let bytes: Vec<_> = bytes.iter().map(|byte| format!("0x{byte:02x},")).collect();
        format!("    {}\n", bytes.join(" "))
    };
    let module: String = device.wasm().chunks(16).map(line).collect();
    let entries = device.rules.iter().map(entry);
    let entries = entries.collect::<Result<String, _>>()?;
    Ok(format!(
        "{NOTICE}
#include \"host.h\"

const uint8_t sno_module[] = {{
{module}}};
const uint32_t sno_module_bytes = sizeof sno_module;
const uint32_t sno_static_bytes = {};

const uint64_t sno_input_pins = {:#x};
const uint64_t sno_output_pins = {:#x};

const sno_rule sno_rules[] = {{
{entries}}};
const uint32_t sno_rule_count = {};
",
        device.static_bytes().unwrap_or(0),
        board.pinout.mask(Direction::Input),
        board.pinout.mask(Direction::Output),
        device.rules.len()
    ))
}

fn entry(rule: &Rule) -> Result<String, Box<Diagnostic>> {
    let (name, safe) = (&rule.name, rule.safe_state()?);
    let params: Vec<_> = rule
        .params
        .iter()
        .filter(|param| param.ty != ScalarType::Unit)
        .collect();
    let refuse = |message: String, hint: &str| {
        Err(Diagnostic::error(Code::UnsupportedTarget, rule.span, message, hint).into())
    };
    if params.len() > MAX_INPUTS {
        let message =
            format!("{name} has more than the {MAX_INPUTS} parameters that the firmware passes");
        return refuse(message, "Split the rule.");
    }
    if name.len() > MAX_NAME_BYTES {
        let message = format!("The firmware takes names of at most {MAX_NAME_BYTES} bytes");
        return refuse(message, "Give the rule a shorter name.");
    }

    let names: Vec<_> = params.iter().map(|param| &*param.name).collect();
    let prev = params.iter().position(|param| param.is_prev());
    let mut fields = vec![
        format!(".name = \"{name}\""),
        format!(".prev = {}", prev.map_or(-1, |position| position as i32)),
        format!(".result = {}", c_type(rule.result)),
        format!(".safe_result = {{{}}}", c_value(safe.result)),
    ];
    if !params.is_empty() {
        let types: Vec<_> = params.iter().map(|param| c_type(param.ty)).collect();
        fields.push(format!(".input_count = {}", params.len()));
        fields.push(format!(".inputs = {{{}}}", types.join(", ")));
    }
    if !safe.pins.is_empty() {
        let pins = safe
            .pins
            .iter()
            .map(|(pin, level)| format!("{{{pin}, {level}}}"));
        let pins = pins.collect::<Vec<_>>().join(", ");
        fields.push(format!(".safe_pin_count = {}", safe.pins.len()));
        fields.push(format!(".safe_pins = (const sno_safe_pin[]){{{pins}}}"));
    }
    Ok(format!(
        "    // {name} {}\n    {{\n        {},\n    }},\n",
        names.join(" "),
        fields.join(",\n        ")
    ))
}

fn c_type(ty: ScalarType) -> &'static str {
    match ty {
        ScalarType::Int => "SNO_INT",
        ScalarType::Bool => "SNO_BOOL",
        ScalarType::Float => "SNO_FLOAT",
        ScalarType::Unit => "SNO_UNIT",
    }
}

fn c_value(value: Scalar) -> String {
    match value {
        Scalar::Int(i64::MIN) => ".as_int = INT64_MIN".to_owned(),
        Scalar::Int(number) => format!(".as_int = {number}"),
        Scalar::Bool(flag) => format!(".as_bool = {flag}"),
        Scalar::Float(number) if number.is_finite() => format!(".as_float = {number:?}"),
        Scalar::Float(number) => format!(".as_int = {:#x}", number.to_bits()),
        Scalar::Unit => "0".to_owned(),
    }
}
