//! A plain class is a function that makes a record, and a function for each method.
//!
//! A call is matched with its method by name, so no two classes may share one.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::last_word;
use crate::ast::{Call, Expr, ExprKind, Function, Param, Span, Stmt, StmtKind};
use crate::prepare::build;
use crate::refusal::Refusal;
use crate::visit::{Jumps, each_expr, each_stmt, rewrite_exprs, rewrite_stmts};

/// A call of one of these is a class's only where its receiver is plainly an object.
const BUILT_IN_METHODS: &str = "add append appendleft capitalize center clear copy count difference discard elements \
    end endswith extend find findall format get group groups index insert intersection isalnum isalpha isdigit \
    islower isupper items join keys lower lstrip match most_common partition pop popleft remove replace reverse \
    rotate rstrip search sort span split start startswith strip sub subtract swapcase title total translate union \
    update upper values";

#[derive(Default)]
struct Classes {
    names: BTreeSet<Rc<str>>,
    imports: BTreeSet<Rc<str>>,
    fields: BTreeSet<Rc<str>>,
    /// Whether each takes its object.
    methods: BTreeMap<Rc<str>, bool>,
    /// The variables of the current function that are given a new object.
    objects: BTreeSet<Rc<str>>,
}

fn refusal(span: Span, what: &str) -> Refusal {
    Refusal::new(
        span,
        format!("{what} has no translation"),
        "Use a record or a data type for the fields, and a function for each method.",
    )
}

fn name_of(expr: &Expr) -> Option<&Rc<str>> {
    match &expr.kind {
        ExprKind::Name(name) => Some(name),
        _ => None,
    }
}

pub(super) fn dissolve(statements: &mut Vec<Stmt>) -> Result<(), Refusal> {
    let mut classes = Classes::default();
    for stmt in std::mem::take(statements) {
        if let StmtKind::Import { name, .. } = &stmt.kind {
            classes.imports.insert(name.clone());
        }
        let class = match &stmt.kind {
            StmtKind::Function(it) if it.decorators.iter().any(|it| it.is_global("class")) => {
                Some((**it).clone())
            }
            _ => named_tuple(&stmt),
        };
        let Some(class) = class else {
            statements.push(stmt);
            continue;
        };
        for function in classes.functions(class)? {
            statements.push(StmtKind::Function(Box::new(function)).at(stmt.span));
        }
    }
    if !classes.names.is_empty() {
        classes.rewrite_body(statements);
    }
    Ok(())
}

/// `Point = namedtuple("Point", "x y")`, as a class that only lists its fields.
fn named_tuple(stmt: &Stmt) -> Option<Function> {
    let StmtKind::Assign { target, value } = &stmt.kind else {
        return None;
    };
    let ExprKind::Call(call) = &value.kind else {
        return None;
    };
    let (Some("namedtuple"), [_, fields], []) =
        (last_word(value), &call.args[..], &call.keywords[..])
    else {
        return None;
    };
    let mut names = String::new();
    let parts = if fields.children().is_empty() {
        vec![fields]
    } else {
        fields.children()
    };
    for part in parts {
        let ExprKind::Text(text) = &part.kind else {
            return None;
        };
        names = format!("{names} {}", text.replace(',', " "));
    }
    let params = names
        .split_whitespace()
        .map(|name| build::param(build::name(name, fields.span)));
    Some(Function {
        name: Some(name_of(target)?.clone()),
        span: target.span,
        params: params.collect(),
        body: Vec::new(),
        decorators: Vec::new(),
    })
}

fn method_name(name: &str) -> String {
    format!("${name}")
}

impl Classes {
    fn functions(&mut self, mut class: Function) -> Result<Vec<Function>, Refusal> {
        self.names.extend(class.name.clone());
        class.decorators.clear();
        let (mut functions, mut initialiser) = (Vec::new(), None);
        for stmt in std::mem::take(&mut class.body) {
            let mut method = match stmt.kind {
                StmtKind::Comment(_) => continue,
                StmtKind::Function(method) => *method,
                StmtKind::Unsupported(refusal) => return Err(*refusal),
                _ => return Err(refusal(stmt.span, "A statement in the body of a class")),
            };
            let name = method.name.clone().unwrap_or_default();
            if &*name == "__init__" {
                initialiser = Some(method);
                continue;
            }
            if name.starts_with("__") && name.ends_with("__") {
                return Err(refusal(method.span, "A special method"));
            }
            let count = method.decorators.len();
            method
                .decorators
                .retain(|it| last_word(it) != Some("staticmethod"));
            if self
                .methods
                .insert(name.clone(), count == method.decorators.len())
                .is_some()
            {
                return Err(refusal(method.span, "A second method of this name"));
            }
            method.name = Some(method_name(&name).into());
            functions.push(method);
        }
        let names = class.params.iter().filter_map(|it| name_of(&it.target));
        let mut fields: Vec<_> = names
            .map(|it| (it.clone(), build::name(it, class.span)))
            .collect();
        if let Some(initialiser) = initialiser {
            fields = with_local_fields(initialiser, &mut class)?;
        }
        self.fields.extend(fields.iter().map(|it| it.0.clone()));
        let object = Call {
            callee: ExprKind::Global("object.new".into()).at(class.span),
            args: Vec::new(),
            keywords: fields,
        };
        let object = ExprKind::Call(Box::new(object)).at(class.span);
        class
            .body
            .push(StmtKind::Return(Some(object)).at(class.span));
        functions.insert(0, class);
        Ok(functions)
    }

    fn rewrite_body(&mut self, body: &mut [Stmt]) {
        self.objects.clear();
        each_stmt(body, &mut |stmt| {
            if let StmtKind::Assign { target, value } = &stmt.kind
                && self.is_new_object(value)
            {
                self.objects.extend(name_of(target).cloned());
            }
        });
        rewrite_exprs(body, &mut |expr| self.rewrite(expr));
        rewrite_stmts(body, &mut |stmt| {
            if let StmtKind::Function(function) = &mut stmt.kind {
                self.rewrite_body(&mut function.body);
            }
        });
    }

    fn is_import(&self, expr: &Expr) -> bool {
        name_of(expr).is_some_and(|it| self.imports.contains(it))
    }

    fn is_new_object(&self, expr: &Expr) -> bool {
        matches!(&expr.kind, ExprKind::Call(call) if name_of(&call.callee).is_some_and(|it| self.names.contains(it)))
    }

    /// Whether `receiver.name` is plainly one of the classes' methods.
    fn is_method(&self, receiver: &Expr, name: &str) -> bool {
        let is_object = name_of(receiver).is_some_and(|it| {
            &**it == "self" || self.objects.contains(it) || self.names.contains(it)
        });
        let is_shared = BUILT_IN_METHODS.split(' ').any(|it| it == name);
        self.methods.contains_key(name) && (is_object || self.is_new_object(receiver) || !is_shared)
    }

    fn rewrite(&self, expr: &mut Expr) {
        let span = expr.span;
        match &mut expr.kind {
            ExprKind::Attribute(whole, name)
                if self.fields.contains(name) && !self.is_import(whole) =>
            {
                *expr = build::index(
                    build::take(whole),
                    ExprKind::Text(name.to_string()).at(span),
                );
            }
            ExprKind::Call(call) => {
                // A field is not called, so this is a built-in's method of the same name.
                if let ExprKind::Index(whole, key) = &mut call.callee.kind
                    && let ExprKind::Text(name) = &key.kind
                    && key.span.contains(whole.span)
                {
                    call.callee.kind =
                        ExprKind::Attribute(Box::new(build::take(whole)), name.as_str().into());
                }
                let ExprKind::Attribute(receiver, name) = &mut call.callee.kind else {
                    return;
                };
                if self.is_import(receiver) || !self.is_method(receiver, name) {
                    return;
                }
                let is_class = name_of(receiver).is_some_and(|it| self.names.contains(it));
                if self.methods[name] && !is_class {
                    call.args.insert(0, build::take(receiver));
                }
                call.callee.kind = ExprKind::Name(method_name(name).into());
            }
            _ => {}
        }
    }
}

/// Gives the class the parameters and the body of `__init__`, where each field is now a variable.
fn with_local_fields(
    mut initialiser: Function,
    class: &mut Function,
) -> Result<Vec<(Rc<str>, Expr)>, Refusal> {
    let unfit = refusal(
        initialiser.span,
        "An `__init__` that does more than set fields",
    );
    let Some((Param { target: own, .. }, params)) = initialiser.params.split_first() else {
        return Err(unfit);
    };
    let own = name_of(own);
    let mut fields: Vec<(Rc<str>, Expr)> = Vec::new();
    rewrite_exprs(&mut initialiser.body, &mut |expr| {
        if let ExprKind::Attribute(whole, name) = &expr.kind
            && name_of(whole) == own
        {
            let (name, local) = (name.clone(), build::name(&format!("$${name}"), expr.span));
            *expr = local.clone();
            if !fields.iter().any(|it| it.0 == name) {
                fields.push((name, local));
            }
        }
    });
    let mut is_plain = !Jumps::of(&initialiser.body).returns;
    each_expr(&initialiser.body, &mut |expr| {
        let calls_method = matches!(&expr.kind, ExprKind::Call(call) if name_of(&call.callee).is_some_and(|it| it.starts_with("$$")));
        is_plain &= name_of(expr) != own && !calls_method;
    });
    if !is_plain {
        return Err(unfit);
    }
    (class.params, class.body) = (params.to_vec(), initialiser.body);
    Ok(fields)
}
