//! Runs a case with no toolchain around it: as an executable for each processor, or under WASI.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Output};

use libtest_mimic::Failed;
use sno_syntax::{Code, Origin, Report, Stage};
use sno_toolchain::{Emit, Mode, NativeTarget, Program, Run, Target, Tier};

use crate::case::Case;
use crate::in_repository;
use crate::verify::{ENTRY, Project, Verifier, compare_reports};

impl Verifier {
    pub fn as_x86_64(&self, case: &Case) -> Result<(), Failed> {
        self.as_executable(case, NativeTarget::X86_64Linux, "qemu-x86_64")
    }

    pub fn as_aarch64(&self, case: &Case) -> Result<(), Failed> {
        self.as_executable(case, NativeTarget::Aarch64Linux, "qemu-aarch64")
    }

    pub fn as_wasi(&self, case: &Case) -> Result<(), Failed> {
        let script = in_repository("tests/language/wasi.cjs");
        let runner = ["node", "--no-warnings", &script.to_string_lossy()];
        self.standalone(case, &runner, Target::Wasi { name: ENTRY.into() })
    }

    fn as_executable(
        &self,
        case: &Case,
        target: NativeTarget,
        emulator: &str,
    ) -> Result<(), Failed> {
        let runner = (target != NativeTarget::host()).then_some(emulator);
        let target = Target::Native {
            name: ENTRY.into(),
            machine: target,
            emit: Emit::Exe,
        };
        self.standalone(case, runner.as_slice(), target)
    }

    fn standalone(&self, case: &Case, runner: &[&str], target: Target) -> Result<(), Failed> {
        let project = self.project(case, case.source.as_bytes())?;
        let program = self
            .toolchain
            .check(&project.subject, Mode::Program, &project.reach);
        let output = match self.toolchain.build(&program, target, &()) {
            Ok(built) => execute(case, &project, runner, &built.bytes)?,
            Err(error) => {
                let errors = error.into_reports();
                return Ok(compare_reports("errors", &case.errors, &errors)?);
            }
        };
        let [stdout, stderr] = [output.stdout, output.stderr].map(String::from_utf8);
        let (stdout, stderr) = (stdout?, stderr?);
        let has_failed = !case.errors.is_empty() || case.gives_err();
        let status = i32::from(case.exit_status.unwrap_or(has_failed.into()));
        if stdout != case.output || output.status.code() != Some(status) {
            let (expected, ending) = (&case.output, output.status);
            return Err(
                format!("expected\n{expected}but got {ending} and\n{stdout}{stderr}").into(),
            );
        }
        let expected = case.stderr.clone() + &self.error_text(case, &project, &program)?;
        match stderr == expected || (expected.ends_with(": ") && stderr.starts_with(&expected)) {
            true => Ok(()),
            false => Err(format!("expected the error\n{expected}\nbut got\n{stderr}").into()),
        }
    }

    /// What `sno run` prints for the case's error. Of a limit, whose size differs, only the start.
    fn error_text(
        &self,
        case: &Case,
        project: &Project,
        program: &Program,
    ) -> Result<String, Failed> {
        let Some(expected) = case.errors.first() else {
            return Ok(String::new());
        };
        if expected.code.parse::<Code>()?.stage() == Stage::Limit {
            return Ok(format!("error[{}]: ", expected.code));
        }
        let run = Run {
            tier: Tier::Interpreter,
            ..project.job.clone().into()
        };
        let errors = self
            .toolchain
            .run(program, &run, &())
            .result
            .err()
            .unwrap_or_default();
        compare_reports("errors", &case.errors, &errors)?;
        let name = match &errors[0].source_origin {
            Origin::Import(path) => path,
            _ => ENTRY,
        };
        // Only an engine knows the stack.
        let error = Report {
            stack: Vec::new(),
            ..errors[0].clone()
        };
        let text = error.render(
            name,
            program.file_of(&errors[0]).map(|(_, file)| file),
            false,
        );
        Ok(text.replace("the project root", "the working directory") + "\n")
    }
}

fn execute(
    case: &Case,
    project: &Project,
    runner: &[&str],
    bytes: &[u8],
) -> Result<Output, Failed> {
    let folder = project.folder.path();
    let (file, input) = (folder.join(".program"), folder.join(".input"));
    fs::write(&file, bytes)?;
    fs::set_permissions(&file, fs::Permissions::from_mode(0o755))?;
    fs::write(&input, &case.stdin)?;
    let file = file.to_string_lossy();
    let words = [runner, &[&file]].concat();
    let mut command = Command::new(words[0]);
    command
        .args(&words[1..])
        .args(&case.args)
        .current_dir(folder);
    command
        .env_clear()
        .envs(std::env::var("PATH").map(|path| ("PATH", path)));
    command.envs(case.env.clone()).stdin(fs::File::open(input)?);
    loop {
        match command.output() {
            // Another test's child held the file open for writing, between its fork and its exec.
            Err(error) if error.kind() == ErrorKind::ExecutableFileBusy => std::thread::yield_now(),
            other => {
                return other.map_err(|error| format!("cannot run {}: {error}", words[0]).into());
            }
        }
    }
}
