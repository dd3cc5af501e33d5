//! Checks, runs and tests programs: the one implementation behind the daemon's tools and `sno`.

pub use sno_exec::{PathError, PathProblem, Root};
use sno_syntax::Report;

/// A refused path, as a tool's error.
pub fn path_report(error: &PathError) -> Report {
    Report::error(error.code(), error.to_string(), error.hint())
}
