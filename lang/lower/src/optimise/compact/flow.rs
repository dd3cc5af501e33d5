//! Reads blocks as formulas.

use super::formula::{Formulas, Term};
use crate::mir::{Arm, Atom, Block, Case, Exit, Frame, Label, Op, Repr, Step, Var};
use rustc_hash::FxHashMap;
use sno_ir::Op::{I32Eq, I64DivS, I64Eq, I64RemS};

/// With more arms, a table of jumps is as small, and much quicker.
const MAX_ARMS: usize = 12;

/// One way out of a block. Its formulas hold only when nothing traps.
#[derive(Clone)]
struct Way {
    /// No label is a return.
    to: Option<Label>,
    when: Term,
    values: Vec<Term>,
}

struct Flow {
    trap: Term,
    ways: Vec<Way>,
}

/// A block with at most one way out.
pub struct Ending {
    pub trap: Term,
    pub values: Vec<Term>,
    to: Option<Option<Label>>,
}

impl Ending {
    pub fn exit(&self, values: Vec<Atom>) -> Exit {
        match self.to {
            None => Exit::Unreachable,
            Some(None) => Exit::Return(values[0]),
            Some(Some(label)) => Exit::Jump(label, values),
        }
    }
}

/// Code that has been read since the last step with an effect.
pub struct Stretch {
    pub formulas: Formulas,
    /// When the steps taken by [`Stretch::start_of`] trap.
    pub trap: Term,
    terms: FxHashMap<Var, Term>,
}

impl Stretch {
    pub fn new(bools: &[Var]) -> Stretch {
        let mut formulas = Formulas::new();
        for var in bools {
            let term = formulas.atom(Atom::Var(*var));
            formulas.declare_truth(term);
        }
        Stretch {
            formulas,
            trap: Term::FALSE,
            terms: FxHashMap::default(),
        }
    }

    pub fn term(&mut self, atom: Atom) -> Term {
        let known = atom.var().and_then(|var| self.terms.get(&var)).copied();
        known.unwrap_or_else(|| self.formulas.atom(atom))
    }

    /// Reads all of a block, if it has no effect and only one way out.
    pub fn whole(&mut self, frame: &Frame, block: &Block) -> Option<Ending> {
        let flow = self.flow(frame, &block.steps, &block.exit);
        self.terms.clear();
        let Flow { trap, mut ways } = flow.filter(|flow| flow.ways.len() <= 1)?;
        let way = ways.pop();
        Some(Ending {
            trap,
            to: way.as_ref().map(|way| way.to),
            values: way.map_or(Vec::new(), |way| way.values),
        })
    }

    /// Takes as much off the start of a block as has no effect but to trap. Gives what that binds.
    pub fn start_of(&mut self, frame: &Frame, block: &mut Block) -> Vec<Var> {
        let mut bound = Vec::new();
        loop {
            let steps = block.steps.iter();
            let taken = steps
                .map_while(|step| self.take(frame, step, &mut bound))
                .count();
            block.steps.drain(..taken);
            let (true, Exit::Switch(subject, arms)) = (block.steps.is_empty(), &mut block.exit)
            else {
                return bound;
            };
            let traps =
                |arm: &Arm| arm.body.steps.is_empty() && matches!(arm.body.exit, Exit::Unreachable);
            let trapping = arms.iter().position(traps).filter(|_| arms.len() == 2);
            let Some((trapping, first)) = trapping.zip(self.test(frame, *subject, arms, 0)) else {
                return bound;
            };
            self.trap = self
                .formulas
                .or(self.trap, if trapping == 0 { first } else { !first });
            *block = arms.swap_remove(1 - trapping).body;
        }
    }

    fn take(&mut self, frame: &Frame, step: &Step, bound: &mut Vec<Var>) -> Option<()> {
        match step {
            Step::Let { var, op, args, .. } => {
                self.bind(*var, *op, args)?;
                bound.push(*var);
            }
            Step::Join {
                label,
                params,
                body,
            } => {
                let flow = self.flow(frame, &body.steps, &body.exit)?;
                let [way] = &flow.ways[..] else { return None };
                (way.to == Some(*label)).then_some(())?;
                self.terms
                    .extend(params.iter().copied().zip(way.values.iter().copied()));
                self.trap = self.formulas.or(self.trap, flow.trap);
                bound.extend(params);
            }
            Step::Count(_) => return None,
        }
        Some(())
    }

    /// Refuses what may not be computed on a path that does not ask for it.
    fn bind(&mut self, var: Var, op: Op, args: &[Atom]) -> Option<()> {
        let args: Vec<Term> = args.iter().map(|arg| self.term(*arg)).collect();
        let term = match op {
            Op::Numeric(op @ (I64DivS | I64RemS)) if self.formulas.integer(args[1]) > Some(0) => {
                self.formulas.numeric(op, &args)
            }
            Op::Numeric(op) if !op.can_trap() => self.formulas.numeric(op, &args),
            Op::Select => {
                let test = self.formulas.truth(args[0]);
                self.formulas.select(test, args[1], args[2])
            }
            _ => return None,
        };
        self.terms.insert(var, term);
        Some(())
    }

    /// Whether the subject is of this arm's case.
    fn test(&mut self, frame: &Frame, subject: Atom, arms: &[Arm], arm: usize) -> Option<Term> {
        let (Case::Int(number), term) = (arms[arm].case, self.term(subject)) else {
            return None;
        };
        let (op, number) = match frame.repr(subject) {
            Repr::I32 if number == 1 && arms.len() == 2 && arms[1].case == Case::Int(0) => {
                return Some(self.formulas.truth(term));
            }
            Repr::I32 => (I32Eq, Atom::I32(number as i32)),
            Repr::I64 => (I64Eq, Atom::I64(number)),
            _ => return None,
        };
        let number = self.formulas.atom(number);
        Some(self.formulas.numeric(op, &[term, number]))
    }

    fn flow(&mut self, frame: &Frame, steps: &[Step], exit: &Exit) -> Option<Flow> {
        sno_budget::checkpoint();
        for (position, step) in steps.iter().enumerate() {
            match step {
                Step::Let { var, op, args, .. } => self.bind(*var, *op, args)?,
                Step::Join {
                    label,
                    params,
                    body,
                } => {
                    let mut body = self.flow(frame, &body.steps, &body.exit)?;
                    let Some(own) = body.ways.iter().position(|way| way.to == Some(*label)) else {
                        return Some(body);
                    };
                    let own = body.ways.remove(own);
                    self.terms.extend(params.iter().copied().zip(own.values));
                    let rest = self.flow(frame, &steps[position + 1..], exit)?;
                    let mut flow = match body.ways.is_empty() {
                        true => rest,
                        false => self.either(own.when, rest, flow_of(Term::FALSE, body.ways)),
                    };
                    flow.trap = self.formulas.or(body.trap, flow.trap);
                    return Some(flow);
                }
                Step::Count(_) => return None,
            }
        }
        let (to, values) = match exit {
            Exit::Return(value) => (None, std::slice::from_ref(value)),
            Exit::Jump(label, values) => (Some(*label), &values[..]),
            Exit::Unreachable => return Some(flow_of(Term::TRUE, Vec::new())),
            Exit::Switch(subject, arms) if arms.len() <= MAX_ARMS => {
                let (last, tested) = arms.split_last()?;
                let mut flow = self.flow(frame, &last.body.steps, &last.body.exit)?;
                for (position, arm) in tested.iter().enumerate().rev() {
                    let test = self.test(frame, *subject, arms, position)?;
                    let taken = self.flow(frame, &arm.body.steps, &arm.body.exit)?;
                    flow = self.either(test, taken, flow);
                }
                return Some(flow);
            }
            _ => return None,
        };
        // A cell cannot be selected, since its count must follow the path.
        let is_scalar = |value: &Atom| frame.repr(*value) != Repr::Cell;
        values.iter().all(is_scalar).then_some(())?;
        let mut term = |value: &Atom| match frame.repr(*value) {
            Repr::Unit => self.term(Atom::Unit),
            _ => self.term(*value),
        };
        let way = Way {
            to,
            when: Term::TRUE,
            values: values.iter().map(&mut term).collect(),
        };
        Some(flow_of(Term::FALSE, vec![way]))
    }

    fn either(&mut self, test: Term, yes: Flow, mut no: Flow) -> Flow {
        let formulas = &mut self.formulas;
        let trap = formulas.select(test, yes.trap, no.trap);
        if yes.ways.is_empty() || no.ways.is_empty() {
            return flow_of(trap, [yes.ways, no.ways].concat());
        }
        let mut ways = yes.ways;
        for way in &mut ways {
            let other = no.ways.iter().position(|other| other.to == way.to);
            let other = other.map(|other| no.ways.remove(other));
            let otherwise = other.as_ref().map_or(Term::FALSE, |other| other.when);
            way.when = formulas.select(test, way.when, otherwise);
            for (value, other) in way
                .values
                .iter_mut()
                .zip(other.into_iter().flat_map(|other| other.values))
            {
                *value = formulas.select(test, *value, other);
            }
        }
        for mut way in no.ways {
            way.when = formulas.and(!test, way.when);
            ways.push(way);
        }
        flow_of(trap, ways)
    }
}

fn flow_of(trap: Term, mut ways: Vec<Way>) -> Flow {
    if let [only] = &mut ways[..] {
        only.when = Term::TRUE;
    }
    Flow { trap, ways }
}
