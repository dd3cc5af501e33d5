//! The project folders of one client, and what replies call the files in them.

mod offer;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use offer::Refusal;

/// One of a client's folders.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct NamedRoot {
    /// What the paths of its files start with
    pub name: String,
    #[serde(serialize_with = "lossily")]
    pub path: PathBuf,
}

fn lossily<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

#[derive(Clone, Debug, Default)]
pub struct Roots {
    /// In the client's order, with symbolic links resolved. One may lie inside another.
    served: Vec<NamedRoot>,
    /// The first few that were offered and cannot be served.
    refused: Vec<Refusal>,
    further_refused: usize,
    /// Why the client's latest list is not known, if it is not.
    missing_list: Option<String>,
}

impl Roots {
    /// `folders` are real paths, and all differ.
    pub fn of(folders: impl IntoIterator<Item = PathBuf>) -> Self {
        let folders: Vec<PathBuf> = folders.into_iter().collect();
        let named = names_of(&folders).into_iter().zip(folders);
        Self {
            served: named.map(|(name, path)| NamedRoot { name, path }).collect(),
            ..Self::default()
        }
    }

    pub fn served(&self) -> &[NamedRoot] {
        &self.served
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.served.iter().map(|root| root.path.as_path())
    }

    pub fn to_paths(&self) -> Vec<PathBuf> {
        self.paths().map(Path::to_owned).collect()
    }

    pub fn first(&self) -> Option<&Path> {
        self.paths().next()
    }

    pub fn are_several(&self) -> bool {
        self.served.len() > 1
    }

    /// The innermost root around a real path.
    pub fn owner(&self, real: &Path) -> Option<&NamedRoot> {
        let around = self.served.iter().filter(|it| real.starts_with(&it.path));
        around.max_by_key(|root| root.path.as_os_str().len())
    }

    /// The outermost root that has `root` as one of its visible folders, or else `root` itself.
    pub fn outermost<'a>(&'a self, root: &'a Path) -> &'a Path {
        let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
        let around = self.paths().filter(|outer| {
            root.strip_prefix(outer)
                .is_ok_and(|inside| !inside.iter().any(is_hidden))
        });
        let outermost = around.min_by_key(|outer| outer.as_os_str().len());
        outermost.unwrap_or(root)
    }

    /// A real path as replies give it and tools take it: from its root, and after that root's name
    /// if there are several.
    pub fn shown(&self, real: &Path) -> String {
        let Some(root) = self.owner(real) else {
            return real.display().to_string();
        };
        let inside = real.strip_prefix(&root.path).unwrap_or(real).display();
        if self.are_several() {
            return format!("{}/{inside}", root.name);
        }
        inside.to_string()
    }
}

/// Each folder's own name, with as many of the folders above it as tell it from the others.
fn names_of(folders: &[PathBuf]) -> Vec<String> {
    let ending = |folder: &Path, length: usize| -> PathBuf {
        let skipped = folder.iter().count().saturating_sub(length);
        folder.iter().skip(skipped).collect()
    };
    let mut names: Vec<PathBuf> = folders.iter().map(|folder| ending(folder, 1)).collect();
    loop {
        // A name that starts with another could also be a path in that other root.
        let clashes = |at: &usize| {
            let mut others = names.iter().enumerate().filter(|(other, _)| other != at);
            names[*at] != folders[*at] && others.any(|(_, other)| names[*at].starts_with(other))
        };
        let clashing: Vec<usize> = (0..names.len()).filter(clashes).collect();
        if clashing.is_empty() {
            return names.iter().map(|it| it.display().to_string()).collect();
        }
        for at in clashing {
            names[at] = ending(&folders[at], names[at].iter().count() + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_roots_name_is_the_start_of_anothers() {
        let names = |folders: &[&str]| names_of(&Vec::from_iter(folders.iter().map(PathBuf::from)));
        assert_eq!(names(&["/w/app", "/w/app/lib"]), ["app", "lib"]);
        assert_eq!(names(&["/a/src", "/b/src"]), ["a/src", "b/src"]);
        assert_eq!(names(&["/src", "/b/src"]), ["/src", "b/src"]);
        assert_eq!(
            names(&["/p/app", "/q/app/x", "/r/x"]),
            ["app", "q/app/x", "r/x"]
        );
    }
}
