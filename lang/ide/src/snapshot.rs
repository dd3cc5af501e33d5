//! A project's files at one moment, opened and checked as questions need them.

use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sno_files::{Policy, Root, Stamp};
use sno_syntax::{Code, Error};
use sno_toolchain::{
    Fixes, MAX_FILE_BYTES, Options, Program, Reach, Subject, Toolchain, Workspace,
};
use sno_types::{Import, Loader};

use crate::document::{Address, Document};
use crate::graph::{DocId, Graph, Spare, load};
use crate::index::Mention;

const PROGRAMS_KEPT: usize = 16;

pub struct Snapshot {
    pub(crate) graph: Graph,
    spare: Spare,
    /// It has the unsaved text. Each change renews it.
    workspace: Workspace,
    /// Empty if there is no project.
    pub(crate) root: PathBuf,
    /// The same caller's other roots, whose files are its own too.
    pub(crate) fellow_roots: Arc<[PathBuf]>,
    /// What closes files, if the reach ends at the root.
    confinement: Option<Policy>,
    /// The project's source files on disk.
    listed: Arc<[PathBuf]>,
    unsaved: BTreeSet<PathBuf>,
    /// Whether the project has more files than are listed.
    pub(crate) is_cut: bool,
    /// Once all files have been opened, why each of the others could not be.
    pub(crate) unreadable: Option<Vec<Error>>,
    /// False while the graph grows, and so after a request that was stopped there.
    is_sound: bool,
    /// The latest first.
    programs: RefCell<VecDeque<(DocId, Fixes, Program)>>,
    revision: u64,
}

impl Snapshot {
    pub(crate) fn new(toolchain: &Toolchain, root: &Path, reach: Reach) -> Snapshot {
        Snapshot {
            graph: Graph::new(),
            spare: Spare::default(),
            confinement: matches!(reach, Reach::Inside(_)).then(|| toolchain.file_policy()),
            workspace: toolchain.workspace(reach),
            root: root.to_owned(),
            fellow_roots: Arc::default(),
            listed: Arc::default(),
            unsaved: BTreeSet::new(),
            is_cut: false,
            unreadable: None,
            is_sound: true,
            programs: RefCell::default(),
            revision: 0,
        }
    }

    /// It holds the library, and can open only installed packages.
    pub(crate) fn without_project(toolchain: &Toolchain) -> Snapshot {
        Snapshot {
            confinement: Some(toolchain.file_policy()),
            ..Snapshot::new(toolchain, Path::new(""), Reach::NoFiles)
        }
    }

    pub(crate) fn has_project(&self) -> bool {
        !self.root.as_os_str().is_empty()
    }

    /// Those that a file in the root could import.
    pub(crate) fn package_names(&self) -> impl IntoIterator<Item = String> {
        self.workspace.loader().package_names()
    }

    /// Opens each package that a file in the root could import, and gives its name and its entry.
    pub(crate) fn open_packages(&mut self) -> Vec<(String, DocId)> {
        let was_sound = std::mem::replace(&mut self.is_sound, false);
        let (mut loader, mut entries) = (self.workspace.loader(), Vec::new());
        for name in loader.package_names() {
            if let Ok(source) = loader.load("", Import::Package(&name)) {
                entries.push((name, self.graph.add(&source, &mut loader, &mut self.spare)));
            }
        }
        self.is_sound = was_sound;
        entries
    }

    /// Text that is in no file, with what it imports from a folder. The folder is not searched.
    pub fn of_text(
        toolchain: &Toolchain,
        folder: Root,
        text: &str,
    ) -> Result<(Snapshot, DocId), Error> {
        let path = folder.path().join("(input).sno");
        let mut snapshot = Snapshot::new(toolchain, folder.path(), Reach::Around(folder.clone()));
        snapshot.set_text(&path, Some(text));
        let document = snapshot.open(&Address::File(path))?;
        Ok((snapshot, document))
    }

    /// It changes whenever a file that has been opened does, or what one imports.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn document(&self, id: DocId) -> &Arc<Document> {
        self.graph.document(id)
    }

    /// Opens a file and all that it imports.
    pub fn open(&mut self, address: &Address) -> Result<DocId, Error> {
        let path = match address {
            Address::File(path) => path,
            Address::Library(name) => {
                let position = sno_std::SOURCES.iter().position(|file| file.name == *name);
                return position.map(|it| DocId(it as u32)).ok_or_else(|| {
                    let message = format!("The library has no file {name}.sno");
                    Error::new(Code::ImportNotFound, message, "Look up the name itself.")
                });
            }
        };
        if let Some(id) = self.graph.find(path) {
            return Ok(id);
        }
        let mut loader = self.workspace.loader();
        let source = loader.open(path)?;
        let was_sound = std::mem::replace(&mut self.is_sound, false);
        let id = self.graph.add(&source, &mut loader, &mut self.spare);
        self.is_sound = was_sound;
        Ok(id)
    }

    /// Opens every file of the project, and gives those that are its own, by name.
    pub fn open_all(&mut self) -> Vec<DocId> {
        if self.unreadable.is_none() {
            let was_sound = std::mem::replace(&mut self.is_sound, false);
            let (mut loader, mut unreadable) = (self.workspace.loader(), Vec::new());
            for path in self.listed.iter().chain(&self.unsaved) {
                sno_budget::checkpoint();
                if self.graph.find(path).is_some() {
                    continue;
                }
                match loader.open(path) {
                    Ok(source) => _ = self.graph.add(&source, &mut loader, &mut self.spare),
                    Err(error) => unreadable.push(error),
                }
            }
            self.spare.clear();
            self.unreadable = Some(unreadable);
            self.is_sound = was_sound;
        }
        let mut own: Vec<DocId> = self.graph.files().filter(|id| self.is_own(*id)).collect();
        own.sort_unstable_by_key(|id| &self.document(*id).name);
        own
    }

    /// Opens the files of a root inside this one too, which git may ignore here or keep as a worktree.
    /// Both are a [`crate::Project::copy`].
    pub fn include(&mut self, inner: &Snapshot) {
        let known: BTreeSet<&PathBuf> = self.listed.iter().collect();
        let further = inner.listed.iter().filter(|path| !known.contains(path));
        let further: Arc<[PathBuf]> = further.cloned().collect();
        let all = self.listed.iter().chain(&*further).cloned().collect();
        let earlier = self.unreadable.take().unwrap_or_default();
        self.listed = further;
        self.open_all();
        self.listed = all;
        self.unreadable.get_or_insert_default().extend(earlier);
        self.is_cut |= inner.is_cut;
    }

    /// Whether a file lies in the root, and is no part of an installed package.
    pub fn is_own(&self, id: DocId) -> bool {
        let document = self.document(id);
        let mut roots = std::iter::once(&self.root).chain(&*self.fellow_roots);
        let is_inside = |path: &Path| roots.any(|root| path.starts_with(root));
        document.package.is_none() && document.path().is_some_and(is_inside)
    }

    /// Those on disk and those with unsaved text, open or not. A file may be both.
    pub(crate) fn source_paths(&self) -> impl Iterator<Item = &Path> {
        let all = self.listed.iter().chain(&self.unsaved);
        all.map(PathBuf::as_path)
            .filter(|path| sno_files::is_source(path))
    }

    pub(crate) fn is_confined(&self) -> bool {
        self.confinement.is_some()
    }

    /// Checks a file with its tests. The library's have no check of their own.
    pub fn check(&self, id: DocId, fixes: Fixes) -> Option<Program> {
        let serves = |(kept, sought, program): &&(DocId, Fixes, Program)| {
            *kept == id && (*sought == fixes || program.diagnostics.is_empty())
        };
        if let Some((_, _, program)) = self.programs.borrow().iter().find(serves) {
            return Some(program.clone());
        }
        let document = self.document(id);
        let path = document.path()?;
        let mut bytes = document.bytes();
        if document.source.decoding_error().is_some() {
            bytes = sno_files::read_regular(path, MAX_FILE_BYTES).unwrap_or(bytes);
        }
        let subject = Subject {
            path: Some(path.to_owned()),
            bytes,
        };
        let options = Options {
            tests: true,
            ..Options::default()
        };
        // A workspace of its own holds no analysis longer than the program does.
        let workspace = self.workspace.renewed();
        let program = match self.fence_of(document) {
            Some(fence) => workspace.reaching(Reach::Inside(fence)),
            None => workspace,
        }
        .program(&subject, options, fixes);
        let mut programs = self.programs.borrow_mut();
        programs.truncate(PROGRAMS_KEPT - 1);
        programs.push_front((id, fixes, program.clone()));
        Some(program)
    }

    /// A confined client's check of a package's file stays in that package.
    fn fence_of(&self, document: &Document) -> Option<Root> {
        let (policy, folder) = (self.confinement.as_ref()?, document.path()?.parent()?);
        match &document.package {
            Some(package) => folder
                .ancestors()
                .find(|it| it.ends_with(package))
                .map(Root::from_resolved),
            None if folder.starts_with(&self.root) => None,
            None => Some(Root::from_resolved(folder).guarded(policy.clone())),
        }
    }

    /// Whether a mention is there at all: in `${n:x}`, the `x` may be a name or a format.
    pub(crate) fn counts(&self, id: DocId, mention: &Mention) -> bool {
        let Some(reading) = mention.only_if else {
            return true;
        };
        let program = self.check(id, Fixes::NotSought);
        program.is_some_and(|it| it.is_cons(reading.colon)) == reading.is_cons
    }

    /// The same project if some files had other texts. Ids carry over, and a new `import` gives no file.
    pub(crate) fn supposing<'t>(
        &self,
        texts: impl IntoIterator<Item = (DocId, &'t str)>,
    ) -> Snapshot {
        let (mut graph, mut workspace) = (self.graph.clone(), self.workspace.renewed());
        for (id, text) in texts {
            let document = self.document(id).with_text(text);
            if let Some(path) = document.path() {
                workspace.set_overlay(path.to_owned(), Some(document.bytes()));
            }
            let node = graph.node_mut(id);
            let former = &node.document.index.imports;
            if *former != document.index.imports {
                let paths = former.iter().map(|import| &import.path);
                let targets: FxHashMap<_, _> = paths.zip(node.imports.iter().copied()).collect();
                let lines = document.index.imports.iter();
                node.imports = lines.map(|it| *targets.get(&it.path)?).collect();
            }
            node.document = document.into();
        }
        Snapshot {
            graph,
            spare: Spare::default(),
            workspace,
            root: self.root.clone(),
            fellow_roots: self.fellow_roots.clone(),
            confinement: self.confinement.clone(),
            listed: self.listed.clone(),
            unsaved: self.unsaved.clone(),
            unreadable: self.unreadable.clone(),
            programs: RefCell::default(),
            ..*self
        }
    }

    pub(crate) fn set_text(&mut self, path: &Path, text: Option<&str>) {
        let was_known = match text {
            Some(_) => !self.unsaved.insert(path.to_owned()),
            None => !self.unsaved.remove(path),
        };
        if !was_known {
            self.unreadable = None;
        }
        self.workspace
            .set_overlay(path.to_owned(), text.map(Vec::from));
    }

    pub(crate) fn list(&mut self, sources: Arc<[PathBuf]>, is_cut: bool) {
        (self.listed, self.is_cut) = (sources, is_cut);
        self.unreadable = None;
    }

    /// Reads changed files again, and says whether the rest of the graph still holds.
    pub(crate) fn take_in(&mut self, changed: &FxHashSet<PathBuf>) -> bool {
        if !self.is_sound {
            return false;
        }
        let mut loader = None;
        for path in changed {
            let Some(id) = self.graph.find(path) else {
                continue;
            };
            let stamp = Stamp::of_path(path);
            let loader = loader.get_or_insert_with(|| self.workspace.loader());
            let source = match loader.open(path) {
                Ok(source) if Path::new(&source.identity) == path => source,
                _ => return false,
            };
            let node = self.graph.node_mut(id);
            node.stamp = stamp;
            if node.document.is_as(&source) {
                continue;
            }
            let former = std::mem::replace(&mut node.document, Document::loaded(&source).into());
            if former.index.imports != node.document.index.imports {
                return false;
            }
            self.forget_checks();
        }
        true
    }

    /// Whether the imports that failed still do, and if asked, the indirect ones lead where they did.
    pub(crate) fn imports_hold(&self, checks_indirect: bool) -> bool {
        let indirect = if checks_indirect {
            &self.graph.indirect[..]
        } else {
            &[]
        };
        let (mut loader, mut seen) = (None, FxHashSet::default());
        self.graph.failed.iter().chain(indirect).all(|&(id, line)| {
            let node = self.graph.node(id);
            let Some(path) = node.document.path() else {
                return true;
            };
            if !seen.insert((path.parent(), &node.document.index.imports[line].path)) {
                return true;
            }
            let loader = loader.get_or_insert_with(|| self.workspace.loader());
            // A package's file cannot be opened by a confined client, and nor can it be edited.
            if node.document.package.is_some() || loader.open(path).is_err() {
                return true;
            }
            match (load(loader, &node.document, line), node.imports[line]) {
                (Ok(now), Some(then)) => {
                    let then = self.document(then);
                    then.path() == Some(Path::new(&now.identity)) && then.is_as(&now)
                }
                (now, then) => now.is_err() && then.is_none(),
            }
        })
    }

    /// Forgets which file imports which. The indexes are kept for when their files are opened again.
    pub(crate) fn reset(&mut self) {
        std::mem::replace(&mut self.graph, Graph::new()).retire(&mut self.spare);
        self.unreadable = None;
        self.is_sound = true;
        self.forget_checks();
    }

    fn forget_checks(&mut self) {
        self.programs.get_mut().clear();
        self.revision += 1;
    }
}
