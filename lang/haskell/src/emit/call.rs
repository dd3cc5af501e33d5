//! Names and calls.

use sno_syntax::ast::BinaryOp;

use super::matching::constructor_name;
use super::{Emitter, MAX_EXPRESSIONS};
use crate::ast::{Expr, ExprKind};
use crate::infer::globals::{Global, Origin};
use crate::infer::types::Type;
use crate::laziness::has_partial_call;
use crate::refusal::{Refusal, Refused};
use crate::streams::COMBINATORS;
use crate::term::{Form, Target, Term};

/// An argument stays an expression for as long as it may still be given arguments of its own.
pub(super) enum Arg<'a> {
    Expr(&'a Expr),
    Term(Term),
}

/// `\x -> f a x` as `f a`, and `\a b -> a + b` as `(+)`.
pub(super) fn without_params(mut params: Vec<String>, mut body: Term) -> Term {
    if let (Form::Binary(op), [left, right]) = (&body.form, params.as_slice())
        && matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul)
        && body.parts[0].is_name(left)
        && body.parts[1].is_name(right)
    {
        return Term::literal(format!("({})", op.symbol()));
    }
    while let (Form::Apply, Some(param), Some((last, others))) =
        (&body.form, params.last(), body.parts.split_last())
        && last.is_name(param)
        && others
            .iter()
            .all(|other| other.is_cheap() && !other.mentions(param))
    {
        params.pop();
        body.parts.pop();
        if body.parts.len() == 1 {
            body = body.parts.remove(0);
        }
    }
    Term::lambda(params, body)
}

impl<'a> Emitter<'a, '_> {
    pub(super) fn term(&mut self, arg: Arg<'a>) -> Refused<Term> {
        self.call_arg(arg, Vec::new())
    }

    pub(super) fn terms(&mut self, args: Vec<Arg<'a>>) -> Refused<Vec<Term>> {
        args.into_iter().map(|arg| self.term(arg)).collect()
    }

    fn call_arg(&mut self, function: Arg<'a>, args: Vec<Arg<'a>>) -> Refused<Term> {
        match function {
            Arg::Expr(expr) => self.call(expr, args),
            Arg::Term(term) => Ok(term.apply(self.terms(args)?)),
        }
    }

    pub(super) fn call(&mut self, expr: &'a Expr, further: Vec<Arg<'a>>) -> Refused<Term> {
        self.expressions += 1;
        if self.expressions > MAX_EXPRESSIONS || self.inference.types.is_spent() {
            return Err(Refusal::too_complex(self.site));
        }
        match self.table_part(expr) {
            Some(part) => self.write_table_part(part, expr, further),
            None => self.ordinary_call(expr, further),
        }
    }

    pub(super) fn ordinary_call(&mut self, expr: &'a Expr, further: Vec<Arg<'a>>) -> Refused<Term> {
        let (function, written) = expr.as_call();
        let args: Vec<Arg> = written.into_iter().map(Arg::Expr).chain(further).collect();
        let outer = self.site;
        if self.origin == Origin::Program {
            self.site = function.span;
        }
        let term = match &function.kind {
            ExprKind::Name(name) => {
                let ty = self.type_of(function.id);
                self.call_name(name, ty, args)?
            }
            _ => self.plain(function)?.apply(self.terms(args)?),
        };
        if matches!(
            term.form,
            Form::Apply | Form::Tuple | Form::Binary(BinaryOp::Cons)
        ) {
            self.check_arguments(&term)?;
        }
        self.site = outer;
        Ok(term)
    }

    pub(super) fn check_arguments(&self, term: &Term) -> Refused<()> {
        if term
            .parts
            .iter()
            .any(|part| part.args_of("error").is_some())
        {
            return Err(Refusal::new(
                self.site,
                "An argument is evaluated before the call, even if it is not needed",
                "Put `error` in a branch of a conditional or a `case`.",
            ));
        }
        Ok(())
    }

    /// An action runs where it is written, so it cannot be kept in a value or passed on.
    pub(super) fn check_holds_no_action(&self, ty: Type) -> Refused<()> {
        let (name, args) = self.inference.types.parts(ty);
        let held = if &*name == "->" {
            &args[..1.min(args.len())]
        } else {
            &args[..]
        };
        if held.iter().any(|&part| self.is_action(part)) {
            return Err(Refusal::new(
                self.site,
                "An action is not a value: it runs where it is written",
                "Pass or keep a function of `()` in its place, as in `\\_ -> print 1`.",
            ));
        }
        match (&*name, args.as_slice()) {
            ("->", &[_, result]) => self.check_holds_no_action(result),
            _ => Ok(()),
        }
    }

    fn call_name(&mut self, name: &str, ty: Type, args: Vec<Arg<'a>>) -> Refused<Term> {
        let function = if let Some(local) = self.scope.iter().rfind(|local| local.written == name) {
            let first = local.name.clone();
            match local.binding {
                Some((group, binding)) => self.use_binding(group, binding, &first, ty)?,
                None => Term::name(&first),
            }
        } else if let (Origin::Program, Some((binding, first))) =
            (self.origin, self.top_level.get(name).cloned())
        {
            self.use_binding(0, binding, &first, ty)?
        } else {
            match self.inference.globals.value(name, self.origin) {
                Some(Global::Constructor(_, variant, _)) => {
                    Term::library(constructor_name(&variant.name))
                }
                Some(Global::Method(method, Origin::Library))
                    if COMBINATORS.contains(&method.name.as_str()) =>
                {
                    return self.combine(&method.name, args);
                }
                Some(Global::Method(method, origin)) => {
                    let arity = method.signature.ty.arrow_parts().len() - 1;
                    let args = self.terms(args)?;
                    return self.saturated(arity, args, |this, args| {
                        this.method((method, origin), ty, args)
                    });
                }
                None => return Err(Refusal::unknown_name(self.site, name)),
            }
        };
        self.check_holds_no_action(ty)?;
        let args = self.terms(args)?;
        // A function that is given only some of its arguments may never be called.
        let arity = self
            .inference
            .types
            .split_function(ty, args.len() + 1)
            .0
            .len();
        if arity > args.len() && args.iter().any(|arg| self.may_be_unneeded(arg)) {
            return self.saturated(arity, args, |_, args| Ok(function.apply(args)));
        }
        Ok(function.apply(args))
    }

    /// Whether computing it early could fail, or compute a lazy binding.
    fn may_be_unneeded(&self, term: &Term) -> bool {
        let is_lazy = |part: &Term| {
            self.scope
                .iter()
                .any(|local| local.is_lazy && part.is_name(&local.name))
        };
        has_partial_call(term) || term.any(&is_lazy)
    }

    /// What `write` makes of exactly `arity` arguments. Missing ones become parameters.
    pub(super) fn saturated(
        &mut self,
        arity: usize,
        mut args: Vec<Term>,
        write: impl FnOnce(&mut Self, Vec<Term>) -> Refused<Term>,
    ) -> Refused<Term> {
        if args.len() >= arity {
            let further = args.split_off(arity);
            return Ok(write(self, args)?.apply(further));
        }
        let is_early_safe = !args
            .iter()
            .any(|arg| !arg.is_function() && self.may_be_unneeded(arg));
        let mut shared = Vec::new();
        for arg in args.iter_mut().filter(|arg| !arg.is_cheap()) {
            let name = self.names.unique("given");
            shared.push((
                Target::name(&name),
                std::mem::replace(arg, Term::name(&name)),
            ));
        }
        let params: Vec<String> = (args.len()..arity)
            .map(|_| self.names.unique("it"))
            .collect();
        args.extend(params.iter().map(|param| Term::name(param)));
        let body = write(self, args)?;
        if shared.is_empty() && is_early_safe {
            return Ok(without_params(params, body));
        }
        if is_early_safe
            && matches!(body.form, Form::Apply)
            && let mut partial = without_params(params.clone(), body.clone())
            && !partial.is_function()
        {
            for (target, value) in &shared {
                partial.substitute(&target.pattern, value);
            }
            return Ok(partial);
        }
        Ok(Term::lazy_let(shared, Term::lambda(params, body)))
    }

    /// `$`, `.` and their like, which leave no trace once they have all their arguments.
    fn combine(&mut self, name: &str, mut args: Vec<Arg<'a>>) -> Refused<Term> {
        let arity = if matches!(name, "." | "flip") { 3 } else { 2 };
        if args.len() < arity {
            // The functions stay expressions, so that each is written with its argument.
            let functions = match name {
                "." => args.len(),
                "&" => 0,
                _ => args.len().min(1),
            };
            let values = self.terms(args.split_off(functions))?;
            return self.saturated(arity - functions, values, |this, values| {
                args.extend(values.into_iter().map(Arg::Term));
                this.combine(name, args)
            });
        }
        if name == "&" {
            args.swap(0, 1);
        }
        let function = args.remove(0);
        if name == "flip" {
            args.swap(0, 1);
        }
        if name == "." {
            let (inner, value) = (args.remove(0), args.remove(0));
            args.insert(0, Arg::Term(self.call_arg(inner, vec![value])?));
        }
        self.call_arg(function, args)
    }
}
