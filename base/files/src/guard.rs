//! A [`Policy`] as it applies to the files of one root.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use serde::{Deserialize, Serialize};
use sno_platform::fs::{self as platform, FileId};

use crate::hard_links::ClosedLinks;
use crate::{Closed, Policy, is_source, keys};

/// Where a path leads, and the symbolic links that it passes on the way.
pub(crate) struct Route {
    pub real: PathBuf,
    pub links: Vec<PathBuf>,
}

impl Route {
    /// Each of these that lies inside `root`, as a path from there. The names of the root and of
    /// the folders above it never count.
    fn names<'a>(&'a self, root: &'a Path) -> impl Iterator<Item = &'a Path> {
        let all = self.links.iter().chain([&self.real]);
        all.filter_map(move |path| path.strip_prefix(root).ok())
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Guard {
    policy: Policy,
    /// The real path of `SNO_HOME`, if the root holds it.
    #[serde(skip)]
    home: OnceLock<Option<PathBuf>>,
    #[serde(skip)]
    closed_links: Mutex<Option<ClosedLinks>>,
}

impl Guard {
    pub fn new(policy: Policy) -> Guard {
        Guard {
            policy,
            home: OnceLock::new(),
            closed_links: Mutex::default(),
        }
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// What can be told without opening the file, and so is the same whether or not it exists.
    pub fn check_route(&self, root: &Path, route: &Route) -> Result<(), Closed> {
        if self.is_in_home(root, &route.real) {
            return Err(Closed::Home);
        }
        if is_source(&route.real) {
            return Ok(());
        }
        match route.names(root).find(|name| self.policy.hides(root, name)) {
            Some(name) => Err(Closed::Hidden(name.to_owned())),
            None => Ok(()),
        }
    }

    /// `file` is `None` for one that is yet to be made.
    pub fn check_file(
        &self,
        root: &Path,
        route: &Route,
        file: Option<&Metadata>,
        bytes: &[u8],
    ) -> Result<(), Closed> {
        let real = route.real.strip_prefix(root).unwrap_or(&route.real);
        if self.policy.opens(root, real) {
            return Ok(());
        }
        let has_key_name = route.names(root).any(keys::is_key_name);
        if has_key_name && keys::is_public(bytes) {
            return Ok(());
        }
        if has_key_name || keys::holds_key(bytes) {
            return Err(Closed::Key(real.to_owned()));
        }
        match file {
            Some(file) if platform::has_other_names(file) => {
                self.check_other_names(root, real, file)
            }
            _ => Ok(()),
        }
    }

    fn check_other_names(&self, root: &Path, name: &Path, file: &Metadata) -> Result<(), Closed> {
        let lock = self.closed_links.lock();
        let mut known = lock.unwrap_or_else(PoisonError::into_inner);
        known.take_if(|links| !links.is_current_for(file));
        let links = known.get_or_insert_with(|| self.search_links(root));
        if links.contains(file) {
            Err(Closed::HardLink(name.to_owned()))
        } else if !links.is_complete {
            Err(Closed::UnknownLinks(name.to_owned()))
        } else {
            Ok(())
        }
    }

    fn search_links(&self, root: &Path) -> ClosedLinks {
        let home = self.policy.home().canonicalize().ok();
        // A project that is kept in `SNO_HOME` is not closed by that.
        let home = home.as_deref().filter(|home| !root.starts_with(home));
        let mut folders = vec![root];
        folders.extend(home.filter(|home| !home.starts_with(root)));
        ClosedLinks::search(&folders, |path| match path.strip_prefix(root) {
            Ok(name) if !home.is_some_and(|home| path.starts_with(home)) => {
                let is_key = keys::is_key_name(name) && !self.policy.opens(root, name);
                is_key || (!is_source(name) && self.policy.hides(root, name))
            }
            _ => !is_source(path),
        })
    }

    /// Folders are compared by identity, since a file system may ignore the case of their names.
    fn is_in_home(&self, root: &Path, real: &Path) -> bool {
        let home = self.home.get_or_init(|| {
            let home = self.policy.home().canonicalize().ok()?;
            let root = FileId::at(root)?;
            let mut holders = home.ancestors();
            holders.find(|folder| FileId::at(folder) == Some(root))?;
            Some(home)
        });
        // Asked each time, since the root may have been replaced.
        let home = home.as_deref().and_then(FileId::at);
        if home.is_none() || !real.starts_with(root) {
            return false;
        }
        let mut folders = real.ancestors().take_while(|path| path.starts_with(root));
        match folders.find(|folder| FileId::at(folder) == home) {
            // Sources stay open to a user whose project is `SNO_HOME` itself.
            Some(folder) if folder == root => {
                let is_sounio = real.extension().is_some_and(|ending| ending == "sio");
                real != root && !is_source(real) && !is_sounio
            }
            found => found.is_some(),
        }
    }
}
