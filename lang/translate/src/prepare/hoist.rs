//! Moves whatever changes a variable out of expressions, into statements in the order of evaluation.

use std::collections::BTreeSet;

use super::build::{self, take};
use super::javascript::callbacks;
use super::{Changes, Program};
use crate::ast::{
    Assignment, BinaryOp, Clause, Collection, CompareOp, Comprehension, Expr, ExprKind, FunctionId,
    Language, LogicOp, Span, Stmt, StmtKind, UnaryOp, Var,
};
use crate::refusal::Refusal;

struct Hoister<'a> {
    program: &'a mut Program,
    owner: Option<FunctionId>,
    rebound_inside: &'a BTreeSet<Var>,
    refusal: Option<Refusal>,
}

pub(super) fn hoist(program: &mut Program) -> Result<(), Refusal> {
    let mut first = None;
    let rebound_inside = &program.rebound_from_inside();
    program.rewrite_bodies(|program, owner, body| {
        let refusal = first.take();
        let mut hoister = Hoister {
            program,
            owner,
            rebound_inside,
            refusal,
        };
        hoister.block(body);
        first = hoister.refusal;
    });
    first.map_or(Ok(()), Err)
}

const PASS_IT_ALONG: &str =
    "Values do not change. Use `foldl`, which passes the changed value along.";

impl Hoister<'_> {
    fn refuse(&mut self, span: Span, message: impl Into<String>) {
        self.refusal
            .get_or_insert(Refusal::new(span, message, PASS_IT_ALONG));
    }

    fn is_effect(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Assign(_) | ExprKind::Sequence(_) => true,
            ExprKind::Call(call) => {
                self.program.is_changing_call(call) || callbacks::needs_loop(self.program, call)
            }
            _ => false,
        }
    }

    fn has_effect(&self, expr: &Expr) -> bool {
        self.is_effect(expr)
            || self.prints_twice(expr)
            || expr.children().iter().any(|child| self.has_effect(child))
    }

    /// Whether two operands print, which the translation of their operation may put in another order.
    fn prints_twice(&self, expr: &Expr) -> bool {
        let is_strict = match &expr.kind {
            ExprKind::Call(call) => !matches!(call.callee.kind, ExprKind::Function(_)),
            ExprKind::Compare(_, links) => links.len() == 1,
            kind => matches!(
                kind,
                ExprKind::Binary(..) | ExprKind::Index(..) | ExprKind::Slice(..)
            ),
        };
        is_strict && self.last_of_printers(expr.children()).is_some()
    }

    /// The position of the last operand that prints, if several do.
    fn last_of_printers(&self, operands: Vec<&Expr>) -> Option<usize> {
        let positions =
            (0..operands.len()).filter(|position| self.program.prints(operands[*position]));
        positions.skip(1).last()
    }

    fn temporary(&mut self, name: &str, span: Span) -> Expr {
        build::var(self.program.declare(name, span, self.owner), span)
    }

    /// Evaluates an expression now, and leaves a name in its place.
    fn spill(&mut self, expr: &mut Expr, out: &mut Vec<Stmt>) {
        if let ExprKind::Spread(inner) = &mut expr.kind {
            return self.spill(inner, out);
        }
        if expr.as_var().is_none() && expr.children().is_empty() {
            return;
        }
        let name = self.temporary("value", expr.span);
        out.push(build::assign(name.clone(), std::mem::replace(expr, name)));
    }

    fn block(&mut self, block: &mut Vec<Stmt>) {
        for stmt in std::mem::take(block) {
            self.stmt(stmt, block);
        }
    }

    fn stmt(&mut self, mut stmt: Stmt, out: &mut Vec<Stmt>) {
        for block in stmt.blocks_mut() {
            self.block(block);
        }
        let span = stmt.span;
        match &mut stmt.kind {
            StmtKind::Expr(expr) => return self.discard(take(expr), out),
            StmtKind::Assign { target, value } => self.assignment(target, value, out),
            StmtKind::Update { target, op, value } => {
                let changed = Changes::of_expr(self.program, value).all();
                if self.has_effect(value) && !changed.is_disjoint(&target.mentions()) {
                    let new = self.updated(target, *op, take(value), out).1;
                    return self.stmt(build::assign(take(target), new), out);
                }
                let mut operands = keys(target);
                operands.push(value);
                self.operands(operands, out);
                self.spill_own(target, vec![value], out);
            }
            StmtKind::If { test, .. } | StmtKind::Assert { test, .. } => self.test(test, out),
            StmtKind::While {
                test,
                body,
                otherwise,
                ..
            } => {
                let mut start = Vec::new();
                self.test(test, &mut start);
                if !start.is_empty() {
                    if !otherwise.is_empty() {
                        self.refuse(
                            test.span,
                            "A change in the test of a loop with `else` has no translation",
                        );
                    }
                    let test = std::mem::replace(test, ExprKind::Bool(true).at(span));
                    let leave = vec![StmtKind::Break.at(span)];
                    start.push(build::branch(build::not(test), leave, Vec::new()));
                    body.splice(0..0, start);
                }
            }
            StmtKind::Delete(target) => self.operands(keys(target), out),
            _ => self.operands(stmt.exprs_mut(), out),
        }
        out.push(stmt);
    }

    /// An expression whose value nothing reads.
    fn discard(&mut self, mut expr: Expr, out: &mut Vec<Stmt>) {
        let span = expr.span;
        match expr.kind {
            ExprKind::Sequence(parts) => parts.into_iter().for_each(|it| self.discard(it, out)),
            ExprKind::Assign(assignment) => {
                let Assignment {
                    target, op, value, ..
                } = *assignment;
                let kind = match op {
                    Some(op) => StmtKind::Update { target, op, value },
                    None => StmtKind::Assign { target, value },
                };
                self.stmt(kind.at(span), out);
            }
            ExprKind::Conditional(parts) => {
                let [test, yes, no] = *parts;
                let (yes, no) = (vec![build::run(yes)], vec![build::run(no)]);
                self.stmt(build::branch(test, yes, no), out);
            }
            ExprKind::Logic(op @ (LogicOp::And | LogicOp::Or), left, right) => {
                let test = if op == LogicOp::Or {
                    build::not(*left)
                } else {
                    *left
                };
                self.stmt(
                    build::branch(test, vec![build::run(*right)], Vec::new()),
                    out,
                );
            }
            _ => {
                self.below_statement(&mut expr, out);
                if !expr.children().is_empty() {
                    out.push(build::run(expr));
                }
            }
        }
    }

    /// The value of a statement, which may itself be a call that changes something.
    fn below_statement(&mut self, expr: &mut Expr, out: &mut Vec<Stmt>) {
        match expr.kind {
            ExprKind::Call(_) => self.call(expr, out),
            _ => self.expr(expr, out),
        }
    }

    fn assignment(&mut self, target: &mut Expr, value: &mut Expr, out: &mut Vec<Stmt>) {
        if target.as_var().is_some() {
            return self.below_statement(value, out);
        }
        let mut operands = keys(target);
        match self.program.language {
            Language::Python => operands.insert(0, value),
            Language::JavaScript => operands.push(value),
        }
        self.operands(operands, out);
        if matches!(&target.kind, ExprKind::Index(whole, _) | ExprKind::Attribute(whole, _) if whole.as_var().is_none())
        {
            self.spill_own(target, vec![value], out);
        }
    }

    /// An update of a part runs in a lambda. If that named the whole, the whole would be copied.
    fn spill_own(&mut self, place: &mut Expr, operands: Vec<&mut Expr>, out: &mut Vec<Stmt>) {
        let Some(root) = place.root().filter(|_| place.as_var().is_none()) else {
            return;
        };
        for operand in keys(place).into_iter().chain(operands) {
            if operand.mentions().contains(&root) {
                self.spill(operand, out);
            }
        }
    }

    /// The old value of a place, now, and the expression for its new one.
    fn updated(
        &mut self,
        target: &mut Expr,
        op: BinaryOp,
        value: Expr,
        out: &mut Vec<Stmt>,
    ) -> (Expr, Expr) {
        for key in keys(target) {
            self.expr(key, out);
            self.spill(key, out);
        }
        let mut old = target.clone();
        self.spill(&mut old, out);
        let new = ExprKind::Binary(op, Box::new(old.clone()), Box::new(value));
        (old, new.at(target.span))
    }

    fn operands(&mut self, operands: Vec<&mut Expr>, out: &mut Vec<Stmt>) {
        let last_effect = operands.iter().rposition(|it| self.has_effect(it));
        let last_effect =
            last_effect.max(self.last_of_printers(operands.iter().map(|it| &**it).collect()));
        let mut rebound = Vec::new();
        if last_effect.is_some() {
            for operand in &operands {
                rebound.extend(Changes::of_expr(self.program, operand).rebound);
            }
        }
        for (position, operand) in operands.into_iter().enumerate() {
            self.expr(operand, out);
            // A name stands for its value by reference, so a change in place shows through it.
            let is_rebound = |var| rebound.contains(&var) || self.rebound_inside.contains(&var);
            let stays = operand.as_var().is_some_and(|var| !is_rebound(var));
            if last_effect.is_some_and(|last| position < last) && !stays {
                self.spill(operand, out);
            }
        }
    }

    /// An expression of which only the truth is read.
    fn test(&mut self, expr: &mut Expr, out: &mut Vec<Stmt>) {
        if self.has_effect(expr)
            && let ExprKind::Logic(LogicOp::And | LogicOp::Or, left, right) = &mut expr.kind
        {
            for operand in [left, right] {
                **operand = build::not(build::not(take(operand)));
            }
        }
        self.expr(expr, out);
    }

    fn expr(&mut self, expr: &mut Expr, out: &mut Vec<Stmt>) {
        let span = expr.span;
        let later_effect = expr.children().iter().skip(1).any(|it| self.has_effect(it));
        match &mut expr.kind {
            ExprKind::Lambda(lambda) => {
                self.block(&mut lambda.body);
                let changed = Changes::of(self.program, &lambda.body).all();
                let mut variables = changed.into_iter().map(|var| self.program.variable(var));
                if let Some(outer) = variables.find(|it| !span.contains(it.span)) {
                    let name = outer.name.trim_matches('$');
                    self.refusal.get_or_insert(Refusal::new(
                        span,
                        format!("This function value changes `{name}`, which is outside it"),
                        "A function keeps no state. Pass the value in and give the new one back, as `foldl` does over a list.",
                    ));
                }
            }
            ExprKind::Unary(UnaryOp::Not, operand) => self.test(operand, out),
            ExprKind::Logic(op, left, right) if later_effect => {
                let result = self.temporary("value", span);
                self.stmt(build::assign(result.clone(), take(left)), out);
                let test = match op {
                    LogicOp::And => result.clone(),
                    LogicOp::Or => build::not(result.clone()),
                    LogicOp::Coalesce => {
                        let link = (CompareOp::LooseEq, ExprKind::None.at(span));
                        ExprKind::Compare(Box::new(result.clone()), vec![link]).at(span)
                    }
                };
                let second = vec![build::assign(result.clone(), take(right))];
                self.stmt(build::branch(test, second, Vec::new()), out);
                *expr = result;
            }
            ExprKind::Conditional(parts) if later_effect => {
                let result = self.temporary("value", span);
                let [test, yes, no] = parts.each_mut().map(take);
                let [yes, no] = [yes, no].map(|it| vec![build::assign(result.clone(), it)]);
                self.stmt(build::branch(test, yes, no), out);
                *expr = result;
            }
            ExprKind::Compare(_, links) if links[1..].iter().any(|it| self.has_effect(&it.1)) => {
                self.refuse(
                    span,
                    "A change inside a chain of comparisons has no translation",
                );
            }
            ExprKind::Comprehension(comprehension) if later_effect => {
                *expr = self.comprehension_as_loops(comprehension, span, out);
            }
            ExprKind::Sequence(parts) => {
                let mut last = parts.pop().unwrap_or(ExprKind::Undefined.at(span));
                for part in std::mem::take(parts) {
                    self.discard(part, out);
                }
                self.expr(&mut last, out);
                *expr = last;
            }
            ExprKind::Assign(assignment) => *expr = self.assignment_value(assignment, out),
            ExprKind::Call(_) => {
                self.call(expr, out);
                if self.is_effect(expr) {
                    self.spill(expr, out);
                }
            }
            // Each part is made into text at once, so a later change must not show in it.
            ExprKind::Template(_) if later_effect => {
                for part in expr.children_mut() {
                    self.expr(part, out);
                    self.spill(part, out);
                }
            }
            // Only the first part is sure to run, so no other may be moved out.
            ExprKind::Logic(..) | ExprKind::Conditional(_) | ExprKind::Comprehension(_) => {
                self.each_in_place(expr, out);
            }
            ExprKind::Compare(_, links) if links.len() > 1 && !later_effect => {
                self.each_in_place(expr, out);
            }
            _ => self.operands(expr.children_mut(), out),
        }
    }

    fn each_in_place(&mut self, expr: &mut Expr, out: &mut Vec<Stmt>) {
        for child in expr.children_mut() {
            self.expr(child, out);
        }
    }

    fn assignment_value(&mut self, assignment: &mut Assignment, out: &mut Vec<Stmt>) -> Expr {
        let (mut target, mut value) = (take(&mut assignment.target), take(&mut assignment.value));
        let mut old = None;
        if let Some(op) = assignment.op {
            let (before, new) = self.updated(&mut target, op, value, out);
            (old, value) = (Some(before).filter(|_| assignment.gives_old), new);
        }
        let result = match (old, target.as_var()) {
            (Some(old), _) => old,
            (None, Some(_)) => target.clone(),
            (None, None) => {
                let mut operands = keys(&mut target);
                operands.push(&mut value);
                self.operands(operands, out);
                self.spill(&mut value, out);
                value.clone()
            }
        };
        self.stmt(build::assign(target, value), out);
        result
    }

    /// Leaves the call itself where it is.
    fn call(&mut self, expr: &mut Expr, out: &mut Vec<Stmt>) {
        if let Some(result) = self.reader_as_loops(expr, out) {
            *expr = result;
        }
        let ExprKind::Call(call) = &mut expr.kind else {
            return;
        };
        if let Some((statements, value)) = callbacks::as_loop(self.program, self.owner, call) {
            statements.into_iter().for_each(|it| self.stmt(it, out));
            *expr = value;
            return;
        }
        if let ExprKind::Attribute(receiver, name) = &mut call.callee.kind
            && crate::library::is_changing_method(self.program.language, name)
        {
            self.reach_default(receiver, out);
        }
        let is_in_place = self.program.changed_place(call).is_some();
        let keywords = call.keywords.iter_mut().map(|(_, value)| value);
        let mut args: Vec<&mut Expr> = call.args.iter_mut().chain(keywords).collect();
        let mut operands = match &mut call.callee.kind {
            ExprKind::Attribute(place, _) if is_in_place => keys(place),
            ExprKind::Attribute(receiver, _) => vec![&mut **receiver],
            _ => vec![&mut call.callee],
        };
        operands.extend(args.iter_mut().map(|arg| &mut **arg));
        self.operands(operands, out);
        if is_in_place && let ExprKind::Attribute(place, _) = &mut call.callee.kind {
            self.spill_own(place, args, out);
        }
    }

    /// `d.setdefault(k, v).append(x)` changes `d[k]`, and `xs.sort().reverse()` changes `xs`.
    fn reach_default(&mut self, receiver: &mut Expr, out: &mut Vec<Stmt>) {
        let ExprKind::Call(inner) = &mut receiver.kind else {
            return;
        };
        let ExprKind::Attribute(whole, name) = &mut inner.callee.kind else {
            return;
        };
        if !crate::library::is_changing_method(self.program.language, name) {
            return;
        }
        self.reach_default(whole, out);
        if whole.root().is_none() || self.has_effect(whole) {
            return;
        }
        let place = match (&**name, inner.args.first_mut()) {
            ("setdefault", Some(key)) => {
                self.expr(key, out);
                if key.as_var().is_none() {
                    self.spill(key, out);
                }
                build::index((**whole).clone(), key.clone())
            }
            ("sort" | "reverse" | "fill" | "set" | "add", _) => (**whole).clone(),
            _ => return,
        };
        self.discard(std::mem::replace(receiver, place), out);
    }

    /// A generator that changes a variable runs at once if its reader takes all of it. For `any` and
    /// `all` it is a loop, whose result this gives.
    fn reader_as_loops(&mut self, expr: &mut Expr, out: &mut Vec<Stmt>) -> Option<Expr> {
        const WHOLE_READERS: &str = "dict extend join list math.prod max min set sorted sum tuple";
        let ExprKind::Call(call) = &mut expr.kind else {
            return None;
        };
        let (ExprKind::Global(name) | ExprKind::Attribute(_, name)) = &call.callee.kind else {
            return None;
        };
        let first = call.args.first_mut().filter(|it| self.has_effect(it))?;
        let ExprKind::Comprehension(generator) = &mut first.kind else {
            return None;
        };
        if generator.kind != Collection::Generator {
            return None;
        }
        if WHOLE_READERS.split(' ').any(|it| it == &**name) {
            generator.kind = Collection::List;
        }
        let (span, is_any) = (expr.span, &**name == "any");
        if !is_any && &**name != "all" {
            return None;
        }
        let found = self.temporary("found", span);
        let set = |value| build::assign(found.clone(), ExprKind::Bool(value).at(span));
        let element = take(&mut generator.element);
        let test = if is_any { element } else { build::not(element) };
        let mut inner = build::branch(test, vec![set(true)], Vec::new());
        for clause in std::mem::take(&mut generator.clauses).into_iter().rev() {
            let leave = build::branch(found.clone(), vec![StmtKind::Break.at(span)], Vec::new());
            inner = match clause {
                Clause::For { target, iterable } => {
                    build::each(target, iterable, vec![inner, leave])
                }
                Clause::If(test) => build::branch(test, vec![inner], Vec::new()),
            };
        }
        out.push(set(false));
        self.stmt(inner, out);
        Some(if is_any { found } else { build::not(found) })
    }

    fn comprehension_as_loops(
        &mut self,
        comprehension: &mut Comprehension,
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Expr {
        let result = self.temporary("items", span);
        let element = take(&mut comprehension.element);
        let mut inner = build::run(build::method(result.clone(), "append", vec![element]));
        for clause in std::mem::take(&mut comprehension.clauses).into_iter().rev() {
            inner = match clause {
                Clause::For { target, iterable } => build::each(target, iterable, vec![inner]),
                Clause::If(test) => build::branch(test, vec![inner], Vec::new()),
            };
        }
        out.push(build::assign(
            result.clone(),
            ExprKind::List(Vec::new()).at(span),
        ));
        self.stmt(inner, out);
        match comprehension.kind {
            Collection::List => result,
            Collection::Set => build::call_global("set", vec![result], span),
            Collection::Dict => build::call_global("dict", vec![result], span),
            Collection::Generator => {
                self.refuse(
                    span,
                    "A generator expression that changes a variable has no translation",
                );
                result
            }
        }
    }
}

/// The positions and keys in a place or a pattern, in the order of their evaluation.
fn keys(place: &mut Expr) -> Vec<&mut Expr> {
    match &mut place.kind {
        ExprKind::Index(whole, key) => {
            let mut found = keys(whole);
            found.push(key);
            found
        }
        ExprKind::Slice(whole, bounds) => {
            let mut found = keys(whole);
            found.extend(bounds.iter_mut().flatten());
            found
        }
        ExprKind::Attribute(whole, _) => keys(whole),
        ExprKind::List(parts) | ExprKind::Tuple(parts) => parts.iter_mut().flat_map(keys).collect(),
        _ => Vec::new(),
    }
}
