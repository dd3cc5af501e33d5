//! The order of the passes.

use crate::context::{Context, Derived, Key, Shared};
use crate::counting::{self, Borrowing};
use crate::emit::{self, Code, Runtime};
use crate::mir::{self, Func, FuncId, Functions, Ty, check};
use crate::mono::Type;
use crate::optimise::Optimiser;
use crate::parallel::{self, Effects};
use crate::reach::{self, Reach};
use crate::target::{Exports, Goal, Platform, Target};
use crate::{Result, build, cycles, link, overflow, tail, tasks, unwind};
use rustc_hash::FxHashMap;
use sno_ir::Module;
use sno_std::host::{
    CELL_BYTES_EXPORT, FAULT_EXPORT, HELP_EXPORT, LEAKED_BYTES_EXPORT, MAIN_EXPORT,
    NEW_CELL_EXPORT, PREPARE_EXPORT,
};
use sno_std::table::LibraryFn;
use sno_syntax::Span;
use sno_types::Program;
use std::borrow::Cow;
use std::sync::Arc;

/// The passes over the middle form, in order. `reach` runs along with the first two.
///
/// A target skips those that it has no use for. [`Goal::Quick`] leaves `Overflow` and `Tail` until
/// it counts each function, and [`Goal::Small`] expands its checks as it optimises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pass {
    Build,
    Optimise,
    Overflow,
    Unwind,
    Tasks,
    Cycles,
    Tail,
    Counting,
}

/// A program on its way through the passes.
struct Unit {
    exports: Vec<(Arc<str>, FuncId)>,
    functions: Functions,
    borrowing: Borrowing,
    runtime: Runtime,
}

impl Unit {
    /// The functions that are called from outside, or by code that a later pass writes.
    fn entries(&self, cx: &mut Context<'_>) -> Vec<FuncId> {
        let mut entries: Vec<FuncId> = self.exports.iter().map(|(_, id)| *id).collect();
        entries.extend(self.runtime.functions());
        if cx.has_try {
            entries.push(unwind::note_caught(cx));
        }
        entries
    }
}

/// Gives nothing if the program turns out to use tasks or `try`, and the context did not expect
/// that. The context then says which.
pub fn program(cx: &mut Context<'_>, exports: Exports<'_>) -> Result<Option<Module>> {
    let Some(mut unit) = whole_program_passes(cx, exports, Pass::Counting)? else {
        return Ok(None);
    };
    let module = link::module(cx, unit.exports, |cx, id| {
        if let Some(code) = cx.shared.code.get(&id) {
            return Cow::Borrowed(code);
        }
        let func = unit.functions.remove(&id);
        let func = func.expect("the linker asks once for each function");
        Cow::Owned(code(cx, id, func, &unit.borrowing, &unit.runtime))
    });
    module.map(Some)
}

/// As [`program`], but it stops after the pass `last`. The context must share nothing.
pub fn middle_form(
    cx: &mut Context<'_>,
    exports: Exports<'_>,
    last: Pass,
) -> Result<Option<mir::Module>> {
    let Some(mut unit) = whole_program_passes(cx, exports, last)? else {
        return Ok(None);
    };
    if last == Pass::Counting {
        for (id, func) in &mut unit.functions {
            count(cx, *id, Arc::make_mut(func), &unit.borrowing, &unit.runtime);
        }
        cx.status()?;
    }
    Ok(Some(mir::Module {
        exports: unit.exports,
        functions: unit.functions,
        shapes: cx.shapes.to_vec(),
        statics: cx.statics.to_vec(),
    }))
}

/// Runs the passes up to `last`, apart from those that [`count`] runs on each function.
fn whole_program_passes(
    cx: &mut Context<'_>,
    exports: Exports<'_>,
    last: Pass,
) -> Result<Option<Unit>> {
    let goal = cx.target.goal;
    let optimises = goal != Goal::Quick && last >= Pass::Optimise;
    let Some(mut unit) = reachable(cx, exports, optimises.then(Optimiser::default))? else {
        return Ok(None);
    };
    let first = if optimises {
        Pass::Optimise
    } else {
        Pass::Build
    };
    if cx.has_helpers {
        parallel::mark_mutable_cells(cx, &mut unit.functions);
    }
    check::after_pass(cx, first, &unit.functions);

    if goal == Goal::Fast && last >= Pass::Overflow {
        let entries = unit.entries(cx);
        expand_checks(cx, &mut unit.functions, entries);
        check::after_pass(cx, Pass::Overflow, &unit.functions);
    }
    if cx.has_try && last >= Pass::Unwind {
        let entries = unit.entries(cx);
        unwind::transform(cx, &mut unit.functions, entries);
        check::after_pass(cx, Pass::Unwind, &unit.functions);
    }
    if cx.has_tasks && last >= Pass::Tasks {
        tasks::transform(cx, &mut unit.functions, &mut unit.exports[0].1);
        check::after_pass(cx, Pass::Tasks, &unit.functions);
    }
    if (goal != Goal::Quick || !cx.target.is_engine()) && last >= Pass::Cycles {
        cycles::keep_only_cycles(&mut unit.functions);
        if !cx.target.is_engine() {
            cycles::merge(cx, &mut unit.functions);
        }
        check::after_pass(cx, Pass::Cycles, &unit.functions);
    }
    if goal != Goal::Quick && last >= Pass::Tail {
        for (id, func) in &mut unit.functions {
            tail::call_into_cells(cx, *id, Arc::make_mut(func));
        }
        check::after_pass(cx, Pass::Tail, &unit.functions);
        unit.borrowing = Borrowing::infer(cx, &unit.functions);
    }
    cx.status()?;
    Ok(Some(unit))
}

/// Builds the exports and all that they reach.
fn reachable(
    cx: &mut Context<'_>,
    exports: Exports<'_>,
    optimiser: Option<Optimiser>,
) -> Result<Option<Unit>> {
    let runtime = Runtime::new(cx);
    let mut reach = Reach::new(optimiser);
    let is_machine_code = cx.target.is_engine() && cx.target.goal == Goal::Fast;
    cx.has_helpers = is_machine_code && !cx.target.is_traced && matches!(exports, Exports::Main(_));
    let mut exported = build_exports(cx, exports);
    reach.add(cx, exported.iter().map(|(_, id)| *id))?;
    cx.has_helpers &= !reach.questions.is_empty();
    if cx.has_helpers {
        exported.extend(helper_exports(cx));
        reach.add(cx, exported.iter().map(|(_, id)| *id))?;
    }
    reach.uses_tasks |= Effects::of(cx, &reach).need_scheduler(cx);
    // A solver stops at a `try`, so its code need not be able to unwind.
    let uses_try = reach.uses_try && !cx.is_for_proof;
    if reach.uses_tasks && !cx.has_tasks || uses_try && !cx.has_try {
        cx.has_tasks |= reach.uses_tasks;
        cx.has_try |= uses_try;
        return Ok(None);
    }
    if cx.has_try {
        let note_caught = unwind::note_caught(cx);
        reach.add(cx, [note_caught])?;
    }
    if matches!(exports, Exports::Rules(_)) && reach.allocates() {
        let recover = build::recovery(cx, &reach.slots);
        for (_, rule) in &mut exported {
            *rule = build::recovering(cx, *rule, recover);
        }
    }
    if cx.target.check_leaks {
        let leak_check = build::leak_check(cx, &reach.slots);
        exported.push((LEAKED_BYTES_EXPORT.into(), leak_check));
    }
    reach.add(cx, exported.iter().map(|(_, id)| *id))?;
    cx.arrays.are_ruled_out = !cx.arrays.are_made;
    // Optimising the allocator would take most of the time that a rule of numbers needs.
    if cx.target.goal != Goal::Small || cx.has_try || reach.has_cells() {
        reach.add(cx, runtime.functions())?;
    }
    Ok(Some(Unit {
        exports: exported,
        functions: reach.finish(cx),
        borrowing: Borrowing::default(),
        runtime,
    }))
}

fn build_exports(cx: &mut Context<'_>, exports: Exports<'_>) -> Vec<(Arc<str>, FuncId)> {
    let program = cx.program;
    let name = |def| program.def(def).name.clone();
    match exports {
        Exports::Main(def) => {
            let mut exported = vec![(MAIN_EXPORT.into(), build::entry(cx, def))];
            if let Platform::System(system) = cx.target.platform {
                let prepare = (PREPARE_EXPORT, system.kind.prepare());
                let fault = (FAULT_EXPORT, system.kind.fault_handler());
                for (export, function) in [prepare, fault] {
                    let Some(function) = function else { continue };
                    let def = cx.library_def(function);
                    let ty = cx.default_type(def);
                    exported.push((export.into(), cx.function(Key::Instance(def, ty))));
                }
            }
            exported
        }
        Exports::Rules(rules) => {
            let export = |rule: &_| (name(*rule), build::rule(cx, *rule));
            rules.iter().map(export).collect()
        }
        Exports::Promises(rule) => vec![(name(rule), build::promises(cx, rule))],
        Exports::Refusal(def) => vec![(name(def), build::refusal(cx, def))],
        Exports::Contract(def) => {
            let parts = build::contract_parts(cx, def).into_iter().enumerate();
            let export = |(position, id)| (format!("{}.{position}", name(def)).into(), id);
            parts.map(export).collect()
        }
    }
}

fn helper_exports(cx: &mut Context<'_>) -> Vec<(Arc<str>, FuncId)> {
    let mut exported = vec![(HELP_EXPORT.into(), build::helper_entry(cx))];
    for (name, function) in [
        (CELL_BYTES_EXPORT, LibraryFn::PmapCellBytes),
        (NEW_CELL_EXPORT, LibraryFn::PmapNewCell),
    ] {
        let def = cx.library_def(function);
        let ty = cx.default_type(def);
        exported.push((name.into(), cx.function(Key::Instance(def, ty))));
    }
    exported
}

/// Expands the checks of arithmetic, knowing what each function is called with.
fn expand_checks(cx: &mut Context<'_>, functions: &mut Functions, mut entries: Vec<FuncId>) {
    let mut known = FxHashMap::default();
    // The scheduler's calls are not in the code yet.
    if !cx.has_tasks {
        let handlers = [true, false].map(|takes_site| cx.function(Key::Overflow { takes_site }));
        entries.extend(handlers);
        known = overflow::of_program(functions, &entries);
    }
    for (id, func) in functions {
        let func = Arc::make_mut(func);
        let operands = known
            .remove(id)
            .unwrap_or_else(|| overflow::of_function(func));
        overflow::expand(func, &operands, Goal::Fast);
    }
}

/// The last passes, which need only the one function.
fn count(
    cx: &mut Context<'_>,
    id: FuncId,
    func: &mut Func,
    borrowing: &Borrowing,
    runtime: &Runtime,
) {
    if cx.target.goal == Goal::Quick {
        overflow::expand(func, &overflow::Operands::default(), Goal::Quick);
        check::after_step(cx, Pass::Overflow, id, func);
        tail::call_into_cells(cx, id, func);
        check::after_step(cx, Pass::Tail, id, func);
    }
    counting::add_counts(cx, id, func, borrowing, runtime.is_inline());
    check::after_step(cx, Pass::Counting, id, func);
}

fn code(
    cx: &mut Context<'_>,
    id: FuncId,
    func: Arc<Func>,
    borrowing: &Borrowing,
    runtime: &Runtime,
) -> Code {
    let mut func = Arc::unwrap_or_clone(func);
    count(cx, id, &mut func, borrowing, runtime);
    emit::function(cx, id, func, runtime)
}

/// The unoptimised code of every public library function, with Int for its type variables, and
/// of showing the commonest results.
pub fn library(program: &Program) -> Shared {
    let nothing = Shared::default();
    let mut cx = Context::new(program, &nothing, Target::default(), Span::default());
    let runtime = Runtime::new(&mut cx);
    let mut roots = runtime.functions().to_vec();
    for def in program.library_defs() {
        if program.def(def).public && program.def(def).function.is_some() {
            let ty = cx.default_type(def);
            cx.can_fail(def);
            roots.push(cx.function(Key::Instance(def, ty)));
        }
    }
    for element in [Ty::INT, Ty::FLOAT, Ty::BOOL, Ty::CHAR, Ty::STRING] {
        let list = cx.types.intern(Type::List(element));
        let print = cx.function_type(&[element], Ty::UNIT);
        roots.push(cx.function(Key::Derived(Derived::Show, list)));
        roots.push(cx.function(Key::Instance(cx.library_def(LibraryFn::Print), print)));
    }
    let mut reach = Reach::new(None);
    let reached = reach.add(&mut cx, roots);
    reached.expect("the library is within the compiler's budgets");

    let self_contained = reach.self_contained(&cx);
    let (mut compiled, owned) = (FxHashMap::default(), Borrowing::default());
    for (id, func) in reach.functions {
        if !reach::needs_whole_program(&func) {
            compiled.insert(id, code(&mut cx, id, func, &owned, &runtime));
        }
    }
    cx.into_shared(compiled, self_contained)
}
