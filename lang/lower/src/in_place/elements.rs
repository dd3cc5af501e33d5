//! Takes an element out of its collection when it is read only to be replaced, as the row is in
//! `array_set i (array_set j x (array_get i grid)) grid`. The row is then not shared while it changes.
//!
//! Vacating is an update like any other, which copies a shared collection. Only the write that fills
//! the gap and tests of the length are given its result, so nothing can see the gap.

use super::updates::{library_fn, step_uses};
use crate::context::{Context, Key};
use crate::mir::{self, Atom, Block, Exit, Frame, Func, Node, Op, Repr, Step, Ty};
use crate::mono::Type;
use rustc_hash::FxHashMap;
use sno_std::table::LibraryFn;

/// How many steps after a read are searched for writes, over all branches.
const LOOKAHEAD: usize = 200;

pub fn vacate(cx: &mut Context<'_>, func: &mut Func) {
    let Func { body, frame, .. } = func;
    let mut has_read = false;
    body.walk(&mut |node| {
        has_read |= matches!(node, Node::Step(step) if Read::of(cx, step).is_some());
    });
    if !has_read {
        return;
    }
    let equals = Equals::of(body);
    body.edit_blocks(&mut |block| {
        lift_reads(cx, block);
        for index in (0..block.steps.len()).rev() {
            let Some(read) = Read::of(cx, &block.steps[index]) else {
                continue;
            };
            let mut search = Search {
                cx,
                frame,
                equals: &equals,
                read,
                parts: vec![read.found],
                steps_left: LOOKAHEAD,
            };
            search.block(block, index + 1);
        }
    });
}

/// A read of an element that could be changed in place.
#[derive(Clone, Copy)]
pub(super) struct Read {
    pub found: Atom,
    pub whole: Atom,
    key: Atom,
    /// Of the key and of the collection.
    types: [Ty; 2],
    writer: LibraryFn,
    vacater: LibraryFn,
}

impl Read {
    pub fn of(cx: &mut Context<'_>, step: &Step) -> Option<Read> {
        let Step::Let { var, args, .. } = step else {
            return None;
        };
        let reader = Node::Step(step).callee()?;
        let (writer, vacater) = match library_fn(cx, reader)? {
            LibraryFn::ArrayRead => (LibraryFn::ArrayWrite, LibraryFn::ArrayVacated),
            LibraryFn::DictGet | LibraryFn::DictLookup if cx.compares_plainly() => {
                (LibraryFn::DictInsert, LibraryFn::DictVacated)
            }
            _ => return None,
        };
        let Key::Instance(_, ty) = *cx.keys.get(reader) else {
            return None;
        };
        let (params, _) = cx.split_function(ty, args.len());
        let types = [*params.first()?, *params.last()?];
        let Type::Data(_, type_args) = cx.types.get(types[1]) else {
            return None;
        };
        let element = *type_args.last()?;
        if element != Ty::STRING && !cx.holds_array(element) {
            return None;
        }
        Some(Read {
            found: Atom::Var(*var),
            whole: Atom::Var(args.last()?.var()?),
            key: args[0],
            types,
            writer,
            vacater,
        })
    }
}

/// Moves a read that opens a join in front of it, where it also precedes a write after the join.
/// That is the subject in `dict_insert k (case dict_lookup k d of ...) d`.
fn lift_reads(cx: &mut Context<'_>, block: &mut Block) {
    for index in (0..block.steps.len()).rev() {
        let Step::Join { body, .. } = &mut block.steps[index] else {
            continue;
        };
        let is_plain = |step: &&Step| matches!(step, Step::Let { op, .. } if *op != Op::Rare);
        let opening = body.steps.iter().take_while(is_plain).count();
        let is_read = |step: &Step| Read::of(cx, step).is_some();
        if let Some(last) = body.steps[..opening].iter().rposition(is_read) {
            let lifted: Vec<Step> = body.steps.drain(..=last).collect();
            block.steps.splice(index..index, lifted);
        }
    }
}

/// For a variable, the first one that was computed in the same way, as when `i + 1` is written twice.
struct Equals(FxHashMap<Atom, Atom>);

impl Equals {
    fn of(body: &Block) -> Equals {
        let (mut equals, mut firsts) = (Equals(FxHashMap::default()), FxHashMap::default());
        body.walk(&mut |node| {
            if let Node::Step(Step::Let { var, op, args, .. }) = node
                && matches!(op, Op::Numeric(_) | Op::Select | Op::Field(..) | Op::New(_))
            {
                let args: Vec<Atom> = args.iter().map(|arg| equals.get(*arg)).collect();
                let first = *firsts.entry((*op, args)).or_insert(Atom::Var(*var));
                equals.0.insert(Atom::Var(*var), first);
            }
        });
        equals
    }

    fn get(&self, atom: Atom) -> Atom {
        self.0.get(&atom).copied().unwrap_or(atom)
    }
}

/// Looks for the writes that replace what one read found.
struct Search<'s, 'a> {
    cx: &'s mut Context<'a>,
    frame: &'s mut Frame,
    equals: &'s Equals,
    read: Read,
    /// What it found, and the cells that were made from that.
    parts: Vec<Atom>,
    steps_left: usize,
}

impl Search<'_, '_> {
    /// The gap opens in the block of the write, after the last other use of the collection.
    fn block(&mut self, block: &mut Block, from: usize) {
        let first = from.max(usize::from(mir::is_rare(&block.steps)));
        let (mut gap, mut is_worth_it) = (first, false);
        for index in first..=block.steps.len() {
            if self.steps_left == 0 {
                return;
            }
            self.steps_left -= 1;
            let step = block.steps.get(index);
            if self.is_write(step.map_or(Node::Exit(&block.exit), Node::Step)) {
                if is_worth_it {
                    self.open_gap(block, gap, index);
                }
                return;
            }
            let Some(step) = block.steps.get_mut(index) else {
                break;
            };
            if needs_elements(Node::Step(step), self.read.whole) {
                (gap, is_worth_it) = (index + 1, false);
                if let Step::Join { body, .. } = step {
                    self.block(body, 0);
                }
            }
            if step_uses(step, &self.parts) {
                is_worth_it |= index >= gap;
                self.note_parts(step);
            }
        }
        if let Exit::Switch(_, arms) = &mut block.exit {
            for arm in arms {
                self.block(&mut arm.body, 0);
            }
        }
    }

    fn is_write(&self, node: Node<'_>) -> bool {
        let &[key, value, whole] = node.operands() else {
            return false;
        };
        let writer = node.callee().and_then(|id| library_fn(self.cx, id));
        writer == Some(self.read.writer)
            && self.equals.get(key) == self.equals.get(self.read.key)
            && whole == self.read.whole
            && value != whole
    }

    fn note_parts(&mut self, step: &Step) {
        let bound = match step {
            Step::Let { var, .. } => std::slice::from_ref(var),
            Step::Join { params, .. } => params.as_slice(),
            Step::Count(_) => &[],
        };
        let cells = mir::atoms(bound).into_iter();
        let cells = cells.filter(|atom| self.frame.cell(*atom).is_some());
        self.parts.extend(cells);
    }

    fn open_gap(&mut self, block: &mut Block, gap: usize, write: usize) {
        let read = self.read;
        let ty = self.cx.function_type(&read.types, read.types[1]);
        let def = self.cx.library_def(read.vacater);
        let vacater = self.cx.function(Key::Instance(def, ty));
        let vacated = self.frame.var(Repr::Cell);
        let mut between = Block {
            steps: block.steps.drain(gap..write).collect(),
            ..Block::default()
        };
        let whole = read.whole.var();
        between.rename(
            &mut |var| if Some(var) == whole { vacated } else { var },
            &mut |label| label,
        );
        let written = match block.steps.get_mut(gap) {
            Some(Step::Let { args, .. }) => args.as_mut_slice(),
            _ => block.exit.operands_mut(),
        };
        written[2] = Atom::Var(vacated);
        let call = Step::Let {
            var: vacated,
            op: Op::Call(vacater),
            args: vec![read.key, read.whole],
            span: None,
        };
        let steps = std::iter::once(call).chain(between.steps);
        block.steps.splice(gap..gap, steps);
    }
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
