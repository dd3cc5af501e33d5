//! The first tier: wasmi, which starts at once.

use sno_std::host::{HostCall, LEAKED_BYTES_EXPORT, MAIN_EXPORT, MEMORY_EXPORT};
use wasmi::{
    Caller, CompilationMode, Config, Engine, Error, Extern, Func, Instance, Memory, Module, Store,
    StoreLimits, StoreLimitsBuilder, TrapCode,
};

use crate::host::{Host, Returned, is_repeatable, with_signature};
use crate::{Ending, Job, Stop, Transcript};

/// About what wasmi burns in a millisecond.
pub(crate) const FUEL_PER_MILLISECOND: u64 = 1_000_000;
const BRIEF_FUEL: u64 = 2 * FUEL_PER_MILLISECOND;
/// A brief run shares its process with others, so it holds little and copies little.
const BRIEF_BYTES: usize = 8 << 20;
/// About the machine stack that a small function's frame takes.
const FRAME_BYTES: usize = 64;

/// How long the interpreter keeps at a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    /// About two milliseconds, and only for a program whose run leaves no trace.
    Brief,
    /// To the job's own limits. The time limit is estimated from the fuel burnt.
    ToTheEnd,
}

pub(crate) struct State {
    pub host: Host<Transcript>,
    memory: Option<Memory>,
    limits: StoreLimits,
    max_work: usize,
}

/// Runs a module and keeps its output. No ending means that a [`Patience::Brief`] run gave up, and
/// the program should start again as machine code.
pub fn interpret(wasm: &[u8], job: &Job, patience: Patience) -> (Option<Ending>, Transcript) {
    let brief = patience == Patience::Brief;
    let cap = if brief { BRIEF_BYTES } else { usize::MAX };
    // An engine never frees the code of its modules, so each run has its own.
    let engine = Engine::new(&config(job.limits.stack_bytes.min(cap)));
    let mut store = store(&engine, job, cap, brief);
    let outcome = execute(&mut store, wasm, job, patience);
    let host = store.into_data().host;
    // Whatever wasmi itself objects to, Wasmtime decides: its limits are the ones that count.
    let gave_up = brief && outcome.is_err() && !host.has_stopped();
    let (ending, transcript) = host.end(outcome.map_err(|error| stop(&error)));
    ((!gave_up).then_some(ending), transcript)
}

/// `cap` bounds the memory, and the bytes that host calls move.
pub(crate) fn store(engine: &Engine, job: &Job, cap: usize, brief: bool) -> Store<State> {
    let limits = StoreLimitsBuilder::new()
        .memory_size(job.limits.memory_bytes.min(cap))
        .trap_on_grow_failure(brief);
    let state = State {
        host: Host::new(job, Transcript::default()),
        memory: None,
        limits: limits.build(),
        max_work: cap,
    };
    let mut store = Store::new(engine, state);
    store.limiter(|state| &mut state.limits);
    store
}

pub(crate) fn config(stack_bytes: usize) -> Config {
    let mut config = Config::default();
    config
        .consume_fuel(true)
        .compilation_mode(CompilationMode::Lazy)
        .ignore_custom_sections(true)
        .set_max_recursion_depth(stack_bytes / FRAME_BYTES)
        .set_max_stack_height(stack_bytes.max(1 << 16));
    config
}

fn execute(
    store: &mut Store<State>,
    wasm: &[u8],
    job: &Job,
    patience: Patience,
) -> Result<Option<u64>, Error> {
    store.set_fuel(match (patience, job.limits.time) {
        (Patience::Brief, _) => BRIEF_FUEL,
        (_, Some(time)) => (time.as_millis() as u64).saturating_mul(FUEL_PER_MILLISECOND),
        (_, None) => u64::MAX,
    })?;
    let module = Module::new(store.engine(), wasm)?;
    let is_allowed = |call| patience == Patience::ToTheEnd || is_repeatable(call, job);
    let instance = instantiate(store, &module, is_allowed)?;
    let main = instance.get_typed_func::<(), ()>(&*store, MAIN_EXPORT)?;
    main.call(&mut *store, ())?;
    let Some(leaked_bytes) = instance.get_func(&*store, LEAKED_BYTES_EXPORT) else {
        return Ok(None);
    };
    store.set_fuel(u64::MAX)?;
    let leaked = leaked_bytes.typed::<(), i64>(&*store)?.call(store, ())?;
    Ok(Some(leaked as u64))
}

pub(crate) fn instantiate(
    store: &mut Store<State>,
    module: &Module,
    is_allowed: impl Fn(HostCall) -> bool,
) -> Result<Instance, Error> {
    let mut imports = Vec::new();
    for import in module.imports() {
        let call = HostCall::from_import_name(import.name())
            .filter(|&call| is_allowed(call))
            .ok_or_else(|| Error::new(format!("no host call {}", import.name())))?;
        imports.push(Extern::Func(bind(store, call)));
    }
    let instance = Instance::new(&mut *store, module, &imports)?;
    store.data_mut().memory = instance.get_memory(&*store, MEMORY_EXPORT);
    Ok(instance)
}

fn bind(store: &mut Store<State>, call: HostCall) -> Func {
    macro_rules! wrap {
        (($($arg:ident: $ty:ty),*) $result:ty) => {
            Func::wrap(store, move |caller: Caller<State>, $($arg: $ty),*| {
                call_host(caller, call, &[$(i64::from($arg)),*]).map(<$result>::from_number)
            })
        };
    }
    with_signature!(call, wrap)
}

fn call_host(mut caller: Caller<State>, call: HostCall, args: &[i64]) -> Result<i64, Error> {
    let (memory, state) = match caller.data().memory {
        Some(memory) => memory.data_and_store_mut(&mut caller),
        None => (&mut [][..], caller.data_mut()),
    };
    if state.host.work > state.max_work {
        return Err(TrapCode::OutOfFuel.into());
    }
    let answer = state.host.call(call, args, memory);
    answer.ok_or_else(|| Error::i32_exit(1))
}

pub(crate) fn stop(error: &Error) -> Stop {
    match error.as_trap_code() {
        Some(TrapCode::OutOfFuel) => Stop::Timeout,
        Some(TrapCode::StackOverflow) => Stop::StackOverflow,
        Some(TrapCode::GrowthOperationLimited | TrapCode::OutOfSystemMemory) => Stop::MemoryLimit,
        _ => Stop::Internal(error.to_string()),
    }
}
