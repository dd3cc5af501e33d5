//! The CSV reader, and the table and plot that a simulation makes of what it read.

use std::sync::LazyLock;

use sno_rules::{Device, Plot, Simulation, Tier};
use sno_types::Checked;

const RULES: &str = "\
rule_one : Int -> Bool
rule_one level = level > 30
rule_three : Bool -> Int -> Float -> Bool -> Bool
rule_three prev level temperature open = open && (prev || level > 30 || temperature < 2.5)
";

static COMPILED: LazyLock<(Checked, Device)> = LazyLock::new(|| {
    let checked = sno_rules::check(RULES);
    let device = sno_rules::compile(&checked, Tier::Floats).unwrap();
    (checked, device)
});

pub fn csv(bytes: &[u8]) -> bool {
    crate::with_compiler_stack(|| {
        let (checked, device) = &*COMPILED;
        let mut was_read = false;
        for rule in &device.rules {
            let Ok(mut simulation) = Simulation::new(checked, device, rule, bytes) else {
                continue;
            };
            let (mut table, mut plot) = (simulation.table(Vec::new()).unwrap(), Plot::new(rule));
            let mut rows = 0;
            while let Ok(Some(decision)) = simulation.step() {
                table.add(&decision).unwrap();
                plot.add(&decision);
                was_read |= decision.result.is_ok();
                rows += 1;
            }
            assert_eq!(rows_of(&table.finish().unwrap()), rows);
            assert!(!plot.to_string().contains("<script"));
        }
        was_read
    })
}

fn rows_of(table: &[u8]) -> usize {
    let mut reader = csv::Reader::from_reader(table);
    reader
        .records()
        .map(Result::unwrap)
        .fold(0, |rows, _| rows + 1)
}
