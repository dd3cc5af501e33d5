//! The names that could be typed at a place.

mod candidates;
mod details;
mod paths;
mod site;

use sno_syntax::{Span, is_name_char};

use super::draft::Draft;
use super::span_of;
use crate::graph::DocId;
use crate::index::{Kind, Role};
use crate::snapshot::Snapshot;
use candidates::Candidates;
use site::{Site, Wanted};

/// Enough for all of the library and a large file's own names.
const MAX_ITEMS: usize = 600;

#[derive(Clone, Debug)]
pub struct Completions {
    /// What has been typed of the name, up to the cursor. An item replaces it.
    pub span: Span,
    /// The best first. Each fits what has been typed, at least loosely.
    pub items: Vec<Completion>,
    /// Whether there were more, so that the next letter needs a new list.
    pub is_cut: bool,
}

#[derive(Clone, Debug)]
pub struct Completion {
    pub name: String,
    pub kind: CompletionKind,
    pub ty: Option<String>,
    pub doc: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    /// Never [`Kind::BuiltIn`]: `Int` is a type like any other.
    Name(Kind),
    Keyword,
}

impl Snapshot {
    /// For a list that the sign before the cursor opens unasked. Only members and paths follow from
    /// a sign. After a closing quote, `/` or `..`, a list would only swallow the next Enter.
    pub fn completions_after_sign(&self, document: DocId, offset: u32) -> Completions {
        let text = self.document(document).text();
        let cursor = text.floor_char_boundary(offset as usize);
        // A quick typist may be some letters further on.
        let before = text[..cursor].trim_end_matches(is_name_char);
        if before.ends_with('.') && !before.ends_with("..") {
            return self.completions(document, offset);
        }
        if text.len() <= sno_syntax::MAX_SOURCE_BYTES
            && let Some(paths) = self.import_paths(document, cursor)
        {
            return paths;
        }
        Completions {
            span: span_of(before.len(), cursor),
            items: Vec::new(),
            is_cut: true,
        }
    }

    pub fn completions(&self, document: DocId, offset: u32) -> Completions {
        let text = self.document(document).text();
        let cursor = text.floor_char_boundary(offset as usize);
        let start = text[..cursor].trim_end_matches(is_name_char).len();
        let end = text.len() - text[cursor..].trim_start_matches(is_name_char).len();
        let mut completions = Completions {
            span: span_of(start, cursor),
            items: Vec::new(),
            is_cut: false,
        };
        // Nobody edits the library, and all files refer to it as it is.
        if document.is_in_library() || text.len() > sno_syntax::MAX_SOURCE_BYTES {
            return completions;
        }
        if let Some(paths) = self.import_paths(document, cursor) {
            return paths;
        }
        if text[start..end].starts_with(|letter: char| letter.is_numeric()) {
            return completions;
        }
        let Some(draft) = Draft::naming(text, start..end) else {
            return completions;
        };
        let Some(site) = (draft.placeholder()).map(|(code, index)| Site::at(&code, index)) else {
            return completions;
        };
        let (supposed, place) = self.best_reading(document, &draft, &site);
        let mut candidates = Candidates::new(&supposed, document, place, &text[start..cursor]);
        candidates.gather(&site);
        (completions.items, completions.is_cut) = candidates.best(MAX_ITEMS);
        completions
    }

    /// The project with a draft in which the parser reads the placeholder, and where that is.
    fn best_reading(&self, document: DocId, draft: &Draft, site: &Site) -> (Snapshot, u32) {
        let read = |draft: &Draft| {
            let mut draft = draft.closed();
            if matches!(site.wanted, Wanted::Field | Wanted::UpdatedLabel) {
                draft = draft.with_record_bound();
            }
            let text = draft.with_placeholder_defined();
            (self.supposing([(document, &*text)]), draft.cursor as u32)
        };
        let is_read = |(supposed, place): &(Snapshot, u32)| {
            let mut mentions = supposed.document(document).index.mentions_at(*place);
            mentions.any(|it| it.span.start == *place && it.role != Role::Unparsed)
        };
        use Wanted::{Field, Label, UpdatedLabel, Value, ValueOrType};
        let needs_locals = matches!(
            site.wanted,
            Value | ValueOrType | Field | Label | UpdatedLabel
        );
        let whole = read(draft);
        if !needs_locals || site.module.is_some() || is_read(&whole) {
            return whole;
        }
        let simpler = draft.simplified();
        simpler.iter().map(read).find(is_read).unwrap_or(whole)
    }
}
