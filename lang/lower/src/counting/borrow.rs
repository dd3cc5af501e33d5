//! Finds the parameters that a function only looks at. The caller lends those, so walking a
//! list or a tree changes no counts.

use crate::context::Context;
use crate::mir::{Atom, Exit, Func, FuncId, Functions, Node, Op, Step, Var};
use rustc_hash::{FxHashMap, FxHashSet};
use std::hash::Hash;

/// A function and the position of one of its parameters.
type Param = (FuncId, usize);

/// By default every parameter is owned.
#[derive(Default)]
pub struct Borrowing {
    borrowed: FxHashSet<Param>,
}

impl Borrowing {
    pub fn infer(cx: &Context<'_>, functions: &Functions) -> Borrowing {
        let mut rules = Rules::default();
        let mut borrowed = FxHashSet::default();
        for (id, func) in functions {
            let cells = (0..func.params.len())
                .filter(|position| func.frame.cell(Atom::Var(func.params[*position])).is_some());
            borrowed.extend(cells.map(|position| (*id, position)));
            rules.gather(cx, *id, func);
        }
        rules.own_what_an_update_may_meet();
        while let Some(param) = rules.owned.pop() {
            if borrowed.remove(&param) {
                rules
                    .owned
                    .extend(rules.implied.remove(&param).unwrap_or_default());
            }
        }
        Borrowing { borrowed }
    }

    pub fn is_borrowed(&self, id: FuncId, position: usize) -> bool {
        self.borrowed.contains(&(id, position))
    }

    /// Whether a node of the function `within` takes over its operand at this position.
    pub fn consumes(&self, within: FuncId, node: Node<'_>, position: usize) -> bool {
        match receiver(within, node) {
            Some(callee) => !self.is_borrowed(callee, position),
            None => stores(node, position),
        }
    }
}

fn receiver(within: FuncId, node: Node<'_>) -> Option<FuncId> {
    node.callee()
        .or(matches!(node, Node::Exit(Exit::CallInto { .. })).then_some(within))
}

fn stores(node: Node<'_>, position: usize) -> bool {
    match node.op() {
        Some(Op::New(_) | Op::NewMutable(_) | Op::Own) => true,
        Some(Op::Store(_)) => position == 2,
        _ => matches!(node, Node::Exit(Exit::Return(_) | Exit::Jump(..))),
    }
}

#[derive(Default)]
struct Rules {
    owned: Vec<Param>,
    /// When the key is owned, so are these.
    implied: FxHashMap<Param, Vec<Param>>,
    /// The functions that update an array themselves.
    updating: Vec<FuncId>,
    callers: FxHashMap<FuncId, Vec<FuncId>>,
    /// The parameters of which the function itself keeps or returns some part.
    escaping: Vec<Param>,
    /// The parameters of which some part is passed as the key.
    sources: FxHashMap<Param, Vec<Param>>,
}

/// The roots, and all that the edges lead to from them.
fn spread<T: Copy + Eq + Hash>(mut pending: Vec<T>, edges: &FxHashMap<T, Vec<T>>) -> FxHashSet<T> {
    let mut found = FxHashSet::default();
    while let Some(item) = pending.pop() {
        sno_budget::checkpoint();
        if found.insert(item) {
            pending.extend(edges.get(&item).into_iter().flatten());
        }
    }
    found
}

/// What a cell variable was read out of, through any number of fields.
#[derive(Clone, Copy)]
enum Root {
    Param(usize),
    Static,
}

impl Rules {
    /// An array that comes out of a lent value is still held by the lender, and an update would
    /// copy it. So a function that reaches an update owns each parameter of which a part escapes.
    fn own_what_an_update_may_meet(&mut self) {
        if self.updating.is_empty() {
            return;
        }
        let updating = spread(std::mem::take(&mut self.updating), &self.callers);
        let escaping = spread(std::mem::take(&mut self.escaping), &self.sources);
        let met = escaping.into_iter().filter(|(id, _)| updating.contains(id));
        self.owned.extend(met);
    }

    fn gather(&mut self, cx: &Context<'_>, id: FuncId, func: &Func) {
        sno_budget::checkpoint();
        let mut made_classes = FxHashSet::default();
        func.body.walk(&mut |node| {
            if let Some(Op::New(shape)) = node.op() {
                made_classes.insert(cx.shapes.get(shape).class());
            }
        });
        let mut roots: FxHashMap<Var, Root> = func
            .params
            .iter()
            .copied()
            .zip((0..).map(Root::Param))
            .collect();
        func.body.walk(&mut |node| {
            if let Node::Step(Step::Let { var, op: Op::Field(shape, _), args, .. }) = node
                && let Some(root) = args[0].var().map_or(Some(Root::Static), |whole| roots.get(&whole).copied())
            {
                roots.insert(*var, root);
                // Only an owner can reuse the cell.
                if let (Root::Param(param), true) = (root, made_classes.contains(&cx.shapes.get(*shape).class())) {
                    self.owned.push((id, param));
                }
            }
            if node.op() == Some(Op::Own) {
                self.updating.push(id);
            }
            if let Some(callee) = node.callee() {
                self.callers.entry(callee).or_default().push(id);
            }
            for (position, operand) in node.operands().iter().enumerate() {
                if let Some(cell) = func.frame.cell(*operand) {
                    let is_whole = matches!(roots.get(&cell), Some(Root::Param(param)) if func.params[*param] == cell);
                    self.passed(id, node, position, roots.get(&cell).copied(), is_whole);
                }
            }
        });
    }

    fn passed(
        &mut self,
        id: FuncId,
        node: Node<'_>,
        position: usize,
        root: Option<Root>,
        is_whole: bool,
    ) {
        sno_budget::checkpoint();
        if let Some(Root::Param(param)) = root {
            match receiver(id, node) {
                Some(callee) => self
                    .sources
                    .entry((callee, position))
                    .or_default()
                    .push((id, param)),
                None if stores(node, position) => self.escaping.push((id, param)),
                None => {}
            }
        }
        // Nothing runs after a tail call, so it can lend only what was lent to its caller.
        let is_last = matches!(node, Node::Exit(_));
        match (receiver(id, node), root) {
            (Some(callee), Some(Root::Param(param))) => {
                self.implied
                    .entry((callee, position))
                    .or_default()
                    .push((id, param));
                if is_last {
                    self.implied
                        .entry((id, param))
                        .or_default()
                        .push((callee, position));
                }
            }
            // A recursion that lent each level a new value would keep them all until it unwinds.
            (Some(callee), None) if is_last || callee == id => self.owned.push((callee, position)),
            // One count at the end of a search is less than one at each step.
            (None, _) if matches!(node, Node::Exit(Exit::Return(_))) => {}
            (None, Some(Root::Param(param)))
                if is_whole && (stores(node, position) || node.op() == Some(Op::IsUnique)) =>
            {
                self.owned.push((id, param));
            }
            _ => {}
        }
    }
}
