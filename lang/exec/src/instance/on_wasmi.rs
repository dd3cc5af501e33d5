//! Modules on wasmi, which counts their steps.

use sno_std::host::{HostCall, MEMORY_EXPORT};
use wasmi::{
    Caller, CompilationMode, Config, Engine, Error, Extern, Func, Instance, Memory, Store,
    StoreLimits, StoreLimitsBuilder, TrapCode, Val,
};

use crate::host::{Returned, with_signature};
use crate::{Imports, Limits, Scalar, Stop};

/// About what wasmi burns in a millisecond.
pub(crate) const FUEL_PER_MILLISECOND: u64 = 1_000_000;
/// About the machine stack that a small function's frame takes.
const FRAME_BYTES: usize = 64;

/// What one call may use.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// About one for each instruction.
    pub fuel: u64,
    pub memory_bytes: usize,
    /// Whether growing past that stops the call at once. If not, the program reports it.
    pub traps_on_growth: bool,
    /// How deep calls may nest.
    pub depth: usize,
    pub stack_bytes: usize,
    /// Whether a function is translated at its first call, which takes fuel, or with the module.
    pub is_lazy: bool,
}

/// The time is estimated from fuel, so it is the same on every machine.
impl From<Limits> for Bounds {
    fn from(limits: Limits) -> Bounds {
        let fuel = match limits.time {
            Some(time) => (time.as_millis() as u64).saturating_mul(FUEL_PER_MILLISECOND),
            None => u64::MAX,
        };
        Bounds {
            fuel,
            memory_bytes: limits.memory_bytes,
            traps_on_growth: false,
            depth: limits.stack_bytes / FRAME_BYTES,
            stack_bytes: limits.stack_bytes.max(1 << 16),
            is_lazy: true,
        }
    }
}

/// A validated module, from which any number of instances can start.
pub struct Module {
    module: wasmi::Module,
    bounds: Bounds,
}

pub(crate) struct State<H> {
    pub host: H,
    memory: Option<Memory>,
    limits: StoreLimits,
    /// Set by the host call that ends the run.
    stop: Option<Stop>,
}

impl Module {
    pub fn new(wasm: &[u8], bounds: Bounds) -> Result<Module, Stop> {
        let mode = match bounds.is_lazy {
            true => CompilationMode::Lazy,
            false => CompilationMode::Eager,
        };
        let mut config = Config::default();
        config
            .consume_fuel(true)
            .compilation_mode(mode)
            .ignore_custom_sections(true)
            .set_max_recursion_depth(bounds.depth)
            .set_max_stack_height(bounds.stack_bytes);
        // An engine never frees the code of its modules, so each module has its own.
        let module = wasmi::Module::new(&Engine::new(&config), wasm).map_err(stop)?;
        Ok(Module { module, bounds })
    }

    pub(crate) fn store<H>(&self, host: H) -> Store<State<H>> {
        let limits = StoreLimitsBuilder::new()
            .memory_size(self.bounds.memory_bytes)
            .trap_on_grow_failure(self.bounds.traps_on_growth);
        let state = State {
            host,
            memory: None,
            limits: limits.build(),
            stop: None,
        };
        let mut store = Store::new(self.module.engine(), state);
        store.limiter(|state| &mut state.limits);
        store
    }

    /// Fails if the module imports a call that is not allowed.
    pub(crate) fn instantiate<H: Imports + 'static>(
        &self,
        store: &mut Store<State<H>>,
        is_allowed: impl Fn(HostCall) -> bool,
    ) -> Result<Instance, Stop> {
        let mut imports = Vec::new();
        for import in self.module.imports() {
            let call = HostCall::from_import_name(import.name())
                .filter(|&call| is_allowed(call))
                .ok_or_else(|| Stop::Internal(format!("no host call {}", import.name())))?;
            let gives_nothing = (import.ty().func()).is_some_and(|ty| ty.results().is_empty());
            imports.push(Extern::Func(bind(store, call, gives_nothing)));
        }
        let instance = Instance::new(&mut *store, &self.module, &imports).map_err(stop)?;
        store.data_mut().memory = instance.get_memory(&*store, MEMORY_EXPORT);
        Ok(instance)
    }
}

pub(super) struct Running<H> {
    store: Store<State<H>>,
    function: Func,
    fuel: u64,
    /// Both are kept between calls, since a simulation makes millions.
    args: Vec<Val>,
    results: Vec<Val>,
}

impl<H> Running<H> {
    pub fn new(
        module: &Module,
        store: Store<State<H>>,
        instance: Instance,
        export: &str,
    ) -> Result<Running<H>, Stop> {
        let function = instance.get_func(&store, export);
        let function = function.ok_or_else(|| Stop::Internal(format!("no export {export}")))?;
        Ok(Running {
            results: vec![Val::I32(0); function.ty(&store).results().len()],
            store,
            function,
            fuel: module.bounds.fuel,
            args: Vec::new(),
        })
    }

    pub fn call(&mut self, args: &[Scalar]) -> Result<Scalar, Stop> {
        self.args.clear();
        self.args.extend(args.iter().filter_map(|arg| match *arg {
            Scalar::Int(number) => Some(Val::I64(number)),
            Scalar::Bool(flag) => Some(Val::I32(flag.into())),
            Scalar::Float(number) => Some(Val::from(number)),
            Scalar::Unit => None,
        }));
        with_fuel(&mut self.store, self.fuel, |store| {
            self.function.call(store, &self.args, &mut self.results)
        })?;
        Ok(match self.results[..] {
            [Val::I64(number)] => Scalar::Int(number),
            [Val::I32(flag)] => Scalar::Bool(flag != 0),
            [Val::F64(number)] => Scalar::Float(number.into()),
            _ => Scalar::Unit,
        })
    }

    pub fn host_mut(&mut self) -> &mut H {
        &mut self.store.data_mut().host
    }

    pub fn memory(&self) -> &[u8] {
        let memory = self.store.data().memory;
        memory.map_or(&[], |memory| memory.data(&self.store))
    }
}

/// Makes a call into the module. Where the host stopped it, the host's reason is the error.
pub(crate) fn with_fuel<H, T>(
    store: &mut Store<State<H>>,
    fuel: u64,
    call: impl FnOnce(&mut Store<State<H>>) -> Result<T, Error>,
) -> Result<T, Stop> {
    store.set_fuel(fuel).map_err(stop)?;
    call(store).map_err(|error| store.data_mut().stop.take().unwrap_or_else(|| stop(error)))
}

fn bind<H: Imports + 'static>(
    store: &mut Store<State<H>>,
    call: HostCall,
    gives_nothing: bool,
) -> Func {
    macro_rules! wrap {
        (($($arg:ident: $ty:ty),*) $result:ty) => {
            Func::wrap(store, move |caller: Caller<State<H>>, $($arg: $ty),*| {
                call_host(caller, call, &[$(i64::from($arg)),*]).map(<$result>::from_number)
            })
        };
    }
    match call {
        // A board's host traps where an engine's gives a status.
        HostCall::GpioMode | HostCall::GpioWrite if gives_nothing => wrap!((a: i64, b: i64)()),
        _ => with_signature!(call, wrap),
    }
}

fn call_host<H: Imports>(
    mut caller: Caller<State<H>>,
    call: HostCall,
    args: &[i64],
) -> Result<i64, Error> {
    let (memory, state) = match caller.data().memory {
        Some(memory) => memory.data_and_store_mut(&mut caller),
        None => (&mut [][..], caller.data_mut()),
    };
    state.host.call(call, args, memory).map_err(|stop| {
        state.stop = Some(stop);
        Error::i32_exit(1)
    })
}

fn stop(error: Error) -> Stop {
    match error.as_trap_code() {
        Some(TrapCode::OutOfFuel) => Stop::Timeout,
        Some(TrapCode::StackOverflow) => Stop::StackOverflow,
        Some(TrapCode::GrowthOperationLimited | TrapCode::OutOfSystemMemory) => Stop::MemoryLimit,
        Some(_) => Stop::Trap(error.to_string()),
        None => Stop::Internal(error.to_string()),
    }
}
