//! Data types and aliases.

use sno_syntax::ast::{self, Decl, Ident, TypeKind};

use super::written::{Reading, TypeVariable, is_built_in_type};
use crate::checker::Checker;
use crate::errors::Problem;
use crate::scope::{ScopeId, TYPES, TypeName};
use crate::typed::{Constructor, Data, DataId, TypeId};

#[derive(Clone)]
pub(crate) enum Alias<'a> {
    Unread(ScopeId, &'a ast::Alias),
    BeingRead(&'a ast::Alias),
    Read { params: Vec<TypeId>, ty: TypeId },
}

impl Alias<'_> {
    pub fn arity(&self) -> usize {
        match self {
            Alias::Unread(_, written) | Alias::BeingRead(written) => written.params.len(),
            Alias::Read { params, .. } => params.len(),
        }
    }

    /// Its parameters and its type, once all have been read.
    pub fn meaning(&self) -> (Vec<TypeId>, TypeId) {
        match self {
            Alias::Read { params, ty } => (params.clone(), *ty),
            _ => unreachable!("each alias is read when its file is declared"),
        }
    }
}

/// A data type in either of the ways that it can be written.
pub(super) struct DataDecl<'a> {
    scope: ScopeId,
    pub name: &'a Ident,
    pub params: &'a [Ident],
    pub variants: Vec<(&'a Ident, &'a [ast::Type])>,
    broken: bool,
}

impl<'a> Checker<'a> {
    /// Names a file's types and constructors, and gives the data types that are new.
    pub(super) fn name_types(
        &mut self,
        all: &[(ScopeId, &'a Decl)],
    ) -> Vec<(DataId, DataDecl<'a>)> {
        for (_, decl) in all {
            if let Decl::Alias(ast::Alias { name, .. }) | Decl::Data(ast::Data { name, .. }) = decl
            {
                *self.type_names.entry(name.name.clone()).or_default() += 1;
            }
        }
        let mut declared = Vec::new();
        for &(scope, decl) in all {
            self.scope = scope;
            match decl {
                Decl::Data(data) => declared.push(DataDecl {
                    scope,
                    name: &data.name,
                    params: &data.params,
                    variants: data
                        .variants
                        .iter()
                        .map(|variant| (&variant.name, &variant.fields[..]))
                        .collect(),
                    broken: data.broken,
                }),
                Decl::Alias(written) => match &written.ty.kind {
                    TypeKind::Named {
                        module: None,
                        name,
                        args,
                    } if name.name == written.name.name || !self.is_type(&name.name) => {
                        let variants = vec![(name, &args[..])];
                        declared.push(DataDecl {
                            scope,
                            name: &written.name,
                            params: &written.params,
                            variants,
                            broken: false,
                        });
                    }
                    _ => {
                        self.name_type(&written.name, TypeName::Alias(self.aliases.len()));
                        self.aliases.push(Alias::Unread(scope, written));
                    }
                },
                _ => {}
            }
        }
        // Whether a library type is restated depends on what the names in its fields mean.
        declared.sort_by_key(|data| self.library_namesake(data.name));
        let named = declared
            .into_iter()
            .filter_map(|data| Some((self.name_data(&data)?, data)));
        named.collect()
    }

    fn is_type(&self, name: &str) -> bool {
        is_built_in_type(name)
            || self.type_names.get(name).is_some_and(|count| *count > 0)
            || self.scopes.find(self.scope, TYPES, name).is_some()
    }

    fn name_type(&mut self, name: &Ident, meaning: TypeName) {
        sno_budget::checkpoint();
        if self.scopes[self.scope]
            .own
            .types
            .insert(name.name.clone(), meaning)
            .is_some()
        {
            self.report_duplicate("type", name);
        }
    }

    fn name_data(&mut self, data: &DataDecl<'a>) -> Option<DataId> {
        self.scope = data.scope;
        let restated = self.restated_data(data);
        if restated.is_some() {
            self.note_restatement(data.name.span);
        }
        let id = restated.unwrap_or_else(|| {
            let params = data
                .params
                .iter()
                .map(|param| self.rigid(&param.name))
                .collect();
            let name = data.name.name.as_str().into();
            DataId(self.program.data.push(Data {
                name,
                params,
                constructors: Vec::new(),
            }))
        });
        self.name_type(data.name, TypeName::Data(id));
        for ((name, _), index) in data.variants.iter().zip(0..) {
            if self.scopes[data.scope]
                .own
                .constructors
                .insert(name.name.clone(), (id, index))
                .is_some()
            {
                self.report_duplicate("constructor", name);
            }
        }
        if data.broken {
            self.broken_data.insert(id);
            self.scopes[data.scope].is_incomplete = true;
        }
        restated.is_none().then_some(id)
    }

    pub(super) fn define_types(&mut self, all: &[(DataId, DataDecl<'a>)], first_alias: usize) {
        for (id, data) in all {
            self.begin(data.scope, data.name.span);
            let params = self.program.data(*id).params.clone();
            let errors = self.errors;
            let mut reading = self.reading_of(data.name, data.params, &params);
            for (name, fields) in &data.variants {
                let fields = fields.iter().map(|field| match data.broken {
                    true => TypeId::UNKNOWN,
                    false => self.written(field, &mut reading),
                });
                let constructor = Constructor {
                    name: name.name.as_str().into(),
                    fields: fields.collect(),
                };
                self.program.data[id.0].constructors.push(constructor);
            }
            // But for its error, it may have restated the library's type.
            if self.errors > errors && self.library_namesake(data.name).is_some() {
                self.broken_data.insert(*id);
            }
        }
        for alias in first_alias..self.aliases.len() {
            self.read_alias(alias);
        }
    }

    fn reading_of(
        &mut self,
        name: &'a Ident,
        params: &'a [Ident],
        types: &[TypeId],
    ) -> Reading<'a> {
        let mut variables: Vec<TypeVariable> = Vec::new();
        for (param, ty) in params.iter().zip(types) {
            if self.solver.spend(variables.len())
                && variables.iter().any(|earlier| earlier.name == param.name)
            {
                self.report_duplicate("type variable", param);
            }
            variables.push(TypeVariable::new(&param.name, *ty));
        }
        Reading {
            variables,
            declaration: Some(name),
            is_rigid: true,
        }
    }

    /// A type as it is written after a constructor.
    fn as_argument(&self, ty: &ast::Type) -> String {
        let text = self.excerpt(ty.span);
        match &ty.kind {
            TypeKind::Named { args, .. } if !args.is_empty() => format!("({text})"),
            TypeKind::Function { .. } => format!("({text})"),
            _ => text,
        }
    }

    fn read_alias(&mut self, alias: usize) -> Option<(Vec<TypeId>, TypeId)> {
        let (scope, written) = match self.aliases[alias].clone() {
            Alias::Read { params, ty } => return Some((params, ty)),
            Alias::Unread(scope, written) => (scope, written),
            Alias::BeingRead(written) => {
                let (name, ty) = (&written.name.name, &self.as_argument(&written.ty));
                self.error(written.name.span, Problem::RecursiveAlias { name, ty });
                return None;
            }
        };
        self.aliases[alias] = Alias::BeingRead(written);
        let outer = std::mem::replace(&mut self.scope, scope);
        let params: Vec<TypeId> = written
            .params
            .iter()
            .map(|param| self.rigid(&param.name))
            .collect();
        let mut reading = self.reading_of(&written.name, &written.params, &params);
        let ty = self.deeper(TypeId::UNKNOWN, |this| {
            this.written(&written.ty, &mut reading)
        });
        self.scope = outer;
        self.aliases[alias] = Alias::Read {
            params: params.clone(),
            ty,
        };
        Some((params, ty))
    }

    pub(super) fn expand_alias(&mut self, alias: usize, args: &[TypeId]) -> TypeId {
        let Some((params, ty)) = self.read_alias(alias) else {
            return TypeId::UNKNOWN;
        };
        let replacements: Vec<_> = params.into_iter().zip(args.iter().copied()).collect();
        self.substitute(ty, &replacements)
    }
}
