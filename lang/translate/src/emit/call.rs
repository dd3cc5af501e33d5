//! Functions and their calls.
//!
//! A named function is written once for each set of calls whose arguments have a common type.

use std::collections::BTreeSet;

use super::flow::{bind, or_unit};
use super::sharing::{Vars, giver};
use super::{Frame, Outcome, Translator, Value};
use crate::ast::{Call, FunctionId, Stmt, StmtKind, Var};
use crate::code::{self, Code, InstanceId, Line, Node, apply, tuple};
use crate::prepare::{Changes, is_comment};
use crate::types::{Absent, Class, Mark, Precision, Sequence, Type, common};

const MAX_INSTANCES: usize = 12;
/// The position of the result in the signature of a function value.
pub(super) const RESULT: usize = usize::MAX;

pub(crate) struct Instance {
    pub function: FunctionId,
    pub params: Vec<Type>,
    /// The result, and then each output.
    pub results: Vec<Type>,
    /// For each parameter, the classes of the caller's collections that a call may change.
    changes: Vec<BTreeSet<Class>>,
    /// The variables that it changes in place.
    mutated: Vars,
    is_repeated: bool,
    /// The walk in which it was last begun.
    walk: usize,
    pub code: Option<Code>,
}

impl Instance {
    /// One that only changes its arguments gives back only those.
    fn has_result(&self) -> bool {
        self.results.len() == 1 || !matches!(self.results[0], Type::None(_))
    }
}

/// Whether a parameter of one type can take the other, and stay as exact as it is.
fn fits(param: &Type, arg: &Type, precision: Precision) -> bool {
    let is_vague = |ty: &Type| match ty {
        Type::Any => true,
        Type::Mixed => precision.splits_calls,
        _ => ty.is_sequence(Sequence::Several),
    };
    let count = |ty: &Type| ty.count(&is_vague);
    // An empty collection takes on the other's elements, whatever they are.
    let allowed = |own: &Type, other: &Type| match own.has(&|it| *it == Type::Never) {
        true => count(own).max(count(other)),
        false => count(own),
    };
    let arg = common(&Type::Never, arg);
    count(&common(param, &arg)) <= allowed(param, &arg).min(allowed(&arg, param))
}

impl Translator<'_> {
    /// The body of `main`.
    pub(super) fn script(&mut self) -> Option<Code> {
        let program = self.program;
        let script = &program.script[..];
        let last = script.iter().rposition(|stmt| !is_comment(stmt))?;
        // `main = value` is ours, and the value is shown.
        let result = match &script[last].kind {
            StmtKind::Assign { target, value }
                if target.as_var().is_some_and(|it| self.name_of(it) == "main") =>
            {
                value
            }
            StmtKind::Return(Some(value)) => value,
            _ => return Some(self.body(&script[..=last], &|_, value| value.code)),
        };
        let mut script = script[..last].to_vec();
        script.push(Stmt {
            kind: StmtKind::Return(Some(result.clone())),
            ..program.script[last].clone()
        });
        Some(self.body(&script, &|this, value| {
            let shown = match value.ty {
                Type::None(_) => Ok(value.code),
                _ => this.printable(value),
            };
            this.settle(shown).unwrap_or_else(code::unit)
        }))
    }

    /// The instance for arguments of these types, written unless it is being written.
    pub(super) fn instance(&mut self, function: FunctionId, args: &[Type]) -> Outcome<InstanceId> {
        let definition = self.program.function(function);
        let is_fit = |it: &Instance| {
            it.function == function
                && it
                    .params
                    .iter()
                    .zip(args)
                    .all(|(a, b)| fits(a, b, self.classes.precision))
        };
        // The last that it may have takes all the other calls, as values of several types.
        let mut own =
            (0..self.instances.len()).filter(|it| self.instances[*it].function == function);
        let last = own.nth(MAX_INSTANCES - 1);
        let position = self.instances.iter().position(is_fit).or(last);
        let position = position.unwrap_or(self.instances.len());
        if position == self.instances.len() {
            self.instances.push(Instance {
                function,
                params: vec![Type::Never; args.len()],
                results: vec![Type::Never; definition.outputs.len() + 1],
                changes: vec![BTreeSet::new(); args.len()],
                mutated: Changes::of(self.program, &definition.body).mutated,
                is_repeated: false,
                walk: 0,
                code: None,
            });
        }
        let instance = &mut self.instances[position];
        let is_begun = instance.walk == self.walk;
        for (param, arg) in instance.params.iter_mut().zip(args) {
            let joined = self.classes.join(param, &arg.widened());
            self.classes.is_changed |= is_begun && joined != *param;
            *param = joined;
        }
        let is_repeated = self.frame.is_repeated || is_begun && instance.code.is_none();
        self.classes.is_changed |= is_repeated && !instance.is_repeated;
        instance.is_repeated |= is_repeated;
        if !is_begun {
            instance.walk = self.walk;
            self.write_instance(InstanceId(position));
        }
        Ok(InstanceId(position))
    }

    fn write_instance(&mut self, id: InstanceId) {
        let instance = &self.instances[id.0];
        let definition = self.program.function(instance.function);
        let mut frame = Frame {
            instance: Some(id),
            span: definition.name_span,
            is_repeated: instance.is_repeated,
            ..Frame::default()
        };
        for (&param, ty) in definition.params.iter().zip(&instance.params) {
            frame
                .env
                .types
                .extend([(param, ty.clone()), (giver(param), ty.clone())]);
            frame.env.sharing.pair(param, giver(param));
        }
        let outer = std::mem::replace(&mut self.frame, frame);
        let code = self.body(&definition.body, &|this, value| this.give_back(id, value));
        self.frame = outer;
        self.instances[id.0].code = Some(code);
    }

    fn give_back(&mut self, id: InstanceId, result: Value) -> Code {
        let outputs = &self.program.function(self.instances[id.0].function).outputs;
        let mut values = vec![result];
        for &output in outputs {
            let value = self.variable(output);
            values.push(self.settle(value).unwrap_or_else(Value::never));
        }
        // Once the function ends, no variable holds a collection that it has made for its result.
        let mut ending = self.changeable(&values[0].ty, 0);
        let outliving = values[1..].iter().map(|it| &it.ty);
        for ty in outliving.chain(&self.instances[id.0].params) {
            ending = &ending - &self.changeable(ty, 0);
        }
        self.boxes.unshared = ending;
        let mut codes = Vec::new();
        for (position, value) in values.into_iter().enumerate() {
            let slot = &mut self.instances[id.0].results[position];
            let ty = self.classes.join(slot, &value.ty.widened());
            self.classes.is_changed |= ty != *slot;
            *slot = ty.clone();
            codes.push(self.convert(value, &ty));
        }
        self.boxes.unshared.clear();
        if self.instances[id.0].has_result() {
            return tuple(codes);
        }
        let effect = codes.remove(0);
        super::convert::effect_then(effect, tuple(codes))
    }

    pub(super) fn is_changed_in_place(&self, var: Var) -> bool {
        match self.frame.instance {
            Some(id) => self.instances[id.0].mutated.contains(&var),
            None => !self
                .program
                .variables
                .get(var.0 as usize)
                .is_some_and(|it| it.is_stable),
        }
    }

    /// Notes, if `var` stands for a caller, that this function changes what that has passed.
    pub(super) fn note_changed_argument(&mut self, var: Var, classes: &BTreeSet<Class>) {
        let Some(id) = self.frame.instance else {
            return;
        };
        let instance = &mut self.instances[id.0];
        let params = &self.program.function(instance.function).params;
        if let Some(position) = params.iter().position(|param| giver(*param) == var) {
            self.classes.is_changed |= !classes.is_subset(&instance.changes[position]);
            instance.changes[position].extend(classes);
        }
    }

    /// A call of a named function. One that gives variables back adds the line that binds them.
    pub(super) fn call_function(
        &mut self,
        id: FunctionId,
        call: &Call,
        lines: &mut Vec<Line>,
    ) -> Outcome {
        let definition = self.program.function(id);
        let mut args = Vec::new();
        for (position, arg) in call.args.iter().enumerate() {
            let value = self.expr(arg);
            let may_be_undefined =
                matches!(&value.ty, Type::Maybe(it, _) | Type::None(it) if *it != Absent::Null);
            if may_be_undefined
                && definition
                    .defaults
                    .get(position)
                    .is_some_and(Option::is_some)
            {
                return self.misfit("A default in place", &value.ty);
            }
            args.push(value);
        }
        let types: Vec<Type> = args.iter().map(|arg| arg.ty.clone()).collect();
        if types.contains(&Type::Never) {
            return Err(super::Stop::Pending);
        }
        let instance = self.instance(id, &types)?;
        let mut codes = Vec::new();
        for (position, arg) in args.into_iter().enumerate() {
            let param = self.instances[instance.0].params[position].clone();
            codes.push(self.convert(arg, &param));
        }
        let code = apply(Node::Instance(instance).into(), or_unit(codes));
        let arg_for = |output: &Var| {
            let position = definition.params.iter().position(|param| param == output)?;
            call.args
                .get(position)?
                .as_var()
                .filter(|var| !self.constants.contains_key(var))
        };
        let updated: Vec<Option<Var>> = definition.outputs.iter().map(arg_for).collect();
        self.note_call(instance, call, &types, &updated)?;
        let results = self.instances[instance.0].results.clone();
        if updated.is_empty() {
            return Ok(Value::new(code, results[0].clone()));
        }
        let mut patterns = Vec::new();
        for (var, ty) in updated.iter().zip(&results[1..]) {
            patterns.push(var.map_or_else(code::wildcard, Code::from));
            self.frame
                .env
                .types
                .extend(var.map(|var| (var, ty.clone())));
        }
        for var in updated.into_iter().flatten() {
            self.frame.env.facts.forget(var);
            for (arg, ty) in call.args.iter().zip(&types) {
                let mut holders = self.holders(arg, ty);
                holders.retain(|it| *it != var && self.may_share(var, *it));
                for holder in holders {
                    self.frame.env.sharing.pair(var, holder);
                }
            }
        }
        let mut result = code::unit();
        if self.instances[instance.0].has_result() {
            result = self.local("result");
            patterns.insert(0, result.clone());
        }
        bind(tuple(patterns), code, lines);
        Ok(Value::new(result, results[0].clone()))
    }

    pub(super) fn may_share(&self, first: Var, second: Var) -> bool {
        let classes = |var: Var| {
            self.frame
                .env
                .types
                .get(&var)
                .map(|ty| self.changeable(ty, 0))
        };
        classes(first)
            .zip(classes(second))
            .is_some_and(|(a, b)| !a.is_disjoint(&b))
    }

    /// Makes stale whatever holds a collection that the call changes, but for the `updated` variables.
    fn note_call(
        &mut self,
        id: InstanceId,
        call: &Call,
        types: &[Type],
        updated: &[Option<Var>],
    ) -> Outcome<()> {
        let holders: Vec<Vars> = call
            .args
            .iter()
            .zip(types)
            .map(|(arg, ty)| self.holders(arg, ty))
            .collect();
        for (position, own) in holders.iter().enumerate() {
            // What two arguments share may come back twice in one collection.
            for other in (0..position).filter(|other| !holders[*other].is_disjoint(own)) {
                let shared =
                    &self.changeable(&types[position], 0) & &self.changeable(&types[other], 0);
                for result in self.instances[id.0].results.clone() {
                    for class in &self.changeable(&result, 1) & &shared {
                        self.classes.mark(class, Mark::Repeated);
                    }
                }
            }
            let changes = self.instances[id.0].changes[position].iter();
            let classes: BTreeSet<Class> = changes.map(|class| self.classes.root(*class)).collect();
            if classes.is_empty() {
                continue;
            }
            let arg = &call.args[position];
            let is_shared = |other: usize| {
                other != position
                    && !holders[other].is_disjoint(own)
                    && !self.changeable(&types[other], 0).is_disjoint(&classes)
            };
            if (0..holders.len()).any(is_shared) {
                return self.refuse(
                    "This call changes an argument that another of its arguments may also hold",
                    "Values cannot be changed, so each parameter has its own. Pass a copy if that was meant.",
                );
            }
            self.check_watches(arg.root(), own, &classes, None)?;
            let mut others = own.clone();
            others.retain(|var| Some(*var) != arg.as_var() || !updated.contains(&Some(*var)));
            self.make_stale(&others, &classes)?;
        }
        Ok(())
    }
}
