//! What the dataset covers, and what its splits must not share.

use std::collections::{HashMap, HashSet};

use sno_dataset::{DEFAULT_COUNT, DEFAULT_SEED, Entry, Split, generate};

fn dataset() -> Vec<Entry> {
    generate(DEFAULT_SEED, DEFAULT_COUNT)
}

#[test]
fn a_seed_decides_everything() {
    assert_eq!(generate(7, 200), generate(7, 300)[..200]);
    assert_ne!(generate(7, 200), generate(8, 200));
}

#[test]
fn every_vertical_has_every_kind_at_every_difficulty() {
    let entries = dataset();
    assert!(entries.len() >= 1177);
    let cells: HashSet<_> = entries
        .iter()
        .map(|entry| (entry.vertical, entry.kind, entry.difficulty))
        .collect();
    assert_eq!(cells.len(), 5 * 7 * 3);
}

#[test]
fn the_splits_are_near_80_10_10_and_each_has_every_kind() {
    let entries = dataset();
    for (split, wanted) in Split::ALL.into_iter().zip([80, 10, 10]) {
        let kinds: Vec<_> = entries
            .iter()
            .filter(|entry| entry.split == split)
            .map(|entry| entry.kind)
            .collect();
        assert!(
            (kinds.len() * 100 / entries.len()).abs_diff(wanted) <= 2,
            "{split:?}: {}",
            kinds.len()
        );
        assert_eq!(HashSet::<_>::from_iter(kinds).len(), 7);
    }
}

#[test]
fn no_wording_and_no_rule_is_in_two_splits() {
    for seed in [DEFAULT_SEED, 2, 3] {
        let (mut wordings, mut rules) = (HashMap::new(), HashSet::new());
        for entry in generate(seed, DEFAULT_COUNT) {
            // Worked out from the prompt as well, in case the template hid a difference of numbers.
            let without_numbers = entry
                .prompt
                .to_lowercase()
                .replace(|c: char| c.is_ascii_digit() || c == '.', "");
            for wording in [entry.template, without_numbers] {
                assert_eq!(
                    *wordings.entry(wording).or_insert(entry.split),
                    entry.split,
                    "{}",
                    entry.prompt
                );
            }
            let (name, _) = entry.code.split_once(' ').unwrap();
            assert!(rules.insert(entry.code.replace(name, "")), "{}", entry.code);
        }
    }
}

#[test]
fn prompts_hold_no_pattern_syntax_and_examples_show_two_results() {
    for entry in dataset() {
        assert!(
            !entry.prompt.contains(['(', ')', '[', ']', '|']) && !entry.prompt.contains("  "),
            "{}",
            entry.prompt
        );
        let results: HashSet<_> = entry
            .examples
            .iter()
            .map(|example| example.output.to_string())
            .collect();
        assert!(results.len() >= 2, "{entry:?}");
    }
}
