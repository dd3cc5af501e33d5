//! What the language has inside a rule, and what a tier lacks.

use sno_rules::Scalar::{Bool, Float, Int, Unit};
use sno_rules::{Tier, compile};
use sno_syntax::Code;

use crate::{Built, TOOLCHAIN, check, with_stack};

#[test]
fn tier_0_has_all_of_the_language_but_floats() {
    let cases = [
        (
            "rule_r n =\n  r = {low = n, high = n * 2}\n  wider = {...r, high = r.high + 1}\n  wider.high - r.low",
            6,
        ),
        (
            "T = Leaf | Fork T T\ngrow 0 = Leaf\ngrow n = Fork (grow (n - 1)) Leaf\ndepth Leaf = 0\ndepth (Fork a b) = 1 + max (depth a) (depth b)\nrule_r n = depth (grow n)",
            5,
        ),
        (
            "total [] = 0\ntotal (x:xs) = x + total xs\nrule_r n = total [1..n] + total []",
            15,
        ),
        ("rule_r n = [3 9 n 1 7] |> sort |> index 2", 5),
        ("rule_r n = sum [x * n | x <- [1..4], odd x]", 20),
        (
            "rule_r n = str_len (\"é${n}\" ++ show [n n]) + ord (head (chars \"A\"))",
            72,
        ),
        (
            "rule_r n = str_find (str_join \",\" (map show [1..n])) \"4\" 0",
            6,
        ),
        ("rule_r n = unwrap_or 0 (parse_int \"${n}${n}\")", 55),
        (
            "rule_r n = map_get n 0 (from_pairs [(MkPair 5 50) (MkPair 6 60)])",
            50,
        ),
        ("limits = [10..20]\nrule_r n = index n limits", 15),
        ("rule_r n = 2 ** n", 32),
        (
            "rule_r n = foldl (\\total f -> f total) n [(\\x -> x + n) (\\x -> x * 2)]",
            20,
        ),
        (
            "ping n t = ? n == 0 -> t : pong (n - 1) (t + 1)\npong n t = ping n (t + 1)\nrule_r n = ping (n * 10000) 0",
            100_000,
        ),
    ];
    with_stack(|| {
        for (source, expected) in cases {
            let result = Built::new(source, Tier::Integers).call(&[Int(5)]);
            assert_eq!(result, Ok(Int(expected)), "{source}");
        }
    });
}

#[test]
fn tier_1_has_floats() {
    with_stack(|| {
        let call = |source, args: &[_]| Built::new(source, Tier::Floats).call(args).unwrap();
        let mean =
            "rule_r : Float -> Int -> Float\nrule_r x n = sum [x (to_float n) (sqrt 16)] / 3.0";
        assert_eq!(call(mean, &[Float(2.5), Int(7)]), Float(4.5));
        assert_eq!(
            call("rule_r x = to_int (round (exp x))", &[Float(3.0)]),
            Int(20)
        );
        assert_eq!(
            call("rule_r x = str_len (show (x + 0.2))", &[Float(0.1)]),
            Int(19)
        );
        let outside = "rule_r x = not (x < 1.0) && not (x >= 1.0)";
        assert_eq!(call(outside, &[Float(f64::NAN)]), Bool(true));
        assert_eq!(call("rule_r () = ()", &[Unit]), Unit);
    });
}

#[test]
fn what_a_tier_lacks_is_an_error_at_its_place() {
    let cases = [
        (
            Tier::Integers,
            "rule_r n =\n  half = n / 2\n  to_int (sqrt half)",
            3,
            "Float",
        ),
        (
            Tier::Integers,
            "scale n = to_int (1.5 * to_float n)\nrule_r n = scale n",
            1,
            "Float",
        ),
        (Tier::Integers, "\nrule_r x = x > 1.5", 2, "Float"),
        (
            Tier::Floats,
            "rule_r n =\n  m = n + 1\n  print m\n  m",
            3,
            "print",
        ),
        (
            Tier::Floats,
            "rule_r n =\n  m = n + 1\n  m + str_len (file_read \"a\")",
            3,
            "file_read",
        ),
        (
            Tier::Floats,
            "rule_a n = n + 1\nrule_r n =\n  c = chan\n  send c n\n  recv c + 1",
            3,
            "tasks",
        ),
        (
            Tier::Floats,
            "\nrule_r names = length (names ++ [1])",
            2,
            "names",
        ),
        (Tier::Floats, "\nrule_r n = [n 1]", 2, "result"),
        (Tier::Floats, "\nmain = 1", 2, "no rule"),
    ];
    with_stack(|| {
        for (tier, source, line, word) in cases {
            let error = compile(&TOOLCHAIN, &check(source), tier)
                .err()
                .expect(source)
                .remove(0);
            assert_eq!(error.code.as_str(), "unsupported_target", "{source}");
            assert_eq!(error.span.map(|span| span.line), Some(line), "{source}");
            assert!(error.message.contains(word), "{source}: {}", error.message);
        }
    });
}

#[test]
fn only_rules_are_exported_and_only_what_they_reach_must_fit_the_tier() {
    let source = "rule_limits = [1 2]\nrule_b n = n + 1\nmod M\n  rule_inner n = n\nrule_a = rule_b >> even\nmain = print 1.5";
    with_stack(|| {
        let rules = Built::new(source, Tier::Integers).device.rules;
        let names: Vec<_> = rules
            .iter()
            .map(|rule| (&*rule.name, &*rule.params[0].name))
            .collect();
        assert_eq!(names, [("rule_b", "n"), ("rule_a", "arg1")]);
    });
}

#[test]
fn a_rule_that_allocates_runs_for_ever_in_little_memory_traps_included() {
    let source = "\
limits = [n * 100 | n <- [1..5]]
rule_r n =
  window = [{at = i, name = \"s${i + n}\"} | i <- [1..8]]
  ? n % 1000 == 999 -> error \"stuck at ${length window}\"
  : sum (map (\\s -> s.at + min 2 (str_len s.name)) window) + last limits";
    with_stack(|| {
        let built = Built::new(source, Tier::Integers);
        let mut runner = built.runner();
        for n in 0..20_000 {
            let expected = if n % 1000 == 999 {
                Err("stuck at 8".to_owned())
            } else {
                Ok(Int(552))
            };
            assert_eq!(
                runner.call(&[Int(n)]).map_err(|trap| trap.message),
                expected
            );
            assert!(
                (1..2048).contains(&runner.heap_bytes()),
                "{}",
                runner.heap_bytes()
            );
        }
    });
}

#[test]
fn a_trap_is_named_and_the_next_call_works() {
    let cases = [
        (
            "rule_r : Int -> Int\n  ensures result > 0\nrule_r n = n",
            Code::ContractViolation,
            "postcondition violated: result > 0",
        ),
        ("rule_r n = 1 / n", Code::DivisionByZero, "zero"),
        ("rule_r 1 = 1", Code::NoMatch, "rule_r"),
        ("rule_r n = head [1..n]", Code::RuntimeError, "empty"),
        (
            "rule_r n = ? n == 1 -> 1 : rule_r (n * 2)",
            Code::Timeout,
            "did not end",
        ),
        (
            "rule_r n = ? n == 1 -> 1 : rule_r (n * 2) / rule_r n",
            Code::StackOverflow,
            "deep",
        ),
        (
            "twice n s = ? n == 0 -> s : twice (n - 1) (s ++ s)\nrule_r n = str_len (twice (30 - 30 * n) \"x\")",
            Code::Timeout,
            "did not end",
        ),
    ];
    with_stack(|| {
        for (source, code, words) in cases {
            let built = Built::new(source, Tier::Integers);
            let mut runner = built.runner();
            let trap = runner.call(&[Int(0)]).expect_err(source);
            assert!(
                trap.code == code && trap.message.contains(words),
                "{source}: {trap:?}"
            );
            assert_eq!(runner.call(&[Int(1)]), Ok(Int(1)), "{source}");
        }
    });
}
