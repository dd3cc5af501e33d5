//! The errors of doctests, which a plain check does not look at.

use sno_syntax::{Origin, Report, Severity, SourceFile};

use crate::{Fixes, Options, Program, Subject, Workspace, bounded};

const MAX_WARNINGS: usize = 100;

/// What `program`, the check of `subject`, found. If that is no error, a warning follows for each
/// error of the file's own doctests, since those fail a test and leave the program valid.
pub fn reports_with_doctests(
    workspace: &Workspace,
    subject: &Subject,
    program: &Program,
) -> Vec<Report> {
    let mut reports = program.reports();
    if !program.is_valid() || !may_have_doctests(program.sources.entry()) {
        return reports;
    }
    let options = Options {
        tests: true,
        ..Options::default()
    };
    let tested = workspace.program(subject, options, Fixes::Sought);
    let failed = tested.tests.iter().filter_map(|it| it.entry.as_ref().err());
    let errors = failed.flatten().map(|it| tested.sources.report(it));
    let own = errors.filter(|it| !matches!(it.source_origin, Origin::Import(_)));
    for mut report in own.take(MAX_WARNINGS) {
        report.severity = Severity::Warning;
        let note = "This is in a doctest, which fails when the tests run.";
        report.notes.push(note.to_owned());
        reports.push(bounded(report));
    }
    reports
}

fn may_have_doctests(file: &SourceFile) -> bool {
    file.text().split("---").skip(1).any(|doc| {
        let doc = doc.trim_start_matches([' ', '\t']);
        doc.starts_with("example:") || doc.starts_with('>')
    })
}
