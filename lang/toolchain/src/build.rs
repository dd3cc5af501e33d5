//! Programs that run without this toolchain: executables, object files and WASI modules.

use sno_exec::{Access, Job, Limits};
use sno_ir::Module;
use sno_lower::{Exports, Goal, Lowering, Platform, System, Target};
use sno_native::Description;
use sno_syntax::{Code, Diagnostic, Report, Span};
use sno_types::{Checked, DefId, TypeView};

use crate::explain::{self, Scene};
use crate::wording::Wording;
use crate::worker::{NativeBuild, Pool};
use crate::{NativeTarget, Toolchain, Watch};

const WASI_ENTRY: &str = "_start";
/// The memory of a program in an object file.
const OBJECT_MEMORY_BYTES: usize = 512 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Emit {
    /// A static Linux executable that runs `main`.
    Exe,
    /// The same, without the optimiser's passes.
    PlainExe,
    /// The rules as C functions, or C's `main` when there are none.
    Obj,
    /// Cranelift's text form of the executable, or of the object when there can be none.
    Ir,
}

#[derive(Clone, Debug)]
pub struct Built {
    pub bytes: Vec<u8>,
    /// The C header of an object that holds rules.
    pub header: Option<String>,
}

type Attempt<T> = Result<T, Box<Diagnostic>>;

/// `name` is what the program's errors call its entry file. The same input gives the same bytes.
pub fn build_native(
    checked: &Checked,
    name: &str,
    target: NativeTarget,
    emit: Emit,
) -> Result<Built, Vec<Report>> {
    native(checked, name, target, emit, None)
}

impl Toolchain {
    /// As [`build_native`], with the part that nothing could stop here left to a worker.
    pub fn build_native(
        &self,
        checked: &Checked,
        name: &str,
        target: NativeTarget,
        emit: Emit,
        watch: &dyn Watch,
    ) -> Result<Built, Vec<Report>> {
        let workers = self.workers.as_ref().map(|pool| (pool, watch));
        native(checked, name, target, emit, workers)
    }
}

fn native(
    checked: &Checked,
    name: &str,
    target: NativeTarget,
    emit: Emit,
    workers: Option<(&Pool, &dyn Watch)>,
) -> Result<Built, Vec<Report>> {
    let goal = match emit {
        Emit::PlainExe => Goal::Quick,
        _ => Goal::Fast,
    };
    guarded(checked, name, goal, |builder| {
        let has_executable = target.is_linux() && builder.program.main().is_some();
        let is_executable = match emit {
            Emit::Exe | Emit::PlainExe => true,
            Emit::Ir => has_executable,
            Emit::Obj => false,
        };
        let has_rules = !is_executable && !builder.rules.is_empty();
        let module = match (is_executable, has_rules) {
            (true, _) if !target.is_linux() => return Err(no_executable(target)),
            (true, _) => builder.command("linux")?,
            (_, true) => builder.device_rules()?,
            _ => builder.command("libc")?,
        };
        let header = (has_rules && emit == Emit::Obj).then(|| builder.header(&module));
        let build = NativeBuild {
            module,
            target,
            emit,
        };
        match build.perform(workers) {
            Ok(bytes) => Ok(Built { bytes, header }),
            Err(stop) => {
                // A worker's deadline is the caller's, whose own error says more.
                sno_budget::check_now();
                Err(builder.scene(&Job::default()).explain(stop).into())
            }
        }
    })
}

/// A WASI command. A file with rules gives those instead, with a device's imports beside WASI's.
pub fn build_wasi(checked: &Checked, name: &str) -> Result<Vec<u8>, Vec<Report>> {
    guarded(checked, name, Goal::Fast, |builder| {
        if !builder.rules.is_empty() {
            let module = builder.on_system("wasi", Exports::Rules(&builder.rules))?;
            return Ok(sno_wasm::emit(&module));
        }
        let mut module = builder.command("wasi")?;
        module.exports[0].name = WASI_ENTRY.into();
        Ok(sno_wasm::emit(&module))
    })
}

struct Builder<'a> {
    checked: &'a Checked,
    program: &'a sno_types::Program,
    name: &'a str,
    rules: Vec<DefId>,
    goal: Goal,
}

fn guarded<T>(
    checked: &Checked,
    name: &str,
    goal: Goal,
    build: impl FnOnce(&Builder) -> Attempt<T>,
) -> Result<T, Vec<Report>> {
    let again = checked
        .is_valid()
        .then(|| sno_types::check_with_systems(checked));
    let checked = again.as_ref().unwrap_or(checked);
    let report = |error: &Diagnostic| checked.sources.report(error);
    let Some(program) = checked.program() else {
        return Err(checked.errors().map(report).collect());
    };
    let builder = Builder {
        checked,
        program,
        name,
        rules: checked.rules().map(|(_, def)| def).collect(),
        goal,
    };
    explain::guarded(|| build(&builder)).map_err(|error| vec![report(&error)])
}

impl Builder<'_> {
    fn command(&self, system: &str) -> Attempt<Module> {
        let Some(main) = self.program.main() else {
            let mut error = self.checked.missing_main();
            if !self.rules.is_empty() {
                error.hint = "An executable runs `main`. Add one that calls the rules, or use \
                              `--emit obj` to get them as C functions."
                    .to_owned();
            }
            return Err(error.into());
        };
        self.on_system(system, Exports::Main(main))
    }

    fn on_system(&self, system: &str, exports: Exports) -> Attempt<Module> {
        let mut job = Job {
            limits: Limits::WIDEST,
            access: Access::Full,
            ..Job::default()
        };
        if system == "libc" {
            job.limits.memory_bytes = OBJECT_MEMORY_BYTES;
        }
        let wording = Wording {
            scene: self.scene(&job),
            name: self.name,
        };
        let system = System {
            name: system,
            place: &|span| wording.site(span),
            text: &|topic| wording.text(topic),
        };
        self.lower(exports, Platform::System(&system))
    }

    fn device_rules(&self) -> Attempt<Module> {
        self.lower(
            Exports::Rules(&self.rules),
            Platform::Device { floats: true },
        )
    }

    fn lower(&self, exports: Exports, platform: Platform) -> Attempt<Module> {
        let target = Target {
            platform,
            goal: self.goal,
            imports_pins: matches!(exports, Exports::Rules(_)),
            ..Target::default()
        };
        let lowered = Lowering::new().lower_for(self.program, exports, target)?;
        Ok(lowered.module)
    }

    fn scene<'a>(&'a self, job: &'a Job) -> Scene<'a> {
        let entry = self.program.main().or(self.rules.first().copied());
        Scene {
            checked: self.checked,
            job,
            entry: entry.map_or(Span::default(), |def| self.program.def(def).span),
            sites: &[],
        }
    }

    fn header(&self, module: &Module) -> String {
        let descriptions: Vec<_> = self.rules.iter().map(|rule| self.describe(*rule)).collect();
        sno_native::header(module, &descriptions)
    }

    fn describe(&self, rule: DefId) -> Description {
        let def = self.program.def(rule);
        let function = def.function.as_ref();
        let Some(contract) = function.and_then(|function| function.contract.as_ref()) else {
            return Description::default();
        };
        let (mut params, mut ty) = (Vec::new(), def.ty);
        for name in &contract.param_names {
            if let TypeView::Function(param, rest) = self.program.view(ty) {
                ty = rest;
                if !matches!(self.program.view(param), TypeView::Unit) {
                    params.push(name.as_deref().map(str::to_owned));
                }
            }
        }
        let requires = contract.requires.iter().map(|clause| ("requires", clause));
        let ensures = contract.ensures.iter().map(|clause| ("ensures", clause));
        let clauses = requires.chain(ensures);
        let notes = clauses.map(|(word, clause)| format!("{word} {}", clause.text));
        Description {
            params,
            notes: notes.collect(),
        }
    }
}

fn no_executable(target: NativeTarget) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(
        Code::UnsupportedTarget,
        None,
        format!("An executable can be made only for Linux, not for {target}"),
        "Use `--emit obj` and link the object with `cc`, or choose x86_64-linux or aarch64-linux.",
    ))
}
