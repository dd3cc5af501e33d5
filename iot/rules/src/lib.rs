//! Takes rules to devices: compiles them for a tier, runs those bytes on given inputs, replays
//! recorded readings, and writes the firmware around them.
//!
//! ```text
//! let program = sno_rules::check(&toolchain, "rule_hot celsius = celsius > 30");
//! let device = sno_rules::compile(&toolchain, &program, Tier::Integers)?;
//! let mut runner = Runner::new(&device, device.rule(None)?)?;
//! assert_eq!(runner.call(&[Scalar::Int(31)]), Ok(Scalar::Bool(true)));
//! ```
//!
//! It opens no file, and knows nothing of the daemon, proofs or the lowering. Its callers need a
//! thread with a stack of [`sno_syntax::STACK_BYTES`].

mod board;
mod device;
mod examples;
pub mod firmware;
mod pinout;
mod plot;
mod readings;
mod rule;
mod run;
mod safety;
mod simulate;

pub use board::{BOARDS, Board, Tier};
pub use device::{Device, check, compile, compile_for, may_be_wasi, wasm};
pub use examples::{Example, examples};
pub use pinout::Pinout;
pub use plot::Plot;
pub use readings::{Reading, Readings};
pub use rule::{Param, Rule, SafeState, param_name, rules};
pub use run::{ENGINE, Pins, Runner};
pub use safety::{check_safe_results, writers_of_inputs};
pub use simulate::{Decision, Simulation, Table, Totals};
pub use sno_exec::{Scalar, ScalarType};

type Result<T> = std::result::Result<T, Box<sno_syntax::Report>>;

fn error(
    code: sno_syntax::Code,
    message: impl Into<String>,
    hint: impl Into<String>,
) -> Box<sno_syntax::Report> {
    Box::new(sno_syntax::Report::error(code, message, hint))
}
