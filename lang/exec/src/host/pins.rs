//! Real pins, through version 2 of Linux's GPIO character device. The library simulates the others.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::path::Path;

use rustix::ioctl::{Opcode, Updater, ioctl, opcode};
use sno_std::host::SIMULATED_PINS_NOTE;

use super::world::{Answer, Refusal, require};
use crate::{Access, Grant, Job};

const FIRST_CHIP: &str = "/dev/gpiochip0";

const GET_LINE: Opcode = opcode::read_write::<LineRequest>(0xB4, 0x07);
const GET_VALUES: Opcode = opcode::read_write::<LineValues>(0xB4, 0x0E);
const SET_VALUES: Opcode = opcode::read_write::<LineValues>(0xB4, 0x0F);
const INPUT: u64 = 1 << 2;
const OUTPUT: u64 = 1 << 3;

/// `struct gpio_v2_line_request`
#[repr(C)]
struct LineRequest {
    pins: [u32; 64],
    consumer: [u8; 32],
    flags: u64,
    attributes: [u64; 33],
    pin_count: u32,
    unused: [u32; 6],
    line: i32,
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
}

impl Pins {
    /// Gives 0 when no chip was named and the machine has none.
    pub fn open(&mut self, job: &Job, setting: &str) -> Answer {
        if setting.is_empty() && !Path::new(FIRST_CHIP).exists() {
            if let Access::Full = job.access {
                io::stderr().write_all(SIMULATED_PINS_NOTE.as_bytes()).ok();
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
            return Err(Refusal::Denied(message));
        }
        let chip = File::options().read(true).write(true).open(path);
        let action = format!("open the GPIO chip {path}");
        self.chip = Some(chip.map_err(|error| Refusal::io(&action, &error))?);
        Ok(1)
    }

    pub fn set_mode(&mut self, pin: i64, is_output: bool) -> Answer {
        self.lines.remove(&pin);
        let mut request = LineRequest {
            pins: [0; 64],
            consumer: [0; 32],
            flags: if is_output { OUTPUT } else { INPUT },
            attributes: [0; 33],
            pin_count: 1,
            unused: [0; 6],
            line: -1,
        };
        request.pins[0] = pin as u32;
        request.consumer[..3].copy_from_slice(b"sno");
        ask::<GET_LINE, _>(self.chip.as_ref(), &mut request, "claim", pin)?;
        if request.line >= 0 {
            #[allow(unsafe_code)]
            // SAFETY: the kernel has just opened this descriptor for us, and nothing else knows it.
            let line = unsafe { OwnedFd::from_raw_fd(request.line) };
            self.lines.insert(pin, line);
        }
        Ok(0)
    }

    pub fn read(&self, pin: i64) -> Answer {
        let mut values = LineValues { levels: 0, mask: 1 };
        ask::<GET_VALUES, _>(self.lines.get(&pin), &mut values, "read", pin)?;
        Ok((values.levels & 1) as i64)
    }

    pub fn write(&self, pin: i64, level: i64) -> Answer {
        let levels = u64::from(level != 0);
        let mut values = LineValues { levels, mask: 1 };
        ask::<SET_VALUES, _>(self.lines.get(&pin), &mut values, "write to", pin).map(|()| 0)
    }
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
    answer.map_err(|error| Refusal::io(&format!("{verb} pin {pin}"), &error.into()))
}
