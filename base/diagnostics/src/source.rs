//! Source files: decoding their bytes, and finding lines and columns.

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use sno_text::{BOM, Decoded, Encoding, Invalid};

use crate::{FileId, Location, Span};

/// Where a file came from. It reads `user`, `import:<path>` or `prelude`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Origin {
    #[default]
    User,
    Import(String),
    Prelude,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Origin::User => f.write_str("user"),
            Origin::Import(path) => write!(f, "import:{path}"),
            Origin::Prelude => f.write_str("prelude"),
        }
    }
}

impl From<Origin> for String {
    fn from(origin: Origin) -> String {
        origin.to_string()
    }
}

impl TryFrom<String> for Origin {
    type Error = String;

    fn try_from(text: String) -> Result<Origin, String> {
        match (text.as_str(), text.strip_prefix("import:")) {
            ("user", _) => Ok(Origin::User),
            ("prelude", _) => Ok(Origin::Prelude),
            (_, Some(path)) => Ok(Origin::Import(path.to_owned())),
            _ => Err(format!("`{text}` is not user, prelude or import:<path>")),
        }
    }
}

/// The decoded text of one file. Line ends stay as they were written. A clone shares the text.
#[derive(Clone, Debug)]
pub struct SourceFile {
    pub id: FileId,
    pub origin: Origin,
    text: Arc<str>,
    encoding: Encoding,
    invalid: Option<Invalid>,
    line_starts: OnceLock<Arc<[u32]>>,
}

impl SourceFile {
    /// Wraps text that is already decoded, dropping a byte order mark.
    pub fn new(id: FileId, origin: Origin, text: impl Into<String>) -> SourceFile {
        let mut text = text.into();
        let mut encoding = Encoding::Utf8;
        if text.starts_with(BOM) {
            text.remove(0);
            encoding = Encoding::Utf8Bom;
        }
        SourceFile {
            id,
            origin,
            text: text.into(),
            encoding,
            invalid: None,
            line_starts: OnceLock::new(),
        }
    }

    /// Decodes UTF-8, or UTF-16 with a byte order mark. Invalid bytes become U+FFFD, and
    /// [`SourceFile::decoding_error`] names the first.
    pub fn decode(id: FileId, origin: Origin, bytes: &[u8]) -> SourceFile {
        let encoding = Encoding::by_bom(bytes);
        let Decoded { text, invalid } = encoding.decode(bytes);
        SourceFile {
            id,
            origin,
            text: text.into(),
            encoding,
            invalid,
            line_starts: OnceLock::new(),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The text under `span`, or nothing if the span is not in this text.
    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    /// The error for a file whose bytes were not valid text.
    pub fn decoding_error(&self) -> Option<crate::Diagnostic> {
        let Invalid { offset, value } = self.invalid?;
        let end = offset + char::REPLACEMENT_CHARACTER.len_utf8();
        let message = match self.encoding {
            Encoding::Utf8 | Encoding::Utf8Bom => format!("Invalid UTF-8: byte 0x{value:02X}"),
            _ => format!("Invalid UTF-16: unit 0x{value:04X}"),
        };
        Some(crate::Diagnostic::error(
            crate::Code::UnexpectedChar,
            Span::new(self.id, offset as u32, end as u32),
            message,
            "Save the file as UTF-8. It is damaged or in another encoding, such as Windows-1252.",
        ))
    }

    /// The line and column of a byte offset, both from 1, with columns in characters.
    pub fn line_col(&self, offset: u32) -> (u32, u32) {
        let offset = self.text.floor_char_boundary(offset as usize);
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start as usize <= offset);
        let column = self.text[starts[line - 1] as usize..offset].chars().count() + 1;
        (line as u32, column as u32)
    }

    /// The byte offset of a line and column. Positions beyond a line or the text give its end.
    pub fn offset(&self, line: u32, col: u32) -> u32 {
        let Some(&start) = self.line_starts().get(line.saturating_sub(1) as usize) else {
            return self.text.len() as u32;
        };
        let text = self.line(line.max(1));
        let mut rest = text.chars();
        if let Some(last_before) = (col as usize).checked_sub(2) {
            rest.nth(last_before);
        }
        start + (text.len() - rest.as_str().len()) as u32
    }

    pub fn locate(&self, span: Span) -> Location {
        let (line, col) = self.line_col(span.start);
        let (end_line, end_col) = self.line_col(span.end);
        Location {
            line,
            col,
            end_line,
            end_col,
        }
    }

    /// The text of a line, counted from 1, without its line end. Empty if there is no such line.
    pub fn line(&self, line: u32) -> &str {
        let start_of = |index: u32| {
            self.line_starts()
                .get(index as usize)
                .map(|&start| start as usize)
        };
        let Some(start) = line.checked_sub(1).and_then(start_of) else {
            return "";
        };
        self.text[start..start_of(line).unwrap_or(self.text.len())].trim_end_matches(['\n', '\r'])
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line = |&at: &usize| {
                bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
            };
            let later = (0..bytes.len()).filter(ends_line).map(|at| at as u32 + 1);
            std::iter::once(0).chain(later).collect()
        })
    }
}
