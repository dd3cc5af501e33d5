//! Finds a symbol by its place or its name, its definition, and every mention of it.

use std::path::Path;

use sno_syntax::{Error, FileId, Span};

use crate::document::Place;
use crate::graph::DocId;
use crate::index::{DeclId, Kind, Mention, Namespace, Refers, Role, ScopeId};
use crate::resolve::{Declared, Module, PRELUDE, Resolver, Symbol};
use crate::snapshot::Snapshot;

/// A symbol, and the name through which it was found.
#[derive(Clone, Debug)]
pub struct Found {
    pub symbol: Symbol,
    pub document: DocId,
    pub span: Span,
}

impl Found {
    /// It stands in where a symbol was found through no file.
    pub(crate) const IN_LIBRARY: DocId = DocId(0);

    pub(crate) fn unplaced(symbol: Symbol) -> Found {
        Found {
            symbol,
            document: Found::IN_LIBRARY,
            span: Span::new(FileId::default(), 0, 0),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Reference {
    pub place: Place,
    pub role: Role,
    /// The function, type, impl or test in which it stands.
    pub within: Option<(Kind, String)>,
}

#[derive(Debug)]
pub struct References {
    /// By the name of the file, and then in source order. The definition is among them.
    pub all: Vec<Reference>,
    /// Whether the project has too many files for all to be searched.
    pub is_cut: bool,
    /// Why each file that could not be searched could not be read.
    pub unreadable: Vec<Error>,
}

impl Snapshot {
    /// The name that holds an offset, or ends at it.
    pub fn symbol_at(&self, document: DocId, offset: u32) -> Option<Found> {
        let resolver = Resolver::new(&self.graph);
        let mut mentions = self.document(document).index.mentions_at(offset);
        let mention = mentions.find(|it| self.counts(document, it))?;
        Some(Found {
            symbol: resolver.meanings(document, mention).into_iter().next()?,
            document,
            span: mention.span,
        })
    }

    /// What a name such as `area` or `Shapes.area` means at the top level of a file, or else among
    /// that file's modules. A type comes before a constructor of the same name.
    pub fn symbols_in(&self, document: DocId, name: &str) -> Vec<Found> {
        let resolver = Resolver::new(&self.graph);
        let meaning = |namespace| match name.rsplit_once('.') {
            Some((module, name)) => resolver.shown(
                resolver.module(document, ScopeId::FILE, module)?,
                namespace,
                name,
            ),
            None => resolver.find(document, ScopeId::FILE, namespace, name),
        };
        let mut found: Vec<Declared> = Namespace::ALL.into_iter().filter_map(meaning).collect();
        if found.is_empty() {
            found = self.declarations_named(&resolver, document, name);
        }
        found.into_iter().map(|it| self.found(it)).collect()
    }

    /// All that the project declares under a name. Without any, what the files that it imports from
    /// elsewhere do, such as packages, or else the library, a record's field or a built-in.
    pub fn symbols_named(&mut self, name: &str) -> Vec<Found> {
        let own = self.open_all();
        let resolver = Resolver::new(&self.graph);
        let declared_in = |files: &[DocId]| -> Vec<Declared> {
            let each = |file: &DocId| self.declarations_named(&resolver, *file, name);
            files.iter().flat_map(each).collect()
        };
        let mut found = declared_in(&own);
        if found.is_empty() && name.contains('.') {
            // The module may be a file that some other imports under that name.
            for file in &own {
                let named = self.symbols_in(*file, name).into_iter();
                found.extend(named.filter_map(|it| match it.symbol {
                    Symbol::Declared(declared) => Some(declared),
                    _ => None,
                }));
            }
            found.sort_unstable();
            found.dedup();
        }
        if found.is_empty() {
            let bare = name
                .strip_prefix(PRELUDE)
                .and_then(|it| it.strip_prefix('.'));
            let public = |it| resolver.shown(Module::Prelude, it, bare.unwrap_or(name));
            let in_library: Vec<Declared> = Namespace::ALL.into_iter().filter_map(public).collect();
            let others: Vec<DocId> = self.graph.files().filter(|it| !self.is_own(*it)).collect();
            found = declared_in(&others);
            // A package's private helper must not hide the library's function.
            if !in_library.is_empty() {
                found.retain(|it| self.is_mentioned_in(&resolver, &own, *it));
            }
            if found.is_empty() {
                found = in_library;
            }
        }
        if found.is_empty() {
            return self
                .undeclared_named(&resolver, &own, name)
                .into_iter()
                .collect();
        }
        found.into_iter().map(|it| self.found(it)).collect()
    }

    fn is_mentioned_in(&self, resolver: &Resolver, files: &[DocId], declared: Declared) -> bool {
        let symbol = Symbol::Declared(declared);
        files
            .iter()
            .any(|file| !self.mentions_of(resolver, *file, &symbol).is_empty())
    }

    fn undeclared_named(&self, resolver: &Resolver, files: &[DocId], name: &str) -> Option<Found> {
        let symbols = [Symbol::Field(name.into()), Symbol::BuiltIn(name.into())];
        symbols.into_iter().find_map(|symbol| {
            let in_file = |&file: &DocId| {
                let mentions = self.mentions_of(resolver, file, &symbol).into_iter();
                mentions.map(move |mention| (file, mention))
            };
            // A field has its type from a record type that declares it, if any does.
            let all = files.iter().flat_map(in_file);
            let (document, mention) = all.min_by_key(|(_, it)| it.role != Role::Definition)?;
            Some(match mention.refers {
                // Each function has its own, so the name alone has no type.
                Refers::Result => Found::unplaced(symbol),
                _ => Found {
                    symbol,
                    document,
                    span: mention.span,
                },
            })
        })
    }

    /// Where the project's open files use a name that has no meaning there.
    pub(crate) fn undefined_spelt(&self, name: &str) -> Vec<Place> {
        let resolver = Resolver::new(&self.graph);
        let mut places = Vec::new();
        for file in self.graph.files().filter(|it| self.is_own(*it)) {
            for mention in self.mentions_spelt(file, name) {
                if !matches!(mention.refers, Refers::Import(_) | Refers::Derived)
                    && resolver.meanings(file, mention).is_empty()
                    && self.counts(file, mention)
                {
                    places.push(self.graph.place(file, mention.span));
                }
            }
        }
        places
    }

    /// For a `result` that was found in a contract, the function whose value it is.
    pub(crate) fn function_of_result(&self, found: &Found) -> Option<DeclId> {
        let index = &self.document(found.document).index;
        let mut mentions = index.mentions_at(found.span.start);
        mentions
            .find(|it| matches!(it.refers, Refers::Result))?
            .owner
    }

    /// Those in any module whose qualified name ends in `name`.
    fn declarations_named(
        &self,
        resolver: &Resolver,
        document: DocId,
        name: &str,
    ) -> Vec<Declared> {
        let index = &self.document(document).index;
        let bare = name.rsplit('.').next().unwrap_or(name);
        let tables = index
            .scopes
            .iter()
            .map(|it| &it.own)
            .chain([&index.aliases]);
        let mut found = Vec::new();
        for names in tables {
            sno_budget::checkpoint();
            for id in Namespace::ALL
                .into_iter()
                .filter_map(|it| names.get(it, bare))
            {
                let declared = Declared { document, id };
                let qualified = format!(".{}", index.qualified_name(id));
                if qualified.ends_with(&format!(".{name}")) && resolver.is_real(declared) {
                    found.push(declared);
                }
            }
        }
        found
    }

    pub(crate) fn found(&self, declared: Declared) -> Found {
        Found {
            symbol: Symbol::Declared(declared),
            document: declared.document,
            span: self.graph.declaration(declared).span,
        }
    }

    /// A field has one in each type with such a label that its file can see, and a built-in none.
    pub fn definitions(&self, found: &Found) -> Vec<Place> {
        match &found.symbol {
            Symbol::Declared(declared) => {
                vec![
                    self.graph
                        .place(declared.document, self.graph.declaration(*declared).span),
                ]
            }
            Symbol::File(file) => vec![self.graph.place(*file, Span::new(FileId::default(), 0, 0))],
            Symbol::BuiltIn(_) => Vec::new(),
            Symbol::Field(name) => {
                let mut places = Vec::new();
                for file in self.graph.reached_from(found.document) {
                    let labels = self.mentions_spelt(file, name).filter(|it| {
                        matches!(it.refers, Refers::Field) && it.role == Role::Definition
                    });
                    places.extend(labels.map(|it| self.graph.place(file, it.span)));
                }
                places
            }
        }
    }

    /// In the project's files and in the file that defines it, unless that is the library's.
    pub fn references(&mut self, found: &Found) -> References {
        let function = self.function_of_result(found);
        let is_local = self.is_local(&found.symbol) || function.is_some();
        let mut files = if is_local {
            Vec::new()
        } else {
            self.open_all()
        };
        files.push(found.document);
        if let Symbol::Declared(declared) = found.symbol {
            files.push(declared.document);
            files.retain(|file| is_local || !file.is_in_library());
        }
        files.sort_by_key(|file| (&self.document(*file).name, *file));
        files.dedup();
        let resolver = Resolver::new(&self.graph);
        let in_file = |file| self.references_by(&resolver, file, &found.symbol);
        let mut all: Vec<Reference> = files.into_iter().flat_map(in_file).collect();
        if function.is_some() {
            let index = &self.document(found.document).index;
            all.retain(|it| {
                (index.mentions_at(it.place.span.start)).any(|it| it.owner == function)
            });
        }
        References {
            all,
            is_cut: self.is_cut && !is_local,
            unreadable: self
                .unreadable
                .clone()
                .filter(|_| !is_local)
                .unwrap_or_default(),
        }
    }

    /// Those in one file, which needs no look at the rest of the project.
    pub fn references_in(&self, file: DocId, symbol: &Symbol) -> Vec<Reference> {
        self.references_by(&Resolver::new(&self.graph), file, symbol)
    }

    fn references_by(&self, resolver: &Resolver, file: DocId, symbol: &Symbol) -> Vec<Reference> {
        let index = &self.document(file).index;
        let reference = |mention: &Mention| Reference {
            place: self.graph.place(file, mention.span),
            role: match mention.refers {
                Refers::TypeOrConstructor(id)
                    if resolver.is_real(Declared { document: file, id }) =>
                {
                    Role::Definition
                }
                _ => mention.role,
            },
            within: (mention.owner)
                .map(|id| (index.declaration(id).kind, index.qualified_name(id))),
        };
        let mentions = self.mentions_of(resolver, file, symbol);
        mentions.into_iter().map(reference).collect()
    }

    /// The path on the first `import` line that leads to a file, directly or not.
    pub fn import_leading_to(&self, importer: DocId, file: &Path) -> Option<Span> {
        let target = self.graph.find(file)?;
        let imports = &self.graph.node(importer).imports;
        let leads_there = |first: DocId| self.graph.reached_from(first).contains(&target);
        let direct = imports.iter().position(|it| *it == Some(target));
        let line = direct.or_else(|| imports.iter().position(|it| it.is_some_and(leads_there)))?;
        let mut mentions = self.document(importer).index.mentions.iter();
        let is_it = |it: &&Mention| matches!(it.refers, Refers::Import(at) if at as usize == line);
        mentions.find(is_it).map(|it| it.span)
    }

    pub(crate) fn is_local(&self, symbol: &Symbol) -> bool {
        matches!(symbol, Symbol::Declared(it) if self.graph.declaration(*it).kind.is_local())
    }

    pub(crate) fn mentions_of(
        &self,
        resolver: &Resolver,
        file: DocId,
        symbol: &Symbol,
    ) -> Vec<&Mention> {
        let means_it = |mention: &&Mention| {
            resolver.meanings(file, mention).contains(symbol) && self.counts(file, mention)
        };
        let name = match symbol {
            Symbol::Declared(declared) => &self.graph.declaration(*declared).name,
            Symbol::Field(name) | Symbol::BuiltIn(name) => name,
            Symbol::File(_) => {
                let mentions = self.document(file).index.mentions.iter();
                let imports = mentions.filter(|it| matches!(it.refers, Refers::Import(_)));
                return imports.filter(means_it).collect();
            }
        };
        self.mentions_spelt(file, name).filter(means_it).collect()
    }

    pub(crate) fn mentions_spelt<'s>(
        &'s self,
        file: DocId,
        name: &str,
    ) -> impl Iterator<Item = &'s Mention> {
        sno_budget::checkpoint();
        let document = self.document(file);
        let (text, name) = (document.text().as_bytes(), name.as_bytes());
        // Searching the text is quicker than looking at each mention.
        let is_there = memchr::memmem::find(text, name).is_some();
        let mentions = if is_there {
            &document.index.mentions[..]
        } else {
            &[]
        };
        mentions
            .iter()
            .filter(move |it| text.get(it.span.range()) == Some(name))
    }
}
