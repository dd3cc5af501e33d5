//! Compiled schemas, kept until one of their files changes.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jsonschema::error::ValidationErrorKind;
use jsonschema::{PatternOptions, Registry, ValidationError, Validator};
use lru::LruCache;

use crate::folder::Folder;
use crate::link::{Document, link};
use crate::sources::Sources;
use crate::view::Metered;
use crate::wording::shorten;
use crate::{explain, wording};

const MAX_SCHEMAS: usize = 256;
const MAX_SOURCE_BYTES: u64 = 8 << 20;
const BRIEF_BACKTRACKS: usize = 10_000;

pub struct Compiled {
    pub validator: Validator<Metered>,
    /// Where patterns backtrack, the same with a far lower limit on that.
    pub brief: Option<Validator<Metered>>,
    pub patterns: Patterns,
}

/// The slowest kind of pattern in a schema.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Patterns {
    None,
    Linear,
    /// With look-around or a back-reference.
    Backtracking,
}

/// An error is a sentence.
pub type Loaded = Result<Arc<Compiled>, String>;

struct Entry {
    sources: Sources,
    loaded: Loaded,
}

/// Compiled schemas of any number of folders. The least recently used go first.
pub struct Cache(Mutex<LruCache<PathBuf, Arc<Entry>>>);

impl Default for Cache {
    fn default() -> Self {
        Self(Mutex::new(LruCache::unbounded()))
    }
}

impl Cache {
    fn entries(&self) -> MutexGuard<'_, LruCache<PathBuf, Arc<Entry>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The schema in `file` as it is on disk now, or `None` if there is no such file.
    pub(crate) fn load(&self, folder: &Folder, file: &str) -> Option<Loaded> {
        let path = folder.path.join(file);
        let known = self.entries().get(&path).cloned();
        if let Some(entry) = known.filter(|entry| entry.sources.are_unchanged()) {
            return Some(entry.loaded.clone());
        }
        let mut sources = Sources::default();
        let documents = link(folder, file, &mut sources).transpose()?;
        let loaded = documents.and_then(|mut documents| compile(&mut documents).map(Arc::new));
        let entry = Entry {
            sources,
            loaded: loaded.clone(),
        };
        let mut entries = self.entries();
        entries.put(path, Arc::new(entry));
        let mut bytes: u64 = entries.iter().map(|(_, entry)| entry.sources.bytes()).sum();
        while entries.len() > MAX_SCHEMAS || (entries.len() > 1 && bytes > MAX_SOURCE_BYTES) {
            bytes -= entries.pop_lru().map_or(0, |(_, old)| old.sources.bytes());
        }
        Some(loaded)
    }
}

fn compile(documents: &mut [Document]) -> Result<Compiled, String> {
    for document in &mut *documents {
        document.dialect.apply(&mut document.schema);
    }
    let (root, others) = documents
        .split_first()
        .expect("a schema is its own first document");
    build(root, others).map_err(|error| {
        let invalid = documents.iter().find_map(|document| {
            let error = jsonschema::meta::validate(&document.schema).err()?;
            let fault = explain::with_path(&error);
            Some(format!("{} is not a valid schema: {fault}", document.file))
        });
        invalid.unwrap_or_else(|| {
            let cause = match error.kind() {
                ValidationErrorKind::Referencing(cause) => shorten(&cause.to_string(), 200),
                kind => wording::describe(kind, error.instance()),
            };
            let place = if others.is_empty() {
                ""
            } else {
                " or a file that it refers to"
            };
            format!("in {}{place}: {cause}", root.file)
        })
    })
}

fn build(root: &Document, others: &[Document]) -> Result<Compiled, ValidationError<'static>> {
    let resources = [root].into_iter().chain(others).map(|document| {
        let resource = document.draft.create_resource_ref(&document.schema);
        (document.address.as_str(), resource)
    });
    let registry = Registry::new().extend(resources)?.prepare()?;
    // Drafts 6 and 7 let a validator enforce the content keywords, which later ones only annotate.
    let options = ["base16", "base32", "base32hex", "base64", "base64url"]
        .into_iter()
        .fold(jsonschema::options_for::<Metered>(), |options, encoding| {
            options.without_content_encoding_support(encoding)
        })
        .without_content_media_type_support("application/json")
        .should_validate_formats(false)
        .with_base_uri(root.address.as_str())
        .with_registry(&registry)
        .offline();
    let linear = options
        .clone()
        .with_pattern_options(PatternOptions::regex());
    if let Ok(validator) = linear.build(&root.schema) {
        // A `$ref` can make a schema of any part of a file, so every key counts.
        let has_patterns = |document: &Document| document.schema.to_string().contains("\"pattern");
        return Ok(Compiled {
            validator,
            brief: None,
            patterns: match has_patterns(root) || others.iter().any(has_patterns) {
                true => Patterns::Linear,
                false => Patterns::None,
            },
        });
    }
    let brief = PatternOptions::fancy_regex().backtrack_limit(BRIEF_BACKTRACKS);
    Ok(Compiled {
        validator: options.build(&root.schema)?,
        brief: Some(options.with_pattern_options(brief).build(&root.schema)?),
        patterns: Patterns::Backtracking,
    })
}
