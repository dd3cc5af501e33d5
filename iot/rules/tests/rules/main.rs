//! Rules compiled for devices and run on this machine.

mod building;
mod examples;
mod generated;
mod language;
mod readings;
mod safety;

use std::sync::LazyLock;

use sno_config::{Home, Settings};
use sno_rules::{Device, Runner, Scalar, Simulation, Tier, compile};
use sno_syntax::{Diagnostic, Report};
use sno_toolchain::{Program, Toolchain};

static TOOLCHAIN: LazyLock<Toolchain> =
    LazyLock::new(|| Toolchain::in_process(&Settings::defaults(Home::at("/dev/null"))));

fn check(source: &str) -> Program {
    sno_rules::check(&TOOLCHAIN, source)
}

/// Runs a test on a stack that is fit for the compiler.
fn with_stack(test: impl FnOnce() + Send) {
    let thread = std::thread::Builder::new().stack_size(sno_syntax::STACK_BYTES);
    std::thread::scope(|scope| drop(thread.spawn_scoped(scope, test).unwrap()));
}

struct Built {
    device: Device<'static>,
}

impl Built {
    #[track_caller]
    fn new(source: &str, tier: Tier) -> Built {
        let device = compile(&TOOLCHAIN, &check(source), tier);
        let device = device.unwrap_or_else(|errors| panic!("{source}\n{errors:#?}"));
        assert_first_standard(device.wasm(), tier);
        Built { device }
    }

    fn runner(&self) -> Runner<'_> {
        Runner::new(&self.device, &self.device.rules[0]).unwrap()
    }

    fn call(&self, args: &[Scalar]) -> Result<Scalar, Box<Diagnostic>> {
        self.runner().call(args)
    }

    /// The CSV that a simulation prints.
    fn simulate(&self, readings: impl AsRef<[u8]>) -> Result<String, Box<Report>> {
        let rule = &self.device.rules[0];
        let mut simulation = Simulation::new(&self.device, rule, readings.as_ref())?;
        let mut table = simulation.table(Vec::new()).unwrap();
        while let Some(decision) = simulation.step()? {
            table.add(&decision).unwrap();
        }
        Ok(String::from_utf8(table.finish().unwrap()).unwrap())
    }
}

#[track_caller]
fn assert_first_standard(wasm: &[u8], tier: Tier) {
    let mut config = wasmi::Config::default();
    config
        .wasm_mutable_global(false)
        .wasm_sign_extension(false)
        .wasm_saturating_float_to_int(false)
        .wasm_multi_value(false)
        .wasm_multi_memory(false)
        .wasm_bulk_memory(false)
        .wasm_reference_types(false)
        .wasm_tail_call(false)
        .wasm_extended_const(false)
        .floats(tier != Tier::Integers);
    wasmi::Module::validate(&wasmi::Engine::new(&config), wasm).unwrap();
}
