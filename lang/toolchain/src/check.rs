//! Checking, through the cache of checked programs.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use sno_syntax::{Diagnostic, Report, SourceFile};
use sno_types::{Checked, NoImports, Options, Source};

use crate::loader::{Dependency, FileLoader, hash_parts};
use crate::{MAX_FILE_BYTES, PathError, Reach, Root, Toolchain, bounded, explain};

/// An estimate of the memory that grows with a program's source.
const BYTES_PER_SOURCE_BYTE: usize = 40;
const BYTES_PER_PROGRAM: usize = 4096;

/// The text to check.
#[derive(Clone, Debug)]
pub struct Subject {
    /// The real path of the file that holds it, from which its imports start.
    pub path: Option<PathBuf>,
    pub bytes: Vec<u8>,
}

impl Subject {
    pub fn text(text: impl Into<String>) -> Subject {
        Subject {
            path: None,
            bytes: text.into().into_bytes(),
        }
    }

    /// A file inside `root`, as it is now.
    pub fn read(root: &Root, path: impl AsRef<Path>) -> Result<Subject, PathError> {
        let (path, bytes) = root.read(path, MAX_FILE_BYTES)?;
        Ok(Subject {
            path: Some(path),
            bytes,
        })
    }
}

pub(crate) struct Entry {
    /// Never reused, so it can name this exact program, imports included, in other caches.
    pub serial: u64,
    checked: Checked,
    dependencies: Vec<Dependency>,
}

impl Entry {
    fn bytes(&self) -> usize {
        let Checked {
            sources,
            names,
            program,
            diagnostics,
            ..
        } = &self.checked;
        let texts = sources
            .files()
            .map(|(_, file)| BYTES_PER_SOURCE_BYTE * file.text().len());
        let names = names.iter().map(|typed| typed.name.len() + typed.ty.len());
        let types = program.iter().map(|program| program.type_bytes());
        let errors = diagnostics
            .iter()
            .map(|found| found.message.len() + found.hint.len());
        let imports = self.dependencies.iter().map(Dependency::bytes);
        BYTES_PER_PROGRAM
            + texts
                .chain(names)
                .chain(types)
                .chain(errors)
                .chain(imports)
                .sum::<usize>()
    }
}

/// The result of a check, with or without errors.
#[derive(Clone)]
pub struct Program {
    pub(crate) entry: Arc<Entry>,
    /// Whether the cache had it.
    pub was_cached: bool,
}

impl Deref for Program {
    type Target = Checked;

    fn deref(&self) -> &Checked {
        &self.entry.checked
    }
}

impl Program {
    /// Every error and warning.
    pub fn reports(&self) -> Vec<Report> {
        Checked::reports(self).into_iter().map(bounded).collect()
    }

    pub fn error_reports(&self) -> Vec<Report> {
        let errors = self.errors();
        errors
            .map(|error| bounded(self.sources.report(error)))
            .collect()
    }

    /// The type of `main`, as `typecheck` and `sno check` state it.
    pub fn verdict(&self) -> String {
        match self.type_of("main") {
            Some(ty) => format!("main : {ty}"),
            None => "OK (no main binding)".to_owned(),
        }
    }

    /// The file that a report's span lies in, with its real path. Text in no file has an empty one.
    pub fn file_of(&self, report: &Report) -> Option<(&str, &SourceFile)> {
        let mut files = self.sources.files();
        files.find(|(_, file)| file.origin == report.source_origin)
    }

    /// The warnings about files that can be edited, which those of installed packages cannot.
    pub fn warning_reports(&self) -> Vec<Report> {
        let package = |found: &Diagnostic| self.sources.package_of(found.span?);
        self.warnings()
            .filter(|found| package(found).is_none())
            .map(|found| bounded(self.sources.report(found)))
            .collect()
    }
}

impl Toolchain {
    /// Checks a text and all that it imports. Text without imports touches no file.
    pub fn check(&self, subject: &Subject, options: impl Into<Options>, reach: &Reach) -> Program {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);
        let options = options.into();
        let key = key(subject, options, reach);
        let loader = || FileLoader::new(&self.settings.home, reach, subject.path.as_deref());
        let is_current = |entry: &Entry| loader().finds_the_same(&entry.dependencies);
        if let Some(entry) = self.programs.get_if(&key, is_current) {
            return Program {
                entry,
                was_cached: true,
            };
        }
        let mut loader = loader();
        let checked = check_guarded(subject, options, &mut loader);

        let entry = Entry {
            serial: NEXT_SERIAL.fetch_add(1, Ordering::Relaxed),
            checked,
            dependencies: loader.dependencies,
        };
        let bytes = entry.bytes();
        Program {
            entry: self.programs.insert(key, entry, bytes),
            was_cached: false,
        }
    }
}

/// Text that cannot import means the same in every project, so all clients share its entry. The
/// root is in the key only so that projects do not push out each other's entries: what keeps them
/// apart is that every hit reads its imports again.
fn key(subject: &Subject, options: Options, reach: &Reach) -> blake3::Hash {
    let root = match reach {
        Reach::Inside(root) if memchr::memmem::find(&subject.bytes, b"import").is_some() => {
            Some(root.path())
        }
        _ => None,
    };
    let [root, path] = [root, subject.path.as_deref()]
        .map(|path| path.map_or(&[][..], |path| path.as_os_str().as_encoded_bytes()));
    let options = [options.mode as u8, options.tests.into()];
    hash_parts(&[&options, root, path, &subject.bytes])
}

/// A panic in the checker becomes the program's only error.
fn check_guarded(subject: &Subject, options: Options, loader: &mut FileLoader) -> Checked {
    let path = subject.path.as_deref().map(Path::to_string_lossy);
    let source = Source {
        identity: path.unwrap_or_default().into_owned(),
        name: String::new(),
        bytes: subject.bytes.clone(),
        package: loader.entry_package(),
    };
    let check = || sno_types::check(source, options, loader);
    sno_budget::catch_panic(check).unwrap_or_else(|panic| Checked {
        diagnostics: vec![explain::panic(&*panic)],
        program: None,
        ..sno_types::check(Source::text(""), Options::default(), &mut NoImports)
    })
}
