//! `sno check`

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use sno_toolchain::testing::{ManyFiles, Marked, TestFile, reports_with_doctests, unlisted_folder};
use sno_toolchain::{Mode, Reach, Root, Toolchain};
use snod::tools::files::CheckReport;

use super::{Status, print_reports};
use crate::input::{self, display_name, read_subject};
use crate::output::{self, ErrorFormat};

#[derive(clap::Args)]
pub struct Args {
    /// Source files or folders, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one JSON object, with every error and the totals
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Status {
    let toolchain = Toolchain::in_process(&output::settings()?);
    match &args.paths[..] {
        [file] if !file.is_dir() && !args.json => check_file(&toolchain, file),
        _ => check_many(&toolchain, args),
    }
}

fn check_file(toolchain: &Toolchain, file: &Path) -> Status {
    let (subject, workspace) = (read_subject(file)?, toolchain.workspace(Reach::Anywhere));
    let program = workspace.check(&subject, Mode::Program);
    let reports = reports_with_doctests(&workspace, &subject, &program);
    print_reports(&program, &display_name(file), &reports);
    if !program.is_valid() {
        return Err(ExitCode::FAILURE);
    }
    println!("{}", program.verdict());
    Ok(())
}

/// Checks every file, whatever became of the ones before it.
fn check_many(toolchain: &Toolchain, args: &Args) -> Status {
    let (started, workspace) = (Instant::now(), toolchain.workspace(Reach::Anywhere));
    let (mut all, mut seen) = (ManyFiles::default(), HashSet::new());
    let reading = input::for_each(&args.paths, |path| {
        let subject = read_subject(path).inspect_err(|_| all.files += 1)?;
        if subject
            .path
            .as_ref()
            .is_some_and(|real| !seen.insert(real.clone()))
        {
            return Ok(());
        }
        // A file that was asked for by name is checked, whatever its markers say.
        let marked = if args.paths.iter().any(|given| given == path) {
            Marked::AsOthers
        } else {
            Marked::AsTests
        };
        let file = TestFile {
            name: display_name(path),
            subject: Ok(subject),
        };
        if let Some(verdict) = all.add(&workspace, &file, marked, None)
            && !args.json
        {
            println!("{}: {verdict}", file.name);
        }
        Ok(())
    });
    let folders = args.paths.iter().filter(|path| path.is_dir());
    for folder in folders.filter_map(|path| path.canonicalize().ok()) {
        let root = Root::from_resolved(&folder);
        if let Some(unlisted) = unlisted_folder(&root, &folder, |it| it.display().to_string()) {
            all.add(&workspace, &unlisted, Marked::AsOthers, None);
        }
    }
    let findings = all.take_findings();
    let mut report = CheckReport::of_many(&all, &findings, usize::MAX, started);
    report.valid &= reading.is_ok();
    if args.json {
        println!("{}", serde_json::json!(report));
    } else {
        for finding in &findings {
            output::print_report(&finding.report, &finding.file, finding.source.as_ref());
        }
        if !report.valid && all.files > 0 && output::error_format() == ErrorFormat::Human {
            eprintln!("{}", report.summary());
        }
    }
    reading?;
    if !report.valid {
        return Err(ExitCode::FAILURE);
    }
    Ok(())
}
