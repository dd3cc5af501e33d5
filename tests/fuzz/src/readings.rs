//! The CSV reader, and the table and plot that a simulation makes of what it read.

use std::sync::LazyLock;

use sno_config::{Home, Settings};
use sno_rules::{Device, Plot, Simulation, Tier};
use sno_toolchain::Toolchain;

const RULES: &str = "\
rule_one : Int -> Bool
rule_one level = level > 30
rule_three : Bool -> Int -> Float -> Bool -> Bool
rule_three prev level temperature open = open && (prev || level > 30 || temperature < 2.5)
";

static TOOLCHAIN: LazyLock<Toolchain> =
    LazyLock::new(|| Toolchain::in_process(&Settings::defaults(Home::at("/dev/null"))));

static DEVICE: LazyLock<Device> = LazyLock::new(|| {
    let program = sno_rules::check(&TOOLCHAIN, RULES);
    sno_rules::compile(&TOOLCHAIN, &program, Tier::Floats).unwrap()
});

pub fn csv(bytes: &[u8]) -> bool {
    crate::with_compiler_stack(|| {
        let device = &*DEVICE;
        let mut was_read = false;
        for rule in &device.rules {
            let Ok(mut simulation) = Simulation::new(device, rule, bytes) else {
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
