//! The signatures of one file.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use sno_syntax::{Code, Error};

use super::{NamedFile, shortfall};
use crate::budget::{Draft, Fitted, counted, fit};
use crate::outline::{Item, Kind, Outline};
use crate::source::clip;

const TOKENS: usize = 300;
/// How many items are named for each that gets its signature.
const NAMES_PER_SIGNATURE: usize = 4;

#[derive(Serialize, JsonSchema)]
pub struct Summary {
    pub file: String,
    pub lines: u32,
    pub tests: usize,
    /// The file's first error. The items are then a best effort
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    pub items: Vec<SummaryItem>,
}

#[derive(Serialize, JsonSchema)]
pub struct SummaryItem {
    pub line: u32,
    pub name: String,
    /// Absent when there was no room for it
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
}

pub fn file_summary(file: &NamedFile) -> Result<Fitted<Summary>, Error> {
    if file.source.language.name().is_none() {
        return Err(Error {
            code: Code::BadArgument,
            message: format!(
                "{} is in no language whose declarations are read",
                clip(file.path, 300)
            ),
            hint: "get_context_for_edit shows the lines of any text file.".to_owned(),
        });
    }
    let outline = file.source.outline();
    let mut ranked: Vec<usize> = (0..outline.items.len()).collect();
    ranked.retain(|&place| is_listed(outline, &outline.items[place]));
    ranked.sort_by_cached_key(|&place| rank(outline, &outline.items[place]));
    let (length, problem) = (file.source.line_count(), file.problem());
    let size = [
        counted(length as usize, "line"),
        counted(outline.tests, "test"),
    ]
    .join(", ");
    Ok(fit(TOKENS, ranked.len(), |detail| {
        // Whether each item that is shown has its signature. A member brings its block along.
        let mut shown = BTreeMap::new();
        for (order, &place) in ranked.iter().take(detail * NAMES_PER_SIGNATURE).enumerate() {
            let item = &outline.items[place];
            let has_no_short_name = item.kind == Kind::Impl || item.name.contains(' ');
            let is_full = order < detail || has_no_short_name;
            shown.entry(place).or_insert(is_full);
            shown.extend(item.parent.map(|block| (block, true)));
        }
        let mut lines = vec![format!("{}: {size}", file.path)];
        lines.extend(problem.clone());
        let mut items = Vec::new();
        for (&place, &is_full) in &shown {
            let item = &outline.items[place];
            let (name, signature) = (clip(&item.name, 80), is_full.then(|| file.signature(item)));
            let indent = if item.parent.is_some() { "  " } else { "" };
            lines.push(format!(
                "{} {indent}{}",
                item.line,
                signature.as_ref().unwrap_or(&name)
            ));
            items.push(SummaryItem {
                line: item.line,
                name,
                signature,
            });
        }
        let full = shown.values().filter(|is_full| **is_full).count();
        Draft {
            left_out: shortfall(ranked.len(), shown.len(), full, "see get_context_for_edit"),
            lines,
            data: Summary {
                file: file.path.to_owned(),
                lines: length,
                tests: outline.tests,
                problem: problem.clone(),
                items,
            },
        }
    }))
}

/// What a function declares is its own affair, and an import under another name is no signature.
fn is_listed(outline: &Outline, item: &Item) -> bool {
    !outline.is_local(item) && (item.kind != Kind::Reexport || item.is_public)
}

/// What a reader wants first comes lowest.
fn rank(outline: &Outline, item: &Item) -> u8 {
    let is_for_tests = |item: &Item| item.kind == Kind::Test || item.name == "tests";
    let is_in_class = outline.parents(item).any(|it| it.kind == Kind::Type);
    match item.kind {
        _ if is_for_tests(item) || outline.parents(item).any(is_for_tests) => 4,
        // A large file has room for its classes, but not for their methods.
        Kind::Function if item.is_public && is_in_class => 1,
        Kind::Function if is_in_class => 2,
        Kind::Function | Kind::Type | Kind::Trait if item.is_public => 0,
        Kind::Function | Kind::Type | Kind::Trait | Kind::Macro => 1,
        Kind::Constant | Kind::Impl => 2,
        _ => 3,
    }
}
