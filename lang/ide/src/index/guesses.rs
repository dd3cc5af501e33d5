//! Indexes the names in text that the parser has skipped, such as a line that is half typed.

use rustc_hash::FxHashSet;
use sno_syntax::token::{self, Token};

use super::builder::Builder;
use super::*;

impl Builder<'_> {
    pub fn guess_unparsed(&mut self) {
        if self.unparsed.is_empty() || self.text.len() > sno_syntax::MAX_SOURCE_BYTES {
            return;
        }
        let mentions = self.index.mentions.iter();
        let known: FxHashSet<u32> = mentions.map(|mention| mention.span.start).collect();
        let declarations = self.index.all_declarations();
        let owners = declarations.filter(|(_, it)| !it.kind.is_local() && it.kind != Kind::Module);
        let owners: Vec<(Span, DeclId)> = owners.map(|(id, it)| (it.extent, id)).collect();
        for stretch in std::mem::take(&mut self.unparsed) {
            let text = self.text.get(stretch.range()).unwrap_or_default();
            let tokens = sno_syntax::lex(text).tokens;
            let span_of = |token: &Token| Span {
                start: stretch.start + token.start,
                end: stretch.start + token.end,
                ..stretch
            };
            for (position, token) in tokens.iter().enumerate() {
                let span = span_of(token);
                let is_name = matches!(token.kind, token::Kind::Lower | token::Kind::Upper);
                if !is_name || known.contains(&span.start) {
                    continue;
                }
                let refers = match &tokens[..position] {
                    [.., before, dot] if dot.kind == token::Kind::Dot => match before.kind {
                        token::Kind::Upper => Refers::Guess(Some(span_of(before))),
                        _ => Refers::Field,
                    },
                    _ => Refers::Guess(None),
                };
                self.scope = self.index.scope_at(span.start);
                self.owner = innermost(&owners, span.start);
                self.mention(span, refers, Role::Unparsed);
            }
        }
    }
}
