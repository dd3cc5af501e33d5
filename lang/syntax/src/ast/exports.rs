//! What a file shows to its importers, as far as its text tells.

use rustc_hash::FxHashSet;

use super::{Decl, Export, Ident, Module};

/// The names on a file's `export` lines.
pub struct ExportList<'a> {
    /// `None` for a file without such a line, which shows everything.
    listed: Option<FxHashSet<&'a str>>,
}

impl Module {
    pub fn export_lines(&self) -> impl Iterator<Item = &Export> {
        self.decls.iter().filter_map(|decl| match decl {
            Decl::Export(line) => Some(line),
            _ => None,
        })
    }

    pub fn export_list(&self) -> ExportList<'_> {
        let mut listed: Option<FxHashSet<&str>> = None;
        for line in self.export_lines() {
            let names = line.names.iter().map(|name| name.name.as_str());
            listed.get_or_insert_default().extend(names);
        }
        ExportList { listed }
    }
}

impl ExportList<'_> {
    /// Whether importers see a top-level name, if the file has it.
    pub fn shows(&self, name: &str) -> bool {
        (self.listed.as_ref()).is_none_or(|listed| listed.contains(name))
    }

    pub fn lists(&self, name: &str) -> bool {
        self.listed.is_some() && self.shows(name)
    }

    /// Whether importers see any part of a top-level declaration. An impl has no name to hide.
    pub fn shows_part_of(&self, decl: &Decl) -> bool {
        let shows = |name: &Ident| self.shows(&name.name);
        let shows_part = match decl {
            Decl::Data(data) => data.variants.iter().any(|variant| shows(&variant.name)),
            Decl::Trait(declared) => declared.methods.iter().any(|method| shows(&method.name)),
            _ => false,
        };
        shows_part || decl.exported_as().is_none_or(shows)
    }
}

impl Decl {
    /// The name that an `export` lists to show the whole of it.
    pub fn exported_as(&self) -> Option<&Ident> {
        match self {
            Decl::Alias(alias) => Some(&alias.name),
            Decl::Data(data) => Some(&data.name),
            Decl::Function(function) => Some(&function.name),
            Decl::Mod(module) => Some(&module.name),
            Decl::Trait(declared) => Some(&declared.name),
            Decl::Import(_) | Decl::Use(_) | Decl::Export(_) => None,
            Decl::Impl(_) | Decl::Test(_) | Decl::Doctest(_) => None,
        }
    }
}
