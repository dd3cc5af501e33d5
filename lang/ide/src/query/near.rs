//! The error for a name that nothing declares, with the names that may have been meant.

use std::collections::BTreeSet;

use sno_syntax::{Code, Error, Report};

use super::on_line::last_part;
use super::{Explorer, clipped, failure, some_of};
use crate::library::library;

const MAX_MISSPELT: usize = 3;
const MAX_NEAR: usize = 8;
/// A shorter text is part of too many names.
const MIN_PART_BYTES: usize = 3;

impl Explorer<'_> {
    /// `file` is the one in which it was sought, if not all were searched.
    pub(super) fn unknown(&self, name: &str, file: Option<&str>) -> Box<Report> {
        let quoted = clipped(name);
        let (message, advice) = match file {
            Some(file) => (
                format!("`{quoted}` is not defined in {file}, nor in what it imports"),
                "The name alone is sought in the whole project.",
            ),
            None if self.snapshots[0].has_project() => (
                format!("Nothing in the project, the library or a package is named `{quoted}`"),
                "Hidden and git-ignored files are searched only if they are imported, or named as the file.",
            ),
            None => (
                format!("Nothing in the library or a package is named `{quoted}`"),
                "There is no project root, so no project was searched.",
            ),
        };
        let near = self.near_names(name);
        let mut hint = advice.to_owned();
        if !near.is_empty() {
            hint = format!("Near names: `{}`. {advice}", near.join("`, `"));
        }
        let undefined = self.undefined(last_part(name));
        if !undefined.is_empty() {
            hint = format!("It is used, undefined, at {}. {hint}", some_of(&undefined));
        }
        let mut report = failure(Error::new(Code::NotFound, message, hint));
        report.did_you_mean = near.into_iter().next();
        report.notes = self.not_searched();
        report
    }

    /// The same name in another module, then misspellings, then longer names that hold it.
    fn near_names(&self, name: &str) -> Vec<String> {
        let (known, bare) = (self.known_names(), last_part(name));
        let spelt = |wanted: &str| -> Vec<&String> {
            known.iter().filter(|it| last_part(it) == wanted).collect()
        };
        let mut near = spelt(bare);
        for _ in 0..MAX_MISSPELT {
            let others = known.iter().filter(|it| !near.contains(it));
            let Some(nearest) = sno_types::nearest(bare, others.map(|it| last_part(it))) else {
                break;
            };
            near.extend(spelt(nearest.name));
        }
        if bare.len() >= MIN_PART_BYTES {
            let part = bare.to_lowercase();
            let mut longer: Vec<&String> = known.iter().collect();
            longer.retain(|it| it.to_lowercase().contains(&part) && !near.contains(it));
            longer.sort_by_key(|it| it.len());
            near.extend(longer);
        }
        near.retain(|it| *it != name);
        near.into_iter()
            .take(MAX_NEAR)
            .map(|it| clipped(it))
            .collect()
    }

    /// With their modules, and without locals.
    fn known_names(&self) -> BTreeSet<String> {
        let public = library().public.meanings();
        let graph = &self.snapshots[0].graph;
        let mut names: BTreeSet<String> = public
            .map(|it| graph.declaration(it).name.to_string())
            .collect();
        for snapshot in &self.snapshots {
            for file in snapshot.graph.files() {
                sno_budget::checkpoint();
                let index = &snapshot.document(file).index;
                let declared = index.scopes.iter().flat_map(|it| it.own.meanings());
                names.extend(declared.map(|id| index.qualified_name(id)));
            }
        }
        names
    }
}
