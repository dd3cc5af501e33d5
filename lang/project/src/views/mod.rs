//! What the tools say about a project. Each view has its token budget, and gives up detail to keep
//! to it.

mod api;
mod context;
mod docs;
mod exports;
mod mentions;
mod named;
mod overview;
mod ranking;
mod recipe;
mod search;
mod summary;

use schemars::JsonSchema;
use serde::Serialize;
use sno_syntax::{Code, Error};

use crate::outline::{Item, Types};
use crate::source::{IndexedFile, clip, one_line};
pub use api::{Api, crate_info};
pub use context::{Context, context_for_edit};
pub use docs::{Docs, doc_query};
pub use overview::{Overview, project_overview};
pub use recipe::{Addition, Recipe, addition, fix_from_error};
pub use search::{DEFAULT_MATCHES, MAX_MATCHES, Matches, Scope, Search, search_code};
pub use summary::{Summary, file_summary};

/// A file that a client named.
pub struct NamedFile<'a> {
    /// From the root.
    pub path: &'a str,
    pub source: &'a IndexedFile,
    pub types: Types,
    /// What the checker found, if the file was checked.
    pub errors: Option<Vec<sno_syntax::Report>>,
}

impl NamedFile<'_> {
    fn signature(&self, item: &Item) -> String {
        self.source.outline().signature(item, &self.types)
    }

    /// Says that the file has an error, if it has.
    fn problem(&self) -> Option<String> {
        let syntax = self.source.outline().problem.as_ref();
        let syntax = syntax.map(|problem| format!("Syntax error at {problem}"));
        let checked = self.errors.iter().flatten().next().map(|error| {
            match (&error.source_origin, error.span) {
                (sno_syntax::Origin::User, Some(at)) => {
                    format!("Error at line {}: {}", at.line, error.message)
                }
                (origin, _) => format!("Error in {origin}: {}", error.message),
            }
        });
        syntax.or(checked).map(|problem| one_line(&problem, 160))
    }

    fn refuse_line(&self, line: u32) -> Result<(), Error> {
        // A compiler may point just past the last line.
        if (1..=self.source.line_count() + 1).contains(&line) {
            return Ok(());
        }
        Err(Error {
            code: Code::BadArgument,
            message: format!("{} has no line {line}", clip(self.path, 300)),
            hint: format!(
                "Give a `line` from 1 to {}.",
                self.source.line_count().max(1)
            ),
        })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Line {
    pub line: u32,
    pub text: String,
}

impl Line {
    /// The lines of a file that are within `radius` of `centre`.
    fn around(
        source: &IndexedFile,
        centre: u32,
        radius: usize,
        text: impl Fn(u32) -> String,
    ) -> Vec<Line> {
        let first = centre.saturating_sub(radius as u32).max(1);
        let last = (centre + radius as u32).min(source.line_count());
        (first..=last)
            .map(|line| Line {
                line,
                text: text(line),
            })
            .collect()
    }

    /// As `grep -n` shows it: the line that was asked for has `:` after its number.
    fn shown(&self, centre: u32) -> String {
        let mark = if self.line == centre { ':' } else { '|' };
        format!("{}{mark}{}", self.line, self.text)
    }
}

/// What a list lacks when its first `full` entries have signatures and `shown` have names.
fn shortfall(all: usize, shown: usize, full: usize, advice: &str) -> Option<String> {
    let (shown, full) = (shown.min(all), full.min(all));
    let lacks = [(shown - full, "by name only"), (all - shown, "left out")];
    let lacks = lacks.iter().filter(|(count, _)| *count > 0);
    let lacks: Vec<String> = lacks.map(|(count, how)| format!("{count} {how}")).collect();
    if lacks.is_empty() {
        return None;
    }
    Some(format!("{}; {advice}", lacks.join(", ")))
}
