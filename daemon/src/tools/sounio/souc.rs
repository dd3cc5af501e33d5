//! The Sounio compiler, behind the file tools.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use sno_platform::process::KILLED;
use sno_syntax::{Code, Report};
use sno_toolchain::testing::{Execution, Language};
use sno_toolchain::{Subject, Watch, shorten};

use super::diagnostics;
use super::process::{self, Finished};
use crate::tool::{Call, ToolError};
use crate::tools::files::{
    Compiler, Findings, Invocation, Ran, Status, TIMEOUT_EXIT_CODE, is_sensitive,
};

/// The compiler as one call may use it.
pub(super) struct Souc<'a> {
    call: &'a Call<'a>,
    program: PathBuf,
    root: &'a Path,
}

impl<'a> Souc<'a> {
    pub fn new(call: &'a Call<'a>) -> Result<Self, ToolError> {
        if !call.client.local {
            return Err(ToolError::new(
                Code::PermissionDenied,
                "The Sounio tools are for local clients only, since souc runs outside the sandbox",
                "Connect through synoema-mcp, as the user that runs the daemon.",
            ));
        }
        let program = call.client.settings.find_souc().ok_or_else(|| {
            ToolError::new(
                Code::SoucNotFound,
                "The Sounio compiler was not found",
                "Set SOUC_BIN to its path, or put `souc` on the PATH, and start synoema-mcp again.",
            )
        })?;
        Ok(Souc {
            call,
            program,
            root: call.root()?,
        })
    }

    /// Starts `souc` with no shell, in the root, with no variable that may hold a secret.
    pub fn invoke(
        &self,
        arguments: &[&OsStr],
        given: &Invocation,
        watch: &dyn Watch,
    ) -> Result<Finished, ToolError> {
        let harmless =
            std::env::vars_os().filter(|(name, _)| !is_sensitive(&name.to_string_lossy()));
        let mut command = Command::new(&self.program);
        command
            .args(arguments)
            .current_dir(self.root)
            .env_clear()
            .envs(harmless);
        command
            .env("PWD", self.root)
            .envs(given.env.iter().cloned());
        // A caller cannot set it, but `souc` needs it to find a linker or an interpreter.
        command.envs(
            self.call
                .client
                .settings
                .search_path
                .iter()
                .map(|path| ("PATH", path)),
        );
        let max_bytes = self.call.settings().limits.output_bytes();
        let deadline = Instant::now() + given.timeout;
        process::run(&mut command, given.stdin.as_bytes(), deadline, max_bytes, watch).map_err(|error| {
            ToolError::new(
                Code::IoError,
                format!("Cannot run {}: {error}", self.program.display()),
                "Check that it is a program for this machine, and that the arguments are short and hold no NUL.",
            )
        })
    }

    /// `None` if the time ran out.
    pub fn diagnose(
        &self,
        file: &Subject,
        timeout: Duration,
    ) -> Result<Option<Findings>, ToolError> {
        let finished = self.check(file, timeout)?;
        Ok(finished
            .exit_code
            .map(|_| diagnostics::of_check(file, &finished, self.budget())))
    }

    fn check(&self, file: &Subject, timeout: Duration) -> Result<Finished, ToolError> {
        let arguments = ["check".as_ref(), "--json".as_ref(), path_of(file)];
        self.invoke(&arguments, &bare(timeout), &Quiet(self.call))
    }

    fn execute(
        &self,
        file: &Subject,
        given: &Invocation,
        watch: &dyn Watch,
    ) -> Result<Finished, ToolError> {
        let mut arguments = vec!["run".as_ref(), path_of(file)];
        arguments.extend(given.args.first().map(|_| OsStr::new("--")));
        arguments.extend(given.args.iter().map(OsStr::new));
        self.invoke(&arguments, given, watch)
    }

    /// A reply holds the diagnostics twice: in the envelope and in the agent's view.
    pub fn budget(&self) -> usize {
        self.call.settings().limits.returned_output_bytes() / 2
    }

    pub fn default_timeout(&self) -> Duration {
        self.call.settings().limits.timeout(None)
    }
}

/// It is absolute, so `souc` cannot take it for an option.
pub(super) fn path_of(file: &Subject) -> &OsStr {
    file.path
        .as_deref()
        .map(Path::as_os_str)
        .unwrap_or_default()
}

pub(super) fn bare(timeout: Duration) -> Invocation {
    Invocation {
        args: Vec::new(),
        env: Vec::new(),
        stdin: String::new(),
        timeout,
    }
}

pub(super) fn out_of_time(timeout: Duration) -> Report {
    Report::error(
        Code::Timeout,
        format!(
            "souc did not finish in {} s, and was stopped",
            timeout.as_secs()
        ),
        "Look for an endless loop. A run takes `timeout_sec`, and the setting `limits.timeout_sec` holds for the rest.",
    )
}

/// Can be cancelled, and leaves progress to whoever counts it.
struct Quiet<'a>(&'a Call<'a>);

impl Watch for Quiet<'_> {
    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}

pub(super) struct Sounio;

impl Compiler for Sounio {
    const EXTENSION: &str = "sio";

    fn check(call: &Call, file: &Subject) -> Result<Findings, ToolError> {
        let souc = Souc::new(call)?;
        let timeout = souc.default_timeout();
        souc.diagnose(file, timeout)?
            .ok_or_else(|| out_of_time(timeout).into())
    }

    /// It checks first, since `souc run` exits alike for a compile error and a failed run.
    fn run(call: &Call, file: &Subject, mut given: Invocation) -> Result<Ran, ToolError> {
        let (souc, started, timeout) = (Souc::new(call)?, Instant::now(), given.timeout);
        let mut ran = Ran {
            status: Status::Timeout,
            stdout: String::new(),
            stderr: String::new(),
            exit_code: TIMEOUT_EXIT_CODE,
            diagnostics: Vec::new(),
            first_error: Some(out_of_time(timeout)),
        };
        let Some(findings) = souc.diagnose(file, timeout)? else {
            return Ok(ran);
        };
        ran.diagnostics = findings.diagnostics;
        if findings.first_error.is_some() {
            return Ok(Ran {
                status: Status::CompileError,
                stderr: diagnostics::as_text(&ran.diagnostics),
                exit_code: 1,
                first_error: findings.first_error,
                ..ran
            });
        }
        given.timeout = timeout.saturating_sub(started.elapsed());
        let finished = souc.execute(file, &given, call)?;
        if let Some(code) = finished.exit_code {
            let message = format!(
                "The program exited with code {code}. {}",
                shorten(finished.stderr.trim(), 300)
            );
            ran.exit_code = code;
            ran.status = if code == 0 {
                Status::Ok
            } else {
                Status::RuntimeError
            };
            ran.first_error =
                (code != 0).then(|| Report::error(Code::RuntimeError, message, "Read `stderr`."));
        }
        Ok(Ran {
            stdout: finished.stdout,
            stderr: finished.stderr,
            ..ran
        })
    }

    fn for_tests<'a>(call: &'a Call) -> Result<Box<dyn Language + 'a>, ToolError> {
        Ok(Box::new(Souc::new(call)?))
    }
}

impl Language for Souc<'_> {
    fn errors(&self, file: &Subject) -> Result<Option<String>, Box<Report>> {
        let timeout = self.default_timeout();
        let finished = self
            .check(file, timeout)
            .map_err(|error| error.report().clone())?;
        let exit_code = finished.exit_code.ok_or_else(|| out_of_time(timeout))?;
        let findings = diagnostics::of_check(file, &finished, self.budget());
        match findings.first_error {
            // A crash must not pass for the error that a compile-fail test expects.
            Some(crash) if (KILLED..KILLED + 32).contains(&exit_code) => Err(crash.into()),
            first => Ok(first.map(|_| diagnostics::as_text(&findings.diagnostics))),
        }
    }

    fn run(&self, file: &Subject) -> Execution {
        let timeout = self.default_timeout();
        match self.execute(file, &bare(timeout), &Quiet(self.call)) {
            Ok(finished) => Execution {
                succeeded: finished.exit_code == Some(0),
                stdout: finished.stdout,
                stderr: match finished.exit_code {
                    Some(_) => finished.stderr,
                    None => finished.stderr + &out_of_time(timeout).message,
                },
            },
            Err(error) => Execution {
                succeeded: false,
                stdout: String::new(),
                stderr: error.report().message.clone(),
            },
        }
    }

    fn is_cancelled(&self) -> bool {
        self.call.is_cancelled()
    }
}
