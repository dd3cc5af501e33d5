//! What knows a name without being a reference to it: expected output that a rename carries along,
//! and all that it leaves to its caller.

use sno_packages::{ENTRY_FILE, MANIFEST_FILE};
use sno_syntax::Span;

use super::RULE_PREFIX;
use super::texts::{Text, words_in_texts};
use crate::document::Place;
use crate::graph::DocId;
use crate::index::{Kind, Namespace, ScopeId};
use crate::library::library;
use crate::resolve::{Declared, Module, Resolver};
use crate::snapshot::Snapshot;

const LINES_LISTED: usize = 10;

#[derive(Debug, Default)]
pub(crate) struct Remarks {
    /// Of what lies outside the source.
    outside: Vec<String>,
    /// The old name in strings, comments and expected output.
    in_texts: Vec<Place>,
    /// The old name where it has no meaning, as after an import that fails.
    undefined: Vec<Place>,
    /// The new name where it had none, and now means what was renamed.
    pub(super) adopted: Vec<Place>,
}

impl Remarks {
    /// Takes in those of another root.
    pub fn merge(&mut self, other: Remarks) {
        self.in_texts.extend(other.in_texts);
        self.undefined.extend(other.undefined);
        self.adopted.extend(other.adopted);
    }

    /// Places have no columns, since the edits move those.
    pub fn note(&self, old: &str, new: &str, file: impl Fn(&Place) -> String) -> Option<String> {
        let mut sentences = self.outside.clone();
        let mut list = |heading: String, places: &[Place]| {
            let line = |it: &Place| (file(it), it.location().line);
            let mut lines: Vec<(String, u32)> = places.iter().map(line).collect();
            lines.sort_unstable();
            lines.dedup();
            let listed = lines.iter().take(LINES_LISTED);
            let mut listed = Vec::from_iter(listed.map(|(file, line)| format!("{file}:{line}")));
            if lines.len() > LINES_LISTED {
                listed.push(format!("and {} more", lines.len() - LINES_LISTED));
            }
            if !listed.is_empty() {
                sentences.push(format!("{heading} {}.", listed.join(", ")));
            }
        };
        list(
            format!("Text that holds `{old}` is not changed, at"),
            &self.in_texts,
        );
        list(
            format!("`{old}` is undefined, and so not changed, at"),
            &self.undefined,
        );
        list(
            format!("It also defines the `{new}` that was undefined at"),
            &self.adopted,
        );
        (!sentences.is_empty()).then(|| sentences.join("\n"))
    }
}

impl Snapshot {
    /// The words of expected output that nothing but this constructor can have written.
    pub(super) fn shown_in_output(&self, target: Declared) -> Vec<(DocId, Span)> {
        let declaration = self.graph.declaration(target);
        let name = &declaration.name;
        let in_library = library().public.get(Namespace::Constructor, name);
        if declaration.kind != Kind::Constructor || in_library.is_some() {
            return Vec::new();
        }
        let (mut expected, mut other_writers) = (Vec::new(), Vec::new());
        for file in self.graph.files() {
            let document = self.document(file);
            let words = words_in_texts(document, name);
            let has_namesake = document.index.all_declarations().any(|(id, it)| {
                it.kind == Kind::Constructor
                    && it.name == *name
                    && (file, id) != (target.document, target.id)
            });
            if has_namesake || words.iter().any(|(_, kind)| *kind == Text::String) {
                other_writers.push(file);
            }
            let outputs = words.iter().filter(|it| it.1 == Text::ExpectedOutput);
            expected.extend(outputs.map(|(span, _)| (file, *span)));
        }
        expected.retain(|(file, _)| {
            sno_budget::checkpoint();
            let reached = self.graph.reached_from(*file);
            self.is_own(*file)
                && reached.contains(&target.document)
                && !reached.iter().any(|it| other_writers.contains(it))
        });
        expected
    }

    /// `edited` is what [`Snapshot::shown_in_output`] gave.
    pub(super) fn remarks(&self, target: Declared, edited: &[(DocId, Span)]) -> Remarks {
        let declaration = self.graph.declaration(target);
        let mut remarks = Remarks {
            outside: self.known_outside(target),
            ..Remarks::default()
        };
        if !declaration.kind.is_local() {
            remarks.undefined = self.undefined_spelt(&declaration.name);
        }
        for file in self.graph.files().filter(|it| self.is_own(*it)) {
            if declaration.kind.is_local() && file != target.document {
                continue;
            }
            let mut words = words_in_texts(self.document(file), &declaration.name);
            words.retain(|(span, kind)| {
                self.may_depend_on(target, *kind) && !edited.contains(&(file, *span))
            });
            // A string may be passed from any file. All else is about what its own file can see.
            if words.iter().any(|(_, kind)| *kind != Text::String)
                && !self.graph.reached_from(file).contains(&target.document)
            {
                words.retain(|(_, kind)| *kind == Text::String);
            }
            let places = words.iter().map(|(span, _)| self.graph.place(file, *span));
            remarks.in_texts.extend(places);
        }
        remarks
    }

    fn may_depend_on(&self, target: Declared, text: Text) -> bool {
        let declaration = self.graph.declaration(target);
        let function = match (declaration.kind, declaration.parent) {
            (Kind::Constructor, _) => return true,
            (Kind::Parameter, Some(id)) => self.graph.declaration(Declared { id, ..target }),
            _ => declaration,
        };
        // The message of a broken contract names the function and its parameters.
        let is_in_message = function.details.iter().any(|it| !it.contracts.is_empty());
        match text {
            Text::String => false,
            Text::StringOfTest | Text::ExpectedOutput => is_in_message,
            Text::ExpectedError => true,
            Text::Quoted => !declaration.kind.is_local(),
        }
    }

    fn known_outside(&self, target: Declared) -> Vec<String> {
        let declaration = self.graph.declaration(target);
        let (name, kind) = (&declaration.name, declaration.kind);
        let mut sentences = Vec::new();
        if kind == Kind::Constructor {
            sentences.push(format!(
                "`show`, `repr` and `to_json` write a constructor's name. Stored output and JSON that hold `{name}` are not changed."
            ));
        }
        let is_rule = matches!(kind, Kind::Function | Kind::Value) && name.starts_with(RULE_PREFIX);
        if is_rule || self.is_input_of_rule(target) {
            sentences.push(format!(
                "Rules and their inputs are known outside by name. Readings and firmware that hold `{name}` are not changed."
            ));
        }
        if self.is_offered_by_package(target) {
            sentences.push(format!(
                "A package offers `{name}`. Those who import it outside this project are not changed."
            ));
        }
        sentences
    }

    fn is_offered_by_package(&self, target: Declared) -> bool {
        let declaration = self.graph.declaration(target);
        let Some(namespace) = declaration.kind.namespace() else {
            return false;
        };
        let resolver = Resolver::new(&self.graph);
        let offers_it = |file: DocId| {
            let module = Module::Scope(file, ScopeId::FILE);
            let is_member = declaration.scope != ScopeId::FILE && file == target.document;
            is_member || resolver.shown(module, namespace, &declaration.name) == Some(target)
        };
        self.graph.files().any(|file| {
            self.document(file).path().is_some_and(|path| {
                path.ends_with(ENTRY_FILE)
                    && self.is_own(file)
                    && offers_it(file)
                    && path.with_file_name(MANIFEST_FILE).is_file()
            })
        })
    }
}
