//! Tries guesses at what the writer meant, and offers one only if the check then agrees.

use sno_habits::Dialect;
use sno_syntax::{Code, Diagnostic, Fix, Fixability, Span, Stage};

use crate::guess::{self, Guess, Proof, Types};
use crate::lenient;
use crate::recheck::{Edits, Recheck};
use crate::tree::Tree;
use sno_types::{Checked, Mode, Shape};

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
}

/// The errors and warnings of a check, with the fixes that hold up in place of any that they had.
pub(crate) fn suggest(
    checked: &Checked,
    dialect: Dialect,
    recheck: &mut Recheck,
) -> Vec<Diagnostic> {
    use Code::*;
    let file = checked.sources.entry().id;
    let mut diagnostics = checked.diagnostics.clone();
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
    let tree = Tree::new(checked, is_snippet, dialect);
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
    };
    let taken: Vec<Fix> = diagnostics
        .iter()
        .filter(|error| error.code.stage() == Stage::Text)
        .flat_map(|error| error.fixes.clone())
        .collect();
    for error in diagnostics.iter_mut().filter(|error| is_open(error)) {
        let types = Types(checked.conflict(error));
        trial.mend(error, types, &taken);
    }
    diagnostics
}

impl Trial<'_, '_> {
    /// `taken` are the fixes of syntax errors, which no other may overlap.
    fn mend(&mut self, error: &mut Diagnostic, types: Types, taken: &[Fix]) {
        let Some(span) = error.span else { return };
        let own = std::mem::take(&mut error.fixes);
        error.fixability = error.code.fixability();
        if !self.left.contains(&(error.code, error.span)) {
            // Its own hint could contradict that fix.
            error.hint = "This follows from an earlier error, whose fix mends it too.".to_owned();
            return;
        }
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
                    guesses.map(|guess| vec![guess]).collect()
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
            let checked = self.recheck.check_leniently(self.tree.text, exempt);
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
