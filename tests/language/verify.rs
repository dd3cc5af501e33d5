//! Runs a case, and compares what happened with what it expects.

use std::fs;
use std::time::Duration;

use libtest_mimic::Failed;
use sno_config::{Capability, Home, Settings};
use sno_syntax::Report;
use sno_toolchain::testing::{self, Filter, Synoema, TestFile, Verdict};
use sno_toolchain::{Input, Job, Mode, Reach, Root, Run, Subject, Tier, Toolchain};
use tempfile::TempDir;

use crate::case::{Case, ExpectedReport, describe};

/// Long enough for the interpreter on a very busy machine.
const DEADLINE: Duration = Duration::from_secs(300);
pub const ENTRY: &str = "main.sno";

pub struct Verifier {
    pub toolchain: Toolchain,
    _home: TempDir,
}

/// A case's files, in a folder of their own.
pub struct Project {
    pub subject: Subject,
    pub reach: Reach,
    pub job: Job,
    pub folder: TempDir,
}

impl Verifier {
    pub fn new() -> Verifier {
        let home = tempfile::tempdir().expect("a temporary folder");
        let mut settings = Settings::defaults(Home::at(home.path()));
        settings.sandbox.allow = vec![Capability::Write, Capability::Network, Capability::Process];
        Verifier {
            toolchain: Toolchain::in_process(&settings),
            _home: home,
        }
    }

    pub fn on_both_tiers(&self, case: &Case) -> Result<(), Failed> {
        let project = self.project(case, case.source.as_bytes())?;
        for tier in [Tier::Interpreter, Tier::MachineCode] {
            self.run(case, &project, tier)
                .map_err(|problem| format!("{tier:?}: {problem}"))?;
        }
        self.run_source_tests(case, project)
    }

    /// The same text, as various editors save it, gives the same results at the same positions.
    pub fn however_saved(&self, case: &Case) -> Result<(), Failed> {
        let source = &case.source;
        let windows = format!("\u{feff}{}", source.replace('\n', "\r\n"));
        let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
        let savings: [(&str, Vec<u8>); 5] = [
            ("a byte order mark and CRLF", windows.clone().into()),
            ("UTF-16 LE", utf16(u16::to_le_bytes)),
            ("UTF-16 BE", utf16(u16::to_be_bytes)),
            ("trailing spaces", source.replace('\n', " \t\n").into()),
            ("no final newline", source.trim_end().into()),
        ];
        for (saving, bytes) in savings {
            self.run(case, &self.project(case, &bytes)?, Tier::Interpreter)
                .map_err(|problem| format!("with {saving}: {problem}"))?;
        }
        Ok(())
    }

    pub fn project(&self, case: &Case, source: &[u8]) -> Result<Project, Failed> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join(ENTRY), source)?;
        for (name, text) in &case.files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder.path()))?;
            fs::write(path, text)?;
        }
        let root = Root::new(folder.path())?;
        Ok(Project {
            subject: Subject::read(&root, ENTRY)?,
            reach: Reach::Inside(root.clone()),
            job: Job {
                args: case.args.clone(),
                env: case.env.clone(),
                input: Input::Text(case.stdin.clone()),
                ..self.toolchain.sandboxed_job(Some(root), Some(DEADLINE))
            },
            folder,
        })
    }

    fn run(&self, case: &Case, project: &Project, tier: Tier) -> Result<(), String> {
        let program = self
            .toolchain
            .check(&project.subject, Mode::Program, &project.reach);
        let run = Run {
            tier,
            check_leaks: true,
            ..project.job.clone().into()
        };
        let outcome = self.toolchain.run(&program, &run, &());
        let output = outcome.stdout();
        let errors = outcome.result.as_ref().err().map_or(&[][..], Vec::as_slice);
        compare_reports("errors", &case.errors, errors)?;
        if output != case.output {
            return Err(format!(
                "expected the output\n{}but got\n{output}",
                case.output
            ));
        }
        let ended = (&outcome.stderr, outcome.exit_status);
        if ended != (&case.stderr, case.exit_status) {
            return Err(format!("standard error and the status were {ended:?}"));
        }
        if outcome.gave_err != case.gives_err() {
            return Err(format!("the run says gave_err: {}", outcome.gave_err));
        }
        if outcome.started {
            compare_reports("warnings", &case.warnings, &program.warning_reports())?;
        }
        match (outcome.result, outcome.leaked_bytes) {
            (Err(_), _) | (Ok(_), Some(0)) => Ok(()),
            _ if outcome.exit_status.is_some() => Ok(()),
            (Ok(_), leaked) => Err(format!("bytes still allocated at the end: {leaked:?}")),
        }
    }

    fn run_source_tests(&self, case: &Case, project: Project) -> Result<(), Failed> {
        if !case.errors.is_empty() {
            return Ok(());
        }
        let language = Synoema {
            toolchain: &self.toolchain,
            workspace: self.toolchain.workspace(project.reach),
            job: project.job,
            seed: testing::DEFAULT_SEED,
            watch: &(),
        };
        let file = TestFile {
            name: ENTRY.to_owned(),
            subject: Ok(project.subject),
        };
        let results =
            testing::run_tests(&language, &[file], &Filter::default(), &|_, _, _| ()).results;
        let passed: Vec<_> = results
            .iter()
            .map(|test| test.verdict == Verdict::Passed)
            .collect();
        let expected = case.verdicts.clone().unwrap_or(vec![true; passed.len()]);
        match passed == expected {
            true => Ok(()),
            false => Err(format!(
                "expected its tests to pass as in {expected:?}, but got {results:#?}"
            )
            .into()),
        }
    }
}

pub fn compare_reports(
    kind: &str,
    expected: &[ExpectedReport],
    found: &[Report],
) -> Result<(), String> {
    let mut pairs = expected.iter().zip(found);
    if expected.len() == found.len() && pairs.all(|(expected, found)| expected.accepts(found)) {
        return Ok(());
    }
    let expected: Vec<_> = expected.iter().map(ExpectedReport::to_string).collect();
    let found: Vec<_> = found.iter().map(describe).collect();
    Err(format!(
        "expected the {kind} [{}] but got\n{}",
        expected.join(", "),
        found.join("\n")
    ))
}
