//! Decides when the elements of a `pmap` are offered to the helpers.
//!
//! Nothing can be copied while it runs an element. So a `pmap` offers its elements before it starts,
//! unless that has proved a waste at this place, and again whenever it turns out to be slow.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use wasmtime::{Module, Result};

use super::context::Context;
use super::crew::Crew;
use super::heap::{self, Header, Heap, Reader};
use super::ledger::Ledger;
use super::offer::{self, Next, Offer};
use super::packet::Refusal;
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
/// Only a call that is this quick, and comes after so many others, loses much by asking.
const QUICK_CALL: Duration = Duration::from_micros(50);
const QUICK_CALLS_UNEXCUSED: u32 = 200;

pub(super) struct Dispatcher {
    pub heap: Arc<Heap>,
    module: Module,
    ledger: Arc<Ledger>,
    cores: usize,
    stack_bytes: usize,
    started: Instant,
    /// The calls in progress, the innermost last.
    maps: Vec<Map>,
    wasted: FxHashMap<Site, Duration>,
    /// The site of the latest call, and how many in a row were quick there.
    quick_calls: (Site, u32),
    pub helped_elements: u64,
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

impl Dispatcher {
    pub fn new(heap: Heap, module: Module, ledger: &Arc<Ledger>, job: &Job) -> Dispatcher {
        Dispatcher {
            heap: heap.into(),
            module,
            ledger: ledger.clone(),
            cores: job.cores.unwrap_or_else(sno_platform::cores).min(MAX_CORES),
            stack_bytes: job.limits.stack_bytes,
            started: Instant::now(),
            maps: Vec::new(),
            wasted: FxHashMap::default(),
            quick_calls: Default::default(),
            helped_elements: 0,
            crew: None,
        }
    }

    pub fn begin(&mut self, memory: &[u8], [task, function, values]: [u32; 3]) -> Result<()> {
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

    /// Gives how many further calls from this site need not ask, if their lists are short.
    pub fn end(&mut self) -> u8 {
        self.close_offer();
        let Some(map) = self.maps.pop() else {
            return 0;
        };
        let (site, count) = self.quick_calls;
        let mut in_a_row = 0;
        if site == map.site && map.started.elapsed() < QUICK_CALL {
            in_a_row = count.saturating_add(1);
        }
        self.quick_calls = (map.site, in_a_row);
        let excused = in_a_row.saturating_sub(QUICK_CALLS_UNEXCUSED);
        excused.try_into().unwrap_or(super::MAX_EXCUSED)
    }

    pub fn next(&mut self, reader: &mut dyn Reader, list: u32) -> Result<Next> {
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
    fn open_offer(&mut self, reader: &mut dyn Reader, list: u32, credit: Duration) -> Result<bool> {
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

    pub fn make_way(&mut self) {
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
