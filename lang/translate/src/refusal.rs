//! Why a program has no exact translation.

use crate::ast::Span;

/// The one construct that stops a translation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub span: Span,
    /// Names the construct.
    pub message: String,
    /// Names the Synoema way.
    pub hint: String,
    /// The construct is a name that nothing defines, which is a mistake in any language.
    pub is_undefined: bool,
    /// That name, which starts the span, and the one that it plainly misspells.
    pub respelling: Option<Box<(String, String)>>,
}

impl Refusal {
    pub fn new(span: Span, message: impl Into<String>, hint: impl Into<String>) -> Refusal {
        Refusal {
            span,
            message: message.into(),
            hint: hint.into(),
            is_undefined: false,
            respelling: None,
        }
    }
}
