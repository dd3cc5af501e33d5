//! The languages, other than Rust and Synoema, whose declarations are read.

use std::path::Path;

use super::tree::Grammar;

#[derive(Debug, PartialEq, Eq)]
pub struct Dialect {
    pub(crate) name: &'static str,
    endings: &'static str,
    pub(super) grammar: Option<Grammar>,
    /// The words that a declared name follows. With a grammar, they serve where it fails.
    pub(super) keywords: &'static str,
    pub(super) style: Style,
}

/// How a line declares a name without a keyword.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Style {
    /// `NAME = value` and `name = function`.
    Assignments,
    /// `int name(int x) {`.
    TypeFirst,
    /// `name() {`.
    Shell,
    /// `name :: Type`.
    Signatures,
    /// `CREATE TABLE name`, in any case.
    Sql,
    /// `resource "kind" "name" {`.
    Labels,
}

const SCRIPT: &str = "class const enum function interface let namespace type var";
const C: &str = "#define class enum namespace struct union";

const fn parsed(
    name: &'static str,
    endings: &'static str,
    grammar: Grammar,
    keywords: &'static str,
) -> Dialect {
    let style = match grammar {
        Grammar::C | Grammar::Cpp | Grammar::Java => Style::TypeFirst,
        _ => Style::Assignments,
    };
    Dialect {
        grammar: Some(grammar),
        ..by_lines(name, endings, style, keywords)
    }
}

const fn by_lines(
    name: &'static str,
    endings: &'static str,
    style: Style,
    keywords: &'static str,
) -> Dialect {
    Dialect {
        name,
        endings,
        grammar: None,
        keywords,
        style,
    }
}

#[rustfmt::skip]
static DIALECTS: &[Dialect] = {
    use Style::*;
    &[
        parsed("Python", "py pyi pyw", Grammar::Python, "class def"),
        parsed("JavaScript", "js jsx mjs cjs", Grammar::JavaScript, SCRIPT),
        parsed("TypeScript", "ts mts cts", Grammar::TypeScript, SCRIPT),
        parsed("TypeScript", "tsx", Grammar::Tsx, SCRIPT),
        parsed("Vue", "vue", Grammar::Component, SCRIPT),
        parsed("Svelte", "svelte", Grammar::Component, SCRIPT),
        parsed("Go", "go", Grammar::Go, "const func type var"),
        parsed("Java", "java", Grammar::Java, "class enum interface record"),
        parsed("C", "c", Grammar::C, C),
        parsed("C or C++", "h", Grammar::Cpp, C),
        parsed("C++", "cc cpp cxx c++ hh hpp hxx h++ inl ipp tcc ino cu cuh", Grammar::Cpp, C),
        by_lines("C#", "cs csx", TypeFirst, "class enum interface namespace record struct"),
        by_lines("Cython", "pyx pxd", TypeFirst, "class def enum struct"),
        by_lines("Dart", "dart", TypeFirst, "class enum extension mixin typedef"),
        by_lines("Elixir", "ex exs", Assignments, "def defguard defmacro defmacrop defmodule defp defprotocol"),
        by_lines("GraphQL", "graphql gql", Assignments, "enum fragment input interface mutation query scalar type union"),
        by_lines("Groovy", "groovy gradle", TypeFirst, "class def enum interface trait"),
        by_lines("Haskell", "hs", Signatures, "class data module newtype type"),
        by_lines("Julia", "jl", Assignments, "const function macro module struct type"),
        by_lines("Kotlin", "kt kts", Assignments, "class enum fun interface object typealias val var"),
        by_lines("Lua", "lua luau", Assignments, "function type"),
        by_lines("Objective-C", "m mm", TypeFirst, "#define @implementation @interface @protocol enum struct"),
        by_lines("OCaml", "ml mli", Assignments, "exception let module type val"),
        by_lines("Perl", "pl pm", Assignments, "package sub"),
        by_lines("PHP", "php", Assignments, "class const enum function interface trait"),
        by_lines("PowerShell", "ps1 psm1", Shell, "class enum function"),
        by_lines("Protobuf", "proto", Assignments, "enum message rpc service"),
        by_lines("R", "r", Assignments, ""),
        by_lines("Ruby", "rb rake", Assignments, "class def module"),
        by_lines("Scala", "scala sc", Assignments, "class def enum object trait type val var"),
        by_lines("shell", "sh bash zsh ksh fish", Shell, "function"),
        by_lines("Solidity", "sol", Assignments, "contract enum event function interface library modifier struct"),
        by_lines("Sounio", "sio", Assignments, "const enum fn struct trait type"),
        by_lines("SQL", "sql", Sql, "function index procedure schema sequence table trigger type view"),
        by_lines("Swift", "swift", Assignments, "actor class enum extension func let protocol struct typealias var"),
        by_lines("Terraform", "tf hcl", Labels, "data module output resource variable"),
        by_lines("Zig", "zig", Assignments, "const fn var"),
    ]
};

impl Dialect {
    pub(crate) fn of(path: &Path) -> Option<&'static Dialect> {
        let ending = path.extension()?.to_str()?;
        let has_it = |dialect: &&Dialect| {
            let mut endings = dialect.endings.split(' ');
            endings.any(|known| known.eq_ignore_ascii_case(ending))
        };
        DIALECTS.iter().find(has_it)
    }
}
