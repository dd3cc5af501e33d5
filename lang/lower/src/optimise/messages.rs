//! Drops the text of errors on a device.

use crate::context::{Context, Derived, Key};
use crate::mir::{Exit, Func, Node, Op, Step};
use sno_std::table::LibraryFn;

/// A bare trap has no message, so the library calls that would write one just before it can go.
pub fn remove(cx: &Context<'_>, func: &mut Func) -> bool {
    let key = |node: Node<'_>| Some(cx.keys.get(node.callee()?));
    let calls_error = |node: Node<'_>| match key(node) {
        Some(Key::Instance(def, _)) => cx.library_fn(*def) == Some(LibraryFn::Error),
        _ => false,
    };
    let traps = |step: &Step| match step {
        Step::Join { body, .. } => body.steps.is_empty() && matches!(body.exit, Exit::Unreachable),
        _ => calls_error(Node::Step(step)),
    };
    let writes_text = |step: &mut Step| {
        let node = Node::Step(step);
        match key(node) {
            Some(Key::Instance(def, _)) if cx.program.is_library_def(*def) => {
                is_for_text(&cx.program.def(*def).name)
            }
            Some(Key::Derived(Derived::Show, _)) => true,
            _ => matches!(node.op(), Some(Op::Numeric(_) | Op::Check(..))),
        }
    };
    let mut changed = false;
    func.body.edit_blocks(&mut |block| {
        let last = calls_error(Node::Exit(&block.exit)).then_some(block.steps.len());
        if let Some(end) = block.steps.iter().position(traps).or(last) {
            block.steps.truncate(end);
            block.exit = Exit::Unreachable;
            changed = true;
        }
        while matches!(block.exit, Exit::Unreachable) && block.steps.pop_if(writes_text).is_some() {
            changed = true;
        }
    });
    changed
}

/// The library names its functions on text by a convention. One that is missed only costs bytes.
fn is_for_text(name: &str) -> bool {
    matches!(name, "show" | "length") || name.starts_with("str_") || name.starts_with("append_")
}
