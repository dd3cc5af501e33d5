//! Makes one program of an entry and the definitions of its imports that it reaches.

use sno_syntax::Span;

use super::Imports;
use super::copy::Copier;
use crate::typed::*;
use crate::{Analysis, Program};

/// The entry's ids keep their meaning in the result.
pub(crate) fn link(entry: &Analysis, imports: Imports) -> Program {
    let numbering = &entry.interface().numbering;
    let mut copier = Copier::new(imports, entry.program.clone(), numbering);
    let mut done = 0;
    while done < copier.defs.len() || copier.impls() {
        if let Some(&(copy, from, id)) = copier.defs.get(done) {
            let mut def = imports.at(from).program.def(id).clone();
            Mover(&mut copier, from).def(&mut def);
            copier.program.defs[copy.0] = def;
            done += 1;
        }
    }
    let mut program = copier.program;
    let mut orders = imports.field_orders(&program);
    orders.word_disputes(&program, imports.sources, |_| true);
    program.field_orders = orders;
    program
}

/// Renumbers code of the module at a position.
struct Mover<'c, 'a>(&'c mut Copier<'a>, usize);

impl Mover<'_, '_> {
    fn def(&mut self, def: &mut Def) {
        self.span(&mut def.span);
        self.ty(&mut def.ty);
        if let Some(function) = &mut def.function {
            self.function(function);
        }
    }

    fn span(&self, span: &mut Span) {
        span.file = self.0.imports.sources.id(self.1);
    }

    fn ty(&mut self, ty: &mut TypeId) {
        *ty = self.0.ty(self.1, *ty);
    }

    fn label(&mut self, label: &mut Label) {
        *label = self.0.label(self.1, *label);
    }

    fn function(&mut self, function: &mut Function) {
        if let Some(contract) = &mut function.contract {
            for clause in contract.requires.iter_mut().chain(&mut contract.ensures) {
                self.expr(&mut clause.test);
            }
        }
        self.expr(&mut function.body);
    }

    fn all(&mut self, exprs: &mut [Expr]) {
        exprs.iter_mut().for_each(|expr| self.expr(expr));
    }

    fn fields(&mut self, fields: &mut [(Label, Expr)]) {
        for (label, value) in fields {
            self.label(label);
            self.expr(value);
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        sno_budget::checkpoint();
        self.span(&mut expr.span);
        self.ty(&mut expr.ty);
        match &mut expr.kind {
            ExprKind::Literal(_) | ExprKind::Local(_) => {}
            ExprKind::Def(id) => *id = self.0.def(self.1, *id),
            ExprKind::Method(of, _) => *of = self.0.trait_(self.1, *of),
            ExprKind::Constructor(data, _) => *data = self.0.data(self.1, *data),
            ExprKind::Interpolate(parts) | ExprKind::List(parts) => self.all(parts),
            ExprKind::Apply(head, args) => {
                self.expr(head);
                self.all(args);
            }
            ExprKind::Lambda(function) => self.function(function),
            ExprKind::Binary(_, a, b) | ExprKind::Range(a, b) => {
                self.expr(a);
                self.expr(b);
            }
            ExprKind::Negate(inner) | ExprKind::Format(inner, _) => self.expr(inner),
            ExprKind::If(test, yes, no) => {
                [test, yes, no].into_iter().for_each(|it| self.expr(it));
            }
            ExprKind::Match { subjects, arms, .. } => {
                self.all(subjects);
                for arm in arms {
                    self.patterns(&mut arm.patterns);
                    if let Some(guard) = &mut arm.guard {
                        self.expr(guard);
                    }
                    self.expr(&mut arm.body);
                }
            }
            ExprKind::Block(statements, last) => {
                statements.iter_mut().for_each(|it| self.statement(it));
                self.expr(last);
            }
            ExprKind::Comprehension(element, qualifiers) => {
                for qualifier in qualifiers {
                    if let Qualifier::Generator(pattern, _) = qualifier {
                        self.pattern(pattern);
                    }
                    let (Qualifier::Generator(_, part) | Qualifier::Guard(part)) = qualifier;
                    self.expr(part);
                }
                self.expr(element);
            }
            ExprKind::Record(fields) => self.fields(fields),
            ExprKind::Field(record, label) => {
                self.expr(record);
                self.label(label);
            }
            ExprKind::Update(base, fields) => {
                self.expr(base);
                self.fields(fields);
            }
        }
    }

    fn statement(&mut self, statement: &mut Statement) {
        match statement {
            Statement::Bind(pattern, value) => {
                self.pattern(pattern);
                self.expr(value);
            }
            Statement::Function { ty, function, .. } => {
                self.ty(ty);
                self.function(function);
            }
        }
    }

    fn patterns(&mut self, patterns: &mut [Pattern]) {
        patterns.iter_mut().for_each(|it| self.pattern(it));
    }

    fn pattern(&mut self, pattern: &mut Pattern) {
        match pattern {
            Pattern::Wildcard | Pattern::Bind(_) | Pattern::Literal(_) => {}
            Pattern::Constructor(data, _, fields) => {
                *data = self.0.data(self.1, *data);
                self.patterns(fields);
            }
            Pattern::List { items, rest } => {
                self.patterns(items);
                if let Some(rest) = rest {
                    self.pattern(rest);
                }
            }
            Pattern::Alternatives(either) => {
                either.names.iter_mut().for_each(|(_, ty)| self.ty(ty));
                for (option, _) in &mut either.options {
                    self.pattern(option);
                }
            }
            Pattern::Record(fields) => {
                for (label, field) in fields {
                    self.label(label);
                    self.pattern(field);
                }
            }
        }
    }
}
