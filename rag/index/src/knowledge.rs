//! The pages that are compiled into the program, and their formats.

use crate::chunk::outline::{self, Line};

/// The start of a built-in page's name.
pub(crate) const SCHEME: &str = "synoema://";

/// The family, the name and the text of each page.
pub(crate) static PAGES: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/pages.rs"));

/// A program with its task, or an error with its repair.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub title: String,
    pub prose: String,
    /// Of its heading, from 1.
    pub line: u32,
    pub blocks: Vec<Block>,
}

/// A fenced block. The fence's first word is its kind, and the rest is its argument.
#[derive(Clone, Debug)]
pub struct Block {
    pub kind: String,
    pub argument: String,
    /// Each line ends in a line feed.
    pub text: String,
}

impl Entry {
    /// The text of the first block of a kind.
    pub fn block(&self, kind: &str) -> Option<&str> {
        let found = self.blocks.iter().find(|block| block.kind == kind);
        found.map(|block| block.text.as_str())
    }
}

/// The entries of a file of `corpus/` or `traces/`.
pub fn entries(markdown: &str) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    for (line, (kind, text)) in (1..).zip(outline::lines(markdown)) {
        if let Line::Heading(2, title) = kind {
            entries.push(Entry {
                name: outline::slug(title),
                title: title.to_owned(),
                prose: String::new(),
                line,
                blocks: Vec::new(),
            });
            continue;
        }
        let Some(entry) = entries.last_mut() else {
            continue;
        };
        match (kind, entry.blocks.last_mut()) {
            (Line::FenceOpen(info), _) => {
                let (kind, argument) = info.split_once(' ').unwrap_or((info, ""));
                entry.blocks.push(Block {
                    kind: kind.to_owned(),
                    argument: argument.trim().to_owned(),
                    text: String::new(),
                });
            }
            (Line::Code, Some(block)) => block.text.extend([text, "\n"]),
            (Line::FenceClose, _) => {}
            _ => entry.prose.extend([text, "\n"]),
        }
    }
    for entry in &mut entries {
        entry.prose = entry.prose.trim().to_owned();
    }
    entries
}

/// The name and the text of each built-in page of `corpus`, `docs`, `skills` or `traces`.
pub fn pages(family: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let of_family = PAGES.iter().filter(move |page| page.0 == family);
    of_family.map(|(_, name, text)| (*name, *text))
}

/// A value from a page's front matter, such as a skill's `description`.
pub fn front_matter<'a>(markdown: &'a str, key: &str) -> Option<&'a str> {
    let lines = outline::lines(markdown).into_iter();
    let mut front = lines.take_while(|(kind, _)| *kind == Line::FrontMatter);
    let value = front.find_map(|(_, text)| text.strip_prefix(key)?.strip_prefix(':'))?;
    Some(value.trim().trim_matches('"'))
}

/// What the `source` of a built-in hit names: a whole page, a skill or one entry.
pub fn read(uri: &str) -> Option<String> {
    let (family, name) = uri.strip_prefix(SCHEME)?.split_once('/')?;
    let name = name.split('#').next()?;
    if matches!(family, "corpus" | "traces") {
        let mut all = pages(family).flat_map(|(_, text)| entries(text));
        let found = all.find(|entry| entry.name == name)?;
        return Some(crate::chunk::entry_text(&found));
    }
    let found = pages(family).find(|(known, _)| *known == name);
    found.map(|(_, text)| text.to_owned())
}
