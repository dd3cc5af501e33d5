//! Resolves names by each language's rules, and moves the named functions to the top level.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Definition, Liveness, Program, build};
use crate::ast::{
    Clause, CompareOp, Expr, ExprKind, Function, FunctionId, Language, Param, Scope, Span, Stmt,
    StmtKind, Var,
};
use crate::library::{is_python_builtin, may_have_member};
use crate::refusal::Refusal;
use crate::visit::each_stmt;

type Resolved<T = ()> = Result<T, Refusal>;
type Names = FxHashMap<Rc<str>, ExprKind>;

struct Resolver {
    program: Program,
    /// The innermost comes last.
    scopes: Vec<Names>,
    owner: Option<FunctionId>,
    /// The top-level statement that is being read.
    statement: Span,
    /// Those of Python's `from m import *`.
    open_modules: Vec<Rc<str>>,
}

pub(super) fn resolve(language: Language, mut statements: Vec<Stmt>) -> Resolved<Program> {
    let mut resolver = Resolver {
        program: Program {
            language,
            variables: Vec::new(),
            functions: Vec::new(),
            script: Vec::new(),
            constants: BTreeMap::new(),
            liveness: Liveness::default(),
        },
        scopes: vec![Names::default()],
        owner: None,
        statement: Span::default(),
        open_modules: Vec::new(),
    };
    let mut script = resolver.declare_body(&mut statements)?;
    for stmt in statements {
        resolver.statement = stmt.span;
        resolver.stmt(stmt, &mut script)?;
    }
    resolver.program.script = script;
    Ok(resolver.program)
}

fn name_of(expr: &Expr) -> Option<&Rc<str>> {
    match &expr.kind {
        ExprKind::Name(name) => Some(name),
        _ => None,
    }
}

/// The names that a function's statements assign to.
fn assigned_names(body: &[Stmt]) -> Vec<(Rc<str>, Span)> {
    fn add(target: &Expr, found: &mut Vec<(Rc<str>, Span)>) {
        for part in target.targets() {
            found.extend(name_of(part).map(|name| (name.clone(), part.span)));
        }
    }
    fn add_inner(expr: &Expr, found: &mut Vec<(Rc<str>, Span)>) {
        if let ExprKind::Assign(assignment) = &expr.kind {
            add(&assignment.target, found);
        }
        for child in expr.children() {
            add_inner(child, found);
        }
    }
    let mut found = Vec::new();
    each_stmt(body, &mut |stmt| {
        if let StmtKind::Assign { target, .. }
        | StmtKind::Update { target, .. }
        | StmtKind::Declare { target, .. }
        | StmtKind::For { target, .. } = &stmt.kind
        {
            add(target, &mut found);
        }
        for expr in stmt.exprs() {
            add_inner(expr, &mut found);
        }
    });
    found
}

/// Turns `f = lambda ...` and `const f = (...) => ...` into named functions.
fn name_lambdas(block: &mut [Stmt]) {
    let mut counts: FxHashMap<Rc<str>, usize> = FxHashMap::default();
    for (name, _) in assigned_names(block) {
        *counts.entry(name).or_default() += 1;
    }
    for stmt in block {
        let Some((target, value)) = stmt.as_binding() else {
            continue;
        };
        if let (ExprKind::Name(name), ExprKind::Lambda(lambda)) = (&target.kind, &value.kind)
            && counts[name] == 1
        {
            let mut function = lambda.clone();
            (function.name, function.span) = (Some(name.clone()), target.span);
            stmt.kind = StmtKind::Function(function);
        }
    }
}

fn redefined(name: &str, span: Span) -> Refusal {
    Refusal::new(
        span,
        format!("`{name}` is given a second definition, which replaces the first"),
        "Here a function has one definition. Rename or remove one.",
    )
}

impl Resolver {
    fn is_python(&self) -> bool {
        self.program.language == Language::Python
    }

    fn innermost(&mut self) -> &mut Names {
        let last = self.scopes.len() - 1;
        &mut self.scopes[last]
    }

    fn lookup(&self, name: &str) -> Option<&ExprKind> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    fn declare(&mut self, name: &Rc<str>, span: Span) -> Resolved {
        match self.innermost().get(name) {
            Some(ExprKind::Var(_)) => return Ok(()),
            Some(_) => return Err(redefined(name, span)),
            None => {}
        }
        let var = self.program.declare(name, span, self.owner);
        self.innermost().insert(name.clone(), ExprKind::Var(var));
        Ok(())
    }

    fn declare_pattern(&mut self, pattern: &Expr) -> Resolved {
        for part in pattern.targets() {
            if let Some(name) = name_of(part) {
                self.declare(name, part.span)?;
            }
        }
        Ok(())
    }

    /// Declares a function, an import or a variable of JavaScript's that has this scope.
    fn declare_stmt(&mut self, stmt: &Stmt) -> Resolved {
        match &stmt.kind {
            StmtKind::Function(function) => {
                let name = function.name.clone().unwrap_or_default();
                let id = FunctionId(self.program.functions.len() as u32);
                self.program.functions.push(Definition::default());
                let earlier = self
                    .innermost()
                    .insert(name.clone(), ExprKind::Function(id));
                if matches!(earlier, Some(ExprKind::Function(_) | ExprKind::Var(_))) {
                    return Err(redefined(&name, function.span));
                }
            }
            StmtKind::Import { name, path } if &**name == "*" => {
                let module = path.trim_end_matches(".*");
                if module != "typing" {
                    self.open_modules.push(module.into());
                }
            }
            StmtKind::Import { name, path } => {
                let global = ExprKind::Global(path.clone());
                if let Some(ExprKind::Function(_)) = self.innermost().insert(name.clone(), global) {
                    return Err(redefined(name, stmt.span));
                }
            }
            StmtKind::Declare {
                scope: Scope::Block,
                target,
                ..
            } => self.declare_pattern(target)?,
            _ => {}
        }
        Ok(())
    }

    /// Declares what belongs to a whole function, and gives the statements that must start it.
    fn declare_body(&mut self, body: &mut [Stmt]) -> Resolved<Vec<Stmt>> {
        name_lambdas(body);
        let mut all = Vec::new();
        each_stmt(body, &mut |stmt| all.push(stmt));
        if self.is_python() {
            return self.declare_python_body(body, &all).map(|()| Vec::new());
        }
        body.iter().try_for_each(|stmt| self.declare_stmt(stmt))?;
        let (mut start, mut declared) = (Vec::new(), Vec::new());
        for stmt in all {
            if let StmtKind::Declare { target, .. }
            | StmtKind::For {
                scope: Some(_),
                target,
                ..
            } = &stmt.kind
            {
                declared.extend(target.targets().into_iter().filter_map(name_of));
            }
            match &stmt.kind {
                StmtKind::Declare {
                    scope: Scope::Function,
                    target,
                    value,
                } => {
                    let is_new =
                        name_of(target).is_some_and(|it| !self.innermost().contains_key(it));
                    self.declare_pattern(target)?;
                    if value.is_none() && is_new {
                        let mut target = target.clone();
                        self.expr(&mut target)?;
                        start.push(build::assign(target, ExprKind::Undefined.at(stmt.span)));
                    }
                }
                StmtKind::For {
                    scope: Some(Scope::Function),
                    target,
                    ..
                } => self.declare_pattern(target)?,
                _ => {}
            }
        }
        // A name that is assigned to and never declared is global. `captures` checks that making it
        // the function's own changes nothing.
        for (name, span) in assigned_names(body) {
            if self.lookup(&name).is_none() && !declared.contains(&&name) {
                let var = self.program.declare(&format!("{name}$"), span, self.owner);
                self.innermost().insert(name, ExprKind::Var(var));
            }
        }
        Ok(start)
    }

    fn declare_python_body(&mut self, body: &[Stmt], all: &[&Stmt]) -> Resolved {
        for stmt in all {
            let (name, outer) = match &stmt.kind {
                StmtKind::Global(name) => {
                    if !self.scopes[0].contains_key(name) {
                        let var = self.program.declare(name, stmt.span, None);
                        self.scopes[0].insert(name.clone(), ExprKind::Var(var));
                    }
                    (name, self.scopes[0].get(name).cloned())
                }
                StmtKind::Nonlocal(name) => (name, self.lookup(name).cloned()),
                _ => {
                    self.declare_stmt(stmt)?;
                    continue;
                }
            };
            self.innermost().extend(outer.map(|it| (name.clone(), it)));
        }
        for (name, span) in assigned_names(body) {
            self.declare(&name, span)?;
        }
        Ok(())
    }

    fn block(&mut self, mut block: Vec<Stmt>) -> Resolved<Vec<Stmt>> {
        self.scopes.push(Names::default());
        if !self.is_python() {
            name_lambdas_declared_here(&mut block);
            block.iter().try_for_each(|stmt| self.declare_stmt(stmt))?;
        }
        let mut resolved = Vec::new();
        for stmt in block {
            self.stmt(stmt, &mut resolved)?;
        }
        self.scopes.pop();
        Ok(resolved)
    }

    fn stmt(&mut self, mut stmt: Stmt, out: &mut Vec<Stmt>) -> Resolved {
        let span = stmt.span;
        let mut has_scope = false;
        match stmt.kind {
            StmtKind::Unsupported(refusal) => return Err(*refusal),
            StmtKind::Import { .. } | StmtKind::Global(_) | StmtKind::Nonlocal(_) => return Ok(()),
            StmtKind::Function(function) => return self.definition(*function, span, out),
            StmtKind::Block(body) => {
                out.extend(self.block(body)?);
                return Ok(());
            }
            StmtKind::Declare {
                scope,
                target,
                value,
            } => {
                if value.is_none() && scope == Scope::Function {
                    return Ok(());
                }
                let value = value.unwrap_or(ExprKind::Undefined.at(span));
                stmt.kind = StmtKind::Assign { target, value };
            }
            StmtKind::For {
                scope: Some(Scope::Block),
                ref target,
                ..
            } => {
                has_scope = true;
                self.scopes.push(Names::default());
                self.declare_pattern(target)?;
            }
            _ => {}
        }
        for expr in stmt.exprs_mut() {
            self.expr(expr)?;
        }
        for block in stmt.blocks_mut() {
            *block = self.block(std::mem::take(block))?;
        }
        if has_scope {
            self.scopes.pop();
        }
        out.push(stmt);
        Ok(())
    }

    fn definition(&mut self, mut function: Function, span: Span, out: &mut Vec<Stmt>) -> Resolved {
        let name = function.name.clone().unwrap_or_default();
        let Some(&ExprKind::Function(id)) = self.lookup(&name) else {
            return Err(redefined(&name, function.span));
        };
        if let Some(decorator) = function.decorators.first() {
            return Err(Refusal::new(
                decorator.span,
                "A decorator has no translation",
                "Pass the function to the one that wraps it. To remember results, pass a `Dict` along.",
            ));
        }
        for param in &mut function.params {
            self.default(param, out)?;
        }
        let last = function.params.last().map(|param| &param.target.kind);
        let has_rest = matches!(last, Some(ExprKind::Spread(_)));
        let outer = self.owner.replace(id);
        self.function(&mut function)?;
        self.owner = outer;
        let params = &function.params;
        self.program.functions[id.0 as usize] = Definition {
            name,
            name_span: function.span,
            statement: self.statement,
            is_top_level: span == self.statement,
            params: params.iter().filter_map(|it| it.target.as_var()).collect(),
            defaults: params.iter().map(|it| it.default.clone()).collect(),
            annotations: params.iter().map(|it| it.annotation.clone()).collect(),
            has_rest,
            body: function.body,
            ..Definition::default()
        };
        Ok(())
    }

    /// Makes a default fit to be copied into each call. Python computes it once, and shares it.
    fn default(&mut self, param: &mut Param, out: &mut Vec<Stmt>) -> Resolved {
        let Some(default) = &mut param.default else {
            return Ok(());
        };
        let mut is_literal = true;
        let mut has_name = false;
        default.walk(&mut |part| match part.kind {
            ExprKind::Name(_) | ExprKind::Lambda(_) => has_name = true,
            ExprKind::List(_) | ExprKind::Dict(_) | ExprKind::Set(_) => is_literal = false,
            _ => {}
        });
        if !self.is_python() {
            // Its names may be those of earlier parameters, so they are resolved with the body.
            return Ok(());
        }
        self.expr(default)?;
        if has_name || !is_literal {
            let name = name_of(&param.target).map_or("value", |name| name);
            let name = format!("default_{name}");
            let var = self.program.declare(&name, default.span, self.owner);
            let var = build::var(var, default.span);
            out.push(build::assign(var.clone(), std::mem::replace(default, var)));
        }
        Ok(())
    }

    /// Leaves each parameter a variable.
    fn function(&mut self, function: &mut Function) -> Resolved {
        self.scopes.push(Names::default());
        let mut body = Vec::new();
        for param in &mut function.params {
            let start = body.len();
            if let ExprKind::Spread(rest) = &mut param.target.kind {
                param.target = build::take(rest);
            }
            if let Some(default) = param.default.as_mut().filter(|_| !self.is_python()) {
                self.expr(default)?;
            }
            self.declare_pattern(&param.target)?;
            self.expr(&mut param.target)?;
            if param.target.as_var().is_none() {
                let span = param.target.span;
                let whole = build::var(self.program.declare("item", span, self.owner), span);
                let pattern = std::mem::replace(&mut param.target, whole.clone());
                body.push(build::assign(pattern, whole));
            }
            // A default that is made from other parameters or from a function is computed in the body.
            let is_own = |var: &Var| self.program.variable(*var).owner == self.owner;
            let is_computed = |default: &mut Expr| {
                let mut names_function = false;
                default
                    .walk(&mut |part| names_function |= matches!(part.kind, ExprKind::Function(_)));
                !self.is_python() && (names_function || default.mentions().iter().any(is_own))
            };
            if let Some(default) = param.default.take_if(is_computed) {
                let undefined = ExprKind::Undefined.at(default.span);
                let is_missing = build::compare(param.target.clone(), CompareOp::Eq, undefined);
                let filling = vec![build::assign(param.target.clone(), default)];
                body.insert(start, build::branch(is_missing, filling, Vec::new()));
            }
        }
        body.extend(self.declare_body(&mut function.body)?);
        for stmt in std::mem::take(&mut function.body) {
            self.stmt(stmt, &mut body)?;
        }
        function.body = body;
        self.scopes.pop();
        Ok(())
    }

    fn expr(&mut self, expr: &mut Expr) -> Resolved {
        match &mut expr.kind {
            ExprKind::Unsupported(refusal) => return Err((**refusal).clone()),
            ExprKind::Name(name) => expr.kind = self.meaning(name),
            ExprKind::Lambda(function) => {
                let is_plain = |param: &Param| {
                    param.default.is_none() && !matches!(param.target.kind, ExprKind::Spread(_))
                };
                if let Some(param) = function.params.iter().find(|param| !is_plain(param)) {
                    return Err(Refusal::new(
                        param.target.span,
                        "A lambda's default or rest parameter has no translation",
                        "A lambda takes all its arguments: `\\a b -> ...`.",
                    ));
                }
                self.function(function)?;
            }
            ExprKind::Comprehension(comprehension) => {
                self.scopes.push(Names::default());
                for clause in &mut comprehension.clauses {
                    match clause {
                        Clause::For { target, iterable } => {
                            self.expr(iterable)?;
                            self.declare_pattern(target)?;
                            self.expr(target)?;
                        }
                        Clause::If(test) => self.expr(test)?,
                    }
                }
                self.expr(&mut comprehension.element)?;
                self.scopes.pop();
            }
            _ => {
                for child in expr.children_mut() {
                    self.expr(child)?;
                }
                if let ExprKind::Attribute(whole, member) = &expr.kind
                    && let ExprKind::Global(module) = &whole.kind
                {
                    expr.kind = ExprKind::Global(format!("{module}.{member}").into());
                }
            }
        }
        Ok(())
    }

    fn meaning(&self, name: &Rc<str>) -> ExprKind {
        if let Some(known) = self.lookup(name) {
            return known.clone();
        }
        let mut modules = self.open_modules.iter().rev();
        let owner = modules.find(|module| may_have_member(module, name));
        match owner.or(self.open_modules.last()) {
            Some(module) if !is_python_builtin(name) || (&**module, &**name) == ("math", "pow") => {
                ExprKind::Global(format!("{module}.{name}").into())
            }
            _ => ExprKind::Global(name.clone()),
        }
    }
}

/// In a block of JavaScript's, only a `const` or a `let` of its own can be a named function.
fn name_lambdas_declared_here(block: &mut [Stmt]) {
    let is_outer = |stmt: &Stmt| match &stmt.kind {
        StmtKind::Assign { value, .. }
        | StmtKind::Declare {
            scope: Scope::Function,
            value: Some(value),
            ..
        } => matches!(value.kind, ExprKind::Lambda(_)),
        _ => false,
    };
    if !block.iter().any(is_outer) {
        name_lambdas(block);
    }
}
