//! Simulated pins.

use std::fmt;

use crate::SafeState;

/// One bit for each pin. A pin reads as the level that it was last given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pins {
    levels: u64,
    /// Those that the rule or its safe state has driven.
    driven: u64,
}

impl Pins {
    pub const COUNT: u8 = 64;

    pub fn level(&self, pin: u8) -> bool {
        self.levels >> (pin % Pins::COUNT) & 1 == 1
    }

    /// Sets a level from outside, as a sensor does.
    pub fn set(&mut self, pin: u8, level: bool) {
        let pin = pin % Pins::COUNT;
        self.levels = self.levels & !(1 << pin) | u64::from(level) << pin;
    }

    fn drive(&mut self, pin: u8, level: bool) {
        self.set(pin, level);
        self.driven |= 1 << pin;
    }

    pub(crate) fn make_safe(&mut self, safe: &SafeState) {
        self.levels &= !self.driven;
        for (pin, level) in &safe.pins {
            self.drive(*pin, *level);
        }
    }

    /// Serves one of a device's imports. No time passes in `sleep`.
    pub(super) fn serve(&mut self, import: &str, args: &[i64]) -> Result<i64, String> {
        let (Some(action), [number, rest @ ..]) = (import.strip_prefix("gpio_"), args) else {
            return Ok(0);
        };
        let pin = u8::try_from(*number).ok().filter(|pin| *pin < Pins::COUNT);
        let pin = pin.ok_or_else(|| format!("There is no pin {number}"))?;
        match (action, rest) {
            ("read", _) => return Ok(self.level(pin).into()),
            ("write", [level]) => self.drive(pin, *level != 0),
            _ => {}
        }
        Ok(0)
    }
}

/// The driven pins, as in `4=1 5=0`.
impl fmt::Display for Pins {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let driven = (0..Pins::COUNT).filter(|pin| self.driven >> pin & 1 == 1);
        for (position, pin) in driven.enumerate() {
            let gap = if position == 0 { "" } else { " " };
            write!(out, "{gap}{pin}={}", u8::from(self.level(pin)))?;
        }
        Ok(())
    }
}
