//! Runs a device's own bytes on this machine.
//!
//! wasm3 cannot be interrupted, so a rule that might not end is first run on wasmi, which counts
//! its steps. A trap says nothing of its cause, so the call is then repeated on a host's module.

mod metered;
mod pins;
#[cfg(feature = "wasm3")]
mod wasm3;

use sno_lower::{Exports, Lowering, Target};
use sno_syntax::{Code, Span};
use sno_types::Checked;

pub use pins::Pins;

use crate::device::internal;
use crate::{Device, Result, Rule, Scalar, Value};
use metered::Metered;

/// The interpreter that runs the device's bytes.
pub const ENGINE: &str = if cfg!(feature = "wasm3") {
    "wasm3"
} else {
    "wasmi"
};

/// Why a call gave no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trap {
    pub code: Code,
    /// For a contract, it holds the clause and the arguments.
    pub message: String,
    pub span: Option<Span>,
}

/// Why an engine stopped.
enum Stop {
    /// The device's module trapped, in the engine's words.
    Bare(String),
    /// A limit was reached, or the host's module failed, at a site if that is not 0.
    Named(Code, String, usize),
}

/// Calls one rule, as often as wanted. The module's memory lasts from call to call.
pub struct Runner<'a> {
    checked: &'a Checked,
    rule: &'a Rule,
    metered: Metered,
    #[cfg(feature = "wasm3")]
    wasm3: wasm3::Wasm3,
    /// Whether no call can run for long.
    #[cfg(feature = "wasm3")]
    is_brief: bool,
    /// The host's module and its sites, from the first trap on.
    host: Option<(Metered, Vec<Span>)>,
    pub pins: Pins,
}

impl<'a> Runner<'a> {
    /// `device` was compiled from `checked`, and `rule` is one of its rules.
    pub fn new(checked: &'a Checked, device: &Device, rule: &'a Rule) -> Result<Runner<'a>> {
        Ok(Runner {
            checked,
            rule,
            metered: Metered::new(&device.wasm, &rule.name, rule.result).map_err(internal)?,
            #[cfg(feature = "wasm3")]
            wasm3: wasm3::Wasm3::new(&device.wasm, rule).map_err(internal)?,
            #[cfg(feature = "wasm3")]
            is_brief: wasm3::runs_straight(device, rule),
            host: None,
            pins: Pins::of(device.pinout),
        })
    }

    /// Takes one argument for each parameter, `prev` included.
    pub fn call(&mut self, args: &[Value]) -> std::result::Result<Value, Trap> {
        let params = self.rule.params.iter().map(|param| param.ty);
        if !params.eq(args.iter().map(|arg| arg.ty())) {
            return Err(Trap {
                code: Code::TypeMismatch,
                message: format!(
                    "The arguments do not fit the parameters of {}",
                    self.rule.name
                ),
                span: Some(self.rule.span),
            });
        }
        let pins_before = self.pins;
        self.call_device(args).map_err(|stop| {
            let stop = match stop {
                Stop::Bare(_) => self.call_host(args, pins_before).unwrap_or(stop),
                named => named,
            };
            let (code, message, site) = match stop {
                Stop::Bare(message) => (Code::RuntimeError, message, 0),
                Stop::Named(code, message, site) => (code, message, site),
            };
            let sites = self.host.as_ref().map_or(&[][..], |(_, sites)| sites);
            Trap {
                code,
                message,
                span: sites.get(site.wrapping_sub(1)).copied(),
            }
        })
    }

    #[cfg(not(feature = "wasm3"))]
    fn call_device(&mut self, args: &[Value]) -> std::result::Result<Value, Stop> {
        self.metered.call(args, &mut self.pins)
    }

    #[cfg(feature = "wasm3")]
    fn call_device(&mut self, args: &[Value]) -> std::result::Result<Value, Stop> {
        let mut pins = self.pins;
        if !self.is_brief
            && let Err(limit @ Stop::Named(..)) = self.metered.call(args, &mut pins)
        {
            self.pins = pins;
            return Err(limit);
        }
        self.wasm3.call(args, &mut self.pins)
    }

    /// The failure that the host's module names for these arguments.
    fn call_host(&mut self, args: &[Value], mut pins: Pins) -> Option<Stop> {
        if self.host.is_none() {
            let (program, exports) = (self.checked.program()?, [self.rule.def]);
            let target = Target {
                imports_pins: true,
                ..Target::default()
            };
            let lowered = Lowering::new().lower_for(program, Exports::Rules(&exports), target);
            let lowered = lowered.ok()?;
            let wasm = sno_wasm::emit(&lowered.module);
            let engine = Metered::new(&wasm, &self.rule.name, self.rule.result).ok()?;
            self.host = Some((engine, lowered.sites));
        }
        self.host.as_mut()?.0.call(args, &mut pins).err()
    }

    /// How far the module's heap has grown since it was last emptied, which a trap does.
    pub fn heap_bytes(&self) -> u32 {
        #[cfg(feature = "wasm3")]
        let memory = self.wasm3.memory();
        #[cfg(not(feature = "wasm3"))]
        let memory = self.metered.memory();
        // The allocator keeps the heap's next address in its first word, and its start in the third.
        word(memory, 0).saturating_sub(word(memory, 8))
    }
}

/// The result of an export of a host's module, unless it fails.
pub(crate) fn call_once(
    module: &sno_ir::Module,
    name: &str,
    result: Scalar,
    args: &[Value],
) -> Option<Value> {
    let mut engine = Metered::new(&sno_wasm::emit(module), name, result).ok()?;
    engine.call(args, &mut Pins::default()).ok()
}

fn word(memory: &[u8], address: usize) -> u32 {
    let bytes = memory.get(address..).and_then(<[u8]>::first_chunk);
    bytes.map_or(0, |bytes| u32::from_le_bytes(*bytes))
}
