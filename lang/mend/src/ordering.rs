//! Finds where a translation that checks would order Maybes, or Haskell's Eithers, otherwise than its
//! source. Ours put the value first.

use sno_syntax::{Code, Diagnostic, Span};

use crate::recheck::Recheck;

/// An error in `body`, the translation of `text`. The checker finds it, given types that have no order.
pub(crate) fn misordered(text: &str, body: &str, recheck: &mut Recheck) -> Option<Diagnostic> {
    let types = [
        ("Maybe a", "Just a | Nothing", body.contains("Nothing")),
        ("Result a e", "Ok a | Err e", text.contains("Left")),
    ];
    let is_ours =
        |ty: &str| !body.contains(&format!("{ty} =")) && !body.contains(&format!("Ord ({ty}"));
    // A type that may hold a function has no order, and needs an impl to be compared at all.
    let unordered = |(number, (ty, variants, _)): (usize, &(&str, &str, bool))| {
        format!("{ty} = {variants} | Probed_{number} (() -> ())\nimpl Eq ({ty})\n  eq _ _ = true\n")
    };
    let used = types
        .iter()
        .filter(|(ty, _, is_used)| *is_used && is_ours(ty));
    let prelude: String = used.enumerate().map(unordered).collect();
    if prelude.is_empty() {
        return None;
    }
    let mut check = |text: &str| recheck.apart(|recheck| recheck.check(text));
    let plain = check(body)?;
    let probed = check(&format!("{prelude}{body}"))?;
    let is_new = |found: &&Diagnostic| {
        let start = |error: &Diagnostic| error.span.map(|span| span.start as usize);
        found.code == Code::TypeError
            && !plain
                .errors()
                .any(|old| start(old).map(|at| at + prelude.len()) == start(found))
    };
    let span = probed.errors().find(is_new)?.span?;
    let [start, end] = [span.start, span.end].map(|at| at.saturating_sub(prelude.len() as u32));
    let message = "Here `Just` orders before `Nothing` and `Ok` before `Err`, and elsewhere after";
    let hint = "Order by a key, as in `sort_by (from_maybe 0)`, or write an `impl Ord (Maybe a)`.";
    let span = Span::new(span.file, start, end);
    Some(Diagnostic::error(Code::TypeError, span, message, hint))
}
