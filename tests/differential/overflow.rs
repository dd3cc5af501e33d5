//! Each form of overflow check, and each way in which one is dropped, at the edges of Int.

use sno_exec::{Failure, Host, Instance, Job, Module, Scalar, Stop};
use sno_lower::{Exports, Goal, Lowering, Target};
use sno_types::{Mode, NoImports, Source};

const EDGES: [i64; 19] = [
    i64::MIN,
    i64::MIN + 1,
    i64::MIN / 2,
    i64::MIN / 3,
    i64::MIN / 3 - 1,
    -3_037_000_500,
    -(1 << 31) - 1,
    -(1 << 31),
    -3,
    -1,
    0,
    1,
    2,
    1 << 31,
    1 << 32,
    3_037_000_499,
    i64::MAX / 3,
    i64::MAX / 3 + 1,
    i64::MAX,
];

type Exact = fn(i128, i128) -> Option<i128>;
type Guard = fn(i64, i64) -> bool;

const FORMS: [(&str, Exact); 13] = [
    ("a + b", |a, b| Some(a + b)),
    ("a - b", |a, b| Some(a - b)),
    ("a * b", |a, b| Some(a * b)),
    ("a / b", i128::checked_div),
    ("a % b - b", |a, b| Some(a.checked_rem(b)? - b)),
    ("-b", |_, b| Some(-b)),
    ("abs a", |a, _| Some(a.abs())),
    ("a + 1", |a, _| Some(a + 1)),
    ("b - 1", |_, b| Some(b - 1)),
    ("3 * a", |a, _| Some(3 * a)),
    ("a * -3", |a, _| Some(a * -3)),
    ("b * -1", |_, b| Some(-b)),
    ("sum [n | n <- [a b]]", |a, b| Some(a + b)),
];

const GUARDS: [(&str, Guard); 9] = [
    ("true", |_, _| true),
    ("a >= 0", |a, _| a >= 0),
    ("b > 0", |_, b| b > 0),
    ("b <= 0", |_, b| b <= 0),
    ("a < b", |a, b| a < b),
    ("a != 9223372036854775807", |a, _| a != i64::MAX),
    ("a < 0 && b < 0", |a, b| a < 0 && b < 0),
    ("a > 1 || b > 1", |a, b| a > 1 || b > 1),
    ("b >= -3 && b <= 2", |_, b| (-3..=2).contains(&b)),
];

/// The rule that is called passes its arguments on through a loop, which no inlining removes.
fn source(form: &str, guard: &str) -> String {
    format!(
        "rule_r a b = ? {guard} -> again 2 a b : 7\n\
         rule_s a b = ? {guard} -> {form} : 7\n\
         again : Int -> Int -> Int -> Int\n\
         again n a b = ? n == 0 -> {form} : again (n - 1) a b"
    )
}

fn hold(form: (&str, Exact), guard: (&str, Guard)) {
    let source = source(form.0, guard.0);
    let checked = sno_types::check(Source::text(&source), Mode::Program, &mut NoImports);
    let program = checked.program().expect(&source);
    let rules = checked
        .definitions()
        .filter(|(name, _)| name.starts_with("rule_"));
    let (names, rules): (Vec<_>, Vec<_>) = rules.unzip();
    for goal in [Goal::Quick, Goal::Fast, Goal::Small] {
        let target = Target {
            goal,
            ..Target::default()
        };
        let lowered = Lowering::new().lower_for(program, Exports::Rules(&rules), target);
        let wasm = sno_wasm::emit(&lowered.unwrap().module);
        let job = Job::default();
        let module = Module::new(&wasm, job.limits.into()).unwrap();
        for name in &names {
            for (a, b) in EDGES.into_iter().flat_map(|a| EDGES.map(|b| (a, b))) {
                let expected = match (guard.1(a, b), form.1(a.into(), b.into())) {
                    (false, _) => Ok(7),
                    (true, None) => Err(Failure::DivisionByZero),
                    (true, Some(exact)) => exact.try_into().or(Err(Failure::IntegerOverflow)),
                };
                let mut rule = Instance::new(&module, name, Host::for_trial(&job)).unwrap();
                let found = match rule.call(&[a, b].map(Scalar::Int)) {
                    Ok(Scalar::Int(number)) => Ok(number),
                    Err(Stop::Failed { failure, .. }) => Err(failure),
                    other => panic!("{other:?}"),
                };
                assert_eq!(found, expected, "{name} {a} {b} as {goal:?} in\n{source}");
            }
        }
    }
}

#[test]
fn arithmetic_fails_exactly_when_its_result_does_not_fit() {
    let all = || {
        for form in FORMS {
            GUARDS.into_iter().for_each(|guard| hold(form, guard));
        }
    };
    let thread = std::thread::Builder::new().stack_size(sno_syntax::STACK_BYTES);
    thread.spawn(all).unwrap().join().unwrap();
}
