//! Fills in a row of the library.

use sno_syntax::ast::BinaryOp;

use super::expression::quoted;
use crate::ast::{Expr, ExprKind, Literal};
use crate::term::{Form, Target, Term};

const OPERATORS: &[BinaryOp] = {
    use BinaryOp::{
        Add, And, Concat, Cons, Div, Eq, Greater, GreaterEq, Less, LessEq, Mul, NotEq, Or, Pow,
        Rem, Sub,
    };
    &[
        Or, And, Eq, NotEq, Less, Greater, LessEq, GreaterEq, Concat, Cons, Add, Sub, Mul, Div,
        Rem, Pow,
    ]
};

/// The template with each `_1` or `_s1` replaced by its argument.
pub(super) fn filled(template: &Expr, args: &[Term]) -> Term {
    let all = |exprs: &[Expr]| exprs.iter().map(|expr| filled(expr, args)).collect();
    let (function, written) = template.as_call();
    let mut parts: Vec<Term> = written.iter().map(|arg| filled(arg, args)).collect();
    let function = match &function.kind {
        ExprKind::Name(name) => {
            let operator = OPERATORS.iter().find(|op| op.symbol() == name);
            let position = name.trim_start_matches(['_', 's']).parse::<usize>();
            match (name.as_str(), operator, position) {
                (_, Some(op), _) => return Term::new(Form::Binary(*op), parts),
                (_, _, Ok(position)) => args[position - 1].clone(),
                ("Prelude.negate", ..) => return Term::new(Form::Negate, parts),
                ("Prelude.enumFromTo", ..) => return Term::new(Form::Range, parts),
                (">>", ..) => return Term::new(Form::Then, parts),
                (">>=", ..) => return bound(parts.remove(0), parts.remove(0)),
                _ => Term::library(name),
            }
        }
        ExprKind::Lambda(clauses) => Term::delay(filled(&clauses[0].results[0].1, args)),
        ExprKind::If(parts) => Term::new(Form::If, all(&parts[..])),
        ExprKind::List(elements) => Term::list(all(elements)),
        ExprKind::Tuple(parts) => Term::tuple(all(parts)),
        ExprKind::Literal(Literal::Whole(digits)) => Term::literal(digits),
        ExprKind::Literal(Literal::Fraction(value)) => Term::literal(format!("{value:?}")),
        ExprKind::Literal(Literal::Char(c)) => Term::literal(quoted(&c.to_string(), '\'')),
        ExprKind::Literal(Literal::Text(text)) => Term::literal(quoted(text, '"')),
        _ => Term::unit(),
    };
    function.apply(parts)
}

/// The result of an action, passed to what comes next.
fn bound(action: Term, mut next: Term) -> Term {
    match &next.form {
        Form::Lambda(params) if params.len() == 1 => {
            let target = Target {
                pattern: params[0].clone(),
                names: Vec::new(),
            };
            Term::bind(target, action, next.parts.remove(0))
        }
        _ => next.apply(vec![action]),
    }
}
