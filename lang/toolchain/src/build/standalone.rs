//! Programs that run without this toolchain: executables, object files and WASI modules.

use sno_exec::{Access, Job, Limits};
use sno_ir::Module;
use sno_lower::{Exports, Goal, Pass, Platform, System, Target};
use sno_native::Description;
use sno_std::table::SystemKind;
use sno_syntax::{Code, Diagnostic, Report, Span};
use sno_types::{Checked, DefId, TypeView};

use super::{Artifact, Attempt, Emit, lower, wasm};
use crate::explain::ErrorContext;
use crate::wording::Wording;
use crate::worker::{NativeBuild, Pool};
use crate::{NativeTarget, Watch};

const WASI_ENTRY: &str = "_start";
/// The memory of a program in an object file.
const OBJECT_MEMORY_BYTES: usize = 512 << 20;

/// The lowering, as far as it is wanted.
type Lower<T> = fn(&sno_types::Program, Exports, Target) -> Attempt<T>;

pub(super) struct Standalone<'a> {
    checked: &'a Checked,
    program: &'a sno_types::Program,
    /// What the program's errors call its entry file.
    name: &'a str,
    rules: Vec<DefId>,
}

impl Standalone<'_> {
    /// Checks a valid program again, with the library's code for systems, and builds from that.
    pub fn with(
        checked: &Checked,
        name: &str,
        build: impl FnOnce(&Standalone) -> Attempt<Artifact>,
    ) -> Result<Artifact, Vec<Report>> {
        let checked = &sno_types::check_with_systems(checked);
        let report = |error: &Diagnostic| checked.sources.report(error);
        let Some(program) = checked.program() else {
            return Err(checked.errors().map(report).collect());
        };
        let standalone = Standalone {
            checked,
            program,
            name,
            rules: checked.rules().map(|(_, def)| def).collect(),
        };
        build(&standalone).map_err(|error| vec![report(&error)])
    }

    pub fn wasi(&self) -> Attempt<Artifact> {
        if !self.rules.is_empty() {
            let rules = Exports::Rules(&self.rules);
            return self
                .on_system(SystemKind::Wasi, rules, Goal::Fast, lower)
                .map(wasm);
        }
        let mut lowered = self.command(SystemKind::Wasi, Goal::Fast, lower)?;
        lowered.module.exports[0].name = WASI_ENTRY.into();
        Ok(wasm(lowered))
    }

    /// With `workers`, the part that nothing could stop here is left to one of them.
    pub fn native(
        &self,
        target: NativeTarget,
        emit: Emit,
        workers: Option<(&Pool, &dyn Watch)>,
    ) -> Attempt<Artifact> {
        let goal = match emit {
            Emit::PlainExe => Goal::Quick,
            _ => Goal::Fast,
        };
        let is_executable = match emit {
            Emit::Exe | Emit::PlainExe => true,
            Emit::Ir => self.can_be_executable(target),
            Emit::Obj => false,
        };
        if is_executable && !target.is_linux() {
            return Err(no_executable(target));
        }
        let module = self.for_machine(is_executable, goal, lower)?.module;
        let mut header = None;
        if emit == Emit::Obj && !self.rules.is_empty() {
            header = Some(self.header(&module));
        }
        let build = NativeBuild {
            module,
            target,
            emit,
        };
        match build.perform(workers) {
            Ok(bytes) => Ok(Artifact {
                bytes,
                header,
                ..Artifact::default()
            }),
            Err(stop) => {
                // A worker's deadline is the caller's, whose own error says more.
                sno_budget::check_now();
                Err(self.error_context(&Job::default()).explain(stop).into())
            }
        }
    }

    pub fn mir(&self, machine: NativeTarget) -> Attempt<Artifact> {
        let counted: Lower<_> = |program, exports, target| {
            sno_lower::middle_form(program, exports, target, Pass::Counting)
        };
        let module = self.for_machine(self.can_be_executable(machine), Goal::Fast, counted)?;
        Ok(Artifact {
            bytes: module.print(&self.checked.sources).into_bytes(),
            ..Artifact::default()
        })
    }

    fn can_be_executable(&self, machine: NativeTarget) -> bool {
        machine.is_linux() && self.program.main().is_some()
    }

    /// The code of an executable, or else of an object.
    fn for_machine<T>(&self, is_executable: bool, goal: Goal, lower: Lower<T>) -> Attempt<T> {
        if is_executable {
            return self.command(SystemKind::Linux, goal, lower);
        }
        if self.rules.is_empty() {
            return self.command(SystemKind::Libc, goal, lower);
        }
        let platform = Platform::Device { floats: true };
        self.on_platform(platform, Exports::Rules(&self.rules), goal, lower)
    }

    fn command<T>(&self, system: SystemKind, goal: Goal, lower: Lower<T>) -> Attempt<T> {
        let Some(main) = self.program.main() else {
            let mut error = self.checked.missing_main();
            if !self.rules.is_empty() {
                error.hint = "An executable runs `main`. Add one that calls the rules, or use \
                              `--emit obj` to get them as C functions."
                    .to_owned();
            }
            return Err(error.into());
        };
        self.on_system(system, Exports::Main(main), goal, lower)
    }

    fn on_system<T>(
        &self,
        kind: SystemKind,
        exports: Exports,
        goal: Goal,
        lower: Lower<T>,
    ) -> Attempt<T> {
        let mut job = Job {
            limits: Limits::WIDEST,
            access: Access::Full,
            ..Job::default()
        };
        if kind == SystemKind::Libc {
            job.limits.memory_bytes = OBJECT_MEMORY_BYTES;
        }
        let wording = Wording {
            context: self.error_context(&job),
            name: self.name,
        };
        let system = System {
            kind,
            place: &|span| wording.site(span),
            text: &|topic| wording.text(topic),
        };
        self.on_platform(Platform::System(&system), exports, goal, lower)
    }

    fn on_platform<T>(
        &self,
        platform: Platform,
        exports: Exports,
        goal: Goal,
        lower: Lower<T>,
    ) -> Attempt<T> {
        let target = Target {
            platform,
            goal,
            imports_pins: matches!(exports, Exports::Rules(_)),
            ..Target::default()
        };
        lower(self.program, exports, target)
    }

    fn error_context<'a>(&'a self, job: &'a Job) -> ErrorContext<'a> {
        let entry = self.program.main().or(self.rules.first().copied());
        ErrorContext {
            checked: self.checked,
            job,
            entry: entry.map_or(Span::default(), |def| self.program.def(def).span),
            artifact: None,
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
