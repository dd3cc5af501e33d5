//! What a compiled program and its host agree on.

pub use crate::shared::{Failure, PIN_COUNT};
pub use crate::table::{HostCall, SystemCall};

/// The module from which programs import host calls.
pub const IMPORT_MODULE: &str = "sno";
/// The exported linear memory.
pub const MEMORY_EXPORT: &str = "memory";
/// The export that evaluates `main` and passes its shown value to [`HostCall::Finish`].
pub const MAIN_EXPORT: &str = "main";
/// Present when leak checking was asked for. Called after `main`, it gives the bytes still allocated.
pub const LEAKED_BYTES_EXPORT: &str = "leaked_bytes";

/// A module that shares out the work of `pmap` has these three, which `sno/parallel.sno` describes.
pub const HELP_EXPORT: &str = "help";
pub const CELL_BYTES_EXPORT: &str = "cell_bytes";
pub const NEW_CELL_EXPORT: &str = "new_cell";
/// In such a module, the tag of a cell that is stored to, and so must not be copied.
pub const MUTABLE_TAG: u32 = 0xffff;
/// The least second word of an array whose elements are cells.
pub const ARRAY_OF_CELLS_HEADER: u32 = 0xffff_ffc0;
/// A slot keeps a top-level value: a word for its state, and then the value.
pub const SLOT_BYTES: usize = 12;
pub const SLOT_READY: u32 = 2;
/// In a list of slots, the tag of a link whose slot is for a cell.
pub const VALUE_IN_CELL_TAG: u32 = 1;

/// In machine code, this export is called before `main` with what the process was started with.
pub const PREPARE_EXPORT: &str = "prepare";
/// A Linux executable's handler of segmentation faults, and of the signals that stop it.
pub const FAULT_EXPORT: &str = "fault";

/// Said once by a program that finds no real pins, and was not told to simulate them.
pub const SIMULATED_PINS_NOTE: &str =
    "note: there is no GPIO chip here, so the pins are simulated. SNO_GPIO=sim hides this note\n";

/// The number of standard input among the descriptors.
pub const STANDARD_INPUT: i64 = 0;
/// What [`HostCall::Put`] is given for standard error.
pub const STANDARD_ERROR: i64 = 2;
/// The status of a call that would have had to wait. No [`Failure`] has so high a number.
pub const WOULD_BLOCK: i64 = -1000;

/// How [`HostCall::FdOpen`] opens a file. `sno/host.sno` numbers them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpenMode {
    Read,
    /// For reading all of it at once.
    Whole,
    Write,
    Append,
}

impl OpenMode {
    pub fn from_number(number: i64) -> OpenMode {
        match number {
            1 => OpenMode::Whole,
            2 => OpenMode::Write,
            3 => OpenMode::Append,
            _ => OpenMode::Read,
        }
    }
}

/// Where a program keeps the site of its latest call of a library function that can fail or wait.
pub const SITE_ADDRESS: u32 = 256;

/// What a traced module tells through [`HostCall::Trace`], along with a call's token and a site.
#[derive(Clone, Copy, Debug)]
pub enum TraceEvent {
    /// A function starts, and is given its token. An odd one asks for its arguments.
    Enter,
    Call,
    TailCall,
    Leave,
    /// Asks for the token of the innermost call.
    Current,
    /// Makes this call the innermost again.
    Switch,
    /// Asks for the token of a lasting copy of the calls in progress, for a task that they start.
    Copy,
}

impl TraceEvent {
    /// In the order of their numbers.
    pub const ALL: [TraceEvent; 7] = [
        TraceEvent::Enter,
        TraceEvent::Call,
        TraceEvent::TailCall,
        TraceEvent::Leave,
        TraceEvent::Current,
        TraceEvent::Switch,
        TraceEvent::Copy,
    ];
}

/// Offset of a string's length in bytes, a `u32`.
pub const STRING_BYTES_OFFSET: u32 = 8;
/// Offset of a string's length in characters, a `u32`.
pub const STRING_CHARS_OFFSET: u32 = 12;
/// Offset of a string's UTF-8 text.
pub const STRING_TEXT_OFFSET: u32 = 16;
