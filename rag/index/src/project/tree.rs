//! The files of a project that are indexed, and what is known of them without reading them.

use std::path::{Path, PathBuf};

use sno_files::{Policy, Selection, Stamp, View};
use sno_syntax::{FileId, Origin, SourceFile};

use crate::digest;

const SELECTION: Selection = Selection {
    takes_file: |path| FileKind::of(path).is_some(),
    enters_folder: |path| !path.ends_with("target"),
    max_entries: 500_000,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Program,
    Markdown,
}

impl FileKind {
    pub fn of(path: &Path) -> Option<FileKind> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "sno" => Some(FileKind::Program),
            "md" | "markdown" => Some(FileKind::Markdown),
            _ => None,
        }
    }
}

pub struct Tree {
    pub root: PathBuf,
    pub view: View,
    /// Goes into each file's stamp, so that what was stored under another policy is read again.
    policy_digest: u64,
}

impl Tree {
    /// It is empty until its view is refreshed.
    pub fn new(root: &Path, policy: Policy) -> Tree {
        let opened = policy.opened().iter().map(|it| it.as_str().as_bytes());
        let policy_digest = digest(&opened.collect::<Vec<_>>());
        let view = View::new(root, policy, SELECTION);
        Tree {
            root: root.to_owned(),
            view,
            policy_digest,
        }
    }

    pub fn stamp(&self, name: &str) -> Stamp {
        match self.view.stamp(name) {
            Stamp::Settled(stamp) => Stamp::Settled(stamp ^ self.policy_digest),
            other => other,
        }
    }

    /// `None` for a file that is huge, unreadable, closed, binary or not of this tree.
    pub fn text(&self, name: &str) -> Option<SourceFile> {
        let bytes = self.view.read(name)?;
        let file = match FileKind::of(Path::new(name))? {
            FileKind::Program => SourceFile::decode(FileId(0), Origin::User, &bytes),
            FileKind::Markdown => {
                SourceFile::new(FileId(0), Origin::User, sno_text::decode_legacy(&bytes))
            }
        };
        if file.text().contains('\0') {
            return None;
        }
        Some(file)
    }
}
