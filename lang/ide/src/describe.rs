//! What is known of a symbol: its type, its contract and its doc.

use sno_syntax::Span;
use sno_syntax::ast::ContractKind;
use sno_syntax::token::{self, Token};
use sno_toolchain::{Fixes, shorten};

use crate::document::{Document, Place};
use crate::graph::DocId;
use crate::index::{Declaration, Kind};
use crate::references::Found;
use crate::resolve::{Declared, Resolver, Symbol};
use crate::snapshot::Snapshot;

const MAX_TEXT_BYTES: usize = 4_000;

#[derive(Clone, Debug)]
pub struct Description {
    /// With its modules, as in `Units.milli`.
    pub name: String,
    pub kind: Kind,
    /// Its name, where it is first declared.
    pub definition: Option<Place>,
    /// All of its declaration, in the same file.
    pub extent: Option<Span>,
    /// As its signature has it, or else as inferred, with the user's aliases.
    pub ty: Option<String>,
    /// The type at the place that was asked about, where a generic one is used at a narrower.
    pub type_here: Option<String>,
    /// The declaration of a type, a trait or an imported module, as it is written.
    pub source: Option<String>,
    /// The patterns of a function's last equation, or the types of a constructor's fields.
    pub parameters: Vec<String>,
    /// Each clause, as in `requires n > 0`.
    pub contract: Vec<String>,
    pub doc: Option<String>,
}

impl Description {
    /// In the language's own words: the signature with its contract, or the declaration.
    pub fn code(&self) -> String {
        let mut code = match (&self.source, &self.ty) {
            (Some(source), _) => source.clone(),
            (None, Some(ty)) => format!("{} : {ty}", self.name),
            (None, None) if self.kind == Kind::Module => format!("mod {}", self.name),
            (None, None) => self.name.clone(),
        };
        for clause in &self.contract {
            code.push_str("\n  ");
            code.push_str(clause);
        }
        code
    }

    fn bare(name: &str, kind: Kind) -> Description {
        Description {
            name: name.to_owned(),
            kind,
            definition: None,
            extent: None,
            ty: None,
            type_here: None,
            source: None,
            parameters: Vec::new(),
            contract: Vec::new(),
            doc: None,
        }
    }
}

impl Snapshot {
    pub fn describe(&self, found: &Found) -> Description {
        let resolver = Resolver::new(&self.graph);
        let (kind, start) = (resolver.kind(&found.symbol), found.span.start);
        let mut description = match &found.symbol {
            Symbol::Declared(declared) => self.as_written(&resolver, *declared),
            Symbol::Field(name) => Description::bare(name, kind),
            Symbol::BuiltIn(name) => Description {
                doc: built_in_doc(name).map(str::to_owned),
                ..Description::bare(name, kind)
            },
            Symbol::File(file) => Description::bare(&self.document(*file).name, kind),
        };
        if description.definition.is_none() {
            description.definition = self.definitions(found).into_iter().next();
        }
        use Kind::{Alias, DataType, File, Module, Trait, TypeVariable};
        if matches!(
            kind,
            Alias | DataType | File | Module | Trait | TypeVariable
        ) {
            return description;
        }
        // A package's own file need not be checked for a name that has a signature.
        let is_settled = description.ty.is_some()
            && (description.definition.as_ref()).is_some_and(|it| it.span == found.span);
        if is_settled {
            return description;
        }
        let program = self.check(found.document, Fixes::NotSought);
        let types = program.as_ref().map(|program| program.name_types());
        let here = types.as_ref().and_then(|types| types.here(start));
        if description.ty.is_none() {
            description.ty = match &found.symbol {
                Symbol::Declared(declared) => (types.as_ref())
                    .and_then(|types| types.general(start))
                    .or_else(|| self.inferred_type(*declared)),
                _ => here
                    .clone()
                    .or_else(|| self.written_field_type(&description)),
            };
        }
        let is_narrower = |here: &String| {
            let general = description.ty.as_deref().unwrap_or_default();
            variable_count(here) < variable_count(general)
        };
        description.type_here = here.filter(is_narrower);
        description
    }

    /// All that needs no check.
    pub(crate) fn as_written(&self, resolver: &Resolver, declared: Declared) -> Description {
        let document = self.document(declared.document);
        let declaration = self.graph.declaration(declared);
        let kind = resolver.kind(&Symbol::Declared(declared));
        let line = |span: &Span| on_one_line(document.slice(*span));
        let mut description = Description {
            definition: Some(self.graph.place(declared.document, declaration.span)),
            extent: Some(declaration.extent),
            ty: declaration.written_type.as_ref().map(line),
            parameters: declaration.parameters().iter().map(line).collect(),
            doc: declaration.doc().map(bounded),
            ..Description::bare(&document.index.qualified_name(declared.id), kind)
        };
        for (kind, condition) in declaration.details.iter().flat_map(|it| &it.contracts) {
            let word = match kind {
                ContractKind::Requires => "requires",
                ContractKind::Ensures => "ensures",
            };
            description
                .contract
                .push(format!("{word} {}", line(condition)));
        }
        let parent = declaration.parent.map(|id| document.index.declaration(id));
        match (kind, parent) {
            (Kind::Constructor, Some(data)) => {
                let mut parts = description.parameters.clone();
                parts.push(applied_name(document, data));
                description.ty = Some(parts.join(" -> "));
                description.doc = data.doc().map(bounded);
            }
            (Kind::Method, Some(of)) => {
                let constraint = applied_name(document, of);
                description.ty = description.ty.map(|ty| {
                    let separator = if ty.contains('?') { "," } else { " ?" };
                    format!("{ty}{separator} {constraint}")
                });
            }
            (Kind::Parameter, _) => {
                description.ty = description.ty.map(|ty| without_brackets(&ty).to_owned());
            }
            (Kind::DataType, _) if is_opaque(declared.document, declaration) => {
                description.source = Some(applied_name(document, declaration));
            }
            (Kind::DataType | Kind::Alias | Kind::Trait, _) => {
                let source = document.slice(declaration.extent).replace('\r', "");
                description.source = Some(bounded(&source));
            }
            (Kind::Module, _)
                if document
                    .index
                    .aliases
                    .meanings()
                    .any(|id| id == declared.id) =>
            {
                description.source = Some(format!("import {}", line(&declaration.extent)));
            }
            _ => {}
        }
        description
    }

    /// From a check of the file that declares it.
    pub(crate) fn inferred_type(&self, declared: Declared) -> Option<String> {
        let declaration = self.graph.declaration(declared);
        if declared.document.is_in_library() {
            let mut names = sno_types::library_names().iter();
            let known =
                names.find(|it| !declaration.kind.is_local() && it.name == declaration.name);
            return known.map(|it| it.ty.clone());
        }
        let program = self.check(declared.document, Fixes::NotSought)?;
        program.name_types().here(declaration.span.start)
    }

    /// What follows the label in the record type that declares it.
    fn written_field_type(&self, description: &Description) -> Option<String> {
        let Place { document, span } = description.definition.as_ref()?;
        let rest = &document.text()[span.end as usize..];
        let rest = &rest[..rest.floor_char_boundary(MAX_TEXT_BYTES)];
        let tokens = sno_syntax::lex(rest).tokens;
        let mut depth = 0_u32;
        let ends_it = |token: &&Token| {
            let is_end =
                matches!(token.kind, token::Kind::Comma | token::Kind::Bar) || token.kind.closes();
            let is_outermost = depth == 0;
            depth =
                (depth + u32::from(token.kind.opens())).saturating_sub(token.kind.closes().into());
            is_end && is_outermost
        };
        let end = tokens.iter().find(ends_it)?.start;
        Some(on_one_line(
            rest.get(tokens.first()?.end as usize..end as usize)?,
        ))
    }
}

fn bounded(text: &str) -> String {
    shorten(text, MAX_TEXT_BYTES).into_owned()
}

fn is_opaque(document: DocId, data: &Declaration) -> bool {
    document.is_in_library() && sno_std::OPAQUE_TYPES.contains(&&*data.name)
}

/// As in `Tree a`.
fn applied_name(document: &Document, declared: &Declaration) -> String {
    let params = declared.parameters().iter().map(|it| document.slice(*it));
    let words: Vec<&str> = std::iter::once(&*declared.name).chain(params).collect();
    words.join(" ")
}

/// Without its comments and line breaks.
pub(crate) fn on_one_line(code: &str) -> String {
    let code = code.trim();
    if !code.contains(['\n', '\r']) {
        return bounded(code);
    }
    let mut line = String::new();
    for token in sno_syntax::lex(code).tokens {
        if token.spaced || token.starts_line {
            line.push(' ');
        }
        line.push_str(&code[token.start as usize..token.end as usize]);
    }
    bounded(line.trim())
}

/// Without the parentheses that a function's type needs only before an arrow.
pub(crate) fn without_brackets(ty: &str) -> &str {
    let Some(inner) = ty.strip_prefix('(').and_then(|it| it.strip_suffix(')')) else {
        return ty;
    };
    let tokens = sno_syntax::lex(inner).tokens;
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        if token.kind == token::Kind::Comma || token.kind.closes() {
            return ty;
        }
        index = index.max(token.partner.unwrap_or(0) as usize) + 1;
    }
    if inner.trim().is_empty() { ty } else { inner }
}

/// How many different variables a written type has.
fn variable_count(ty: &str) -> usize {
    let tokens = sno_syntax::lex(ty).tokens;
    let pairs = tokens
        .windows(2)
        .filter(|pair| pair[0].kind == token::Kind::Lower && pair[1].kind != token::Kind::COLON);
    let mut names: Vec<&str> = pairs
        .map(|it| &ty[it[0].start as usize..it[0].end as usize])
        .collect();
    names.sort_unstable();
    names.dedup();
    names.len()
}

pub(crate) fn built_in_doc(name: &str) -> Option<&'static str> {
    Some(match name {
        "Int" | "Nat" => "A whole number of 64 bits. A result that does not fit is an error.",
        "Float" => "A number of 64 bits, as in IEEE 754.",
        "Bool" => "`true` or `false`.",
        "Char" => "One Unicode character.",
        "String" => "Text. Lengths and positions count Unicode characters.",
        "List" => "A linked list. `List a` is also written `[a]`.",
        "Nil" => "The empty list, `[]`.",
        "Cons" => "`Cons x xs` is `x : xs`.",
        "chan" => "Makes a new unbounded channel at each mention.",
        "await" => "Gives the value of a task.",
        "result" => "In an `ensures` clause, the value that the function gives.",
        sno_types::PRELUDE => "The library, as a module.",
        _ => return None,
    })
}
