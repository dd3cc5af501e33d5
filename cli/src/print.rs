//! The standard macros for printing, less their panic when a write fails.
//!
//! The reader may leave early, as `head` does, which ends the command quietly. Restoring `SIGPIPE`
//! would do the same, but would also end a program whose socket has closed.

use std::fmt::Arguments;
use std::io::{self, Write};
use std::process::exit;

macro_rules! print {
    ($($text:tt)+) => { $crate::print::to_stdout(format_args!($($text)+)) };
}

macro_rules! println {
    () => { print!("\n") };
    ($($text:tt)+) => { print!("{}\n", format_args!($($text)+)) };
}

macro_rules! eprint {
    ($($text:tt)+) => { $crate::print::to_stderr(format_args!($($text)+)) };
}

macro_rules! eprintln {
    ($($text:tt)+) => { eprint!("{}\n", format_args!($($text)+)) };
}

pub fn to_stdout(text: Arguments) {
    let Err(error) = io::stdout().write_fmt(text) else {
        return;
    };
    if error.kind() == io::ErrorKind::BrokenPipe {
        exit(0);
    }
    eprintln!("error: failed printing to stdout: {error}");
    exit(1);
}

pub fn to_stderr(text: Arguments) {
    if io::stderr().write_fmt(text).is_err() {
        exit(1);
    }
}
