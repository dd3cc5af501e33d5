//! Lists the names that a module writes, whatever they turn out to mean.

use sno_syntax::ast::*;

use super::NameSet;

/// All names that could refer to a declaration.
pub(super) fn mentioned_names(module: &Module) -> NameSet {
    let mut names = Names::default();
    // `<-` looks for it.
    names.0.insert("Ok");
    names.decls(&module.decls);
    names.0
}

#[derive(Default)]
struct Names(NameSet);

impl Names {
    fn add(&mut self, name: &Ident) {
        self.0.insert(&name.name);
    }

    fn decls(&mut self, decls: &[Decl]) {
        for decl in decls {
            match decl {
                Decl::Import(_) => {}
                Decl::Use(written) => {
                    self.add(&written.module);
                    written.names.iter().flatten().for_each(|it| self.add(it));
                }
                Decl::Export(line) => line.names.iter().for_each(|it| self.add(it)),
                Decl::Alias(alias) => self.ty(&alias.ty),
                Decl::Data(data) => {
                    let fields = data.variants.iter().flat_map(|variant| &variant.fields);
                    fields.for_each(|field| self.ty(field));
                }
                Decl::Function(function) => self.function(function),
                Decl::Mod(module) => self.decls(&module.decls),
                Decl::Trait(declared) => {
                    self.constraints(&declared.constraints);
                    declared.methods.iter().for_each(|it| self.function(it));
                }
                Decl::Impl(written) => {
                    self.add(&written.trait_name);
                    self.ty(&written.ty);
                    self.constraints(&written.constraints);
                    written.methods.iter().for_each(|it| self.function(it));
                }
                Decl::Test(test) => {
                    self.expr(&test.body);
                    let conditions = test.prop.iter().flat_map(|prop| &prop.when);
                    conditions.for_each(|when| self.expr(when));
                }
                Decl::Doctest(doctest) => self.expr(&doctest.expr),
            }
        }
    }

    fn constraints(&mut self, constraints: &[Constraint]) {
        constraints.iter().for_each(|it| self.add(&it.trait_name));
    }

    fn signature(&mut self, signature: &Signature) {
        self.ty(&signature.ty);
        self.constraints(&signature.constraints);
    }

    fn ty(&mut self, ty: &Type) {
        if let TypeKind::Named { module, name, .. } = &ty.kind {
            self.add(module.as_deref().unwrap_or(name));
        }
        ty.parts().into_iter().for_each(|part| self.ty(part));
    }

    fn function(&mut self, function: &Function) {
        function.signature.iter().for_each(|it| self.signature(it));
        for contract in &function.contracts {
            self.expr(&contract.condition);
        }
        for equation in &function.equations {
            self.patterns(&equation.params);
            self.expr(&equation.body);
        }
    }

    fn patterns(&mut self, patterns: &[Pattern]) {
        patterns.iter().for_each(|pattern| self.pattern(pattern));
    }

    fn pattern(&mut self, pattern: &Pattern) {
        match &pattern.kind {
            PatternKind::Wildcard
            | PatternKind::Var(_)
            | PatternKind::Literal(_)
            | PatternKind::Error(_) => {}
            PatternKind::Constructor { module, name, args } => {
                self.add(module.as_deref().unwrap_or(name));
                self.patterns(args);
            }
            PatternKind::List(parts)
            | PatternKind::Tuple(parts)
            | PatternKind::Alternatives(parts) => self.patterns(parts),
            PatternKind::Cons { head: a, tail: b } => {
                self.pattern(a);
                self.pattern(b);
            }
            PatternKind::Record(fields) => fields.iter().for_each(|it| self.pattern(&it.value)),
        }
    }

    fn expr(&mut self, expr: &Expr) {
        sno_budget::checkpoint();
        match &expr.kind {
            ExprKind::Var(name) | ExprKind::Constructor(name) => self.add(name),
            ExprKind::Qualified { module, .. } => self.add(module),
            ExprKind::Case { arms, .. } => arms.iter().for_each(|arm| self.pattern(&arm.pattern)),
            ExprKind::Annotated { ty, .. } => self.ty(ty),
            // Its error lists the names that fit.
            ExprKind::Hole => self.0.insert_all(),
            ExprKind::Lambda { params, .. } => self.patterns(params),
            ExprKind::Comprehension { qualifiers, .. } => {
                for qualifier in qualifiers {
                    if let Qualifier::Generator { pattern, .. } = qualifier {
                        self.pattern(pattern);
                    }
                }
            }
            ExprKind::Block { stmts, value } => {
                stmts.iter().for_each(|statement| self.statement(statement));
                return self.expr(value);
            }
            _ => {}
        }
        expr.parts().into_iter().for_each(|part| self.expr(part));
    }

    fn statement(&mut self, statement: &Stmt) {
        if let Stmt::Let {
            signature: Some(signature),
            ..
        } = statement
        {
            self.signature(signature);
        }
        match statement {
            Stmt::Let { pattern, value, .. } | Stmt::Bind { pattern, value } => {
                self.pattern(pattern);
                self.expr(value);
            }
            Stmt::Function(function) => self.function(function),
            Stmt::Expr(effect) => self.expr(effect),
        }
    }
}
