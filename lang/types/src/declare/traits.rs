//! Traits and their impls.

use sno_syntax::ast::{self, Decl, Ident};

use super::Body;
use super::written::{Reading, Signature, TypeVariable};
use crate::checker::Checker;
use crate::errors::Problem;
use crate::graph::{GROUND, Node};
use crate::scope::{ScopeId, Value};
use crate::solve::Fit;
use crate::typed::{DefId, Impl, Method, Trait, TraitId, TypeId};

impl<'a> Checker<'a> {
    /// Names a trait and its methods. It gives the trait unless that is the library's.
    pub(super) fn name_trait(&mut self, written: &'a ast::Trait) -> Option<TraitId> {
        let restated = self.restated_trait(written);
        if restated.is_some() {
            self.note_restatement(written.name.span);
        }
        let id = restated.unwrap_or_else(|| {
            let (name, param) = (
                written.name.name.as_str().into(),
                self.rigid(&written.param.name),
            );
            TraitId(self.program.traits.push(Trait {
                name,
                param,
                methods: Vec::new(),
                supers: Vec::new(),
            }))
        });
        if self.scopes[self.scope]
            .own
            .traits
            .insert(written.name.name.clone(), id)
            .is_some()
        {
            self.report_duplicate("trait", &written.name);
        }
        for (method, index) in written.methods.iter().zip(0..) {
            self.name_value(&method.name, Value::Method(id, index));
        }
        restated.is_none().then_some(id)
    }

    pub(super) fn define_traits(&mut self, all: &[(ScopeId, TraitId, &'a ast::Trait)]) {
        for &(scope, id, written) in all {
            self.scope = scope;
            let supers = written
                .constraints
                .iter()
                .filter_map(|base| self.find_trait(&base.trait_name));
            self.program.traits[id.0].supers = supers.collect();
        }
        for &(scope, id, written) in all {
            self.begin(scope, written.name.span);
            let param = self.program.trait_(id).param;
            if let Err(clash) = self.constrain(param, id) {
                self.report_clash(clash, written.name.span, param, param);
            }
            for method in &written.methods {
                let declared = self.define_method(written, param, method);
                self.program.traits[id.0].methods.push(declared);
            }
        }
    }

    fn define_method(
        &mut self,
        of: &'a ast::Trait,
        param: TypeId,
        method: &'a ast::Function,
    ) -> Method {
        let variables = vec![TypeVariable::new(&of.param.name, param)];
        let signature = match &method.signature {
            Some(written) => self.signature(written, variables, true),
            None => Signature {
                ty: TypeId::UNKNOWN,
                variables,
            },
        };
        let (Ident { name, span }, variable) = (&method.name, &self.excerpt(of.param.span));
        let inside = self.program.graph.nodes_above(GROUND, &[signature.ty]);
        let is_reported = method.broken || self.errors > 0 && method.signature.is_some();
        if !inside.iter().any(|(ty, _)| *ty == param) && !is_reported {
            let of = &self.excerpt(of.name.span);
            self.error(
                *span,
                Problem::MethodIgnoresParameter { name, variable, of },
            );
        }
        let ty = signature.ty;
        let default = (!method.equations.is_empty()).then(|| self.add_method(method, signature));
        Method {
            name: name.as_str().into(),
            ty,
            default,
        }
    }

    fn add_method(&mut self, function: &'a ast::Function, signature: Signature<'a>) -> DefId {
        let id = self.add_def(&function.name, signature.ty, false);
        self.bodies.insert(
            id,
            Body {
                scope: self.scope,
                function,
                signature: Some(signature),
                is_method: true,
            },
        );
        id
    }

    pub(super) fn declare_impls(&mut self, all: &[(ScopeId, &'a Decl)]) {
        let mut declared = Vec::new();
        for &(scope, decl) in all {
            if let Decl::Impl(written) = decl {
                self.begin(scope, written.trait_name.span);
                declared.extend(
                    self.declare_impl(written)
                        .map(|(of, ty)| (of, ty, written.ty.span)),
                );
            }
        }
        for (of, ty, span) in declared {
            self.place = span;
            for base in self.program.trait_(of).supers.clone() {
                if let Err(clash) = self.attempt(|this| this.require(base, ty)) {
                    self.report_clash(clash, span, ty, ty);
                }
            }
        }
    }

    fn declare_impl(&mut self, written: &'a ast::Impl) -> Option<(TraitId, TypeId)> {
        sno_budget::checkpoint();
        let of = self.find_trait(&written.trait_name);
        let mut reading = Reading {
            variables: Vec::new(),
            declaration: None,
            is_rigid: true,
        };
        let ty = self.written(&written.ty, &mut reading);
        self.apply_constraints(&written.constraints, &reading.variables);
        // It is held against every earlier impl, and gets a table of all its trait's methods.
        let of = of?;
        let steps = self.program.impls.own().len() / 32 + self.program.trait_(of).methods.len();
        if !self.solver.spend(steps) || !self.may_implement(of, ty, written) {
            return None;
        }

        let declared = self.program.trait_(of);
        let param = declared.param;
        let mut methods: Vec<Option<DefId>> = declared
            .methods
            .iter()
            .map(|method| method.default)
            .collect();
        let mut has_stranger = false;
        for function in &written.methods {
            if !self
                .solver
                .spend(methods.len() / 16 + reading.variables.len() * 8)
            {
                return None;
            }
            let declared = &self.program.trait_(of).methods;
            let Some(index) = declared
                .iter()
                .position(|method| function.name.name == *method.name)
            else {
                self.report_stranger_method(of, &function.name);
                has_stranger = true;
                continue;
            };
            let method_ty = declared[index].ty;

            if function.equations.is_empty() {
                self.report_lone_signature(function);
            }
            let ty = self.substitute(method_ty, &[(param, ty)]);
            methods[index] = Some(self.add_method(
                function,
                Signature {
                    ty,
                    variables: reading.variables.clone(),
                },
            ));
        }
        if !has_stranger && let Some(index) = methods.iter().position(Option::is_none) {
            self.report_missing_method(written, of, index, ty);
        }
        self.program.impls.push(Impl {
            of,
            ty,
            methods: methods.into_iter().flatten().collect(),
        });
        Some((of, ty))
    }

    fn may_implement(&mut self, of: TraitId, ty: TypeId, written: &ast::Impl) -> bool {
        let (name, shown) = (&written.trait_name.name, &self.excerpt(written.ty.span));
        if !self.is_library() && [self.known.num, self.known.seq].contains(&of) {
            self.error(
                written.trait_name.span,
                Problem::BuiltInTrait {
                    of: name,
                    ty: shown,
                },
            );
            return false;
        }
        if !self.is_library() && self.known.is_json(of) {
            self.error(written.trait_name.span, Problem::JsonImpl { of: name });
            return false;
        }
        self.note_sought_impl(of, Some((ty, Fit::Overlapping)));
        let own = self
            .program
            .impls
            .own()
            .iter()
            .filter(|earlier| earlier.of == of);
        let earlier: Vec<TypeId> = own.map(|earlier| earlier.ty).collect();
        let overlaps = earlier
            .into_iter()
            .any(|head| self.node(head) != Node::Unknown && self.fits(head, ty, Fit::Overlapping));
        if overlaps && ty != TypeId::UNKNOWN {
            self.error(
                written.ty.span,
                Problem::OverlappingImpl {
                    of: name,
                    ty: shown,
                },
            );
        }
        true
    }

    fn report_missing_method(
        &mut self,
        written: &ast::Impl,
        of: TraitId,
        index: usize,
        ty: TypeId,
    ) {
        let declared = self.program.trait_(of);
        let (param, method) = (declared.param, &declared.methods[index]);
        let (name, method_ty) = (method.name.clone(), method.ty);
        let wanted = self.substitute(method_ty, &[(param, ty)]);
        let [wanted] = self.describe([wanted]);
        let problem = Problem::MissingMethod {
            of: &written.trait_name.name,
            ty: &self.excerpt(written.ty.span),
            name: &name,
            wanted: &wanted,
        };
        self.error(written.trait_name.span.to(written.ty.span), problem);
    }
}
