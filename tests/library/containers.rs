//! Arrays, dictionaries and heaps against Python's `list`, `dict` and `heapq`.

use crate::{agree, python};

fn agree_with_python(kind: &str, driver: &str) {
    let histories = python(include_str!("oracles/containers.py"), &[kind]);
    let cases = histories.lines().map(|line| {
        let (steps, answers) = line.split_once('\t').expect("steps and their answers");
        (steps.to_owned(), answers.to_owned())
    });
    let shared = include_str!("drivers/histories.sno");
    agree(&format!("{shared}\n{driver}"), cases);
}

#[test]
fn arrays_agree_with_lists() {
    agree_with_python("array", include_str!("drivers/arrays.sno"));
}

#[test]
fn dictionaries_agree_with_dicts() {
    agree_with_python("dict", include_str!("drivers/dicts.sno"));
}

#[test]
fn heaps_agree_with_heapq() {
    agree_with_python("heap", include_str!("drivers/heaps.sno"));
}
