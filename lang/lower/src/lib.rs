//! Lowers a checked program to the IR.
//!
//! ```text
//! typed tree -> build -> [optimise] -> reach -> [tasks] -> counting -> emit -> link -> IR
//! ```
//!
//! This crate does no I/O, and knows nothing of the engines or formats that the IR is meant for.
//! Its passes recurse, so they need a thread with a stack of [`sno_syntax::STACK_BYTES`].

mod build;
mod context;
mod counting;
mod emit;
mod intern;
mod layout;
mod link;
mod mir;
mod mono;
mod optimise;
mod pipeline;
mod reach;
mod tail;
mod tasks;

use context::{Context, Shared, Structural};
use sno_syntax::{Diagnostic, Span};
use sno_types::{DefId, Program, TypeView};

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// Whether to spend milliseconds on fast code, or microseconds on small code.
    pub optimise: bool,
    /// Whether to add the export [`sno_std::host::LEAKED_BYTES_EXPORT`].
    pub check_leaks: bool,
}

#[derive(Debug)]
pub struct Lowered {
    pub module: sno_ir::Module,
    /// The place of a failure with site `n` is `sites[n - 1]`. Site 0 is no place.
    pub sites: Vec<Span>,
}

/// Lowers programs, sharing the library's code between them when it has been warmed.
#[derive(Default)]
pub struct Lowering {
    library: Shared,
}

impl Lowering {
    /// Keeps nothing, which is quickest for a single program.
    pub fn new() -> Lowering {
        Lowering::default()
    }

    /// Lowers the library's common instances once, for all later programs.
    pub fn warm() -> Lowering {
        Lowering {
            library: pipeline::library(&Program::empty()),
        }
    }

    /// A module whose `main` export evaluates `entry` and hands its shown value to the host.
    pub fn lower(&self, program: &Program, entry: DefId, options: Options) -> Result<Lowered> {
        // Optimised code starts from nothing, so that its bytes depend on the program alone.
        let nothing = Shared::default();
        let shared = if options.optimise || changes_library(program) {
            &nothing
        } else {
            &self.library
        };
        let mut cx = Context::new(program, shared, program.def(entry).span);
        let module = loop {
            if let Some(module) = pipeline::program(&mut cx, entry, options)? {
                break module;
            }
            // Under the scheduler the library's own code differs.
            cx = Context::new(program, &nothing, program.def(entry).span);
            cx.has_tasks = true;
        };
        debug_assert_eq!(sno_ir::check(&module), Ok(()));
        Ok(Lowered {
            module,
            sites: cx.sites,
        })
    }
}

/// Whether the program gives a type of the library its own way to be shown or compared.
fn changes_library(program: &Program) -> bool {
    let mut impls = Structural::of(program)
        .all()
        .into_iter()
        .flat_map(|of| program.impls(of));
    impls.any(|written| {
        let is_own_type = matches!(program.view(written.ty), TypeView::Data(data, _) if !program.is_library_data(data));
        !is_own_type && written.methods.iter().any(|method| !program.is_library_def(*method))
    })
}
