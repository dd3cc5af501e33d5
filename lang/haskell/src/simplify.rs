//! Shorter ways to write a call, which mostly undo a conversion that has just been made.

use sno_syntax::ast::BinaryOp;

use crate::term::{Form, Term};

/// Functions that give back what was passed to another.
const INVERSES: &[(&str, &str)] = &[
    ("from_chars", "chars"),
    ("chars", "from_chars"),
    ("stream_to_list", "stream_of"),
    ("small_int", "big"),
    ("ordering_to_int", "int_to_ordering"),
];

pub(crate) fn call(term: Term) -> Term {
    let Form::Library(function) = &term.parts[0].form else {
        return term;
    };
    shorter(function, &term.parts[1..]).unwrap_or(term)
}

fn shorter(function: &str, args: &[Term]) -> Option<Term> {
    if let Some((_, inner)) = INVERSES.iter().find(|(outer, _)| *outer == function)
        && let [arg] = args
        && let Some([original]) = arg.args_of(inner)
    {
        return Some(original.clone());
    }
    match (function, args) {
        ("id", [only]) => Some(only.clone()),
        ("float_div", [dividend, divisor]) if divisor.is_nonzero() => Some(Term::binary(
            BinaryOp::Div,
            dividend.clone(),
            divisor.clone(),
        )),
        ("int_power" | "float_power", [base, exponent])
            if matches!(exponent.form, Form::Literal(_)) =>
        {
            Some(Term::binary(BinaryOp::Pow, base.clone(), exponent.clone()))
        }
        ("sort_in_order", [order, list]) => match order.args_of("comparing")? {
            [key] => Some(Term::call("sort_by", vec![key.clone(), list.clone()])),
            _ => None,
        },
        ("char_range", [from, to]) => {
            let letters: String = (letter(from)?..=letter(to)?).collect();
            if !letters.chars().all(|c| c.is_ascii_alphanumeric()) {
                return None;
            }
            Some(Term::call(
                "chars",
                vec![Term::literal(format!("\"{letters}\""))],
            ))
        }
        ("from_chars", [text]) => joined_text(text),
        ("length", [text]) => Some(Term::call("length", text.args_of("chars")?.to_vec())),
        ("big_to_float", [number]) => Some(Term::call("to_float", number.args_of("big")?.to_vec())),
        ("map", [function, list]) => match list.args_of("map")? {
            [inner, original]
                if INVERSES.iter().any(|(outer, undone)| {
                    function.is_library(outer) && inner.is_library(undone)
                }) =>
            {
                Some(original.clone())
            }
            _ => None,
        },
        ("all", [function, tests]) if function.is_library("id") => {
            joined_tests(BinaryOp::And, tests)
        }
        ("any", [function, tests]) if function.is_library("id") => {
            joined_tests(BinaryOp::Or, tests)
        }
        ("stream_to_list", [stream]) => match stream.args_of("stream_take") {
            Some([count, endless]) => match endless.args_of("stream_iterate")? {
                [next, value] if next.is_library("id") => {
                    Some(Term::call("replicate", vec![count.clone(), value.clone()]))
                }
                _ => None,
            },
            _ => numbered(stream.args_of("stream_zip")?),
        },
        _ => None,
    }
}

fn letter(term: &Term) -> Option<char> {
    let Form::Literal(text) = &term.form else {
        return None;
    };
    text.trim_matches('\'').parse().ok().filter(char::is_ascii)
}

/// A join of Strings, in place of the String of a join of lists.
fn joined_text(text: &Term) -> Option<Term> {
    let has_string = text
        .parts
        .iter()
        .any(|part| part.args_of("chars").is_some());
    let as_string = |part: &Term| Term::call("from_chars", vec![part.clone()]);
    match text.form {
        Form::Binary(BinaryOp::Concat) if has_string => Some(Term::new(
            text.form.clone(),
            text.parts.iter().map(as_string).collect(),
        )),
        Form::List if text.parts.is_empty() => Some(Term::literal("\"\"")),
        Form::Apply => Some(Term::call(
            "str_reverse",
            text.args_of("reverse")?.first()?.args_of("chars")?.to_vec(),
        )),
        Form::If if has_string => {
            let [yes, no] = [1, 2].map(|position| as_string(&text.parts[position]));
            Some(Term::new(Form::If, vec![text.parts[0].clone(), yes, no]))
        }
        _ => None,
    }
}

/// `and [a, b]` does not compute `b` unless `a` holds.
fn joined_tests(op: BinaryOp, tests: &Term) -> Option<Term> {
    if !matches!(tests.form, Form::List) || tests.parts.len() > 100 {
        return None;
    }
    let tests = tests.parts.iter().cloned();
    tests.reduce(|left, right| Term::binary(op, left, right))
}

/// A finite list, zipped with a count that has no end.
fn numbered(streams: &[Term]) -> Option<Term> {
    let [left, right] = streams else {
        return None;
    };
    if let (Some([start]), Some([list])) = (left.args_of("stream_from"), right.args_of("stream_of"))
    {
        if matches!(&start.form, Form::Literal(text) if text == "0") {
            return Some(Term::call("enumerate", vec![list.clone()]));
        }
        return Some(Term::call(
            "numbered_from",
            vec![start.clone(), list.clone()],
        ));
    }
    let ([list], [start]) = (left.args_of("stream_of")?, right.args_of("stream_from")?) else {
        return None;
    };
    Some(Term::call(
        "with_numbers_from",
        vec![start.clone(), list.clone()],
    ))
}
