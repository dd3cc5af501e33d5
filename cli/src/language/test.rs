//! `sno test`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};
use sno_syntax::{Code, Report};
use sno_toolchain::testing::{
    self, DEFAULT_SEED, Failure, Filter, Summary, Synoema, TestFile, TestResult, Verdict,
};
use sno_toolchain::{Root, Toolchain, shorten};

use super::trust::Trust;
use super::{Status, print_reports};
use crate::output::{self, ErrorFormat, WRONG_CALL};

/// How much of one failed test's output is shown.
const SHOWN_OUTPUT_BYTES: usize = 4096;

#[derive(clap::Args)]
pub struct Args {
    /// A file, or a folder to search for .sno files
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Run only tests whose name or file holds this text, or matches it as a glob
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Chooses the inputs that properties are tried on
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
    #[command(flatten)]
    trust: Trust,
}

pub fn run(args: Args) -> Status {
    let toolchain = Toolchain::new(&output::settings()?);
    let (reach, job) = args.trust.terms(&toolchain, None)?;
    let language = Synoema {
        toolchain: &toolchain,
        workspace: toolchain.workspace(reach),
        job,
        seed: args.seed,
        watch: &(),
    };
    let files = find_files(&args.path)?;
    let filter = Filter::new(args.filter.as_deref().unwrap_or_default());
    let summary = run_with_progress(&language, &files, &filter);
    if summary.results.is_empty() {
        return Err(no_tests(&args));
    }
    for (test, failure) in summary.failures() {
        print_failure(test, failure);
        print_errors(&language, &files, test, failure);
    }
    let failed = summary.failures().count();
    println!(
        "{} passed, {failed} failed, {} skipped in {:.2} s",
        summary.count(&Verdict::Passed),
        summary.count(&Verdict::Skipped),
        summary.duration.as_secs_f64()
    );
    if failed > 0 {
        return Err(ExitCode::FAILURE);
    }
    Ok(())
}

pub(super) fn search(path: &Path) -> Result<Vec<TestFile>, Box<Report>> {
    let here = std::env::current_dir().unwrap_or_default();
    testing::find_files(&Root::whole_machine(), &here.join(path), "sno", &here)
}

pub(super) fn find_files(path: &Path) -> Result<Vec<TestFile>, ExitCode> {
    search(path).map_err(|mut error| {
        if error.code == Code::NotFound {
            error.llm_hint = "Give the path of a .sno file, or of a folder.".to_owned();
        }
        output::print_report(&error, "", None);
        WRONG_CALL.into()
    })
}

/// The bar shows only when standard error is a terminal.
fn run_with_progress(language: &Synoema, files: &[TestFile], filter: &Filter) -> Summary {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}");
    let bar =
        ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let summary = testing::run_tests(language, files, filter, &|done, total, test| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        bar.set_message(test.name.clone());
    });
    bar.finish_and_clear();
    summary
}

fn no_tests(args: &Args) -> ExitCode {
    let (message, hint) = testing::no_tests(&args.path, args.filter.as_deref(), "sno");
    output::fail(Code::NoTests, message, hint)
}

fn print_failure(test: &TestResult, failure: &Failure) {
    let word = match output::wants_colour(&std::io::stdout()) {
        true => "\x1b[1;31mFAIL\x1b[0m",
        false => "FAIL",
    };
    match test.line {
        Some(line) => println!("{word} {}:{line}: {}", test.file, test.name),
        None => println!("{word} {}", test.name),
    }
    println!("  {}", failure.reason);
    let show = |label: &str, text: &str| {
        let text = shorten(text.trim_end(), SHOWN_OUTPUT_BYTES).replace('\n', "\n            ");
        println!("  {label:<9} {text}");
    };
    for (name, value) in &failure.inputs {
        show("input:", &format!("{name} = {}", visible(value)));
    }
    for (label, side) in [("expected:", &failure.expected), ("got:", &failure.got)] {
        side.iter().for_each(|text| show(label, &visible(text)));
    }
    if !failure.stdout.is_empty() && failure.got.as_deref() != Some(failure.stdout.trim_end()) {
        show("printed:", &failure.stdout);
    }
    let shown_in_full = !failure.errors.is_empty() && output::error_format() == ErrorFormat::Human;
    if !failure.stderr.is_empty() && !shown_in_full {
        show("errors:", &failure.stderr);
    }
    println!();
}

/// Quotes a value that is empty or has space at an end, which could not be seen otherwise.
fn visible(value: &str) -> String {
    match value.is_empty() || value != value.trim() {
        true => format!("{value:?}"),
        false => value.to_owned(),
    }
}

fn print_errors(language: &Synoema, files: &[TestFile], test: &TestResult, failure: &Failure) {
    if failure.errors.is_empty() {
        return;
    }
    let file = files.iter().find(|file| file.name == test.file);
    match file.map(|file| &file.subject) {
        Some(Ok(subject)) => {
            let program = language.workspace.analyse(subject);
            print_reports(&program, &test.file, &failure.errors);
        }
        _ => output::print_report(&failure.errors[0], &test.file, None),
    }
}
