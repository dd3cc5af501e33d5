//! The thirty example rules of `iot/examples`.

#[derive(Clone, Copy, Debug)]
pub struct Example {
    pub vertical: &'static str,
    /// The rule's name without `rule_`.
    pub name: &'static str,
    pub source: &'static str,
    /// CSV. Its column `expected` holds each row's result, or `trap`.
    pub readings: &'static str,
}

macro_rules! examples {
    ($($vertical:literal: [$($name:literal)*],)*) => {
        &[$($(Example {
            vertical: $vertical,
            name: $name,
            source: include_str!(concat!("../../examples/", $vertical, "/", $name, ".sno")),
            readings: include_str!(concat!("../../examples/", $vertical, "/", $name, ".csv")),
        },)*)*]
    };
}

pub fn examples() -> &'static [Example] {
    examples! {
        "home": ["frost_alarm" "thermostat" "stair_light" "garage_door" "leak_minutes"],
        "industrial": ["inlet_valve" "press_stroke" "motor_load" "vibration" "reject_run"],
        "wearable": ["heart_zone" "step_count" "idle_minutes" "fall_stage" "power_saver"],
        "automotive": ["tyre_warning" "radiator_fan" "starter" "belt_seconds" "charge_amps"],
        "agriculture": ["irrigation" "vent_opening" "degree_days" "spray_permit" "blight_hours"],
        "healthcare": ["oxygen_alert" "infusion_rate" "dose_permit" "breath_score" "fridge_minutes"],
    }
}

impl Example {
    fn doc(&self) -> impl Iterator<Item = &'static str> {
        let lines = self.source.lines();
        lines.map_while(|line| line.strip_prefix("--- "))
    }

    /// The sentences that ask for this rule.
    pub fn prompt(&self) -> String {
        let lines = self.doc().take_while(|line| !line.starts_with("kind: "));
        lines.collect::<Vec<_>>().join(" ")
    }

    /// `threshold`, `hysteresis`, `counter`, `timer`, `interlock`, `safety` or `pattern-match`.
    pub fn kind(&self) -> &'static str {
        let kind = self.doc().find_map(|line| line.strip_prefix("kind: "));
        kind.unwrap_or_default()
    }

    /// The source without its doc comment.
    pub fn code(&self) -> &'static str {
        let doc_bytes: usize = self.doc().map(|line| "--- \n".len() + line.len()).sum();
        &self.source[doc_bytes..]
    }
}
