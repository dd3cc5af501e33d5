//! Turns the end of a run into an error that says what to change.

use std::any::Any;

use sno_exec::{Access, Failure, Job, Stop};
use sno_syntax::{Code, Diagnostic, Span};
use sno_types::Checked;

/// The longest piece of source that a hint quotes.
const MAX_QUOTE_CHARS: usize = 60;

pub(crate) fn panic(payload: &(dyn Any + Send)) -> Diagnostic {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
    internal(text.unwrap_or("a panic"))
}

fn internal(cause: &str) -> Diagnostic {
    Diagnostic::error(
        Code::CompileError,
        None,
        format!("Internal error: {}", crate::shorten(cause, 1000)),
        "This is a fault in the compiler, not in the program. Writing the last change another \
         way may avoid it.",
    )
}

/// What is known about the run that stopped.
pub(crate) struct Scene<'a> {
    pub checked: &'a Checked,
    pub job: &'a Job,
    /// Where the entry is defined. It takes the blame when no other place is known.
    pub entry: Span,
    pub sites: &'a [Span],
}

impl Scene<'_> {
    pub fn explain(&self, stop: Stop) -> Diagnostic {
        let limits = &self.job.limits;
        let (code, message, hint) = match stop {
            Stop::Failed {
                failure,
                site,
                message,
            } => return self.failure(failure, site, message),
            Stop::Internal(cause) => return internal(&cause),
            Stop::Timeout => (
                Code::Timeout,
                format!(
                    "The program ran for longer than {} s",
                    limits.time.unwrap_or_default().as_secs_f64()
                ),
                "Look for a recursion whose arguments never reach its base case, or work that is \
                 repeated exponentially. If it is only slow, raise `timeout_sec`.",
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
                "Lists are strict, so `[1..n]` builds every element. Replace a huge list with a \
                 tail-recursive loop, and look for a value that grows without end.",
            ),
            Stop::StackOverflow => (
                Code::StackOverflow,
                format!(
                    "Stack overflow: the recursion outgrew {} of stack",
                    size(limits.stack_bytes)
                ),
                "Check that every recursion reaches its base case. If it is only deep, carry the \
                 result in a parameter, so that the recursive call comes last and takes no stack.",
            ),
            Stop::OutputLimit => (
                Code::OutputLimit,
                format!(
                    "The program printed more than {}",
                    size(limits.output_bytes)
                ),
                "Look for a loop that prints without end. Show a summary of a large value, such as \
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
        Diagnostic::error(code, self.entry, message, hint)
    }

    fn failure(&self, number: i64, site: u32, message: String) -> Diagnostic {
        let site = site.checked_sub(1);
        let site = site.and_then(|index| self.sites.get(index as usize).copied());
        let place = site.map_or("the program".to_owned(), |span| self.quote(span));
        let (code, hint) = match Failure::from_number(number) {
            None => return internal(&format!("failure {number}: {message}")),
            Some(Failure::MemoryLimit) => return self.explain(Stop::MemoryLimit),
            Some(Failure::DivisionByZero) => (
                Code::DivisionByZero,
                format!(
                    "The divisor in {place} was zero. Test it first, as in `? d == 0 -> 0 : n / d`."
                ),
            ),
            Some(Failure::NoMatch) => (
                Code::NoMatch,
                format!(
                    "No pattern of {place} fits the value. Add the missing case, or a last one \
                     with `_`."
                ),
            ),
            Some(Failure::RuntimeError) => (Code::RuntimeError, runtime_hint(&place, &message)),
            Some(Failure::ContractViolation) => {
                (Code::ContractViolation, contract_hint(&place, &message))
            }
            Some(Failure::IoError) => (Code::IoError, self.io_hint(&place)),
            Some(Failure::PermissionDenied) => {
                (Code::PermissionDenied, permission_hint(&place, &message))
            }
            Some(Failure::Deadlock) => (
                Code::Deadlock,
                "Every task is waiting. Give each `recv` a matching `send`, and `spawn` the other \
                 side before waiting for it."
                    .to_owned(),
            ),
        };
        let error = Diagnostic::error(code, site.unwrap_or(self.entry), message, hint);
        match site.and_then(|span| self.missing_cases(span)) {
            Some(warning) if code == Code::NoMatch => error.with_note(&warning.message),
            _ => error,
        }
    }

    /// The checker's warning about the match that failed.
    fn missing_cases(&self, site: Span) -> Option<&Diagnostic> {
        let overlaps =
            |span: Span| span.file == site.file && span.start < site.end && site.start < span.end;
        let mut warnings = self.checked.warnings();
        warnings.find(|found| found.code == Code::NonExhaustive && found.span.is_some_and(overlaps))
    }

    fn io_hint(&self, place: &str) -> String {
        let start = match self.job.access {
            Access::Full => "the working directory",
            Access::Sandboxed(_) => "the project root",
        };
        format!(
            "Check the path, address or descriptor given in {place}. A relative path starts at \
             {start}."
        )
    }

    /// The start of the text under a span, in backticks.
    fn quote(&self, span: Span) -> String {
        let text = self.checked.sources.slice(span);
        let line = text.lines().next().unwrap_or_default();
        let start: String = line.chars().take(MAX_QUOTE_CHARS).collect();
        let rest = if start.len() < text.len() { " ..." } else { "" };
        format!("`{}{rest}`", start.trim_end())
    }
}

fn runtime_hint(place: &str, message: &str) -> String {
    let called = place.trim_start_matches(['`', '(']);
    let called = called.split([' ', '`']).next().unwrap_or_default();
    match called {
        "error" => format!(
            "The program reached {place}. Mend the input that leads there, or give an `Err` that \
             the caller can handle."
        ),
        "unwrap" => format!(
            "{place} was given an `Err`. Match on `Ok` and `Err` with `case`, or use \
             `unwrap_or default`."
        ),
        "index" => format!(
            "The position in {place} must be from 0 to `length xs - 1`. Test it before the call."
        ),
        _ if message.contains("empty list") => format!(
            "The list in {place} was empty. Handle `[]` first, with an equation or a `case` arm."
        ),
        _ => format!("Check the values that reach {place}, and handle this case before the call."),
    }
}

fn contract_hint(clause: &str, message: &str) -> String {
    if message.to_lowercase().contains("postcondition") {
        format!(
            "The result breaks {clause}. Mend the function's body for these arguments, and keep \
             the contract."
        )
    } else {
        format!(
            "The caller passed arguments that break {clause}. Test or mend them before the call, \
             and keep the contract."
        )
    }
}

fn permission_hint(place: &str, message: &str) -> String {
    if message.contains("does not list") {
        format!(
            "Do without {place}, or ask the user to add the capability to `[sandbox] allow` in \
             $SNO_HOME/config.toml. `sno run FILE` has full access."
        )
    } else {
        format!(
            "In {place}, name a regular file of a modest size inside the project root, or pass \
             the data as `stdin`."
        )
    }
}

fn size(bytes: usize) -> String {
    match bytes {
        _ if bytes.is_multiple_of(1 << 20) => format!("{} MiB", bytes >> 20),
        _ if bytes.is_multiple_of(1 << 10) => format!("{} KiB", bytes >> 10),
        _ => format!("{bytes} bytes"),
    }
}
