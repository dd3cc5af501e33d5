//! Takes back the guess that `${n:x}` is a cons, made while `x` had no type, where that cannot check.
//!
//! Only errors in the code of the same file do so, and so a file means the same to every importer,
//! with its tests or without. A guess that fails elsewhere gets an error that says what to write.

use sno_syntax::{Code, Diagnostic, Span};

use crate::checker::Checker;

/// How many names are reconsidered, since each costs a check of the program.
const MAX_NAMES: usize = 24;

#[derive(Clone, Copy)]
pub(crate) struct Guess {
    /// Where the name is bound. All guesses about one name stand or fall together.
    pub binder: Span,
    pub colon: Span,
    pub format: Span,
}

/// Checks the program with these binders as no lists. A trial is strict and leaves the tests out.
type Check<'c, 'a> = &'c dyn Fn(&[Span], bool) -> Checker<'a>;

/// The check that counts.
pub(crate) fn settle<'a>(check: Check<'_, 'a>) -> Checker<'a> {
    let mut checker = check(&[], false);
    if checker.errors == 0 || checker.guesses.is_empty() || checker.is_full() {
        return checker;
    }
    let mut doubted = binders(&checker.guesses);
    let mut no_lists = Vec::new();
    for &position in &checker.sources.order {
        let file = checker.sources.id(position);
        let own: Vec<Span> = doubted.extract_if(.., |it| it.file == file).collect();
        let is_own = |found: &&Diagnostic| {
            found.is_error() && found.span.is_some_and(|span| span.file == file)
        };
        let errors = |tried: &[Span]| check(tried, true).diagnostics.iter().filter(is_own).count();
        no_lists = with_fewest_errors(&no_lists, &own, errors);
    }
    if !no_lists.is_empty() {
        checker = check(&no_lists, false);
    }
    if checker.errors > 0 {
        report_wrong_guesses(&mut checker, check);
    }
    checker
}

fn binders(guesses: &[Guess]) -> Vec<Span> {
    let mut binders = Vec::new();
    for guess in guesses {
        if binders.len() < MAX_NAMES && !binders.contains(&guess.binder) {
            binders.push(guess.binder);
        }
    }
    binders
}

/// Adds to `settled` those of `doubted` that cause errors as lists. One error may have several
/// such causes, so this starts from all of them, and gives back each that can be a list.
fn with_fewest_errors(
    settled: &[Span],
    doubted: &[Span],
    errors: impl Fn(&[Span]) -> usize,
) -> Vec<Span> {
    let before = if doubted.is_empty() {
        0
    } else {
        errors(settled)
    };
    if before == 0 {
        return settled.to_vec();
    }
    let mut best = [settled, doubted].concat();
    let mut fewest = errors(&best);
    for binder in doubted {
        let without: Vec<Span> = best.iter().copied().filter(|it| it != binder).collect();
        let count = errors(&without);
        if count <= fewest {
            (best, fewest) = (without, count);
        }
    }
    if fewest < before {
        best
    } else {
        settled.to_vec()
    }
}

fn report_wrong_guesses<'a>(checker: &mut Checker<'a>, check: Check<'_, 'a>) {
    let settled = checker.no_lists.clone();
    let mut doubted = binders(&checker.guesses);
    doubted.retain(|binder| !settled.contains(binder) && !checker.is_installed(*binder));
    let wrong = with_fewest_errors(&settled, &doubted, |tried| check(tried, false).errors);
    if wrong == settled {
        return;
    }
    for guess in check(&wrong, false).guesses {
        if wrong[settled.len()..].contains(&guess.binder) {
            let error = read_as_cons(guess, checker.text(guess.format));
            checker.report(error);
        }
    }
}

fn read_as_cons(guess: Guess, name: &str) -> Diagnostic {
    let span = guess.colon.to(guess.format);
    let message = format!("`:{name}` was read as a cons onto `{name}`, which is used as no list");
    // Text takes no sign, and is shown the same without its format.
    let meant = if name == "s" {
        String::new()
    } else {
        format!(":-{name}")
    };
    let hint = format!(
        "`{name}` is also a name here. For the format, write `${{value{meant}}}` in place of `${{value:{name}}}`."
    );
    Diagnostic::error(Code::TypeMismatch, span, message, hint).with_fix(span, meant)
}
