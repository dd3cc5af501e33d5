//! The second tier: Wasmtime, which compiles to machine code.
//!
//! The code has no fuel, epoch or bounds checks. Guard pages catch bad addresses.

use std::sync::{Mutex, PoisonError};

use rayon_core::{ThreadBuilder, ThreadPoolBuilder};
use sno_platform::memory::huge_pages;
use sno_std::host::{HostCall, LEAKED_BYTES_EXPORT, MAIN_EXPORT, MEMORY_EXPORT};
use wasmtime::{
    Caller, Config, Engine, Error, Extern, Func, Instance, Memory, Module, OptLevel, Store, Trap,
};

use crate::frames::{Walker, Watched, note_host_failure};
use crate::host::{Host, Returned, with_signature};
use crate::parallel::Helpers;
use crate::{Console, Ending, Imports, Job, Limits, Stop};

/// The stack that host calls may use below the program's deepest frame.
pub(crate) const HOST_STACK_BYTES: usize = 2 << 20;
/// All that a 32-bit address reaches is reserved, so no access needs a bounds check.
pub(crate) const ADDRESS_SPACE_BYTES: usize = 4 << 30;
const WASM_PAGE_BYTES: u64 = 1 << 16;
/// Each holds the memory of one function's compiling, and most programs have few large functions.
const MAX_COMPILING_THREADS: usize = 4;
const COMPILING_STACK_BYTES: usize = 64 << 20;

/// A module compiled for this machine.
#[derive(Clone)]
pub struct MachineCode {
    module: Module,
    stack_bytes: usize,
}

struct State<C> {
    host: Host<C>,
    memory: Option<Memory>,
    helpers: Helpers,
    /// Set by the host call that ends the run.
    stop: Option<Stop>,
    /// A traced module tells of its calls itself.
    watched: Option<Watched>,
}

impl MachineCode {
    /// The stack limit is fixed here. The others are those of each run's job.
    pub fn compile(wasm: &[u8], limits: &Limits) -> Result<MachineCode, Stop> {
        let engine = engine(limits.stack_bytes)?;
        // A pool of its own, so that no thread outlasts the compiling.
        let pool = ThreadPoolBuilder::new()
            .num_threads(sno_platform::cores().min(MAX_COMPILING_THREADS))
            .stack_size(COMPILING_STACK_BYTES)
            .build_scoped(ThreadBuilder::run, |pool| {
                pool.install(|| Module::from_binary(&engine, wasm))
            });
        let module = pool.map_err(|_| Stop::MemoryLimit)?.map_err(rejection)?;
        Ok(MachineCode {
            module,
            stack_bytes: limits.stack_bytes,
        })
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, Stop> {
        self.module.serialize().map_err(internal)
    }

    /// Loads machine code. Code for another processor or engine version is an error.
    ///
    /// # Safety
    /// The bytes are run as they are, so they must be exactly what [`MachineCode::to_bytes`] gave.
    #[allow(unsafe_code)]
    pub unsafe fn from_bytes(bytes: &[u8], limits: &Limits) -> Result<MachineCode, Stop> {
        let engine = engine(limits.stack_bytes)?;
        // SAFETY: the caller vouches that `Module::serialize` wrote these bytes.
        let module = unsafe { Module::deserialize(&engine, bytes) }.map_err(internal)?;
        Ok(MachineCode {
            module,
            stack_bytes: limits.stack_bytes,
        })
    }

    /// Runs the program to its end, however long that takes.
    ///
    /// Each run has a thread of its own, so the stack is large enough and is given back afterwards.
    pub fn run<C: Console + Send + 'static>(&self, job: &Job, console: C) -> Ending {
        let thread = std::thread::Builder::new()
            .name("program".to_owned())
            .stack_size(self.stack_bytes + HOST_STACK_BYTES);
        std::thread::scope(|scope| {
            match thread.spawn_scoped(scope, || self.run_on_this_thread(job, console)) {
                Ok(running) => running
                    .join()
                    .unwrap_or_else(|_| Stop::Internal("the engine panicked".into()).into()),
                Err(_) => Stop::MemoryLimit.into(),
            }
        })
    }

    fn run_on_this_thread<C: Console + Send + 'static>(&self, job: &Job, console: C) -> Ending {
        let state = State {
            host: Host::new(job, console),
            memory: None,
            helpers: Helpers::new(job),
            stop: None,
            watched: None,
        };
        let mut store = Store::new(self.module.engine(), state);
        store.limiter(|state| &mut state.helpers);
        let outcome = if self.initial_memory_bytes() > job.limits.memory_bytes as u64 {
            Err(Stop::MemoryLimit)
        } else {
            let outcome = self.execute(&mut store, job);
            outcome.map_err(|error| store.data_mut().stop.take().unwrap_or_else(|| stop(error)))
        };
        // Taking it ends the watch, which must not outlast the memory.
        let stack = store
            .data_mut()
            .watched
            .take()
            .and_then(|it| it.last_stack());
        let State { host, helpers, .. } = store.into_data();
        let helped_elements = helpers.end();
        let (mut ending, _) = host.end(outcome);
        ending.helped_elements = helped_elements;
        ending.stacks.extend(stack);
        ending
    }

    fn initial_memory_bytes(&self) -> u64 {
        let export = self.module.get_export(MEMORY_EXPORT);
        let pages = export.and_then(|export| export.memory().map(|memory| memory.minimum()));
        pages.unwrap_or(0) * WASM_PAGE_BYTES
    }

    fn execute<C: Console + Send + 'static>(
        &self,
        store: &mut Store<State<C>>,
        job: &Job,
    ) -> Result<Option<u64>, Error> {
        let mut imports = Vec::new();
        for import in self.module.imports() {
            let call = HostCall::from_import_name(import.name())
                .ok_or_else(|| Error::msg(format!("no host call {}", import.name())))?;
            imports.push(Extern::Func(bind(store, call)));
        }
        let instance = Instance::new(&mut *store, &self.module, &imports)?;
        store.data_mut().memory = instance.get_memory(&mut *store, MEMORY_EXPORT);
        if let Some(memory) = store.data().memory {
            huge_pages::for_memory(memory.data_ptr(&*store), ADDRESS_SPACE_BYTES);
        }
        huge_pages::for_stack(self.stack_bytes);
        Helpers::attach(store, |state| &mut state.helpers, &instance, job);
        if job.tracing.is_none() {
            let top = (&raw const imports).expose_provenance();
            let stack = top - (self.stack_bytes + HOST_STACK_BYTES)..top;
            let memory = store.data().memory;
            let memory = memory.map(|it| it.data_ptr(&*store).expose_provenance());
            let walker = Walker::new(&self.module, stack, memory);
            store.data_mut().watched = Some(walker.watch_this_thread());
        }
        let main = instance.get_typed_func::<(), ()>(&mut *store, MAIN_EXPORT)?;
        main.call(&mut *store, ())?;
        let Some(leaked_bytes) = instance.get_func(&mut *store, LEAKED_BYTES_EXPORT) else {
            return Ok(None);
        };
        let leaked = leaked_bytes.typed::<(), i64>(&*store)?.call(store, ())?;
        Ok(Some(leaked as u64))
    }
}

/// The engine for a stack limit. A process nearly always uses one limit, so the last is kept.
fn engine(stack_bytes: usize) -> Result<Engine, Stop> {
    static LAST: Mutex<Option<(usize, Engine)>> = Mutex::new(None);
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, engine)) = last.as_ref().filter(|(bytes, _)| *bytes == stack_bytes) {
        return Ok(engine.clone());
    }
    let engine = Engine::new(config(stack_bytes).parallel_compilation(true)).map_err(internal)?;
    *last = Some((stack_bytes, engine.clone()));
    Ok(engine)
}

pub(crate) fn config(stack_bytes: usize) -> Config {
    let mut config = Config::new();
    config
        .cranelift_opt_level(OptLevel::Speed)
        .parallel_compilation(false)
        .wasm_branch_hinting(true)
        .max_wasm_stack(stack_bytes)
        .async_stack_size(stack_bytes + HOST_STACK_BYTES)
        .memory_reservation(ADDRESS_SPACE_BYTES as u64)
        .memory_may_move(false)
        .memory_init_cow(false)
        // Its backtrace of a deep stack takes seconds, so `frames` reads the stack instead.
        .wasm_backtrace_max_frames(None)
        .generate_address_map(true)
        .native_unwind_info(false)
        .table_lazy_init(false);
    config
}

fn bind<C: Console + Send + 'static>(store: &mut Store<State<C>>, call: HostCall) -> Func {
    macro_rules! wrap {
        (($($arg:ident: $ty:ty),*) $result:ty) => {
            Func::wrap(store, move |caller: Caller<State<C>>, $($arg: $ty),*| {
                call_host(caller, call, &[$(i64::from($arg)),*]).map(<$result>::from_number)
            })
        };
    }
    with_signature!(call, wrap)
}

fn call_host<C: Console + 'static>(
    mut caller: Caller<State<C>>,
    call: HostCall,
    args: &[i64],
) -> Result<i64, Error> {
    if let HostCall::PmapBegin | HostCall::PmapNext | HostCall::PmapEnd = call {
        return Helpers::call(caller, |state| &mut state.helpers, call, args);
    }
    let (memory, state) = match caller.data().memory {
        Some(memory) => memory.data_and_store_mut(&mut caller),
        None => (&mut [][..], caller.data_mut()),
    };
    state.host.call(call, args, memory).map_err(|stop| {
        if !matches!(stop, Stop::Exited(_)) {
            note_host_failure();
        }
        state.stop = Some(stop);
        Error::msg("the program stopped")
    })
}

fn stop(error: Error) -> Stop {
    match error.downcast_ref::<Trap>() {
        Some(Trap::StackOverflow) => Stop::StackOverflow,
        _ => internal(error),
    }
}

/// Wasmtime tells a module that is too large from one that is wrong only in words.
fn rejection(error: Error) -> Stop {
    let text = format!("{error:#}");
    let signs = ["too many", "too large", "limit", "size is out of bounds"];
    if signs.iter().any(|sign| text.to_lowercase().contains(sign)) {
        Stop::TooComplex(text)
    } else {
        Stop::Internal(text)
    }
}

fn internal(error: Error) -> Stop {
    Stop::Internal(format!("{error:#}"))
}
