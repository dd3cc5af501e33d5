//! Which file an editor's URI means, in which project, and how to spell a file's URI back to it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Component, Path, PathBuf};

use sno_config::{Environment, Home};
use sno_files::address::{file_uri, local_folder, local_path};
use sno_ide::{Address, Document};
use sno_syntax::{Code, Error};

use super::buffers::{Buffer, Buffers, lost_text};
use super::library::LibraryFiles;
use super::protocol::capabilities::FolderList;
use super::protocol::positions::{Lines, PositionEncoding};

/// Files in further folders outside the workspace share one project, with no files of its own.
const MAX_LONE_SCOPES: usize = 16;

pub struct Files {
    pub buffers: Buffers,
    pub encoding: PositionEncoding,
    /// What each open URI means.
    open: BTreeMap<String, Located>,
    uris: HashMap<Address, String>,
    folders: Vec<Spelt>,
    library: LibraryFiles,
    packages: PathBuf,
    user_home: Option<PathBuf>,
    stand_ins: u64,
}

/// The folder whose files make a project.
#[derive(Clone, PartialEq, Eq)]
pub struct Scope {
    pub root: PathBuf,
    /// If not, the folders in it are no part of the project.
    pub is_walked: bool,
}

impl Scope {
    fn of_no_folder() -> Scope {
        Scope {
            root: "/".into(),
            is_walked: false,
        }
    }
}

#[derive(Clone)]
pub struct Located {
    pub address: Address,
    pub scope: Scope,
    /// It is of the library or of an installed package.
    pub is_read_only: bool,
    folder: Option<Spelt>,
}

/// A real folder, and the editor's URI for it with no slash at the end.
#[derive(Clone)]
struct Spelt {
    real: PathBuf,
    uri: String,
}

impl Spelt {
    fn of(uri: &str, path: &Path) -> Spelt {
        let is_file_uri = uri
            .get(..5)
            .is_some_and(|it| it.eq_ignore_ascii_case("file:"));
        let uri = if is_file_uri && local_path(uri).is_ok_and(|it| it == path) {
            uri.to_owned()
        } else {
            file_uri(path)
        };
        Spelt {
            real: real_path(path),
            uri: uri.strip_suffix('/').unwrap_or(&uri).to_owned(),
        }
    }

    fn uri_of(&self, path: &Path) -> Option<String> {
        let inside = file_uri(path.strip_prefix(&self.real).ok()?);
        Some(format!("{}/{}", self.uri, inside.strip_prefix("file://")?))
    }
}

impl Files {
    pub fn new(home: &Home) -> Files {
        let real_home = real_path(home.path());
        Files {
            buffers: Buffers::default(),
            encoding: PositionEncoding::default(),
            open: BTreeMap::new(),
            uris: HashMap::new(),
            folders: Vec::new(),
            library: LibraryFiles::under(&real_home),
            packages: real_path(sno_packages::Store::new(&real_home).folder()),
            user_home: Environment::of_process().user_home().map(real_path),
            stand_ins: 0,
        }
    }

    pub fn set_folders(&mut self, list: &FolderList) {
        let spelt = |uri: &String| Some(Spelt::of(uri, &local_folder(uri).ok()?));
        self.folders = list.0.iter().filter_map(spelt).collect();
        let mut open = std::mem::take(&mut self.open);
        while let Some((uri, mut located)) = open.pop_first() {
            located.scope = self.scope_of(&located.address, located.is_read_only);
            self.open.insert(uri, located);
        }
    }

    /// The workspace folders that are projects.
    pub fn roots(&self) -> impl Iterator<Item = &Path> {
        let all = self.folders.iter().map(|folder| folder.real.as_path());
        all.filter(|folder| self.may_walk(folder))
    }

    /// An editor that was started in a home folder calls that its root.
    fn may_walk(&self, folder: &Path) -> bool {
        folder.parent().is_some() && self.user_home.as_deref() != Some(folder)
    }

    /// Of the workspace folders and of all open files.
    pub fn scopes(&self) -> Vec<Scope> {
        let of_roots = self.roots().filter_map(|root| self.workspace_scope(root));
        let mut scopes = Vec::new();
        for scope in of_roots.chain(self.open.values().map(|it| it.scope.clone())) {
            if !scopes.contains(&scope) {
                scopes.push(scope);
            }
        }
        scopes
    }

    /// Of nested folders the outermost, which has all the users of a name.
    fn workspace_scope(&self, path: &Path) -> Option<Scope> {
        let around = self.roots().filter(|root| path.starts_with(root));
        Some(Scope {
            root: around.min()?.to_owned(),
            is_walked: true,
        })
    }

    fn scope_of(&self, address: &Address, is_read_only: bool) -> Scope {
        let path = match address {
            Address::File(path) if !is_read_only => path,
            _ => {
                let first = self.roots().next();
                let scope = first.and_then(|root| self.workspace_scope(root));
                return scope.unwrap_or_else(Scope::of_no_folder);
            }
        };
        if let Some(scope) = self.workspace_scope(path) {
            return scope;
        }
        let folder = path.parent().unwrap_or(path);
        let mut above = folder.ancestors().filter(|it| self.may_walk(it));
        let project = above.find(|it| it.join(sno_packages::MANIFEST_FILE).is_file());
        let scope = Scope {
            root: project.unwrap_or(folder).to_owned(),
            is_walked: project.is_some(),
        };
        let known = self.scopes();
        if known.len() >= self.folders.len() + MAX_LONE_SCOPES && !known.contains(&scope) {
            return Scope::of_no_folder();
        }
        scope
    }

    fn on_disk(&self, uri: &str) -> Result<Located, Error> {
        let written = local_path(uri).map_err(|problem| {
            let message = format!("{uri} is not open, and {problem}");
            Error::new(Code::BadArgument, message, "Open it first.")
        })?;
        let path = real_path(&written);
        let is_read_only = self.library.holds(&path) || path.starts_with(&self.packages);
        let address = match self.library.file_at(&path) {
            Some(file) => Address::Library(file.name),
            None => Address::File(path),
        };
        let folder = uri.rsplit_once('/').zip(written.parent());
        Ok(Located {
            scope: self.scope_of(&address, is_read_only),
            address,
            is_read_only,
            folder: folder.map(|((uri, _), folder)| Spelt::of(uri, folder)),
        })
    }

    /// A path in `folder` for text that has none of its own. Its imports start from there.
    fn stand_in(&mut self, folder: &Path) -> Located {
        self.stand_ins += 1;
        let address = Address::File(folder.join(format!("<unsaved {}>", self.stand_ins)));
        Located {
            scope: self.scope_of(&address, false),
            address,
            is_read_only: false,
            folder: None,
        }
    }

    pub fn open(&mut self, uri: &str) {
        let located = match self.on_disk(uri) {
            Ok(located) => match &located.address {
                // The same file is open through a link, and each buffer has its own text.
                Address::File(path) if self.uris.contains_key(&located.address) => Located {
                    is_read_only: located.is_read_only,
                    ..self.stand_in(path.parent().unwrap_or(path))
                },
                _ => located,
            },
            // Any other scheme, such as `git:`, shows a copy that is no part of the project.
            Err(_) => {
                let root = self.roots().next().filter(|_| uri.starts_with("untitled:"));
                let folder = root.map_or(Scope::of_no_folder().root, Path::to_owned);
                self.stand_in(&folder)
            }
        };
        self.uris.insert(located.address.clone(), uri.to_owned());
        self.open.insert(uri.to_owned(), located);
    }

    pub fn close(&mut self, uri: &str) -> Option<Located> {
        let located = self.open.remove(uri)?;
        self.uris.remove(&located.address);
        Some(located)
    }

    pub fn opened(&self, uri: &str) -> Option<&Located> {
        self.open.get(uri)
    }

    pub fn all_open(&self) -> impl Iterator<Item = (&String, &Located)> {
        self.open.iter()
    }

    /// The file that a request is about, which need not be open.
    pub fn locate(&self, uri: &str) -> Result<Located, Error> {
        let located = match self.open.get(uri) {
            Some(located) => located.clone(),
            None => self.on_disk(uri)?,
        };
        self.require_text(&located.address)?;
        Ok(located)
    }

    pub fn require_text(&self, address: &Address) -> Result<(), Error> {
        match self.buffer_at(address) {
            Some(Buffer { text: None, .. }) => Err(lost_text()),
            _ => Ok(()),
        }
    }

    pub fn buffer_at(&self, address: &Address) -> Option<&Buffer> {
        self.buffers.get(self.uris.get(address)?)
    }

    /// As the editor spelt it, or else the nearest folder that it did.
    pub fn uri_of(&self, address: &Address) -> Result<String, Error> {
        let path = match address {
            Address::File(path) => path,
            Address::Library(name) => &self.library.written(name)?,
        };
        if let Some(uri) = self.uris.get(address) {
            return Ok(uri.clone());
        }
        let of_files = self.open.values().filter_map(|it| it.folder.as_ref());
        let mut folders = self.folders.iter().chain(of_files);
        let spelt = folders.find_map(|folder| folder.uri_of(path));
        Ok(spelt.unwrap_or_else(|| file_uri(path)))
    }

    pub fn lines<'d>(&self, document: &'d Document) -> Lines<'d> {
        self.lines_at(&document.address, document.text())
    }

    /// An editor hides a file's byte order mark, unless it has sent one.
    pub fn lines_at<'t>(&self, address: &Address, text: &'t str) -> Lines<'t> {
        let lines = Lines::new(text, self.encoding);
        let sent = self.buffer_at(address).and_then(|it| it.text.as_ref());
        if sent.is_some_and(|text| text.starts_with(sno_text::BOM)) {
            return lines.after_bom();
        }
        lines
    }
}

/// With the links of as much of it resolved as exists.
fn real_path(path: &Path) -> PathBuf {
    for known in path.ancestors() {
        let (Ok(mut real), Ok(rest)) = (known.canonicalize(), path.strip_prefix(known)) else {
            continue;
        };
        for part in rest.components() {
            match part {
                Component::ParentDir => _ = real.pop(),
                part => real.push(part),
            }
        }
        return real;
    }
    path.to_owned()
}
