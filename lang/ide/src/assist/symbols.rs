//! The declarations of a file as a tree, and a search among those of the project.

use rustc_hash::FxHashMap;
use sno_syntax::Span;
use sno_toolchain::Fixes;

use super::matching::fit;
use super::span_of;
use crate::document::{Document, Place};
use crate::graph::DocId;
use crate::index::{DeclId, Declaration, Kind, Members, Refers, Role};
use crate::resolve::{Declared, Resolver, Symbol};
use crate::snapshot::Snapshot;

#[derive(Clone, Debug)]
pub struct OutlineItem {
    /// Never blank.
    pub name: String,
    pub kind: Kind,
    /// The name, which lies inside the extent.
    pub span: Span,
    /// All of it, which takes in its children.
    pub extent: Span,
    pub ty: Option<String>,
    /// In source order.
    pub children: Vec<OutlineItem>,
}

#[derive(Clone, Debug)]
pub struct SymbolMatch {
    pub name: String,
    pub kind: Kind,
    /// The module, type, trait or impl that holds it.
    pub container: Option<String>,
    /// Of its name.
    pub place: Place,
    pub extent: Span,
}

impl Snapshot {
    pub fn outline(&self, document: DocId) -> Vec<OutlineItem> {
        let (file, resolver) = (self.document(document), Resolver::new(&self.graph));
        let program = self.check(document, Fixes::NotSought);
        let types = program.as_ref().map(|program| program.name_types());
        let mut children = record_fields(file);
        // A declaration comes after the one that holds it, so the children are ready first.
        for declared in self.listed_in(&resolver, document).into_iter().rev() {
            let declaration = self.graph.declaration(declared);
            let written = self.as_written(&resolver, declared);
            let mut ty = written.ty;
            if ty.is_none() && matches!(written.kind, Kind::Function | Kind::Value) {
                ty = types
                    .as_ref()
                    .and_then(|it| it.here(declaration.span.start));
            }
            let mut own = children.remove(&Some(declared.id)).unwrap_or_default();
            own.sort_by_key(|child| child.span.start);
            let span = name_span(file, declaration);
            let extent = declaration.extent.to(span);
            let item = OutlineItem {
                name: shown_name(declaration),
                kind: written.kind,
                span,
                extent: own.iter().fold(extent, |all, child| all.to(child.extent)),
                ty: ty.filter(|it| it != "_"),
                children: own,
            };
            children.entry(declaration.parent).or_default().push(item);
        }
        let mut top = children.remove(&None).unwrap_or_default();
        top.sort_by_key(|item| item.span.start);
        top
    }

    /// The best `limit` of the project's own. A query with a dot is held against `Module.name`.
    pub fn search_symbols(&mut self, query: &str, limit: usize) -> Vec<SymbolMatch> {
        let (files, query) = (self.open_all(), query.trim());
        let resolver = Resolver::new(&self.graph);
        let mut ranked = Vec::new();
        for (order, file) in files.into_iter().enumerate() {
            for declared in self.listed_in(&resolver, file) {
                let declaration = self.graph.declaration(declared);
                let fit = if query.contains('.') {
                    fit(
                        query,
                        &self.document(file).index.qualified_name(declared.id),
                    )
                } else {
                    fit(query, &declaration.name)
                };
                let is_minor = matches!(declaration.kind, Kind::Test | Kind::Impl);
                let length = if query.is_empty() {
                    0
                } else {
                    declaration.name.len()
                };
                ranked.extend(fit.map(|fit| (fit, is_minor, length, order, declared)));
            }
        }
        if ranked.len() > limit {
            ranked.select_nth_unstable(limit);
            ranked.truncate(limit);
        }
        ranked.sort_unstable();
        let found = |(_, _, _, _, declared): (_, _, _, _, Declared)| {
            let (file, it) = (
                self.document(declared.document),
                self.graph.declaration(declared),
            );
            SymbolMatch {
                name: shown_name(it),
                kind: resolver.kind(&Symbol::Declared(declared)),
                container: it.parent.map(|id| file.index.qualified_name(id)),
                place: self.graph.place(declared.document, name_span(file, it)),
                extent: it.extent,
            }
        };
        ranked.into_iter().map(found).collect()
    }

    /// All of a file's declarations but its locals and the modules that stand for imports.
    fn listed_in(&self, resolver: &Resolver, document: DocId) -> Vec<Declared> {
        let mut listed = Vec::new();
        for (id, declaration) in self.document(document).index.all_declarations() {
            sno_budget::checkpoint();
            let members = declaration.details.as_ref().and_then(|it| it.members);
            let is_import = matches!(members, Some(Members::Import(_)));
            let declared = Declared { document, id };
            if !declaration.kind.is_local() && !is_import && resolver.is_real(declared) {
                listed.push(declared);
            }
        }
        listed
    }
}

/// The labels that each type declares.
fn record_fields(file: &Document) -> FxHashMap<Option<DeclId>, Vec<OutlineItem>> {
    let mut fields: FxHashMap<_, Vec<OutlineItem>> = FxHashMap::default();
    for mention in &file.index.mentions {
        if matches!(mention.refers, Refers::Field) && mention.role == Role::Definition {
            fields.entry(mention.owner).or_default().push(OutlineItem {
                name: file.slice(mention.span).to_owned(),
                kind: Kind::Field,
                span: mention.span,
                extent: mention.span,
                ty: None,
                children: Vec::new(),
            });
        }
    }
    fields
}

/// Editors refuse a blank name, which a test may have.
fn shown_name(declaration: &Declaration) -> String {
    let words: Vec<&str> = declaration.name.split_whitespace().collect();
    if words.is_empty() {
        return declaration.kind.word().to_owned();
    }
    words.join(" ")
}

/// The index places a test's name at the whole test.
fn name_span(file: &Document, declaration: &Declaration) -> Span {
    if declaration.kind != Kind::Test {
        return declaration.span;
    }
    let start = declaration.span.start as usize;
    let line = file
        .slice(declaration.span)
        .lines()
        .next()
        .unwrap_or_default();
    match sno_syntax::lex(line).tokens.get(1) {
        Some(name) => span_of(start + name.start as usize, start + name.end as usize),
        None => declaration.span,
    }
}
