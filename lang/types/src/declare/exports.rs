//! `export (names)`: what a file shows to its importers.

use sno_syntax::ast::{self, Ident, Name};

use crate::checker::Checker;
use crate::scope::{Meaning, Names, Namespace, ScopeId, TypeName, Value};

impl Checker<'_> {
    /// The last step of declaring a file, whose modules have the scopes after its own.
    pub fn declare_exports(&mut self, file: ScopeId, tree: &ast::Module) {
        let mut lines = tree.export_lines().peekable();
        if lines.peek().is_none() {
            return;
        }
        self.scope = file;
        let mut exported = Names::default();
        for name in lines.flat_map(|line| &line.names) {
            sno_budget::checkpoint();
            let meanings = self.exportable(file, name);
            if meanings.is_empty() {
                self.report_unknown_export(name);
            }
            for meaning in meanings {
                exported.insert(name.name.clone(), meaning);
                self.add_parts(meaning, &mut exported);
            }
        }
        self.hide_all_but(file, &exported);
        self.scopes[file].exported = Some(exported);
    }

    /// Whether the file at a position, which has been declared, chooses what it shows.
    pub fn has_export_line(&self, position: usize) -> bool {
        match &self.adopted {
            Some(adopted) if position > 0 => {
                adopted.imports.at(position).interface().has_export_line
            }
            _ => self.scopes[self.file_scopes[position]].exported.is_some(),
        }
    }

    /// What the file declares under a name, or else what its imports and `use` lines bring.
    fn exportable(&mut self, file: ScopeId, name: &Ident) -> Vec<Meaning> {
        let own = |namespace| self.scopes[file].own.get(namespace, &name.name);
        let mut meanings: Vec<Meaning> = Namespace::ALL.into_iter().filter_map(own).collect();
        if !meanings.is_empty() {
            return meanings;
        }
        for namespace in Namespace::ALL {
            let Some(meaning) = self.brought(file, namespace, &name.name) else {
                continue;
            };
            self.is_ambiguous(namespace, name);
            // Each analysis has its own copy of these, so two ways to one would look ambiguous.
            if let Meaning::Module(_) | Meaning::Type(TypeName::Alias(_)) = meaning {
                self.note_entanglement();
            }
            meanings.push(meaning);
        }
        meanings
    }

    fn brought(&self, file: ScopeId, namespace: Namespace, name: &str) -> Option<Meaning> {
        let used = self.scopes[file].used.get(namespace, name);
        if used.is_some() || !self.scopes.imported.contains_key(name) {
            return used;
        }
        let mut imports = self.scopes.imports(file);
        imports.find_map(|names| names.get(namespace, name))
    }

    /// A type brings its constructors, and a trait its methods.
    fn add_parts(&mut self, whole: Meaning, exported: &mut Names) {
        let mut parts: Vec<(Name, Meaning)> = Vec::new();
        match whole {
            Meaning::Type(TypeName::Data(id)) => {
                for (constructor, index) in self.program.data(id).constructors.iter().zip(0..) {
                    let meaning = Meaning::Constructor((id, index));
                    parts.push((Name::new(&*constructor.name), meaning));
                }
                // The library's opaque types stay so.
                if let Some(public) = self.scopes.library
                    && self.program.is_library_data(id)
                {
                    parts.retain(|(name, _)| public.constructors.contains_key(name));
                }
            }
            Meaning::Trait(of) => {
                for (method, index) in self.program.trait_(of).methods.iter().zip(0..) {
                    let meaning = Meaning::Value(Value::Method(of, index));
                    parts.push((Name::new(&*method.name), meaning));
                }
            }
            _ => {}
        }
        self.solver.spend(parts.len());
        for (name, meaning) in parts {
            // What the line lists by name comes before what comes along.
            if exported.get(meaning.namespace(), &name).is_none() {
                exported.insert(name, meaning);
            }
        }
    }

    /// Keeps the other types and modules out of what later files are told and assume.
    fn hide_all_but(&mut self, file: ScopeId, exported: &Names) {
        let mut hidden_types: Vec<Name> = self.scopes[file].own.types.keys().cloned().collect();
        hidden_types.retain(|name| !exported.types.contains_key(name));
        for id in (file.0 + 1..self.scopes.all.len()).map(ScopeId) {
            let Some((name, outer)) = &self.scopes[id].within else {
                continue;
            };
            let is_outer_shown = *outer != file && self.scopes[*outer].hidden_in.is_none();
            if !is_outer_shown && exported.modules.get(name) != Some(&id) {
                hidden_types.extend(self.scopes[id].own.types.keys().cloned());
                self.scopes[id].hidden_in = Some(file);
            }
        }
        for name in hidden_types {
            self.type_names.entry(name).and_modify(|count| *count -= 1);
        }
    }
}
