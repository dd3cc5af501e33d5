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
/// It grows to hold whatever lies around it and imports from it. `None` in the home folder or above.
pub(super) fn choose(flag: Option<&Path>, file: Option<&Path>) -> Result<Option<PathBuf>, Error> {
    let environment = Environment::of_process();
    let chosen = sno_config::Root::choose(flag, &environment);
    if !matches!(
        &chosen,
        Ok(None)
            | Ok(Some(sno_config::Root {
                source: RootSource::WorkingDirectory,
                ..
            }))
    ) {
        return rag::project_root(flag);
    }
    let is_fit = |folder: &&Path| sno_config::Root::unasked(folder, &environment).is_some();
    let here = chosen.ok().flatten().map(|root| root.path);
    let file = file.and_then(|it| it.canonicalize().ok());
    let Some(start) = file.as_deref().and_then(Path::parent).or(here.as_deref()) else {
        return Ok(None);
    };
    let is_top = |it: &&Path| it.join(MANIFEST_FILE).is_file() || it.join(".git").exists();
    let top = start.ancestors().take_while(is_fit).find(is_top);
    let root = top.or(here.as_deref().filter(|it| start.starts_with(it)));
    let root = root.unwrap_or(start);

    // The temporary folder holds the projects of strangers.
    let temporary = std::env::temp_dir().canonicalize().unwrap_or_default();
    let above = root.ancestors().take(1 + LEVELS_ABOVE);
    let above = above
        .take_while(|it| is_fit(it) && **it != temporary)
        .last();
    let surroundings = repository_of(root).filter(is_fit).or(above);
    Ok(Some(with_importers(root, surroundings.unwrap_or(root))))
}

fn with_importers(root: &Path, surroundings: &Path) -> PathBuf {
    if root == surroundings {
        return root.to_owned();
    }
    let mut links: Vec<(PathBuf, PathBuf)> = Vec::new();
    let mut walk = Walk::project(surroundings);
    for _ in 0..MAX_ENTRIES {
        let Some(entry) = walk.next() else { break };
        let path = surroundings.join(entry.path);
        if path == root {
            walk.skip_folder();
        } else if entry.kind.is_file() {
            links.extend(
                imported_by(&path)
                    .into_iter()
                    .map(|target| (path.clone(), target)),
            );
        }
    }
    let mut root = root;
    let leads_in = |root: &Path, (importer, target): &(PathBuf, PathBuf)| {
        target.starts_with(root) && !importer.starts_with(root)
    };
    while let Some((importer, _)) = links.iter().find(|link| leads_in(root, link)) {
        root = common_folder(root, importer);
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
