//! Everything that one check finds out.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use sno_syntax::{Code, Diagnostic, MAX_ERRORS, Report, Span, ast};

use crate::errors::{Conflict, Shape};
use crate::extent::Extent;
use crate::field_order::FieldOrders;
use crate::modules::{Imports, link};
use crate::print::Printer;
use crate::{
    Analysis, CapabilityUse, DefId, Digest, Program, Sources, Test, misspelt_markers, rules,
};

/// Many short names may share one large type. Beyond this much work, a name's type reads `...`.
const MAX_PRINTING_STEPS: usize = 20_000_000;
const MAX_UNBOUND: usize = 200;

/// A program: its files, their analyses, and what they come to together.
#[derive(Debug)]
pub struct Checked {
    pub sources: Sources,
    /// Of the names and the text of all the files, if there are several.
    pub text_digest: Digest,
    /// Errors in source order, then warnings. There are at most [`sno_syntax::MAX_ERRORS`] of each.
    pub diagnostics: Vec<Diagnostic>,
    /// The entry file's top-level names in source order. A module's read `Module.name`.
    pub names: Vec<TypedName>,
    /// The names that nothing defines, each once.
    pub unbound: Vec<String>,
    /// The first mention of each library function that needs a capability, in each file.
    pub capabilities: Vec<CapabilityUse>,
    /// The entry file's tests in source order, when [`crate::Options::tests`] asks for them.
    pub tests: Vec<Test>,
    /// One for each file, or one for all.
    analyses: Vec<Arc<Analysis>>,
    /// The modules as one program, which only running and compiling need.
    linked: OnceLock<Program>,
    is_valid: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypedName {
    pub name: String,
    /// As in `List a -> a ? Num a`. A part that an error left unknown reads `_`.
    pub ty: String,
    pub span: Span,
    /// A trait's method has none.
    pub def: Option<DefId>,
}

impl Checked {
    /// `import_errors` are those of the `import` lines that gave no file.
    pub(crate) fn new(
        sources: Sources,
        text_digest: Digest,
        analyses: Vec<Arc<Analysis>>,
        import_errors: Vec<Diagnostic>,
    ) -> Checked {
        let mut checked = Checked {
            is_valid: import_errors.is_empty() && analyses.iter().all(|it| it.is_valid()),
            sources,
            text_digest,
            diagnostics: import_errors,
            names: Vec::new(),
            unbound: Vec::new(),
            capabilities: Vec::new(),
            tests: analyses[0].tests.clone(),
            analyses,
            linked: OnceLock::new(),
        };
        checked.names = checked.typed_names();
        if checked.is_modular() {
            for turn in 0..checked.sources.count() {
                checked.gather(checked.sources.order[turn]);
            }
            checked.finish_modules();
        } else {
            checked.gather(0);
        }
        checked.diagnostics = first_in_source_order(std::mem::take(&mut checked.diagnostics));
        checked
    }

    pub(crate) fn extent(&self) -> Extent {
        self.analyses[0].program.extent
    }

    /// Takes in what one analysis found. Its spans count files from its own.
    fn gather(&mut self, position: usize) {
        let analysis = &self.analyses[position];
        let moved = |span: &mut Span| span.file.0 += position as u32;
        for mut found in analysis.diagnostics.iter().cloned() {
            found.span.iter_mut().for_each(moved);
            found.fixes.iter_mut().for_each(|fix| moved(&mut fix.span));
            self.diagnostics.push(found);
        }
        for mut used in analysis.capabilities.iter().copied() {
            moved(&mut used.span);
            self.capabilities.push(used);
        }
        for name in &analysis.unbound {
            if self.unbound.len() < MAX_UNBOUND && !self.unbound.contains(name) {
                self.unbound.push(name.clone());
            }
        }
    }

    /// What no module can tell on its own.
    fn finish_modules(&mut self) {
        if self.analyses.iter().any(|analysis| analysis.has_errors) {
            // After an error, a value may be left over only because of it.
            (self.diagnostics).retain(|found| found.code != Code::DroppedValue);
        }
        (self.diagnostics).extend(misspelt_markers(self.sources.entry()));
        let has_rules = |analysis: &Arc<Analysis>| analysis.interface().has_rules;
        if self.is_valid && self.analyses.iter().any(has_rules) {
            let mut program = link(self.entry(), self.imports());
            let errors = rules::check(&mut program, &self.sources);
            self.is_valid = errors.is_empty();
            self.diagnostics.extend(errors);
            self.linked = program.into();
        }
    }

    fn typed_names(&self) -> Vec<TypedName> {
        let entry = self.entry();
        let types: Vec<_> = entry.names.iter().map(|name| name.ty).collect();
        let orders = if self.is_modular() && entry.program.shows_fields(&types) {
            self.field_orders()
        } else {
            Cow::Borrowed(&entry.program.field_orders)
        };
        let mut steps = 0;
        let typed = entry.names.iter().map(|name| {
            let (ty, cost) = if steps < MAX_PRINTING_STEPS {
                Printer::scheme(&entry.program, &orders, name.ty)
            } else {
                ("...".to_owned(), 0)
            };
            steps += cost;
            TypedName {
                name: name.name.clone(),
                ty,
                span: name.span,
                def: name.def,
            }
        });
        typed.collect()
    }

    pub(crate) fn entry(&self) -> &Analysis {
        &self.analyses[0]
    }

    /// Whether each file was checked on its own, against the interfaces of its imports.
    pub fn is_modular(&self) -> bool {
        self.entry().interface.is_some()
    }

    /// None, if the files were checked together.
    pub(crate) fn imported_analyses(&self) -> impl Iterator<Item = &Analysis> {
        self.analyses[1..].iter().map(|analysis| &**analysis)
    }

    fn imports(&self) -> Imports<'_> {
        Imports::new(&self.sources, &self.analyses[1..])
    }

    /// For the labels of the entry's analysis.
    pub(crate) fn field_orders(&self) -> Cow<'_, FieldOrders> {
        let program = &self.entry().program;
        if self.is_modular() {
            Cow::Owned(self.imports().field_orders(program))
        } else {
            Cow::Borrowed(&program.field_orders)
        }
    }

    pub(crate) fn definition_of(&self, id: DefId) -> Span {
        let entry = self.entry();
        if self.is_modular() {
            self.imports().definition_of(entry, id)
        } else {
            entry.program.def(id).span
        }
    }

    pub fn is_valid(&self) -> bool {
        self.is_valid
    }

    pub fn has_syntax_errors(&self) -> bool {
        self.analyses.iter().any(|it| it.has_syntax_errors)
    }

    /// The typed tree of a program without errors. It has the entry's definitions and all that
    /// they reach. For a program with imports, the first call links it.
    pub fn program(&self) -> Option<&Program> {
        if !self.is_valid {
            return None;
        }
        if !self.is_modular() {
            return Some(&self.entry().program);
        }
        Some((self.linked).get_or_init(|| link(self.entry(), self.imports())))
    }

    /// The entry file's syntax tree, errors or not.
    pub fn syntax(&self) -> &ast::Module {
        &self.entry().syntax.module
    }

    /// The types that an error in the entry file is about.
    pub fn conflict(&self, error: &Diagnostic) -> Option<&Conflict> {
        let mut conflicts = self.entry().conflicts.iter();
        let found = conflicts
            .find(|(span, conflict)| Some(*span) == error.span && conflict.code() == error.code);
        found.map(|(_, conflict)| conflict)
    }

    /// What a lenient check made of all that it left open in the entry.
    pub fn lenient_types(&self) -> impl Iterator<Item = (Span, Shape)> {
        let (entry, file) = (self.entry(), self.sources.id(0));
        let own = entry.lenient.iter().filter(move |it| it.0.file == file);
        own.map(|(span, ty)| (*span, Shape::of(&entry.program, *ty)))
    }

    /// Replaces the verdict with these errors and warnings.
    pub fn reject(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        self.diagnostics = first_in_source_order(diagnostics.into_iter().collect());
        self.is_valid = false;
    }

    /// What checking another text in the entry's place would cost, in bytes and steps.
    pub fn cost(&self) -> usize {
        const COST_OF_AN_IMPORT: usize = 20;
        self.entry().cost + COST_OF_AN_IMPORT * (self.sources.count() - 1)
    }

    /// An estimate of the memory that it holds, apart from the analyses of its imports.
    pub fn bytes(&self) -> usize {
        let names = self.names.iter().map(|it| it.name.len() + it.ty.len());
        let errors = self.diagnostics.iter();
        let errors = errors.map(|found| found.message.len() + found.hint.len());
        self.entry().bytes() + names.chain(errors).sum::<usize>()
    }

    /// It changes whenever the types shown for the entry's importers might.
    pub fn outline_digest(&self) -> Digest {
        let mut parts = Vec::new();
        if self.is_modular() {
            parts.extend(self.entry().interface().digest.as_bytes());
            for analysis in &self.analyses {
                parts.extend(analysis.interface().records.digest.to_le_bytes());
            }
        } else {
            for position in 0..self.sources.count() {
                parts.extend(self.sources.source(position).digest().as_bytes());
            }
        }
        Digest::of(&[&parts])
    }

    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|found| found.is_error())
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|found| !found.is_error())
    }

    /// Every diagnostic, with lines and columns.
    pub fn reports(&self) -> Vec<Report> {
        self.diagnostics
            .iter()
            .map(|found| self.sources.report(found))
            .collect()
    }

    /// The entry file's top-level definitions by name, in source order.
    pub fn definitions(&self) -> impl Iterator<Item = (&str, DefId)> {
        let names = self.names.iter();
        names.filter_map(|typed| Some((typed.name.as_str(), typed.def?)))
    }

    /// The definitions named `rule_*`. A value that is no scalar, such as a table, is no rule.
    pub fn rules(&self) -> impl Iterator<Item = (&str, DefId)> {
        use crate::TypeView::{Char, Data, List, Record, String};
        let program = &self.entry().program;
        self.definitions().filter(move |(name, def)| {
            let ty = program.view(program.def(*def).ty);
            name.starts_with("rule_")
                && (!self.is_valid
                    || !matches!(ty, Char | String | List(_) | Data(..) | Record { .. }))
        })
    }

    /// The printed type of one of the entry file's names.
    pub fn type_of(&self, name: &str) -> Option<&str> {
        let found = self.names.iter().find(|typed| typed.name == name);
        found.map(|typed| typed.ty.as_str())
    }

    /// The error for running this program when it has no `main`.
    pub fn missing_main(&self) -> Diagnostic {
        let start = Span::new(self.sources.entry().id, 0, 0);
        let hint = match self.names.last() {
            Some(last) if last.ty.contains("->") => {
                format!(
                    "Add a line such as `main = {} ...` with the arguments to run it on.",
                    last.name
                )
            }
            Some(last) => format!("Add a line such as `main = {}`.", last.name),
            None => "Add a line such as `main = print \"hello\"`.".to_owned(),
        };
        Diagnostic::error(Code::MissingMain, start, "The program has no `main`", hint)
    }
}

fn first_in_source_order(found: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let (errors, warnings) = found.into_iter().partition(Diagnostic::is_error);
    let first = |mut found: Vec<Diagnostic>| {
        found.sort_by_key(|one| one.span.map(|span| (span.file, span.start)));
        found.dedup_by(|later, earlier| {
            later.span == earlier.span && later.message == earlier.message
        });
        found.into_iter().take(MAX_ERRORS)
    };
    first(errors).chain(first(warnings)).collect()
}
