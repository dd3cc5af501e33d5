//! Diagnostics as editors take them. `docs/sno.diagnostic.v1.schema.json` describes the shape.

use serde_json::{Value, json};
use sno_files::address::file_uri;
use sno_syntax::{Origin, Report, SourceFile, Stage};
use sno_toolchain::Program;

use super::Object;

const SCHEMA: &str = "sno.diagnostic.v1";

pub(super) fn envelope(program: &Program, reports: &[Report]) -> Object {
    let path = program.sources.files().next().map_or("", |(path, _)| path);
    let diagnostics = reports.iter().map(|report| entry(program, report));
    Object::from_iter([
        ("schema".to_owned(), SCHEMA.into()),
        ("uri".to_owned(), file_uri(path).into()),
        ("diagnostics".to_owned(), diagnostics.collect()),
    ])
}

/// An envelope describes one file. So an error in another is put on the `import` that names that
/// file, or else at the start, and `related` gives its own place.
fn entry(program: &Program, report: &Report) -> Value {
    let entry_file = program.sources.entry();
    let (path, file) = program.file_of(report).unwrap_or(("", entry_file));
    let span = report.span.filter(|_| !path.is_empty());
    let own_range = span.map_or(range(file, (1, 1), (1, 1)), |at| {
        range(file, (at.line, at.col), (at.end_line, at.end_col))
    });
    let related = |message: &String| {
        let location = json!({"uri": file_uri(path), "range": own_range});
        json!({"location": location, "message": message})
    };
    let (range, elsewhere) = match &report.source_origin {
        Origin::Import(name) => (import_range(entry_file, name), Some(&report.message)),
        _ => (own_range.clone(), None),
    };
    let is_syntax = report.code.stage() == Stage::Text;
    json!({
        "severity": if report.is_error() { 1 } else { 2 },
        "code": report.code,
        "message": report.message,
        "source": if is_syntax { "sno:syntax" } else { "sno:type" },
        "range": range,
        "related": elsewhere.into_iter().chain(&report.notes).map(related).collect::<Value>(),
    })
}

fn import_range(file: &SourceFile, imported: &str) -> Value {
    let file_name = imported.rsplit('/').next().unwrap_or(imported);
    let names_it = |line: &str| {
        let path = line
            .strip_prefix("import")
            .and_then(|rest| rest.split('"').nth(1));
        path.is_some_and(|path| path.rsplit('/').next() == Some(file_name))
    };
    match file.text().lines().position(names_it) {
        Some(index) => range(file, (index as u32 + 1, 1), (index as u32 + 1, u32::MAX)),
        None => range(file, (1, 1), (1, 1)),
    }
}

/// From lines and characters counted from 1 to lines and UTF-16 units counted from 0.
fn range(file: &SourceFile, start: (u32, u32), end: (u32, u32)) -> Value {
    let position = |(line, col): (u32, u32)| {
        let before = file.line(line).chars().take(col as usize - 1);
        json!({"line": line - 1, "character": before.map(char::len_utf16).sum::<usize>()})
    };
    json!({"start": position(start), "end": position(end)})
}
