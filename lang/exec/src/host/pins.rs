//! Real pins, and the log and the safe state of all pins. The library simulates readings.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};

use sno_platform::gpio::{self, Chip, Direction, FIRST_CHIP, Lines};
use sno_std::host::SIMULATED_PINS_NOTE;

use super::files;
use super::guard::{self, lock};
use super::refusal::{Answer, Refusal, require};
use super::world::World;
use crate::{Access, Failure, Grant, Job};

#[derive(Default)]
pub(super) struct Pins {
    chip: Option<Chip>,
    lines: Lines,
    outputs: BTreeSet<i64>,
    log: Option<File>,
    safe_levels: BTreeMap<i64, i64>,
    /// Whether outputs without a safe level go low.
    lowers_others: bool,
    pub lacks_chip_untold: bool,
}

impl Pins {
    /// Gives 0 when no chip was named and the machine has none.
    pub fn open(&mut self, job: &Job, setting: &str) -> Answer {
        if setting.is_empty() && !Path::new(FIRST_CHIP).exists() {
            match job.access {
                Access::Full => drop(io::stderr().write_all(SIMULATED_PINS_NOTE.as_bytes())),
                Access::Sandboxed(_) => self.lacks_chip_untold = true,
            }
            return Ok(0);
        }
        require(job, Grant::Gpio, "Using real pins")?;
        let path = if setting.is_empty() {
            FIRST_CHIP
        } else {
            setting
        };
        if !gpio::is_chip_path(path) && !matches!(job.access, Access::Full) {
            let message = format!("SNO_GPIO must be `sim` or a chip such as {FIRST_CHIP}");
            return Err(Refusal(Failure::PermissionDenied, message));
        }
        let chip = Chip::open(path);
        let action = format!("open the GPIO chip {path}");
        let refused = |error| Refusal::of_action(Failure::BadGpioSetting, &action, &error);
        self.chip = Some(chip.map_err(refused)?);
        Ok(1)
    }

    pub fn open_log(&mut self, job: &Job, path: &str) -> Answer {
        require(job, Grant::Write, "Writing files")?;
        self.log = Some(files::create(job, path, false)?);
        Ok(0)
    }

    /// `mode` is 0 for an input, and 1 plus its first level for an output.
    pub fn set_mode(&mut self, pin: i64, mode: i64) -> Answer {
        self.outputs.remove(&pin);
        if let Some(chip) = &self.chip {
            let direction = match mode {
                0 => Direction::Input,
                _ => Direction::Output {
                    starts_high: mode == 2,
                },
            };
            let claimed = self.lines.claim(chip, pin, direction);
            claimed.map_err(failed("claim", pin))?;
        }
        if mode != 0 {
            self.outputs.insert(pin);
        }
        Ok(0)
    }

    pub fn read(&self, pin: i64) -> Answer {
        let is_high = self.lines.is_high(pin).map_err(failed("read", pin))?;
        Ok(i64::from(is_high))
    }

    pub fn write(&self, world: &mut World, job: &Job, pin: i64, level: i64) -> Answer {
        self.drive(pin, level)?;
        if self.log.is_some() {
            let line = log_line(pin, level);
            world.count_written(job, line.len())?;
            self.log(&line)
                .map_err(|error| Refusal::io("write", &error))?;
        }
        Ok(0)
    }

    fn drive(&self, pin: i64, level: i64) -> Answer<()> {
        if self.chip.is_none() {
            return Ok(());
        }
        let driven = self.lines.drive(pin, level != 0);
        driven.map_err(failed("write to", pin))
    }

    pub fn declare_safe(&mut self, pin: i64, level: i64) -> Answer {
        self.safe_levels.insert(pin, level);
        Ok(0)
    }

    /// Does what it can, once. The log comes last, since writing it can block.
    pub fn make_safe(&mut self) {
        let mut levels = std::mem::take(&mut self.safe_levels);
        if std::mem::take(&mut self.lowers_others) {
            for pin in &self.outputs {
                levels.entry(*pin).or_insert(0);
            }
        }
        for (&pin, &level) in &levels {
            if self.outputs.contains(&pin) {
                self.drive(pin, level).ok();
            } else {
                self.set_mode(pin, 1 + level).ok();
            }
        }
        for (pin, level) in levels {
            self.log(&log_line(pin, level)).ok();
        }
    }

    fn log(&self, line: &str) -> io::Result<()> {
        let log = self.log.as_ref();
        log.map_or(Ok(()), |mut file| file.write_all(line.as_bytes()))
    }
}

/// From now on, a failure or a signal makes the pins safe.
pub(super) fn guard(pins: &Arc<Mutex<Pins>>, lowers_others: bool) -> Answer {
    lock(pins).lowers_others = lowers_others;
    guard::watch(pins).map_err(|error| Refusal::io("wait for signals", &error))?;
    Ok(0)
}

fn log_line(pin: i64, level: i64) -> String {
    format!("{pin} {level}\n")
}

fn failed(verb: &'static str, pin: i64) -> impl Fn(io::Error) -> Refusal {
    move |error| Refusal::of_action(Failure::PinError, &format!("{verb} pin {pin}"), &error)
}
