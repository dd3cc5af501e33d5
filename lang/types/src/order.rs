//! Finds which definitions mention which, and so the order in which to infer them.

use rustc_hash::FxHashMap;
use sno_syntax::Span;
use sno_syntax::ast::{self, ExprKind, PatternKind, Qualifier, Stmt, StringPart};

use crate::env::Env;
use crate::scope::{MODULES, ScopeId, Scopes, VALUES, Value};
use crate::typed::DefId;

#[derive(Clone, Copy)]
pub(crate) struct Mention {
    pub def: DefId,
    /// It is inside a function, so it need not be evaluated when the definition is.
    pub is_delayed: bool,
    /// It is the `x` of `${n:x}`, which names the definition only if that is a list.
    pub may_be_format: bool,
}

pub(crate) struct Mentions<'s, 'a> {
    scopes: &'s Scopes,
    scope: ScopeId,
    locals: Env<'a, ()>,
    is_delayed: bool,
    /// The format that ends the string part being read.
    format: Option<Span>,
    found: Vec<Mention>,
}

impl<'s, 'a> Mentions<'s, 'a> {
    pub fn new(scopes: &'s Scopes) -> Self {
        Mentions {
            scopes,
            scope: ScopeId::default(),
            locals: Env::default(),
            is_delayed: false,
            format: None,
            found: Vec::new(),
        }
    }

    pub fn in_definition(&mut self, scope: ScopeId, function: &'a ast::Function) -> Vec<Mention> {
        self.scope = scope;
        self.function(function);
        std::mem::take(&mut self.found)
    }

    fn function(&mut self, function: &'a ast::Function) {
        for equation in &function.equations {
            self.under(
                &equation.params,
                function.is_async || !equation.params.is_empty(),
                &equation.body,
            );
        }
        let mark = self.locals.mark();
        if !function.contracts.is_empty() {
            let named = function
                .equations
                .iter()
                .flat_map(|equation| &equation.params);
            named.for_each(|param| self.bind(param));
        }
        for contract in &function.contracts {
            self.under(&[], true, &contract.condition);
        }
        self.locals.close(mark);
    }

    fn under(&mut self, patterns: &'a [ast::Pattern], delays: bool, body: &'a ast::Expr) {
        let (mark, was_delayed) = (self.locals.mark(), self.is_delayed);
        self.is_delayed |= delays;
        patterns.iter().for_each(|pattern| self.bind(pattern));
        self.expr(body);
        self.is_delayed = was_delayed;
        self.locals.close(mark);
    }

    fn bind(&mut self, pattern: &'a ast::Pattern) {
        sno_budget::checkpoint();
        match &pattern.kind {
            PatternKind::Wildcard | PatternKind::Literal(_) => {}
            PatternKind::Var(name) => self.locals.bind(&name.name, name.span, ()),
            PatternKind::Error(names) => names
                .iter()
                .for_each(|name| self.locals.bind(&name.name, name.span, ())),
            PatternKind::Constructor { args: parts, .. }
            | PatternKind::List(parts)
            | PatternKind::Tuple(parts)
            | PatternKind::Alternatives(parts) => parts.iter().for_each(|part| self.bind(part)),
            PatternKind::Cons { head: a, tail: b } => {
                [a, b].into_iter().for_each(|part| self.bind(part))
            }
            PatternKind::Record(fields) => fields.iter().for_each(|field| self.bind(&field.value)),
        }
    }

    fn note(&mut self, value: Option<Value>, span: Span) {
        if let Some(Value::Def(def)) = value {
            let may_be_format = self.format.is_some_and(|format| format.end == span.end);
            self.found.push(Mention {
                def,
                is_delayed: self.is_delayed,
                may_be_format,
            });
        }
    }

    fn string_part(&mut self, part: &'a StringPart) {
        match part {
            StringPart::Text(_) => {}
            StringPart::Expr(value) => self.expr(value),
            StringPart::Formatted(part) => {
                let outer = self.format.replace(part.span);
                self.expr(&part.value);
                self.format = outer;
            }
        }
    }

    fn expr(&mut self, expr: &'a ast::Expr) {
        sno_budget::checkpoint();
        let mark = self.locals.mark();
        match &expr.kind {
            ExprKind::Literal(_)
            | ExprKind::Constructor(_)
            | ExprKind::Operator(_)
            | ExprKind::Hole
            | ExprKind::Error => {}
            ExprKind::Var(name) if self.locals.get(&name.name).is_some() => {}
            ExprKind::Var(name) => {
                self.note(self.scopes.find(self.scope, VALUES, &name.name), name.span)
            }
            ExprKind::Qualified { module, name } => {
                let module = self.scopes.find(self.scope, MODULES, &module.name);
                let members = module.map(|module| &self.scopes[module].shown().values);
                let value = members.and_then(|members| members.get(&name.name));
                self.note(value.copied(), name.span);
            }
            ExprKind::Interpolation(parts) => parts.iter().for_each(|part| self.string_part(part)),
            ExprKind::Apply { function, args } => [&**function]
                .into_iter()
                .chain(args)
                .for_each(|part| self.expr(part)),
            ExprKind::Binary {
                left: a, right: b, ..
            }
            | ExprKind::Range { from: a, to: b } => {
                [a, b].into_iter().for_each(|part| self.expr(part));
            }
            ExprKind::Negate(inner)
            | ExprKind::Scope(inner)
            | ExprKind::Await(inner)
            | ExprKind::Annotated { value: inner, .. }
            | ExprKind::Field { record: inner, .. } => self.expr(inner),
            ExprKind::Spawn(call) => self.under(&[], true, call),
            ExprKind::If { test, yes, no } => {
                [test, yes, no].into_iter().for_each(|part| self.expr(part))
            }
            ExprKind::Case { subject, arms } => {
                self.expr(subject);
                for arm in arms {
                    self.bind(&arm.pattern);
                    arm.parts().for_each(|part| self.expr(part));
                    self.locals.close(mark);
                }
            }
            ExprKind::Lambda { params, body } => self.under(params, true, body),
            ExprKind::Block { stmts, value } => {
                stmts.iter().for_each(|statement| self.statement(statement));
                self.expr(value);
            }
            ExprKind::List(items) | ExprKind::Tuple(items) => {
                items.iter().for_each(|item| self.expr(item))
            }
            ExprKind::Comprehension {
                element,
                qualifiers,
            } => {
                for qualifier in qualifiers {
                    match qualifier {
                        Qualifier::Guard(test) => self.expr(test),
                        Qualifier::Generator { pattern, list } => {
                            self.expr(list);
                            self.bind(pattern);
                        }
                    }
                }
                self.expr(element);
            }
            ExprKind::Record(fields) => fields.iter().for_each(|field| self.expr(&field.value)),
            ExprKind::Update { base, fields } => {
                self.expr(base);
                fields.iter().for_each(|field| self.expr(&field.value));
            }
        }
        self.locals.close(mark);
    }

    fn statement(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Let { pattern, value, .. } | Stmt::Bind { pattern, value } => {
                self.expr(value);
                self.bind(pattern);
            }
            Stmt::Function(function) => {
                self.locals
                    .bind(&function.name.name, function.name.span, ());
                self.function(function);
            }
            Stmt::Expr(effect) => self.expr(effect),
        }
    }
}

/// Splits `members` into groups that mention each other, each after the groups that it mentions.
/// This is Tarjan's algorithm, without recursion, since a chain of calls can be very long.
pub(crate) fn groups<'m>(
    members: &[DefId],
    mentions: impl Fn(DefId) -> &'m [Mention],
    counts: impl Fn(&Mention) -> bool,
) -> Vec<Vec<DefId>> {
    const UNSEEN: usize = usize::MAX - 1;
    const GROUPED: usize = usize::MAX;
    if members.len() < 2 {
        return members.iter().map(|only| vec![*only]).collect();
    }
    let positions: FxHashMap<DefId, usize> = members.iter().copied().zip(0..).collect();
    // The lowest place on the stack that each member can reach.
    let mut lowest = vec![UNSEEN; members.len()];
    let (mut stack, mut groups) = (Vec::new(), Vec::new());
    let mut path: Vec<(usize, usize, std::slice::Iter<Mention>)> = Vec::new();
    for root in 0..members.len() {
        let mut entered = (lowest[root] == UNSEEN).then_some(root);
        loop {
            if let Some(member) = entered.take() {
                lowest[member] = stack.len();
                path.push((member, stack.len(), mentions(members[member]).iter()));
                stack.push(member);
            }
            let Some((member, place, rest)) = path.last_mut() else {
                break;
            };
            let (member, place) = (*member, *place);
            match rest
                .filter(|mention| counts(mention))
                .find_map(|mention| positions.get(&mention.def))
            {
                Some(&next) if lowest[next] == UNSEEN => entered = Some(next),
                Some(&next) => lowest[member] = lowest[member].min(lowest[next]),
                None => {
                    path.pop();
                    if lowest[member] == place {
                        stack[place..]
                            .iter()
                            .for_each(|grouped| lowest[*grouped] = GROUPED);
                        groups.push(
                            stack
                                .drain(place..)
                                .rev()
                                .map(|grouped| members[grouped])
                                .collect(),
                        );
                    } else if let Some((caller, ..)) = path.last() {
                        lowest[*caller] = lowest[*caller].min(lowest[member]);
                    }
                }
            }
        }
    }
    groups
}
