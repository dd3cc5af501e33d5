//! Files that are tests as a whole, marked near the top with `--@ key` or `//@ key: value`.

use sno_syntax::markers::{self, Key, Marker};
use sno_syntax::{FileId, Origin, SourceFile};

use super::{Failure, Language, Verdict};
use crate::Subject;

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Markers {
    ignore: bool,
    compile_fail: bool,
    check_only: bool,
    run_pass: bool,
    error_patterns: Vec<String>,
    expected_output: Vec<String>,
}

impl Markers {
    /// `None` for a file with no marker. Keys that are not ours are left to other tools.
    pub fn read(bytes: &[u8]) -> Option<Markers> {
        let file = SourceFile::decode(FileId(0), Origin::User, bytes);
        let mut markers = Markers::default();
        for Marker { key, value, .. } in markers::read(file.text()) {
            match key {
                Some(Key::Ignore) => markers.ignore = true,
                Some(Key::CompileFail) => markers.compile_fail = true,
                Some(Key::CheckOnly) => markers.check_only = true,
                Some(Key::RunPass) => markers.run_pass = true,
                Some(Key::ErrorPattern) => markers.error_patterns.push(value.to_owned()),
                Some(Key::ExpectStdout) => markers.expected_output.push(value.to_owned()),
                None => {}
            }
        }
        (markers != Markers::default()).then_some(markers)
    }

    pub fn is_ignored(&self) -> bool {
        self.ignore
    }

    pub fn expects_valid_program(&self) -> bool {
        !self.ignore && !self.compile_fail && self.error_patterns.is_empty()
    }

    pub fn judge(&self, language: &dyn Language, file: &Subject) -> Verdict {
        if self.ignore {
            return Verdict::Skipped;
        }
        if self.expects_valid_program() && !self.check_only {
            return self.judge_run(language, file);
        }
        match language.errors(file) {
            Err(fault) => Failure::of_errors("The compiler gave no verdict", vec![*fault]).into(),
            Ok(errors) if !self.expects_valid_program() => self.judge_errors(errors),
            Ok(None) => Verdict::Passed,
            Ok(Some(errors)) => Verdict::from(Failure {
                reason: "The file does not check".to_owned(),
                stderr: errors,
                ..Failure::default()
            }),
        }
    }

    pub fn judge_errors(&self, errors: Option<String>) -> Verdict {
        let Some(errors) = errors else {
            return Verdict::from(Failure {
                reason: "The file checks, but is marked as one that must not".to_owned(),
                expected: Some("a compile error".to_owned()),
                got: Some("no error".to_owned()),
                ..Failure::default()
            });
        };
        first_missing(&self.error_patterns, &errors).map_or(Verdict::Passed, |pattern| {
            Verdict::from(Failure {
                reason: "The errors do not hold the expected text".to_owned(),
                expected: Some(pattern),
                got: Some(errors.trim_end().to_owned()),
                stderr: errors,
                ..Failure::default()
            })
        })
    }

    fn judge_run(&self, language: &dyn Language, file: &Subject) -> Verdict {
        let run = language.run(file);
        let expected = first_missing(&self.expected_output, &run.stdout);
        let reason = match (run.succeeded, &expected) {
            (true, None) => return Verdict::Passed,
            (true, Some(_)) => "The output does not hold the expected text",
            (false, _) => "The program failed",
        };
        Verdict::from(Failure {
            reason: reason.to_owned(),
            got: expected.as_ref().map(|_| run.stdout.trim_end().to_owned()),
            expected,
            stdout: run.stdout,
            stderr: run.stderr,
            ..Failure::default()
        })
    }
}

fn first_missing(wanted: &[String], text: &str) -> Option<String> {
    wanted.iter().find(|part| !text.contains(*part)).cloned()
}
