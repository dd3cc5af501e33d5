use crate::answered;

fn rows(code: &str) -> Vec<String> {
    let rule = answered("Decide.", code).rule.expect(code);
    let rows = rule.decisions[0].rows.iter();
    rows.map(|row| {
        format!(
            "{}: {} -> {}",
            row.threshold,
            row.inputs.join(" "),
            row.result
        )
    })
    .collect()
}

#[test]
fn each_threshold_is_shown_from_both_sides() {
    assert_eq!(
        rows("rule_a t = t >= 30 || -5 > t"),
        [
            "t at -5: -6 -> true",
            "t at -5: -5 -> false",
            "t at -5: -4 -> false",
            "t at 30: 29 -> false",
            "t at 30: 30 -> true",
            "t at 30: 31 -> true"
        ]
    );
    assert_eq!(
        rows("rule_a t = t > 37.5"),
        [
            "t at 37.5: 37.499 -> false",
            "t at 37.5: 37.5 -> false",
            "t at 37.5: 37.501 -> true"
        ]
    );
}

#[test]
fn a_threshold_that_is_computed_is_found() {
    let expected = [
        "t at 33: 32 -> false",
        "t at 33: 33 -> false",
        "t at 33: 34 -> true",
    ];
    assert_eq!(rows("rule_a t = t * 3 > 100"), expected);
    let expected = [
        "t at 700: 699 -> false",
        "t at 700: 700 -> false",
        "t at 700: 701 -> true",
    ];
    assert_eq!(rows("rule_a t = t - 300 > 400"), expected);
    let both = rows("rule_a prev t = t < (? prev -> 30 : 15) || t > 90").join("\n");
    for threshold in ["t at 14: false", "t at 29: true", "t at 90"] {
        assert!(both.contains(threshold), "{both}");
    }
}

#[test]
fn the_other_inputs_are_set_so_that_each_threshold_matters() {
    for example in sno_rules::examples() {
        let outcome = answered(&example.prompt(), example.code());
        let rule = outcome
            .rule
            .as_ref()
            .unwrap_or_else(|| panic!("{outcome:?}"));
        println!(
            "{}",
            outcome
                .report(&crate::task(&example.prompt(), "stm32"))
                .unwrap()
        );
        assert!(
            !rule.warnings.iter().any(|w| w.contains("In no case")),
            "{:?}",
            rule.warnings
        );
        for group in rule.decisions[0]
            .rows
            .chunk_by(|a, b| a.threshold == b.threshold)
        {
            assert!(
                group.iter().any(|row| row.result != group[0].result),
                "{group:?}"
            );
        }
    }
}

#[test]
fn it_warns_of_a_missing_number_and_of_an_input_that_does_nothing() {
    let prompt = "Alarm when CO2 is over 1,200 ppm or the store is below -18 °C, as of 950.";
    let code = "-- 950\nrule_a : Int -> Int -> Bool\nrule_a co2 store = co2 > 1_200 || 0 - 18 > 0";
    assert_eq!(
        answered(prompt, code).rule.unwrap().warnings,
        [
            "The prompt has the number -18, and the rule does not.",
            "The prompt has the number 950, and the rule does not.",
            "In no case that was tried does store change the result of rule_a.",
        ]
    );
}
