//! Finds and runs tests: doctests, `test` declarations, and whole files with `--@` markers.
//!
//! Finding files, markers, filtering and the report are the same for every [`Language`].

mod discover;
mod doctest_errors;
mod many_files;
mod markers;
mod property;
mod sides;
mod synoema;

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use sno_budget::Budget;
use sno_syntax::{Report, STACK_BYTES};

use crate::{Subject, cores};
pub use discover::{Filter, find_files, unlisted_folder};
pub use doctest_errors::reports_with_doctests;
pub use many_files::{Finding, ManyFiles, Marked};
use markers::Markers;
pub use synoema::{DEFAULT_SEED, Synoema};

/// A case holds its checked program, so only so many files' cases exist at a time.
const FILES_AT_ONCE: usize = 32;

/// A file that may hold tests.
pub struct TestFile {
    /// Its path, as the report shows it.
    pub name: String,
    /// Its contents, or why they cannot be read.
    pub subject: Result<Subject, Report>,
}

/// What running a whole file came to.
pub struct Execution {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

/// One test, ready to run.
pub struct Case<'a> {
    pub name: String,
    pub line: Option<u32>,
    pub run: Box<dyn Fn() -> Verdict + Send + Sync + 'a>,
}

/// The compiler whose files are tested.
pub trait Language: Sync {
    /// The text of the file's errors, or `None` when it checks. It fails if the compiler itself does.
    fn errors(&self, file: &Subject) -> Result<Option<String>, Box<Report>>;

    fn run(&self, file: &Subject) -> Execution;

    /// The tests written inside a file, for a language that has such.
    fn declared_tests<'a>(&'a self, _name: &str, _file: &Subject, _: &Filter) -> Vec<Case<'a>> {
        Vec::new()
    }

    /// The file's markers that look like slips for ours, for a language with no others of its own.
    fn misspelt_markers(&self, _file: &Subject) -> Vec<Report> {
        Vec::new()
    }

    fn is_cancelled(&self) -> bool;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Skipped,
    Failed(Box<Failure>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Failure {
    /// One sentence on what went wrong.
    pub reason: String,
    pub expected: Option<String>,
    pub got: Option<String>,
    /// A property's smallest failing inputs, by name.
    pub inputs: Vec<(String, String)>,
    pub stdout: String,
    pub stderr: String,
    pub errors: Vec<Report>,
}

impl From<Failure> for Verdict {
    fn from(failure: Failure) -> Verdict {
        Verdict::Failed(Box::new(failure))
    }
}

impl Failure {
    fn of_errors(reason: &str, errors: Vec<Report>) -> Failure {
        Failure {
            reason: reason.to_owned(),
            stderr: error_lines(&errors),
            errors,
            ..Failure::default()
        }
    }
}

#[derive(Clone, Debug)]
pub struct TestResult {
    pub name: String,
    pub file: String,
    pub line: Option<u32>,
    pub verdict: Verdict,
}

#[derive(Clone, Debug)]
pub struct Summary {
    /// In the order of the files and of the tests in them.
    pub results: Vec<TestResult>,
    pub duration: Duration,
}

impl Summary {
    pub fn count(&self, verdict: &Verdict) -> usize {
        let results = self.results.iter();
        results.filter(|result| result.verdict == *verdict).count()
    }

    pub fn failures(&self) -> impl Iterator<Item = (&TestResult, &Failure)> {
        self.results
            .iter()
            .filter_map(|result| match &result.verdict {
                Verdict::Failed(failure) => Some((result, &**failure)),
                _ => None,
            })
    }
}

/// Runs the tests that `filter` lets through, on all cores. After each, `progress` is told how
/// many are done and how many there are, counting one for each file that is yet to be read.
pub fn run_tests(
    language: &dyn Language,
    files: &[TestFile],
    filter: &Filter,
    progress: &(dyn Fn(usize, usize, &TestResult) + Sync),
) -> Summary {
    let started = Instant::now();
    let (mut results, mut unread) = (Vec::new(), files.len());
    for batch in files.chunks(FILES_AT_ONCE) {
        let found = in_parallel(batch, language, |file| cases_of(language, file, filter));
        let cases: Vec<(&TestFile, Case)> = found.into_iter().flatten().collect();
        unread -= batch.len();
        let total = results.len() + cases.len() + unread;
        let done = std::sync::Mutex::new(results.len());
        results.extend(in_parallel(&cases, language, |(file, case)| {
            let result = TestResult {
                name: case.name.clone(),
                file: file.name.clone(),
                line: case.line,
                verdict: (case.run)(),
            };
            let mut done = crate::lock(&done);
            *done += 1;
            progress(*done, total, &result);
            result
        }));
    }
    Summary {
        results,
        duration: started.elapsed(),
    }
}

fn cases_of<'a>(
    language: &'a dyn Language,
    file: &'a TestFile,
    filter: &Filter,
) -> Vec<(&'a TestFile, Case<'a>)> {
    let whole_file = |run: Box<dyn Fn() -> Verdict + Send + Sync + 'a>| {
        filter.admits_file(&file.name).then(|| Case {
            name: file.name.clone(),
            line: None,
            run,
        })
    };
    let mut cases = Vec::new();
    match &file.subject {
        Err(error) => cases.extend(whole_file(Box::new(|| {
            Failure::of_errors("The file cannot be read", vec![error.clone()]).into()
        }))),
        Ok(subject) => {
            let markers = Markers::read(&subject.bytes);
            let has_own_tests = markers.as_ref().is_none_or(Markers::expects_valid_program);
            let misspelt = language.misspelt_markers(subject);
            // The test that was meant would be left out, or would pass with a wrong output.
            if !misspelt.is_empty() && !markers.as_ref().is_some_and(Markers::is_ignored) {
                let failure = Failure::of_errors("A test marker is misspelt", misspelt);
                cases.extend(whole_file(Box::new(move || failure.clone().into())));
            } else if let Some(markers) = markers {
                cases.extend(whole_file(Box::new(move || {
                    markers.judge(language, subject)
                })));
            }
            if has_own_tests {
                cases.extend(language.declared_tests(&file.name, subject, filter));
            }
        }
    }
    cases.into_iter().map(|case| (file, case)).collect()
}

/// Maps in order. The calling thread works too, so this goes on even if no thread can be started.
fn in_parallel<'a, T: Sync, R: Send>(
    items: &'a [T],
    language: &dyn Language,
    work: impl Fn(&'a T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let indices = indices.take_while(|&at| at < items.len() && !language.is_cancelled());
        indices.map(|at| (at, work(&items[at]))).collect::<Vec<_>>()
    };
    let mut results = std::thread::scope(|scope| {
        let start = |_| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            let budget = Budget::current();
            thread
                .spawn_scoped(scope, move || budget.enforce(take_turns))
                .ok()
        };
        let threads = cores().max(2).min(items.len());
        let others: Vec<_> = (1..threads).filter_map(start).collect();
        let mut results = take_turns();
        for other in others {
            let theirs = other.join();
            results.extend(theirs.unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}

/// The message and the hint for a run that found nothing to run.
pub fn no_tests(path: &Path, filter: Option<&str>, extension: &str) -> (String, &'static str) {
    let path = path.display();
    match filter {
        Some(filter) => (
            format!("No tests found in {path} that match `{filter}`"),
            "The filter is a substring or a glob, tried on each test's name and on its file's path.",
        ),
        None if extension == "sno" => (
            format!("No tests found in {path}"),
            "Write one as `test \"adds\" = 1 + 1 == 2`, or as `--- example: double 2 == 4` above \
             a definition.",
        ),
        None => (
            format!("No tests found in {path}"),
            "Mark a file as a test in its first 20 lines, as with `//@ run-pass`.",
        ),
    }
}

/// Errors as plain text, one a line, as in `3:8: error[type_mismatch]: Type mismatch: ...`.
pub fn error_lines(errors: &[Report]) -> String {
    let line = |error: &Report| {
        let file = match &error.source_origin {
            sno_syntax::Origin::Import(path) => format!("{path}:"),
            _ => String::new(),
        };
        let place = error.span.map(|at| format!("{}:{}: ", at.line, at.col));
        let (place, code, message) = (place.unwrap_or_default(), error.code_name(), &error.message);
        let severity = if error.is_error() { "error" } else { "warning" };
        format!("{file}{place}{severity}[{code}]: {message}\n")
    };
    errors.iter().map(line).collect()
}
