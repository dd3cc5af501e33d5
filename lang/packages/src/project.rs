//! A project: a folder with a `sno.toml`, which says what versions its files import.

use std::path::{Path, PathBuf};

use sno_files::Root;
use sno_syntax::Code;
use toml_edit::{DocumentMut, InlineTable, Item, TableLike, Value};

use crate::manifest::{self, Dependencies};
use crate::{ENTRY_FILE, Error, Linked, MANIFEST_FILE, Name, Package, Result, disk, keys};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Project {
    manifest_path: PathBuf,
}

impl Project {
    /// The nearest project at or above a folder. With a `root`, the search ends there if it gets
    /// there, and passes over a manifest that is a link out of it.
    pub fn find(folder: &Path, root: Option<&Path>) -> Option<Self> {
        let root = root.filter(|root| folder.starts_with(root));
        let is_inside = |path: &Path| root.is_none_or(|root| path.starts_with(root));
        let folders = folder.ancestors().take_while(|folder| is_inside(folder));
        let resolve = |path: PathBuf| match root {
            Some(root) if path.exists() => Root::from_resolved(root).locate(path).ok(),
            Some(_) => None,
            None => path.canonicalize().ok(),
        };
        let mut manifests = folders.map(|folder| folder.join(MANIFEST_FILE));
        let manifest_path = manifests.find_map(resolve)?;
        Some(Self { manifest_path })
    }

    pub fn manifest_path(&self) -> &Path {
        &self.manifest_path
    }

    pub fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }

    pub fn dependencies(&self) -> Result<Dependencies> {
        Dependencies::parse(&self.read()?, &self.label())
    }

    /// A sentence for each key of the manifest that means nothing.
    pub fn warnings(&self) -> Vec<String> {
        keys::unknown(&self.read().unwrap_or_default(), &self.label())
    }

    /// Asks for this version, unless the manifest has a range that covers it. Gives whether the
    /// file changed.
    pub fn depend_on(&self, package: &Package) -> Result<bool> {
        let dependencies = self.dependencies()?;
        let mut requests = dependencies.requests();
        if requests.any(|request| request.accepts(&package.name, &package.version)) {
            return Ok(false);
        }
        self.list(&package.name, package.version.to_string().into())?;
        Ok(true)
    }

    /// Asks for a package where it lies. Gives whether the file changed.
    pub fn depend_on_folder(&self, linked: &Linked) -> Result<bool> {
        let listed = self.dependencies()?.folder(&linked.package.name);
        let known = listed.and_then(|request| request.open(self).ok());
        if known.is_some_and(|known| known.project == linked.project) {
            return Ok(false);
        }
        let path = linked.path_from(self);
        let not_text = || Error::io("record", &path, "the path is not UTF-8");
        let table = InlineTable::from_iter([("path", path.to_str().ok_or_else(not_text)?)]);
        self.list(&linked.package.name, table.into())?;
        Ok(true)
    }

    /// Sets one line of `[dependencies]`, and keeps a comment on it.
    fn list(&self, name: &Name, mut value: Value) -> Result<()> {
        self.edit(|table| {
            match table.get_mut(name.as_str()).and_then(Item::as_value_mut) {
                Some(earlier) => {
                    *value.decor_mut() = earlier.decor().clone();
                    *earlier = value;
                }
                None => {
                    // A table under a heading of its own has a key that is spaced for one.
                    table.remove(name.as_str());
                    table.insert(name.as_str(), value.into());
                }
            }
        })
    }

    pub fn forget(&self, name: &Name) -> Result<()> {
        self.edit(|table| _ = table.remove(name.as_str()))
    }

    /// Changes `[dependencies]`, and keeps the file's comments, encoding and line ends.
    fn edit(&self, change: impl FnOnce(&mut dyn TableLike)) -> Result<()> {
        let _turn = self.manifest_path.parent().map(disk::Turn::take);
        let bytes = self.read()?;
        Dependencies::parse(&bytes, &self.label())?;
        let file = disk::decode(&bytes);
        let failed = |cause: &str| Error::io("change", &self.manifest_path, cause);
        if file.decoding_error().is_some() {
            return Err(failed("it is neither UTF-8 nor UTF-16"));
        }
        let mut document = file
            .text()
            .parse::<DocumentMut>()
            .map_err(|cause| failed(cause.message()))?;
        let table = document.entry("dependencies").or_insert(toml_edit::table());
        change(
            table
                .as_table_like_mut()
                .ok_or_else(|| failed("[dependencies] is not a table"))?,
        );
        let mut text = document.to_string();
        if file.text().contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        disk::write(&self.manifest_path, &file.encoding().encode(&text))
    }

    fn read(&self) -> Result<Vec<u8>> {
        disk::read(&self.manifest_path, manifest::MAX_BYTES)
    }

    fn label(&self) -> String {
        self.manifest_path.display().to_string()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProjectKind {
    Program,
    Package,
}

/// Starts a project in a folder, which is made if need be, and gives the files that it wrote. A
/// source file that is already there is kept.
pub fn init(folder: &Path, kind: ProjectKind) -> Result<Vec<PathBuf>> {
    let manifest_path = folder.join(MANIFEST_FILE);
    if manifest_path.symlink_metadata().is_ok() {
        return Err(Error::new(
            Code::AlreadyExists,
            format!("{} already exists", manifest_path.display()),
            "This is a project already. `sno init NAME` starts one in a new folder.",
        ));
    }
    disk::create_dir(folder)?;
    let absolute = folder
        .canonicalize()
        .map_err(|cause| Error::io("read", folder, cause))?;
    let name = Name::suggested_by(&absolute.file_name().unwrap_or_default().to_string_lossy());
    let name = name.as_ref().map_or("project", Name::as_str);
    let (manifest, source_name, source) = match kind {
        ProjectKind::Program => (
            include_str!("../templates/program.toml"),
            "main.sno",
            include_str!("../templates/main.sno"),
        ),
        ProjectKind::Package => (
            include_str!("../templates/package.toml"),
            ENTRY_FILE,
            include_str!("../templates/lib.sno"),
        ),
    };
    let source_path = folder.join(source_name);
    let mut files = vec![(manifest_path, manifest.replace("{name}", name))];
    if source_path.symlink_metadata().is_err() {
        files.push((source_path, source.to_owned()));
    }
    let _turn = disk::Turn::take(folder);
    // The manifest is written last, so that a start that was cut short can be repeated.
    for (path, text) in files.iter().rev() {
        disk::write(path, text.as_bytes())?;
    }
    Ok(files.into_iter().map(|(path, _)| path).collect())
}
