//! Formats source text: indentation, spacing, blank lines and the alignment of comments.
//!
//! The writer's tokens, comments and line breaks all stay. Every result is parsed again and
//! compared with the original, so formatting cannot change what a program means. This crate does
//! no I/O and knows nothing of types.

mod indent;
mod lines;
mod spacing;

use std::fmt::Write;
use std::hash::{DefaultHasher, Hasher};

use sno_syntax::{Diagnostic, FileId, Parsed};

use lines::{Document, Written, render};

/// Nothing is moved to line up with text beyond this column, or one long line would widen many.
const MAX_ALIGNED_COLUMN: usize = 200;

/// The formatted text, or the syntax errors that prevent it. The file's line ends are kept. The
/// calling thread needs a stack of [`sno_syntax::STACK_BYTES`].
pub fn format(file: FileId, text: &str) -> Result<String, Vec<Diagnostic>> {
    let parsed = sno_syntax::parse(file, text);
    if !parsed.diagnostics.is_empty() {
        return Err(parsed.diagnostics);
    }
    let expected = structure(&parsed);
    let lexed = sno_syntax::lex(text);
    let document = Document::new(text, &lexed);
    let join = |lines: Vec<Written>| with_line_ends_of(text, render(&lines));

    let formatted = join(
        document
            .sections()
            .flat_map(|section| section.formatted())
            .collect(),
    );
    if structure_of(&formatted) == expected {
        return Ok(formatted);
    }
    // Some declaration leans on its exact columns. It stays as it is, and the rest is formatted.
    let careful = document.sections().flat_map(|section| {
        let (original, formatted) = (section.original(), section.formatted());
        if structure_of(&render(&original)) == structure_of(&render(&formatted)) {
            formatted
        } else {
            original
        }
    });
    let formatted = join(careful.collect());
    Ok(if structure_of(&formatted) == expected {
        formatted
    } else {
        text.to_owned()
    })
}

fn with_line_ends_of(original: &str, formatted: String) -> String {
    let uses_crlf = original
        .split_once('\n')
        .is_some_and(|(first, _)| first.ends_with('\r'));
    let formatted = formatted.replace("\r\n", "\n");
    if uses_crlf {
        formatted.replace('\n', "\r\n")
    } else {
        formatted
    }
}

fn structure_of(text: &str) -> u64 {
    structure(&sno_syntax::parse(FileId::default(), text))
}

/// A fingerprint of a tree and its errors that ignores positions. Leaving out every digit does
/// that. It also leaves out the values of numbers, but formatting copies each token as it is.
fn structure(parsed: &Parsed) -> u64 {
    struct WithoutDigits(DefaultHasher);

    impl Write for WithoutDigits {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            text.split(|c: char| c.is_ascii_digit())
                .for_each(|part| self.0.write(part.as_bytes()));
            Ok(())
        }
    }

    let mut hasher = WithoutDigits(DefaultHasher::new());
    write!(hasher, "{parsed:?}").expect("hashing cannot fail");
    hasher.0.finish()
}
