//! Matching several arms, as a backtracking automaton. Each arm's body is written once, so the
//! code grows in step with the source.

use super::local::Binding;
use super::pattern::{Head, Pat};
use super::{Builder, Dest, Value};
use crate::mir::{Arm, Atom, Case, Exit, Label, Step};
use sno_types::{Alternatives, Expr, ExprKind, Literal, LocalId};
use std::collections::{BTreeMap, VecDeque};

/// An arm, with what is left to match of each subject.
struct Row<'a> {
    pats: Vec<Pat<'a>>,
    outcome: Outcome<'a>,
    /// Whether any arm of its match names `JBig`.
    names_big_json: bool,
}

/// What happens once a row has matched.
#[derive(Clone, Copy)]
enum Outcome<'a> {
    Arm(&'a sno_types::Arm),
    /// The row is one of several alternatives, and passes what it bound to the place where they meet.
    Meet(Label, &'a [LocalId]),
}

/// Rows that agree on one subject, with the patterns of its fields in its place.
type Groups<'a> = BTreeMap<i64, VecDeque<Row<'a>>>;

impl<'a> Builder<'_, 'a> {
    pub(super) fn match_arms(&mut self, expr: &'a Expr, dest: Dest) -> Exit {
        let ExprKind::Match {
            subjects,
            arms,
            function_name,
            exhaustive,
        } = &expr.kind
        else {
            unreachable!("the caller saw a match");
        };
        let subjects: Vec<Value> = subjects.iter().map(|subject| self.value(subject)).collect();
        let names_big_json = self.cx.program.names_big_json(arms);
        let rows = arms
            .iter()
            .map(|arm| Row {
                pats: arm.patterns.iter().map(Pat::Whole).collect(),
                outcome: Outcome::Arm(arm),
                names_big_json,
            })
            .collect();
        if *exhaustive {
            return self.rows(&subjects, rows, dest, &Exit::Unreachable);
        }
        self.attempt(|b, fall| b.rows(&subjects, rows, dest, &fall));
        let what = function_name.as_ref().map_or_else(
            || "No case matches".to_owned(),
            |name| format!("No equation of {name} matches"),
        );
        self.no_match(&what, &subjects, expr.span)
    }

    /// Tries the rows in order, and takes `fall` when none matches.
    fn rows(
        &mut self,
        subjects: &[Value],
        mut rows: VecDeque<Row<'a>>,
        dest: Dest,
        fall: &Exit,
    ) -> Exit {
        sno_budget::checkpoint();
        while let Some(first) = rows.front().filter(|_| self.cx.spend(subjects.len())) {
            let is_asked = |column: &usize| {
                !matches!(
                    self.head(first.pats[*column], subjects[*column].ty),
                    Head::Any(_)
                )
            };
            let Some(column) = (0..subjects.len()).find(is_asked) else {
                for (pat, subject) in first.pats.iter().zip(subjects) {
                    if let Head::Any(local) = self.head(*pat, subject.ty) {
                        self.name(local, *subject);
                    }
                }
                let arm = match first.outcome {
                    Outcome::Arm(arm) => arm,
                    Outcome::Meet(label, locals) => return self.meet(label, locals),
                };
                let Some(guard) = &arm.guard else {
                    return self.finish(&arm.body, dest);
                };
                self.attempt(|b, next| {
                    b.conditional(guard, |b| b.finish(&arm.body, dest), |_| next)
                });
                rows.pop_front();
                continue;
            };
            if let Head::Alternatives(either) = self.head(first.pats[column], subjects[column].ty) {
                let mut row = rows.pop_front().expect("it was just seen");
                row.pats[column] = Pat::Any;
                let alone = |b: &mut Self, next: Exit| {
                    b.alternatives(either, subjects[column], row.names_big_json, &|_| {
                        next.clone()
                    });
                    b.rows(subjects, VecDeque::from([row]), dest, &next)
                };
                if rows.is_empty() {
                    return alone(self, fall.clone());
                }
                self.attempt(alone);
                continue;
            }
            let (asked, groups) = self.take_groups(&mut rows, subjects[column], column);
            if rows.is_empty() {
                return self.switch(subjects, column, asked, groups, dest, fall);
            }
            self.attempt(|b, next| b.switch(subjects, column, asked, groups, dest, &next));
        }
        fall.clone()
    }

    /// Binds the names of the first alternative that matches and goes on, or leaves through
    /// `mismatch`. What follows is written once, however many there are.
    pub(super) fn alternatives(
        &mut self,
        either: &'a Alternatives,
        subject: Value,
        names_big_json: bool,
        mismatch: &dyn Fn(&mut Self) -> Exit,
    ) {
        let label = self.frame.label();
        let rows = either.options.iter().map(|(pattern, locals)| Row {
            pats: vec![Pat::Whole(pattern)],
            outcome: Outcome::Meet(label, locals),
            names_big_json,
        });
        let body = self.block(|b| {
            b.attempt(|b, none| b.rows(&[subject], rows.collect(), Dest::Jump(label), &none));
            mismatch(b)
        });
        let mut params = Vec::with_capacity(either.names.len());
        for &(local, ty) in &either.names {
            let ty = self.ty(ty);
            let param = self.frame.var(self.cx.repr(ty));
            params.push(param);
            let atom = Atom::Var(param);
            self.name(Some(local), Value { atom, ty });
        }
        self.steps.push(Step::Join {
            label,
            params,
            body,
        });
    }

    fn meet(&self, label: Label, locals: &[LocalId]) -> Exit {
        let values = locals.iter().map(|local| match self.env.get(local) {
            Some(Binding::Value(value)) => value.atom,
            _ => unreachable!("the row has bound each of its names"),
        });
        Exit::Jump(label, values.collect())
    }

    /// Takes the leading rows that one test of the subject can tell apart.
    fn take_groups(
        &mut self,
        rows: &mut VecDeque<Row<'a>>,
        subject: Value,
        column: usize,
    ) -> (Asked<'a>, Groups<'a>) {
        let (mut asked, mut groups) = (None, Groups::new());
        while let Some(row) = rows.front() {
            let (key, fields) = match (self.head(row.pats[column], subject.ty), asked) {
                (Head::Number(number), _) => {
                    asked = Some(Asked::Number);
                    (number, Vec::new())
                }
                (Head::Equal(literal), None) => {
                    asked = Some(Asked::Equal(literal));
                    (1, Vec::new())
                }
                (Head::Equal(literal), Some(Asked::Equal(first))) if literal == first => {
                    (1, Vec::new())
                }
                (Head::Variant(index, fields), _) => {
                    asked = Some(Asked::Variant);
                    (index.into(), fields)
                }
                (Head::Any(local), Some(Asked::Variant))
                    if self.cx.variant_count(subject.ty) == 1 =>
                {
                    self.name(local, subject);
                    (
                        0,
                        vec![Pat::Any; self.cx.variant(subject.ty, 0).fields.len()],
                    )
                }
                _ => break,
            };
            let mut row = rows.pop_front().expect("it was just seen");
            self.cx.spend(fields.len());
            row.pats.splice(column..=column, fields);
            groups.entry(key).or_default().push_back(row);
        }
        (asked.expect("the first row asks something"), groups)
    }

    fn switch(
        &mut self,
        subjects: &[Value],
        column: usize,
        asked: Asked<'a>,
        groups: Groups<'a>,
        dest: Dest,
        fall: &Exit,
    ) -> Exit {
        let mut subject = subjects[column];
        if !groups.values().flatten().any(|row| row.names_big_json) {
            subject = self.big_json_as_float(subject, |index| groups.contains_key(&index.into()));
        }
        let tested = match asked {
            Asked::Equal(literal) => self.equals_literal(subject, literal),
            Asked::Number | Asked::Variant => subject.atom,
        };
        let otherwise = self
            .case_left_over(subject, asked, &groups)
            .filter(|_| !matches!(fall, Exit::Unreachable));
        let mut arms = Vec::with_capacity(groups.len() + 1);
        for (key, rows) in groups {
            let variant =
                matches!(asked, Asked::Variant).then(|| self.cx.variant(subject.ty, key as u32));
            let body = self.block(|b| {
                let mut fields = Vec::new();
                if let Some(variant) = &variant {
                    for (position, ty) in variant.fields.iter().enumerate() {
                        fields.push(
                            match rows
                                .iter()
                                .all(|row| row.pats[column + position].is_ignored())
                            {
                                true => Value {
                                    atom: Atom::Unit,
                                    ty: *ty,
                                },
                                false => b.project(subject.atom, variant, position as u32),
                            },
                        );
                    }
                }
                b.rows(
                    &[&subjects[..column], &fields, &subjects[column + 1..]].concat(),
                    rows,
                    dest,
                    fall,
                )
            });
            arms.push(Arm {
                case: variant.map_or(Case::Int(key), |variant| variant.case()),
                body,
            });
        }
        arms.extend(otherwise.map(|case| Arm {
            case,
            body: fall.clone().into(),
        }));
        self.switch_on(tested, arms)
    }

    /// The case that no group covers, named exactly when it is a single one.
    fn case_left_over(
        &mut self,
        subject: Value,
        asked: Asked<'a>,
        groups: &Groups<'a>,
    ) -> Option<Case> {
        let count = match asked {
            Asked::Variant => self.cx.variant_count(subject.ty),
            Asked::Equal(_) => 2,
            Asked::Number if subject.ty == crate::mir::Ty::BOOL => 2,
            Asked::Number => return Some(Case::Other),
        };
        if count as usize > groups.len() + 1 {
            return Some(Case::Other);
        }
        let missing = (0..count).find(|index| !groups.contains_key(&i64::from(*index)))?;
        Some(match asked {
            Asked::Variant => self.cx.variant(subject.ty, missing).case(),
            _ => Case::Int(missing.into()),
        })
    }

    /// A switch, or with a single arm just that arm.
    pub(super) fn switch_on(&mut self, subject: Atom, mut arms: Vec<Arm>) -> Exit {
        if arms.len() > 1 {
            return Exit::Switch(subject, arms);
        }
        let only = arms.pop().map(|arm| arm.body).unwrap_or_default();
        self.steps.extend(only.steps);
        only.exit
    }
}

/// The kind of test that a group of rows makes.
#[derive(Clone, Copy)]
enum Asked<'a> {
    Number,
    Equal(&'a Literal),
    Variant,
}
