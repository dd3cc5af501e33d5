//! The best few lines of a project for a name, a phrase or some words.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sno_syntax::{Code, Error};

use super::Line;
use super::ranking::{Hit, Query};
use crate::Project;
use crate::budget::{Draft, Fitted, counted, fit};
use crate::source::{clip, fold};

const TOKENS: usize = 400;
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

#[derive(Serialize, JsonSchema)]
pub struct Matches {
    /// The best first
    pub matches: Vec<Match>,
    /// How many files match
    pub files: usize,
    /// No file holds every word, so these hold only some
    pub partial: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Match {
    pub file: String,
    pub line: u32,
    pub context: Vec<Line>,
}

pub fn search_code(
    project: &Project,
    written: &str,
    scope: Scope,
) -> Result<Fitted<Matches>, Error> {
    let written = written.trim();
    if written.is_empty() || written.len() > MAX_QUERY_BYTES {
        return Err(Error {
            code: Code::BadArgument,
            message: format!("`query` must hold 1 to {MAX_QUERY_BYTES} bytes of text"),
            hint: "Give a name, a phrase or a few words.".to_owned(),
        });
    }
    let phrase = fold(written);
    let mut query = Query::new(written, &phrase);
    let (files, partial) = query.matching_files(project, scope);
    let hits = query.best_lines(&files);
    let heading = match files.len() {
        0 => "No match. The search is for plain text, in files that are not hidden or ignored."
            .to_owned(),
        _ if partial => "No file holds every word. These hold some:".to_owned(),
        count => format!("Found in {}:", counted(count, "file")),
    };
    Ok(fit(TOKENS, hits.len() + CONTEXT_LINES, |detail| {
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
        let lacking = hits.len() - matches.len();
        Draft {
            lines,
            left_out: (lacking > 0).then(|| format!("{lacking} more of the best did not fit")),
            data: Matches {
                matches,
                files: files.len(),
                partial,
            },
        }
    }))
}

fn shown(query: &Query, hit: &Hit, radius: usize) -> Match {
    let source = hit.file.source;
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
        file: hit.file.path.to_owned(),
        line: hit.line,
        context,
    }
}
