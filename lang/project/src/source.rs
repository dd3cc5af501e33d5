//! The text of one file, and what is worked out from it on first use.

use std::path::Path;
use std::sync::OnceLock;

use sno_files::TextKind;
use sno_syntax::{FileId, Origin, SourceFile};

use crate::outline::{Dialect, Outline, count_tests};

/// A larger file is searched, and not parsed.
const MAX_PARSED_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    Synoema,
    /// `Cargo.toml` or `sno.toml`.
    Manifest,
    /// Another language whose declarations are read.
    Foreign(&'static Dialect),
    /// Code that is searched but not parsed.
    OtherCode,
    Prose,
}

impl Language {
    /// Whatever is not known by its name counts as other code.
    pub fn of(path: &Path) -> Language {
        if let Some(dialect) = Dialect::of(path) {
            return Language::Foreign(dialect);
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
        match (&*name, ending.to_ascii_lowercase().as_str()) {
            ("Cargo.toml" | "sno.toml", _) => Language::Manifest,
            (_, "rs") => Language::Rust,
            (_, "sno") => Language::Synoema,
            _ if sno_files::is_prose(path) => Language::Prose,
            _ => Language::OtherCode,
        }
    }

    /// For the index, which holds larger files than it parses.
    pub(crate) fn of_indexed(path: &Path, size: usize) -> Language {
        match Language::of(path) {
            Language::Prose => Language::Prose,
            _ if size > MAX_PARSED_BYTES => Language::OtherCode,
            language => language,
        }
    }
}

pub struct IndexedFile {
    pub language: Language,
    pub kind: TextKind,
    file: SourceFile,
    line_starts: Vec<u32>,
    /// Whether its bytes were not Unicode.
    pub(crate) is_legacy: bool,
    outline: OnceLock<Outline>,
    folded: OnceLock<String>,
    tests: OnceLock<usize>,
}

impl IndexedFile {
    /// `None` for a file that is not text. A Synoema source is decoded as the compiler does it.
    pub fn decode(path: &Path, language: Language, bytes: &[u8]) -> Option<IndexedFile> {
        let (id, origin) = (FileId::default(), Origin::User);
        let file = match language {
            Language::Synoema => SourceFile::decode(id, origin, bytes),
            _ => SourceFile::new(id, origin, sno_text::decode_legacy(bytes)),
        };
        let text = file.text().as_bytes();
        if text.contains(&0) {
            return None;
        }
        let ends =
            memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n"));
        let starts = std::iter::once(0).chain(ends.map(|at| at + 1));
        let starts = starts.filter(|&at| at < text.len()).map(|at| at as u32);
        Some(IndexedFile {
            language,
            kind: TextKind::of_text(path, file.text()),
            line_starts: starts.collect(),
            is_legacy: sno_text::is_legacy(bytes),
            file,
            outline: OnceLock::new(),
            folded: OnceLock::new(),
            tests: OnceLock::new(),
        })
    }

    /// Whether this is what the same bytes would give again.
    pub(crate) fn reads_as(&self, other: &IndexedFile) -> bool {
        self.text() == other.text() && self.is_legacy == other.is_legacy
    }

    pub fn text(&self) -> &str {
        self.file.text()
    }

    pub fn line_count(&self) -> u32 {
        self.line_starts.len() as u32
    }

    /// The line, from 1, that holds a byte.
    pub(crate) fn line_at(&self, offset: usize) -> u32 {
        let starts = &self.line_starts;
        starts.partition_point(|&start| start as usize <= offset) as u32
    }

    /// Where a line lies, with its line end. Empty if there is no such line.
    pub(crate) fn line_range(&self, line: u32) -> std::ops::Range<usize> {
        let start_of = |line: u32| {
            let start = self.line_starts.get((line as usize).wrapping_sub(1));
            start.map_or(self.text().len(), |&start| start as usize)
        };
        let start = start_of(line);
        start..start_of(line.saturating_add(1)).max(start)
    }

    pub(crate) fn line(&self, line: u32) -> &str {
        sno_budget::checkpoint();
        self.text()[self.line_range(line)].trim_end_matches(['\n', '\r'])
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = &str> + Clone {
        (1..=self.line_count()).map(|line| self.line(line))
    }

    pub(crate) fn outline(&self) -> &Outline {
        sno_budget::checkpoint();
        self.outline.get_or_init(|| Outline::of(self))
    }

    pub(crate) fn test_count(&self) -> usize {
        match self.language {
            Language::Foreign(_) => *self.tests.get_or_init(|| count_tests(self)),
            _ => self.outline().tests,
        }
    }

    /// The text in lower case, with every byte where it was.
    pub(crate) fn folded(&self) -> &str {
        sno_budget::checkpoint();
        self.folded.get_or_init(|| fold(self.text()))
    }
}

pub(crate) fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let lower = |c: char| {
        let lower = c.to_lowercase().next();
        lower.filter(|lower| lower.len_utf8() == c.len_utf8())
    };
    text.chars().map(|c| lower(c).unwrap_or(c)).collect()
}

/// At most `max_bytes` of a text, with `…` where it was cut, and no control character but tab.
pub(crate) fn clip(text: &str, max_bytes: usize) -> String {
    let kept = &text[..text.floor_char_boundary(max_bytes)];
    let mark = if kept.len() < text.len() { "…" } else { "" };
    kept.replace(|c: char| c.is_control() && c != '\t', " ") + mark
}

/// A text on one line, with single spaces, clipped.
pub(crate) fn one_line(text: &str, max_bytes: usize) -> String {
    let words: Vec<&str> = text.split_whitespace().take(max_bytes).collect();
    clip(&words.join(" "), max_bytes)
}
