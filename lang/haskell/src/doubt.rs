//! What a program's types say of whether it is Haskell, and of whether its translation will do.

use std::collections::BTreeSet;

use crate::ast::{Expr, ExprKind, Span};
use crate::infer::types::{FRACTION, NUMBER};
use crate::infer::{Inference, MethodUse};
use crate::order::mentions_any;
use crate::parse::Signs;
use crate::refusal::{Refusal, Refused};

/// Where a text without a sure word shows that it is Haskell. One that may as well be Synoema is
/// left to that reading, unless the two would give different values.
pub(crate) fn evidence(
    signs: &Signs,
    inference: &Inference,
    is_library: &dyn Fn(&str) -> bool,
) -> Refused<Span> {
    let used = |is_wanted: &dyn Fn(&MethodUse) -> bool| {
        let wanted = inference.uses.iter().filter(|it| is_wanted(it));
        let mut names: Vec<&str> = wanted.map(|it| it.method.name.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        let mut words = signs.words.iter();
        words.find(|(word, _)| names.contains(&word.as_str()))
    };
    let is_foreign = |it: &MethodUse| {
        it.method.name.starts_with(char::is_alphabetic) && !is_library(&it.method.name)
    };
    let camel_case = used(&|it| is_foreign(it) && it.method.name.contains(char::is_uppercase));
    if let Some(span) = signs.telling.or(camel_case.map(|word| word.1)) {
        return Ok(span);
    }
    let has_habit = signs.common.is_some() || used(&is_foreign).is_some();
    let differs = |it: &MethodUse| match it.method.name.as_str() {
        "/" => signs.division.is_some(),
        "round" => true,
        "show" => !takes_whole_number(inference, it),
        _ => false,
    };
    match used(&differs) {
        Some((word, span)) if has_habit => Err(ambiguous(word, *span)),
        _ => Err(Refusal::unmarked()),
    }
}

fn takes_whole_number(inference: &Inference, used: &MethodUse) -> bool {
    let types = &inference.types;
    types.split_function(used.ty, 1).0.iter().all(|&param| {
        matches!(&*types.head(param), "Int" | "Integer")
            || types.classes(param) & (NUMBER | FRACTION) == NUMBER
    })
}

fn ambiguous(word: &str, span: Span) -> Refusal {
    let difference = match word {
        "/" => "`7 / 2` is 3 here and 3.5 in Haskell",
        "round" => "`round 2.5` is 3 here and 2 in Haskell",
        _ => "`show` writes `true`, `[1 2]` and no quotes here",
    };
    Refusal::new(
        span,
        format!("This may be Haskell or Synoema, so there is no fix: {difference}"),
        "For Haskell, add the line `main :: IO ()`. For Synoema, write `? test -> yes : no`, `[1 2]`, `true` and the names of its library.",
    )
}

/// A recursive call whose result is plainly thrown away, and which Haskell therefore never makes.
pub(crate) fn unread_work(inference: &Inference) -> Option<Span> {
    let recurs = |expr: &Expr| {
        mentions_any(expr, |name| {
            inference.recursive.iter().any(|it| it.name() == Some(name))
        })
    };
    inference.uses.iter().find_map(|used| {
        let arg = used.first_arg?;
        let (function, args) = arg.as_call();
        let unread = match (used.method.name.as_str(), &arg.kind) {
            ("fst", ExprKind::Tuple(parts)) => parts.last()?,
            ("snd", ExprKind::Tuple(parts)) => parts.first()?,
            ("length", ExprKind::Comprehension(element, _)) => element,
            ("length", ExprKind::List(_)) => arg,
            ("length", _) if function.as_name() == Some("map") => args.first()?,
            _ => return None,
        };
        recurs(unread).then_some(unread.span)
    })
}

/// Whether it multiplies Ints, which is how they come to wrap around.
pub(crate) fn multiplies_ints(inference: &Inference) -> bool {
    let types = &inference.types;
    inference.uses.iter().any(|used| {
        let result = types.split_function(used.ty, 2).1;
        ["*", "^", "product"].contains(&used.method.name.as_str()) && &*types.head(result) == "Int"
    })
}

/// Whether it uses a function that gives NaN for some numbers.
pub(crate) fn may_make_nan(inference: &Inference) -> bool {
    const PARTIAL: &[&str] = &[
        "/", "recip", "**", "^^", "sqrt", "log", "logBase", "asin", "acos",
    ];
    let mut names = inference.uses.iter().map(|it| it.method.name.as_str());
    names.any(|name| PARTIAL.contains(&name))
}

/// Whether this function of `Data.Char` may give another result for the character here.
fn may_differ(function: &str, character: char) -> bool {
    let is_common_letter = character.is_alphabetic()
        && matches!(character, 'Ā'..='į' | 'ı'..='ſ' | 'Ά'..='ώ' | 'Ѐ'..='ԯ' | 'ぁ'..='ヿ' | '一'..='鿯' | '가'..='힣');
    let is_rare = character > 'ÿ' && !is_common_letter;
    match (function, character) {
        ("isLower", 'ª' | 'º') => true,
        ("isAlphaNum" | "isNumber", '²' | '³' | '¹' | '¼' | '½' | '¾') => true,
        ("isSpace" | "words", '\u{85}') => true,
        ("isSpace" | "words" | "isSeparator", '\u{2028}' | '\u{2029}') => true,
        ("isPunctuation" | "isSymbol" | "isPrint", _) => is_rare && !"–—‘’“”…€".contains(character),
        ("isAlpha" | "isLetter" | "isAlphaNum" | "isNumber", _)
        | ("isUpper" | "isLower" | "toUpper" | "toLower", _) => {
            is_rare && character.is_alphanumeric()
        }
        _ => false,
    }
}

/// Refuses a test of characters where the program has one that our library classes otherwise.
pub(crate) fn check_characters(inference: &Inference) -> Refused<()> {
    let names: BTreeSet<&str> = (inference.uses.iter())
        .map(|it| it.method.name.as_str())
        .collect();
    for &(character, span) in &inference.globals.program.wide_characters {
        if let Some(name) = names.iter().find(|name| may_differ(name, character)) {
            return Err(Refusal::new(
                span,
                format!("`{name}` has no exact translation for {character:?}"),
                "Test for this character with `==`.",
            ));
        }
    }
    Ok(())
}
