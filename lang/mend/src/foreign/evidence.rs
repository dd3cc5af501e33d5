//! What shows that a text is Python or JavaScript.
//!
//! Each sign must be gone from a translation, which would otherwise be translated again.

use std::ops::Range;

use sno_syntax::token::Kind;
use sno_translate::ast::Language::{self, JavaScript, Python};

use super::items::Item;

/// How much a sign says. The first says most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Weight {
    /// `def f(a):` or `function f(a) {`. What does not read is then a mistake in that language.
    Definition,
    /// `console.log(`, `Math.max(`, or an arrow function with a name.
    Library,
    /// `print(` or `const`, which count only in a file with no equation and no `main`.
    Script,
    /// A `lambda`, a comprehension or an arrow, which speaks only for its own declaration.
    Expression,
}

#[derive(Clone)]
pub(super) struct Sign {
    pub language: Language,
    pub weight: Weight,
    pub place: Range<usize>,
}

/// Most broken Synoema has none of these, and need not even be lexed.
pub(super) fn may_have_sign(text: &str) -> bool {
    const PARTS: &[&str] = &[
        "def ", "function", "class ", "console.", "Math.", "const ", "var ", "let ", "print(",
        "print (", "import ", "for ", "while ", "if ", "lambda", "=>", "===", "!==",
    ];
    PARTS.iter().any(|part| text.contains(part))
}

/// The weightiest sign, and the first among equals.
pub(super) fn of_file(items: &[Item]) -> Option<Sign> {
    let is_script = !items.iter().any(|it| it.is_equation() || it.is_main());
    let declares_math = |item: &Item| item.has(&["mod", "import", "use"]) && item.has(&["Math"]);
    let has_own_math = items.iter().any(declares_math);
    let signs = items.iter().flat_map(|item| of_item(item, has_own_math));
    signs
        .chain(spaced_print(items))
        .filter(|sign| is_script || sign.weight != Weight::Script)
        .min_by_key(|sign| sign.weight)
}

/// `print (7 / 2)` alone is ours, and Python's beside a comma or a call of its kind.
fn spaced_print(items: &[Item]) -> Option<Sign> {
    let print = items
        .iter()
        .find(|it| it.word(0) == "print" && it.word(1) == "(")?;
    let is_foreign = |item: &Item| item.has(&[","]) || item.has_attached_call();
    items.iter().any(is_foreign).then(|| Sign {
        language: Python,
        weight: Weight::Script,
        place: print.place(0),
    })
}

fn of_item(item: &Item, has_own_math: bool) -> Vec<Sign> {
    if item.is_equation() {
        return Vec::new();
    }
    let mut signs = Vec::new();
    for at in item.positions() {
        sno_budget::checkpoint();
        if has_own_math && item.word(at) == "Math" {
            continue;
        }
        let found = definition(item, at)
            .map(|language| (language, Weight::Definition))
            .or_else(|| library(item, at).map(|language| (language, Weight::Library)))
            .or_else(|| script(item, at).map(|language| (language, Weight::Script)));
        signs.extend(found.map(|(language, weight)| Sign {
            language,
            weight,
            place: item.place(at),
        }));
    }
    signs.extend(of_expression(item));
    signs
}

/// Whether the item is a function or a class of Python's or JavaScript's.
pub(super) fn is_definition(item: &Item) -> bool {
    (0..3).any(|at| definition(item, at).is_some())
}

pub(super) fn is_import(item: &Item) -> bool {
    matches!(item.word(0), "import" | "from") && script(item, 0).is_some()
}

fn definition(item: &Item, at: usize) -> Option<Language> {
    let keyword = item.word(at);
    let is_prefix = |before| matches!(item.word(before), "async" | "export" | "default");
    if !matches!(keyword, "def" | "function" | "class") || !(0..at).all(is_prefix) {
        return None;
    }
    let name = at + 1 + usize::from(item.word(at + 1) == "*");
    let has_parameters = item.word(name + 1) == "(";
    let end = match has_parameters {
        true => item.step_over(name + 1),
        false => name + 1,
    };
    let after = item.word(end);
    let lacks_colon = item.starts_line(end) && after != "=";
    match (keyword, after) {
        ("def", ":" | "->") if has_parameters => Some(Python),
        ("def", _) if has_parameters && lacks_colon => Some(Python),
        ("function", "{" | ":") if has_parameters => Some(JavaScript),
        ("class", ":") if item.kind(name).is_name() => Some(Python),
        ("class", "{" | "extends") if item.kind(name).is_name() => Some(JavaScript),
        _ => None,
    }
}

fn library(item: &Item, at: usize) -> Option<Language> {
    let is_member = item.is_attached(at + 1, ".");
    let is_called = is_member && item.is_attached(at + 3, "(");
    let is_declaring = |at: usize| matches!(item.word(at), "const" | "let" | "var");
    let is_sign = match item.word(at) {
        "console" => is_called,
        "Math" => is_called || is_member && item.word(at + 2) == "PI",
        "for" => item.word(at + 1) == "(" && is_declaring(at + 2),
        _ if at <= 1 && is_declaring(at) && item.word(at + 2) == "=" => {
            let is_function = item.word(at + 3) == "function" && item.word(at + 4) == "(";
            is_function || item.word(item.step_over(at + 3)) == "=>"
        }
        _ => false,
    };
    is_sign.then_some(JavaScript)
}

fn script(item: &Item, at: usize) -> Option<Language> {
    let is_named = item.kind(at + 1) == Kind::Lower && item.word(at + 1) != "qualified";
    match item.word(at) {
        "const" | "var" if item.kind(at + 1).is_name() && item.word(at + 2) == "=" => {
            Some(JavaScript)
        }
        "map" | "filter" | "reduce" | "forEach"
            if at > 0 && item.word(at - 1) == "." && item.has(&["=>", "function"]) =>
        {
            Some(JavaScript)
        }
        "===" | "!==" => Some(JavaScript),
        "import" if at == 0 && item.has(&["from"]) => Some(JavaScript),
        "import" if at == 0 && is_named => Some(Python),
        "from" if at == 0 && is_named && item.has(&["import"]) => Some(Python),
        "print" if item.is_attached(at + 1, "(") => Some(Python),
        "for" | "while" | "if" if at == 0 && opens_block(item) => Some(Python),
        _ => None,
    }
}

/// Whether its first line ends in Python's colon.
fn opens_block(item: &Item) -> bool {
    let end = item.positions().skip(1).find(|at| item.starts_line(*at));
    end.is_some_and(|end| item.is_attached(end - 1, ":"))
}

/// Only where an operator would mean something else in ours. Other expressions are just habits.
pub(super) fn of_expression(item: &Item) -> Option<Sign> {
    if item.is_equation() || !item.has_doubtful_operator() || item.interpolates() {
        return None;
    }
    let (language, word) = if item.has(&["lambda"]) && item.has(&[":"]) {
        (Python, "lambda")
    } else if item.has(&["for"]) && item.has(&["in"]) {
        (Python, "for")
    } else if item.has(&["=>"]) && item.has_attached_call() {
        (JavaScript, "=>")
    } else {
        return None;
    };
    let at = item.positions().find(|at| item.word(*at) == word)?;
    Some(Sign {
        language,
        weight: Weight::Expression,
        place: item.place(at),
    })
}
