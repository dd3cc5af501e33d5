//! The numbers in a rule's text, and those with which it compares a parameter.

use sno_syntax::ast::{BinaryOp, Decl, Function, Literal, PatternKind};
use sno_syntax::token::Kind;
use sno_syntax::{FileId, Origin, SourceFile};

#[derive(Clone, Copy, PartialEq)]
enum Item<'a> {
    Name(&'a str),
    Number(f64),
    /// With [`Threshold::sides`] for its left operand.
    Comparison([i64; 2]),
    /// What makes its neighbour part of a larger value.
    Arithmetic,
    Other,
}

/// The tokens of `code`, with a sign as part of its number.
fn items(code: &str) -> Vec<Item<'_>> {
    use BinaryOp::*;
    let tokens = sno_syntax::lex(code).tokens;
    let mut items = vec![Item::Other];
    for (at, token) in tokens.iter().enumerate() {
        let text = &code[token.start as usize..token.end as usize];
        let item = match token.kind {
            Kind::Lower => Item::Name(text),
            Kind::Int | Kind::Float => {
                let is_value = |kind: Kind| kind.is_name() || kind.is_literal() || kind.closes();
                let is_signed = matches!(&tokens[..at], [.., before, sign]
                    if sign.kind == Kind::MINUS && !is_value(before.kind));
                items.truncate(items.len() - usize::from(is_signed));
                let sign = if is_signed { -1.0 } else { 1.0 };
                value(text).map_or(Item::Other, |value| Item::Number(sign * value))
            }
            Kind::Op(Eq) => Item::Comparison([1, 0]),
            Kind::Op(NotEq) => Item::Comparison([0, 1]),
            Kind::Op(Less | LessEq) => Item::Comparison([1, -1]),
            Kind::Op(Greater | GreaterEq) => Item::Comparison([-1, 1]),
            Kind::Op(Add | Sub | Mul | Div | Rem | Pow) => Item::Arithmetic,
            _ => Item::Other,
        };
        items.push(item);
    }
    items
}

fn value(literal: &str) -> Option<f64> {
    let digits = literal.trim_end_matches('n').replace('_', "");
    let in_base = |prefix, base| i64::from_str_radix(digits.strip_prefix(prefix)?, base).ok();
    let whole = in_base("0x", 16).or(in_base("0b", 2));
    whole.map(|whole| whole as f64).or(digits.parse().ok())
}

/// Every number in `code`, comments aside.
pub fn numbers(code: &str) -> Vec<f64> {
    let number = |item| match item {
        Item::Number(number) => Some(number),
        _ => None,
    };
    items(code).into_iter().filter_map(number).collect()
}

/// The numbers of the equations, without those of contracts and tests.
pub fn deciding(code: &str) -> Vec<f64> {
    let source = SourceFile::new(FileId(0), Origin::User, code);
    let equations = functions(&source).flat_map(|function| function.equations);
    equations
        .flat_map(|equation| numbers(source.slice(equation.span)))
        .collect()
}

fn functions(source: &SourceFile) -> impl Iterator<Item = Function> {
    sno_syntax::parse_file(source)
        .module
        .decls
        .into_iter()
        .filter_map(|decl| match decl {
            Decl::Function(function) => Some(function),
            _ => None,
        })
}

/// A number that a parameter is compared with.
#[derive(Clone, Copy)]
pub struct Threshold {
    pub number: f64,
    /// The steps from it to a value for which the comparison fails, and to one for which it holds.
    pub sides: [i64; 2],
}

/// Those that the equations of `rule` compare directly with one parameter, or match it with.
pub fn written(code: &str, rule: &str, position: usize, name: &str) -> Vec<Threshold> {
    let source = SourceFile::new(FileId(0), Origin::User, code);
    let own = functions(&source).filter(|function| function.name.name == rule);
    let mut found = Vec::new();
    for equation in own.flat_map(|function| function.equations) {
        if let Some(PatternKind::Literal(Literal::Int(number))) =
            equation.params.get(position).map(|p| &p.kind)
        {
            let (number, sides) = (*number as f64, [1, 0]);
            found.push(Threshold { number, sides });
        }
        for window in items(source.slice(equation.span)).windows(5) {
            use Item::{Arithmetic, Comparison, Name, Number};
            if let [
                before,
                Name(compared),
                Comparison(sides),
                Number(number),
                after,
            ]
            | [
                before,
                Number(number),
                Comparison(sides),
                Name(compared),
                after,
            ] = *window
                && compared == name
                && before != Arithmetic
                && after != Arithmetic
                && !matches!(before, Name(_))
            {
                let sign = if window[1] == Name(name) { 1 } else { -1 };
                let sides = sides.map(|side| sign * side);
                found.push(Threshold { number, sides });
            }
        }
    }
    found
}
