//! `lru_cache` and `cache`: a dictionary beside the function, in which it looks first.

use std::collections::BTreeSet;

use super::{each_block, last_word};
use crate::ast::{CompareOp, Expr, ExprKind, Function, Span, Stmt, StmtKind};
use crate::prepare::build;
use crate::visit::rewrite_exprs;

const DECORATORS: [&str; 2] = ["lru_cache", "cache"];

pub(super) fn add_caches(statements: &mut Vec<Stmt>) {
    let is_own = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Function(it) => it
            .name
            .as_deref()
            .is_some_and(|name| DECORATORS.contains(&name)),
        _ => false,
    };
    if statements.iter().any(is_own) {
        return;
    }
    let mut cached = BTreeSet::new();
    each_block(statements, &mut |block| {
        for mut stmt in std::mem::take(block) {
            if let StmtKind::Function(function) = &mut stmt.kind
                && let [decorator] = &function.decorators[..]
                && last_word(decorator).is_some_and(|it| DECORATORS.contains(&it))
                && let Some(name) = function.name.clone()
            {
                let span = decorator.span;
                block.push(build::assign(
                    cache_of(&name, span),
                    ExprKind::Dict(Vec::new()).at(span),
                ));
                look_up_first(function, &name, span);
                cached.insert(name);
            }
            block.push(stmt);
        }
    });
    let mut name_cache = |expr: &mut Expr| {
        if let ExprKind::Attribute(whole, member) = &mut expr.kind
            && let ExprKind::Name(name) = &whole.kind
            && &**member == "cache_clear"
            && cached.contains(name)
        {
            (**whole, *member) = (cache_of(name, whole.span), "clear".into());
        }
    };
    if !cached.is_empty() {
        each_block(statements, &mut |block| {
            rewrite_exprs(block, &mut name_cache)
        });
    }
}

fn cache_of(function: &str, span: Span) -> Expr {
    build::name(&format!("${function}_cache"), span)
}

/// Moves the body into an inner function, which is called for a new key only.
fn look_up_first(function: &mut Function, name: &str, span: Span) {
    let names = function
        .params
        .iter()
        .map(|param| match &param.target.kind {
            ExprKind::Spread(rest) => (**rest).clone(),
            _ => param.target.clone(),
        });
    let names: Vec<Expr> = names.collect();
    let key = match &names[..] {
        [] => build::int(0, span),
        [only] => only.clone(),
        _ => ExprKind::Tuple(names.clone()).at(span),
    };
    let inner_name = format!("${name}_anew");
    let inner = Function {
        name: Some(inner_name.as_str().into()),
        span: function.span,
        params: names.iter().cloned().map(build::param).collect(),
        body: std::mem::take(&mut function.body),
        decorators: Vec::new(),
    };
    let entry = build::index(cache_of(name, span), key.clone());
    let is_new = build::compare(key, CompareOp::NotIn, cache_of(name, span));
    let store = build::assign(
        entry.clone(),
        build::call(build::name(&inner_name, span), names),
    );
    function.decorators.clear();
    function.body = vec![
        StmtKind::Function(Box::new(inner)).at(function.span),
        build::branch(is_new, vec![store], Vec::new()),
        StmtKind::Return(Some(entry)).at(span),
    ];
}
