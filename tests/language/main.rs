//! The language suite. Every case, whole program and documented example runs unoptimised in the
//! interpreter and optimised as machine code, and must free all that it allocates. Each then runs
//! as an x86-64 and as an aarch64 executable, and again with every name changed.
//!
//! `README.md` beside this file says how to write a case.

mod case;
mod editing;
mod grammar;
mod markdown;
#[path = "../ide/requests.rs"]
mod requests;
mod standalone;
mod verify;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use libtest_mimic::{Arguments, Failed, Trial};

use case::Case;
use verify::Verifier;

const DOCUMENTS: [&str; 3] = [
    "docs/language.md",
    "docs/patterns.md",
    "docs/quick-reference.md",
];
const QUICK_REFERENCE_TOKENS: usize = 1200;
/// The suites that depend on where text stands, so on how a file was saved.
const POSITIONAL_SUITES: [&str; 3] = ["text", "layout", "errors"];
/// The WASI module differs from the engines' in its host calls, its errors and its tail calls.
const WASI_SUITES: [&str; 8] = [
    "arrays",
    "catching",
    "contracts",
    "dropped",
    "examples",
    "regex",
    "streams",
    "tasks",
];

fn main() -> std::process::ExitCode {
    let verifier = Arc::new(Verifier::new());
    let mut trials = vec![
        Trial::test("quick-reference::budget", budget_holds),
        Trial::test("textmate::grammar", grammar::agrees_with_the_lexer),
    ];
    let mut add = |name: String, case: Case, verify: fn(&Verifier, &Case) -> Result<(), Failed>| {
        let verifier = verifier.clone();
        trials.push(Trial::test(name, move || {
            on_a_large_stack(|| verify(&verifier, &case))
        }));
    };
    for (suite, title, case) in all_cases() {
        let name = format!("{suite}::{title}");
        let mut also = |way: &str, verify| add(format!("{way}::{name}"), case.clone(), verify);
        if POSITIONAL_SUITES.contains(&suite.as_str()) {
            also("saved", Verifier::however_saved);
        }
        if WASI_SUITES.contains(&suite.as_str()) {
            also("wasi", Verifier::as_wasi);
        }
        also("renamed", Verifier::with_every_name_changed);
        also("half_typed", Verifier::half_typed);
        if !case.needs_sandbox() {
            also("x86_64", Verifier::as_x86_64);
            also("aarch64", Verifier::as_aarch64);
        }
        add(name, case, Verifier::on_both_tiers);
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// Each with its suite and its title.
fn all_cases() -> Vec<(String, String, Case)> {
    let mut all = Vec::new();
    let mut add = |suite: &str, title: &str, case| all.push((suite.into(), title.into(), case));
    let mut suites = files("tests/language/cases", "md");
    suites.extend(DOCUMENTS.map(in_repository));
    for path in suites {
        for (title, case) in markdown::cases(&path, &read(&path)) {
            add(stem(&path), &title, case);
        }
    }
    for path in files("tests/language/programs", "sno") {
        let case = Case::printing(read(&path), read(&path.with_extension("out")));
        add("programs", stem(&path), case);
    }
    for path in files("docs/examples", "sno") {
        add("examples", stem(&path), example(read(&path)));
    }
    all
}

/// An example ends with a comment that holds its output.
fn example(source: String) -> Case {
    let (_, comment) = source.split_once("\n-- Output:\n").unwrap_or_default();
    let output = comment.split_inclusive('\n');
    let output = output.map(|line| line.trim_start_matches("-- ")).collect();
    Case::printing(source, output)
}

fn budget_holds() -> Result<(), Failed> {
    let text = read(&in_repository("docs/quick-reference.md"));
    let tokens = tiktoken_rs::cl100k_base()?.encode_ordinary(&text).len();
    println!("the quick reference has {tokens} tokens");
    match tokens {
        ..=QUICK_REFERENCE_TOKENS => Ok(()),
        _ => Err(format!("{tokens} tokens is over {QUICK_REFERENCE_TOKENS}").into()),
    }
}

fn on_a_large_stack(work: impl FnOnce() -> Result<(), Failed> + Send) -> Result<(), Failed> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(sno_syntax::STACK_BYTES);
        let ending = thread.spawn_scoped(scope, work)?.join();
        ending.unwrap_or_else(|_| Err("it panicked".into()))
    })
}

fn in_repository(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(relative)
}

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(in_repository(folder)).expect(folder);
    let mut paths: Vec<_> = entries.map(|entry| entry.expect(folder).path()).collect();
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    assert!(!paths.is_empty(), "{folder} holds no .{extension} file");
    paths.sort();
    paths
}

fn stem(path: &Path) -> &str {
    let stem = path.file_stem().and_then(|stem| stem.to_str());
    stem.expect("a file name in UTF-8")
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}
