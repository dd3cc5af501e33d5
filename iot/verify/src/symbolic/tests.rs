//! The encoding of generated rules against their compiled code.

use sno_config::{Home, Settings};
use sno_syntax::Code;
use sno_toolchain::{Scalar, Toolchain};

use super::{Input, encode};
use crate::inputs::Random;
use crate::logic::Bit;
use crate::subject::candidates;
use crate::trial::{Case, Trials, Verdict};

const HELPERS: &str = "
Level = Low | Mid Int | High Int Int
level n = ? n < 0 -> Low : ? n < 9 -> Mid (n * 3) : High (n / 2) (n % 7)
weight Low = 1
weight (Mid 6) = 100
weight (Mid n) = n
weight (High a 0) = a
tenth : Int -> Int
  requires n != 5
  ensures result != 3
tenth n = n / 10
Colour = Red | Green | Blue
colour n = ? n < 0 -> Red : ? n < 5 -> Green : Blue
Metres = Metres Int
unwrapped (Metres n) = n
mix Red 0 = 1
mix _ 5 = 2
mix Blue n = n
mix Green _ = 4
first_two (a:b:_) = a - b
first_two [a] = a
graded found n = case (found, n) of
  (Mid m | High m 0, 1 | 2) | (Low, m) when m / n > 1 -> m
  (High _ m, _) when m > n -> 7
  (Mid _ | High _ _, m) -> m + 1
limit = 3 * 3
twice f n = f (f n)
word n = ? n > 2 -> \"many\" : ? n == 1 -> \"one\" : \"none\"
";

/// `I` stands for an Int and `B` for a Bool.
const INTS: [&str; 43] = [
    "I + I",
    "I - I",
    "I * I",
    "I / I",
    "I % I",
    "wrapping_add I I",
    "wrapping_sub I I",
    "wrapping_mul I I",
    "I * 7",
    "I / 10",
    "I % 3",
    "- I",
    "abs I",
    "? B -> I : I",
    "clamp (-9) 20 I",
    "min I I",
    "I / y * y",
    "bit_and I I",
    "shift_right I 2",
    "shift_left I I",
    "I ** 2",
    "sum [I I]",
    "head (filter even [I I])",
    "weight (level I)",
    "tenth I",
    "graded (level I) I",
    "cmp (I, B, 1) (x, B, I)",
    "cmp (I, B) (I, B)",
    "(? B -> (\\n -> n + x) : max y) I",
    "mix (colour I) I",
    "unwrapped (? B -> Metres I : Metres limit)",
    "first_two [n | n <- [I I I], n > 0]",
    "sum [n | (Mid n) <- [(level I) (level I)]]",
    "sum [a * b | a <- [I 2], a != 0, b <- [1 I]]",
    "length [n | n <- [1..clamp (-2) 4 I], n != x]",
    "twice (? B -> (\\n -> n / 2) : min I) I",
    "{...{a = I, b = I}, b = I}.a",
    "fst (? B -> (I, 1) : (2, I))",
    "index I [3 x 9]",
    "maximum (take I [x y 4])",
    "head (sort [I y 5])",
    "from_maybe I (find odd [I I])",
    "? B -> error \"${I}\" : I",
];
const BOOLS: [&str; 18] = [
    "I < I",
    "I >= I",
    "I == I",
    "x > I",
    "y <= I",
    "B && B",
    "B || B",
    "not B",
    "B == B",
    "level I < level I",
    "[n | n <- [I I], n > 0] == [I]",
    "level I == level I",
    "(B || B) && (B || B)",
    "B && B || B && B",
    "colour I <= colour I",
    "word I == word I",
    "B > B",
    "[I] < filter even [I I]",
];
const NUMBERS: [i64; 10] = [0, 1, -1, 2, 5, 9, -20, 1000, 1 << 40, i64::MAX];

fn expression(random: &mut Random, kind: char, depth: u32) -> String {
    let forms = match (kind, depth, random.below(3)) {
        ('I', 0, 0) => return format!("({})", NUMBERS[random.below(NUMBERS.len())]),
        ('I', 0, _) => return ["x", "y"][random.below(2)].to_owned(),
        ('I', ..) => &INTS[..],
        (_, 0, _) => &BOOLS[..5],
        _ => &BOOLS[..],
    };
    let form = forms[random.below(forms.len())];
    let parts = form.chars().map(|letter| match letter {
        'I' | 'B' => {
            let depth = random.below(depth.max(1) as usize) as u32;
            expression(random, letter, depth)
        }
        other => other.to_string(),
    });
    format!("({})", parts.collect::<String>())
}

fn compare_one_rule(random: &mut Random, seen: &mut [u32; 4]) {
    let [requires, body, limit] =
        [('B', 1), ('I', 4), ('I', 1)].map(|(kind, depth)| expression(random, kind, depth));
    let bounds = ["true", "x > -30 && x < 30", "y >= 1 && y <= 9"][random.below(3)];
    let text = format!(
        "rule_r : Int -> Int -> Int\n  requires {bounds}\n  requires x > 0 || {requires}\n  \
         ensures result != {limit}\nrule_r x y = {body}\n{HELPERS}"
    );
    let toolchain = Toolchain::in_process(&Settings::defaults(Home::at("/dev/null")));
    let checked = sno_rules::check(&toolchain, &text);
    let program = checked.program();
    let program = program.unwrap_or_else(|| panic!("{text}\n{:?}", checked.reports()));
    let rule = &candidates(&checked, program)[0];
    let (encoding, trials) = (
        encode(&toolchain, &checked, rule, &|| false).unwrap(),
        Trials::new(&toolchain, &checked, rule).unwrap(),
    );
    assert_eq!(encoding.gap, None, "{text}");
    let [Input::Int(x), Input::Int(y)] = &encoding.inputs[..] else {
        panic!("the rule takes two Ints");
    };
    for _ in 0..12 {
        let values = [(); 2].map(|()| random.int(&[3.0, 5.0, 9.0, 30.0]));
        let case = Case {
            args: values.map(Scalar::Int).into(),
            pins: String::new(),
        };
        let model = encoding.path.model_for(&[(x, values[0]), (y, values[1])]);
        let any = |bits: &[Bit]| bits.iter().any(|bit| model.bit(*bit));
        let (fails, is_admitted) = (any(&encoding.failures), any(encoding.admitted.as_slice()));
        let encoded = [fails, !fails && !is_admitted];
        let verdict = trials.run(&case);
        let real = [
            matches!(verdict, Verdict::Failed(_)),
            matches!(verdict, Verdict::Refused(_)),
        ];
        assert_eq!(
            encoded, real,
            "[fails, is refused] for {values:?} in\n{text}"
        );
        assert!(
            encoding.path.is_consistent_with(&model),
            "{values:?} in\n{text}"
        );
        seen[match verdict {
            Verdict::Failed(error) if error.code == Code::IntegerOverflow => 0,
            Verdict::Failed(_) => 1,
            Verdict::Refused(_) => 2,
            _ => 3,
        }] += 1;
    }
}

fn gap(rule: &'static str) -> Option<String> {
    let encode = move || {
        let toolchain = Toolchain::in_process(&Settings::defaults(Home::at("/dev/null")));
        let checked = sno_rules::check(&toolchain, rule);
        let program = checked.program();
        let program = program.unwrap_or_else(|| panic!("{rule}\n{:?}", checked.reports()));
        let candidate = &candidates(&checked, program)[0];
        encode(&toolchain, &checked, candidate, &|| false)
            .unwrap()
            .gap
    };
    let thread = std::thread::Builder::new().stack_size(sno_syntax::STACK_BYTES);
    thread.spawn(encode).unwrap().join().unwrap()
}

#[test]
#[rustfmt::skip]
fn what_cannot_be_encoded_says_why() {
    for (rule, reason) in [
        ("rule_r n = to_float n > 0.5", "it uses Float"),
        ("rule_r n = ? n <= 0 -> 0 : rule_r 0", "it uses recursion"),
        ("rule_r n =\n  down k = ? k <= 0 -> 0 : down (k - 1)\n  down n", "it uses recursion"),
        ("rule_r n = sum [1..n]", "it works through a list that may be long"),
        ("rule_r n = str_len (show (n + 1))", "the solver has no model of `str_len`"),
        ("rule_r n = length (show (n + 1))", "the solver has no model of this use of `length`"),
        ("rule_r n = show (n + 1) == \"1\"", "it compares strings that it has computed"),
        ("rule_r n = (? n > 0 -> \"a\" : \"b\") < \"b\"", "it orders strings or characters"),
        (
            "T = T Int\nimpl Eq T\n  eq _ _ = true\nrule_r n = [(T n)] == [(T 1)]",
            "the program has an `impl Eq` of its own",
        ),
        (
            "T = T Int\nimpl Show T\n  show _ = error \"no\"\nrule_r n = print [(T n)]",
            "the program has an `impl Show` of its own",
        ),
    ] {
        assert_eq!(gap(rule).as_deref(), Some(reason), "{rule}");
    }
}

#[test]
fn a_guard_does_not_double_the_work_for_each_element() {
    assert_eq!(
        gap("rule_r x = length [i | i <- [0..39], odd (shift_right x i)]"),
        None
    );
}

#[test]
fn generated_rules_fail_and_refuse_exactly_when_their_code_does() {
    let rules = std::env::var("VERIFY_RULES").map_or(120, |count| count.parse().unwrap());
    let compare = move || {
        let (mut random, mut seen) = (Random::new(1), [0; 4]);
        (0..rules).for_each(|_| compare_one_rule(&mut random, &mut seen));
        assert!(seen.iter().all(|count| *count >= 20), "{seen:?}");
    };
    let thread = std::thread::Builder::new().stack_size(sno_syntax::STACK_BYTES);
    thread.spawn(compare).unwrap().join().unwrap();
}
