//! The Synoema that a translation is made of. No name in it hides another, so a binding can be
//! moved to wherever it is needed.

use sno_syntax::ast::BinaryOp;

/// The left side of a binding.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    pub pattern: String,
    pub names: Vec<String>,
}

impl Target {
    pub fn name(name: &str) -> Target {
        Target {
            pattern: name.to_owned(),
            names: vec![name.to_owned()],
        }
    }

    pub fn is_name(&self) -> bool {
        self.names == [self.pattern.as_str()]
    }
}

/// Each comment lists the parts.
#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// One that the translation binds.
    Name(String),
    /// A function of the library, a helper or a constructor.
    Library(String),
    Literal(String),
    /// The function and its arguments.
    Apply,
    Binary(BinaryOp),
    Negate,
    If,
    /// The body, under these patterns.
    Lambda(Vec<String>),
    /// The body of a lambda that is called at most once.
    Delay,
    /// A `Lambda` for each equation. Only here can its patterns fail.
    Equations,
    /// The subject and the arms.
    Case,
    /// A guard if it has one, and the result.
    Arm(String),
    /// A value for each target, and the body. As in Haskell, they are lazy and in no order.
    Let(Vec<Target>),
    /// The value and the body. As in Synoema, it is strict.
    Bind(Target),
    /// An action, and what comes after it.
    Then,
    List,
    Tuple,
    Range,
    /// A list, and the list that each of its elements stands for.
    Each(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub form: Form,
    pub parts: Vec<Term>,
}

impl Term {
    pub fn new(form: Form, parts: Vec<Term>) -> Term {
        Term { form, parts }
    }

    pub fn name(name: &str) -> Term {
        Term::new(Form::Name(name.to_owned()), Vec::new())
    }

    pub fn library(name: &str) -> Term {
        Term::new(Form::Library(name.to_owned()), Vec::new())
    }

    pub fn literal(text: impl Into<String>) -> Term {
        Term::new(Form::Literal(text.into()), Vec::new())
    }

    pub fn unit() -> Term {
        Term::literal("()")
    }

    pub fn list(elements: Vec<Term>) -> Term {
        Term::new(Form::List, elements)
    }

    pub fn tuple(mut parts: Vec<Term>) -> Term {
        match parts.len() {
            0 => Term::unit(),
            1 => parts.remove(0),
            _ => Term::new(Form::Tuple, parts),
        }
    }

    pub fn binary(op: BinaryOp, left: Term, right: Term) -> Term {
        Term::new(Form::Binary(op), vec![left, right])
    }

    pub fn lambda(params: Vec<String>, body: Term) -> Term {
        if params.is_empty() {
            return body;
        }
        Term::new(Form::Lambda(params), vec![body])
    }

    pub fn delay(body: Term) -> Term {
        Term::new(Form::Delay, vec![body])
    }

    pub fn arm(pattern: &str, parts: Vec<Term>) -> Term {
        Term::new(Form::Arm(pattern.to_owned()), parts)
    }

    pub fn case(subject: Term, mut arms: Vec<Term>) -> Term {
        arms.insert(0, subject);
        Term::new(Form::Case, arms)
    }

    pub fn bind(target: Target, value: Term, body: Term) -> Term {
        Term::new(Form::Bind(target), vec![value, body])
    }

    pub fn lazy_let(definitions: Vec<(Target, Term)>, body: Term) -> Term {
        if definitions.is_empty() {
            return body;
        }
        let (targets, mut parts): (Vec<Target>, Vec<Term>) = definitions.into_iter().unzip();
        parts.push(body);
        Term::new(Form::Let(targets), parts)
    }

    pub fn failure(reason: &str) -> Term {
        Term::call("error", vec![Term::literal(format!("\"{reason}\""))])
    }

    pub fn apply(mut self, mut args: Vec<Term>) -> Term {
        if args.is_empty() {
            return self;
        }
        if !matches!(self.form, Form::Apply) {
            self = Term::new(Form::Apply, vec![self]);
        }
        self.parts.append(&mut args);
        crate::simplify::call(self)
    }

    pub fn call(function: &str, args: Vec<Term>) -> Term {
        Term::library(function).apply(args)
    }

    pub fn is_library(&self, name: &str) -> bool {
        matches!(&self.form, Form::Library(own) if own == name)
    }

    pub fn is_unit(&self) -> bool {
        matches!(&self.form, Form::Literal(text) if text == "()")
    }

    /// It may use its own name, since it reads that only later.
    pub fn is_knot(&self) -> bool {
        self.args_of("stream_shared")
            .or(self.args_of("tied"))
            .is_some()
    }

    pub fn is_name(&self, name: &str) -> bool {
        matches!(&self.form, Form::Name(own) if own == name)
    }

    /// Its arguments, if it is a call of this function of the library.
    pub fn args_of(&self, function: &str) -> Option<&[Term]> {
        match (&self.form, self.parts.split_first()) {
            (Form::Apply, Some((own, args))) if own.is_library(function) => Some(args),
            _ => None,
        }
    }

    pub fn is_function(&self) -> bool {
        matches!(self.form, Form::Lambda(_) | Form::Equations)
    }

    pub fn any(&self, test: &dyn Fn(&Term) -> bool) -> bool {
        sno_budget::checkpoint();
        test(self) || self.parts.iter().any(|part| part.any(test))
    }

    pub fn count(&self, test: &dyn Fn(&Term) -> bool) -> usize {
        sno_budget::checkpoint();
        let inner: usize = self.parts.iter().map(|part| part.count(test)).sum();
        inner + usize::from(test(self))
    }

    pub fn size(&self) -> usize {
        self.count(&|_| true)
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.any(&|term| term.is_name(name))
    }

    pub fn is_one_of(&self, names: &[String]) -> bool {
        matches!(&self.form, Form::Name(own) if names.contains(own))
    }

    pub fn mentions_any(&self, names: &[String]) -> bool {
        self.any(&|term| term.is_one_of(names))
    }

    /// Made of literals and constructors alone.
    pub fn is_constant(&self) -> bool {
        let is_plain = match &self.form {
            Form::Library(name) => {
                name.starts_with(char::is_uppercase) || ["big", "chars"].contains(&name.as_str())
            }
            Form::Literal(_) | Form::Negate | Form::Apply | Form::List | Form::Tuple => true,
            _ => false,
        };
        is_plain && self.parts.iter().all(Term::is_constant)
    }

    /// A number that is written out, and that can be divided by.
    pub fn is_nonzero(&self) -> bool {
        let is_zero =
            |it: &Term| matches!(&it.form, Form::Literal(text) if text.parse() == Ok(0.0));
        self.is_constant() && !self.any(&is_zero)
    }

    /// It cannot fail, and is as quick to compute again as to keep.
    pub fn is_cheap(&self) -> bool {
        use BinaryOp::{Add, Mul, Sub};
        match self.form {
            Form::Name(_) | Form::Library(_) | Form::Lambda(_) => true,
            Form::Binary(Add | Sub | Mul) | Form::Negate | Form::Tuple => {
                self.parts.iter().all(Term::is_cheap)
            }
            _ => self.is_constant(),
        }
    }

    pub fn substitute(&mut self, name: &str, value: &Term) {
        sno_budget::checkpoint();
        if self.is_name(name) {
            *self = value.clone();
            return;
        }
        for part in &mut self.parts {
            part.substitute(name, value);
        }
    }
}
