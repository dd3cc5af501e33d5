//! Gives every declaration its name and its declared type, before any body is looked at.

mod data;
mod exports;
mod restated;
mod traits;
mod uses;
mod written;

use sno_syntax::ast::{self, Decl, Ident};

use crate::analysis::Tests;
use crate::checker::Checker;
use crate::errors::Problem;
use crate::graph::{Node, Variable};
use crate::library::Known;
use crate::scope::{Scope, ScopeId, Value};
use crate::typed::{Def, DefId, Label, TypeId};
pub(crate) use data::Alias;

pub use written::is_built_in_type;
pub(crate) use written::{BUILT_IN_TYPES, Signature, TypeVariable};

/// A definition that waits to be inferred.
#[derive(Clone)]
pub(crate) struct Body<'a> {
    pub scope: ScopeId,
    pub function: &'a ast::Function,
    pub signature: Option<Signature<'a>>,
    /// A method's type comes from its trait.
    pub is_method: bool,
}

impl<'a> Checker<'a> {
    /// `position` is the file's among the sources, which the library has not.
    pub fn declare_file(
        &mut self,
        file: ScopeId,
        decls: &'a [Decl],
        position: Option<usize>,
        tests: Tests,
    ) {
        let is_entry = position == Some(0);
        let mut all = Vec::with_capacity(decls.len());
        self.open_modules(file, decls, &mut all);
        if let Some(position) = position {
            self.name_imports(file, position);
        }
        let first_alias = self.aliases.len();
        let data = self.name_types(&all);
        let (mut functions, mut traits) = (Vec::new(), Vec::new());
        for &(scope, decl) in &all {
            self.scope = scope;
            let named = match decl {
                Decl::Function(function) => {
                    let id = self.add_def(&function.name, TypeId::UNKNOWN, function.doc.is_some());
                    self.name_value(&function.name, Value::Def(id));
                    functions.push((scope, id, function));
                    std::slice::from_ref(function)
                }
                Decl::Trait(declared) => {
                    traits.extend(self.name_trait(declared).map(|id| (scope, id, declared)));
                    &declared.methods
                }
                Decl::Test(_) | Decl::Doctest(_) if is_entry && tests != Tests::None => {
                    self.declared_tests.push((scope, decl));
                    continue;
                }
                Decl::Export(line) if scope != file => {
                    self.report_nested_export(line);
                    continue;
                }
                Decl::Data(data) => {
                    self.warn_of_underivable(data);
                    continue;
                }
                _ => continue,
            };
            // Each member's name is listed with those of its modules.
            let modules = self
                .scopes
                .enclosing(scope)
                .filter_map(|scope| scope.within.as_ref());
            let prefix: usize = modules.map(|(module, _)| module.len()).sum();
            self.solver.spend(prefix * named.len());
            if is_entry {
                let names = named.iter().map(|function| (scope, &function.name));
                self.entry_names.extend(names);
            }
        }
        if self.is_library() {
            self.known = Known::among(&self.scopes[file].own);
        }
        for &(scope, decl) in &all {
            if let Decl::Use(written) = decl {
                self.scope = scope;
                self.bring_into_scope(written);
            }
        }
        self.define_types(&data, first_alias);
        self.define_traits(&traits);
        self.declare_impls(&all);
        for (scope, id, function) in functions {
            self.begin(scope, function.name.span);
            self.declare_function(id, function);
        }
    }

    /// Makes a scope for each module, and lists every declaration with the scope that it is in.
    fn open_modules(
        &mut self,
        scope: ScopeId,
        decls: &'a [Decl],
        all: &mut Vec<(ScopeId, &'a Decl)>,
    ) {
        for decl in decls {
            let Decl::Mod(module) = decl else {
                all.push((scope, decl));
                continue;
            };
            let name = &module.name.name;
            let opened = self.scopes[scope].own.modules.get(name).copied();
            let inner = opened.unwrap_or_else(|| {
                self.scopes.add(Scope {
                    within: Some((name.clone(), scope)),
                    ..Scope::default()
                })
            });
            self.scopes[scope].own.modules.insert(name.clone(), inner);
            self.open_modules(inner, &module.decls, all);
        }
    }

    pub fn add_def(&mut self, name: &Ident, ty: TypeId, is_documented: bool) -> DefId {
        sno_budget::checkpoint();
        DefId(self.program.defs.push(Def {
            name: name.name.as_str().into(),
            span: name.span,
            ty,
            public: is_documented || !self.is_library(),
            locals: 0,
            function: None,
        }))
    }

    fn name_value(&mut self, name: &Ident, value: Value) {
        sno_budget::checkpoint();
        if self.scopes[self.scope]
            .own
            .values
            .insert(name.name.clone(), value)
            .is_some()
        {
            self.report_duplicate("name", name);
        }
    }

    pub fn report_duplicate(&mut self, what: &str, Ident { name, span }: &Ident) {
        self.error(*span, Problem::Duplicate { what, name });
    }

    fn declare_function(&mut self, id: DefId, function: &'a ast::Function) {
        let signature = function
            .signature
            .as_ref()
            .map(|written| self.signature(written, Vec::new(), true));
        if let Some(signature) = &signature {
            self.program.defs[id.0].ty = signature.ty;
            if self.is_library() {
                self.give_parts(&function.name.name, signature.ty);
            }
        }
        if !function.equations.is_empty() {
            self.bodies.insert(
                id,
                Body {
                    scope: self.scope,
                    function,
                    signature,
                    is_method: false,
                },
            );
        } else if !self.is_library() {
            self.report_lone_signature(function);
        }
    }

    pub fn report_lone_signature(&mut self, function: &ast::Function) {
        let Ident { name, span } = &function.name;
        if !function.broken {
            self.error(*span, Problem::LoneSignature { name });
        }
    }

    /// No signature can say that `fst` takes a `Pair` or a tuple, so that is added here.
    fn give_parts(&mut self, name: &str, ty: TypeId) {
        let label = match name {
            "fst" => Label::FST,
            "snd" => Label::SND,
            _ => return,
        };
        if let Node::Function { param, result, .. } = self.node(ty)
            && let Node::Variable(variable) = self.node(param)
        {
            let parts = self.program.graph.fields.push_run([(label, result)]);
            self.set(
                param,
                Node::Variable(Variable { parts, ..variable }),
                self.level,
            );
        }
    }
}
