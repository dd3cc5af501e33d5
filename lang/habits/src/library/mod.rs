//! Other languages' library functions, as expressions over ours.
//!
//! A table has one row a line: names, then `=`, then a template. In a template `$1` is an
//! argument as an atom, `#1` one as an operand, `<1` one less than it, and `@` a fresh name.

use std::rc::Rc;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use sno_syntax::ast::BinaryOp;
use sno_syntax::token::Kind;

use crate::code::{APPLICATION, ATOM, Code, OPEN, Shape, fresh_name, uses, words};

type Table = LazyLock<FxHashMap<&'static str, Vec<&'static str>>>;

static FUNCTIONS: Table = LazyLock::new(|| table(include_str!("functions.txt")));
static CALLS: Table = LazyLock::new(|| table(include_str!("calls.txt")));
static RIVALS: Table = LazyLock::new(|| table(include_str!("rivals.txt")));
static TYPES: Table = LazyLock::new(|| table(include_str!("types.txt")));

type Definitions = LazyLock<FxHashMap<&'static str, &'static str>>;

static DEFINITIONS: Definitions = LazyLock::new(|| definitions(include_str!("definitions.sno")));
static HELPERS: Definitions = LazyLock::new(|| definitions(include_str!("helpers.sno")));

fn definitions(text: &'static str) -> FxHashMap<&'static str, &'static str> {
    let paragraphs = text.split("\n\n").skip(1);
    paragraphs
        .filter_map(|text| Some((text.split_once(' ')?.0, text.trim_end())))
        .collect()
}

fn table(text: &'static str) -> FxHashMap<&'static str, Vec<&'static str>> {
    let mut table: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (names, template) in text
        .lines()
        .filter(|line| !line.starts_with("--"))
        .filter_map(|line| line.split_once(" = "))
    {
        names
            .split(' ')
            .for_each(|name| table.entry(name).or_default().push(template));
    }
    table
}

/// How much of a program's own naming a template would run into.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clash {
    None,
    /// A variable somewhere has the name. If it is in scope, the next check will say so.
    Variable,
    /// The program's own function would be called in place of the library's.
    Function,
}

/// The code for a foreign function, curried, applied to `args`.
pub fn foreign_function(name: &str, args: &[Code], clash: &dyn Fn(&str) -> Clash) -> Option<Code> {
    Some(fill(choose(FUNCTIONS.get(name)?, clash)?, args))
}

/// As [`foreign_function`], for a name that the check has found undefined.
pub fn undefined_function(
    name: &str,
    args: &[Code],
    clash: &dyn Fn(&str) -> Clash,
) -> Option<Code> {
    foreign_function(name, args, clash)
        .or_else(|| foreign_function(&format!("{name}:late"), args, clash))
}

/// Every reading of a call whose meaning only its types can decide.
pub fn foreign_rivals(name: &str, args: &[Code], clash: &dyn Fn(&str) -> Clash) -> Vec<Code> {
    // Both arguments are Strings, so only their looks tell which is the separator.
    let is_separator = |arg: &Code| {
        arg.is_string() && !arg.text.replace("\\n", "").contains(char::is_alphanumeric)
    };
    let templates = match (name, args) {
        ("split", [_, second]) if is_separator(second) => &["str_split $1 $2"][..],
        ("split", [first, _]) if is_separator(first) => &["str_split $2 $1"],
        ("split", [only]) if is_separator(only) => &["str_split $2 $1"],
        ("replace", [first, old, _])
            if old.is_string() && (!first.is_string() || first.text.len() > old.text.len()) =>
        {
            &["str_replace"]
        }
        _ => RIVALS.get(name).map_or(&[][..], Vec::as_slice),
    };
    let fitting = templates
        .iter()
        .filter(|template| !args.is_empty() && args.len() + 1 >= arity(template));
    fitting
        .filter_map(|template| choose(&[template], clash))
        .map(|template| fill(template, args))
        .collect()
}

pub fn is_foreign_function(name: &str) -> bool {
    FUNCTIONS.contains_key(name)
}

/// The code for `name(args)`, whose meaning depends on the number of arguments. A method's name
/// starts with `.`, and its receiver is the first argument.
pub(crate) fn foreign_call(
    name: &str,
    args: &[Code],
    clash: &dyn Fn(&str) -> Clash,
) -> Option<Code> {
    Some(fill(
        choose(CALLS.get(&*format!("{name}/{}", args.len()))?, clash)?,
        args,
    ))
}

/// The start of the names of our functions on a type that has another language's name too.
pub fn functions_prefix(ty: &str) -> Option<&'static str> {
    match ty {
        "Array" => Some("array_"),
        "Dict" => Some("dict_"),
        _ => None,
    }
}

/// Our name for another language's type.
pub fn foreign_type(name: &str) -> Option<&'static str> {
    TYPES.get(name).map(|rows| rows[0])
}

/// The definition of a helper, or of a well-known function that our library lacks.
pub fn foreign_definition(name: &str) -> Option<&'static str> {
    HELPERS.get(name).or_else(|| DEFINITIONS.get(name)).copied()
}

/// Whether translations call a function of this name, and add it to the program.
pub fn is_helper(name: &str) -> bool {
    HELPERS.contains_key(name)
}

/// Whether `text` defines the helper as a fix would have.
pub fn has_helper(text: &str, name: &str) -> bool {
    HELPERS
        .get(name)
        .is_some_and(|helper| helper.lines().all(|line| text.contains(line)))
}

/// The definitions of the helpers that `text` calls and lacks.
pub fn helpers_for(text: &str) -> Vec<&'static str> {
    let names = uses(text).into_iter().map(|place| &text[place]);
    let mut names: Vec<&str> = names.filter(|name| is_helper(name)).collect();
    names.sort_unstable();
    names.dedup();
    let is_defined = |name: &str| {
        text.lines()
            .any(|line| line.split(' ').next() == Some(name))
    };
    names.retain(|name| !is_defined(name));
    names.into_iter().map(|name| HELPERS[name]).collect()
}

/// Every template with sample arguments `a1`, `a2` and so on, for the test that they all check.
pub fn foreign_samples() -> Vec<(String, String)> {
    let args: Vec<Code> = (1..=4)
        .map(|number| Code::name(format!("a{number}")))
        .collect();
    let rows = FUNCTIONS.iter().chain(CALLS.iter()).chain(RIVALS.iter());
    let templates =
        rows.flat_map(|(name, templates)| templates.iter().map(move |template| (name, template)));
    templates
        .map(|(name, template)| {
            (
                name.to_string(),
                fill(template, &args[..arity(template)]).text,
            )
        })
        .collect()
}

fn choose(templates: &[&'static str], clash: &dyn Fn(&str) -> Clash) -> Option<&'static str> {
    let worst = |template: &&str| {
        // No name of the program's can hide a qualified one.
        let names = words(template).filter(|word| !template.contains(&format!("Prelude.{word}")));
        let in_helpers = words(template).filter_map(|word| HELPERS.get(word));
        let calls_own = in_helpers
            .flat_map(|helper| words(helper))
            .any(|word| clash(word) == Clash::Function);
        match names.map(clash).max() {
            _ if calls_own => Clash::Function,
            worst => worst.unwrap_or(Clash::None),
        }
    };
    templates
        .iter()
        .copied()
        .min_by_key(worst)
        .filter(|template| worst(template) < Clash::Function)
}

fn arity(template: &str) -> usize {
    let holes = template
        .as_bytes()
        .windows(2)
        .filter(|pair| b"$#<".contains(&pair[0]) && pair[1].is_ascii_digit());
    holes
        .map(|pair| usize::from(pair[1] - b'0'))
        .max()
        .unwrap_or(0)
}

/// Missing arguments become a lambda's parameters, and further ones are applied to the result.
pub fn fill(template: &str, args: &[Code]) -> Code {
    let (given, further) = args.split_at(arity(template).min(args.len()));
    let mut all = given.to_vec();

    while all.len() < arity(template) {
        all.push(Code::name(fresh_name(&all)));
    }
    let (mut text, mut rest) = (String::new(), template);
    while let Some(at) = rest.find(['$', '#', '<', '@']) {
        let number = rest[at + 1..]
            .chars()
            .next()
            .and_then(|digit| digit.to_digit(10));
        let (hole, length) = match (
            rest.as_bytes()[at],
            number.map(|number| &all[number as usize - 1]),
        ) {
            (b'@', _) => (fresh_name(&all), 1),
            (b'$', Some(arg)) => (arg.at(ATOM), 2),
            (b'#', Some(arg)) => (arg.at(APPLICATION), 2),
            (_, Some(arg)) => (arg.predecessor().at(BinaryOp::Add.precedence()), 2),
            (_, None) => (rest[at..=at].to_owned(), 1),
        };
        text = text + &rest[..at] + &hole;
        rest = &rest[at + length..];
    }
    let code = match template {
        "$1" => all[0].clone(),
        "floor_mod $1 $2" => Code::new(text + rest, APPLICATION)
            .shaped(Shape::Modulo(Rc::new([all[0].clone(), all[1].clone()]))),
        _ if words(template).next() == Some(template) => Code::name(template),
        _ => Code::new(text + rest, level(template)),
    };
    match all.split_off(given.len()) {
        missing if missing.is_empty() => Code::apply(&code, further),
        missing => Code::lambda(missing, code),
    }
}

/// How tightly a template binds, by what stands outside its brackets.
fn level(template: &str) -> u8 {
    let plain = template
        .replace(['$', '#', '@'], "a")
        .replace("<1", "a")
        .replace("<2", "a");
    let tokens = sno_syntax::lex(&plain).tokens;
    let (mut index, mut level) = (0, ATOM);
    while tokens[index].kind != Kind::End {
        let token = tokens[index];
        level = level.min(match token.kind {
            Kind::Op(op) => op.precedence(),
            Kind::Question | Kind::Backslash => OPEN,
            _ if index > 0 && token.spaced => APPLICATION,
            _ => ATOM,
        });
        index = token
            .partner
            .map_or(index, |partner| index.max(partner as usize))
            + 1;
    }
    level
}
