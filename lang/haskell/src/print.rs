//! Writes terms as text.

use rustc_hash::FxHashSet;
use sno_habits::{ATOM, Code, OPEN};

use crate::term::{Form, Term};

pub(crate) struct Printer<'a> {
    /// The names that the translation binds. Where one is the library's too, that is qualified.
    pub bound: &'a FxHashSet<String>,
}

fn atoms(patterns: &[String]) -> Vec<Code> {
    patterns.iter().map(Code::atom).collect()
}

fn is_empty_list(term: &Term) -> bool {
    matches!(term.form, Form::List) && term.parts.is_empty()
}

impl Printer<'_> {
    /// The lines that define a name, or that take a value apart.
    pub fn definition(&self, pattern: &str, value: &Term) -> String {
        match &value.form {
            Form::Equations => {
                let equations = value.parts.iter().map(|it| self.definition(pattern, it));
                equations.collect::<Vec<_>>().join("\n")
            }
            Form::Lambda(params) => {
                let lead = format!("{pattern} {} =", params.join(" "));
                self.code(&value.parts[0]).after(&lead)
            }
            _ => self.code(value).after(&format!("{pattern} =")),
        }
    }

    /// Where a block cannot stand, a binding of a value becomes the call of a lambda.
    fn operand(&self, term: &Term) -> Code {
        match (&term.form, term.parts.as_slice()) {
            (Form::Bind(target), [value, body]) if !value.is_function() => {
                let function = Code::lambda(vec![Code::atom(&target.pattern)], self.code(body));
                Code::apply(&function, &[self.operand(value)])
            }
            _ => self.code(term),
        }
    }

    fn operands(&self, terms: &[Term]) -> Vec<Code> {
        terms.iter().map(|term| self.operand(term)).collect()
    }

    fn code(&self, term: &Term) -> Code {
        sno_budget::checkpoint();
        let parts = term.parts.as_slice();
        match &term.form {
            Form::Library(name) if self.bound.contains(name) => {
                Code::atom(format!("Prelude.{name}"))
            }
            Form::Name(text) | Form::Library(text) | Form::Literal(text) => Code::atom(text),
            Form::Apply => Code::apply(&self.operand(&parts[0]), &self.operands(&parts[1..])),
            Form::Binary(op) => {
                Code::binary(*op, &self.operand(&parts[0]), &self.operand(&parts[1]))
            }
            Form::Negate => Code::negate(&self.operand(&parts[0])),
            Form::If => Code::conditional(
                self.operand(&parts[0]),
                self.code(&parts[1]),
                self.code(&parts[2]),
            ),
            Form::Lambda(params) => Code::lambda(atoms(params), self.code(&parts[0])),
            Form::Delay => Code::lambda(vec![Code::atom("_")], self.code(&parts[0])),
            Form::Case => {
                let arms: Vec<(Code, Code)> = parts[1..].iter().map(|arm| self.arm(arm)).collect();
                Code::case(&self.operand(&parts[0]), &arms)
            }
            Form::Bind(target) => {
                let line = self.definition(&target.pattern, &parts[0]);
                Code::block(vec![line], self.code(&parts[1]))
            }
            Form::Then => Code::block(vec![self.code(&parts[0]).text], self.code(&parts[1])),
            Form::List => Code::list(&self.operands(parts), false),
            Form::Tuple => Code::tuple(self.operands(parts)),
            Form::Range => Code::atom(format!(
                "[{}..{}]",
                self.closed(&parts[0]),
                self.closed(&parts[1])
            )),
            Form::Each(_) => self.comprehension(term),
            // Their parents write these, and no `Let` is left once bindings are placed.
            Form::Equations | Form::Arm(_) | Form::Let(_) => Code::atom("_"),
        }
    }

    /// The text where a comma, a bar or an arrow follows.
    fn closed(&self, term: &Term) -> String {
        self.operand(term).at(OPEN + 1)
    }

    fn arm(&self, arm: &Term) -> (Code, Code) {
        match (&arm.form, arm.parts.as_slice()) {
            (Form::Arm(pattern), [guard, result]) => {
                let head = format!("{pattern} when {}", self.closed(guard));
                (Code::atom(head), self.code(result))
            }
            (Form::Arm(pattern), [result]) => (Code::atom(pattern), self.code(result)),
            _ => (Code::atom("_"), self.code(arm)),
        }
    }

    fn comprehension(&self, mut term: &Term) -> Code {
        let mut steps = Vec::new();
        let element = loop {
            match (&term.form, term.parts.as_slice()) {
                (Form::Each(pattern), [source, _]) => {
                    steps.push(format!("{pattern} <- {}", self.closed(source)));
                }
                (Form::If, [test, _, otherwise]) if is_empty_list(otherwise) => {
                    steps.push(self.closed(test))
                }
                (Form::Bind(target), [value, _]) if !value.is_function() => {
                    steps.push(format!(
                        "{} <- [{}]",
                        target.pattern,
                        self.operand(value).at(ATOM)
                    ));
                }
                (Form::List, [element]) => break self.closed(element),
                _ => {
                    steps.push(format!("element <- {}", self.closed(term)));
                    break "element".to_owned();
                }
            }
            term = &term.parts[1];
        };
        Code::atom(format!("[{element} | {}]", steps.join(", ")))
    }
}
