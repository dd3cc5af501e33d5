//! Lines and columns as an editor counts them, and the byte offsets that they stand for.

use std::cell::Cell;

use serde::{Deserialize, Deserializer, Serialize};
use sno_syntax::Span;

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PositionEncoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

impl PositionEncoding {
    pub const ALL: [PositionEncoding; 3] = [Self::Utf8, Self::Utf16, Self::Utf32];

    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
            Self::Utf32 => "utf-32",
        }
    }

    fn width_of(self, character: char) -> u32 {
        match self {
            Self::Utf8 => character.len_utf8() as u32,
            Self::Utf16 => character.len_utf16() as u32,
            Self::Utf32 => 1,
        }
    }

    pub fn width(self, text: &str) -> u32 {
        if text.is_ascii() {
            return text.len() as u32;
        }
        text.chars().map(|it| self.width_of(it)).sum()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    #[serde(deserialize_with = "saturated")]
    pub line: u32,
    #[serde(deserialize_with = "saturated")]
    pub character: u32,
}

/// For "the end", some clients send the greatest number that JavaScript has.
fn saturated<'de, D: Deserializer<'de>>(number: D) -> Result<u32, D::Error> {
    f64::deserialize(number).map(|number| number as u32)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

/// One text's lines, which end in LF, CRLF or a lone CR.
pub struct Lines<'t> {
    text: &'t str,
    starts: Vec<usize>,
    encoding: PositionEncoding,
    /// The columns before the text's first character.
    margin: u32,
    /// The last offset that was asked for and its column, so that a long line is counted once.
    latest: Cell<(usize, u32)>,
}

impl<'t> Lines<'t> {
    pub fn new(text: &'t str, encoding: PositionEncoding) -> Lines<'t> {
        let bytes = text.as_bytes();
        let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes);
        let ends = breaks.filter(|&at| !bytes[at..].starts_with(b"\r\n"));
        Lines {
            text,
            starts: std::iter::once(0).chain(ends.map(|at| at + 1)).collect(),
            encoding,
            margin: 0,
            latest: Cell::default(),
        }
    }

    /// For a text that lacks the byte order mark with which the editor's starts.
    pub fn after_bom(self) -> Lines<'t> {
        let margin = self.encoding.width(sno_text::BOM);
        Lines {
            margin,
            latest: Cell::new((0, margin)),
            ..self
        }
    }

    fn margin_of(&self, line: usize) -> u32 {
        if line == 0 { self.margin } else { 0 }
    }

    /// A position beyond its line or the text gives the end. One inside a character gives its start.
    pub fn offset(&self, position: Position) -> u32 {
        let line = position.line as usize;
        let Some(&start) = self.starts.get(line) else {
            return self.text.len() as u32;
        };
        let mut columns = position.character.saturating_sub(self.margin_of(line));
        let mut offset = start;
        for character in self.text[start..].chars() {
            let width = self.encoding.width_of(character);
            if width > columns || matches!(character, '\n' | '\r') {
                break;
            }
            columns -= width;
            offset += character.len_utf8();
        }
        offset as u32
    }

    /// The offsets of a range, whichever way round it is.
    pub fn offsets(&self, range: Range) -> std::ops::Range<u32> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    pub fn position(&self, offset: u32) -> Position {
        sno_budget::checkpoint();
        let mut offset = self.text.floor_char_boundary(offset as usize);
        // No position lies inside a line end.
        if self.text[..offset].ends_with('\r') && self.text[offset..].starts_with('\n') {
            offset -= 1;
        }
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let (mut from, mut column) = self.latest.get();
        if !(self.starts[line]..=offset).contains(&from) {
            (from, column) = (self.starts[line], self.margin_of(line));
        }
        let character = column + self.encoding.width(&self.text[from..offset]);
        self.latest.set((offset, character));
        Position {
            line: line as u32,
            character,
        }
    }

    pub fn range(&self, span: Span) -> Range {
        Range {
            start: self.position(span.start),
            end: self.position(span.end),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_offset_comes_back_from_its_position() {
        let text = "a😀é\r\n\r漢b\n\n😀";
        for encoding in PositionEncoding::ALL {
            for lines in [
                Lines::new(text, encoding),
                Lines::new(text, encoding).after_bom(),
            ] {
                let offsets = (0..=text.len()).filter(|&at| text.is_char_boundary(at));
                for offset in offsets.clone().chain(offsets.rev()) {
                    let is_in_crlf = text[..offset].ends_with("é\r");
                    let expected = (offset - usize::from(is_in_crlf)) as u32;
                    assert_eq!(lines.offset(lines.position(offset as u32)), expected);
                }
            }
        }
    }

    #[test]
    fn a_position_that_is_not_there_gives_the_one_before_it() {
        let lines = Lines::new("a😀b\r\nc", PositionEncoding::Utf16);
        let offset = |line, character| lines.offset(Position { line, character });
        assert_eq!([offset(0, 2), offset(0, 3), offset(0, 99)], [1, 5, 6]);
        assert_eq!([offset(1, 0), offset(1, 9), offset(7, 0)], [8, 9, 9]);
    }
}
