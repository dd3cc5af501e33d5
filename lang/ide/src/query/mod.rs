//! Questions as an agent or a terminal asks them: by a name, or by a line and a column.
//!
//! The tools and the commands give the same answers in the same words, and differ only in how they
//! read and write paths.

mod inspection;
mod near;
mod on_line;
mod renaming;
mod select;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use sno_syntax::counted;
use sno_syntax::{Code, Error, Report};
use sno_toolchain::{Toolchain, bounded};

use crate::document::{Document, Place};
use crate::snapshot::Snapshot;
pub use inspection::{DEFAULT_REFERENCES, Inspection};
pub use renaming::{Renamed, Turn};

type Answer<T> = Result<T, Box<Report>>;

/// Lines and columns count from 1, columns in characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Query {
    Name(String),
    /// It names no symbol, but a file that cannot be read is the first thing to say.
    File(String),
    NameIn {
        file: String,
        name: String,
    },
    OnLine {
        file: String,
        line: u32,
        col: Option<u32>,
        name: Option<String>,
    },
}

impl Query {
    /// A place as replies write it, `main.sno:3:8`, may stand for `file` or for `name`.
    pub fn new(
        name: Option<&str>,
        file: Option<&str>,
        line: Option<u32>,
        col: Option<u32>,
    ) -> Result<Query, Error> {
        let mut name = name.map(bare).filter(|it| !it.is_empty());
        let mut file = file
            .map(|it| it.trim_end_matches(':'))
            .filter(|it| !it.is_empty());
        let is_place = |it: &str| split_place(it).1.is_some() || it.ends_with(".sno");
        if file.is_none() && name.is_some_and(is_place) {
            file = name.take();
        }
        let name = name.map(|it| it.replace("::", "."));
        let wrong = |message: &str| Err(bad_query(message));
        let Some((file, own_line, own_col)) = file.map(split_place) else {
            return match (name, line.or(col)) {
                (_, Some(_)) => wrong("A line or a column needs a file"),
                (Some(name), None) => Ok(Query::Name(name)),
                (None, None) => wrong("No symbol is named"),
            };
        };
        let differ = |a: Option<u32>, b: Option<u32>| a.zip(b).is_some_and(|(a, b)| a != b);
        if differ(line, own_line) || differ(col, own_col) {
            return wrong("Two different places are given");
        }
        let file = file.to_owned();
        match (line.or(own_line), col.or(own_col), name) {
            (Some(0), _, _) | (_, Some(0), _) => wrong("Lines and columns count from 1"),
            (Some(line), col, name) => Ok(Query::OnLine {
                file,
                line,
                col,
                name,
            }),
            (None, Some(_), _) => wrong("A column needs a line"),
            (None, None, Some(name)) => Ok(Query::NameIn { file, name }),
            (None, None, None) => Ok(Query::File(file)),
        }
    }

    fn name(&self) -> Option<&str> {
        match self {
            Query::File(_) => None,
            Query::Name(name) | Query::NameIn { name, .. } => Some(name),
            Query::OnLine { name, .. } => name.as_deref(),
        }
    }

    pub fn file(&self) -> Option<&str> {
        match self {
            Query::Name(_) => None,
            Query::File(file) | Query::NameIn { file, .. } | Query::OnLine { file, .. } => {
                Some(file)
            }
        }
    }
}

/// Without what prose and messages put around a name or a place.
fn bare(name: &str) -> &str {
    let name = name.trim().trim_matches('`');
    match name.strip_suffix("()").or(name.strip_suffix(':')) {
        Some(before) if !before.is_empty() => before,
        _ => name,
    }
}

fn bad_query(message: &str) -> Error {
    let hint = "Give a name, such as `area` or `Shapes.area`, or a file with a line and a column, \
                such as `main.sno:3:8`.";
    Error::new(Code::BadArgument, message, hint)
}

fn split_place(text: &str) -> (&str, Option<u32>, Option<u32>) {
    fn last_number(text: &str) -> Option<(&str, u32)> {
        let (before, digits) = text.rsplit_once(':')?;
        Some((before, digits.parse().ok()?))
    }
    let Some((before, last)) = last_number(text) else {
        return (text, None, None);
    };
    match last_number(before) {
        Some((file, line)) => (file, Some(line), Some(last)),
        None => (before, Some(last), None),
    }
}

/// How one caller names files.
pub trait Paths {
    /// The real path of a file that the caller may read.
    fn real(&self, given: &str) -> Result<PathBuf, Box<Report>>;

    /// What [`Paths::real`] would take for it, if anything.
    fn shown(&self, real: &Path) -> Option<String>;
}

/// Answers one question, over all the roots of one caller.
pub struct Explorer<'a> {
    /// Never empty. A file that one root imports from another is in both.
    snapshots: Vec<Snapshot>,
    paths: &'a dyn Paths,
}

impl<'a> Explorer<'a> {
    /// Takes a [`crate::Project::copy`] of each root. With none, it knows the library and the
    /// installed packages.
    pub fn new(toolchain: &Toolchain, mut snapshots: Vec<Snapshot>, paths: &'a dyn Paths) -> Self {
        let roots: Arc<[PathBuf]> = snapshots.iter().map(|it| it.root.clone()).collect();
        for snapshot in &mut snapshots {
            snapshot.fellow_roots = roots.clone();
        }
        if snapshots.is_empty() {
            snapshots.push(Snapshot::without_project(toolchain));
        }
        Explorer { snapshots, paths }
    }

    /// What replies call a file. A query may call it the same.
    pub fn file_name(&self, document: &Document) -> String {
        let shown = match (document.path(), &document.package) {
            (Some(path), None) => self.paths.shown(path),
            _ => None,
        };
        shown.unwrap_or_else(|| document.name.clone())
    }

    fn position(&self, place: &Place) -> Position {
        let (line, col) = place.document.source.line_col(place.span.start);
        let file = self.file_name(&place.document);
        Position { file, line, col }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
struct Position {
    file: String,
    line: u32,
    col: u32,
}

impl std::fmt::Display for Position {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.col)
    }
}

fn failure(error: impl Into<Error>) -> Box<Report> {
    Box::new(bounded(Report::from(error.into())))
}

/// The first few, and how many more there are.
fn some_of(positions: &[Position]) -> String {
    const MAX_LISTED: usize = 20;
    let mut listed = Vec::from_iter(positions.iter().take(MAX_LISTED).map(Position::to_string));
    if positions.len() > MAX_LISTED {
        listed.push(format!("and {} more", positions.len() - MAX_LISTED));
    }
    listed.join(", ")
}

/// The start of a text that may have any length.
fn clipped(text: &str) -> String {
    const MAX_BYTES: usize = 200;
    if text.len() <= MAX_BYTES {
        return text.to_owned();
    }
    format!("{}…", &text[..text.floor_char_boundary(MAX_BYTES)])
}
