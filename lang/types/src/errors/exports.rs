//! Names that an `export` line hides, and those that it cannot show.

use std::collections::VecDeque;

use sno_syntax::ast::{self, Ident, Name};
use sno_syntax::{Code, Diagnostic};

use super::names::{MAX_SEARCHES, suggesting};
use super::nearest;
use crate::ambiguity::names_declared;
use crate::checker::Checker;
use crate::scope::{CONSTRUCTORS, MODULES, Namespace, ScopeId, TRAITS, TYPES, VALUES};

impl<'a> Checker<'a> {
    pub fn report_nested_export(&mut self, line: &ast::Export) {
        self.report(Diagnostic::error(
            Code::BadExport,
            line.span,
            "An `export` cannot stand inside a module",
            "Move it to the top level. There it lists what the file shows, and a module is shown whole.",
        ));
    }

    pub fn report_unknown_export(&mut self, written: &Ident) {
        let name = written.name.as_str();
        if !self.is_worth_reporting(name) {
            return;
        }
        if let Some(error) = self.hidden_among_imports(&Namespace::ALL, written) {
            return self.report(error);
        }
        let (scopes, file) = (&self.scopes, self.scope);
        let in_library = |namespace| scopes.library?.get(namespace, name);
        let is_of_library = Namespace::ALL.into_iter().find_map(in_library).is_some();
        let (mut near, mut module) = (None, None);
        if self.errors < MAX_SEARCHES {
            let near_by = [&scopes[file].own, &scopes[file].used].into_iter();
            let members = near_by
                .chain(scopes.imports(file))
                .flat_map(|it| it.members());
            let offered = [
                self.offered_names(VALUES),
                self.offered_names(CONSTRUCTORS),
                self.offered_names(TYPES),
                self.offered_names(TRAITS),
                self.offered_names(MODULES),
            ];
            let names = members.map(|(name, _)| name.as_str());
            near = nearest(name, names.chain(offered.concat()));
            module = scopes.module_with(file, VALUES, name);
            module = module.or_else(|| scopes.module_with(file, TYPES, name));
        }
        let otherwise = match module {
            Some(module) => {
                near = None;
                format!(
                    "It is in the module {module}. List `{module}`, or add the line `use {module} ({name})`."
                )
            }
            None if is_of_library => {
                format!("Every file has the library's `{name}` already. Take it off the line.")
            }
            None => format!("Define `{name}` at the top level, or take it off the line."),
        };
        let message = format!("Cannot export `{name}`, which this file does not define");
        let error = suggesting(Code::BadExport, written, message, near, otherwise);
        self.report(error);
    }

    /// The error for a name that would be in scope, but for an `export` line on the way to it.
    pub(super) fn hidden_among_imports(
        &self,
        namespaces: &[Namespace],
        written: &Ident,
    ) -> Option<Diagnostic> {
        if self.errors >= MAX_SEARCHES {
            return None;
        }
        let start = self.sources.position(written.span.file)?;
        let mut is_seen = vec![false; self.sources.count()];
        // Each file, with those on the way to it that have an `export` line.
        let mut pending = VecDeque::from([(start, Vec::new())]);
        while let Some((importer, screens)) = pending.pop_front() {
            sno_budget::checkpoint();
            for (file, import) in self.sources.imports(importer).rev() {
                if import.alias.is_some() || std::mem::replace(&mut is_seen[file], true) {
                    continue;
                }
                let mut screens = screens.clone();
                if self.has_export_line(file) {
                    screens.push(file);
                }
                if let Some(error) = self.hidden_behind(&screens, file, namespaces, written) {
                    return Some(error);
                }
                pending.push_back((file, screens));
            }
        }
        None
    }

    /// The same for a member of a module that `import .. as` has made of a file.
    pub(super) fn hidden_member(&self, module: ScopeId, written: &Ident) -> Option<Diagnostic> {
        let file = self.file_scopes.iter().position(|it| *it == module)?;
        if !self.has_export_line(file) {
            return None;
        }
        self.hidden_behind(&[file], file, &Namespace::ALL, written)
    }

    /// If `home` declares the name: the error for the last of the `screens` that does not list it.
    fn hidden_behind(
        &self,
        screens: &[usize],
        home: usize,
        namespaces: &[Namespace],
        written: &Ident,
    ) -> Option<Diagnostic> {
        if screens.is_empty() {
            return None;
        }
        self.note_quotation();
        let name = &written.name;
        let whole = self.declared_with(home, namespaces, name)?;
        let hides = |screen: &&usize| {
            let exports = self.trees[**screen].export_list();
            !exports.shows(name) && !exports.shows(whole)
        };
        let screen = *screens.iter().rfind(hides)?;
        let name_of = |position| self.sources.name_of(self.sources.id(position));
        let (hider, home_name) = (name_of(screen), name_of(home));
        let message = if screen == home {
            format!("`{name}` is hidden: {hider} does not export it")
        } else {
            format!("`{name}` is hidden: {hider} has it from {home_name}, and does not export it")
        };
        let hint = if self.sources.source(screen).package.is_some() {
            "The package keeps it to itself. Use what its `export` line lists.".to_owned()
        } else if screen == home {
            format!("Add `{whole}` to the `export` line of {hider}.")
        } else {
            format!("Add `{whole}` to the `export` line of {hider}, or import {home_name} here.")
        };
        let error = Diagnostic::error(Code::HiddenName, written.span, message, hint);
        Some(error)
    }

    /// The name of the top-level declaration that makes `name`, as a type makes its constructors.
    fn declared_with(&self, file: usize, namespaces: &[Namespace], name: &str) -> Option<&'a Name> {
        if name == "main" {
            return None;
        }
        let makes_it = |decl: &&ast::Decl| {
            let mut names = namespaces.iter().flat_map(|it| names_declared(decl, *it));
            names.any(|declared| declared.name == name)
        };
        let decl = self.trees[file].decls.iter().find(makes_it)?;
        Some(&decl.exported_as()?.name)
    }
}
