//! Finds fixes for a program that does not check: other languages' habits, and guesses at slips.
//!
//! Each fix is confirmed by a further check, so a search costs many times what the check did, and
//! only a caller that shows errors asks for one. This crate does no I/O, and reads no message: the
//! checker gives it the types that an error is about.

mod cascade;
mod foreign;
mod guess;
mod haskell;
mod lenient;
mod ordering;
mod recheck;
mod rewrite;
mod tree;
mod trial;

use std::panic::resume_unwind;

use sno_types::{Checked, Loader, Options, Session, Source};

pub use foreign::{Cause, Ending, Runner};
use recheck::Recheck;

/// Checks a text, and gives its errors the fixes that take further checks to find. A declaration
/// in another language gets one error that says so, in place of those that it causes.
pub fn check(
    session: &mut Session,
    entry: Source,
    options: impl Into<Options>,
    loader: &mut dyn Loader,
) -> Checked {
    check_with_runner(session, entry, options.into(), loader, None)
}

/// With a `runner`, a translation of Python or JavaScript is run before it is offered.
pub fn check_with_runner(
    session: &mut Session,
    entry: Source,
    options: Options,
    loader: &mut dyn Loader,
    runner: Option<Runner>,
) -> Checked {
    let mut checked = session.check(entry, options, loader);
    if !checked.is_valid() || rewrite::hides_main(&checked) {
        let mut recheck = Recheck::new(session, options, loader);
        let searched =
            sno_budget::catch_panic(|| rewrite::improve(&mut checked, &mut recheck, runner));
        // A fault in the search for fixes must not cost the writer the errors. Tests do see it.
        if let Err(panic) = searched
            && cfg!(debug_assertions)
        {
            resume_unwind(panic);
        }
    }
    checked
}
