//! Indexes a file's top level and its modules.

use std::mem::discriminant;

use sno_syntax::ast::{self, Decl, Ident, TypeKind};

use super::builder::Builder;
use super::*;

impl Builder<'_> {
    pub fn file(&mut self, module: &ast::Module) {
        self.collect_type_names(&module.decls);
        self.decls(&module.decls);
    }

    fn collect_type_names(&mut self, decls: &[Decl]) {
        for decl in decls {
            match decl {
                Decl::Alias(ast::Alias { name, .. }) | Decl::Data(ast::Data { name, .. }) => {
                    self.type_names.insert(name.name.clone());
                }
                Decl::Mod(module) => self.collect_type_names(&module.decls),
                _ => {}
            }
        }
    }

    fn decls(&mut self, decls: &[Decl]) {
        self.shape(decls.len());
        for decl in decls {
            self.shape(discriminant(decl));
            match decl {
                Decl::Import(import) => self.import(import),
                Decl::Use(line) => self.use_line(line),
                Decl::Export(line) => self.export_line(line),
                Decl::Alias(alias) => self.alias(alias),
                Decl::Data(data) => self.data(data),
                Decl::Function(function) => self.definition(function),
                Decl::Mod(module) => self.module(module),
                Decl::Trait(declared) => self.trait_(declared),
                Decl::Impl(written) => self.impl_(written),
                Decl::Test(test) => self.test(test),
                Decl::Doctest(doctest) => self.doctest(doctest),
            }
            self.owner = None;
            self.type_variables.close(0);
        }
    }

    fn import(&mut self, import: &ast::Import) {
        let position = self.index.imports.len();
        self.index.imports.push(Import {
            path: import.path.clone(),
            alias: import.alias.as_ref().map(|alias| alias.name.clone()),
        });
        self.mention(import.span, Refers::Import(position as u32), Role::Use);
        let Some(alias) = &import.alias else { return };
        if let Some(id) = self.index.aliases.get(Namespace::Module, &alias.name) {
            return self.mention(alias.span, Refers::Declared(id), Role::Equation);
        }
        let id = self.add(alias, Kind::Module, import.span.to(alias.span));
        self.mention(alias.span, Refers::Declared(id), Role::Definition);
        self.details(id).members = Some(Members::Import(position));
        (self.index.aliases).insert(Namespace::Module, alias.name.clone(), id);
    }

    fn use_line(&mut self, line: &ast::Use) {
        self.mention_global(Namespace::Module, None, &line.module);
        for name in line.names.iter().flatten() {
            self.mention(name.span, Refers::Used(line.module.span), Role::Listed);
        }
        self.index.uses.push(Use {
            scope: self.scope,
            module: line.module.name.clone(),
            names: line.names.as_deref().map(spellings),
        });
    }

    fn export_line(&mut self, line: &ast::Export) {
        for name in &line.names {
            self.mention(name.span, Refers::Exported, Role::Listed);
        }
        if self.scope == ScopeId::FILE {
            let exports = self.index.exports.get_or_insert_default();
            exports.extend(spellings(&line.names));
        }
    }

    /// Declares a type or a trait, which owns what follows.
    fn open(
        &mut self,
        name: &Ident,
        kind: Kind,
        extent: Span,
        doc: &Doc,
        params: &[Ident],
    ) -> DeclId {
        let id = self.declare(name, kind, extent);
        self.owner = Some(id);
        for param in params {
            self.declare(param, Kind::TypeVariable, param.span);
        }
        let details = self.details(id);
        details.doc.clone_from(doc);
        details.parameters = params.iter().map(|param| param.span).collect();
        id
    }

    fn alias(&mut self, alias: &ast::Alias) {
        let ast::Alias {
            name,
            span,
            doc,
            params,
            ty,
        } = alias;
        let id = self.open(name, Kind::Alias, *span, doc, params);
        let TypeKind::Named {
            module: None,
            name: first,
            args,
        } = &ty.kind
        else {
            return self.ty(ty);
        };
        if first.name == name.name {
            self.declaration(id).kind = Kind::DataType;
            let constructor = self.declare(first, Kind::Constructor, ty.span);
            return self.fields_of(id, constructor, args);
        }
        if sno_types::is_built_in_type(&first.name) || self.type_names.contains(&first.name) {
            self.mention_global(Namespace::Type, None, first);
            return self.types(args.iter());
        }
        let constructor = self.add(first, Kind::Constructor, ty.span);
        self.mention(
            first.span,
            Refers::TypeOrConstructor(constructor),
            Role::Use,
        );
        self.details(constructor).may_be_type = true;
        let scope = self.index.scope(self.scope);
        if scope.own.get(Namespace::Constructor, &first.name).is_none() {
            self.name_in_scope(Namespace::Constructor, &first.name, constructor);
        }
        self.fields_of(id, constructor, args);
    }

    fn data(&mut self, data: &ast::Data) {
        let id = self.open(
            &data.name,
            Kind::DataType,
            data.span,
            &data.doc,
            &data.params,
        );
        self.shape(data.variants.len());
        for variant in &data.variants {
            let constructor = self.declare(&variant.name, Kind::Constructor, variant.span);
            self.fields_of(id, constructor, &variant.fields);
        }
        for name in &data.derives {
            self.mention(name.span, Refers::Derived, Role::Use);
        }
    }

    fn fields_of(&mut self, data: DeclId, constructor: DeclId, fields: &[ast::Type]) {
        self.details(data).parts.push(constructor);
        self.details(constructor).parameters =
            fields.iter().map(|it| self.before_arrow(it)).collect();
        self.types(fields.iter());
    }

    fn definition(&mut self, function: &ast::Function) {
        let takes_parameters = match (function.equations.first(), &function.signature) {
            (Some(equation), _) if !equation.params.is_empty() => true,
            (_, Some(signature)) => matches!(signature.ty.kind, TypeKind::Function { .. }),
            (Some(equation), None) => matches!(equation.body.kind, ast::ExprKind::Lambda { .. }),
            (None, None) => true,
        };
        let kind = if takes_parameters {
            Kind::Function
        } else {
            Kind::Value
        };
        let id = self.declare(&function.name, kind, function.span);
        self.owner = Some(id);
        self.function(id, Refers::Declared(id), function);
    }

    fn module(&mut self, module: &ast::Mod) {
        let (outer, name) = (self.scope, &module.name);
        let opened = self
            .index
            .scope(outer)
            .own
            .get(Namespace::Module, &name.name);
        let id = match opened {
            Some(id) => {
                self.mention(name.span, Refers::Declared(id), Role::Equation);
                id
            }
            None => self.declare(name, Kind::Module, module.span),
        };
        self.scope = match self.details(id).members {
            Some(Members::Scope(scope)) => scope,
            _ => {
                self.index.scopes.push(Scope {
                    outer: Some(outer),
                    module: Some(id),
                    own: Names::default(),
                });
                ScopeId(self.index.scopes.len() as u32 - 1)
            }
        };
        let scope = self.scope;
        let details = self.details(id);
        details.members = Some(Members::Scope(scope));
        details.doc = details.doc.take().or(module.doc.clone());
        self.module_region(module.span, scope);
        self.decls(&module.decls);
        self.scope = outer;
    }

    fn trait_(&mut self, declared: &ast::Trait) {
        let params = std::slice::from_ref(&declared.param);
        let of = self.open(
            &declared.name,
            Kind::Trait,
            declared.span,
            &declared.doc,
            params,
        );
        self.constraints(&declared.constraints);
        self.shape(declared.methods.len());
        for method in &declared.methods {
            self.owner = Some(of);
            let id = self.declare(&method.name, Kind::Method, method.span);
            self.details(of).parts.push(id);
            self.owner = Some(id);
            self.function(id, Refers::Declared(id), method);
        }
    }

    fn impl_(&mut self, written: &ast::Impl) {
        let span = written.trait_name.span.to(written.ty.span);
        let name = Name::new(self.text.get(span.range()).unwrap_or_default());
        let of = self.add(&Ident { name, span }, Kind::Impl, written.span);
        self.owner = Some(of);
        self.mention_global(Namespace::Trait, None, &written.trait_name);
        self.ty(&written.ty);
        self.constraints(&written.constraints);
        self.shape(written.methods.len());
        for method in &written.methods {
            self.owner = Some(of);
            let refers = Refers::Method(written.trait_name.span);
            let id = self.add(&method.name, Kind::Method, method.span);
            self.mention(method.name.span, refers, Role::Equation);
            self.owner = Some(id);
            self.function(id, refers, method);
        }
    }

    fn test(&mut self, test: &ast::Test) {
        let (name, span) = (test.name.clone(), test.span);
        self.owner = Some(self.add(&Ident { name, span }, Kind::Test, span));
        for name in test.prop.iter().flat_map(|prop| &prop.vars) {
            self.declare(name, Kind::Parameter, name.span);
        }
        self.region(test.span);
        self.expr(&test.body);
        if let Some(when) = test.prop.as_ref().and_then(|prop| prop.when.as_ref()) {
            self.expr(when);
        }
        self.locals.close(0);
    }

    fn doctest(&mut self, doctest: &ast::Doctest) {
        // It may stand inside a definition, whose locals it does not see.
        self.region(doctest.span);
        self.expr(&doctest.expr);
        self.shape(doctest.errors.len());
        if !doctest.errors.is_empty() {
            self.unparsed.push(doctest.span);
        }
    }
}

fn spellings(names: &[Ident]) -> Vec<Name> {
    names.iter().map(|name| name.name.clone()).collect()
}
