//! Lambdas: those that a built-in calls, and those that are kept as values.

use super::call::RESULT;
use super::flow::or_unit;
use super::sharing::{Staleness, Vars};
use super::{Outcome, Slot, Translator, Value};
use crate::ast::{Call, Expr, ExprKind, Function, Var};
use crate::code::{self, Code, apply, lambda};
use crate::prepare::{Changes, build};
use crate::types::{Sequence, Type};

impl Translator<'_> {
    /// Writes code that runs any number of times, inside a lambda or a comprehension.
    pub(super) fn enclosed<T>(
        &mut self,
        whole: &Expr,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        let before = self.frame.env.clone();
        for (var, ty) in &before.types {
            if ty.is_sequence(Sequence::Iterator) {
                self.frame.env.sharing.make_stale(*var, Staleness::Consumed);
            }
        }
        let was_repeated = std::mem::replace(&mut self.frame.is_repeated, true);
        let reads = std::mem::take(&mut self.frame.reads);
        let result = work(self);
        (self.frame.is_repeated, self.frame.reads) = (was_repeated, reads);
        let inside = std::mem::replace(&mut self.frame.env, before);
        for (var, why) in inside.sharing.stale() {
            let is_new = !self.frame.env.sharing.stale().any(|it| it.0 == var);
            if is_new && why != Staleness::Consumed && self.frame.env.types.contains_key(&var) {
                if whole.mentions().contains(&var) {
                    return self.refuse_stale(var, why);
                }
                self.frame.env.sharing.make_stale(var, why);
            }
        }
        result
    }

    /// How many arguments a callback names, if it is a lambda or one of the program's functions.
    pub fn arity(&self, function: &Expr) -> Option<usize> {
        match &function.kind {
            ExprKind::Lambda(lambda) => Some(lambda.params.len()),
            _ => None,
        }
    }

    /// The parameters and the body of a function that a built-in calls with values of these types.
    /// A JavaScript lambda may name fewer.
    pub fn callback_parts(
        &mut self,
        function: &Expr,
        args: &[Type],
    ) -> Outcome<(Vec<Code>, Value)> {
        self.enclosed(function, |this| {
            if let ExprKind::Lambda(lambda) = &function.kind {
                return this.at(function.id, function.span, |this| {
                    let slot = Slot::Site(this.site());
                    this.lambda_parts(lambda, args, slot)
                });
            }
            let params: Vec<Var> = args.iter().map(|_| this.temporary("x")).collect();
            this.frame
                .env
                .types
                .extend(params.iter().copied().zip(args.iter().cloned()));
            let args = params.iter().map(|param| build::var(*param, function.span));
            let body = this.expr(&build::call(function.clone(), args.collect()));
            Ok((params.into_iter().map(Code::from).collect(), body))
        })
    }

    /// The same as one function, with the type of its result.
    pub fn callback(&mut self, function: &Expr, args: &[Type]) -> Outcome {
        let (params, body) = self.callback_parts(function, args)?;
        Ok(Value::new(lambda(params, body.code), body.ty))
    }

    /// A callback of whose result only the truth counts.
    pub fn predicate(&mut self, function: &Expr, args: &[Type]) -> Outcome<Code> {
        let (params, body) = self.callback_parts(function, args)?;
        let test = self.truth(body);
        Ok(lambda(params, self.settle(test).unwrap_or_else(code::unit)))
    }

    fn lambda_parts(
        &mut self,
        function: &Function,
        args: &[Type],
        result: Slot,
    ) -> Outcome<(Vec<Code>, Value)> {
        let count = function.params.len();
        if count > args.len() || self.is_python() && count < args.len() {
            return self.refuse(
                format!("This function has {count} parameters, and is given {} arguments", args.len()),
                "Give it one parameter for each argument. `enumerate` pairs elements with positions.",
            );
        }
        // An argument may be part of any collection around it.
        let around: Vars = self.frame.env.types.keys().copied().collect();
        let mut params = vec![code::wildcard(); args.len()];
        for (position, (param, ty)) in function.params.iter().zip(args).enumerate() {
            let Some(var) = param.target.as_var() else {
                continue;
            };
            self.rebind(var, ty.clone(), &Vars::new());
            for other in around
                .iter()
                .filter(|other| self.may_share(var, **other))
                .collect::<Vec<_>>()
            {
                self.frame.env.sharing.pair(var, *other);
            }
            params[position] = var.into();
        }
        let body = self.body(&function.body, &|this, value| {
            let ty = this.fill(result, &value.ty);
            this.convert(value, &ty)
        });
        Ok((params, Value::new(body, self.slot(result))))
    }

    /// A lambda that is kept or passed on. Its parameters have the types of all calls of its class.
    pub(super) fn function_value(&mut self, whole: &Expr, function: &Function) -> Outcome {
        let is_outer = |var: &Var| !whole.span.contains(self.program.variable(*var).span);
        let mut captured = whole.mentions().into_iter().filter(is_outer);
        if let Some(var) = captured.find(|var| !self.program.variable(*var).is_stable) {
            return self.refuse(
                format!(
                    "This function is kept, and would see later changes of `{}`",
                    self.name_of(var)
                ),
                "A lambda keeps the values that it was made with. Pass the value as an argument.",
            );
        }
        for var in whole.mentions() {
            if let Some(ty) = self.frame.env.types.get(&var).cloned() {
                self.freeze(&ty);
            }
        }
        let own = self.class();
        let class = self.classes.root(own);
        let count = function.params.len();
        // A call with another number of arguments finds no result.
        self.fill(Slot::Signature(class, RESULT - 1 - count), &Type::Bool);
        let args: Vec<Type> = (0..count)
            .map(|it| self.slot(Slot::Signature(class, it)))
            .collect();
        let result = Slot::Signature(class, RESULT);
        let (params, body) = self.enclosed(whole, |this| {
            let parts = this.lambda_parts(function, &args, result)?;
            match Changes::of(this.program, &function.body).mutated.is_empty() {
                true => Ok(parts),
                false => this.refuse(
                    "A function that is kept, and changes a collection, has no translation",
                    "Values cannot be changed. Give the new value back.",
                ),
            }
        })?;
        Ok(Value::new(lambda(params, body.code), Type::Function(own)))
    }

    /// A call of a value that is a function.
    pub(super) fn call_value(&mut self, call: &Call) -> Outcome {
        let callee = self.operand(&call.callee)?;
        let Type::Function(class) = callee.ty else {
            return self.misfit("A call", &callee.ty);
        };
        let class = self.classes.root(class);
        let mut codes = Vec::new();
        for (position, arg) in self
            .positional(call, "A function value", 0..=usize::MAX)?
            .iter()
            .enumerate()
        {
            let arg = self.expr(arg);
            let ty = self.fill(Slot::Signature(class, position), &arg.ty.widened());
            codes.push(self.convert(arg, &ty));
        }
        if self.slot(Slot::Signature(class, RESULT - 1 - codes.len())) == Type::Never {
            return self.refuse(
                "This call has another number of arguments than its function has parameters",
                "Give one argument for each parameter.",
            );
        }
        let result = self.slot(Slot::Signature(class, RESULT));
        Ok(Value::new(apply(callee.code, or_unit(codes)), result))
    }
}
