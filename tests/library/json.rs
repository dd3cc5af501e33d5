//! JSON against `serde_json`.

use serde_json::{Value, json};

use crate::random::Random;
use crate::{agree, shown};

const REWRITE: &str = r#"answer line = fold_result json_encode "error" (json_parse line)"#;
const EXPLAIN: &str = "answer line = show (map_ok json_encode (json_parse line))";

fn value(random: &mut Random, depth: usize) -> Value {
    let text = |random: &mut Random| random.text("ab \"\\/\n\t\0\u{8}\u{1f}\u{7f}é語😀", 6);
    match random.below(if depth == 0 { 5 } else { 8 }) {
        0 => random.pick(&[None, Some(true), Some(false)]).into(),
        1 => json!(random.bits() as i64 >> random.below(64)),
        2 => json!(random.float()),
        3 => json!(random.below(10_000) as f64 / 100.0),
        4 => text(random).into(),
        5 => (0..random.below(5))
            .map(|_| value(random, depth - 1))
            .collect(),
        _ => (0..random.below(5))
            .map(|_| (text(random), value(random, depth - 1)))
            .collect(),
    }
}

/// How the library writes a value, or `None` when a number in it is out of range.
fn encoded(value: &Value) -> Option<String> {
    Some(match value {
        Value::Number(number) => match number.as_i64() {
            Some(whole) => whole.to_string(),
            None => shown(number.as_f64()?),
        },
        Value::Array(elements) => {
            let elements: Option<Vec<_>> = elements.iter().map(encoded).collect();
            format!("[{}]", elements?.join(","))
        }
        Value::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by_key(|(key, _)| *key);
            let member = |(key, value)| Some(format!("{}:{}", json!(key), encoded(value)?));
            let members: Option<Vec<_>> = members.into_iter().map(member).collect();
            format!("{{{}}}", members?.join(","))
        }
        other => other.to_string(),
    })
}

fn rewritten(text: String) -> (String, String) {
    let expected = serde_json::from_str(&text).ok().as_ref().and_then(encoded);
    (text, expected.unwrap_or("error".to_owned()))
}

#[test]
fn documents_keep_their_meaning() {
    let mut random = Random(8);
    let texts = (0..2000).map(|_| format!("{:#}", value(&mut random, 4)).replace('\n', "\t"));
    agree(REWRITE, texts.map(rewritten));
}

fn damaged(random: &mut Random) -> String {
    let text = value(random, 2).to_string().replace('😀', r"\ud83d\uDE00");
    let mut characters: Vec<char> = text.chars().collect();
    let position = random.below(characters.len());
    let removed = position..position + random.below(2);
    characters.splice(removed, random.text("[]{}:,\"\\u0d8.-+eE t", 2).chars());
    characters.into_iter().collect()
}

/// `serde_json` would round such a number to a Float.
fn has_large_integer(text: &str) -> bool {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit() && !"+-.eE".contains(c));
    numbers.any(|number| {
        let digits = number.strip_prefix('-').unwrap_or(number);
        let is_whole = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        is_whole && number.parse::<i64>().is_err()
    })
}

#[test]
fn damaged_documents_are_judged_alike() {
    let mut random = Random(9);
    let texts = (0..10_000).map(|_| damaged(&mut random));
    let texts = texts.filter(|text| !has_large_integer(text));
    agree(REWRITE, texts.map(rewritten));
}

#[test]
fn errors_name_the_character_and_its_position() {
    let deep = "[".repeat(200_000);
    let cases = [
        ("", "Err unexpected end of input"),
        ("tru", "Err unexpected end of input"),
        ("42 x", "Err trailing content at position 3"),
        ("[\"é\",]", "Err unexpected character ']' at position 5"),
        (r#""\ud800""#, "Err unpaired surrogate at position 1"),
        ("[1e999]", "Err number out of range at position 1"),
        (&deep, "Err nesting too deep at position 1000"),
        (r#"{"b":1,"a":2,"b":3}"#, r#"Ok {"a":2,"b":3}"#),
    ];
    agree(
        EXPLAIN,
        cases.map(|(text, expected)| (text.to_owned(), expected.to_owned())),
    );
}

#[test]
fn floats_are_read_and_written_exactly() {
    let mut random = Random(10);
    let mut texts = Vec::new();
    for power in (1..2047).map(|field| f64::from_bits(field << 52)) {
        texts.extend([power.next_down(), power, power.next_up()].map(|x| format!("{x:e}")));
    }
    for _ in 0..6000 {
        let (digits, exponent) = (random.bits() >> random.below(64), random.below(580));
        let halfway = random.bits() >> 10 | 1 << 53 | 1;
        let few_bits = random.below(1 << 20) as f64 * 2f64.powi(random.below(120) as i32 - 60);
        texts.extend([
            format!("{digits}e{}", exponent as i64 - 300),
            format!("-0.{digits:020}"),
            format!("{}.0", halfway << random.below(6)),
            format!("{:?}", random.between(-1000.0, 1000.0)),
            format!("{:?}", random.between(1e13, 1e19)),
            format!("{:?}", random.below(1_000_000) as f64 / 100.0),
            format!("{few_bits:e}"),
        ]);
    }
    let case = |text: String| {
        let expected = shown(text.parse().unwrap());
        (text, expected)
    };
    agree(REWRITE, texts.into_iter().map(case));
}

#[test]
fn an_ignored_member_must_still_be_json() {
    const IGNORE: &str = r#"answer line = show (from_json "{\"a\":${line}}" == Ok {})"#;
    let mut random = Random(11);
    let judged = |_| {
        let text = damaged(&mut random);
        let whole = format!("{{\"a\":{text}}}");
        // `serde_json` also refuses a number that no Float holds, which nothing reads here.
        let error = serde_json::from_str::<Value>(&whole).err();
        let is_doubtful = (error.iter()).any(|it| it.to_string().contains("out of range"));
        (!is_doubtful).then(|| (text, error.is_none().to_string()))
    };
    agree(IGNORE, (0..5000).filter_map(judged));
}
