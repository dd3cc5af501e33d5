//! The order of the passes.

use crate::context::{Context, Derived, Key, Shared};
use crate::counting::{self, Borrowing};
use crate::emit::{self, Code, Runtime};
use crate::mir::{Func, FuncId, Ty};
use crate::mono::Type;
use crate::optimise::Optimiser;
use crate::reach::{Functions, Reach};
use crate::{Options, Result, build, link, tail, tasks};
use rustc_hash::FxHashMap;
use sno_ir::Module;
use sno_std::host::{LEAKED_BYTES_EXPORT, MAIN_EXPORT};
use sno_syntax::Span;
use sno_types::{DefId, Program};
use std::borrow::Cow;
use std::sync::Arc;

/// Gives nothing if the program turns out to use tasks, and the context did not expect that.
pub fn program(cx: &mut Context<'_>, entry: DefId, options: Options) -> Result<Option<Module>> {
    let runtime = Runtime::new(cx, options.optimise);
    let mut reach = Reach::new(options.optimise.then(Optimiser::default));
    let mut main = build::entry(cx, entry);
    reach.add(cx, runtime.functions().into_iter().chain([main]))?;
    if reach.uses_tasks && !cx.has_tasks {
        return Ok(None);
    }
    let leak_check = options
        .check_leaks
        .then(|| build::leak_check(cx, &reach.slots));
    reach.add(cx, leak_check)?;

    let mut functions = reach.finish(cx);
    if cx.has_tasks {
        tasks::transform(cx, &mut functions, &mut main);
    }
    let borrowing = if options.optimise {
        settle_calls(cx, &mut functions)
    } else {
        Borrowing::default()
    };
    cx.status()?;

    let exports = [
        Some((MAIN_EXPORT, main)),
        leak_check.map(|check| (LEAKED_BYTES_EXPORT, check)),
    ];
    link::module(cx, exports.into_iter().flatten(), |cx, id| {
        let shared = cx.shared;
        if let Some(code) = shared.code.get(&id) {
            return Cow::Borrowed(code);
        }
        let func = functions
            .remove(&id)
            .expect("the linker asks once for each reachable function");
        Cow::Owned(code(
            cx,
            id,
            Arc::unwrap_or_clone(func),
            &borrowing,
            &runtime,
        ))
    })
    .map(Some)
}

/// Decides which tail calls must stay so, and then which parameters are only borrowed.
fn settle_calls(cx: &mut Context<'_>, functions: &mut Functions) -> Borrowing {
    for (id, func) in functions.iter_mut() {
        tail::call_into_cells(cx, *id, Arc::make_mut(func));
    }
    tail::keep_only_cycles(functions);
    Borrowing::infer(cx, functions)
}

fn code(
    cx: &mut Context<'_>,
    id: FuncId,
    mut func: Func,
    borrowing: &Borrowing,
    runtime: &Runtime,
) -> Code {
    if !runtime.is_inline() {
        tail::call_into_cells(cx, id, &mut func);
    }
    counting::add_counts(cx, id, &mut func, borrowing, runtime.is_inline());
    emit::function(cx, id, func, runtime)
}

/// The unoptimised code of every public library function, with Int for its type variables, and
/// of showing the commonest results.
pub fn library(program: &Program) -> Shared {
    let nothing = Shared::default();
    let mut cx = Context::new(program, &nothing, Span::default());
    let runtime = Runtime::new(&mut cx, false);
    let mut roots = runtime.functions().to_vec();
    for def in program
        .library_defs()
        .filter(|def| program.def(*def).public && program.def(*def).function.is_some())
    {
        let ty = cx.default_type(def);
        cx.can_fail(def);
        roots.push(cx.function(Key::Instance(def, ty)));
    }
    for element in [Ty::INT, Ty::FLOAT, Ty::BOOL, Ty::CHAR, Ty::STRING] {
        let list = cx.types.intern(Type::List(element));
        let print = cx.function_type(&[element], Ty::UNIT);
        roots.push(cx.function(Key::Derived(Derived::Show, list)));
        roots.push(cx.function(Key::Instance(cx.library_def("print"), print)));
    }
    let mut reach = Reach::new(None);
    reach
        .add(&mut cx, roots)
        .expect("the library is within the compiler's budgets");

    let mut compiled = FxHashMap::default();
    for (id, func) in reach
        .functions
        .into_iter()
        .filter(|(_, func)| !tasks::has_task_ops(func))
    {
        compiled.insert(
            id,
            code(
                &mut cx,
                id,
                Arc::unwrap_or_clone(func),
                &Borrowing::default(),
                &runtime,
            ),
        );
    }
    cx.into_shared(compiled)
}
