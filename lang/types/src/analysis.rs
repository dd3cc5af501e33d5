//! What checking leaves behind, with errors or without.

use std::sync::{Arc, OnceLock};

use sno_syntax::{Diagnostic, Parsed, Span};

use crate::aliases::NamedAlias;
use crate::checker::Checker;
use crate::errors::Conflict;
use crate::extent::Extent;
use crate::infer::Lenient;
use crate::modules::{Imports, Interface};
use crate::occurrence::{Occurrence, Readings};
use crate::{
    CapabilityUse, DefId, Program, Sources, Test, TypeId, guesses, misspelt_markers, rules,
};

/// An estimate of what the syntax tree and the typed tree take for each byte of source.
const TREE_BYTES_PER_SOURCE_BYTE: usize = 40;
const FIXED_BYTES: usize = 4096;

/// The syntax, names, types and errors of one module, or of a whole program at once.
///
/// A module's analysis numbers its own file first, and holds copies of just those declarations of
/// its imports that it names. So it is good in any program where those have the same interfaces.
#[derive(Debug)]
pub struct Analysis {
    /// The first file's.
    pub(crate) syntax: Arc<Parsed>,
    pub(crate) program: Program,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) conflicts: Vec<(Span, Conflict)>,
    pub(crate) has_syntax_errors: bool,
    pub(crate) has_errors: bool,
    pub(crate) names: Vec<TopLevelName>,
    pub(crate) occurrences: Vec<Occurrence>,
    /// Positions among those, which only a search for a name needs.
    pub(crate) occurrences_by_start: OnceLock<Vec<usize>>,
    pub(crate) readings: Readings,
    pub(crate) aliases: Vec<NamedAlias>,
    pub(crate) unbound: Vec<String>,
    pub(crate) capabilities: Vec<CapabilityUse>,
    pub(crate) tests: Vec<Test>,
    /// What a lenient check left open, with the type that it found.
    pub(crate) lenient: Vec<(Span, TypeId)>,
    /// `None` for a whole program.
    pub(crate) interface: Option<Box<Interface>>,
    /// The bytes of source and the steps of the solver that it took.
    pub(crate) cost: usize,
    source_bytes: usize,
}

#[derive(Debug)]
pub(crate) struct TopLevelName {
    pub name: String,
    pub ty: TypeId,
    pub span: Span,
    pub def: Option<DefId>,
}

/// Which of the first file's tests are checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tests {
    None,
    /// The `test` declarations, for their errors.
    Declared,
    /// Those and the doctests, and each gets an entry to run.
    Runnable,
}

/// How a file is to be checked.
pub(crate) struct Task {
    pub extent: Extent,
    pub tests: Tests,
    pub lenient: Option<Lenient>,
}

impl Analysis {
    /// Checks all the files together. `syntax` has a tree for each, numbered as in `sources`.
    pub(crate) fn of_program(sources: &Sources, syntax: &[Arc<Parsed>], task: Task) -> Analysis {
        let bytes = (0..sources.count()).map(|position| sources.source(position).bytes());
        let bytes = bytes.sum();
        let check = |no_lists: &[Span], is_trial: bool| {
            let trees = syntax.iter().map(|parsed| &parsed.module).collect();
            let mut checker = Checker::for_program(sources, trees, bytes, task.extent);
            checker.no_lists = no_lists.to_vec();
            if is_trial {
                checker.check_files(&sources.order, Tests::None);
            } else {
                checker.lenient = task.lenient.clone();
                checker.check_files(&sources.order, task.tests);
            }
            checker
        };
        let checker = guesses::settle(&check);
        let mut analysis = checker.into_analysis(syntax, None);
        let is_whole = (0..sources.count()).all(|position| !sources.lacks_import(position));
        if analysis.is_valid() && is_whole {
            let errors = rules::check(&mut analysis.program, sources);
            analysis.has_errors = !errors.is_empty();
            analysis.diagnostics.extend(errors);
        }
        analysis
    }

    /// Checks the first file against the analyses of the others.
    pub(crate) fn of_module(imports: Imports, syntax: &Arc<Parsed>, task: Task) -> Analysis {
        let mut trees = vec![&syntax.module];
        trees.extend(imports.all().iter().map(|import| &import.syntax.module));
        let sources = imports.sources;
        let mut checker =
            Checker::for_program(sources, trees, sources.source(0).bytes(), task.extent);
        checker.lenient = task.lenient;
        checker.adopt_imports(imports);
        checker.check_files(&[0], task.tests);
        let interface = checker.interface();
        let mut analysis = checker.into_analysis(std::slice::from_ref(syntax), Some(interface));
        analysis.program.graph.shrink_to_fit();
        analysis
    }

    pub(crate) fn is_valid(&self) -> bool {
        !self.has_syntax_errors && !self.has_errors
    }

    /// An estimate of the memory that it holds.
    pub fn bytes(&self) -> usize {
        let words = |found: &Diagnostic| found.message.len() + found.hint.len();
        FIXED_BYTES
            + TREE_BYTES_PER_SOURCE_BYTE * self.source_bytes
            + self.program.graph.own_bytes()
            + size_of_val(&self.occurrences[..])
            + self.names.iter().map(|it| it.name.len()).sum::<usize>()
            + self.diagnostics.iter().map(words).sum::<usize>()
    }
}

impl Checker<'_> {
    fn into_analysis(mut self, syntax: &[Arc<Parsed>], interface: Option<Interface>) -> Analysis {
        let syntax_errors = syntax.iter().flat_map(|parsed| &parsed.diagnostics);
        let mut diagnostics: Vec<Diagnostic> = syntax_errors.cloned().collect();
        let has_syntax_errors = !diagnostics.is_empty();
        let names = self.top_level_names();
        let aliases = self.named_aliases();
        self.readings.no_cons.sort_unstable();
        diagnostics.extend(self.diagnostics);
        if interface.is_none() {
            diagnostics.extend(misspelt_markers(self.sources.entry()));
        }
        let files = (0..syntax.len()).map(|position| self.sources.source(position).bytes());
        let source_bytes = files.sum();
        Analysis {
            syntax: syntax[0].clone(),
            program: self.program,
            diagnostics,
            conflicts: self.conflicts,
            has_syntax_errors,
            has_errors: self.errors > 0,
            names,
            occurrences: self.occurrences,
            occurrences_by_start: OnceLock::new(),
            readings: self.readings,
            aliases,
            unbound: self.unbound,
            capabilities: self.capabilities,
            tests: self.tests,
            lenient: self.lenient.map(|it| it.open).unwrap_or_default(),
            interface: interface.map(Box::new),
            cost: source_bytes + self.solver.steps_taken(),
            source_bytes,
        }
    }

    /// The first file's, in source order. A program that is too complex has no types to show.
    fn top_level_names(&self) -> Vec<TopLevelName> {
        if self.solver.is_exhausted() {
            return Vec::new();
        }
        let named = self.entry_names.iter().filter_map(|(scope, name)| {
            let value = self.scopes[*scope].own.values.get(&name.name)?;
            let (ty, def) = self.program.value(*value)?;
            Some(TopLevelName {
                name: self.scopes.qualified(*scope, &name.name),
                ty,
                span: name.span,
                def,
            })
        });
        let mut names: Vec<TopLevelName> = named.collect();
        names.sort_by_key(|name| name.span.start);
        names
    }
}
