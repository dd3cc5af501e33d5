//! Takes an element out of its collection when it is read only to be replaced, as the row is in
//! `array_set i (array_set j x (array_get i grid)) grid`. The row is then not shared while it changes.

use super::updates::library_fn;
use crate::context::{Context, Key};
use crate::mir::{Atom, Block, Exit, Frame, Func, FuncId, Node, Op, Repr, Step, Ty};
use sno_std::table::LibraryFn;

/// How many steps after a read are searched for the write.
const LOOKAHEAD: usize = 40;

pub fn vacate(cx: &mut Context<'_>, func: &mut Func) {
    let Func { body, frame, .. } = func;
    body.edit_blocks(&mut |block| {
        for index in (0..block.steps.len()).rev() {
            vacate_after(cx, frame, block, index);
        }
    });
}

fn vacate_after(
    cx: &mut Context<'_>,
    frame: &mut Frame,
    block: &mut Block,
    index: usize,
) -> Option<()> {
    let read = Node::Step(&block.steps[index]);
    let reader = read.callee()?;
    let (writer, vacater) = match library_fn(cx, reader)? {
        LibraryFn::ArrayRead => (LibraryFn::ArrayWrite, LibraryFn::ArrayVacated),
        LibraryFn::DictGet if cx.compares_plainly() => {
            (LibraryFn::DictInsert, LibraryFn::DictVacated)
        }
        _ => return None,
    };
    let (key, whole) = (read.operands()[0], read.operands().last()?.var()?);
    let arity = read.operands().len();

    let later = block.steps[index + 1..].iter().map(Node::Step);
    let later = later.chain([Node::Exit(&block.exit)]).take(LOOKAHEAD);
    let (distance, write) = later
        .enumerate()
        .find(|(_, node)| needs_elements(*node, Atom::Var(whole)))?;
    let &[written_key, value, written_whole] = write.operands() else {
        return None;
    };
    let is_replaced =
        written_key == key && written_whole == Atom::Var(whole) && value != written_whole;
    if !is_replaced || library_fn(cx, write.callee()?) != Some(writer) {
        return None;
    }

    let vacater = instance_beside(cx, vacater, reader, arity)?;
    let vacated = frame.var(Repr::Cell);
    let mut between = Block {
        steps: block.steps.drain(index + 1..index + 1 + distance).collect(),
        ..Block::default()
    };
    between.rename(
        &mut |var| if var == whole { vacated } else { var },
        &mut |label| label,
    );
    let written = match block.steps.get_mut(index + 1) {
        Some(Step::Let { args, .. }) => args.as_mut_slice(),
        _ => block.exit.operands_mut(),
    };
    written[2] = Atom::Var(vacated);
    let call = Step::Let {
        var: vacated,
        op: Op::Call(vacater),
        args: vec![key, Atom::Var(whole)],
        span: None,
    };
    let steps = std::iter::once(call).chain(between.steps);
    block.steps.splice(index + 1..index + 1, steps);
    Some(())
}

/// Whether the node uses the collection for more than its length, or may skip what follows it.
fn needs_elements(node: Node<'_>, whole: Atom) -> bool {
    let needs = |node: Node<'_>| node.op() != Some(Op::Length) && node.operands().contains(&whole);
    let Node::Step(Step::Join { label, body, .. }) = node else {
        return needs(node);
    };
    let mut inside = vec![*label];
    body.any(|node| match node {
        Node::Step(Step::Join { label, .. }) => {
            inside.push(*label);
            false
        }
        Node::Exit(Exit::Jump(label, _)) if !inside.contains(label) => true,
        _ => needs(node),
    })
}

/// `vacater` at the types of `reader`, if what that reads could be changed in place.
fn instance_beside(
    cx: &mut Context<'_>,
    vacater: LibraryFn,
    reader: FuncId,
    arity: usize,
) -> Option<FuncId> {
    let Key::Instance(_, ty) = *cx.keys.get(reader) else {
        return None;
    };
    let (params, element) = cx.split_function(ty, arity);
    if element != Ty::STRING && !cx.holds_array(element) {
        return None;
    }
    let whole = params[arity - 1];
    let ty = cx.function_type(&[params[0], whole], whole);
    Some(cx.function(Key::Instance(cx.library_def(vacater), ty)))
}
