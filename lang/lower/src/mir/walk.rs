//! Visiting, renaming and copying blocks.

use super::{Atom, Block, Exit, Frame, Func, FuncId, Label, Op, Step, Var};

/// A step or an exit, as a walk meets it.
#[derive(Clone, Copy)]
pub enum Node<'a> {
    Step(&'a Step),
    Exit(&'a Exit),
}

impl<'a> Node<'a> {
    /// The atoms that the node itself reads. Changes of counts are not uses.
    pub fn operands(self) -> &'a [Atom] {
        match self {
            Node::Step(Step::Let { args, .. }) => args,
            Node::Exit(Exit::Return(atom) | Exit::Switch(atom, _)) => std::slice::from_ref(atom),
            Node::Exit(
                Exit::Jump(_, args) | Exit::TailCall(_, args, _) | Exit::CallInto { args, .. },
            ) => args,
            Node::Step(Step::Join { .. } | Step::Count(_)) | Node::Exit(Exit::Unreachable) => &[],
        }
    }

    /// The function that the node calls and waits for, in tail position or not.
    pub fn callee(self) -> Option<FuncId> {
        match self {
            Node::Step(Step::Let {
                op: Op::Call(callee) | Op::Catch(callee) | Op::Finally(callee),
                ..
            })
            | Node::Exit(Exit::TailCall(callee, ..)) => Some(*callee),
            _ => None,
        }
    }

    pub fn op(self) -> Option<Op> {
        match self {
            Node::Step(Step::Let { op, .. }) => Some(*op),
            _ => None,
        }
    }
}

impl Exit {
    pub fn operands_mut(&mut self) -> &mut [Atom] {
        match self {
            Exit::Return(atom) | Exit::Switch(atom, _) => std::slice::from_mut(atom),
            Exit::Jump(_, args) | Exit::TailCall(_, args, _) | Exit::CallInto { args, .. } => args,
            Exit::Unreachable => &mut [],
        }
    }
}

impl Block {
    /// Visits every node in order of execution, so that a binding comes before its uses.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(Node<'a>)) {
        sno_budget::checkpoint();
        for step in &self.steps {
            visit(Node::Step(step));
            if let Step::Join { body, .. } = step {
                body.walk(visit);
            }
        }
        visit(Node::Exit(&self.exit));
        if let Exit::Switch(_, arms) = &self.exit {
            arms.iter().for_each(|arm| arm.body.walk(visit));
        }
    }

    pub fn any(&self, mut test: impl FnMut(Node<'_>) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |node| found = found || test(node));
        found
    }

    pub fn size(&self) -> usize {
        let mut size = 0;
        self.walk(&mut |_| size += 1);
        size
    }

    /// Visits every block, inner ones first.
    pub fn edit_blocks(&mut self, edit: &mut impl FnMut(&mut Block)) {
        sno_budget::checkpoint();
        for step in &mut self.steps {
            if let Step::Join { body, .. } = step {
                body.edit_blocks(edit);
            }
        }
        if let Exit::Switch(_, arms) = &mut self.exit {
            arms.iter_mut().for_each(|arm| arm.body.edit_blocks(edit));
        }
        edit(self);
    }

    /// Renames every variable and label, where it is bound and where it is used.
    pub fn rename(
        &mut self,
        var: &mut impl FnMut(Var) -> Var,
        label: &mut impl FnMut(Label) -> Label,
    ) {
        fn rename_all(atoms: &mut [Atom], rename: &mut impl FnMut(Var) -> Var) {
            for atom in atoms {
                if let Atom::Var(var) = atom {
                    *var = rename(*var);
                }
            }
        }
        self.edit_blocks(&mut |block| {
            for step in &mut block.steps {
                match step {
                    Step::Let {
                        var: bound, args, ..
                    } => {
                        *bound = var(*bound);
                        rename_all(args, var);
                    }
                    Step::Join {
                        label: bound,
                        params,
                        ..
                    } => {
                        *bound = label(*bound);
                        params.iter_mut().for_each(|param| *param = var(*param));
                    }
                    Step::Count(_) => unreachable!("blocks are renamed before counts are added"),
                }
            }
            rename_all(block.exit.operands_mut(), var);
            if let Exit::Jump(target, _) = &mut block.exit {
                *target = label(*target);
            }
        });
    }

    /// Makes a tail call that ends this block an ordinary call, followed by a return.
    pub fn untail(&mut self, result: impl FnOnce() -> Var) {
        if let Exit::TailCall(callee, args, span) = &mut self.exit {
            let var = result();
            self.steps.push(Step::Let {
                var,
                op: Op::Call(*callee),
                args: std::mem::take(args),
                span: *span,
            });
            self.exit = Exit::Return(Atom::Var(var));
        }
    }

    /// Adds to `counts` the number of jumps to each label.
    pub fn count_jumps(&self, counts: &mut [u32]) {
        self.walk(&mut |node| {
            if let Node::Exit(Exit::Jump(label, _)) = node {
                counts[label.index()] += 1;
            }
        });
    }
}

impl Frame {
    /// A copy of the body of `func` in this frame, in which these variables are its parameters.
    pub fn adopt_with(&mut self, func: &Func, params: &[Var]) -> Block {
        let (own, mut body) = self.adopt(func);
        let mut given = |var| {
            own.iter()
                .position(|own| *own == var)
                .map_or(var, |position| params[position])
        };
        body.rename(&mut given, &mut |label| label);
        body
    }

    /// A copy of `func` with fresh variables and labels of this frame: its parameters and its body.
    pub fn adopt(&mut self, func: &Func) -> (Vec<Var>, Block) {
        let (first_var, first_label) = (self.vars.len() as u32, self.labels);
        self.vars.extend(&func.frame.vars);
        self.labels += func.frame.labels;
        let mut body = func.body.clone();
        body.rename(&mut |var| Var(first_var + var.0), &mut |label| {
            Label(first_label + label.0)
        });
        (
            func.params
                .iter()
                .map(|param| Var(first_var + param.0))
                .collect(),
            body,
        )
    }
}

impl Func {
    /// Renumbers variables and labels from zero, taking each variable's representation from `old`.
    pub fn compact(&mut self, old: &Frame) {
        let (mut vars, mut labels) = (
            rustc_hash::FxHashMap::default(),
            rustc_hash::FxHashMap::default(),
        );
        let mut reprs = Vec::new();
        let mut var = |var: Var| {
            *vars.entry(var).or_insert_with(|| {
                reprs.push(old.vars[var.index()]);
                Var(reprs.len() as u32 - 1)
            })
        };
        self.params
            .iter_mut()
            .for_each(|param| *param = var(*param));
        self.body.rename(&mut var, &mut |label| {
            let next = Label(labels.len() as u32);
            *labels.entry(label).or_insert(next)
        });
        self.frame = Frame {
            vars: reprs,
            labels: labels.len() as u32,
        };
    }
}
