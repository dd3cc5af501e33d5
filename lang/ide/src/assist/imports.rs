//! The `import` lines that would bring an undefined name into a file.

use std::path::Path;

use sno_syntax::Fix;
use sno_syntax::token::Kind;

use super::code::line_end;
use super::span_of;
use crate::graph::DocId;
use crate::index::ScopeId;
use crate::resolve::{Declared, Module, Resolver};
use crate::snapshot::Snapshot;

const MAX_IMPORTS: usize = 8;

#[derive(Clone, Debug)]
pub struct MissingImport {
    /// As it stands between the quotes.
    pub path: String,
    /// It adds the line, with `\n` for a line end.
    pub fix: Fix,
}

impl Snapshot {
    /// One for each of the project's files that defines and shows the name, the nearest first.
    pub fn imports_for(&mut self, document: DocId, name: &str) -> Vec<MissingImport> {
        let files = self.open_all();
        let (importer, resolver) = (self.document(document), Resolver::new(&self.graph));
        let Some(folder) = importer.path().and_then(Path::parent) else {
            return Vec::new();
        };
        if name == "main" {
            return Vec::new();
        }
        let visible: Vec<DocId> = resolver.visible_files(document).collect();
        let mut paths = Vec::new();
        for file in files {
            sno_budget::checkpoint();
            if !self.document(file).text().contains(name) || visible.contains(&file) {
                continue;
            }
            let is_it =
                |it: &Declared| it.document == file && &*self.graph.declaration(*it).name == name;
            let shown = resolver.all_shown(Module::Scope(file, ScopeId::FILE));
            // Files may not import each other in a circle.
            if !shown.iter().any(is_it) || self.graph.reached_from(file).contains(&document) {
                continue;
            }
            let path = self.document(file).path();
            let path = path.filter(|it| sno_files::is_source(it));
            paths.extend(path.and_then(|it| relative(folder, it)));
        }
        paths.sort_by_key(|path| path.matches('/').count());
        paths.truncate(MAX_IMPORTS);
        let import = |path: String| MissingImport {
            fix: adding_import(importer.text(), &path),
            path,
        };
        paths.into_iter().map(import).collect()
    }
}

/// Under the last `import`, or else at the top.
fn adding_import(text: &str, path: &str) -> Fix {
    let tokens = sno_syntax::lex(text).tokens;
    let mut line_starts = tokens.iter().filter(|it| it.starts_line && it.col == 0);
    let last = line_starts.rfind(|it| it.kind == Kind::Import);
    let (at, replacement) = match last.map(|it| it.start as usize) {
        // The end of that line may lie in a comment.
        Some(start) if text[start..line_end(text, start)].contains("{-") => {
            (start, format!("import \"{path}\"\n"))
        }
        Some(start) => (line_end(text, start), format!("\nimport \"{path}\"")),
        None if text.starts_with("#!") => (line_end(text, 0), format!("\nimport \"{path}\"")),
        None => (0, format!("import \"{path}\"\n\n")),
    };
    let span = span_of(at, at);
    Fix { span, replacement }
}

/// With `/` on every system. `None` for a name that could not stand in quotes as it is.
pub(super) fn relative(folder: &Path, file: &Path) -> Option<String> {
    let mut shared = folder.ancestors().enumerate();
    let (ups, rest) = shared.find_map(|(ups, it)| Some((ups, file.strip_prefix(it).ok()?)))?;
    let parts: Vec<&str> = rest.iter().map(|it| it.to_str()).collect::<Option<_>>()?;
    let path = "../".repeat(ups) + &parts.join("/");
    (!path.contains(['"', '\\', '\n', '$'])).then_some(path)
}
