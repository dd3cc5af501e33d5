//! In a match that does not name `JBig`, a `JFloat` pattern takes a `JBig` too, as the nearest
//! Float. So code with no use for large integers need not know of them.

use crate::Program;
use crate::typed::{Arm, DataId, Pattern};

/// The positions of two constructors of the library's `JsonValue`.
#[derive(Clone, Copy)]
pub struct JsonNumbers {
    pub float: u32,
    pub big: u32,
}

impl Program {
    /// Gives nothing for any other type.
    pub fn json_numbers(&self, id: DataId) -> Option<JsonNumbers> {
        let data = self.data(id);
        if !self.is_library_data(id) || &*data.name != "JsonValue" {
            return None;
        }
        let position = |name| {
            let found = data.constructors.iter().position(|it| &*it.name == name);
            found.map(|position| position as u32)
        };
        Some(JsonNumbers {
            float: position("JFloat")?,
            big: position("JBig")?,
        })
    }

    pub fn names_big_json(&self, arms: &[Arm]) -> bool {
        let mut patterns = arms.iter().flat_map(|arm| &arm.patterns);
        patterns.any(|pattern| self.holds_big_json(pattern))
    }

    pub fn holds_big_json(&self, pattern: &Pattern) -> bool {
        let holds = |part| self.holds_big_json(part);
        match pattern {
            Pattern::Wildcard | Pattern::Bind(_) | Pattern::Literal(_) => false,
            Pattern::Constructor(id, index, fields) => {
                self.json_numbers(*id).is_some_and(|it| it.big == *index)
                    || fields.iter().any(holds)
            }
            Pattern::List { items, rest } => items.iter().chain(rest.as_deref()).any(holds),
            Pattern::Record(fields) => fields.iter().map(|(_, field)| field).any(holds),
            Pattern::Alternatives(either) => either.options.iter().map(|it| &it.0).any(holds),
        }
    }
}
