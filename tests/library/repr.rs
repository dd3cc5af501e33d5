//! `repr` against the compiler: its text must check, and give an equal value.

use crate::random::Random;
use crate::run;

const TYPES: &str = "Tree a = Leaf | Node (Tree a) a\nTagged a = Tagged a\n";
const CHARACTERS: &str = "a ${}\"'\\\n\r\t\0\u{1b}\u{7f}\u{85}\u{a0}é“\u{2028}\u{feff}😀";
const LEAVES: usize = 8;
const CONTAINERS: usize = 14;

/// An expression that is one word. `kinds` gives its type: containers, and then a leaf.
fn value(random: &mut Random, kinds: &[usize]) -> String {
    let (kind, inner) = (kinds[0], &kinds[1..]);
    if inner.is_empty() {
        return leaf(random, kind % LEAVES);
    }
    let [a, b] = [(); 2].map(|()| value(random, inner));
    match kind % CONTAINERS {
        0 => format!("(take {} [{a} {b}])", random.below(3)),
        1 => format!("(find (\\_ -> {}) [{a}])", random.below(3) > 0),
        2 => format!("({a}, {b})"),
        3 => format!("({a}, (), {b})"),
        4 => format!("{{type = {a}, other = {b}}}"),
        5 => format!("(Node (Node Leaf {a}) {b})"),
        6 => format!("(Tagged {a})"),
        7 => format!("[(Ok {a}) (Err {b})]"),
        8 => format!("(map_singleton {a} {b})"),
        9 => format!("(set_from_list [{a} {b}])"),
        10 => format!("(array_from_list [{a} {b}])"),
        11 => format!("(heap_from_list [{a} {b}])"),
        12 => format!("(dict_singleton {a} {b})"),
        _ => format!("(MkPair {a} {b})"),
    }
}

fn leaf(random: &mut Random, kind: usize) -> String {
    let int = random.bits() as i64 >> random.below(64);
    let escape = |c: char| format!("\\u{{{:x}}}", u32::from(c));
    let text: String = random.text(CHARACTERS, 8).chars().map(escape).collect();
    match kind {
        0 => format!("({})", random.pick(&[int, i64::MIN, 0])),
        1 => {
            let finite = f64::from_bits(random.bits() & !(1 << 52));
            let x = random.pick(&[finite, -0.0, 2.5, f64::NEG_INFINITY]);
            format!("(unwrap (parse_float \"{x:e}\"))")
        }
        2 => format!("\"{text}\""),
        3 => format!("(head (chars \"{text}'\"))"),
        4 => format!("(big ({int}) ** {})", random.below(4)),
        5 => format!("(to_utf8 \"{text}\")"),
        6 => format!("(random_new ({int}))"),
        _ => format!("(JArr [JNull (JNum ({int})) (JStr \"{text}\")])"),
    }
}

#[test]
fn the_text_evaluates_to_an_equal_value() {
    let mut random = Random(16);
    let mut draw = |_| {
        let kinds: Vec<_> = (0..=random.below(3)).map(|_| random.below(1000)).collect();
        value(&mut random, &kinds)
    };
    let values: Vec<String> = (0..100).map(&mut draw).collect();
    let program = |lines: Vec<String>| {
        let printed: Vec<_> = lines.iter().map(|it| format!("  print ({it})\n")).collect();
        format!("{TYPES}main =\n{}", printed.concat())
    };
    let calls = values.iter().map(|value| format!("repr {value}"));
    let sources = run(&program(calls.collect()), "");
    let claims: Vec<String> = (values.iter().zip(sources.split('\n')))
        .map(|(value, source)| format!("{value} == {source}"))
        .collect();
    let verdicts = run(&program(claims.clone()), "");
    assert_eq!(verdicts.lines().count(), values.len() + 1);
    for (claim, verdict) in claims.iter().zip(verdicts.lines()) {
        assert_eq!(verdict, "true", "{claim}");
    }
}
