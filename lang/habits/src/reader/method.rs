//! Methods, read as calls of the library.

use super::{Read, Reader, refuse};
use crate::code::{Code, Shape};
use crate::habit;
use crate::library::fill;
use crate::words::Word;

/// JavaScript's methods that also pass their function a position, and what they pass before it.
const CALLING: &[(&str, usize)] = &[
    ("map", 1),
    ("filter", 1),
    ("forEach", 1),
    ("flatMap", 1),
    ("some", 1),
    ("every", 1),
    ("reduce", 2),
];

impl Reader<'_> {
    /// `args` starts with the receiver.
    pub(super) fn method(
        &mut self,
        label: Word,
        keywords: &str,
        mut args: Vec<Code>,
    ) -> Read<Code> {
        let is_inexact = match (label.text, &args[..]) {
            ("replace" | "replaceAll", [_, old, _]) => old.text == "\"\"",
            ("count", [_, part]) => part.text == "\"\"",
            ("isalpha" | "isdigit" | "isalnum" | "padStart" | "padEnd", _) => {
                self.survey.has_wide_text
            }
            _ => false,
        };
        let name = match (label.text, &args[..]) {
            _ if is_inexact => return Err(refuse(habit::TEXT_METHOD, label)),
            ("sort", _) => return Err(refuse(habit::SORT, label)),
            ("format", _) => return self.brace_format(label, &args[0], &args[1..]),
            // Python's receiver is the separator, and JavaScript's the list.
            ("join", [first, second]) => {
                if !first.is_string() && (second.is_string() || !self.reads_python()) {
                    args.reverse();
                }
                "join".to_owned()
            }
            ("copy", [map]) if self.is_map(&map.text) => {
                return Ok(fill("map_map_values id $1", &args));
            }
            ("slice", [list, from]) => return self.slice(list, Some(from.clone()), None),
            ("slice", [list, from, to]) => {
                return self.slice(list, Some(from.clone()), Some(to.clone()));
            }
            (name, [_, function, ..]) if self.wants_position(label, function)? => {
                format!(".{name}:position")
            }
            (name, _) => format!(".{name}{keywords}"),
        };
        let habit = if name.ends_with(":position") {
            habit::CALLBACK
        } else {
            habit::METHOD
        };
        self.by_table(&name, &args)
            .ok_or_else(|| refuse(habit, label))
    }

    /// Whether the function given to a method takes the element's position too.
    fn wants_position(&self, method: Word, function: &Code) -> Read<bool> {
        let Some(&(_, passed)) = CALLING.iter().find(|row| row.0 == method.text) else {
            return Ok(false);
        };
        // These take any number of arguments, so they would be given the position and the list.
        let given = self
            .previous()
            .partner
            .map_or(Word::END, |open| self.word_at(open + 1));
        let takes_all = given.text == "parseInt"
            || given.is_any(&["console", "Math"])
                && ["print", "max", "min"].contains(&&*function.text);
        let count = match &function.shape {
            _ if takes_all => usize::MAX,
            Shape::Lambda(lambda) => lambda.0.len(),
            _ => self
                .survey
                .defined
                .arities
                .get(&function.text)
                .copied()
                .unwrap_or(passed),
        };
        // In our own code, further parameters are for a later call.
        let is_ours = !self.survey.words.contains("=>");
        match count.saturating_sub(passed) {
            _ if is_ours => Ok(false),
            extra @ (0 | 1) => Ok(extra == 1),
            _ => Err(refuse(habit::CALLBACK, method)),
        }
    }
}
