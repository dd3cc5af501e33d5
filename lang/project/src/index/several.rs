//! Several roots as one project, so that one ranking and one budget cover them all.

use std::path::Path;
use std::sync::Arc;

use super::{Project, Projects};

impl Projects {
    /// As [`Projects::with`], for roots that each have a name. Where there are several, a file's
    /// path starts with the name of the innermost root around it.
    pub fn with_all<R>(&self, roots: &[(&str, &Path)], work: impl FnOnce(&Project) -> R) -> R {
        if let [(_, root)] = roots {
            return self.with(root, work);
        }
        let names: Vec<&str> = roots.iter().map(|(name, _)| *name).collect();
        let mut all = Project {
            name: names.join(", "),
            root_names: names.iter().map(|&name| name.to_owned()).collect(),
            is_watched: true,
            ..Project::default()
        };
        for (name, root) in roots {
            let others = roots.iter().filter(|(_, other)| other != root);
            let nested: Vec<&Path> = others
                .filter_map(|(_, other)| other.strip_prefix(root).ok())
                .collect();
            self.with_one_of(roots.len(), root, |own| all.take_in(name, own, &nested));
        }
        work(&all)
    }
}

impl Project {
    fn take_in(&mut self, name: &str, own: &Project, nested: &[&Path]) {
        let is_own = |path: &str| !nested.iter().any(|it| Path::new(path).starts_with(it));
        for (path, source) in own.files.iter().filter(|(path, _)| is_own(path)) {
            sno_budget::checkpoint();
            self.files
                .insert(format!("{name}/{path}"), Arc::clone(source));
        }
        self.left_out.add(&own.left_out, &format!("{name}/"));
        self.is_partial |= own.is_partial;
        self.is_watched &= own.is_watched;
    }

    /// The name of the root that a path starts with, and the rest. With one root the name is empty.
    pub(crate) fn split_root<'a>(&self, path: &'a str) -> (&'a str, &'a str) {
        let split = |name: &String| {
            let inside = path.strip_prefix(name.as_str())?.strip_prefix('/')?;
            Some((&path[..name.len()], inside))
        };
        self.root_names.iter().find_map(split).unwrap_or(("", path))
    }
}
