//! What a module is made for, and what it offers.

use sno_std::table::{SystemKind, SystemText};
use sno_syntax::Span;
use sno_types::DefId;

#[derive(Clone, Copy)]
pub enum Exports<'a> {
    /// `main` evaluates this definition, and hands its shown value to the host.
    Main(DefId),
    /// Each of these under its own name. Parameters and results are Int, Bool, Float or `()`.
    Rules(&'a [DefId]),
    /// Under the rule's name, a function that tells which of its
    /// [promises](sno_types::Function::promises_of_result) a result breaks.
    Promises(DefId),
    /// Under the function's name, one with the same parameters that gives the position of the
    /// first clause of `requires` that refuses them, or else -1.
    Refusal(DefId),
    /// For a solver: the test of each clause of `requires`, and last the function without them.
    /// All have the function's parameters.
    Contract(DefId),
}

#[derive(Clone, Copy, Default)]
pub enum Platform<'a> {
    /// Our own engines, which have every host call, tail calls and bulk memory.
    #[default]
    Engine,
    /// An operating system, with no engine in between.
    System(&'a System<'a>),
    /// A board. Its host has pins and `sleep`, and every failure is a bare trap.
    Device { floats: bool },
}

/// Host calls become the library functions that the system has for them. The program must come
/// from [`sno_types::check_with_systems`].
pub struct System<'a> {
    pub kind: SystemKind,
    /// Makes the text that `system_fail` is given in place of a site.
    pub place: &'a dyn Fn(Span) -> String,
    pub text: &'a dyn Fn(SystemText) -> String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Goal {
    /// Lower in microseconds.
    #[default]
    Quick,
    Fast,
    Small,
}

#[derive(Clone, Copy, Default)]
pub struct Target<'a> {
    pub platform: Platform<'a>,
    pub goal: Goal,
    /// Whether pins and `sleep` are plain imports, as they always are on a device.
    pub imports_pins: bool,
    /// Whether to add the export [`sno_std::host::LEAKED_BYTES_EXPORT`].
    pub check_leaks: bool,
    /// Whether the program's own functions tell an engine of their calls.
    pub is_traced: bool,
}

impl Target<'_> {
    pub(crate) fn is_engine(&self) -> bool {
        matches!(self.platform, Platform::Engine)
    }

    /// The interpreter has little memory, and a run that fills it starts again as fast code.
    pub(crate) fn merges_memory(&self) -> bool {
        self.goal == Goal::Fast
    }

    pub(crate) fn lacks_floats(&self) -> bool {
        matches!(self.platform, Platform::Device { floats: false })
    }

    pub(crate) fn has_board(&self) -> bool {
        self.imports_pins || self.is_device()
    }

    pub(crate) fn is_device(&self) -> bool {
        matches!(self.platform, Platform::Device { .. })
    }
}
