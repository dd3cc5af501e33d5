//! The source that a call names.

use std::path::PathBuf;

use sno_files::address::local_path;
use sno_toolchain::{Subject, path_report};

use crate::tool::{Call, ToolError};

/// What a tool was given that takes `source_path` or `code`.
pub(crate) enum FileOrCode {
    File(String),
    Code(String),
}

impl FileOrCode {
    pub fn choose(
        source_path: Option<String>,
        code: Option<String>,
        extension: &str,
    ) -> Result<Self, ToolError> {
        let filled = |text: Option<String>| text.filter(|text| !text.is_empty());
        match (filled(source_path), filled(code)) {
            (Some(path), None) => Ok(Self::File(path)),
            (None, Some(code)) => Ok(Self::Code(code)),
            _ => Err(ToolError::bad_argument(
                "Give either `source_path` or `code`",
                format!(
                    "`source_path` names a .{extension} file of the project, and `code` is a program's text."
                ),
            )),
        }
    }
}

/// A path as it is written, or that of a `file://` URI, which is how envelopes name files.
pub(super) fn path_in(given: &str) -> PathBuf {
    local_path(given).unwrap_or_else(|_| given.into())
}

/// Reads a source file of the caller's project.
pub(crate) fn read_source(call: &Call, path: &str) -> Result<Subject, ToolError> {
    Subject::read(&call.fence()?, path_in(path)).map_err(|error| path_report(&error).into())
}
