//! Checks many files, and gives each error once, however many of them import the file that has it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rustc_hash::FxHashSet;
use sno_budget::Budget;
use sno_syntax::{Code, Location, Origin, Report, SourceFile};

use super::markers::Markers;
use super::{TestFile, Verdict, error_lines, reports_with_doctests};
use crate::{Mode, Program, Subject, Workspace, stopped_report};

/// An error or a warning, with the file that it lies in.
pub struct Finding {
    pub file: String,
    /// The real path, if the file was reached only by an import.
    pub imported: Option<PathBuf>,
    pub source: Option<SourceFile>,
    pub report: Report,
}

/// A file's real path, and the code and place of something in it.
type Identity = (String, Code, Option<Location>);

#[derive(Default)]
pub struct ManyFiles {
    /// How many were given. Those neither checked nor skipped have an error that says why.
    pub files: usize,
    pub checked: usize,
    pub skipped: usize,
    /// What each file's own check found in it, which has the better fixes.
    own: Vec<Finding>,
    in_own: FxHashSet<Identity>,
    imported: Vec<(Identity, Finding)>,
    in_imported: FxHashSet<Identity>,
}

/// Whether `--@ ignore` and `--@ compile-fail` count, as they do for a file found in a folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Marked {
    AsTests,
    AsOthers,
}

impl ManyFiles {
    /// Checks one more within `time`, and gives its [`Program::verdict`] if it is valid.
    pub fn add(
        &mut self,
        workspace: &Workspace,
        file: &TestFile,
        marked: Marked,
        time: Option<Duration>,
    ) -> Option<String> {
        sno_budget::check_now();
        self.files += 1;
        let subject = match &file.subject {
            Ok(subject) => subject,
            Err(error) => return self.fail(file, error.clone()),
        };
        let markers = match marked {
            Marked::AsTests => Markers::read(&subject.bytes).unwrap_or_default(),
            Marked::AsOthers => Markers::default(),
        };
        if markers.is_ignored() {
            self.skipped += 1;
            return None;
        }
        let check = || {
            let program = workspace.check(subject, Mode::Program);
            let reports = reports_with_doctests(workspace, subject, &program);
            (program, reports)
        };
        let (program, reports) = match Budget::current().lasting(time).run(check) {
            Ok(checked) => checked,
            Err(stop) => return self.fail(file, stopped_report(stop)),
        };
        self.checked += 1;
        if markers.expects_valid_program() {
            self.take_reports(&file.name, subject, &program, reports);
            return program.is_valid().then(|| program.verdict());
        }
        let errors = Some(error_lines(&program.error_reports())).filter(|it| !it.is_empty());
        let Verdict::Failed(failure) = markers.judge_errors(errors) else {
            return None;
        };
        let hint = "Mend the file, or its `--@ compile-fail` and `--@ error-pattern` lines.";
        let mut report = Report::error(Code::TestFailed, failure.reason, hint);
        report
            .notes
            .extend(failure.expected.map(|it| format!("Expected: {it}")));
        report
            .notes
            .extend(failure.got.map(|it| format!("Got: {it}")));
        self.fail(file, crate::bounded(report))
    }

    fn fail(&mut self, file: &TestFile, report: Report) -> Option<String> {
        self.own.push(Finding {
            file: file.name.clone(),
            imported: None,
            source: None,
            report,
        });
        None
    }

    fn take_reports(
        &mut self,
        name: &str,
        subject: &Subject,
        program: &Program,
        reports: Vec<Report>,
    ) {
        let own_path = subject.path.as_deref().unwrap_or(Path::new(name));
        // One check may find two things with one code at one place.
        let mut newly_imported = Vec::new();
        for report in reports {
            let file = program.file_of(&report);
            let mut finding = Finding {
                file: name.to_owned(),
                imported: None,
                source: file.map(|(_, source)| source.clone()),
                report,
            };
            let (code, span) = (finding.report.code, finding.report.span);
            let (Origin::Import(import), Some((path, _))) = (&finding.report.source_origin, file)
            else {
                self.in_own
                    .insert((own_path.to_string_lossy().into_owned(), code, span));
                self.own.push(finding);
                continue;
            };
            let identity = (path.to_owned(), code, span);
            if !self.in_imported.contains(&identity) {
                (finding.file, finding.imported) = (import.clone(), Some(path.into()));
                newly_imported.push(identity.clone());
                self.imported.push((identity, finding));
            }
        }
        self.in_imported.extend(newly_imported);
    }

    /// In the order of the files, and then what lies in files that were only imported.
    pub fn take_findings(&mut self) -> Vec<Finding> {
        let mut findings = std::mem::take(&mut self.own);
        for (identity, finding) in self.imported.drain(..) {
            if !self.in_own.contains(&identity) {
                findings.push(finding);
            }
        }
        findings
    }
}
