//! The packages that are built into the program, so that they install offline.

use std::path::Path;

use crate::contents::Contents;
use crate::{ENTRY_FILE, MANIFEST_FILE, Name, Result};

struct Bundled {
    name: &'static str,
    manifest: &'static str,
    entry: &'static str,
}

macro_rules! bundled {
    ($($name:literal in $folder:literal,)*) => {
        [$(Bundled {
            name: $name,
            manifest: include_str!(concat!("../bundled/", $folder, "/sno.toml")),
            entry: include_str!(concat!("../bundled/", $folder, "/lib.sno")),
        },)*]
    };
}

/// A project asks for the very version that it was given, so one that was released stays here.
const BUNDLED: [Bundled; 4] = bundled!(
    "sno-csv" in "sno-csv",
    "sno-http" in "sno-http",
    "sno-http" in "sno-http-1.0.0",
    "sno-signal" in "sno-signal",
);

pub(crate) fn has(name: &Name) -> bool {
    BUNDLED.iter().any(|one| one.name == name.as_str())
}

pub(crate) fn all() -> Result<Vec<Contents>> {
    let contents = |one: &Bundled| {
        let mut contents = Contents::default();
        contents.insert(Path::new(MANIFEST_FILE), one.manifest.into())?;
        contents.insert(Path::new(ENTRY_FILE), one.entry.into())?;
        Ok(contents)
    };
    BUNDLED.iter().map(contents).collect()
}
