//! What each language provides: its functions, methods and modules.
//!
//! A rule gets a call, translates its arguments, and gives the code and the type of the result.
//! Each file's entry point gives `None` for a name that is not its own.

mod arguments;
mod javascript;
mod mixed;
mod python;
mod special_floats;
mod text;
mod undefined;

use crate::ast::{Call, ExprKind, Language};
use crate::emit::{Change, Outcome, Translator, Value};
use crate::outside::MARK;
use crate::types::Type;

pub(crate) use mixed::{Boxes, Facts, is_python_type, is_small};
pub(crate) use python::{is_builtin as is_python_builtin, may_have_member};
pub(crate) use text::Literals;
pub(crate) use text::pattern::is_just;
pub(crate) use undefined::is_provided;

/// Marks a lookup or a taking that a test has shown to find something. No program can spell it.
pub(crate) const KNOWN_PRESENT: &str = "known present";

/// The method that lists the positions of an array which its own callback changes.
pub(crate) const POSITIONS: &str = "all positions";

/// Whether a method of this name changes its receiver, whatever that is.
pub(crate) fn is_changing_method(language: Language, name: &str) -> bool {
    match language {
        Language::Python => {
            python::CHANGING_METHODS.contains(&name) || changes_first_argument(name)
        }
        Language::JavaScript => {
            javascript::CHANGING_METHODS.contains(&name) || name == "Object.assign"
        }
    }
}

/// Such a function is treated as a method of that argument, under its whole name.
pub(crate) fn changes_first_argument(name: &str) -> bool {
    python::CHANGING_FUNCTIONS.contains(&name) || name == "Object.assign"
}

/// Whether a changing method stores the elements of its argument, and not the argument.
pub(crate) fn stores_elements(name: &str) -> bool {
    [
        "extend",
        "extendleft",
        "update",
        "subtract",
        "Object.assign",
    ]
    .contains(&name)
}

/// Whether it matters when a global function is called.
pub(crate) fn has_effect(name: &str) -> bool {
    name.starts_with(MARK)
        || [
            "print",
            "input",
            "sys.stdin.read",
            "console.log",
            "console.info",
            "process.stdout.write",
        ]
        .contains(&name)
}

/// How the result of a built-in relates to the collection that it is given. None repeats an element.
#[derive(Clone, Copy)]
pub(crate) enum Copying {
    /// A new collection of the same elements.
    Shallow,
    Deep,
    /// The collection itself.
    Receiver,
    /// One of the elements or arguments.
    Element,
}

pub(crate) fn copying(call: &Call) -> Option<Copying> {
    let (ExprKind::Global(name) | ExprKind::Attribute(_, name)) = &call.callee.kind else {
        return None;
    };
    let is_method = matches!(call.callee.kind, ExprKind::Attribute(..));
    Some(match &**name {
        KNOWN_PRESENT => Copying::Element,
        "copy.deepcopy" | "structuredClone" | "JSON.parse" => Copying::Deep,
        "sort" | "reverse" | "set" | "add" | "Object.assign" if is_method => Copying::Receiver,
        "get" | "pop" | "shift" | "popleft" | "at" | "find" | "min" | "max" | "next"
        | "__next__" | "__missing__" | "__existing__" => Copying::Element,
        POSITIONS
        | "list"
        | "tuple"
        | "set"
        | "dict"
        | "sorted"
        | "reversed"
        | "filter"
        | "enumerate"
        | "iter"
        | "copy"
        | "copy.copy"
        | "itertools.tee"
        | "slice"
        | "split"
        | "keys"
        | "values"
        | "items"
        | "entries"
        | "collections.deque"
        | "collections.Counter"
        | "collections.OrderedDict"
        | "collections.defaultdict"
        | "Array"
        | "Set"
        | "Map"
        | "Object.keys"
        | "Object.values"
        | "Object.entries"
        | "toSorted"
        | "splice"
        | "toReversed" => Copying::Shallow,
        _ => return None,
    })
}

/// Whether a built-in gives a new list of what its callback gives.
pub(crate) fn makes_from_callback(call: &Call) -> bool {
    let (ExprKind::Global(name) | ExprKind::Attribute(_, name)) = &call.callee.kind else {
        return false;
    };
    ["map", "Array.from"].contains(&&**name)
}

const FIND_ANOTHER: &str = "Write it with the library's functions, which `search_docs` finds.";

impl Translator<'_> {
    /// A global name that is not called.
    pub fn global(&mut self, name: &str) -> Outcome {
        if let Some(name) = name.strip_prefix(MARK) {
            return self.known_value(name);
        }
        let found = if self.is_python() {
            self.python_text_constant(name)
                .or_else(|| self.python_constant(name))
        } else {
            self.javascript_constant(name)
        };
        found
            .or_else(|| self.type_constant(name))
            .unwrap_or_else(|| {
                self.check_provided(name)?;
                self.refuse(
                    format!("`{name}` as a value has no translation"),
                    FIND_ANOTHER,
                )
            })
    }

    pub fn call_global(&mut self, name: &str, call: &Call) -> Outcome {
        if let Some(name) = name.strip_prefix(MARK) {
            return self.call_known(name, call);
        }
        if let Some(outcome) = self.type_function(name, call) {
            return outcome;
        }
        let found = if self.is_python() {
            self.python_text_function(name, call)
                .or_else(|| self.python_function(name, call))
        } else {
            self.javascript_function(name, call)
        };
        found.unwrap_or_else(|| {
            self.check_provided(name)?;
            let hint = python::other_way(name).unwrap_or(FIND_ANOTHER);
            self.refuse(format!("`{name}` has no translation"), hint)
        })
    }

    pub fn attribute(&mut self, receiver: Value, name: &str) -> Outcome {
        if receiver.ty == Type::Any {
            return self.attribute_of_any(receiver, name);
        }
        let found = if self.is_python() {
            self.type_attribute(&receiver, name)
        } else {
            self.javascript_attribute(&receiver, name)
        };
        found.unwrap_or_else(|| self.refuse_member(&receiver, name))
    }

    pub fn call_method(&mut self, receiver: Value, name: &str, call: &Call) -> Outcome {
        if receiver.ty == Type::Any {
            return self.method_of_any(receiver, name, call);
        }
        let found = match self.program.language {
            Language::Python => self
                .python_string_method(&receiver, name, call)
                .or_else(|| self.python_method(&receiver, name, call)),
            Language::JavaScript => self.javascript_method(&receiver, name, call),
        };
        found.unwrap_or_else(|| self.refuse_member(&receiver, name))
    }

    /// The receiver's code must be written once, and the new receiver keeps its class.
    pub fn call_changing(&mut self, receiver: Value, name: &str, call: &Call) -> Outcome<Change> {
        let found = match self.program.language {
            Language::Python => self.python_change(&receiver, name, call),
            Language::JavaScript => self.javascript_change(&receiver, name, call),
        };
        found.unwrap_or_else(|| self.refuse_member(&receiver, name))
    }

    fn refuse_member<T>(&self, receiver: &Value, name: &str) -> Outcome<T> {
        let owner = receiver.ty.describe();
        self.refuse(
            format!("`{name}` of {owner} has no translation"),
            FIND_ANOTHER,
        )
    }

    /// `print` and `console.log`, with a separator and an end.
    fn print(&mut self, call: &Call, separator: &str, end: &str) -> Outcome {
        use crate::code::{self, Piece};
        let mut pieces = Vec::new();
        for arg in &call.args {
            if !pieces.is_empty() {
                pieces.push(Piece::Plain(separator.to_owned()));
            }
            let value = self.maybe_missing(arg);
            pieces.push(Piece::Value(self.printable(value)?, String::new()));
        }
        let code = match (&pieces[..], end) {
            ([Piece::Value(only, _)], "\n") => code::call("print", [only.clone()]),
            (_, "\n") => code::call("print", [code::template(pieces)]),
            _ => {
                pieces.push(Piece::Plain(end.to_owned()));
                code::call("write", [code::template(pieces)])
            }
        };
        Ok(Value::new(code, self.nothing().ty))
    }
}
