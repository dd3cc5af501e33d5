//! One file's text with its index, and places in it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sno_syntax::{FileId, Location, Origin, SourceFile, Span};
use sno_types::Source;

use crate::index::Index;

/// How a caller names a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Address {
    /// A real path. With unsaved text, no file need be there.
    File(PathBuf),
    /// A file of the library, by its name in [`sno_std::SOURCES`].
    Library(&'static str),
}

pub struct Document {
    pub address: Address,
    /// For a reader: the path from the root, `sno-csv@1.0.0/lib.sno` or `<library>/lists.sno`.
    pub name: String,
    /// The installed package that holds it.
    pub package: Option<String>,
    pub source: SourceFile,
    pub(crate) index: Index,
}

impl Document {
    pub(crate) fn loaded(source: &Source) -> Document {
        Document {
            address: Address::File(source.identity.clone().into()),
            name: source.name.clone(),
            package: source.package.clone(),
            source: source.decoded_file().clone(),
            index: Index::of(source.decoded_file().text()),
        }
    }

    pub(crate) fn of_library(file: &sno_std::LibraryFile) -> Document {
        Document {
            address: Address::Library(file.name),
            name: format!("<library>/{}.sno", file.name),
            package: None,
            source: SourceFile::new(FileId::default(), Origin::Prelude, file.text),
            index: Index::of(file.text),
        }
    }

    /// The same file, with another text in the same encoding.
    pub(crate) fn with_text(&self, text: &str) -> Document {
        let bytes = self.source.encoding().encode(text);
        let source = SourceFile::decode(FileId::default(), Origin::User, &bytes);
        Document {
            address: self.address.clone(),
            name: self.name.clone(),
            package: self.package.clone(),
            index: Index::of(source.text()),
            source,
        }
    }

    pub(crate) fn is_as(&self, loaded: &Source) -> bool {
        let (ours, theirs) = (&self.source, loaded.decoded_file());
        let is_same = std::ptr::eq(ours.text(), theirs.text()) || ours.text() == theirs.text();
        is_same
            && ours.encoding() == theirs.encoding()
            && ours.decoding_error().is_some() == theirs.decoding_error().is_some()
            && (&self.name, &self.package) == (&loaded.name, &loaded.package)
    }

    /// `None` in the library.
    pub fn path(&self) -> Option<&Path> {
        match &self.address {
            Address::File(path) => Some(path),
            Address::Library(_) => None,
        }
    }

    pub fn text(&self) -> &str {
        self.source.text()
    }

    pub fn slice(&self, span: Span) -> &str {
        self.source.slice(span)
    }

    /// The text as it is stored, unless it had bytes that are not text.
    pub(crate) fn bytes(&self) -> Vec<u8> {
        self.source.encoding().encode(self.text())
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

#[derive(Clone, Debug)]
pub struct Place {
    pub document: Arc<Document>,
    pub span: Span,
}

impl Place {
    pub fn location(&self) -> Location {
        self.document.source.locate(self.span)
    }

    pub fn text(&self) -> &str {
        self.document.slice(self.span)
    }
}

/// As in `shapes.sno:3:1`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, col) = self.document.source.line_col(self.span.start);
        write!(f, "{}:{line}:{col}", self.document.name)
    }
}
