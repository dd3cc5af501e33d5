//! Real pins, through version 2 of Linux's GPIO character device. Other systems have no such file.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, FromRawFd, OwnedFd};

use rustix::io::Errno;
use rustix::ioctl::{Opcode, Updater, ioctl, opcode};

pub const FIRST_CHIP: &str = "/dev/gpiochip0";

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

pub fn is_chip_path(path: &str) -> bool {
    let number = path.strip_prefix("/dev/gpiochip");
    number.is_some_and(|number| number.parse::<u32>().is_ok())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Input,
    Output { starts_high: bool },
}

pub struct Chip(File);

impl Chip {
    pub fn open(path: &str) -> io::Result<Chip> {
        File::options().read(true).write(true).open(path).map(Chip)
    }
}

/// The pins that this process has claimed. Dropping it lets go of them.
#[derive(Default)]
pub struct Lines(HashMap<i64, OwnedFd>);

impl Lines {
    pub fn claim(&mut self, chip: &Chip, pin: i64, direction: Direction) -> io::Result<()> {
        // The kernel refuses a line that is held, even by this process.
        self.0.remove(&pin);
        let mut request = LineRequest {
            pins: [0; 64],
            consumer: [0; 32],
            flags: match direction {
                Direction::Input => INPUT,
                Direction::Output { .. } => OUTPUT,
            },
            attribute_count: 0,
            reserved: [0; 5],
            attributes: Default::default(),
            pin_count: 1,
            unused: [0; 6],
            line: -1,
        };
        request.pins[0] = pin as u32;
        request.consumer[..3].copy_from_slice(b"sno");
        if let Direction::Output { starts_high: true } = direction {
            request.attribute_count = 1;
            request.attributes[0] = Attribute {
                kind: OUTPUT_VALUES,
                reserved: 0,
                levels: 1,
                mask: 1,
            };
        }
        ask::<GET_LINE, _>(&chip.0, &mut request)?;
        if request.line >= 0 {
            #[allow(unsafe_code)]
            // SAFETY: the kernel has just opened this descriptor for us, and nothing else knows it.
            let line = unsafe { OwnedFd::from_raw_fd(request.line) };
            self.0.insert(pin, line);
        }
        Ok(())
    }

    pub fn is_high(&self, pin: i64) -> io::Result<bool> {
        let mut values = LineValues { levels: 0, mask: 1 };
        ask::<GET_VALUES, _>(self.line(pin)?, &mut values)?;
        Ok(values.levels & 1 == 1)
    }

    pub fn drive(&self, pin: i64, high: bool) -> io::Result<()> {
        let levels = u64::from(high);
        let mut values = LineValues { levels, mask: 1 };
        ask::<SET_VALUES, _>(self.line(pin)?, &mut values)
    }

    fn line(&self, pin: i64) -> io::Result<&OwnedFd> {
        Ok(self.0.get(&pin).ok_or(Errno::BADF)?)
    }
}

#[allow(unsafe_code)]
fn ask<const REQUEST: Opcode, T>(file: impl AsFd, argument: &mut T) -> io::Result<()> {
    // SAFETY: each of the three requests is made with the structure whose size it encodes, and any
    // bytes are valid in both structures.
    Ok(unsafe { ioctl(file, Updater::<REQUEST, T>::new(argument)) }?)
}
