//! Turns Haskell's lazy bindings into strict ones that compute no more than it would.
//!
//! A binding stays where all paths need it, and else moves into the branches that do. Where only a
//! function that may never be called needs it, it is computed at its first use and then kept.

use rustc_hash::FxHashSet;
use sno_syntax::ast::BinaryOp;

use crate::arguments::delay_unneeded;
use crate::library::helpers;
use crate::order::{components, is_cycle};
use crate::term::{Form, Target, Term};

/// A larger value is not copied into several branches.
const MAX_COPIED: usize = 20;
/// Each of the local functions that call each other holds a copy of the others.
const MAX_MUTUAL: usize = 4;
const MAX_SIZE: usize = 100_000;

/// Why the bindings of a definition cannot be made strict.
pub(crate) enum Obstacle {
    NeedsItself(String),
    TooManyMutual,
    TooLarge,
}

type Definition = (Target, Term);

#[derive(Default)]
pub(crate) struct Scheduler {
    /// The names whose use may fail or never end.
    pub unsure: FxHashSet<String>,
    /// Every name of the translation.
    pub taken: FxHashSet<String>,
}

/// Whether a call of the library or an operator in it can fail.
pub(crate) fn has_partial_call(term: &Term) -> bool {
    let divisions = [
        "floor_div",
        "floor_mod",
        "big_floor_div",
        "big_floor_mod",
        "big_rem",
    ];
    if let Some([dividend, divisor]) = divisions.iter().find_map(|name| term.args_of(name))
        && divisor.is_nonzero()
    {
        return has_partial_call(dividend);
    }
    let is_partial = match &term.form {
        Form::Library(name) => helpers::can_fail(name),
        Form::Binary(BinaryOp::Div | BinaryOp::Rem) => !term.parts[1].is_nonzero(),
        _ => false,
    };
    is_partial || term.parts.iter().any(has_partial_call)
}

/// Whether computing a term always uses one of the names.
pub(crate) fn needs(term: &Term, names: &[String]) -> bool {
    sno_budget::checkpoint();
    let part = |position: usize| needs(&term.parts[position], names);
    match &term.form {
        Form::Name(name) => names.contains(name),
        Form::Lambda(_) | Form::Delay | Form::Equations => false,
        Form::Binary(BinaryOp::And | BinaryOp::Or) | Form::Each(_) => part(0),
        Form::If => part(0) || part(1) && part(2),
        Form::Case => part(0) || (1..term.parts.len()).all(part),
        Form::Bind(target) if term.parts[0].is_function() => {
            let function = &term.parts[0];
            let bodies = match function.form {
                Form::Equations => function.parts.iter().collect(),
                _ => vec![function],
            };
            let always_needs = bodies.iter().all(|it| needs(&it.parts[0], names));
            part(1) || always_needs && calls(&term.parts[1], &target.pattern)
        }
        _ => (0..term.parts.len()).any(part),
    }
}

fn calls(term: &Term, function: &str) -> bool {
    matches!(term.form, Form::Apply) && term.parts[0].is_name(function)
}

/// Whether the part at a position may be computed more than once.
fn repeats(term: &Term, position: usize) -> bool {
    match term.form {
        Form::Lambda(_) | Form::Equations => true,
        Form::Each(_) => position == 1,
        _ => false,
    }
}

/// Whether the part at a position can be a block of its own lines.
fn holds_block(term: &Term, position: usize) -> bool {
    match term.form {
        Form::If | Form::Case | Form::Each(_) => position > 0,
        Form::Arm(_) => position + 1 == term.parts.len(),
        Form::Bind(_) | Form::Then | Form::Delay => true,
        _ => false,
    }
}

/// The positions of the parts that mention a name, if at most one of them is computed, and once.
fn exclusive_users(term: &Term, names: &[String]) -> Option<Vec<usize>> {
    let is_user = |&position: &usize| term.parts[position].mentions_any(names);
    let users: Vec<usize> = (0..term.parts.len()).filter(is_user).collect();
    let are_branches = matches!(term.form, Form::If | Form::Case) && !users.contains(&0);
    let is_single = users.len() == 1 && !repeats(term, users[0]);
    if are_branches || is_single {
        return Some(users);
    }
    None
}

/// Whether a name has one use, which is computed at most once.
fn is_used_once(term: &Term, names: &[String]) -> bool {
    match exclusive_users(term, names).as_deref() {
        Some(&[only]) => is_used_once(&term.parts[only], names),
        _ => term.is_one_of(names),
    }
}

fn can_enter(part: &Term, target: &Target) -> bool {
    match part.form {
        // No line can stand between a pattern and its guard.
        Form::Arm(_) => part.parts.len() == 1 || !part.parts[0].mentions_any(&target.names),
        _ => !part.is_function(),
    }
}

impl Scheduler {
    /// Whether it gives a value whatever its names hold, as does any function in it.
    pub fn is_sure(&self, term: &Term) -> bool {
        let is_unsure = |part: &Term| match &part.form {
            Form::Name(name) => self.unsure.contains(name),
            Form::Case | Form::Equations => true,
            _ => false,
        };
        !term.any(&is_unsure) && !has_partial_call(term)
    }

    fn new_name(&mut self, base: &str) -> String {
        let mut name = format!("get_{base}");
        while !self.taken.insert(name.clone()) {
            name.push('_');
        }
        self.unsure.insert(name.clone());
        name
    }

    pub fn schedule(&mut self, mut term: Term) -> Result<Term, Obstacle> {
        let Form::Let(targets) = term.form else {
            let parts = term.parts.into_iter().map(|part| self.schedule(part));
            term.parts = parts.collect::<Result<_, _>>()?;
            return Ok(term);
        };
        for (own, target) in targets.iter().enumerate() {
            delay_unneeded(&target.pattern, own, &mut term.parts);
        }
        let mentioned_by = |value: &Term| {
            let is_mentioned = |&other: &usize| value.mentions_any(&targets[other].names);
            (0..targets.len()).filter(is_mentioned).collect()
        };
        let edges: Vec<Vec<usize>> = term.parts[..targets.len()]
            .iter()
            .map(mentioned_by)
            .collect();
        let mut parts: Vec<Option<Term>> = term.parts.into_iter().map(Some).collect();
        let mut definitions = Vec::new();
        for group in components(&edges) {
            let is_recursive = is_cycle(&group, &edges);
            if is_recursive {
                self.unsure
                    .extend(group.iter().map(|&index| targets[index].pattern.clone()));
            }
            let mut members = Vec::new();
            for index in group {
                let value = self.schedule(parts[index].take().unwrap_or_else(Term::unit))?;
                if !self.is_sure(&value) {
                    self.unsure.extend(targets[index].names.iter().cloned());
                }
                if is_recursive && !value.is_function() && !value.is_knot() {
                    return Err(Obstacle::NeedsItself(targets[index].pattern.clone()));
                }
                members.push((targets[index].clone(), value));
            }
            if is_recursive {
                members = self.untie(members)?;
            }
            definitions.append(&mut members);
        }
        let mut body = self.schedule(parts.pop().flatten().unwrap_or_else(Term::unit))?;
        for definition in definitions.into_iter().rev() {
            body = self.keep(definition, body);
            if body.size() > MAX_SIZE {
                return Err(Obstacle::TooLarge);
            }
        }
        Ok(body)
    }

    /// Orders definitions that need each other, so that each needs only itself and earlier ones.
    fn untie(&mut self, mut group: Vec<Definition>) -> Result<Vec<Definition>, Obstacle> {
        if group.len() > MAX_MUTUAL {
            return Err(Obstacle::TooManyMutual);
        }
        if group.is_empty() {
            return Ok(group);
        }
        // A stream or a table comes first, so that there is only one of it.
        group.sort_by_key(|(_, value)| !value.is_knot());
        let (target, mut value) = group.remove(0);
        let others = self.untie(group)?;
        let is_own_need = value.mentions_any(&target.names);
        let needs_later = others
            .iter()
            .any(|(other, _)| value.mentions_any(&other.names));
        let is_table = value.args_of("tied").is_some();
        let bodies = match &value.form {
            _ if !is_own_need && !needs_later => Vec::new(),
            Form::Equations => value.parts.iter_mut().collect(),
            Form::Lambda(_) => vec![&mut value],
            _ => {
                if !is_table {
                    value.parts[0] = Term::library("stream_fix");
                }
                value.parts[1].form = Form::Lambda(vec![target.pattern.clone()]);
                vec![&mut value.parts[1]]
            }
        };
        for lambda in bodies {
            let mut body = lambda.parts.remove(0);
            for other in others.iter().rev() {
                if body.mentions_any(&other.0.names) {
                    body = self.place(other.clone(), body);
                }
            }
            if is_table {
                body.substitute(
                    &target.pattern,
                    &Term::name(&target.pattern).apply(vec![Term::unit()]),
                );
            }
            lambda.parts.push(body);
        }
        let mut ordered = vec![(target, value)];
        ordered.extend(others);
        Ok(ordered)
    }

    /// Like `place`, but a binding that nothing uses stays in the text, where it is never computed.
    fn keep(&mut self, (target, value): Definition, body: Term) -> Term {
        if body.mentions_any(&target.names) {
            return self.place((target, value), body);
        }
        if value.is_function() || value.is_cheap() && self.is_sure(&value) {
            return Term::bind(target, value, body);
        }
        let name = self.new_name(&target.names.join("_"));
        Term::bind(
            Target::name(&name),
            Term::lambda(vec!["()".to_owned()], value),
            body,
        )
    }

    fn place(&mut self, (target, value): Definition, body: Term) -> Term {
        let names = &target.names;
        if target.is_name() && body.is_one_of(names) && !value.is_function() {
            return value;
        }
        let users = exclusive_users(&body, names);
        if value.is_function() {
            // Beside its only caller, it takes the values that it needs along.
            return match users.as_deref() {
                Some(&[only]) if only > 0 && matches!(body.form, Form::If) => {
                    self.enter(&[only], &(target, value), body)
                }
                _ => Term::bind(target, value, body),
            };
        }
        let is_sure = self.is_sure(&value);
        if is_sure && value.is_cheap() || needs(&body, names) {
            return Term::bind(target, value, body);
        }
        let users = match users {
            Some(users)
                if users
                    .iter()
                    .all(|&user| can_enter(&body.parts[user], &target)) =>
            {
                users
            }
            _ if is_sure => return Term::bind(target, value, body),
            _ => return self.defer(target, value, body),
        };
        if users.len() > 1 && value.size() > MAX_COPIED {
            let name = self.new_name(&target.names.join("_"));
            let call = Term::name(&name).apply(vec![Term::unit()]);
            let body = self.enter(&users, &(target, call), body);
            return Term::bind(
                Target::name(&name),
                Term::lambda(vec!["()".to_owned()], value),
                body,
            );
        }
        self.enter(&users, &(target, value), body)
    }

    fn enter(&mut self, users: &[usize], definition: &Definition, mut body: Term) -> Term {
        let (target, value) = definition;
        for &user in users {
            let is_operand = !holds_block(&body, user);
            let mut part = &mut body.parts[user];
            if matches!(part.form, Form::Arm(_)) {
                let last = part.parts.len() - 1;
                part = &mut part.parts[last];
            }
            if is_operand && target.is_name() && is_used_once(part, &target.names) {
                part.substitute(&target.pattern, value);
            } else {
                let inner = std::mem::replace(part, Term::unit());
                *part = self.place(definition.clone(), inner);
            }
        }
        body
    }

    /// Computes a value at its first use.
    fn defer(&mut self, target: Target, value: Term, mut body: Term) -> Term {
        let getter = self.new_name(&target.names.join("_"));
        let whole = Term::name(&getter).apply(vec![Term::unit()]);
        for name in &target.names {
            let mut own = whole.clone();
            if !target.is_name() {
                own = Term::lambda(vec![target.pattern.clone()], Term::literal(name))
                    .apply(vec![own]);
            }
            body.substitute(name, &own);
        }
        Term::bind(
            Target::name(&getter),
            Term::call("lazily", vec![Term::delay(value)]),
            body,
        )
    }
}
