//! `use Module (names)`, and `import "path" as Module`.

use sno_syntax::ast::{self, Ident, Name};

use crate::ambiguity::Used;
use crate::checker::Checker;
use crate::scope::{MODULES, Names, Namespace, PRELUDE, ScopeId, Space, Table, TypeName, Value};

fn take<T: Copy>(from: &Table<T>, into: &mut Table<T>, name: &Name) -> Option<T> {
    let found = *from.get(name)?;
    into.insert(name.clone(), found);
    Some(found)
}

impl<'a> Checker<'a> {
    pub fn find_module(&mut self, name: &Ident) -> Option<ScopeId> {
        if self.is_ambiguous(Namespace::Module, name) {
            return None;
        }
        let mut found = self.scopes.find(self.scope, MODULES, &name.name);
        if found.is_none() && name.name == PRELUDE {
            found = self.scopes.prelude();
        }
        if found.is_none() {
            self.report_unbound_module(name);
        }
        found
    }

    /// What `module.name` means in a namespace. If nothing, that is reported.
    pub fn find_member<T: Copy>(
        &mut self,
        (namespace, space): (Namespace, Space<T>),
        module: &Ident,
        name: &Ident,
    ) -> Option<T> {
        let scope = self.find_module(module)?;
        let found = space(self.scopes[scope].shown()).get(&name.name).copied();
        if found.is_none() {
            self.report_missing_in((namespace, space), module, scope, name);
        }
        found
    }

    /// Makes a module of each file that is imported under a name. Importers do not see it.
    pub(super) fn name_imports(&mut self, scope: ScopeId, importer: usize) {
        let sources = self.sources;
        for (position, import) in sources.imports(importer) {
            let Some(alias) = &import.alias else { continue };
            let (imported, scope) = (self.file_scopes[position], &mut self.scopes[scope]);
            let earlier = scope.used.modules.insert(alias.name.clone(), imported);
            if earlier.is_some_and(|earlier| earlier != imported)
                || scope.own.modules.contains_key(&alias.name)
            {
                let mut alias = alias.clone();
                alias.span.file = sources.id(importer);
                self.report_duplicate("module", &alias);
            }
        }
    }

    pub(super) fn bring_into_scope(&mut self, written: &'a ast::Use) {
        let Some(module) = self.find_module(&written.module) else {
            self.scopes[self.scope].is_incomplete = true;
            return;
        };
        let members = self.scopes[module].shown().count();
        let mut brought = Names::default();
        match &written.names {
            None => {
                if self.solver.spend(4 * members) {
                    brought = self.scopes[module].shown().clone();
                }
            }
            Some(names) => {
                for name in names {
                    // A type or a trait is looked for among all the members.
                    let own = self.scopes[module].shown();
                    let has_parts =
                        own.types.contains_key(&name.name) || own.traits.contains_key(&name.name);
                    if has_parts && !self.solver.spend(members / 4) {
                        break;
                    }
                    if !self.take_member(module, &name.name, &mut brought) {
                        self.report_missing_member(&written.module, module, name);
                        brought.values.insert(name.name.clone(), Value::Unknown);
                    }
                }
            }
        }
        let changed = self.scopes[self.scope].used.absorb(&brought);
        let used = Used {
            written,
            module,
            brought,
        };
        self.ambiguities.add_use(self.scope, used, changed);
    }

    /// A type brings its constructors with it, and a trait its methods.
    fn take_member(&self, module: ScopeId, name: &Name, used: &mut Names) -> bool {
        sno_budget::checkpoint();
        let own = self.scopes[module].shown();
        let ty = take(&own.types, &mut used.types, name);
        if let Some(TypeName::Data(id)) = ty {
            let constructors = own.constructors.iter().filter(|(_, (data, _))| *data == id);
            used.constructors
                .extend(constructors.map(|(name, found)| (name.clone(), *found)));
        }
        let of = take(&own.traits, &mut used.traits, name);
        if let Some(of) = of {
            let methods = own
                .values
                .iter()
                .filter(|(_, value)| matches!(value, Value::Method(id, _) if *id == of));
            used.values
                .extend(methods.map(|(name, value)| (name.clone(), *value)));
        }
        ty.is_some()
            | of.is_some()
            | take(&own.values, &mut used.values, name).is_some()
            | take(&own.constructors, &mut used.constructors, name).is_some()
            | take(&own.modules, &mut used.modules, name).is_some()
    }
}
