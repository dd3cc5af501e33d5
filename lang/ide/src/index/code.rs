//! Indexes functions, expressions and patterns, and binds their locals as the checker does.

use std::mem::discriminant;

use sno_syntax::ast::{self, ExprKind, Field, Ident, PatternKind, Qualifier, Stmt, StringPart};

use super::builder::{Builder, OpenContract, name_at};
use super::*;

impl Builder<'_> {
    /// The function `id` has been declared, and its further names refer as `refers` does.
    pub fn function(&mut self, id: DeclId, refers: Refers, function: &ast::Function) {
        let Ident { name, span: first } = &function.name;
        let signature = function.signature.iter().map(|it| it.span);
        for start in signature.chain(function.equations.iter().map(|it| it.head)) {
            if start.start != first.start {
                self.mention(name_at(start, name), refers, Role::Equation);
            }
        }
        self.shape((
            function.equations.len(),
            function.contracts.len(),
            function.is_async,
        ));
        let variables = self.type_variables.mark();
        if let Some(signature) = &function.signature {
            self.signature(signature);
            self.declaration(id).written_type = Some(written_type(signature));
        }
        let equations = function.equations.iter();
        let parameters = equations.map(|it| self.equation(it, function.signature.as_ref()));
        let parameters: Vec<Vec<Parameter>> = parameters.collect();
        if self.owner == Some(id) {
            for parameter in parameters.iter().flatten() {
                if let Parameter::Name(name) = parameter {
                    self.index.equation_parameters.push(*name);
                }
            }
        }
        if !function.contracts.is_empty() {
            self.contracts(&function.contracts, parameters);
        }
        self.type_variables.close(variables);

        let details = self.details(id);
        details.doc.clone_from(&function.doc);
        let contracts = function.contracts.iter();
        details.contracts = contracts.map(|it| (it.kind, it.condition.span)).collect();
        let patterns = function.equations.last().map_or(&[][..], |it| &it.params);
        details.parameters = patterns.iter().map(|pattern| pattern.span).collect();
    }

    fn equation(
        &mut self,
        equation: &ast::Equation,
        signature: Option<&ast::Signature>,
    ) -> Vec<Parameter> {
        let mark = self.locals.mark();
        let mut rest = signature.map(|signature| &signature.ty);
        let mut parameters = Vec::with_capacity(equation.params.len());
        self.shape(equation.params.len());
        for pattern in &equation.params {
            let parameter = self.parameter(pattern);
            rest = match (rest.map(|ty| &ty.kind), &parameter) {
                // How many patterns it takes is not known here.
                (_, Parameter::BareConstructor { .. }) => None,
                (Some(ast::TypeKind::Function { param, result, .. }), parameter) => {
                    if let Parameter::Name(id) = parameter {
                        self.declaration(*id).written_type = Some(self.before_arrow(param));
                    }
                    Some(result)
                }
                _ => None,
            };
            parameters.push(parameter);
        }
        self.region(equation.span);
        self.expr(&equation.body);
        self.locals.close(mark);
        parameters
    }

    fn parameter(&mut self, pattern: &ast::Pattern) -> Parameter {
        let (mark, id) = (self.locals.mark(), self.next_id());
        self.pattern(pattern, Kind::Parameter);
        match &pattern.kind {
            PatternKind::Var(_) => Parameter::Name(id),
            PatternKind::Record(_) | PatternKind::Tuple(_) => {
                Parameter::Parts(self.locals.since(mark).collect())
            }
            PatternKind::Constructor { module, name, .. } => {
                let (module, name) = (module.as_ref().map(|module| module.span), name.span);
                if module.unwrap_or(name).to(name) == pattern.span {
                    Parameter::BareConstructor { module, name }
                } else {
                    Parameter::Other
                }
            }
            _ => Parameter::Other,
        }
    }

    fn contracts(&mut self, contracts: &[ast::Contract], parameters: Vec<Vec<Parameter>>) {
        let (outer, position) = (self.contract, self.index.contracts.len() as u32);
        self.index.contracts.push(parameters);
        for ast::Contract { kind, condition } in contracts {
            self.contract = Some(OpenContract {
                position,
                kind: *kind,
                first_own: self.next_id(),
            });
            self.region(condition.span);
            self.expr(condition);
        }
        self.contract = outer;
    }

    fn pattern(&mut self, pattern: &ast::Pattern, kind: Kind) {
        self.pattern_after(None, pattern, kind);
    }

    /// In a later alternative, a name stands for the one that was bound since the mark `first`.
    fn pattern_after(&mut self, first: Option<usize>, pattern: &ast::Pattern, kind: Kind) {
        self.shape(discriminant(&pattern.kind));
        let mut all = |parts: &[ast::Pattern]| {
            self.shape(parts.len());
            for part in parts {
                self.pattern_after(first, part, kind);
            }
        };
        match &pattern.kind {
            PatternKind::Wildcard | PatternKind::Literal(_) => {}
            PatternKind::Var(name) => {
                match first.and_then(|mark| self.locals.get_since(mark, &name.name)) {
                    Some(id) => self.mention(name.span, Refers::Declared(id), Role::Equation),
                    None => _ = self.declare(name, kind, name.span),
                }
            }
            PatternKind::Constructor { module, name, args } => {
                all(args);
                self.mention_global(Namespace::Constructor, module.as_deref(), name);
            }
            PatternKind::List(parts) | PatternKind::Tuple(parts) => all(parts),
            PatternKind::Cons { head, tail } => {
                self.pattern_after(first, head, kind);
                self.pattern_after(first, tail, kind);
            }
            PatternKind::Alternatives(options) => {
                self.shape(options.len());
                let (mut since, mark) = (first, self.locals.mark());
                for option in options {
                    self.pattern_after(since, option, kind);
                    since = since.or(Some(mark));
                }
            }
            PatternKind::Record(fields) => {
                let visit = |this: &mut Self, value: &_| this.pattern_after(first, value, kind);
                self.fields(fields, |value| value.span, visit);
            }
            PatternKind::Error(names) => {
                for name in names {
                    self.declare(name, kind, name.span);
                }
            }
        }
    }

    fn fields<T>(
        &mut self,
        fields: &[Field<T>],
        span_of: fn(&T) -> Span,
        visit: impl Fn(&mut Self, &T),
    ) {
        self.shape(fields.len());
        for Field { label, value } in fields {
            self.mention(label.span, Refers::Field, Role::Use);
            visit(self, value);
            if label.span == span_of(value)
                && let Some(mention) = self.index.mentions.last_mut()
            {
                mention.is_label = true;
            }
        }
    }

    fn value_name(&mut self, name: &Ident) {
        let local = self.locals.get_since(0, &name.name);
        let refers = match (local, self.contract) {
            (Some(id), contract) if contract.is_none_or(|it| id >= it.first_own) => {
                Refers::Declared(id)
            }
            (_, Some(open)) if open.kind == ContractKind::Ensures && name.name == "result" => {
                Refers::Result
            }
            (_, Some(open)) => Refers::InContract(open.position, local),
            (_, None) => Refers::Global(Namespace::Value),
        };
        self.mention(name.span, refers, Role::Use);
    }

    pub fn expr(&mut self, expr: &ast::Expr) {
        self.shape(discriminant(&expr.kind));
        let mark = self.locals.mark();
        match &expr.kind {
            ExprKind::Var(name) => self.value_name(name),
            ExprKind::Constructor(name) => self.mention_global(Namespace::Constructor, None, name),
            ExprKind::Qualified { module, name } => {
                let namespace = if name.name.starts_with(char::is_uppercase) {
                    Namespace::Constructor
                } else {
                    Namespace::Value
                };
                self.mention_global(namespace, Some(module), name);
            }
            ExprKind::Interpolation(parts) => parts.iter().for_each(|it| self.string_part(it)),
            ExprKind::Case { subject, arms } => {
                self.expr(subject);
                self.shape(arms.len());
                for arm in arms {
                    self.pattern(&arm.pattern, Kind::Local);
                    self.region(arm.pattern.span.to(arm.body.span));
                    arm.parts().for_each(|part| self.expr(part));
                    self.locals.close(mark);
                }
            }
            ExprKind::Lambda { params, body } => {
                params
                    .iter()
                    .for_each(|it| self.pattern(it, Kind::Parameter));
                self.scoped(body);
            }
            ExprKind::Block { stmts, value } => {
                self.shape(stmts.len());
                stmts.iter().for_each(|stmt| self.statement(stmt));
                self.scoped(value);
            }
            ExprKind::Comprehension {
                element,
                qualifiers,
            } => {
                self.shape(qualifiers.len());
                for qualifier in qualifiers {
                    match qualifier {
                        Qualifier::Generator { pattern, list } => {
                            self.scoped(list);
                            self.pattern(pattern, Kind::Local);
                        }
                        Qualifier::Guard(test) => self.scoped(test),
                    }
                }
                self.scoped(element);
            }
            ExprKind::Annotated { value, ty, cons } => self.annotated(value, ty, *cons),
            ExprKind::Record(fields) => self.fields(fields, |value| value.span, Self::expr),
            ExprKind::Update { base, fields } => {
                self.expr(base);
                self.fields(fields, |value| value.span, Self::expr);
            }
            ExprKind::Field { record, label } => {
                self.expr(record);
                self.mention(label.span, Refers::Field, Role::Use);
            }
            _ => {
                let parts = expr.parts();
                self.shape(parts.len());
                parts.into_iter().for_each(|part| self.expr(part));
            }
        }
        self.locals.close(mark);
    }

    /// An expression in which other locals are in scope than around it.
    fn scoped(&mut self, expr: &ast::Expr) {
        self.region(expr.span);
        self.expr(expr);
    }

    fn statement(&mut self, stmt: &Stmt) {
        self.shape(discriminant(stmt));
        match stmt {
            Stmt::Let {
                pattern,
                signature: Some(signature),
                value,
            } => {
                let variables = self.type_variables.mark();
                self.signature(signature);
                self.scoped(value);
                self.type_variables.close(variables);
                let id = self.next_id();
                self.pattern(pattern, Kind::Local);
                if let PatternKind::Var(Ident { name, .. }) = &pattern.kind {
                    self.declaration(id).written_type = Some(written_type(signature));
                    let again = name_at(signature.span, name);
                    self.mention(again, Refers::Declared(id), Role::Equation);
                }
            }
            Stmt::Let { pattern, value, .. } | Stmt::Bind { pattern, value } => {
                self.scoped(value);
                self.pattern(pattern, Kind::Local);
            }
            Stmt::Function(function) => {
                let id = self.declare(&function.name, Kind::LocalFunction, function.span);
                self.region(function.span);
                self.function(id, Refers::Declared(id), function);
            }
            Stmt::Expr(effect) => self.scoped(effect),
        }
    }

    fn string_part(&mut self, part: &StringPart) {
        let from = self.index.mentions.len();
        part.value().into_iter().for_each(|value| self.expr(value));
        if let StringPart::Formatted(formatted) = part
            && let Some(colon) = formatted.cons
        {
            self.restrict(from, colon, true);
        }
    }

    fn annotated(&mut self, value: &ast::Expr, ty: &ast::Type, cons: Option<Span>) {
        let of_value = self.index.mentions.len();
        self.expr(value);
        if let Some(colon) = cons {
            self.restrict(of_value, colon, true);
        }
        let (of_type, variables) = (self.index.mentions.len(), self.type_variables.mark());
        self.ty(ty);
        self.type_variables.close(variables);
        if let Some(colon) = cons {
            self.restrict(of_type, colon, false);
        }
    }

    /// Ties the mentions from a position on that follow a doubtful `:` to one reading of it.
    fn restrict(&mut self, from: usize, Span { start: colon, .. }: Span, is_cons: bool) {
        for mention in &mut self.index.mentions[from..] {
            sno_budget::checkpoint();
            if mention.span.start > colon {
                mention.only_if = Some(Reading { colon, is_cons });
            }
        }
    }
}

/// The type and its constraints.
fn written_type(signature: &ast::Signature) -> Span {
    signature.ty.span.to(signature.span.after())
}
