//! A source file that a command may write back.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};

use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use sno_syntax::{Code, FileId, Origin, SourceFile};

use sno_toolchain::Subject;

use crate::draft::Draft;
use crate::input::{display_name, read_subject};
use crate::language::Status;
use crate::output;

/// After this long, a diff settles for being longer than it need be.
const DIFF_PATIENCE: Duration = Duration::from_secs(2);

/// A file, or standard input, as it was read.
pub struct Opened {
    pub name: String,
    pub subject: Subject,
    pub source: SourceFile,
}

impl Opened {
    pub fn read(path: &Path) -> Result<Opened, ExitCode> {
        let subject = read_subject(path)?;
        let source = SourceFile::decode(FileId(0), Origin::User, &subject.bytes);
        Ok(Opened {
            name: display_name(path),
            subject,
            source,
        })
    }

    /// Whether it came from a pipe, so that a new text goes to standard output.
    pub fn is_stream(&self) -> bool {
        self.subject.path.is_none()
    }

    /// Fails for bytes that are not text, since writing them back would lose them.
    pub fn require_text(&self) -> Status {
        let Some(error) = self.source.decoding_error() else {
            return Ok(());
        };
        let report = sno_syntax::Report::new(&error, &self.source);
        output::print_report(&report, &self.name, Some(&self.source));
        Err(ExitCode::FAILURE)
    }

    /// Stores `text` where the file came from, in the file's own encoding.
    pub fn store(&self, text: &str) -> Status {
        let bytes = self.source.encoding().encode(text);
        let stored = match &self.subject.path {
            None => io::stdout().write_all(&bytes),
            Some(_) if bytes == self.subject.bytes => Ok(()),
            Some(path) => replace(path, &self.subject.bytes, &bytes),
        };
        stored.map_err(|error| {
            let hint = "The file is as it was. Check that it and its folder may be written, and that the disk is not full.";
            output::fail(Code::IoError, format!("Cannot write {}: {error}", self.name), hint)
        })
    }

    /// Stores a mended text, unless this is a dry run, and shows what changes.
    pub fn deliver(&self, text: &str, dry_run: bool) -> Status {
        if !dry_run {
            self.store(text)?;
        }
        if dry_run || !self.is_stream() {
            self.print_diff(text);
        }
        Ok(())
    }

    /// Prints the unified diff from the file to `text`.
    pub fn print_diff(&self, text: &str) {
        let diff = similar::TextDiff::configure()
            .timeout(DIFF_PATIENCE)
            .diff_lines(self.source.text(), text);
        let diff = diff
            .unified_diff()
            .header(&self.name, &self.name)
            .to_string();
        if !io::stdout().is_terminal() {
            return print!("{diff}");
        }
        for line in diff.lines() {
            // A file's own text must not drive the terminal.
            let line = line.replace(|c: char| c.is_control() && c != '\t', "\u{FFFD}");
            match line
                .chars()
                .next()
                .filter(|_| output::wants_colour(&io::stdout()))
            {
                Some('-') => println!("\x1B[31m{line}\x1B[0m"),
                Some('+') => println!("\x1B[32m{line}\x1B[0m"),
                _ => println!("{line}"),
            }
        }
    }
}

/// Replaces the file at the real `path` in one step, if it still holds `old`.
fn replace(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    // Renaming would succeed over a file that the user may not write.
    let metadata = File::options().append(true).open(path)?.metadata()?;
    if metadata.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let draft = Draft::like(path, new, &metadata)?;
    if fs::read(path)? != old {
        return Err(io::Error::other("something else changed it meanwhile"));
    }
    draft.commit()
}
