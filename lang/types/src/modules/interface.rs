//! What other modules can learn of one.

use rustc_hash::FxHashSet;

use super::independence::{ImplKind, RecordUses};
use super::name_set::name_hash;
use crate::checker::Checker;
use crate::scope::{Names, ScopeId, TypeName};
use crate::{DataId, DefId, Digest, Program, TypeId};

/// A declaration, by the module that makes it and its place among that module's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Global {
    pub module: u64,
    pub index: u32,
}

/// What an id stands for, in any analysis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Item {
    Library(u32),
    Declared(Global),
}

/// The tables of a [`Program`] whose entries other modules refer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Table {
    Defs,
    Data,
    Traits,
    Impls,
}

/// Each table holds the library's entries, then those adopted from imports, then the module's own.
#[derive(Clone, Debug, Default)]
pub(super) struct Numbering {
    pub library: [u32; 4],
    pub adopted: [Vec<Global>; 4],
}

impl Numbering {
    pub fn over(program: &Program) -> Numbering {
        let library = [
            program.defs.shared().len(),
            program.data.shared().len(),
            program.traits.shared().len(),
            program.impls.shared().len(),
        ];
        Numbering {
            library: library.map(|count| count as u32),
            adopted: Default::default(),
        }
    }
}

/// A module's declarations, as ids into its analysis, and what it took for granted of the others.
#[derive(Debug, Default)]
pub(crate) struct Interface {
    /// Of all that an importer's analysis can depend on, the imports' interfaces included.
    pub digest: Digest,
    pub(super) module: u64,
    pub(super) numbering: Numbering,
    /// The names that the file shows, and then those of each `mod`. A module stands for its position here.
    pub(super) scopes: Vec<Names>,
    /// If so, its importers do not see its own imports.
    pub has_export_line: bool,
    /// The [`name_hash`] of each name in its scopes.
    pub(super) name_hashes: Vec<u64>,
    /// The parameters and the meaning of each alias.
    pub(super) aliases: Vec<(Vec<TypeId>, TypeId)>,
    pub(super) broken_data: FxHashSet<DataId>,
    /// The definitions whose type is not generic, and was not settled by the module's own code.
    pub(super) open_defs: FxHashSet<DefId>,
    pub(super) is_incomplete: bool,
    /// Of each of its own impls.
    pub(super) impls: Vec<ImplKind>,
    /// The impls that it looked for, and how many of each kind it saw.
    pub(super) sought_impls: Vec<(ImplKind, usize)>,
    pub records: RecordUses,
    pub has_rules: bool,
    /// It changed a type of an import's, or ran out of budget, so its result does not count.
    pub is_entangled: bool,
    /// If a message quotes what no interface holds, the digest of all the text that it was made from.
    pub quoted: Option<Digest>,
}

impl Interface {
    pub(super) fn item(&self, table: Table, id: u32) -> Item {
        let Some(index) = id.checked_sub(self.numbering.library[table as usize]) else {
            return Item::Library(id);
        };
        let adopted = &self.numbering.adopted[table as usize];
        Item::Declared(match adopted.get(index as usize) {
            Some(global) => *global,
            None => Global {
                module: self.module,
                index: index - adopted.len() as u32,
            },
        })
    }

    /// The id of one of the module's own declarations.
    pub(super) fn own_id(&self, table: Table, index: u32) -> u32 {
        let adopted = self.numbering.adopted[table as usize].len() as u32;
        self.numbering.library[table as usize] + adopted + index
    }

    pub fn top_level(&self) -> &Names {
        &self.scopes[0]
    }

    /// Each with its name, its parameters and its meaning.
    pub fn shown_aliases(&self) -> impl Iterator<Item = (&str, &[TypeId], TypeId)> {
        let scopes = if self.aliases.is_empty() {
            &[]
        } else {
            &self.scopes[..]
        };
        let types = scopes.iter().flat_map(|names| &names.types);
        types.filter_map(|(name, meaning)| match meaning {
            TypeName::Alias(alias) => {
                let (params, ty) = &self.aliases[*alias];
                Some((name.as_str(), &params[..], *ty))
            }
            TypeName::Data(_) => None,
        })
    }

    pub fn is_same_data(&self, id: DataId, other: &Interface, there: DataId) -> bool {
        self.item(Table::Data, id.0) == other.item(Table::Data, there.0)
    }
}

impl Checker<'_> {
    /// Ends the check of a module.
    pub fn interface(&mut self) -> Interface {
        let adopted = self.adopted.take().expect("the imports have been adopted");
        let mut interface = Interface {
            module: self.sources.source(0).module_id().short(),
            numbering: adopted.numbering,
            scopes: self.own_scopes(),
            has_export_line: self.has_export_line(0),
            aliases: self.aliases.iter().map(|alias| alias.meaning()).collect(),
            broken_data: self.broken_data.clone(),
            open_defs: adopted.own_open_defs,
            is_incomplete: self.scopes[self.file_scopes[0]].is_incomplete,
            records: RecordUses::of(&self.program, &adopted.ordered_records),
            is_entangled: adopted.is_entangled,
            quoted: adopted.is_quoted.get().then(Digest::default),
            ..Interface::default()
        };
        let members = interface.scopes.iter().flat_map(Names::members);
        interface.name_hashes = members.map(|(name, _)| name_hash(name)).collect();
        let mut defs = interface.own_id(Table::Defs, 0)..self.program.defs.len();
        interface.has_rules = defs.any(|id| self.program.defs[id].name.starts_with("rule_"));
        interface.note_impls(&self.program, adopted.imports, &adopted.sought_impls);
        if !interface.is_entangled {
            interface.digest = interface.digest_in(&self.program, adopted.imports);
        }
        interface
    }

    /// A file's modules get their scopes straight after its own.
    fn own_scopes(&self) -> Vec<Names> {
        let first = self.file_scopes[0].0;
        let later = &self.scopes.all[first + 1..];
        let modules = later.iter().take_while(|scope| scope.within.is_some());
        let scopes = self.scopes.all[first..=first + modules.count()].iter();
        let renumbered = scopes.map(|scope| {
            let mut names = scope.shown().clone();
            // To pass on an import's module is an entanglement, so no importer will look for it.
            names.modules.retain(|_, inner| inner.0 > first);
            for inner in names.modules.values_mut() {
                *inner = ScopeId(inner.0 - first);
            }
            names
        });
        renumbered.collect()
    }
}
