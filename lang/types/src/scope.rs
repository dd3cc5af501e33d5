//! What the names outside a function's body mean.

use rustc_hash::{FxHashMap, FxHashSet};
use sno_syntax::ast::{Ident, Name};

use crate::typed::{DataId, DefId, TraitId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    Def(DefId),
    Method(TraitId, u32),
    /// A name whose error has been reported.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TypeName {
    Data(DataId),
    /// A position among the checker's aliases.
    Alias(usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ScopeId(pub usize);

pub(crate) type Table<T> = FxHashMap<Name, T>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    pub values: Table<Value>,
    pub constructors: Table<(DataId, u32)>,
    pub types: Table<TypeName>,
    pub traits: Table<TraitId>,
    pub modules: Table<ScopeId>,
}

impl Names {
    pub fn count(&self) -> usize {
        self.values.len()
            + self.constructors.len()
            + self.types.len()
            + self.traits.len()
            + self.modules.len()
    }

    pub fn get(&self, namespace: Namespace, name: &str) -> Option<Meaning> {
        Some(match namespace {
            Namespace::Value => Meaning::Value(*self.values.get(name)?),
            Namespace::Constructor => Meaning::Constructor(*self.constructors.get(name)?),
            Namespace::Type => Meaning::Type(*self.types.get(name)?),
            Namespace::Trait => Meaning::Trait(*self.traits.get(name)?),
            Namespace::Module => Meaning::Module(*self.modules.get(name)?),
        })
    }

    pub fn insert(&mut self, name: Name, meaning: Meaning) {
        match meaning {
            Meaning::Value(it) => _ = self.values.insert(name, it),
            Meaning::Constructor(it) => _ = self.constructors.insert(name, it),
            Meaning::Type(it) => _ = self.types.insert(name, it),
            Meaning::Trait(it) => _ = self.traits.insert(name, it),
            Meaning::Module(it) => _ = self.modules.insert(name, it),
        }
    }

    /// In no particular order.
    pub fn members(&self) -> impl Iterator<Item = (&Name, Meaning)> {
        fn each<T: Copy>(
            table: &Table<T>,
            meaning: fn(T) -> Meaning,
        ) -> impl Iterator<Item = (&Name, Meaning)> {
            table.iter().map(move |(name, it)| (name, meaning(*it)))
        }
        each(&self.values, Meaning::Value)
            .chain(each(&self.constructors, Meaning::Constructor))
            .chain(each(&self.types, Meaning::Type))
            .chain(each(&self.traits, Meaning::Trait))
            .chain(each(&self.modules, Meaning::Module))
    }

    pub fn sorted_members<'n>(
        &'n self,
        is_wanted: impl Fn((&'n Name, Meaning)) -> bool,
    ) -> Vec<(&'n Name, Meaning)> {
        let mut members: Vec<_> = self.members().filter(|it| is_wanted(*it)).collect();
        members.sort_unstable_by_key(|(name, meaning)| (*name, meaning.namespace()));
        members
    }

    /// Adds other names, and gives those whose meaning that changes.
    pub fn absorb(&mut self, other: &Names) -> Vec<Name> {
        fn absorb<T: Copy + PartialEq>(into: &mut Table<T>, from: &Table<T>) -> Vec<Name> {
            let mut changed = Vec::new();
            for (name, meaning) in from {
                let earlier = into.insert(name.clone(), *meaning);
                if earlier.is_some_and(|earlier| earlier != *meaning) {
                    changed.push(name.clone());
                }
            }
            changed
        }
        [
            absorb(&mut self.values, &other.values),
            absorb(&mut self.constructors, &other.constructors),
            absorb(&mut self.types, &other.types),
            absorb(&mut self.traits, &other.traits),
            absorb(&mut self.modules, &other.modules),
        ]
        .concat()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Namespace {
    Value,
    Constructor,
    Type,
    Trait,
    Module,
}

impl Namespace {
    pub const ALL: [Namespace; 5] = [
        Namespace::Value,
        Namespace::Constructor,
        Namespace::Type,
        Namespace::Trait,
        Namespace::Module,
    ];
}

/// What a name of any namespace stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    Value(Value),
    Constructor((DataId, u32)),
    Type(TypeName),
    Trait(TraitId),
    Module(ScopeId),
}

impl Meaning {
    pub fn namespace(self) -> Namespace {
        match self {
            Meaning::Value(_) => Namespace::Value,
            Meaning::Constructor(_) => Namespace::Constructor,
            Meaning::Type(_) => Namespace::Type,
            Meaning::Trait(_) => Namespace::Trait,
            Meaning::Module(_) => Namespace::Module,
        }
    }
}

/// The module that holds the library's names, unless the program has one that is so called.
pub const PRELUDE: &str = "Prelude";

/// Picks one namespace.
pub(crate) type Space<T> = fn(&Names) -> &Table<T>;

pub(crate) const VALUES: Space<Value> = |names| &names.values;
pub(crate) const CONSTRUCTORS: Space<(DataId, u32)> = |names| &names.constructors;
pub(crate) const TYPES: Space<TypeName> = |names| &names.types;
pub(crate) const TRAITS: Space<TraitId> = |names| &names.traits;
pub(crate) const MODULES: Space<ScopeId> = |names| &names.modules;

/// A file or a module.
#[derive(Default)]
pub(crate) struct Scope {
    /// For a module: its name, and the scope that it is declared in.
    pub within: Option<(Name, ScopeId)>,
    pub own: Names,
    pub used: Names,
    pub imports: Vec<ScopeId>,
    /// An `import` or a `use` failed, so a name that nothing defines may be no mistake.
    pub is_incomplete: bool,
    /// What a file's `export` lines list, if it has any. Importers then see nothing else of it, nor
    /// of its imports.
    pub exported: Option<Names>,
    /// For a module that its file does not export: that file.
    pub hidden_in: Option<ScopeId>,
}

impl Scope {
    /// What can be named from outside.
    pub fn shown(&self) -> &Names {
        self.exported.as_ref().unwrap_or(&self.own)
    }
}

pub(crate) struct Scopes {
    pub all: Vec<Scope>,
    /// `None` while the library itself is checked.
    pub library: Option<&'static Names>,
    /// How often imported files declare each top-level name, which spares most names a search.
    pub imported: FxHashMap<Name, usize>,
    /// The scope of [`PRELUDE`], once the program has named it.
    pub prelude: Option<ScopeId>,
}

impl std::ops::Index<ScopeId> for Scopes {
    type Output = Scope;

    fn index(&self, id: ScopeId) -> &Scope {
        &self.all[id.0]
    }
}

impl std::ops::IndexMut<ScopeId> for Scopes {
    fn index_mut(&mut self, id: ScopeId) -> &mut Scope {
        &mut self.all[id.0]
    }
}

impl Scopes {
    pub fn add(&mut self, scope: Scope) -> ScopeId {
        self.all.push(scope);
        ScopeId(self.all.len() - 1)
    }

    /// Lets the files that import this one find its names, all but its `main`.
    pub fn export(&mut self, file: ScopeId) {
        let own = self.all[file.0].shown();
        let names = own.values.keys().filter(|name| *name != "main");
        let names = names.chain(own.constructors.keys()).chain(own.types.keys());
        for name in names.chain(own.traits.keys()).chain(own.modules.keys()) {
            *self.imported.entry(name.clone()).or_default() += 1;
        }
    }

    pub fn prelude(&mut self) -> Option<ScopeId> {
        if self.prelude.is_none() {
            self.prelude = Some(self.add(Scope {
                own: self.library?.clone(),
                ..Scope::default()
            }));
        }
        self.prelude
    }

    /// A scope and those around it, ending with its file.
    pub fn enclosing(&self, from: ScopeId) -> impl Iterator<Item = &Scope> {
        std::iter::successors(Some(&self[from]), |scope| {
            scope.within.as_ref().map(|(_, outer)| &self[*outer])
        })
    }

    pub fn file_of(&self, mut scope: ScopeId) -> ScopeId {
        while let Some((_, outer)) = self[scope].within {
            scope = outer;
        }
        scope
    }

    /// The files that a scope's file imports, the last `import` first, and then what they import.
    pub fn imports(&self, from: ScopeId) -> impl Iterator<Item = &Names> {
        sno_budget::checkpoint();
        let file = &self[self.file_of(from)];
        let mut pending: std::collections::VecDeque<ScopeId> =
            file.imports.iter().rev().copied().collect();
        let mut seen = FxHashSet::default();
        std::iter::from_fn(move || {
            let next = std::iter::from_fn(|| pending.pop_front()).find(|id| seen.insert(*id))?;
            if self[next].exported.is_none() {
                pending.extend(self[next].imports.iter().rev());
            }
            Some(self[next].shown())
        })
    }

    /// The nearest meaning of a name. Whether another is as near is for [`crate::ambiguity`] to say.
    pub fn find<T: Copy>(&self, from: ScopeId, space: Space<T>, name: &str) -> Option<T> {
        sno_budget::checkpoint();
        let get = |names: &Names| space(names).get(name).copied();
        let near = self
            .enclosing(from)
            .find_map(|scope| get(&scope.own).or_else(|| get(&scope.used)));
        near.or_else(|| {
            self.imported
                .contains_key(name)
                .then(|| self.imports(from).find_map(get))?
        })
        .or_else(|| self.library.and_then(get))
    }

    /// Like [`Self::find`], or with a `module`, what that shows under the name.
    pub fn find_under<T: Copy>(
        &self,
        from: ScopeId,
        space: Space<T>,
        module: Option<&Ident>,
        name: &str,
    ) -> Option<T> {
        let Some(module) = module else {
            return self.find(from, space, name);
        };
        let members = match self.find(from, MODULES, &module.name) {
            Some(scope) => self[scope].shown(),
            None => self.library.filter(|_| module.name == PRELUDE)?,
        };
        space(members).get(name).copied()
    }

    /// Every name of a namespace that can be written in a scope.
    pub fn visible<T: 'static>(
        &self,
        from: ScopeId,
        space: Space<T>,
    ) -> impl Iterator<Item = &str> {
        let near = self
            .enclosing(from)
            .flat_map(|scope| [&scope.own, &scope.used]);
        let all = near.chain(self.imports(from)).chain(self.library);
        all.flat_map(move |names| space(names).keys().map(Name::as_str))
    }

    /// The name of a module that defines `name`, which a `use` would bring in.
    pub fn module_with<T>(&self, from: ScopeId, space: Space<T>, name: &str) -> Option<&str> {
        let file = self.file_of(from);
        let in_sight = |scope: &&Scope| scope.hidden_in.is_none_or(|home| home == file);
        let scopes = self.all.iter().filter(in_sight);
        let mut having = scopes.filter(|scope| space(&scope.own).contains_key(name));
        having.find_map(|scope| scope.within.as_ref().map(|(module, _)| module.as_str()))
    }

    /// A module's member as it is named from its file, such as `Units.milli`.
    pub fn qualified(&self, scope: ScopeId, name: &str) -> String {
        let modules = self
            .enclosing(scope)
            .filter_map(|scope| scope.within.as_ref());
        modules.fold(name.to_owned(), |inner, (module, _)| {
            format!("{module}.{inner}")
        })
    }
}
