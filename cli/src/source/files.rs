//! A source file that a command may write back.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use sno_syntax::{Code, FileId, Origin, SourceFile};
use sno_toolchain::Subject;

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
    /// Where a new text goes, if not back to where the old one came from.
    pub output: Option<PathBuf>,
}

impl Opened {
    pub fn read(path: &Path) -> Result<Opened, ExitCode> {
        let subject = read_subject(path)?;
        let source = SourceFile::decode(FileId(0), Origin::User, &subject.bytes);
        Ok(Opened {
            name: display_name(path),
            subject,
            source,
            output: None,
        })
    }

    /// Whether it came from a pipe, so that a new text goes to standard output.
    pub fn is_stream(&self) -> bool {
        self.subject.path.is_none() && self.output.is_none()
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

    /// Fails if a new text would replace a file in another language, which much of a Python or
    /// JavaScript file can pass for.
    pub fn require_ours(&self) -> Status {
        let Some(path) = self.subject.path.as_ref().filter(|_| self.output.is_none()) else {
            return Ok(());
        };
        let first_line = self.source.text().lines().next().unwrap_or_default();
        let is_script = first_line.starts_with("#!")
            && first_line.split(['/', ' ', '\t']).any(|word| word == "sno");
        if is_script || sno_files::is_source(path) {
            return Ok(());
        }
        let name = &self.name;
        let beside = match Path::new(name).with_extension("sno") {
            link if link == Path::new(name) => "NEW.sno".into(),
            beside => beside,
        };
        Err(output::wrong_call(
            Code::BadArgument,
            format!("{name} is not a .sno file, so it is left as it is"),
            format!(
                "Write the Synoema to another file with `sno fix {name} -o {}`. If it is Synoema \
                 already, rename it, or start it with `#!/usr/bin/env -S sno run`.",
                beside.display()
            ),
        ))
    }

    /// Stores `text` in the file's own encoding.
    pub fn store(&self, text: &str) -> Status {
        let bytes = self.source.encoding().encode(text);
        let stored = match (&self.output, &self.subject.path) {
            (Some(output), _) => sno_files::replace(output, &bytes, 0o666),
            (None, None) => io::stdout().write_all(&bytes),
            (None, Some(_)) if bytes == self.subject.bytes => Ok(()),
            (None, Some(path)) => {
                self.require_ours()?;
                sno_files::replace_if_unchanged(path, &self.subject.bytes, &bytes)
            }
        };
        stored.map_err(|error| {
            let name = self.output.as_deref().map_or(self.name.clone(), display_name);
            let hint = "Nothing is lost. Check that the file may be written, and that the disk is not full.";
            output::fail(Code::IoError, format!("Cannot write {name}: {error}"), hint)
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
        print_diff(&self.name, self.source.text(), text);
    }
}

pub fn print_diff(name: &str, old: &str, new: &str) {
    let diff = similar::TextDiff::configure()
        .timeout(DIFF_PATIENCE)
        .diff_lines(old, new);
    let diff = diff.unified_diff().header(name, name).to_string();
    let diff = for_terminal(&diff);
    if !output::wants_colour(&io::stdout()) {
        return print!("{diff}");
    }
    for line in diff.lines() {
        match line.chars().next() {
            Some('-') => println!("\x1B[31m{line}\x1B[0m"),
            Some('+') => println!("\x1B[32m{line}\x1B[0m"),
            _ => println!("{line}"),
        }
    }
}

/// A file's own text must not drive the terminal, if that is where it is printed.
pub fn for_terminal(text: &str) -> String {
    if !io::stdout().is_terminal() {
        return text.to_owned();
    }
    let harmless = |line: &str| line.replace(|c: char| c.is_control() && c != '\t', "\u{FFFD}");
    text.lines().map(|line| harmless(line) + "\n").collect()
}
