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

#[test]
fn bytes_are_text_only_if_they_are_valid() {
    let mut random = Random(12);
    let strays = [
        0x80, 0x9F, 0xA0, 0xBF, 0xC0, 0xC1, 0xC2, 0xDF, 0xE0, 0xED, 0xEF, 0xF0, 0xF4, 0xF5, 0xFF,
    ];
    let case = |_| {
        let alphabet = random.pick(&["aaaé", "a\u{80}\u{7ff}", "aé語😀\u{800}\u{d7ff}\u{10ffff}"]);
        let mut bytes = random.text(alphabet, 30).into_bytes();
        for _ in 0..random.below(3).min(bytes.len()) {
            let offset = random.below(bytes.len());
            bytes[offset] = random.pick(&strays);
        }
        let expected = match std::str::from_utf8(&bytes) {
            Ok(text) => format!("Ok {}", text.chars().count()),
            Err(error) => format!("Err invalid UTF-8 at byte {}", error.valid_up_to()),
        };
        let hex: Vec<String> = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        (hex.concat(), expected)
    };
    let driver = "answer line = show (map_ok str_len (and_then from_utf8 (from_hex line)))";
    agree(driver, (0..20_000).map(case));
}
