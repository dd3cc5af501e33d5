use sno_author::grammar::{self, Grammar};

use crate::by_mock;

#[test]
fn it_writes_comparisons() {
    let grammar = Grammar::parse(grammar::RULES).unwrap();
    for (prompt, equation) in [
        (
            "close the inlet valve when the level is above 950 mm",
            "rule_close_inlet_valve level = level > 950",
        ),
        (
            "Turn on the fan if temperature exceeds 25°C.",
            "rule_turn_on_fan temperature = temperature > 25",
        ),
        (
            "If temperature exceeds 25°C turn on the fan",
            "rule_turn_on_fan temperature = temperature > 25",
        ),
        ("temp>30", "rule_temp temp = temp > 30"),
        ("a >= 1 && b != -2", "rule_a_b a b = a >= 1 && b != -2"),
        (
            "When soil moisture drops below 20%, start pump 2",
            "rule_start_pump_2 soil_moisture = soil_moisture < 20",
        ),
        (
            "if CO2 ≥ 1,200 ppm then ventilate",
            "rule_ventilate co2 = co2 >= 1200",
        ),
        (
            "ok when pH is between 6 and 7.5",
            "rule_ok ph = ph >= 6.0 && ph <= 7.5",
        ),
        (
            "alarm when the outside temperature is outside -2 to 8 degrees",
            "rule_alarm outside_temperature = outside_temperature < -2 || outside_temperature > 8",
        ),
        (
            "stop when speed is 30 km/h or more, or load is no more than five kg",
            "rule_stop speed load = speed >= 30 || load <= 5",
        ),
        (
            "go when x > 1 and y < 2 or z = 3",
            "rule_go x y z = (x > 1 && y < 2) || z == 3",
        ),
        (
            "warn when rpm > 0 and pressure is below 2 bar or above 9 bar",
            "rule_warn rpm pressure = rpm > 0 && (pressure < 2 || pressure > 9)",
        ),
        (
            "heat when the test falls below minus 5",
            "rule_heat the_test = the_test < -5",
        ),
        (
            "stop when error count is above 5",
            "rule_stop error_count = error_count > 5",
        ),
        (
            "stop when x is not 5 and y isn't above one",
            "rule_stop x y = x != 5 && y <= 1",
        ),
        (
            "stop when x does not go above 5 or y is no higher than 2",
            "rule_stop x y = x <= 5 || y <= 2",
        ),
        (
            "stop when x isnt between 2 and 8 inclusive",
            "rule_stop x = x < 2 || x > 8",
        ),
        (
            "stop when x is not below 2 and not above 9",
            "rule_stop x = x >= 2 && x <= 9",
        ),
        (
            "stop when x drops to 5 or y rises to more than 9",
            "rule_stop x y = x <= 5 || y > 9",
        ),
        ("stop when x doesn't fall below 5", "rule_stop x = x >= 5"),
        (
            "stop when x > 1 or y > 2, and z > 3",
            "rule_stop x y z = (x > 1 || y > 2) && z > 3",
        ),
        (
            "if x > 1 and (y > 2 or z > 3) stop",
            "rule_stop x y z = x > 1 && (y > 2 || z > 3)",
        ),
        ("stop as soon as x is 30 and above", "rule_stop x = x >= 30"),
        (
            "stop when x > 5 m and x < 9 metres",
            "rule_stop x = x > 5 && x < 9",
        ),
        (
            "stop when temp > 300 K or sound level above 80 dB",
            "rule_stop temp sound_level = temp > 300 || sound_level > 80",
        ),
        (
            "dim the hall lamp when hour is at least 22 or at most 6",
            "rule_dim_hall_lamp hour = hour >= 22 || hour <= 6",
        ),
        (
            "turn the fan on in the kitchen when the widget count rises to 5",
            "rule_turn_fan_on_kitchen widget_count = widget_count >= 5",
        ),
        (
            "stop when tank a is below 5 or tank b is below 7",
            "rule_stop tank_a tank_b = tank_a < 5 || tank_b < 7",
        ),
        (
            "stop when the flow is over 5 l/min and the oil temperature is hotter than 90 degrees C",
            "rule_stop flow oil_temperature = flow > 5 && oil_temperature > 90",
        ),
        (
            "stop when the pressure drop exceeds 5",
            "rule_stop pressure_drop = pressure_drop > 5",
        ),
    ] {
        let outcome =
            by_mock(prompt, "stm32").unwrap_or_else(|error| panic!("{prompt}: {error:?}"));
        assert!(outcome.last().author.contains("not a model"));
        let rule = outcome
            .rule
            .as_ref()
            .unwrap_or_else(|| panic!("{outcome:?}"));
        assert_eq!(rule.code.lines().last(), Some(equation));
        assert!(
            grammar.accepts(&rule.code) && outcome.last().fixed.is_empty(),
            "{prompt}"
        );
    }
}

#[test]
fn it_refuses_what_it_would_have_to_guess() {
    for prompt in [
        "make me a sandwich",
        "turn off the heater above 25°C",
        "open the vent when it is hot",
        "when",
        "alarm when level >",
        "alarm when level is above 950 for 10 minutes",
        "heat when temp is below 18 until it reaches 22",
        "never start the pump when level is below 10",
        "start the pump unless level is below 10",
        "set the fan to 50% when temp > 30",
        "alarm when the door is open and speed > 5",
        "alarm when the level rises by more than 5",
        "alarm when inlet is above outlet",
        "alarm when inlet minus outlet > 5",
        "alarm when level is above 2 m or below 30 cm",
        "alarm when level is above two hundred",
        "alarm when temp is below 5 below zero",
        "open when level > 9. Close when level < 2",
        "when level > 9, flow < 2",
        "开阀 when 水位 > 5",
        "alarm when level > 1e3",
        "alarm when temp falls more than 5 degrees",
        "alarm when temp drops over 5",
        "alarm when temp increases more than 5",
        "alarm when temp changes more than 5",
        "alarm when temp is not above 5 or below 2",
        "alarm when temp is no longer above 5",
        "alarm when temp does not not exceed 5",
        "alarm when temp almost exceeds 30",
        "alarm when temp stops being above 30",
        "alarm when none of the sensors exceed 30",
        "alarm when pump runs longer than 5 minutes",
        "alarm when rpm is above 3k",
        "alarm when cycles exceed 2M",
        "alarm when (x > 1",
        "start fan when temp > 30 and stop below 20",
        "start fan at night when temp > 30",
        "alarm even if temp > 30",
        "dont alarm when temp > 30",
        "set speed 50 when lux > 30",
        "count the cycles when load > 3",
        "keep temp below 30",
        "temperature should be above 30",
        "fan off below 25",
        // Ranges that may wrap
        "turn on the light when hour is between 22 and 6",
        "alarm when heading is outside 350 to 10",
        "alarm when hour is above 22 and below 6",
        "alarm when temp is below 5 and temp is above 30",
        "alarm when temp is above 5 or below 30",
        "alarm when temp is below 5 and when humidity is above 30",
        // No stated direction
        "stop the pump when level reaches 0",
        "stop when temp does not reach 80",
        "stop when temp is above 90 or hits 0",
        "stop when level drops to 5 or more",
        "alarm when the response time is faster than 5 ms",
        "alarm when pressure drop below 5",
        // Negations
        "alarm when temp is not above 5 and below 9",
        "alarm when nothing exceeds 5",
        "the pump shouldnt start when level is below 5",
        // Units
        "alarm when temp rises above 5 degrees per minute",
        "alarm when the pump is over 5 hours",
        "alarm when level_mm is above 2 m",
        "alarm when celsius is above 80 °F",
        "alarm when humidity is above 80% or below 5 degrees",
        "alarm when attempts exceed 3k",
        "alarm when cycles exceed 2 M",
        // Words that are no name
        "alarm when door open longer than 5 minutes",
        "alarm when temp is above 5 and rising above 9",
        "alarm when temp is above 5 and still below 9",
        "alarm when temp is above 5 and suddenly drops below 2",
        "alarm when temp is above 5 and it's below 9",
        "alarm when the average temperature is above 5",
        "alarm when the temperature in summer is above 5",
        "alarm when double the level exceeds 5",
        "alarm when temp consistently exceeds 5",
        "alarm when x-y > 5",
        "alarm when the water level is above 9 or the level is below 2",
        "fan above 25",
        // Conditions in the action
        "open the vent on rainy days when temp > 30",
        "door closed, start the fan when temp > 30",
        "when temp > 30, the door is open",
        "water the lawn daily when moisture < 30",
    ] {
        let error = by_mock(prompt, "stm32").expect_err(prompt);
        assert_eq!(error.code.as_str(), "prompt_not_understood", "{prompt}");
        assert!(error.message.contains("not a model"));
    }
}

#[test]
fn no_order_of_its_words_makes_it_panic() {
    let words = "when if then , . and or a the it is above between outside not more 5 -2.5 ° % > = - é x ( ) falls to";
    let words: Vec<&str> = words.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..300 {
        let mut prompt = vec!["go", "when", "x", "is", "above", "5", "or", "y", "<", "2"];
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..prompt.len());
            prompt.splice(
                at..at + random.usize(0..2),
                random.choice(words.iter().copied()),
            );
        }
        if let Ok(outcome) = by_mock(&prompt.join(" "), "stm32") {
            assert!(outcome.rule.is_some(), "{prompt:?}: {outcome:?}");
        }
    }
}
