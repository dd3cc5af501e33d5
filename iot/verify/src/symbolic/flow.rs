//! Blocks, joins and switches.
//!
//! A block is followed straight to its end. Wherever some inputs fail or leave on the way, a
//! [`Fork`] notes that, and the path narrows to the others. The forks are then undone from the last
//! to the first, which merges all that leaves for the same place.

use std::collections::BTreeMap;

use sno_lower::mir::{Arm, Atom, Block, Case, Exit, Func, Label, Node, Step, Var};

use super::value::Value;
use super::{Evaluated, Halt, Runner};
use crate::logic::{Bit, Mark, Truth};

/// One way out of some code.
struct Edge {
    /// Which of the inputs that enter the code leave it this way.
    taken: Truth,
    /// They are meant only for those inputs.
    values: Vec<Value>,
}

/// By the join that each leads to. No label is a return.
type Edges = BTreeMap<Option<Label>, Edge>;

pub struct Fork {
    before: Mark,
    goes_on: Truth,
    /// Where the other inputs went, unless they failed.
    others: Edges,
}

/// The variables of one call.
pub struct Frame {
    values: Vec<Option<Value>>,
    /// The latest result of arithmetic, and whether it wrapped, for the check that follows it.
    pub wrapped: Option<(Var, Bit)>,
}

impl Frame {
    pub fn get(&self, var: Var) -> Value {
        let value = self.values[var.index()].clone();
        value.expect("a variable is bound before it is used")
    }

    fn bind(&mut self, vars: &[Var], values: impl IntoIterator<Item = Value>) {
        for (var, value) in vars.iter().zip(values) {
            self.values[var.index()] = Some(value);
        }
    }
}

impl Runner<'_> {
    /// Runs a function's body, and goes on with the inputs for which it returns.
    pub(super) fn body(&mut self, func: &Func, args: Vec<Value>) -> Evaluated<Value> {
        self.spend(func.frame.vars.len() / 8)?;
        let mut frame = Frame {
            values: vec![None; func.frame.vars.len()],
            wrapped: None,
        };
        frame.bind(&func.params, args);
        let returned = self.block(&func.body, &mut frame)?.remove(&None);
        let Edge { taken, mut values } = returned.ok_or(Halt::DeadEnd)?;
        self.assume(taken)?;
        Ok(values.remove(0))
    }

    /// Goes on with the inputs for which this holds.
    pub(super) fn assume(&mut self, truth: Truth) -> Evaluated<()> {
        self.fork(truth, Edges::new())
    }

    /// The program fails here unless this holds.
    pub(super) fn require(&mut self, truth: Truth) -> Evaluated<()> {
        // As when a division follows the test of its divisor.
        let latest = self.forks.last();
        if latest.is_some_and(|fork| fork.goes_on.bit == truth.bit) {
            return Ok(());
        }
        let fails = self.path.circuit.and(self.path.reached, !truth.bit);
        if fails != Bit::FALSE {
            self.failures.push(fails);
        }
        self.assume(truth)
    }

    pub(super) fn fail<T>(&mut self) -> Evaluated<T> {
        self.failures.push(self.path.reached);
        Err(Halt::DeadEnd)
    }

    fn fork(&mut self, goes_on: Truth, others: Edges) -> Evaluated<()> {
        if goes_on.bit == Bit::TRUE {
            return Ok(());
        }
        let before = self.path.assuming(&goes_on);
        self.forks.push(Fork {
            before,
            goes_on,
            others,
        });
        if self.path.reached == Bit::FALSE {
            return Err(Halt::DeadEnd);
        }
        Ok(())
    }

    /// It leaves the path as it found it, and never gives a dead end.
    fn block(&mut self, block: &Block, frame: &mut Frame) -> Evaluated<Edges> {
        let (forks, failures) = (self.forks.len(), self.failures.len());
        let mut edges = match self.steps_and_exit(block, frame) {
            Err(Halt::DeadEnd) => Edges::new(),
            other => other?,
        };
        for fork in self.forks.split_off(forks).into_iter().rev() {
            edges = self.undo(fork, edges)?;
        }
        // The circuit would not always see that every input gets through.
        if self.failures.len() == failures && edges.len() == 1 {
            edges.values_mut().for_each(|edge| edge.taken = true.into());
        }
        Ok(edges)
    }

    /// The edges from before a fork, given those from after it.
    fn undo(&mut self, fork: Fork, later: Edges) -> Evaluated<Edges> {
        self.path.go_back(fork.before);
        let mut edges = fork.others;
        for (target, mut edge) in later {
            self.spend(1)?;
            edge.taken = self.path.both(&fork.goes_on, &edge.taken);
            if let Some(other) = edges.get(&target) {
                let test = Truth::between(fork.goes_on.bit, &edge.taken, &other.taken);
                edge.values = self.merge_all(&test, &edge.values, &other.values)?;
                edge.taken = self.path.either(&edge.taken, &other.taken);
            }
            edges.insert(target, edge);
        }
        Ok(edges)
    }

    fn steps_and_exit(&mut self, block: &Block, frame: &mut Frame) -> Evaluated<Edges> {
        for step in steps_that_matter(block) {
            self.spend(1)?;
            match step {
                Step::Let { var, op, args, .. } => {
                    let value = self.operation(*var, *op, args, frame)?;
                    frame.bind(&[*var], [value]);
                }
                Step::Join {
                    label,
                    params,
                    body,
                } => {
                    let mut edges = self.block(body, frame)?;
                    let Some(joined) = edges.remove(&Some(*label)) else {
                        return Ok(edges);
                    };
                    self.fork(joined.taken, edges)?;
                    frame.bind(params, joined.values);
                }
                Step::Count(_) => unreachable!("a later pass adds counts"),
            }
        }
        self.spend(1)?;
        let (target, values) = match &block.exit {
            Exit::Return(value) => (None, vec![self.value(*value, frame)?]),
            Exit::Jump(label, args) => (Some(*label), self.values(args, frame)?),
            Exit::TailCall(callee, args, _) => {
                let args = self.values(args, frame)?;
                (None, vec![self.call(*callee, args)?])
            }
            Exit::Switch(subject, arms) => return self.switch(*subject, arms, frame),
            Exit::Unreachable => return self.fail(),
            Exit::CallInto { .. } => unreachable!("a later pass makes these"),
        };
        let edge = Edge {
            taken: true.into(),
            values: values
                .into_iter()
                .map(|value| self.narrowed(value))
                .collect(),
        };
        Ok([(target, edge)].into())
    }

    fn switch(&mut self, subject: Atom, arms: &[Arm], frame: &mut Frame) -> Evaluated<Edges> {
        let subject = self.value(subject, frame)?;
        let (last, tested) = arms.split_last().expect("a switch has arms");
        let mut shapes_seen = 0;
        for arm in tested {
            self.spend(1)?;
            let test = match (&subject, arm.case) {
                (Value::Cell(cell), Case::Shape(shape)) if cell.variants.contains_key(&shape) => {
                    shapes_seen += 1;
                    if shapes_seen == cell.variants.len() {
                        true.into()
                    } else {
                        self.has_shape(cell, shape)
                    }
                }
                (Value::Cell(_), Case::Shape(_)) => false.into(),
                (_, Case::Int(number)) => self.is_number(&subject, number)?,
                _ => unreachable!("each case but the last suits the subject"),
            };
            if test.bit == Bit::TRUE {
                return self.block(&arm.body, frame);
            }
            let edges = self.block_if(&test, &arm.body, frame)?;
            self.fork(!test, edges)?;
        }
        self.block(&last.body, frame)
    }

    fn block_if(&mut self, test: &Truth, block: &Block, frame: &mut Frame) -> Evaluated<Edges> {
        let before = self.path.assuming(test);
        let mut edges = Edges::new();
        if self.path.reached != Bit::FALSE {
            edges = self.block(block, frame)?;
        }
        self.path.go_back(before);
        for edge in edges.values_mut() {
            edge.taken = self.path.both(test, &edge.taken);
        }
        Ok(edges)
    }
}

/// Once a failure is certain, the steps that are left only word its message.
fn steps_that_matter(block: &Block) -> &[Step] {
    if !matches!(block.exit, Exit::Unreachable) {
        return &block.steps;
    }
    let last = block.steps.iter().rposition(can_leave);
    &block.steps[..last.map_or(0, |last| last + 1)]
}

/// Whether control can leave a step otherwise than by going on to the next, or by failing.
fn can_leave(step: &Step) -> bool {
    let Step::Join { label, body, .. } = step else {
        return false;
    };
    let mut inside = rustc_hash::FxHashSet::from_iter([*label]);
    body.any(|node| match node {
        Node::Step(Step::Join { label, .. }) => {
            inside.insert(*label);
            false
        }
        Node::Step(_) | Node::Exit(Exit::Switch(..) | Exit::Unreachable) => false,
        Node::Exit(Exit::Jump(label, _)) => !inside.contains(label),
        Node::Exit(Exit::Return(_) | Exit::TailCall(..) | Exit::CallInto { .. }) => true,
    })
}
