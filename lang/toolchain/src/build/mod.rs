//! The one way to build: a checked program and a target give an artifact.
//!
//! Nothing else in the product calls the lowering or an emitter.

mod source_map;
mod standalone;

use std::sync::Arc;

use sno_budget::Exceeded;
use sno_ir::Module;
use sno_lower::{Exports, Goal, Lowered, Lowering, Pass, Platform, mir};
use sno_syntax::{Diagnostic, Report, Span};
use sno_types::{DefId, Digest};

use crate::{NativeTarget, Program, Toolchain, Watch, explain, stopped_report};
use source_map::SourceMap;
use standalone::Standalone;

/// What to make of a program. The same program and target always give the same bytes, apart from an
/// [`Target::Engine`] module that is not optimised.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// For our own engines: a module whose `main` export evaluates `entry`.
    Engine {
        entry: DefId,
        /// Whether to spend milliseconds on fast code, or microseconds on small code.
        optimise: bool,
        /// Whether the module counts the bytes that are still allocated at the end.
        check_leaks: bool,
    },
    /// As `Engine`, for a run that is repeated to learn its calls.
    Traced { entry: DefId, optimise: bool },
    /// For our own engines: a module that exports one function of scalars, and names its failures.
    Function {
        def: DefId,
        /// Whether pins and `sleep` are plain imports, as on a device.
        imports_pins: bool,
    },
    /// Under a rule's name, a function that tells which of its `ensures` a result breaks.
    Promises { rule: DefId },
    /// Under a function's name, one that tells which of its `requires` refuses some arguments.
    Refusal { def: DefId },
    /// For the verifier: a function and the clauses of its `requires`, as [`Artifact::mir`].
    Contract { def: DefId },
    /// For a board: the smallest module that exports these rules. Every failure is a bare trap.
    Device { rules: Vec<DefId>, floats: bool },
    /// A WASI command. A file with rules gives those instead, with a device's imports beside WASI's.
    Wasi {
        /// What the program's errors call its entry file.
        name: String,
    },
    /// Machine code for a file.
    Native {
        /// What the program's errors call its entry file.
        name: String,
        machine: NativeTarget,
        emit: Emit,
    },
    /// As text, the middle form from which [`Emit::Ir`] is made.
    Mir { name: String, machine: NativeTarget },
}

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

#[derive(Debug, Default)]
pub struct Artifact {
    pub bytes: Vec<u8>,
    /// The C header of an object that holds rules.
    pub header: Option<String>,
    /// What a device's or a promises' module was emitted from, for those who audit it.
    pub ir: Option<Module>,
    pub mir: Option<mir::Module>,
    sites: Vec<Span>,
    pub(crate) source_map: SourceMap,
}

impl Artifact {
    /// The place that a failure names by number.
    pub fn site(&self, number: u32) -> Option<Span> {
        self.sites.get(number.checked_sub(1)? as usize).copied()
    }

    fn heap_bytes(&self) -> usize {
        let mut bytes = self.bytes.capacity() + size_of_val(&self.sites[..]);
        bytes += self.source_map.heap_bytes();
        bytes += self.header.as_ref().map_or(0, String::len);
        bytes += self.mir.as_ref().map_or(0, mir::Module::heap_bytes);
        if let Some(module) = &self.ir {
            let code = module.functions.iter();
            bytes += code
                .map(|function| size_of_val(&function.body[..]))
                .sum::<usize>();
            // Its tables and its data are about as large as in the emitted bytes.
            bytes += self.bytes.len();
        }
        bytes
    }
}

#[derive(Debug)]
pub enum BuildError {
    /// The program's own errors, what the target cannot do, or a fault of the compiler.
    Rejected(Vec<Report>),
    /// The budget ran out, which says nothing about the program.
    Stopped(Exceeded),
}

impl BuildError {
    pub fn into_reports(self) -> Vec<Report> {
        match self {
            BuildError::Rejected(errors) => errors,
            BuildError::Stopped(exceeded) => vec![stopped_report(exceeded)],
        }
    }

    /// For a caller that goes on after a rejection, and so must not take being stopped for one.
    /// That stops the caller too.
    pub fn rejection(self) -> Vec<Report> {
        match self {
            BuildError::Rejected(errors) => errors,
            BuildError::Stopped(exceeded) => exceeded.resume(),
        }
    }
}

pub(crate) type ArtifactKey = (Digest, Target);

type Attempt<T> = Result<T, Box<Diagnostic>>;

impl Toolchain {
    /// A program with errors gives those. `watch` can stop what is left to a worker.
    pub fn build(
        &self,
        program: &Program,
        target: Target,
        watch: &dyn Watch,
    ) -> Result<Arc<Artifact>, BuildError> {
        let key = key(program, target);
        if let Some(artifact) = self.artifacts.get(&key) {
            return Ok(artifact);
        }
        let make = || self.make(program, &key.1, watch);
        let artifact = match sno_budget::catch_panic(|| sno_budget::catch(make)) {
            Ok(Ok(made)) => made.map_err(BuildError::Rejected)?,
            Ok(Err(exceeded)) => return Err(BuildError::Stopped(exceeded)),
            Err(panic) => {
                let error = program.sources.report(&explain::panic(&*panic));
                return Err(BuildError::Rejected(vec![error]));
            }
        };
        let bytes = artifact.heap_bytes();
        Ok(self.artifacts.insert(key, artifact, bytes))
    }

    /// Whether [`Toolchain::build`] would find it in the cache.
    pub(crate) fn has_built(&self, program: &Program, target: Target) -> bool {
        self.artifacts.contains(&key(program, target))
    }

    fn make(
        &self,
        program: &Program,
        target: &Target,
        watch: &dyn Watch,
    ) -> Result<Artifact, Vec<Report>> {
        let Some(typed) = program.program() else {
            return Err(program.error_reports());
        };
        let plain = sno_lower::Target::default();
        let made = match target {
            &Target::Engine {
                entry,
                optimise,
                check_leaks,
            } => {
                let options = sno_lower::Options {
                    optimise,
                    check_leaks,
                };
                let lowered = match self.lowering.get() {
                    Some(warm) => warm.lower(typed, entry, options),
                    None => Lowering::new().lower(typed, entry, options),
                };
                lowered.map(wasm)
            }
            &Target::Traced { entry, optimise } => {
                let target = sno_lower::Target {
                    goal: if optimise { Goal::Fast } else { Goal::Quick },
                    is_traced: true,
                    ..plain
                };
                let cold = Lowering::new();
                let lowering = self.lowering.get().unwrap_or(&cold);
                lowering
                    .lower_for(typed, Exports::Main(entry), target)
                    .map(wasm)
            }
            &Target::Function { def, imports_pins } => {
                let target = sno_lower::Target {
                    imports_pins,
                    ..plain
                };
                lower(typed, Exports::Rules(&[def]), target).map(wasm)
            }
            &Target::Promises { rule } => {
                let target = sno_lower::Target {
                    imports_pins: true,
                    ..plain
                };
                lower(typed, Exports::Promises(rule), target).map(wasm_with_ir)
            }
            &Target::Refusal { def } => lower(typed, Exports::Refusal(def), plain).map(wasm),
            &Target::Contract { def } => {
                let target = sno_lower::Target {
                    imports_pins: true,
                    ..plain
                };
                let module =
                    sno_lower::middle_form(typed, Exports::Contract(def), target, Pass::Build);
                module.map(|module| Artifact {
                    mir: Some(module),
                    ..Artifact::default()
                })
            }
            Target::Device { rules, floats } => {
                let target = sno_lower::Target {
                    platform: Platform::Device { floats: *floats },
                    goal: Goal::Small,
                    ..plain
                };
                lower(typed, Exports::Rules(rules), target).map(wasm_with_ir)
            }
            Target::Wasi { name } => {
                return Standalone::with(program, name, |standalone| standalone.wasi());
            }
            Target::Mir { name, machine } => {
                return Standalone::with(program, name, |standalone| standalone.mir(*machine));
            }
            Target::Native {
                name,
                machine,
                emit,
            } => {
                let workers = self.workers.as_ref().map(|pool| (pool, watch));
                return Standalone::with(program, name, |standalone| {
                    standalone.native(*machine, *emit, workers)
                });
            }
        };
        made.map_err(|error| vec![program.sources.report(&error)])
    }
}

fn key(program: &Program, target: Target) -> ArtifactKey {
    (program.digest(), target)
}

/// Without the warmed library, so that the bytes depend on the program alone.
fn lower(
    program: &sno_types::Program,
    exports: Exports,
    target: sno_lower::Target,
) -> Attempt<Lowered> {
    Lowering::new().lower_for(program, exports, target)
}

pub(crate) fn wasm(lowered: Lowered) -> Artifact {
    let (bytes, offsets) = sno_wasm::emit_with_offsets(&lowered.module);
    Artifact {
        bytes,
        source_map: SourceMap::new(&lowered.module, &offsets, lowered.places),
        sites: lowered.sites,
        ..Artifact::default()
    }
}

fn wasm_with_ir(lowered: Lowered) -> Artifact {
    Artifact {
        bytes: sno_wasm::emit(&lowered.module),
        sites: lowered.sites,
        ir: Some(lowered.module),
        ..Artifact::default()
    }
}
