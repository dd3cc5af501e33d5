//! `pmap` on every core.
//!
//! The main instance asks for each stretch of its list in order. It runs only the first element that
//! has no result, and runs again whatever failed in a helper, so it ends as `map` would.
//!
//! Nothing can be copied while it runs an element. So a `pmap` offers its elements before it starts,
//! unless that has proved a waste at this place, and again whenever it turns out to be slow.

mod context;
mod crew;
mod heap;
mod helper;
mod ledger;
mod offer;
mod packet;

use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use sno_std::host::HostCall;
use wasmtime::{AsContextMut, Caller, Instance, Module, ResourceLimiter, Result};

use context::Context;
use crew::Crew;
use heap::{Header, Heap, Reader};
use ledger::Ledger;
use offer::{Next, Offer};
use packet::Refusal;

use crate::Job;

const MAX_CORES: usize = 64;
/// What the offers made at one place may waste: this, and a share of the run's time.
const FIRST_CREDIT: Duration = Duration::from_millis(2);
const WASTED_SHARE: u32 = 16;
/// How long a `pmap` has run before any helper starts on it.
const PATIENCE: Duration = Duration::from_micros(500);
/// An element that takes less is not worth its copy.
const LEAST_WORK: Duration = Duration::from_nanos(300);
/// The most elements between two looks at the clock.
const MAX_STEP: usize = 128;
/// How far ahead the work that is left is estimated.
const MAX_COUNTED: usize = 4096;

/// The memory limit of a run, and its helpers once it has any.
pub(crate) struct Helpers {
    ledger: Arc<Ledger>,
    /// Present if the module uses `pmap`. It is taken out while the module's own code is called.
    dispatcher: Option<Box<Dispatcher>>,
}

struct Dispatcher {
    heap: Arc<Heap>,
    module: Module,
    ledger: Arc<Ledger>,
    cores: usize,
    stack_bytes: usize,
    started: Instant,
    /// The calls in progress, the innermost last.
    maps: Vec<Map>,
    wasted: FxHashMap<Site, Duration>,
    helped_elements: u64,
    crew: Option<Crew>,
}

/// The headers of the helpers' closure and of the function, which tell most calls of `pmap` apart.
type Site = (u32, u32);

/// One call of `pmap`.
struct Map {
    task: u32,
    values: u32,
    site: Site,
    started: Instant,
    /// How many elements it has begun outside any offer.
    position: usize,
    /// When the latest of those began, and how many at once.
    step: (Instant, usize),
    /// No offer is made until it has run so long. Each doubles that, which bounds their cost.
    next_offer: Duration,
    offer: Option<Offer>,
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
        store: &mut wasmtime::Store<T>,
        find: fn(&mut T) -> &mut Helpers,
        instance: &Instance,
        job: &Job,
    ) {
        let Some(heap) = Heap::of(&mut *store, instance) else {
            return;
        };
        let module = instance.module(&*store).clone();
        let of_machine = || std::thread::available_parallelism().map_or(1, usize::from);
        let helpers = find(store.data_mut());
        helpers.dispatcher = Some(Box::new(Dispatcher {
            heap: heap.into(),
            module,
            ledger: helpers.ledger.clone(),
            cores: job.cores.unwrap_or_else(of_machine).min(MAX_CORES),
            stack_bytes: job.limits.stack_bytes,
            started: Instant::now(),
            maps: Vec::new(),
            wasted: FxHashMap::default(),
            helped_elements: 0,
            crew: None,
        }));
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
        let dispatcher = find(caller.data_mut()).dispatcher.take();
        let mut dispatcher = dispatcher.ok_or_else(heap::damaged)?;
        let heap = dispatcher.heap.clone();
        let address = |position: usize| args[position] as u32;
        let next = match call {
            HostCall::PmapBegin => {
                let memory = heap.memory.data(&caller);
                let begun = dispatcher.begin(memory, [0, 1, 2].map(address));
                begun.map(|()| Next::Here(0))
            }
            HostCall::PmapNext => {
                dispatcher.next(&mut heap.reader(caller.as_context_mut()), address(0))
            }
            _ => {
                dispatcher.close_offer();
                dispatcher.maps.pop();
                Ok(Next::Here(0))
            }
        };
        find(caller.data_mut()).dispatcher = Some(dispatcher);
        match next? {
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

impl Dispatcher {
    fn begin(&mut self, memory: &[u8], [task, function, values]: [u32; 3]) -> Result<()> {
        let header = |cell: u32| Header::at(memory, cell as usize).map(|header| header.0);
        let started = Instant::now();
        self.maps.push(Map {
            task,
            values,
            site: (header(task)?, header(function)?),
            started,
            position: 0,
            step: (started, 0),
            next_offer: PATIENCE,
            offer: None,
        });
        Ok(())
    }

    fn next<T>(&mut self, reader: &mut Reader<'_, T>, list: u32) -> Result<Next> {
        if self.cores < 2 {
            return Ok(Next::Here(i64::MAX as usize));
        }
        let map = self.maps.last_mut().ok_or_else(heap::damaged)?;
        if let Some((offer, crew)) = map.offer.as_mut().zip(self.crew.as_ref()) {
            let next = offer.next(reader, crew)?;
            match next {
                Next::Here(_) => {}
                Next::Results(_, count) => self.helped_elements += count as u64,
                Next::Over(count) => {
                    map.step = (Instant::now(), count);
                    self.close_offer();
                }
            }
            return Ok(next);
        }
        let (is_first, mut now) = (map.position == 0, map.started);
        if !is_first {
            now = Instant::now();
        }
        let mut count = (map.position / 8).clamp(1, MAX_STEP);
        let credit = if is_first {
            self.credit_of_site()
        } else {
            map.credit_for_rest(reader.bytes(), list, now)?
        };
        if !credit.is_zero() && self.open_offer(reader, list, credit)? {
            count = 1;
        }
        let map = self.maps.last_mut().ok_or_else(heap::damaged)?;
        map.position += count;
        map.step = (now, count);
        Ok(Next::Here(count))
    }

    /// What may be spent on a `pmap` before anything is known of its work.
    fn credit_of_site(&self) -> Duration {
        let Some(map) = self.maps.last() else {
            return Duration::ZERO;
        };
        let sites = self.wasted.len().max(1) as u32;
        let share = (map.started - self.started) / (WASTED_SHARE * sites);
        let wasted = self.wasted.get(&map.site).copied().unwrap_or_default();
        (FIRST_CREDIT + share).saturating_sub(wasted)
    }

    /// Offers the elements after the first of `list`, and says whether it could.
    fn open_offer<T>(
        &mut self,
        reader: &mut Reader<'_, T>,
        list: u32,
        credit: Duration,
    ) -> Result<bool> {
        let map = self.maps.last_mut().ok_or_else(heap::damaged)?;
        let has_others = offer::skip(reader.bytes(), list, 2)?.0 == 2;
        // An outer `pmap` may have the helpers, and `map` might never get to the elements that they run.
        if !has_others || self.crew.as_ref().is_some_and(|crew| !crew.is_idle()) {
            map.postpone_offers();
            return Ok(false);
        }
        let start = || Crew::new(&self.module, &self.ledger, self.cores, self.stack_bytes);
        let crew = self.crew.get_or_insert_with(start);
        let started = Instant::now();
        match Context::pack(reader, map.task, map.values, &self.ledger, credit) {
            Ok(context) => {
                let rest = offer::skip(reader.bytes(), list, 1)?.1;
                crew.hold_for(PATIENCE.saturating_sub(started - map.started));
                let mut offer = Offer::new(context, &self.ledger, rest, credit);
                offer.feed(reader, crew)?;
                offer.note_start(started);
                map.offer = Some(offer);
                Ok(true)
            }
            Err(Refusal::Declined) => {
                *self.wasted.entry(map.site).or_default() += started.elapsed().max(credit / 2);
                map.postpone_offers();
                Ok(false)
            }
            Err(Refusal::Failed(error)) => Err(error),
        }
    }

    /// Ends the offer of the innermost `pmap`. No outer one has batches that wait or run.
    fn close_offer(&mut self) {
        let Some(map) = self.maps.last_mut() else {
            return;
        };
        let Some(offer) = map.offer.take() else {
            return;
        };
        let (started, waste) = (Instant::now(), offer.waste());
        drop(offer);
        self.crew.iter().for_each(Crew::stop);
        *self.wasted.entry(map.site).or_default() += waste + started.elapsed();
        map.postpone_offers();
    }

    fn make_way(&mut self) {
        for map in &mut self.maps {
            if map.offer.take().is_some() {
                map.postpone_offers();
            }
        }
        self.crew.iter().for_each(Crew::vacate);
    }
}

impl Map {
    fn postpone_offers(&mut self) {
        self.next_offer = self.next_offer.max(2 * self.started.elapsed());
    }

    /// A quarter of the time that the rest would take at the latest pace, if it is worth an offer.
    fn credit_for_rest(&self, memory: &[u8], list: u32, now: Instant) -> Result<Duration> {
        if now - self.started < self.next_offer {
            return Ok(Duration::ZERO);
        }
        let (began, count) = self.step;
        let each = (now - began) / count as u32;
        if each < LEAST_WORK {
            return Ok(Duration::ZERO);
        }
        let (left, _) = offer::skip(memory, list, MAX_COUNTED)?;
        Ok(each * left as u32 / 4)
    }
}
