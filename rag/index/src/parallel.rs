//! Work on every core.

use std::panic::resume_unwind;
use std::sync::Mutex;
use std::thread;

use sno_budget::Budget;
use sno_syntax::Code;

use crate::error::stopped;
use crate::{Error, Result, lock};

const MOST_THREADS: usize = 8;

/// Maps in order, on threads whose stacks are fit for the compiler. They share the caller's budget.
pub fn map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Result<Vec<R>> {
    if items.is_empty() {
        return Ok(Vec::new());
    }
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = cores.min(MOST_THREADS).min(items.len());
    let queue = Mutex::new(items.into_iter().enumerate());
    let drain = || {
        let taken = std::iter::from_fn(|| lock(&queue).next());
        let taken = taken.inspect(|_| sno_budget::check_now());
        taken.map(|(at, item)| (at, work(item))).collect::<Vec<_>>()
    };
    let mut done = Vec::new();
    thread::scope(|scope| -> Result<()> {
        let start = |_| {
            let builder = thread::Builder::new().name("rag-index".into());
            let builder = builder.stack_size(sno_syntax::STACK_BYTES);
            let budget = Budget::current();
            builder.spawn_scoped(scope, move || budget.run(drain)).ok()
        };
        for worker in (0..threads).filter_map(start).collect::<Vec<_>>() {
            let share = worker.join().unwrap_or_else(|panic| resume_unwind(panic));
            done.extend(share.map_err(stopped)?);
        }
        Ok(())
    })?;
    if done.is_empty() {
        return Err(Error::new(
            Code::MemoryLimit,
            "Cannot start a thread for indexing",
            "Raise the limits on threads and address space.",
        ));
    }
    done.sort_unstable_by_key(|(at, _)| *at);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}
