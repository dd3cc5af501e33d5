//! Gathers the names that suit a site and fit what has been typed, the nearest first.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use sno_syntax::ast::ContractKind;
use sno_toolchain::Fixes;

use super::site::{Site, Wanted};
use crate::assist::draft::{PLACEHOLDER, RECORD_BINDING};
use crate::assist::matching::{Fit, fit};
use crate::graph::DocId;
use crate::index::{Index, Kind, Namespace, Refers, Role, ScopeId};
use crate::library::library;
use crate::resolve::{Declared, Module, PRELUDE, Resolver};
use crate::snapshot::Snapshot;

const VALUES: &[Namespace] = &[Namespace::Value, Namespace::Constructor, Namespace::Module];
const TYPES: &[Namespace] = &[Namespace::Type, Namespace::Module];
const PATTERNS: &[Namespace] = &[Namespace::Constructor, Namespace::Module];
const BUILT_INS: [(Namespace, &str); 9] = [
    (Namespace::Type, "Int"),
    (Namespace::Type, "Float"),
    (Namespace::Type, "Bool"),
    (Namespace::Type, "Char"),
    (Namespace::Type, "String"),
    (Namespace::Type, "List"),
    (Namespace::Value, "chan"),
    (Namespace::Value, "await"),
    (Namespace::Module, PRELUDE),
];

/// Of two names that fit as well, the one from the earlier of these comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Nearness {
    /// With its position: among locals from the innermost, and among fields as they are written.
    Local(usize),
    File,
    Used,
    Imported,
    Keyword,
    Library,
    /// What an import imports in turn, or a label of some other record.
    Remote,
}

pub(super) enum Meaning {
    Declared(Declared),
    Field(Option<String>),
    BuiltIn,
    Keyword,
    /// A definition that is yet to be written.
    New,
}

pub(super) struct Candidate<'s> {
    pub name: Cow<'s, str>,
    pub fit: Fit,
    pub nearness: Nearness,
    pub meaning: Meaning,
}

pub(super) struct Candidates<'s> {
    pub snapshot: &'s Snapshot,
    pub resolver: Resolver<'s>,
    pub document: DocId,
    pub index: &'s Index,
    /// Where the placeholder starts.
    pub place: u32,
    scope: ScopeId,
    typed: &'s str,
    /// A name that is here shadows all later ones. Those that the user lists have no namespace.
    taken: FxHashSet<(Option<Namespace>, Cow<'s, str>)>,
    /// Whether a name stands for all that it means, as in the brackets of a `use`.
    is_listing: bool,
    pub found: Vec<Candidate<'s>>,
    /// Whether some are held back until the next letter.
    pub is_cut: bool,
}

impl<'s> Candidates<'s> {
    pub fn new(snapshot: &'s Snapshot, document: DocId, place: u32, typed: &'s str) -> Self {
        let index = &snapshot.document(document).index;
        Candidates {
            snapshot,
            resolver: Resolver::new(&snapshot.graph),
            document,
            index,
            place,
            scope: index.scope_at(place),
            typed,
            taken: FxHashSet::default(),
            is_listing: false,
            found: Vec::new(),
            is_cut: false,
        }
    }

    pub fn gather(&mut self, site: &Site) {
        let listed = site.listed.iter().map(|it| (None, it.clone().into()));
        self.taken.extend(listed);
        self.is_listing = !site.listed.is_empty();
        match &site.module {
            Some(module) => self.qualified(module, &site.wanted),
            None => self.unqualified(&site.wanted),
        }
        if let Some(distance) = site.subject.filter(|_| self.found.len() > 1) {
            self.prefer_constructors_of(self.place.saturating_sub(distance));
        }
        for keyword in &site.keywords {
            self.add(None, *keyword, Nearness::Keyword, Meaning::Keyword);
        }
    }

    fn qualified(&mut self, module: &str, wanted: &Wanted) {
        use Namespace::{Constructor, Type, Value};
        let namespaces: &[Namespace] = match wanted {
            Wanted::Value => &[Value, Constructor],
            Wanted::ValueOrType => &[Value, Constructor, Type],
            Wanted::Pattern => &[Constructor],
            Wanted::Type => &[Type],
            _ => &[],
        };
        self.members(module, namespaces);
    }

    fn unqualified(&mut self, wanted: &Wanted) {
        // Where a new name may stand, a list of others would only be in its way.
        let may_be_new = self.typed.starts_with(|it: char| !it.is_uppercase());
        match wanted {
            Wanted::Nothing => {}
            Wanted::Definition => self.definitions(),
            Wanted::Method(of) => self.methods(of),
            Wanted::Value => self.values(),
            Wanted::ValueOrType => {
                self.values();
                self.globals(&[Namespace::Type]);
            }
            Wanted::Pattern if may_be_new => {}
            Wanted::Pattern => self.globals(PATTERNS),
            Wanted::Type => {
                self.type_variables();
                self.is_cut = may_be_new && self.typed.len() == 1;
                if !self.is_cut {
                    self.globals(TYPES);
                }
            }
            Wanted::Trait => self.globals(&[Namespace::Trait]),
            Wanted::Derivable => {
                let known = |name| library().public.get(Namespace::Trait, name);
                let traits = ["Show", "Eq", "Ord"].into_iter().filter_map(known);
                self.add_all(traits, &[Namespace::Trait], Nearness::Library);
            }
            Wanted::Module => self.globals(&[Namespace::Module]),
            Wanted::Used(module) => {
                self.is_listing = true;
                self.members(module, &Namespace::ALL);
            }
            Wanted::Exported => {
                self.is_listing = true;
                self.programs_names(&Namespace::ALL);
            }
            Wanted::Field | Wanted::UpdatedLabel => self.fields(),
            Wanted::PatternLabel => self.labels(),
            Wanted::Label => {
                self.locals();
                self.labels();
            }
        }
    }

    fn add(
        &mut self,
        namespace: Option<Namespace>,
        name: impl Into<Cow<'s, str>>,
        nearness: Nearness,
        meaning: Meaning,
    ) {
        sno_budget::checkpoint();
        let name = name.into();
        let Some(fit) = fit(self.typed, &name).filter(|it| *it < Fit::Inside) else {
            return;
        };
        let namespace = if self.is_listing { None } else { namespace };
        if name != PLACEHOLDER && self.taken.insert((namespace, name.clone())) {
            self.found.push(Candidate {
                name,
                fit,
                nearness,
                meaning,
            });
        }
    }

    fn add_all(
        &mut self,
        all: impl IntoIterator<Item = Declared>,
        namespaces: &[Namespace],
        nearness: Nearness,
    ) {
        let graph = &self.snapshot.graph;
        let mut all: Vec<Declared> = all.into_iter().collect();
        if self.is_listing {
            // A type stands for its constructor of the same name.
            all.sort_unstable();
        }
        for declared in all {
            let declaration = graph.declaration(declared);
            let (namespace, name) = (declaration.kind.namespace(), &*declaration.name);
            let is_foreign_main = name == "main" && declared.document != self.document;
            if namespace.is_some_and(|it| namespaces.contains(&it)) && !is_foreign_main {
                self.add(namespace, name, nearness, Meaning::Declared(declared));
            }
        }
    }

    fn values(&mut self) {
        self.locals();
        self.globals(VALUES);
    }

    fn locals(&mut self) {
        let (index, document, place) = (self.index, self.document, self.place);
        let mut locals: Vec<_> = index.locals_at(place).collect();
        let mut mentions = index.mentions_at(place);
        let contract = mentions.find_map(|it| match it.refers {
            Refers::InContract(contract, _) => Some(contract),
            _ => None,
        });
        if let Some(contract) = contract {
            let details = index.declarations.iter().flat_map(|it| &it.details);
            let mut clauses = details.flat_map(|it| &it.contracts);
            let holds_place = |span: &sno_syntax::Span| (span.start..span.end).contains(&place);
            if clauses.any(|(kind, span)| *kind == ContractKind::Ensures && holds_place(span)) {
                let namespace = Some(Namespace::Value);
                self.add(namespace, "result", Nearness::Local(0), Meaning::BuiltIn);
            }
            locals.extend((self.resolver).contract_parameters(document, self.scope, contract));
        }
        for (position, id) in locals.into_iter().enumerate() {
            let (name, declared) = (&*index.declaration(id).name, Declared { document, id });
            let (namespace, nearness) = (Some(Namespace::Value), Nearness::Local(position + 1));
            self.add(namespace, name, nearness, Meaning::Declared(declared));
        }
    }

    fn type_variables(&mut self) {
        let (index, document) = (self.index, self.document);
        for (id, variable) in index.all_declarations() {
            let Some(owner) = variable.parent.map(|it| index.declaration(it).extent) else {
                continue;
            };
            if variable.kind == Kind::TypeVariable && (owner.start..owner.end).contains(&self.place)
            {
                let meaning = Meaning::Declared(Declared { document, id });
                self.add(None, &*variable.name, Nearness::Local(0), meaning);
            }
        }
    }

    fn globals(&mut self, namespaces: &[Namespace]) {
        self.programs_names(namespaces);
        self.add_all(library().public.meanings(), namespaces, Nearness::Library);
        for (namespace, name) in BUILT_INS {
            if namespaces.contains(&namespace) {
                self.add(Some(namespace), name, Nearness::Library, Meaning::BuiltIn);
            }
        }
    }

    /// The file's own, and those that its `use` and `import` lines bring.
    fn programs_names(&mut self, namespaces: &[Namespace]) {
        let (index, document) = (self.index, self.document);
        for scope in index.enclosing(self.scope) {
            self.add_all(self.own(scope), namespaces, Nearness::File);
            let used = self.resolver.all_used(document, scope);
            self.add_all(used, namespaces, Nearness::Used);
        }
        let aliases = index.aliases.meanings().map(|id| Declared { document, id });
        self.add_all(aliases, namespaces, Nearness::Used);
        let direct = &self.snapshot.graph.node(document).imports;
        let direct: FxHashSet<DocId> = direct.iter().flatten().copied().collect();
        let files: Vec<DocId> = self.resolver.visible_files(document).collect();
        for file in files {
            let nearness = if direct.contains(&file) {
                Nearness::Imported
            } else {
                Nearness::Remote
            };
            let shown = self.resolver.all_shown(Module::Scope(file, ScopeId::FILE));
            self.add_all(shown, namespaces, nearness);
        }
    }

    fn own(&self, scope: ScopeId) -> Vec<Declared> {
        let document = self.document;
        let own = self.index.scope(scope).own.meanings();
        let own = own.map(|id| Declared { document, id });
        own.filter(|it| self.resolver.is_real(*it)).collect()
    }

    fn members(&mut self, module: &str, namespaces: &[Namespace]) {
        if let Some(module) = self.resolver.module(self.document, self.scope, module) {
            self.add_all(self.resolver.all_shown(module), namespaces, Nearness::File);
        }
    }

    /// Those that a further equation or a signature could be for.
    fn definitions(&mut self) {
        let graph = &self.snapshot.graph;
        let mut own = self.own(self.scope);
        own.retain(|it| graph.declaration(*it).kind != Kind::Method);
        self.add_all(own, &[Namespace::Value], Nearness::File);
        if self.scope == ScopeId::FILE {
            self.add(
                Some(Namespace::Value),
                "main",
                Nearness::Library,
                Meaning::New,
            );
        }
    }

    fn methods(&mut self, of: &str) {
        let of = (self.resolver).find(self.document, self.scope, Namespace::Trait, of);
        let methods = of.into_iter().flat_map(|of| self.resolver.parts(of));
        let methods: Vec<Declared> = methods.collect();
        self.add_all(methods, &[Namespace::Value], Nearness::File);
    }

    fn fields(&mut self) {
        let Some(program) = self.snapshot.check(self.document, Fixes::NotSought) else {
            return;
        };
        let types = program.name_types();
        let record = self.place.saturating_sub(RECORD_BINDING.len() as u32);
        for (position, (label, ty)) in types.fields(record).into_iter().enumerate() {
            // The parts of a longer tuple are numbered, and cannot be named.
            if !label.starts_with(|it: char| it.is_ascii_digit()) {
                self.add(
                    None,
                    label,
                    Nearness::Local(position),
                    Meaning::Field(Some(ty)),
                );
            }
        }
        if types.may_have_other_fields(record) {
            self.labels();
        }
    }

    /// Puts first the constructors of the type that a name holds, or gives when it is called.
    fn prefer_constructors_of(&mut self, name: u32) {
        let program = self.snapshot.check(self.document, Fixes::NotSought);
        let Some(ty) = program.and_then(|it| it.name_types().here(name)) else {
            return;
        };
        let wanted = ty.rsplit("-> ").next().and_then(|it| it.split(' ').next());
        let graph = &self.snapshot.graph;
        for candidate in &mut self.found {
            if let Meaning::Declared(declared) = candidate.meaning
                && let Some(id) = graph.declaration(declared).parent
                && wanted == Some(&*graph.declaration(Declared { id, ..declared }).name)
            {
                candidate.nearness = Nearness::Local(declared.id.0 as usize);
            }
        }
    }

    /// For a record of no known type: the labels that the file has, and those of its imports' types.
    fn labels(&mut self) {
        let snapshot = self.snapshot;
        for file in snapshot.graph.reached_from(self.document) {
            let document = snapshot.document(file);
            let is_own = file == self.document;
            let nearness = if is_own {
                Nearness::File
            } else {
                Nearness::Remote
            };
            for mention in &document.index.mentions {
                let counts =
                    mention.role == Role::Definition || is_own && mention.role == Role::Use;
                if counts && matches!(mention.refers, Refers::Field) {
                    let label = document.slice(mention.span);
                    if !self.taken.contains(&(Some(Namespace::Value), label.into())) {
                        self.add(None, label, nearness, Meaning::Field(None));
                    }
                }
            }
        }
    }
}
