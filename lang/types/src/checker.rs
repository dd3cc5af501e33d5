//! The state of one check, and the order of its stages.

use rustc_hash::{FxHashMap, FxHashSet};
use sno_syntax::ast::{self, Ident, Name};
use sno_syntax::{Diagnostic, FileId, Span};

use crate::ambiguity::Ambiguities;
use crate::analysis::Tests;
use crate::declare::{Alias, Body, TypeVariable};
use crate::env::Env;
use crate::errors::{Conflict, Hole, Problem};
use crate::extent::Extent;
use crate::flow::Flow;
use crate::graph::{GROUND, TOP};
use crate::guesses::Guess;
use crate::infer::{Doubt, Lenient, Local};
use crate::library::Known;
use crate::modules::Adopted;
use crate::occurrence::{Occurrence, Readings};
use crate::regex::WrittenText;
use crate::scope::{Names, Scope, ScopeId, Scopes};
use crate::solve::{Snapshot, Solver};
use crate::typed::{DataId, DefId, TraitId, TypeId};
use crate::{CapabilityUse, Program, Sources, Test};

/// How many errors and warnings are kept. The first few in source order are then reported.
const MAX_KEPT: usize = 400;
/// A name may be as long as the file, and many errors may quote it.
const MAX_MESSAGE_BYTES: usize = 2_000;

pub(crate) struct Checker<'a> {
    pub program: Program,
    pub sources: &'a Sources,
    pub known: Known,
    pub solver: Solver,
    pub scopes: Scopes,
    pub aliases: Vec<Alias<'a>>,
    /// How many types of each name have been declared so far, in any scope, and not hidden since.
    pub type_names: FxHashMap<Name, usize>,
    /// The equations of the program's own definitions.
    pub bodies: FxHashMap<DefId, Body<'a>>,
    /// Data types that did not parse whole, whose constructors fit anything.
    pub broken_data: FxHashSet<DataId>,
    pub holds_function: FxHashMap<(TraitId, DataId), bool>,
    /// The functions that draw a data type's values for property tests.
    pub drawers: FxHashMap<DataId, DefId>,
    /// The definitions being inferred together, which are not generic yet.
    pub open_defs: FxHashSet<DefId>,
    /// Definitions that a format such as `${n:f}` is spelt like, and that are plainly no lists.
    pub never_lists: FxHashSet<DefId>,
    /// The first type node of each definition or test, which says who is to blame for a huge type.
    pub node_owners: Vec<(TypeId, Span)>,
    /// The syntax of each file, by its position among the sources.
    pub trees: Vec<&'a ast::Module>,
    /// By position: where each file comes when imports are read before their importers.
    pub turns: Vec<usize>,
    /// By position.
    pub file_scopes: Vec<ScopeId>,
    /// Present when the first file alone is checked, against the analyses of the others.
    pub adopted: Option<Adopted<'a>>,
    pub ambiguities: Ambiguities<'a>,
    pub flow: Flow,

    pub scope: ScopeId,
    pub level: u32,
    pub env: Env<'a, Local>,
    pub locals: u32,
    /// The local bindings of string literals, by where their names are written.
    pub local_texts: FxHashMap<Span, WrittenText>,
    /// The variables of the signatures around the code being checked.
    pub enclosing_variables: Vec<TypeVariable<'a>>,
    /// The statements of the enclosing blocks that have yet to run, the current one first.
    pub later_statements: Vec<&'a [ast::Stmt]>,
    /// What is blamed for a need that turns out unmet only later.
    pub place: Span,
    pub is_in_doctest: bool,
    /// The right side of the `|>` or `>>` being checked, and the left side.
    pub piped: Option<(Span, &'a ast::Expr)>,
    /// The cons ahead that may be an annotation or a format instead.
    pub doubt: Option<Doubt>,
    /// Each `${n:x}` whose `x` had no type yet.
    pub guesses: Vec<Guess>,
    /// The binders of those that are formats in this check.
    pub no_lists: Vec<Span>,
    /// The holes that have yet to be reported.
    pub holes: Vec<Hole<'a>>,

    pub diagnostics: Vec<Diagnostic>,
    /// The types that the errors in the first file are about.
    pub conflicts: Vec<(Span, Conflict)>,
    pub occurrences: Vec<Occurrence>,
    pub readings: Readings,
    /// How many errors have been found, kept or not.
    pub errors: usize,
    /// The latest expression that had the wrong type, with no fix to mend it.
    pub last_mismatch: Option<Span>,
    pub lenient: Option<Lenient>,
    pub unbound: Vec<String>,
    /// An impl or a constraint names a trait that nothing declares.
    pub has_unbound_trait: bool,
    pub capabilities: Vec<CapabilityUse>,
    pub tests: Vec<Test>,
    /// The entry file's definitions and methods.
    pub entry_names: Vec<(ScopeId, &'a Ident)>,
    pub declared_tests: Vec<(ScopeId, &'a ast::Decl)>,
}

impl<'a> Checker<'a> {
    pub fn for_library(sources: &'a Sources, extent: Extent) -> Checker<'a> {
        let bytes = sources.library.iter().map(|file| file.text().len()).sum();
        Checker::new(
            Program::without_library(extent),
            sources,
            None,
            Known::default(),
            bytes,
        )
    }

    pub fn for_program(
        sources: &'a Sources,
        trees: Vec<&'a ast::Module>,
        bytes: usize,
        extent: Extent,
    ) -> Checker<'a> {
        let mut checker = Checker::new(
            Program::over(extent),
            sources,
            Some(&extent.library().public),
            extent.library().known,
            bytes,
        );
        checker.file_scopes = vec![ScopeId::default(); trees.len()];
        checker.turns = vec![0; trees.len()];
        for (turn, position) in sources.order.iter().enumerate() {
            checker.turns[*position] = turn;
        }
        checker.trees = trees;
        checker
    }

    fn new(
        program: Program,
        sources: &'a Sources,
        library: Option<&'static Names>,
        known: Known,
        bytes: usize,
    ) -> Checker<'a> {
        Checker {
            program,
            sources,
            known,
            solver: Solver::new(bytes),
            scopes: Scopes {
                all: Vec::new(),
                library,
                imported: FxHashMap::default(),
                prelude: None,
            },
            aliases: Vec::new(),
            type_names: FxHashMap::default(),
            bodies: FxHashMap::default(),
            broken_data: FxHashSet::default(),
            holds_function: FxHashMap::default(),
            drawers: FxHashMap::default(),
            open_defs: FxHashSet::default(),
            never_lists: FxHashSet::default(),
            node_owners: Vec::new(),
            trees: Vec::new(),
            turns: Vec::new(),
            adopted: None,
            file_scopes: Vec::new(),
            ambiguities: Ambiguities::default(),
            flow: Flow::default(),
            scope: ScopeId::default(),
            level: TOP + 1,
            env: Env::default(),
            locals: 0,
            local_texts: FxHashMap::default(),
            enclosing_variables: Vec::new(),
            later_statements: Vec::new(),
            place: Span::default(),
            is_in_doctest: false,
            piped: None,
            doubt: None,
            guesses: Vec::new(),
            no_lists: Vec::new(),
            holes: Vec::new(),
            diagnostics: Vec::new(),
            conflicts: Vec::new(),
            occurrences: Vec::new(),
            readings: Readings::default(),
            errors: 0,
            last_mismatch: None,
            lenient: None,
            unbound: Vec::new(),
            has_unbound_trait: false,
            capabilities: Vec::new(),
            tests: Vec::new(),
            entry_names: Vec::new(),
            declared_tests: Vec::new(),
        }
    }

    pub fn is_library(&self) -> bool {
        self.scopes.library.is_none()
    }

    /// Checks the files at these positions, each of which comes after its imports.
    pub fn check_files(&mut self, positions: &[usize], tests: Tests) {
        let start = self.solver.snapshot();
        for &position in positions {
            let scope = self.open_file(position);
            let decls = &self.trees[position].decls;
            self.declare_file(scope, decls, Some(position), tests);
            self.declare_exports(scope, self.trees[position]);
            if position > 0 {
                self.scopes.export(scope);
            }
        }
        self.infer_definitions();
        self.choose_main(self.file_scopes[0]);
        self.check_tests(tests == Tests::Runnable);
        self.finish(start);
    }

    pub fn check_library(&mut self, decls: &'a [ast::Decl]) {
        let start = self.solver.snapshot();
        let scope = self.scopes.add(Scope::default());
        self.declare_file(scope, decls, None, Tests::None);
        self.infer_definitions();
        self.finish(start);
    }

    fn open_file(&mut self, position: usize) -> ScopeId {
        let (imports, is_incomplete) = match &self.adopted {
            Some(adopted) => (adopted.scopes.clone(), adopted.is_incomplete),
            None => {
                let plain = (self.sources.imports(position)).filter(|(_, it)| it.alias.is_none());
                let imports: Vec<ScopeId> = plain.map(|(at, _)| self.file_scopes[at]).collect();
                let is_incomplete = imports.iter().any(|id| self.scopes[*id].is_incomplete);
                (imports, is_incomplete)
            }
        };
        self.place = Span::new(self.sources.id(position), 0, 0);
        self.file_scopes[position] = self.scopes.add(Scope {
            imports,
            is_incomplete: is_incomplete || self.sources.lacks_import(position),
            ..Scope::default()
        });
        self.file_scopes[position]
    }

    /// What can be told only when all types are known.
    fn finish(&mut self, start: Snapshot) {
        self.report_holes(0);
        self.note_open_definitions();
        self.settle_constrained(start, GROUND, &[]);
        self.settle_deferred();
        self.report_ambiguous_names();
        self.check_flow();
        self.refuse_huge_types();
    }

    pub fn turn_of(&self, file: FileId) -> u64 {
        let position = self.sources.position(file);
        position.map_or(0, |position| self.turns[position] as u64)
    }

    /// Whether a span lies in an installed package, which nobody can edit.
    pub fn is_installed(&self, span: Span) -> bool {
        self.sources.package_of(span).is_some()
    }

    fn refuse_huge_types(&mut self) {
        let blamed = match self.solver.is_exhausted() {
            true => self.node_owners.last(),
            false => match self.first_oversized() {
                Some(ty) => self.node_owners.iter().rfind(|(first, _)| *first <= ty),
                None => return,
            },
        };
        let span = blamed.map_or(self.place, |(_, span)| *span);
        let name = &self.excerpt(span);
        self.errors += 1;
        self.diagnostics.push(Problem::HugeType { name }.at(span));
        self.note_entanglement();
    }

    /// Starts on a definition or a test.
    pub fn begin(&mut self, scope: ScopeId, span: Span) {
        sno_budget::checkpoint();
        (self.scope, self.place, self.locals) = (scope, span, 0);
        if !self.solver.is_exhausted() {
            self.node_owners
                .push((TypeId(self.program.graph.slots.len()), span));
        }
    }

    pub fn report(&mut self, mut diagnostic: Diagnostic) {
        sno_budget::checkpoint();
        for text in [&mut diagnostic.message, &mut diagnostic.hint] {
            if text.len() > MAX_MESSAGE_BYTES {
                self.solver.spend(text.len() / 64);
                *text = format!(
                    "{} ...",
                    &text[..text.floor_char_boundary(MAX_MESSAGE_BYTES)]
                );
            }
        }
        self.errors += usize::from(diagnostic.is_error());
        let limit = if diagnostic.is_error() {
            MAX_KEPT
        } else {
            MAX_KEPT / 2
        };
        // Once the budget is spent, types are no longer what the program says.
        if self.diagnostics.len() < limit && !self.solver.is_exhausted() {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Whether another error would be dropped, so that wording it is wasted.
    pub fn is_full(&self) -> bool {
        self.diagnostics.len() >= MAX_KEPT || self.solver.is_exhausted()
    }

    /// Counts an error that would be dropped, and says whether this is one.
    pub fn drops_error(&mut self) -> bool {
        sno_budget::checkpoint();
        let is_full = self.is_full();
        self.errors += usize::from(is_full);
        is_full
    }

    pub fn error(&mut self, span: Span, problem: Problem) {
        self.report(problem.at(span));
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.sources.slice(span)
    }

    /// The start of the text under a span, short enough to quote.
    pub fn excerpt(&self, span: Span) -> String {
        const LONGEST: usize = 40;
        let text = self.text(span);
        let start: String = text
            .chars()
            .take_while(|c| !matches!(c, '\n' | '\r'))
            .take(LONGEST)
            .collect();
        match start.len() < text.len() {
            true => format!("{} ...", start.trim_end()),
            false => start,
        }
    }
}
