//! A project's file as chunks, with the types that the checker infers.

use std::collections::{BTreeMap, HashMap};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use sno_budget::{Budget, catch_panic};
use sno_files::{Stamp, TextKind};
use sno_syntax::SourceFile;
use sno_toolchain::{FileLoader, FrontEnd, Reach};
use sno_types::{Checked, Import, Loaded, Loader, NoImports, Session};

use super::tree::{FileKind, Tree};
use crate::collection::{Document, Origin, Version};
use crate::{Scope, chunk, lock};

/// For a check that no call is waiting for.
const MAX_CHECK_TIME: Duration = Duration::from_secs(5);

/// Reads the files of a tree as it was last scanned.
pub struct Reader<'a> {
    tree: &'a Tree,
    checker: Mutex<Checker<'a>>,
}

struct Checker<'a> {
    session: Session,
    imports: Imports<'a>,
    /// The outline of each file that has been checked.
    outlines: HashMap<String, Stamp>,
}

impl<'a> Reader<'a> {
    pub fn new(tree: &'a Tree, front_end: &Arc<FrontEnd>) -> Reader<'a> {
        let (session, files) = front_end.open(&Reach::Inside(tree.view.guarded().clone()));
        let checker = Checker {
            session,
            imports: Imports { tree, files },
            outlines: HashMap::new(),
        };
        Reader {
            tree,
            checker: Mutex::new(checker),
        }
    }

    /// The chunks, and the outlines that their types depend on.
    fn chunks(
        &self,
        name: &str,
        file: &SourceFile,
    ) -> (Vec<chunk::Chunk>, BTreeMap<String, Stamp>) {
        let path = Path::new(name);
        let kind = FileKind::of(path);
        let scope = match kind {
            FileKind::Program => Scope::Sno,
            FileKind::Markdown | FileKind::Prose => Scope::Docs,
            FileKind::Other => Scope::Code,
        };
        let mut outlines = BTreeMap::new();
        let chunks;
        match kind {
            FileKind::Program => (chunks, outlines) = self.program(name, file),
            FileKind::Markdown => chunks = chunk::sections(file.text(), |_| name.to_owned()),
            FileKind::Prose | FileKind::Other => {
                let is_bulk = TextKind::of_text(path, file.text()).is_bulk();
                chunks = match scope == Scope::Code && !is_bulk {
                    true => chunk::code(name, file.text()),
                    false => chunk::runs(scope, name, file.text(), is_bulk),
                };
            }
        }
        (chunks, outlines)
    }

    /// A fault in the compiler costs one file its types, or at worst its chunks.
    fn program(
        &self,
        name: &str,
        file: &SourceFile,
    ) -> (Vec<chunk::Chunk>, BTreeMap<String, Stamp>) {
        let mut checker = lock(&self.checker);
        let checked = checker.check(name, file);
        let mut outlines = BTreeMap::from([(name.to_owned(), checker.outline(name))]);
        for path in checked.iter().flat_map(|it| it.sources.import_paths()) {
            if let Some(imported) = beside(name, path).filter(|_| path.ends_with(".sno")) {
                let outline = checker.outline(&imported);
                outlines.insert(imported, outline);
            }
        }
        drop(checker);
        let chunks = catch_panic(|| match &checked {
            Some(checked) if !checked.syntax().decls.is_empty() => {
                let types = checked
                    .names
                    .iter()
                    .map(|it| (it.name.clone(), it.ty.clone()));
                chunk::declarations(name, file, checked.syntax(), &types.collect())
            }
            _ => {
                let syntax = sno_syntax::parse_file(file).module;
                chunk::declarations(name, file, &syntax, &chunk::Types::default())
            }
        });
        (chunks.unwrap_or_default(), outlines)
    }
}

impl Origin for Reader<'_> {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.tree.names()
    }

    fn has(&self, name: &str) -> bool {
        self.tree.has(name)
    }

    fn is_current(&self, name: &str, version: &Version) -> bool {
        let has_outline = version
            .outline_of(name)
            .is_some_and(|it| it != Stamp::Unsettled);
        version.own.holds(self.tree.stamp(name)) && (has_outline || !is_program(name))
    }

    fn read(&self, name: &str) -> Document {
        let own = self.tree.stamp(name);
        let (chunks, outlines) = match self.tree.text(name) {
            Some(file) => self.chunks(name, &file),
            None => (Vec::new(), BTreeMap::from([(name.to_owned(), own)])),
        };
        let outlines = outlines.into_iter().collect();
        Document::new(name, Version { own, outlines }, chunks)
    }

    fn size(&self, name: &str) -> u64 {
        self.tree.view.readable_bytes(name)
    }
}

fn is_program(name: &str) -> bool {
    FileKind::of(Path::new(name)) == FileKind::Program
}

impl Checker<'_> {
    /// Notes the file's outline. One whose check was stopped is unsettled, and so is read again.
    fn check(&mut self, name: &str, file: &SourceFile) -> Option<Checked> {
        let tree = self.imports.tree;
        // Search reads a file whose bytes the checker would refuse.
        let file = SourceFile::new(file.id, file.origin.clone(), file.text());
        let entry = self.imports.files.enter(Some(&tree.root.join(name)), file);
        // One file must leave time for the others, or it would stop every search at the same place.
        let budget = Budget::current();
        let half = budget.time_left().map(|left| left / 2);
        let check = || catch_panic(|| self.session.outline(entry.into(), &mut self.imports)).ok();
        let checked = budget.lasting(half.unwrap_or(MAX_CHECK_TIME)).run(check);
        let outline = match &checked {
            Ok(Some(checked)) => Stamp::Settled(checked.outline_digest().short()),
            Ok(None) => tree.stamp(name),
            Err(_) => Stamp::Unsettled,
        };
        self.outlines.insert(name.to_owned(), outline);
        checked.ok().flatten()
    }

    fn outline(&mut self, name: &str) -> Stamp {
        let tree = self.imports.tree;
        if !self.outlines.contains_key(name) {
            match tree.text(name) {
                Some(file) => drop(self.check(name, &file)),
                None => return tree.stamp(name),
            }
        }
        self.outlines[name]
    }
}

/// Serves installed packages, and of the project's files only those that are indexed.
struct Imports<'a> {
    tree: &'a Tree,
    files: FileLoader,
}

impl Loader for Imports<'_> {
    fn load(&mut self, importer: &str, import: Import<'_>) -> Loaded {
        let source = self.files.load(importer, import)?;
        let in_tree = |path| Path::new(path).strip_prefix(&self.tree.root).ok()?.to_str();
        let is_served = match (import, in_tree(importer), in_tree(&source.identity)) {
            _ if source.package.is_some() => true,
            // No link lies between, so the index knows which file to follow.
            (Import::File(path), Some(importer), Some(name)) => {
                self.tree.view.has(name) && beside(importer, path).as_deref() == Some(name)
            }
            _ => false,
        };
        if is_served {
            Ok(source)
        } else {
            NoImports.load(importer, import)
        }
    }
}

/// The name in the tree that `path` has from the file called `importer`.
fn beside(importer: &str, path: &str) -> Option<String> {
    let plain = without_dots(&Path::new(importer).parent()?.join(path))?;
    plain.into_os_string().into_string().ok()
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
