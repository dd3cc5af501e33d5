//! Running a failed program again, traced. Such a run prints nothing, and stops at any real I/O.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use sno_budget::Budget;
use sno_exec::{Ending, FuelLimit, Job, Limits, Note, Stop, Tracing};
use sno_syntax::Span;
use sno_types::DefId;

use super::{Frame, Stacks, Trace, cut, folded, is_limit, shown};
use crate::output::Sink;
use crate::{Artifact, MIB, Output, Program, Target, Toolchain, Watch};

/// The interpreter's fuel, and the most that its run holds in this process.
const INTERPRETED_TIME: Duration = Duration::from_millis(40);
const INTERPRETED_BYTES: usize = 16 * MIB;
/// A run that took longer is not repeated as machine code, and a traced one is given up after this.
const MACHINE_TIME: Duration = Duration::from_secs(1);
/// For all the work of one replay, compiling included.
const WHOLE_TIME: Duration = Duration::from_secs(4);
/// A run that met a limit is repeated only for its first calls.
const CALLS_BEFORE_A_LIMIT: u64 = 20_000;

pub(crate) struct Replay<'a> {
    pub toolchain: &'a Toolchain,
    pub program: &'a Program,
    pub entry: DefId,
    pub job: &'a Job,
    pub watch: &'a dyn Watch,
    /// How long the run that failed took.
    pub elapsed: Duration,
}

/// A traced module, ready to run.
struct Traced<'a> {
    replay: &'a Replay<'a>,
    artifact: Arc<Artifact>,
    is_machine_code: bool,
}

impl<'a> Replay<'a> {
    /// Running out of time or memory here only loses what the replay would have added.
    fn bounded<T>(work: impl FnOnce() -> Option<T>) -> Option<T> {
        Budget::current().lasting(WHOLE_TIME).run(work).ok()?
    }

    fn build(&'a self, is_machine_code: bool) -> Option<Traced<'a>> {
        let target = Target::Traced {
            entry: self.entry,
            optimise: is_machine_code,
        };
        Some(Traced {
            replay: self,
            artifact: (self.toolchain.build(self.program, target, self.watch)).ok()?,
            is_machine_code,
        })
    }
}

/// Passes on cancellation, and keeps a replay's seconds from being told as the run's.
impl Watch for Replay<'_> {
    fn is_cancelled(&self) -> bool {
        self.watch.is_cancelled()
    }

    fn client(&self) -> u64 {
        self.watch.client()
    }
}

impl Traced<'_> {
    /// Showing arguments takes a little longer than the run that chose them, so it has more time.
    fn run(&self, max_calls: u64, wanted: Vec<u64>) -> (Ending, Vec<Note>) {
        let slack = if wanted.is_empty() { 1 } else { 2 };
        let mut job = self.replay.job.clone();
        job.tracing = Some(Tracing {
            time: slack * MACHINE_TIME,
            max_calls,
            wanted,
        });
        if self.is_machine_code {
            job.limits.time = None;
            let (sink, replay) = (Sink::new(Output::Kept), self.replay);
            let wasm = &self.artifact.bytes;
            let ending = (replay.toolchain).run_machine_code(wasm, job, sink.clone(), replay);
            return (ending, sink.finish().unwrap_or_default().notes);
        }
        job.limits = Limits {
            time: Some(slack * INTERPRETED_TIME),
            memory_bytes: INTERPRETED_BYTES,
            stack_bytes: INTERPRETED_BYTES,
            ..job.limits
        };
        let (ending, transcript) = sno_exec::interpret(&self.artifact.bytes, &job, FuelLimit::Full);
        (ending.unwrap_or(Stop::Timeout.into()), transcript.notes)
    }

    /// By the serial number of each call.
    fn arguments(&self, frames: &[Frame]) -> HashMap<u64, Vec<String>> {
        let mut wanted: Vec<u64> = shown(frames).map(|frame| frame.serial).collect();
        wanted.retain(|serial| *serial != 0);
        let mut arguments: HashMap<u64, Vec<String>> = HashMap::new();
        let Some(last) = wanted.iter().max().copied() else {
            return arguments;
        };
        for note in self.run(last, wanted).1 {
            if let Ok(serial) = note.label.parse() {
                arguments.entry(serial).or_default().push(cut(&note.text));
            }
        }
        arguments
    }
}

impl<'a> Stacks<'a> {
    fn of_traced(&self, ending: &Ending, traced: &Traced) -> Vec<Frame<'a>> {
        let calls = ending.stacks.iter().take(1).flat_map(|stack| &stack.calls);
        let frame = |call: &sno_exec::Call| {
            sno_budget::checkpoint();
            self.frame(traced.artifact.site(call.place)?, call.count, call.serial)
        };
        calls.filter_map(frame).collect()
    }

    /// Gives nothing unless a traced run fails just as the first did.
    pub(super) fn replay_failure(
        &self,
        replay: &Replay,
        stop: &Stop,
        site: Option<Span>,
    ) -> Option<Trace> {
        Replay::bounded(|| {
            let mut traced = replay.build(false)?;
            let (mut ending, _) = traced.run(u64::MAX, Vec::new());
            if ending.result.as_ref().is_err_and(is_limit) && replay.elapsed < MACHINE_TIME {
                traced = replay.build(true)?;
                (ending, _) = traced.run(u64::MAX, Vec::new());
            }
            let again = ending.result.as_ref().err()?;
            let (kind, message, number) = parts_of_failure(again)?;
            let (first_kind, first_message, _) = parts_of_failure(stop)?;
            if (kind, message, traced.artifact.site(number)) != (first_kind, first_message, site) {
                return None;
            }
            let frames = self.failing_at(site, self.of_traced(&ending, &traced));
            Some(self.written(&frames, &traced.arguments(&frames)))
        })
    }

    /// A limit takes too long to reach again. The start of the run serves in its place if the
    /// program is by then in the calls, `found`, in which it was stopped.
    pub(super) fn replay_start(
        &self,
        replay: &Replay,
        stop: &Stop,
        found: &[Frame<'a>],
    ) -> Option<Trace> {
        let (innermost, callers) = found.split_first()?;
        Replay::bounded(|| {
            let traced = replay.build(false)?;
            let (ending, _) = traced.run(CALLS_BEFORE_A_LIMIT, Vec::new());
            if !ending.result.as_ref().is_err_and(is_limit) {
                return None;
            }
            let mut frames = folded(self.of_traced(&ending, &traced));
            let is_there = |frame: &Frame| frame.owner == innermost.owner;
            frames.drain(..frames.iter().position(is_there)?);
            let loops = frames.iter().any(|it| is_there(it) && it.count > 1);
            let has = |wanted: &Frame| frames.iter().any(|frame| frame.span == wanted.span);
            if !(loops || has(innermost)) || !callers.iter().all(has) {
                return None;
            }
            let mut note = None;
            if *stop == Stop::StackOverflow {
                for frame in &mut frames {
                    let same = found.iter().find(|it| it.span == frame.span);
                    frame.count = same.map_or(frame.count, |it| it.count.max(frame.count));
                }
                note = Some("The arguments are from early in the recursion");
            } else if frames.iter().any(|frame| frame.count > 1) {
                note = Some("The arguments and counts are from early in the run");
            }
            Some(Trace {
                note: note.map(str::to_owned),
                ..self.written(&frames, &traced.arguments(&frames))
            })
        })
    }
}

fn parts_of_failure(stop: &Stop) -> Option<(sno_exec::Failure, &str, u32)> {
    match stop {
        Stop::Failed {
            failure,
            site,
            message,
        } => Some((*failure, message, *site)),
        _ => None,
    }
}
