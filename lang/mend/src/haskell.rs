//! Gives a file that is Haskell throughout one error, whose fixes translate all of it. They are
//! offered once the translation checks and runs.

use sno_habits::Failed;
use sno_haskell::{Cause as Refused, Integers, Options, Refusal};
use sno_syntax::{Code, Diagnostic, Fixability, Span};
use sno_types::{Checked, Mode, library_arity};

use crate::foreign::{self, Cause, Ending, Runner};
use crate::recheck::Recheck;

/// `None` leaves the file to the reader of habits, which also knows Haskell mixed into Synoema.
pub(crate) fn error(
    checked: &Checked,
    recheck: &mut Recheck,
    runner: Option<Runner>,
) -> Option<Diagnostic> {
    if recheck.options.mode == Mode::Snippet {
        return None;
    }
    let entry = checked.sources.entry();
    let unfencing = foreign::unfencing(checked);
    let text = unfencing.apply(entry.text());
    let span = |place: sno_haskell::Span| {
        // What `deriving` defines has places of its own, which may lie outside the text.
        let [start, end] = [place.start, place.end].map(|at| text.floor_char_boundary(at) as u32);
        unfencing.origin(Span::new(entry.id, start, end))
    };
    let outcome = sno_haskell::read(&text, &is_library).and_then(|program| {
        let translation = confirmed(&program, &text, recheck, runner)?;
        Ok((program.evidence, translation))
    });
    let (evidence, mut translation) = match outcome {
        Ok(translated) => translated,
        Err(refusal) if may_be_mixed(&refusal) => return None,
        Err(Refusal {
            span: place,
            message,
            hint,
            ..
        }) => {
            let error = Diagnostic::error(Code::UnexpectedToken, span(place), message, hint);
            return Some(error.with_fixability(Fixability::Medium));
        }
    };
    if text.contains("\r\n") {
        translation = translation.replace('\n', "\r\n");
    }
    let error = only_habit(checked).unwrap_or_else(|| {
        Diagnostic::error(
            Code::UnexpectedToken,
            span(evidence),
            "This is Haskell, not Synoema",
            "The fixes translate it. Here a signature reads `f : Int -> Int`, a conditional `? test -> yes : no`, and a list `[1 2]`.",
        )
    });
    Some(error.with_fixes(foreign::fixes(entry.id, entry.text(), &translation)))
}

/// Where one declaration has all the habits, naming them says more than naming the language.
fn only_habit(checked: &Checked) -> Option<Diagnostic> {
    let entry = checked.sources.entry();
    let errors: Vec<Diagnostic> = checked.errors().cloned().collect();
    let reading = sno_habits::read(&Failed {
        file: entry.id,
        text: entry.text(),
        is_snippet: false,
        errors: &errors,
        library: &library_arity,
    });
    match reading.rewrites.as_slice() {
        [only] if only.translation.is_some() => Some(only.error.clone()),
        _ => None,
    }
}

fn is_library(name: &str) -> bool {
    library_arity(name).is_some()
}

fn may_be_mixed(refusal: &Refusal) -> bool {
    match &refusal.cause {
        Refused::NotHaskell => true,
        Refused::UnknownName(name) => is_library(name),
        Refused::Unsupported => false,
    }
}

/// The plainest translation that checks, and whose numbers hold through a run.
fn confirmed(
    program: &sno_haskell::Program,
    text: &str,
    recheck: &mut Recheck,
    runner: Option<Runner>,
) -> Result<String, Refusal> {
    let refusal = |defined: Option<&str>, message: String, hint: &str| Refusal {
        span: defined
            .and_then(|name| program.place_of(name))
            .unwrap_or(program.evidence),
        message,
        hint: hint.to_owned(),
        cause: Refused::Unsupported,
    };
    let mut options = Options {
        keeps_strings: true,
        integers: Integers::Narrow,
    };
    // The last translation that outlasted its trial.
    let mut unfinished = None;
    loop {
        let translation = program.translate(options, &is_library)?;
        if unfinished.as_ref() == Some(&translation) {
            return Ok(translation);
        }
        let checked = recheck.check_apart(&translation);
        if let Some(error) = checked.errors().next() {
            if std::mem::take(&mut options.keeps_strings) {
                continue;
            }
            let message = format!(
                "The translation of this Haskell does not check, so there is no fix: {}",
                error.message
            );
            return Err(refusal(
                definition_at(error, &translation),
                message,
                "Write it in Synoema, where lists are finite and arguments are computed before a call.",
            ));
        }
        let ending = runner
            .filter(|_| checked.type_of("main").is_some())
            .map(|run| run(&checked, None));
        let has_outlasted = matches!(ending, Some(Ending::Unfinished));
        if has_outlasted && let Some(span) = program.unread_work() {
            let message = "Haskell never computes this, and a translation that does may not end";
            return Err(Refusal {
                span,
                ..refusal(
                    None,
                    message.to_owned(),
                    "Here a field or an element is computed even if nothing reads it. Leave it out.",
                )
            });
        }
        options.integers = match (ending.unwrap_or(Ending::Unfinished), options.integers) {
            (Ending::Unfinished, Integers::Narrow | Integers::Wide)
                if has_outlasted && program.may_wrap() =>
            {
                unfinished = Some(translation);
                Integers::Wrapping
            }
            (Ending::Finished, _) | (Ending::Unfinished, Integers::Wide | Integers::Wrapping) => {
                return Ok(translation);
            }
            (Ending::Unfinished, Integers::Narrow) => {
                unfinished = Some(translation);
                Integers::Wide
            }
            (Ending::Failed(Cause::Overflow, _), Integers::Narrow) => Integers::Wide,
            (Ending::Failed(Cause::Overflow, _), Integers::Wide) => Integers::Wrapping,
            (Ending::Failed(Cause::Raised, error), _)
                if is_own_failure(&error, &translation, text) =>
            {
                return Ok(translation);
            }
            (Ending::Failed(cause, error), _) => {
                let message = format!(
                    "This Haskell has no exact translation, whose run would stop with: {}",
                    error.message
                );
                let hint = match cause {
                    Cause::Overflow => {
                        "This does not wrap around here. Keep the number within 64 bits, or use a BigInt."
                    }
                    _ => {
                        "Test for that case first. If Haskell does not stop there, mind that here an argument, a field or an element is computed even if nothing reads it."
                    }
                };
                return Err(refusal(definition_at(&error, &translation), message, hint));
            }
        };
    }
}

/// Whether a run stopped at a call of `error` that the writer wrote.
fn is_own_failure(error: &Diagnostic, translation: &str, original: &str) -> bool {
    let call = error
        .span
        .and_then(|span| translation.get(span.start as usize..));
    let reason = call.and_then(|call| call.lines().next()?.split('"').nth(1));
    reason.is_some_and(|reason| original.contains(&format!("\"{reason}\"")))
}

/// The name of the definition that an error of a translation is in.
fn definition_at<'t>(error: &Diagnostic, translation: &'t str) -> Option<&'t str> {
    let above = translation.get(..error.span?.end as usize)?;
    let head = above
        .lines()
        .rfind(|line| line.starts_with(char::is_lowercase))?;
    head.split(' ').next()
}
