//! Which symbols a line, a column or a spelling can mean in one file.

use rustc_hash::FxHashSet;
use sno_syntax::{Code, Error};

use super::{clipped, counted};
use crate::graph::DocId;
use crate::index::{Mention, Refers};
use crate::references::Found;
use crate::resolve::{Resolver, Symbol};
use crate::snapshot::Snapshot;

const NAMES_LISTED: usize = 12;

/// Why a line gave no symbol.
pub(super) enum Miss {
    /// This name is there, and nothing defines it.
    Undefined(String),
    Elsewhere(Error),
}

pub(super) fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

impl Snapshot {
    /// Several, if the place does not tell which is meant. `shown` is what to call the file.
    pub(super) fn symbols_on_line(
        &self,
        (document, shown): (DocId, &str),
        (line, col): (u32, Option<u32>),
        name: Option<&str>,
    ) -> Result<Vec<Found>, Miss> {
        let file = self.document(document);
        let line_count = file.text().lines().count();
        let start = file.source.offset(line, 1);
        if start as usize == file.text().len() {
            let message = format!("{shown} has only {}", counted(line_count, "line"));
            let hint = "Lines count from 1. Give one of those, or a name.";
            return Err(Miss::Elsewhere(Error::new(Code::NotFound, message, hint)));
        }
        let text = file.source.line(line);
        let range = start..start + text.len() as u32;
        let mut on_line: Vec<&Mention> = file.index.mentions.iter().collect();
        on_line.retain(|it| range.contains(&it.span.start) && self.counts(document, it));

        let (exact, beside) = match col {
            Some(col) => near_column(&on_line, start, text, col),
            None => (Vec::new(), on_line.clone()),
        };
        let mut chosen = match name.map(last_part) {
            None if exact.is_empty() => beside,
            None => exact,
            Some(name) => {
                let is_spelt = |it: &&Mention| file.slice(it.span) == name;
                let spelt = [&exact, &beside, &on_line]
                    .map(|mentions| Vec::from_iter(mentions.iter().copied().filter(is_spelt)));
                let nearest = spelt.into_iter().find(|it| !it.is_empty());
                if nearest.is_none() && exact.is_empty() {
                    // The line is off. That leaves no doubt if the name has one meaning in the file.
                    let in_file = self.symbols_spelt(document, name);
                    if in_file.len() == 1 {
                        return Ok(in_file);
                    }
                }
                nearest.unwrap_or_default()
            }
        };
        // `{x}` is a label and a variable at one place. The field can be asked for by its name.
        if let [first, second] = chosen[..]
            && first.span == second.span
            && first.is_label != second.is_label
        {
            chosen.retain(|it| !matches!(it.refers, Refers::Field));
        }
        let found = self.meanings_of(document, chosen.iter().copied());
        if !found.is_empty() {
            return Ok(found);
        }
        if let Some(undefined) = chosen.first() {
            return Err(Miss::Undefined(file.slice(undefined.span).to_owned()));
        }
        let message = match (name, col) {
            (Some(name), _) => format!("`{}` is not on line {line} of {shown}", clipped(name)),
            (None, Some(col)) => format!("There is no name at {shown}:{line}:{col}"),
            (None, None) => format!("There is no name on line {line} of {shown}"),
        };
        let hint = self.names_hint(document, &on_line);
        Err(Miss::Elsewhere(Error::new(Code::NotFound, message, hint)))
    }

    fn names_hint(&self, document: DocId, on_line: &[&Mention]) -> String {
        if on_line.is_empty() {
            return "That line holds no name. Lines and columns count from 1.".to_owned();
        }
        let file = self.document(document);
        let named = on_line.iter().take(NAMES_LISTED).map(|it| {
            let (_, col) = file.source.line_col(it.span.start);
            format!("`{}` at {col}", clipped(file.slice(it.span)))
        });
        let named = Vec::from_iter(named).join(", ");
        format!("The names on that line, with their columns: {named}.")
    }

    /// Each thing that a name stands for somewhere in a file, locals and fields too.
    pub(super) fn symbols_spelt(&self, document: DocId, name: &str) -> Vec<Found> {
        let mentions = self.mentions_spelt(document, name);
        self.meanings_of(document, mentions.filter(|it| self.counts(document, it)))
    }

    fn meanings_of<'m>(
        &self,
        document: DocId,
        mentions: impl Iterator<Item = &'m Mention>,
    ) -> Vec<Found> {
        let resolver = Resolver::new(&self.graph);
        let mut seen: FxHashSet<Symbol> = FxHashSet::default();
        let mut found = Vec::new();
        for mention in mentions {
            for symbol in resolver.meanings(document, mention) {
                if seen.insert(symbol.clone()) {
                    found.push(Found {
                        symbol,
                        document,
                        span: mention.span,
                    });
                }
            }
        }
        found
    }
}

/// The mentions that hold a column, and those that it just misses: by one character, or by the
/// line's indent. The line's `text` starts at the offset `start`.
fn near_column<'m>(
    on_line: &[&'m Mention],
    start: u32,
    text: &str,
    col: u32,
) -> (Vec<&'m Mention>, Vec<&'m Mention>) {
    let boundaries = text.char_indices().map(|(at, _)| at).chain([text.len()]);
    let mut rest = boundaries.skip(col as usize - 1);
    let Some(at) = rest.next() else {
        return (Vec::new(), Vec::new());
    };
    let indent = text.len() - text.trim_start().len();
    let next = rest.next().unwrap_or(at).max(indent);
    let (at, next) = (start + at as u32, start + next as u32);
    let (mut exact, mut beside) = (on_line.to_vec(), on_line.to_vec());
    exact.retain(|it| (it.span.start..it.span.end).contains(&at));
    beside.retain(|it| it.span.end == at || it.span.start == next);
    (exact, beside)
}
