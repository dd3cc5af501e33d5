//! Blocks: bindings, local functions and `<-`.

use sno_syntax::Span;
use sno_syntax::ast::{self, ExprKind as Written, PatternKind, Stmt};

use super::Why;
use super::build::{apply, block, node, unknown};
use super::pattern::Variant;
use crate::checker::Checker;
use crate::coverage::Matching;
use crate::flow::Dropper;
use crate::graph::{Needs, Node};
use crate::typed::*;

/// Whether evaluating this does no work, so that a binding of it can be generic.
pub(super) fn is_value(expr: &ast::Expr) -> bool {
    match &expr.kind {
        Written::Var(name) => name.name != "chan",
        Written::Literal(_)
        | Written::Lambda { .. }
        | Written::Constructor(_)
        | Written::Qualified { .. }
        | Written::Operator(_) => true,
        Written::Apply { function, args } => {
            matches!(function.kind, Written::Constructor(_)) && args.iter().all(is_value)
        }
        Written::Binary {
            op: ast::BinaryOp::Cons,
            left: a,
            right: b,
            ..
        } => is_value(a) && is_value(b),
        Written::Annotated { value, .. } => is_value(value),
        Written::List(items) | Written::Tuple(items) => items.iter().all(is_value),
        Written::Record(fields) => fields.iter().all(|field| is_value(&field.value)),
        _ => false,
    }
}

/// The data type that `<-` takes apart, and the positions of its `Ok` and `Err`.
type Fallible = (DataId, u32, u32);

impl<'a> Checker<'a> {
    pub(super) fn check_block(
        &mut self,
        span: Span,
        stmts: &'a [Stmt],
        value: &'a ast::Expr,
        expected: TypeId,
        why: Why<'a>,
    ) -> Expr {
        let (mark, depth) = (self.env.mark(), self.later_statements.len());
        let (mut statements, mut after_bind) = (Vec::with_capacity(stmts.len()), None);
        for (position, stmt) in stmts.iter().enumerate() {
            self.later_statements.truncate(depth);
            self.later_statements.push(&stmts[position..]);
            let Stmt::Bind {
                pattern,
                value: source,
            } = stmt
            else {
                statements.extend(self.statement(stmt, expected));
                continue;
            };
            let source = self.infer(source);
            let Some(fallible) = self.fallible(source.ty) else {
                statements.push(self.destructure(pattern, source));
                continue;
            };
            let why = if self.is_open(expected) {
                Why::AfterBind
            } else {
                why
            };
            after_bind =
                Some(
                    self.bind_result(pattern, source, fallible, expected, |this, expected| {
                        this.check_block(span, &stmts[position + 1..], value, expected, why)
                    }),
                );
            break;
        }
        self.later_statements.truncate(depth);
        let value = after_bind.unwrap_or_else(|| self.check(value, expected, why));
        self.env.close(mark);
        block(statements, value, span)
    }

    fn statement(&mut self, stmt: &'a Stmt, block: TypeId) -> Option<Statement> {
        sno_budget::checkpoint();
        Some(match stmt {
            Stmt::Expr(effect) => self.effect(effect, Dropper::Statement { block }),
            Stmt::Function(function) => return self.local_function(function),
            Stmt::Let {
                pattern:
                    ast::Pattern {
                        kind: PatternKind::Var(name),
                        ..
                    },
                signature,
                value,
            } => self.named_binding(name, signature.as_deref(), value),
            Stmt::Let { pattern, value, .. } | Stmt::Bind { pattern, value } => {
                let value = self.infer(value);
                self.destructure(pattern, value)
            }
        })
    }

    /// Checks an expression that runs only for what it does.
    pub(super) fn effect(&mut self, written: &'a ast::Expr, by: Dropper) -> Statement {
        let effect = self.infer(written);
        self.flow.note_dropped(effect.ty, written.span, by);
        Statement::Bind(Pattern::Wildcard, effect)
    }

    fn destructure(&mut self, written: &'a ast::Pattern, value: Expr) -> Statement {
        let errors = self.errors;
        let pattern = self.pattern(written, value.ty, self.env.mark());
        let arms = [Arm::plain(vec![pattern], value)];
        if self.errors == errors {
            self.check_coverage(&arms, Matching::Binding, written.span, Vec::new);
        }
        let [
            Arm {
                mut patterns, body, ..
            },
        ] = arms;
        Statement::Bind(patterns.remove(0), body)
    }

    /// Infers something one level deeper, so that what it leaves open is generic.
    fn generic<T>(
        &mut self,
        signature: Option<&'a ast::Signature>,
        infer: impl FnOnce(&mut Self, TypeId) -> T,
    ) -> (T, TypeId) {
        let (start, outer) = (self.solver.snapshot(), self.enclosing_variables.len());
        self.level += 1;
        let ty = match signature {
            Some(written) => {
                let signature = self.signature(written, Vec::new(), true);
                self.enclosing_variables.extend(signature.variables);
                signature.ty
            }
            None => self.fresh(),
        };
        let inferred = infer(self, ty);
        self.enclosing_variables.truncate(outer);
        self.level -= 1;
        self.settle_constrained(start, self.level, &[ty]);
        (inferred, ty)
    }

    fn named_binding(
        &mut self,
        name: &'a ast::Ident,
        signature: Option<&'a ast::Signature>,
        written: &'a ast::Expr,
    ) -> Statement {
        let why = signature.map_or(Why::Nothing, |_| Why::Signature { name: &name.name });
        if !is_value(written) {
            let value = match signature {
                Some(signature) => {
                    let ty = self.signature(signature, Vec::new(), false).ty;
                    Expr {
                        ty,
                        ..self.check(written, ty, why)
                    }
                }
                None => self.infer(written),
            };
            return Statement::Bind(Pattern::Bind(self.bind_local(name, value.ty)), value);
        }
        let (body, ty) = self.generic(signature, |this, ty| this.check(written, ty, why));
        self.note_local_text(name, &body);
        let inside = self.program.graph.nodes_above(self.level, &[ty]);
        self.solver.spend(inside.len());
        let is_generic = inside
            .iter()
            .any(|(_, node)| matches!(node, Node::Variable(_)));
        if !is_generic && !matches!(body.kind, ExprKind::Lambda(_)) {
            return Statement::Bind(Pattern::Bind(self.bind_local(name, ty)), body);
        }
        let id = self.new_local();
        self.bind_as(name, id, ty, Some(self.level));
        Statement::Function {
            name: id,
            written: name.name.as_str().into(),
            ty,
            function: Function::plain(Vec::new(), body),
        }
    }

    fn local_function(&mut self, written: &'a ast::Function) -> Option<Statement> {
        let (name, is_declared) = (&written.name, written.signature.is_some());
        let (id, above) = (self.new_local(), Some(self.level));
        if written.equations.is_empty() {
            self.report_lone_signature(written);
            self.bind_local(name, TypeId::UNKNOWN);
            return None;
        }
        let is_unknown = written.broken && !is_declared;
        let (function, ty) = self.generic(written.signature.as_ref(), |this, ty| {
            // Its own calls are generic only under a signature that leaves nothing to infer.
            let inside = this.program.graph.nodes_above(this.level - 1, &[ty]);
            let is_fixed = is_declared && !inside.iter().any(|(inner, _)| this.is_open(*inner));
            let ty = if is_unknown { TypeId::UNKNOWN } else { ty };
            this.bind_as(name, id, ty, above.filter(|_| is_fixed));
            this.function(written, ty, is_declared)
        });
        let ty = if is_unknown { TypeId::UNKNOWN } else { ty };
        self.bind_as(name, id, ty, above);
        Some(Statement::Function {
            name: id,
            written: name.name.as_str().into(),
            ty,
            function,
        })
    }

    fn fallible(&self, ty: TypeId) -> Option<Fallible> {
        let id = match (self.node(ty), self.find_variant_in(None, "Ok")) {
            (Node::Data(id, _), _) => id,
            (Node::Variable(open), Some(Variant::Of(id, _)))
                if open.rigid.is_none()
                    && open.parts.is_empty()
                    && !open.needs.has(Needs::NUM.with(Needs::SEQ)) =>
            {
                id
            }
            _ => return None,
        };
        let (ok, err) = self.program.data(id).ok_and_err()?;
        Some((id, ok, err))
    }

    fn bind_result(
        &mut self,
        written: &'a ast::Pattern,
        source: Expr,
        (data, ok, err): Fallible,
        mut expected: TypeId,
        rest: impl FnOnce(&mut Self, TypeId) -> Expr,
    ) -> Expr {
        let span = source.span;
        self.place = span;
        let (held, taken) = self.instantiate_constructor(data, ok);
        let (reason, failed) = self.instantiate_constructor(data, err);
        let (passed_on, left) = self.instantiate_constructor(data, err);
        let linked = [
            (taken, source.ty),
            (failed, taken),
            (passed_on[0], reason[0]),
        ];
        if let Err(clash) = linked
            .into_iter()
            .try_for_each(|(a, b)| self.try_unify(a, b))
        {
            self.report_clash(clash, span, taken, source.ty);
        } else if self.try_unify(expected, left).is_err() {
            self.report_unpassable_err(written, span, expected, left);
            expected = TypeId::UNKNOWN;
        }
        let Statement::Bind(pattern, _) = self.destructure(
            written,
            Expr {
                ty: held[0],
                ..unknown(span)
            },
        ) else {
            unreachable!("destructuring gives a binding");
        };
        let exhaustive = matches!(pattern, Pattern::Bind(_) | Pattern::Wildcard);
        let success = Arm {
            patterns: vec![Pattern::Constructor(data, ok, vec![pattern])],
            guard: None,
            body: rest(self, expected),
        };
        let (local, wrap) = (
            self.new_local(),
            self.program.graph.arrow(reason[0], left, false),
        );
        let failure = Arm {
            patterns: vec![Pattern::Constructor(data, err, vec![Pattern::Bind(local)])],
            guard: None,
            body: apply(
                node(ExprKind::Constructor(data, err), wrap, span),
                vec![node(ExprKind::Local(local), reason[0], span)],
                left,
                span,
            ),
        };
        node(
            ExprKind::Match {
                subjects: vec![source],
                arms: vec![success, failure],
                function_name: None,
                exhaustive,
            },
            expected,
            span,
        )
    }
}
