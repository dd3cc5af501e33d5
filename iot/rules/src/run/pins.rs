//! Simulated pins, with the modes that the firmware and Linux give them.

use std::fmt;

use sno_exec::{Failure, Imports, Stop};
use sno_ir::HostCall;

use crate::SafeState;
use crate::pinout::{self, Direction, Pinout};

/// Each set has one bit for each pin. A pin in neither `inputs` nor `outputs` has no mode yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pins {
    pinout: Pinout,
    inputs: u64,
    outputs: u64,
    /// The outputs that are high.
    high: u64,
    /// Those whose level comes from outside, and those of them that are high.
    sensed: u64,
    sensed_high: u64,
    /// Those that the rule has written.
    written: u64,
    /// Those whose safe level is high.
    safe_high: u64,
}

impl Default for Pins {
    fn default() -> Pins {
        Pins::of(pinout::ANY)
    }
}

fn put(set: &mut u64, pin: u8, is_member: bool) {
    *set = *set & !(1 << pin) | u64::from(is_member) << pin;
}

fn has(set: u64, pin: u8) -> bool {
    set >> pin & 1 == 1
}

impl Pins {
    pub const COUNT: u8 = 64;

    pub(crate) fn of(pinout: Pinout) -> Pins {
        Pins {
            pinout,
            inputs: 0,
            outputs: 0,
            high: 0,
            sensed: 0,
            sensed_high: 0,
            written: 0,
            safe_high: 0,
        }
    }

    pub(crate) fn numbered(number: i64) -> Option<u8> {
        u8::try_from(number).ok().filter(|pin| *pin < Pins::COUNT)
    }

    /// Sets what a pin reads as, as a sensor does.
    pub fn set(&mut self, pin: u8, level: bool) {
        let pin = pin % Pins::COUNT;
        put(&mut self.sensed, pin, true);
        put(&mut self.sensed_high, pin, level);
    }

    fn drive(&mut self, pin: u8, level: bool) {
        put(&mut self.inputs, pin, false);
        put(&mut self.outputs, pin, true);
        put(&mut self.high, pin, level);
    }

    fn release(&mut self, pin: u8) {
        put(&mut self.inputs, pin, true);
        put(&mut self.outputs, pin, false);
        put(&mut self.high, pin, false);
    }

    /// Declared pins take their level. Other written outputs go low, unless another rule has
    /// declared them high.
    pub(crate) fn make_safe(&mut self, safe: &SafeState) {
        let written = self.written & self.outputs;
        self.high = self.high & !written | self.safe_high & written;
        for (pin, level) in &safe.pins {
            self.drive(*pin, *level);
            put(&mut self.safe_high, *pin, *level);
        }
    }

    /// Serves one of a device's imports. No time passes in `sleep`.
    fn serve(&mut self, call: HostCall, args: &[i64]) -> Result<i64, String> {
        match (call, args) {
            (HostCall::GpioRead, &[number]) => {
                let pin = self.usable(number, Direction::Input)?;
                if !has(self.outputs, pin) {
                    self.release(pin);
                }
                let levels = self.sensed_high | self.high & !self.sensed;
                return Ok(has(levels, pin).into());
            }
            (HostCall::GpioWrite, &[number, level]) => {
                let pin = self.usable(number, Direction::Output)?;
                if has(self.inputs, pin) {
                    return Err(format!("Cannot write to pin {pin}, which is an input"));
                }
                self.drive(pin, level != 0);
                put(&mut self.written, pin, true);
            }
            (HostCall::GpioMode, &[number, 0]) => {
                self.release(self.usable(number, Direction::Input)?)
            }
            (HostCall::GpioMode, &[number, _]) => {
                let pin = self.usable(number, Direction::Output)?;
                self.drive(pin, has(self.high, pin));
            }
            _ => {}
        }
        Ok(0)
    }

    fn usable(&self, number: i64, direction: Direction) -> Result<u8, String> {
        let pin = Pins::numbered(number).ok_or_else(|| format!("There is no pin {number}"))?;
        match self.pinout.objection(number, direction) {
            Some(because) => Err(format!("Cannot use pin {pin}, which {because}")),
            None => Ok(pin),
        }
    }
}

impl Imports for Pins {
    fn call(&mut self, call: HostCall, args: &[i64], memory: &mut [u8]) -> Result<i64, Stop> {
        // Only a host's module has this call.
        if call == HostCall::Fail {
            return Err(sno_exec::read_failure(args, memory));
        }
        self.serve(call, args).map_err(|message| Stop::Failed {
            failure: Failure::PinError,
            site: 0,
            message,
        })
    }
}

/// The outputs, as in `4=1 5=0`.
impl fmt::Display for Pins {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outputs = (0..Pins::COUNT).filter(|pin| has(self.outputs, *pin));
        for (position, pin) in outputs.enumerate() {
            let gap = if position == 0 { "" } else { " " };
            write!(out, "{gap}{pin}={}", u8::from(has(self.high, pin)))?;
        }
        Ok(())
    }
}
