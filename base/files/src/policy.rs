//! Which files inside a root stay closed, and the user's exceptions.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use serde::{Deserialize, Serialize};

use crate::walk::is_hidden;

/// Closes hidden files and folders, private keys and `SNO_HOME`. See [`crate::Root::guarded`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Policy {
    /// No `PathBuf`, because serde refuses one that is not UTF-8.
    home: OsString,
    opened: Vec<Pattern>,
    /// Whether a package in a folder beside the root may be imported.
    lends_siblings: bool,
}

impl Policy {
    pub fn new(home: &Path, opened: &[Pattern]) -> Policy {
        Policy {
            home: home.into(),
            opened: opened.to_vec(),
            lends_siblings: false,
        }
    }

    /// For the user who chose the root, and could as well have chosen the folder above it.
    pub fn lending_siblings(self) -> Policy {
        Policy {
            lends_siblings: true,
            ..self
        }
    }

    /// Whether a package may be imported from a real path outside the root.
    pub(crate) fn lends(&self, root: &Path, folder: &Path) -> bool {
        let home = self.home().canonicalize();
        if home.is_ok_and(|home| folder.starts_with(home)) {
            return false;
        }
        let is_in_sight = !folder.file_name().is_none_or(is_hidden);
        let is_sibling = is_in_sight && folder.parent() == root.parent();
        // A pattern from the root, such as `**`, was never meant for what lies outside it.
        let mut absolute = self.opened.iter().filter(|it| it.as_str().starts_with('/'));
        self.lends_siblings && is_sibling || absolute.any(|it| it.matcher.is_match(folder))
    }

    /// `SNO_HOME`, which no pattern opens.
    pub fn home(&self) -> &Path {
        self.home.as_ref()
    }

    pub fn opened(&self) -> &[Pattern] {
        &self.opened
    }

    /// Whether the user has named this very path, from the root or from `/`.
    pub(crate) fn opens(&self, root: &Path, relative: &Path) -> bool {
        self.opened.iter().any(|pattern| {
            pattern.matcher.is_match(relative) || pattern.matcher.is_match(root.join(relative))
        })
    }

    /// Whether the path has a hidden name that the user has not opened. Opening a folder does not
    /// open what is hidden inside it.
    pub(crate) fn hides(&self, root: &Path, relative: &Path) -> bool {
        let mut hidden = relative
            .ancestors()
            .filter(|path| path.file_name().is_some_and(is_hidden));
        hidden.any(|path| !self.opens(root, path)) && !self.opens(root, relative)
    }
}

/// Whether a path is named as a Synoema source is.
pub fn is_source(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("sno"))
}

/// A path or a glob that the user has opened.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern {
    matcher: GlobMatcher,
}

impl Pattern {
    pub fn as_str(&self) -> &str {
        self.matcher.glob().glob()
    }
}

impl TryFrom<String> for Pattern {
    type Error = globset::Error;

    fn try_from(text: String) -> Result<Pattern, globset::Error> {
        let text = text.trim_start_matches("./").trim_end_matches('/');
        let glob = GlobBuilder::new(text).literal_separator(true).build()?;
        Ok(Pattern {
            matcher: glob.compile_matcher(),
        })
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> String {
        pattern.as_str().to_owned()
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Pattern) -> bool {
        self.as_str() == other.as_str()
    }
}

/// Why a file is closed. Each path is the one to open, from the root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Closed {
    Home,
    Hidden(PathBuf),
    Key(PathBuf),
    /// Another name of the same file is closed.
    HardLink(PathBuf),
    /// The file has other names, and the root is too large to look for them.
    UnknownLinks(PathBuf),
}

impl Closed {
    /// The setting that would open it.
    pub fn setting(&self) -> Option<String> {
        let (Closed::Hidden(path)
        | Closed::Key(path)
        | Closed::HardLink(path)
        | Closed::UnknownLinks(path)) = self
        else {
            return None;
        };
        let path = path.to_string_lossy();
        let pattern = globset::escape(&path[..path.floor_char_boundary(300)]);
        Some(format!("`[sandbox] open = [{pattern:?}]`"))
    }
}

/// Completes a sentence that starts with the file's name.
impl fmt::Display for Closed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Closed::Home => "is inside SNO_HOME",
            Closed::Hidden(_) => "is hidden, or leads to a hidden file",
            Closed::Key(_) => "is a private key, by its name or its contents",
            Closed::HardLink(_) => "is a hard link to a hidden file or a private key",
            Closed::UnknownLinks(_) => "has hard links, in a project too large to search for them",
        })
    }
}
