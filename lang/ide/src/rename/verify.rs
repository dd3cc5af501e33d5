//! Holds the renamed project against the present one, by its names and then by the checker.

use rustc_hash::FxHashSet;
use sno_syntax::{Code, Diagnostic};
use sno_toolchain::{Fixes, Program};

use super::{Refusal, Rename};
use crate::document::Place;
use crate::graph::DocId;
use crate::index::{Kind, Mention, Role};
use crate::resolve::{Declared, Resolver, Symbol};
use crate::snapshot::Snapshot;

impl Snapshot {
    pub(super) fn verify(
        &self,
        target: Declared,
        rename: &Rename,
        files: &[DocId],
    ) -> Result<(), Refusal> {
        let after = self.supposing(rename.files.iter().map(|file| (file.id, &*file.text)));
        let name = || rename.new_name.clone();
        for file in &rename.files {
            if after.document(file.id).index.shape != file.document.index.shape {
                let place = self.graph.place(file.id, file.edits[0].span);
                return Err(Refusal::ParsesDifferently {
                    name: name(),
                    place,
                });
            }
        }
        let resolvers = (Resolver::new(&self.graph), Resolver::new(&after.graph));
        for &file in files {
            if let Some(place) = self.first_captured(&after, &resolvers, file, rename) {
                return Err(Refusal::Captures {
                    name: name(),
                    place,
                });
            }
        }
        for &file in files {
            self.require_no_new_error(&after, file)?;
        }
        let can_restate = !matches!(rename.kind, Kind::Function | Kind::Value | Kind::Module);
        if can_restate && !rename.kind.is_local() {
            let restated = |snapshot: &Snapshot| {
                let program = snapshot.check(target.document, Fixes::NotSought);
                program.map(|it| it.restatements().len())
            };
            if restated(self) != restated(&after) {
                return Err(Refusal::Restates(name()));
            }
        }
        Ok(())
    }

    /// A name that would mean something else. Both texts have the same shape, so their mentions
    /// and declarations pair up in order.
    fn first_captured(
        &self,
        after: &Snapshot,
        (old, new): &(Resolver, Resolver),
        file: DocId,
        rename: &Rename,
    ) -> Option<Place> {
        let is_concerned = |snapshot: &Snapshot, mention: &Mention| {
            let name = snapshot.document(file).slice(mention.span);
            (name == rename.old_name || name == rename.new_name) && snapshot.counts(file, mention)
        };
        let concerned = |snapshot: &Snapshot, is_listed: bool| -> Vec<Mention> {
            let mut mentions = snapshot.document(file).index.mentions.clone();
            mentions
                .retain(|it| (it.role == Role::Listed) == is_listed && is_concerned(snapshot, it));
            mentions
        };
        let (then, now) = (concerned(self, false), concerned(after, false));
        let differs = |(then, now): &(&Mention, &Mention)| {
            old.meanings(file, then) != new.meanings(file, now)
        };
        let mut culprit = then.iter().zip(&now).find(differs).map(|(then, _)| then);
        if then.len() != now.len() {
            culprit = culprit.or(then.get(now.len())).or(then.last());
        }
        if let Some(mention) = culprit {
            return Some(self.graph.place(file, mention.span));
        }
        // A `use` or an `export` line may gain a name, but must list the same things as before.
        let listed = concerned(self, true);
        let then: FxHashSet<Symbol> = listed
            .iter()
            .flat_map(|it| old.meanings(file, it))
            .collect();
        let now = concerned(after, true);
        let now: FxHashSet<Symbol> = now.iter().flat_map(|it| new.meanings(file, it)).collect();
        let comes_along = |symbol: &Symbol| {
            now.iter().any(|whole| match whole {
                Symbol::Declared(whole) => {
                    new.parts(*whole).any(|it| Symbol::Declared(it) == *symbol)
                }
                _ => false,
            })
        };
        let is_kept = now.is_subset(&then) && then.difference(&now).all(comes_along);
        let first = listed.first().filter(|_| !is_kept)?;
        Some(self.graph.place(file, first.span))
    }

    /// The checker has the last word, on ambiguous names and duplicates above all.
    fn require_no_new_error(&self, after: &Snapshot, file: DocId) -> Result<(), Refusal> {
        let Some(renamed) = after.check(file, Fixes::NotSought) else {
            return Ok(());
        };
        let now = errors(&renamed);
        if now.is_empty() {
            return Ok(());
        }
        let present = self.check(file, Fixes::NotSought);
        let mut then: Vec<Code> = present.iter().flat_map(errors).map(|it| it.code).collect();
        for error in now {
            let Some(position) = then.iter().position(|code| *code == error.code) else {
                let file = self.document(file).name.clone();
                let report = Box::new(renamed.sources.report(error));
                return Err(Refusal::BringsError { file, report });
            };
            then.swap_remove(position);
        }
        Ok(())
    }
}

/// With those of its doctests.
fn errors(program: &Program) -> Vec<&Diagnostic> {
    let of_tests = program
        .tests
        .iter()
        .filter_map(|it| it.entry.as_ref().err());
    program.errors().chain(of_tests.flatten()).collect()
}
