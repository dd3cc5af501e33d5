//! The parts of a project: its crates, its Synoema packages, and folders of other source files.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::source::{IndexedFile, Language};
use crate::{Project, folders};

#[derive(Default)]
pub(crate) struct Unit {
    pub name: String,
    /// The name of its root, if the project has several.
    pub root: String,
    /// From the root, with a closing `/` unless it is the root.
    pub folder: String,
    /// For a crate, the root file of its library, from `folder`.
    pub library: Option<String>,
    pub description: String,
    /// Its source files, by path from `folder`.
    pub files: Vec<(String, Arc<IndexedFile>)>,
    pub lines: usize,
    pub tests: usize,
}

impl Unit {
    /// Its name, after that of its root if the project has several.
    pub fn label(&self) -> String {
        if self.root.is_empty() || self.root == self.name {
            return self.name.clone();
        }
        format!("{}/{}", self.root, self.name)
    }

    /// The modules directly under a crate's root, the Synoema files, and those in other languages.
    pub fn modules(&self) -> Vec<&str> {
        let has_sources = self.files.iter().any(|(path, _)| path.starts_with("src/"));
        let is_aside =
            |path: &str| has_sources && (path.starts_with("tests/") || path == "build.rs");
        let files = self.files.iter().filter(|(path, _)| !is_aside(path));
        let modules = files.filter_map(|(path, source)| {
            let inside = match source.language {
                Language::Rust => path.strip_prefix("src/"),
                Language::Synoema => None,
                _ => return None,
            };
            let name = inside.and_then(|path| path.split(['/', '.']).next());
            Some(name.unwrap_or(path)).filter(|name| !matches!(*name, "lib" | "main"))
        });
        let mut modules: Vec<&str> = modules.collect();
        modules.dedup();
        modules.sort_by_key(|name| name.contains('.'));
        modules.extend(self.foreign_modules());
        modules
    }
}

/// The largest first, and tests and examples last. A Rust or Synoema file belongs to the nearest manifest above it, or else to its
/// top folder. For the others, see [`folders::of`].
pub(crate) fn of(project: &Project) -> Vec<Unit> {
    let mut declared: BTreeMap<&str, Unit> = BTreeMap::new();
    let mut loose: BTreeMap<&str, Unit> = BTreeMap::new();
    let in_language = |is_wanted: fn(Language) -> bool| {
        let files = project.files.iter();
        files.filter(move |(_, source)| is_wanted(source.language))
    };
    for (path, source) in in_language(|it| it == Language::Manifest) {
        let Some(package) = &source.outline().package else {
            continue;
        };
        let folder = folders_above(path).next().unwrap_or_default();
        declared.entry(folder).or_insert_with(|| Unit {
            name: package.name.clone(),
            root: project.split_root(path).0.to_owned(),
            folder: folder.to_owned(),
            library: path
                .ends_with("Cargo.toml")
                .then(|| package.library.clone()),
            description: source.outline().description.clone(),
            ..Unit::default()
        });
    }
    let foreign = in_language(|it| matches!(it, Language::Foreign(_)));
    let foreign_folders: BTreeSet<&str> = foreign
        .filter_map(|(path, _)| folders_above(path).next())
        .collect();
    for (path, source) in in_language(|it| it.name().is_some()) {
        let (root, inside) = project.split_root(path);
        let root_folder = &path[..path.len() - inside.len()];
        let has_sources =
            |it: &str| foreign_folders.contains(&path[..root_folder.len() + it.len()]);
        let (owner, top) = match source.language {
            Language::Foreign(_) => (None, folders::of(inside, has_sources)),
            _ => (
                folders_above(path).find(|folder| declared.contains_key(folder)),
                &inside[..inside.find('/').map_or(0, |at| at + 1)],
            ),
        };
        let folder = &path[..root_folder.len() + top.len()];
        let name = match (top, root) {
            ("", _) if declared.contains_key(folder) => "./",
            ("", "") => &project.name,
            ("", _) => root,
            _ => top,
        };
        let unit = match owner.and_then(|folder| declared.get_mut(folder)) {
            Some(unit) => unit,
            None => loose.entry(folder).or_insert_with(|| Unit {
                name: name.to_owned(),
                root: root.to_owned(),
                folder: folder.to_owned(),
                ..Unit::default()
            }),
        };
        unit.lines += source.line_count() as usize;
        unit.tests += source.test_count();
        unit.files
            .push((path[unit.folder.len()..].to_owned(), Arc::clone(source)));
    }
    let mut units: Vec<Unit> = declared.into_values().chain(loose.into_values()).collect();
    units.sort_by_key(|unit| (unit.is_aside(), Reverse(unit.lines)));
    units
}

/// For `a/b/c.rs`: `a/b/`, `a/` and the empty path.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    let ends = path.rmatch_indices('/').map(|(at, _)| at + 1);
    ends.chain([0]).map(|end| &path[..end])
}
