//! `pmap` on every core.
//!
//! The main instance asks for each stretch of its list in order. It runs only the first element that
//! has no result, and runs again whatever failed in a helper, so it ends as `map` would.

mod context;
mod crew;
mod dispatcher;
mod heap;
mod helper;
mod ledger;
mod offer;
mod packet;

use std::sync::Arc;

use sno_std::host::HostCall;
use wasmtime::{AsContextMut, Caller, Instance, ResourceLimiter, Result, Store};

use crate::Job;
use dispatcher::Dispatcher;
use heap::Heap;
use ledger::Ledger;
use offer::Next;

/// The most calls of `pmap` that a program makes without asking, which its code keeps in a byte.
const MAX_EXCUSED: u8 = u8::MAX;

/// The memory limit of a run, and its helpers once it has any.
pub(crate) struct Helpers {
    ledger: Arc<Ledger>,
    /// Present if the module uses `pmap`. It is taken out while the module's own code is called.
    dispatcher: Option<Box<Dispatcher>>,
}

impl Helpers {
    pub fn new(job: &Job) -> Helpers {
        Helpers {
            ledger: Ledger::new(job.limits.memory_bytes),
            dispatcher: None,
        }
    }

    /// Prepares for the `pmap` of an instance, if it has any. `find` gives the store's helpers.
    pub fn attach<T>(
        store: &mut Store<T>,
        find: fn(&mut T) -> &mut Helpers,
        instance: &Instance,
        job: &Job,
    ) {
        let Some(heap) = Heap::of(&mut *store, instance) else {
            return;
        };
        let module = instance.module(&*store).clone();
        let helpers = find(store.data_mut());
        let dispatcher = Dispatcher::new(heap, module, &helpers.ledger, job);
        helpers.dispatcher = Some(dispatcher.into());
    }

    /// Stops them all, and gives the number of elements whose results came from one.
    pub fn end(self) -> u64 {
        self.dispatcher.map_or(0, |it| it.helped_elements)
    }

    /// Answers `pmap_begin`, `pmap_next` or `pmap_end` for the main instance.
    pub fn call<T>(
        mut caller: Caller<T>,
        find: fn(&mut T) -> &mut Helpers,
        call: HostCall,
        args: &[i64],
    ) -> Result<i64> {
        let helpers = find(caller.data_mut());
        let dispatcher = helpers.dispatcher.as_mut().ok_or_else(heap::damaged)?;
        if call == HostCall::PmapEnd {
            return Ok(dispatcher.end().into());
        }
        let mut dispatcher = helpers.dispatcher.take().ok_or_else(heap::damaged)?;
        let heap = dispatcher.heap.clone();
        let address = |position: usize| args[position] as u32;
        let next = if call == HostCall::PmapBegin {
            dispatcher.begin(heap.memory.data(&caller), [0, 1, 2].map(address))?;
            Next::Here(0)
        } else {
            dispatcher.next(&mut heap.reader(caller.as_context_mut()), address(0))?
        };
        // Unpacking allocates, so the helpers must be able to make way again.
        find(caller.data_mut()).dispatcher = Some(dispatcher);
        match next {
            Next::Here(count) | Next::Over(count) => Ok(count as i64),
            Next::Results(packet, _) => {
                let results = packet.unpack(&mut caller, &heap, &[])?;
                Ok(-i64::from(results.roots[0]))
            }
        }
    }
}

/// The main instance gets whatever it would get under `map`, and the helpers make way.
impl ResourceLimiter for Helpers {
    fn memory_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        if !self.ledger.grow_main(desired) {
            return Ok(false);
        }
        if let Some(dispatcher) = &mut self.dispatcher
            && self.ledger.is_overdrawn()
        {
            dispatcher.make_way();
        }
        Ok(true)
    }

    fn table_growing(&mut self, _: usize, _: usize, _: Option<usize>) -> Result<bool> {
        Ok(false)
    }
}
