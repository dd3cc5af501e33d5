//! What each name in a file is, for an editor to colour it by.

use sno_syntax::Span;
use sno_toolchain::Fixes;

use super::built_in_kind;
use crate::graph::DocId;
use crate::index::{Kind, Mention, Refers, Role, ScopeId};
use crate::resolve::{Declared, Resolver, Symbol};
use crate::snapshot::Snapshot;

#[derive(Clone, Copy, Debug)]
pub struct NameToken {
    /// Within one line.
    pub span: Span,
    /// Never [`Kind::BuiltIn`] or [`Kind::File`].
    pub kind: Kind,
    /// It is declared here, or heads one of its equations.
    pub is_declaration: bool,
    /// The library or the language itself provides it.
    pub is_library: bool,
    /// A rule for a device.
    pub is_rule: bool,
}

impl Snapshot {
    /// In source order, and no two overlap. A name that means nothing has none.
    pub fn tokens(&self, document: DocId) -> Vec<NameToken> {
        let resolver = Resolver::new(&self.graph);
        let mut tokens: Vec<NameToken> = Vec::new();
        for mention in &self.document(document).index.mentions {
            if mention.span.start == mention.span.end || !self.counts(document, mention) {
                continue;
            }
            let Some(token) = self.token(&resolver, document, mention) else {
                continue;
            };
            match tokens.last_mut() {
                // In `{x}`, the value comes after the label, and says more.
                Some(last) if last.span == token.span => *last = token,
                Some(last) if last.span.end > token.span.start => {}
                _ => tokens.push(token),
            }
        }
        tokens
    }

    fn token(&self, resolver: &Resolver, document: DocId, mention: &Mention) -> Option<NameToken> {
        let symbol = resolver.meanings(document, mention).into_iter().next()?;
        let mut token = NameToken {
            span: mention.span,
            kind: resolver.kind(&symbol),
            is_declaration: matches!(mention.role, Role::Definition | Role::Equation),
            is_library: false,
            is_rule: false,
        };
        match symbol {
            Symbol::File(_) => return None,
            Symbol::Field(_) => {}
            Symbol::BuiltIn(name) => {
                token.kind = built_in_kind(&name);
                token.is_library = !token.kind.is_local();
            }
            Symbol::Declared(declared) => {
                token.is_library = declared.document.is_in_library() && !token.kind.is_local();
                token.is_rule = self.is_rule(declared);
                if matches!(mention.refers, Refers::TypeOrConstructor(_)) {
                    token.is_declaration = token.kind == Kind::Constructor;
                }
            }
        }
        Some(token)
    }

    fn is_rule(&self, declared: Declared) -> bool {
        let declaration = self.graph.declaration(declared);
        if !declaration.name.starts_with("rule_") || declaration.scope != ScopeId::FILE {
            return false;
        }
        match declaration.kind {
            Kind::Function => true,
            // Only its type tells a rule without parameters from a table.
            Kind::Value => (self.check(declared.document, Fixes::NotSought))
                .is_some_and(|program| program.rules().any(|(name, _)| name == declaration.name)),
            _ => false,
        }
    }
}
