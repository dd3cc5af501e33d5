//! Each test breaks one sound function in one way.

use super::*;
use crate::mir::{Arithmetic, Frame, Kind};
use sno_ir::Op::{I64Add, I64LtS};

const N: Var = Var(0);
const IS_SMALL: Var = Var(1);
const NEXT: Var = Var(2);
const CHOSEN: Var = Var(3);
const BOXED: Var = Var(4);
const SPARE: Var = Var(5);
const ITSELF: FuncId = FuncId(0);
const BOX: ShapeId = ShapeId(0);

fn step(var: Var, op: Op, args: &[Atom]) -> Step {
    Step::Let {
        var,
        op,
        args: args.to_vec(),
        span: None,
    }
}

/// `f n = Box (? n < 9 -> n + 1 : 0)`
fn sound() -> Func {
    let yes = Block {
        steps: vec![step(
            NEXT,
            Op::Numeric(I64Add),
            &[Atom::Var(N), Atom::I64(1)],
        )],
        exit: Exit::Jump(Label(0), vec![Atom::Var(NEXT)]),
    };
    let no = Exit::Jump(Label(0), vec![Atom::I64(0)]).into();
    let steps = vec![
        step(IS_SMALL, Op::Numeric(I64LtS), &[Atom::Var(N), Atom::I64(9)]),
        Step::Join {
            label: Label(0),
            params: vec![CHOSEN],
            body: Exit::branch(Atom::Var(IS_SMALL), yes, no).into(),
        },
        step(BOXED, Op::New(BOX), &[Atom::Var(CHOSEN)]),
    ];
    use Repr::*;
    let frame = Frame {
        vars: vec![I64, I32, I64, I64, Cell, Unit],
        labels: 1,
    };
    let exit = Exit::Return(Atom::Var(BOXED));
    Func::generated("f", vec![N], Cell, frame, Block { steps, exit })
}

fn fault_after(pass: Pass, damage: impl FnOnce(&mut Func)) -> Option<Fault> {
    let (callee, mut func) = (sound(), sound());
    damage(&mut func);
    let shape = Shape {
        kind: Kind::Data { tag: 0 },
        fields: vec![Repr::I64],
    };
    let around = Surroundings {
        pass,
        shape: &|_| &shape,
        function: &|id| (id == ITSELF).then_some(&callee),
        is_complete: true,
    };
    check(&around, &func).err()
}

#[track_caller]
fn rejects(damage: impl FnOnce(&mut Func), fault: Fault) {
    assert_eq!(fault_after(Pass::Build, damage), Some(fault));
}

fn last_step(var: Var, op: Op, args: &[Atom]) -> impl FnOnce(&mut Func) + use<> {
    let step = step(var, op, args);
    |func| func.body.steps[2] = step
}

fn exit(exit: Exit) -> impl FnOnce(&mut Func) {
    |func| func.body.exit = exit
}

fn arms(func: &mut Func) -> &mut Vec<Arm> {
    let Step::Join { body, .. } = &mut func.body.steps[1] else {
        panic!("the second step is a join");
    };
    let Exit::Switch(_, arms) = &mut body.exit else {
        panic!("the join holds a switch");
    };
    arms
}

fn arity(expected: usize, found: usize) -> Fault {
    Fault::Arity { expected, found }
}

fn repr(atom: Atom, found: Repr) -> Fault {
    Fault::Repr { atom, found }
}

#[test]
fn the_sound_function_passes() {
    assert_eq!(fault_after(Pass::Build, |_| {}), None);
}

#[test]
fn scopes() {
    let boxing = |var| last_step(BOXED, Op::New(BOX), &[Atom::Var(var)]);
    rejects(boxing(NEXT), Fault::OutOfScope(NEXT));
    rejects(boxing(BOXED), Fault::OutOfScope(BOXED));
    rejects(boxing(Var(9)), Fault::OutOfScope(Var(9)));
    let early = Exit::Jump(Label(0), vec![Atom::Var(CHOSEN)]);
    rejects(
        |func| arms(func)[1].body.exit = early,
        Fault::OutOfScope(CHOSEN),
    );

    let binding = |var| last_step(var, Op::Numeric(I64Add), &[Atom::I64(1); 2]);
    rejects(binding(N), Fault::BoundTwice(N));
    rejects(binding(NEXT), Fault::BoundTwice(NEXT));
    rejects(binding(Var(9)), Fault::NotInFrame(Var(9)));
}

#[test]
fn arities() {
    rejects(last_step(BOXED, Op::New(BOX), &[]), arity(1, 0));
    rejects(last_step(BOXED, Op::Call(ITSELF), &[]), arity(1, 0));
    rejects(last_step(SPARE, Op::Host(HostCall::Fail), &[]), arity(3, 0));
    rejects(
        exit(Exit::TailCall(ITSELF, vec![Atom::I64(1); 2], None)),
        arity(1, 2),
    );
    let other = FuncId(1);
    rejects(
        last_step(BOXED, Op::Call(other), &[]),
        Fault::NoSuchFunction(other),
    );
    rejects(
        last_step(BOXED, Op::Field(BOX, 1), &[]),
        Fault::NoSuchField(BOX, 1),
    );
}

#[test]
fn representations() {
    let (flag, one) = (Atom::Var(IS_SMALL), Atom::I64(1));
    rejects(
        last_step(BOXED, Op::New(BOX), &[flag]),
        repr(flag, Repr::I32),
    );
    rejects(
        last_step(BOXED, Op::Call(ITSELF), &[flag]),
        repr(flag, Repr::I32),
    );
    rejects(
        last_step(SPARE, Op::Host(HostCall::Print), &[one]),
        repr(one, Repr::I64),
    );
    rejects(exit(Exit::Return(one)), repr(one, Repr::I64));
    let sum = last_step(BOXED, Op::Numeric(I64Add), &[one, one]);
    rejects(sum, repr(Atom::Var(BOXED), Repr::Cell));
    let other_result = |func: &mut Func| {
        func.result = Repr::I64;
        func.body.exit = Exit::TailCall(ITSELF, vec![one], None);
    };
    rejects(other_result, Fault::TailResult(ITSELF));
}

#[test]
fn joins() {
    let label = Label(0);
    rejects(
        exit(Exit::Jump(label, vec![Atom::I64(0)])),
        Fault::NoSuchJoin(label),
    );
    let passing = |args| move |func: &mut Func| arms(func)[1].body.exit = Exit::Jump(label, args);
    rejects(passing(Vec::new()), arity(1, 0));
    rejects(passing(vec![Atom::Unit]), repr(Atom::Unit, Repr::Unit));
    let twice = |func: &mut Func| func.body.steps[2] = func.body.steps[1].clone();
    rejects(twice, Fault::BadJoin(label));
}

#[test]
fn switches() {
    rejects(|func| arms(func).clear(), Fault::NoArms);
    for case in [Case::Int(0), Case::Shape(BOX), Case::Other] {
        rejects(|func| arms(func)[0].case = case, Fault::BadCase(case));
    }
}

#[test]
fn steps_belong_to_their_passes() {
    let one = Atom::I64(1);
    let operands = [one, one, one, Atom::Unit, Atom::TRUE];
    let check = step(SPARE, Op::Check(Arithmetic::Add, None), &operands);
    let retain = Step::Count(Count::Retain(Atom::Var(BOXED)));
    let scheduler = step(SPARE, Op::NeedsScheduler, &[]);
    for (step, allowed, refused) in [
        (check, Pass::Optimise, Pass::Overflow),
        (retain, Pass::Counting, Pass::Tail),
        (scheduler, Pass::Build, Pass::Tasks),
    ] {
        let add = |func: &mut Func| func.body.steps.push(step.clone());
        assert_eq!(fault_after(allowed, add), None);
        assert_eq!(fault_after(refused, add), Some(Fault::WrongPass));
    }
}
