//! Holds the renamed project against the present one, by its names and then by the checker.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use sno_syntax::{Code, Diagnostic};
use sno_toolchain::{Fixes, Program};

use super::{Refusal, Rename};
use crate::document::Place;
use crate::graph::DocId;
use crate::index::{Kind, Mention, Namespace, Role};
use crate::library::library;
use crate::resolve::{Declared, Resolver, Symbol};
use crate::snapshot::Snapshot;

/// A name that would mean something else.
struct Change {
    place: Place,
    then: Vec<Symbol>,
    now: Vec<Symbol>,
}

impl Snapshot {
    /// Gives the places where the new name is undefined now, and would mean the target.
    pub(super) fn verify(
        &self,
        target: Declared,
        rename: &Rename,
        files: &[DocId],
    ) -> Result<Vec<Place>, Refusal> {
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
        let mut adopted = Vec::new();
        for &file in files {
            let mut changed = self.changed_meanings(&after, &resolvers, file, rename);
            if !rename.kind.is_local() && self.sees_all_spelt(file, &rename.new_name) {
                // A rename that was begun by hand has left such names, and this one ends it.
                let is_adopted = |it: &mut Change| {
                    it.then.is_empty()
                        && it.now == [Symbol::Declared(target)]
                        && it.place.text() == rename.new_name
                };
                adopted.extend(changed.extract_if(.., is_adopted).map(|it| it.place));
            }
            let first = changed.into_iter().next().map(|it| it.place);
            let captured = first.or_else(|| self.changed_list(&after, &resolvers, file, rename));
            if let Some(place) = captured {
                return Err(Refusal::Captures {
                    name: name(),
                    place,
                });
            }
        }
        for file in self.worth_checking(files, &rename.new_name) {
            self.require_no_new_error(&after, file, &rename.old_name)?;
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
        Ok(adopted)
    }

    /// A check covers a file's imports, apart from their tests. Only a name that is taken somewhere
    /// can become ambiguous there, so for any other the outermost files will do.
    fn worth_checking(&self, files: &[DocId], new_name: &str) -> Vec<DocId> {
        let in_library = |namespace| library().public.get(namespace, new_name).is_some();
        let is_spelt_in = |file| self.mentions_spelt(file, new_name).next().is_some();
        if files.len() == 1
            || Namespace::ALL.into_iter().any(in_library)
            || self.graph.files().any(is_spelt_in)
        {
            return files.to_vec();
        }
        let mut outermost = files.to_vec();
        outermost.sort_by_cached_key(|file| Reverse(self.graph.reached_from(*file).len()));
        let mut covered = FxHashSet::default();
        outermost.retain(|file| {
            let is_new = !covered.contains(file);
            if is_new {
                covered.extend(self.graph.reached_from(*file));
            }
            is_new
        });
        outermost
    }

    /// Whether no failed import and no syntax error can hide a definition of the name from a file.
    fn sees_all_spelt(&self, file: DocId, name: &str) -> bool {
        self.graph.reached_from(file).into_iter().all(|reached| {
            let mut mentions = self.mentions_spelt(reached, name);
            self.graph.node(reached).imports.iter().all(Option::is_some)
                && mentions.all(|it| it.role != Role::Unparsed)
        })
    }

    /// The mentions of either name: those on `use` and `export` lines, or else all others.
    fn concerned(&self, file: DocId, rename: &Rename, is_listed: bool) -> Vec<&Mention> {
        let document = self.document(file);
        let is_concerned = |mention: &&Mention| {
            let name = document.slice(mention.span);
            (mention.role == Role::Listed) == is_listed
                && (name == rename.old_name || name == rename.new_name)
                && self.counts(file, mention)
        };
        document
            .index
            .mentions
            .iter()
            .filter(is_concerned)
            .collect()
    }

    /// Both texts have the same shape, so their mentions and declarations pair up in order.
    fn changed_meanings(
        &self,
        after: &Snapshot,
        (old, new): &(Resolver, Resolver),
        file: DocId,
        rename: &Rename,
    ) -> Vec<Change> {
        let then = self.concerned(file, rename, false);
        let now = after.concerned(file, rename, false);
        let pairs = then.iter().zip(&now).map(|(then, now)| Change {
            place: self.graph.place(file, then.span),
            then: old.meanings(file, then),
            now: new.meanings(file, now),
        });
        let mut changes: Vec<Change> = pairs.filter(|it| it.then != it.now).collect();
        if then.len() != now.len()
            && let Some(unpaired) = then.get(now.len()).or(then.last())
        {
            changes.push(Change {
                place: self.graph.place(file, unpaired.span),
                then: old.meanings(file, unpaired),
                now: Vec::new(),
            });
        }
        changes
    }

    /// A `use` or an `export` line may gain a name, but must list the same things as before.
    fn changed_list(
        &self,
        after: &Snapshot,
        (old, new): &(Resolver, Resolver),
        file: DocId,
        rename: &Rename,
    ) -> Option<Place> {
        let listed = self.concerned(file, rename, true);
        let then: FxHashSet<Symbol> = listed
            .iter()
            .flat_map(|it| old.meanings(file, it))
            .collect();
        let now = after.concerned(file, rename, true);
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
    fn require_no_new_error(
        &self,
        after: &Snapshot,
        file: DocId,
        old_name: &str,
    ) -> Result<(), Refusal> {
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
            // A use of a name that is not exported is no reference, and is then just undefined.
            let mut sources = renamed.sources.files().map(|(_, source)| source);
            let is_at_old_name = sources.any(|source| {
                let span = error.span.filter(|span| span.file == source.id);
                span.is_some_and(|span| source.slice(span).ends_with(old_name))
            });
            let position = |wanted: Code| then.iter().position(|code| *code == wanted);
            let mut former = position(error.code);
            if is_at_old_name {
                former = former.or(position(Code::HiddenName));
            }
            let Some(position) = former else {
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
