//! The parts of a project in other languages, where a package is a folder.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::declarations::path_penalty;
use crate::outline::Kind;
use crate::source::Language;
use crate::units::Unit;

/// Of a unit's files, the largest are parsed for its main declarations, up to this much text.
const PARSED_BYTES: usize = 128 << 10;

/// The topmost folder on a file's path, below the root, that has source files of its own. So
/// `src/shop/` and `internal/store/` are units, and `src/` and `internal/` need not be. All that
/// lies in a folder such as `examples/` is one unit.
pub(crate) fn of(path: &str, has_sources: impl Fn(&str) -> bool) -> &str {
    let mut folders = path.match_indices('/').map(|(at, _)| &path[..=at]);
    folders
        .find(|folder| has_sources(folder) || path_penalty(folder) > 0)
        .unwrap_or_default()
}

impl Unit {
    /// Whether it is a folder of tests, examples or copies, and no package.
    pub(crate) fn is_aside(&self) -> bool {
        self.name.ends_with('/') && path_penalty(&self.name) > 0
    }

    /// The files and folders directly in it that are in other languages, the largest first.
    pub(crate) fn foreign_modules(&self) -> Vec<&str> {
        let mut sizes: BTreeMap<&str, (bool, Reverse<u32>)> = BTreeMap::new();
        for (path, source) in &self.files {
            if matches!(source.language, Language::Foreign(_)) {
                let name = path.split_inclusive('/').next().unwrap_or(path);
                let is_aside = path_penalty(name) > 0 && !self.is_aside();
                let (_, lines) = sizes.entry(name).or_insert((is_aside, Reverse(0)));
                lines.0 += source.line_count();
            }
        }
        let mut modules: Vec<&str> = sizes.keys().copied().collect();
        modules.sort_by_key(|name| sizes[name]);
        modules
    }

    /// The types and functions of its largest files in other languages, the public and long first.
    pub(crate) fn main_declarations(&self) -> Vec<&str> {
        let is_own = |path: &str| path_penalty(path) == 0 && !self.is_aside();
        let mut files: Vec<_> = self.files.iter().collect();
        files.retain(|(path, it)| matches!(it.language, Language::Foreign(_)) && is_own(path));
        files.sort_by_key(|(_, source)| Reverse(source.text().len()));
        let (mut sizes, mut bytes) = (BTreeMap::<&str, (bool, u32)>::new(), 0);
        for (_, source) in files {
            if bytes > PARSED_BYTES {
                break;
            }
            bytes += source.text().len();
            let outline = source.outline();
            for item in outline.items.iter().filter(|it| !it.is_stub) {
                let is_at_top = outline.parents(item).all(|it| it.kind == Kind::Module);
                if !is_at_top || !matches!(item.kind, Kind::Function | Kind::Type | Kind::Trait) {
                    continue;
                }
                // A method that is written outside its type counts for that type.
                let is_method = !item.owner.is_empty();
                let name = if is_method { &item.owner } else { &item.name };
                let (is_public, lines) = sizes.entry(name).or_default();
                *is_public |=
                    item.is_public && (!is_method || name.starts_with(char::is_uppercase));
                *lines += item.end_line - item.line + 1;
            }
        }
        let mut names: Vec<&str> = sizes.keys().copied().collect();
        names.retain(|name| !name.starts_with("operator"));
        names.sort_by_key(|name| Reverse(sizes[name]));
        names
    }
}
