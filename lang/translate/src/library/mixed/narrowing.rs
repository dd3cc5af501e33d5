//! What the tests on the way to a place have shown about its variables.

use std::collections::BTreeMap;

use super::kinds::*;
use crate::ast::{CompareOp, Expr, ExprKind, LogicOp, Stmt, StmtKind, UnaryOp, Var};
use crate::code::call;
use crate::emit::{Items, Outcome, Translator, Value};
use crate::prepare::Changes;
use crate::types::Type;

/// A variable, and then the keys that lead to a part of it.
type Place = Vec<Step>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Var(Var),
    Position(String),
    Name(String),
}

fn place_of(expr: &Expr) -> Option<Place> {
    let (whole, step) = match &expr.kind {
        ExprKind::Var(var) => return Some(vec![Step::Var(*var)]),
        ExprKind::Attribute(whole, name) => (whole, Step::Name(name.to_string())),
        ExprKind::Index(whole, key) => match &key.kind {
            ExprKind::Var(var) => (whole, Step::Var(*var)),
            ExprKind::Int(digits) => (whole, Step::Position(digits.clone())),
            ExprKind::Text(name) => (whole, Step::Name(name.clone())),
            _ => return None,
        },
        _ => return None,
    };
    let mut place = place_of(whole)?;
    place.push(step);
    Some(place)
}

/// The kinds that each place may have. One that is not listed may have any.
#[derive(Clone, Default)]
pub(crate) struct Facts(BTreeMap<Place, Kinds>);

impl Facts {
    pub(super) fn about(&self, var: Var) -> Kinds {
        self.at(&[Step::Var(var)])
    }

    fn at(&self, place: &[Step]) -> Kinds {
        self.0.get(place).copied().unwrap_or(ALL)
    }

    pub fn forget(&mut self, var: Var) {
        self.0.retain(|place, _| !place.contains(&Step::Var(var)));
    }

    fn and(mut self, other: &Facts) -> Facts {
        for (place, kinds) in &other.0 {
            *self.0.entry(place.clone()).or_insert(ALL) &= kinds;
        }
        self
    }

    /// What holds where two paths meet.
    pub fn or(mut self, other: &Facts) -> Facts {
        self.0.retain(|place, kinds| {
            *kinds |= other.at(place);
            *kinds != ALL
        });
        self
    }

    fn of(subject: &Expr, kinds: Kinds) -> Facts {
        Facts(BTreeMap::from_iter(place_of(subject).map(|it| (it, kinds))))
    }
}

impl Translator<'_> {
    /// Writes code that runs only where `test` has had this outcome.
    pub fn assuming<T>(
        &mut self,
        test: &Expr,
        outcome: bool,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let before = self.frame.env.facts.clone();
        self.assume(test, outcome);
        let result = work(self);
        self.frame.env.facts = before;
        result
    }

    /// The same for all that follows.
    pub fn assume(&mut self, test: &Expr, outcome: bool) {
        self.frame.env.facts = self.shown_by(test, outcome).and(&self.frame.env.facts);
    }

    fn shown_by(&self, test: &Expr, outcome: bool) -> Facts {
        sno_budget::checkpoint();
        if let Some((subject, kinds)) = self.type_test(test).or_else(|| Self::absence_test(test)) {
            return Facts::of(subject, if outcome { kinds } else { !kinds });
        }
        match &test.kind {
            ExprKind::Unary(UnaryOp::Not, inner) => self.shown_by(inner, !outcome),
            // `isinstance(x, str) == False`
            ExprKind::Compare(inner, links) if self.type_test(inner).is_some() => {
                match &links[..] {
                    [
                        (
                            CompareOp::Eq | CompareOp::Is,
                            Expr {
                                kind: ExprKind::Bool(known),
                                ..
                            },
                        ),
                    ] => self.shown_by(inner, outcome == *known),
                    _ => Facts::default(),
                }
            }
            ExprKind::Logic(op @ (LogicOp::And | LogicOp::Or), left, right) => {
                let (left, right) = (self.shown_by(left, outcome), self.shown_by(right, outcome));
                if outcome == (*op == LogicOp::And) {
                    return left.and(&right);
                }
                left.or(&right)
            }
            ExprKind::Call(call) if outcome && call.callee.is_global("Number.isInteger") => {
                let subject = call.args.first();
                subject.map_or_else(Facts::default, |it| Facts::of(it, INT | FLOAT))
            }
            _ if outcome => Facts::of(test, !ABSENT),
            _ => Facts::default(),
        }
    }

    /// `x is None` and its like, with the kinds for which it is true.
    fn absence_test(test: &Expr) -> Option<(&Expr, Kinds)> {
        let ExprKind::Compare(subject, links) = &test.kind else {
            return None;
        };
        let [(op, other)] = &links[..] else {
            return None;
        };
        let kind = match other.kind {
            ExprKind::None => NULL,
            ExprKind::Undefined => UNDEFINED,
            _ => return None,
        };
        let kinds = match op {
            CompareOp::Eq | CompareOp::Is => kind,
            CompareOp::Ne | CompareOp::IsNot => !kind,
            CompareOp::LooseEq => ABSENT,
            CompareOp::LooseNe => !ABSENT,
            _ => return None,
        };
        Some((subject, kinds))
    }

    /// A variable's value, at the type that the tests around it have shown.
    pub fn narrowed(&mut self, var: Var, value: Value) -> Outcome {
        let kinds = self.frame.env.facts.about(var);
        self.narrowed_to(kinds, value)
    }

    /// The same for the value of an expression, if that is a part of a variable.
    pub fn narrowed_part(&mut self, expr: &Expr, value: Value) -> Outcome {
        if !matches!(value.ty, Type::Any | Type::Maybe(..)) {
            return Ok(value);
        }
        match place_of(expr).filter(|place| place.len() > 1) {
            Some(place) => self.narrowed_to(self.frame.env.facts.at(&place), value),
            None => Ok(value),
        }
    }

    /// Forgets what is known about the parts of the variables that a statement changes in place.
    pub fn forget_changed_parts(&mut self, stmt: &Stmt) {
        let facts = &mut self.frame.env.facts.0;
        if facts.keys().all(|place| place.len() == 1) {
            return;
        }
        for var in Changes::of(self.program, std::slice::from_ref(stmt)).mutated {
            facts.retain(|place, _| place.len() == 1 || !place.contains(&Step::Var(var)));
        }
    }

    fn narrowed_to(&mut self, kinds: Kinds, value: Value) -> Outcome {
        let left = self.possible(&value) & kinds;
        let is_one_type = match left {
            FLOAT => !self.boxes.is_blurred,
            _ if left == INT | FLOAT => !self.is_python(),
            _ => left.count_ones() == 1 && left & ABSENT == 0,
        };
        match &value.ty {
            Type::Maybe(_, held) if left & ABSENT == 0 => {
                Ok(Value::new(call("present", [value.code]), (**held).clone()))
            }
            Type::Any if kinds != ALL && is_one_type => self.unboxed(value, left),
            _ => Ok(value),
        }
    }

    /// Elements that have passed a test, at the type that it has shown. Without one, they are true.
    pub fn narrowed_items(&mut self, mut items: Items, test: Option<&Expr>) -> Outcome<Items> {
        let kinds = test.map_or(!ABSENT, |test| self.passing_kinds(test));
        let item = self.local("x");
        let narrow = self.narrowed_to(kinds, Value::new(item.clone(), items.item.clone()))?;
        if narrow.ty != items.item {
            let function = crate::code::lambda(vec![item], narrow.code);
            items.code = call("map", [function, items.code]);
            items.item = narrow.ty;
        }
        Ok(items)
    }

    fn passing_kinds(&self, function: &Expr) -> Kinds {
        let lambda = match &self.program.see_through(function).kind {
            ExprKind::Global(name) if ["Boolean", "bool"].contains(&&**name) => return !ABSENT,
            ExprKind::Global(name) if &**name == "Number.isInteger" => return INT | FLOAT,
            ExprKind::Global(name) if &**name == "Array.isArray" => return LIST,
            ExprKind::Lambda(lambda) => lambda,
            _ => return ALL,
        };
        let param = lambda.params.first().and_then(|it| it.target.as_var());
        match (param, lambda.body.first().map(|stmt| &stmt.kind)) {
            (Some(param), Some(StmtKind::Return(Some(test)))) => {
                self.shown_by(test, true).about(param)
            }
            _ => ALL,
        }
    }
}
