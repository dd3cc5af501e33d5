//! Finds the values that a match leaves out, and the arms that it can never reach.

mod search;

use sno_syntax::{Code, Diagnostic, Span};

use crate::checker::Checker;
use crate::typed::Arm;
pub(crate) use search::matches_all;
use search::{Coverage, Missing, search};

/// How many missing cases a warning lists.
const MAX_LISTED: usize = 6;

#[derive(Clone, Copy)]
pub(crate) enum Matching<'a> {
    Equations(&'a str),
    Case,
    Lambda,
    Binding,
}

impl Checker<'_> {
    /// Warns of missing cases and unreachable arms, and says whether every value is matched.
    /// `heads` gives the place of each arm.
    pub fn check_coverage(
        &mut self,
        arms: &[Arm],
        matching: Matching,
        span: Span,
        heads: impl FnOnce() -> Vec<Span>,
    ) -> bool {
        match arms {
            [] => return false,
            [only] if only.guard.is_none() && only.patterns.iter().all(matches_all) => return true,
            _ => {}
        }
        let (coverage, steps) = search(&self.program, arms);
        self.solver.spend(steps / 4);
        let Some(Coverage {
            missing,
            is_reached,
        }) = coverage
        else {
            return false;
        };
        if is_reached.contains(&false) {
            for (head, _) in heads()
                .into_iter()
                .zip(is_reached)
                .filter(|(_, is_reached)| !is_reached)
            {
                self.warn_unreachable(head, matching);
            }
        }
        if !missing.is_empty() {
            let has_guard = arms.iter().any(|arm| arm.guard.is_some());
            self.warn_missing(&missing, matching, span, has_guard);
        }
        missing.is_empty()
    }

    fn warn_unreachable(&mut self, head: Span, matching: Matching) {
        let what = if matches!(matching, Matching::Equations(_)) {
            "equation"
        } else {
            "arm"
        };
        let written = self.excerpt(head);
        let (message, hint) = match matching {
            Matching::Equations(name) if name == written => (
                format!("`{name}` is defined twice, and this one can never be reached"),
                format!(
                    "A top-level value never changes, so the first `{name}` is used. Give this one a new name, or remove one."
                ),
            ),
            _ => (
                format!("The {what} `{written}` can never be reached"),
                format!(
                    "Those above it match everything that `{written}` does. Move it above the more general {what}, or remove it."
                ),
            ),
        };
        self.report(Diagnostic::warning(
            Code::UnreachableEquation,
            head,
            message,
            hint,
        ));
    }

    fn warn_missing(
        &mut self,
        missing: &[Missing],
        matching: Matching,
        span: Span,
        has_guard: bool,
    ) {
        let write = |case: &Missing| {
            case.iter()
                .rev()
                .take(20)
                .map(String::as_str)
                .collect::<Vec<_>>()
                .join(" ")
        };
        let cases: Vec<String> = missing.iter().take(MAX_LISTED).map(write).collect();
        let (first, more) = (
            &cases[0],
            if missing.len() > MAX_LISTED {
                " and more"
            } else {
                ""
            },
        );
        let (subject, hint) = match matching {
            Matching::Equations(name) => (
                format!("The equations of `{name}` miss"),
                format!("Add an equation such as `{name} {first} = ...`."),
            ),
            Matching::Case if has_guard => (
                "This case misses".to_owned(),
                format!(
                    "A guard may fail, so its arm covers nothing. Add an arm such as `{first} -> ...`, with no `when`."
                ),
            ),
            Matching::Case => (
                "This case misses".to_owned(),
                format!("Add an arm such as `{first} -> ...`."),
            ),
            Matching::Lambda | Matching::Binding => (
                "This pattern misses".to_owned(),
                format!(
                    "A value such as `{first}` would stop the program. Use `case` with an arm for it."
                ),
            ),
        };
        self.report(Diagnostic::warning(
            Code::NonExhaustive,
            span,
            format!("{subject}: {}{more}", cases.join(", ")),
            hint,
        ));
    }
}
