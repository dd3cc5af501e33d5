//! The files of one program, and which imports which.

use std::sync::{Arc, OnceLock};

use sno_syntax::{Diagnostic, FileId, Origin, Report, SourceFile, Span, ast};

use crate::{Digest, Source};

/// The files that spans point into: the library's, the entry, and the imports.
///
/// A file's position is where it was first met, so the entry's is 0. Its id follows the library's.
#[derive(Debug)]
pub struct Sources {
    pub(crate) library: &'static [SourceFile],
    files: Vec<File>,
    /// For each `import` of each file, the position of what it gave.
    targets: Vec<Option<usize>>,
    /// The positions, each after those that it imports. The entry's is the last.
    pub(crate) order: Vec<usize>,
    /// Whether the first file is being analysed for an importer.
    is_imported: bool,
}

#[derive(Debug)]
struct File {
    source: Arc<Source>,
    /// Where its part of `targets` starts.
    first_import: usize,
    /// Made on demand, since a check of a large project reads the text of few files.
    numbered: OnceLock<Box<SourceFile>>,
}

impl Sources {
    pub(crate) fn new(library: &'static [SourceFile], is_imported: bool) -> Sources {
        Sources {
            library,
            files: Vec::new(),
            targets: Vec::new(),
            order: Vec::new(),
            is_imported,
        }
    }

    /// The same files, after another library.
    pub(crate) fn over(&self, library: &'static [SourceFile]) -> Sources {
        let mut sources = Sources::new(library, self.is_imported);
        for file in &self.files {
            sources.add(file.source.clone());
        }
        sources.targets.clone_from(&self.targets);
        sources.order.clone_from(&self.order);
        sources
    }

    /// Adds a file that has been parsed, and gives its position.
    pub(crate) fn add(&mut self, source: Arc<Source>) -> usize {
        let first_import = self.targets.len();
        let imports = source.imports().unwrap_or_default();
        self.targets.resize(first_import + imports.len(), None);
        self.files.push(File {
            source,
            first_import,
            numbered: OnceLock::new(),
        });
        self.files.len() - 1
    }

    pub(crate) fn resolve_import(&mut self, importer: usize, import: usize, target: usize) {
        self.targets[self.files[importer].first_import + import] = Some(target);
    }

    /// A file's `import` lines, each with the position of what it gave.
    pub(crate) fn import_lines(
        &self,
        position: usize,
    ) -> impl DoubleEndedIterator<Item = (Option<usize>, &ast::Import)> {
        let file = &self.files[position];
        let written = file.source.imports().unwrap_or_default();
        let targets = &self.targets[file.first_import..][..written.len()];
        targets.iter().copied().zip(written)
    }

    /// Those that gave a file.
    pub(crate) fn imports(
        &self,
        position: usize,
    ) -> impl DoubleEndedIterator<Item = (usize, &ast::Import)> {
        let lines = self.import_lines(position);
        lines.filter_map(|(target, import)| Some((target?, import)))
    }

    /// Whether an import failed, so that a name which nothing defines may be no mistake.
    pub(crate) fn lacks_import(&self, position: usize) -> bool {
        let mut lines = self.import_lines(position);
        lines.any(|(target, _)| target.is_none())
    }

    /// Of all that a check of these files depends on.
    pub(crate) fn digest(&self) -> Digest {
        let mut parts = Vec::new();
        for File { source, .. } in &self.files {
            parts.extend(source.digest().as_bytes());
            parts.extend(source.name.len().to_le_bytes());
            parts.extend(source.name.as_bytes());
        }
        for target in &self.targets {
            parts.extend(target.unwrap_or(usize::MAX).to_le_bytes());
        }
        Digest::of(&[&parts])
    }

    pub(crate) fn count(&self) -> usize {
        self.files.len()
    }

    pub(crate) fn source(&self, position: usize) -> &Arc<Source> {
        &self.files[position].source
    }

    pub(crate) fn id(&self, position: usize) -> FileId {
        FileId((self.library.len() + position) as u32)
    }

    /// `None` for a file of the library.
    pub(crate) fn position(&self, id: FileId) -> Option<usize> {
        (id.0 as usize).checked_sub(self.library.len())
    }

    fn at(&self, position: usize) -> &SourceFile {
        let File {
            source, numbered, ..
        } = &self.files[position];
        numbered.get_or_init(|| {
            let origin = if position == 0 && !self.is_imported {
                Origin::User
            } else {
                Origin::Import(source.name.clone())
            };
            Box::new(source.file(self.id(position), origin))
        })
    }

    pub fn entry(&self) -> &SourceFile {
        self.at(0)
    }

    /// The entry and then its imports, each with its [`Source::identity`].
    pub fn files(&self) -> impl Iterator<Item = (&str, &SourceFile)> {
        (0..self.count()).map(|position| (&*self.source(position).identity, self.at(position)))
    }

    /// What each `import` of the entry names.
    pub fn import_paths(&self) -> impl Iterator<Item = &str> {
        self.import_lines(0).map(|(_, import)| import.path.as_str())
    }

    /// Whether the entry has no `import`, so that its check depends on its text alone.
    pub fn stands_alone(&self) -> bool {
        self.targets.is_empty()
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        match self.position(id) {
            Some(position) => self.at(position),
            None => &self.library[id.0 as usize],
        }
    }

    pub fn slice(&self, span: Span) -> &str {
        self.file(span.file).slice(span)
    }

    /// The installed package that a span lies in.
    pub fn package_of(&self, span: Span) -> Option<&str> {
        self.source(self.position(span.file)?).package.as_deref()
    }

    /// What a message calls a file. One that stands alone has no name.
    pub(crate) fn name_of(&self, id: FileId) -> &str {
        let identity = &self.source(0).identity;
        match &self.file(id).origin {
            Origin::Import(name) => name,
            _ if self.count() == 1 => "",
            _ => identity.rsplit('/').next().unwrap_or_default(),
        }
    }

    /// A place as a message names it, as in `shapes.sno:3:1`.
    pub(crate) fn place(&self, span: Span) -> String {
        let (line, column) = self.file(span.file).line_col(span.start);
        match self.name_of(span.file) {
            "" => format!("{line}:{column}"),
            name => format!("{name}:{line}:{column}"),
        }
    }

    /// Resolves a diagnostic of any stage against the file that it points into.
    pub fn report(&self, diagnostic: &Diagnostic) -> Report {
        let file = match diagnostic.span {
            Some(span) => self.file(span.file),
            None => self.entry(),
        };
        Report::new(diagnostic, file)
    }
}
