//! A queue that only one variable holds is an array and the position of its front. Taking from the
//! front moves that position, so both ends take constant time.

use std::collections::BTreeSet;

use super::{as_builtin, as_method};
use crate::ast::{
    Assignment, BinaryOp, Clause, CompareOp, Expr, ExprKind, Span, Stmt, StmtKind, UnaryOp, Var,
};
use crate::prepare::{Program, build};
use crate::visit::each_expr;

/// Each costs a copy of the program.
const MAX_QUEUES: usize = 12;
/// The built-ins that have read all of an argument when they return.
const READERS: &str = "all any list max min print repr set sorted str sum tuple";

struct Queue {
    items: Var,
    front: Var,
    is_deque: bool,
    /// The code is that of the function that the queue belongs to.
    is_at_home: bool,
    /// Some use may need the queue itself.
    escapes: bool,
}

fn takes_front(name: &str, args: &[Expr]) -> bool {
    match (name, args) {
        ("popleft", []) => true,
        ("pop", [position]) => matches!(&position.kind, ExprKind::Int(digits) if digits == "0"),
        _ => false,
    }
}

pub(super) fn index_fronts(program: &mut Program) {
    let (mut deques, mut taken, mut grown) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for owner in program.owners() {
        each_expr(program.body(owner), &mut |expr| match as_method(expr) {
            Some((receiver, "popleft" | "appendleft", _)) => deques.extend(receiver.as_var()),
            Some((receiver, "append" | "extend", _)) => grown.extend(receiver.as_var()),
            Some((receiver, name, args)) if takes_front(name, args) => {
                taken.extend(receiver.as_var())
            }
            _ => {}
        });
    }
    let queues: BTreeSet<Var> = taken.intersection(&grown).chain(&deques).copied().collect();
    for items in queues.into_iter().take(MAX_QUEUES) {
        if !program
            .functions
            .iter()
            .any(|it| it.params.contains(&items))
        {
            index_front(program, items, deques.contains(&items));
        }
    }
}

fn index_front(program: &mut Program, items: Var, is_deque: bool) {
    let (span, home) = (program.variable(items).span, program.variable(items).owner);
    let mut queue = Queue {
        items,
        front: program.declare("front", span, home),
        is_deque,
        is_at_home: false,
        escapes: false,
    };
    let mut bodies = Vec::new();
    for owner in program.owners() {
        let mut body = program.body(owner).to_vec();
        queue.is_at_home = owner == home;
        body.iter_mut().for_each(|stmt| queue.stmt(stmt));
        bodies.push((owner, body));
    }
    if !queue.escapes {
        for (owner, body) in bodies {
            *program.body_mut(owner) = body;
        }
    }
}

impl Queue {
    fn is(&self, expr: &Expr) -> bool {
        expr.as_var() == Some(self.items)
    }

    /// The array, the position of its front, and its length.
    fn parts(&self, span: Span) -> [Expr; 3] {
        let items = build::var(self.items, span);
        let length = build::call_global("len", vec![items.clone()], span);
        [items, build::var(self.front, span), length]
    }

    fn moved(&self, op: BinaryOp, span: Span) -> Stmt {
        let (target, value) = (build::var(self.front, span), build::int(1, span));
        StmtKind::Update { target, op, value }.at(span)
    }

    fn is_taking(&self, expr: &Expr) -> bool {
        as_method(expr)
            .is_some_and(|(receiver, name, args)| self.is(receiver) && takes_front(name, args))
    }

    fn stmt(&mut self, stmt: &mut Stmt) {
        let span = stmt.span;
        let [items, front, _] = self.parts(span);
        let restart = build::assign(front.clone(), build::int(0, span));
        let mut following = None;
        match &mut stmt.kind {
            StmtKind::Assign { target, value } if self.is(target) => {
                let is_new = matches!(
                    value.kind,
                    ExprKind::List(_) | ExprKind::Comprehension(_) | ExprKind::Slice(..)
                ) || matches!(
                    as_builtin(value),
                    Some(("collections.deque" | "list" | "sorted", _))
                );
                self.escapes |= !is_new;
                self.expr(value);
                following = Some(restart);
            }
            StmtKind::Assign { target, value }
                if self.is_taking(value) && !target.mentions().contains(&self.items) =>
            {
                *value = build::index(items, front);
                following = Some(self.moved(BinaryOp::Add, span));
            }
            StmtKind::Expr(call) if self.is_taking(call) => *stmt = self.moved(BinaryOp::Add, span),
            StmtKind::Expr(call) => match as_method(call) {
                Some((receiver, "clear", [])) if self.is(receiver) => following = Some(restart),
                Some((receiver, "appendleft", [element])) if self.is(receiver) => {
                    stmt.kind = StmtKind::Block(self.put_in_front(element.clone()));
                    return;
                }
                _ => self.expr(call),
            },
            StmtKind::If { test, .. } | StmtKind::While { test, .. } => self.test(test),
            StmtKind::For {
                target, iterable, ..
            } if self.is_deque => {
                self.expr(target);
                self.read(iterable);
            }
            StmtKind::Return(Some(value)) if self.is_at_home => self.read(value),
            StmtKind::Delete(place) => self.escapes |= place.mentions().contains(&self.items),
            _ => stmt.exprs_mut().into_iter().for_each(|it| self.expr(it)),
        }
        for inner in stmt.blocks_mut().into_iter().flatten() {
            self.stmt(inner);
        }
        if let Some(following) = following {
            stmt.kind = StmtKind::Block(vec![stmt.clone(), following]);
        }
    }

    /// Where there is no room before the front, it makes as much as the queue is long.
    fn put_in_front(&mut self, element: Expr) -> Vec<Stmt> {
        let span = element.span;
        let [items, front, _] = self.parts(span);
        let mut has_effect = false;
        element.walk(&mut |part| {
            has_effect |= matches!(part.kind, ExprKind::Function(_) | ExprKind::Assign(_))
        });
        self.escapes |= has_effect || element.mentions().contains(&self.items);
        let call = build::method(items, "__put_before__", vec![front.clone(), element]);
        vec![build::assign(front, call)]
    }

    /// An expression of which only the truth is read.
    fn test(&mut self, expr: &mut Expr) {
        if self.is(expr) {
            let [_, front, length] = self.parts(expr.span);
            *expr = build::compare(front, CompareOp::Lt, length);
        } else if let ExprKind::Logic(_, left, right) = &mut expr.kind {
            self.test(left);
            self.test(right);
        } else {
            self.expr(expr);
        }
    }

    /// An expression whose elements are read at once.
    fn read(&mut self, expr: &mut Expr) {
        if !self.is(expr) {
            return self.expr(expr);
        }
        let [items, front, _] = self.parts(expr.span);
        expr.kind = ExprKind::Slice(Box::new(items), Box::new([Some(front), None, None]));
    }

    fn expr(&mut self, expr: &mut Expr) {
        let span = expr.span;
        let [items, front, length] = self.parts(span);
        if self.is_taking(expr) {
            let next = Assignment {
                target: front,
                op: Some(BinaryOp::Add),
                value: build::int(1, span),
                gives_old: true,
            };
            *expr = build::index(items, ExprKind::Assign(Box::new(next)).at(span));
            return;
        }
        match &mut expr.kind {
            ExprKind::Var(var) => self.escapes |= *var == self.items,
            ExprKind::Lambda(_) => self.escapes |= expr.mentions().contains(&self.items),
            ExprKind::Unary(UnaryOp::Not, operand) => self.test(operand),
            ExprKind::Conditional(parts) => {
                self.test(&mut parts[0]);
                parts[1..].iter_mut().for_each(|it| self.expr(it));
            }
            ExprKind::Index(whole, key) if self.is(whole) => match &key.kind {
                ExprKind::Int(digits) if digits == "0" => **key = front,
                ExprKind::Int(_) => **key = build::binary(BinaryOp::Add, front, build::take(key)),
                ExprKind::Unary(UnaryOp::Minus, back) if matches!(&back.kind, ExprKind::Int(digits) if digits != "0") =>
                    {}
                _ => self.escapes = true,
            },
            ExprKind::Compare(first, links)
                if matches!(links[..], [(CompareOp::In | CompareOp::NotIn, _)]) =>
            {
                self.expr(first);
                self.read(&mut links[0].1);
            }
            ExprKind::Comprehension(comprehension) if self.is_deque => {
                for clause in &mut comprehension.clauses {
                    match clause {
                        Clause::For { iterable, .. } => self.read(iterable),
                        Clause::If(test) => self.test(test),
                    }
                }
                self.expr(&mut comprehension.element);
            }
            ExprKind::Call(call) => {
                let reads = match (&call.callee.kind, &call.args[..]) {
                    (ExprKind::Global(name), [only]) if &**name == "len" && self.is(only) => {
                        *expr = build::binary(BinaryOp::Sub, length, front);
                        return;
                    }
                    (ExprKind::Global(name), _) => READERS.split(' ').any(|it| it == &**name),
                    (ExprKind::Attribute(receiver, name), args) if self.is(receiver) => {
                        self.escapes |=
                            !matches!((&**name, args), ("append" | "extend", _) | ("pop", []));
                        false
                    }
                    (callee, _) => {
                        let joins =
                            matches!(callee, ExprKind::Attribute(_, name) if &**name == "join");
                        self.expr(&mut call.callee);
                        joins
                    }
                };
                for arg in call
                    .args
                    .iter_mut()
                    .chain(call.keywords.iter_mut().map(|it| &mut it.1))
                {
                    if reads {
                        self.read(arg)
                    } else {
                        self.expr(arg)
                    }
                }
            }
            _ => expr.children_mut().into_iter().for_each(|it| self.expr(it)),
        }
    }
}
