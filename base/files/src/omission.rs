//! What a search did not look at, so that "no match" can say so.

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use crate::Root;

/// So many names are tried for one that may be told.
const EXAMPLES_TRIED: usize = 3;
const SHOWN_NAME_BYTES: usize = 60;

/// Those that most likely hide a match come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    BeyondBound,
    TooLarge,
    Unreadable,
    /// It was searched, but in a guessed encoding. That matters only to a query beyond ASCII.
    NotUnicode,
    Hidden,
    Ignored,
    /// `node_modules`, `site-packages`, or a build's output.
    Dependencies,
    Worktree,
    Link,
    /// Closed, or named as a store of passwords is.
    Secret,
    Binary,
}

impl Reason {
    fn words(self, count: usize) -> &'static str {
        match (self, count) {
            (Reason::BeyondBound, _) => "beyond the index's bound",
            (Reason::TooLarge, _) => "too large",
            (Reason::Unreadable, _) => "unreadable",
            (Reason::NotUnicode, _) => "perhaps misread for not being UTF-8",
            (Reason::Hidden, _) => "hidden",
            (Reason::Ignored, _) => "ignored by git",
            (Reason::Dependencies, 1) => "dependency or build folder",
            (Reason::Dependencies, _) => "dependency or build folders",
            (Reason::Worktree, 1) => "git worktree",
            (Reason::Worktree, _) => "git worktrees",
            (Reason::Link, 1) => "symbolic link",
            (Reason::Link, _) => "symbolic links",
            (Reason::Secret, _) => "with keys or secrets",
            (Reason::Binary, _) => "binary",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Omission {
    #[schemars(with = "String")]
    pub reason: Reason,
    /// A folder counts as one
    pub count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<String>,
}

/// One entry for each reason that applies.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LeftOut(pub Vec<Omission>);

impl LeftOut {
    /// `surplus` further files are beyond the bound.
    pub(crate) fn count<'a>(
        root: &Root,
        entries: impl Iterator<Item = (&'a Path, Reason)>,
        surplus: usize,
    ) -> LeftOut {
        let mut by_reason: BTreeMap<Reason, Omission> = BTreeMap::new();
        for (path, reason) in entries {
            let omission = by_reason.entry(reason).or_insert(Omission {
                reason,
                count: 0,
                example: None,
            });
            let may_be_named = !matches!(reason, Reason::Hidden | Reason::Secret);
            if may_be_named && omission.example.is_none() && omission.count < EXAMPLES_TRIED {
                omission.example = example(root, path);
            }
            omission.count += 1;
        }
        if let Some(omission) = by_reason.get_mut(&Reason::BeyondBound) {
            omission.count += surplus;
        }
        LeftOut(by_reason.into_values().collect())
    }

    /// Counts another root's too, with `prefix` before each of its examples.
    pub fn add(&mut self, other: &LeftOut, prefix: &str) {
        for more in &other.0 {
            let example = more.example.as_ref().map(|name| format!("{prefix}{name}"));
            match self.0.iter_mut().find(|it| it.reason == more.reason) {
                Some(known) => {
                    known.count += more.count;
                    known.example = known.example.take().or(example);
                }
                None => self.0.push(Omission { example, ..*more }),
            }
        }
        self.0.sort_by_key(|omission| omission.reason);
    }

    /// Without what cannot hide a match for this query.
    pub fn for_query(&self, query: &str) -> LeftOut {
        let mut omissions = self.0.clone();
        omissions.retain(|it| it.reason != Reason::NotUnicode || !query.is_ascii());
        LeftOut(omissions)
    }

    /// The counts alone. `None` when everything was searched.
    pub fn in_brief(&self) -> Option<String> {
        self.sentence(|_| String::new())
    }

    /// With an example for each reason that has one.
    pub fn in_full(&self) -> Option<String> {
        self.sentence(|omission| match &omission.example {
            Some(name) => format!(" ({})", end_of(name)),
            None if omission.reason == Reason::Hidden => {
                " (any name that starts with a dot)".to_owned()
            }
            None => String::new(),
        })
    }

    fn sentence(&self, detail: impl Fn(&Omission) -> String) -> Option<String> {
        if self.0.is_empty() {
            return None;
        }
        let part = |it: &Omission| {
            let words = it.reason.words(it.count);
            format!("{} {words}{}", it.count, detail(it))
        };
        let parts: Vec<String> = self.0.iter().map(part).collect();
        Some(format!("Not searched: {}.", parts.join(", ")))
    }
}

/// A name is told only if listing its folder would tell it too.
fn example(root: &Root, path: &Path) -> Option<String> {
    if !root.exists(path).unwrap_or(false) {
        return None;
    }
    let is_folder = root.path().join(path).is_dir();
    let name = path.to_string_lossy().replace(char::is_control, " ");
    Some(if is_folder { name + "/" } else { name })
}

fn end_of(name: &str) -> String {
    match name.len().checked_sub(SHOWN_NAME_BYTES) {
        None | Some(0) => name.to_owned(),
        Some(start) => format!("…{}", &name[name.ceil_char_boundary(start)..]),
    }
}
