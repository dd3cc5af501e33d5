//! Seeded random rules, against an evaluator that shares nothing with the compiler.

use sno_rules::{Scalar, Tier};

use crate::{Built, with_stack};

const RULES: u64 = 600;
const CALLS: usize = 60;
const EDGES: [i64; 10] = [0, 1, -1, 2, 63, 64, -64, -65, i64::MAX, i64::MIN + 1];

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn number(&mut self) -> i64 {
        match self.below(4) {
            0 => self.pick(&EDGES),
            _ => self.below(9) as i64 - 3,
        }
    }
}

/// The values of `a b p q result`, with a Bool as 0 or 1. No value is a trap.
type Evaluate = Box<dyn Fn(&[i64; 5]) -> Option<i64>>;

struct Expr(String, Evaluate);

fn name(names: &[(&'static str, usize)], random: &mut Random) -> Expr {
    let (name, position) = random.pick(names);
    Expr(
        name.to_owned(),
        Box::new(move |values| Some(values[position])),
    )
}

fn binary(symbol: &'static str, Expr(left, a): Expr, Expr(right, b): Expr) -> Expr {
    let text = match symbol {
        "min" | "max" | "pick" | "slow" => format!("({symbol} {left} {right})"),
        _ => format!("({left} {symbol} {right})"),
    };
    let evaluate = move |values: &[i64; 5]| {
        let a = a(values)?;
        if (symbol, a) == ("&&", 0) || (symbol, a) == ("||", 1) {
            return Some(a);
        }
        let b = b(values)?;
        Some(match symbol {
            "&&" | "||" => b,
            "+" => a.checked_add(b)?,
            "-" => a.checked_sub(b)?,
            "*" => a.checked_mul(b)?,
            "/" => a.checked_div(b)?,
            "%" => (b != 0).then(|| a.wrapping_rem(b))?,
            "min" => a.min(b),
            "max" => a.max(b),
            "pick" => [(0, b), (1, 7), (2, 0), (64, 1)]
                .iter()
                .find(|case| case.0 == a)
                .map_or(a, |case| case.1),
            "slow" => b.checked_add((a % 3).max(0))?,
            "<" => (a < b).into(),
            "<=" => (a <= b).into(),
            ">" => (a > b).into(),
            ">=" => (a >= b).into(),
            "==" => (a == b).into(),
            _ => (a != b).into(),
        })
    };
    Expr(text, Box::new(evaluate))
}

/// `pick` is a switch, and `slow` is a call that is never inlined.
const HELPERS: &str = "
pick 0 other = other
pick 1 _ = 7
pick 2 _ = 0
pick 64 _ = 1
pick n _ = n
slow n total = ? n % 3 <= 0 -> total : slow (n % 3 - 1) (total + 1)
";

struct Generator {
    random: Random,
    ints: Vec<(&'static str, usize)>,
    bools: Vec<(&'static str, usize)>,
}

impl Generator {
    fn expr(&mut self, is_bool: bool, depth: u32) -> Expr {
        let choice = self.random.below(if depth == 0 { 2 } else { 10 });
        let is_literal = self.random.below(4) == 0;
        let mut part = |is_bool| self.expr(is_bool, depth - 1);
        match (is_bool, choice) {
            (_, 2 | 3) => {
                let (test, yes, no) = (part(true), part(is_bool), part(is_bool));
                Expr(
                    format!("(? {} -> {} : {})", test.0, yes.0, no.0),
                    Box::new(move |v| if test.1(v)? == 1 { yes.1(v) } else { no.1(v) }),
                )
            }
            (true, 4) => {
                let Expr(text, inner) = part(true);
                Expr(
                    format!("(not {text})"),
                    Box::new(move |v| Some(1 - inner(v)?)),
                )
            }
            (true, 5..=8) => {
                let (left, right) = (part(true), part(true));
                binary(
                    self.random.pick(&["&&", "||", "&&", "||", "==", "!="]),
                    left,
                    right,
                )
            }
            (true, 0) if is_literal => {
                let flag = self.random.below(2) == 1;
                Expr(flag.to_string(), Box::new(move |_| Some(flag.into())))
            }
            (true, 0) => name(&self.bools, &mut self.random),
            (true, _) => {
                let depth = depth.saturating_sub(1);
                let (left, right) = (self.expr(false, depth), self.expr(false, 0));
                binary(
                    self.random.pick(&["<", "<=", ">", ">=", "==", "!="]),
                    left,
                    right,
                )
            }
            (false, 0) => name(&self.ints, &mut self.random),
            (false, 1) => {
                let number = self.random.number();
                Expr(format!("({number})"), Box::new(move |_| Some(number)))
            }
            (false, _) => {
                let (left, right) = (part(false), part(false));
                let symbols = ["+", "-", "*", "/", "%", "min", "max", "pick", "slow"];
                binary(self.random.pick(&symbols), left, right)
            }
        }
    }
}

#[test]
fn random_rules_give_what_their_source_means() {
    with_stack(|| {
        let (mut results, mut traps) = (0, 0);
        for seed in 0..RULES {
            let mut generator = Generator {
                random: Random(seed),
                ints: vec![("a", 0), ("b", 1)],
                bools: vec![("p", 2), ("q", 3)],
            };
            let is_bool = seed % 2 == 0;
            let requires = binary("||", generator.expr(true, 1), generator.expr(true, 2));
            let body = generator.expr(is_bool, 2 + (seed % 3) as u32);
            let names = if is_bool {
                &mut generator.bools
            } else {
                &mut generator.ints
            };
            names.push(("result", 4));
            let ensures = binary("||", generator.expr(true, 2), generator.expr(true, 1));
            let source = format!(
                "rule_r : Int -> Int -> Bool -> Bool -> {}\n  requires {}\n  ensures {}\n\
                 rule_r a b p q = {}\n{HELPERS}",
                if is_bool { "Bool" } else { "Int" },
                requires.0,
                ensures.0,
                body.0
            );
            let built = Built::new(&source, Tier::Integers);
            let (mut runner, random) = (built.runner(), &mut generator.random);
            for _ in 0..CALLS {
                let [a, b] =
                    [(); 2].map(|()| random.number().wrapping_add(random.pick(&[0, 0, 1, -1])));
                let [p, q] = [(); 2].map(|()| random.below(2) == 1);
                let values = |result| [a, b, p.into(), q.into(), result];
                let expected = (requires.1(&values(0)).filter(|holds| *holds == 1))
                    .and_then(|_| body.1(&values(0)))
                    .filter(|result| ensures.1(&values(*result)) == Some(1))
                    .map(|result| {
                        if is_bool {
                            Scalar::Bool(result == 1)
                        } else {
                            Scalar::Int(result)
                        }
                    });
                let args = [
                    Scalar::Int(a),
                    Scalar::Int(b),
                    Scalar::Bool(p),
                    Scalar::Bool(q),
                ];
                assert_eq!(runner.call(&args).ok(), expected, "{args:?}\n{source}");
                *if expected.is_some() {
                    &mut results
                } else {
                    &mut traps
                } += 1;
            }
        }
        assert!(
            results > 10_000 && traps > 5_000,
            "{results} results, {traps} traps"
        );
    });
}
