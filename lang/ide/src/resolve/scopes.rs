//! Which declaration a name means in a scope: the file's own, then `use`, imports and the library.

use std::collections::VecDeque;

use super::{Declared, PRELUDE, Resolver};
use crate::graph::DocId;
use crate::index::{Index, Members, Names, Namespace, ScopeId, Use};
use crate::library::library;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Module {
    Scope(DocId, ScopeId),
    Prelude,
}

impl Resolver<'_> {
    fn index(&self, document: DocId) -> &Index {
        &self.graph.document(document).index
    }

    pub fn find(
        &self,
        document: DocId,
        from: ScopeId,
        namespace: Namespace,
        name: &str,
    ) -> Option<Declared> {
        if document.is_in_library() {
            return library().all.get(namespace, name);
        }
        let near = self.index(document).enclosing(from).find_map(|scope| {
            let own = self.own(document, scope, namespace, name);
            own.or_else(|| self.used(document, scope, namespace, name))
        });
        near.or_else(|| self.imported(document, namespace, name))
            .or_else(|| library().public.get(namespace, name))
    }

    pub fn module(&self, document: DocId, from: ScopeId, name: &str) -> Option<Module> {
        match self.find(document, from, Namespace::Module, name) {
            Some(declared) => self.members_of(declared),
            None => (name == PRELUDE).then_some(Module::Prelude),
        }
    }

    pub fn members_of(&self, module: Declared) -> Option<Module> {
        Some(
            match self.graph.declaration(module).details.as_ref()?.members? {
                Members::Scope(scope) => Module::Scope(module.document, scope),
                Members::Import(line) => {
                    let target = self.graph.node(module.document).imports.get(line);
                    Module::Scope((*target?)?, ScopeId::FILE)
                }
            },
        )
    }

    /// What can be named from outside.
    pub fn shown(&self, module: Module, namespace: Namespace, name: &str) -> Option<Declared> {
        match module {
            Module::Prelude => library().public.get(namespace, name),
            Module::Scope(document, ScopeId::FILE) if self.index(document).exports.is_some() => {
                self.prepare(document);
                self.exported.borrow().get(&document)?.get(namespace, name)
            }
            Module::Scope(document, scope) => self.own(document, scope, namespace, name),
        }
    }

    /// All of that, in no particular order.
    pub fn all_shown(&self, module: Module) -> Vec<Declared> {
        match module {
            Module::Prelude => library().public.meanings().collect(),
            Module::Scope(document, ScopeId::FILE) if self.index(document).exports.is_some() => {
                self.prepare(document);
                let exported = self.exported.borrow();
                exported
                    .get(&document)
                    .into_iter()
                    .flat_map(Names::meanings)
                    .collect()
            }
            Module::Scope(document, scope) => {
                let own = self.index(document).scope(scope).own.meanings();
                let own = own.map(|id| Declared { document, id });
                own.filter(|it| self.is_real(*it)).collect()
            }
        }
    }

    /// All that the `use` lines of one scope bring, in no particular order.
    pub fn all_used(&self, document: DocId, scope: ScopeId) -> Vec<Declared> {
        self.prepare(document);
        let used = self.used.borrow();
        let names = used.get(&(document, scope));
        names.into_iter().flat_map(Names::meanings).collect()
    }

    fn own(
        &self,
        document: DocId,
        scope: ScopeId,
        namespace: Namespace,
        name: &str,
    ) -> Option<Declared> {
        let id = self.index(document).scope(scope).own.get(namespace, name)?;
        let declared = Declared { document, id };
        self.is_real(declared).then_some(declared)
    }

    /// What the scope's `use` lines bring, or for the file, an `import ... as`.
    fn used(
        &self,
        document: DocId,
        scope: ScopeId,
        namespace: Namespace,
        name: &str,
    ) -> Option<Declared> {
        let index = self.index(document);
        if !index.uses.is_empty() {
            self.prepare(document);
            let used = self.used.borrow();
            if let Some(found) = used
                .get(&(document, scope))
                .and_then(|it| it.get(namespace, name))
            {
                return Some(found);
            }
        }
        let id = index.aliases.get(namespace, name)?;
        (scope == ScopeId::FILE).then_some(Declared { document, id })
    }

    fn imported(&self, document: DocId, namespace: Namespace, name: &str) -> Option<Declared> {
        if name == "main" || !self.is_declared_anywhere(namespace, name) {
            return None;
        }
        let key = (document, namespace, name.into());
        if let Some(known) = self.imported.borrow().get(&key) {
            return *known;
        }
        let shown = |file| self.shown(Module::Scope(file, ScopeId::FILE), namespace, name);
        let found = self.visible_files(document).find_map(shown);
        self.imported.borrow_mut().insert(key, found);
        found
    }

    /// It spares the library's names a walk over the imports of every file that uses one.
    fn is_declared_anywhere(&self, namespace: Namespace, name: &str) -> bool {
        let declares = |file: DocId| {
            let index = self.index(file);
            let mut tables = index
                .scopes
                .iter()
                .map(|it| &it.own)
                .chain([&index.aliases]);
            tables.any(|names| names.get(namespace, name).is_some())
        };
        let mut known = self.is_declared.borrow_mut();
        let entry = known.entry((namespace, name.into()));
        *entry.or_insert_with(|| self.graph.files().any(declares))
    }

    /// The files whose names one can write: its imports from the last, and then what they import.
    pub fn visible_files(&self, start: DocId) -> impl Iterator<Item = DocId> {
        let mut is_seen = vec![false; self.graph.count()];
        is_seen[start.0 as usize] = true;
        let mut pending = VecDeque::from([start]);
        let breadth_first = std::iter::from_fn(move || {
            sno_budget::checkpoint();
            let file = pending.pop_front()?;
            let (index, targets) = (self.index(file), &self.graph.node(file).imports);
            if file == start || index.exports.is_none() {
                for (import, target) in index.imports.iter().zip(targets).rev() {
                    if let (None, Some(target)) = (&import.alias, target)
                        && !std::mem::replace(&mut is_seen[target.0 as usize], true)
                    {
                        pending.push_back(*target);
                    }
                }
            }
            Some(file)
        });
        breadth_first.skip(1)
    }

    /// What an `export` of a name lists: the file's own, or else what it is brought.
    pub(super) fn exportable(&self, document: DocId, name: &str) -> Vec<Declared> {
        let own = |namespace| self.own(document, ScopeId::FILE, namespace, name);
        let own: Vec<Declared> = Namespace::ALL.into_iter().filter_map(own).collect();
        if !own.is_empty() {
            return own;
        }
        let brought = |namespace| {
            let used = self.used(document, ScopeId::FILE, namespace, name);
            used.or_else(|| self.imported(document, namespace, name))
        };
        Namespace::ALL.into_iter().filter_map(brought).collect()
    }

    /// Reads a file's `use` lines in order, since one may name a module that another has brought,
    /// and then its exports. In a cycle of imports, a file sees what has been read so far.
    fn prepare(&self, document: DocId) {
        if !self.prepared.borrow_mut().insert(document) {
            return;
        }
        let index = self.index(document);
        for line in &index.uses {
            let brought = self.brought_by(document, line);
            let mut used = self.used.borrow_mut();
            let names = used.entry((document, line.scope)).or_default();
            brought.into_iter().for_each(|it| self.put(names, it));
        }
        let Some(listed) = &index.exports else { return };
        let listed = listed
            .iter()
            .flat_map(|name| self.exportable(document, name));
        let listed: Vec<Declared> = listed.collect();
        let mut names = Names::default();
        // What the line lists by name comes before what comes along.
        for part in listed.iter().rev().flat_map(|whole| self.parts(*whole)) {
            if !part.document.is_in_library() || self.is_shown(Module::Prelude, part) {
                self.put(&mut names, part);
            }
        }
        listed.into_iter().for_each(|it| self.put(&mut names, it));
        self.exported.borrow_mut().insert(document, names);
    }

    fn brought_by(&self, document: DocId, line: &Use) -> Vec<Declared> {
        let Some(module) = self.module(document, line.scope, &line.module) else {
            return Vec::new();
        };
        let Some(names) = &line.names else {
            return self.all_shown(module);
        };
        let mut brought = Vec::new();
        for name in names {
            for whole in Namespace::ALL
                .into_iter()
                .filter_map(|it| self.shown(module, it, name))
            {
                brought.extend(self.parts(whole).filter(|it| self.is_shown(module, *it)));
                brought.push(whole);
            }
        }
        brought
    }

    fn is_shown(&self, module: Module, declared: Declared) -> bool {
        let declaration = self.graph.declaration(declared);
        let namespace = declaration.kind.namespace();
        namespace.and_then(|it| self.shown(module, it, &declaration.name)) == Some(declared)
    }

    fn put(&self, names: &mut Names<Declared>, declared: Declared) {
        sno_budget::checkpoint();
        let declaration = self.graph.declaration(declared);
        if let Some(namespace) = declaration.kind.namespace() {
            names.insert(namespace, declaration.name.clone(), declared);
        }
    }
}
