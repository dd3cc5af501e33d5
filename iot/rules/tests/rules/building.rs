//! Rules go through the toolchain's one build, with its cache and its guard.

use std::sync::Arc;
use std::time::Duration;

use sno_budget::{Budget, Exceeded};
use sno_config::{Home, Settings};
use sno_rules::{Runner, Scalar, Tier, check, compile, wasm, writers_of_inputs};
use sno_toolchain::{BuildError, Target, Toolchain};

use crate::with_stack;

const VALVE: &str = "\
--- safe: 0
rule_valve : Int -> Int
  ensures result >= 0
rule_valve level = gpio_write 4 1; head (drop level [7])
";

fn toolchain() -> Toolchain {
    Toolchain::in_process(&Settings::defaults(Home::at("/dev/null")))
}

#[test]
fn no_module_is_built_twice() {
    with_stack(|| {
        let toolchain = toolchain();
        let program = check(&toolchain, VALVE);
        let builds = || toolchain.cache_stats()[1].misses;
        assert_eq!(writers_of_inputs(&toolchain, &program), Some(Vec::new()));
        assert_eq!(builds(), 1);
        // Only the test of the safe result is new.
        compile(&toolchain, &program, Tier::Floats).unwrap();
        wasm(&toolchain, &program, "valve.sno", None, None).unwrap();
        assert_eq!(builds(), 2);
        compile(&toolchain, &program, Tier::Integers).unwrap();
        assert_eq!(builds(), 3);
    });
}

#[test]
fn a_warmed_library_changes_no_module_of_a_rule() {
    with_stack(|| {
        let (cold, warm) = (toolchain(), toolchain());
        warm.warm_up();
        let [cold_bytes, warm_bytes] = [&cold, &warm].map(|toolchain| {
            let program = check(toolchain, VALVE);
            let device = compile(toolchain, &program, Tier::Integers).unwrap();
            let mut runner = Runner::new(&device, &device.rules[0]).unwrap();
            let trap = runner.call(&[Scalar::Int(1)]).unwrap_err();
            assert_eq!(trap.message, "head of an empty list");
            let target = Target::Function {
                def: device.rules[0].def,
                imports_pins: true,
            };
            let for_host = toolchain.build(&program, target, &()).unwrap();
            (device.wasm().to_vec(), for_host.bytes.clone())
        });
        assert_eq!(cold_bytes, warm_bytes);
    });
}

/// Taken for a rejection, it would give a module for WASI in place of a device's.
#[test]
fn a_stopped_build_is_no_rejection_and_is_not_kept() {
    with_stack(|| {
        let toolchain = toolchain();
        let program = check(&toolchain, "rule_hot celsius = celsius > 30");
        let no_time = || Budget::default().lasting(Duration::ZERO);
        let module = || wasm(&toolchain, &program, "hot.sno", Some(Tier::Linux), None);
        let stopped = Budget::default().run(|| no_time().enforce(module));
        assert_eq!(stopped, Err(Exceeded::Time(Duration::ZERO)));

        let build = || toolchain.build(&program, Target::Wasi { name: "hot".into() }, &());
        let error = no_time().enforce(build).unwrap_err();
        assert!(matches!(error, BuildError::Stopped(_)), "{error:?}");
        assert!(Arc::ptr_eq(&build().unwrap(), &build().unwrap()));
    });
}
