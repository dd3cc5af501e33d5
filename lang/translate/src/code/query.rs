//! Looking into code.

use super::{Code, Line, Node, Piece, block, case, conditional};
use crate::ast::Var;

impl Code {
    pub fn node(&self) -> &Node {
        &self.0
    }

    pub fn as_int(&self) -> Option<i64> {
        match self.node() {
            Node::Int(number) => Some(*number),
            _ => None,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.node() {
            Node::Bool(value) => Some(*value),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self.node() {
            Node::Text(pieces) => match &pieces[..] {
                [] => Some(""),
                [Piece::Plain(text)] => Some(text),
                _ => None,
            },
            _ => None,
        }
    }

    /// The arguments, if it is a call of this function of the library.
    pub fn as_call(&self, name: &str) -> Option<&[Code]> {
        match self.node() {
            Node::Apply(function, args) if matches!(function.node(), Node::Library(own) if *own == name) => {
                Some(args)
            }
            _ => None,
        }
    }

    /// The start, the stop and the step, if it is a range.
    pub fn as_range(&self) -> Option<[Code; 3]> {
        match (self.node(), self.as_call("range")) {
            (Node::Range(low, high), _) => {
                Some([low.clone(), super::offset(high.clone(), 1), super::int(1)])
            }
            (_, Some([start, stop, step])) => Some([start, stop, step].map(Code::clone)),
            _ => None,
        }
    }

    /// The same for one that may be too long to build.
    pub fn as_long_range(&self) -> Option<[Code; 3]> {
        self.as_range()
            .filter(|[start, stop, _]| !start.is_bounded() || !stop.is_bounded())
    }

    /// Whether a number is small, or no more than the size of something that is built already.
    fn is_bounded(&self) -> bool {
        const SHORT_RANGE: u64 = 1000;
        match self.node() {
            Node::Int(number) => number.unsigned_abs() <= SHORT_RANGE,
            Node::Binary(super::Op::Add | super::Op::Sub | super::Op::Div, left, right) => {
                left.is_bounded() && right.is_bounded()
            }
            _ => self
                .as_call("length")
                .or(self.as_call("array_len"))
                .is_some(),
        }
    }

    /// Whether it is a name or a literal, which may be written twice or left out.
    pub fn is_trivial(&self) -> bool {
        *self.node() != Node::Library("readline") && self.parts().is_empty()
    }

    /// Whether it certainly neither prints nor reads.
    pub fn is_silent(&self) -> bool {
        match self.node() {
            Node::Instance(_) | Node::Library("print" | "write" | "readline") => false,
            Node::Apply(function, _) if matches!(function.node(), Node::Local(_)) => false,
            _ => self.parts().iter().all(Code::is_silent),
        }
    }

    /// Whether it fits in the middle of a line.
    pub fn is_short(&self) -> bool {
        self.size_within(14).is_some()
    }

    fn size_within(&self, limit: usize) -> Option<usize> {
        if matches!(self.node(), Node::Block(..) | Node::Case(..)) {
            return None;
        }
        let add =
            |size: usize, part: &Code| Some(size + part.size_within(limit.checked_sub(size)?)?);
        self.parts()
            .iter()
            .try_fold(1, add)
            .filter(|size| *size <= limit)
    }

    pub fn mentions(&self, var: Var) -> bool {
        *self.node() == Node::Local(var) || self.parts().iter().any(|part| part.mentions(var))
    }

    /// All the code directly inside it. A binding's value comes before its pattern.
    pub fn parts(&self) -> Vec<Code> {
        sno_budget::checkpoint();
        let mut found = Vec::new();
        match self.node() {
            Node::Text(pieces) => {
                for piece in pieces {
                    if let Piece::Value(value, _) = piece {
                        found.push(value.clone());
                    }
                }
            }
            Node::Apply(function, args) => {
                found.extend([function].into_iter().chain(args).cloned())
            }
            Node::Negate(only) | Node::Field(only, _) => found.push(only.clone()),
            Node::Binary(_, left, right) | Node::Range(left, right) => {
                found.extend([left.clone(), right.clone()]);
            }
            Node::If(test, yes, no) => found.extend([test, yes, no].map(Code::clone)),
            Node::Lambda(params, body) => found.extend(params.iter().chain([body]).cloned()),
            Node::Case(subject, arms) => {
                found.push(subject.clone());
                found.extend(arms.iter().flat_map(|arm| [arm.0.clone(), arm.1.clone()]));
            }
            Node::Block(lines, value) => {
                for line in lines {
                    match line {
                        Line::Comment(_) => {}
                        Line::Bind(pattern, value) => {
                            found.extend([value.clone(), pattern.clone()])
                        }
                        Line::Function(name, params, body) => {
                            found.push((*name).into());
                            found.extend(params.iter().chain([body]).cloned());
                        }
                        Line::Run(effect) => found.push(effect.clone()),
                    }
                }
                found.push(value.clone());
            }
            Node::List(items) | Node::Tuple(items) => found.clone_from(items),
            Node::Comprehension(element, clauses) => {
                for (pattern, source) in clauses {
                    found.extend([source].into_iter().chain(pattern).cloned());
                }
                found.push(element.clone());
            }
            Node::Record(base, fields) => {
                found.extend(base.iter().chain(fields.iter().map(|it| &it.1)).cloned());
            }
            _ => {}
        }
        found
    }

    /// The code with `new` in place of each tail call of a local function. It gets the arguments.
    pub fn with_calls_replaced(&self, callee: Var, new: &dyn Fn(&[Code]) -> Code) -> Code {
        let inside = |code: &Code| code.with_calls_replaced(callee, new);
        match self.node() {
            Node::Apply(function, args) if *function.node() == Node::Local(callee) => new(args),
            Node::If(test, yes, no) => conditional(test.clone(), inside(yes), inside(no)),
            Node::Case(subject, arms) => {
                let arms = arms.iter().map(|arm| (arm.0.clone(), inside(&arm.1)));
                case(subject.clone(), arms.collect())
            }
            Node::Block(lines, value) => {
                let lines = lines.iter().map(|line| match line {
                    Line::Function(name, params, body) => {
                        Line::Function(*name, params.clone(), inside(body))
                    }
                    other => other.clone(),
                });
                block(lines.collect(), inside(value))
            }
            _ => self.clone(),
        }
    }
}
