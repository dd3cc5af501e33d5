//! Reads the calls in progress from the stack of machine code, which keeps frame pointers.
//!
//! Wasmtime's own backtrace holds every frame in memory, and cannot be taken of a running program.
//! This one counts the frames by their return addresses, so a deep recursion costs no memory.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use sno_platform::threads::{Pausable, Registers, watch_traps};
use sno_std::host::SITE_ADDRESS;
use wasmtime::Module;

use crate::host::lock;
use crate::{Call, Stack};

const WORD: usize = size_of::<usize>();
/// So many of the innermost frames are listed one by one, since some may be leftovers.
const SEPARATE_FRAMES: usize = 32;
/// The return addresses that one stack can tell apart. Frames with any others are left out.
const MAX_ADDRESSES: usize = 2048;
const SLOTS: usize = 2 * MAX_ADDRESSES;
/// How far the host's own frames may reach below the program's.
const MAX_HOST_BYTES: usize = 1 << 20;

const MAX_SAMPLES: usize = 9;
const TIME_BETWEEN_SAMPLES: Duration = Duration::from_micros(700);
const TIME_FOR_SAMPLES: Duration = Duration::from_millis(30);

/// A worker runs one program at a time.
static RUNNING: Mutex<Option<(Pausable, Arc<Walker>)>> = Mutex::new(None);

/// Where one run's code, stack and memory are.
pub(crate) struct Walker {
    module: Module,
    /// The module's functions, and after them the trampolines to and from the host.
    text: Range<usize>,
    functions_end: usize,
    stack: Range<usize>,
    memory: Option<usize>,
    last: Mutex<Option<Tally>>,
}

thread_local! {
    static OWN_WALKER: RefCell<Option<Arc<Walker>>> = const { RefCell::new(None) };
}

/// While this lives, the stack of the program that its thread runs can be read.
pub(crate) struct Watched(Arc<Walker>);

impl Watched {
    /// Where a trap or [`note_host_failure`] found the program.
    pub fn last_stack(&self) -> Option<Stack> {
        let tally = lock(&self.0.last).take()?;
        self.0.resolve(&[tally]).pop()
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        OWN_WALKER.set(None);
        let is_own = |(_, walker): &mut (_, Arc<Walker>)| Arc::ptr_eq(walker, &self.0);
        lock(&RUNNING).take_if(is_own);
    }
}

/// Reads the stack of the program whose host call on this thread is about to end the run.
pub(crate) fn note_host_failure() {
    if let Some(walker) = OWN_WALKER.with_borrow(Clone::clone) {
        let mut tally = Tally::new();
        walker.search_from((&raw const tally).expose_provenance(), &mut tally);
        *lock(&walker.last) = Some(tally);
    }
}

/// A full stack traps as a function starts, so that one is left out. This runs in a signal
/// handler, and may allocate because the module's own code holds no lock.
fn note_trap(at: Registers) {
    if let Some(walker) = OWN_WALKER.with_borrow(Clone::clone)
        && walker.is_in_function(at.instruction)
    {
        let mut tally = Tally::new();
        walker.follow(at.frame, at.stack, &mut tally);
        *lock(&walker.last) = Some(tally);
    }
}

/// The stacks of the machine code that this process is running, at a few moments.
pub fn sample_running_program() -> Vec<Stack> {
    let running = lock(&RUNNING);
    let Some((thread, walker)) = &*running else {
        return Vec::new();
    };
    let (started, mut tallies) = (Instant::now(), Vec::new());
    for _ in 0..MAX_SAMPLES {
        let mut tally = Tally::new();
        #[allow(unsafe_code)]
        // SAFETY: the thread cannot drop its `Watched`, and so cannot end, while the lock is held.
        let seen = unsafe { thread.while_paused(|at| walker.read_running(at, &mut tally)) };
        if seen.is_some() {
            tallies.push(tally);
        }
        if started.elapsed() > TIME_FOR_SAMPLES {
            break;
        }
        std::thread::sleep(TIME_BETWEEN_SAMPLES);
    }
    walker.resolve(&tallies)
}

impl Walker {
    /// The program's frames must lie in `stack`, which is part of this thread's.
    pub fn new(module: &Module, stack: Range<usize>, memory: Option<usize>) -> Walker {
        let text = module.text().as_ptr_range();
        let text = text.start.addr()..text.end.addr();
        let ends = module.functions().map(|it| it.offset + it.len);
        Walker {
            functions_end: text.start + ends.max().unwrap_or(0),
            module: module.clone(),
            text,
            stack,
            memory,
            last: Mutex::default(),
        }
    }

    pub fn watch_this_thread(self) -> Watched {
        let walker = Arc::new(self);
        OWN_WALKER.set(Some(walker.clone()));
        watch_traps(note_trap);
        *lock(&RUNNING) = Some((Pausable::current(), walker.clone()));
        Watched(walker)
    }

    fn read_running(&self, at: Registers, tally: &mut Tally) {
        if self.is_in_function(at.instruction) {
            // Like a return address, this names the instruction before it.
            tally.add(at.instruction + 1);
            self.follow(at.frame, at.stack, tally);
        } else {
            self.search_from(at.stack, tally);
        }
        if let Some(memory) = self.memory {
            let site = std::ptr::with_exposed_provenance::<u32>(memory + SITE_ADDRESS as usize);
            #[allow(unsafe_code)]
            // SAFETY: the memory never moves, has at least a page, and outlives the `Watched`.
            let site = unsafe { site.read_volatile() };
            tally.site = site;
        }
    }

    fn is_in_function(&self, address: usize) -> bool {
        (self.text.start..self.functions_end).contains(&address)
    }

    /// The host's code keeps no frame pointers, so this looks for the first frame from which a
    /// chain leads all the way out. It may begin with what calls that have returned left behind.
    fn search_from(&self, lowest: usize, tally: &mut Tally) {
        if !self.stack.contains(&lowest) {
            return;
        }
        let end = self.stack.end.min(lowest + MAX_HOST_BYTES);
        for frame in (lowest.next_multiple_of(WORD)..end).step_by(WORD) {
            if self.follow(frame, lowest, tally) {
                return;
            }
            tally.clear();
        }
    }

    /// Counts the frames from this one outward, and says whether they led to the program's entry.
    /// It is written plainly, as it runs for each of millions of frames.
    fn follow(&self, mut frame: usize, mut lowest: usize, tally: &mut Tally) -> bool {
        let mut came_from_trampoline = false;
        if lowest < self.stack.start {
            return false;
        }
        while frame >= lowest && frame <= self.stack.end - 2 * WORD && frame & (WORD - 1) == 0 {
            #[allow(unsafe_code)]
            // SAFETY: these two aligned words are in the used part of a stack whose thread is
            // this one or is kept alive. They are only compared, whatever they hold.
            let [outer, address] = unsafe { (frame as *const [usize; 2]).read_volatile() };
            if address < self.text.start || address >= self.text.end {
                return came_from_trampoline && !tally.calls.is_empty();
            }
            came_from_trampoline = address >= self.functions_end;
            if !came_from_trampoline {
                tally.add(address);
            }
            (frame, lowest) = (outer, frame + 2 * WORD);
        }
        false
    }

    /// Turns addresses into offsets in the WebAssembly module.
    fn resolve(&self, tallies: &[Tally]) -> Vec<Stack> {
        let entries = self.module.address_map().into_iter().flatten();
        let map: Vec<(usize, u32)> = entries
            .filter_map(|(code, offset)| Some((self.text.start + code, offset?)))
            .collect();
        let functions = self.module.functions();
        let mut starts: Vec<(usize, u32)> = functions
            .map(|it| self.text.start + it.offset)
            .zip(0..)
            .collect();
        starts.sort_unstable();
        let before = |table: &[(usize, u32)], address| {
            let next = table.partition_point(|(start, _)| *start < address);
            table[..next].last().copied()
        };
        let call = |&(address, count): &(usize, u64)| {
            let (start, function) = before(&starts, address)?;
            let instruction = before(&map, address).filter(|(code, _)| *code >= start);
            Some(Call {
                function,
                place: instruction.map_or(0, |(_, offset)| offset),
                count,
                serial: 0,
            })
        };
        let stack = |tally: &Tally| Stack {
            calls: tally.calls.iter().filter_map(call).collect(),
            site: tally.site,
        };
        tallies.iter().map(stack).collect()
    }
}

/// Return addresses in the order in which they were first met, each with its count. All its room
/// is taken at the start.
struct Tally {
    calls: Vec<(usize, u64)>,
    /// An open hash table of positions in `calls`. Zero is an empty slot.
    slots: Vec<u16>,
    /// The position of the latest address.
    latest: usize,
    site: u32,
}

impl Tally {
    fn new() -> Tally {
        Tally {
            calls: Vec::with_capacity(MAX_ADDRESSES),
            slots: vec![0; SLOTS],
            latest: 0,
            site: 0,
        }
    }

    fn clear(&mut self) {
        if self.calls.len() > SEPARATE_FRAMES {
            self.slots.fill(0);
        }
        self.calls.clear();
        self.latest = 0;
    }

    fn add(&mut self, address: usize) {
        let calls = self.calls.as_mut_slice();
        if self.latest != 0 && calls[self.latest].0 == address {
            calls[self.latest].1 += 1;
            return;
        }
        if calls.len() < SEPARATE_FRAMES {
            return self.calls.push((address, 1));
        }
        let slots = self.slots.as_mut_slice();
        let mut slot = address % SLOTS;
        while slots[slot] != 0 {
            self.latest = slots[slot] as usize;
            if calls[self.latest].0 == address {
                calls[self.latest].1 += 1;
                return;
            }
            slot = (slot + 1) % SLOTS;
        }
        if calls.len() < MAX_ADDRESSES {
            self.latest = calls.len();
            slots[slot] = self.latest as u16;
            self.calls.push((address, 1));
        }
    }
}
