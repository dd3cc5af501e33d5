//! Errors and warnings as data. [`crate::Report`] is the form that leaves the compiler.

use crate::{Code, Fixability, Severity, Span};

/// One edit: the text under `span` becomes `replacement`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fix {
    pub span: Span,
    pub replacement: String,
}

impl Fix {
    pub fn new(span: Span, replacement: impl Into<String>) -> Fix {
        Fix {
            span,
            replacement: replacement.into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    /// Absent when no place is to blame, as for a timeout.
    pub span: Option<Span>,
    /// One or two sentences that name the actual names and types, and say what to write.
    pub hint: String,
    pub fixability: Fixability,
    pub did_you_mean: Option<String>,
    pub notes: Vec<String>,
    /// Edits that mend the error when all are applied. They lie in the file of `span` and do not
    /// overlap. They are offered only when they are what the writer plainly meant.
    pub fixes: Vec<Fix>,
}

impl Diagnostic {
    pub fn error(
        code: Code,
        span: impl Into<Option<Span>>,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic {
            code,
            severity: Severity::Error,
            message: message.into(),
            span: span.into(),
            hint: hint.into(),
            fixability: code.fixability(),
            did_you_mean: None,
            notes: Vec::new(),
            fixes: Vec::new(),
        }
    }

    pub fn warning(
        code: Code,
        span: impl Into<Option<Span>>,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic {
            severity: Severity::Warning,
            ..Diagnostic::error(code, span, message, hint)
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn with_fixability(mut self, fixability: Fixability) -> Diagnostic {
        self.fixability = fixability;
        self
    }

    pub fn with_did_you_mean(mut self, name: impl Into<String>) -> Diagnostic {
        self.did_you_mean = Some(name.into());
        self
    }

    pub fn with_note(mut self, note: impl Into<String>) -> Diagnostic {
        self.notes.push(note.into());
        self
    }

    /// Adds one edit. An error with a fix is at worst easy to mend.
    pub fn with_fix(self, span: Span, replacement: impl Into<String>) -> Diagnostic {
        self.with_fixes([Fix::new(span, replacement)])
    }

    pub fn with_fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Diagnostic {
        self.fixes.extend(fixes);
        if !self.fixes.is_empty() {
            self.fixability = self.fixability.min(Fixability::Easy);
        }
        self
    }
}
