//! Reads and parses a file and all that it imports.

use rustc_hash::FxHashMap;
use sno_syntax::ast::{self, Decl};
use sno_syntax::{Code, Diagnostic, FileId, Origin, SourceFile};

use crate::{Import, LoadError, Loader, Mode, Source, Sources};

const MAX_IMPORTS: usize = 10_000;
const MAX_TOTAL_BYTES: usize = 64 << 20;

pub(crate) struct File {
    pub module: ast::Module,
    /// The positions of the files that it imports, each with its `import`.
    pub imports: Vec<(usize, ast::Import)>,
    /// An import failed, so a name that nothing defines may be no mistake.
    pub lacks_import: bool,
}

pub(crate) struct Files {
    pub sources: Sources,
    /// Each file comes after those that it imports, so the entry is the last.
    pub files: Vec<File>,
    pub errors: Vec<Diagnostic>,
    pub bytes: usize,
}

struct Reader<'l> {
    loader: &'l mut dyn Loader,
    read: Files,
    /// By identity: a file's position, or `None` while its own imports are being read.
    positions: FxHashMap<String, Option<usize>>,
    /// The identities and names of the files that are being read, from the entry on.
    path: Vec<(String, String)>,
}

pub(crate) fn read(
    entry: Source,
    mode: Mode,
    library: &'static [SourceFile],
    loader: &mut dyn Loader,
) -> Files {
    let sources = Sources {
        library,
        own: Vec::new(),
        identities: Vec::new(),
        packages: Vec::new(),
        imported: Vec::new(),
    };
    let mut reader = Reader {
        loader,
        read: Files {
            sources,
            files: Vec::new(),
            errors: Vec::new(),
            bytes: 0,
        },
        positions: FxHashMap::default(),
        path: Vec::new(),
    };
    reader.add(entry, Origin::User, mode);
    reader.read
}

/// Answers a program's imports as they were answered before.
pub(crate) struct Replay<'s> {
    sources: &'s Sources,
    positions: FxHashMap<&'s str, usize>,
    answers: std::slice::Iter<'s, String>,
}

impl Replay<'_> {
    pub fn new(sources: &Sources) -> Replay<'_> {
        Replay {
            sources,
            positions: sources
                .identities
                .iter()
                .map(String::as_str)
                .zip(0..)
                .collect(),
            answers: sources.imported.iter(),
        }
    }

    pub fn source(&self, position: usize) -> Source {
        let file = &self.sources.own[position];
        Source {
            identity: self.sources.identities[position].clone(),
            name: match &file.origin {
                Origin::Import(name) => name.to_string(),
                _ => String::new(),
            },
            bytes: file.text().into(),
            package: self.sources.packages[position].clone(),
        }
    }
}

impl Loader for Replay<'_> {
    fn load(&mut self, importer: &str, import: Import<'_>) -> Result<Source, LoadError> {
        let answer = self.answers.next();
        match answer.and_then(|identity| self.positions.get(identity.as_str())) {
            Some(position) => Ok(self.source(*position)),
            None => crate::NoImports.load(importer, import),
        }
    }
}

fn collect_imports<'d>(decls: &'d [Decl], imports: &mut Vec<&'d ast::Import>) {
    for decl in decls {
        match decl {
            Decl::Import(import) => imports.push(import),
            Decl::Mod(module) => collect_imports(&module.decls, imports),
            _ => {}
        }
    }
}

impl Reader<'_> {
    fn add(&mut self, source: Source, origin: Origin, mode: Mode) -> usize {
        let sources = &mut self.read.sources;
        let id = FileId((sources.library.len() + sources.own.len()) as u32);
        let file = SourceFile::decode(id, origin, &source.bytes);
        let mut parsed = match mode {
            Mode::Snippet if file.decoding_error().is_none() => {
                sno_syntax::parse_snippet(id, file.text())
            }
            _ => sno_syntax::parse_file(&file),
        };
        let is_readable = file.decoding_error().is_none();
        sources.own.push(file);
        sources.identities.push(source.identity.clone());
        if source.package.is_some() {
            (parsed.diagnostics).retain(|error| error.code != Code::AmbiguousPower);
        }
        sources.packages.push(source.package);
        self.read.bytes += source.bytes.len();
        self.read.errors.extend(parsed.diagnostics);

        let mut module = parsed.module;
        module.decls.retain(|_| is_readable);
        let mut written = Vec::new();
        collect_imports(&module.decls, &mut written);
        let (mut imports, mut lacks_import) = (Vec::new(), false);
        self.positions.insert(source.identity.clone(), None);
        self.path.push((source.identity.clone(), source.name));
        for import in written {
            match self.import(&source.identity, import) {
                Ok(position) => imports.push((position, import.clone())),
                Err(error) => {
                    self.read.errors.push(*error);
                    lacks_import = true;
                }
            }
        }
        self.path.pop();
        let position = self.read.files.len();
        self.positions.insert(source.identity, Some(position));
        self.read.files.push(File {
            module,
            imports,
            lacks_import,
        });
        position
    }

    fn import(&mut self, importer: &str, import: &ast::Import) -> Result<usize, Box<Diagnostic>> {
        sno_budget::check_now();
        let refusal = |code, message: String, hint: String| {
            Box::new(Diagnostic::error(code, import.span, message, hint))
        };
        if self.positions.len() > MAX_IMPORTS
            || self.read.bytes > MAX_TOTAL_BYTES
            || self.read.errors.len() > MAX_IMPORTS
        {
            return Err(refusal(
                Code::TooComplex,
                format!("Too much is imported to read \"{}\" as well", import.path),
                format!(
                    "A program may import {MAX_IMPORTS} files with {} MiB of text. Split it up.",
                    MAX_TOTAL_BYTES >> 20
                ),
            ));
        }
        let wanted = match import.path.ends_with(".sno") {
            true => Import::File(&import.path),
            false => Import::Package(&import.path),
        };
        let source = self.loader.load(importer, wanted);
        let source = source.map_err(|error| refusal(error.code, error.message, error.hint))?;
        self.read.sources.imported.push(source.identity.clone());
        match self.positions.get(&source.identity) {
            Some(Some(position)) => Ok(*position),
            Some(None) => {
                let between = self
                    .path
                    .iter()
                    .skip_while(|(identity, _)| *identity != source.identity)
                    .skip(1);
                let mut cycle = vec![source.name.as_str()];
                cycle.extend(between.map(|(_, name)| name.as_str()).take(10));
                cycle.push(&source.name);
                Err(refusal(
                    Code::ImportCycle,
                    format!("Import cycle: {}", cycle.join(" -> ")),
                    format!(
                        "Remove `import \"{}\"`, and move what both files need into a third that each imports.",
                        import.path
                    ),
                ))
            }
            None => {
                let origin = Origin::Import(source.name.clone());
                Ok(self.add(source, origin, Mode::Program))
            }
        }
    }
}
