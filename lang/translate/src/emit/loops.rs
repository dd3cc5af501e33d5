//! Loops. One that runs to its end is a fold, and any other a local function that calls itself.

use std::collections::BTreeSet;

use super::flow::{Exits, Join, Next, or_unit};
use super::sharing::{Vars, Watch, loop_holder, source_of};
use super::{Outcome, Translator, Value};
use crate::ast::{Call, Expr, ExprKind, Stmt, StmtKind, Var};
use crate::code::{
    self, Code, Line, Node, Op, binary, block, call, conditional, int, lambda, offset, tuple,
};
use crate::prepare::Changes;
use crate::types::{Mark, Sequence, Type};
use crate::visit::Jumps;

/// What a `for` goes over.
enum Source {
    /// From the first up or down to the second, by a step that is not 0.
    Counter(Code, Code, i64),
    Linked(Code),
    Array(Code),
    /// An array that the body changes, so that each turn sees it anew.
    Changing(Var),
}

struct For<'a> {
    target: &'a Expr,
    body: &'a [Stmt],
    otherwise: &'a [Stmt],
    item: Type,
    /// The variable that it goes over, or over a part of.
    root: Option<Var>,
    holders: Vars,
    watch: Watch,
}

impl Translator<'_> {
    /// The code of a loop, which ends by jumping to `after`.
    pub(super) fn repeat(&mut self, stmt: &Stmt, after: &Join, exits: Exits) -> Code {
        let vars = self.passed(stmt, self.program.liveness.at_head.get(&stmt.id));
        let mut head = self.new_join(vars, Some("loop"));
        let was_repeated = self.frame.is_repeated;
        let code = match &stmt.kind {
            StmtKind::For {
                target,
                iterable,
                body,
                otherwise,
                ..
            } => {
                let mut lines = Vec::new();
                let source = self.source(target, iterable, body, &mut lines);
                let (source, item, ty) = self
                    .settle(source)
                    .unwrap_or_else(|| (Source::Linked(code::unit()), Type::Never, Type::Never));
                if let Source::Changing(var) = source
                    && !head.vars.contains(&var)
                {
                    head.vars.push(var);
                }
                let mut holders = self.holders(iterable, &ty);
                let watch = self.watch(target, iterable, body, &ty, &source);
                holders.retain(|var| Some(*var) != watch.collector);
                let each = For {
                    target,
                    body,
                    otherwise,
                    root: iterable.root(),
                    holders,
                    watch,
                    item,
                };
                self.frame.is_repeated = true;
                let jumps = Jumps::of(body);
                let is_whole =
                    !jumps.breaks && !jumps.returns && !matches!(source, Source::Changing(_));
                let code = match is_whole {
                    true => self.fold(each, source, head, exits.then(after)),
                    false => self.recursion(each, source, head, after, exits),
                };
                block(lines, code)
            }
            _ => {
                self.frame.is_repeated = true;
                self.while_loop(stmt, &head, after, exits)
            }
        };
        self.frame.is_repeated = was_repeated;
        code
    }

    fn while_loop(&mut self, stmt: &Stmt, head: &Join, after: &Join, exits: Exits) -> Code {
        let StmtKind::While {
            test,
            body,
            step,
            otherwise,
        } = &stmt.kind
        else {
            return code::unit();
        };
        let start = self.enter(head, Vec::new());
        let code = self.test(test);
        let at_head = self.frame.env.clone();
        let next = Next::Step(step, head, after);
        let inner = Exits {
            next,
            on_break: Next::Jump(after),
            on_continue: next,
            ..exits
        };
        let mut turn = self.assuming(test, true, |this| this.block(body, inner));
        if code.as_bool() != Some(true) {
            self.frame.env = at_head;
            self.assume(test, false);
            turn = conditional(code, turn, self.block(otherwise, exits.then(after)));
        }
        define(head, Vec::new(), turn, start)
    }

    /// The first jump to a loop's head.
    fn enter(&mut self, head: &Join, leading: Vec<Code>) -> Code {
        let start = self.jump(head, leading);
        let before = self.frame.env.clone();
        self.arrive(head, &before);
        for &var in &head.vars {
            self.frame.env.facts.forget(var);
        }
        start
    }

    /// Also gives the type of an element, and that of the whole.
    fn source(
        &mut self,
        target: &Expr,
        iterable: &Expr,
        body: &[Stmt],
        lines: &mut Vec<Line>,
    ) -> Outcome<(Source, Type, Type)> {
        let jumps = Jumps::of(body);
        let changes = Changes::of(self.program, body);
        if let ExprKind::Call(range) = &iterable.kind
            && range.callee.is_global("range")
            && self.is_python()
        {
            let ([start, stop, step], item) =
                self.at(iterable.id, iterable.span, |this| this.range_parts(range))?;
            let source = match step.as_int() {
                Some(step) if step != 0 && (jumps.breaks || jumps.returns) => {
                    let mut changed = changes.all().into_iter().chain(target.mentions());
                    let is_fixed = stop.is_trivial() && !changed.any(|var| stop.mentions(var));
                    let start = if is_fixed || start.is_trivial() {
                        start
                    } else {
                        self.named(start, "start", lines)
                    };
                    let stop = if is_fixed {
                        stop
                    } else {
                        self.snapshot(stop, "stop", lines)
                    };
                    Source::Counter(start, stop, step)
                }
                _ => Source::Linked(range_list(start, stop, step)),
            };
            return Ok((source, item, Type::Never));
        }
        let whole = self.operand(iterable)?;
        let ty = whole.ty.clone();
        if let Type::List(list) = &ty
            && !list.is_unordered
        {
            let item = self.element(list.class, &list.item);
            if let Some(var) = iterable.as_var()
                && matches!(list.kind, Sequence::List)
                && changes.mutated.contains(&var)
                && !changes.rebound.contains(&var)
                && self.frame.env.types.get(&var) == Some(&ty)
            {
                self.classes.mark(list.class, Mark::Array);
                return Ok((Source::Changing(var), item, ty));
            }
            if self.is_array(list) && whole.code.as_call("array_from_list").is_none() {
                let code = match jumps.breaks || jumps.returns {
                    true => self.snapshot(whole.code, "items", lines),
                    false => whole.code,
                };
                return Ok((Source::Array(code), item, ty));
            }
        }
        let items = self.items(whole, "A loop")?;
        if items.is_unordered && !self.ignores_order(target, body) {
            return self.at(iterable.id, iterable.span, |this| this.refuse_set_order());
        }
        Ok((Source::Linked(items.code), items.item, ty))
    }

    /// A name for a value that no later binding hides.
    fn snapshot(&mut self, code: Code, name: &str, lines: &mut Vec<Line>) -> Code {
        let local = self.local(name);
        lines.push(Line::Bind(local.clone(), code));
        local
    }

    /// The start, the stop and the step of Python's `range`, and the type of its elements.
    pub fn range_parts(&mut self, range: &Call) -> Outcome<([Code; 3], Type)> {
        let mut parts = Vec::new();
        for arg in self.positional(range, "range", 1..=3)? {
            parts.push(self.int(arg, "`range`")?);
        }
        if parts.len() == 1 {
            parts.insert(0, Value::new(int(0), Type::Nat));
        }
        let step = parts
            .get(2)
            .cloned()
            .unwrap_or(Value::new(int(1), Type::Nat));
        let (start, stop) = (&parts[0], &parts[1]);
        let is_natural = match step.code.as_int() {
            Some(..0) => stop.ty == Type::Nat || stop.code.as_int() == Some(-1),
            _ => start.ty == Type::Nat && step.ty == Type::Nat,
        };
        let item = if is_natural { Type::Nat } else { Type::Int };
        Ok(([start.code.clone(), stop.code.clone(), step.code], item))
    }

    /// What must not change under a loop.
    fn watch(
        &mut self,
        target: &Expr,
        iterable: &Expr,
        body: &[Stmt],
        ty: &Type,
        source: &Source,
    ) -> Watch {
        let holders = self.with_partners(iterable.mentions());
        let collector = match source {
            Source::Changing(_) => None,
            _ => self.collector(target, iterable, body, ty, &holders),
        };
        let mut classes = BTreeSet::new();
        if ty.is_sequence(Sequence::Iterator) || ty.is_sequence(Sequence::View) {
            let types = holders
                .iter()
                .filter_map(|var| self.frame.env.types.get(var));
            let depth = usize::from(
                matches!(&iterable.kind, ExprKind::Call(it) if it.args.iter().any(|arg| arg.root() != arg.as_var())),
            );
            for ty in types {
                classes.extend(
                    self.changeable(ty, 0)
                        .difference(&self.changeable(ty, 1 + depth)),
                );
            }
        } else if self.new_levels(iterable) == 0 && !matches!(source, Source::Changing(_)) {
            classes.extend(ty.class().map(|class| self.classes.root(class)));
        }
        let has_keys = match &iterable.kind {
            ExprKind::Call(call) => {
                let is_method = matches!(&call.callee.kind, ExprKind::Attribute(_, name) if ["items", "keys", "entries"].contains(&&**name));
                is_method || call.callee.is_global("enumerate") && call.args.len() == 1
            }
            _ => matches!(ty, Type::Dict(_)),
        };
        let key = target.targets().first().and_then(|it| it.as_var());
        let elements = match source {
            Source::Changing(_) => BTreeSet::new(),
            Source::Linked(_) if matches!(ty, Type::Dict(_)) => BTreeSet::new(),
            _ => self.changeable(ty, self.new_levels(iterable).max(1)),
        };
        // A variable of its own follows who else holds the collection, as names are bound anew.
        let holder = loop_holder(self.frame.node);
        let types = holders
            .iter()
            .filter_map(|var| self.frame.env.types.get(var));
        let held = Type::plain_tuple(types.flat_map(|ty| self.classes_in(ty)).collect::<Vec<_>>());
        self.rebind(holder, held, &holders);
        Watch {
            classes,
            elements,
            own: target.mentions(),
            holder,
            collector,
            key: key.filter(|_| has_keys),
        }
    }

    /// The pattern for an element, and the code of one turn.
    fn turn(&mut self, each: For, exits: Exits) -> (Code, Code) {
        let mut lines = Vec::new();
        let pattern = self.pattern(each.target, each.item, &each.holders, &mut lines);
        let pattern = self.settle(pattern).unwrap_or_else(|| {
            for var in each.target.mentions() {
                self.frame.env.types.insert(var, Type::Never);
            }
            code::wildcard()
        });
        for var in each.target.mentions() {
            if let Some(ty) = self
                .frame
                .env
                .types
                .get(&var)
                .filter(|ty| ty.class().is_some())
            {
                self.frame.env.types.insert(source_of(var), ty.clone());
                self.frame.env.sharing.pair(var, source_of(var));
            }
        }
        // An inner loop over a part of an element reaches no other element.
        let outer: Vec<Vars> = self.frame.watches.iter().map(|it| it.own.clone()).collect();
        for watch in &mut self.frame.watches {
            if each.root.is_some_and(|root| watch.own.contains(&root)) {
                watch.own.extend(&each.watch.own);
            }
        }
        self.frame.watches.push(each.watch);
        let body = self.block(each.body, exits);
        self.frame.watches.pop();
        for (watch, own) in self.frame.watches.iter_mut().zip(outer) {
            watch.own = own;
        }
        (pattern, block(lines, body))
    }

    fn fold(&mut self, each: For, source: Source, mut head: Join, exits: Exits) -> Code {
        head.callee = None;
        let start = self.enter(&head, Vec::new());
        let at_head = self.frame.env.clone();
        let otherwise = each.otherwise;
        let on_continue = Next::Jump(&head);
        let (pattern, body) = self.turn(
            each,
            Exits {
                on_continue,
                ..exits.then(&head)
            },
        );
        let state = tuple(head.locals());
        // A variable that is both the element and part of the state takes the element.
        let hidden = |var: &Var| {
            if pattern.mentions(*var) {
                code::wildcard()
            } else {
                (*var).into()
            }
        };
        let mut params = vec![tuple(head.vars.iter().map(hidden).collect()), pattern];
        let (fold, items) = match source {
            Source::Array(items) if head.vars.is_empty() => {
                ("for_each", call("array_to_list", [items]))
            }
            Source::Array(items) => ("array_fold", items),
            Source::Linked(items) if head.vars.is_empty() => ("for_each", items),
            Source::Linked(items) => ("foldl", items),
            _ => return code::unit(),
        };
        if head.vars.is_empty() {
            params.remove(0);
        }
        let body = code::with_patterns(&mut params, body);
        let mut lines = Vec::new();
        let step = if body.is_short() {
            lambda(params, body)
        } else {
            let step = self.temporary("step");
            lines.push(Line::Function(step, params, body));
            step.into()
        };
        lines.push(match head.vars.is_empty() {
            true => Line::Run(call(fold, [step, items])),
            false => Line::Bind(state, call(fold, [step, start, items])),
        });
        self.frame.env = at_head;
        block(lines, self.block(otherwise, exits))
    }

    fn recursion(
        &mut self,
        each: For,
        source: Source,
        mut head: Join,
        after: &Join,
        exits: Exits,
    ) -> Code {
        let is_own = |var: &Var| {
            !head.vars.contains(var) && !Changes::of(self.program, each.body).all().contains(var)
        };
        let own_counter = each.target.as_var().filter(is_own);
        let cursor: Code = match (&source, own_counter) {
            (Source::Counter(..), Some(var)) => var.into(),
            (Source::Linked(_), _) => self.local("items"),
            _ => self.local("position"),
        };
        let (first, step) = match &source {
            Source::Counter(start, _, step) => (start.clone(), *step),
            Source::Linked(items) => (items.clone(), 0),
            Source::Array(_) | Source::Changing(_) => (int(0), 1),
        };
        head.leading = vec![offset(cursor.clone(), step)];
        let start = self.enter(&head, vec![first]);
        let at_head = self.frame.env.clone();
        if let Source::Changing(var) = source {
            let read = self.note_read(var, &Type::Never);
            self.settle(read);
        }
        let otherwise = each.otherwise;
        let inner = Exits {
            on_break: Next::Jump(after),
            on_continue: Next::Jump(&head),
            ..exits.then(&head)
        };
        let each = match (&source, &at_head.types) {
            (Source::Changing(var), types) => For {
                item: types
                    .get(var)
                    .and_then(|ty| ty.parts().first().copied())
                    .cloned()
                    .unwrap_or(Type::Never),
                ..each
            },
            _ => each,
        };
        let (pattern, body) = self.turn(each, inner);
        self.frame.env = at_head;
        let end = self.block(otherwise, exits.then(after));
        let guarded = |op: Op, limit: Code, item: Code| {
            let mut lines = Vec::new();
            super::flow::bind(pattern.clone(), item, &mut lines);
            conditional(
                binary(op, cursor.clone(), limit),
                block(lines, body.clone()),
                end.clone(),
            )
        };
        let by_position = |items: Code| {
            guarded(
                Op::Less,
                call("array_len", [items.clone()]),
                call("array_get", [cursor.clone(), items]),
            )
        };
        let turn = match source {
            Source::Counter(_, stop, ..0) => guarded(Op::Greater, stop, cursor.clone()),
            Source::Counter(_, stop, _) => guarded(Op::Less, stop, cursor.clone()),
            Source::Array(items) => by_position(items),
            Source::Changing(var) => by_position(var.into()),
            Source::Linked(_) => {
                let more = Node::Binary(Op::Cons, pattern.clone(), cursor.clone()).into();
                code::case(
                    cursor.clone(),
                    vec![(more, body.clone()), (code::list(Vec::new()), end.clone())],
                )
            }
        };
        define(&head, vec![cursor], turn, start)
    }
}

fn define(head: &Join, mut params: Vec<Code>, turn: Code, start: Code) -> Code {
    params.extend(head.locals());
    let function = head
        .callee
        .map(|name| Line::Function(name, or_unit(params), turn));
    block(function.into_iter().collect(), start)
}

/// The linked list of Python's `range`.
pub(crate) fn range_list(start: Code, stop: Code, step: Code) -> Code {
    match step.as_int() {
        Some(1) => Node::Range(start, offset(stop, -1)).into(),
        _ => call("range", [start, stop, step]),
    }
}
