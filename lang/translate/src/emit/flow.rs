//! Statements and branches.
//!
//! Where paths meet, the variables that they changed are passed on: as a tuple if control only
//! falls through, and else to a local function that holds the rest. One that is called once is inlined.

use std::cell::{Cell, RefCell};
use std::slice::from_ref;

use super::{Env, Outcome, Site, Slot, Translator, Value};
use crate::ast::{Expr, ExprKind, Stmt, StmtKind, Var};
use crate::code::{self, Code, Line, Node, apply, block, call, conditional, tuple};
use crate::library::Facts;
use crate::prepare::Changes;
use crate::types::Type;
use crate::visit::Jumps;

/// A place at which paths meet.
pub(super) struct Join {
    pub site: Site,
    pub vars: Vec<Var>,
    /// The local function that a jump calls. Without one, a jump gives the variables as a tuple.
    pub callee: Option<Var>,
    /// The arguments before the variables.
    pub leading: Vec<Code>,
    pub jumps: Cell<usize>,
    /// What holds at every jump so far.
    facts: RefCell<Option<Facts>>,
}

/// What comes after a block.
#[derive(Clone, Copy)]
pub(super) enum Next<'a> {
    Return,
    Jump(&'a Join),
    /// The step of a loop, which may `break` to the second place, and then its head.
    Step(&'a [Stmt], &'a Join, &'a Join),
}

#[derive(Clone, Copy)]
pub(super) struct Exits<'a> {
    pub next: Next<'a>,
    pub on_break: Next<'a>,
    pub on_continue: Next<'a>,
    pub on_return: &'a dyn Fn(&mut Translator, Value) -> Code,
}

impl<'a> Exits<'a> {
    pub fn then(self, join: &'a Join) -> Exits<'a> {
        Exits {
            next: Next::Jump(join),
            ..self
        }
    }
}

impl Join {
    pub fn locals(&self) -> Vec<Code> {
        self.vars.iter().map(|var| (*var).into()).collect()
    }
}

impl Translator<'_> {
    /// The body of a function or a lambda. `on_return` makes its result from a returned value.
    pub(super) fn body(
        &mut self,
        body: &[Stmt],
        on_return: &dyn Fn(&mut Translator, Value) -> Code,
    ) -> Code {
        let exits = Exits {
            next: Next::Return,
            on_break: Next::Return,
            on_continue: Next::Return,
            on_return,
        };
        self.block(body, exits)
    }

    pub(super) fn block(&mut self, mut statements: &[Stmt], exits: Exits) -> Code {
        let mut lines = Vec::new();
        while let [stmt, rest @ ..] = statements {
            self.frame.reads.clear();
            let end = self.at(stmt.id, stmt.span, |this| {
                this.stmt(stmt, rest, exits, &mut lines)
            });
            if let Some(end) = end {
                return block(lines, end);
            }
            statements = rest;
        }
        let end = self.go(exits.next, exits);
        block(lines, end)
    }

    /// Gives the code of all the rest too, or else only adds lines.
    fn stmt(
        &mut self,
        stmt: &Stmt,
        rest: &[Stmt],
        exits: Exits,
        lines: &mut Vec<Line>,
    ) -> Option<Code> {
        let end = match &stmt.kind {
            StmtKind::Return(value) => {
                let value = match value {
                    Some(value) => self.expr(value),
                    None => self.nothing(),
                };
                (exits.on_return)(self, value)
            }
            StmtKind::Break => self.go(exits.on_break, exits),
            StmtKind::Continue => self.go(exits.on_continue, exits),
            StmtKind::Raise(message) => self.failure(message),
            StmtKind::If { .. } if rest.is_empty() => self.branches(stmt, exits),
            StmtKind::If { .. } | StmtKind::While { .. } | StmtKind::For { .. } => {
                self.compound(stmt, rest, exits, lines)?
            }
            _ => {
                let outcome = self.simple(stmt, lines);
                self.forget_changed_parts(stmt);
                if self.settle(outcome).is_none() {
                    for var in Changes::of(self.program, from_ref(stmt)).rebound {
                        self.frame.env.types.entry(var).or_insert(Type::Never);
                    }
                }
                return None;
            }
        };
        if stmt.blocks().is_empty() {
            lines.extend(comments(rest));
        }
        Some(end)
    }

    fn simple(&mut self, stmt: &Stmt, lines: &mut Vec<Line>) -> Outcome<()> {
        match &stmt.kind {
            StmtKind::Comment(text) => lines.push(Line::Comment(text.clone())),
            StmtKind::Expr(expr) => self.run(expr, lines)?,
            StmtKind::Assign { target, value } => self.assign(target, value, lines)?,
            StmtKind::Update { target, op, value } => self.update(target, *op, value, lines)?,
            StmtKind::Delete(target) => self.delete(target, lines)?,
            StmtKind::Assert { test, message } => {
                let code = self.test(test);
                let failure = match message {
                    Some(message) => self.failure(message),
                    None => call("error", [code::text("assertion failed")]),
                };
                lines.push(Line::Run(Node::If(code, code::unit(), failure).into()));
                self.assume(test, true);
            }
            _ => {}
        }
        Ok(())
    }

    fn failure(&mut self, message: &Expr) -> Code {
        let message = self.expr(message);
        let message = match message.ty {
            Type::Text => message.code,
            _ => call("show", [message.code]),
        };
        call("error", [message])
    }

    pub(super) fn go(&mut self, next: Next, exits: Exits) -> Code {
        match next {
            Next::Return => {
                let nothing = self.nothing();
                (exits.on_return)(self, nothing)
            }
            Next::Jump(join) => self.jump(join, join.leading.clone()),
            Next::Step(step, head, after) => {
                let on_break = Next::Jump(after);
                self.block(
                    step,
                    Exits {
                        on_break,
                        ..exits.then(head)
                    },
                )
            }
        }
    }

    pub(super) fn new_join(&mut self, vars: Vec<Var>, callee: Option<&str>) -> Join {
        Join {
            site: self.site(),
            vars,
            callee: callee.map(|name| self.temporary(name)),
            leading: Vec::new(),
            jumps: Cell::new(0),
            facts: RefCell::default(),
        }
    }

    pub(super) fn jump(&mut self, join: &Join, mut args: Vec<Code>) -> Code {
        join.jumps.set(join.jumps.get() + 1);
        let facts = &self.frame.env.facts;
        let earlier = join.facts.take().unwrap_or_else(|| facts.clone());
        join.facts.replace(Some(earlier.or(facts)));
        let sharing = self.joins.entry(join.site).or_default();
        self.classes.is_changed |= sharing.absorb(&self.frame.env.sharing);
        for &var in &join.vars {
            let slot = Slot::Variable(join.site, var);
            let Some(own) = self.frame.env.types.get(&var).cloned() else {
                // JavaScript's `var` is `undefined` until then.
                if !self.is_python() && !self.program.variable(var).is_undeclared() {
                    let undefined = self.nothing();
                    let ty = self.fill(slot, &undefined.ty);
                    args.push(self.convert(undefined, &ty));
                    continue;
                }
                self.fill(slot, &Type::Unset(Type::Never.into()));
                args.push(code::library("Nothing"));
                continue;
            };
            let value = self.narrowed(var, Value::new(var.into(), own));
            let value = self.settle(value).unwrap_or_else(Value::never);
            let ty = self.fill(slot, &value.ty);
            args.push(self.convert(value, &ty));
        }
        match join.callee {
            Some(callee) => apply(callee.into(), or_unit(args)),
            None => tuple(args),
        }
    }

    /// Goes on at a join. `before` is what was known before the paths parted.
    pub(super) fn arrive(&mut self, join: &Join, before: &Env) {
        let mut types = before.types.clone();
        for &var in &join.vars {
            types.insert(var, self.slot(Slot::Variable(join.site, var)));
        }
        let sharing = self.joins.get(&join.site).cloned().unwrap_or_default();
        let facts = join.facts.take().unwrap_or_default();
        self.frame.env = Env {
            types,
            facts,
            sharing,
        };
    }

    /// The variables to pass to a join at which these are live.
    pub(super) fn passed(&self, stmt: &Stmt, live: Option<&super::sharing::Vars>) -> Vec<Var> {
        let changed = Changes::of(self.program, from_ref(stmt)).all();
        let is_held = |var: &Var| {
            // A local function that held a collection would make its later updates copy it.
            let is_collection = self
                .frame
                .env
                .types
                .get(var)
                .is_some_and(|ty| ty.class().is_some());
            is_collection && Jumps::of(from_ref(stmt)).any() && self.is_changed_in_place(*var)
        };
        let live = live.into_iter().flatten().copied();
        live.filter(|var| changed.contains(var) || is_held(var))
            .collect()
    }

    fn compound(
        &mut self,
        stmt: &Stmt,
        rest: &[Stmt],
        exits: Exits,
        lines: &mut Vec<Line>,
    ) -> Option<Code> {
        let escapes = Jumps::of(from_ref(stmt)).any();
        let vars = self.passed(stmt, self.program.liveness.after.get(&stmt.id));
        let after = self.new_join(vars, escapes.then_some("rest"));
        let before = self.frame.env.clone();
        let code = match stmt.kind {
            StmtKind::If { .. } => self.branches(stmt, exits.then(&after)),
            _ => self.repeat(stmt, &after, exits),
        };
        if after.jumps.get() == 0 {
            lines.extend(comments(rest));
            return Some(code);
        }
        self.arrive(&after, &before);
        let Some(callee) = after.callee else {
            bind(tuple(after.locals()), code, lines);
            return None;
        };
        let params = after.locals();
        let rest = self.block(rest, exits);
        let is_small = rest
            .parts()
            .iter()
            .all(|part| part.parts().iter().all(Code::is_trivial));
        if after.jumps.get() > 1 && (!is_small || matches!(rest.node(), Node::Block(..))) {
            lines.push(Line::Function(callee, or_unit(params), rest));
            return Some(code);
        }
        Some(code.with_calls_replaced(callee, &|args| {
            let pairs = params.iter().zip(args).filter(|(param, arg)| param != arg);
            let (names, values): (Vec<_>, _) = pairs.map(|it| (it.0.clone(), it.1.clone())).unzip();
            let mut lines = Vec::new();
            bind(tuple(names), tuple(values), &mut lines);
            block(lines, rest.clone())
        }))
    }

    fn branches(&mut self, stmt: &Stmt, exits: Exits) -> Code {
        let StmtKind::If { test, yes, no } = &stmt.kind else {
            return code::unit();
        };
        let code = self.test(test);
        // The types have decided the test, and the other branch may not fit them.
        if let Some(outcome) = code
            .as_bool()
            .filter(|_| !matches!(test.kind, ExprKind::Bool(_)))
        {
            let (taken, dropped) = if outcome { (yes, no) } else { (no, yes) };
            return block(comments(dropped), self.block(taken, exits));
        }
        let before = self.frame.env.clone();
        let yes = self.assuming(test, true, |this| this.block(yes, exits));
        self.frame.env = before;
        let no = self.assuming(test, false, |this| this.block(no, exits));
        conditional(code, yes, no)
    }
}

fn comments(block: &[Stmt]) -> Vec<Line> {
    let mut found = Vec::new();
    crate::visit::each_stmt(block, &mut |stmt| {
        if let StmtKind::Comment(text) = &stmt.kind {
            found.push(Line::Comment(text.clone()));
        }
    });
    found
}

pub(super) fn or_unit(mut args: Vec<Code>) -> Vec<Code> {
    if args.is_empty() {
        args.push(code::unit());
    }
    args
}

/// Adds a binding. The lines of its value come first, if they hide no name of the program's.
pub(super) fn bind(pattern: Code, mut value: Code, lines: &mut Vec<Line>) {
    if let Node::Block(inner, last) = value.node()
        && inner
            .iter()
            .all(|line| matches!(line, Line::Function(..) | Line::Comment(_)))
    {
        lines.extend(inner.iter().cloned());
        value = last.clone();
    }
    if pattern == value {
        return;
    }
    lines.push(match pattern.node() {
        Node::Unit => Line::Run(value),
        _ => Line::Bind(pattern, value),
    });
}
