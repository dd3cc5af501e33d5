//! Lambdas and local functions, which are lifted out with what they capture as first parameters.

use super::{Builder, Dest, Value, tree};
use crate::cycles::placeholder;
use crate::mir::{Atom, Exit, Func, FuncId, Origin, Repr, Ty};
use crate::mono::{Substitution, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use sno_types::{Expr, ExprKind, Function, Label, LocalId, TypeId};
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Clone)]
pub(super) enum Binding<'a> {
    Value(Value),
    Function(Rc<LocalFunction<'a>>),
}

/// The part of a function's scope that a lifted piece of it needs.
#[derive(Default)]
pub(super) struct Captures<'a> {
    values: Vec<(LocalId, Ty)>,
    functions: Vec<(LocalId, Rc<LocalFunction<'a>>)>,
    seen: FxHashSet<LocalId>,
    /// How each captured record that holds an array is used.
    records: FxHashMap<LocalId, RecordUses>,
}

#[derive(Default)]
struct RecordUses {
    mentions: usize,
    /// The field of each mention that only reads one.
    fields: Vec<Label>,
}

pub(super) struct LocalFunction<'a> {
    name: Option<LocalId>,
    ty: TypeId,
    function: &'a Function,
    captures: Captures<'a>,
    substitution: Substitution,
    instances: RefCell<FxHashMap<Ty, FuncId>>,
}

/// A lambda that is the whole body adds its parameters to the function's own.
fn nested(function: &Function) -> impl Iterator<Item = &Function> {
    std::iter::successors(Some(function), |outer| match &outer.body.kind {
        ExprKind::Lambda(inner) if outer.contract.is_none() => Some(&**inner),
        _ => None,
    })
}

pub(super) fn innermost(function: &Function) -> &Function {
    nested(function).last().unwrap_or(function)
}

pub(super) fn arity(function: &Function) -> usize {
    nested(function).map(|function| function.params.len()).sum()
}

impl<'a> Builder<'_, 'a> {
    /// Notes what `expr` itself takes from the current scope. Anything that is not in scope yet
    /// is bound inside the code being lifted.
    pub(super) fn capture(&mut self, captures: &mut Captures<'a>, expr: &Expr) {
        self.cx.spend(1);
        if let ExprKind::Field(record, label) = &expr.kind
            && let ExprKind::Local(local) = record.kind
            && let Some(uses) = self.record_uses(captures, local)
        {
            uses.fields.push(*label);
        }
        let ExprKind::Local(local) = expr.kind else {
            return;
        };
        if let Some(uses) = self.record_uses(captures, local) {
            uses.mentions += 1;
        }
        match self.env.get(&local).filter(|_| captures.seen.insert(local)) {
            Some(Binding::Value(value)) => captures.values.push((local, value.ty)),
            Some(Binding::Function(function)) => {
                let needed = function.captures.values.iter();
                captures
                    .values
                    .extend(needed.filter(|(value, _)| captures.seen.insert(*value)));
                for (record, inner) in &function.captures.records {
                    let uses = captures.records.entry(*record).or_default();
                    uses.mentions += inner.mentions;
                    uses.fields.extend(&inner.fields);
                    self.cx.spend(inner.fields.len());
                }
                captures.functions.push((local, function.clone()));
                self.cx.spend(function.captures.values.len());
            }
            None => {}
        }
    }

    fn record_uses<'u>(
        &mut self,
        captures: &'u mut Captures<'a>,
        local: LocalId,
    ) -> Option<&'u mut RecordUses> {
        let Some(&Binding::Value(Value { ty, .. })) = self.env.get(&local) else {
            return None;
        };
        if !matches!(self.cx.types.get(ty), Type::Record(_)) || !self.cx.holds_array(ty) {
            return None;
        }
        Some(captures.records.entry(local).or_default())
    }

    /// The captured values, as they are called here.
    pub(super) fn captured(&mut self, captures: &Captures<'a>) -> Vec<Atom> {
        let atom = |(local, _): &(LocalId, Ty)| {
            let Binding::Value(value) = self.env[local] else {
                unreachable!("only values are passed");
            };
            match captures.records.get(local) {
                Some(uses)
                    if uses.mentions == uses.fields.len()
                        && !self.captured_params.contains(&value.atom) =>
                {
                    self.without_unread_arrays(value, &uses.fields)
                }
                _ => value.atom,
            }
        };
        captures.values.iter().map(atom).collect()
    }

    /// A lambda that reads `s.step` must not hold `s.table`, which may be updated meanwhile.
    fn without_unread_arrays(&mut self, record: Value, read: &[Label]) -> Atom {
        let variant = self.cx.variant(record.ty, 0);
        let mut is_dropped: Vec<bool> = variant
            .fields
            .iter()
            .map(|ty| self.cx.holds_array(*ty))
            .collect();
        for label in read {
            is_dropped[self.cx.field_position(record.ty, *label) as usize] = false;
        }
        if !is_dropped.contains(&true) {
            return record.atom;
        }
        let field = |(position, is_dropped)| match is_dropped {
            true => placeholder(self.cx, Repr::Cell),
            false => self.project(record.atom, &variant, position).atom,
        };
        let fields = (0..).zip(is_dropped).map(field).collect();
        self.construct(record.ty, 0, fields)
    }

    /// A builder for a lifted function, with the captured values as its first parameters.
    pub(super) fn lift(
        &mut self,
        captures: &Captures<'a>,
        substitution: Substitution,
    ) -> Builder<'_, 'a> {
        let mut inner = Builder {
            in_library: self.in_library,
            span: self.place,
            place: self.place,
            substitution,
            ..Builder::new(self.cx, self.name.clone())
        };
        for (local, ty) in &captures.values {
            let param = inner.param(*ty);
            inner.env.insert(*local, Binding::Value(param));
            if captures.records.contains_key(local) {
                inner.captured_params.push(param.atom);
            }
        }
        inner.env.extend(
            captures
                .functions
                .iter()
                .map(|(local, function)| (*local, Binding::Function(function.clone()))),
        );
        inner
    }

    pub(super) fn local_function(
        &mut self,
        name: Option<LocalId>,
        ty: TypeId,
        function: &'a Function,
    ) -> Rc<LocalFunction<'a>> {
        let mut captures = Captures::default();
        tree::walk_function(function, &mut |expr| self.capture(&mut captures, expr));
        let substitution = self.substitution.extended();
        Rc::new(LocalFunction {
            name,
            ty,
            function,
            captures,
            substitution,
            instances: RefCell::default(),
        })
    }

    pub(super) fn define_local(&mut self, name: LocalId, ty: TypeId, function: &'a Function) {
        let local = self.local_function(Some(name), ty, function);
        self.env.insert(name, Binding::Function(local));
    }

    /// The local function at one type: its code, its captured values, and its own arity.
    pub(super) fn instantiate(
        &mut self,
        local: &Rc<LocalFunction<'a>>,
        ty: Ty,
    ) -> (FuncId, Vec<Atom>, usize) {
        let known = local.instances.borrow().get(&ty).copied();
        let id = known.unwrap_or_else(|| {
            let id = self.cx.lifted();
            local.instances.borrow_mut().insert(ty, id);
            if self.cx.target.is_traced && !self.in_library {
                self.cx.traced_locals.insert(id);
            }
            if self.cx.spend(local.captures.values.len()) {
                let mut inner = self.lift(&local.captures, local.substitution.extended());
                inner.origin = Origin::Local;
                inner.span = Some(local.function.body.span);
                inner.cx.bind(&mut inner.substitution, local.ty, ty);
                inner.env.extend(
                    local
                        .name
                        .map(|name| (name, Binding::Function(local.clone()))),
                );
                let func = inner.function_body(local.function, ty);
                self.cx.define(id, func);
            }
            id
        });
        (id, self.captured(&local.captures), arity(local.function))
    }

    /// Binds the parameters, and completes the function with its body.
    pub(super) fn function_body(mut self, function: &'a Function, ty: Ty) -> Func {
        let (param_types, result) = self.cx.split_function(ty, arity(function));
        let mut args = Vec::new();
        for (local, ty) in nested(function)
            .flat_map(|function| &function.params)
            .zip(param_types)
        {
            let param = self.param(ty);
            self.env.insert(*local, Binding::Value(param));
            args.push(param);
        }
        let token = self.trace_entry(&args);
        let innermost = innermost(function);
        let mut exit: Exit = match &innermost.contract {
            Some(contract) => self.under_contract(innermost, contract),
            None => self.finish(&innermost.body, Dest::Return),
        };
        if let Some(token) = token {
            exit = self.reporting_calls(token, exit, result);
        }
        self.into_function(result, exit)
    }
}
