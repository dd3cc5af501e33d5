//! What can stand in the quotes of an `import`.

use rustc_hash::FxHashSet;

use super::{Completion, CompletionKind, Completions, MAX_ITEMS};
use crate::assist::code::Code;
use crate::assist::imports::relative;
use crate::assist::matching::{Fit, fit};
use crate::assist::span_of;
use crate::graph::DocId;
use crate::index::Kind;
use crate::snapshot::Snapshot;

impl Snapshot {
    /// The project's other files, and the packages that it can import. `None` elsewhere.
    pub(super) fn import_paths(&self, document: DocId, cursor: usize) -> Option<Completions> {
        let importer = self.document(document);
        let text = importer.text();
        let line = text[..cursor].rsplit(['\n', '\r']).next()?.trim_start();
        let typed = line
            .strip_prefix("import")?
            .trim_start()
            .strip_prefix('"')?;
        if typed.contains('"') {
            return None;
        }
        let code = Code::around(text, cursor)?;
        if code.word(code.token_at(cursor - line.len())?) != "import" {
            return None;
        }
        let own = importer.path()?;
        let folder = own.parent()?;
        let others = self.source_paths().filter(|path| *path != own);
        let mut paths: Vec<String> = others.filter_map(|it| relative(folder, it)).collect();
        paths.extend(self.package_names());
        let imports = importer.index.imports.iter();
        let imported: FxHashSet<&str> = imports.map(|it| &*it.path).collect();
        paths.retain(|path| path == typed || !imported.contains(&**path));
        let ranked = paths.into_iter().filter_map(|path| {
            sno_budget::checkpoint();
            let fit = fit(typed, &path).filter(|it| *it < Fit::Scattered)?;
            Some((fit, path.matches('/').count(), path))
        });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_unstable();
        ranked.dedup();
        let is_cut = ranked.len() > MAX_ITEMS;
        ranked.truncate(MAX_ITEMS);
        let item = |(_, _, name)| Completion {
            name,
            kind: CompletionKind::Name(Kind::File),
            ty: None,
            doc: None,
        };
        Some(Completions {
            span: span_of(cursor - typed.len(), cursor),
            items: ranked.into_iter().map(item).collect(),
            is_cut,
        })
    }
}
