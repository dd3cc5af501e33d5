//! Computes both arms of a cheap conditional and selects one, which no branch predictor can miss.

use crate::mir::{Arm, Atom, Block, Case, Exit, Frame, Func, Node, Op, Repr, Step};
use crate::overflow::{self, Checked};

const MAX_STEPS: usize = 3;
const MAX_SELECTS: usize = 3;

/// Says whether any conditional was merged.
pub fn merge_cheap_arms(func: &mut Func) -> bool {
    let mut changed = false;
    let Func { body, frame, .. } = func;
    body.edit_blocks(&mut |block| {
        let Exit::Switch(condition, arms) = &mut block.exit else {
            return;
        };
        let ([
            Arm {
                case: Case::Int(1),
                body: yes,
            },
            Arm {
                case: Case::Int(0),
                body: no,
            },
        ]
        | [
            Arm {
                case: Case::Int(0),
                body: no,
            },
            Arm {
                case: Case::Int(1),
                body: yes,
            },
        ]) = arms.as_mut_slice()
        else {
            return;
        };
        if frame.repr(*condition) != Repr::I32
            || !is_cheap(yes)
            || !is_cheap(no)
            || !can_merge(frame, &yes.exit, &no.exit)
        {
            return;
        }
        for (arm, is_yes) in [(&mut *yes, true), (&mut *no, false)] {
            for mut step in arm.steps.drain(..) {
                guard_check(frame, &mut step, *condition, is_yes, &mut block.steps);
                block.steps.push(step);
            }
        }
        let mut exit = std::mem::take(&mut yes.exit);
        for (value, other) in exit
            .operands_mut()
            .iter_mut()
            .zip(Node::Exit(&no.exit).operands())
        {
            match (*value, *other) {
                (a, b) if a == b || frame.repr(a) == Repr::Unit => {}
                (Atom::TRUE, Atom::FALSE) => *value = *condition,
                (a, b) => {
                    let var = frame.var(frame.repr(a));
                    block.steps.push(Step::Let {
                        var,
                        op: Op::Select,
                        args: vec![*condition, a, b],
                        span: None,
                    });
                    *value = Atom::Var(var);
                }
            }
        }
        block.exit = exit;
        changed = true;
    });
    changed
}

/// Makes a check count only when its arm is the chosen one. The steps that this needs go to `out`.
fn guard_check(
    frame: &mut Frame,
    step: &mut Step,
    condition: Atom,
    is_yes: bool,
    out: &mut Vec<Step>,
) {
    let Step::Let {
        op: Op::Check(..),
        args,
        ..
    } = step
    else {
        return;
    };
    let mut truth = |op, args| {
        let var = frame.var(Repr::I32);
        let op = Op::Numeric(op);
        out.push(Step::Let {
            var,
            op,
            args,
            span: None,
        });
        Atom::Var(var)
    };
    let mut is_chosen = condition;
    if !is_yes {
        is_chosen = truth(sno_ir::Op::I32Eqz, vec![condition]);
    }
    let mut checked = Checked::from_args(args);
    checked.when = match checked.when {
        Atom::TRUE => is_chosen,
        when => truth(sno_ir::Op::I32And, vec![when, is_chosen]),
    };
    *args = checked.into_args();
}

fn is_cheap(arm: &Block) -> bool {
    use sno_ir::Op::{F64Div, F64Sqrt, I64DivS};
    let is_cheap_step = |step: &Step| match step {
        Step::Let {
            op: Op::Numeric(I64DivS),
            args,
            ..
        } => matches!(args[1], Atom::I64(divisor @ 1..) if divisor.count_ones() == 1),
        Step::Let {
            op: Op::Numeric(op),
            ..
        } => !op.can_trap() && !matches!(op, F64Div | F64Sqrt),
        step => matches!(step, Step::Let { op: Op::Select, .. }),
    };
    let mut steps = arm.steps.iter().filter(|step| !overflow::is_check(step));
    steps.clone().count() <= MAX_STEPS && steps.all(is_cheap_step)
}

fn can_merge(frame: &Frame, yes: &Exit, no: &Exit) -> bool {
    let same_target = match (yes, no) {
        (Exit::Return(_), Exit::Return(_)) => true,
        (Exit::Jump(a, _), Exit::Jump(b, _)) => a == b,
        (Exit::TailCall(a, ..), Exit::TailCall(b, ..)) => a == b,
        _ => false,
    };
    let differing = || {
        Node::Exit(yes)
            .operands()
            .iter()
            .zip(Node::Exit(no).operands())
            .filter(|(a, b)| a != b)
    };
    same_target
        && differing().count() <= MAX_SELECTS
        && differing().all(|(value, _)| frame.repr(*value) != Repr::Cell)
}
