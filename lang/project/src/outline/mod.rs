//! What a file declares.

mod broken_rust;
mod foreign;
mod rust;
mod rust_parse;
mod synoema;

use crate::source::{IndexedFile, Language, one_line};
pub use foreign::Dialect;
pub(crate) use foreign::count_tests;

/// The inferred type of each name in a Synoema file, as in `main` or `Module.name`.
pub type Types = std::collections::HashMap<String, String>;

const SIGNATURE_BYTES: usize = 240;
const DESCRIPTION_BYTES: usize = 400;

#[derive(Default)]
pub(crate) struct Outline {
    /// The first paragraph of the opening comment, or a manifest's description.
    pub description: String,
    /// In source order, so that a block comes before its members.
    pub items: Vec<Item>,
    pub tests: usize,
    /// The first syntax error, with its line. The items are then a best effort.
    pub problem: Option<String>,
    /// What a manifest declares.
    pub package: Option<Package>,
}

pub(crate) struct Package {
    pub name: String,
    /// The root file of a crate's library, from the manifest's folder.
    pub library: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    #[default]
    Function,
    Type,
    Trait,
    Constant,
    /// Or a variant, in a language other than Rust and Synoema.
    Field,
    Macro,
    Module,
    /// One name of a `pub use`, or `*`.
    Reexport,
    Impl,
    Test,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Item {
    pub kind: Kind,
    /// For an `impl`, the name of its type.
    pub name: String,
    pub signature: String,
    pub line: u32,
    /// How many lines its decorators, or its result's type, take before `line`.
    pub lines_above: u32,
    pub end_line: u32,
    pub is_public: bool,
    /// Whether it only stands for a definition elsewhere, as a prototype does.
    pub is_stub: bool,
    /// The type of a method that is written outside it.
    pub owner: String,
    /// The place in the outline of the module, trait or `impl` that holds it.
    pub parent: Option<usize>,
    /// For a re-export, the path that it names.
    pub target: Vec<String>,
    pub doc: String,
    pub contracts: Vec<String>,
    pub examples: Vec<String>,
}

impl Language {
    /// `None` for one whose declarations are not read.
    pub(crate) fn name(self) -> Option<&'static str> {
        match self {
            Language::Rust => Some("Rust"),
            Language::Synoema => Some("Synoema"),
            Language::Foreign(dialect) => Some(dialect.name),
            _ => None,
        }
    }
}

impl Item {
    /// Whether its name starts here, which that of an `impl` or a plain `pub use` does not.
    pub fn declares_name(&self) -> bool {
        self.kind != Kind::Impl && self.target.last() != Some(&self.name)
    }

    /// Whether this is a Synoema function whose signature has no type.
    fn lacks_type(&self) -> bool {
        let rest = self.signature.strip_prefix(&self.name);
        self.kind == Kind::Function && rest.is_some_and(|rest| !rest.trim_start().starts_with(':'))
    }
}

impl Outline {
    pub fn of(source: &IndexedFile) -> Outline {
        match source.language {
            Language::Rust => rust::outline(source),
            Language::Synoema => synoema::outline(source),
            Language::Foreign(dialect) => foreign::outline(source, dialect),
            Language::Manifest => manifest(source).unwrap_or_default(),
            Language::OtherCode | Language::Prose => Outline::default(),
        }
    }

    /// The innermost declaration that holds a line.
    pub fn enclosing(&self, line: u32) -> Option<&Item> {
        let holders = self.items.iter().rev();
        holders
            .filter(|item| item.kind != Kind::Field)
            .filter(|item| (item.line - item.lines_above..=item.end_line).contains(&line))
            .min_by_key(|item| item.end_line - item.line)
    }

    /// The blocks around an item, the innermost first.
    pub fn parents<'a>(&'a self, item: &'a Item) -> impl Iterator<Item = &'a Item> {
        let parent = |item: &Item| item.parent.map(|place| &self.items[place]);
        std::iter::successors(parent(item), move |item| parent(item))
    }

    /// Whether it lies in a function's body.
    pub fn is_local(&self, item: &Item) -> bool {
        self.parents(item).any(|it| it.kind == Kind::Function)
    }

    /// As in `Vector.dot`, with `.` for a separator.
    pub fn modules_and_name(&self, item: &Item, separator: &str) -> String {
        let modules = self.parents(item).filter(|it| it.kind == Kind::Module);
        modules.fold(item.name.clone(), |path, module| {
            format!("{}{separator}{path}", module.name)
        })
    }

    /// Whether the checker could say more about an item than its signature does.
    pub fn needs_inference(&self, item: &Item) -> bool {
        item.lacks_type() && self.parents(item).all(|it| it.kind == Kind::Module)
    }

    /// What is written, or for a function without a type, its name and what `types` says of it.
    pub fn signature(&self, item: &Item, types: &Types) -> String {
        if !self.needs_inference(item) {
            return item.signature.clone();
        }
        match types.get(&self.modules_and_name(item, ".")) {
            Some(ty) => one_line(&format!("{} : {ty}", item.name), SIGNATURE_BYTES),
            None => item.signature.clone(),
        }
    }

    fn add(&mut self, item: Item) -> usize {
        sno_budget::checkpoint();
        self.tests += usize::from(item.kind == Kind::Test);
        self.items.push(item);
        self.items.len() - 1
    }
}

fn manifest(source: &IndexedFile) -> Option<Outline> {
    // A crate should not vanish while some other line of its manifest is half written.
    let name_alone = || {
        let mut package = source.lines().skip_while(|line| line.trim() != "[package]");
        let name = package.find(|line| line.trim_start().starts_with("name"))?;
        format!("[package]\n{name}").parse().ok()
    };
    let table: toml::Table = source.text().parse().ok().or_else(name_alone)?;
    let field = |section: &str, key: &str| table.get(section)?.get(key)?.as_str();
    let library = field("lib", "path").unwrap_or("src/lib.rs");
    let description = field("package", "description").unwrap_or_default();
    Some(Outline {
        description: one_line(description, DESCRIPTION_BYTES),
        package: Some(Package {
            name: one_line(
                field("package", "name").filter(|name| !name.is_empty())?,
                80,
            ),
            library: library.trim_start_matches("./").to_owned(),
        }),
        ..Outline::default()
    })
}

fn first_paragraph<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let lines = lines.map(str::trim).skip_while(|line| line.is_empty());
    let lines: Vec<&str> = lines.take_while(|line| !line.is_empty()).collect();
    one_line(&lines.join(" "), DESCRIPTION_BYTES)
}
