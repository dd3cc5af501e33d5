//! `sno_compile`, and the result that it shares with other compilers.

use std::time::Instant;

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sno_rules::Board;
use sno_syntax::{Code, Report};
use sno_toolchain::{BuildError, Emit, Mode, NativeTarget, Program, Stored, Subject};

use super::synoema::diagnostic;
use super::{FileOrCode, Object, read_source};
use crate::tool::{Call, Reply, ToolError, concise};

const MAX_INLINE_BYTES: usize = 16 << 10;
/// What an executable's errors call a text that is in no file.
const CODE_NAME: &str = "main.sno";

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Target {
    #[default]
    Elf,
    Wasm,
    Macho,
    Ptx,
    Metal,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Optimization {
    Debug,
    Default,
    Release,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Exe,
    Obj,
    Ir,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// From the project root
    source_path: Option<String>,
    /// In place of a file
    code: Option<String>,
    target: Option<Target>,
    /// x86_64 or aarch64. For wasm, a board such as rp2040 or esp32
    arch: Option<String>,
    /// Default: exe if there is a `main`, else obj
    emit: Option<Kind>,
    /// debug leaves an executable unoptimised. release is another name for default
    optimization: Option<Optimization>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    Error,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct CompileResult {
    /// `ok` only when the file exists
    status: Status,
    output_path: Option<String>,
    size_bytes: u64,
    sha256: Option<String>,
    cached: bool,
    /// The file itself, when it is under 16 KiB
    #[serde(skip_serializing_if = "Option::is_none")]
    base64: Option<String>,
    /// The C header of an object that holds rules
    #[serde(skip_serializing_if = "Option::is_none")]
    header_path: Option<String>,
    /// Errors and warnings
    diagnostics: Vec<Object>,
    warnings: Vec<Object>,
    duration_ms: u64,
    #[serde(skip)]
    first_error: Option<Report>,
}

impl Reply for CompileResult {
    fn first_error(&self) -> Option<Report> {
        self.first_error.clone()
    }
}

impl CompileResult {
    /// `outcome` is the file or the first error, and `diagnostics` holds every error and warning.
    pub fn new(
        outcome: Result<&Stored, &Report>,
        diagnostics: Vec<Object>,
        started: Instant,
    ) -> Self {
        let stored = outcome.ok();
        let is_warning = |found: &&Object| found.get("severity").is_some_and(|is| is == "warning");
        let inline = stored.filter(|stored| stored.bytes.len() < MAX_INLINE_BYTES);
        CompileResult {
            status: stored.map_or(Status::Error, |_| Status::Ok),
            output_path: stored.map(path_of),
            size_bytes: stored.map_or(0, |stored| stored.bytes.len() as u64),
            sha256: stored.map(|stored| stored.sha256.clone()),
            cached: stored.is_some_and(|stored| stored.was_cached),
            base64: inline.map(|stored| BASE64_STANDARD.encode(&stored.bytes)),
            header_path: None,
            warnings: diagnostics.iter().filter(is_warning).cloned().collect(),
            diagnostics,
            duration_ms: started.elapsed().as_millis() as u64,
            first_error: outcome.err().cloned(),
        }
    }
}

fn path_of(stored: &Stored) -> String {
    stored.path.display().to_string()
}

/// The file, and its header if it has one.
type Made = Result<(Stored, Option<Stored>), Vec<Report>>;

pub(super) fn compile(call: &Call, given: Arguments) -> Result<CompileResult, ToolError> {
    let started = Instant::now();
    let (subject, name) = match FileOrCode::choose(given.source_path, given.code, "sno")? {
        FileOrCode::File(path) => (read_source(call, &path)?, path),
        FileOrCode::Code(code) => (Subject::text(code), CODE_NAME.to_owned()),
    };
    let call = &call.for_file(&subject);
    let job = Compilation {
        call,
        program: call.check(&subject, Mode::Program),
        name,
        arch: given
            .arch
            .filter(|arch| !arch.is_empty())
            .map(|arch| arch.to_lowercase()),
        is_debug: matches!(given.optimization, Some(Optimization::Debug)),
    };
    let made = match given.target.unwrap_or_default() {
        _ if !job.program.is_valid() => Err(job.program.error_reports()),
        Target::Wasm => job.wasm(),
        Target::Elf => job.native("linux", given.emit),
        Target::Macho => job.native("macos", given.emit.or(Some(Kind::Obj))),
        Target::Ptx | Target::Metal => Err(unsupported(
            "Synoema does not compile for GPUs".to_owned(),
            "Choose the target elf, wasm or macho.",
        )),
    };
    let (errors, warnings) = (made.as_ref().err(), job.program.warning_reports());
    let reports = concise(errors.into_iter().flatten().cloned().chain(warnings));
    let reports = call.with_file_names(reports);
    let diagnostics = reports.iter().map(diagnostic);
    let outcome = made
        .as_ref()
        .map(|(file, _)| file)
        .map_err(|errors| &errors[0]);
    Ok(CompileResult {
        header_path: made
            .iter()
            .find_map(|(_, header)| header.as_ref().map(path_of)),
        ..CompileResult::new(outcome, diagnostics.collect(), started)
    })
}

fn unsupported(message: String, hint: &str) -> Vec<Report> {
    vec![Report::error(Code::UnsupportedTarget, message, hint)]
}

struct Compilation<'a> {
    call: &'a Call<'a>,
    program: Program,
    name: String,
    arch: Option<String>,
    is_debug: bool,
}

impl Compilation<'_> {
    fn wasm(&self) -> Made {
        let Self { program, name, .. } = self;
        let board = self
            .arch
            .as_deref()
            .filter(|arch| !arch.starts_with("wasm32"));
        let board = board
            .map(Board::named)
            .transpose()
            .map_err(|error| vec![*error])?;
        let tier = board.map(|board| board.tier);
        // Only a WASI module holds the file's name, in its errors.
        let is_device = !sno_rules::may_be_wasi(program, tier);
        let board_name = board.map(|board| board.name);
        let recipe = format!("{board_name:?} {}", if is_device { "" } else { name });
        let toolchain = self.call.toolchain();
        let build = || sno_rules::wasm(toolchain, program, name, tier, board);
        Ok((toolchain.artifact(program, &recipe, "wasm", build)?, None))
    }

    fn native(&self, system: &str, kind: Option<Kind>) -> Made {
        let Self { program, name, .. } = self;
        let asked = self.arch.as_deref().unwrap_or(std::env::consts::ARCH);
        let arch = match asked.trim_end_matches(system).trim_end_matches('-') {
            "x86_64" | "x86-64" | "amd64" | "x64" => "x86_64",
            "aarch64" | "arm64" | "rpi" | "jetson" | "beaglebone" => "aarch64",
            other => other,
        };
        let target: NativeTarget = format!("{arch}-{system}").parse().map_err(|_| {
            unsupported(
                format!("There is no machine code for {asked}"),
                "Choose the arch x86_64 or aarch64. A microcontroller takes the target wasm.",
            )
        })?;
        let toolchain = self.call.toolchain();
        sno_rules::check_safe_results(toolchain, program)?;
        let has_rules = program.rules().next().is_some();
        let (emit, ending) = match kind {
            Some(Kind::Ir) => (Emit::Ir, "clif"),
            Some(Kind::Obj) => (Emit::Obj, "o"),
            None if has_rules && program.type_of("main").is_none() => (Emit::Obj, "o"),
            Some(Kind::Exe) | None if self.is_debug => (Emit::PlainExe, ""),
            Some(Kind::Exe) | None => (Emit::Exe, ""),
        };
        let build = || {
            let target = sno_toolchain::Target::Native {
                name: name.clone(),
                machine: target,
                emit,
            };
            let built = toolchain.build(program, target, self.call);
            built.map_err(BuildError::into_reports)
        };
        let recipe = format!("{target} {emit:?} {name}");
        let file = toolchain.artifact(program, &recipe, ending, || Ok(build()?.bytes.clone()))?;
        if !has_rules || emit != Emit::Obj {
            return Ok((file, None));
        }
        let header = || Ok(build()?.header.clone().unwrap_or_default().into_bytes());
        let header = toolchain.artifact(program, &recipe, "h", header)?;
        Ok((file, Some(header)))
    }
}
