//! Checking other texts in place of the entry file, within a budget.

use sno_syntax::{Fix, Span};
use sno_types::{Checked, Leniency, Loader, Options, Session};

/// What all the further checks of one program may cost, counted in bytes of source and steps of
/// the solver. It is a few tens of milliseconds.
const BUDGET: usize = 1_000_000;
/// The cost of a check apart from those, which bounds their number.
const COST_OF_ANY: usize = 5_000;

pub(crate) struct Recheck<'l> {
    session: &'l mut Session,
    pub options: Options,
    loader: &'l mut dyn Loader,
    budget: usize,
}

impl<'l> Recheck<'l> {
    pub fn new(
        session: &'l mut Session,
        options: Options,
        loader: &'l mut dyn Loader,
    ) -> Recheck<'l> {
        Recheck {
            session,
            options,
            loader,
            budget: BUDGET,
        }
    }

    /// Lets `search` spend a budget of its own, as the check of a further round would.
    pub fn apart<T>(&mut self, search: impl FnOnce(&mut Self) -> T) -> T {
        let left = std::mem::replace(&mut self.budget, BUDGET);
        let found = search(self);
        self.budget = left;
        found
    }

    pub fn is_spent(&self) -> bool {
        self.budget == 0
    }

    /// `None` once the budget is spent.
    pub fn check(&mut self, text: &str) -> Option<Checked> {
        self.attempt(text, None)
    }

    /// One that the budget does not count, for a text that is checked once.
    pub fn check_apart(&mut self, text: &str) -> Checked {
        self.session.try_text(text, self.options, None, self.loader)
    }

    /// The same, with an entry for each test.
    pub fn check_with_tests(&mut self, text: &str) -> Checked {
        let options = Options {
            tests: true,
            ..self.options
        };
        self.session.try_text(text, options, None, self.loader)
    }

    pub fn check_leniently(&mut self, text: &str, leniency: Leniency) -> Option<Checked> {
        self.attempt(text, Some(leniency))
    }

    fn attempt(&mut self, text: &str, lenient: Option<Leniency>) -> Option<Checked> {
        if self.is_spent() {
            return None;
        }
        let checked = (self.session).try_text(text, self.options, lenient, self.loader);
        self.budget = self.budget.saturating_sub(checked.cost() + COST_OF_ANY);
        Some(checked)
    }
}

/// Edits that do not overlap, in order.
#[derive(Clone, Default)]
pub(crate) struct Edits(Vec<Fix>);

impl Edits {
    /// None may overlap another.
    pub fn in_order(mut fixes: Vec<Fix>) -> Edits {
        fixes.sort_by_key(|fix| fix.span);
        Edits(fixes)
    }

    /// These and `more`, or `None` if two would overlap or their order would matter.
    pub fn with(&self, more: &[Fix]) -> Option<Edits> {
        let mut all = [&self.0, more].concat();
        all.sort_by_key(|fix| fix.span);
        let is_apart = |a: &Fix, b: &Fix| {
            a.span.end < b.span.start
                || a.span.end == b.span.start && !a.span.is_empty() && !b.span.is_empty()
        };
        all.is_sorted_by(is_apart).then_some(Edits(all))
    }

    pub fn apply(&self, text: &str) -> String {
        let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
        for fix in &self.0 {
            result = result + &text[copied..fix.span.start as usize] + &fix.replacement;
            copied = fix.span.end as usize;
        }
        result + &text[copied..]
    }

    /// Where a span of the edited text came from. An end inside a replacement goes to that end of
    /// the text that was replaced.
    pub fn origin(&self, span: Span) -> Span {
        let back = |offset: u32, is_end: bool| {
            let mut growth = 0_i64;
            for fix in &self.0 {
                let start = i64::from(fix.span.start) + growth;
                let inside = i64::from(offset) - i64::from(is_end) - start;
                if inside < 0 {
                    break;
                }
                if inside < fix.replacement.len() as i64 {
                    return if is_end { fix.span.end } else { fix.span.start };
                }
                growth += fix.replacement.len() as i64 - fix.span.range().len() as i64;
            }
            (i64::from(offset) - growth) as u32
        };
        let start = back(span.start, false);
        Span::new(span.file, start, back(span.end, true).max(start))
    }

    /// The position among the edits of one that meets `span`, a span of the old text.
    pub fn touching(&self, span: Span) -> Option<usize> {
        self.0
            .iter()
            .position(|fix| fix.span.start <= span.end && span.start <= fix.span.end)
    }
}
