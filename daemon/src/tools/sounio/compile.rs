//! `sounio_compile`.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Deserialize;
use sno_files::read_regular;
use sno_syntax::{Code, Report};
use sno_toolchain::{Stored, Subject};

use super::diagnostics;
use super::souc::{Souc, bare, out_of_time, path_of};
use crate::tool::{Call, ToolError};
use crate::tools::files::compile::{CompileResult, Optimization, Target};
use crate::tools::files::{FileOrCode, Object, diagnostic, read_source};

const MAX_OUTPUT_BYTES: u64 = 64 << 20;
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// From the project root
    source_path: Option<String>,
    /// In place of a file
    code: Option<String>,
    target: Option<Target>,
    /// Only x86_64
    arch: Option<String>,
    #[expect(dead_code, reason = "`souc compile` has no such option")]
    optimization: Option<Optimization>,
}

pub(super) fn compile(call: &Call, given: Arguments) -> Result<CompileResult, ToolError> {
    let started = Instant::now();
    // A client that cannot use souc hears that first.
    Souc::new(call)?;
    // A fresh folder, so that no earlier output can pass for this one.
    let scratch = call.settings().home.create_dir("tmp");
    let scratch = scratch
        .inspect(|folder| remove_abandoned(folder))
        .and_then(tempfile::tempdir_in)
        .map_err(cannot_write)?;

    let file = match FileOrCode::choose(given.source_path, given.code, "sio")? {
        FileOrCode::File(path) => read_source(call, &path)?,
        FileOrCode::Code(code) => {
            let path = scratch.path().join("main.sio");
            std::fs::write(&path, &code).map_err(cannot_write)?;
            Subject {
                path: Some(path),
                bytes: code.into_bytes(),
            }
        }
    };
    let call = &call.for_file(&file);
    let mut build = Build {
        call,
        souc: Souc::new(call)?,
        diagnostics: Vec::new(),
    };
    let outcome = match given.arch.as_deref() {
        None | Some("" | "x86_64" | "amd64" | "wasm32") => {
            build.run(&file, given.target.unwrap_or_default(), scratch.path())?
        }
        Some(_) => build.fail(Report::error(
            Code::UnsupportedTarget,
            "souc cannot be asked for that processor",
            "Leave `arch` out.",
        )),
    };
    let outcome = outcome.as_ref().map_err(Box::as_ref);
    Ok(CompileResult::new(outcome, build.diagnostics, started))
}

/// A daemon that is killed leaves its builds' folders behind.
fn remove_abandoned(scratch: &Path) {
    for entry in scratch.read_dir().into_iter().flatten().flatten() {
        let age = entry
            .metadata()
            .ok()
            .and_then(|found| found.modified().ok()?.elapsed().ok());
        if age > Some(ABANDONED_AFTER) && entry.file_name().as_encoded_bytes().starts_with(b".tmp")
        {
            std::fs::remove_dir_all(entry.path()).ok();
        }
    }
}

fn cannot_write(error: io::Error) -> ToolError {
    let hint = "Make room on that disk, or set SNO_HOME to a folder that can be written to.";
    ToolError::new(
        Code::IoError,
        format!("Cannot write in SNO_HOME: {error}"),
        hint,
    )
}

/// The file, or the first error.
type CompiledFile = Result<Stored, Box<Report>>;

struct Build<'a> {
    call: &'a Call<'a>,
    souc: Souc<'a>,
    diagnostics: Vec<Object>,
}

impl Build<'_> {
    fn run(
        &mut self,
        file: &Subject,
        target: Target,
        scratch: &Path,
    ) -> Result<CompiledFile, ToolError> {
        let timeout = self.souc.default_timeout();
        let Some(checked) = self.souc.diagnose(file, timeout)? else {
            return Ok(self.fail(out_of_time(timeout)));
        };
        self.diagnostics = checked.diagnostics;
        if let Some(error) = checked.first_error {
            return Ok(Err(error.into()));
        }
        let (name, ending) = match target {
            Target::Elf => (None, ""),
            Target::Macho => (Some("x86_64-macos"), ""),
            Target::Wasm => (Some("wasm32-wasi"), "wasm"),
            Target::Ptx => (Some("ptx"), "ptx"),
            Target::Metal => (Some("metal"), "metal"),
        };
        let output = scratch.join("out").with_extension(ending);
        let mut arguments = vec![
            "compile".as_ref(),
            path_of(file),
            "-o".as_ref(),
            output.as_os_str(),
        ];
        arguments.extend(
            name.into_iter()
                .flat_map(|name| ["--target", name])
                .map(std::ffi::OsStr::new),
        );
        let finished = self.souc.invoke(&arguments, &bare(timeout), self.call)?;
        Ok(match finished.exit_code {
            None => self.fail(out_of_time(timeout)),
            Some(0) => self.keep(&output, ending, finished.stderr.trim()),
            Some(_) => {
                let found = diagnostics::of_failed_build(file, &finished, self.souc.budget());
                self.diagnostics.extend(found.diagnostics);
                Err(found
                    .first_error
                    .ok_or_else(|| ToolError::internal("a failed build had no error"))?
                    .into())
            }
        })
    }

    /// `souc` can exit 0 without writing anything.
    fn keep(&mut self, output: &Path, ending: &str, said: &str) -> CompiledFile {
        let problem = match read_regular(output, MAX_OUTPUT_BYTES) {
            Ok(bytes) if !bytes.is_empty() => {
                let stored = self.call.toolchain().store_artifact(bytes, ending);
                return stored.or_else(|error| self.fail(*error));
            }
            Err(error) if error.kind() != ErrorKind::NotFound => {
                format!("its output cannot be kept: {error}")
            }
            _ => "wrote no output".to_owned(),
        };
        let message = format!(
            "souc exited with code 0, but {problem}. {}",
            sno_toolchain::shorten(said, 1000)
        );
        let hint = "This build of souc may lack that target. Try another `target`.";
        self.fail(Report::error(Code::CompileError, message.trim_end(), hint))
    }

    /// For an error that is not among `souc`'s own.
    fn fail(&mut self, error: Report) -> CompiledFile {
        self.diagnostics.push(diagnostic(&error));
        Err(error.into())
    }
}
