//! The state of the walk that makes an index.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use sno_syntax::ast::{ContractKind, Ident, Name};
use sno_syntax::{FileId, Span};

use super::*;

pub(super) struct Builder<'a> {
    pub text: &'a str,
    pub index: Index,
    pub scope: ScopeId,
    pub owner: Option<DeclId>,
    pub locals: Bindings,
    pub type_variables: Bindings,
    /// The names of all the file's types, in whichever module.
    pub type_names: FxHashSet<Name>,
    pub contract: Option<OpenContract>,
    /// The stretches in which the parser has skipped text.
    pub unparsed: Vec<Span>,
    shape: FxHasher,
}

#[derive(Clone, Copy)]
pub(super) struct OpenContract {
    pub position: u32,
    pub kind: ContractKind,
    /// Locals from this one on are bound inside the clause.
    pub first_own: DeclId,
}

/// Names that shadow each other, and go out of scope in the reverse of their order.
#[derive(Default)]
pub(super) struct Bindings {
    latest: FxHashMap<Name, usize>,
    /// Each with the position of the one that it shadows.
    entries: Vec<(Name, DeclId, Option<usize>)>,
}

impl Bindings {
    /// The point that [`Bindings::close`] goes back to.
    pub fn mark(&self) -> usize {
        self.entries.len()
    }

    pub fn bind(&mut self, name: &Name, id: DeclId) {
        let shadowed = self.latest.insert(name.clone(), self.entries.len());
        self.entries.push((name.clone(), id, shadowed));
    }

    pub fn close(&mut self, mark: usize) {
        for (name, _, shadowed) in self.entries.drain(mark..).rev() {
            match shadowed {
                Some(earlier) => self.latest.insert(name, earlier),
                None => self.latest.remove(&name),
            };
        }
    }

    /// The nearest of that name, if it was bound since `mark`.
    pub fn get_since(&self, mark: usize, name: &str) -> Option<DeclId> {
        let position = *self.latest.get(name)?;
        (position >= mark).then(|| self.entries[position].1)
    }

    pub fn since(&self, mark: usize) -> impl DoubleEndedIterator<Item = DeclId> {
        self.entries[mark..].iter().map(|(_, id, _)| *id)
    }
}

impl<'a> Builder<'a> {
    pub fn new(text: &'a str) -> Builder<'a> {
        let mut index = Index::default();
        index.scopes.push(Scope::default());
        Builder {
            text,
            index,
            scope: ScopeId::FILE,
            owner: None,
            locals: Bindings::default(),
            type_variables: Bindings::default(),
            type_names: FxHashSet::default(),
            contract: None,
            unparsed: Vec::new(),
            shape: FxHasher::default(),
        }
    }

    pub fn whole_text(&self) -> Span {
        Span::new(FileId::default(), 0, self.text.len() as u32)
    }

    pub fn finish(mut self, syntax_errors: usize) -> Index {
        self.shape(syntax_errors);
        self.guess_unparsed();
        let mut index = self.index;
        // The sort is stable, so the label of `{x}` stays before its value.
        index.mentions.sort_by_key(|mention| mention.span.start);
        index.mentions.shrink_to_fit();
        index.declarations.shrink_to_fit();
        index.shape = self.shape.finish();
        index
    }

    pub fn shape(&mut self, part: impl Hash) {
        sno_budget::checkpoint();
        part.hash(&mut self.shape);
    }

    pub fn mention(&mut self, span: Span, refers: Refers, role: Role) {
        self.index.mentions.push(Mention {
            span,
            refers,
            role,
            scope: self.scope,
            owner: self.owner,
            is_label: false,
            only_if: None,
        });
    }

    pub fn mention_global(&mut self, namespace: Namespace, module: Option<&Ident>, name: &Ident) {
        let mut refers = Refers::Global(namespace);
        if let Some(module) = module {
            self.mention(module.span, Refers::Global(Namespace::Module), Role::Use);
            refers = Refers::Member(namespace, module.span);
        }
        self.mention(name.span, refers, Role::Use);
    }

    /// Adds a declaration that nothing names yet.
    pub fn add(&mut self, name: &Ident, kind: Kind, extent: Span) -> DeclId {
        let id = self.next_id();
        self.index.declarations.push(Declaration {
            name: name.name.clone(),
            kind,
            span: name.span,
            extent,
            scope: self.scope,
            parent: self.owner.or(self.index.scope(self.scope).module),
            earlier: None,
            written_type: None,
            details: None,
        });
        id
    }

    pub fn next_id(&self) -> DeclId {
        DeclId(self.index.declarations.len() as u32)
    }

    /// Adds a declaration and its mention, and puts it in the scope that its kind belongs in.
    pub fn declare(&mut self, name: &Ident, kind: Kind, extent: Span) -> DeclId {
        let id = self.add(name, kind, extent);
        self.mention(name.span, Refers::Declared(id), Role::Definition);
        if let Some(namespace) = kind.namespace() {
            self.name_in_scope(namespace, &name.name, id);
        } else if kind == Kind::TypeVariable {
            self.type_variables.bind(&name.name, id);
        } else {
            let earlier = self.last_local();
            self.declaration(id).earlier = earlier;
            self.locals.bind(&name.name, id);
        }
        id
    }

    pub fn name_in_scope(&mut self, namespace: Namespace, name: &Name, id: DeclId) {
        let scope = &mut self.index.scopes[self.scope.0 as usize];
        scope.own.insert(namespace, name.clone(), id);
    }

    pub fn declaration(&mut self, id: DeclId) -> &mut Declaration {
        &mut self.index.declarations[id.0 as usize]
    }

    pub fn details(&mut self, id: DeclId) -> &mut Details {
        self.declaration(id).details.get_or_insert_default()
    }

    fn last_local(&self) -> Option<DeclId> {
        self.locals.since(0).next_back()
    }

    /// Notes that the locals of this moment are in scope over a stretch.
    pub fn region(&mut self, span: Span) {
        self.index.regions.push((span, self.last_local()));
    }

    pub fn module_region(&mut self, span: Span, scope: ScopeId) {
        self.index.module_regions.push((span, scope));
    }
}

/// A name that is written again at the start of a signature or an equation.
pub(super) fn name_at(start: Span, name: &Name) -> Span {
    Span {
        end: start.start + name.len() as u32,
        ..start
    }
}
