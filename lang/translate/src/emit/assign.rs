//! Assignments, patterns, and changes in place, which bind the changed variable anew.

use super::flow::bind;
use super::sharing::Vars;
use super::subscript::Edit;
use super::{Items, Outcome, Stop, Translator, Value};
use crate::ast::{BinaryOp, Call, Expr, ExprKind, Var};
use crate::code::{self, Code, Line, Node, Op, call, tuple, wildcard};
use crate::library::{Copying, copying};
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
    /// An expression as a statement.
    pub(super) fn run(&mut self, expr: &Expr, lines: &mut Vec<Line>) -> Outcome<()> {
        let value = self.statement_value(expr, false, lines)?;
        match value.ty {
            _ if value.code.is_trivial() => {}
            Type::None(_) => bind(code::unit(), value.code, lines),
            _ => lines.push(Line::Bind(wildcard(), value.code)),
        }
        Ok(())
    }

    /// The value of a statement, which may be a call that changes variables.
    fn statement_value(&mut self, expr: &Expr, is_read: bool, lines: &mut Vec<Line>) -> Outcome {
        let ExprKind::Call(call) = &expr.kind else {
            return Ok(self.expr(expr));
        };
        if !self.program.is_changing_call(call) {
            return Ok(self.expr(expr));
        }
        self.at(expr.id, expr.span, |this| match &call.callee.kind {
            ExprKind::Function(id) => this.call_function(*id, call, lines),
            ExprKind::Attribute(place, name) => {
                this.change_by_method(place, name, call, is_read, lines)
            }
            _ => Err(Stop::Pending),
        })
    }

    pub(super) fn assign(
        &mut self,
        target: &Expr,
        value: &Expr,
        lines: &mut Vec<Line>,
    ) -> Outcome<()> {
        if let (
            ExprKind::Tuple(targets) | ExprKind::List(targets),
            ExprKind::Tuple(values) | ExprKind::List(values),
        ) = (&target.kind, &value.kind)
            && targets.len() == values.len()
            && targets
                .iter()
                .chain(values)
                .all(|it| !matches!(it.kind, ExprKind::Spread(_)))
        {
            return self.assign_at_once(targets, values, lines);
        }
        let start = lines.len();
        let new = self.statement_value(value, true, lines)?;
        let mut holders = self.holders(value, &new.ty);
        if let Some(former) = self.former_holder(value, &new.ty) {
            holders.remove(&former);
        }
        if target.root().is_some() && target.as_var().is_none()
            || matches!(target.kind, ExprKind::Slice(..))
        {
            return self.store(target, new, self.new_levels(value), &holders, lines);
        }
        let mut more = Vec::new();
        let pattern = self.pattern(target, new.ty, &holders, &mut more)?;
        // The result of a call that also gives variables back needs no second name.
        if let (Node::Local(result), [.., Line::Bind(last, _)]) =
            (new.code.node(), &mut lines[start..])
            && let Node::Tuple(parts) = last.node()
            && parts[0] == new.code
            && result.0 as usize >= self.program.variables.len()
            && !parts
                .iter()
                .any(|part| target.mentions().iter().any(|var| part.mentions(*var)))
        {
            *last = tuple(
                [pattern]
                    .into_iter()
                    .chain(parts[1..].iter().cloned())
                    .collect(),
            );
        } else {
            bind(pattern, new.code, lines);
        }
        lines.extend(more);
        Ok(())
    }

    /// The collection that a call such as `pop` has taken its only copy of a value out of.
    fn former_holder(&self, value: &Expr, ty: &Type) -> Option<Var> {
        let ExprKind::Call(call) = &value.kind else {
            return None;
        };
        let is_taken = matches!(copying(call), Some(Copying::Element)) && call.args.len() <= 1;
        let classes = self.changeable(ty, 0);
        let is_only = !classes
            .iter()
            .any(|class| self.classes.has(*class, Mark::Repeated));
        let root = self.program.changed_place(call)?.root()?;
        (is_taken && is_only && !ty.has(&|part| *part == Type::Any)).then_some(root)
    }

    /// Whether two elements only change places, so that neither is held twice.
    fn is_exchange(&mut self, targets: &[Expr], values: &[Expr], news: &[Value]) -> bool {
        let is_element =
            |it: &Expr| matches!(it.kind, ExprKind::Index(..)) && it.root() == targets[0].root();
        let ([first, second], true) = (targets, targets.iter().chain(values).all(is_element))
        else {
            return false;
        };
        news[0].ty.class().is_some()
            && self.expr(first).code == news[1].code
            && self.expr(second).code == news[0].code
    }

    /// `a, b = b, a`
    fn assign_at_once(
        &mut self,
        targets: &[Expr],
        values: &[Expr],
        lines: &mut Vec<Line>,
    ) -> Outcome<()> {
        let news: Vec<Value> = values.iter().map(|it| self.expr(it)).collect();
        let mut holders: Vec<Vars> = values
            .iter()
            .zip(&news)
            .map(|(it, new)| self.holders(it, &new.ty))
            .collect();
        if self.is_exchange(targets, values, &news) {
            holders.fill(Vars::new());
        }
        let vars: Option<Vec<Var>> = targets.iter().map(Expr::as_var).collect();
        if let Some(vars) = vars.filter(|vars| {
            vars.iter().collect::<std::collections::BTreeSet<_>>().len() == vars.len()
        }) {
            for (position, &var) in vars.iter().enumerate() {
                let mut own = holders[position].clone();
                own.retain(|holder| !vars.contains(holder));
                let sharers =
                    (0..position).filter(|other| !holders[*other].is_disjoint(&holders[position]));
                own.extend(sharers.map(|other| vars[other]));
                self.rebind(var, news[position].ty.clone(), &own);
            }
            let pattern = tuple(vars.into_iter().map(Code::from).collect());
            bind(
                pattern,
                tuple(news.into_iter().map(|it| it.code).collect()),
                lines,
            );
            return Ok(());
        }
        let names: Vec<Code> = ["first", "second"]
            .iter()
            .cycle()
            .take(news.len())
            .map(|it| self.local(it))
            .collect();
        lines.push(Line::Bind(
            tuple(names.clone()),
            tuple(news.iter().map(|it| it.code.clone()).collect()),
        ));
        for (((target, new), name), holders) in targets.iter().zip(news).zip(names).zip(&holders) {
            if target.root().is_some() && target.as_var().is_none() {
                self.store(target, Value::new(name, new.ty), 0, holders, lines)?;
                continue;
            }
            let mut more = Vec::new();
            lines.push(Line::Bind(
                self.pattern(target, new.ty, holders, &mut more)?,
                name,
            ));
            lines.extend(more);
        }
        Ok(())
    }

    /// The pattern that takes a value of this type. `lines` gets what must follow its binding.
    pub(super) fn pattern(
        &mut self,
        target: &Expr,
        ty: Type,
        holders: &Vars,
        lines: &mut Vec<Line>,
    ) -> Outcome<Code> {
        match (&target.kind, &ty) {
            (ExprKind::Var(var), _) => {
                self.rebind(*var, ty, holders);
                Ok((*var).into())
            }
            (_, Type::Never) => {
                for var in target.targets().into_iter().filter_map(Expr::as_var) {
                    self.rebind(var, Type::Never, holders);
                }
                Err(Stop::Pending)
            }
            (ExprKind::Tuple(parts) | ExprKind::List(parts), Type::Tuple(_, types))
                if parts.len() == types.len()
                    && !parts
                        .iter()
                        .any(|it| matches!(it.kind, ExprKind::Spread(_))) =>
            {
                Ok(tuple(self.patterns(
                    parts.iter().zip(types.iter().cloned()),
                    holders,
                    lines,
                )?))
            }
            (ExprKind::List(parts), _) if !self.is_python() => {
                let whole = self.local("items");
                let values = self.destructured(Value::new(whole.clone(), ty), parts, lines)?;
                let (codes, types): (Vec<_>, Vec<_>) =
                    values.into_iter().map(|it| (it.code, it.ty)).unzip();
                let targets = parts.iter().map(|part| match &part.kind {
                    ExprKind::Spread(rest) => &**rest,
                    _ => part,
                });
                let mut more = Vec::new();
                let patterns = self.patterns(targets.zip(types), holders, &mut more)?;
                bind(tuple(patterns), tuple(codes), lines);
                lines.extend(more);
                Ok(whole)
            }
            (ExprKind::Tuple(parts) | ExprKind::List(parts), _) => {
                let whole = self.local("items");
                let items = self.ordered_items(Value::new(whole.clone(), ty), "Unpacking")?;
                self.unpack(parts, items, holders, lines)?;
                Ok(whole)
            }
            (ExprKind::Dict(entries), _) => {
                let whole = self.local("record");
                for (key, part) in entries {
                    let Some(key) = key else {
                        return self.refuse(
                            "The rest of an object has no translation",
                            "Name each field that you need.",
                        );
                    };
                    let (record, key) = (
                        self.present(Value::new(whole.clone(), ty.clone()))?,
                        self.expr(key),
                    );
                    let field = self.item(record, key, self.options.is_lenient)?;
                    let mut more = Vec::new();
                    lines.push(Line::Bind(
                        self.pattern(part, field.ty, holders, &mut more)?,
                        field.code,
                    ));
                    lines.extend(more);
                }
                Ok(whole)
            }
            _ => {
                let value = self.local("value");
                self.store(target, Value::new(value.clone(), ty), 0, holders, lines)?;
                Ok(value)
            }
        }
    }

    fn patterns<'e>(
        &mut self,
        parts: impl Iterator<Item = (&'e Expr, Type)>,
        holders: &Vars,
        lines: &mut Vec<Line>,
    ) -> Outcome<Vec<Code>> {
        let (mut patterns, mut holders) = (Vec::new(), holders.clone());
        for (part, ty) in parts {
            let may_repeat = self
                .changeable(&ty, 0)
                .iter()
                .any(|class| self.classes.has(*class, Mark::Repeated));
            let own = if ty.has(&|it| it.class().is_some() || *it == Type::Any) {
                holders.clone()
            } else {
                Vars::new()
            };
            let pattern = self.pattern(part, ty, &own, lines)?;
            // Of two parts with one name, the later counts.
            for earlier in patterns.iter_mut().filter(|earlier| **earlier == pattern) {
                *earlier = wildcard();
            }
            patterns.push(pattern);
            if may_repeat {
                holders.extend(part.mentions());
            }
        }
        Ok(patterns)
    }

    /// Takes a list apart. Python needs exactly as many elements as names.
    fn unpack(
        &mut self,
        parts: &[Expr],
        items: Items,
        holders: &Vars,
        lines: &mut Vec<Line>,
    ) -> Outcome<()> {
        let (fixed, rest) = match parts {
            [
                fixed @ ..,
                Expr {
                    kind: ExprKind::Spread(rest),
                    ..
                },
            ] => (fixed, Some(&**rest)),
            _ => (parts, None),
        };
        let names: Vec<Code> = fixed.iter().map(|_| self.local("x")).collect();
        let mut targets: Vec<(&Expr, Type)> =
            fixed.iter().map(|it| (it, items.item.clone())).collect();
        let mut values = names.clone();
        let mut tail = code::list(Vec::new());
        if let Some(rest) = rest {
            tail = self.local("others");
            let others = Items {
                code: tail.clone(),
                item: items.item.clone(),
                is_unordered: false,
            };
            let others = self.new_list(Sequence::List, others);
            targets.push((rest, others.ty));
            values.push(others.code);
        }
        let value = if fixed.len() == 2 && rest.is_none() {
            call("as_pair", [items.code])
        } else {
            let shape = names
                .into_iter()
                .rfold(tail, |rest, name| Node::Binary(Op::Cons, name, rest).into());
            let failure = call("error", [code::text("wrong number of elements")]);
            code::case(
                items.code,
                vec![(shape, tuple(values)), (wildcard(), failure)],
            )
        };
        let mut more = Vec::new();
        let patterns = self.patterns(targets.into_iter(), holders, &mut more)?;
        lines.push(Line::Bind(tuple(patterns), value));
        lines.extend(more);
        Ok(())
    }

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
    fn store(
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

    fn change_by_method(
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
