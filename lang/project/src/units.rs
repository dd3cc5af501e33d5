//! The parts of a project: its crates, its Synoema packages, and folders of other source files.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use crate::Project;
use crate::source::{IndexedFile, Language};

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
    /// Its Rust and Synoema files, by path from `folder`.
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

    /// The modules directly under a crate's root, and the Synoema files.
    pub fn modules(&self) -> Vec<&str> {
        let has_sources = self.files.iter().any(|(path, _)| path.starts_with("src/"));
        let is_aside =
            |path: &str| has_sources && (path.starts_with("tests/") || path == "build.rs");
        let files = self.files.iter().filter(|(path, _)| !is_aside(path));
        let modules = files.filter_map(|(path, source)| {
            let inside = match source.language {
                Language::Rust => path.strip_prefix("src/"),
                _ => None,
            };
            let name = inside.and_then(|path| path.split(['/', '.']).next());
            Some(name.unwrap_or(path)).filter(|name| !matches!(*name, "lib" | "main"))
        });
        let mut modules: Vec<&str> = modules.collect();
        modules.dedup();
        modules.sort_by_key(|name| name.contains('.'));
        modules
    }
}

/// The largest first. A file belongs to the nearest manifest above it, or else to its top folder.
pub(crate) fn of(project: &Project) -> Vec<Unit> {
    let mut declared: BTreeMap<&str, Unit> = BTreeMap::new();
    let mut loose: BTreeMap<&str, Unit> = BTreeMap::new();
    for (path, source) in &project.files {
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
    for (path, source) in &project.files {
        if !matches!(source.language, Language::Rust | Language::Synoema) {
            continue;
        }
        let owner = folders_above(path).find(|folder| declared.contains_key(folder));
        let unit = owner
            .and_then(|folder| declared.get_mut(folder))
            .unwrap_or_else(|| {
                let (root, inside) = project.split_root(path);
                let top = &inside[..inside.find('/').map_or(0, |at| at + 1)];
                let folder = &path[..path.len() - inside.len() + top.len()];
                let name = [top, root].into_iter().find(|name| !name.is_empty());
                loose.entry(folder).or_insert_with(|| Unit {
                    name: name.unwrap_or(&project.name).to_owned(),
                    root: root.to_owned(),
                    folder: folder.to_owned(),
                    ..Unit::default()
                })
            });
        unit.lines += source.line_count() as usize;
        unit.tests += source.outline().tests;
        unit.files
            .push((path[unit.folder.len()..].to_owned(), Arc::clone(source)));
    }
    let mut units: Vec<Unit> = declared.into_values().chain(loose.into_values()).collect();
    units.sort_by_key(|unit| Reverse(unit.lines));
    units
}

/// For `a/b/c.rs`: `a/b/`, `a/` and the empty path.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    let ends = path.rmatch_indices('/').map(|(at, _)| at + 1);
    ends.chain([0]).map(|end| &path[..end])
}
