//! Gives a module's check those declarations of its imports that the module names.

use std::cell::Cell;
use std::collections::VecDeque;
use std::mem::discriminant;

use rustc_hash::FxHashSet;
use sno_syntax::ast::Name;

use super::copy::Copier;
use super::independence::{Head, OrderedRecord};
use super::interface::{Interface, Numbering};
use super::mentioned::mentioned_names;
use super::{Imports, NameSet};
use crate::checker::Checker;
use crate::declare::Alias;
use crate::graph::{GROUND, Node, TOP};
use crate::scope::{Meaning, Scope, ScopeId, Space, TypeName, Value};
use crate::solve::Fit;
use crate::{DataId, DefId, TraitId, TypeId};

/// What the check of one module keeps track of, beyond that of a whole program.
pub(crate) struct Adopted<'a> {
    pub imports: Imports<'a>,
    pub(super) numbering: Numbering,
    /// The nodes of the type graph below this are copies of the imports', or the library's.
    pub first_own_type: TypeId,
    /// The scopes in which a name is sought after the file's own, the nearest last.
    pub scopes: Vec<ScopeId>,
    pub is_incomplete: bool,
    pub takes_parameters: FxHashSet<DefId>,
    pub open_defs: FxHashSet<DefId>,
    pub(super) own_open_defs: FxHashSet<DefId>,
    pub(super) sought_impls: FxHashSet<(TraitId, Head<DataId>)>,
    pub ordered_records: Vec<OrderedRecord>,
    pub is_entangled: bool,
    pub is_quoted: Cell<bool>,
}

struct Adopter<'c, 'a> {
    checker: &'c mut Checker<'a>,
    copier: Copier<'a>,
    mentioned: NameSet,
}

impl<'a> Checker<'a> {
    pub fn adopt_imports(&mut self, imports: Imports<'a>) {
        // One scope stands for all the files of which nothing is named.
        let unnamed = self.scopes.add(Scope::default());
        self.file_scopes.fill(unnamed);
        let numbering = Numbering::over(&self.program);
        let mut adopter = Adopter {
            copier: Copier::new(imports, std::mem::take(&mut self.program), &numbering),
            mentioned: mentioned_names(self.trees[0]),
            checker: self,
        };
        adopter.files();
        let mut copier = adopter.copier;
        while copier.impls() {}

        let mut adopted = Adopted {
            imports,
            numbering: copier.numbering,
            first_own_type: TypeId(copier.program.graph.slots.len()),
            scopes: Vec::new(),
            is_incomplete: false,
            takes_parameters: FxHashSet::default(),
            open_defs: FxHashSet::default(),
            own_open_defs: FxHashSet::default(),
            sought_impls: FxHashSet::default(),
            ordered_records: Vec::new(),
            is_entangled: false,
            is_quoted: Cell::new(false),
        };
        for (copy, home, id) in copier.defs {
            if imports.at(home).program.def(id).takes_parameters() {
                adopted.takes_parameters.insert(copy);
            }
            if imports.at(home).interface().open_defs.contains(&id) {
                adopted.open_defs.insert(copy);
            }
        }
        let named = self.file_scopes.iter().filter(|scope| **scope != unnamed);
        let visible = visible_files(imports).map(|file| self.file_scopes[file]);
        let visible = visible.filter(|scope| *scope != unnamed);
        // Most named files are near, so this seldom walks the whole program.
        adopted.scopes = visible.take(named.count()).collect();
        adopted.scopes.reverse();
        adopted.is_incomplete = (self.sources.imports(0)).any(|(position, import)| {
            import.alias.is_none() && imports.at(position).interface().is_incomplete
        });
        self.program = copier.program;
        self.broken_data.extend(copier.broken_data);
        self.adopted = Some(adopted);
    }

    /// All the names that the imports offer a module, of which its scopes hold only some.
    pub fn offered_names<T: 'static>(&self, space: Space<T>) -> Vec<&'a str> {
        let Some(adopted) = &self.adopted else {
            return Vec::new();
        };
        let files = visible_files(adopted.imports);
        let tables = files.map(|file| space(adopted.imports.at(file).interface().top_level()));
        tables.flat_map(|it| it.keys().map(Name::as_str)).collect()
    }

    /// Notes that a message tells of an import's text, and not only of its interface.
    pub fn note_quotation(&self) {
        if let Some(adopted) = &self.adopted {
            adopted.is_quoted.set(true);
        }
    }

    /// Notes that the module cannot be told apart from the rest of its program.
    pub fn note_entanglement(&mut self) {
        if let Some(adopted) = &mut self.adopted {
            adopted.is_entangled = true;
        }
    }

    /// Notes a search among the impls of a trait, for one type or for any.
    pub fn note_sought_impl(&mut self, of: TraitId, ty: Option<(TypeId, Fit)>) {
        let Some(adopted) = &mut self.adopted else {
            return;
        };
        let head = match ty.map(|(ty, fit)| (self.program.graph.node(ty), fit)) {
            Some((Node::Unknown, _)) => return,
            // Only an impl for all types surely serves a variable.
            Some((node @ Node::Variable(_), Fit::Surely)) => Head::Other(discriminant(&node)),
            Some((node, _)) => Head::of(node),
            None => Head::Any,
        };
        adopted.sought_impls.insert((of, head));
    }

    /// Finds the definitions whose type an importer could still settle, before defaults do.
    pub fn note_open_definitions(&mut self) {
        let Some(adopted) = &mut self.adopted else {
            return;
        };
        let graph = &self.program.graph;
        let is_open = |&(ty, node): &(TypeId, Node)| {
            matches!(node, Node::Variable(_)) && graph.find(ty).1.level <= TOP
        };
        for id in self.program.own_defs() {
            let nodes = graph.nodes_above(GROUND, &[self.program.def(id).ty]);
            if !self.solver.spend(nodes.len()) {
                return;
            }
            if nodes.iter().any(is_open) {
                adopted.own_open_defs.insert(id);
            }
        }
    }
}

/// The files whose names the first can write, the nearest first.
fn visible_files(imports: Imports<'_>) -> impl Iterator<Item = usize> {
    let sources = imports.sources;
    let mut is_seen = vec![false; sources.count()];
    let mut pending = VecDeque::from([0]);
    let breadth_first = std::iter::from_fn(move || {
        let importer = pending.pop_front()?;
        if importer > 0 && imports.at(importer).interface().has_export_line {
            return Some(importer);
        }
        for (position, import) in sources.imports(importer).rev() {
            if import.alias.is_none() && !std::mem::replace(&mut is_seen[position], true) {
                pending.push_back(position);
            }
        }
        Some(importer)
    });
    breadth_first.skip(1)
}

impl Adopter<'_, '_> {
    fn files(&mut self) {
        let imports = self.copier.imports;
        let direct = imports.sources.imports(0);
        let aliased = direct.filter(|(_, import)| import.alias.is_some());
        let aliased: FxHashSet<usize> = aliased.map(|(position, _)| position).collect();
        for &position in imports.in_order() {
            let hashes = &imports.at(position).interface().name_hashes;
            let is_aliased = aliased.contains(&position);
            if is_aliased || self.mentioned.holds_any(hashes) {
                let scope = self.scope(position, ScopeId(0), None, is_aliased);
                self.checker.file_scopes[position] = scope;
                self.checker.scopes.export(scope);
            }
        }
    }

    fn is_mentioned(&self, interface: &Interface, (name, meaning): (&Name, Meaning)) -> bool {
        if self.mentioned.holds(name) {
            return true;
        }
        let Meaning::Module(inner) = meaning else {
            return false;
        };
        let mut members = interface.scopes[inner.0].members();
        members.any(|member| self.is_mentioned(interface, member))
    }

    /// A module is adopted whole, since `use` can bring its members without naming them.
    fn scope(
        &mut self,
        from: usize,
        original: ScopeId,
        within: Option<(Name, ScopeId)>,
        is_whole: bool,
    ) -> ScopeId {
        let interface = self.copier.module(from).interface();
        let scope = self.checker.scopes.add(Scope {
            within,
            ..Scope::default()
        });
        let is_wanted = |member| is_whole || self.is_mentioned(interface, member);
        for (name, meaning) in interface.scopes[original.0].sorted_members(is_wanted) {
            sno_budget::checkpoint();
            let copier = &mut self.copier;
            let meaning = match meaning {
                Meaning::Value(Value::Def(id)) => Meaning::Value(Value::Def(copier.def(from, id))),
                Meaning::Value(Value::Method(of, index)) => {
                    Meaning::Value(Value::Method(copier.trait_(from, of), index))
                }
                Meaning::Value(Value::Unknown) => meaning,
                Meaning::Constructor((data, index)) => {
                    Meaning::Constructor((copier.data(from, data), index))
                }
                Meaning::Trait(of) => Meaning::Trait(copier.trait_(from, of)),
                Meaning::Type(ty) => Meaning::Type(self.type_name(from, name, ty)),
                Meaning::Module(inner) => {
                    Meaning::Module(self.scope(from, inner, Some((name.clone(), scope)), true))
                }
            };
            self.checker.scopes[scope].own.insert(name.clone(), meaning);
        }
        scope
    }

    fn type_name(&mut self, from: usize, name: &Name, meaning: TypeName) -> TypeName {
        *self.checker.type_names.entry(name.clone()).or_default() += 1;
        match meaning {
            TypeName::Data(id) => TypeName::Data(self.copier.data(from, id)),
            TypeName::Alias(alias) => {
                let (params, ty) = &self.copier.module(from).interface().aliases[alias];
                let (params, ty) = (self.copier.all(from, params), self.copier.ty(from, *ty));
                self.checker.aliases.push(Alias::Read { params, ty });
                TypeName::Alias(self.checker.aliases.len() - 1)
            }
        }
    }
}
