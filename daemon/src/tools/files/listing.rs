//! The source files that a path or a glob names, over all of a client's roots.

use std::path::Path;

use sno_syntax::Code;
use sno_toolchain::testing::{self, Filter, TestFile};

use crate::tool::{Call, ToolError};

/// Files with the names that replies give them, and the call in the root that they belong to.
pub(crate) struct FilesOfRoot<'a> {
    pub call: Call<'a>,
    pub files: Vec<TestFile>,
}

/// `.` is every root. A pattern that names no file or folder may be a glob over them all.
pub(crate) fn list_sources<'a>(
    call: &Call<'a>,
    pattern: &str,
    extension: &str,
) -> Result<Vec<FilesOfRoot<'a>>, ToolError> {
    let whole = |call: &Call<'a>| under(call, Path::new("."), extension);
    if Path::new(pattern) == Path::new(".") {
        return call.in_each_root()?.iter().map(whole).collect();
    }
    let (holder, start) = call.find(pattern)?;
    let mut listed = match under(&holder, &start, extension) {
        Ok(found) => vec![found],
        Err(error) if error.report().code == Code::NotFound && is_glob(pattern) => {
            let glob = Filter::new(pattern.trim_start_matches("./"));
            let matching = |call| matching(whole(call)?, &glob);
            return call.in_each_root()?.iter().map(matching).collect();
        }
        Err(error) => return Err(error),
    };
    if let Some(folder) = holder.fence()?.folder(&start) {
        for inner in call.in_each_root()? {
            if inner.root()? != holder.root()? && inner.root()?.starts_with(&folder) {
                listed.push(whole(&inner)?);
            }
        }
    }
    Ok(listed)
}

pub(super) fn is_glob(pattern: &str) -> bool {
    pattern.contains(['*', '?', '[', '{'])
}

/// A glob may start with a root's name, or in any root.
fn matching<'a>(mut all: FilesOfRoot<'a>, glob: &Filter) -> Result<FilesOfRoot<'a>, ToolError> {
    let top = all.call.shown(all.call.root()?);
    all.files.retain(|file| {
        let inside = file.name.strip_prefix(&top).unwrap_or(&file.name);
        glob.admits_file(&file.name) || glob.admits_file(inside)
    });
    Ok(all)
}

/// The files of a nested root are left to that root.
fn under<'a>(call: &Call<'a>, start: &Path, extension: &str) -> Result<FilesOfRoot<'a>, ToolError> {
    let fence = call.fence()?;
    let found = testing::find_files(&fence, start, extension, fence.path());
    let mut files = found.map_err(|error| call.with_roots_named(*error))?;
    files.retain_mut(|file| {
        let real = fence.path().join(&file.name);
        file.name = call.shown(&real);
        let owner = call.client.roots.owner(&real);
        owner.is_none_or(|owner| owner.path == fence.path())
    });
    Ok(FilesOfRoot { call: *call, files })
}
