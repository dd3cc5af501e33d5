//! The way from an error to the edit that mends it.

use sno_syntax::{Error, Origin, Report};

use super::{Recipe, Step, fitted};
use crate::budget::{Fitted, counted};
use crate::source::{Language, clip, one_line};
use crate::views::NamedFile;

const LINE_BYTES: usize = 160;
const ADVICE_BYTES: usize = 300;

/// A Synoema file gives its own errors, those nearest to `line` first. For any other, `line` is
/// where its compiler points. With no file, the session's `last_error` is the one to mend.
pub fn fix_from_error(
    file: Option<&NamedFile>,
    line: Option<u32>,
    last_error: Option<&Report>,
) -> Result<Fitted<Recipe>, Error> {
    let Some(file) = file else {
        let steps = last_error.map(|error| Step::anywhere(advice(error)));
        let last = "Call this again with the `file` and `line` that the error names, to get the place to edit.";
        return Ok(fitted(
            "To mend an error:",
            steps.as_slice(),
            Step::anywhere(last),
        ));
    };
    line.map_or(Ok(()), |line| file.refuse_line(line))?;
    let mut errors: Vec<&Report> = file.errors.iter().flatten().collect();
    errors.sort_by_key(|error| match (line, error.span, &error.source_origin) {
        (Some(line), Some(at), Origin::User) => at.line.abs_diff(line),
        _ => u32::MAX,
    });
    let mut steps: Vec<Step> = errors.iter().map(|error| mend(file, error)).collect();
    if let (Some(line), true) = (line, errors.is_empty()) {
        steps.extend(inspect(file, line));
    }
    let (state, last) = match (file.source.language, file.errors.as_ref().map(Vec::len)) {
        (_, Some(0)) => (
            "checks".to_owned(),
            "Find a failure at run time with sno_run or sno_test.",
        ),
        (_, Some(count)) => (
            format!("has {}", counted(count, "error")),
            "Call sno_check on the file. `sno fix FILE` makes the replacements for you.",
        ),
        (language, None) => (
            file.problem()
                .map_or("is not checked here".to_owned(), |it| {
                    format!("does not parse. {it}")
                }),
            match language {
                Language::Rust => {
                    "Run `cargo check`, and mend its first error first. Then run `cargo test`."
                }
                _ => "Run the command that failed again.",
            },
        ),
    };
    let title = format!("{} {state}.", file.path);
    Ok(fitted(&title, &steps, Step::anywhere(last)))
}

fn advice(error: &Report) -> String {
    let [message, hint] = [&error.message, &error.llm_hint].map(|it| one_line(it, ADVICE_BYTES));
    format!("{}: {message}. {hint}", clip(error.code_name(), 60))
}

fn mend(file: &NamedFile, error: &Report) -> Step {
    let mut action = advice(error);
    if let [fix] = error.fixes.as_slice() {
        let (at, text) = (fix.span, &fix.replacement);
        if text.len() <= LINE_BYTES {
            let (from, to) = (
                format!("{}:{}", at.line, at.col),
                format!("{}:{}", at.end_line, at.end_col),
            );
            action += &format!(" Replace from {from} up to {to} with {text:?}.");
        }
    }
    match (&error.source_origin, error.span) {
        (Origin::User, Some(at)) => Step::at(file.path, at.line, action),
        (Origin::Import(path), Some(at)) => Step::at(path, at.line, action),
        _ => Step::anywhere(action),
    }
}

fn inspect(file: &NamedFile, line: u32) -> Vec<Step> {
    let written = one_line(file.source.line(line), LINE_BYTES);
    let mut steps = vec![Step::at(
        file.path,
        line,
        format!("The error is at `{written}`"),
    )];
    if let Some(item) = file.source.outline().enclosing(line) {
        let (signature, name) = (file.signature(item), clip(&item.name, 80));
        let read = format!(
            "Read `{signature}`, to line {}, with get_context_for_edit.",
            item.end_line
        );
        steps.push(Step::at(file.path, item.line, read));
        let callers =
            format!("If you change its signature, find its uses with search_code for `{name}`.");
        steps.push(Step::anywhere(callers));
    }
    steps
}
