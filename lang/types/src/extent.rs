//! How much of the library a check sees.
//!
//! Checking the whole library takes longer than most programs do. So the first check of a process
//! may see only an excerpt: what its program can reach.

use std::sync::{Mutex, OnceLock};

use sno_std::LibraryFile;
use sno_syntax::{FileId, Origin, SourceFile};

use crate::Sources;
use crate::library::{Library, check_library};

/// A larger program takes longer than the whole library, and its modules are worth keeping.
const MAX_EXCERPTED_BYTES: usize = 256 << 10;

static FILES: [OnceLock<Vec<SourceFile>>; 4] = [const { OnceLock::new() }; 4];
static LIBRARIES: [OnceLock<Library>; 4] = [const { OnceLock::new() }; 4];
static EXCERPT_OFFER: Mutex<Option<Excerpt>> = Mutex::new(None);

/// For which programs the first check of a process may see an excerpt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excerpt {
    Any,
    /// The analyses of modules are not kept for an excerpt, and a process that lives on wants them.
    WithoutImports,
}

/// Lets the next [`crate::Session::check`] leave out the library code that its program cannot reach.
/// A process calls it once, at its start.
pub fn offer_excerpt(to: Excerpt) {
    if let Ok(mut offer) = EXCERPT_OFFER.lock() {
        *offer = Some(to);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Extent {
    pub is_excerpt: bool,
    /// Only an executable needs the files for operating systems, so no other check waits for them.
    pub has_systems: bool,
}

impl Extent {
    pub const COMMON: Extent = Extent {
        is_excerpt: false,
        has_systems: false,
    };

    /// The excerpt for these files, if one is on offer and would save time.
    pub fn claim_excerpt(program: &Sources) -> Option<Extent> {
        let offer = EXCERPT_OFFER.lock().ok()?.take()?;
        let excerpt = Extent {
            is_excerpt: true,
            has_systems: false,
        };
        let bytes = (0..program.count()).map(|position| program.source(position).bytes());
        let is_useful = (offer == Excerpt::Any || program.stands_alone())
            && bytes.sum::<usize>() <= MAX_EXCERPTED_BYTES
            && LIBRARIES[Extent::COMMON.slot()].get().is_none()
            && FILES[excerpt.slot()].get().is_none();
        if !is_useful {
            return None;
        }
        excerpt.prepare(program);
        Some(excerpt)
    }

    fn slot(self) -> usize {
        2 * usize::from(self.is_excerpt) + usize::from(self.has_systems)
    }

    /// Makes an excerpt from the one program that it is for.
    pub fn prepare(self, program: &Sources) {
        if !self.is_excerpt {
            return;
        }
        let files: Vec<_> = self.sources().collect();
        let texts = (0..program.count()).map(|position| program.source(position).contents());
        let texts: Vec<_> = texts.collect();
        FILES[self.slot()].get_or_init(|| numbered(sno_std::excerpt::excerpts(&files, &texts)));
    }

    /// The first checks of a process wait here while the library is checked.
    pub fn library(self) -> &'static Library {
        let slot = &LIBRARIES[self.slot()];
        slot.get()
            .unwrap_or_else(|| sno_budget::exempt(|| slot.get_or_init(|| check_library(self))))
    }

    pub fn files(self) -> &'static [SourceFile] {
        FILES[self.slot()].get_or_init(|| numbered(self.sources().map(|source| source.text)))
    }

    /// The id of a program's entry.
    pub fn first_file(self) -> FileId {
        FileId(self.sources().count() as u32)
    }

    pub fn sources(self) -> impl Iterator<Item = &'static LibraryFile> {
        let mut systems: &[LibraryFile] = &[];
        if self.has_systems {
            systems = sno_std::SYSTEM_SOURCES;
        }
        sno_std::SOURCES.iter().chain(systems)
    }
}

fn numbered(texts: impl IntoIterator<Item = impl Into<String>>) -> Vec<SourceFile> {
    let texts = texts.into_iter().zip(0..);
    let files = texts.map(|(text, id)| SourceFile::new(FileId(id), Origin::Prelude, text));
    files.collect()
}
