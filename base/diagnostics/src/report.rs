//! The one JSON shape of every error and warning.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Diagnostic, Fixability, Origin, Severity, SourceFile};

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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// The name of a [`crate::Code`], or a code of the tool that failed.
    pub code: String,
    pub severity: Severity,
    pub message: String,
    pub span: Option<Location>,
    pub llm_hint: String,
    pub fixability: Fixability,
    pub did_you_mean: Option<String>,
    pub source_origin: Origin,
    pub notes: Vec<String>,
    pub fixes: Vec<ReportFix>,
}

impl Report {
    /// Resolves `diagnostic` against `source`, the file that its span lies in.
    pub fn new(diagnostic: &Diagnostic, source: &SourceFile) -> Report {
        let fixes = diagnostic.fixes.iter().map(|fix| ReportFix {
            span: source.locate(fix.span),
            replacement: fix.replacement.clone(),
        });
        Report {
            code: diagnostic.code.as_str().to_owned(),
            severity: diagnostic.severity,
            message: diagnostic.message.clone(),
            span: diagnostic.span.map(|span| source.locate(span)),
            llm_hint: diagnostic.hint.clone(),
            fixability: diagnostic.fixability,
            did_you_mean: diagnostic.did_you_mean.clone(),
            source_origin: source.origin.clone(),
            notes: diagnostic.notes.clone(),
            fixes: fixes.collect(),
        }
    }

    /// An error with no place in a program. `code` is a [`crate::Code`] or a tool's own code.
    pub fn error(
        code: impl fmt::Display,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Report {
        let code = code.to_string();
        Report {
            fixability: code
                .parse()
                .map_or(Fixability::Easy, crate::Code::fixability),
            code,
            severity: Severity::Error,
            message: message.into(),
            span: None,
            llm_hint: hint.into(),
            did_you_mean: None,
            source_origin: Origin::User,
            notes: Vec::new(),
            fixes: Vec::new(),
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
