//! Packages: their manifests and archives, registries, the installed set, and which version an
//! `import` means.
//!
//! This crate checks a package's types, but never runs it. It knows nothing of the command line,
//! of MCP or of settings: callers name the home folder and the registry.

mod archive;
mod bundled;
mod contents;
mod disk;
mod error;
mod fetch;
mod folders;
mod install;
mod keys;
mod manifest;
mod project;
mod registry;
mod request;
mod search;
mod selection;
mod store;
mod verify;

pub use archive::{Packed, pack};
pub use error::{Error, Result};
pub use folders::{FolderRequest, Linked};
pub use install::{Added, Installer, PackageSource};
pub use manifest::{Capabilities, Dependencies, Exports, Manifest, Package, UseCases};
pub use project::{Project, ProjectKind, init};
pub use registry::{Registry, Release, publish};
pub use request::{Name, Request, Requirement};
pub use search::{Catalog, Listing, Place};
pub use selection::Omission;
pub use store::{Installed, Store};

/// The file that describes a package or a project.
pub const MANIFEST_FILE: &str = "sno.toml";

/// The file of a package that `import` loads.
pub const ENTRY_FILE: &str = "lib.sno";
