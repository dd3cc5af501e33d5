//! Checks programs that share files, analysing each module once.

mod imports;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use sno_syntax::Parsed;
use sno_syntax::ast::Decl;

use crate::analysis::{Task, Tests};
use crate::extent::Extent;
use crate::infer::{Leniency, Lenient};
use crate::modules::{Imports, are_independent};
use crate::{Analysis, Checked, Digest, LoadError, Loader, Mode, Options, Source, Sources};
use imports::Walk;

/// Each module's analysis looks at all that it imports, so more files are checked together.
const MAX_MODULES: usize = 2_000;

/// Keeps analyses from one session to the next. Any may be dropped at any time.
pub trait Store: Send + Sync {
    fn get(&self, key: Digest) -> Option<Arc<Analysis>>;

    /// `is_shared` is false for an analysis that serves no importer, and is quick to make again.
    fn put(&self, key: Digest, analysis: Arc<Analysis>, is_shared: bool);
}

/// One view of the files: each is loaded once, and taken not to change while the session lasts.
#[derive(Default)]
pub struct Session {
    store: Option<Arc<dyn Store>>,
    nodes: Vec<Node>,
    by_identity: FxHashMap<Digest, usize>,
    /// What the imports of the latest entry gave, with its identity, for [`Session::try_text`].
    entry_imports: (String, FxHashMap<String, Result<usize, LoadError>>),
    analysed: usize,
    held_bytes: usize,
}

/// A file that has been imported.
struct Node {
    source: Arc<Source>,
    /// What each of its imports gave, as far as they have been loaded.
    targets: Vec<Result<usize, LoadError>>,
    /// The tree that was made to find its imports, until its analysis takes it.
    syntax: Option<Arc<Parsed>>,
    analysis: Option<Arc<Analysis>>,
    /// Of its name and text, and those of all that it imports. It is set with the analysis.
    text_digest: Digest,
}

/// What the entry is checked for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Verdict,
    /// Its own names and types, from the analysis that its importers use.
    Outline,
    /// A guess at a fix, whose analysis is not worth keeping.
    Trial,
}

impl Session {
    pub fn new(store: Arc<dyn Store>) -> Session {
        Session {
            store: Some(store),
            ..Session::default()
        }
    }

    /// Parses and checks a file and all that it imports. The calling thread needs a stack of
    /// [`sno_syntax::STACK_BYTES`], and so does the one that drops the result.
    pub fn check(&mut self, entry: Source, options: Options, loader: &mut dyn Loader) -> Checked {
        self.run(entry.into(), options, Purpose::Verdict, None, loader)
    }

    /// Checks a file as its importers see it, which is without its tests.
    pub fn outline(&mut self, entry: Arc<Source>, loader: &mut dyn Loader) -> Checked {
        self.run(entry, Options::default(), Purpose::Outline, None, loader)
    }

    /// Checks another text in the place of the latest entry.
    pub fn try_text(
        &mut self,
        text: &str,
        options: Options,
        lenient: Option<Leniency>,
        loader: &mut dyn Loader,
    ) -> Checked {
        // Decoding drops one byte order mark, and must not drop one of the text's own.
        let bytes = format!("\u{FEFF}{text}").into_bytes();
        let entry = Source::new(self.entry_imports.0.clone(), String::new(), None, &bytes);
        let lenient = lenient.map(Lenient::new);
        self.run(entry.into(), options, Purpose::Trial, lenient, loader)
    }

    /// How many analyses it has made, and not found in its store.
    pub fn analysed(&self) -> usize {
        self.analysed
    }

    /// The memory of the imports' analyses, which it holds for as long as it lasts.
    pub fn held_bytes(&self) -> usize {
        self.held_bytes
    }

    fn run(
        &mut self,
        entry: Arc<Source>,
        options: Options,
        purpose: Purpose,
        lenient: Option<Lenient>,
        loader: &mut dyn Loader,
    ) -> Checked {
        if purpose != Purpose::Trial {
            self.entry_imports = (entry.identity.clone(), FxHashMap::default());
        }
        let syntax = Arc::new(entry.parse(Extent::COMMON.first_file(), options.mode));
        let walk = self.walk_entry(entry, loader);
        let tests = match purpose {
            Purpose::Outline => Tests::None,
            _ => tests_to_check(&syntax.module.decls, options),
        };
        let task = || Task {
            extent: Extent::COMMON,
            tests,
            lenient: lenient.clone(),
        };
        if purpose == Purpose::Verdict
            && walk.errors.is_empty()
            && let Some(checked) = check_with_excerpt(&walk.sources, &syntax, tests)
        {
            return checked;
        }
        let has_imports = walk.sources.count() > 1;
        let mut key = Key::new(purpose, options.mode, tests);
        // A lenient check leaves the literals of the imports open too.
        if (has_imports || purpose == Purpose::Outline)
            && lenient.is_none()
            && let Some((analyses, digest)) = self.analyse_modules(&walk, &syntax, key, task())
        {
            return Checked::new(walk.sources, digest, analyses, walk.errors);
        }
        key.is_kept &= has_imports;
        if key.is_kept {
            key.digest = Digest::of(&[b"program", &key.flags, walk.sources.digest().as_bytes()]);
        }
        let analysis = self.analyse_program(&walk.sources, syntax, key, task());
        Checked::new(walk.sources, key.digest, vec![analysis], walk.errors)
    }

    /// An analysis for each file and the digest of their text, unless some can be told only together.
    fn analyse_modules(
        &mut self,
        walk: &Walk,
        syntax: &Arc<Parsed>,
        key: Key,
        task: Task,
    ) -> Option<(Vec<Arc<Analysis>>, Digest)> {
        if walk.has_cycle || walk.is_cut || walk.sources.count() > MAX_MODULES {
            return None;
        }
        for &position in walk.sources.order.iter().filter(|position| **position > 0) {
            let node = walk.nodes[position - 1];
            if self.nodes[node].analysis.is_none() {
                self.analyse_import(node);
            }
            if self.analysis(node).interface().is_entangled {
                return None;
            }
        }
        let targets = walk.sources.import_lines(0);
        let targets: Vec<_> = targets.map(|(it, _)| Some(walk.nodes[it? - 1])).collect();
        let (key, text_digest) = self.digests(walk.sources.source(0), &targets, key);
        let context = Digest::of(&[b"entry", text_digest.as_bytes()]);
        let mut analyses = self.analyses(&walk.nodes);
        let entry = self.find(key, context).unwrap_or_else(|| {
            let is_shared =
                task.tests == Tests::None && !walk.sources.source(0).identity.is_empty();
            let imports = Imports::new(&walk.sources, &analyses);
            self.keep(
                key,
                context,
                Analysis::of_module(imports, syntax, task),
                is_shared,
            )
        });
        analyses.insert(0, entry);
        are_independent(&analyses).then_some((analyses, text_digest))
    }

    /// Its imports have been analysed.
    fn analyse_import(&mut self, node: usize) {
        sno_budget::checkpoint();
        let Node {
            source, targets, ..
        } = &self.nodes[node];
        let targets: Vec<_> = targets.iter().map(|it| it.as_ref().ok().copied()).collect();
        let key = Key::new(Purpose::Outline, Mode::Program, Tests::None);
        let (key, text_digest) = self.digests(source, &targets, key);
        let syntax = self.nodes[node].syntax.take();
        let analysis = self.find(key, text_digest).unwrap_or_else(|| {
            sno_budget::check_now();
            let walk = self.walk_import(node);
            let source = walk.sources.source(0);
            let parse = || Arc::new(source.parse(walk.sources.id(0), Mode::Program));
            let task = Task {
                extent: Extent::COMMON,
                tests: Tests::None,
                lenient: None,
            };
            let analyses = self.analyses(&walk.nodes);
            let imports = Imports::new(&walk.sources, &analyses);
            let analysis = Analysis::of_module(imports, &syntax.unwrap_or_else(parse), task);
            self.keep(key, text_digest, analysis, true)
        });
        self.held_bytes += analysis.bytes();
        let node = &mut self.nodes[node];
        node.analysis = Some(analysis);
        node.text_digest = text_digest;
    }

    fn analyse_program(
        &mut self,
        sources: &Sources,
        entry: Arc<Parsed>,
        key: Key,
        task: Task,
    ) -> Arc<Analysis> {
        self.find(key, key.digest).unwrap_or_else(|| {
            let syntax = parse_imports(sources, entry);
            let analysis = Analysis::of_program(sources, &syntax, task);
            self.keep(key, key.digest, analysis, true)
        })
    }

    /// A module's key, from its text and its imports' interfaces, and the digest of all their text.
    fn digests(&self, source: &Source, targets: &[Option<usize>], mut key: Key) -> (Key, Digest) {
        let (mut interfaces, mut texts) = (Vec::new(), Vec::new());
        for target in targets {
            let (interface, text) = match *target {
                Some(node) => (
                    self.analysis(node).interface().digest,
                    self.nodes[node].text_digest,
                ),
                None => Default::default(),
            };
            interfaces.extend(interface.as_bytes());
            texts.extend(text.as_bytes());
        }
        let own = source.digest();
        key.digest = Digest::of(&[&key.flags, own.as_bytes(), &interfaces]);
        let name = source.name.as_bytes();
        (key, Digest::of(&[name, own.as_bytes(), &texts]))
    }

    fn analysis(&self, node: usize) -> &Arc<Analysis> {
        let analysis = self.nodes[node].analysis.as_ref();
        analysis.expect("a file is analysed after its imports")
    }

    fn analyses(&self, nodes: &[usize]) -> Vec<Arc<Analysis>> {
        let analyses = nodes.iter().map(|node| self.analysis(*node).clone());
        analyses.collect()
    }

    /// `context` stands for what no interface tells: the names and the whole text of all the files.
    fn find(&self, key: Key, context: Digest) -> Option<Arc<Analysis>> {
        if !key.is_kept {
            return None;
        }
        let analysis = self.store.as_ref()?.get(key.digest)?;
        let quoted = analysis.interface.as_ref().and_then(|it| it.quoted);
        quoted.is_none_or(|it| it == context).then_some(analysis)
    }

    fn keep(
        &mut self,
        key: Key,
        context: Digest,
        mut analysis: Analysis,
        is_shared: bool,
    ) -> Arc<Analysis> {
        self.analysed += 1;
        if let Some(quoted) = analysis
            .interface
            .as_mut()
            .and_then(|it| it.quoted.as_mut())
        {
            *quoted = context;
        }
        let analysis = Arc::new(analysis);
        if let Some(store) = &self.store
            && key.is_kept
        {
            store.put(key.digest, analysis.clone(), is_shared);
        }
        analysis
    }
}

#[derive(Clone, Copy)]
struct Key {
    flags: [u8; 2],
    digest: Digest,
    is_kept: bool,
}

impl Key {
    fn new(purpose: Purpose, mode: Mode, tests: Tests) -> Key {
        Key {
            flags: [mode as u8, tests as u8],
            digest: Digest::default(),
            is_kept: purpose != Purpose::Trial,
        }
    }
}

/// The least that gives the same result, so that a file without tests has one analysis for all uses.
fn tests_to_check(decls: &[Decl], options: Options) -> Tests {
    let in_decl = |decl: &Decl| match decl {
        Decl::Test(_) | Decl::Doctest(_) if options.tests => Tests::Runnable,
        Decl::Test(_) => Tests::Declared,
        Decl::Mod(module) => tests_to_check(&module.decls, options),
        _ => Tests::None,
    };
    let mut found = decls.iter().map(in_decl);
    let found = found.find(|tests| *tests != Tests::None);
    found.unwrap_or(Tests::None)
}

/// `None` also for a program with errors, whose hints draw on all of the library.
fn check_with_excerpt(sources: &Sources, entry: &Arc<Parsed>, tests: Tests) -> Option<Checked> {
    if !entry.diagnostics.is_empty() {
        return None;
    }
    let extent = Extent::claim_excerpt(sources)?;
    let sources = sources.over(extent.files());
    let task = Task {
        extent,
        tests,
        lenient: None,
    };
    let analysis = Analysis::of_program(&sources, &parse_imports(&sources, entry.clone()), task);
    let digest = sources.digest();
    let checked = Checked::new(sources, digest, vec![analysis.into()], Vec::new());
    checked.is_valid().then_some(checked)
}

/// The trees of all the files, with the numbers that those have in this program.
fn parse_imports(sources: &Sources, entry: Arc<Parsed>) -> Vec<Arc<Parsed>> {
    let parse = |position| {
        sources
            .source(position)
            .parse(sources.id(position), Mode::Program)
    };
    let imports = (1..sources.count()).map(parse).map(Arc::new);
    std::iter::once(entry).chain(imports).collect()
}

/// Checks a valid program again, against a library that also has the code for operating systems.
/// Lowering for a system needs that. The ids and spans of the two results do not mix.
pub fn check_with_systems(checked: &Checked) -> Checked {
    let extent = Extent {
        has_systems: true,
        ..checked.extent()
    };
    extent.prepare(&checked.sources);
    let sources = checked.sources.over(extent.files());
    let entry = sources.source(0).parse(sources.id(0), Mode::Program);
    let task = Task {
        extent,
        tests: Tests::Declared,
        lenient: None,
    };
    let analysis = Analysis::of_program(&sources, &parse_imports(&sources, entry.into()), task);
    Checked::new(
        sources,
        checked.text_digest,
        vec![analysis.into()],
        Vec::new(),
    )
}
