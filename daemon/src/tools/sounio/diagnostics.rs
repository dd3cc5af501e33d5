//! What `souc` says about a file, as an envelope and as an agent reads it.

use serde_json::{Value, json};
use sno_files::address::file_uri;
use sno_syntax::{Code, Fixability, Location, Report};
use sno_toolchain::{Subject, shorten};

use super::process::Finished;
use crate::tools::files::{Findings, Object};

const SCHEMA: &str = "sounio.diagnostic.v1";
const UNSTRUCTURED: &str = "E001";
const MAX_UNSTRUCTURED: usize = 20;
const MESSAGE_BYTES: usize = 2000;

/// Reads the output of `souc check --json`. The diagnostics that are kept fill about `budget` bytes.
pub(super) fn of_check(file: &Subject, finished: &Finished, budget: usize) -> Findings {
    let printed = envelope_in(&finished.stdout).or_else(|| envelope_in(&finished.stderr));
    let unread = match printed {
        None if finished.exit_code != Some(0) || !finished.stdout.trim().is_empty() => {
            format!("{}\n{}", finished.stdout, finished.stderr)
        }
        Some(_) if finished.exit_code != Some(0) && envelope_in(&finished.stderr).is_none() => {
            finished.stderr.clone()
        }
        _ => String::new(),
    };
    findings(file, printed, &unread, finished.exit_code, budget)
}

/// Reads the output of `souc compile`, which on success is only talk.
pub(super) fn of_failed_build(file: &Subject, finished: &Finished, budget: usize) -> Findings {
    let text = format!("{}\n{}", finished.stderr, finished.stdout);
    findings(file, envelope_in(&text), &text, finished.exit_code, budget)
}

/// `unread` is output that is not JSON. It is used unless the envelope has an error already.
fn findings(
    file: &Subject,
    printed: Option<Object>,
    unread: &str,
    exit_code: Option<i32>,
    budget: usize,
) -> Findings {
    let mut envelope = printed.unwrap_or_else(|| {
        let uri = file_uri(file.path.clone().unwrap_or_default());
        Object::from_iter([("schema".into(), SCHEMA.into()), ("uri".into(), uri.into())])
    });
    let mut entries = match envelope.get_mut("diagnostics").map(Value::take) {
        Some(Value::Array(entries)) => entries,
        _ => Vec::new(),
    };
    if !entries.iter().any(is_error) {
        let lines = unread
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty());
        entries.extend(lines.take(MAX_UNSTRUCTURED).map(unstructured));
    }
    if let Some(code) = exit_code.filter(|&code| code != 0 && !entries.iter().any(is_error)) {
        entries.push(unstructured(&format!(
            "souc exited with code {code} and named no error"
        )));
    }
    let text = String::from_utf8_lossy(&file.bytes);
    let lines: Vec<&str> = text.lines().collect();
    let first_error = entries.iter().find(|entry| is_error(entry));
    let first_error = first_error.map(|entry| report(entry, &lines));
    let entries = within(budget, entries);
    let diagnostics = entries
        .iter()
        .map(|entry| agent_view(entry, &lines))
        .collect();
    envelope.insert("diagnostics".into(), entries.into());
    Findings {
        diagnostics,
        diagnostic_envelope: envelope,
        first_error,
    }
}

/// The envelope may have other lines around it, such as a banner.
fn envelope_in(output: &str) -> Option<Object> {
    let starts = output.match_indices('{').map(|(at, _)| at);
    let starts = starts.filter(|&at| at == 0 || output[..at].ends_with(['\n', '\u{FEFF}']));
    let padded = output.len() - output.trim_start().len();
    [padded]
        .into_iter()
        .chain(starts)
        .take(MAX_UNSTRUCTURED)
        .find_map(|at| {
            let mut values =
                serde_json::Deserializer::from_str(&output[at..]).into_iter::<Object>();
            let object = values.next()?.ok()?;
            object.get("diagnostics")?.is_array().then_some(object)
        })
}

/// One line of plain output. Its place is the first `:LINE:COLUMN` in it.
fn unstructured(text: &str) -> Value {
    let parts: Vec<Option<u32>> = text.split(':').take(16).map(leading_number).collect();
    let place = parts
        .windows(2)
        .skip(1)
        .find_map(|pair| pair[0].zip(pair[1]));
    let (line, column) = place.unwrap_or((1, 1));
    let at = json!({"line": line.saturating_sub(1), "character": column.saturating_sub(1)});
    let is_warning = text.starts_with("warning") || text.contains(": warning");
    json!({
        "severity": if is_warning { 2 } else { 1 },
        "code": UNSTRUCTURED,
        "message": shorten(text, MESSAGE_BYTES),
        "range": {"start": at, "end": at},
        "source": "sounio",
    })
}

fn leading_number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}

/// Keeps what fits, errors first if not all does, and ends with a note of what was left out.
fn within(budget: usize, mut entries: Vec<Value>) -> Vec<Value> {
    let size = |entry: &Value| entry.to_string().len();
    if entries.iter().map(size).sum::<usize>() <= budget {
        return entries;
    }
    entries.sort_by_key(|entry| !is_error(entry));
    let (all, mut used) = (entries.len(), 0);
    entries.retain_mut(|entry| {
        if let Some(Value::String(message)) = entry.get_mut("message") {
            *message = shorten(message, MESSAGE_BYTES).into_owned();
        }
        if let Some(fields) = entry.as_object_mut() {
            fields.shift_remove("related");
        }
        used += size(entry);
        used <= budget
    });
    let left_out = all - entries.len();
    let mut note = unstructured(&format!(
        "The list is cut, and lacks {left_out} diagnostics and all `related`"
    ));
    note["severity"] = 3.into();
    entries.push(note);
    entries
}

/// What is not known to be less is an error.
fn severity(entry: &Value) -> &'static str {
    match (entry["severity"].as_u64(), entry["severity"].as_str()) {
        (Some(2), _) | (_, Some("warning")) => "warning",
        (Some(3), _) | (_, Some("info" | "information" | "note")) => "info",
        (Some(4), _) | (_, Some("hint" | "help")) => "hint",
        _ => "error",
    }
}

fn is_error(entry: &Value) -> bool {
    severity(entry) == "error"
}

fn field(entry: &Value, name: &str, default: &str) -> String {
    match &entry[name] {
        Value::Null => default.to_owned(),
        Value::String(text) => shorten(text, MESSAGE_BYTES).into_owned(),
        other => shorten(&other.to_string(), MESSAGE_BYTES).into_owned(),
    }
}

/// From lines and UTF-16 units counted from 0 to lines and characters counted from 1.
fn location(entry: &Value, lines: &[&str]) -> Location {
    let position = |at: &Value| {
        let number = |name: &str| at[name].as_u64().unwrap_or(0).min(1 << 30) as usize;
        let (line, units) = (number("line"), number("character"));
        let text = lines.get(line).unwrap_or(&"").encode_utf16().take(units);
        let second_halves = text.filter(|unit| (0xDC00..0xE000).contains(unit)).count();
        (line as u32 + 1, (units - second_halves) as u32 + 1)
    };
    let start = position(&entry["range"]["start"]);
    let end = position(&entry["range"]["end"]).max(start);
    Location {
        line: start.0,
        col: start.1,
        end_line: end.0,
        end_col: end.1,
    }
}

fn agent_view(entry: &Value, lines: &[&str]) -> Object {
    let at = location(entry, lines);
    let span = json!({"start": [at.line, at.col], "end": [at.end_line, at.end_col]});
    let mut view = Object::from_iter([
        ("severity".into(), severity(entry).into()),
        ("code".into(), field(entry, "code", UNSTRUCTURED).into()),
        (
            "message".into(),
            field(entry, "message", "souc gave no message").into(),
        ),
        ("line".into(), at.line.into()),
        ("column".into(), at.col.into()),
        ("span".into(), span),
    ]);
    for name in ["source", "related"] {
        view.extend(
            entry
                .get(name)
                .map(|value| (name.to_owned(), value.clone())),
        );
    }
    view
}

fn report(entry: &Value, lines: &[&str]) -> Report {
    let code = field(entry, "code", UNSTRUCTURED);
    let message = field(entry, "message", "souc gave no message");
    let hint = format!("sounio://errors/{code} shows the project's tests that expect this error.");
    Report {
        span: Some(location(entry, lines)),
        foreign_code: Some(code.into()),
        fixability: Fixability::Easy,
        ..Report::error(Code::CompileError, message, hint)
    }
}

/// One line for each, as in `3:8: error[E070]: ...`.
pub(super) fn as_text(diagnostics: &[Object]) -> String {
    let line = |view: &Object| {
        let part = |name: &str| {
            view[name]
                .as_str()
                .map_or(view[name].to_string(), str::to_owned)
        };
        let [line, column, severity, code, message] =
            ["line", "column", "severity", "code", "message"].map(part);
        format!("{line}:{column}: {severity}[{code}]: {message}\n")
    };
    diagnostics.iter().map(line).collect()
}
