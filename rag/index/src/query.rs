//! What is asked, and what is answered.

use std::path::PathBuf;

use serde::Serialize;

use crate::Scope;

pub const DEFAULT_HITS: usize = 5;
pub const MAX_HITS: usize = 50;
/// The stage that an [`Observer`] hears of while files are read.
pub const INDEXING_STAGE: &str = "Indexing files";

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub text: &'a str,
    pub scopes: &'a [Scope],
    /// More than [`MAX_HITS`] are never given.
    pub hits: usize,
    /// With symbolic links resolved. Their prose joins `docs`, and their other text is `code`, of which
    /// the `.sno` files are `sno`. They all differ, and a file in several is the innermost's.
    pub projects: &'a [PathBuf],
    /// Starts to keep the projects' indexes current, where the retriever is a resident one.
    pub watch: bool,
    /// The ranking that is wanted. Without vectors, the answer is lexical all the same.
    pub mode: Mode,
}

impl<'a> Query<'a> {
    /// The five best hits, without a project.
    pub fn new(text: &'a str, scopes: &'a [Scope]) -> Query<'a> {
        Query {
            text,
            scopes,
            hits: DEFAULT_HITS,
            projects: &[],
            watch: false,
            mode: Mode::Hybrid,
        }
    }

    /// Its scopes, each once and in a fixed order. A `.sno` file is code too.
    pub(crate) fn searched(&self) -> impl Iterator<Item = Scope> {
        let has = |scope: Scope| self.scopes.contains(&scope);
        let all = Scope::ALL.iter().copied();
        all.filter(move |&scope| has(scope) || scope == Scope::Sno && has(Scope::Code))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum Mode {
    Hybrid,
    Lexical,
    Vector,
}

impl From<Mode> for &str {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Hybrid => "hybrid",
            Mode::Lexical => "lexical",
            Mode::Vector => "vector",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Found {
    /// Best first.
    pub hits: Vec<Hit>,
    pub mode: Mode,
    /// What the language lacks, and what was left out or went wrong, each as a sentence.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// What of the project was not searched.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<sno_files::Omission>,
    /// How many of the notes, from the first, answer the query in place of hits.
    #[serde(skip)]
    pub answering_notes: usize,
    /// Whether the built-in knowledge answers the whole query.
    #[serde(skip)]
    pub(crate) is_known: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hit {
    #[serde(with = "crate::chunk::scope_name")]
    pub scope: Scope,
    /// A path from the project's root, a `synoema://` resource, or `pack:` and a path.
    pub source: String,
    /// The root that `source` starts from, if it is a path.
    #[serde(skip)]
    pub project: Option<PathBuf>,
    pub line: u32,
    /// From 0 to 1.
    pub score: f64,
    pub text: String,
}

/// Follows work that may take long.
pub trait Observer {
    /// `what` is a stage, such as [`INDEXING_STAGE`]. `done` starts again with each.
    fn progress(&self, _what: &str, _done: u64, _total: u64) {}

    /// Stops the work at the next batch. What is done by then is kept.
    fn is_cancelled(&self) -> bool {
        false
    }
}

pub struct Unobserved;

impl Observer for Unobserved {}
