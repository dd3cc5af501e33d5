//! The checks that a package passes before it is packed or installed.

use std::collections::BTreeMap;

use sno_syntax::ast::Decl;
use sno_syntax::{Code, Diagnostic, Origin};
use sno_types::{CapabilityUse, Checked, Import, LoadError, Loaded, Loader, Mode, Session, Source};

use crate::contents::Contents;
use crate::manifest::Dependencies;
use crate::{
    Capabilities, ENTRY_FILE, Error, MANIFEST_FILE, Manifest, Package, Result, Store, keys,
};

/// Whether the files of a package can still be mended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// An author's folder, which is held to every rule of the language.
    Draft,
    /// A version that was packed or installed, perhaps by an earlier `sno`, and never changes.
    Published,
}

/// Checks types and capabilities, and gives warnings. It needs the checker's stack.
pub(crate) fn verify(
    contents: &Contents,
    manifest: &Manifest,
    store: &Store,
    stage: Stage,
) -> Result<Vec<String>> {
    let package = &manifest.package;
    let own = (contents.clone(), manifest.dependencies.clone());
    let mut loader = PackageLoader {
        store,
        draft: (stage == Stage::Draft).then(|| package.id()),
        packages: BTreeMap::from([(package.id(), own)]),
    };
    let entry = loader.source(&package.id(), ENTRY_FILE)?;
    let checked = sno_mend::check(&mut Session::default(), entry, Mode::Program, &mut loader);
    check_types(&checked, package)?;
    let label = format!("{}/{MANIFEST_FILE}", package.id());
    let mut warnings = keys::unknown(contents.get(MANIFEST_FILE).unwrap_or_default(), &label);
    // A capability that seems undeclared may be misspelt.
    check_capabilities(&checked, package).map_err(|mut error| {
        error
            .hint
            .extend(warnings.iter().map(|it| format!(" {it}.")));
        error
    })?;
    for name in &package.exports.functions {
        if let Some(lack) = lack_of(name, &checked) {
            let id = package.id();
            warnings.push(format!("{id} exports {name:?}, which {ENTRY_FILE} {lack}"));
        }
    }
    Ok(warnings)
}

/// Why an importer would not find a function that the manifest announces.
fn lack_of(name: &str, checked: &Checked) -> Option<&'static str> {
    let file = checked.syntax();
    let exports = file.export_list();
    if exports.lists(name) {
        return None;
    }
    let is_meant = |full: &str| full == name || full.rsplit('.').next() == Some(name);
    let Some(defined) = checked.names.iter().find(|typed| is_meant(&typed.name)) else {
        return Some("does not define");
    };
    let outermost = defined.name.split('.').next().unwrap_or_default();
    let brings_it = |decl: &Decl| match decl {
        Decl::Trait(of) if exports.shows(&of.name.name) => {
            of.methods.iter().any(|method| method.name.name == name)
        }
        _ => false,
    };
    if exports.shows(outermost) || file.decls.iter().any(brings_it) {
        return None;
    }
    Some("leaves off its `export` line")
}

fn check_types(checked: &Checked, package: &Package) -> Result<()> {
    let causes: Vec<_> = checked
        .errors()
        .map(|found| located(checked, package, found))
        .collect();
    if causes.is_empty() {
        return Ok(());
    }
    let message = format!("{} is refused, because it does not check", package.id());
    let hint = "Mend those errors. A package can import only its own files and its dependencies.";
    Err(Error {
        causes,
        ..Error::new(Code::BadPackage, message, hint)
    })
}

/// What a package imports counts as its own use, or a dependency could act for it unseen.
fn check_capabilities(checked: &Checked, package: &Package) -> Result<()> {
    let uses = checked.capabilities.iter();
    let undeclared: Vec<_> = uses
        .filter(|one| !package.capabilities.allow(one.capability))
        .collect();
    if undeclared.is_empty() {
        return Ok(());
    }
    let mut keys: Vec<_> = undeclared
        .iter()
        .map(|one| Capabilities::key(one.capability))
        .collect();
    keys.sort_unstable();
    keys.dedup();
    let lines: Vec<_> = keys.iter().map(|key| format!("`{key} = true`")).collect();
    let hint = format!(
        "Add {} under [package.capabilities] in its sno.toml.",
        lines.join(" and ")
    );
    let cause = |one: &&CapabilityUse| {
        let key = Capabilities::key(one.capability);
        let message = format!("`{}` needs the {key} capability", one.function);
        let found = Diagnostic::error(Code::PermissionDenied, one.span, message, hint.clone());
        located(checked, package, &found)
    };
    let causes = undeclared.iter().map(cause).collect();
    let message = format!(
        "{} is refused, because it uses a capability that it does not declare: {}",
        package.id(),
        keys.join(", ")
    );
    Err(Error {
        causes,
        ..Error::new(Code::UndeclaredCapability, message, hint)
    })
}

fn located(
    checked: &Checked,
    package: &Package,
    found: &Diagnostic,
) -> (String, sno_syntax::Report) {
    let report = checked.sources.report(found);
    let file = match &report.source_origin {
        Origin::Import(name) => name.to_string(),
        _ => format!("{}/{ENTRY_FILE}", package.id()),
    };
    (file, report)
}

/// Serves each package's imports from its own files. A file's identity is `name@version/path`.
struct PackageLoader<'a> {
    store: &'a Store,
    /// The package that is being written, if any.
    draft: Option<String>,
    packages: BTreeMap<String, (Contents, Dependencies)>,
}

impl PackageLoader<'_> {
    fn source(&self, id: &str, path: &str) -> Result<Source> {
        let bytes = self.packages[id]
            .0
            .get(path)
            .ok_or_else(|| not_inside(id, path))?;
        let identity = format!("{id}/{path}");
        let package = (self.draft.as_deref() != Some(id)).then(|| id.to_owned());
        Ok(Source::new(identity.clone(), identity, package, bytes))
    }

    fn find(&mut self, importer: &str, import: Import<'_>) -> Result<Source> {
        let (id, importing_path) = importer.split_once('/').unwrap_or((importer, ""));
        match import {
            Import::File(path) => {
                let inside = beside(importing_path, path).ok_or_else(|| not_inside(id, path))?;
                self.source(id, &inside)
            }
            Import::Package(name) => {
                let request = self.packages[id].1.request(&name.parse()?);
                let installed = self.store.require(&request)?;
                let loaded = (
                    Contents::read(&installed.folder)?,
                    installed.manifest()?.dependencies,
                );
                self.packages.entry(installed.id()).or_insert(loaded);
                self.source(&installed.id(), ENTRY_FILE)
            }
        }
    }
}

impl Loader for PackageLoader<'_> {
    fn load(&mut self, importer: &str, import: Import<'_>) -> Loaded {
        self.find(importer, import)
            .map(Into::into)
            .map_err(|error| LoadError {
                code: Code::ImportNotFound,
                message: error.message,
                hint: error.hint,
            })
    }
}

/// Where `path` leads from the folder of `importer`, unless it leaves the package.
fn beside(importer: &str, path: &str) -> Option<String> {
    if path.starts_with('/') {
        return None;
    }
    let mut parts: Vec<_> = importer.split('/').collect();
    parts.pop();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

fn not_inside(id: &str, path: &str) -> Error {
    Error::new(
        Code::ImportNotFound,
        format!("{id} has no file {path:?}"),
        "A package imports only its own files, and other packages by name.",
    )
}
