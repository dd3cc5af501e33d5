//! Positions in source text.

use std::ops::Range;

/// Names one source file among those of a program. The caller hands these out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// A range of bytes in a file's decoded text, with the end excluded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub const fn new(file: FileId, start: u32, end: u32) -> Span {
        Span { file, start, end }
    }

    /// The smallest span that covers both.
    pub fn to(self, other: Span) -> Span {
        Span::new(
            self.file,
            self.start.min(other.start),
            self.end.max(other.end),
        )
    }

    /// The empty span just before this one, where a fix can insert text.
    pub fn before(self) -> Span {
        Span::new(self.file, self.start, self.start)
    }

    /// The empty span just after this one.
    pub fn after(self) -> Span {
        Span::new(self.file, self.end, self.end)
    }

    /// The text between this span and a later one.
    pub fn between(self, later: Span) -> Span {
        Span::new(self.file, self.end, later.start.max(self.end))
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}
