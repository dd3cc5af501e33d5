//! What one line declares, judged by its words alone.

use super::dialect::{Dialect, Style};
use crate::outline::Kind;

/// The rest of a line is not looked at.
const MAX_LINE_BYTES: usize = 400;
const MODIFIERS: &str = "abstract annotation async case cdef companion const convenience cpdef data \
    declare default export extern external file fileprivate final implicit indirect infix inline \
    inner internal lateinit lazy local mutable mutating nonisolated open operator override partial \
    private protected pub public readonly rec ref required sealed static suspend tailrec typedef \
    unsafe value virtual weak";
const SQL_MODIFIERS: &str = "concurrently create exists if materialized not or replace temp temporary unique unlogged virtual";
/// A line that starts with one of these is a statement, though it may look like `Type name(`.
const STATEMENTS: &str = "assert await case catch class delete do else export for foreach from goto \
    if import in is library lock namespace new package part raise return select struct switch throw \
    using when where while with yield";

#[derive(Default)]
pub(super) struct Declared<'a> {
    pub kind: Kind,
    /// A part of the line.
    pub name: &'a str,
    pub owner: &'a str,
    pub is_private: bool,
    /// No keyword says so, and in a function's body it is more likely a statement.
    pub is_guess: bool,
}

pub(super) fn declaration<'a>(code: &'a str, dialect: &Dialect) -> Option<Declared<'a>> {
    let code = &code[..code.floor_char_boundary(MAX_LINE_BYTES)];
    let is_sql = dialect.style == Style::Sql;
    if is_sql && !word(code).0.eq_ignore_ascii_case("create") {
        return None;
    }
    let is_in = |list: &str, word: &str| {
        let mut known = list.split(' ').filter(|it| !it.is_empty());
        known.any(|it| it == word || is_sql && it.eq_ignore_ascii_case(word))
    };
    let modifiers = if is_sql { SQL_MODIFIERS } else { MODIFIERS };
    let (mut rest, mut keyword, mut is_private) = (code, None, false);
    loop {
        let (first, after) = word(rest);
        // In `val data = 1` and `def type(x)`, the second word is the name.
        let is_followed = after.starts_with([' ', '\t', '<', '*'])
            && after
                .trim_start()
                .starts_with(|c| is_name(c) || "\"`[<(*&".contains(c));
        if is_in(dialect.keywords, first) && is_followed && keyword.is_none_or(may_lead) {
            keyword = Some(first);
            rest = after.trim_start();
        } else if is_in(modifiers, first)
            && is_followed
            && (keyword.is_none() || is_sql || first == "rec")
        {
            is_private |= matches!(first, "private" | "fileprivate" | "local");
            rest = after.trim_start();
        } else if let Some(after) = after.strip_prefix("(set) ") {
            rest = after;
        } else if first.starts_with('@') && keyword.is_none() && !after.is_empty() {
            rest = past(after, '(', ')')?;
        } else {
            break;
        }
    }
    let declared = match keyword {
        Some(keyword) => after_keyword(keyword, rest, dialect.style)?,
        None => without_keyword(rest, dialect.style, rest.len() < code.len())?,
    };
    if !declared
        .name
        .starts_with(|c: char| is_name(c) && !c.is_numeric())
    {
        return None;
    }
    Some(Declared {
        is_private: is_private || keyword == Some("defp"),
        ..declared
    })
}

/// A line of Terraform's `locals` block.
pub(super) fn local_value(code: &str) -> Option<Declared<'_>> {
    let (_, name, after) = path(code, Style::Labels);
    if !code.starts_with(is_name) || !after.trim_start().starts_with('=') {
        return None;
    }
    Some(Declared {
        kind: Kind::Constant,
        name,
        owner: "local",
        ..Declared::default()
    })
}

/// As in `enum class`, `class func`, `fun interface` and `record struct`.
fn may_lead(keyword: &str) -> bool {
    matches!(
        keyword,
        "enum" | "class" | "const" | "fun" | "record" | "mixin" | "module"
    )
}

fn kind_of(keyword: &str) -> Kind {
    match keyword.to_ascii_lowercase().as_str() {
        "const" | "let" | "output" | "val" | "var" | "variable" => Kind::Constant,
        "#define" | "defmacro" | "defmacrop" | "macro" => Kind::Macro,
        "extension" => Kind::Impl,
        "namespace" | "schema" => Kind::Module,
        "interface" | "protocol" | "service" | "trait" => Kind::Trait,
        "def" | "defguard" | "defp" | "fn" | "fun" | "func" | "function" | "modifier"
        | "mutation" | "procedure" | "query" | "rpc" | "sub" | "trigger" => Kind::Function,
        _ => Kind::Type,
    }
}

fn after_keyword<'a>(keyword: &str, rest: &'a str, style: Style) -> Option<Declared<'a>> {
    let mut kind = kind_of(keyword);
    let mut rest = past(rest, '<', '>')?;
    if keyword == "func" {
        rest = past(rest, '(', ')')?;
    }
    let (mut owner, mut name, after) = path(rest.trim_start_matches(['*', '&', ' ']), style);
    let after = after.trim_start();
    if owner == "self" {
        owner = "";
    }
    if style == Style::Labels && after.starts_with('"') {
        (owner, name) = (name, path(after, style).1);
    } else if style == Style::Labels {
        // As a reference spells it.
        owner = match keyword {
            "variable" => "var",
            "module" => "module",
            _ => "",
        };
    }
    if style == Style::TypeFirst && kind == Kind::Type && keyword != "typedef" {
        let (second, tail) = word(after);
        let is_macro = name.bytes().all(|it| it.is_ascii_uppercase() || it == b'_');
        let is_clause = ["extends", "implements", "final", "where", "with", "on"].contains(&second);
        if is_macro && !is_clause && !second.is_empty() && !tail.starts_with(['(', ';']) {
            name = second;
        } else if after.starts_with(['*', '&', ';']) || !is_clause && !second.is_empty() {
            // As in `struct node *next(void)`, which only uses the type.
            return type_first(rest, false);
        }
    }
    if kind == Kind::Constant && after.starts_with('=') {
        let value = word(after[1..].trim_start()).0;
        if matches!(value, "struct" | "enum" | "union") {
            kind = Kind::Type;
        } else if value.starts_with("@import") || value == "require" {
            return None;
        }
    }
    Some(Declared {
        kind,
        name,
        owner,
        ..Declared::default()
    })
}

fn without_keyword(code: &str, style: Style, has_modifier: bool) -> Option<Declared<'_>> {
    if style == Style::TypeFirst {
        return type_first(code, has_modifier);
    }
    // PHP's constants.
    if let Some(quoted) = code.strip_prefix("define(") {
        return after_keyword(
            "const",
            quoted.trim_start().strip_prefix(['\'', '"'])?,
            style,
        );
    }
    let (owner, name, after) = path(code, style);
    let after = after.trim_start();
    let value = after.strip_prefix('=').or(after.strip_prefix("<-"));
    let value = value.filter(|it| !it.starts_with(['=', '>', '~']));
    let is_constant = name.len() > 1 && !name.contains(char::is_lowercase);
    let kind = match style {
        _ if !code.starts_with(is_name) || code.contains("require(") => return None,
        Style::Sql | Style::Labels => return None,
        Style::Shell if after.starts_with("()") => Kind::Function,
        Style::Signatures if after.starts_with("::") => Kind::Function,
        _ if word(value?.trim_start()).0 == "function" => Kind::Function,
        _ if is_constant || has_modifier => Kind::Constant,
        _ => return None,
    };
    Some(Declared {
        kind,
        name,
        owner,
        ..Declared::default()
    })
}

/// As in `List<T> name<T>(`, `int name =` and, after a modifier, `Name(` and `int Name { get; }`.
fn type_first(code: &str, has_modifier: bool) -> Option<Declared<'_>> {
    // A result may be a tuple.
    let has_tuple = has_modifier && code.starts_with('(');
    let code = if has_tuple {
        past(code, '(', ')')?
    } else {
        code
    };
    let first = word(code).0;
    if !code.starts_with(is_name) || STATEMENTS.split(' ').any(|it| it == first) {
        return None;
    }
    let mut depth = 0;
    let end = code.find(|c| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        depth == 0 && "({=;".contains(c)
    });
    let (head, tail) = code.split_at(end.unwrap_or(code.len()));
    let mut head = head.trim_end();
    if head.ends_with('>') {
        head = &head[..head.rfind('<')?];
    }
    let before = head.trim_end_matches(is_name);
    let name = &head[before.len()..];
    let qualified = before.strip_suffix("::").or(before.strip_suffix('.'));
    let ty = qualified.map_or(before, |it| it.trim_end_matches(is_name));
    let owner = qualified.map_or("", |it| &it[ty.len()..]);
    let is_type = ty.ends_with([' ', '\t', '*', '&'])
        && ty
            .trim_end()
            .ends_with(|c| is_name(c) || ">]?*&".contains(c))
        && ty
            .chars()
            .all(|c| is_name(c) || " \t<>[]?*&,.:".contains(c))
        && !ty.contains(": ")
        && !ty.contains(" ?");
    let is_function = tail.starts_with('(') || ty.ends_with(" get ");
    let is_whole = !tail.is_empty() || has_modifier;
    if !(is_type || ty.is_empty() && has_modifier) || !is_whole {
        return None;
    }
    Some(Declared {
        kind: if is_function {
            Kind::Function
        } else {
            Kind::Constant
        },
        name,
        owner,
        is_private: false,
        is_guess: true,
    })
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// The first word, which may start with `#` or `@`, and what follows it.
fn word(text: &str) -> (&str, &str) {
    let bare = text.strip_prefix(['#', '@']).unwrap_or(text);
    text.split_at(text.len() - bare.trim_start_matches(is_name).len())
}

/// Skips the brackets that a text starts with, if it does. `None` if they are not closed.
fn past(text: &str, open: char, close: char) -> Option<&str> {
    if !text.starts_with(open) {
        return Some(text.trim_start());
    }
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    })?;
    Some(text[end + 1..].trim_start())
}

/// The last two parts of `a.b::c` or `"a"."b"`, and what follows.
fn path(mut text: &str, style: Style) -> (&str, &str, &str) {
    const QUOTES: [char; 4] = ['"', '`', '[', ']'];
    let takes_dashes = matches!(style, Style::Shell | Style::Labels);
    let mut owner = "";
    loop {
        let bare = text.trim_start_matches(QUOTES);
        let mut after = bare.trim_start_matches(|c| is_name(c) || takes_dashes && c == '-');
        // Ruby's `empty?` and `save!`.
        after = after.strip_prefix(['?', '!']).unwrap_or(after);
        let name = &bare[..bare.len() - after.len()];
        if bare.len() < text.len() {
            after = after.trim_start_matches(QUOTES);
        }
        let past_generics = past(after, '<', '>').filter(|it| it.starts_with('.'));
        let joined = past_generics.unwrap_or(after);
        let next = ["::", ".", ":"]
            .iter()
            .find_map(|it| joined.strip_prefix(it));
        let is_part = |it: &&str| it.trim_start_matches(QUOTES).starts_with(is_name);
        match next.filter(is_part) {
            Some(next) => (owner, text) = (name, next),
            None => return (owner, name, after),
        }
    }
}
