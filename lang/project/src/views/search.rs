//! The lines of a project for a name, a phrase or some words, the best first.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sno_files::Omission;
use sno_syntax::{Code, Error};

use super::mentions::{Mentions, Place};
use super::ranking::Query;
use super::{Line, named};
use crate::Project;
use crate::budget::{Draft, Fitted, counted, fit};
use crate::declarations::Name;
use crate::source::{clip, fold};

pub const DEFAULT_MATCHES: usize = 5;
pub const MAX_MATCHES: usize = 500;
const MAX_OFFSET: usize = 100_000;
/// For the default number of matches.
const TOKENS: usize = 400;
const TOKENS_PER_FURTHER_MATCH: usize = 80;
/// Hosts refuse a longer reply.
const MAX_TOKENS: usize = 12_000;
const CONTEXT_LINES: usize = 2;
const LINE_BYTES: usize = 140;
const MAX_QUERY_BYTES: usize = 1000;

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Code,
    Docs,
    #[default]
    All,
}

pub struct Search<'a> {
    pub query: &'a str,
    pub scope: Scope,
    /// How many lines to give. More than [`MAX_MATCHES`] are never given.
    pub k: usize,
    /// How many to pass over first. The order is the same for every `k`.
    pub offset: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Matches {
    /// The best first
    pub matches: Vec<Match>,
    /// How many lines match
    pub total: usize,
    /// How many files match
    pub files: usize,
    /// No file holds every word, so these hold only some
    pub partial: bool,
    /// What was not searched
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<Omission>,
}

#[derive(Serialize, JsonSchema)]
pub struct Match {
    pub file: String,
    pub line: u32,
    pub context: Vec<Line>,
}

impl Search<'_> {
    fn check(&self) -> Result<(), Error> {
        let (message, hint) = if !(1..=MAX_QUERY_BYTES).contains(&self.query.trim().len()) {
            let message = format!("`query` must hold 1 to {MAX_QUERY_BYTES} bytes of text");
            (message, "Give a name, a phrase or a few words.")
        } else if self.offset > MAX_OFFSET {
            let message = format!("`offset` must be at most {MAX_OFFSET}");
            (message, "Give a query that fewer lines match.")
        } else {
            return Ok(());
        };
        Err(Error {
            code: Code::BadArgument,
            message,
            hint: hint.to_owned(),
        })
    }

    /// Says how many lines match, and how to get the rest, unless all are shown.
    fn tally(&self, shown: usize, total: usize) -> String {
        let (all, next) = (counted(total, "matching line"), self.offset + shown);
        if shown == total {
            String::new()
        } else if self.offset >= total {
            format!("`offset` is past the last of {all}.")
        } else if next >= total {
            format!("Showing the last {shown} of {all}.")
        } else if self.offset == 0 && self.k < total.min(MAX_MATCHES) {
            let k = total.min(MAX_MATCHES);
            format!("Showing {shown} of {all}. For more, give `k` {k}.")
        } else {
            format!("Showing {shown} of {all}. For the next, give `offset` {next}.")
        }
    }
}

pub fn search_code(project: &Project, search: &Search) -> Result<Fitted<Matches>, Error> {
    search.check()?;
    let (written, k) = (search.query.trim(), search.k.min(MAX_MATCHES));
    let phrase = fold(written);
    let mut query = Query::new(written, &phrase);
    let (mut files, partial) = query.matching_files(project, search.scope);
    files.sort_by_key(|file| file.source.kind.is_bulk());
    let Mentions { first, total } = Mentions::of(&query, &files, search.offset + k);
    let hits = first.get(search.offset..).unwrap_or_default();
    let heading = match files.len() {
        0 => nothing_in(search.scope).to_owned() + &bare_name_hint(project, written),
        _ if partial => "No file holds every word. These hold some:".to_owned(),
        count => format!("Found in {}:", counted(count, "file")),
    };
    let left_out = project.left_out.for_query(written);
    let not_searched = if files.is_empty() || partial {
        left_out.in_full()
    } else {
        left_out.in_brief()
    };
    let tokens = TOKENS + TOKENS_PER_FURTHER_MATCH * k.saturating_sub(DEFAULT_MATCHES);
    let draft = |detail: usize| {
        let radius = detail.saturating_sub(hits.len());
        let matches: Vec<Match> = hits
            .iter()
            .take(detail)
            .map(|it| shown(&query, it, radius))
            .collect();
        let mut lines = vec![project.warning(), heading.clone()];
        for found in &matches {
            lines.push(format!("{}:{}", found.file, found.line));
            lines.extend(found.context.iter().map(|line| line.shown(found.line)));
        }
        lines.push(search.tally(matches.len(), total));
        lines.extend(not_searched.clone());
        let lacking = hits.len() - matches.len();
        Draft {
            lines,
            left_out: (lacking > 0).then(|| format!("{lacking} more of the best did not fit")),
            data: Matches {
                matches,
                total,
                files: files.len(),
                partial,
                left_out: left_out.0.clone(),
            },
        }
    };
    Ok(fit(
        tokens.min(MAX_TOKENS),
        hits.len() + CONTEXT_LINES,
        draft,
    ))
}

fn nothing_in(scope: Scope) -> &'static str {
    match scope {
        Scope::Code => "No match outside the docs. The search is for plain text.",
        Scope::Docs => "No match in the docs. The search is for plain text.",
        Scope::All => "No match. The search is for plain text.",
    }
}

/// Where the last part of a name is declared. Its qualifier may be a package, an alias or a variable,
/// which the index knows nothing of.
fn bare_name_hint(project: &Project, written: &str) -> String {
    let name = Name::parse(written.trim_matches(['"', '\'']));
    let Some(bare) = name.map(|it| it.bare).filter(|it| *it != written) else {
        return String::new();
    };
    let files = project.files.iter().map(|(path, source)| (path, &**source));
    let declared = Name::parse(bare).map(|name| named::declarations(&name, files));
    match declared.unwrap_or_default().first() {
        Some((path, line)) => {
            let (bare, path) = (clip(bare, LINE_BYTES), clip(path, LINE_BYTES));
            format!(" `{bare}` alone is declared at {path}:{line}.")
        }
        None => String::new(),
    }
}

fn shown(query: &Query, hit: &Place, radius: usize) -> Match {
    let source = hit.source;
    let excerpt = |line: u32| {
        let text = source.line(line);
        let folded = &source.folded().as_bytes()[source.line_range(line)];
        let first = query.first_word_in(folded);
        match first.filter(|&at| text.len() > LINE_BYTES && at > LINE_BYTES / 2) {
            Some(at) => {
                let start = text.floor_char_boundary(at - LINE_BYTES / 4);
                format!("…{}", clip(&text[start..], LINE_BYTES))
            }
            None => clip(text.trim(), LINE_BYTES),
        }
    };
    let mut context = Line::around(source, hit.line, radius, excerpt);
    context.retain(|line| !line.text.is_empty());
    Match {
        file: hit.path.to_owned(),
        line: hit.line,
        context,
    }
}
