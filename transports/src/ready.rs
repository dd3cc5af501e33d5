//! The ready file, which tells a harness or a health check that every listener is bound.

use std::path::{Path, PathBuf};
use std::{fs, io};

use sno_config::{ReadyFile, Server};

use crate::owned_file::OwnedFile;

/// The time now, in ISO 8601 and UTC.
pub fn timestamp() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}

/// The ready file that the settings ask for, by name or through `MCP_ENDPOINT`.
pub fn path(server: &Server) -> Option<PathBuf> {
    match &server.ready_file {
        ReadyFile::Off => None,
        ReadyFile::At(path) => Some(path.clone()),
        ReadyFile::Default => server.endpoint.map(|_| "/tmp/mcp.ready".into()),
    }
}

/// Writes `<pid> <time>`. The rename makes that atomic, and replaces a symlink instead of
/// following it.
pub fn write(path: &Path) -> io::Result<OwnedFile> {
    let write = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let line = format!("{} {}\n", std::process::id(), timestamp());
        sno_files::replace_entry(path, line.as_bytes(), 0o666)?;
        OwnedFile::adopt(path)
    };
    write().map_err(|error| {
        let text = format!("cannot write the ready file {}: {error}; set MCP_READY_FILE to another path, or to nothing", path.display());
        io::Error::new(error.kind(), text)
    })
}
