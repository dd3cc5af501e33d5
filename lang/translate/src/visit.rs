//! Walks over the syntax tree.

use std::collections::BTreeSet;

use crate::ast::{Clause, Expr, ExprKind, Part, Stmt, StmtKind, Var};

macro_rules! walkers {
    ($children:ident, $exprs:ident, $blocks:ident, $values:ident, $($mutable:tt)?) => {
        fn $values<'a>(parts: &'a $($mutable)? [Part], found: &mut Vec<&'a $($mutable)? Expr>) {
            for part in parts {
                if let Part::Value { value, format, .. } = part {
                    found.push(value);
                    $values(format, found);
                }
            }
        }

        impl Expr {
            /// In the order of their evaluation. A lambda has none.
            pub(crate) fn $children(&$($mutable)? self) -> Vec<&$($mutable)? Expr> {
                sno_budget::checkpoint();
                let mut found: Vec<&$($mutable)? Expr> = Vec::new();
                match &$($mutable)? self.kind {
                    ExprKind::Template(parts) => $values(parts, &mut found),
                    ExprKind::List(items)
                    | ExprKind::Tuple(items)
                    | ExprKind::Set(items)
                    | ExprKind::Sequence(items) => found.extend(items),
                    ExprKind::Dict(entries) => {
                        for (key, value) in entries {
                            found.extend(key);
                            found.push(value);
                        }
                    }
                    ExprKind::Spread(inner)
                    | ExprKind::Unary(_, inner)
                    | ExprKind::Attribute(inner, _)
                    | ExprKind::Yield(inner) => found.push(inner),
                    ExprKind::Binary(_, left, right)
                    | ExprKind::Logic(_, left, right)
                    | ExprKind::Index(left, right) => {
                        found.push(left);
                        found.push(right);
                    }
                    ExprKind::Compare(first, links) => {
                        found.push(first);
                        for (_, operand) in links {
                            found.push(operand);
                        }
                    }
                    ExprKind::Conditional(parts) => found.extend(&$($mutable)? **parts),
                    ExprKind::Slice(whole, bounds) => {
                        found.push(whole);
                        for bound in &$($mutable)? **bounds {
                            found.extend(bound);
                        }
                    }
                    ExprKind::Call(call) => {
                        found.push(&$($mutable)? call.callee);
                        found.extend(&$($mutable)? call.args);
                        for (_, value) in &$($mutable)? call.keywords {
                            found.push(value);
                        }
                    }
                    ExprKind::Comprehension(comprehension) => {
                        for clause in &$($mutable)? comprehension.clauses {
                            match clause {
                                Clause::For { target, iterable } => found.extend([iterable, target]),
                                Clause::If(test) => found.push(test),
                            }
                        }
                        found.push(&$($mutable)? comprehension.element);
                    }
                    ExprKind::Assign(assignment) => {
                        found.push(&$($mutable)? assignment.target);
                        found.push(&$($mutable)? assignment.value);
                    }
                    _ => {}
                }
                found
            }
        }

        impl Stmt {
            /// Its own, without those of its blocks.
            pub(crate) fn $exprs(&$($mutable)? self) -> Vec<&$($mutable)? Expr> {
                sno_budget::checkpoint();
                match &$($mutable)? self.kind {
                    StmtKind::Expr(only)
                    | StmtKind::Raise(only)
                    | StmtKind::Delete(only)
                    | StmtKind::Return(Some(only))
                    | StmtKind::If { test: only, .. }
                    | StmtKind::While { test: only, .. } => vec![only],
                    StmtKind::Assign { target, value }
                    | StmtKind::Update { target, value, .. }
                    | StmtKind::For { target, iterable: value, .. } => vec![value, target],
                    StmtKind::Declare { target: first, value: second, .. }
                    | StmtKind::Assert { test: first, message: second } => {
                        std::iter::once(first).chain(second).collect()
                    }
                    _ => Vec::new(),
                }
            }

            /// Not the body of a function.
            pub(crate) fn $blocks(&$($mutable)? self) -> Vec<&$($mutable)? Vec<Stmt>> {
                match &$($mutable)? self.kind {
                    StmtKind::If { yes, no, .. } => vec![yes, no],
                    StmtKind::While { body, step, otherwise, .. } => vec![body, step, otherwise],
                    StmtKind::For { body, otherwise, .. } => vec![body, otherwise],
                    StmtKind::Block(body) => vec![body],
                    _ => Vec::new(),
                }
            }
        }
    };
}

walkers!(children, exprs, blocks, values,);
walkers!(children_mut, exprs_mut, blocks_mut, values_mut, mut);

impl Expr {
    /// Visits it and all inside it, in lambdas too.
    pub(crate) fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        visit(self);
        if let ExprKind::Lambda(function) = &self.kind {
            each_expr(&function.body, visit);
        }
        for child in self.children() {
            child.walk(visit);
        }
    }

    /// Visits the inner expressions first.
    pub(crate) fn rewrite(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        if let ExprKind::Lambda(function) = &mut self.kind {
            rewrite_exprs(&mut function.body, visit);
        }
        for child in self.children_mut() {
            child.rewrite(visit);
        }
        visit(self);
    }

    pub(crate) fn as_var(&self) -> Option<Var> {
        match self.kind {
            ExprKind::Var(var) => Some(var),
            _ => None,
        }
    }

    /// Whether both are written alike, and evaluating one again changes nothing.
    pub(crate) fn is_same(&self, other: &Expr) -> bool {
        let is_same_form = match (&self.kind, &other.kind) {
            (ExprKind::Var(a), ExprKind::Var(b)) => a == b,
            (ExprKind::Bool(a), ExprKind::Bool(b)) => a == b,
            (ExprKind::Tuple(_), ExprKind::Tuple(_)) => true,
            (ExprKind::Int(a), ExprKind::Int(b)) | (ExprKind::Text(a), ExprKind::Text(b)) => a == b,
            (ExprKind::Attribute(_, a), ExprKind::Attribute(_, b)) => a == b,
            (ExprKind::Unary(a, _), ExprKind::Unary(b, _)) => a == b,
            (ExprKind::Binary(a, ..), ExprKind::Binary(b, ..)) => a == b,
            (ExprKind::Index(..), ExprKind::Index(..)) | (ExprKind::List(_), ExprKind::List(_)) => {
                true
            }
            (ExprKind::Call(call), ExprKind::Call(_)) => {
                let is_reading =
                    |name: &str| ["get", "charAt", "toLowerCase", "toUpperCase"].contains(&name);
                matches!(&call.callee.kind, ExprKind::Attribute(_, name) if is_reading(name))
            }
            _ => false,
        };
        let (own, others) = (self.children(), other.children());
        is_same_form
            && own.len() == others.len()
            && own.iter().zip(others).all(|(a, b)| a.is_same(b))
    }

    pub(crate) fn is_global(&self, name: &str) -> bool {
        matches!(&self.kind, ExprKind::Global(own) if &**own == name)
    }

    /// The variable that this is, or is an element or a field of.
    pub(crate) fn root(&self) -> Option<Var> {
        match &self.kind {
            ExprKind::Index(whole, _) | ExprKind::Attribute(whole, _) => whole.root(),
            _ => self.as_var(),
        }
    }

    pub(crate) fn mentions(&self) -> BTreeSet<Var> {
        let mut found = BTreeSet::new();
        self.walk(&mut |expr| found.extend(expr.as_var()));
        found
    }

    /// The variables and places of a pattern.
    pub(crate) fn targets(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::List(parts) | ExprKind::Tuple(parts) => {
                parts.iter().flat_map(Expr::targets).collect()
            }
            ExprKind::Dict(entries) => entries.iter().flat_map(|it| it.1.targets()).collect(),
            ExprKind::Spread(rest) => rest.targets(),
            _ => vec![self],
        }
    }
}

/// Visits every statement, but not those of lambdas and functions.
pub(crate) fn each_stmt<'a>(block: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        for inner in stmt.blocks() {
            each_stmt(inner, visit);
        }
    }
}

/// Visits every expression, in lambdas too.
pub(crate) fn each_expr<'a>(block: &'a [Stmt], visit: &mut dyn FnMut(&'a Expr)) {
    each_stmt(block, &mut |stmt| {
        for expr in stmt.exprs() {
            expr.walk(visit);
        }
    });
}

pub(crate) fn rewrite_exprs(block: &mut [Stmt], visit: &mut dyn FnMut(&mut Expr)) {
    for stmt in block {
        for expr in stmt.exprs_mut() {
            expr.rewrite(visit);
        }
        for inner in stmt.blocks_mut() {
            rewrite_exprs(inner, visit);
        }
    }
}

/// Visits every statement, in lambdas too, and the inner ones first.
pub(crate) fn rewrite_stmts(block: &mut [Stmt], visit: &mut dyn FnMut(&mut Stmt)) {
    fn in_lambdas(expr: &mut Expr, visit: &mut dyn FnMut(&mut Stmt)) {
        if let ExprKind::Lambda(function) = &mut expr.kind {
            rewrite_stmts(&mut function.body, visit);
        }
        for child in expr.children_mut() {
            in_lambdas(child, visit);
        }
    }
    for stmt in block {
        for expr in stmt.exprs_mut() {
            in_lambdas(expr, visit);
        }
        for inner in stmt.blocks_mut() {
            rewrite_stmts(inner, visit);
        }
        visit(stmt);
    }
}

/// The ways in which control can leave some statements, other than at their end.
#[derive(Clone, Copy, Default)]
pub(crate) struct Jumps {
    pub returns: bool,
    pub breaks: bool,
    pub continues: bool,
}

impl Jumps {
    pub fn of(block: &[Stmt]) -> Jumps {
        let mut jumps = Jumps::default();
        jumps.add(block, false);
        jumps
    }

    pub fn any(self) -> bool {
        self.returns || self.breaks || self.continues
    }

    fn add(&mut self, block: &[Stmt], is_in_loop: bool) {
        for stmt in block {
            sno_budget::checkpoint();
            match &stmt.kind {
                StmtKind::Return(_) => self.returns = true,
                StmtKind::Break => self.breaks |= !is_in_loop,
                StmtKind::Continue => self.continues |= !is_in_loop,
                StmtKind::While {
                    body, otherwise, ..
                }
                | StmtKind::For {
                    body, otherwise, ..
                } => {
                    self.add(body, true);
                    self.add(otherwise, is_in_loop);
                }
                _ => {
                    for inner in stmt.blocks() {
                        self.add(inner, is_in_loop);
                    }
                }
            }
        }
    }
}
