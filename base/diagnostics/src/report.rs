//! The one JSON shape of every error and warning.

use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use crate::{Code, Diagnostic, Fixability, Origin, Severity, SourceFile, StackFrame};

/// Lines and columns count from 1, columns in characters. `end_col` is one past the last character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Location {
    pub line: u32,
    pub col: u32,
    pub end_line: u32,
    pub end_col: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReportFix {
    pub span: Location,
    pub replacement: String,
}

/// A [`Diagnostic`] with its spans resolved to lines and columns, ready to be sent or shown.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Report {
    pub code: Code,
    /// The code that another compiler gave, which is shown and sent in place of ours. Such a
    /// report does not read back, so what may hold one is stored as plain JSON.
    #[serde(skip)]
    pub foreign_code: Option<Box<str>>,
    pub severity: Severity,
    pub message: String,
    pub span: Option<Location>,
    pub llm_hint: String,
    pub fixability: Fixability,
    pub did_you_mean: Option<String>,
    pub source_origin: Origin,
    pub notes: Vec<String>,
    pub fixes: Vec<ReportFix>,
    /// Innermost first. Only the failure of a run has one.
    #[serde(default)]
    pub stack: Vec<StackFrame>,
}

impl Report {
    /// Resolves `diagnostic` against `source`, the file that its span lies in.
    pub fn new(diagnostic: &Diagnostic, source: &SourceFile) -> Report {
        let fixes = diagnostic.fixes.iter().map(|fix| ReportFix {
            span: source.locate(fix.span),
            replacement: fix.replacement.clone(),
        });
        Report {
            code: diagnostic.code,
            foreign_code: None,
            severity: diagnostic.severity,
            message: diagnostic.message.clone(),
            span: diagnostic.span.map(|span| source.locate(span)),
            llm_hint: diagnostic.hint.clone(),
            fixability: diagnostic.fixability,
            did_you_mean: diagnostic.did_you_mean.clone(),
            source_origin: source.origin.clone(),
            notes: diagnostic.notes.clone(),
            fixes: fixes.collect(),
            stack: Vec::new(),
        }
    }

    /// An error with no place in a program.
    pub fn error(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Report {
        Report {
            code,
            foreign_code: None,
            fixability: code.fixability(),
            severity: Severity::Error,
            message: message.into(),
            span: None,
            llm_hint: hint.into(),
            did_you_mean: None,
            source_origin: Origin::User,
            notes: Vec::new(),
            fixes: Vec::new(),
            stack: Vec::new(),
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The code as users see it.
    pub fn code_name(&self) -> &str {
        self.foreign_code.as_deref().unwrap_or(self.code.as_str())
    }
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let has_stack = !self.stack.is_empty();
        let mut fields = serializer.serialize_struct("Report", 10 + usize::from(has_stack))?;
        fields.serialize_field("code", self.code_name())?;
        fields.serialize_field("severity", &self.severity)?;
        fields.serialize_field("message", &self.message)?;
        fields.serialize_field("span", &self.span)?;
        fields.serialize_field("llm_hint", &self.llm_hint)?;
        fields.serialize_field("fixability", &self.fixability)?;
        fields.serialize_field("did_you_mean", &self.did_you_mean)?;
        fields.serialize_field("source_origin", &self.source_origin)?;
        fields.serialize_field("notes", &self.notes)?;
        fields.serialize_field("fixes", &self.fixes)?;
        if has_stack {
            fields.serialize_field("stack", &self.stack)?;
        }
        fields.end()
    }
}
