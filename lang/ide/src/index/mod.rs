//! The names of one file, as far as its own text tells what they mean.
//!
//! No other file's edit can outdate an index, so a search for references can visit hundreds of
//! files and check none.

mod builder;
mod code;
mod declarations;
mod guesses;
mod types;

use rustc_hash::FxHashMap;
use sno_syntax::ast::{ContractKind, Doc, Name};
use sno_syntax::{FileId, Span};

use builder::Builder;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct DeclId(pub u32);

/// The file itself, or one of its modules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ScopeId(pub u32);

impl ScopeId {
    pub const FILE: ScopeId = ScopeId(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Namespace {
    Type,
    Trait,
    Module,
    Constructor,
    Value,
}

impl Namespace {
    pub const ALL: [Namespace; 5] = [
        Namespace::Type,
        Namespace::Trait,
        Namespace::Module,
        Namespace::Constructor,
        Namespace::Value,
    ];
}

/// A table for each namespace.
#[derive(Debug)]
pub(crate) struct Names<T>([FxHashMap<Name, T>; 5]);

impl<T> Default for Names<T> {
    fn default() -> Names<T> {
        Names(Default::default())
    }
}

impl<T: Copy> Names<T> {
    pub fn get(&self, namespace: Namespace, name: &str) -> Option<T> {
        self.0[namespace as usize].get(name).copied()
    }

    pub fn insert(&mut self, namespace: Namespace, name: Name, meaning: T) {
        self.0[namespace as usize].insert(name, meaning);
    }

    /// In no particular order.
    pub fn meanings(&self) -> impl Iterator<Item = T> {
        self.0.iter().flat_map(|table| table.values().copied())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Function,
    /// A top-level definition without parameters.
    Value,
    Method,
    Constructor,
    DataType,
    Alias,
    Trait,
    Module,
    Impl,
    Test,
    Parameter,
    Local,
    LocalFunction,
    TypeVariable,
    Field,
    /// Such as `Int`, `chan`, or `result` in a contract.
    BuiltIn,
    /// What an `import` names.
    File,
}

impl Kind {
    pub fn word(self) -> &'static str {
        match self {
            Kind::Function => "function",
            Kind::Value => "value",
            Kind::Method => "method",
            Kind::Constructor => "constructor",
            Kind::DataType => "type",
            Kind::Alias => "alias",
            Kind::Trait => "trait",
            Kind::Module => "module",
            Kind::Impl => "impl",
            Kind::Test => "test",
            Kind::Parameter => "parameter",
            Kind::Local => "local",
            Kind::LocalFunction => "local function",
            Kind::TypeVariable => "type variable",
            Kind::Field => "field",
            Kind::BuiltIn => "built-in",
            Kind::File => "file",
        }
    }

    /// Whether only its own declaration can name it.
    pub fn is_local(self) -> bool {
        use Kind::{Local, LocalFunction, Parameter, TypeVariable};
        matches!(self, Parameter | Local | LocalFunction | TypeVariable)
    }

    pub(crate) fn namespace(self) -> Option<Namespace> {
        Some(match self {
            Kind::Function | Kind::Value | Kind::Method => Namespace::Value,
            Kind::Constructor => Namespace::Constructor,
            Kind::DataType | Kind::Alias => Namespace::Type,
            Kind::Trait => Namespace::Trait,
            Kind::Module => Namespace::Module,
            _ => return None,
        })
    }
}

#[derive(Debug)]
pub(crate) struct Declaration {
    pub name: Name,
    pub kind: Kind,
    /// The name, where it first stands.
    pub span: Span,
    /// All of it.
    pub extent: Span,
    pub scope: ScopeId,
    /// The module, type, trait, impl or definition that holds it.
    pub parent: Option<DeclId>,
    /// For a local: the one that was bound before it, and is in scope too.
    pub earlier: Option<DeclId>,
    /// What a signature gives it, with the constraints if the signature is its own.
    pub written_type: Option<Span>,
    pub details: Option<Box<Details>>,
}

/// What few locals have.
#[derive(Debug, Default)]
pub(crate) struct Details {
    pub doc: Doc,
    pub contracts: Vec<(ContractKind, Span)>,
    /// The patterns of a function's last equation, the types of a constructor's fields, or the
    /// parameters of a type.
    pub parameters: Vec<Span>,
    /// A type's constructors, or a trait's methods.
    pub parts: Vec<DeclId>,
    pub members: Option<Members>,
    /// For `MkId` in `type Id = MkId Int`, which is a constructor unless an import has such a type.
    pub may_be_type: bool,
}

/// Where a module's members are.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Members {
    Scope(ScopeId),
    /// The file that the `import` at this position gives.
    Import(usize),
}

/// One name in the text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mention {
    pub span: Span,
    pub refers: Refers,
    pub role: Role,
    pub scope: ScopeId,
    /// The definition, type or test in which it stands.
    pub owner: Option<DeclId>,
    /// It is a label too, as in `{x}`.
    pub is_label: bool,
    /// After a `:` that only the checker can read, it counts under one reading.
    pub only_if: Option<Reading>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading {
    pub colon: u32,
    pub is_cons: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Where it is first declared.
    Definition,
    /// A further equation, alternative or `mod` heading, or a method of an `impl`.
    Equation,
    Use,
    /// On a `use` or an `export` line.
    Listed,
    /// In text with a syntax error, where its meaning is a guess.
    Unparsed,
}

/// How to find what a mention means. Each span is that of a module's or a trait's name.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Refers {
    Declared(DeclId),
    Global(Namespace),
    Member(Namespace, Span),
    /// All that a module shows under the name.
    Used(Span),
    Exported,
    Method(Span),
    Derived,
    /// See [`Details::may_be_type`].
    TypeOrConstructor(DeclId),
    /// A parameter of the contract at this position, or else this local, or else a global.
    InContract(u32, Option<DeclId>),
    Result,
    Field,
    Import(u32),
    /// Whatever is in scope at its place, under any module.
    Guess(Option<Span>),
}

#[derive(Debug, Default)]
pub(crate) struct Scope {
    pub outer: Option<ScopeId>,
    pub module: Option<DeclId>,
    pub own: Names<DeclId>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Import {
    pub path: Name,
    pub alias: Option<Name>,
}

#[derive(Debug)]
pub(crate) struct Use {
    pub scope: ScopeId,
    pub module: Name,
    /// `None` for `(*)`.
    pub names: Option<Vec<Name>>,
}

/// One written parameter of an equation, as a contract sees it.
#[derive(Debug)]
pub(crate) enum Parameter {
    Name(DeclId),
    /// It takes a pattern for each of its fields from those that follow.
    BareConstructor {
        module: Option<Span>,
        name: Span,
    },
    /// The names in a tuple or a record.
    Parts(Vec<DeclId>),
    Other,
}

#[derive(Debug, Default)]
pub(crate) struct Index {
    pub declarations: Vec<Declaration>,
    /// In source order.
    pub mentions: Vec<Mention>,
    pub scopes: Vec<Scope>,
    pub imports: Vec<Import>,
    /// The modules that `import ... as` makes.
    pub aliases: Names<DeclId>,
    pub uses: Vec<Use>,
    /// `None` for a file without an `export` line.
    pub exports: Option<Vec<Name>>,
    /// For each function with a contract, the parameters of each equation.
    pub contracts: Vec<Vec<Vec<Parameter>>>,
    /// The names that are whole parameters of top-level equations, in order.
    pub equation_parameters: Vec<DeclId>,
    /// Stretches of code, each with the last local that is in scope there.
    regions: Vec<(Span, Option<DeclId>)>,
    module_regions: Vec<(Span, ScopeId)>,
    /// Of the syntax tree without its names and places, which a rename must leave as it is.
    pub shape: u64,
}

impl Index {
    pub fn of(text: &str) -> Index {
        let parsed = sno_syntax::parse(FileId::default(), text);
        let mut builder = Builder::new(text);
        builder.file(&parsed.module);
        if !parsed.diagnostics.is_empty() {
            builder.unparsed.push(builder.whole_text());
        }
        builder.finish(parsed.diagnostics.len())
    }

    pub fn declaration(&self, id: DeclId) -> &Declaration {
        &self.declarations[id.0 as usize]
    }

    pub fn all_declarations(&self) -> impl Iterator<Item = (DeclId, &Declaration)> {
        (0..).map(DeclId).zip(&self.declarations)
    }

    pub fn scope(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.0 as usize]
    }

    /// A scope and those around it, ending with the file.
    pub fn enclosing(&self, from: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(from), |id| self.scope(*id).outer)
    }

    pub fn scope_at(&self, offset: u32) -> ScopeId {
        innermost(&self.module_regions, offset).unwrap_or(ScopeId::FILE)
    }

    /// The nearest first, so one that is shadowed comes after the one that shadows it.
    pub fn locals_at(&self, offset: u32) -> impl Iterator<Item = DeclId> {
        let last = innermost(&self.regions, offset).flatten();
        std::iter::successors(last, |id| self.declaration(*id).earlier)
    }

    /// Those that hold an offset, and then those that end at it.
    pub fn mentions_at(&self, offset: u32) -> impl Iterator<Item = &Mention> {
        let after = (self.mentions).partition_point(|it| it.span.start <= offset);
        let before = self.mentions[..after].iter().rev();
        before.take_while(move |it| offset <= it.span.end)
    }

    /// As it is named from its file, such as `Units.milli`.
    pub fn qualified_name(&self, id: DeclId) -> String {
        let declared = self.declaration(id);
        let mut name = declared.name.to_string();
        if !declared.kind.is_local() {
            let scopes = self.enclosing(declared.scope);
            for module in scopes.filter_map(|scope| self.scope(scope).module) {
                name = format!("{}.{name}", self.declaration(module).name);
            }
        }
        name
    }
}

impl Declaration {
    pub fn parts(&self) -> &[DeclId] {
        self.details.as_ref().map_or(&[], |details| &details.parts)
    }

    pub fn parameters(&self) -> &[Span] {
        (self.details.as_ref()).map_or(&[], |details| &details.parameters)
    }

    pub fn doc(&self) -> Option<&str> {
        self.details.as_ref()?.doc.as_deref()
    }
}

fn innermost<T: Copy>(regions: &[(Span, T)], offset: u32) -> Option<T> {
    sno_budget::checkpoint();
    // Of two with one extent, the later lies inside the earlier.
    let holding = regions.iter().rev();
    let holding = holding.filter(|(span, _)| (span.start..=span.end).contains(&offset));
    let smallest = holding.min_by_key(|(span, _)| span.end - span.start);
    smallest.map(|(_, value)| *value)
}
