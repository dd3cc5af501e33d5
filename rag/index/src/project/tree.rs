//! The files of a project that are indexed, and what is known of them without reading them.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use sno_files::{LeftOut, Policy, Reason, Selection, Stamp, View, precedence};
use sno_syntax::{FileId, Origin, SourceFile};

use crate::digest;

const SELECTION: Selection = Selection {
    takes_file: |_| true,
    enters_folder: |path| !is_build_output(path),
    max_entries: 500_000,
};
const MAX_FILE_BYTES: u64 = 1 << 20;
/// For the files other than programs and Markdown.
const MAX_OTHER_BYTES: u64 = 64 << 20;
/// The part of that which data and generated files may take.
const MAX_BULK_BYTES: u64 = 8 << 20;
/// Raised when the same bytes give other chunks than before, so that stored files are read again.
const READING_VERSION: &[u8] = b"3";

/// Among sources, `target` is a module's name.
fn is_build_output(folder: &Path) -> bool {
    folder.ends_with("target") && !folder.iter().any(|name| name == "src")
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Program,
    Markdown,
    /// Documentation in any other form.
    Prose,
    Other,
}

impl FileKind {
    pub fn of(path: &Path) -> FileKind {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        match ending.to_str() {
            Some("sno") => FileKind::Program,
            Some("md" | "markdown") => FileKind::Markdown,
            _ if sno_files::is_prose(path) => FileKind::Prose,
            _ => FileKind::Other,
        }
    }

    /// Whether a pack takes it, and an index whatever else the project holds.
    pub fn is_knowledge(self) -> bool {
        matches!(self, FileKind::Program | FileKind::Markdown)
    }
}

pub struct Tree {
    pub root: PathBuf,
    pub view: View,
    /// Goes into each file's stamp, so that what was stored under another policy is read again.
    policy_digest: u64,
    /// The files of the view for which there is no room.
    surplus: HashSet<String>,
    /// Whether the files of the scope `code` are passed over, since no search has needed them.
    pub defers_code: bool,
    /// Why a file gave no chunks, if not for being empty, while it has this stamp.
    reasons: BTreeMap<String, (Stamp, Option<Reason>)>,
}

impl Tree {
    /// It is empty until it is refreshed.
    pub fn new(root: &Path, policy: Policy) -> Tree {
        let opened = policy.opened().iter().map(|it| it.as_str().as_bytes());
        let policy_digest = digest(&opened.chain([READING_VERSION]).collect::<Vec<_>>());
        let view = View::new(root, policy, SELECTION);
        Tree {
            root: root.to_owned(),
            view,
            policy_digest,
            surplus: HashSet::new(),
            defers_code: false,
            reasons: BTreeMap::new(),
        }
    }

    /// Settles which files have room, source before data. It is due after the view has changed.
    pub fn share_out_room(&mut self) {
        self.surplus.clear();
        let sized = self.view.names().map(|name| (name, self.view.size(name)));
        let sized = sized.filter(|(_, size)| *size <= MAX_FILE_BYTES);
        let mut files: Vec<(&str, u64)> = sized.collect();
        if files.iter().map(|(_, size)| size).sum::<u64>() <= MAX_BULK_BYTES {
            return;
        }
        files.retain(|(name, _)| !FileKind::of(Path::new(name)).is_knowledge());
        let ranked = files.into_iter();
        let ranked = ranked.map(|(name, size)| (precedence(Path::new(name), size), name, size));
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_unstable();
        let mut room = MAX_OTHER_BYTES;
        for ((kind, _), name, size) in ranked {
            if kind.is_bulk() {
                room = room.min(MAX_BULK_BYTES);
            }
            match room.checked_sub(size) {
                Some(rest) => room = rest,
                None => drop(self.surplus.insert(name.to_owned())),
            }
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let names = self.view.names();
        names.filter(|name| !self.surplus.contains(*name) && !self.is_deferred(name))
    }

    pub fn has(&self, name: &str) -> bool {
        self.view.has(name) && !self.surplus.contains(name) && !self.is_deferred(name)
    }

    /// How much the first search of `code` would have to read.
    pub fn deferred_bytes(&self) -> u64 {
        let deferred = self.view.names().filter(|name| self.is_deferred(name));
        deferred.map(|name| self.view.readable_bytes(name)).sum()
    }

    fn is_deferred(&self, name: &str) -> bool {
        self.defers_code && FileKind::of(Path::new(name)) == FileKind::Other
    }

    pub fn stamp(&self, name: &str) -> Stamp {
        match self.view.stamp(name) {
            Stamp::Settled(stamp) => Stamp::Settled(stamp ^ self.policy_digest),
            other => other,
        }
    }

    /// `None` for a file that is huge, unreadable, closed, binary or not of this tree.
    pub fn text(&self, name: &str) -> Option<SourceFile> {
        let bytes = self.view.read_text(name, MAX_FILE_BYTES).ok()?;
        Some(match FileKind::of(Path::new(name)) {
            FileKind::Program => SourceFile::decode(FileId(0), Origin::User, &bytes),
            _ => SourceFile::new(FileId(0), Origin::User, sno_text::decode_legacy(&bytes)),
        })
    }

    /// `chunk_count` is `None` for a file that the index does not hold. An index stores no reasons,
    /// so each file without chunks is looked at once more, and for a query beyond ASCII each of the
    /// others too.
    pub fn left_out(
        &mut self,
        is_ascii: bool,
        chunk_count: impl Fn(&str) -> Option<usize>,
    ) -> LeftOut {
        let mut unread = Vec::new();
        for name in self.view.names() {
            let count = chunk_count(name);
            if is_ascii && count.is_some_and(|count| count > 0) || self.is_deferred(name) {
                continue;
            }
            let now = self.view.stamp(name);
            let known = self.reasons.get(name).filter(|(then, _)| then.holds(now));
            let mut reason = known.and_then(|(_, reason)| *reason);
            if known.is_none() {
                sno_budget::checkpoint();
                reason = match self.view.read_text(name, MAX_FILE_BYTES) {
                    Ok(bytes) if sno_text::is_legacy(&bytes) => Some(Reason::NotUnicode),
                    outcome => outcome.err(),
                };
                self.reasons.insert(name.to_owned(), (now, reason));
            }
            if count.is_none() && matches!(reason, None | Some(Reason::NotUnicode)) {
                reason = Some(Reason::BeyondBound);
            }
            unread.extend(reason.map(|reason| (name, reason)));
        }
        self.reasons.retain(|name, _| self.view.has(name));
        self.view.left_out(unread.into_iter())
    }
}
