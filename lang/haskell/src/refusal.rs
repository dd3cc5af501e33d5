//! Why a program has no exact translation.

use crate::ast::Span;

/// The one construct that stops a translation.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub span: Span,
    /// Names the construct.
    pub message: String,
    /// Names the Synoema way.
    pub hint: String,
    pub cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// GHC would reject it too, so it may be Synoema with some of Haskell's habits.
    NotHaskell,
    /// It may come from an import, and has no translation.
    UnknownName(String),
    Unsupported,
}

pub(crate) type Refused<T> = Result<T, Refusal>;

impl Refusal {
    pub(crate) fn new(span: Span, message: impl Into<String>, hint: impl Into<String>) -> Refusal {
        Refusal {
            span,
            message: message.into(),
            hint: hint.into(),
            cause: Cause::Unsupported,
        }
    }

    pub(crate) fn not_haskell(span: Span, message: impl Into<String>) -> Refusal {
        Refusal {
            cause: Cause::NotHaskell,
            ..Refusal::new(span, message, "Write this part in Synoema.")
        }
    }

    pub(crate) fn unmarked() -> Refusal {
        Refusal::not_haskell(Span::default(), "Nothing shows that this is Haskell")
    }

    pub(crate) fn unknown_name(span: Span, name: &str) -> Refusal {
        let hint = crate::library::advice_for(name);
        Refusal {
            cause: Cause::UnknownName(name.to_owned()),
            ..Refusal::new(
                span,
                format!(
                    "`{name}` is not defined, nor is it among the library's names that have a translation"
                ),
                hint,
            )
        }
    }

    pub(crate) fn too_complex(span: Span) -> Refusal {
        Refusal::not_haskell(span, "This Haskell is too large to translate")
    }

    pub(crate) fn needs_itself(span: Span, name: &str) -> Refusal {
        Refusal::new(
            span,
            format!("`{name}` is a table that is defined from its own entries"),
            "A value cannot need itself. Fill an Array or a Map in order, with `foldl` and `array_set` or `map_insert`.",
        )
    }

    pub(crate) fn endless(span: Span, what: &str) -> Refusal {
        Refusal::new(
            span,
            format!("Lists are finite, and {what}"),
            "Give the recursion a case that stops, or write `[from..to]`.",
        )
    }
}
