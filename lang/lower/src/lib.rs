//! Lowers a checked program to the IR.
//!
//! ```text
//! typed tree -> build -> [optimise] -> reach -> [unwind] -> [tasks] -> counting -> emit -> link -> IR
//! ```
//!
//! All between `build` and `emit` is the [middle form](mir). With debug assertions, it is checked
//! after every pass.
//!
//! This crate does no I/O, and knows nothing of the engines or formats that the IR is meant for.
//! Its passes recurse, so they need a thread with a stack of [`sno_syntax::STACK_BYTES`].

mod build;
mod context;
mod counting;
mod cycles;
mod emit;
mod in_place;
mod intern;
mod layout;
mod link;
pub mod mir;
mod mono;
mod optimise;
mod overflow;
mod parallel;
mod pipeline;
mod places;
mod reach;
mod tail;
mod target;
mod tasks;
mod unwind;

pub use pipeline::Pass;
pub use places::{Inlined, Mark, Places};
pub use target::{Exports, Goal, Platform, System, Target};

use context::{Context, Shared, Structural};
use sno_std::table::LibraryFn;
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
    /// Only for an engine's fast code.
    pub places: Places,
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

    /// A module for our own engines, whose `main` export evaluates `entry`.
    pub fn lower(&self, program: &Program, entry: DefId, options: Options) -> Result<Lowered> {
        let goal = if options.optimise {
            Goal::Fast
        } else {
            Goal::Quick
        };
        let target = Target {
            goal,
            check_leaks: options.check_leaks,
            ..Target::default()
        };
        self.lower_for(program, Exports::Main(entry), target)
    }

    /// Only an engine's quick code draws on what was warmed, so the bytes of every other module
    /// depend on the program alone.
    pub fn lower_for(
        &self,
        program: &Program,
        exports: Exports<'_>,
        target: Target<'_>,
    ) -> Result<Lowered> {
        let nothing = Shared::default();
        let is_plain = target.is_engine() && target.goal == Goal::Quick;
        let shared = if is_plain && !program.has_excerpt() && !changes_library(program) {
            &self.library
        } else {
            &nothing
        };
        let passes = |cx: &mut Context<'_>, exports: Exports<'_>| {
            cx.keeps_places = target.is_engine() && target.goal == Goal::Fast && !target.is_traced;
            let module = pipeline::program(cx, exports)?;
            Ok(module.map(|module| (module, std::mem::take(&mut cx.places))))
        };
        let ((module, places), sites) = run(program, shared, exports, target, passes)?;
        debug_assert_eq!(sno_ir::check(&module), Ok(()));
        Ok(Lowered {
            module,
            sites,
            places,
        })
    }
}

/// The program as the pass `last` leaves it, on its way to the module of [`Lowering::lower_for`].
pub fn middle_form(
    program: &Program,
    exports: Exports<'_>,
    target: Target<'_>,
    last: Pass,
) -> Result<mir::Module> {
    let passes =
        |cx: &mut Context<'_>, exports: Exports<'_>| pipeline::middle_form(cx, exports, last);
    let (module, _) = run(program, &Shared::default(), exports, target, passes)?;
    Ok(module)
}

/// Runs the passes, and again if they find tasks or a `try`. It also gives the sites.
fn run<T>(
    program: &Program,
    shared: &Shared,
    exports: Exports<'_>,
    target: Target<'_>,
    passes: impl Fn(&mut Context<'_>, Exports<'_>) -> Result<Option<T>>,
) -> Result<(T, Vec<Span>)> {
    let blamed = match exports {
        Exports::Main(def)
        | Exports::Rules(&[def, ..])
        | Exports::Promises(def)
        | Exports::Refusal(def)
        | Exports::Contract(def) => program.def(def).span,
        Exports::Rules([]) => Span::default(),
    };
    let nothing = Shared::default();
    let mut cx = Context::new(program, shared, target, blamed);
    cx.is_for_proof = matches!(exports, Exports::Contract(_));
    loop {
        if let Some(made) = passes(&mut cx, exports)? {
            return Ok((made, cx.sites));
        }
        let (has_tasks, has_try) = (cx.has_tasks, cx.has_try);
        if has_tasks && !matches!(exports, Exports::Main(_)) {
            cx.blamed = first_use_of_tasks(&cx).unwrap_or(blamed);
            cx.unsupported(
                "A rule cannot use tasks",
                "Call the functions one after another.",
            );
            cx.status()?;
        }
        // With either, the library's own code differs.
        cx = Context::new(program, &nothing, target, blamed);
        (cx.has_tasks, cx.has_try) = (has_tasks, has_try);
    }
}

fn first_use_of_tasks(cx: &Context<'_>) -> Option<Span> {
    let file_of = |def| cx.program.def(def).span.file;
    let tasks = file_of(cx.library_def(LibraryFn::Recv));
    let uses = cx
        .first_uses
        .iter()
        .filter(|(def, _)| file_of(**def) == tasks);
    uses.map(|(_, span)| *span)
        .min_by_key(|span| (span.file, span.start))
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
