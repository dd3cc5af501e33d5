//! Puts a translation and the parts that were ours together as one file.

use std::ops::Range;

use sno_translate::Translation;

use super::Subject;
use super::border::Border;

/// A whole file, and where each part of it came from.
pub(super) struct Assembled {
    pub text: String,
    /// Whether it calls Synoema or is called by it, with types that may not fit.
    pub meets_ours: bool,
    /// Each with its start.
    parts: Vec<(usize, Part)>,
}

struct Part {
    /// A helper has none.
    source: Option<Range<usize>>,
    text: String,
    is_ours: bool,
    /// Its text is that of its source.
    is_kept: bool,
}

impl Subject<'_> {
    pub(super) fn assemble(&self, border: &Border, translation: Translation) -> Assembled {
        let (source, split) = (self.text, self.split);
        let renames = border.places.iter().zip(&translation.names);
        let renames: Vec<_> = renames
            .filter_map(|(place, name)| Some((place.clone()?, name)))
            .collect();
        let mut ours: Vec<&Range<usize>> = split.ours.iter().chain(&split.comments).collect();
        ours.sort_by_key(|range| range.start);
        let mut ours = ours.into_iter().peekable();
        let kept = |range: &Range<usize>| {
            let original = source[range.clone()].trim_end();
            let mut text = original.to_owned();
            for (place, name) in renames
                .iter()
                .rev()
                .filter(|it| range.contains(&it.0.start))
            {
                text.replace_range(place.start - range.start..place.end - range.start, name);
            }
            Part {
                source: Some(range.clone()),
                is_ours: true,
                is_kept: text == original,
                text,
            }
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
                    is_kept: false,
                });
            }
        }
        parts.extend(ours.map(kept));
        let helpers = translation.helpers.into_iter().map(|text| Part {
            source: None,
            text,
            is_ours: false,
            is_kept: false,
        });
        // A snippet ends in its expression.
        let place = if self.is_snippet { 0 } else { parts.len() };
        parts.splice(place..place, helpers);
        let meets_ours = !split.ours.is_empty() || !border.setting.known.is_empty();
        joined(source, parts, meets_ours)
    }
}

fn joined(source: &str, parts: Vec<Part>, meets_ours: bool) -> Assembled {
    let line_end = match source.split_once('\n') {
        Some((first, _)) if first.ends_with('\r') => "\r\n",
        _ => "\n",
    };
    let mut text = String::new();
    let mut starts = Vec::new();
    for (position, part) in parts.iter().enumerate() {
        sno_budget::checkpoint();
        if position > 0 && !is_close(source, &parts[position - 1], part) {
            text += line_end;
        }
        starts.push(text.len());
        match part.is_ours {
            true => text += &part.text,
            false => text += &part.text.replace('\n', line_end),
        }
        text += line_end;
    }
    Assembled {
        text,
        meets_ours,
        parts: starts.into_iter().zip(parts).collect(),
    }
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
    fn part_at(&self, offset: usize) -> Option<&(usize, Part)> {
        let next = self.parts.partition_point(|part| part.0 <= offset);
        self.parts.get(next.checked_sub(1)?)
    }

    /// The source of the part that holds an offset, unless that is a helper.
    pub fn source_of(&self, offset: usize) -> Option<Range<usize>> {
        self.part_at(offset)?.1.source.clone()
    }

    /// The source of some text that is as it was.
    pub fn kept_source_of(&self, range: Range<usize>) -> Option<Range<usize>> {
        let (start, part) = self.part_at(range.start)?;
        if !part.is_kept || range.end > start + part.text.len() {
            return None;
        }
        let moved = part.source.as_ref()?.start + range.start - start;
        Some(moved..moved + range.len())
    }
}
