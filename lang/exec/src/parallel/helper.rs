//! A further instance of the program, which maps batches of elements and can have no effect.
//!
//! It runs the same machine code as the main one, so it is as fast and looks for no request to stop.
//! To stop it, its thread is sent to an instruction that traps.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use sno_platform::diversion::{self, TRAP_INSTRUCTION};
use sno_platform::memory::huge_pages;
use sno_std::host::{HELP_EXPORT, HostCall};
use wasmtime::{
    AsContextMut, Caller, Engine, Error, Extern, Func, Instance, Module, ResourceLimiter, Result,
    Store, TypedFunc,
};

use super::context::Context;
use super::crew::{Batch, Results};
use super::heap::{self, Heap, Reader};
use super::ledger::{Charge, Ledger};
use super::packet::{Link, Packer, Unpacked};
use crate::host::{Returned, with_signature};
use crate::machine::{ADDRESS_SPACE_BYTES, config};

/// `(module (func (export "") unreachable))`
const TRAPPING_MODULE: &[u8] =
    b"\0asm\x01\0\0\0\x01\x04\x01\x60\0\0\x03\x02\x01\0\x07\x04\x01\0\0\0\x0a\x05\x01\x03\0\0\x0b";
/// What a helper may spend on copying results, beyond half of the time that they took.
const FIRST_CREDIT: Duration = Duration::from_millis(2);
/// Results up to this size may repeat in every batch what they share.
const SMALL_RESULT_BYTES: usize = 1024;

/// The program's machine code, for an engine with a helper's stack.
pub(super) struct Code {
    module: Module,
    functions: Range<usize>,
    trap: usize,
    /// It keeps the trap in place.
    _trapping: Module,
}

impl Code {
    pub fn of(main: &Module, stack_bytes: usize) -> Result<Code> {
        let engine = Engine::new(&config(stack_bytes))?;
        #[allow(unsafe_code)]
        // SAFETY: these bytes are straight from `Module::serialize`.
        let module = unsafe { Module::deserialize(&engine, main.serialize()?) }?;
        let trapping = Module::from_binary(&engine, TRAPPING_MODULE)?;
        let lacking = || Error::msg("helpers could not be stopped here");
        let instruction = TRAP_INSTRUCTION.ok_or_else(lacking)?;
        let body = &trapping.text()[function_offsets(&trapping)];
        let mut places = body.windows(instruction.len());
        let trap = places.rfind(|it| *it == instruction).ok_or_else(lacking)?;
        let (text, offsets) = (module.text().as_ptr().addr(), function_offsets(&module));
        Ok(Code {
            functions: text + offsets.start..text + offsets.end,
            trap: trap.as_ptr().addr(),
            module,
            _trapping: trapping,
        })
    }

    /// While `work` runs, [`diversion::divert`] makes this thread's calls of the code fail.
    pub fn stoppable<T>(&self, work: impl FnOnce() -> T) -> T {
        #[allow(unsafe_code)]
        // SAFETY: the program's functions run only under a call from the host, and hold nothing but
        // their instance's memory, which is then thrown away. At a trap, Wasmtime goes on with the
        // registers that it saved at that call. Without backtraces it reads no frame in between.
        unsafe {
            diversion::divertible(self.functions.clone(), self.trap, work)
        }
    }
}

/// The functions come before the trampolines to and from the host.
fn function_offsets(module: &Module) -> Range<usize> {
    let start = module.functions().map(|it| it.offset).min();
    let end = module.functions().map(|it| it.offset + it.len).max();
    start.unwrap_or(0)..end.unwrap_or(0)
}

pub(super) struct Helper {
    pub context: Arc<Context>,
    store: Store<State>,
    installed: Arc<Installed>,
    help: TypedFunc<i64, ()>,
}

/// The context, as it lies in one helper.
struct Installed {
    heap: Heap,
    context: Arc<Context>,
    cells: Unpacked,
    origins: std::sync::OnceLock<FxHashMap<u32, u32>>,
}

struct State {
    ledger: Arc<Ledger>,
    memory: Charge,
    credit: Duration,
    turn: Option<Turn>,
    results: Option<Results>,
}

/// The batch in hand.
struct Turn {
    installed: Arc<Installed>,
    batch: Arc<Batch>,
    elements: Unpacked,
    started: Instant,
}

impl Helper {
    pub fn new(code: &Code, context: &Arc<Context>, ledger: &Arc<Ledger>) -> Result<Helper> {
        let state = State {
            ledger: ledger.clone(),
            memory: Charge::new(ledger),
            credit: FIRST_CREDIT,
            turn: None,
            results: None,
        };
        let mut store = Store::new(code.module.engine(), state);
        store.limiter(|state| state);
        let mut imports = Vec::new();
        for import in code.module.imports() {
            let call = HostCall::from_import_name(import.name()).ok_or_else(given_up)?;
            imports.push(Extern::Func(bind(&mut store, call)));
        }
        let instance = Instance::new(&mut store, &code.module, &imports)?;
        let heap = Heap::of(&mut store, &instance).ok_or_else(given_up)?;
        huge_pages::for_memory(heap.memory.data_ptr(&store), ADDRESS_SPACE_BYTES);
        let installed = Installed {
            cells: context.install(&mut store, &heap)?,
            heap,
            context: context.clone(),
            origins: Default::default(),
        };
        Ok(Helper {
            context: context.clone(),
            installed: installed.into(),
            help: instance.get_typed_func(&mut store, HELP_EXPORT)?,
            store,
        })
    }

    /// After an error, the helper is of no further use.
    pub fn run(&mut self, batch: &Arc<Batch>) -> Result<Results> {
        let Installed { heap, cells, .. } = &*self.installed;
        let elements = (batch.elements).unpack(&mut self.store, heap, &cells.addresses)?;
        self.store.data_mut().turn = Some(Turn {
            installed: self.installed.clone(),
            batch: batch.clone(),
            elements,
            started: Instant::now(),
        });
        let task = cells.roots[0];
        heap::retain(heap.memory.data_mut(&mut self.store), task)?;
        self.help.call(&mut self.store, task.into())?;
        self.store.data_mut().results.take().ok_or_else(given_up)
    }
}

impl ResourceLimiter for State {
    fn memory_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        Ok(self.memory.raise_to(desired))
    }

    fn table_growing(&mut self, _: usize, _: usize, _: Option<usize>) -> Result<bool> {
        Ok(false)
    }
}

fn bind(store: &mut Store<State>, call: HostCall) -> Func {
    macro_rules! wrap {
        (($($arg:ident: $ty:ty),*) $result:ty) => {
            Func::wrap(store, move |caller: Caller<State>, $($arg: $ty),*| {
                answer(caller, call, &[$(i64::from($arg)),*]).map(<$result>::from_number)
            })
        };
    }
    with_signature!(call, wrap)
}

/// A failure, like any effect, is left to the main instance.
fn answer(mut caller: Caller<State>, call: HostCall, args: &[i64]) -> Result<i64> {
    let turn = caller.data().turn.as_ref().ok_or_else(given_up)?;
    match call {
        HostCall::PmapElements => Ok(turn.elements.roots[0].into()),
        HostCall::PmapCount => Ok(turn.batch.count as i64),
        HostCall::PmapDeliver => deliver(&mut caller, args[0] as u32).map(|()| 0),
        // A nested `pmap` keeps all its elements.
        HostCall::PmapBegin => Ok(0),
        HostCall::PmapEnd => Ok(super::MAX_EXCUSED.into()),
        HostCall::PmapNext => Ok(i64::MAX),
        _ => Err(given_up()),
    }
}

fn deliver(caller: &mut Caller<State>, list: u32) -> Result<()> {
    let state = caller.data_mut();
    let turn = state.turn.take().ok_or_else(given_up)?;
    let work = turn.started.elapsed();
    let (ledger, credit) = (state.ledger.clone(), state.credit + work / 2);
    let Installed {
        heap,
        context,
        cells,
        origins,
    } = &*turn.installed;

    // What came from the main instance is still there, and need not go back.
    let mut of_elements = None;
    let mut original = |cell| {
        let of_elements =
            of_elements.get_or_insert_with(|| turn.batch.elements.origins(&turn.elements));
        let of_context = || {
            origins
                .get_or_init(|| context.packet.origins(cells))
                .get(&cell)
        };
        let found = of_elements.get(&cell).or_else(of_context);
        found.copied().map(Link::to_address)
    };
    let mut reader = heap.reader(caller.as_context_mut());
    let mut packer = Packer::new(&mut reader, &mut original, &ledger, credit);
    packer.add(list).map_err(|_| given_up())?;
    let (packet, outside_references) = (packer.packet, packer.outside_references);

    // Every batch would bring its own copy of a value that `map` has once.
    let may_repeat = outside_references > 0 && packet.size() > SMALL_RESULT_BYTES;
    if may_repeat && context.is_behind(reader.bytes()) {
        return Err(given_up());
    }
    let state = caller.data_mut();
    state.credit = credit.saturating_sub(packet.cost());
    state.results = Some(Results { packet, work });
    Ok(())
}

fn given_up() -> Error {
    Error::msg("a helper gave up its batch")
}
