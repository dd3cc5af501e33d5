//! What the dataset covers, and what its splits must not share.

use std::collections::{HashMap, HashSet};

use sno_dataset::{DEFAULT_COUNT, DEFAULT_SEED, Entry, Split, generate};

fn dataset() -> Vec<Entry> {
    generate(DEFAULT_SEED, DEFAULT_COUNT)
}

/// The rule's pieces, with a position in place of its own name and each parameter's.
fn without_names(entry: &Entry) -> Vec<String> {
    let (name, _) = entry.code.split_once(' ').unwrap();
    let params = entry.examples[0].inputs.keys().map(String::as_str);
    let names: Vec<&str> = params.chain([name]).collect();
    let is_between = |c: char| !c.is_alphanumeric() && c != '_';
    let renamed = entry.code.split_inclusive(is_between).map(|piece| {
        let word = piece.trim_end_matches(is_between);
        let position = names.iter().position(|name| *name == word);
        position.map_or(piece.to_owned(), |at| {
            format!("#{at}{}", &piece[word.len()..])
        })
    });
    renamed.collect()
}

#[test]
fn a_seed_decides_everything() {
    assert_eq!(generate(7, 200), generate(7, 300)[..200]);
    assert_ne!(generate(7, 200), generate(8, 200));
}

#[test]
fn every_vertical_has_every_kind_at_every_difficulty() {
    let entries = dataset();
    assert_eq!(entries.len(), DEFAULT_COUNT);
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
            for wording in [entry.template.clone(), without_numbers] {
                assert_eq!(
                    *wordings.entry(wording).or_insert(entry.split),
                    entry.split,
                    "{}",
                    entry.prompt
                );
            }
            assert!(rules.insert(without_names(&entry)), "{}", entry.code);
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
