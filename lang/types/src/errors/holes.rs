//! `_` where a value belongs: an error that tells its type, and the names that have that type.

use rustc_hash::FxHashSet;
use sno_syntax::{Code, Diagnostic, MAX_ERRORS, Span};

use crate::checker::Checker;
use crate::graph::{Node, TOP, Variable};
use crate::infer::Local;
use crate::scope::{CONSTRUCTORS, ScopeId, Space, VALUES};
use crate::typed::TypeId;

/// How many names one error lists.
const MAX_LISTED: usize = 10;
/// How many local names, and how many of each other kind, are tried for one hole.
const MAX_TRIED: usize = 1_000;

pub(crate) struct Hole<'a> {
    span: Span,
    ty: TypeId,
    scope: ScopeId,
    /// The innermost first.
    locals: Vec<(&'a str, Local)>,
}

impl<'a> Checker<'a> {
    /// Gives a hole a type. Its error waits until the code around it has decided that.
    pub fn note_hole(&mut self, span: Span) -> TypeId {
        self.errors += 1;
        let ty = self.fresh();
        if self.holes.len() < MAX_ERRORS || self.is_in_doctest {
            let entries = self.env.since(0).iter().rev().take(MAX_TRIED);
            let locals = entries.map(|entry| (entry.name, entry.value)).collect();
            self.holes.push(Hole {
                span,
                ty,
                scope: self.scope,
                locals,
            });
        }
        ty
    }

    /// Reports the holes after the first `kept`.
    pub fn report_holes(&mut self, kept: usize) {
        for hole in self.holes.split_off(kept).into_iter().take(MAX_ERRORS) {
            let is_free = matches!(self.node(hole.ty), Node::Unknown)
                || self.node(hole.ty) == Node::Variable(Variable::default());
            let [ty] = self.describe([hole.ty]);
            let message = if is_free {
                "This hole needs a value, of any type".to_owned()
            } else {
                format!("This hole needs a value of type {ty}")
            };
            let names = self.fitting_names(&hole, is_free);
            let hint = if names.is_empty() {
                "No name in scope fits. Write a value in place of `_`; a function reads `\\x -> body`.".to_owned()
            } else {
                let more = if names.len() > MAX_LISTED {
                    " and more"
                } else {
                    ""
                };
                let listed = names[..names.len().min(MAX_LISTED)].join("`, `");
                format!("Write a value in place of `_`. These names fit: `{listed}`{more}.")
            };
            self.report(Diagnostic::error(Code::TypedHole, hole.span, message, hint));
        }
    }

    /// Local names, then the program's, then the library's. Where all would fit, only the first.
    fn fitting_names(&mut self, hole: &Hole<'a>, is_free: bool) -> Vec<String> {
        let (mut names, mut seen) = (Vec::new(), FxHashSet::default());
        for &(name, local) in &hole.locals {
            if seen.insert(name) && self.fits_hole(hole, local.ty, local.generic_above) {
                names.push(name.to_owned());
            }
        }
        if is_free {
            return names;
        }
        let mut others = self.names_around(hole.scope, VALUES);
        others.extend(self.names_around(hole.scope, CONSTRUCTORS));
        others.sort();
        for (_, name) in others {
            if names.len() > MAX_LISTED {
                break;
            }
            if name != "main"
                && !seen.contains(name.as_str())
                && let Some(ty) = self.type_of_global(hole.scope, &name)
                && self.fits_hole(hole, ty, Some(TOP))
            {
                names.push(name);
            }
        }
        names
    }

    /// The names of a namespace that a scope can write, each with whether it is the library's.
    fn names_around<T: Copy + PartialEq + 'static>(
        &self,
        scope: ScopeId,
        space: Space<T>,
    ) -> Vec<(bool, String)> {
        let mut visible: Vec<&str> = self.scopes.visible(scope, space).collect();
        visible.sort_unstable();
        visible.dedup();
        let mut names: Vec<(bool, &str)> = Vec::new();
        for name in visible {
            let of_library = self.scopes.library.and_then(|all| space(all).get(name));
            let is_of_library = of_library.copied() == self.scopes.find(scope, space, name);
            names.push((is_of_library, name));
        }
        names.sort_unstable();
        let tried = names.into_iter().take(MAX_TRIED);
        tried.map(|(rank, name)| (rank, name.to_owned())).collect()
    }

    fn type_of_global(&mut self, scope: ScopeId, name: &str) -> Option<TypeId> {
        if let Some(value) = self.scopes.find(scope, VALUES, name) {
            return self.program.value(value).map(|(ty, _)| ty);
        }
        let (data, index) = self.scopes.find(scope, CONSTRUCTORS, name)?;
        let (fields, built) = self.instantiate_constructor(data, index);
        Some(self.program.graph.function(&fields, built))
    }

    fn fits_hole(&mut self, hole: &Hole, ty: TypeId, generic_above: Option<u32>) -> bool {
        if matches!(self.node(ty), Node::Unknown) {
            return false;
        }
        self.place = hole.span;
        let before = self.solver.snapshot();
        let ty = generic_above.map_or(ty, |above| self.instantiate(ty, above));
        let fits = self.try_unify(hole.ty, ty).is_ok();
        self.roll_back(before);
        fits
    }
}
