//! Runs a device's own bytes on this machine.
//!
//! wasm3 cannot be interrupted, so a rule that might not end is first run on wasmi, which counts
//! its steps. A trap says nothing of its cause, so the call is then repeated on a host's module.

mod pins;

use std::sync::Arc;

use sno_exec::{Bounds, Instance, Module, Stop};
use sno_ir::Instr;
use sno_syntax::{Code, Diagnostic};
use sno_toolchain::{Artifact, BuildError, Target, failure_code};

pub use pins::Pins;

use crate::device::internal;
use crate::{Device, Result, Rule, Scalar};

/// The interpreter that runs the device's bytes.
pub const ENGINE: &str = if cfg!(feature = "wasm3") {
    "wasm3"
} else {
    "wasmi"
};

/// Each of these is far more than a board has.
const BOUNDS: Bounds = Bounds {
    fuel: 10_000_000,
    memory_bytes: 16 << 20,
    traps_on_growth: true,
    depth: 1000,
    stack_bytes: 1_000_000,
    is_lazy: false,
};
const MAX_MESSAGE_BYTES: usize = 500;

/// Calls one rule, as often as wanted. The module's memory lasts from call to call.
pub struct Runner<'a> {
    device: &'a Device<'a>,
    rule: &'a Rule,
    /// The device's bytes on [`ENGINE`].
    instance: Instance<Pins>,
    /// The same bytes within bounds, where that engine has none and the rule might not end.
    rehearsal: Option<Instance<Pins>>,
    /// The host's module, from the first trap on.
    host: Option<(Instance<Pins>, Arc<Artifact>)>,
    pub pins: Pins,
}

impl<'a> Runner<'a> {
    /// `rule` is one of the device's.
    pub fn new(device: &'a Device<'a>, rule: &'a Rule) -> Result<Runner<'a>> {
        #[cfg(feature = "wasm3")]
        let instance = Instance::on_wasm3(device.wasm(), &rule.name, Pins::default());
        #[cfg(not(feature = "wasm3"))]
        let instance = metered(device.wasm(), &rule.name);
        let mut rehearsal = None;
        if cfg!(feature = "wasm3") && !runs_straight(device, rule) {
            rehearsal = Some(metered(device.wasm(), &rule.name).map_err(internal)?);
        }
        Ok(Runner {
            device,
            rule,
            instance: instance.map_err(internal)?,
            rehearsal,
            host: None,
            pins: Pins::of(device.pinout),
        })
    }

    /// Takes one argument for each parameter, `prev` included. The error of a contract holds the
    /// clause and the arguments.
    pub fn call(&mut self, args: &[Scalar]) -> std::result::Result<Scalar, Box<Diagnostic>> {
        let params = self.rule.params.iter().map(|param| param.ty);
        if !params.eq(args.iter().map(|arg| arg.ty())) {
            return Err(Box::new(Diagnostic::error(
                Code::TypeMismatch,
                self.rule.span,
                format!(
                    "The arguments do not fit the parameters of {}",
                    self.rule.name
                ),
                "Give one value of its type for each parameter.",
            )));
        }
        let pins_before = self.pins;
        let stop = match self.call_device(args) {
            Ok(result) => return Ok(result),
            Err(bare @ Stop::Trap(_)) => self.call_host(args, pins_before).unwrap_or(bare),
            Err(stop) => stop,
        };
        Err(self.explain(stop).into())
    }

    fn call_device(&mut self, args: &[Scalar]) -> std::result::Result<Scalar, Stop> {
        if let Some(rehearsal) = &mut self.rehearsal {
            let mut pins = self.pins;
            match call_with(rehearsal, args, &mut pins) {
                // It ends, so the device's engine can have its own say.
                Ok(_) | Err(Stop::Trap(_)) => {}
                Err(stop) => {
                    self.pins = pins;
                    return Err(stop);
                }
            }
        }
        call_with(&mut self.instance, args, &mut self.pins)
    }

    /// The failure that the host's module names for these arguments.
    fn call_host(&mut self, args: &[Scalar], mut pins: Pins) -> Option<Stop> {
        if self.host.is_none() {
            let target = Target::Function {
                def: self.rule.def,
                imports_pins: true,
            };
            let built = self
                .device
                .toolchain
                .build(&self.device.program, target, &());
            let artifact = built.map_err(BuildError::rejection).ok()?;
            self.host = Some((metered(&artifact.bytes, &self.rule.name).ok()?, artifact));
        }
        let (instance, _) = self.host.as_mut()?;
        call_with(instance, args, &mut pins).err()
    }

    fn explain(&self, stop: Stop) -> Diagnostic {
        let mut span = None;
        let (code, message) = match stop {
            Stop::Failed {
                failure,
                site,
                message,
            } => {
                span = self.host.as_ref().and_then(|(_, host)| host.site(site));
                (failure_code(failure), brief(message))
            }
            Stop::Timeout => (
                Code::Timeout,
                format!("The rule did not end within {} steps", BOUNDS.fuel),
            ),
            Stop::StackOverflow => (
                Code::StackOverflow,
                format!("The rule's calls nest more than {} deep", BOUNDS.depth),
            ),
            Stop::MemoryLimit => (
                Code::MemoryLimit,
                format!("The rule needs more than {} MiB", BOUNDS.memory_bytes >> 20),
            ),
            Stop::Trap(message) | Stop::Internal(message) => (Code::RuntimeError, message),
            other => (Code::RuntimeError, format!("{other:?}")),
        };
        let hint =
            "Handle these inputs in the rule, or declare its state after a trap with `--- safe:`.";
        Diagnostic::error(code, span, message, hint)
    }

    /// How far the module's heap has grown since it was last emptied, which a trap does.
    pub fn heap_bytes(&self) -> u32 {
        let memory = self.instance.memory();
        // The allocator keeps the heap's next address in its first word, and its start in the third.
        word(memory, 0).saturating_sub(word(memory, 8))
    }
}

/// An export of a device's module or a host's, on wasmi and within bounds.
pub(crate) fn metered(wasm: &[u8], export: &str) -> std::result::Result<Instance<Pins>, Stop> {
    Instance::new(&Module::new(wasm, BOUNDS)?, export, Pins::default())
}

/// Lends the pins to the instance for one call.
fn call_with(
    instance: &mut Instance<Pins>,
    args: &[Scalar],
    pins: &mut Pins,
) -> std::result::Result<Scalar, Stop> {
    *instance.host_mut() = *pins;
    let result = instance.call(args);
    *pins = *instance.host_mut();
    result
}

/// Whether the rule neither loops nor calls, and so is sure to end soon.
fn runs_straight(device: &Device, rule: &Rule) -> bool {
    let module = device.module();
    let own = (module.exports.iter()).filter(|export| *export.name == rule.name);
    let mut body = own.flat_map(|export| &module.functions[export.function as usize].body);
    !body.any(|instr| matches!(instr, Instr::Loop | Instr::Call(_)))
}

/// A simulation shows the message in each row that traps.
fn brief(message: String) -> String {
    if message.len() <= MAX_MESSAGE_BYTES {
        return message;
    }
    String::from_utf8_lossy(&message.as_bytes()[..MAX_MESSAGE_BYTES]).into_owned() + " ..."
}

fn word(memory: &[u8], address: usize) -> u32 {
    let bytes = memory.get(address..).and_then(<[u8]>::first_chunk);
    bytes.map_or(0, |bytes| u32::from_le_bytes(*bytes))
}
