//! A project's file as chunks, with the types that the checker infers.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use sno_budget::{Budget, catch_panic};
use sno_packages::Store;
use sno_syntax::{MAX_SOURCE_BYTES, SourceFile};
use sno_types::{Import, LoadError, Loader, NoImports, Source};

use super::tree::{FileKind, Tree};
use crate::chunk;
use crate::collection::{Document, Origin, Version};
use sno_files::Stamp;

/// What the check of one file may import. Past it, some types stay unknown.
const MAX_IMPORTED_BYTES: usize = 2 << 20;
/// For a check that no call is waiting for.
const MAX_CHECK_TIME: Duration = Duration::from_secs(5);

impl Origin for Tree {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    fn has(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    fn is_current(&self, name: &str, version: &Version) -> bool {
        let holds = |name: &str, then: Stamp| then.holds(self.stamp(name));
        holds(name, version.own)
            && version
                .imports
                .iter()
                .all(|(name, then)| holds(name, *then))
    }

    fn read(&self, name: &str) -> Document {
        let mut imports = Imports {
            tree: self,
            tried: BTreeMap::new(),
            bytes_read: 0,
            was_stopped: false,
        };
        let chunks = match (self.text(name), FileKind::of(Path::new(name))) {
            (None, _) => Vec::new(),
            (Some(file), Some(FileKind::Program)) => imports.chunks(name, &file),
            (Some(file), _) => chunk::sections(file.text(), |_| name.to_owned()),
        };
        let version = Version {
            // So a file that lost its types to a limit is read again.
            own: match imports.was_stopped {
                true => Stamp::Unsettled,
                false => self.stamp(name),
            },
            imports: imports.tried.into_iter().collect(),
        };
        Document::new(name, version, chunks)
    }

    fn size(&self, name: &str) -> u64 {
        let file = self.root.join(name).symlink_metadata();
        file.map_or(0, |file| file.len())
    }
}

/// Serves the indexed files, known by their paths from the root, and installed packages, known by
/// absolute paths.
struct Imports<'a> {
    tree: &'a Tree,
    tried: BTreeMap<String, Stamp>,
    bytes_read: usize,
    was_stopped: bool,
}

impl Imports<'_> {
    /// A fault in the compiler costs one file its types, or at worst its chunks.
    fn chunks(&mut self, name: &str, file: &SourceFile) -> Vec<chunk::Chunk> {
        let entry = Source {
            identity: name.to_owned(),
            ..Source::text(file.text())
        };
        // One file must leave time for the others, or it would stop every search at the same place.
        let budget = Budget::current();
        let half = budget.time_left().map(|left| left / 2);
        let check = || catch_panic(|| sno_types::infer_names(entry, self)).unwrap_or_default();
        let names = budget.lasting(half.unwrap_or(MAX_CHECK_TIME)).run(check);
        self.was_stopped = names.is_err();
        let names = names.unwrap_or_default();
        let types: chunk::Types = names.into_iter().map(|one| (one.name, one.ty)).collect();
        catch_panic(|| chunk::declarations(name, file, &types)).unwrap_or_default()
    }

    fn find(&mut self, importer: &str, import: Import<'_>) -> Option<Source> {
        let folder = Path::new(importer).parent()?;
        let packages = Store::new(&self.tree.home);
        let path = match import {
            Import::File(path) => without_dots(&folder.join(path))?,
            Import::Package(name) => {
                let root = &self.tree.root;
                let project = sno_packages::Project::find(&root.join(folder), Some(root));
                packages.resolve(name, project.as_ref()).ok()?.entry()
            }
        };
        let name = path.to_string_lossy().into_owned();
        let in_store = path.strip_prefix(packages.folder()).ok();
        let package = in_store.and_then(|inside| inside.iter().next());
        let bytes = if package.is_some() {
            sno_files::read_regular(&path, MAX_SOURCE_BYTES as u64).ok()?
        } else {
            self.tried.insert(name.clone(), self.tree.stamp(&name));
            self.tree.bytes(&name)?
        };
        self.bytes_read += bytes.len();
        let identity = name.clone();
        Some(Source {
            identity,
            name,
            bytes,
            package: package.map(|folder| folder.to_string_lossy().into_owned()),
        })
    }
}

impl Loader for Imports<'_> {
    fn load(&mut self, importer: &str, import: Import<'_>) -> Result<Source, LoadError> {
        let has_room = self.bytes_read < MAX_IMPORTED_BYTES;
        let found = has_room.then(|| self.find(importer, import)).flatten();
        found.map_or_else(|| NoImports.load(importer, import), Ok)
    }
}

/// `None` when the path climbs above its start.
fn without_dots(path: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => plain.pop().then_some(())?,
            _ => plain.push(part),
        }
    }
    Some(plain)
}
