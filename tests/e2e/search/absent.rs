//! A search for what the language lacks says so.

use std::fs::File;

use serde_json::{Value, json};
use sno_rag::knowledge;
use sno_tests::Fixture;

use crate::support::*;

const FEATURES: &str = include_str!("../../../rag/knowledge/absent.md");
const NAMES: &str = include_str!("../../../rag/knowledge/present.txt");
const QUERIES: &str = include_str!("../../../rag/knowledge/absent_queries.jsonl");

/// The answers of `sno rag search`, outside any project.
fn answers(fixture: &Fixture, scopes: &str, queries: &[&str]) -> Vec<Value> {
    let input = File::open(fixture.write("queries", queries.join("\n"))).unwrap();
    let mut command = fixture.command("sno");
    command.current_dir("/").stdin(input);
    let lines = succeed(command.args([
        "rag", "search", "--json", "-k", "10", "--scope", scopes, "-",
    ]));
    lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn note(found: &Value) -> &str {
    found["notes"][0].as_str().unwrap_or_default()
}

#[test]
fn every_phrase_gives_its_answer_and_its_pages() {
    let features = knowledge::entries(FEATURES);
    let mut cases = Vec::new();
    for feature in &features {
        let lists = ["asked", "alone"]
            .into_iter()
            .filter_map(|kind| feature.block(kind));
        let phrases = lists.flat_map(|list| list.split(','));
        cases.extend(phrases.map(|phrase| (phrase.trim().replace('\n', " "), feature)));
    }
    let queries: Vec<&str> = cases.iter().map(|(phrase, _)| phrase.as_str()).collect();
    let found = answers(&Fixture::new(), "corpus,docs,skills,traces", &queries);
    assert_eq!(found.len(), cases.len());
    for ((phrase, feature), found) in cases.iter().zip(&found) {
        assert_eq!(note(found), feature.prose.replace('\n', " "), "{phrase}");
        for page in feature.block("see").unwrap().lines() {
            assert!(
                sources(found).contains(&&*format!("synoema://{page}")),
                "{phrase}: {page}"
            );
        }
    }
}

#[test]
fn every_tool_says_what_is_lacking() {
    let fixture = Fixture::new();
    fixture.write(
        "NOTES.md",
        "# Storage\n\nOur SQL lives in the reports folder.",
    );
    let mut client = fixture.mcp();
    for tool in ["docs", "corpus", "skills", "traces", "unified"] {
        let mut ask = |query: &str| {
            let reply = client.call(&format!("search_{tool}"), json!({"query": query}));
            reply.ok().structured
        };
        let found = ask("Does Synoema support exceptions?");
        assert!(note(&found).contains("no exceptions"), "{found}");
        assert!(!hits(&found).is_empty());
        let found = ask("wibblefrotz client");
        assert!(
            hits(&found).is_empty() && note(&found).contains("`wibblefrotz`"),
            "{found}"
        );
    }
    assert_eq!(sources(&search(&mut client, "docs", "SQL")), ["NOTES.md"]);
}

#[test]
fn a_word_in_another_sense_names_no_feature() {
    let queries = [
        "character class in a pattern",
        "null in JSON",
        "take_while",
        "all elements except the last",
        "limits while a program runs",
    ];
    for (query, found) in queries
        .iter()
        .zip(answers(&Fixture::new(), "docs", &queries))
    {
        assert!(
            note(&found).is_empty() && hits(&found).len() >= 2,
            "{query}: {found}"
        );
    }
}

#[test]
fn a_synonym_does_not_hide_what_the_other_words_find() {
    let queries = ["hashmap lookup", "palindrome detector", "thread pool"];
    let wanted = ["lookup", "palindrome-check", "a-pool-of-workers"];
    for (found, wanted) in answers(&Fixture::new(), "corpus", &queries)
        .iter()
        .zip(wanted)
    {
        assert!(
            sources(found).iter().any(|source| source.contains(wanted)),
            "{found}"
        );
    }
}

#[test]
fn an_everyday_name_leads_to_what_exists_in_any_scope() {
    let entries = NAMES.lines().map(|line| line.split_once(": ").unwrap());
    let cases: Vec<(&str, &str)> = entries
        .flat_map(|(name, phrases)| phrases.split(", ").map(move |phrase| (name, phrase)))
        .collect();
    let queries: Vec<&str> = cases.iter().map(|(_, phrase)| *phrase).collect();
    let fixture = Fixture::new();
    let [docs, skills] = ["docs", "skills"].map(|scope| answers(&fixture, scope, &queries));
    let mut missed = Vec::new();
    for (at, (name, phrase)) in cases.iter().enumerate() {
        let first = &docs[at]["hits"][0];
        let is_shown = match name.starts_with('#') {
            true => first["source"] == format!("synoema://docs/language{name}"),
            false => (first["text"].as_str()).is_some_and(|it| it.contains(&format!("| `{name}"))),
        };
        if !is_shown || !note(&docs[at]).is_empty() || note(&skills[at]).contains("has no") {
            missed.push(phrase);
        }
    }
    assert!(missed.is_empty(), "{missed:?}");
}

#[test]
fn absence_is_judged_against_every_scope() {
    let found = &answers(&Fixture::new(), "skills", &["trie autocompletion"])[0];
    assert!(note(found).contains("synoema://corpus/a-trie"), "{found}");
}

#[test]
fn hits_that_share_a_word_by_chance_are_dropped() {
    let queries = [
        "parse YAML",
        "send an email",
        "string interning",
        "websocket client",
    ];
    for found in answers(&Fixture::new(), "docs", &queries) {
        assert!(note(&found).contains("no such feature"), "{found}");
        let is_on_topic = |source: &&str| source.contains("string") || source.contains("parse");
        assert!(sources(&found).iter().all(is_on_topic), "{found}");
    }
}

/// `--nocapture` shows the rows of `docs/search.md`.
#[test]
fn most_queries_for_what_is_lacking_are_told_so() {
    let labelled: Vec<Value> = QUERIES
        .lines()
        .map(|it| serde_json::from_str(it).unwrap())
        .collect();
    for (ranking, fixture) in [
        ("lexical", Fixture::new()),
        ("hybrid", with_model("static")),
    ] {
        for split in ["held_out", "tune"] {
            let half = labelled.iter().filter(|one| one["split"] == split);
            let queries: Vec<&str> = half.map(|one| one["query"].as_str().unwrap()).collect();
            let found = answers(&fixture, "docs", &queries);
            let told = found.iter().filter(|found| !note(found).is_empty()).count();
            let left: usize = found.iter().map(|found| hits(found).len().min(5)).sum();
            let left = left as f64 / queries.len() as f64;
            println!(
                "| {ranking} | {split} | {told} of {} | {left:.1} |",
                queries.len()
            );
            assert!(told * 4 >= queries.len() * 3 && left < 3.5);
        }
    }
}
