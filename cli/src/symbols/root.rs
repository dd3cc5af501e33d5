//! Which folder is the project, when no flag or variable names one.

use std::path::{Path, PathBuf};

use sno_config::{Environment, RootSource};
use sno_files::{Walk, is_source, read_regular, repository_of};
use sno_packages::{MANIFEST_FILE, Project};
use sno_syntax::{Error, FileId, Origin, SourceFile};
use sno_toolchain::MAX_FILE_BYTES;

use crate::rag;

/// Outside a repository, importers are sought this many folders above the project.
const LEVELS_ABOVE: usize = 2;
const MAX_ENTRIES: usize = 200_000;

/// The nearest folder with a manifest or a repository, from `file` or else the working directory.
/// It grows to hold the files around it that imports tie to it. `None` in the home folder or above.
pub(super) fn choose(flag: Option<&Path>, file: Option<&Path>) -> Result<Option<PathBuf>, Error> {
    let environment = Environment::of_process();
    let here = match sno_config::Root::choose(flag, &environment) {
        Ok(None) => None,
        Ok(Some(root)) if root.source == RootSource::WorkingDirectory => Some(root.path),
        _ => return rag::project_root(flag),
    };
    let file = file.and_then(|it| it.canonicalize().ok());
    let Some(start) = file.as_deref().and_then(Path::parent).or(here.as_deref()) else {
        return Ok(None);
    };
    let is_fit = |folder: &&Path| sno_config::Root::unasked(folder, &environment).is_some();
    let is_top = |it: &&Path| it.join(MANIFEST_FILE).is_file() || it.join(".git").exists();
    let top = start.ancestors().take_while(is_fit).find(is_top);
    let mut choices = top.into_iter().chain(here.as_deref());
    let root = choices.find(|it| walk_reaches(it, start)).unwrap_or(start);

    // The temporary folder holds the projects of strangers.
    let temporary = std::env::temp_dir().canonicalize().unwrap_or_default();
    let above = root.ancestors().take(1 + LEVELS_ABOVE);
    let above = above.take_while(|it| is_fit(it) && **it != temporary);
    let mut choices = repository_of(root)
        .filter(is_fit)
        .into_iter()
        .chain(above.last());
    let surroundings = choices.find(|it| walk_reaches(it, root));
    Ok(Some(grown(root, surroundings.unwrap_or(root))))
}

/// A folder that is hidden or ignored is no part of the project above it.
fn walk_reaches(top: &Path, folder: &Path) -> bool {
    let Ok(inside) = folder.strip_prefix(top) else {
        return false;
    };
    if top == folder {
        return true;
    }
    let mut walk = Walk::project(top);
    while let Some(entry) = walk.next() {
        if entry.path == inside {
            return true;
        }
        if !inside.starts_with(&entry.path) {
            walk.skip_folder();
        }
    }
    false
}

fn grown(mut root: &Path, surroundings: &Path) -> PathBuf {
    if root == surroundings {
        return root.to_owned();
    }
    // Where the first of a pair lies in the project, the second must too.
    let mut ties: Vec<(PathBuf, PathBuf)> = Vec::new();
    for entry in Walk::project(surroundings).take(MAX_ENTRIES) {
        if !entry.kind.is_file() {
            continue;
        }
        let importer = surroundings.join(entry.path);
        for target in imported_by(&importer) {
            // A package stays a project of its own for those who depend on it.
            if is_source(&importer) && target.starts_with(surroundings) {
                ties.push((importer.clone(), target.clone()));
            }
            ties.push((target, importer.clone()));
        }
    }
    let leads_out = |root: &Path, (inner, outer): &(PathBuf, PathBuf)| {
        inner.starts_with(root) && !outer.starts_with(root)
    };
    while let Some((_, outer)) = ties.iter().find(|tie| leads_out(root, tie)) {
        root = common_folder(root, outer);
    }
    root.to_owned()
}

/// The real paths of a source's imports, or of the folders that a manifest depends on.
fn imported_by(path: &Path) -> Vec<PathBuf> {
    let folder = path.parent().unwrap_or(path);
    let mut targets = Vec::new();
    if is_source(path) {
        let bytes = read_regular(path, MAX_FILE_BYTES).unwrap_or_default();
        let source = SourceFile::decode(FileId::default(), Origin::User, &bytes);
        let imports = source
            .text()
            .lines()
            .filter(|line| line.trim_start().starts_with("import"));
        let named = imports.filter_map(|line| line.split('"').nth(1));
        targets.extend(
            named
                .filter(|it| is_source(Path::new(it)))
                .map(|it| folder.join(it)),
        );
    } else if path.ends_with(MANIFEST_FILE)
        && let Some(project) = Project::find(folder, Some(folder))
        && let Ok(dependencies) = project.dependencies()
    {
        targets.extend(dependencies.folders().map(|it| it.folder(&project)));
    }
    targets
        .iter()
        .filter_map(|it| it.canonicalize().ok())
        .collect()
}

/// The innermost of `folder` and those above it that holds `other`.
pub(super) fn common_folder<'p>(folder: &'p Path, other: &Path) -> &'p Path {
    let mut above = folder.ancestors();
    above.find(|it| other.starts_with(it)).unwrap_or(folder)
}
