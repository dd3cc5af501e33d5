//! A source file in any language but Synoema, by declaration.
//!
//! Every line is in one chunk, so text that declares nothing or does not parse is found too.

use std::path::Path;

use sno_project::{Declaration, IndexedFile, Language, Placed};

use super::{Chunk, PIECE_BYTES, Passage};
use crate::Scope;

/// More lines of comments than these above a declaration would crowd it out of its own chunk.
const MAX_LEAD_BYTES: usize = PIECE_BYTES / 2;
const LEAD_MARKS: &[&str] = &["//", "/*", "*", "# ", "##", "#[", "--", "@", "["];

pub fn code(name: &str, text: &str) -> Vec<Chunk> {
    let path = Path::new(name);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let lines: Vec<&str> = text.lines().collect();
    let file = IndexedFile::decode(path, Language::of(path), text.as_bytes());
    let placed: Vec<Placed> = file.iter().flat_map(IndexedFile::declarations).collect();

    let mut starts = starts(&placed, &lines);
    starts.push((lines.len(), String::new()));
    let mut chunks = Vec::new();
    for pair in starts.windows(2) {
        let ((first, title), (end, _)) = (&pair[0], &pair[1]);
        let passage = Passage {
            scope: Scope::Code,
            source: name,
            title,
            line: *first as u32 + 1,
            text: &lines[*first..*end].join("\n"),
        };
        passage.cut(PIECE_BYTES, &mut chunks);
    }
    let declarations = placed.into_iter().map(|it| it.declaration);
    for declaration in declarations.chain(Declaration::of_component(name)) {
        let after = chunks.partition_point(|chunk| chunk.line <= declaration.line);
        // A long line is cut into chunks that all start on it.
        let same_line = chunks.partition_point(|chunk| chunk.line < declaration.line);
        if let Some(chunk) = chunks.get_mut(same_line.min(after.saturating_sub(1))) {
            chunk.declarations.push(declaration);
        }
    }
    chunks
}

/// The line, from 0, at which each passage starts, with its title. They rise.
fn starts(placed: &[Placed], lines: &[&str]) -> Vec<(usize, String)> {
    let mut starts = vec![(0, String::new())];
    // The line after the last name, and after the last major declaration.
    let (mut floor, mut major_end) = (0, None);
    for it in placed {
        sno_budget::checkpoint();
        let own = (it.declaration.line as usize - 1).min(lines.len());
        let follows_major = major_end.is_some_and(|end| own >= end);
        if own >= floor && (!it.is_minor || follows_major) {
            let decorated = (it.first_line as usize - 1).clamp(floor, own);
            let is_lead = |line: &&&str| {
                LEAD_MARKS
                    .iter()
                    .any(|it| line.trim_start().starts_with(it))
            };
            let comments = lines[floor..decorated].iter().rev().take_while(is_lead);
            let first = decorated - comments.count();
            let title = title(it);
            starts.push((first, title.clone()));
            if lines[first..own]
                .iter()
                .map(|it| it.len() + 1)
                .sum::<usize>()
                > MAX_LEAD_BYTES
            {
                starts.push((own, title));
            }
            major_end = if it.is_minor {
                None
            } else {
                Some(it.last_line as usize)
            };
        }
        floor = floor.max(own + 1).min(lines.len());
    }
    starts
}

/// As in `Lantern.light`. A run of minor declarations has none.
fn title(placed: &Placed) -> String {
    let Declaration { name, owners, .. } = &placed.declaration;
    match owners.first() {
        _ if placed.is_minor => String::new(),
        Some(owner) => format!("{owner}.{name}"),
        None => name.clone(),
    }
}
