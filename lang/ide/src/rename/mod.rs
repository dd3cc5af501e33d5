//! Renames a symbol in every file, if each name then still means what it did.

mod apply;
mod layout;
mod refusal;
mod remarks;
mod texts;
mod verify;

use std::sync::Arc;

use sno_syntax::Span;
use sno_syntax::token::Kind as TokenKind;
use sno_toolchain::Fixes;

use crate::document::{Document, Place};
use crate::graph::DocId;
use crate::index::{Kind, Mention, Role, ScopeId};
use crate::references::Found;
use crate::resolve::{Declared, Resolver, Symbol};
use crate::snapshot::Snapshot;
pub use apply::ApplyError;
pub use refusal::Refusal;
use remarks::Remarks;

const MAX_NAME_BYTES: usize = 200;
const RULE_PREFIX: &str = "rule_";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

#[derive(Debug)]
pub struct FileEdits {
    pub document: Arc<Document>,
    /// In source order, and apart from each other.
    pub edits: Vec<Edit>,
    /// What they make of the file.
    pub text: String,
    id: DocId,
}

#[derive(Debug)]
pub struct Rename {
    pub old_name: String,
    pub new_name: String,
    pub kind: Kind,
    /// By name.
    pub files: Vec<FileEdits>,
    /// What else knows the old name, and is not changed.
    pub note: Option<String>,
    /// What the note is made from.
    pub(crate) remarks: Remarks,
}

impl FileEdits {
    fn new(id: DocId, document: &Arc<Document>, mut edits: Vec<Edit>) -> FileEdits {
        edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
        edits.dedup();
        let (old, mut text, mut done) = (document.text(), String::new(), 0);
        for edit in &edits {
            text.push_str(&old[done..edit.span.start as usize]);
            text.push_str(&edit.text);
            done = edit.span.end as usize;
        }
        text.push_str(&old[done..]);
        let document = document.clone();
        FileEdits {
            document,
            edits,
            text,
            id,
        }
    }
}

impl Snapshot {
    /// Whether any new name could be given to a symbol.
    pub fn can_rename(&self, found: &Found) -> Result<(), Refusal> {
        self.renamable(found).map(drop)
    }

    /// Writes nothing: see [`Rename::apply`].
    pub fn rename(&mut self, found: &Found, new_name: &str) -> Result<Rename, Refusal> {
        let target = self.renamable(found)?;
        let old_name = self.graph.declaration(target).name.to_string();
        let mut rename = Rename {
            kind: Resolver::new(&self.graph).kind(&found.symbol),
            note: None,
            remarks: Remarks::default(),
            files: Vec::new(),
            new_name: new_name.to_owned(),
            old_name,
        };
        if rename.old_name == new_name {
            return Ok(rename);
        }
        self.require_fit_name(target, new_name)?;
        let mut files = self.files_in_sight(target, &rename)?;
        let outputs = self.shown_in_output(target);
        files.extend(outputs.iter().map(|(file, _)| file));
        files.sort_unstable_by_key(|file| (&self.document(*file).name, *file));
        files.dedup();
        let resolver = Resolver::new(&self.graph);
        for &file in &files {
            self.require_parsed(target, file)?;
            let mentions = self.mentions_of(&resolver, file, &found.symbol).into_iter();
            let edits = mentions.filter_map(|it| self.edit(&resolver, file, it, target, new_name));
            let mut edits: Vec<Edit> = edits.collect();
            for &(_, span) in outputs.iter().filter(|(holder, _)| *holder == file) {
                let text = new_name.to_owned();
                edits.push(Edit { span, text });
            }
            if !edits.is_empty() {
                self.require_editable(file, edits[0].span, rename.kind)?;
                rename
                    .files
                    .push(layout::keeping_shape(file, self.document(file), edits));
            }
        }
        let adopted = self.verify(target, &rename, &files)?;
        rename.remarks = self.remarks(target, &outputs);
        rename.remarks.adopted = adopted;
        let file = |place: &Place| place.document.name.clone();
        rename.note = rename.remarks.note(&rename.old_name, new_name, file);
        Ok(rename)
    }

    fn renamable(&self, found: &Found) -> Result<Declared, Refusal> {
        let declared = match &found.symbol {
            Symbol::Declared(declared) => *declared,
            Symbol::Field(name) => return Err(Refusal::Field(name.to_string())),
            Symbol::BuiltIn(name) => return Err(Refusal::OfLibrary(name.to_string())),
            Symbol::File(_) => return Err(Refusal::File),
        };
        let declaration = self.graph.declaration(declared);
        let name = declaration.name.to_string();
        if declared.document.is_in_library() || self.is_restated(declared) {
            return Err(Refusal::OfLibrary(name));
        }
        self.require_editable(declared.document, declaration.span, declaration.kind)?;
        if self.has_meaning(declared, &name) {
            return Err(Refusal::HasMeaning(name));
        }
        Ok(declared)
    }

    /// Whether it, or the type or trait that holds it, only repeats the library's.
    fn is_restated(&self, declared: Declared) -> bool {
        let mut whole = self.graph.declaration(declared);
        match (whole.kind, whole.parent) {
            (Kind::DataType | Kind::Alias | Kind::Trait, _) => {}
            (Kind::Constructor | Kind::Method, Some(id)) => {
                whole = self.graph.declaration(Declared { id, ..declared });
            }
            _ => return false,
        }
        let program = self.check(declared.document, Fixes::NotSought);
        program.is_some_and(|it| it.restatements().contains(&whole.span.start))
    }

    /// Whether the language or the rule runner would treat it differently for having this name.
    fn has_meaning(&self, declared: Declared, name: &str) -> bool {
        let declaration = self.graph.declaration(declared);
        match declaration.kind {
            Kind::Function | Kind::Value => name == "main" && declaration.scope == ScopeId::FILE,
            Kind::Constructor => matches!(name, "Ok" | "Err"),
            _ => name == "prev" && self.is_input_of_rule(declared),
        }
    }

    fn is_input_of_rule(&self, declared: Declared) -> bool {
        let declaration = self.graph.declaration(declared);
        let Some(id) = declaration.parent else {
            return false;
        };
        let index = &self.document(declared.document).index;
        let is_parameter = index
            .equation_parameters
            .binary_search(&declared.id)
            .is_ok();
        is_parameter && index.declaration(id).name.starts_with(RULE_PREFIX)
    }

    fn require_fit_name(&self, target: Declared, new_name: &str) -> Result<(), Refusal> {
        let declaration = self.graph.declaration(target);
        let (wanted, name) = (TokenKind::of_name(&declaration.name), new_name.to_owned());
        if new_name.len() > MAX_NAME_BYTES {
            return Err(Refusal::TooLong(MAX_NAME_BYTES));
        }
        let token = sno_syntax::lex(new_name).tokens[0];
        let is_whole = (token.start, token.end) == (0, new_name.len() as u32);
        let is_plain = new_name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if is_whole
            && (token.kind.is_reserved()
                || matches!(token.kind, TokenKind::True | TokenKind::False))
        {
            return Err(Refusal::Reserved(name));
        }
        if !is_whole || !is_plain || token.kind != wanted {
            let (kind, is_upper) = (declaration.kind, wanted == TokenKind::Upper);
            return Err(Refusal::BadName {
                name,
                kind,
                is_upper,
            });
        }
        if self.has_meaning(target, new_name) {
            return Err(Refusal::HasMeaning(name));
        }
        let is_definition = matches!(declaration.kind, Kind::Function | Kind::Value);
        if is_definition
            && declaration.name.starts_with(RULE_PREFIX) != name.starts_with(RULE_PREFIX)
        {
            return Err(Refusal::RulePrefix);
        }
        let index = &self.document(target.document).index;
        let namesake = declaration.kind.namespace().and_then(|namespace| {
            let own = index.scope(declaration.scope).own.get(namespace, new_name);
            own.or(index.aliases.get(namespace, new_name))
        });
        let namesake = namesake.map(|id| Declared { id, ..target });
        match namesake.filter(|it| Resolver::new(&self.graph).is_real(*it)) {
            Some(other) => {
                let place = self
                    .graph
                    .place(other.document, self.graph.declaration(other).span);
                Err(Refusal::Clash { name, place })
            }
            None => Ok(()),
        }
    }

    /// The files that can see the target and spell either name. No other can change its meaning.
    fn files_in_sight(&mut self, target: Declared, rename: &Rename) -> Result<Vec<DocId>, Refusal> {
        if rename.kind.is_local() {
            return Ok(vec![target.document]);
        }
        self.open_all();
        if self.is_cut {
            return Err(Refusal::TooManyFiles);
        }
        if let Some(error) = self.unreadable.iter().flatten().next() {
            return Err(Refusal::Unreadable(error.clone()));
        }
        let names = [&rename.old_name, &rename.new_name];
        let mut files: Vec<DocId> = self.graph.files().collect();
        files.retain(|file| {
            names
                .iter()
                .any(|name| self.mentions_spelt(*file, name).next().is_some())
                && self.graph.reached_from(*file).contains(&target.document)
        });
        Ok(files)
    }

    /// In text that does not parse, nobody can tell whether a name is the target's.
    fn require_parsed(&self, target: Declared, file: DocId) -> Result<(), Refusal> {
        let declaration = self.graph.declaration(target);
        let is_doubtful = |mention: &&Mention| {
            let is_near = !declaration.kind.is_local() || mention.owner == declaration.parent;
            mention.role == Role::Unparsed && is_near
        };
        match self
            .mentions_spelt(file, &declaration.name)
            .find(is_doubtful)
        {
            Some(mention) => Err(Refusal::Unparsed(self.graph.place(file, mention.span))),
            None => Ok(()),
        }
    }

    fn require_editable(&self, file: DocId, span: Span, kind: Kind) -> Result<(), Refusal> {
        let (document, place) = (self.document(file), self.graph.place(file, span));
        if document.package.is_some() {
            return Err(Refusal::InPackage(place));
        }
        // Outside the root, its other users cannot be found, and a confined client may not write.
        if !self.is_own(file) && (!kind.is_local() || self.is_confined()) {
            return Err(Refusal::Outside(place));
        }
        if document.source.decoding_error().is_some() {
            return Err(Refusal::NotText(place));
        }
        Ok(())
    }

    fn edit(
        &self,
        resolver: &Resolver,
        file: DocId,
        mention: &Mention,
        target: Declared,
        new_name: &str,
    ) -> Option<Edit> {
        let (span, old_name) = (mention.span, &self.graph.declaration(target).name);
        let mut text = new_name.to_owned();
        if mention.is_label {
            text = format!("{old_name} = {new_name}");
        } else if mention.role == Role::Listed {
            // `export (Point)` may list a type, its constructor and a module, which now part ways.
            let meanings = resolver.meanings(file, mention).into_iter();
            let others: Vec<Declared> = meanings
                .filter_map(|symbol| match symbol {
                    Symbol::Declared(other) if other != target => Some(other),
                    _ => None,
                })
                .collect();
            let brings = |whole, part| resolver.parts(whole).any(|it| it == part);
            if others.iter().any(|other| brings(*other, target)) {
                return None;
            }
            if !others.iter().all(|other| brings(target, *other)) {
                text = format!("{old_name} {new_name}");
            }
        }
        Some(Edit { span, text })
    }
}
