//! Equations, lambdas and `case`: everything that matches patterns and then gives a value.

use sno_syntax::Span;
use sno_syntax::ast::{self, Ident};

use super::Why;
use super::build::{node, unknown};
use crate::checker::Checker;
use crate::coverage::Matching;
use crate::errors::Problem;
use crate::graph::Node;
use crate::typed::*;

/// One parameter as written: a pattern, or a bare constructor and the patterns that it takes.
pub(super) type Parameter<'a> = &'a [ast::Pattern];

impl<'a> Checker<'a> {
    /// The parameter and result of a type that is, or can become, a function.
    pub(super) fn as_function(&mut self, ty: TypeId) -> Option<(TypeId, TypeId)> {
        match self.node(ty) {
            Node::Function { param, result, .. } => Some((param, result)),
            Node::Unknown => Some((TypeId::UNKNOWN, TypeId::UNKNOWN)),
            Node::Variable(_) => {
                let (param, result) = (self.fresh(), self.fresh());
                let function = self.program.graph.arrow(param, result, false);
                self.try_unify(ty, function).ok().map(|()| (param, result))
            }
            _ => None,
        }
    }

    /// Takes up to `count` parameters off a function type.
    fn split(&mut self, mut ty: TypeId, count: usize) -> (Vec<TypeId>, TypeId) {
        let mut params = Vec::with_capacity(count);
        while params.len() < count
            && let Some((param, result)) = self.as_function(ty)
        {
            params.push(param);
            ty = result;
        }
        (params, ty)
    }

    /// Checks a named function's equations and contract against its type.
    pub(super) fn function(
        &mut self,
        written: &'a ast::Function,
        ty: TypeId,
        is_declared: bool,
    ) -> Function {
        let name = written.name.name.as_str();
        let equations: Vec<Vec<Parameter>> = written
            .equations
            .iter()
            .map(|equation| self.parameters(&equation.params))
            .collect();
        // If the first equation alone is shorter, it is the one that forgot a parameter.
        let arity = match &equations[..] {
            [first, second, rest @ ..]
                if !is_declared && rest.iter().all(|other| other.len() == second.len()) =>
            {
                first.len().max(second.len())
            }
            all => all.first().map_or(0, Vec::len),
        };
        let (mut types, mut result) = self.split(ty, arity);
        if types.len() < arity {
            self.report_extra_parameters(written, arity, ty, types.len());
            types.resize(arity, TypeId::UNKNOWN);
            result = TypeId::UNKNOWN;
        }
        let value = if written.is_async {
            self.async_result(&written.name, result)
        } else {
            result
        };
        let (mut arms, mut is_sound) = (Vec::with_capacity(equations.len()), !written.broken);
        for (equation, parameters) in written.equations.iter().zip(&equations) {
            let why = match arms.is_empty() {
                _ if is_declared => Why::Signature { name },
                true => Why::Nothing,
                false if arity == 0 => Why::Redefined { name },
                false => Why::Branch {
                    first: &written.equations[0].body,
                },
            };
            let (mark, errors) = (self.env.mark(), self.errors);
            let is_aligned = parameters.len() == arity;
            if !is_aligned {
                self.report_uneven_equations(written, equation, parameters.len(), arity);
            }
            let mut starts = Vec::with_capacity(parameters.len() + 1);
            let patterns = parameters.iter().enumerate().map(|(position, parameter)| {
                starts.push(self.env.mark());
                self.parameter(
                    parameter,
                    if is_aligned {
                        types[position]
                    } else {
                        TypeId::UNKNOWN
                    },
                    mark,
                )
            });
            let patterns: Vec<Pattern> = patterns.collect();
            starts.push(self.env.mark());
            is_sound &= is_aligned && self.errors == errors;
            let body = self.check(
                &equation.body,
                if is_aligned { value } else { TypeId::UNKNOWN },
                why,
            );
            if is_declared && self.errors == errors {
                self.check_linear(Some(name), ty, parameters, &starts, &body);
            }
            self.env.close(mark);
            arms.push(Arm::plain(patterns, body));
        }
        let heads = || {
            written
                .equations
                .iter()
                .map(|equation| equation.head)
                .collect()
        };
        let exhaustive = is_sound
            && self.check_coverage(&arms, Matching::Equations(name), written.name.span, heads);
        let (params, mut body) = self.over_parameters(
            arms,
            &types,
            value,
            Some(&written.name),
            exhaustive,
            written.name.span,
        );
        if written.is_async {
            let work = self.delayed(body);
            body = self.call_library("task_async", vec![work], result, written.name.span);
        }
        let named: Vec<_> = params.iter().copied().zip(types).collect();
        Function {
            contract: self.contract(written, &equations, &named, result),
            params,
            body,
        }
    }

    /// Turns arms into parameters and a body. One arm of plain names needs no match.
    fn over_parameters(
        &mut self,
        mut arms: Vec<Arm>,
        types: &[TypeId],
        result: TypeId,
        name: Option<&Ident>,
        exhaustive: bool,
        span: Span,
    ) -> (Vec<LocalId>, Expr) {
        let is_plain = |arm: &Arm| {
            arm.patterns
                .iter()
                .all(|pattern| matches!(pattern, Pattern::Bind(_) | Pattern::Wildcard))
        };
        if arms.first().is_some_and(is_plain) {
            let Arm { patterns, body, .. } = arms.swap_remove(0);
            let params = patterns.into_iter().map(|pattern| match pattern {
                Pattern::Bind(local) => local,
                _ => self.new_local(),
            });
            return (params.collect(), body);
        }
        let params: Vec<LocalId> = types.iter().map(|_| self.new_local()).collect();
        let subjects = params
            .iter()
            .zip(types)
            .map(|(param, ty)| node(ExprKind::Local(*param), *ty, span))
            .collect();
        let function_name = name.map(|name| name.name.as_str().into());
        (
            params,
            node(
                ExprKind::Match {
                    subjects,
                    arms,
                    function_name,
                    exhaustive,
                },
                result,
                span,
            ),
        )
    }

    pub(super) fn check_lambda(
        &mut self,
        whole: &'a ast::Expr,
        params: &'a [ast::Pattern],
        body: &'a ast::Expr,
        expected: TypeId,
        why: Why<'a>,
    ) -> Expr {
        let parameters = self.parameters(params);
        // Only what is known already is used, so that a wrong lambda is blamed as a whole.
        let (mut types, mut result) = (Vec::with_capacity(parameters.len()), Some(expected));
        for _ in &parameters {
            let (param, rest) = match result.map(|ty| self.node(ty)) {
                Some(Node::Function { param, result, .. }) => (param, Some(result)),
                Some(Node::Unknown) => (TypeId::UNKNOWN, result),
                _ => (self.fresh(), None),
            };
            types.push(param);
            result = rest;
        }
        let (mark, errors) = (self.env.mark(), self.errors);
        let mut starts = Vec::with_capacity(parameters.len() + 1);
        let patterns = parameters.iter().zip(&types).map(|(parameter, ty)| {
            starts.push(self.env.mark());
            self.parameter(parameter, *ty, mark)
        });
        let patterns = patterns.collect();
        starts.push(self.env.mark());
        let is_sound = self.errors == errors;
        let value = result.unwrap_or_else(|| self.fresh());
        let body = self.check(body, value, Why::Nothing);
        if self.errors == errors {
            let name = match why {
                Why::Signature { name } => Some(name),
                _ => None,
            };
            self.check_linear(name, expected, &parameters, &starts, &body);
        }
        let arms = vec![Arm::plain(patterns, body)];
        self.env.close(mark);
        let exhaustive =
            is_sound && self.check_coverage(&arms, Matching::Lambda, whole.span, Vec::new);
        let (params, body) =
            self.over_parameters(arms, &types, value, None, exhaustive, whole.span);
        let ty = self.program.graph.function(&types, value);
        if result.is_none() && !self.expect(whole, ty, expected, why) {
            return unknown(whole.span);
        }
        node(
            ExprKind::Lambda(Box::new(Function::plain(params, body))),
            ty,
            whole.span,
        )
    }

    pub(super) fn check_case(
        &mut self,
        span: Span,
        subject: &'a ast::Expr,
        written: &'a [ast::Arm],
        expected: TypeId,
        mut why: Why<'a>,
    ) -> Expr {
        let head = Span {
            end: subject.span.end,
            ..span
        };
        let subject = self.infer(subject);
        let (was_open, mut is_sound) = (self.is_open(expected), true);
        let mut arms = Vec::with_capacity(written.len());
        for arm in written {
            let (mark, errors) = (self.env.mark(), self.errors);
            let patterns = vec![self.pattern(&arm.pattern, subject.ty, mark)];
            is_sound &= self.errors == errors;
            let guard = arm.guard.as_ref();
            let guard = guard.map(|test| self.check(test, TypeId::BOOL, Why::Condition));
            let may_fail =
                |test: &Expr| !matches!(test.kind, ExprKind::Literal(Literal::Bool(true)));
            arms.push(Arm {
                patterns,
                guard: guard.filter(may_fail).map(Box::new),
                body: self.check(&arm.body, expected, why),
            });
            self.env.close(mark);
            if was_open {
                why = Why::Branch {
                    first: &written[0].body,
                };
            }
        }
        let heads = || written.iter().map(|arm| arm.pattern.span).collect();
        let exhaustive = is_sound && self.check_coverage(&arms, Matching::Case, head, heads);
        node(
            ExprKind::Match {
                subjects: vec![subject],
                arms,
                function_name: None,
                exhaustive,
            },
            expected,
            head,
        )
    }

    fn report_extra_parameters(
        &mut self,
        written: &ast::Function,
        arity: usize,
        ty: TypeId,
        allowed: usize,
    ) {
        let (name, [ty]) = (&written.name.name, self.describe([ty]));
        let problem = Problem::ExtraParameters {
            name,
            ty: &ty,
            allowed,
            given: arity,
        };
        self.error(written.equations[0].head, problem);
    }

    fn report_uneven_equations(
        &mut self,
        written: &ast::Function,
        equation: &ast::Equation,
        count: usize,
        arity: usize,
    ) {
        if self.drops_error() {
            return;
        }
        // An unreadable pattern or an unknown constructor has been reported, and explains the count.
        self.solver.spend(arity);
        let compared = written
            .equations
            .iter()
            .take(2)
            .flat_map(|other| &other.params)
            .chain(&equation.params);
        if compared
            .into_iter()
            .any(|pattern| self.is_unreadable(pattern))
        {
            return;
        }
        let name = &written.name.name;
        let problem = Problem::UnevenEquations {
            name,
            wanted: arity,
            given: count,
        };
        self.error(equation.head, problem);
    }
}
