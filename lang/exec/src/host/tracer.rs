//! The calls in progress of a traced module, which reports each one as it starts and ends.
//!
//! Each call points at its caller, so the tasks of a program have a chain each. A call that ended
//! in a tail call stays until that returns, and one entry stands for all such calls from one place.

use std::collections::HashMap;
use std::time::Instant;

use sno_std::host::TraceEvent;

use crate::{Call, Stack, Stop, Tracing};

const MAX_ENTRIES: usize = 1 << 21;
/// How many of its innermost callers a task remembers.
const MAX_COPIED: usize = 32;
const CALLS_BETWEEN_GLANCES: u64 = 1 << 12;
/// The position of no call.
const NONE: usize = 0;

#[derive(Clone, Copy, Default)]
struct Entry {
    caller: usize,
    serial: u64,
    count: u64,
    place: u32,
    made_tail_call: bool,
}

pub(super) struct Tracer {
    plan: Tracing,
    started: Instant,
    entries: Vec<Entry>,
    /// Unused entries are linked through `caller`.
    unused: usize,
    current: usize,
    /// How many calls have started, which is also the serial number of the latest.
    pub calls: u64,
}

impl Tracer {
    pub fn new(mut plan: Tracing) -> Tracer {
        plan.wanted.sort_unstable_by(|a, b| b.cmp(a));
        Tracer {
            plan,
            started: Instant::now(),
            entries: vec![Entry::default()],
            unused: NONE,
            current: NONE,
            calls: 0,
        }
    }

    /// A call's token is twice its position, plus one if its arguments are wanted.
    pub fn note(&mut self, event: i64, token: i64, place: i64) -> Result<i64, Stop> {
        let (position, place) = (token as usize / 2, place as u32);
        let known = TraceEvent::ALL.get(event as usize);
        let Some(event) = known.filter(|_| position < self.entries.len()) else {
            return Err(Stop::Internal("a damaged trace".to_owned()));
        };
        match event {
            TraceEvent::Enter => return self.enter(place),
            TraceEvent::Call => {
                self.entries[position].place = place;
                self.current = position;
            }
            TraceEvent::TailCall => self.tail_call(position, place),
            TraceEvent::Leave => self.leave(position),
            TraceEvent::Switch => self.current = position,
            TraceEvent::Copy => return Ok(2 * self.copy_of_current() as i64),
            TraceEvent::Current => return Ok(2 * self.current as i64),
        }
        Ok(0)
    }

    fn enter(&mut self, place: u32) -> Result<i64, Stop> {
        let is_late = self.calls.is_multiple_of(CALLS_BETWEEN_GLANCES)
            && self.started.elapsed() > self.plan.time;
        if is_late || self.calls >= self.plan.max_calls || self.entries.len() >= MAX_ENTRIES {
            return Err(Stop::Timeout);
        }
        self.calls += 1;
        if self.unused == NONE {
            self.unused = self.entries.len();
            self.entries.push(Entry::default());
        }
        let position = self.unused;
        self.unused = self.entries[position].caller;
        self.entries[position] = Entry {
            caller: self.current,
            serial: self.calls,
            count: 1,
            place,
            made_tail_call: false,
        };
        self.current = position;
        let is_wanted = self.plan.wanted.pop_if(|next| *next == self.calls);
        Ok(2 * position as i64 + i64::from(is_wanted.is_some()))
    }

    fn tail_call(&mut self, position: usize, place: u32) {
        self.entries[position].place = place;
        self.entries[position].made_tail_call = true;
        self.current = position;
        let mut inner = position;
        loop {
            let outer = self.entries[inner].caller;
            let earlier = self.entries[outer];
            if !earlier.made_tail_call {
                return;
            }
            if earlier.place == place {
                self.entries[position].count += earlier.count;
                self.entries[inner].caller = earlier.caller;
                return self.free(outer);
            }
            inner = outer;
        }
    }

    fn leave(&mut self, mut position: usize) {
        loop {
            self.current = self.entries[position].caller;
            self.free(position);
            position = self.current;
            if !self.entries[position].made_tail_call {
                return;
            }
        }
    }

    /// A copy is never freed, so tasks go without one once copies fill half of the room.
    fn copy_of_current(&mut self) -> usize {
        let first = self.entries.len();
        if self.current == NONE || first > MAX_ENTRIES / 2 {
            return NONE;
        }
        let mut next = self.current;
        while next != NONE {
            let entry = self.entries[next];
            let position = self.entries.len();
            let is_last = entry.caller == NONE || position - first == MAX_COPIED;
            self.entries.push(Entry {
                caller: if is_last { NONE } else { position + 1 },
                made_tail_call: false,
                ..entry
            });
            next = if is_last { NONE } else { entry.caller };
        }
        first
    }

    fn free(&mut self, position: usize) {
        self.entries[position].caller = self.unused;
        self.unused = position;
    }

    /// The innermost call stays apart, because its place may be older than the failure's.
    pub fn into_stack(self) -> Stack {
        let mut calls: Vec<Call> = Vec::new();
        let mut positions: HashMap<u32, usize> = HashMap::new();
        let mut next = self.current;
        while next != NONE {
            let entry = self.entries[next];
            next = entry.caller;
            if let Some(position) = positions.get(&entry.place) {
                calls[*position].count += entry.count;
                continue;
            }
            if !calls.is_empty() {
                positions.insert(entry.place, calls.len());
            }
            calls.push(Call {
                function: 0,
                place: entry.place,
                count: entry.count,
                serial: entry.serial,
            });
        }
        Stack { calls, site: 0 }
    }
}
