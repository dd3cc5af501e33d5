//! The source that a call names.

use sno_toolchain::Subject;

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

/// Reads a source file in any of the caller's roots.
pub(crate) fn read_source(call: &Call, given: &str) -> Result<Subject, ToolError> {
    let (call, path) = call.find(given)?;
    Subject::read(&call.fence()?, path).map_err(|error| call.refusal(given, error))
}
