//! How to extend this compiler. Each step names the line of an existing feature to copy, and that
//! line is searched for at every call, so that it stays right as the code moves.

use memchr::memmem;
use sno_syntax::{Code, Error};

use super::{Recipe, Step, fitted};
use crate::Project;
use crate::budget::Fitted;
use crate::source::IndexedFile;

#[derive(Clone, Copy, Debug)]
pub enum Addition {
    Operator,
    Builtin,
    Type,
}

struct Guide {
    title: &'static str,
    places: &'static [Place],
    check: &'static str,
}

struct Place {
    /// The start of the file's path.
    under: &'static str,
    /// The declaration that holds the line. Empty for any.
    inside: &'static str,
    /// Text on the line. Empty for the declaration's last line.
    holds: &'static str,
    action: &'static str,
}

const fn at(
    under: &'static str,
    inside: &'static str,
    holds: &'static str,
    action: &'static str,
) -> Place {
    Place {
        under,
        inside,
        holds,
        action,
    }
}

const SYNTAX: &str = "lang/syntax/src/";
const TYPES: &str = "lang/types/src/";
const LOWER: &str = "lang/lower/src/";
const ENGINES: &str = "lang/exec/src/";
const TABLE: &str = "lang/std/src/table.rs";
const LIBRARY: &str = "lang/std/sno/";

#[rustfmt::skip]
const OPERATOR: Guide = Guide {
    title: "To add a binary operator, do as `**` does:",
    places: &[
        at(SYNTAX, "BinaryOp", "Pow,", "Add a variant."),
        at(SYNTAX, "symbol", "Pow =>", "Give its spelling."),
        at(SYNTAX, "precedence", "Pow =>", "Give its precedence."),
        at(SYNTAX, "groups_right", "matches!", "List it if it groups to the right."),
        at(SYNTAX, "native", "Op(Pow)", "Lex it, above any shorter symbol that it starts with."),
        at(SYNTAX, "FOREIGN", "\"^\"", "Remove it from the foreign symbols, if it is one."),
        at(TYPES, "BinaryOp", "Power,", "Add a typed variant."),
        at(TYPES, "operator_types", "::Pow", "Give its operand and result types."),
        at(TYPES, "", "=> BinaryOp::Power", "Map the one variant to the other."),
        at(LIBRARY, "int_power", "", "After this, write its work as a function."),
        at(TABLE, "", "IntPower \"int_power\"", "List that function with its type."),
        at(LOWER, "binary", "BinaryOp::Power =>", "Call that function. No back end needs a change."),
        at(LOWER, "", "Binary(BinaryOp::Power", "List it if it can fail."),
        at("docs/language.md", "", "| `**` |", "Add it to the table."),
        at("tests/language/cases/", "", "## Power groups", "Add a case with its output."),
    ],
    check: "Run `cargo test -p sno-tests --test language`.",
};

#[rustfmt::skip]
const BUILTIN: Guide = Guide {
    title: "A builtin is a function in the library. Most need only the first step and the last:",
    places: &[
        at(LIBRARY, "clamp", "", "After this, or in the file of its topic, write a `---` comment (which makes it public), a `--- example:`, a signature and equations."),
        at("lang/std/src/", "SOURCES", "\"basics\"", "If you made a new file, list it,"),
        at("lang/std/src/", "TOPICS", "\"basics\"", "and give it a topic."),
        at(LIBRARY, "float_sqrt", "float_sqrt :", "If it needs a machine operation, declare an intrinsic,"),
        at(TABLE, "", "FloatSqrt \"float_sqrt\"", "list it,"),
        at(LOWER, "", "Intrinsic::FloatSqrt =>", "and map it to the operation."),
        at(LIBRARY, "host_arg_count", "host_arg_count :", "If it needs I/O, declare a host call,"),
        at(TABLE, "", "ArgCount \"arg_count\"", "list it with the hosts that answer it,"),
        at(ENGINES, "with_signature", "ArgCount", "give its WebAssembly signature,"),
        at(ENGINES, "is_repeatable", "ArgCount", "say whether a run that calls it can start again,"),
        at(ENGINES, "", "HostCall::ArgCount =>", "answer it,"),
        at("iot/verify/src/", "host", "Print | Sleep =>", "and tell the verifier what it does."),
    ],
    check: "Run `UPDATE_DOCS=1 cargo test -p sno-std` for docs/library.md, then `cargo test -p sno --test library`.",
};

#[rustfmt::skip]
const TYPE: Guide = Guide {
    title: "A data type needs only step 1. For a primitive, do the rest as Char does:",
    places: &[
        at(LIBRARY, "Maybe", "", "After this, declare it under a `---` comment."),
        at(TYPES, "Node", "Char,", "Add a node,"),
        at(TYPES, "CHAR", "const CHAR", "with the next free id,"),
        at(TYPES, "of_basic_types", "Char", "last in this list."),
        at(TYPES, "BUILT_IN_TYPES", "\"Char\"", "Reserve its name,"),
        at(TYPES, "", "\"Char\" => TypeId", "resolve it,"),
        at(TYPES, "", "push_str(\"Char\")", "and print it."),
        at(TYPES, "", "Node::Char | Node::String if", "Allow show, == and <."),
        at(TYPES, "TypeView", "Char,", "Add a view,"),
        at(TYPES, "view", "Node::Char =>", "and map to it."),
        at("lang/translate/src/outside/", "", "TypeView::Char =>", "Name it for repair."),
        at(LOWER, "Type", "Char,", "Add a concrete type,"),
        at(LOWER, "BASIC", "Type::Unit,", "last in this list,"),
        at(LOWER, "CHAR", "const CHAR", "with the next free id."),
        at(LOWER, "", "TypeView::Char =>", "Map the view to it,"),
        at(LOWER, "", "(TypeView::Char, Type::Char)", "and pair them."),
        at(LOWER, "", "Type::Char => Repr", "Represent it,"),
        at(LOWER, "", "Type::Char => by_library", "show it,"),
        at("lang/lower/src/build/key", "", "Type::Bool | Type::Char", "hash it,"),
        at("lang/lower/src/build/compare", "", "Type::Char => Some", "and compare it."),
    ],
    check: "Give it functions (see add_builtin), and run `cargo test -p sno-tests`.",
};

pub fn addition(project: &Project, addition: Addition) -> Result<Fitted<Recipe>, Error> {
    // The checkout may be a folder of the project.
    let syntax = project
        .units()
        .iter()
        .find(|unit| unit.name == "sno-syntax");
    let Some(top) = syntax.and_then(|unit| unit.folder.strip_suffix("lang/syntax/")) else {
        return Err(Error {
            code: Code::NotASnodCheckout,
            message: "This recipe extends the Synoema compiler, and the project is not a checkout of snod".to_owned(),
            hint: "Point the root at one with `--root DIR`. The task `fix_from_error` works in any project.".to_owned(),
        });
    };
    let guide = match addition {
        Addition::Operator => OPERATOR,
        Addition::Builtin => BUILTIN,
        Addition::Type => TYPE,
    };
    let steps: Vec<Step> = guide
        .places
        .iter()
        .map(|place| place.step(project, top))
        .collect();
    Ok(fitted(guide.title, &steps, Step::anywhere(guide.check)))
}

impl Place {
    fn step(&self, project: &Project, top: &str) -> Step {
        let under = format!("{top}{}", self.under);
        let files = project.files.range(under.clone()..);
        let mut files = files.take_while(|(path, _)| path.starts_with(&under));
        let found = files
            .find_map(|(path, source)| Some(Step::at(path, self.line_in(source)?, self.action)));
        found.unwrap_or_else(|| {
            let sought = if self.holds.is_empty() {
                self.inside
            } else {
                self.holds
            };
            Step::anywhere(format!(
                "{} (`{sought}` is no longer in {under})",
                self.action
            ))
        })
    }

    fn line_in(&self, source: &IndexedFile) -> Option<u32> {
        let outline = source.outline();
        if self.holds.is_empty() {
            let item = outline.items.iter().find(|item| item.name == self.inside);
            return item.map(|item| item.end_line);
        }
        let found = memmem::find_iter(source.text().as_bytes(), self.holds);
        found.map(|at| source.line_at(at)).find(|&line| {
            let is_inside = || {
                outline
                    .enclosing(line)
                    .is_some_and(|it| it.name == self.inside)
            };
            let code = source.line(line).trim_start();
            !code.starts_with("//")
                && !code.starts_with("--")
                && (self.inside.is_empty() || is_inside())
        })
    }
}
