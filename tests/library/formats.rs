//! Formats in strings, against Python's `format`.

use crate::{agree, python};

/// `read` makes a value of the type from `text`.
#[track_caller]
fn follows_python(ty: &str, read: &str) {
    let rows = python(include_str!("oracles/formats.py"), &[ty]);
    let mut driver = format!(
        "answer line = formatted (head (str_split line \"|\")) (read (last (str_split line \"|\")))
read text = {read}
formatted : String -> {ty} -> String
"
    );
    let (mut cases, mut specs) = (Vec::new(), Vec::new());
    for row in rows.lines() {
        let [spec, value, expected] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("not a row: {row}");
        };
        if !specs.contains(&spec) {
            specs.push(spec);
            driver += &format!("formatted \"{spec}\" value = \"${{value:{spec}}}\"\n");
        }
        cases.push((format!("{spec}|{value}"), expected.to_owned()));
    }
    assert!(specs.len() >= 20 && cases.len() >= 1000);
    agree(&(driver + "formatted spec _ = error spec\n"), cases);
}

#[test]
fn floats_follow_python() {
    follows_python("Float", "unwrap (parse_float text)");
}

#[test]
fn ints_follow_python() {
    follows_python("Int", "unwrap (parse_int text)");
}

#[test]
fn big_ints_follow_python() {
    follows_python("BigInt", "unwrap (parse_big text)");
}

#[test]
fn strings_follow_python() {
    follows_python("String", "text");
}
