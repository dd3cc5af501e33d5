//! The files that have been opened, and which imports which.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sno_files::Stamp;
use sno_syntax::Span;
use sno_toolchain::FileLoader;
use sno_types::{Import, Loaded, Loader, Source};

use crate::document::{Document, Place};
use crate::index::Declaration;
use crate::library::library;
use crate::resolve::Declared;

/// A file of one [`crate::Snapshot`]. It means nothing after the next refresh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DocId(pub(crate) u32);

impl DocId {
    pub(crate) fn is_in_library(self) -> bool {
        (self.0 as usize) < sno_std::SOURCES.len()
    }
}

#[derive(Clone)]
pub(crate) struct Node {
    pub document: Arc<Document>,
    /// What each of its imports gave.
    pub imports: Vec<Option<DocId>>,
    pub stamp: Stamp,
}

/// It holds all that its files import.
#[derive(Clone)]
pub(crate) struct Graph {
    nodes: Vec<Node>,
    by_path: FxHashMap<PathBuf, DocId>,
    /// The imports that gave no file, each by its importer and its position there.
    pub failed: Vec<(DocId, usize)>,
    /// Those that led through a package or a link, and so may lead elsewhere with no edit.
    pub indirect: Vec<(DocId, usize)>,
}

/// Documents of an earlier graph, which need no new index if their text is the same.
pub(crate) type Spare = FxHashMap<PathBuf, Arc<Document>>;

impl Graph {
    pub fn new() -> Graph {
        let node = |document: &Arc<Document>| Node {
            document: document.clone(),
            imports: Vec::new(),
            stamp: Stamp::Absent,
        };
        Graph {
            nodes: library().documents.iter().map(node).collect(),
            by_path: FxHashMap::default(),
            failed: Vec::new(),
            indirect: Vec::new(),
        }
    }

    pub fn node(&self, id: DocId) -> &Node {
        &self.nodes[id.0 as usize]
    }

    pub fn node_mut(&mut self, id: DocId) -> &mut Node {
        &mut self.nodes[id.0 as usize]
    }

    pub fn document(&self, id: DocId) -> &Arc<Document> {
        &self.node(id).document
    }

    pub fn declaration(&self, declared: Declared) -> &Declaration {
        self.document(declared.document)
            .index
            .declaration(declared.id)
    }

    pub fn place(&self, id: DocId, span: Span) -> Place {
        let document = self.document(id).clone();
        Place { document, span }
    }

    pub fn find(&self, path: &Path) -> Option<DocId> {
        self.by_path.get(path).copied()
    }

    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    /// All but the library's.
    pub fn files(&self) -> impl Iterator<Item = DocId> + use<> {
        (sno_std::SOURCES.len() as u32..self.nodes.len() as u32).map(DocId)
    }

    /// A file and all that it imports, directly or not.
    pub fn reached_from(&self, start: DocId) -> Vec<DocId> {
        let mut is_seen = vec![false; self.count()];
        is_seen[start.0 as usize] = true;
        let (mut reached, mut next) = (vec![start], 0);
        while let Some(&importer) = reached.get(next) {
            sno_budget::checkpoint();
            let targets = self.node(importer).imports.iter().flatten();
            reached
                .extend(targets.filter(|it| !std::mem::replace(&mut is_seen[it.0 as usize], true)));
            next += 1;
        }
        reached
    }

    /// Adds a file that `loader` has given, and all that it imports.
    pub fn add(&mut self, source: &Source, loader: &mut FileLoader, spare: &mut Spare) -> DocId {
        let mut next = self.nodes.len();
        let id = self.intern(source, spare);
        while let Some(node) = self.nodes.get(next) {
            let (importer, document) = (DocId(next as u32), node.document.clone());
            for (line, import) in document.index.imports.iter().enumerate() {
                sno_budget::checkpoint();
                let loaded = load(loader, &document, line).ok();
                match &loaded {
                    None => self.failed.push((importer, line)),
                    Some(target) if !is_plain(&document, &import.path, target) => {
                        self.indirect.push((importer, line));
                    }
                    Some(_) => {}
                }
                let target = loaded.map(|target| self.intern(&target, spare));
                self.node_mut(importer).imports.push(target);
            }
            next += 1;
        }
        id
    }

    fn intern(&mut self, source: &Source, spare: &mut Spare) -> DocId {
        let path = Path::new(&source.identity);
        if let Some(id) = self.find(path) {
            return id;
        }
        let kept = spare.remove(path).filter(|kept| kept.is_as(source));
        let id = DocId(self.nodes.len() as u32);
        self.nodes.push(Node {
            document: kept.unwrap_or_else(|| Document::loaded(source).into()),
            imports: Vec::new(),
            stamp: Stamp::of_path(path),
        });
        self.by_path.insert(path.to_owned(), id);
        id
    }

    pub fn retire(self, spare: &mut Spare) {
        for (path, id) in self.by_path {
            spare.insert(path, self.nodes[id.0 as usize].document.clone());
        }
    }
}

/// What the `import` at a position gives. `loader` must have given the importer.
pub(crate) fn load(loader: &mut FileLoader, importer: &Document, line: usize) -> Loaded {
    let identity = importer.path().and_then(Path::to_str).unwrap_or_default();
    loader.load(identity, Import::of(&importer.index.imports[line].path))
}

/// Whether an import leads where its text says.
fn is_plain(importer: &Document, written: &str, target: &Source) -> bool {
    let mut path =
        (importer.path().and_then(Path::parent)).map_or_else(PathBuf::new, Path::to_owned);
    for part in Path::new(written).components() {
        match part {
            Component::ParentDir => _ = path.pop(),
            Component::CurDir => {}
            part => path.push(part),
        }
    }
    path == Path::new(&target.identity)
}
