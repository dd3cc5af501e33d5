//! The toolchain, as one caller may use it.

use std::path::Path;
use std::time::Duration;

use sno_budget::Budget;
use sno_toolchain::{Job, Mode, Program, Reach, Root, RunResult, Subject, Toolchain, Watch};

use super::{Call, ToolError};

impl Call<'_> {
    pub(crate) fn toolchain(&self) -> &Toolchain {
        &self.shared.toolchain
    }

    /// What the whole call may use. A tool that sets its own times replaces the deadline.
    pub(crate) fn budget(&self) -> Budget {
        self.toolchain().budget(self.cancel.flag().clone())
    }

    /// The project root as a fence for paths, or the error that says how to set one.
    pub(crate) fn fence(&self) -> Result<Root, ToolError> {
        self.root().map(|folder| self.fence_at(folder))
    }

    pub(crate) fn fence_at(&self, folder: &Path) -> Root {
        let root = Root::from_resolved(folder);
        if self.client.local {
            return self.toolchain().guard_own(root);
        }
        self.toolchain().guard(root)
    }

    fn optional_fence(&self) -> Option<Root> {
        Some(self.fence_at(self.optional_root()?))
    }

    /// Checks a text, with its imports confined to its own root.
    pub(crate) fn check(&self, subject: &Subject, mode: Mode) -> Program {
        let reach = self.for_file(subject).reach();
        let program = self.toolchain().check(subject, mode, &reach);
        self.note_cache(program.was_cached);
        program
    }

    /// Checks and runs a text, all within the job's time.
    pub(crate) fn check_and_run(
        &self,
        subject: &Subject,
        mode: Mode,
        job: Job,
    ) -> Result<(Program, RunResult), sno_budget::Exceeded> {
        Budget::current().lasting(job.limits.time).run(|| {
            let program = self.check(subject, mode);
            let outcome = self.toolchain().run(&program, &job.into(), self);
            (program, outcome)
        })
    }

    pub(crate) fn reach(&self) -> Reach {
        self.import_root().map(|root| self.fence_at(root)).into()
    }

    /// A job in the project's sandbox, with the configured limits.
    pub(crate) fn default_job(&self) -> Job {
        self.toolchain().sandboxed_job(self.optional_fence(), None)
    }

    /// The deadline that a call asked for, or the default.
    pub(crate) fn timeout(&self, timeout_sec: Option<u64>) -> Result<Duration, ToolError> {
        let limits = &self.settings().limits;
        match timeout_sec {
            Some(asked) if !(1..=limits.max_timeout_sec).contains(&asked) => {
                Err(ToolError::bad_argument(
                    format!("`timeout_sec` cannot be {asked}"),
                    format!("Give a number from 1 to {}.", limits.max_timeout_sec),
                ))
            }
            _ => Ok(limits.timeout(timeout_sec)),
        }
    }

    /// Cuts a program's output to what a reply may hold.
    pub(crate) fn returned(&self, output: &str) -> String {
        sno_toolchain::shorten(output, self.settings().limits.returned_output_bytes()).into()
    }
}

impl Watch for Call<'_> {
    fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }

    fn client(&self) -> u64 {
        self.connection
    }

    fn checked(&self, was_cached: bool) {
        self.note_cache(was_cached);
    }

    fn still_running(&self, elapsed: Duration) {
        self.progress(elapsed.as_secs(), None, "running");
    }
}
