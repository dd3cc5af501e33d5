//! Which of a project's declarations a query names, and in what order. Both searches ask here.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::outline::{Item, Kind, Outline};
use crate::source::{IndexedFile, fold};

/// A query may start with one of these, as in `class Lantern`.
const KEYWORDS: &[&str] = &[
    "class",
    "def",
    "enum",
    "fn",
    "func",
    "interface",
    "struct",
    "trait",
];
const OWNERS_KEPT: usize = 4;
const TEST_FOLDERS: &[&str] = &[
    "__mocks__",
    "__tests__",
    "e2e",
    "fixtures",
    "mocks",
    "spec",
    "specs",
    "test",
    "testdata",
    "tests",
];
const SIDE_FOLDERS: &[&str] = &[
    "_vendor",
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "build",
    "demo",
    "demos",
    "dist",
    "doc",
    "docs",
    "example",
    "examples",
    "samples",
    "stubs",
    "third_party",
    "typings",
    "vendor",
];

/// What a declaration loses against a public type or function at the top of a source file.
mod penalty {
    pub const PRIVATE: u8 = 1;
    pub const VARIABLE_OR_INNER_TYPE: u8 = 2;
    pub const METHOD: u8 = 4;
    /// A prototype, an overload's signature, an abstract method or a second name.
    pub const STUB: u8 = 6;
    pub const LOCAL: u8 = 7;
    pub const FIELD: u8 = 8;
    pub const MODULE: u8 = 8;
    pub const ASIDE: u8 = 9;
    pub const TEST: u8 = 10;
    pub const REEXPORT: u8 = 20;
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Declaration {
    pub name: String,
    /// The types, modules and functions that hold it, the innermost first.
    pub owners: Vec<String>,
    /// The line of its name.
    pub line: u32,
    /// The lower, the likelier it is what a search for its name is after.
    pub penalty: u8,
}

/// A declaration with the lines that it takes.
pub struct Placed {
    pub declaration: Declaration,
    /// With its decorators.
    pub first_line: u32,
    pub last_line: u32,
    /// A variable, a field or a function's own helper, which is best read with its neighbours.
    pub is_minor: bool,
}

impl IndexedFile {
    /// In source order.
    pub fn declarations(&self) -> impl Iterator<Item = Placed> {
        let outline = self.outline();
        let items = outline.items.iter().filter(|it| it.declares_name());
        items.map(|item| {
            let is_major = matches!(
                item.kind,
                Kind::Function | Kind::Type | Kind::Trait | Kind::Test
            );
            Placed {
                declaration: Declaration::of(outline, item),
                first_line: item.line - item.lines_above,
                last_line: item.end_line,
                is_minor: !is_major || outline.is_local(item),
            }
        })
    }
}

impl Declaration {
    pub(crate) fn of(outline: &Outline, item: &Item) -> Declaration {
        sno_budget::checkpoint();
        let written = Some(&item.owner).filter(|owner| !owner.is_empty());
        let owners = written
            .into_iter()
            .chain(outline.parents(item).map(|it| &it.name));
        let is_member =
            written.is_some() || outline.parents(item).any(|it| it.kind != Kind::Module);
        let mut penalty = match item.kind {
            Kind::Reexport => penalty::REEXPORT,
            Kind::Module => penalty::MODULE,
            Kind::Field => penalty::FIELD,
            Kind::Test => penalty::TEST,
            _ if outline.is_local(item) => penalty::LOCAL,
            Kind::Function | Kind::Constant if is_member => penalty::METHOD,
            Kind::Type | Kind::Trait if is_member => penalty::VARIABLE_OR_INNER_TYPE,
            Kind::Constant | Kind::Macro => penalty::VARIABLE_OR_INNER_TYPE,
            _ => 0,
        };
        if item.is_stub {
            penalty += penalty::STUB;
        }
        if !item.is_public {
            penalty += penalty::PRIVATE;
        }
        Declaration {
            name: item.name.clone(),
            owners: owners.take(OWNERS_KEPT).cloned().collect(),
            line: item.line,
            penalty,
        }
    }

    /// A Vue or Svelte file declares the component that it is named after.
    pub fn of_component(path: &str) -> Option<Declaration> {
        let stem = path.strip_suffix(".vue").or(path.strip_suffix(".svelte"))?;
        Some(Declaration {
            name: stem.rsplit('/').next()?.to_owned(),
            owners: Vec::new(),
            line: 1,
            penalty: penalty::METHOD,
        })
    }
}

/// A query that is a name, such as `light`, `Lantern.light()` or `lamps::Lantern`.
pub struct Name<'a> {
    pub bare: &'a str,
    /// The innermost first.
    qualifiers: Vec<&'a str>,
}

/// How well a declaration answers a name. The least is the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    pub is_other_case: bool,
    qualifier: Qualifier,
    penalty: u8,
    is_under_src: Reverse<bool>,
    depth: usize,
}

/// What the last qualifier of a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Qualifier {
    Owner,
    /// The file or a folder of something that has no owner.
    Module,
    OwnerInOtherCase,
    FurtherOut,
}

impl<'a> Name<'a> {
    pub fn parse(query: &'a str) -> Option<Name<'a>> {
        let query = query.trim().trim_matches('`').trim_end_matches("()");
        let written = match query.split_once(' ') {
            Some((keyword, rest)) if KEYWORDS.contains(&keyword) => rest,
            _ => query,
        };
        let parts = written.trim_start_matches('#').rsplit(['.', '#']);
        let mut parts: Vec<&str> = parts.flat_map(|part| part.rsplit("::")).collect();
        let is_name = |part: &&str| {
            let is_allowed = |c: char| c.is_alphanumeric() || "_$-?!~'".contains(c);
            !part.is_empty() && part.chars().all(is_allowed)
        };
        if !parts.iter().all(is_name) {
            return None;
        }
        Some(Name {
            bare: parts.remove(0),
            qualifiers: parts,
        })
    }

    pub(crate) fn is(&self, declared: &str) -> bool {
        is_same_but_for_case(self.bare, declared)
    }

    /// Whether a file's text or path has every qualifier.
    pub(crate) fn may_be_in(&self, path: &str, source: &IndexedFile) -> bool {
        self.qualifiers.iter().all(|qualifier| {
            let qualifier = fold(qualifier);
            fold(path).contains(&qualifier) || source.folded().contains(&qualifier)
        })
    }

    /// `None` if it is not the declaration that is named. `path` is from the project's root.
    pub fn fit(&self, path: &str, declaration: &Declaration) -> Option<Fit> {
        if !self.is(&declaration.name) {
            return None;
        }
        let owners = declaration.owners.iter().map(String::as_str);
        let around = owners.chain(path.split(['/', '.']));
        let is_around = |qualifier: &&str| {
            let mut around = around.clone();
            around.any(|it| is_same_but_for_case(it, qualifier))
        };
        if !self.qualifiers.iter().all(is_around) {
            return None;
        }
        let qualifier = match (self.qualifiers.first(), declaration.owners.first()) {
            (None, _) => Qualifier::Owner,
            (Some(last), Some(owner)) if last == owner => Qualifier::Owner,
            (Some(_), None) => Qualifier::Module,
            (Some(last), Some(owner)) if is_same_but_for_case(last, owner) => {
                Qualifier::OwnerInOtherCase
            }
            _ => Qualifier::FurtherOut,
        };
        Some(Fit {
            is_other_case: self.bare != declaration.name,
            qualifier,
            penalty: declaration.penalty + path_penalty(path),
            is_under_src: Reverse(path.split('/').any(|folder| folder == "src")),
            depth: path.matches('/').count(),
        })
    }
}

fn is_same_but_for_case(a: &str, b: &str) -> bool {
    if a.is_ascii() {
        return a.eq_ignore_ascii_case(b);
    }
    a.to_lowercase() == b.to_lowercase()
}

/// 0 for the project's own source, and more for its tests, examples, stubs and copies.
pub(crate) fn path_penalty(path: &str) -> u8 {
    let place = match is_test_path(path) {
        true => penalty::TEST,
        false if is_under(path, SIDE_FOLDERS) => penalty::ASIDE,
        false => 0,
    };
    let is_stub = path.ends_with(".pyi") || stem(path).ends_with(".d");
    place + if is_stub { penalty::STUB } else { 0 }
}

pub(crate) fn is_test_path(path: &str) -> bool {
    let stem = stem(path);
    let endings = ["_test", ".test", "_spec", ".spec", "Test", "Tests"];
    is_under(path, TEST_FOLDERS)
        || stem.starts_with("test_")
        || matches!(stem, "conftest" | "tests")
        || endings.iter().any(|ending| stem.ends_with(ending))
}

fn is_under(path: &str, known: &[&str]) -> bool {
    let mut folders = path.rsplit('/').skip(1);
    folders.any(|folder| known.iter().any(|it| it.eq_ignore_ascii_case(folder)))
}

fn stem(path: &str) -> &str {
    let file = path.rsplit('/').next().unwrap_or(path);
    file.rsplit_once('.').map_or(file, |(stem, _)| stem)
}
