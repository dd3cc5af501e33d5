//! Names with two meanings, neither of which is nearer.
//!
//! Declaring such names is fine, and only using one is an error. It is reported once in a file,
//! when the types of all its uses can say which meaning the fix should pick.

mod report;

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use sno_syntax::Span;
use sno_syntax::ast::{self, Ident, Name};

use crate::checker::Checker;
use crate::scope::{Meaning, Names, Namespace, ScopeId, Value};
use crate::typed::TypeId;
pub(crate) use report::names_declared;

/// The library's names that rank with an import's import. Its others give way to one, so that a
/// larger library breaks no program. Never add to this list.
const CORE_NAMES: &str = include_str!("core_names.txt");

/// One `use`, and the names that it brings.
pub(crate) struct Used<'a> {
    pub written: &'a ast::Use,
    pub module: ScopeId,
    pub brought: Names,
}

#[derive(Default)]
pub(crate) struct Ambiguities<'a> {
    uses: FxHashMap<ScopeId, Vec<Used<'a>>>,
    /// The names that a scope's `use` lines bring with several meanings.
    contested: FxHashSet<(ScopeId, Name)>,
    found: FxHashMap<(ScopeId, Namespace, Name), Ambiguity<'a>>,
    /// The modules that fixes have named after files.
    aliases: FxHashMap<String, ScopeId>,
}

struct Ambiguity<'a> {
    namespace: Namespace,
    name: Name,
    /// The file or module in which the meanings meet.
    scope: ScopeId,
    /// The likeliest first.
    candidates: Vec<Candidate<'a>>,
    /// Each use, with the type that its context gives it.
    mentions: Vec<(Span, TypeId)>,
}

struct Candidate<'a> {
    meaning: Meaning,
    via: Via<'a>,
}

enum Via<'a> {
    Use(&'a ast::Use, ScopeId),
    /// A file's scope, and the imports that lead to it.
    Imports(ScopeId, Vec<&'a ast::Import>),
    Library,
}

impl<'a> Ambiguities<'a> {
    /// `changed` are the names to which it gives a new meaning.
    pub fn add_use(&mut self, scope: ScopeId, used: Used<'a>, changed: Vec<Name>) {
        self.uses.entry(scope).or_default().push(used);
        (self.contested).extend(changed.into_iter().map(|name| (scope, name)));
    }
}

fn lists(written: &ast::Use, name: &str) -> bool {
    sno_budget::checkpoint();
    (written.names.iter().flatten()).any(|listed| listed.name == name)
}

impl<'a> Checker<'a> {
    /// Whether a name has two meanings here. If so, the error is seen to.
    pub fn is_ambiguous(&mut self, namespace: Namespace, name: &Ident) -> bool {
        self.ambiguous_use(namespace, name).is_some()
    }

    /// For a name with two meanings, a type that stands for whichever is meant.
    pub fn ambiguous_use(&mut self, namespace: Namespace, name: &Ident) -> Option<TypeId> {
        let is_possible =
            !self.ambiguities.contested.is_empty() || self.is_imported_twice(namespace, name);
        if !is_possible || self.is_installed(name.span) {
            return None;
        }
        let (scope, mut candidates) = self.candidates(namespace, name)?;
        let mut distinct = Vec::new();
        candidates.retain(|candidate| {
            let is_new = !distinct.contains(&candidate.meaning);
            distinct.push(candidate.meaning);
            is_new && candidate.meaning != Meaning::Value(Value::Unknown)
        });
        self.solver.spend(distinct.len() * distinct.len() / 8);
        if candidates.len() < 2 {
            return None;
        }
        self.errors += 1;
        let ty = self.fresh();
        let ambiguity = Ambiguity {
            namespace,
            name: name.name.clone(),
            scope,
            candidates,
            mentions: vec![(name.span, ty)],
        };
        // A doctest's errors are taken out as soon as it has been checked.
        if self.is_in_doctest {
            self.report_ambiguity(&ambiguity);
        } else {
            (self.ambiguities.found)
                .entry((scope, namespace, name.name.clone()))
                .and_modify(|earlier| earlier.mentions.push((name.span, ty)))
                .or_insert(ambiguity);
        }
        Some(ty)
    }

    pub fn report_ambiguous_names(&mut self) {
        let mut found: Vec<_> = self.ambiguities.found.drain().map(|(_, it)| it).collect();
        for ambiguity in &mut found {
            ambiguity.mentions.sort();
        }
        found.sort_by_key(|ambiguity| ambiguity.mentions[0]);
        for ambiguity in found.iter().take(sno_syntax::MAX_ERRORS) {
            self.report_ambiguity(ambiguity);
        }
    }

    /// Whether two imported files, or one and the library, declare a name.
    fn is_imported_twice(&self, namespace: Namespace, name: &Ident) -> bool {
        let count = self.scopes.imported.get(&name.name);
        count.is_some_and(|count| *count > 1 || self.in_library(namespace, &name.name).is_some())
    }

    fn in_library(&self, namespace: Namespace, name: &str) -> Option<Meaning> {
        self.scopes.library?.get(namespace, name)
    }

    /// The nearest meanings of a name, unless it plainly has one, and the scope where they meet.
    fn candidates(
        &mut self,
        namespace: Namespace,
        name: &Ident,
    ) -> Option<(ScopeId, Vec<Candidate<'a>>)> {
        sno_budget::checkpoint();
        let mut id = self.scope;
        loop {
            let scope = &self.scopes[id];
            if scope.own.get(namespace, &name.name).is_some() {
                return None;
            }
            if scope.used.get(namespace, &name.name).is_some() {
                let key = (id, name.name.clone());
                let is_contested = self.ambiguities.contested.contains(&key);
                return is_contested.then(|| (id, self.used_as(id, namespace, &name.name)));
            }
            match scope.within {
                Some((_, outer)) => id = outer,
                None => break,
            }
        }
        let is_contested = self.is_imported_twice(namespace, name);
        is_contested.then(|| (id, self.imported_as(namespace, name)))
    }

    /// A `use` that lists a name overrides the earlier ones that bring it without listing it.
    fn used_as(&mut self, scope: ScopeId, namespace: Namespace, name: &str) -> Vec<Candidate<'a>> {
        let uses = &self.ambiguities.uses[&scope];
        self.solver.spend(uses.len());
        let (mut listing, mut others) = (Vec::new(), Vec::new());
        for used in uses {
            let Some(meaning) = used.brought.get(namespace, name) else {
                continue;
            };
            let via = Via::Use(used.written, used.module);
            (self.solver).spend(used.written.names.as_ref().map_or(0, Vec::len) / 8);
            if lists(used.written, name) {
                others.clear();
                listing.push(Candidate { meaning, via });
            } else {
                others.push(Candidate { meaning, via });
            }
        }
        others.into_iter().chain(listing).rev().collect()
    }

    /// The files that a file imports itself come before all else. Those that they import in turn
    /// were never asked for, so they rank with the library's core. A file hides what it redefines.
    fn imported_as(&mut self, namespace: Namespace, name: &Ident) -> Vec<Candidate<'a>> {
        let sources = self.sources;
        let start = sources.position(name.span.file).unwrap_or_default();
        // For each file: the one through which it was reached, and by which import.
        let mut routes: FxHashMap<usize, (usize, &'a ast::Import)> = FxHashMap::default();
        let (mut pending, mut found) = (VecDeque::from([start]), Vec::new());
        while let Some(importer) = pending.pop_front() {
            sno_budget::checkpoint();
            self.solver.spend(sources.imports(importer).count() / 8);
            for (file, import) in sources.imports(importer).rev() {
                if import.alias.is_some() || routes.contains_key(&file) {
                    continue;
                }
                routes.insert(file, (importer, import));
                let scope = self.file_scopes[file];
                let Some(meaning) = self.scopes[scope].shown().get(namespace, &name.name) else {
                    if !self.has_export_line(file) {
                        pending.push_back(file);
                    }
                    continue;
                };
                let back = std::iter::successors(routes.get(&file), |(from, _)| routes.get(from));
                let mut route: Vec<_> = back.map(|(_, import)| *import).collect();
                self.solver.spend(route.len());
                route.reverse();
                let via = Via::Imports(scope, route);
                found.push(Candidate { meaning, via });
            }
            if importer == start && !found.is_empty() {
                return found;
            }
        }
        if let Some(meaning) = self.in_library(namespace, &name.name)
            && CORE_NAMES.split_whitespace().any(|core| name.name == core)
        {
            // A stranger's function is likely a slip, but its type is likely what the import gives.
            let position = match namespace {
                Namespace::Value => 0,
                _ => found.len(),
            };
            let via = Via::Library;
            found.insert(position, Candidate { meaning, via });
        }
        found
    }
}
