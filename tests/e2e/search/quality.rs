//! Recall and NDCG on the labelled queries. `--nocapture` shows the tables of `docs/search.md`.

use std::fs::File;

use serde::Deserialize;
use sno_tests::Fixture;

use crate::support::*;

const QUERIES: &str = include_str!("../../../rag/knowledge/queries.jsonl");
const SCOPES: [&str; 4] = ["corpus", "docs", "skills", "traces"];
const WANTED_RECALL: f64 = 0.9;

#[derive(Deserialize)]
struct Labelled {
    query: String,
    scope: String,
    relevant: Vec<String>,
    split: String,
}

fn labelled() -> Vec<Labelled> {
    QUERIES
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// Recall@5 and NDCG@10. A second piece of one section takes a place, and gains nothing.
fn measure(relevant: &[String], sources: &[&str]) -> [f64; 2] {
    let place = |label: &String| {
        sources
            .iter()
            .position(|source| *source == format!("synoema://{label}"))
    };
    let places: Vec<usize> = relevant.iter().filter_map(place).collect();
    let gain = |place: usize| 1.0 / (place as f64 + 2.0).log2();
    let recall = places.iter().filter(|place| **place < 5).count() as f64 / relevant.len() as f64;
    let ideal: f64 = (0..relevant.len()).map(gain).sum();
    [recall, places.into_iter().map(gain).sum::<f64>() / ideal]
}

/// Each query's split and figures.
fn run(fixture: &Fixture, mode: &str) -> Vec<(String, [f64; 2])> {
    let mut measured = Vec::new();
    for scope in SCOPES {
        let queries: Vec<_> = labelled()
            .into_iter()
            .filter(|one| one.scope == scope)
            .collect();
        let lines: String = queries
            .iter()
            .map(|one| one.query.replace('\n', " ") + "\n")
            .collect();
        let mut command = fixture.command("sno");
        command
            .current_dir("/")
            .stdin(File::open(fixture.write("queries", lines)).unwrap());
        let answers = succeed(command.args([
            "rag", "search", "--json", "-k", "10", "--mode", mode, "--scope", scope, "-",
        ]));
        assert_eq!(answers.lines().count(), queries.len());
        for (one, answer) in queries.into_iter().zip(answers.lines()) {
            let found: serde_json::Value = serde_json::from_str(answer).unwrap();
            assert_eq!(found["mode"], mode);
            measured.push((one.split, measure(&one.relevant, &sources(&found))));
        }
    }
    measured
}

/// Prints a row for each ranking, and holds the hybrid one to the wanted recall.
pub fn assert_recall(fixture: &Fixture, model: &str) {
    for mode in ["lexical", "vector", "hybrid"] {
        let measured = run(fixture, mode);
        let mean = |split: &str, figure: usize| {
            let of_split: Vec<f64> = measured
                .iter()
                .filter(|one| one.0 == split)
                .map(|one| one.1[figure])
                .collect();
            of_split.iter().sum::<f64>() / of_split.len() as f64
        };
        let row = [
            mean("held_out", 0),
            mean("held_out", 1),
            mean("tune", 0),
            mean("tune", 1),
        ];
        println!(
            "| {mode} | {model} | {} |",
            row.map(|figure| format!("{figure:.3}")).join(" | ")
        );
        assert!(mode != "hybrid" || row[0] >= WANTED_RECALL, "{row:?}");
    }
}

#[test]
fn the_static_model_reaches_the_wanted_recall() {
    assert_recall(&with_model("static"), "static");
}

#[test]
fn the_measures_are_the_textbook_ones() {
    let relevant = ["a".to_owned(), "b".to_owned()];
    let [a, b] = ["synoema://a", "synoema://b"];
    assert_eq!(measure(&relevant, &[b, a]), [1.0, 1.0]);
    let [recall, ndcg] = measure(&relevant, &["", "", a, a, "", "", b]);
    assert_eq!(recall, 0.5);
    assert!(
        (ndcg - 0.511).abs() < 0.001,
        "(1/2 + 1/3) / (1 + 1/log2(3)), not {ndcg}"
    );
}
