//! The tests of a `.sno` file.

use std::time::Duration;

use sno_budget::Budget;
use sno_exec::Draws;
use sno_syntax::{FileId, Origin, Report, Severity, SourceFile};
use sno_types::{DefId, Mode, Options, Test, TestKind};

use super::property::{self, Trial};
use super::{Case, Execution, Failure, Filter, Language, Verdict, error_lines, sides};
use crate::run::Detail;
use crate::{Job, Program, Run, RunResult, Subject, Toolchain, Watch, Workspace, stopped_report};

/// Properties draw the same inputs on every run, unless a seed is given.
pub const DEFAULT_SEED: u64 = 1;

/// The label of a note that `testing.sno` makes. A label without parentheses names an input.
const DISCARDED: &str = "(discarded)";

pub struct Synoema<'a> {
    pub toolchain: &'a Toolchain,
    pub workspace: Workspace,
    /// What each test is given. Its limits hold for each test on its own.
    pub job: Job,
    pub seed: u64,
    pub watch: &'a dyn Watch,
}

/// Passes on cancellation, but not the seconds of each single test.
impl Watch for Synoema<'_> {
    fn is_cancelled(&self) -> bool {
        self.watch.is_cancelled()
    }

    fn client(&self) -> u64 {
        self.watch.client()
    }
}

impl Language for Synoema<'_> {
    fn errors(&self, file: &Subject) -> Result<Option<String>, Box<Report>> {
        let program = self.check(file, Mode::Program.into())?;
        let errors = program.error_reports();
        if errors.is_empty() {
            return Ok(None);
        }
        Ok(Some(error_lines(&errors)))
    }

    fn run(&self, file: &Subject) -> Execution {
        let outcome = self.budget().run(|| {
            let program = self.workspace.check(file, Mode::Program);
            self.toolchain.run(&program, &self.job.clone().into(), self)
        });
        let outcome = outcome
            .unwrap_or_else(|exceeded| RunResult::not_started(vec![stopped_report(exceeded)]));
        let gave_err = Vec::from_iter(outcome.err_report());
        Execution {
            succeeded: outcome.result.is_ok() && gave_err.is_empty(),
            stdout: outcome.stdout(),
            stderr: outcome.stderr + &error_lines(&outcome.result.err().unwrap_or(gave_err)),
        }
    }

    fn misspelt_markers(&self, file: &Subject) -> Vec<Report> {
        let source = SourceFile::decode(FileId(0), Origin::User, &file.bytes);
        let as_error = |warning| Report {
            severity: Severity::Error,
            ..Report::new(warning, &source)
        };
        let warnings = sno_types::misspelt_markers(&source);
        warnings.iter().map(as_error).collect()
    }

    fn declared_tests<'a>(&'a self, name: &str, file: &Subject, filter: &Filter) -> Vec<Case<'a>> {
        let options = Options {
            mode: Mode::Program,
            tests: true,
        };
        let takes_all = filter.admits_file(name);
        let failing = |reason, errors| {
            let source = SourceFile::decode(FileId::default(), Origin::User, &file.bytes);
            let is_wanted = test_lines(source.text()).any(|line| {
                let name = line.split('"').nth(1).unwrap_or(line);
                takes_all || filter.admits(name)
            });
            let failure = Failure::of_errors(reason, errors);
            let case = Case {
                name: name.to_owned(),
                line: None,
                run: Box::new(move || failure.clone().into()),
            };
            is_wanted.then_some(case).into_iter().collect()
        };
        let program = match self.check(file, options) {
            Ok(program) => program,
            Err(stop) => return failing("The compiler gave no verdict", vec![*stop]),
        };
        if !program.is_valid() {
            return failing("The file does not check", program.error_reports());
        }
        let tests = program.tests.iter();
        let wanted = tests.filter(|test| takes_all || filter.admits(&test.name));
        wanted.map(|test| self.case(&program, test)).collect()
    }

    fn is_cancelled(&self) -> bool {
        self.watch.is_cancelled()
    }
}

/// The lines that start a test. They are found in the text, since a syntax error can hide a test
/// from the parser, and a broken file with tests must fail.
fn test_lines(text: &str) -> impl Iterator<Item = &str> {
    let starts = ["test \"", "--- example:", "--- >"];
    let lines = text.lines().map(str::trim_start);
    lines.filter(move |line| starts.iter().any(|start| line.starts_with(start)))
}

impl Synoema<'_> {
    /// Unless the caller has one deadline for everything, each check and each run has its own.
    fn budget(&self) -> Budget {
        let budget = Budget::current();
        match (budget.time_left(), self.job.limits.time) {
            (None, Some(time)) => budget.lasting(time.max(self.toolchain.default_timeout())),
            _ => budget,
        }
    }

    fn check(&self, file: &Subject, options: Options) -> Result<Program, Box<Report>> {
        let check = || self.workspace.check(file, options);
        let checked = self.budget().run(check);
        checked.map_err(|exceeded| stopped_report(exceeded).into())
    }

    fn case(&self, program: &Program, test: &Test) -> Case<'_> {
        let (line, _) = program.sources.entry().line_col(test.span.start);
        let (program, test) = (program.clone(), test.clone());
        Case {
            name: match test.kind {
                TestKind::Doctest => format!("{} (doctest, line {line})", test.name),
                _ => test.name.clone(),
            },
            line: Some(line),
            run: Box::new(move || self.judge(&program, &test)),
        }
    }

    fn judge(&self, program: &Program, test: &Test) -> Verdict {
        let entry = match &test.entry {
            Ok(entry) => *entry,
            Err(errors) => {
                let errors = errors.iter().map(|error| program.sources.report(error));
                return Failure::of_errors("The test does not check", errors.collect()).into();
            }
        };
        let attempt = |draws, detail| trial(self.run_entry(program, entry, draws, detail), test);
        if test.kind == TestKind::Property {
            let time = self.job.limits.time.unwrap_or(Duration::MAX);
            return property::test(self.seed, time, &attempt);
        }
        match attempt(Draws::default(), Detail::Traced) {
            Trial::Failed { failure, .. } => Verdict::Failed(failure),
            Trial::Passed | Trial::Discarded => Verdict::Passed,
        }
    }

    fn run_entry(
        &self,
        program: &Program,
        entry: DefId,
        draws: Draws,
        detail: Detail,
    ) -> RunResult {
        let run = Run::from(Job {
            draws,
            ..self.job.clone()
        });
        self.budget()
            .enforce(|| self.toolchain.run_entry(program, entry, &run, detail, self))
    }
}

fn trial(outcome: RunResult, test: &Test) -> Trial {
    let is_discarded = outcome.notes.iter().any(|note| note.label == DISCARDED);
    let expected = test.expected.as_deref().unwrap_or("true");
    let mut failure = match outcome.result {
        Ok(_) if outcome.exit_status.is_some() => Failure {
            reason: "The test called `exit`, and so gave no value".to_owned(),
            ..Failure::default()
        },
        Ok(_) if is_discarded => return Trial::Discarded,
        Ok(value) if value.trim() == expected.trim() => return Trial::Passed,
        Ok(value) if test.expected.is_some() => sides::of_example(&value, expected),
        Ok(_) => sides::of_claim(&outcome.notes),
        Err(errors) => Failure::of_errors("The test stopped with an error", errors),
    };
    let notes = outcome.notes.into_iter();
    let inputs = notes.filter(|note| !note.label.starts_with('('));
    failure.inputs = inputs.map(|note| (note.label, note.text)).collect();
    failure.stdout = outcome.printed + &outcome.stderr;
    Trial::Failed {
        failure: Box::new(failure),
        choices: outcome.choices,
    }
}
