//! Puts a translation and the parts that were ours together as one file.

use std::ops::Range;

use sno_translate::Translation;

use super::split::Split;

/// A whole file, and where each part of it came from.
pub(super) struct Assembled {
    pub text: String,
    /// The start of each part, with its source. A helper has none.
    origins: Vec<(usize, Option<Range<usize>>)>,
}

struct Part {
    source: Option<Range<usize>>,
    text: String,
    is_ours: bool,
}

pub(super) fn assemble(
    source: &str,
    split: &Split,
    translation: Translation,
    is_snippet: bool,
) -> Assembled {
    let mut ours: Vec<&Range<usize>> = split.ours.iter().chain(&split.comments).collect();
    ours.sort_by_key(|range| range.start);
    let mut ours = ours.into_iter().peekable();
    let kept = |range: &Range<usize>| Part {
        source: Some(range.clone()),
        text: source[range.clone()].trim_end().to_owned(),
        is_ours: true,
    };
    let mut parts = Vec::new();
    for piece in translation.pieces {
        while let Some(range) = ours.next_if(|range| range.start < piece.range.start) {
            parts.push(kept(range));
        }
        let is_shebang = piece.range.start == 0 && source.starts_with("#!");
        if !piece.text.is_empty() && !is_shebang {
            parts.push(Part {
                source: Some(piece.range),
                text: piece.text,
                is_ours: false,
            });
        }
    }
    parts.extend(ours.map(kept));
    let helpers = translation.helpers.into_iter().map(|text| Part {
        source: None,
        text,
        is_ours: false,
    });
    // A snippet ends in its expression.
    let place = if is_snippet { 0 } else { parts.len() };
    parts.splice(place..place, helpers);
    joined(source, &parts)
}

fn joined(source: &str, parts: &[Part]) -> Assembled {
    let line_end = match source.split_once('\n') {
        Some((first, _)) if first.ends_with('\r') => "\r\n",
        _ => "\n",
    };
    let mut text = String::new();
    let mut origins = Vec::new();
    for (position, part) in parts.iter().enumerate() {
        sno_budget::checkpoint();
        if position > 0 && !is_close(source, &parts[position - 1], part) {
            text += line_end;
        }
        origins.push((text.len(), part.source.clone()));
        match part.is_ours {
            true => text += &part.text,
            false => text += &part.text.replace('\n', line_end),
        }
        text += line_end;
    }
    Assembled { text, origins }
}

/// A comment or a line of ours stays as close to what follows it as it was.
fn is_close(source: &str, above: &Part, below: &Part) -> bool {
    let is_comment = above.text.starts_with("--");
    let (Some(first), Some(second)) = (&above.source, &below.source) else {
        return false;
    };
    let gap = source.get(first.end..second.start).unwrap_or_default();
    (is_comment || above.is_ours) && gap.bytes().filter(|byte| *byte == b'\n').count() < 2
}

impl Assembled {
    /// The source of the part that holds an offset, unless that is a helper.
    pub fn source_of(&self, offset: usize) -> Option<Range<usize>> {
        let next = self.origins.partition_point(|origin| origin.0 <= offset);
        self.origins.get(next.checked_sub(1)?)?.1.clone()
    }
}
