//! What other code can name in a crate: `pub` items, reached through `pub mod` and `pub use`.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::outline::{Item, Kind, Outline};
use crate::source::{IndexedFile, Language};
use crate::units::Unit;

/// How many `pub use` a name is followed through.
const MAX_HOPS: usize = 16;

#[derive(Clone)]
pub(super) struct Export<'a> {
    /// The path by which it is named, as in `ast::Expr::span`.
    pub name: String,
    /// From the unit's folder.
    pub file: &'a str,
    pub item: &'a Item,
    pub outline: &'a Outline,
    /// The trait or `impl` of a method.
    pub block: Option<&'a Item>,
    /// The module that declares it.
    home: Rc<[&'a str]>,
}

/// Those nearest the root first, then methods, then what could not be followed.
/// A crate with no library gives its `pub` items.
pub(super) fn of(unit: &Unit) -> Vec<Export<'_>> {
    let library = unit.library.as_deref();
    let library = library.filter(|wanted| unit.files.iter().any(|(path, _)| path == wanted));
    let mut exports = match library {
        Some(library) => Modules::new(unit, library).reachable(),
        None => unit
            .files
            .iter()
            .flat_map(|(path, source)| public_items(path, source))
            .collect(),
    };
    exports.retain(|export| export.item.kind != Kind::Module);
    exports.sort_by_key(|it| {
        (
            it.item.kind == Kind::Reexport,
            it.block.is_some(),
            it.name.matches("::").count(),
            it.item.kind,
        )
    });
    exports
}

fn public_items<'a>(file: &'a str, source: &'a IndexedFile) -> impl Iterator<Item = Export<'a>> {
    let outline = source.outline();
    let separator = if source.language == Language::Rust {
        "::"
    } else {
        "."
    };
    outline
        .items
        .iter()
        .filter(|item| item.is_public && item.kind != Kind::Field && !outline.is_local(item))
        .filter(|item| {
            outline
                .parents(item)
                .all(|it| it.is_public || it.kind != Kind::Type)
        })
        .map(move |item| Export {
            name: outline.modules_and_name(item, separator),
            file,
            item,
            outline,
            block: outline
                .parents(item)
                .next()
                .filter(|it| it.kind != Kind::Module),
            home: Rc::new([]),
        })
}

#[derive(Default)]
struct Modules<'a> {
    /// The public items that each module declares or re-exports, unresolved.
    declared: FxHashMap<Rc<[&'a str]>, Vec<Export<'a>>>,
    resolved: FxHashMap<Vec<&'a str>, Rc<[Export<'a>]>>,
    /// By the name of their type or trait.
    methods: FxHashMap<&'a str, Vec<Export<'a>>>,
    /// How many types have each name.
    namesakes: FxHashMap<&'a str, usize>,
}

impl<'a> Modules<'a> {
    fn new(unit: &'a Unit, library: &str) -> Modules<'a> {
        let folder = &library[..library.rfind('/').map_or(0, |at| at + 1)];
        let mut modules = Modules::default();
        for (path, source) in &unit.files {
            let Some(stem) = path
                .strip_prefix(folder)
                .and_then(|it| it.strip_suffix(".rs"))
            else {
                continue;
            };
            let parts = stem
                .split('/')
                .filter(|part| *part != "mod" && path != library);
            let own: Rc<[&str]> = parts.collect();
            modules.declared.entry(own.clone()).or_default();
            for export in public_items(path, source) {
                let around = source.outline().parents(export.item);
                let inline = around.filter(|it| it.kind == Kind::Module);
                let mut home: Vec<&str> = inline.map(|it| it.name.as_str()).collect();
                home.extend(own.iter().rev());
                home.reverse();
                modules.add(Export {
                    name: export.item.name.clone(),
                    home: home.into(),
                    ..export
                });
            }
        }
        modules
    }

    fn add(&mut self, export: Export<'a>) {
        let item = export.item;
        if matches!(item.kind, Kind::Type | Kind::Trait) {
            *self.namesakes.entry(&item.name).or_default() += 1;
        }
        let list = match export.block {
            Some(block) => self.methods.entry(&block.name).or_default(),
            None if item.kind == Kind::Macro => self.declared.entry(Rc::new([])).or_default(),
            None => self.declared.entry(export.home.clone()).or_default(),
        };
        list.push(export);
    }

    fn reachable(mut self) -> Vec<Export<'a>> {
        let mut found = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = VecDeque::from([(Vec::new(), String::new())]);
        while let Some((module, prefix)) = pending.pop_front() {
            let exports = self.exports(&module, MAX_HOPS);
            // An item with several paths is listed once, under the shortest.
            for export in exports
                .iter()
                .filter(|it| seen.insert(std::ptr::from_ref(it.item)))
            {
                let name = format!("{prefix}{}", export.name);
                if export.item.kind == Kind::Module {
                    let inner = [&export.home[..], &[export.item.name.as_str()]].concat();
                    pending.push_back((inner, format!("{name}::")));
                }
                found.extend(self.methods_of(export).map(|method| Export {
                    name: format!("{name}::{}", method.name),
                    ..method.clone()
                }));
                found.push(Export {
                    name,
                    ..export.clone()
                });
            }
        }
        found
    }

    fn methods_of(&self, owner: &Export<'a>) -> impl Iterator<Item = &Export<'a>> {
        let (name, file) = (owner.item.name.as_str(), owner.file);
        let is_unique = self.namesakes.get(name) == Some(&1);
        let is_type = matches!(owner.item.kind, Kind::Type | Kind::Trait);
        let methods = if is_type {
            self.methods.get(name)
        } else {
            None
        };
        let methods = methods.into_iter().flatten();
        methods.filter(move |method| is_unique || method.file == file)
    }

    /// What a module makes public, with each `pub use` replaced by what it names. One that names
    /// another crate's item, or what a macro declares, stays as it is.
    fn exports(&mut self, module: &[&'a str], hops: usize) -> Rc<[Export<'a>]> {
        if let Some(known) = self.resolved.get(module) {
            return known.clone();
        }
        let declared = self.declared.get(module).cloned().unwrap_or_default();
        // This ends a cycle of re-exports.
        self.resolved
            .insert(module.to_vec(), declared.as_slice().into());
        let mut exports = Vec::new();
        for export in declared {
            let targets = self.targets(&export, hops);
            exports.extend(targets.unwrap_or_else(|| vec![export]));
        }
        let mut seen = FxHashSet::default();
        exports.retain(|it| seen.insert((std::ptr::from_ref(it.item), it.name.clone())));
        let exports: Rc<[Export]> = exports.into();
        self.resolved.insert(module.to_vec(), exports.clone());
        exports
    }

    fn targets(&mut self, reexport: &Export<'a>, hops: usize) -> Option<Vec<Export<'a>>> {
        let (last, above) = reexport.item.target.split_last()?;
        let mut module = reexport.home.to_vec();
        for part in above {
            match part.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                name => module.push(name),
            }
        }
        if above.is_empty() || !self.declared.contains_key(module.as_slice()) {
            return None;
        }
        let exports = self.exports(&module, hops.checked_sub(1)?);
        if last == "*" {
            return Some(exports.to_vec());
        }
        let named = exports
            .iter()
            .filter(|it| it.name == *last)
            .map(|it| Export {
                name: reexport.name.clone(),
                ..it.clone()
            });
        Some(named.collect::<Vec<_>>()).filter(|named| !named.is_empty())
    }
}
