//! Repair, run, test: what every caller does that mends one file's text and then tries it.

use std::path::PathBuf;

use sno_budget::Budget;
use sno_repair::Repair;

use crate::testing::{self, DEFAULT_SEED, Filter, Summary, Synoema, TestFile};
use crate::{Job, Mode, Program, Reach, RunResult, Subject, Toolchain, Watch};

/// Works on versions of one file, none of which need be saved.
pub struct RepairLoop<'a> {
    pub toolchain: &'a Toolchain,
    /// The file's real path, from which its imports start.
    pub path: Option<PathBuf>,
    pub reach: Reach,
    pub watch: &'a dyn Watch,
}

/// What became of a version that checks.
pub struct Tried {
    /// Absent when there is no `main`.
    pub main: Option<RunResult>,
    pub tests: Summary,
}

impl RepairLoop<'_> {
    pub fn check(&self, text: &str) -> Program {
        let subject = self.subject(text);
        let program = self.toolchain.check(&subject, Mode::Program, &self.reach);
        self.watch.checked(program.was_cached);
        program
    }

    /// Applies the compiler's fixes, and gives the check of the final text too.
    pub fn repair(&self, text: &str, max_rounds: usize) -> (Repair, Program) {
        let mut last = None;
        let repair = sno_repair::repair(text, max_rounds, |text| {
            sno_budget::check_now();
            last.insert(self.check(text)).reports()
        });
        (repair, last.expect("a repair ends with a check"))
    }

    /// The tests run even when `main` fails, to save the caller a turn. `name` is what the summary
    /// calls the file.
    pub fn run_and_test(&self, program: &Program, name: &str, job: Job) -> Tried {
        let mut main = None;
        if program.type_of("main").is_some() {
            main = Some(self.toolchain.run(program, &job.clone().into(), self.watch));
        }
        let language = Synoema {
            toolchain: self.toolchain,
            workspace: self.toolchain.workspace(self.reach.clone()),
            job,
            seed: DEFAULT_SEED,
            watch: self.watch,
        };
        let file = TestFile {
            name: name.to_owned(),
            subject: Ok(self.subject(program.sources.entry().text())),
        };
        let run = || testing::run_tests(&language, &[file], &Filter::default(), &|_, _, _| {});
        // Each test has a deadline of its own.
        let tests = Budget::current().lasting(None).enforce(run);
        Tried { main, tests }
    }

    fn subject(&self, text: &str) -> Subject {
        Subject {
            path: self.path.clone(),
            bytes: text.into(),
        }
    }
}
