//! Checks, runs and tests versions of one file, in a sandbox that grants nothing.

use std::fmt;
use std::path::{Path, PathBuf};

use sno_config::Settings;
use sno_repair::Repair;
use sno_syntax::{Code, Origin, Report};
use sno_toolchain::testing::{Summary, error_lines};
use sno_toolchain::{Job, Mode, PathError, Program, Reach, RepairLoop, Root, Subject, Toolchain};

/// Other failures of `main` may only mean that it was given no input.
const FAULTS_OF_MAIN: [Code; 4] = [
    Code::ContractViolation,
    Code::DivisionByZero,
    Code::IntegerOverflow,
    Code::NoMatch,
];

pub struct Workbench {
    toolchain: Toolchain,
    home: PathBuf,
    /// The file's real path, from which its imports start.
    path: Option<PathBuf>,
    /// What a version may import. An error in an import would show the model its text.
    reach: Reach,
}

/// What is wrong with one version.
#[derive(Clone, Debug, Default)]
pub struct Health {
    pub errors: Vec<Report>,
    /// For one that checks: each failed test, and a fault of `main`.
    pub failures: Vec<String>,
}

impl Workbench {
    /// `toolchain` is [`Toolchain::new`] wherever workers can be started.
    pub fn new(
        settings: &Settings,
        path: Option<PathBuf>,
        toolchain: fn(&Settings) -> Toolchain,
    ) -> Workbench {
        let mut settings = settings.clone();
        // What the user allows their own programs is not allowed to a model's.
        settings.sandbox.allow.clear();
        let toolchain = toolchain(&settings);
        Workbench {
            toolchain,
            home: settings.home.path().to_owned(),
            path,
            reach: Reach::NoFiles,
        }
    }

    /// Lets versions import the open files of `project`, which is widened to hold the file and the
    /// sources that the user's own `text` imports. Fails if the file itself is closed.
    pub fn reach_into(&mut self, project: &Path, text: &str) -> Result<(), PathError> {
        let subject = Subject {
            path: self.path.clone(),
            bytes: text.into(),
        };
        let original = self
            .toolchain
            .check(&subject, Mode::Program, &Reach::Anywhere);
        let packages = self
            .home
            .canonicalize()
            .unwrap_or_default()
            .join("packages");
        let imports = original.sources.files().map(|(path, _)| Path::new(path));
        let imports = imports.filter(|path| {
            path.is_absolute() && sno_files::is_source(path) && !path.starts_with(&packages)
        });
        let mut folder = project;
        for file in imports.chain(self.path.as_deref()) {
            while !file.starts_with(folder)
                && let Some(parent) = folder.parent()
            {
                folder = parent;
            }
        }
        let root = self.toolchain.guard_own(Root::from_resolved(folder));
        if let Some(path) = &self.path {
            let screened = root.screen(path, text.as_bytes());
            screened.map_err(|reason| PathError::new(root.relative(path), reason))?;
        }
        self.reach = Reach::Inside(root);
        Ok(())
    }

    pub fn check(&self, text: &str) -> Program {
        self.repair_loop().check(text)
    }

    pub fn repair(&self, text: &str) -> Repair {
        let (repair, _) = self.repair_loop().repair(text, sno_repair::DEFAULT_ROUNDS);
        repair
    }

    pub fn examine(&self, text: &str) -> Health {
        let repair_loop = self.repair_loop();
        let program = repair_loop.check(text);
        let errors = program.error_reports();
        if !errors.is_empty() {
            let failures = Vec::new();
            return Health { errors, failures };
        }
        let tried = repair_loop.run_and_test(&program, "the whole file", self.job());
        let mut failures = failed_tests(&tried.tests);
        let mut faults = tried
            .main
            .and_then(|main| main.result.err())
            .unwrap_or_default();
        faults.retain(|fault| FAULTS_OF_MAIN.contains(&fault.code));
        if !faults.is_empty() {
            failures.push(format!("main fails: {}", error_lines(&faults).trim_end()));
        }
        Health { errors, failures }
    }

    pub(crate) fn run(&self, text: &str) -> String {
        let ran = self
            .toolchain
            .run(&self.check(text), &self.job().into(), &());
        ran.printed + &ran.stderr + &ran.result.unwrap_or_else(|errors| error_lines(&errors))
    }

    fn repair_loop(&self) -> RepairLoop<'_> {
        RepairLoop {
            toolchain: &self.toolchain,
            path: self.path.clone(),
            reach: self.reach.clone(),
            watch: &(),
        }
    }

    /// Without a root, so that no file's contents can reach the model through what is printed.
    fn job(&self) -> Job {
        self.toolchain.sandboxed_job(None, None)
    }
}

/// A test that needs files or the network cannot be judged here, and is left out.
fn failed_tests(summary: &Summary) -> Vec<String> {
    let is_denied = |error: &Report| error.code == Code::PermissionDenied;
    let mut lines = Vec::new();
    for (test, failure) in summary.failures() {
        if failure.errors.iter().any(is_denied) {
            continue;
        }
        let mut parts = vec![format!("test `{}` fails: {}", test.name, failure.reason)];
        if let Some(value) = &failure.expected {
            parts.push(format!("expected {value}"));
        }
        if let Some(value) = &failure.got {
            parts.push(format!("got {value}"));
        }
        for (name, value) in &failure.inputs {
            parts.push(format!("{name} = {value}"));
        }
        parts.extend(failure.errors.iter().map(|error| error.message.clone()));
        lines.push(parts.join("; "));
    }
    lines
}

impl Health {
    pub fn checks(&self) -> bool {
        self.errors.is_empty()
    }

    pub fn is_sound(&self) -> bool {
        self.checks() && self.failures.is_empty()
    }

    /// For a model: each error with its line of `text` and its hint.
    pub(crate) fn describe(&self, text: &str) -> String {
        let error = |error: &Report| {
            let at = error.span.filter(|_| error.source_origin == Origin::User);
            let line = at.and_then(|at| text.lines().nth(at.line.saturating_sub(1) as usize));
            let line = line
                .map(|line| format!("  in: {line:.200}\n"))
                .unwrap_or_default();
            format!(
                "{}{line}  hint: {}\n",
                error_lines(std::slice::from_ref(error)),
                error.llm_hint
            )
        };
        let failures = self.failures.iter().map(|failure| format!("{failure}\n"));
        let details: String = self.errors.iter().map(error).chain(failures).collect();
        format!("The state: {self}.\n{details}")
    }
}

impl fmt::Display for Health {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.errors.len(), self.failures.len()) {
            (0, 0) => write!(out, "it checks, and nothing fails"),
            (0, 1) => write!(out, "it checks, with 1 failure"),
            (0, failures) => write!(out, "it checks, with {failures} failures"),
            (1, _) => write!(out, "it has 1 error"),
            (errors, _) => write!(out, "it has {errors} errors"),
        }
    }
}
