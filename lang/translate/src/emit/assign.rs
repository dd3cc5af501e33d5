//! Assignments, and the patterns that they bind.

use super::flow::bind;
use super::sharing::Vars;
use super::{Items, Outcome, Stop, Translator, Value};
use crate::ast::{Expr, ExprKind, Var};
use crate::code::{self, Code, Line, Node, Op, call, tuple, wildcard};
use crate::library::{Copying, copying};
use crate::types::{Mark, Sequence, Type};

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
}
