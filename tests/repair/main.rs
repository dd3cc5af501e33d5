//! What the repair loop makes of programs that were written with other languages' habits.

mod benchmark;
mod cases;
mod differential;
mod haskell_bounds;
mod misleading;
mod safety;
mod translation_bounds;

use std::fs;
use std::path::{Path, PathBuf};

use sno_config::{Home, Settings};
use sno_repair::{DEFAULT_ROUNDS, Repair};
use sno_toolchain::{Mode, Program, Reach, Run, Subject, Tier, Toolchain};

struct Compiler {
    toolchain: Toolchain,
    mode: Mode,
    _home: tempfile::TempDir,
}

impl Compiler {
    fn check(&self, text: &str) -> Program {
        self.toolchain
            .check(&Subject::text(text), self.mode, &Reach::from(None))
    }

    /// The loop sees only the program and its errors.
    fn repair(&self, text: &str) -> Repair {
        sno_repair::repair(text, DEFAULT_ROUNDS, |text| self.check(text).reports())
    }

    /// What the program prints and then its value, or else the code of its first error.
    fn output(&self, text: &str) -> Result<String, String> {
        let job = self.toolchain.sandboxed_job(None, None);
        let run = Run {
            tier: Tier::Interpreter,
            ..Run::from(job)
        };
        let outcome = self.toolchain.run(&self.check(text), &run, &());
        let value = outcome
            .result
            .map_err(|errors| errors[0].code.to_string())?;
        Ok(format!("{}{value}\n", outcome.printed))
    }
}

fn with_compiler(mode: Mode, test: impl FnOnce(&Compiler) + Send + 'static) {
    let run = move || {
        let home = tempfile::tempdir().unwrap();
        let toolchain = Toolchain::in_process(&Settings::defaults(Home::at(home.path())));
        test(&Compiler {
            toolchain,
            mode,
            _home: home,
        });
    };
    let thread = std::thread::Builder::new().stack_size(sno_syntax::STACK_BYTES);
    thread.spawn(run).unwrap().join().expect("the test passes");
}

/// The files with this extension in a folder under `tests`, with their texts.
fn files(folder: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(folder)
        .read_dir()
        .unwrap();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    assert!(!paths.is_empty(), "{folder} has no .{extension} file");
    paths
        .into_iter()
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

/// A repair that went wrong, for the reader of a failed test.
fn describe(name: &str, repair: &Repair, output: &Result<String, String>) -> String {
    let errors = repair.remaining.iter().filter(|report| report.is_error());
    let errors: String = errors
        .map(|error| {
            format!(
                "! {:?} {} {} {:?}\n",
                error.span.map(|span| (span.line, span.col)),
                error.message,
                error.llm_hint,
                error.notes
            )
        })
        .collect();
    format!(
        "=== {name}\n{}\n{errors}gives {output:?}\n",
        repair.text.trim_end()
    )
}
