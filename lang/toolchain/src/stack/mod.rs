//! The stack of a run that failed: the program's own calls, innermost first.
//!
//! Machine code gives the calls that are on its stack, and the compiler's notes add those that were
//! inlined. A traced second run also gives tail calls and arguments, but needs a run without I/O.

mod owners;
mod replay;

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use sno_budget::Budget;
use sno_exec::{Access, Failure, Job, Stack, Stop};
use sno_syntax::{Origin, Span, StackFrame};
use sno_types::Checked;

use crate::Artifact;
use crate::explain::ErrorContext;
use owners::{Owner, Owners};
pub(crate) use replay::Replay;

/// A longer stack keeps so many frames of each end.
const INNER_FRAMES: usize = 12;
const OUTER_FRAMES: usize = 4;
/// A replay has less, so that giving one up leaves time for the rest.
const WHOLE_TIME: Duration = Duration::from_secs(10);

#[derive(Clone)]
struct Frame<'a> {
    span: Span,
    owner: Owner<'a>,
    count: u64,
    /// Of the innermost such call in a traced run, or zero.
    serial: u64,
}

/// What is known of the calls that led to a failure.
#[derive(Default)]
pub(crate) struct Trace {
    pub stack: Vec<StackFrame>,
    /// The innermost place, and the name of the definition that it is in.
    pub innermost: Option<(Span, String)>,
    pub note: Option<String>,
}

pub(crate) struct Stacks<'a> {
    checked: &'a Checked,
    job: &'a Job,
    owners: Owners<'a>,
}

/// Whether the program could have been anywhere when it was stopped.
fn is_limit(stop: &Stop) -> bool {
    match stop {
        Stop::Failed { failure, .. } => *failure == Failure::MemoryLimit,
        Stop::Timeout | Stop::StackOverflow | Stop::OutputLimit => true,
        Stop::MemoryLimit | Stop::WorkerMemoryLimit(_) => true,
        _ => false,
    }
}

impl<'a> Stacks<'a> {
    /// `samples` are of the machine code of `from`, if that is what ran.
    pub fn find(
        context: &ErrorContext<'a>,
        program: &'a sno_types::Program,
        stop: &Stop,
        samples: &[Stack],
        from: &Artifact,
        replay: Option<&Replay>,
    ) -> Trace {
        if !is_limit(stop) && !matches!(stop, Stop::Failed { .. }) {
            return Trace::default();
        }
        let find = || {
            let stacks = Stacks {
                checked: context.checked,
                job: context.job,
                owners: Owners::new(context.checked, program),
            };
            stacks.trace(stop, samples, from, replay)
        };
        // This takes none of the caller's time, which the run may have used up.
        let budget = Budget::current().lasting(WHOLE_TIME);
        sno_budget::exempt(|| budget.run(find)).unwrap_or_default()
    }

    fn trace(
        &self,
        stop: &Stop,
        samples: &[Stack],
        from: &Artifact,
        replay: Option<&Replay>,
    ) -> Trace {
        if is_limit(stop) {
            let mut frames = self.commonest(samples, from);
            if *stop == Stop::StackOverflow {
                // What the deepest call happened to be doing is beside the point.
                let recursion = frames.iter().position(|frame| frame.count > 1);
                frames.drain(..recursion.unwrap_or(0));
            }
            let traced = replay.and_then(|replay| self.replay_start(replay, stop, &frames));
            return traced.unwrap_or_else(|| self.written(&frames, &HashMap::new()));
        }
        let Stop::Failed { site, .. } = stop else {
            return Trace::default();
        };
        let site = from.site(*site);
        if let Some(traced) = replay.and_then(|replay| self.replay_failure(replay, stop, site)) {
            return traced;
        }
        let machine = samples.first().map(|it| self.of_machine_code(it, from));
        let frames = self.failing_at(site, machine.unwrap_or_default());
        self.written(&frames, &HashMap::new())
    }

    fn frame(&self, span: Span, count: u64, serial: u64) -> Option<Frame<'a>> {
        Some(Frame {
            span,
            owner: self.owners.of(span)?,
            count,
            serial,
        })
    }

    fn of_machine_code(&self, stack: &Stack, from: &Artifact) -> Vec<Frame<'a>> {
        // Only the innermost call can be at anything but a call of the module's own. What comes
        // before it was left on the stack by calls that have returned.
        let is_innermost = |call: &sno_exec::Call| !from.source_map.is_own_call(call.place);
        let innermost = stack.calls.iter().rposition(is_innermost).unwrap_or(0);
        let mut frames: Vec<Frame> = Vec::new();
        for call in &stack.calls[innermost..] {
            sno_budget::checkpoint();
            let spans = from
                .source_map
                .places_at(call.function, call.place)
                .into_iter();
            for frame in spans.filter_map(|span| self.frame(span, call.count, 0)) {
                // The code that starts `main`, or keeps a top-level value, stands at its name.
                if frame.span != frame.owner.head || frames.is_empty() {
                    frames.push(frame);
                }
            }
        }
        if frames.is_empty() {
            // Every task waits, and the last to stop noted where.
            frames.extend(from.site(stack.site).and_then(|it| self.frame(it, 1, 0)));
        }
        frames
    }

    /// A sample with the functions that most samples have, which is where the time goes.
    fn commonest(&self, samples: &[Stack], from: &Artifact) -> Vec<Frame<'a>> {
        let stacks = samples.iter().map(|it| self.of_machine_code(it, from));
        let stacks: Vec<_> = stacks.map(folded).filter(|it| !it.is_empty()).collect();
        let votes = |stack: &&Vec<Frame>| {
            let alike = stacks.iter().filter(|it| it[0].owner == stack[0].owner);
            // A sample that is taken as a function starts or returns lacks that one's caller.
            (
                alike.count(),
                stack.len(),
                stack[0].span != stack[0].owner.head,
            )
        };
        stacks.iter().max_by_key(votes).cloned().unwrap_or_default()
    }

    /// Makes the place that the failure names the innermost.
    fn failing_at(&self, site: Option<Span>, mut frames: Vec<Frame<'a>>) -> Vec<Frame<'a>> {
        if let Some(failing) = site.and_then(|span| self.frame(span, 1, 0)) {
            match frames.first_mut() {
                Some(first) if first.owner == failing.owner => first.span = failing.span,
                _ => frames.insert(0, failing),
            }
        }
        folded(frames)
    }

    /// From the project root or the working directory, as imports are named.
    fn entry_name(&self) -> String {
        let first = self.checked.sources.files().next();
        let path = Path::new(first.map_or("", |(path, _)| path));
        let start = match &self.job.access {
            Access::Sandboxed(sandbox) => sandbox.root.as_ref().map(|it| it.path().to_owned()),
            Access::Full => std::env::current_dir().ok(),
        };
        let inside = start.and_then(|start| path.strip_prefix(start).ok());
        match inside.map(Path::as_os_str).or(path.file_name()) {
            Some(name) => name.to_string_lossy().into_owned(),
            None => StackFrame::TEXT_FILE.to_owned(),
        }
    }

    fn written(&self, frames: &[Frame], args: &HashMap<u64, Vec<String>>) -> Trace {
        let sources = &self.checked.sources;
        let entry_name = self.entry_name();
        let write = |frame: &Frame| {
            let file = sources.file(frame.span.file);
            let (line, col) = file.line_col(frame.span.start);
            StackFrame {
                function: cut(frame.owner.name),
                file: match &file.origin {
                    Origin::Import(name) => name.to_string(),
                    _ => entry_name.clone(),
                },
                line,
                col,
                args: args.get(&frame.serial).cloned().unwrap_or_default(),
                count: (frame.count > 1).then_some(frame.count),
                omitted: None,
            }
        };
        let mut stack: Vec<StackFrame> = shown(frames).map(write).collect();
        let omitted = frames.len() - stack.len();
        if omitted > 0 {
            stack[INNER_FRAMES - 1].omitted = Some(omitted as u32);
        }
        let innermost = frames.first();
        Trace {
            stack,
            innermost: innermost.map(|frame| (frame.span, cut(frame.owner.definition))),
            note: None,
        }
    }
}

/// Each place once, where it is innermost. All that lies between two calls from one place is part
/// of a recursion, so this folds cycles of any length and in any order.
fn folded(frames: Vec<Frame<'_>>) -> Vec<Frame<'_>> {
    let (mut distinct, mut positions) = (Vec::<Frame>::new(), HashMap::new());
    for frame in frames {
        // The frame's text gives only the start of its span.
        let start = (frame.span.file, frame.span.start);
        let position = *positions.entry(start).or_insert(distinct.len());
        match distinct.get_mut(position) {
            Some(first) => first.count += frame.count,
            None => distinct.push(frame),
        }
    }
    distinct
}

fn shown<'f, 'a>(frames: &'f [Frame<'a>]) -> impl Iterator<Item = &'f Frame<'a>> {
    let (inner, rest) = frames.split_at(frames.len().min(INNER_FRAMES));
    let outer = &rest[rest.len().saturating_sub(OUTER_FRAMES)..];
    inner.iter().chain(outer)
}

/// The start of a name or a value, on one line.
fn cut(text: &str) -> String {
    const MAX_CHARS: usize = 40;
    let mut start = String::new();
    for character in text.chars().take(MAX_CHARS) {
        if character.is_control() {
            start.extend(character.escape_default());
        } else {
            start.push(character);
        }
    }
    if text.chars().nth(MAX_CHARS).is_some() {
        start.push_str("...");
    }
    start
}
