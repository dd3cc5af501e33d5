//! What a mention means, across modules and imports.
//!
//! The rules are the checker's, and the language suite holds the two to the same answers. Of two meanings
//! that are equally near, which is an error, it takes the one that the checker would go on with.

mod scopes;

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use sno_syntax::Span;
use sno_syntax::ast::Name;

use crate::graph::{DocId, Graph};
use crate::index::{DeclId, Kind, Mention, Names, Namespace, Parameter, Refers, ScopeId};
use crate::library::library;
pub(crate) use scopes::Module;
pub(crate) use sno_types::PRELUDE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Declared {
    pub(crate) document: DocId,
    pub(crate) id: DeclId,
}

/// What a name stands for, in one [`crate::Snapshot`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Declared(Declared),
    /// Records need no declaration, so all labels of one spelling are one symbol.
    Field(Name),
    BuiltIn(Name),
    File(DocId),
}

/// It keeps what it works out, so it serves one request.
pub(crate) struct Resolver<'g> {
    pub graph: &'g Graph,
    /// The files whose `use` and `export` lines have been read, or are being read.
    prepared: RefCell<FxHashSet<DocId>>,
    used: RefCell<FxHashMap<(DocId, ScopeId), Names<Declared>>>,
    exported: RefCell<FxHashMap<DocId, Names<Declared>>>,
    imported: RefCell<FxHashMap<(DocId, Namespace, Name), Option<Declared>>>,
    /// Whether any file but the library's declares a name.
    is_declared: RefCell<FxHashMap<(Namespace, Name), bool>>,
}

impl<'g> Resolver<'g> {
    pub fn new(graph: &'g Graph) -> Resolver<'g> {
        Resolver {
            graph,
            prepared: RefCell::default(),
            used: RefCell::default(),
            exported: RefCell::default(),
            imported: RefCell::default(),
            is_declared: RefCell::default(),
        }
    }

    /// Only a name on a `use` or `export` line, or in skipped text, can have several.
    pub fn meanings(&self, document: DocId, mention: &Mention) -> Vec<Symbol> {
        sno_budget::checkpoint();
        let file = self.graph.document(document);
        let (name, scope) = (file.slice(mention.span), mention.scope);
        let own = |id| Symbol::Declared(Declared { document, id });
        let global = |namespace| self.global(document, scope, namespace, name);
        let member = |namespace, module: Span| {
            let module = self.module(document, scope, file.slice(module))?;
            self.shown(module, namespace, name).map(Symbol::Declared)
        };
        let each = |find: &dyn Fn(Namespace) -> Option<Symbol>| {
            Namespace::ALL.into_iter().filter_map(find).collect()
        };
        let only = match mention.refers {
            Refers::Declared(id) => Some(own(id)),
            Refers::Global(namespace) => global(namespace),
            Refers::Member(namespace, module) => member(namespace, module),
            Refers::Used(module) | Refers::Guess(Some(module)) => {
                return each(&|namespace| member(namespace, module));
            }
            Refers::Exported => {
                let listed = self.exportable(document, name).into_iter();
                return listed.map(Symbol::Declared).collect();
            }
            Refers::Method(of) => {
                let of = self.find(document, scope, Namespace::Trait, file.slice(of));
                let mut methods = of.into_iter().flat_map(|of| self.parts(of));
                let method = methods.find(|it| self.graph.declaration(*it).name == name);
                method.map(Symbol::Declared)
            }
            Refers::Derived => {
                let known = library().public.get(Namespace::Trait, name);
                known
                    .map(Symbol::Declared)
                    .or_else(|| global(Namespace::Trait))
            }
            Refers::TypeOrConstructor(id) if self.is_real(Declared { document, id }) => {
                Some(own(id))
            }
            Refers::TypeOrConstructor(_) => global(Namespace::Type),
            Refers::InContract(contract, local) => {
                let parameters = self.contract_parameters(document, scope, contract);
                let mut parameters = parameters.into_iter();
                let parameter = parameters.find(|id| file.index.declaration(*id).name == name);
                parameter
                    .or(local)
                    .map(own)
                    .or_else(|| global(Namespace::Value))
            }
            Refers::Result => Some(Symbol::BuiltIn(name.into())),
            Refers::Field => Some(Symbol::Field(name.into())),
            Refers::Import(line) => {
                let imports = &self.graph.node(document).imports;
                imports
                    .get(line as usize)
                    .copied()
                    .flatten()
                    .map(Symbol::File)
            }
            Refers::Guess(None) => {
                let mut locals = file.index.locals_at(mention.span.start);
                match locals.find(|id| file.index.declaration(*id).name == name) {
                    Some(local) => Some(own(local)),
                    None => return each(&global),
                }
            }
        };
        only.into_iter().collect()
    }

    /// The nearest meaning of a name that is no local.
    pub fn global(
        &self,
        document: DocId,
        scope: ScopeId,
        namespace: Namespace,
        name: &str,
    ) -> Option<Symbol> {
        if let Some(declared) = self.find(document, scope, namespace, name) {
            return Some(Symbol::Declared(declared));
        }
        let is_built_in = match namespace {
            Namespace::Type => sno_types::is_built_in_type(name),
            Namespace::Trait => false,
            Namespace::Module => name == PRELUDE,
            Namespace::Constructor => matches!(name, "Nil" | "Cons"),
            Namespace::Value => matches!(name, "chan" | "await"),
        };
        is_built_in.then(|| Symbol::BuiltIn(name.into()))
    }

    pub fn kind(&self, symbol: &Symbol) -> Kind {
        match symbol {
            Symbol::Declared(declared) => match self.graph.declaration(*declared).kind {
                Kind::Alias if self.parts(*declared).next().is_some() => Kind::DataType,
                kind => kind,
            },
            Symbol::Field(_) => Kind::Field,
            Symbol::BuiltIn(_) => Kind::BuiltIn,
            Symbol::File(_) => Kind::File,
        }
    }

    /// A type's constructors, or a trait's methods.
    pub fn parts(&self, whole: Declared) -> impl Iterator<Item = Declared> {
        let parts = self.graph.declaration(whole).parts().iter();
        let parts = parts.map(move |&id| Declared { id, ..whole });
        parts.filter(|part| self.is_real(*part))
    }

    /// False for what was declared as a constructor, and turns out to name a type.
    pub fn is_real(&self, declared: Declared) -> bool {
        let declaration = self.graph.declaration(declared);
        if !(declaration.details.as_ref()).is_some_and(|details| details.may_be_type) {
            return true;
        }
        let has_type = |file: DocId| {
            let index = &self.graph.document(file).index;
            let is_hidden =
                (index.exports.as_ref()).is_some_and(|it| !it.contains(&declaration.name));
            let mut scopes = index.scopes.iter().skip(usize::from(is_hidden));
            scopes.any(|scope| scope.own.get(Namespace::Type, &declaration.name).is_some())
        };
        library()
            .public
            .get(Namespace::Type, &declaration.name)
            .is_none()
            && !self
                .graph
                .reached_from(declared.document)
                .into_iter()
                .any(has_type)
    }

    /// The names that a contract's clauses can use, in the order of their positions. Where the
    /// equations name a position differently, the first name counts.
    pub fn contract_parameters(
        &self,
        document: DocId,
        scope: ScopeId,
        contract: u32,
    ) -> Vec<DeclId> {
        let equations = &self.graph.document(document).index.contracts[contract as usize];
        let mut by_position: Vec<Vec<DeclId>> = Vec::new();
        for written in equations {
            let (mut position, mut owed) = (0, 0);
            for parameter in written {
                sno_budget::checkpoint();
                if owed == 0 {
                    by_position.resize_with(by_position.len().max(position + 1), Vec::new);
                    let names = &mut by_position[position];
                    match parameter {
                        Parameter::Name(id) if names.is_empty() => names.push(*id),
                        Parameter::Parts(parts) if equations.len() == 1 => names.extend(parts),
                        _ => {}
                    }
                    (position, owed) = (position + 1, 1);
                }
                owed = owed - 1 + self.patterns_taken(document, scope, parameter);
            }
        }
        by_position.concat()
    }

    fn patterns_taken(&self, document: DocId, scope: ScopeId, parameter: &Parameter) -> usize {
        let &Parameter::BareConstructor { module, name } = parameter else {
            return 0;
        };
        let file = self.graph.document(document);
        let (namespace, name) = (Namespace::Constructor, file.slice(name));
        let found = match module {
            Some(module) => (self.module(document, scope, file.slice(module)))
                .and_then(|module| self.shown(module, namespace, name)),
            None => self.find(document, scope, namespace, name),
        };
        match found {
            Some(constructor) => self.graph.declaration(constructor).parameters().len(),
            None if name == "Cons" => 2,
            None => 0,
        }
    }
}
