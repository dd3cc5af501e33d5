//! The ways into a translation other than its script: the uses that Synoema makes of it, and the
//! functions that nothing calls.

use std::collections::BTreeMap;

use super::border::{Bindings, variable_of};
use super::convert::effect_then;
use super::flow::or_unit;
use super::{Frame, Outcome, Slot, Translator, Value};
use crate::ast::{Call, Expr, ExprKind, FunctionId, NodeId, Var};
use crate::code::{self, Code, InstanceId, Node, Op, Piece};
use crate::outside::{Shape, Typed, assume, name_of};
use crate::prepare::{Program, build};
use crate::types::Type;

/// A definition that takes and gives Synoema's values.
pub(crate) struct Entry {
    pub target: Target,
    pub params: Vec<Var>,
    pub code: Code,
    /// Its type, if that was assumed and another might check too.
    pub signature: Option<Shape>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    Function(FunctionId),
    Constant(Var),
}

impl Entry {
    /// The instance or the constant that serves as it is, since nothing needs converting.
    pub fn direct(&self) -> Option<&Node> {
        let params = or_unit(self.params.iter().map(|var| (*var).into()).collect());
        match (self.target, self.code.node()) {
            (Target::Constant(var), Node::Local(own)) if var == *own => Some(self.code.node()),
            (Target::Function(_), Node::Apply(callee, args)) if *args == params => {
                Some(callee.node()).filter(|node| matches!(node, Node::Instance(_)))
            }
            _ => None,
        }
    }
}

/// The types that functions are assumed to take. It lasts from one attempt to the next.
#[derive(Default)]
pub(crate) struct Assumptions {
    /// For each function, the choice that is being tried and those that are left.
    choices: BTreeMap<FunctionId, Vec<Vec<Shape>>>,
    /// The function that was being written, on an assumption, when something was refused.
    pub blamed: Option<FunctionId>,
}

impl Assumptions {
    fn of(&mut self, program: &Program, id: FunctionId) -> Vec<Shape> {
        let choices = self
            .choices
            .entry(id)
            .or_insert_with(|| assume::choices(program, id));
        choices[0].clone()
    }

    /// Goes on to other types for the function to blame, if it has any left.
    pub fn revise(&mut self) -> bool {
        let choices = self.blamed.take().and_then(|id| self.choices.get_mut(&id));
        let choices = choices.filter(|choices| choices.len() > 1);
        choices.map(|choices| choices.remove(0)).is_some()
    }
}

impl Translator<'_> {
    /// Those for Synoema's uses come first, in their order.
    pub(super) fn entries(&mut self) -> Vec<Entry> {
        let (program, setting) = (self.program, self.setting);
        let mut entries = Vec::new();
        self.assumptions.blamed = None;
        for (position, used) in setting.uses.iter().enumerate() {
            let number = program.functions.len() + position;
            entries.extend(self.apart(number, |this| this.used(used)));
        }
        for id in self.uncalled.clone() {
            sno_budget::checkpoint();
            if self.is_written(id) {
                continue;
            }
            let (was_refused, was_pending) = (self.refusal.is_some(), self.pending.is_some());
            entries.extend(self.apart(id.0 as usize, |this| this.uncalled(id)));
            if !was_refused && (self.refusal.is_some() || !was_pending && self.pending.is_some()) {
                self.assumptions.blamed = Some(id);
            }
        }
        entries
    }

    fn is_written(&self, id: FunctionId) -> bool {
        let mut instances = self.instances.iter();
        instances.any(|it| it.function == id && it.code.is_some())
    }

    /// Assumes types where a walk that has settled shows none.
    pub(super) fn assume_more(&mut self) {
        let count = self.assumed_variables.len() + self.uncalled.len();
        if self.pending.is_some() {
            self.assumed_variables.extend(self.unbound.first());
        }
        if self.refusal.is_none() && count == self.assumed_variables.len() + self.uncalled.len() {
            let mut left: Vec<FunctionId> = self.program.function_ids().collect();
            left.retain(|id| !self.is_written(*id) && !self.uncalled.contains(id));
            // One that another mentions gets its types from that one.
            let mentioned = self.program.mentioned_functions();
            if !left.iter().all(|id| mentioned.contains(id)) {
                left.retain(|id| !mentioned.contains(id));
            }
            self.uncalled.extend(left);
        }
        self.classes.is_changed |= count < self.assumed_variables.len() + self.uncalled.len();
    }

    /// Writes an entry in a frame of its own, under a number that no node has.
    fn apart(
        &mut self,
        number: usize,
        write: impl FnOnce(&mut Self) -> Outcome<Entry>,
    ) -> Option<Entry> {
        self.frame = Frame::default();
        self.frame.node = NodeId::MAX - number as NodeId;
        let entry = write(self);
        self.settle(entry)
    }

    fn used(&mut self, used: &Typed) -> Outcome<Entry> {
        let program = self.program;
        let is_named = |id: &FunctionId| {
            let function = program.function(*id);
            function.is_top_level && function.name == used.name
        };
        let Some(id) = program.function_ids().find(is_named) else {
            return self.used_value(used);
        };
        let function = program.function(id);
        self.frame.span = function.name_span;
        if let Some(outer) = function.params.get(function.defaults.len()) {
            return self.refuse(
                format!(
                    "`{}` is called from Synoema, and keeps state in `{}`",
                    used.name,
                    name_of(program, *outer)
                ),
                "Values cannot be changed. Pass the value in as a parameter, and give the new one back.",
            );
        }
        let (mut given, result) = match &used.shape {
            Shape::Function(params, result) => (params.clone(), (**result).clone()),
            other => (Vec::new(), other.clone()),
        };
        let needed = function.defaults.iter().filter(|it| it.is_none()).count();
        let count = given.len().clamp(needed, function.defaults.len());
        let further = given.split_off(count.max(1).min(given.len()));
        given.truncate(count);
        let wanted = match further.is_empty() {
            true if given.len() < count => Shape::Unit,
            true => result,
            false => Shape::Function(further, result.into()),
        };
        let mut is_assumed = given.len() < count;
        for position in 0..count {
            let variable = given.get(position).map(variable_of);
            let is_unknown = |variable: u32| self.assumed_variables.contains(&variable);
            if variable.is_some_and(|it| !it.is_some_and(is_unknown)) {
                continue;
            }
            let assumed = self.assumptions.of(program, id).swap_remove(position);
            is_assumed = true;
            match variable.flatten() {
                Some(variable) => {
                    let ty = self.type_of(&assumed, &Bindings::default());
                    self.fill(Slot::Shared(variable), &ty);
                    given[position] = assumed;
                }
                None => given.push(assumed),
            }
        }
        self.entry(id, given, &wanted, is_assumed)
    }

    fn used_value(&mut self, used: &Typed) -> Outcome<Entry> {
        let program = self.program;
        let mut variables = (0..program.variables.len() as u32).map(Var);
        let is_named = |var: &Var| name_of(program, *var) == &*used.name;
        let Some(var) = program.constants.keys().copied().find(is_named) else {
            let var = variables.find(|var| is_named(var) && program.variable(*var).owner.is_none());
            self.frame.span = var
                .map(|var| program.variable(var).span)
                .unwrap_or_default();
            return self.refuse(
                format!(
                    "`{}` is read from Synoema, and a statement computes or changes it",
                    used.name
                ),
                "Define it in Synoema, as `name = value`.",
            );
        };
        self.frame.span = program.variable(var).span;
        let value = self.variable(var)?;
        Ok(Entry {
            target: Target::Constant(var),
            params: Vec::new(),
            code: self
                .given(value, &used.shape, &mut Bindings::default())?
                .code,
            signature: None,
        })
    }

    fn uncalled(&mut self, id: FunctionId) -> Outcome<Entry> {
        self.frame.span = self.program.function(id).name_span;
        let params = self.assumptions.of(self.program, id);
        self.entry(id, params, &Shape::Unit, true)
    }

    fn entry(
        &mut self,
        id: FunctionId,
        shapes: Vec<Shape>,
        wanted: &Shape,
        is_assumed: bool,
    ) -> Outcome<Entry> {
        let program = self.program;
        let (function, span) = (program.function(id), self.frame.span);
        let (mut params, mut args, mut lines) = (Vec::new(), Vec::new(), Vec::new());
        let mut bindings = Bindings::default();
        for (own, shape) in function.params.iter().zip(&shapes) {
            let name = crate::print::valid_name(name_of(program, *own));
            let param = self.temporary(&name);
            let value = self.received(param.into(), shape, &mut bindings)?;
            let mut arg = param;
            if value.code != param.into() {
                arg = self.temporary(&name);
                lines.push(code::Line::Bind(arg.into(), value.code));
            }
            self.frame.env.types.insert(arg, value.ty);
            params.push(param);
            args.push(build::var(arg, span));
        }
        for default in function.defaults.iter().skip(args.len()).flatten() {
            args.push(self.literal_default(default)?);
        }
        let call = Call {
            callee: ExprKind::Function(id).at(span),
            args,
            keywords: Vec::new(),
        };
        let mut result = self.call_function(id, &call, &mut lines)?;
        // One that only changes an argument would otherwise do nothing for a later caller.
        let changed = function.outputs.first().and_then(|output| {
            let position = function.params.iter().position(|param| param == output)?;
            call.args[position].as_var()
        });
        if let (Some(var), true) = (changed, is_assumed && result.ty == self.nothing().ty) {
            let new = self.variable(var)?;
            result = Value::new(effect_then(result.code, new.code), new.ty);
        }
        // It may never return.
        if result.ty != Type::Never {
            result = self.given(result, wanted, &mut bindings)?;
        }
        let mut entry = Entry {
            target: Target::Function(id),
            params,
            code: code::block(lines, result.code),
            signature: None,
        };
        if is_assumed && !shapes.is_empty() && !self.is_plain_arithmetic(&entry) {
            let Some(result) =
                Shape::of_plain(&result.ty).filter(|_| shapes.iter().all(is_written))
            else {
                return self.without_signature(entry);
            };
            entry.signature = Some(Shape::Function(shapes, result.into()));
        }
        Ok(entry)
    }

    fn literal_default(&self, default: &Expr) -> Outcome<Expr> {
        if !default.mentions().is_empty() {
            return self.refuse(
                "A call from Synoema leaves out an argument whose default is computed",
                "A parameter has no default here. Pass every argument.",
            );
        }
        Ok(default.clone())
    }

    /// Nothing then holds a later caller to the assumed types, so no text may depend on them.
    fn without_signature(&self, entry: Entry) -> Outcome<Entry> {
        let mut own = self
            .instances
            .iter()
            .filter(|it| Target::Function(it.function) == entry.target);
        if own.any(|it| it.code.as_ref().is_some_and(makes_text)) {
            return self.refuse(
                "Nothing shows the types that this function takes, and the text that it makes depends on them",
                "Add a call of it, or write it in Synoema with a signature.",
            );
        }
        Ok(entry)
    }

    /// Whether it means the same at every type for which it checks.
    fn is_plain_arithmetic(&self, entry: &Entry) -> bool {
        fn is_plain(code: &Code, own: InstanceId, may_compare: bool) -> bool {
            let is_allowed = match code.node() {
                Node::Binary(Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or, ..) => true,
                Node::Binary(_, left, right) if left.as_int().or(right.as_int()).is_some() => true,
                Node::Binary(op, ..) => may_compare && op.precedence() <= Op::Less.precedence(),
                Node::Instance(id) => *id == own,
                Node::Text(_) => code.as_text().is_some(),
                Node::Library(_) | Node::Record(..) | Node::Field(..) => false,
                _ => true,
            };
            is_allowed
                && code
                    .parts()
                    .iter()
                    .all(|part| is_plain(part, own, may_compare))
        }
        let Some(&Node::Instance(id)) = entry.direct() else {
            return false;
        };
        let code = self.instances[id.0].code.as_ref();
        code.is_some_and(|code| is_plain(code, id, self.is_python()))
    }
}

/// Whether a signature can spell it.
fn is_written(shape: &Shape) -> bool {
    !matches!(shape, Shape::Variable(_) | Shape::Opaque(_))
        && shape.parts().into_iter().all(is_written)
}

fn makes_text(code: &Code) -> bool {
    match code.node() {
        Node::Library("show" | "repr") => true,
        Node::Text(pieces) => pieces.iter().any(|piece| matches!(piece, Piece::Value(..))),
        _ => code.parts().iter().any(makes_text),
    }
}
