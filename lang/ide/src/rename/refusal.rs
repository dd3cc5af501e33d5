//! Why a rename is not made, and what to do instead.

use sno_syntax::{Code, Error, Origin, Report};

use crate::document::Place;
use crate::index::Kind;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("`{0}` belongs to the language or its library")]
    OfLibrary(String),
    #[error("`{0}` is the label of a field, which any number of unrelated records may have")]
    Field(String),
    #[error("This is the path of a file, not a name")]
    File,
    #[error("`{name}` at {0} is in an installed package", name = .0.text())]
    InPackage(Place),
    #[error("`{name}` at {0} is outside the project", name = .0.text())]
    Outside(Place),
    #[error("{} has bytes that are not text, which writing it would lose", .0.document.name)]
    NotText(Place),
    #[error("The name `{0}` has a meaning of its own here, so the program would do something else")]
    HasMeaning(String),
    #[error("Only a name that starts with `rule_` makes a rule, so this would add or remove one")]
    RulePrefix,
    #[error("The new name is longer than {0} bytes")]
    TooLong(usize),
    #[error("`{0}` is a reserved word")]
    Reserved(String),
    #[error("`{name}` cannot be the name of this {}", .kind.word())]
    BadName {
        name: String,
        kind: Kind,
        is_upper: bool,
    },
    #[error("`{name}` would clash with the `{name}` that is defined at {place}")]
    Clash { name: String, place: Place },
    #[error("`{name}` would capture a name: the `{}` at {place} would mean something else", .place.text())]
    Captures { name: String, place: Place },
    #[error("With `{name}`, {} would parse differently", .place.document.name)]
    ParsesDifferently { name: String, place: Place },
    #[error("With `{0}`, a declaration would start or cease to repeat one of the library's")]
    Restates(String),
    #[error("The new name would clash, and bring an error to {}: {}", file_of(.file, .report), .report.message)]
    BringsError { file: String, report: Box<Report> },
    #[error("The `{name}` at {0} is in code with a syntax error, so its meaning is not known", name = .0.text())]
    Unparsed(Place),
    #[error("A file that may use the name cannot be read. {}", .0.message)]
    Unreadable(Error),
    #[error("The project has too many files for all of them to be searched")]
    TooManyFiles,
}

fn file_of<'a>(checked: &'a str, report: &'a Report) -> &'a str {
    match &report.source_origin {
        Origin::Import(name) => name,
        _ => checked,
    }
}

impl Refusal {
    pub fn code(&self) -> Code {
        match self {
            Refusal::OfLibrary(_)
            | Refusal::Field(_)
            | Refusal::File
            | Refusal::InPackage(_)
            | Refusal::Outside(_)
            | Refusal::HasMeaning(_) => Code::NotRenamable,
            Refusal::RulePrefix
            | Refusal::TooLong(_)
            | Refusal::Reserved(_)
            | Refusal::BadName { .. } => Code::BadNewName,
            Refusal::Clash { .. }
            | Refusal::Captures { .. }
            | Refusal::ParsesDifferently { .. }
            | Refusal::Restates(_)
            | Refusal::BringsError { .. } => Code::RenameClash,
            Refusal::NotText(_)
            | Refusal::Unparsed(_)
            | Refusal::Unreadable(_)
            | Refusal::TooManyFiles => Code::RenameIncomplete,
        }
    }

    pub fn hint(&self) -> &str {
        match self {
            Refusal::OfLibrary(_) | Refusal::InPackage(_) => {
                "Define a name of your own for it, as in `new = old`, and use that."
            }
            Refusal::Field(_) => {
                "List its references and edit those of your record. A check then finds what is left. Labels are also the keys of JSON."
            }
            Refusal::File => "Move the file, and edit each `import` that its references list.",
            Refusal::Outside(_) => "Open a folder that holds that file and all who use it.",
            Refusal::NotText(_) => "Save it as UTF-8, and rename again.",
            Refusal::HasMeaning(_) => {
                "`main` is what runs, `<-` looks for `Ok` and `Err`, and a rule's `prev` is its last result. Leave those names as they are."
            }
            Refusal::RulePrefix => "Let both names start with `rule_`, or neither.",
            Refusal::BadName { is_upper: true, .. } => {
                "Start it with an upper-case letter, and go on with letters, digits and `_`."
            }
            Refusal::BadName {
                is_upper: false, ..
            } => {
                "Start it with a lower-case letter or `_`, and go on with letters, digits and `_`."
            }
            Refusal::Clash { .. } | Refusal::Captures { .. } | Refusal::BringsError { .. } => {
                "Choose another name, or rename the other one first."
            }
            Refusal::ParsesDifferently { .. } => {
                "Choose a name that is no keyword, or start each block on a line of its own."
            }
            Refusal::TooLong(_) | Refusal::Reserved(_) | Refusal::Restates(_) => {
                "Choose another name."
            }
            Refusal::Unparsed(_) => "Mend that error, and rename again.",
            Refusal::Unreadable(error) => &error.hint,
            Refusal::TooManyFiles => "Add to .gitignore, or narrow the root.",
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Error {
        Error::new(refusal.code(), refusal.to_string(), refusal.hint())
    }
}
