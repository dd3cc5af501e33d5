//! The first tier: a program on wasmi, which starts at once.

use sno_std::host::{HostCall, LEAKED_BYTES_EXPORT, MAIN_EXPORT};
use wasmi::{Instance, Store};

use crate::host::{Host, is_repeatable};
use crate::instance::on_wasmi::{FUEL_PER_MILLISECOND, State, with_fuel};
use crate::{Bounds, Ending, Job, Limits, Module, Stop, Transcript};

const BRIEF_FUEL: u64 = 2 * FUEL_PER_MILLISECOND;
const TRIAL_FUEL: u64 = 40 * FUEL_PER_MILLISECOND;
/// A brief run shares its process with others, so it holds little and copies little.
const BRIEF_BYTES: usize = 8 << 20;

/// How long the interpreter keeps at a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FuelLimit {
    /// About two milliseconds, and only for a program whose run leaves no trace.
    Brief,
    /// Like `Brief`, with about 40 milliseconds. It ends at its limits, and gives up only at I/O.
    Trial {
        /// How many calls may be in progress, if that is fewer than the stack holds.
        max_depth: Option<usize>,
    },
    /// The job's own limits. The time limit is estimated from the fuel burnt.
    Full,
}

/// Runs a module and keeps its output. No ending means that a [`FuelLimit::Brief`] run gave up, and
/// the program should start again as machine code.
pub fn interpret(wasm: &[u8], job: &Job, limit: FuelLimit) -> (Option<Ending>, Transcript) {
    let is_brief = limit != FuelLimit::Full;
    let mut host = match limit {
        FuelLimit::Trial { .. } => Host::for_trial(job),
        _ => Host::new(job, Transcript::default()),
    };
    let mut bounds = Bounds::from(job.limits);
    if is_brief {
        host = host.moving_at_most(BRIEF_BYTES);
        bounds = brief_bounds(job.limits);
    }
    if let FuelLimit::Trial { max_depth } = limit {
        bounds.fuel = TRIAL_FUEL;
        bounds.depth = max_depth.unwrap_or(bounds.depth);
    }
    let outcome = match Module::new(wasm, bounds) {
        Ok(module) => {
            let mut store = module.store(host);
            // Any program with a channel can sleep, and in a trial that takes no time.
            let is_trial = matches!(limit, FuelLimit::Trial { .. });
            let is_skipped = |call| is_trial && call == HostCall::Sleep;
            let is_allowed = |call| !is_brief || is_repeatable(call, job) || is_skipped(call);
            let instance = module.instantiate(&mut store, is_allowed);
            let outcome = instance.and_then(|instance| run_main(&mut store, instance, bounds.fuel));
            host = store.into_data().host;
            outcome
        }
        Err(stop) => Err(stop),
    };
    // Whatever wasmi itself objects to, Wasmtime decides: its limits are the ones that count.
    let is_final = match outcome {
        Ok(_)
        | Err(Stop::Failed { .. } | Stop::Exited(_) | Stop::OutputLimit | Stop::OutputClosed) => {
            true
        }
        Err(Stop::Internal(_)) => false,
        Err(_) => limit != FuelLimit::Brief,
    };
    let (ending, transcript) = host.end(outcome);
    if is_brief && !is_final {
        return (None, transcript);
    }
    (Some(ending), transcript)
}

fn brief_bounds(limits: Limits) -> Bounds {
    let small = Limits {
        memory_bytes: limits.memory_bytes.min(BRIEF_BYTES),
        stack_bytes: limits.stack_bytes.min(BRIEF_BYTES),
        ..limits
    };
    Bounds {
        fuel: BRIEF_FUEL,
        traps_on_growth: true,
        ..small.into()
    }
}

/// Gives the bytes still allocated, if the module counts them.
fn run_main(
    store: &mut Store<State<Host<Transcript>>>,
    instance: Instance,
    fuel: u64,
) -> Result<Option<u64>, Stop> {
    with_fuel(store, fuel, |store| {
        let main = instance.get_typed_func::<(), ()>(&*store, MAIN_EXPORT)?;
        main.call(store, ())
    })?;
    let Some(leaked_bytes) = instance.get_func(&*store, LEAKED_BYTES_EXPORT) else {
        return Ok(None);
    };
    let leaked = with_fuel(store, u64::MAX, |store| {
        leaked_bytes.typed::<(), i64>(&*store)?.call(store, ())
    })?;
    Ok(Some(leaked as u64))
}
