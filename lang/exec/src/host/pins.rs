//! Real pins, through version 2 of Linux's GPIO character device, and the log and the safe state of
//! all pins. The library simulates readings.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::path::Path;
use std::sync::{Arc, Mutex};

use rustix::ioctl::{Opcode, Updater, ioctl, opcode};
use sno_std::host::SIMULATED_PINS_NOTE;

use super::guard::{self, lock};
use super::world::{Answer, Refusal, World, create_file, require};
use crate::{Access, Failure, Grant, Job};

const FIRST_CHIP: &str = "/dev/gpiochip0";

const GET_LINE: Opcode = opcode::read_write::<LineRequest>(0xB4, 0x07);
const GET_VALUES: Opcode = opcode::read_write::<LineValues>(0xB4, 0x0E);
const SET_VALUES: Opcode = opcode::read_write::<LineValues>(0xB4, 0x0F);
const INPUT: u64 = 1 << 2;
const OUTPUT: u64 = 1 << 3;
const OUTPUT_VALUES: u32 = 2;

/// `struct gpio_v2_line_request`
#[repr(C)]
struct LineRequest {
    pins: [u32; 64],
    consumer: [u8; 32],
    flags: u64,
    attribute_count: u32,
    reserved: [u32; 5],
    attributes: [Attribute; 10],
    pin_count: u32,
    unused: [u32; 6],
    line: i32,
}

/// `struct gpio_v2_line_config_attribute`
#[repr(C)]
#[derive(Clone, Copy, Default)]
struct Attribute {
    kind: u32,
    reserved: u32,
    levels: u64,
    mask: u64,
}

/// `struct gpio_v2_line_values`
#[repr(C)]
struct LineValues {
    levels: u64,
    mask: u64,
}

#[derive(Default)]
pub(super) struct Pins {
    chip: Option<File>,
    lines: HashMap<i64, OwnedFd>,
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
        let number = path.strip_prefix("/dev/gpiochip");
        let is_chip = number.is_some_and(|number| number.parse::<u32>().is_ok());
        if !is_chip && !matches!(job.access, Access::Full) {
            let message = format!("SNO_GPIO must be `sim` or a chip such as {FIRST_CHIP}");
            return Err(Refusal(Failure::PermissionDenied, message));
        }
        let chip = File::options().read(true).write(true).open(path);
        let action = format!("open the GPIO chip {path}");
        let refused = |error| Refusal::of_action(Failure::BadGpioSetting, &action, &error);
        self.chip = Some(chip.map_err(refused)?);
        Ok(1)
    }

    pub fn open_log(&mut self, job: &Job, path: &str) -> Answer {
        require(job, Grant::Write, "Writing files")?;
        self.log = Some(create_file(job, path)?);
        Ok(0)
    }

    /// `mode` is 0 for an input, and 1 plus its first level for an output.
    pub fn set_mode(&mut self, pin: i64, mode: i64) -> Answer {
        self.outputs.remove(&pin);
        if self.chip.is_some() {
            self.claim(pin, mode)?;
        }
        if mode != 0 {
            self.outputs.insert(pin);
        }
        Ok(0)
    }

    fn claim(&mut self, pin: i64, mode: i64) -> Answer<()> {
        self.lines.remove(&pin);
        let mut request = LineRequest {
            pins: [0; 64],
            consumer: [0; 32],
            flags: if mode == 0 { INPUT } else { OUTPUT },
            attribute_count: 0,
            reserved: [0; 5],
            attributes: Default::default(),
            pin_count: 1,
            unused: [0; 6],
            line: -1,
        };
        request.pins[0] = pin as u32;
        request.consumer[..3].copy_from_slice(b"sno");
        if mode == 2 {
            request.attribute_count = 1;
            request.attributes[0] = Attribute {
                kind: OUTPUT_VALUES,
                reserved: 0,
                levels: 1,
                mask: 1,
            };
        }
        ask::<GET_LINE, _>(self.chip.as_ref(), &mut request, "claim", pin)?;
        if request.line >= 0 {
            #[allow(unsafe_code)]
            // SAFETY: the kernel has just opened this descriptor for us, and nothing else knows it.
            let line = unsafe { OwnedFd::from_raw_fd(request.line) };
            self.lines.insert(pin, line);
        }
        Ok(())
    }

    pub fn read(&self, pin: i64) -> Answer {
        let mut values = LineValues { levels: 0, mask: 1 };
        ask::<GET_VALUES, _>(self.lines.get(&pin), &mut values, "read", pin)?;
        Ok((values.levels & 1) as i64)
    }

    pub fn write(&self, world: &mut World, job: &Job, pin: i64, level: i64) -> Answer {
        self.drive(pin, level)?;
        if self.log.is_some() {
            let line = log_line(pin, level);
            world.count_written(job, &line)?;
            self.log(&line)
                .map_err(|error| Refusal::io("write", &error))?;
        }
        Ok(0)
    }

    fn drive(&self, pin: i64, level: i64) -> Answer<()> {
        if self.chip.is_none() {
            return Ok(());
        }
        let levels = u64::from(level != 0);
        let mut values = LineValues { levels, mask: 1 };
        ask::<SET_VALUES, _>(self.lines.get(&pin), &mut values, "write to", pin)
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

fn ask<const REQUEST: Opcode, T>(
    file: Option<&impl AsFd>,
    argument: &mut T,
    verb: &str,
    pin: i64,
) -> Answer<()> {
    #[allow(unsafe_code)]
    // SAFETY: each of the three requests is made with the structure whose size it encodes, and any
    // bytes are valid in both structures.
    let send = |file| unsafe { ioctl(file, Updater::<REQUEST, T>::new(argument)) };
    let answer = file.ok_or(rustix::io::Errno::BADF).and_then(send);
    answer.map_err(|error| {
        Refusal::of_action(
            Failure::PinError,
            &format!("{verb} pin {pin}"),
            &error.into(),
        )
    })
}
