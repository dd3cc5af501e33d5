//! Synoema text under construction, which knows where it needs parentheses.
//!
//! The first line has no indent, and later lines are indented relative to the line that holds it.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use sno_syntax::ast::BinaryOp;
use sno_syntax::token::Kind;

/// How tightly a piece of code binds. The binary operators lie between `OPEN` and `NEGATION`.
pub type Level = u8;
/// Several statements.
pub const BLOCK: Level = 0;
/// A conditional, a lambda or a `case`, which reach as far as they can.
pub const OPEN: Level = 1;
pub const NEGATION: Level = 13;
pub const APPLICATION: Level = 14;
pub const ATOM: Level = 15;

/// The longest conditional or list that is put on one line.
const LINE: usize = 80;

#[derive(Clone, Debug)]
pub struct Code {
    pub text: String,
    pub level: Level,
    pub(crate) shape: Shape,
}

/// The parts of the forms that a later step may take apart again.
#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Other,
    Name,
    /// It is always in parentheses, since a bare `:` may close a conditional far above.
    Cons,
    Tuple(Vec<Code>),
    /// A function that has only these of its arguments so far, as before a `$`.
    Partial(String, Vec<Code>),
    If(Rc<[Code; 3]>),
    /// The subject, and each arm's pattern and body.
    Case(Rc<(Code, Vec<(Code, Code)>)>),
    Lambda(Rc<(Vec<Code>, Code)>),
    /// Python's: the element, and each `for` with its pattern or `if` without one.
    Comprehension(Rc<(Code, Vec<Clause>)>),
    /// A `floor_mod` of these two.
    Modulo(Rc<[Code; 2]>),
    /// A Float in the writer's language too.
    Float,
}

pub(crate) type Clause = (Option<Code>, Code);

impl Code {
    pub fn new(text: impl Into<String>, level: Level) -> Code {
        Code {
            text: text.into(),
            level,
            shape: Shape::Other,
        }
    }

    pub fn atom(text: impl Into<String>) -> Code {
        Code::new(text, ATOM)
    }

    pub(crate) fn name(text: impl Into<String>) -> Code {
        Code::atom(text).shaped(Shape::Name)
    }

    pub(crate) fn unit() -> Code {
        Code::atom("()")
    }

    pub(crate) fn shaped(self, shape: Shape) -> Code {
        Code { shape, ..self }
    }

    pub(crate) fn as_name(&self) -> Option<&str> {
        matches!(self.shape, Shape::Name).then_some(&self.text)
    }

    pub(crate) fn is_one_line(&self) -> bool {
        !self.text.contains('\n')
    }

    pub(crate) fn is_string(&self) -> bool {
        self.level == ATOM && self.text.starts_with('"')
    }

    /// The value of a decimal Int literal, with its sign.
    pub(crate) fn as_int(&self) -> Option<i64> {
        self.text.trim_matches(['(', ')']).parse().ok()
    }

    /// Whether it is a call of one of these functions.
    pub(crate) fn calls(&self, functions: &[&str]) -> bool {
        let first = self.text.split_once(' ').map(|(first, _)| first);
        self.level == APPLICATION && first.is_some_and(|first| functions.contains(&first))
    }

    pub(crate) fn is_plainly_float(&self) -> bool {
        let digits = self.text.trim_start_matches('-');
        let is_literal = digits.starts_with(|c: char| c.is_ascii_digit())
            && digits.contains(['.', 'e'])
            && digits.parse::<f64>().is_ok();
        is_literal || matches!(self.shape, Shape::Float) || self.calls(&["to_float", "sqrt"])
    }

    /// A number as a Float. If it turns out to be one already, a later fix drops the conversion.
    pub(crate) fn floated(self) -> Code {
        match self.text.parse::<i64>() {
            Ok(_) => Code::new(self.text + ".0", self.level),
            _ if self.is_plainly_float() => self,
            _ => Code::call("to_float", &[self]),
        }
    }

    pub(crate) fn mentions(&self, name: &str) -> bool {
        words(&self.text).any(|word| word == name)
    }

    /// The text, in parentheses if it binds more loosely than `level`.
    pub fn at(&self, level: Level) -> String {
        match self.level {
            own if own >= level => self.text.clone(),
            BLOCK => Code::apply(
                &Code::lambda(vec![Code::atom("_")], self.clone()),
                &[Code::unit()],
            )
            .at(level),
            _ if self.text.contains("\n:") => format!("({})", self.text.replace('\n', "\n  ")),
            _ => format!("({})", self.text),
        }
    }

    /// The text where brackets enclose it, or nothing follows it.
    pub(crate) fn enclosed(&self) -> String {
        match self.shape {
            Shape::Cons => self.text[1..self.text.len() - 1].to_owned(),
            _ => self.at(OPEN),
        }
    }

    /// The text after `lead`, such as `f x =`, on that line or under it.
    pub fn after(&self, lead: &str) -> String {
        let starts_lines = self.level == BLOCK || self.text.starts_with('?');
        if starts_lines && !self.is_one_line() {
            format!("{lead}\n{}", indented(&self.text))
        } else {
            format!("{lead} {}", self.text)
        }
    }

    pub fn apply(function: &Code, args: &[Code]) -> Code {
        if args.is_empty() {
            return function.clone();
        }
        Code::new(
            format!("{} {}", function.at(APPLICATION), atoms(args)),
            APPLICATION,
        )
    }

    pub(crate) fn call(function: &str, args: &[Code]) -> Code {
        Code::apply(&Code::atom(function), args)
    }

    pub fn negate(operand: &Code) -> Code {
        Code::new(format!("-{}", operand.at(APPLICATION)), NEGATION)
    }

    pub fn binary(op: BinaryOp, left: &Code, right: &Code) -> Code {
        Code::joined(op, left, " ", right)
    }

    /// `gap` stands before the operator: a space, or a line break and an indent.
    pub(crate) fn joined(op: BinaryOp, left: &Code, gap: &str, right: &Code) -> Code {
        let level = op.precedence();
        let to_right = u8::from(op.groups_right());
        let left = match op {
            BinaryOp::Pow => left.at(APPLICATION),
            _ => left.at(level + to_right),
        };
        if op != BinaryOp::Cons {
            return Code::new(
                format!(
                    "{left}{gap}{} {}",
                    op.symbol(),
                    right.at(level + 1 - to_right)
                ),
                level,
            );
        }
        let tail = if matches!(right.shape, Shape::Cons) {
            right.enclosed()
        } else {
            right.at(level)
        };
        Code::atom(format!("({left} : {tail})")).shaped(Shape::Cons)
    }

    pub fn conditional(test: Code, yes: Code, no: Code) -> Code {
        let head = format!("? {} ->", test.at(OPEN + 1));
        let inline = |code: &Code| code.is_one_line().then(|| code.at(OPEN + 1));
        let is_short = head.len() + yes.text.len() + no.text.len() < LINE;
        let text = match inline(&yes) {
            Some(yes) if is_short && no.is_one_line() => format!("{head} {yes} : {}", no.text),
            first => {
                let first = first.map_or_else(
                    || format!("{head}\n{}", indented(&yes.text)),
                    |yes| format!("{head} {yes}"),
                );
                if no.is_one_line() || matches!(no.shape, Shape::If(_)) {
                    format!("{first}\n: {}", no.text)
                } else {
                    format!("{first}\n:\n{}", indented(&no.text))
                }
            }
        };
        Code::new(text, OPEN).shaped(Shape::If(Rc::new([test, yes, no])))
    }

    pub fn lambda(mut params: Vec<Code>, body: Code) -> Code {
        if params.is_empty() {
            params.push(Code::unit());
        }
        Code::new(body.after(&format!("\\{} ->", atoms(&params))), OPEN)
            .shaped(Shape::Lambda(Rc::new((params, body))))
    }

    pub fn case(subject: &Code, arms: &[(Code, Code)]) -> Code {
        let shape = Shape::Case(Rc::new((subject.clone(), arms.to_vec())));
        let arms = arms
            .iter()
            .map(|(pattern, body)| body.after(&format!("{} ->", pattern.text)));
        let arms = indented(&arms.collect::<Vec<_>>().join("\n"));
        Code::new(format!("case {} of\n{arms}", subject.at(OPEN + 1)), OPEN).shaped(shape)
    }

    pub fn block(lines: Vec<String>, value: Code) -> Code {
        if lines.is_empty() {
            return value;
        }
        Code::new(lines.join("\n") + "\n" + &value.text, BLOCK)
    }

    pub fn list(elements: &[Code], was_tall: bool) -> Code {
        let text = atoms(elements);
        if !was_tall || text.len() < LINE {
            return Code::atom(format!("[{text}]"));
        }
        let lines: Vec<String> = elements.iter().map(|element| element.at(ATOM)).collect();
        Code::atom(format!("[\n{}]", indented(&lines.join("\n"))))
    }

    pub fn tuple(parts: Vec<Code>) -> Code {
        if let [only] = parts.as_slice() {
            return only.clone();
        }
        let texts: Vec<String> = parts.iter().map(Code::enclosed).collect();
        Code::atom(format!("({})", texts.join(", "))).shaped(Shape::Tuple(parts))
    }

    /// One less, as the last element of a range that excludes its end.
    pub(crate) fn predecessor(&self) -> Code {
        let sum = BinaryOp::Add.precedence();
        match (self.text.parse::<i64>(), self.text.strip_suffix(" + 1")) {
            (Ok(number), _) if number > 0 => Code::atom((number - 1).to_string()),
            (_, Some(rest)) if self.level == sum => Code::new(rest, sum),
            _ => Code::binary(BinaryOp::Sub, self, &Code::atom("1")),
        }
    }
}

pub(crate) fn atoms(codes: &[Code]) -> String {
    codes
        .iter()
        .map(|code| code.at(ATOM))
        .collect::<Vec<_>>()
        .join(" ")
}

pub(crate) fn indented(text: &str) -> String {
    format!("  {}", text.replace('\n', "\n  "))
}

/// Everything in `text` that may be a name.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    sno_budget::checkpoint();
    let parts = text.split(is_separator);
    parts.filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
}

/// Where `text` uses a lower-case name: not in a string or a comment, as a field, or in a signature.
pub(crate) fn uses(text: &str) -> Vec<std::ops::Range<usize>> {
    let tokens = sno_syntax::lex(text).tokens;
    let is_use = |&index: &usize| {
        let (token, next) = (tokens[index], tokens[index + 1]);
        token.kind == Kind::Lower
            && (index == 0 || tokens[index - 1].kind != Kind::Dot)
            && !(token.starts_line && token.col == 0 && next.kind == Kind::COLON)
    };
    let used = (0..tokens.len() - 1).filter(is_use);
    used.map(|index| tokens[index].start as usize..tokens[index].end as usize)
        .collect()
}

/// `text` with each word in place of which `new` gives another.
pub(crate) fn with_words_replaced(
    text: &str,
    mut new: impl FnMut(&str) -> Option<String>,
) -> String {
    let replaced = |part: &str| {
        let word = part.trim_end_matches(is_separator);
        new(word).map_or_else(|| part.to_owned(), |new| new + &part[word.len()..])
    };
    text.split_inclusive(is_separator).map(replaced).collect()
}

fn is_separator(c: char) -> bool {
    !c.is_alphanumeric() && c != '_'
}

/// A short name that none of `codes` mentions.
pub(crate) fn fresh_name(codes: &[Code]) -> String {
    let taken: FxHashSet<&str> = codes.iter().flat_map(|code| words(&code.text)).collect();
    let names = ["x", "y", "z", "v"]
        .map(String::from)
        .into_iter()
        .chain((2..).map(|n| format!("x{n}")));
    names
        .into_iter()
        .find(|name| !taken.contains(name.as_str()))
        .unwrap_or_default()
}
