//! The thirty examples.

use std::collections::BTreeSet;
use std::path::Path;

use sno_rules::{Tier, examples};

use crate::{Built, with_stack};

fn column(csv: &str, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let position = reader
        .headers()
        .unwrap()
        .iter()
        .position(|found| found == name);
    let cell = |row: csv::Result<csv::StringRecord>| row.unwrap()[position.unwrap()].to_owned();
    reader.records().map(cell).collect()
}

#[test]
fn there_are_five_for_each_of_six_verticals_and_none_is_left_out() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples");
    let verticals: BTreeSet<_> = examples().iter().map(|example| example.vertical).collect();
    for vertical in &verticals {
        let listed = examples()
            .iter()
            .filter(|example| example.vertical == *vertical);
        assert_eq!(listed.count(), 5);
        assert_eq!(folder.join(vertical).read_dir().unwrap().count(), 2 * 5);
    }
    assert_eq!(verticals.len(), 6);
    let kinds: BTreeSet<_> = examples().iter().map(|example| example.kind()).collect();
    let all = "counter hysteresis interlock pattern-match safety threshold timer";
    assert_eq!(Vec::from_iter(kinds).join(" "), all);
    for example in examples() {
        assert!(example.prompt().ends_with('.'), "{}", example.name);
        assert!(
            example
                .code()
                .starts_with(&format!("rule_{} : ", example.name))
        );
        assert!(example.code().contains("requires") && example.code().contains("ensures"));
    }
}

#[test]
fn each_gives_the_expected_result_for_its_readings() {
    with_stack(|| {
        for example in examples() {
            let built = Built::new(example.source, Tier::Integers);
            assert_eq!(crate::check(example.source).diagnostics, []);
            let table = built.simulate(example.readings).unwrap();
            let rows = column(&table, "result")
                .into_iter()
                .zip(column(&table, "error"));
            let outcomes =
                rows.map(
                    |(result, error)| match error.contains("precondition violated") {
                        true => "trap".to_owned(),
                        false => result,
                    },
                );
            let expected = column(example.readings, "expected");
            assert_eq!(Vec::from_iter(outcomes), expected, "{table}");
        }
    });
}

#[test]
fn they_are_small_with_their_names_and_contracts() {
    with_stack(|| {
        let size = |source| Built::new(source, Tier::Integers).device.wasm().len();
        let sizes: Vec<usize> = examples()
            .iter()
            .map(|example| size(example.source))
            .collect();
        let mean = sizes.iter().sum::<usize>() as f64 / sizes.len() as f64;
        assert_eq!(examples()[0].name, "frost_alarm");
        assert!(sizes[0] <= 72 && mean <= 130.0, "mean {mean} of {sizes:?}");
    });
}

#[test]
fn an_alarm_or_a_grade_does_not_fail_to_all_is_well() {
    let worst = [
        ("frost_alarm", "true"),
        ("tyre_warning", "true"),
        ("vibration", "2"),
        ("oxygen_alert", "2"),
        ("breath_score", "3"),
        ("fall_stage", "3"),
        ("blight_hours", "48"),
        ("reject_run", "99"),
        ("leak_minutes", "240"),
        ("fridge_minutes", "1440"),
    ];
    with_stack(|| {
        for (name, result) in worst {
            let example = examples().iter().find(|example| example.name == name);
            let built = Built::new(example.unwrap().source, Tier::Integers);
            let safe = built.device.rules[0].safe_state().unwrap();
            assert_eq!(safe.result.to_string(), result, "{name}");
        }
    });
}
