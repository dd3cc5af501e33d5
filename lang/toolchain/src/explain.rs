//! Turns the end of a run into an error that says what to change.

use std::any::Any;

use sno_budget::Exceeded;
use sno_exec::{Failure, Job, Stop};
use sno_syntax::{Code, Diagnostic, Report, Span};
use sno_types::{Checked, DefId, Expr, ExprKind};

use crate::{Artifact, hints};

/// The longest piece of source that a hint quotes.
const MAX_QUOTE_CHARS: usize = 60;

/// Makes an error of being stopped, and of a panic.
pub(crate) fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, Box<Diagnostic>> {
    match sno_budget::catch_panic(|| sno_budget::catch(work)) {
        Ok(Ok(result)) => Ok(result),
        Ok(Err(exceeded)) => Err(stopped(exceeded).into()),
        Err(payload) => Err(panic(&*payload).into()),
    }
}

/// The error of work that its budget stopped.
pub fn stopped_report(exceeded: Exceeded) -> Report {
    let error = stopped(exceeded);
    Report::error(error.code, error.message, error.hint)
}

pub(crate) fn stopped(exceeded: Exceeded) -> Diagnostic {
    let (code, message, hint) = match exceeded {
        Exceeded::Cancelled => (
            Code::Timeout,
            "The call was cancelled".to_owned(),
            "Call it again to let it finish.",
        ),
        Exceeded::Time(allowed) => (
            Code::Timeout,
            format!(
                "Reading and compiling the source was stopped at the deadline of {} s",
                allowed.as_secs_f64()
            ),
            "Split very long functions and files, and use polymorphic functions at fewer \
             different types. Or raise `timeout_sec`.",
        ),
        Exceeded::Memory(allowed) => (
            Code::TooComplex,
            format!(
                "Reading and compiling the source takes more than the {} that one call may use",
                size(allowed)
            ),
            "Split very long functions and files, and use polymorphic functions at fewer \
             different types. Plain `sno run` and `sno build` have no such limit.",
        ),
    };
    Diagnostic::error(code, None, message, hint)
}

pub(crate) fn panic(payload: &(dyn Any + Send)) -> Diagnostic {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
    internal(text.unwrap_or("a panic"))
}

pub(crate) fn internal(cause: &str) -> Diagnostic {
    Diagnostic::error(
        Code::CompileError,
        None,
        format!("Internal error: {}", crate::shorten(cause, 1000)),
        "This is a fault in the compiler, not in the program. Writing the last change another \
         way may avoid it.",
    )
}

/// What is known about the run that stopped.
pub(crate) struct ErrorContext<'a> {
    pub checked: &'a Checked,
    pub job: &'a Job,
    /// Where the entry is defined. It takes the blame when no other place is known.
    pub entry: Span,
    /// What ran, which knows the places that failures name.
    pub artifact: Option<&'a Artifact>,
}

impl ErrorContext<'_> {
    pub fn explain(&self, stop: Stop) -> Diagnostic {
        self.explain_at(stop, None)
    }

    /// `found` is where the program was at a limit, and in which definition.
    pub fn explain_at(&self, stop: Stop, found: Option<(Span, String)>) -> Diagnostic {
        let limits = &self.job.limits;
        let (code, message, hint) = match stop {
            Stop::Failed {
                failure: Failure::MemoryLimit,
                ..
            } => return self.explain_at(Stop::MemoryLimit, found),
            Stop::Failed {
                failure,
                site,
                message,
            } => return self.failure(failure, site, message),
            Stop::Internal(cause) | Stop::Trap(cause) => return internal(&cause),
            Stop::Timeout => (
                Code::Timeout,
                format!(
                    "The program ran for longer than {} s",
                    limits.time.unwrap_or_default().as_secs_f64()
                ),
                "Look in {} for a recursion whose arguments never reach its base case, or work that is \
                 repeated exponentially. Time spent in `sleep` or waiting for input counts too. \
                 If it is only slow, raise `timeout_sec`.",
            ),
            Stop::Exited(status) => (
                Code::RuntimeError,
                format!("The program exited with status {status}"),
                "{} must give a value here, so let it do without `exit`.",
            ),
            Stop::Cancelled => (
                Code::Timeout,
                "The run was cancelled".to_owned(),
                "Run it again to let it finish.",
            ),
            Stop::MemoryLimit => (
                Code::MemoryLimit,
                format!(
                    "The program needs more than {} of memory",
                    size(limits.memory_bytes)
                ),
                "Lists are strict, so `[1..n]` builds every element. Look in {} for a value that grows \
                 without end, or a huge list that could be a tail-recursive loop.",
            ),
            Stop::WorkerMemoryLimit(bytes) => (
                Code::MemoryLimit,
                format!(
                    "The program, its stack and compiling it need more than the {} that all \
                     workers share",
                    size(bytes)
                ),
                "Look in {} for a recursion or a value that grows without end, and split very long \
                 functions. If it is only large, raise `limits.workers_mib`.",
            ),
            Stop::WorkerKilled(cause) => (
                Code::WorkerKilled,
                format!("The work was cut short: {cause}"),
                "This does not show a mistake in {}. Try again, with fewer heavy programs at once.",
            ),
            Stop::StackOverflow => (
                Code::StackOverflow,
                format!(
                    "Stack overflow: the recursion outgrew {} of stack",
                    size(limits.stack_bytes)
                ),
                "Check that {} reaches a base case. If it is only deep, carry the \
                 result in a parameter, so that the recursive call comes last and takes no stack.",
            ),
            Stop::OutputLimit => (
                Code::OutputLimit,
                format!(
                    "The program printed more than {}",
                    size(limits.output_bytes)
                ),
                "Look in {} for a loop that prints without end. Show a summary of a large value, such as \
                 `length xs` or `take 20 xs`.",
            ),
            Stop::OutputClosed => (
                Code::IoError,
                "Cannot write to standard output".to_owned(),
                "Check that its reader is still there, and that the disk is not full.",
            ),
            Stop::TooComplex(cause) => (
                Code::TooComplex,
                format!("The program is too large to compile: {cause}"),
                "Split the largest function into several smaller ones.",
            ),
        };
        let (place, culprit) = match found {
            Some((place, name)) => (place, format!("`{name}`")),
            None => (self.entry, self.suspects()),
        };
        Diagnostic::error(code, place, message, hint.replace("{}", &culprit))
    }

    /// The first few of the program's definitions that call themselves, or else the entry.
    fn suspects(&self) -> String {
        fn mentions(expr: &Expr, def: DefId) -> bool {
            let mut found = matches!(expr.kind, ExprKind::Def(named) if named == def);
            expr.each_part(&mut |part| found = found || mentions(part, def));
            found
        }
        let recursive = self.checked.program().into_iter().flat_map(|program| {
            let defs = program.own_defs().map(|id| (id, program.def(id)));
            defs.filter(|(id, def)| {
                def.function
                    .as_ref()
                    .is_some_and(|function| mentions(&function.body, *id))
            })
        });
        let names: Vec<String> = recursive
            .take(3)
            .map(|(_, def)| format!("`{}`", def.name))
            .collect();
        if names.is_empty() {
            self.quote(self.entry)
        } else {
            names.join(" or ")
        }
    }

    fn failure(&self, failure: Failure, site: u32, message: String) -> Diagnostic {
        let site = self.artifact.and_then(|artifact| artifact.site(site));
        let place = self.quote(site.unwrap_or(self.entry));
        let Some(hint) = hints::template(failure, &self.job.access) else {
            return self.explain(Stop::MemoryLimit);
        };
        let (code, hint) = (hints::failure_code(failure), hint.replace("{}", &place));
        let error = Diagnostic::error(code, site.unwrap_or(self.entry), message, hint);
        match site.and_then(|span| self.missing_cases(span)) {
            Some(warning) if code == Code::NoMatch => error.with_note(&warning.message),
            _ => error,
        }
    }

    /// The checker's warning about the match that failed.
    pub fn missing_cases(&self, site: Span) -> Option<&Diagnostic> {
        let overlaps =
            |span: Span| span.file == site.file && span.start < site.end && site.start < span.end;
        let mut warnings = self.checked.warnings();
        warnings.find(|found| found.code == Code::NonExhaustive && found.span.is_some_and(overlaps))
    }

    /// The start of the text under a span, in backticks.
    pub fn quote(&self, span: Span) -> String {
        let text = self.checked.sources.slice(span);
        let line = text.lines().next().unwrap_or_default();
        let start: String = line.chars().take(MAX_QUOTE_CHARS).collect();
        let rest = if start.len() < text.len() { " ..." } else { "" };
        format!("`{}{rest}`", start.trim_end())
    }
}

fn size(bytes: usize) -> String {
    match bytes {
        _ if bytes.is_multiple_of(1 << 20) => format!("{} MiB", bytes >> 20),
        _ if bytes.is_multiple_of(1 << 10) => format!("{} KiB", bytes >> 10),
        _ => format!("{bytes} bytes"),
    }
}
