//! The files of a firmware project: the host of `iot/firmware`, and tables for these rules.

mod fit;
mod tables;

use std::borrow::Cow;

use sno_syntax::{Code, Report};
use sno_toolchain::{Program, Toolchain};

use crate::device::refuse;
use crate::safety::{Allowance, Audit};
use crate::{Board, compile};
pub use fit::outgrown;

/// The first line of `config.mk`, which tells a project from any other folder.
pub const MARK: &str = "# Written by `sno firmware`, format ";
pub const FORMAT: u32 = 1;
pub const MARKED_FILE: &str = "config.mk";

/// The steps of the interpreter after which a rule that has not slept traps.
const MAX_STEPS: u32 = 250_000;

pub struct Project {
    pub files: Vec<File>,
    /// Signs that the rules will not work on the board.
    pub warnings: Vec<Report>,
    pub module_bytes: usize,
}

pub struct File {
    pub path: &'static str,
    pub text: Cow<'static, str>,
    /// Whether it is meant to be edited, so that one which exists should be kept.
    pub is_the_users: bool,
}

/// How a tier's memory is shared out, in bytes.
struct Budget {
    flash: u32,
    ram: u32,
    value_stack: u32,
    rule_heap: u32,
}

const TIER_0: Budget = Budget {
    flash: 64 << 10,
    ram: 16 << 10,
    value_stack: 1536,
    rule_heap: 2 << 10,
};

const TIER_1: Budget = Budget {
    flash: 256 << 10,
    ram: 64 << 10,
    value_stack: 8 << 10,
    rule_heap: 16 << 10,
};

macro_rules! copied {
    ($is_the_users:literal: $($path:literal)*) => {
        vec![$(File {
            path: $path,
            text: include_str!(concat!("../../../firmware/", $path)).into(),
            is_the_users: $is_the_users,
        },)*]
    };
}

fn board_layer(board: &str) -> Vec<File> {
    match board {
        "microbit" => copied!(true: "boards/microbit.c"),
        "mps2-an385" => copied!(true: "boards/mps2.c"),
        "rp2040" => copied!(true: "boards/rp2040.c"),
        "nrf5340" => copied!(true: "boards/nrf5340.c"),
        "esp32" | "arduino" => copied!(true: "boards/arduino.cpp" "platformio.ini"),
        _ => copied!(true: "boards/stm32.c"),
    }
}

fn budget(board: Board) -> Option<&'static Budget> {
    [&TIER_0, &TIER_1].get(board.tier as usize).copied()
}

pub fn project(
    toolchain: &Toolchain,
    checked: &Program,
    board: Board,
) -> Result<Project, Vec<Report>> {
    let Some(budget) = budget(board) else {
        return Err(vec![Report::error(
            Code::UnsupportedTarget,
            format!("{} runs Linux, and needs no firmware", board.name),
            "Make an executable with `sno build --native FILE --target aarch64-linux`.",
        )]);
    };
    let device = compile(toolchain, checked, board.tier)?;
    let audit = Audit::new(&device, board);
    refuse(checked, audit.pin_errors())?;
    let rules = tables::rules_c(&device, board);
    let rules = rules.map_err(|error| vec![checked.sources.report(&error)])?;
    let allowance = Allowance {
        steps: MAX_STEPS as usize,
        stack_bytes: budget.value_stack as usize,
    };
    refuse(checked, audit.undeclared_errors(&allowance))?;
    let emulator = if board.is_m0 {
        "microbit"
    } else {
        "mps2-an385"
    };

    let mut files = copied!(false:
        "Makefile" "README.md" "fetch-wasm3.sh" "board.h" "host.h" "host.c" "interpreter.c"
        "wasm3_config.h" "boards/cortex_m.c" "boards/cortex_m.h" "boards/cortex_m.ld");
    files.extend(copied!(true: "io.c"));
    files.extend(board_layer(board.name));
    if emulator != board.name {
        files.extend(board_layer(emulator));
    }
    let generated = [
        (MARKED_FILE, tables::config_mk(board, emulator, budget)),
        ("config.h", tables::config_h(budget)),
        ("tier.h", tables::tier_h(board.tier)),
        ("rules.c", rules),
    ];
    files.extend(generated.map(|(path, text)| File {
        path,
        text: text.into(),
        is_the_users: false,
    }));
    // Written first, the mark lets a second run finish an interrupted one.
    files.sort_by_key(|file| file.path != MARKED_FILE);
    let warnings = (audit.serial_warning().into_iter()).chain(fit::warning(&device, board, budget));
    Ok(Project {
        files,
        warnings: warnings
            .map(|found| checked.sources.report(&found))
            .collect(),
        module_bytes: device.wasm().len(),
    })
}
