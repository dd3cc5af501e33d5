//! Lays a tree of code out as text.

use rustc_hash::FxHashMap;
use sno_habits::{ATOM, BLOCK, Code as Text, NEGATION, OPEN};

use super::names::Uses;
use crate::ast::Var;
use crate::code::{Code, InstanceId, Line, Node, Op, Piece};

pub(super) struct Layout<'a> {
    pub uses: &'a Uses,
    pub variables: &'a FxHashMap<Var, String>,
    pub constants: &'a FxHashMap<Var, String>,
    pub function: &'a dyn Fn(InstanceId) -> String,
    pub library: &'a dyn Fn(&str) -> String,
}

fn escaped(text: &str, quote: char) -> String {
    let mut result = String::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\n' => result += "\\n",
            '\r' => result += "\\r",
            '\t' => result += "\\t",
            '\\' => result += "\\\\",
            '$' if quote == '"' && chars.peek() == Some(&'{') => result += "\\$",
            _ if c == quote => result.extend(['\\', c]),
            _ if c.is_control() => result.extend(c.escape_unicode()),
            _ => result.push(c),
        }
    }
    result
}

fn number(digits: String) -> Text {
    let level = if digits.starts_with('-') {
        NEGATION
    } else {
        ATOM
    };
    Text::new(digits, level)
}

/// Whether its text needs lines that brackets would join.
fn has_block(code: &Code) -> bool {
    match code.node() {
        Node::Block(..) => true,
        Node::If(_, yes, no) => [yes, no]
            .iter()
            .any(|it| has_block(it) || matches!(it.node(), Node::Case(..))),
        _ => false,
    }
}

impl Layout<'_> {
    pub fn variable(&self, var: Var) -> &str {
        self.constants
            .get(&var)
            .or(self.variables.get(&var))
            .map_or("_", String::as_str)
    }

    /// Code that has its own lines: a body, a branch of one, or the value of a binding.
    pub fn body(&self, code: &Code) -> Text {
        match code.node() {
            Node::Block(lines, value) => Text::block(
                lines.iter().map(|it| self.line(it)).collect(),
                self.body(value),
            ),
            Node::If(test, yes, no) => {
                Text::conditional(self.operand(test), self.body(yes), self.body(no))
            }
            _ => self.operand(code),
        }
    }

    fn line(&self, line: &Line) -> String {
        match line {
            Line::Comment(text) => comment(text),
            Line::Bind(pattern, value) => {
                let pattern = match pattern.node() {
                    Node::Local(var) => self.variable(*var).to_owned(),
                    _ => self.pattern(pattern).at(ATOM),
                };
                self.body(value).after(&format!("{pattern} ="))
            }
            Line::Function(name, params, body) => {
                let params: Vec<String> =
                    params.iter().map(|it| self.pattern(it).at(ATOM)).collect();
                self.body(body)
                    .after(&format!("{} {} =", self.variable(*name), params.join(" ")))
            }
            // The bindings of a block must not reach the lines after it.
            Line::Run(effect) if matches!(effect.node(), Node::Block(..)) => {
                self.body(effect).after("_ =")
            }
            Line::Run(effect) => self.body(effect).text,
        }
    }

    fn pattern(&self, pattern: &Code) -> Text {
        match pattern.node() {
            Node::Local(var) if self.uses.is_unread(*var) => Text::atom("_"),
            Node::Tuple(parts) => Text::tuple(parts.iter().map(|it| self.pattern(it)).collect()),
            Node::Binary(op, head, rest) => {
                Text::binary(*op, &self.pattern(head), &self.pattern(rest))
            }
            Node::Apply(constructor, parts) => {
                let parts: Vec<Text> = parts.iter().map(|it| self.pattern(it)).collect();
                Text::apply(&self.operand(constructor), &parts)
            }
            _ => self.operand(pattern),
        }
    }

    fn operands(&self, codes: &[Code]) -> Vec<Text> {
        codes.iter().map(|code| self.operand(code)).collect()
    }

    fn operand(&self, code: &Code) -> Text {
        sno_budget::checkpoint();
        match code.node() {
            Node::Unit => Text::atom("()"),
            Node::Wildcard => Text::atom("_"),
            Node::Bool(value) => Text::atom(value.to_string()),
            Node::Int(value) => number(value.to_string()),
            Node::Float(value) => number(format!("{value:?}")),
            Node::Char(value) => Text::atom(format!("'{}'", escaped(&value.to_string(), '\''))),
            Node::Text(pieces) => self.text(pieces),
            Node::Library(name) => Text::atom((self.library)(name)),
            Node::Local(var) => Text::atom(self.variable(*var)),
            Node::Instance(id) => Text::atom((self.function)(*id)),
            Node::Apply(function, args) => {
                Text::apply(&self.operand(function), &self.operands(args))
            }
            Node::Negate(operand) => Text::negate(&self.operand(operand)),
            Node::Binary(op, left, right) => self.binary(*op, left, right),
            Node::If(test, yes, no) if !has_block(code) => {
                let [test, yes, no] = [test, yes, no].map(|it| self.operand(it));
                Text::new(
                    format!(
                        "? {} -> {} : {}",
                        test.at(OPEN + 1),
                        yes.at(OPEN + 1),
                        no.text
                    ),
                    OPEN,
                )
            }
            Node::Block(lines, value)
                if matches!(&lines[..], [Line::Bind(..)]) && !has_block(value) =>
            {
                let [Line::Bind(pattern, bound)] = &lines[..] else {
                    return Text::atom("()");
                };
                Text::apply(
                    &Text::lambda(vec![self.pattern(pattern)], self.operand(value)),
                    &[self.operand(bound)],
                )
            }
            Node::If(..) | Node::Block(..) => {
                let block = Text::new(self.body(code).text, BLOCK);
                Text::apply(
                    &Text::lambda(vec![Text::atom("_")], block),
                    &[Text::atom("()")],
                )
            }
            Node::Lambda(params, body) => {
                let body = if has_block(body) {
                    Text::new(self.body(body).text, BLOCK)
                } else {
                    self.operand(body)
                };
                Text::lambda(params.iter().map(|it| self.pattern(it)).collect(), body)
            }
            Node::Case(subject, arms) => {
                let arms: Vec<_> = arms
                    .iter()
                    .map(|arm| (self.pattern(&arm.0), self.body(&arm.1)))
                    .collect();
                Text::case(&self.operand(subject), &arms)
            }
            Node::List(items) => Text::list(&self.operands(items), false),
            Node::Range(first, last) => Text::atom(format!(
                "[{}..{}]",
                self.operand(first).at(OPEN + 1),
                self.operand(last).at(OPEN + 1)
            )),
            Node::Comprehension(element, clauses) => {
                let clause = |(pattern, source): &(Option<Code>, Code)| {
                    let source = self.operand(source).at(OPEN + 1);
                    pattern.as_ref().map_or(source.clone(), |it| {
                        format!("{} <- {source}", self.pattern(it).at(ATOM))
                    })
                };
                let clauses: Vec<String> = clauses.iter().map(clause).collect();
                Text::atom(format!(
                    "[{} | {}]",
                    self.operand(element).at(OPEN + 1),
                    clauses.join(", ")
                ))
            }
            Node::Tuple(parts) => Text::tuple(
                self.operands(parts)
                    .iter()
                    .map(|it| Text::atom(it.at(OPEN + 1)))
                    .collect(),
            ),
            Node::Record(base, fields) => {
                let base = base
                    .iter()
                    .map(|base| format!("...{}", self.operand(base).at(ATOM)));
                let fields = fields
                    .iter()
                    .map(|(name, value)| format!("{name} = {}", self.operand(value).at(OPEN + 1)));
                Text::atom(format!(
                    "{{{}}}",
                    base.chain(fields).collect::<Vec<_>>().join(", ")
                ))
            }
            Node::Field(record, name) => {
                Text::atom(format!("{}.{name}", self.operand(record).at(ATOM)))
            }
        }
    }

    fn binary(&self, op: Op, left: &Code, right: &Code) -> Text {
        // These give the same in any grouping, which saves its parentheses.
        match (op, left.node(), right.node()) {
            (Op::Concat, Node::Binary(Op::Concat, first, second), _) => self.binary(
                op,
                first,
                &Node::Binary(op, second.clone(), right.clone()).into(),
            ),
            (Op::And | Op::Or, _, Node::Binary(inner, second, third)) if *inner == op => self
                .binary(
                    op,
                    &Node::Binary(op, left.clone(), second.clone()).into(),
                    third,
                ),
            _ => Text::binary(op, &self.operand(left), &self.operand(right)),
        }
    }

    fn text(&self, pieces: &[Piece]) -> Text {
        let (mut parts, mut open) = (Vec::new(), String::new());
        for piece in pieces {
            let (value, format) = match piece {
                Piece::Plain(text) => {
                    open += &escaped(text, '"');
                    continue;
                }
                Piece::Value(value, format) => (self.operand(value), format),
            };
            let format = if format.is_empty() {
                String::new()
            } else {
                format!(":{format}")
            };
            if !value.text.contains('\n') {
                open += &format!(
                    "${{{}{format}}}",
                    value.at(if format.is_empty() {
                        OPEN + 1
                    } else {
                        sno_habits::APPLICATION
                    })
                );
                continue;
            }
            parts.push(Text::atom(format!("\"{}\"", std::mem::take(&mut open))));
            parts.push(Text::apply(
                &Text::atom(format!("(\\v -> \"${{v{format}}}\")")),
                &[value],
            ));
        }
        let last = Text::atom(format!("\"{open}\""));
        parts
            .iter()
            .rfold(last, |rest, part| Text::binary(Op::Concat, part, &rest))
    }
}

/// A space keeps a comment that starts with `-` from being documentation.
pub(super) fn comment(text: &str) -> String {
    format!("-- {text}").trim_end().to_owned()
}
