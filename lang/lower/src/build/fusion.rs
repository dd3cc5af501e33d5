//! Chains of `map` and `filter`, with the range before them and the fold after, as one loop.
//!
//! The language runs each stage to its end before the next. A loop interleaves them, so it may
//! hold only one stage whose function could print, fail or run for ever. Several that can only
//! overflow may share one: the run fails alike, though perhaps at another of their overflows.

use super::harmless::{Effects, does_without};
use super::local::Captures;
use super::{Builder, Dest, Value, tree};
use crate::Goal;
use crate::layout::{CONS, NIL};
use crate::mir::{Atom, Exit, Op, Ty};
use sno_ir::Op::{F64Add, I32Eqz, I64Add};
use sno_std::table::LibraryFn;
use sno_syntax::Span;
use sno_types::{Expr, ExprKind, Pattern, Statement};

/// A longer loop would be too large for the optimiser to copy for its functions.
const MAX_STAGES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    Map,
    Filter,
    Total(Total),
    Fold,
    ForEach,
    /// `any` and `all`, which stop at the first element that gives this answer.
    Until(bool),
}

/// A fold that needs no function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Total {
    Sum,
    Length,
}

/// A total, and the cell in which a sum of Ints notes an overflow.
pub(super) type MarkedTotal = (Total, Option<Value>);

impl Action {
    /// The library function's action, and the number of its parameters.
    fn of(function: LibraryFn) -> Option<(Action, usize)> {
        Some(match function {
            LibraryFn::Map => (Action::Map, 2),
            LibraryFn::Filter => (Action::Filter, 2),
            LibraryFn::Sum => (Action::Total(Total::Sum), 1),
            LibraryFn::Length => (Action::Total(Total::Length), 1),
            LibraryFn::Foldl | LibraryFn::Fold => (Action::Fold, 3),
            LibraryFn::ForEach => (Action::ForEach, 2),
            LibraryFn::Any => (Action::Until(true), 2),
            LibraryFn::All => (Action::Until(false), 2),
            _ => return None,
        })
    }

    fn passes_elements_on(self) -> bool {
        matches!(self, Action::Map | Action::Filter)
    }
}

impl Total {
    pub(super) fn zero(ty: Ty) -> Atom {
        match ty {
            Ty::FLOAT => Atom::float(0.0),
            _ => Atom::I64(0),
        }
    }
}

/// One call of a chain, as it is written.
struct Link<'a> {
    action: Action,
    /// The arguments before the list.
    leading: Vec<&'a Expr>,
    list: &'a Expr,
    whole: &'a Expr,
    /// The place that a failure of the library function would name.
    span: Span,
}

#[derive(Clone, Copy)]
struct Stage {
    action: Action,
    function: Option<Value>,
    /// The total so far.
    total: Option<Value>,
    /// Where a sum of Ints notes an overflow.
    mark: Option<Value>,
    result: Ty,
    effects: Effects,
}

impl<'a> Builder<'_, 'a> {
    /// The value of `expr`, if it is a chain in which a list need not be built.
    pub(super) fn fused(&mut self, expr: &'a Expr) -> Option<Atom> {
        if self.cx.target.goal != Goal::Fast || self.in_library {
            return None;
        }
        let last = self.link(expr)?;
        let (mut source, span) = (last.list, last.span);
        if let (Action::Total(total), ExprKind::Comprehension(element, qualifiers)) =
            (last.action, &source.kind)
        {
            let mark = self.stage(&last).mark;
            let value = self.comprehension(element, qualifiers, Some((total, mark)), expr);
            if let Some(mark) = mark {
                self.refuse_marked(mark, span);
            }
            return Some(value);
        }
        let mut links = vec![last];
        while let Some(link) = self.link(source)
            && link.action.passes_elements_on()
        {
            source = link.list;
            links.push(link);
        }
        if links.len() == 1 && !matches!(source.kind, ExprKind::Range(..)) {
            return None;
        }

        let mut stages: Vec<Stage> = links.iter().map(|link| self.stage(link)).collect();
        stages.reverse();
        let (mut cursor, mut left) = (self.cursor(source), stages.as_slice());
        while !left.is_empty() {
            let (together, later) = left.split_at(fusible(left));
            (cursor, left) = (vec![self.call_loop(together, &cursor)], later);
        }
        if let Some(mark) = stages[stages.len() - 1].mark {
            self.refuse_marked(mark, span);
        }
        Some(cursor[0].atom)
    }

    fn link(&mut self, whole: &'a Expr) -> Option<Link<'a>> {
        // A pipe is a block that names its left side.
        let (call, piped) = match &whole.kind {
            ExprKind::Block(statements, call) => match statements.as_slice() {
                [Statement::Bind(Pattern::Bind(name), list)] => (&**call, Some((*name, list))),
                _ => return None,
            },
            _ => (whole, None),
        };
        let (head, mut leading) = tree::spine(call);
        let (action, _) = self
            .library_fn(head)
            .and_then(Action::of)
            .filter(|(_, arity)| *arity == leading.len())?;
        let result = self.ty(whole.ty);
        if action == Action::Total(Total::Sum) && self.cx.is_big_int(result) {
            return None;
        }
        let span = tree::call_span(call, leading.len());
        let mut list = leading.pop()?;
        if let Some((name, left_side)) = piped {
            // The arguments will be evaluated before the left side.
            let can_move =
                |arg: &&Expr| self.cx.effects(arg, 0) == Effects::None && does_without(arg, name);
            let is_last = matches!(list.kind, ExprKind::Local(used) if used == name);
            list = (is_last && leading.iter().all(can_move)).then_some(left_side)?;
        }
        Some(Link {
            action,
            leading,
            list,
            whole,
            span,
        })
    }

    fn library_fn(&mut self, head: &Expr) -> Option<LibraryFn> {
        let program = self.cx.program;
        let def = match head.kind {
            ExprKind::Def(def) => def,
            ExprKind::Method(of, method) if Some(of) == program.library_trait("Seq") => {
                let ty = self.ty(head.ty);
                let implementing = self.cx.implementing_type(of, method, ty);
                self.cx.find_method(of, method, implementing)?
            }
            _ => return None,
        };
        self.cx.library_fn(def)
    }

    fn stage(&mut self, link: &Link<'a>) -> Stage {
        let result = self.ty(link.whole.ty);
        let values: Vec<Value> = link.leading.iter().map(|arg| self.value(arg)).collect();
        let zero = matches!(link.action, Action::Total(_)).then_some(Value {
            atom: Total::zero(result),
            ty: result,
        });
        let mut mark = None;
        if link.action == Action::Total(Total::Sum) && result == Ty::INT {
            mark = Some(self.overflow_mark());
        }
        let effects = |function: &&Expr| self.cx.effects(function, values.len());
        Stage {
            action: link.action,
            function: values.first().copied(),
            total: values.get(1).copied().or(zero),
            mark,
            result,
            effects: link.leading.first().map_or(Effects::None, effects),
        }
    }

    /// Makes and calls the loop that takes each element through these stages.
    fn call_loop(&mut self, stages: &[Stage], cursor: &[Value]) -> Value {
        let (id, ty) = (self.cx.lifted(), stages[stages.len() - 1].result);
        let mut inner = self.lift(&Captures::default(), Default::default());
        let mut as_params = stages.to_vec();
        for stage in &mut as_params {
            stage.function = stage.function.map(|function| inner.param(function.ty));
            stage.total = stage.total.map(|total| inner.param(total.ty));
            stage.mark = stage.mark.map(|mark| inner.param(mark.ty));
        }
        let position: Vec<Value> = cursor.iter().map(|part| inner.param(part.ty)).collect();
        let last = as_params[as_params.len() - 1];
        let at_end = match (last.action, last.total) {
            (_, Some(total)) => total.atom,
            (Action::ForEach, _) => Atom::Unit,
            (Action::Until(answer), _) => Atom::I32((!answer).into()),
            _ => inner.construct(ty, NIL, Vec::new()),
        };
        let exit = inner.advance(&position, Exit::Return(at_end), |b, mut item, next| {
            let unchanged = arguments(&as_params, next);
            for stage in &mut as_params {
                item = b.take_through(stage, item, |b| {
                    let result = b.emit_as(ty, Op::Call(id), unchanged.clone());
                    b.deliver(result, Dest::Return)
                });
            }
            let mut result = b.emit_as(ty, Op::Call(id), arguments(&as_params, next));
            if last.action.passes_elements_on() {
                result = b.construct(ty, CONS, vec![item.atom, result]);
            }
            b.deliver(result, Dest::Return)
        });
        let func = inner.into_function(ty, exit);
        self.cx.define(id, func);

        let start: Vec<Atom> = cursor.iter().map(|part| part.atom).collect();
        let atom = self.emit_as(ty, Op::Call(id), arguments(stages, &start));
        Value { atom, ty }
    }

    /// Writes what a stage does with an item, and gives the item for the next stage.
    fn take_through(
        &mut self,
        stage: &mut Stage,
        item: Value,
        skip: impl FnOnce(&mut Self) -> Exit,
    ) -> Value {
        let operands: Vec<Atom> = stage.total.iter().chain([&item]).map(|v| v.atom).collect();
        let outcome = match (stage.action, stage.function) {
            (Action::Total(total), _) => Value {
                atom: self.add_to((total, stage.mark), operands[0], item),
                ty: stage.result,
            },
            (_, Some(function)) => Value {
                ty: self.cx.split_function(function.ty, operands.len()).1,
                atom: self.apply(function, operands),
            },
            _ => unreachable!("every other action has a function"),
        };
        match stage.action {
            Action::Map => return outcome,
            Action::Total(_) | Action::Fold => stage.total = Some(outcome),
            Action::ForEach => {}
            Action::Until(true) => self.leave_if(outcome.atom, |_| Exit::Return(Atom::TRUE)),
            Action::Until(false) => self.leave_unless(outcome.atom, |_| Exit::Return(Atom::FALSE)),
            Action::Filter => self.leave_unless(outcome.atom, skip),
        }
        item
    }

    fn leave_unless(&mut self, condition: Atom, leave: impl FnOnce(&mut Self) -> Exit) {
        let fails = self.numeric(I32Eqz, &[condition]);
        self.leave_if(fails, leave);
    }

    pub(super) fn add_to(&mut self, total: MarkedTotal, so_far: Atom, item: Value) -> Atom {
        match total {
            (Total::Length, _) => self.numeric(I64Add, &[so_far, Atom::I64(1)]),
            (Total::Sum, None) => self.numeric(F64Add, &[so_far, item.atom]),
            (Total::Sum, Some(mark)) => {
                let so_far = Value {
                    atom: so_far,
                    ty: Ty::INT,
                };
                self.call_library(LibraryFn::AddMarking, &[mark, so_far, item], Ty::INT)
            }
        }
    }
}

/// How many of the first stages can share a loop.
fn fusible(stages: &[Stage]) -> usize {
    let mut earlier = Effects::None;
    let fits = |stage: &&Stage| {
        let fits = match (earlier, stage.effects) {
            (Effects::None, _) => true,
            // Stopping early would leave out an earlier stage's effects.
            _ if matches!(stage.action, Action::Until(_)) => false,
            (_, Effects::None) | (Effects::Overflow, Effects::Overflow) => true,
            _ => false,
        };
        earlier = earlier.max(stage.effects);
        fits
    };
    stages.iter().take(MAX_STAGES).take_while(fits).count()
}

fn arguments(stages: &[Stage], cursor: &[Atom]) -> Vec<Atom> {
    let values = stages
        .iter()
        .flat_map(|stage| [stage.function, stage.total, stage.mark])
        .flatten();
    let atoms = values.map(|value| value.atom);
    atoms.chain(cursor.iter().copied()).collect()
}
