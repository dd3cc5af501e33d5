//! What git ignores.
//!
//! The patterns are the `ignore` crate's, but its walker is not used: that one opens a `.gitignore`
//! whatever it is, and would wait for ever on a FIFO.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};
use sno_text::Encoding;

use crate::read_regular;

pub const RULES_FILE: &str = ".gitignore";
const MAX_RULES_BYTES: u64 = 256 << 10;

/// The rules in force in one folder. Every path is absolute.
#[derive(Clone, Default)]
pub struct IgnoreRules {
    /// The weakest first.
    sets: Arc<[Arc<Gitignore>]>,
    unreadable: Option<Arc<Path>>,
}

impl IgnoreRules {
    /// The rules from outside `root`, less any file of them that ignores `vital`. What its
    /// repository ignores altogether is a project of its own, as under a home folder in git.
    pub fn around(root: &Path, vital: Option<&Path>) -> IgnoreRules {
        let mut rules = IgnoreRules::default();
        for (folder, file) in outer_rule_files(root) {
            // The user's own file is often a link into a repository of dot files.
            rules = rules.with_file(folder, &file.canonicalize().unwrap_or(file));
        }
        let spares_root = |set: &&Arc<Gitignore>| match vital {
            Some(file) => !set.matched(file, false).is_ignore(),
            None => set.path() == root || !set.matched_path_or_any_parents(root, true).is_ignore(),
        };
        IgnoreRules {
            sets: rules.sets.iter().filter(spares_root).cloned().collect(),
            ..rules
        }
    }

    /// These rules, and those of a folder's own `.gitignore`.
    pub fn entering(&self, folder: &Path) -> IgnoreRules {
        self.with_file(folder, &folder.join(RULES_FILE))
    }

    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let strongest_first = self.sets.iter().rev();
        strongest_first
            .map(|set| set.matched(path, is_folder))
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
    }

    /// A file of rules that is there, and is not among these.
    pub fn unreadable(&self) -> Option<&Path> {
        self.unreadable.as_deref()
    }

    pub(crate) fn with_file(&self, folder: &Path, file: &Path) -> IgnoreRules {
        use io::ErrorKind::{NotADirectory, NotFound};
        let mut rules = self.clone();
        match read_rules(folder, file) {
            Ok(set) => rules.sets = self.sets.iter().cloned().chain([Arc::new(set)]).collect(),
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => {}
            // Naming /dev/null is how a user asks for no global rules.
            Err(_) if file == "/dev/null" => {}
            Err(_) => rules.unreadable = Some(file.into()),
        }
        rules
    }
}

fn read_rules(folder: &Path, file: &Path) -> io::Result<Gitignore> {
    let bytes = read_regular(file, MAX_RULES_BYTES)?;
    // Git reads no other encoding.
    let text = Encoding::Utf8.decode(&bytes).text;
    let mut builder = GitignoreBuilder::new(folder);
    for line in text.lines() {
        // Git too passes over a pattern that it cannot read.
        builder.add_line(None, line).ok();
    }
    builder.build().map_err(io::Error::other)
}

/// The rule files of the repository that a walk from `root` does not meet, the weakest first, each
/// after the folder that its patterns start from.
pub fn outer_rule_files(root: &Path) -> Vec<(&Path, PathBuf)> {
    static USERS_OWN: LazyLock<Option<PathBuf>> = LazyLock::new(gitconfig_excludes_path);
    let Some(top) = repository_of(root) else {
        return Vec::new();
    };
    let above = root.ancestors().skip(1);
    let mut files: Vec<_> = above
        .take_while(|folder| folder.starts_with(top))
        .map(|folder| (folder, folder.join(RULES_FILE)))
        .collect();
    files.push((top, exclude_file(top)));
    files.extend(USERS_OWN.clone().map(|file| (top, file)));
    files.reverse();
    files
}

/// The top folder of the git work tree that holds `path`.
pub fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// Whether a folder is the top of a work tree that `git worktree add` made. A submodule's `.git` is
/// a file too, but leads to a folder that has no `commondir`.
pub(crate) fn is_linked_worktree(top: &Path) -> bool {
    path_in(&top.join(".git")).is_some_and(|own| {
        // The name still tells once the repository has been moved or the work tree pruned.
        let is_listed = own.parent().is_some_and(|list| list.ends_with("worktrees"));
        own.join("commondir").exists() || (is_listed && !own.exists())
    })
}

pub(crate) fn exclude_file(top: &Path) -> PathBuf {
    common_git_folder(top).join("info/exclude")
}

/// In a submodule or a linked work tree, `.git` is a file that says where the folder is.
fn common_git_folder(top: &Path) -> PathBuf {
    match path_in(&top.join(".git")) {
        Some(own) => path_in(&own.join("commondir")).unwrap_or(own),
        None => top.join(".git"),
    }
}

/// The path that one of git's pointer files holds. A relative one starts from the file's folder.
fn path_in(file: &Path) -> Option<PathBuf> {
    let text = String::from_utf8(read_regular(file, 4096).ok()?).ok()?;
    let path = text.trim().trim_start_matches("gitdir: ");
    Some(file.parent()?.join(path))
}
