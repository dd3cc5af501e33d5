//! `sno_check`: one file, or all those of a folder.

use std::path::{Path, PathBuf};
use std::time::Instant;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sno_budget::Budget;
use sno_syntax::{Code, Error, Origin, Report};
use sno_toolchain::testing::{Finding, ManyFiles, Marked, unlisted_folder};

use super::listing::{is_glob, list_sources};
use super::{Compiler, Object, Synoema, diagnostic, read_source};
use crate::tool::{Call, Reply, ToolError, concise};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// A file, a folder or a glob, from the project root
    source_path: String,
}

/// What `sno_check` and `sno check --json` give.
#[derive(Serialize, JsonSchema)]
pub struct CheckReport {
    /// Warnings leave a file valid. A folder is valid only if all its files were checked
    pub valid: bool,
    /// Errors and warnings, with `line` and `column` from 1. A folder's have `file` too
    diagnostics: Vec<Object>,
    /// For one file: the same list for editors, with ranges from 0 in UTF-16 units
    #[serde(skip_serializing_if = "Option::is_none")]
    diagnostic_envelope: Option<Object>,
    #[serde(flatten)]
    totals: Option<Totals>,
    duration_ms: u64,
    #[serde(skip)]
    first_error: Option<Report>,
}

#[derive(Serialize, JsonSchema)]
struct Totals {
    files: usize,
    checked: usize,
    /// Those marked `--@ ignore`
    skipped: usize,
    errors: usize,
    warnings: usize,
    /// Says that the list is cut, or that no file was checked
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

impl Reply for CheckReport {
    fn first_error(&self) -> Option<Report> {
        self.first_error.clone()
    }
}

pub(super) fn check(call: &Call, given: Arguments) -> Result<CheckReport, ToolError> {
    let (started, path) = (Instant::now(), given.source_path.as_str());
    if path.is_empty() {
        return Err(ToolError::bad_argument(
            "`source_path` is empty",
            "Give a file, a folder or a glob. `.` is the whole project.",
        ));
    }
    if Path::new(path) == Path::new(".") {
        return check_folder(call, path, started);
    }
    let file = match read_source(call, path) {
        Ok(file) => file,
        Err(error) if error.report().code == Code::NotFound && is_glob(path) => {
            return check_folder(call, path, started);
        }
        Err(_) if folder_at(call, path).is_some() => return check_folder(call, path, started),
        Err(error) => return Err(error),
    };
    let findings = Synoema::check(&call.for_file(&file), &file)?;
    Ok(CheckReport {
        valid: findings.first_error.is_none(),
        diagnostics: findings.diagnostics,
        diagnostic_envelope: Some(findings.diagnostic_envelope),
        totals: None,
        duration_ms: started.elapsed().as_millis() as u64,
        first_error: findings.first_error,
    })
}

fn folder_at(call: &Call, given: &str) -> Option<PathBuf> {
    let (call, path) = call.find(given).ok()?;
    call.fence().ok()?.folder(path)
}

fn check_folder(call: &Call, pattern: &str, started: Instant) -> Result<CheckReport, ToolError> {
    let mut listed = list_sources(call, pattern, Synoema::EXTENSION)?;
    let folder = folder_at(call, pattern);
    for root in &mut listed {
        let fence = root.call.fence()?;
        let start = folder.as_deref().filter(|it| it.starts_with(fence.path()));
        let unlisted = unlisted_folder(&fence, start.unwrap_or(fence.path()), |it| call.shown(it));
        root.files.extend(unlisted);
    }
    let total: usize = listed.iter().map(|root| root.files.len()).sum();
    if total == 0 {
        return Err(no_sources(pattern).into());
    }
    let (mut all, time) = (ManyFiles::default(), call.toolchain().default_timeout());
    // Each file has a deadline of its own.
    Budget::current().lasting(None).enforce(|| {
        for root in &listed {
            let workspace = call.toolchain().workspace(root.call.reach());
            for file in &root.files {
                all.add(&workspace, file, Marked::AsTests, Some(time));
                call.progress(all.files as u64, Some(total as u64), &file.name);
            }
        }
    });
    let mut findings = all.take_findings();
    for finding in &mut findings {
        if let Some(real) = &finding.imported
            && call.client.roots.owner(real).is_some()
        {
            finding.file = call.shown(real);
        }
    }
    let room = call.settings().limits.returned_output_bytes() / 4;
    Ok(CheckReport::of_many(&all, &findings, room, started))
}

pub fn no_sources(folder: &str) -> Error {
    Error::new(
        Code::NotFound,
        format!("There is no .sno file in {folder}"),
        "Give a file, or a folder that holds some. Hidden and git-ignored files are left out.",
    )
}

impl CheckReport {
    /// Lists the errors and then the warnings, until they fill `room` bytes.
    pub fn of_many(all: &ManyFiles, findings: &[Finding], room: usize, started: Instant) -> Self {
        let (errors, warnings): (Vec<&Finding>, Vec<&Finding>) =
            findings.iter().partition(|it| it.report.is_error());
        let in_order = [errors.as_slice(), &warnings].concat();
        let (mut diagnostics, mut used) = (Vec::new(), 0);
        'files: for in_file in in_order.chunk_by(|a, b| a.file == b.file) {
            for report in concise(in_file.iter().map(|it| it.report.clone())) {
                if used > room {
                    break 'files;
                }
                let mut fields =
                    Object::from_iter([("file".into(), in_file[0].file.clone().into())]);
                fields.extend(diagnostic(&report));
                used += serde_json::to_string(&fields).map_or(0, |json| json.len());
                diagnostics.push(fields);
            }
        }
        let message = match &in_order[diagnostics.len()..] {
            [] if all.checked == 0 && errors.is_empty() => {
                Some("No file was checked, since each is marked `--@ ignore`.".to_owned())
            }
            [] => None,
            cut => Some(cut_notice(cut)),
        };
        CheckReport {
            valid: errors.is_empty() && all.checked > 0,
            diagnostics,
            diagnostic_envelope: None,
            totals: Some(Totals {
                files: all.files,
                checked: all.checked,
                skipped: all.skipped,
                errors: errors.len(),
                warnings: warnings.len(),
                message,
            }),
            duration_ms: started.elapsed().as_millis() as u64,
            first_error: errors.first().map(|it| in_its_file(it)),
        }
    }

    /// The totals, for a person.
    pub fn summary(&self) -> String {
        let Some(totals) = &self.totals else {
            return String::new();
        };
        let (checked, files) = (totals.checked, totals.files);
        let (errors, warnings) = (totals.errors, totals.warnings);
        let counts =
            format!("Files checked: {checked} of {files}. Errors: {errors}. Warnings: {warnings}.");
        match &totals.message {
            Some(message) => format!("{counts} {message}"),
            None => counts,
        }
    }
}

/// A session shows its last error without the reply around it.
fn in_its_file(finding: &Finding) -> Report {
    Report {
        source_origin: Origin::Import(finding.file.clone()),
        ..finding.report.clone()
    }
}

fn cut_notice(cut: &[&Finding]) -> String {
    const MAX_NAMED: usize = 10;
    let mut files: Vec<&str> = cut.iter().map(|it| it.file.as_str()).collect();
    files.dedup();
    let others = if files.len() > MAX_NAMED {
        " and others"
    } else {
        ""
    };
    files.truncate(MAX_NAMED);
    format!(
        "The list is cut: {} more are in {}{others}. Mend those listed, or check one file.",
        cut.len(),
        files.join(", ")
    )
}
