//! `inspect_symbol` and `rename_symbol`. `sno-ide` has the answers and their wording.

mod projects;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use sno_ide::{DEFAULT_REFERENCES, Explorer, Inspection, Paths, Query, Renamed, Turn};
use sno_syntax::{Code, Error, Report};

use super::files::read_source;
use crate::tool::{Call, Reply, Tool, ToolError};
pub use projects::Projects;

const MAX_REFERENCES: usize = 500;
const EDITS_LISTED: usize = 200;

pub(super) fn inspect_tool() -> Tool {
    Tool::new(
        "inspect_symbol",
        "Definition and references",
        "A Synoema name's definition, type, contract, doc and every reference. Also for the \
         library and packages. Give `name`, or `file`, `line` and `col`.",
        inspect,
    )
}

pub(super) fn rename_tool() -> Tool {
    Tool::new(
        "rename_symbol",
        "Rename everywhere",
        "Rename a Synoema name in every file, or refuse if it would clash or capture. Give it as \
         to inspect_symbol. Gives the edits.",
        rename,
    )
    .writes()
}

#[derive(Deserialize, JsonSchema)]
struct Subject {
    /// Such as `area` or `Shapes.area`
    #[serde(alias = "symbol", alias = "old_name")]
    name: Option<String>,
    /// From the project root. With `name`, says whose
    #[serde(alias = "source_path", alias = "path")]
    file: Option<String>,
    #[schemars(range(min = 1))]
    line: Option<u32>,
    /// In characters
    #[schemars(range(min = 1))]
    #[serde(alias = "column")]
    col: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
struct InspectArguments {
    #[serde(flatten)]
    subject: Subject,
    /// References to give. Default 50, at most 500
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    /// References to skip
    offset: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct RenameArguments {
    #[serde(flatten)]
    subject: Subject,
    new_name: String,
    /// Write all the files, or none. For local clients only
    apply: Option<bool>,
    /// Edits to skip in the reply
    offset: Option<usize>,
}

impl Subject {
    fn query(&self) -> Result<Query, Error> {
        Query::new(
            self.name.as_deref(),
            self.file.as_deref(),
            self.line,
            self.col,
        )
    }
}

impl Reply for Inspection {
    fn text(&self) -> String {
        self.to_string()
    }
}

impl Reply for Renamed {
    fn text(&self) -> String {
        format!("{}\n{}", self.summary("`apply`"), self.edit_lines())
    }
}

impl Paths for Call<'_> {
    fn real(&self, given: &str) -> Result<PathBuf, Box<Report>> {
        let file = read_source(self, given).map_err(|error| error.report().clone())?;
        Ok(file.path.unwrap_or_default())
    }

    fn shown(&self, real: &Path) -> Option<String> {
        let roots = &self.client.roots;
        roots.owner(real).map(|_| roots.shown(real))
    }
}

fn inspect(call: &Call, given: InspectArguments) -> Result<Inspection, ToolError> {
    let query = given.subject.query()?;
    let limit = given
        .limit
        .unwrap_or(DEFAULT_REFERENCES)
        .min(MAX_REFERENCES);
    let inspected = explorer(call).inspect(&query, limit, given.offset.unwrap_or(0));
    Ok(inspected.map_err(|report| *report)?)
}

fn rename(call: &Call, given: RenameArguments) -> Result<Renamed, ToolError> {
    let (query, applies) = (given.subject.query()?, given.apply == Some(true));
    call.root()?;
    if applies && !call.client.local {
        return Err(ToolError::new(
            Code::PermissionDenied,
            "`apply` is for local clients only, so no file was changed",
            "Call again without `apply`, and make the edits that it gives.",
        ));
    }
    let mut _turn = None;
    if applies {
        _turn = Some(Turn::take(outermost_roots(call)));
    }
    let mut explorer = explorer(call);
    let rename = explorer.rename(&query, &given.new_name);
    let rename = rename.map_err(|report| *report)?;
    // The reply comes first, so that no budget can stop a call that has written.
    let renamed = explorer.renamed(&rename, applies, EDITS_LISTED, given.offset.unwrap_or(0));
    if applies {
        rename.apply().map_err(Error::from)?;
    }
    Ok(renamed)
}

/// A root inside another is searched as part of that one, since each may import from the other.
fn outermost_roots<'a>(call: &Call<'a>) -> impl Iterator<Item = &'a Path> + use<'a> {
    let roots = &call.client.roots;
    roots.paths().filter(|root| roots.outermost(root) == *root)
}

fn explorer<'a>(call: &'a Call) -> Explorer<'a> {
    let copy = |root| call.shared.symbols.copy(call, root);
    let roots = &call.client.roots;
    let with_inner = |outer| {
        let mut snapshot = copy(outer);
        for inner in roots.paths() {
            if inner != outer && roots.outermost(inner) == outer {
                snapshot.include(&copy(inner));
            }
        }
        snapshot
    };
    let snapshots = outermost_roots(call).map(with_inner).collect();
    Explorer::new(call.toolchain(), snapshots, call)
}
