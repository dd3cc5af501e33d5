//! Choosing the project root.

use std::path::{Path, PathBuf};

use crate::{Environment, SettingError};

/// The variables that name a project root, the strongest first.
const ROOT_VARIABLES: [&str; 3] = ["SNO_PROJECT_ROOT", "CLAUDE_PROJECT_DIR", "SYNOEMA_ROOT"];

/// A project root, with symlinks resolved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Root {
    pub path: PathBuf,
    pub source: RootSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RootSource {
    /// Named by `--root` or a variable.
    Asked,
    /// The working directory, which gives way to an MCP client's own roots.
    WorkingDirectory,
}

impl Root {
    /// `flag`, else one of the variables, else the working directory if that is a project.
    pub fn choose(
        flag: Option<&Path>,
        environment: &Environment,
    ) -> Result<Option<Self>, SettingError> {
        let flag = flag.map(|path| ("--root", environment.resolve(&path.to_string_lossy())));
        let variable = || {
            ROOT_VARIABLES
                .into_iter()
                .find_map(|name| Some((name, environment.path(name)?)))
        };
        let Some((name, path)) = flag.or_else(variable) else {
            let path = Self::unasked(environment.working_directory(), environment);
            return Ok(path.map(|path| Self {
                path,
                source: RootSource::WorkingDirectory,
            }));
        };
        match path.canonicalize() {
            Ok(path) if path.is_dir() => Ok(Some(Self {
                path,
                source: RootSource::Asked,
            })),
            _ => Err(SettingError::Invalid {
                name: name.to_owned(),
                found: path.display().to_string(),
                expected: "a folder that exists".into(),
            }),
        }
    }

    /// `folder` as a root that nobody named. IDEs often start in `/` or the home folder, and
    /// taking either would open all of the user's files to programs.
    pub fn unasked(folder: &Path, environment: &Environment) -> Option<PathBuf> {
        let folder = folder
            .canonicalize()
            .ok()
            .filter(|folder| folder.is_dir())?;
        let user_home = environment
            .user_home()
            .and_then(|home| home.canonicalize().ok());
        let too_wide =
            folder.parent().is_none() || user_home.is_some_and(|home| home.starts_with(&folder));
        (!too_wide).then_some(folder)
    }
}
