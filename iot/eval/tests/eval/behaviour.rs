use sno_eval::difference;

use crate::{toolchain, with_stack};

const REFERENCE: &str = "rule_fan celsius humidity = celsius > 25 && humidity < 60";

fn assert_differs(reference: &str, candidate: &str, reason: Option<&str>) {
    let toolchain = toolchain();
    with_stack(
        || match (difference(&toolchain, reference, candidate), reason) {
            (None, None) => {}
            (Some(found), Some(reason)) if found.contains(reason) => {}
            (found, _) => panic!("{candidate}: {found:?}"),
        },
    );
}

#[test]
fn names_form_and_a_sensors_range_do_not_count() {
    for candidate in [
        "rule_blow t h = t >= 26 && not (h >= 60)",
        "rule_fan humidity celsius = celsius > 25 && humidity < 60",
        "rule_fan : Int -> Int -> Bool\n  requires h >= 0 && h <= 100\nrule_fan t h = t > 25 && h < 60",
    ] {
        assert_differs(REFERENCE, candidate, None);
    }
}

#[test]
fn any_other_difference_is_named() {
    for (candidate, reason) in [
        (
            "rule_fan t h = t >= 25 && h < 60",
            "For celsius = 25, humidity = 0 it gives true, not false",
        ),
        ("rule_fan h t = t > 25 && h < 60", "For "),
        (
            "rule_fan t h = t > 25 && t < 9000 && h < 60",
            "For celsius = 9000",
        ),
        (
            "rule_fan : Int -> Int -> Bool\n  requires t > 25\nrule_fan t h = h < 60",
            "an error",
        ),
        (
            "rule_fan t h = ? t > 25 && h < 60 -> 1 : 0",
            "gives 0, not false",
        ),
        ("rule_fan t = t > 25", "other inputs"),
        ("rule_fan t h on = on && t > 25 && h < 60", "other inputs"),
        ("rule_fan t h = t > 25.0 && h < 60", "other inputs"),
        ("main = 1", "no rule"),
    ] {
        assert_differs(REFERENCE, candidate, Some(reason));
    }
}

#[test]
fn the_last_result_must_be_called_prev() {
    assert_differs(
        "rule_on prev x = prev || x > 5",
        "rule_on old x = old || x > 5",
        Some("other inputs"),
    );
}
