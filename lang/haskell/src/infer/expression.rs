//! The types of expressions and patterns.

use super::globals::{Global, Origin};
use super::types::{Type, classes_of};
use super::{Inference, MethodUse};
use crate::ast::{Clause, Expr, ExprKind, Literal, Pattern, PatternKind, Qualifier, Span};
use crate::refusal::{Refusal, Refused};

impl<'a> Inference<'a> {
    /// Holds equations, or the arms of a `case`, to the type of a function of their patterns.
    pub(super) fn clauses(&mut self, span: Span, clauses: &'a [Clause], ty: Type) -> Refused<()> {
        let outer = self.scope.len();
        for clause in clauses {
            let (params, result) = (self.patterns(&clause.patterns)?, self.fresh());
            let own = self.types.function(&params, result);
            self.unify(span, ty, own)?;
            self.bindings(&clause.wheres)?;
            let shared = self.scope.len();
            for (guard, body) in &clause.results {
                self.qualifiers(guard, false)?;
                self.check(body, result)?;
                self.scope.truncate(shared);
            }
            self.scope.truncate(outer);
        }
        Ok(())
    }

    /// Gives the types of the values that the qualifiers bind from, and leaves their names in scope.
    fn qualifiers(&mut self, qualifiers: &'a [Qualifier], from_lists: bool) -> Refused<Vec<Type>> {
        let mut sources = Vec::new();
        for qualifier in qualifiers {
            match qualifier {
                Qualifier::Test(test) => self.test(test)?,
                Qualifier::Let(bindings) => self.bindings(bindings)?,
                Qualifier::Bind(pattern, value) => {
                    let source = self.expr(value)?;
                    let mut wanted = self.pattern(pattern)?;
                    if from_lists {
                        wanted = self.types.named("[]", &[wanted]);
                    }
                    self.unify(value.span, source, wanted)?;
                    sources.push(source);
                }
            }
        }
        Ok(sources)
    }

    fn test(&mut self, test: &'a Expr) -> Refused<()> {
        let truth = self.types.named("Bool", &[]);
        self.check(test, truth)
    }

    fn check(&mut self, expr: &'a Expr, wanted: Type) -> Refused<()> {
        let ty = self.expr(expr)?;
        self.unify(expr.span, ty, wanted)
    }

    fn expr(&mut self, expr: &'a Expr) -> Refused<Type> {
        let outer = self.scope.len();
        let ty = match &expr.kind {
            ExprKind::Name(name) => self.name(expr.span, name)?,
            ExprKind::Literal(literal) => self.literal(literal),
            ExprKind::Apply(function, arg) => {
                let (param, result) = (self.fresh(), self.fresh());
                let wanted = self.types.function(&[param], result);
                let earlier_uses = self.uses.len();
                self.check(function, wanted)?;
                if let (Some(_), Some(used)) = (function.as_name(), self.uses.get_mut(earlier_uses))
                {
                    used.first_arg = Some(arg);
                }
                self.check(arg, param)?;
                result
            }
            ExprKind::Lambda(clauses) => {
                let ty = self.fresh();
                self.clauses(expr.span, clauses, ty)?;
                ty
            }
            ExprKind::Case(subject, clauses) => {
                let (param, result) = (self.expr(subject)?, self.fresh());
                let ty = self.types.function(&[param], result);
                self.clauses(subject.span, clauses, ty)?;
                result
            }
            ExprKind::Let(bindings, body) => {
                self.bindings(bindings)?;
                self.expr(body)?
            }
            ExprKind::If(parts) => {
                self.test(&parts[0])?;
                let ty = self.expr(&parts[1])?;
                self.check(&parts[2], ty)?;
                ty
            }
            ExprKind::List(elements) => {
                let ty = self.fresh();
                for element in elements {
                    self.check(element, ty)?;
                }
                self.types.named("[]", &[ty])
            }
            ExprKind::Tuple(parts) => {
                let parts: Refused<Vec<Type>> = parts.iter().map(|part| self.expr(part)).collect();
                self.types.tuple(&parts?)
            }
            ExprKind::Comprehension(element, qualifiers) => {
                let sources = self.qualifiers(qualifiers, true)?;
                let element = self.expr(element)?;
                let ty = self.types.named("[]", &[element]);
                self.comprehensions.push((expr, sources));
                ty
            }
            ExprKind::Typed(inner, signature) => {
                let mut variables = self.scoped_variables.clone();
                let ty = self.declared(signature, self.origin, &mut variables)?;
                self.check(inner, ty)?;
                ty
            }
        };
        self.scope.truncate(outer);
        self.type_of.insert(expr.id, ty);
        Ok(ty)
    }

    fn name(&mut self, span: Span, name: &str) -> Refused<Type> {
        let visible = &self.scope[self.visible_from..];
        if let Some((_, scheme)) = visible.iter().rfind(|(own, _)| *own == name) {
            return Ok(self.types.instantiate(scheme, self.level));
        }
        match self.globals.value(name, self.origin) {
            Some(Global::Method(method, origin)) => {
                let ty = self.declared(&method.signature, origin, &mut Vec::new())?;
                if self.origin == Origin::Program {
                    self.uses.push(MethodUse {
                        method,
                        origin,
                        ty,
                        first_arg: None,
                    });
                }
                Ok(ty)
            }
            Some(Global::Constructor(data, variant, origin)) => {
                let scheme = self.constructor(data, variant, origin)?;
                Ok(self.types.instantiate(&scheme, self.level))
            }
            None if self.globals.may_be_imported(name) => Err(Refusal::unknown_name(span, name)),
            None => Err(Refusal::not_haskell(
                span,
                format!("`{name}` is not defined"),
            )),
        }
    }

    fn literal(&mut self, literal: &Literal) -> Type {
        match literal {
            Literal::Whole(_) => self.types.variable(self.level, classes_of("Num")),
            Literal::Fraction(_) => self.types.variable(self.level, classes_of("Fractional")),
            Literal::Char(_) => self.types.named("Char", &[]),
            Literal::Text(_) => self.types.text(),
        }
    }

    fn patterns(&mut self, patterns: &'a [Pattern]) -> Refused<Vec<Type>> {
        patterns
            .iter()
            .map(|pattern| self.pattern(pattern))
            .collect()
    }

    /// Also brings its names into scope.
    pub(super) fn pattern(&mut self, pattern: &'a Pattern) -> Refused<Type> {
        let ty = match &pattern.kind {
            PatternKind::Wildcard => self.fresh(),
            PatternKind::Name(name) => {
                let ty = self.fresh();
                self.scope.push((name, ty.into()));
                ty
            }
            PatternKind::As(name, inner) => {
                let ty = self.pattern(inner)?;
                self.scope.push((name, ty.into()));
                ty
            }
            PatternKind::Literal(literal) => self.literal(literal),
            PatternKind::Constructor(name, parts) => {
                let (fields, ty) = (self.patterns(parts)?, self.fresh());
                let wanted = self.types.function(&fields, ty);
                let own = if name == ":" {
                    let element = self.fresh();
                    let list = self.types.named("[]", &[element]);
                    self.types.function(&[element, list], list)
                } else {
                    self.name(pattern.span, name)?
                };
                self.unify(pattern.span, own, wanted)?;
                ty
            }
            PatternKind::List(elements) => {
                let ty = self.fresh();
                for element in self.patterns(elements)? {
                    self.unify(pattern.span, element, ty)?;
                }
                self.types.named("[]", &[ty])
            }
            PatternKind::Tuple(parts) => {
                let parts = self.patterns(parts)?;
                self.types.tuple(&parts)
            }
        };
        if matches!(&pattern.kind, PatternKind::Constructor(_, parts) | PatternKind::List(parts) if !parts.is_empty())
        {
            self.taken_apart.push(ty);
        }
        self.type_of.insert(pattern.id, ty);
        Ok(ty)
    }
}
