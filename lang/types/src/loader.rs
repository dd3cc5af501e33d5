//! How source text reaches the checker, which does no I/O of its own.

use std::sync::{Arc, OnceLock};

use sno_syntax::ast::{self, Decl};
use sno_syntax::{Code, FileId, Origin, Parsed, SourceFile};

use crate::{Digest, Mode};

/// One file's text. A loader that keeps it spares later checks its decoding and hashing.
#[derive(Debug)]
pub struct Source {
    /// The same for every way of naming this file, such as its canonical path. The checker only
    /// compares it, and hands it back to the loader.
    pub identity: String,
    /// What errors call an imported file, in `import:<name>`.
    pub name: String,
    /// The packed or installed package that holds it. Such a file cannot be edited, so forms that
    /// only read two ways keep the meaning that they had when it was checked, and are no errors.
    pub package: Option<String>,
    file: SourceFile,
    module_id: OnceLock<Digest>,
    digest: OnceLock<Digest>,
    imports: OnceLock<Vec<ast::Import>>,
}

impl Source {
    pub fn new(identity: String, name: String, package: Option<String>, bytes: &[u8]) -> Source {
        let file = SourceFile::decode(FileId::default(), Origin::User, bytes);
        Source::decoded(identity, name, package, file)
    }

    pub fn decoded(
        identity: String,
        name: String,
        package: Option<String>,
        file: SourceFile,
    ) -> Source {
        Source {
            identity,
            name,
            package,
            file,
            module_id: OnceLock::new(),
            digest: OnceLock::new(),
            imports: OnceLock::new(),
        }
    }

    /// Text that is in no file. Its identity is empty.
    pub fn text(text: impl AsRef<str>) -> Source {
        Source::new(String::new(), String::new(), None, text.as_ref().as_bytes())
    }

    pub fn bytes(&self) -> usize {
        self.file.text().len()
    }

    pub fn decoded_file(&self) -> &SourceFile {
        &self.file
    }

    pub(crate) fn contents(&self) -> &str {
        self.file.text()
    }

    /// The file, as one of a program's.
    pub(crate) fn file(&self, id: FileId, origin: Origin) -> SourceFile {
        let mut file = self.file.clone();
        file.id = id;
        file.origin = origin;
        file
    }

    /// Stands for the identity where other modules refer to this one.
    pub(crate) fn module_id(&self) -> Digest {
        *(self.module_id).get_or_init(|| Digest::of(&[self.identity.as_bytes()]))
    }

    /// Of all that an analysis of this file depends on, apart from its imports.
    pub(crate) fn digest(&self) -> Digest {
        *self.digest.get_or_init(|| {
            let invalid = self
                .file
                .decoding_error()
                .map(|error| (error.span, error.message));
            let flags = format!("{:?} {invalid:?}", self.package);
            Digest::of(&[
                self.identity.as_bytes(),
                flags.as_bytes(),
                self.file.text().as_bytes(),
            ])
        })
    }

    pub(crate) fn parse(&self, id: FileId, mode: Mode) -> Parsed {
        let file = self.file(id, Origin::User);
        let is_readable = file.decoding_error().is_none();
        let mut parsed = match mode {
            Mode::Snippet if is_readable => sno_syntax::parse_snippet(id, file.text()),
            _ => sno_syntax::parse_file(&file),
        };
        if !is_readable {
            parsed.module.decls.clear();
        }
        if self.package.is_some() {
            let errors = &mut parsed.diagnostics;
            errors.retain(|error| error.code != Code::AmbiguousPower);
        }
        self.imports.get_or_init(|| {
            let mut imports = Vec::new();
            collect_imports(&parsed.module.decls, &mut imports);
            imports
        });
        parsed
    }

    /// Its `import` lines, once it has been parsed.
    pub(crate) fn imports(&self) -> Option<&[ast::Import]> {
        self.imports.get().map(Vec::as_slice)
    }
}

fn collect_imports(decls: &[Decl], imports: &mut Vec<ast::Import>) {
    for decl in decls {
        match decl {
            Decl::Import(import) => imports.push(import.clone()),
            Decl::Mod(module) => collect_imports(&module.decls, imports),
            _ => {}
        }
    }
}

/// What an `import` asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Import<'a> {
    /// A path that ends in `.sno`, relative to the importing file.
    File(&'a str),
    /// The name of an installed package.
    Package(&'a str),
}

impl Import<'_> {
    /// By the text between its quotes.
    pub fn of(path: &str) -> Import<'_> {
        if path.ends_with(".sno") {
            Import::File(path)
        } else {
            Import::Package(path)
        }
    }
}

/// Why an import gave no file. The checker reports it at the `import`.
pub type LoadError = sno_syntax::Error;

pub type Loaded = Result<Arc<Source>, LoadError>;

/// Finds imports, and decides which may be read.
pub trait Loader {
    /// `importer` is the [`Source::identity`] of the file that holds the `import`.
    fn load(&mut self, importer: &str, import: Import<'_>) -> Loaded;
}

/// The loader for text that stands alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoImports;

impl Loader for NoImports {
    fn load(&mut self, _: &str, import: Import<'_>) -> Loaded {
        let (Import::File(name) | Import::Package(name)) = import;
        Err(LoadError {
            code: Code::ImportNotFound,
            message: format!("Cannot import \"{name}\" here"),
            hint: format!(
                "This text is checked on its own. Copy what it needs from \"{name}\" into it."
            ),
        })
    }
}
