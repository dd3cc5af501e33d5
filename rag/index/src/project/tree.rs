//! The files of a project that are indexed, and what is known of them without reading them.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use sno_files::{Policy, RULES_FILE, Root, outer_rule_files, read_regular};
use sno_project::Walk;
use sno_syntax::{FileId, SourceFile};

use crate::digest;
use sno_files::Stamp;

const MAX_FILE_BYTES: u64 = 1 << 20;
/// The walk stops after so many files and folders of any kind.
const MAX_ENTRIES: usize = 500_000;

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

/// What a scan found since the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    None,
    Edits,
    /// The folders had to be listed again.
    Layout,
}

pub struct Tree {
    pub root: PathBuf,
    guarded: Root,
    /// Goes into each file's stamp, so that what was stored under another policy is read again.
    policy_digest: u64,
    /// `SNO_HOME`, which is left out should it lie in the project.
    pub home: PathBuf,
    /// By path from the root.
    pub files: BTreeMap<String, (PathBuf, Stamp)>,
    pub folders: Vec<PathBuf>,
    /// The folders and the ignore files. While none changes, neither does the list of files.
    layout: Vec<(PathBuf, Stamp)>,
    pub is_cut: bool,
}

impl Tree {
    /// It is empty until it is scanned.
    pub fn new(root: &Path, policy: Policy) -> Tree {
        let home = policy.home().to_owned();
        let opened = policy.opened().iter().map(|it| it.as_str().as_bytes());
        Tree {
            root: root.to_owned(),
            policy_digest: digest(&opened.collect::<Vec<_>>()),
            guarded: Root::from_resolved(root).guarded(policy),
            home: home.canonicalize().unwrap_or(home),
            files: BTreeMap::new(),
            folders: Vec::new(),
            layout: Vec::new(),
            is_cut: false,
        }
    }

    pub fn guarded(&self) -> &Root {
        &self.guarded
    }

    /// Brings every stamp up to date.
    pub fn scan(&mut self) -> Change {
        let is_unchanged = |(path, stamp): &(PathBuf, Stamp)| stamp.holds(Stamp::of_path(path));
        let must_walk = self.layout.is_empty() || !self.layout.iter().all(is_unchanged);
        if must_walk {
            self.walk();
        }
        let mut has_edits = false;
        let (mut open_path, mut open_folder) = (OsStr::new(""), None);
        for (path, stamp) in self.files.values_mut() {
            sno_budget::checkpoint();
            let folder = path.parent().unwrap_or(path).as_os_str();
            if folder != open_path {
                let opened =
                    rustix::fs::open(folder, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty());
                (open_path, open_folder) = (folder, opened.ok());
            }
            let now = match open_folder.as_ref().zip(path.file_name()) {
                Some((folder, name)) => Stamp::within(folder, Path::new(name)),
                None => Stamp::of_path(path),
            };
            has_edits |= !std::mem::replace(stamp, now).holds(now);
        }
        match (must_walk, has_edits) {
            (true, _) => Change::Layout,
            (false, true) => Change::Edits,
            (false, false) => Change::None,
        }
    }

    /// Makes the next scan list the folders.
    pub fn forget_layout(&mut self) {
        self.layout.clear();
    }

    /// Each stamp is taken before its folder is read, so a change in between shows next time.
    fn walk(&mut self) {
        let stamped = |path: PathBuf| {
            let stamp = Stamp::of_path(&path);
            (path, stamp)
        };
        let outer = outer_rule_files(&self.root).into_iter();
        self.layout = outer.map(|(_, file)| stamped(file)).collect();
        self.files.clear();
        self.folders.clear();
        let mut walk = Walk::new(&self.root);
        for _ in 0..MAX_ENTRIES {
            let Some(entry) = walk.next() else {
                break;
            };
            let path = self.root.join(&entry.path);
            if !entry.is_folder {
                if FileKind::of(&path).is_some() {
                    let name = entry.path.to_string_lossy().into_owned();
                    self.files.insert(name, (path, Stamp::Unsettled));
                }
            } else if entry.path.ends_with("target") || path == self.home {
                walk.skip_folder();
            } else {
                self.layout.push(stamped(path.clone()));
                let rules = Some(stamped(path.join(RULES_FILE)));
                self.layout
                    .extend(rules.filter(|(_, stamp)| *stamp != Stamp::Absent));
                self.folders.push(path);
            }
        }
        self.is_cut = walk.next().is_some();
    }

    pub fn stamp(&self, name: &str) -> Stamp {
        match self.files.get(name) {
            Some((_, Stamp::Settled(stamp))) => Stamp::Settled(stamp ^ self.policy_digest),
            Some((_, stamp)) => *stamp,
            None => Stamp::Absent,
        }
    }

    /// `None` for a file that is huge, unreadable, closed or not of this tree.
    pub fn bytes(&self, name: &str) -> Option<Vec<u8>> {
        let (path, _) = self.files.get(name)?;
        let bytes = read_regular(path, MAX_FILE_BYTES).ok()?;
        self.guarded.screen(path, &bytes).ok()?;
        Some(bytes)
    }

    /// As [`Tree::bytes`], and `None` for a binary file too.
    pub fn text(&self, name: &str) -> Option<SourceFile> {
        let file = SourceFile::decode(FileId(0), sno_syntax::Origin::User, &self.bytes(name)?);
        (!file.text().contains('\0')).then_some(file)
    }
}
