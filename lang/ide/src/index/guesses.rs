//! Indexes the names in text that the parser has skipped, such as a line that is half typed.

use rustc_hash::FxHashSet;
use sno_syntax::ast::Ident;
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
                if token.starts_line && is_name && stretch.start == 0 {
                    self.owner = innermost(&owners, span.start);
                    self.lost_parameters(&tokens, position, &known);
                }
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

    /// The parser drops a whole equation for an error in its line. This puts its parameters in
    /// scope, where their mentions find them.
    fn lost_parameters(&mut self, tokens: &[Token], first: usize, known: &FxHashSet<u32>) {
        let Some(sign) = token::binding_sign(tokens, first) else {
            return;
        };
        let span_of = |token: &Token| Span::new(FileId::default(), token.start, token.end);
        let is_lost = |it: &&Token| it.kind == token::Kind::Lower && !known.contains(&it.start);
        let mut lost = tokens[first + 1..sign].iter().filter(is_lost).peekable();
        if lost.peek().is_none() {
            return;
        }
        let mut earlier = self.index.locals_at(tokens[first].start).next();
        for parameter in lost {
            let span = span_of(parameter);
            let name = self.text[span.range()].into();
            let id = self.add(&Ident { name, span }, Kind::Parameter, span);
            self.declaration(id).earlier = earlier.replace(id);
        }
        let ends_it = |it: &&Token| it.starts_line && it.col <= tokens[first].col;
        let next = tokens[sign..].iter().find(ends_it);
        let end = next.map_or(self.text.len() as u32, |next| next.start - 1);
        let region = Span::new(FileId::default(), tokens[first].end, end);
        self.index.regions.push((region, earlier));
    }
}
