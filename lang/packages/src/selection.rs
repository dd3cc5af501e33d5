//! Which files of an author's folder belong to the package.

use std::fmt;
use std::path::{Path, PathBuf};

use sno_files::{IgnoreRules, Policy, Root};
use sno_syntax::Code;

use crate::{Error, MANIFEST_FILE, Result, Store};

/// Why a file or folder that its author can see stays out of a package.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Omission {
    Ignored,
    Secret,
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Omission::Ignored => "git ignores it",
            Omission::Secret => "it is a private key, or a secret under another name",
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Publishing,
    /// On this machine, where a generated source that git ignores is still wanted.
    Installing,
}

/// What is left out of one folder of a package.
#[derive(Clone)]
pub(crate) struct Selection {
    root: Root,
    purpose: Purpose,
    rules: IgnoreRules,
    is_in_ignored_folder: bool,
}

impl Selection {
    pub fn new(folder: &Path, store: &Store, purpose: Purpose) -> Result<Selection> {
        let root = Root::new(folder).map_err(|cause| Error::io("read", folder, cause))?;
        let manifest = root.path().join(MANIFEST_FILE);
        // What the user opened to their own tools is no less secret.
        let home = store.folder().parent().unwrap_or(store.folder());
        let around = Selection {
            rules: IgnoreRules::around(root.path(), Some(&manifest)),
            root: root.guarded(Policy::new(home, &[])),
            purpose,
            is_in_ignored_folder: false,
        };
        around.entering(Path::new(""))
    }

    /// Each path is from the package's folder.
    pub fn entering(&self, folder: &Path) -> Result<Selection> {
        let inside = Selection {
            rules: self.rules.entering(&self.real(folder)),
            is_in_ignored_folder: folder != "" && self.is_ignored(folder, true),
            ..self.clone()
        };
        match inside.rules.unreadable() {
            Some(file) if self.purpose == Purpose::Publishing => Err(Error::new(
                Code::IoError,
                format!(
                    "Cannot tell what git ignores: {} cannot be read",
                    file.display()
                ),
                "Make it a regular file of up to 256 KiB that you may read.",
            )),
            _ => Ok(inside),
        }
    }

    /// Whether git's rules keep an entry of this folder out.
    pub fn ignores(&self, path: &Path, kind: std::fs::FileType) -> bool {
        let may_be_source = kind.is_dir() || (kind.is_file() && sno_files::is_source(path));
        let is_wanted = self.purpose == Purpose::Installing && may_be_source;
        !is_wanted && self.is_ignored(path, kind.is_dir())
    }

    pub fn is_secret(&self, path: &Path, bytes: &[u8]) -> bool {
        self.root.screen(&self.real(path), bytes).is_err()
    }

    fn is_ignored(&self, path: &Path, is_folder: bool) -> bool {
        self.is_in_ignored_folder || self.rules.ignores(&self.real(path), is_folder)
    }

    fn real(&self, path: &Path) -> PathBuf {
        self.root.path().join(path).components().collect()
    }
}
