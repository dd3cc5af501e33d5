//! The calls that were in progress when a run failed.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

/// One place at which a function of the program was making a call, or failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StackFrame {
    pub function: String,
    pub file: String,
    pub line: u32,
    pub col: u32,
    /// The start of each argument of the innermost such call, where they are known.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    /// How many calls stood at this place, if more than one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
    /// How many frames are left out after this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub omitted: Option<u32>,
}

impl StackFrame {
    /// The `file` of a program that was given as text.
    pub const TEXT_FILE: &str = "<input>";
}

/// A line for each frame. It is empty if the error's own place says as much.
pub fn stack_lines(stack: &[StackFrame]) -> Vec<String> {
    if matches!(stack, [only] if only.args.is_empty() && only.count.is_none()) {
        return Vec::new();
    }
    let mut lines = Vec::new();
    for frame in stack {
        let mut line = frame.function.clone();
        for arg in &frame.args {
            let is_one_word = !arg.contains(' ') && !arg.starts_with('-');
            if is_one_word || arg.starts_with(['"', '\'', '[', '{', '(']) {
                write!(line, " {arg}").ok();
            } else {
                write!(line, " ({arg})").ok();
            }
        }
        write!(line, " at {}:{}:{}", frame.file, frame.line, frame.col).ok();
        if let Some(count) = frame.count {
            write!(line, ", {count} times").ok();
        }
        lines.push(line);
        if let Some(omitted) = frame.omitted {
            lines.push(format!("... {omitted} more"));
        }
    }
    lines
}
