//! Strings against Rust's.

use crate::agree;
use crate::random::Random;

fn results(s: &str, part: &str, from: i64, to: i64) -> String {
    let skipped = from.max(0) as usize;
    let slice: String = s.chars().take(to.max(0) as usize).skip(skipped).collect();
    let starts = s.char_indices().map(|(offset, _)| offset).chain([s.len()]);
    let found = starts
        .enumerate()
        .skip(skipped)
        .find(|(_, offset)| s[*offset..].starts_with(part));
    let found = found.map_or(-1, |(position, _)| position as i64);
    let (replaced, split) = if part.is_empty() {
        (
            s.to_owned(),
            s.chars().map(String::from).collect::<Vec<_>>().join("/"),
        )
    } else {
        (s.replace(part, "<é>"), s.replace(part, "/"))
    };
    let reversed: String = s.chars().rev().collect();
    let length = slice.chars().count() + part.chars().count();
    let numbers = format!("[{found} {} {length}]", s.cmp(part) as i8);
    let tests = [
        s.starts_with(part),
        s.ends_with(part),
        s.contains(part),
        s == part,
    ];
    let tests = tests.map(|holds| holds.to_string()).join(" ");
    format!(
        "{slice}|{}|{replaced}|{split}|{reversed}|{numbers}|[{tests}]",
        s.trim()
    )
}

#[test]
fn positions_count_characters() {
    let mut random = Random(10);
    let case = |_| {
        let alphabet = random.pick(&["ab", "aaaaaaab", "ab \t", "aé", "a é語😀\u{a0}\u{3000}"]);
        let [length, part_length] = random.pick(&[[4, 2], [40, 3], [20, 20]]);
        let (s, part) = (
            random.text(alphabet, length),
            random.text(alphabet, part_length),
        );
        let [from, to] = [(); 2].map(|()| random.below(length + 6) as i64 - 3);
        (
            format!("{s}|{part}|{from}|{to}"),
            results(&s, &part, from, to),
        )
    };
    agree(include_str!("drivers/strings.sno"), (0..6000).map(case));
}

#[test]
fn letters_change_case_as_unicode_says() {
    let scripts = [
        ' '..='~',
        'À'..='ň',
        'Ŋ'..='ſ',
        'Ș'..='ț',
        'Α'..='ί',
        'α'..='ώ',
        'Ѐ'..='Ֆ',
        'Ạ'..='ỹ',
    ];
    let letters = scripts.into_iter().flatten().map(String::from);
    let words = ["ΟΔΟΣ ΣΟΦΟΣ.", "Σ", "Ạ mixed Ascii", "all ascii @[`{"].map(str::to_owned);
    let case = |text: String| {
        let expected = format!("{} {}", text.to_uppercase(), text.to_lowercase());
        (text, expected)
    };
    agree(
        r#"answer line = "${upper line} ${lower line}""#,
        letters.chain(words).map(case),
    );
}

#[test]
fn far_positions_are_found_in_any_order() {
    let mut random = Random(11);
    let case = |_| {
        let text = random.text("aaé語😀", 900);
        let characters: Vec<char> = text.chars().collect();
        let mut position = 0;
        let mut next = |_| {
            let near = (position + random.below(40)).saturating_sub(20);
            let far = random.below(1000);
            position = random.pick(&[near, near, far]);
            position
        };
        let positions: Vec<usize> = (0..60).map(&mut next).collect();
        let found = positions.iter().filter_map(|at| characters.get(*at));
        let written: Vec<String> = positions.iter().map(usize::to_string).collect();
        (format!("{text} {}", written.join(" ")), found.collect())
    };
    let driver = r#"
answer line =
  parts = str_split line " "
  at position = str_slice (head parts) position (position + 1)
  str_join "" (map (parse_int >> unwrap >> at) (tail parts))
"#;
    agree(driver, (0..1500).map(case));
}
