//! A file's errors and warnings. Those of its imports are shown on the `import` lines.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use sno_ide::Address;
use sno_syntax::{FileId, Origin};
use sno_toolchain::{Fixes, Program, shorten};
use sno_types::Digest;

use super::{File, Location};
use crate::lsp::protocol::message::{Json, RpcError, json_of};
use crate::lsp::protocol::positions::{Lines, Range};

const SOURCE: &str = "sno";
const ERROR: u8 = 1;
const WARNING: u8 = 2;
const MAX_OF_DOCTESTS: usize = 100;
const MAX_MESSAGE_BYTES: usize = 8192;

pub struct Diagnosis {
    pub list: Json,
    /// Of the program, if it could be checked.
    pub digest: Option<Digest>,
    pub may_have_fixes: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnostic {
    pub range: Range,
    severity: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<&'static str>,
    source: &'static str,
    message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related_information: Vec<Related>,
}

#[derive(Serialize)]
struct Related {
    location: Location,
    message: String,
}

pub fn of(file: &File, fixes: Fixes) -> Diagnosis {
    let (program, lines) = (file.snapshot.check(file.id, fixes), file.lines());
    let mut list = Vec::new();
    if let Some(program) = &program {
        list.extend(own(program, &lines).map(|(_, shown)| shown));
        list.extend(of_imports(file, program, &lines));
    }
    Diagnosis {
        list: json_of(&list),
        may_have_fixes: program.as_ref().is_some_and(has_fixable),
        digest: program.map(|program| program.digest()),
    }
}

/// A file that could not be checked must not look free of errors.
pub fn of_failure(error: RpcError) -> Diagnosis {
    let only = Diagnostic {
        range: Range::default(),
        severity: ERROR,
        code: None,
        source: SOURCE,
        message: error.message,
        related_information: Vec::new(),
    };
    Diagnosis {
        list: json_of(&[only]),
        digest: None,
        may_have_fixes: false,
    }
}

/// Whether a search for fixes has anything in the file itself to work on.
pub fn has_fixable(program: &Program) -> bool {
    let mut all = program.diagnostics.iter();
    all.any(|found| imported_file(program, found).is_none())
}

/// The import that holds a diagnostic.
fn imported_file(program: &Program, found: &sno_syntax::Diagnostic) -> Option<FileId> {
    let id = found.span?.file;
    matches!(program.sources.file(id).origin, Origin::Import(_)).then_some(id)
}

/// What the checker found in the file itself, each with the form in which it is shown.
pub fn own<'a>(
    program: &'a Program,
    lines: &'a Lines,
) -> impl Iterator<Item = (&'a sno_syntax::Diagnostic, Diagnostic)> {
    // A doctest's errors fail that test, and leave the program valid.
    let of_doctests = program
        .tests
        .iter()
        .filter_map(|it| it.entry.as_ref().err());
    let of_doctests = of_doctests.flatten().take(MAX_OF_DOCTESTS);
    let all = (program.diagnostics.iter().map(|it| (it, it.is_error())))
        .chain(of_doctests.map(|it| (it, false)));
    let entry = program.sources.entry().id;
    let all = all.filter(|(found, _)| imported_file(program, found).is_none());
    all.map(move |(found, is_error)| {
        let span = found.span.filter(|span| span.file == entry);
        let paragraphs = [&found.message, &found.hint]
            .into_iter()
            .chain(&found.notes);
        let paragraphs: Vec<&str> = paragraphs.map(String::as_str).collect();
        let shown = Diagnostic {
            range: lines.range(span.unwrap_or_default()),
            severity: if is_error { ERROR } else { WARNING },
            code: Some(found.code.as_str()),
            source: SOURCE,
            message: bounded(paragraphs.join("\n").trim_end()),
            related_information: Vec::new(),
        };
        (found, shown)
    })
}

/// One for each imported file that has errors.
fn of_imports(file: &File, program: &Program, lines: &Lines) -> Vec<Diagnostic> {
    let mut by_file: BTreeMap<FileId, Vec<&sno_syntax::Diagnostic>> = BTreeMap::new();
    for error in program.errors() {
        if let Some(id) = imported_file(program, error) {
            by_file.entry(id).or_default().push(error);
        }
    }
    let mut list = Vec::new();
    for (id, errors) in by_file {
        let Some((path, source)) = program.sources.files().find(|(_, it)| it.id == id) else {
            continue;
        };
        let address = Address::File(path.into());
        let uri = file.files.uri_of(&address).unwrap_or_default();
        let theirs = file.files.lines_at(&address, source.text());
        let related = errors.iter().map(|error| Related {
            location: Location {
                uri: uri.as_str().into(),
                range: theirs.range(error.span.unwrap_or_default()),
            },
            message: bounded(&error.message),
        });
        let first = errors[0];
        let (line, col) = source.line_col(first.span.unwrap_or_default().start);
        let Origin::Import(name) = &source.origin else {
            continue;
        };
        let mut message = format!("{name}:{line}:{col}: {}\n{}", first.message, first.hint);
        if errors.len() > 1 {
            message.push_str(&format!("\nThat file has {} errors.", errors.len()));
        }
        let import = file.snapshot.import_leading_to(file.id, Path::new(path));
        list.push(Diagnostic {
            range: lines.range(import.unwrap_or_default()),
            severity: ERROR,
            code: Some(first.code.as_str()),
            source: SOURCE,
            message: bounded(&message),
            related_information: related.collect(),
        });
    }
    list
}

fn bounded(text: &str) -> String {
    shorten(text, MAX_MESSAGE_BYTES).into_owned()
}
