//! Cutting files into the pieces that a search gives, with one way for each scope.

mod code;
mod markdown;
pub mod outline;
mod plain;
mod program;

use serde::{Deserialize, Serialize};
use sno_project::Declaration;

pub use code::code;
pub use markdown::sections;
pub use plain::runs;
pub use program::{Types, declarations};

use crate::Scope;
use crate::knowledge::{self, Entry};
use outline::Line;

/// A longer section or declaration is cut at a line break.
const PIECE_BYTES: usize = 1500;
/// An example or a skill is of use only when whole, so it may be longer.
const WHOLE_BYTES: usize = 6000;
const TITLE_BYTES: usize = 200;
/// The rest of a file is left out, so that one call can always index it.
const MAX_FILE_CHUNKS: usize = 30_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chunk {
    #[serde(with = "scope_name")]
    pub scope: Scope,
    pub source: String,
    /// Where its text starts, from 1.
    pub line: u32,
    /// The headings above it, or the name that it declares.
    #[serde(default)]
    pub title: String,
    pub text: String,
    /// What a project's file declares in it. A pack has none, so the store saves them apart.
    #[serde(skip)]
    pub declarations: Vec<Declaration>,
}

impl Chunk {
    /// The line of the declaration that it is titled after, which may lie below comments.
    pub fn own_line(&self) -> u32 {
        match self.declarations.first() {
            Some(first) if self.title.ends_with(&first.name) => first.line,
            _ => self.line,
        }
    }

    /// The part of its source that says what it is about: a file's folders and name.
    pub fn place(&self) -> &str {
        match self.source.starts_with(knowledge::SCHEME) {
            true => "",
            false => self
                .source
                .rsplit_once('.')
                .map_or(&self.source, |(place, _)| place),
        }
    }

    /// What is embedded. The path is no part of it, so a file that moves keeps its vectors. Nor
    /// are fenced blocks: models of English read code as noise, and its words are matched anyway.
    pub fn gist(&self) -> String {
        let lines = outline::lines(&self.text).into_iter();
        let prose = lines.filter(|(kind, _)| {
            !matches!(kind, Line::FenceOpen(_) | Line::Code | Line::FenceClose)
        });
        let texts: Vec<&str> = prose.map(|(_, text)| text).collect();
        format!("{}\n{}", self.title, texts.join("\n"))
    }
}

/// A run of lines that belong together.
struct Passage<'a> {
    scope: Scope,
    source: &'a str,
    title: &'a str,
    line: u32,
    text: &'a str,
}

impl Passage<'_> {
    /// Cuts at a blank line if it can, else at a line break, else at a space, else anywhere.
    fn cut(self, limit: usize, chunks: &mut Vec<Chunk>) {
        let (mut rest, mut line) = (self.text, self.line);
        while !rest.is_empty() && chunks.len() < MAX_FILE_CHUNKS {
            sno_budget::checkpoint();
            let room = &rest[..rest.floor_char_boundary(limit)];
            let after = |mark: &str| {
                let found = room.rfind(mark).filter(|at| *at > limit / 3);
                found.map(|at| at + mark.len())
            };
            let end = match room.len() < rest.len() {
                true => ["\n\n", "\n", " "].into_iter().find_map(after),
                false => None,
            };
            let piece;
            (piece, rest) = rest.split_at(end.unwrap_or(room.len()));
            let text = piece.trim_start_matches('\n');
            if text.contains(char::is_alphanumeric) {
                chunks.push(Chunk {
                    scope: self.scope,
                    source: self.source.to_owned(),
                    line: line + (piece.len() - text.len()) as u32,
                    title: shortened(self.title).to_owned(),
                    text: text.trim_end().to_owned(),
                    declarations: Vec::new(),
                });
            }
            line += piece.matches('\n').count() as u32;
        }
    }
}

fn shortened(title: &str) -> &str {
    &title[..title.floor_char_boundary(TITLE_BYTES)]
}

/// One chunk for each entry of a file of programs or traces. `source` names it from its name.
pub fn entries(scope: Scope, markdown: &str, source: impl Fn(&str) -> String) -> Vec<Chunk> {
    let mut chunks = Vec::new();
    for entry in knowledge::entries(markdown) {
        let passage = Passage {
            scope,
            source: &source(&entry.name),
            title: &entry.title,
            line: entry.line,
            text: &entry_text(&entry),
        };
        passage.cut(WHOLE_BYTES, &mut chunks);
    }
    chunks
}

pub fn entry_text(entry: &Entry) -> String {
    let mut text = format!("{}\n{}\n", entry.title, entry.prose);
    for block in &entry.blocks {
        let label = match block.kind.as_str() {
            "sno" => "",
            "stdin" => "Input:\n",
            "output" => "Output:\n",
            "broken" => "Broken:\n",
            "mended" => "Mended:\n",
            "error" => {
                text.extend(["Error: ", &block.text]);
                continue;
            }
            _ => continue,
        };
        let fence = if block.text.contains("```") {
            "````\n"
        } else {
            "```\n"
        };
        text.extend([label, fence, &block.text, fence]);
    }
    text
}

/// A whole `SKILL.md`.
pub fn skill(source: &str, markdown: &str) -> Vec<Chunk> {
    let about = ["name", "description"].map(|key| knowledge::front_matter(markdown, key));
    let title = about.map(Option::unwrap_or_default).join(": ");
    whole(Scope::Skills, source, &title, markdown)
}

/// A `.sno` file as one example, whose opening comment is its task.
pub fn example(source: &str, program: &str) -> Vec<Chunk> {
    let comments = program.lines().map_while(|line| line.strip_prefix("--"));
    let task: Vec<&str> = comments.map(|line| line.trim_matches(['-', ' '])).collect();
    whole(Scope::Corpus, source, &task.join(" "), program)
}

fn whole(scope: Scope, source: &str, title: &str, text: &str) -> Vec<Chunk> {
    let mut chunks = Vec::new();
    let passage = Passage {
        scope,
        source,
        title,
        line: 1,
        text: &text.replace("\r\n", "\n"),
    };
    passage.cut(WHOLE_BYTES, &mut chunks);
    chunks
}

/// Writes a scope as its word.
pub mod scope_name {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::Scope;

    pub fn serialize<S: Serializer>(scope: &Scope, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(scope.as_str())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Scope, D::Error> {
        String::deserialize(from)?.parse().map_err(D::Error::custom)
    }
}

#[cfg(test)]
mod tests;
