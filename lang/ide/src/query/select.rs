//! From a query to the symbols that it can mean, in all roots.

use std::path::Path;

use rustc_hash::FxHashSet;
use sno_packages::ENTRY_FILE;
use sno_syntax::{Code, Error, Report, Span};

use super::on_line::{Miss, last_part};
use super::{Answer, Explorer, Position, Query, bad_query, counted, failure};
use crate::document::{Address, Document, Place};
use crate::graph::DocId;
use crate::index::{Kind, Namespace, Refers, ScopeId};
use crate::references::Found;
use crate::resolve::{Declared, Module, Resolver, Symbol};
use crate::snapshot::Snapshot;

const UNREADABLE_LISTED: usize = 3;
const FILES_LISTED: usize = 3;

/// A symbol in one of the snapshots.
#[derive(Clone)]
pub(super) struct Hit {
    pub root: usize,
    pub found: Found,
    /// The package that has it, if the project does not import that.
    pub to_import: Option<String>,
}

fn hits(root: usize, found: Vec<Found>) -> impl Iterator<Item = Hit> {
    found.into_iter().map(move |found| Hit {
        root,
        found,
        to_import: None,
    })
}

impl Explorer<'_> {
    /// At least one, and all differ.
    pub(super) fn select(&mut self, query: &Query) -> Answer<Vec<Hit>> {
        match query {
            Query::Name(name) => self.named(name),
            Query::File(file) => {
                self.open(file)?;
                Err(failure(bad_query("A file needs a name or a line")))
            }
            Query::NameIn { file, name } => {
                let (root, document) = self.open(file)?;
                let found = self.snapshots[root].symbols_for(document, name);
                if found.is_empty() {
                    return Err(self.unknown(name, Some(file)));
                }
                Ok(hits(root, found).collect())
            }
            Query::OnLine {
                file,
                line,
                col,
                name,
            } => {
                let (root, document) = self.open(file)?;
                let snapshot = &self.snapshots[root];
                match snapshot.symbols_on_line((document, file), (*line, *col), name.as_deref()) {
                    Ok(found) => Ok(hits(root, found).collect()),
                    Err(Miss::Undefined(name)) => Err(self.unknown(&name, Some(file))),
                    Err(Miss::Elsewhere(error)) => Err(failure(error)),
                }
            }
        }
    }

    /// The project's own come first, then what it imports or the library has, then its locals,
    /// and last the packages that it could import.
    fn named(&mut self, name: &str) -> Answer<Vec<Hit>> {
        let mut all: Vec<Hit> = Vec::new();
        for (root, snapshot) in self.snapshots.iter_mut().enumerate() {
            all.extend(hits(root, snapshot.symbols_named(name)));
        }
        let is_own = |hit: &Hit| match hit.found.symbol {
            Symbol::Declared(it) => self.snapshots[hit.root].is_own(it.document),
            _ => false,
        };
        if all.iter().any(is_own) {
            all.retain(is_own);
        }
        if all.is_empty() {
            for (root, snapshot) in self.snapshots.iter_mut().enumerate() {
                for file in snapshot.open_all() {
                    all.extend(hits(root, snapshot.symbols_spelt(file, name)));
                }
            }
        }
        if all.is_empty() {
            all.extend(hits(0, self.snapshots[0].built_in(name)));
        }
        if all.is_empty() {
            for (root, snapshot) in self.snapshots.iter_mut().enumerate() {
                for (package, entry) in snapshot.open_packages() {
                    all.extend(hits(root, snapshot.offered_by(entry, name)).map(|hit| Hit {
                        to_import: Some(package.clone()),
                        ..hit
                    }));
                }
            }
        }
        if all.is_empty() {
            return Err(self.unknown(name, None));
        }
        // Each is compared as the first root that has it knows it.
        let mut seen = FxHashSet::default();
        all.retain(|hit| {
            let mut known =
                (0..=hit.root).filter_map(|it| Some((it, self.in_root(hit, it)?.symbol)));
            seen.insert(known.next())
        });
        Ok(all)
    }

    /// The same symbol as another root knows it, if that root has its file.
    pub(super) fn in_root(&self, hit: &Hit, root: usize) -> Option<Found> {
        if root == hit.root {
            return Some(hit.found.clone());
        }
        let (home, other) = (&self.snapshots[hit.root], &self.snapshots[root]);
        let same_file = |id: DocId| {
            let document = home.document(id);
            let Some(path) = document.path() else {
                return Some(id);
            };
            let there = other.graph.find(path)?;
            (other.document(there).text() == document.text()).then_some(there)
        };
        Some(match &hit.found.symbol {
            Symbol::Declared(declared) => other.found(Declared {
                document: same_file(declared.document)?,
                id: declared.id,
            }),
            Symbol::File(file) => Found::unplaced(Symbol::File(same_file(*file)?)),
            undeclared => Found::unplaced(undeclared.clone()),
        })
    }

    pub(super) fn kind(&self, hit: &Hit) -> Kind {
        Resolver::new(&self.snapshots[hit.root].graph).kind(&hit.found.symbol)
    }

    /// A place at which a query finds this symbol and no other.
    pub(super) fn place(&self, hit: &Hit) -> Place {
        let (graph, found) = (&self.snapshots[hit.root].graph, &hit.found);
        match found.symbol {
            Symbol::Declared(it) => graph.place(it.document, graph.declaration(it).span),
            Symbol::Field(ref name) => {
                // The place of `{x}` means the variable.
                let snapshot = &self.snapshots[hit.root];
                let index = &snapshot.document(found.document).index;
                let mut mentions = snapshot.mentions_spelt(found.document, name);
                let is_alone = |span: Span| index.mentions_at(span.start).all(|it| !it.is_label);
                let mut span = found.span;
                if !is_alone(span)
                    && let Some(label) =
                        mentions.find(|it| matches!(it.refers, Refers::Field) && is_alone(it.span))
                {
                    span = label.span;
                }
                graph.place(found.document, span)
            }
            _ => graph.place(found.document, found.span),
        }
    }

    /// Where a name is used and has no meaning, in all roots and in order.
    pub(super) fn undefined(&self, name: &str) -> Vec<Position> {
        let places = self
            .snapshots
            .iter()
            .flat_map(|it| it.undefined_spelt(name));
        let mut positions: Vec<Position> = places.map(|it| self.position(&it)).collect();
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    /// A sentence for each reason why the project may hold more than was seen.
    pub(super) fn not_searched(&self) -> Vec<String> {
        let all = self.snapshots.iter();
        let unreadable: Vec<&Error> = all.flat_map(|it| it.unreadable.iter().flatten()).collect();
        let listed = unreadable.iter().take(UNREADABLE_LISTED);
        let mut reasons: Vec<String> = listed.map(|it| it.to_string()).collect();
        if unreadable.len() > UNREADABLE_LISTED {
            let more = counted(unreadable.len() - UNREADABLE_LISTED, "more file");
            reasons.push(format!("{more} cannot be read."));
        }
        if self.snapshots.iter().any(|it| it.is_cut) {
            let reason = "The project has too many files for all of them to be searched. Add to .gitignore, or narrow the root.";
            reasons.push(reason.to_owned());
        }
        reasons
    }

    fn open(&mut self, given: &str) -> Answer<(usize, DocId)> {
        let real = match self.paths.real(given) {
            Ok(real) => real,
            Err(refusal) => {
                let foreign = self.open_foreign(given);
                return foreign.ok_or_else(|| self.with_near_files(refusal, given));
            }
        };
        let roots = self.snapshots.iter().enumerate();
        let holders = roots.filter(|(_, it)| real.starts_with(&it.root));
        let innermost = holders.max_by_key(|(_, it)| it.root.as_os_str().len());
        let root = innermost.map_or(0, |(root, _)| root);
        let is_source = sno_files::is_source(&real);
        let snapshot = &mut self.snapshots[root];
        let document = snapshot.open(&Address::File(real)).map_err(failure)?;
        let first_line = snapshot.document(document).source.line(1);
        let is_script = first_line.starts_with("#!") && first_line.contains("sno");
        if !is_source && !is_script {
            return Err(failure(Error::new(
                Code::BadArgument,
                format!("{given} is not a .sno file"),
                "Only Synoema's names are resolved. A search finds those of other languages.",
            )));
        }
        Ok((root, document))
    }

    /// For a file that is not there, adds those of its name in other folders.
    fn with_near_files(&self, mut refusal: Box<Report>, given: &str) -> Box<Report> {
        let wanted = Path::new(given).file_name();
        let paths = self.snapshots.iter().flat_map(Snapshot::source_paths);
        let namesakes = paths.filter(|path| path.file_name() == wanted);
        let near = namesakes.filter_map(|path| self.paths.shown(path));
        let near: Vec<String> = near.take(FILES_LISTED).collect();
        if refusal.code == Code::NotFound && !near.is_empty() {
            refusal.llm_hint = format!("The project has {}.", near.join(" and "));
            refusal.did_you_mean = near.into_iter().next();
        }
        refusal
    }

    /// A file of the library or of a package, by the name that replies give it. A package's own
    /// name stands for its entry.
    fn open_foreign(&mut self, given: &str) -> Option<(usize, DocId)> {
        let is_it = |document: &Document| {
            let is_entry_of = |package: &String| {
                let names = [package.as_str(), package.split('@').next().unwrap_or("")];
                names.contains(&given) && document.name == format!("{package}/{ENTRY_FILE}")
            };
            document.name == given || document.package.as_ref().is_some_and(is_entry_of)
        };
        let find = |snapshot: &Snapshot| {
            let mut all = (0..snapshot.graph.count() as u32).map(DocId);
            all.find(|id| !snapshot.is_own(*id) && is_it(snapshot.document(*id)))
        };
        let mut snapshots = self.snapshots.iter().enumerate();
        if let Some(imported) = snapshots.find_map(|(root, it)| Some((root, find(it)?))) {
            return Some(imported);
        }
        self.snapshots
            .iter_mut()
            .enumerate()
            .find_map(|(root, it)| {
                it.open_packages();
                Some((root, find(it)?))
            })
    }
}

impl Snapshot {
    /// What the top level of a file means by a name. A local or a module's member that the file
    /// does mention comes before a library function that it does not.
    fn symbols_for(&self, document: DocId, name: &str) -> Vec<Found> {
        let visible = self.symbols_in(document, name);
        if name.contains('.') || visible.iter().any(|it| !it.document.is_in_library()) {
            return visible;
        }
        let mut choices = [
            self.symbols_spelt(document, name),
            visible,
            self.built_in(name),
        ]
        .into_iter();
        choices.find(|it| !it.is_empty()).unwrap_or_default()
    }

    fn built_in(&self, name: &str) -> Vec<Found> {
        let resolver = Resolver::new(&self.graph);
        let meaning =
            |namespace| resolver.global(Found::IN_LIBRARY, ScopeId::FILE, namespace, name);
        let mut meanings = Namespace::ALL.into_iter().filter_map(meaning);
        Vec::from_iter(
            meanings
                .find(|it| matches!(it, Symbol::BuiltIn(_)))
                .map(Found::unplaced),
        )
    }

    /// What an importer of a package's entry could name.
    fn offered_by(&self, entry: DocId, name: &str) -> Vec<Found> {
        let resolver = Resolver::new(&self.graph);
        let is_offered = |found: &Found| {
            let Symbol::Declared(declared) = found.symbol else {
                return false;
            };
            let declaration = self.graph.declaration(declared);
            let module = Module::Scope(entry, ScopeId::FILE);
            let namespace = declaration.kind.namespace();
            let shown = namespace.and_then(|it| resolver.shown(module, it, last_part(name)));
            declaration.scope != ScopeId::FILE || shown == Some(declared)
        };
        let mut found = self.symbols_in(entry, name);
        found.retain(|it| !it.document.is_in_library() && is_offered(it));
        found
    }
}
