//! What guesses ask of the types that an error is about.

use sno_types::{Conflict, ConflictKind, Shape};

/// An error that is not about types has none, and every question gets a no.
#[derive(Clone, Copy)]
pub(crate) struct Types<'a>(pub Option<&'a Conflict>);

impl<'a> Types<'a> {
    /// What was expected and what was found, of an expression or a pattern.
    pub fn mismatch(self) -> (&'a Shape, &'a Shape) {
        match self.0 {
            Some(Conflict {
                expected,
                found,
                why: ConflictKind::Expression | ConflictKind::Pattern,
            }) => (&expected.shape, &found.shape),
            _ => (&Shape::Other, &Shape::Other),
        }
    }

    /// The expected and the found type, as the error shows them.
    pub fn texts(self) -> (&'a str, &'a str) {
        self.0
            .map_or(("", ""), |it| (&it.expected.text, &it.found.text))
    }

    pub fn is_infinite(self) -> bool {
        self.0.is_some_and(|it| it.why == ConflictKind::Infinite)
    }

    /// Whether either holds this basic type, or might be it.
    pub fn hold(self, basic: &Shape) -> bool {
        self.any(&|shape| match shape {
            Shape::Number => matches!(basic, Shape::Int | Shape::Float),
            Shape::Sequence => *basic == Shape::String,
            _ => shape == basic,
        })
    }

    /// Whether either holds the data type of this name.
    pub fn hold_named(self, name: &str) -> bool {
        self.any(&|shape| matches!(shape, Shape::Compound(own, _) if own == name))
    }

    /// Whether a Char has met a String, or one of the two lacks an impl.
    pub fn may_be_misquoted(self) -> bool {
        let (chars, strings) = (self.hold(&Shape::Char), self.hold(&Shape::String));
        match self.0 {
            Some(conflict) if conflict.why == ConflictKind::NoImpl => chars || strings,
            _ => chars && strings,
        }
    }

    pub fn hold_function_of_unit(self) -> bool {
        self.any(&|shape| match shape {
            Shape::Compound(name, parts) if name == "->" => {
                matches!(parts.first(), Some(Shape::Compound(first, _)) if first == "()")
            }
            _ => false,
        })
    }

    pub fn hold_list(self) -> bool {
        self.any(&|shape| matches!(shape, Shape::List(_) | Shape::Sequence))
    }

    fn any(self, is_wanted: &dyn Fn(&Shape) -> bool) -> bool {
        (self.0).is_some_and(|it| it.expected.shape.any(is_wanted) || it.found.shape.any(is_wanted))
    }
}
