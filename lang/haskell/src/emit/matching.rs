//! Equations, arms, guards and patterns.

use sno_syntax::ast::BinaryOp;

use super::Emitter;
use super::call::Arg;
use super::expression::quoted;
use crate::ast::{
    Binding, Clause, Expr, Literal, Pattern, PatternKind, Qualifier, split_qualifier,
};
use crate::refusal::{Refusal, Refused};
use crate::term::{Form, Target, Term};

/// What a pattern asks that one of Synoema's cannot.
pub(super) enum Step {
    Test(Term),
    Match(String, Term),
}

/// A clause, whose body mentions `next` where it goes on with the following one.
struct Written {
    patterns: Vec<String>,
    always_matches: bool,
    body: Term,
    next: String,
}

impl Written {
    fn falls_through(&self) -> bool {
        self.body.mentions(&self.next)
    }

    fn pattern(&self) -> String {
        tuple_pattern(&self.patterns)
    }

    /// Arms with `when`, if the body is no more than a chain of tests.
    fn as_arms(&self) -> Option<Vec<Term>> {
        let (mut arms, mut body, pattern) = (Vec::new(), &self.body, self.pattern());
        if !self.falls_through() {
            return Some(vec![Term::arm(&pattern, vec![body.clone()])]);
        }
        while !body.is_name(&self.next) {
            let (Form::If, [test, yes, no]) = (&body.form, body.parts.as_slice()) else {
                return None;
            };
            if yes.mentions(&self.next) {
                return None;
            }
            arms.push(Term::arm(&pattern, vec![test.clone(), yes.clone()]));
            body = no;
        }
        Some(arms)
    }
}

fn tuple_pattern(parts: &[String]) -> String {
    match parts {
        [only] => only.clone(),
        _ => format!("({})", parts.join(", ")),
    }
}

pub(super) fn after_steps(steps: Vec<Step>, mut body: Term, otherwise: &Term) -> Term {
    for step in steps.into_iter().rev() {
        body = match step {
            Step::Test(test) => Term::new(Form::If, vec![test, body, otherwise.clone()]),
            Step::Match(pattern, value) => {
                let others = Term::arm("_", vec![otherwise.clone()]);
                Term::case(value, vec![Term::arm(&pattern, vec![body]), others])
            }
        };
    }
    body
}

/// Tries each clause on a subject, which must be cheap if one falls through.
fn first_match(subject: &Term, clauses: Vec<Written>) -> Term {
    let (mut arms, mut definitions) = (Vec::new(), Vec::new());
    for clause in clauses.into_iter().rev() {
        if let Some(own) = clause.as_arms() {
            arms.splice(0..0, own);
            continue;
        }
        let later = Term::case(subject.clone(), std::mem::take(&mut arms));
        definitions.push((Target::name(&clause.next), later));
        arms.push(Term::arm(&clause.pattern(), vec![clause.body]));
        if !clause.always_matches {
            arms.push(Term::arm("_", vec![Term::name(&clause.next)]));
        }
    }
    Term::lazy_let(definitions, Term::case(subject.clone(), arms))
}

fn always_holds(guard: &[Qualifier]) -> bool {
    guard.iter().all(|qualifier| {
        matches!(qualifier, Qualifier::Test(test) if matches!(test.as_name(), Some("otherwise" | "True")))
    })
}

impl<'a> Emitter<'a, '_> {
    /// The value of a binding, given `further` parameters than it was written with.
    pub(super) fn function(&mut self, clauses: &'a [Clause], further: &[String]) -> Refused<Term> {
        let mut written = self.clauses(clauses, further)?;
        if clauses[0].patterns.is_empty() {
            return Ok(Term::lambda(further.to_vec(), written.remove(0).body));
        }
        let first_open = written.iter().position(Written::falls_through);
        let open = written.split_off(first_open.unwrap_or(written.len()));
        let is_plain = open.is_empty() && written.len() == 1 && written[0].always_matches;
        let mut equations: Vec<Term> = written
            .into_iter()
            .map(|it| Term::lambda(it.patterns, it.body))
            .collect();
        if !open.is_empty() {
            equations.push(self.lambda_over(open)?);
        }
        if is_plain {
            return Ok(equations.remove(0));
        }
        Ok(Term::new(Form::Equations, equations))
    }

    pub(super) fn lambda(&mut self, clauses: &'a [Clause]) -> Refused<Term> {
        let mut written = self.clauses(clauses, &[])?;
        if written.len() == 1 && written[0].always_matches {
            let only = written.remove(0);
            return Ok(Term::lambda(only.patterns, only.body));
        }
        self.lambda_over(written)
    }

    fn lambda_over(&mut self, clauses: Vec<Written>) -> Refused<Term> {
        if clauses[0].patterns.len() > sno_syntax::MAX_TUPLE {
            return Err(Refusal::too_complex(self.site));
        }
        let params: Vec<String> = clauses[0]
            .patterns
            .iter()
            .map(|_| self.names.unique("arg"))
            .collect();
        let subject = Term::tuple(params.iter().map(|param| Term::name(param)).collect());
        Ok(Term::lambda(params, first_match(&subject, clauses)))
    }

    pub(super) fn case(&mut self, subject: Term, clauses: &'a [Clause]) -> Refused<Term> {
        let mut written = self.clauses(clauses, &[])?;
        if written[0].patterns == ["_"] && !written[0].falls_through() {
            return Ok(written.remove(0).body);
        }
        if subject.is_cheap() || written.iter().all(|clause| clause.as_arms().is_some()) {
            return Ok(first_match(&subject, written));
        }
        let name = self.names.unique("subject");
        let body = first_match(&Term::name(&name), written);
        Ok(Term::bind(Target::name(&name), subject, body))
    }

    fn clauses(&mut self, clauses: &'a [Clause], further: &[String]) -> Refused<Vec<Written>> {
        let mut written = Vec::new();
        for (position, clause) in clauses.iter().enumerate() {
            let (mut next, mut otherwise) =
                (String::new(), Term::failure("no equation or guard matches"));
            if position + 1 < clauses.len() {
                next = self.names.unique("later");
                otherwise = Term::name(&next);
            }
            let (outer, mut steps) = (self.scope.len(), Vec::new());
            let patterns = self.patterns(&clause.patterns, &mut steps)?;
            let body = self.with_bindings(&clause.wheres, &mut |this| {
                this.results(&clause.results, further, &otherwise)
            })?;
            self.scope.truncate(outer);
            written.push(Written {
                patterns,
                always_matches: clause.patterns.iter().all(Pattern::always_matches),
                body: after_steps(steps, body, &otherwise),
                next,
            });
        }
        Ok(written)
    }

    fn results(
        &mut self,
        results: &'a [(Vec<Qualifier>, Expr)],
        further: &[String],
        otherwise: &Term,
    ) -> Refused<Term> {
        let Some(((guard, result), rest)) = results.split_first() else {
            return Ok(otherwise.clone());
        };
        let mut write_result = |this: &mut Self| {
            this.call(
                result,
                further
                    .iter()
                    .map(|name| Arg::Term(Term::name(name)))
                    .collect(),
            )
        };
        if always_holds(guard) {
            return write_result(self);
        }
        let mut tests = Vec::new();
        for qualifier in guard {
            if let Qualifier::Test(test) = qualifier {
                tests.push(test);
            }
        }
        if tests.len() < guard.len() {
            let next = self.names.unique("later");
            let body = self.guarded(guard, &mut write_result, &Term::name(&next))?;
            let later = self.results(rest, further, otherwise)?;
            if !body.mentions(&next) {
                return Ok(body);
            }
            return Ok(Term::lazy_let(vec![(Target::name(&next), later)], body));
        }
        let mut test = self.expr(tests[0])?;
        for further_test in &tests[1..] {
            test = Term::binary(BinaryOp::And, test, self.expr(further_test)?);
        }
        let parts = vec![
            test,
            write_result(self)?,
            self.results(rest, further, otherwise)?,
        ];
        Ok(Term::new(Form::If, parts))
    }

    fn guarded(
        &mut self,
        guard: &'a [Qualifier],
        result: &mut dyn FnMut(&mut Self) -> Refused<Term>,
        otherwise: &Term,
    ) -> Refused<Term> {
        let Some((first, rest)) = guard.split_first() else {
            return result(self);
        };
        let (outer, mut steps) = (self.scope.len(), Vec::new());
        match first {
            Qualifier::Let(bindings) => {
                return self
                    .with_bindings(bindings, &mut |this| this.guarded(rest, result, otherwise));
            }
            Qualifier::Test(test) => steps.push(Step::Test(self.expr(test)?)),
            Qualifier::Bind(pattern, value) => {
                let value = self.expr(value)?;
                let pattern = self.pattern(pattern, &mut steps)?;
                steps.insert(0, Step::Match(pattern, value));
            }
        }
        let body = self.guarded(rest, result, otherwise)?;
        self.scope.truncate(outer);
        Ok(after_steps(steps, body, otherwise))
    }

    fn local_name(&self, written: &str) -> String {
        let local = self.scope.iter().rfind(|local| local.written == written);
        local.map(|local| local.name.clone()).unwrap_or_default()
    }

    /// The text of a pattern that always matches, whose names are in scope already.
    fn bound_pattern(&self, pattern: &Pattern) -> String {
        match &pattern.kind {
            PatternKind::Name(written) => self.local_name(written),
            PatternKind::Tuple(parts) => {
                let parts: Vec<String> =
                    parts.iter().map(|part| self.bound_pattern(part)).collect();
                tuple_pattern(&parts)
            }
            _ => "_".to_owned(),
        }
    }

    pub(super) fn pattern_binding(&mut self, binding: &'a Binding) -> Refused<(Target, Term)> {
        let written = binding.target.names();
        let names: Vec<String> = written.iter().map(|it| self.local_name(it)).collect();
        let value = self.function(&binding.clauses, &[])?;
        if binding.target.always_matches() {
            let pattern = self.bound_pattern(&binding.target);
            return Ok((Target { pattern, names }, value));
        }
        let (outer, mut steps) = (self.scope.len(), Vec::new());
        let pattern = self.pattern(&binding.target, &mut steps)?;
        let parts = written
            .iter()
            .map(|it| Term::name(&self.local_name(it)))
            .collect();
        self.scope.truncate(outer);
        steps.insert(0, Step::Match(pattern, value));
        let value = after_steps(
            steps,
            Term::tuple(parts),
            &Term::failure("a pattern does not match"),
        );
        let pattern = tuple_pattern(&names);
        Ok((Target { pattern, names }, value))
    }

    fn patterns(&mut self, patterns: &'a [Pattern], steps: &mut Vec<Step>) -> Refused<Vec<String>> {
        patterns
            .iter()
            .map(|pattern| self.pattern(pattern, steps))
            .collect()
    }

    /// Its text as an atom. Its names come into scope.
    pub(super) fn pattern(
        &mut self,
        pattern: &'a Pattern,
        steps: &mut Vec<Step>,
    ) -> Refused<String> {
        let ty = self.type_of(pattern.id);
        let first_step = steps.len();
        Ok(match &pattern.kind {
            PatternKind::Wildcard => "_".to_owned(),
            PatternKind::Name(written) => self.bind_local(written, None),
            PatternKind::As(written, inner) => {
                let name = self.bind_local(written, None);
                let inner = self.pattern(inner, steps)?;
                steps.insert(first_step, Step::Match(inner, Term::name(&name)));
                name
            }
            PatternKind::Tuple(parts) => tuple_pattern(&self.patterns(parts, steps)?),
            PatternKind::Constructor(_, parts) if self.is_stream(ty) => {
                let parts = self.patterns(parts, steps)?;
                self.stepped(
                    format!("(Just {})", tuple_pattern(&parts)),
                    first_step,
                    steps,
                )
            }
            PatternKind::List(elements) if self.is_stream(ty) => {
                let elements = self.patterns(elements, steps)?;
                let mut rest = self.stepped("Nothing".to_owned(), first_step, steps);
                for element in elements.iter().rev() {
                    rest = self.stepped(format!("(Just ({element}, {rest}))"), first_step, steps);
                }
                rest
            }
            PatternKind::Literal(_) if self.is_stream(ty) => {
                return Err(Refusal::endless(
                    self.site,
                    "this matches an endless one against text",
                ));
            }
            PatternKind::List(_) if self.is_string(ty) => quoted("", '"'),
            PatternKind::Literal(Literal::Text(text)) if self.is_string(ty) => quoted(text, '"'),
            PatternKind::List(elements) => {
                format!("[{}]", self.patterns(elements, steps)?.join(" "))
            }
            PatternKind::Constructor(name, parts) => {
                let (name, parts) = (constructor_name(name), self.patterns(parts, steps)?);
                match name {
                    ":" => format!("({})", parts.join(":")),
                    _ if parts.is_empty() => name.to_owned(),
                    _ => format!("({name} {})", parts.join(" ")),
                }
            }
            PatternKind::Literal(Literal::Text(text)) => {
                let elements: Vec<String> =
                    text.chars().map(|c| quoted(&c.to_string(), '\'')).collect();
                format!("[{}]", elements.join(" "))
            }
            PatternKind::Literal(literal) => {
                let value = self.literal(literal, ty)?;
                if let Form::Literal(text) = &value.form {
                    return Ok(text.clone());
                }
                let name = self.names.unique("number");
                steps.push(Step::Test(Term::binary(
                    BinaryOp::Eq,
                    Term::name(&name),
                    value,
                )));
                name
            }
        })
    }

    /// Names a stream whose first step must match a pattern.
    fn stepped(&mut self, pattern: String, position: usize, steps: &mut Vec<Step>) -> String {
        let name = self.names.unique("stream");
        let step = Term::call("stream_step", vec![Term::name(&name)]);
        steps.insert(position, Step::Match(pattern, step));
        name
    }
}

pub(super) fn constructor_name(name: &str) -> &str {
    match split_qualifier(name).1 {
        "True" => "true",
        "False" => "false",
        plain => plain,
    }
}
