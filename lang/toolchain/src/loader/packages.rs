//! What `import "name"` means: an installed package, or the folder that the manifest names.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use sno_packages::{Dependencies, ENTRY_FILE, FolderRequest, MANIFEST_FILE, Name, Project, Store};
use sno_syntax::Code;
use sno_types::LoadError;

use super::{FileLoader, Place, refusal};
use crate::{Closed, PathProblem, Reach, Root};

impl FileLoader {
    /// The installed packages, and the folders that the entry's manifest names.
    pub fn package_names(&self) -> BTreeSet<String> {
        let installed = Store::new(self.home().path()).list().unwrap_or_default();
        let mut names: BTreeSet<String> = installed.iter().map(|it| it.name.to_string()).collect();
        if let Some(from) = self.entry_place()
            && let Some(project) = Project::find(&from.folder, Some(from.fence.path()))
            && require_open(&project, &from).is_ok()
            && let Ok(dependencies) = project.dependencies()
        {
            names.extend(dependencies.folders().map(|it| it.request.name.to_string()));
        }
        names
    }

    pub(super) fn package(
        &self,
        name: &str,
        from: Option<&Place>,
    ) -> Result<Arc<Place>, LoadError> {
        let name: Name = name.parse().map_err(load_error)?;
        let mut dependencies = Dependencies::default();
        if let Some(from) = from
            && let Some(project) = Project::find(&from.folder, Some(from.fence.path()))
        {
            require_open(&project, from)?;
            dependencies = project.dependencies().map_err(load_error)?;
            if let Some(request) = dependencies.folder(&name) {
                return self.folder(&request, &project, from);
            }
        }
        let found = Store::new(self.home().path()).require(&dependencies.request(&name));
        let installed = found.map_err(load_error)?;
        let fence = Root::new(&installed.folder).map_err(|error| LoadError {
            code: Code::ImportNotFound,
            message: format!("Cannot open the package {}: {error}", installed.id()),
            hint: format!("Remove it with `sno pkg remove {name}`, and add it again."),
        })?;
        let folder = fence.path().to_owned();
        Ok(Place::new(folder, fence, Some(installed.id())))
    }

    /// Its files are as the project's own: they can be edited, and every rule holds for them.
    fn folder(
        &self,
        request: &FolderRequest,
        project: &Project,
        from: &Place,
    ) -> Result<Arc<Place>, LoadError> {
        if let Some(installed) = &from.package {
            return Err(LoadError {
                code: Code::PermissionDenied,
                message: format!("{request} is named by the installed package {installed}"),
                hint: "An installed package can depend only on versions. Add it again with \
                       `sno pkg add --force`."
                    .to_owned(),
            });
        }
        let written = request.path.to_string_lossy();
        let real = Root::whole_machine().locate(request.folder(project));
        let real = real.map_err(|error| refusal(&written, error.problem, from))?;
        let root = match &self.caches.reach {
            Reach::Inside(root) => root,
            Reach::NoFiles | Reach::Around(_) | Reach::Anywhere => &from.fence,
        };
        let mut fences = [root, &from.fence].into_iter();
        if let Some(fence) = fences.find(|fence| real.starts_with(fence.path())) {
            return open_folder(request, &real, fence.clone());
        }
        let fence = root.lend(&real).ok_or_else(|| out_of_reach(request))?;
        // Until it proves to be that package, nothing is told of what is there.
        open_folder(request, &real, fence).map_err(|_| not_that_package(request))
    }
}

fn open_folder(request: &FolderRequest, real: &Path, fence: Root) -> Result<Arc<Place>, LoadError> {
    let place = Place::new(real.to_owned(), fence, None);
    if let Err(error) = place.fence.locate(real.join(ENTRY_FILE)) {
        return Err(refusal(
            &request.path.to_string_lossy(),
            error.problem,
            &place,
        ));
    }
    let project = request.project(real).map_err(load_error)?;
    require_open(&project, &place)?;
    request.accept(project).map_err(load_error)?;
    Ok(place)
}

/// An error in a manifest quotes it, and it may be a link to a secret. One that is merely beside
/// sources in a hidden folder is part of them.
fn require_open(project: &Project, from: &Place) -> Result<(), LoadError> {
    let opened = from.fence.open(project.manifest_path());
    match opened.map_err(|error| error.problem) {
        Err(PathProblem::Closed(Closed::Hidden(name))) if name.ends_with(MANIFEST_FILE) => Ok(()),
        Err(problem @ PathProblem::Closed(_)) => Err(refusal(MANIFEST_FILE, problem, from)),
        _ => Ok(()),
    }
}

fn load_error(error: sno_packages::Error) -> LoadError {
    LoadError {
        code: if error.code.is_of_program() {
            error.code
        } else {
            Code::ImportNotFound
        },
        message: error.message,
        hint: error.hint,
    }
}

fn out_of_reach(request: &FolderRequest) -> LoadError {
    LoadError {
        code: Code::PermissionDenied,
        message: format!("{request} is outside the project root"),
        hint:
            "Keep it inside the root or, for a local client, right beside it. Or ask the user to \
               add its full path to `[sandbox] open` in $SNO_HOME/config.toml and run `snod stop`."
                .to_owned(),
    }
}

fn not_that_package(request: &FolderRequest) -> LoadError {
    let wanted = &request.request;
    LoadError {
        code: Code::ImportNotFound,
        message: format!("{request} is missing, or does not hold the package {wanted}"),
        hint: format!(
            "It needs a {ENTRY_FILE}, and a valid {MANIFEST_FILE} with a version and \
             name = \"{}\" under [package]. It is outside the project root, so only `sno pkg list` \
             in a terminal says more.",
            wanted.name
        ),
    }
}
