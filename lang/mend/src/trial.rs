//! Tries guesses at what the writer meant, and offers one only if the check then agrees.

use sno_syntax::{Code, Diagnostic, Fix, Fixability, Span, Stage};

use crate::cascade;
use crate::guess::{self, Guess, Proof, Types, quotes};
use crate::lenient;
use crate::recheck::{Edits, Recheck};
use crate::tree::Tree;
use sno_types::{Checked, Leniency, Mode, Shape};

/// How many guesses of one kind are tried for an error, so that it leaves budget for the others.
const MAX_GUESSES: usize = 30;

/// The code and the place of each error.
type Errors = Vec<(Code, Option<Span>)>;

struct Trial<'a, 'l> {
    tree: &'a Tree<'a>,
    recheck: &'a mut Recheck<'l>,
    /// The fixes offered so far. Each further one is tried on top of them.
    accepted: Edits,
    /// The errors that those leave, at their places in the writer's text.
    left: Errors,
    /// What lenient checks found, without and with the literals that are a binding's whole value.
    lenient: [Option<Vec<Fix>>; 2],
    /// The literals that a lenient check found in the wrong quotes.
    misquoted: Option<Vec<Fix>>,
}

/// The errors and warnings of a check, with the fixes that hold up in place of any that they had.
pub(crate) fn suggest(checked: &Checked, recheck: &mut Recheck) -> Vec<Diagnostic> {
    use Code::*;
    let file = checked.sources.entry().id;
    let mut diagnostics = checked.diagnostics.clone();
    cascade::drop_lost_names(&mut diagnostics, checked);
    let is_open = |error: &Diagnostic| {
        let is_typed = matches!(
            error.code,
            UnboundVariable
                | UnboundType
                | TypeMismatch
                | InfiniteType
                | ArityMismatch
                | PatternMismatch
                | TypeError
        );
        is_typed && error.is_error() && error.span.is_some_and(|span| span.file == file)
    };
    if !diagnostics.iter().any(is_open) {
        return diagnostics;
    }
    let is_snippet = recheck.options.mode == Mode::Snippet;
    let tree = Tree::new(checked, is_snippet);
    let left = diagnostics
        .iter()
        .filter(|found| found.is_error())
        .map(|error| (error.code, error.span))
        .collect();
    let mut trial = Trial {
        tree: &tree,
        recheck,
        accepted: Edits::default(),
        left,
        lenient: [None, None],
        misquoted: None,
    };
    let taken: Vec<Fix> = diagnostics
        .iter()
        .filter(|error| error.code.stage() == Stage::Text)
        .flat_map(|error| error.fixes.clone())
        .collect();
    diagnostics.retain_mut(|error| {
        if !is_open(error) {
            return true;
        }
        // The fix of an earlier error mends this one too, so it is no mistake of its own.
        if !trial.left.contains(&(error.code, error.span)) {
            return false;
        }
        let types = Types(checked.conflict(error));
        trial.mend(error, types, &taken);
        true
    });
    cascade::drop_in_callers(&mut diagnostics, checked, recheck);
    cascade::drop_repeats_in_lists(&mut diagnostics, &tree, checked);
    // An error may have moved to its literal.
    diagnostics.sort_by_key(|it| (!it.is_error(), it.span.map(|span| (span.file, span.start))));
    diagnostics
}

impl Trial<'_, '_> {
    /// `taken` are the fixes of syntax errors, which no other may overlap.
    fn mend(&mut self, error: &mut Diagnostic, types: Types, taken: &[Fix]) {
        let Some(span) = error.span else { return };
        let own = std::mem::take(&mut error.fixes);
        error.fixability = error.code.fixability();
        let tree = self.tree;
        let is_name = matches!(error.code, Code::UnboundVariable | Code::UnboundType);
        let mut found = None;
        for stage in 0..if is_name { 1 } else { 5 } {
            let rivals = match stage {
                0 if is_name => guess::for_name(tree, error, &own),
                0 => {
                    let own =
                        Guess::new(own.clone(), "").proved_by(guess::proof_of_own(tree, &own));
                    let guesses = guess::namesake_type(tree, types, span.file)
                        .into_iter()
                        .chain([own]);
                    let mut all = quotes::guesses(tree, span, self.quote_fixes(types));
                    all.extend(guesses.map(|guess| vec![guess]));
                    all
                }
                1 | 3 => {
                    guess::numbers::lenient(tree, span, &self.lenient_fixes(stage == 3, types))
                }
                2 => guess::for_types(tree, types, span),
                _ if self.recheck.is_spent() => break,
                _ => guess::far_from(tree, types, span),
            };
            found = rivals
                .into_iter()
                .filter(|rivals| rivals.iter().any(|guess| !guess.fixes.is_empty()))
                .take(MAX_GUESSES)
                .find_map(|rivals| self.only_one(rivals, error, taken));
            if found.is_some() {
                break;
            }
        }
        let Some((guess, accepted, left)) = found else {
            if types.may_be_misquoted() {
                self.blame_long_string(error, span, taken);
            }
            return;
        };
        (self.accepted, self.left) = (accepted, left);
        if !guess.hint.is_empty() {
            error.hint = guess.hint;
        }
        if let Some(name) = guess.name {
            error.did_you_mean = Some(name).filter(|name| !name.is_empty());
        }
        (error.fixes, error.fixability) = (guess.fixes, error.fixability.min(Fixability::Easy));
        if guess.is_about_quotes {
            quotes::blame_literal(error);
        }
        if guess.is_at_fault {
            error.span = error.fixes.first().map(|fix| fix.span);
        }
    }

    /// Moves the error to a String that stands where only a Char would do. It has no fix.
    fn blame_long_string(&mut self, error: &mut Diagnostic, span: Span, taken: &[Fix]) {
        let mut stand_ins = quotes::stand_ins(self.tree, span).into_iter();
        if let Some((guess, ..)) = stand_ins.find_map(|rivals| self.only_one(rivals, error, taken))
        {
            (error.hint, error.fixes) = (guess.hint, guess.fixes);
            quotes::blame_literal(error);
            error.fixes.clear();
        }
    }

    fn quote_fixes(&mut self, types: Types) -> Vec<Fix> {
        if !types.may_be_misquoted() {
            return Vec::new();
        }
        let found = self.misquoted.get_or_insert_with(|| {
            let checked = self
                .recheck
                .check_leniently(self.tree.text, Leniency::Quotes);
            checked.as_ref().map(quotes::fixes).unwrap_or_default()
        });
        let is_open = |fix: &&Fix| self.accepted.touching(fix.span).is_none();
        found.iter().filter(is_open).cloned().collect()
    }

    fn lenient_fixes(&mut self, with_bindings: bool, types: Types) -> Vec<Fix> {
        let is_numeric = types.hold(&Shape::Float) || types.is_infinite();
        let slot = &mut self.lenient[usize::from(with_bindings)];
        if slot.is_none() && is_numeric {
            let exempt = if with_bindings {
                Vec::new()
            } else {
                self.tree.bound_literals.clone()
            };
            let checked = self
                .recheck
                .check_leniently(self.tree.text, Leniency::Numbers { exempt });
            *slot = Some(checked.as_ref().map(lenient::fixes).unwrap_or_default());
        }
        let is_wanted = |fix: &&Fix| is_numeric && self.accepted.touching(fix.span).is_none();
        slot.iter().flatten().filter(is_wanted).cloned().collect()
    }

    /// The one of `rivals` that holds up. If two do, neither is plainly meant.
    fn only_one(
        &mut self,
        rivals: Vec<Guess>,
        error: &Diagnostic,
        taken: &[Fix],
    ) -> Option<(Guess, Edits, Errors)> {
        let mut winner = None;
        for guess in rivals.into_iter().filter(|guess| !guess.fixes.is_empty()) {
            let Some(edits) = self
                .accepted
                .with(&guess.fixes)
                .filter(|edits| taken.iter().all(|fix| edits.touching(fix.span).is_none()))
            else {
                continue;
            };
            let left = match self.errors_after(&edits) {
                Some(left) => left,
                // The checker's own fixes, which have no hint here, are plain enough to go untried.
                None if guess.proof == Proof::None || guess.hint.is_empty() => self.left.clone(),
                None => return None,
            };
            if self.holds(&guess, error, &left) && winner.replace((guess, edits, left)).is_some() {
                return None;
            }
        }
        winner
    }

    fn errors_after(&mut self, edits: &Edits) -> Option<Errors> {
        let checked = self.recheck.check(&edits.apply(self.tree.text))?;
        // A guess that leaves `main` a function has only hidden an argument.
        if checked.is_valid() && checked.type_of("main").is_some_and(|ty| ty.contains("->")) {
            return Some(self.left.clone());
        }
        let entry = checked.sources.entry().id;
        let origin = |span: Span| {
            if span.file == entry {
                edits.origin(span)
            } else {
                span
            }
        };
        Some(
            checked
                .errors()
                .map(|error| (error.code, error.span.map(origin)))
                .collect(),
        )
    }

    fn holds(&self, guess: &Guess, error: &Diagnostic, left: &[(Code, Option<Span>)]) -> bool {
        let meets = |a: Span, b: Span| a.file == b.file && a.start < b.end && b.start < a.end;
        let is_new =
            |found: &&(Code, Option<Span>)| !self.left.contains(found) || found.1 == error.span;
        let mut new = left.iter().filter(is_new);
        match guess.proof {
            Proof::None => true,
            // A name that was unknown hid the errors around it.
            Proof::Local => !new.any(|(code, span)| {
                code.stage() == Stage::Text
                    || span.zip(error.span).is_some_and(|(a, b)| meets(a, b))
            }),
            // A full list may have been cut, and then the next error moves up into it.
            Proof::Whole if self.left.len() >= sno_syntax::MAX_ERRORS => {
                new.all(|found| found.1 > self.left.iter().map(|old| old.1).max().flatten())
            }
            Proof::Whole => {
                left.len() < self.left.len()
                    && !new.any(|(code, span)| code.stage() == Stage::Text || *span == error.span)
            }
        }
    }
}
