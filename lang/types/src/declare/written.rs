//! Reads types and signatures as they are written.

use sno_syntax::ast::{self, Ident, Name, TypeKind};

use crate::checker::Checker;
use crate::errors::Problem;
use crate::graph::{Node, Variable};
use crate::scope::{Namespace, TRAITS, TYPES, TypeName};
use crate::typed::{Label, TraitId, TypeId};

pub(crate) const BUILT_IN_TYPES: &[&str] =
    &["Int", "Float", "Bool", "Char", "String", "Nat", "List"];

pub fn is_built_in_type(name: &str) -> bool {
    BUILT_IN_TYPES.contains(&name)
}

pub(super) fn basic_type(name: &str) -> Option<TypeId> {
    Some(match name {
        "Int" | "Nat" => TypeId::INT,
        "Float" => TypeId::FLOAT,
        "Bool" => TypeId::BOOL,
        "Char" => TypeId::CHAR,
        "String" => TypeId::STRING,
        _ => return None,
    })
}

#[derive(Clone)]
pub(crate) struct TypeVariable<'a> {
    pub name: &'a str,
    pub ty: TypeId,
    /// For one that stands for the rest of a record: the labels before it.
    follows: Option<Vec<Label>>,
    /// The signature that introduces it, where a constraint can be added.
    pub signature: Option<&'a ast::Signature>,
}

impl<'a> TypeVariable<'a> {
    pub fn new(name: &'a str, ty: TypeId) -> TypeVariable<'a> {
        TypeVariable {
            name,
            ty,
            follows: None,
            signature: None,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Signature<'a> {
    pub ty: TypeId,
    pub variables: Vec<TypeVariable<'a>>,
}

/// The variables met so far in one declaration.
pub(super) struct Reading<'a> {
    pub variables: Vec<TypeVariable<'a>>,
    /// The data type or alias being read, whose variables must all be among its parameters.
    pub declaration: Option<&'a Ident>,
    pub is_rigid: bool,
}

impl<'a> Checker<'a> {
    pub(super) fn rigid(&mut self, name: &Name) -> TypeId {
        let variable = Variable {
            rigid: Some(self.program.intern(name)),
            ..Variable::default()
        };
        self.program.graph.add(Node::Variable(variable), self.level)
    }

    /// Reads a signature in which `variables` are known already. Unless it `is_rigid`, its other
    /// variables only stand for what inference will find.
    pub fn signature(
        &mut self,
        written: &'a ast::Signature,
        variables: Vec<TypeVariable<'a>>,
        is_rigid: bool,
    ) -> Signature<'a> {
        let known = variables.len();
        let mut reading = Reading {
            variables,
            declaration: None,
            is_rigid,
        };
        let ty = self.written(&written.ty, &mut reading);
        self.apply_constraints(&written.constraints, &reading.variables[known..]);
        for variable in &mut reading.variables[known..] {
            variable.signature = Some(written);
        }
        Signature {
            ty,
            variables: reading.variables,
        }
    }

    /// Reads the type of `(value : type)`. A variable of a signature around it means that one, and
    /// any other stands for what inference will find.
    pub fn annotation(&mut self, written: &'a ast::Type) -> TypeId {
        self.solver.spend(self.enclosing_variables.len());
        let mut reading = Reading {
            variables: self.enclosing_variables.iter().rev().cloned().collect(),
            declaration: None,
            is_rigid: false,
        };
        self.written(written, &mut reading)
    }

    pub(super) fn find_trait(&mut self, name: &Ident) -> Option<TraitId> {
        // The nearest trait still serves, or each use of its methods would be an error too.
        self.is_ambiguous(Namespace::Trait, name);
        let found = self.scopes.find(self.scope, TRAITS, &name.name);
        if found.is_none() {
            self.report_unbound_trait(name);
        }
        found
    }

    pub(super) fn apply_constraints(
        &mut self,
        constraints: &[ast::Constraint],
        variables: &[TypeVariable],
    ) {
        for ast::Constraint { trait_name, ty } in constraints {
            let Some(of) = self.find_trait(trait_name) else {
                continue;
            };
            let variable = match &ty.kind {
                TypeKind::Var(name) => variables.iter().find(|variable| variable.name == name.name),
                TypeKind::Error => continue,
                _ => None,
            };
            let written = &self.excerpt(ty.span);
            match variable.map(|variable| self.constrain(variable.ty, of)) {
                Some(Ok(())) => {}
                Some(Err(_)) => self.error(
                    trait_name.span,
                    Problem::NumberAndSequence { variable: written },
                ),
                None if [self.known.show, self.known.eq, self.known.ord].contains(&of) => {}
                None => self.error(
                    ty.span,
                    Problem::StrayConstraint {
                        variable: written,
                        of: &trait_name.name,
                    },
                ),
            }
        }
    }

    pub(super) fn written(&mut self, ty: &'a ast::Type, reading: &mut Reading<'a>) -> TypeId {
        sno_budget::checkpoint();
        match &ty.kind {
            TypeKind::Var(name) => self.variable(name, None, reading),
            TypeKind::Named { module, name, args } => {
                let args: Vec<TypeId> = args.iter().map(|arg| self.written(arg, reading)).collect();
                self.named(module.as_deref(), name, &args)
            }
            TypeKind::Unit => TypeId::UNIT,
            TypeKind::List(item) => {
                let item = self.written(item, reading);
                self.program.graph.list(item)
            }
            TypeKind::Tuple(parts) => {
                let parts: Vec<TypeId> = parts.iter().map(|it| self.written(it, reading)).collect();
                self.program.graph.tuple(&parts)
            }
            TypeKind::Record { fields, rest } => {
                let fields = self.distinct_fields(fields).into_iter();
                let fields: Vec<_> = fields
                    .map(|(label, field)| (label, self.written(&field.value, reading)))
                    .collect();
                if rest.is_none() {
                    self.note_field_order(&fields, ty.span);
                }
                let rest = rest.as_ref().map(|rest| {
                    let mut labels: Vec<Label> = fields.iter().map(|(label, _)| *label).collect();
                    labels.sort_unstable();
                    self.variable(rest, Some(labels), reading)
                });
                self.program.graph.record(fields, rest)
            }
            TypeKind::Function {
                param,
                result,
                linear,
            } => {
                let (param, result) = (self.written(param, reading), self.written(result, reading));
                self.program.graph.arrow(param, result, *linear)
            }
            TypeKind::Error => TypeId::UNKNOWN,
        }
    }

    fn variable(
        &mut self,
        ident: &'a Ident,
        follows: Option<Vec<Label>>,
        reading: &mut Reading<'a>,
    ) -> TypeId {
        let name = ident.name.as_str();
        if !self.solver.spend(reading.variables.len()) {
            return TypeId::UNKNOWN;
        }
        match (
            reading.variables.iter().find(|known| known.name == name),
            reading.declaration,
        ) {
            (Some(known), _) if known.follows == follows => return known.ty,
            (Some(_), _) => self.error(ident.span, Problem::RowVariableReused { name }),
            (None, Some(declaration)) => {
                let declared = &declaration.name;
                self.error(ident.span, Problem::UnboundTypeVariable { name, declared });
            }
            (None, None) => {
                // In a local signature, the name of an outer variable may or may not mean that one.
                let is_outer = self
                    .enclosing_variables
                    .iter()
                    .any(|outer| outer.name == name);
                let ty = if reading.is_rigid && !is_outer {
                    self.rigid(&ident.name)
                } else {
                    self.fresh()
                };
                reading.variables.push(TypeVariable {
                    follows,
                    ..TypeVariable::new(name, ty)
                });
                return ty;
            }
        }
        TypeId::UNKNOWN
    }

    fn named(&mut self, module: Option<&Ident>, ident: &Ident, args: &[TypeId]) -> TypeId {
        let name = ident.name.as_str();
        let meaning = match module {
            Some(module) => match self.find_member((Namespace::Type, TYPES), module, ident) {
                None => return TypeId::UNKNOWN,
                found => found,
            },
            None if self.is_ambiguous(Namespace::Type, ident) => return TypeId::UNKNOWN,
            None => self.scopes.find(self.scope, TYPES, name),
        };
        let wanted = match meaning {
            Some(TypeName::Data(id)) if self.broken_data.contains(&id) => return TypeId::UNKNOWN,
            Some(TypeName::Data(id)) => self.program.data(id).params.len(),
            Some(TypeName::Alias(alias)) => self.aliases[alias].arity(),
            None if is_built_in_type(name) => usize::from(name == "List"),
            None => {
                self.report_unbound_type(ident);
                return TypeId::UNKNOWN;
            }
        };
        if args.len() != wanted {
            let given = args.len();
            self.error(
                ident.span,
                Problem::TypeArity {
                    name,
                    wanted,
                    given,
                },
            );
            return TypeId::UNKNOWN;
        }
        match meaning {
            Some(TypeName::Data(id)) => self.program.graph.data(id, args),
            Some(TypeName::Alias(alias)) => self.expand_alias(alias, args),
            None => basic_type(name).unwrap_or_else(|| self.program.graph.list(args[0])),
        }
    }
}
