//! Changes in place, which bind the changed variable anew.

use super::flow::bind;
use super::sharing::Vars;
use super::subscript::Edit;
use super::{Outcome, Translator, Value};
use crate::ast::{BinaryOp, Call, Expr, ExprKind, Var};
use crate::code::{self, Code, Line, Node, call, tuple};
use crate::types::{Mark, Sequence, Type};

/// What a method such as `append` or `pop` does.
pub(crate) struct Change {
    /// The bindings that the other two need.
    pub lines: Vec<Line>,
    pub receiver: Value,
    pub gives: Gives,
}

pub(crate) enum Gives {
    Nothing,
    Receiver,
    /// The new one.
    Length,
    /// What the new receiver holds under this key.
    Item(Code),
    Value(Value),
}

impl Change {
    pub fn to(receiver: Value, gives: Gives) -> Change {
        Change {
            lines: Vec::new(),
            receiver,
            gives,
        }
    }
}

impl<'p> Translator<'p> {
    /// The collection that a place is part of, and the key of that part.
    fn split_place<'e>(&mut self, place: &'e Expr) -> Outcome<(&'e Expr, Value)> {
        match &place.kind {
            ExprKind::Index(whole, key) if whole.root().is_some() => Ok((whole, self.expr(key))),
            ExprKind::Attribute(whole, name) if whole.root().is_some() && !self.is_python() => {
                Ok((whole, Value::new(code::text(name), Type::Text)))
            }
            ExprKind::Global(name) => self.refuse(
                format!("`{name}` is not a variable of this program"),
                "Bind it first, in the function that changes it.",
            ),
            _ => self.refuse(
                "An assignment to this has no translation",
                "Values cannot be changed. Bind a new one to a name, as in `xs = array_set i x xs`.",
            ),
        }
    }

    /// `place = value`, of whose outer `levels` nothing else holds any.
    pub(super) fn store(
        &mut self,
        place: &Expr,
        value: Value,
        levels: usize,
        holders: &Vars,
        lines: &mut Vec<Line>,
    ) -> Outcome<()> {
        let ty = value.ty.clone();
        let whole = if let ExprKind::Slice(whole, bounds) = &place.kind {
            self.change(whole, None, lines, &mut |this, old| {
                this.with_slice(old, bounds, Some(value.clone()))
            })?;
            whole
        } else {
            let (whole, key) = self.split_place(place)?;
            let own = key_var(place);
            self.change(whole, own, lines, &mut |this, old| {
                this.check_properties(&old.ty)?;
                this.with_item(old, key.clone(), value.clone())
            })?;
            whole
        };
        if let Some(root) = whole.root() {
            self.note_store(root, &ty, levels, holders);
        }
        Ok(())
    }

    pub(super) fn update(
        &mut self,
        target: &Expr,
        op: BinaryOp,
        value: &Expr,
        lines: &mut Vec<Line>,
    ) -> Outcome<()> {
        let operand = self.expr(value);
        let holders = self.holders(value, &operand.ty);
        let mut is_in_place = false;
        let mut edit = |this: &mut Self, old: Value| {
            let is_fixed = matches!(old.ty, Type::Tuple(..)) || old.ty.is_sequence(Sequence::Tuple);
            is_in_place = this.is_python() && old.ty.class().is_some() && !is_fixed;
            if !is_in_place {
                this.check_replaceable(&old, &operand, op)?;
                return this.binary(op, old, operand.clone());
            }
            this.note_change(target, &old.ty, None)?;
            if op == BinaryOp::Add && matches!(old.ty, Type::List(_)) {
                let more = this.items(operand.clone(), "`+=`")?;
                return this.extended(old, more);
            }
            let new = this.binary(op, old.clone(), operand.clone())?;
            let ty = this.classes.join(&old.ty, &new.ty);
            Ok(this.converted(new, &ty))
        };
        if let Some(var) = target.as_var() {
            let old = self.variable(var)?;
            let old = if self.is_python() {
                self.present(old)?
            } else {
                old
            };
            let new = edit(self, old)?;
            lines.push(Line::Bind(var.into(), new.code));
            if is_in_place {
                self.frame.env.types.insert(var, new.ty);
            } else {
                let mut holders = self.holders(target, &new.ty);
                holders.extend(self.holders(value, &new.ty));
                self.rebind(var, new.ty, &holders);
            }
        } else {
            let (whole, key) = self.split_place(target)?;
            self.change(whole, key_var(target), lines, &mut |this, old| {
                this.check_properties(&old.ty)?;
                this.with_edited_item(old, key.clone(), &mut edit)
            })?;
        }
        if let Some(root) = target
            .root()
            .filter(|_| !self.changeable(&operand.ty, 1).is_empty())
        {
            self.note_store(root, &operand.ty, self.new_levels(value).max(1), &holders);
        }
        Ok(())
    }

    pub(super) fn delete(&mut self, place: &Expr, lines: &mut Vec<Line>) -> Outcome<()> {
        match &place.kind {
            ExprKind::Var(_) => Ok(()),
            ExprKind::Slice(whole, bounds) => self.change(whole, None, lines, &mut |this, old| {
                this.with_slice(old, bounds, None)
            }),
            _ => {
                let (whole, key) = self.split_place(place)?;
                self.change(
                    whole,
                    None,
                    lines,
                    &mut |this, old| match this.is_python() {
                        true => this.without_item(old, key.clone()),
                        false => this.without_property(old, key.clone()),
                    },
                )
            }
        }
    }

    /// Changes the collection at a place. `key` is that of the one element that `edit` replaces.
    fn change(
        &mut self,
        place: &Expr,
        key: Option<Var>,
        lines: &mut Vec<Line>,
        edit: Edit<'_, 'p>,
    ) -> Outcome<()> {
        let Some(root) = place.root() else {
            return self.split_place(place).map(drop);
        };
        let new = self.edited_root(place, &mut |this, old| {
            let old = this.present(old)?;
            this.note_change(place, &old.ty, key)?;
            edit(this, old)
        })?;
        self.frame.env.types.insert(root, new.ty);
        bind(root.into(), new.code, lines);
        Ok(())
    }

    fn edited_root(&mut self, place: &Expr, edit: Edit<'_, 'p>) -> Outcome {
        if let Some(var) = place.as_var() {
            let old = self.variable(var)?;
            return edit(self, old);
        }
        let (whole, key) = self.split_place(place)?;
        self.edited_root(whole, &mut |this, old| {
            let old = this.present(old)?;
            this.at(place.id, place.span, |this| {
                this.with_edited_item(old, key.clone(), edit)
            })
        })
    }

    pub(super) fn change_by_method(
        &mut self,
        place: &Expr,
        name: &str,
        call: &Call,
        is_read: bool,
        lines: &mut Vec<Line>,
    ) -> Outcome {
        let mut gives = Gives::Nothing;
        let mut before = Vec::new();
        if is_read && place.as_var().is_none() {
            // The result cannot leave the lambda of an update, so the part is read and put back.
            let old = self.operand(place)?;
            self.note_change(place, &old.ty, None)?;
            let change = self.call_changing(old, name, call)?;
            lines.extend(change.lines);
            gives = change.gives;
            let (whole, key) = self.split_place(place)?;
            self.change(whole, None, lines, &mut |this, old| {
                this.with_item(old, key.clone(), change.receiver.clone())
            })?;
        } else {
            let mut own = Vec::new();
            self.change(place, None, &mut own, &mut |this, old| {
                let change = this.call_changing(old, name, call)?;
                if place.as_var().is_none() {
                    return Ok(Value::new(
                        code::block(change.lines, change.receiver.code),
                        change.receiver.ty,
                    ));
                }
                (before, gives) = (change.lines, change.gives);
                if let Gives::Value(result) = &mut gives {
                    result.code = this.named(result.code.clone(), "result", &mut before);
                }
                Ok(change.receiver)
            })?;
            lines.extend(merged(before, own));
        }
        if let ("__next__", Some(iterator)) = (name, place.as_var()) {
            self.frame.env.sharing.renew(iterator);
        }
        self.note_arguments(place, name, call);
        match gives {
            _ if !is_read => Ok(self.nothing()),
            Gives::Nothing => Ok(self.nothing()),
            Gives::Value(result) => Ok(result),
            Gives::Receiver => Ok(self.expr(place)),
            Gives::Item(key) => {
                let receiver = self.operand(place)?;
                Ok(entry(receiver, key))
            }
            Gives::Length => {
                let receiver = self.expr(place);
                self.length(receiver, "`length`")
            }
        }
    }

    /// The collection at a place may now hold a method's arguments, or their elements.
    fn note_arguments(&mut self, place: &Expr, name: &str, call: &Call) {
        let Some((root, ty)) = place
            .root()
            .and_then(|root| Some((root, self.frame.env.types.get(&root)?.clone())))
        else {
            return;
        };
        let depth = std::iter::successors(Some(place), |it| it.children().first().copied()).count();
        for arg in call
            .args
            .iter()
            .filter(|arg| !matches!(arg.kind, ExprKind::Lambda(_)))
        {
            let is_unpacked = crate::library::stores_elements(name);
            let levels = self.new_levels(arg).max(is_unpacked.into()) - usize::from(is_unpacked);
            let levels = levels.saturating_add(depth);
            let holders = self.holders_below(arg, &ty, levels);
            self.note_store(root, &ty, levels, &holders);
        }
        if name == "fill" {
            self.mark_all(&ty, depth, Mark::Repeated);
        }
    }

    /// A method that changes a collection which no variable is, such as the result of a call.
    pub(super) fn change_temporary(&mut self, receiver: &Expr, name: &str, call: &Call) -> Outcome {
        let old = self.operand(receiver)?;
        if self.new_levels(receiver) == 0 {
            let classes = self
                .changeable(&old.ty, 0)
                .difference(&self.changeable(&old.ty, 1))
                .copied()
                .collect();
            self.make_stale(&self.holders(receiver, &old.ty), &classes)?;
        }
        let change = self.call_changing(old, name, call)?;
        let result = match change.gives {
            Gives::Nothing => Value::new(
                code::after(change.receiver.code, code::unit()),
                self.nothing().ty,
            ),
            Gives::Receiver => change.receiver,
            Gives::Item(key) => entry(change.receiver, key),
            Gives::Length => self.length(change.receiver, "`length`")?,
            Gives::Value(result) => result,
        };
        Ok(Value::new(
            code::block(change.lines, result.code),
            result.ty,
        ))
    }
}

/// The value under a key that a dictionary is known to have.
fn entry(dict: Value, key: Code) -> Value {
    let ty = dict.ty.parts().pop().cloned().unwrap_or(Type::Never);
    Value::new(call("dict_at", [key, dict.code]), ty)
}

fn key_var(place: &Expr) -> Option<Var> {
    match &place.kind {
        ExprKind::Index(_, key) => key.as_var(),
        _ => None,
    }
}

/// `(x, rest) = ...` and then `xs = rest` are one line.
fn merged(mut first: Vec<Line>, second: Vec<Line>) -> Vec<Line> {
    if let ([.., Line::Bind(pattern, _)], [Line::Bind(name, value)]) = (&mut first[..], &second[..])
        && let Node::Tuple(parts) = pattern.node()
        && parts.contains(value)
    {
        let renamed = parts
            .iter()
            .map(|part| if part == value { name } else { part });
        *pattern = tuple(renamed.cloned().collect());
        return first;
    }
    first.extend(second);
    first
}
