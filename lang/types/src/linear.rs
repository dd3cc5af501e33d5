//! Checks that a parameter behind `-o` is used exactly once on every path.

use rustc_hash::FxHashMap;
use sno_syntax::Span;
use sno_syntax::ast::{self, PatternKind};

use crate::Program;
use crate::checker::Checker;
use crate::coverage::matches_all;
use crate::errors::Problem;
use crate::graph::Node;
use crate::typed::{Arm, BinaryOp, Expr, ExprKind, LocalId, Pattern, Qualifier, Statement, TypeId};

/// The library functions that call the function they are given once, or not at all.
const CALL_AT_MOST_ONCE: [&str; 5] = ["and_then", "fold_result", "map_err", "map_ok", "map_update"];

/// How a piece of code uses one value.
#[derive(Clone, Copy, Default)]
struct Usage {
    is_on_every_path: bool,
    first: Option<Span>,
    /// A use that can come after another.
    repeated: Option<Span>,
}

impl Usage {
    fn then(self, later: Usage) -> Usage {
        Usage {
            is_on_every_path: self.is_on_every_path || later.is_on_every_path,
            first: self.first.or(later.first),
            repeated: self
                .repeated
                .or(self.first.and(later.first))
                .or(later.repeated),
        }
    }

    fn or(self, other: Usage) -> Usage {
        Usage {
            is_on_every_path: self.is_on_every_path && other.is_on_every_path,
            first: self.first.or(other.first),
            repeated: self.repeated.or(other.repeated),
        }
    }

    fn any_number_of_times(self) -> Usage {
        self.then(self).or(Usage::default())
    }
}

/// Follows one value through the names and local functions that stand for it.
struct Tracker<'p> {
    program: &'p Program,
    value: LocalId,
    /// Whether a closure that holds the value uses it at each call. In an installed package, a
    /// mention is one use.
    counts_calls: bool,
    holders: FxHashMap<LocalId, Usage>,
    steps: usize,
}

impl Tracker<'_> {
    fn all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Usage {
        exprs
            .into_iter()
            .fold(Usage::default(), |usage, expr| usage.then(self.usage(expr)))
    }

    fn usage(&mut self, expr: &Expr) -> Usage {
        sno_budget::checkpoint();
        self.steps += 1;
        match &expr.kind {
            ExprKind::Local(local) => {
                let held = self.holders.get(local).copied().unwrap_or_default();
                Usage {
                    first: held.first.map(|_| expr.span),
                    ..held
                }
            }
            ExprKind::If(test, yes, no) => {
                self.usage(test).then(self.usage(yes).or(self.usage(no)))
            }
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or, left, right) => self
                .usage(left)
                .then(self.usage(right).or(Usage::default())),
            ExprKind::Match { subjects, arms, .. } => self.all(subjects).then(self.arms(arms)),
            ExprKind::Lambda(function) => self.usage(&function.body),
            ExprKind::Apply(head, args) if self.counts_calls => self.call(head, args),
            ExprKind::Block(statements, last) => {
                let before = statements
                    .iter()
                    .fold(Usage::default(), |usage, statement| {
                        usage.then(self.statement(statement))
                    });
                before.then(self.usage(last))
            }
            ExprKind::Comprehension(element, qualifiers) => {
                let mut parts = qualifiers
                    .iter()
                    .map(|(Qualifier::Generator(_, part) | Qualifier::Guard(part))| part);
                let once = self.all(parts.next());
                once.then(self.all(parts.chain([&**element])).any_number_of_times())
            }
            _ => {
                let mut usage = Usage::default();
                expr.each_part(&mut |part| usage = usage.then(self.usage(part)));
                usage
            }
        }
    }

    /// A guard that fails has run before whichever later arm is taken.
    fn arms(&mut self, arms: &[Arm]) -> Usage {
        let mut later: Option<Usage> = None;
        for arm in arms.iter().rev() {
            let or_later = |usage: Usage| later.map_or(usage, |later| usage.or(later));
            let mut usage = or_later(self.usage(&arm.body));
            if let Some(guard) = &arm.guard {
                usage = self.usage(guard).then(usage);
                if !arm.patterns.iter().all(matches_all) {
                    usage = or_later(usage);
                }
            }
            later = Some(usage);
        }
        later.unwrap_or_default()
    }

    fn is_closure(&self, expr: &Expr) -> bool {
        matches!(self.program.graph.node(expr.ty), Node::Function { .. })
            && !matches!(expr.kind, ExprKind::Local(local) if local == self.value)
    }

    /// A callee may call a closure any number of times, unless it takes that behind `-o`.
    fn call(&mut self, head: &Expr, args: &[Expr]) -> Usage {
        let library_def = match head.kind {
            ExprKind::Def(id) if self.program.is_library_def(id) => Some(self.program.def(id)),
            _ => None,
        };
        // What `scope`, `spawn` and `async` stand for is not public, and runs its body once.
        let mut takes_once = library_def.is_some_and(|def| !def.public);
        takes_once |= matches!(head.kind, ExprKind::Constructor(..));
        let may_skip = library_def.is_some_and(|def| CALL_AT_MOST_ONCE.contains(&&*def.name));
        let (mut usage, mut ty) = (self.usage(head), head.ty);
        for arg in args {
            let mut is_linear = false;
            if let Node::Function { result, linear, .. } = self.program.graph.node(ty) {
                (ty, is_linear) = (result, linear);
            }
            let given = self.usage(arg);
            usage = usage.then(if is_linear || takes_once || !self.is_closure(arg) {
                given
            } else if may_skip {
                given.or(Usage::default())
            } else {
                given.any_number_of_times()
            });
        }
        usage
    }

    fn mentions(&mut self, expr: &Expr, local: LocalId) -> bool {
        self.steps += 1;
        let mut is_found = matches!(expr.kind, ExprKind::Local(found) if found == local);
        expr.each_part(&mut |part| is_found = is_found || self.mentions(part, local));
        is_found
    }

    fn statement(&mut self, statement: &Statement) -> Usage {
        let (holder, value) = match statement {
            Statement::Bind(Pattern::Bind(alias), value)
                if matches!(value.kind, ExprKind::Local(_))
                    || self.counts_calls && self.is_closure(value) =>
            {
                (*alias, value)
            }
            Statement::Bind(_, value) => return self.usage(value),
            Statement::Function { name, function, .. } => (*name, &function.body),
        };
        let mut held = self.usage(value);
        if self.counts_calls && held.first.is_some() && self.mentions(value, holder) {
            held = held.any_number_of_times();
        }
        self.holders.insert(holder, held);
        Usage::default()
    }
}

impl Checker<'_> {
    /// `starts` tells where each parameter's names begin among the local names. A lambda has no `name`.
    pub fn check_linear(
        &mut self,
        name: Option<&str>,
        mut ty: TypeId,
        parameters: &[&[ast::Pattern]],
        starts: &[usize],
        body: &Expr,
    ) {
        for (position, parameter) in parameters.iter().enumerate() {
            let Node::Function { result, linear, .. } = self.node(ty) else {
                return;
            };
            ty = result;
            if !linear {
                continue;
            }
            let function =
                name.map_or_else(|| "this lambda".to_owned(), |name| format!("`{name}`"));
            if parameter[0].kind == PatternKind::Wildcard {
                self.error(
                    parameter[0].span,
                    Problem::LinearDropped {
                        function: &function,
                    },
                );
            }
            let bound = self
                .env
                .since(starts[position])
                .iter()
                .take(starts[position + 1] - starts[position]);
            for (name, span, local) in bound
                .map(|entry| (entry.name, entry.span, entry.value.id))
                .collect::<Vec<_>>()
            {
                self.check_used_once(&function, name, span, local, body);
            }
        }
    }

    fn check_used_once(
        &mut self,
        function: &str,
        name: &str,
        span: Span,
        local: LocalId,
        body: &Expr,
    ) {
        if self.solver.is_exhausted() {
            return;
        }
        let once = Usage {
            is_on_every_path: true,
            first: Some(span),
            repeated: None,
        };
        let mut tracker = Tracker {
            program: &self.program,
            value: local,
            counts_calls: !self.is_installed(span),
            holders: FxHashMap::from_iter([(local, once)]),
            steps: 0,
        };
        let usage = tracker.usage(body);
        let steps = tracker.steps;
        self.solver.spend(steps);
        if let Some(again) = usage.repeated {
            self.error(again, Problem::LinearRepeated { function, name });
        } else if !usage.is_on_every_path {
            let is_ever_used = usage.first.is_some();
            self.error(
                span,
                Problem::LinearUnused {
                    function,
                    name,
                    is_ever_used,
                },
            );
        }
    }
}
