//! The inferred types that an editor shows after the names that have no written one.

use std::collections::BTreeMap;
use std::ops::Range;

use sno_syntax::token::Kind as Token;
use sno_syntax::{Span, is_name_char};
use sno_toolchain::Fixes;

use crate::document::Document;
use crate::graph::DocId;
use crate::index::{Declaration, Kind};
use crate::snapshot::Snapshot;

const MAX_INLAYS: usize = 10_000;
const MAX_SHOWN_CHARS: usize = 40;
/// A binding whose line is longer holds no plain literal.
const MAX_LITERAL_BYTES: usize = 400;

#[derive(Clone, Debug)]
pub struct InlayType {
    /// The name, after which the type is shown.
    pub span: Span,
    pub kind: Kind,
    /// A long one ends in `…`.
    pub ty: String,
    /// All of it, if it was shortened.
    pub full: Option<String>,
}

impl Snapshot {
    /// For the names that touch a range, in source order.
    pub fn inlay_types(&self, document: DocId, range: Range<u32>) -> Vec<InlayType> {
        let file = self.document(document);
        let is_wanted = |it: &&Declaration| {
            range.start <= it.span.end && it.span.start <= range.end && deserves_inlay(file, it)
        };
        // By the start of their definition, since its names share their type variables.
        let mut groups: BTreeMap<Option<u32>, Vec<&Declaration>> = BTreeMap::new();
        for name in file
            .index
            .declarations
            .iter()
            .filter(is_wanted)
            .take(MAX_INLAYS)
        {
            let owner = match name.parent {
                _ if !name.kind.is_local() => Some(name),
                parent => parent.map(|id| file.index.declaration(id)),
            };
            let start = owner.map(|it| it.span.start);
            groups.entry(start).or_default().push(name);
        }
        if groups.is_empty() {
            return Vec::new();
        }
        let Some(program) = self.check(document, Fixes::NotSought) else {
            return Vec::new();
        };
        let types = program.name_types();
        let mut inlays = Vec::new();
        for (owner, names) in groups {
            let starts: Vec<u32> = names.iter().map(|it| it.span.start).collect();
            for (name, ty) in names.into_iter().zip(types.within(owner, &starts)) {
                inlays.extend(ty.filter(|it| is_known(it)).map(|it| inlay(name, it)));
            }
        }
        inlays.sort_by_key(|inlay| inlay.span.start);
        inlays
    }
}

fn deserves_inlay(file: &Document, name: &Declaration) -> bool {
    use Kind::{Function, Local, LocalFunction, Parameter, Value};
    sno_budget::checkpoint();
    if !matches!(
        name.kind,
        Function | Value | Parameter | Local | LocalFunction
    ) {
        return false;
    }
    let Some((before, after)) = file.text().split_at_checked(name.span.end as usize) else {
        return false;
    };
    let before = before.strip_suffix(&*name.name).unwrap_or(before);
    // In `(x:xs)`, more colons would make the pattern unreadable.
    let next = after.trim_start_matches(' ');
    let follows_colon = before.trim_end_matches(' ').ends_with(':') && !next.starts_with('=');
    let is_in_cons = follows_colon || next.starts_with(':');
    let is_literal = matches!(name.kind, Value | Local) && binds_literal(after);
    name.written_type.is_none() && !name.name.starts_with('_') && !is_in_cons && !is_literal
}

/// Whether the text after a name reads `= 5`, and no more.
fn binds_literal(after: &str) -> bool {
    if !after.trim_start_matches(' ').starts_with('=') {
        return false;
    }
    let tokens = sno_syntax::lex(&after[..after.floor_char_boundary(MAX_LITERAL_BYTES)]).tokens;
    let mut last = 1;
    if tokens.get(last).is_some_and(|it| it.kind == Token::MINUS) {
        last += 1;
    }
    match tokens.get(last).map(|it| (it.kind, it.partner)) {
        Some((Token::StrOpen, Some(closer))) => last = closer as usize,
        Some((kind, _)) if kind.is_literal() => {}
        _ => return false,
    }
    let next = tokens.get(last + 1);
    next.is_some_and(|it| it.starts_line && !matches!(it.kind, Token::Op(_)))
}

/// A part that an error left unknown reads `_`.
fn is_known(ty: &str) -> bool {
    !ty.split(|letter| !is_name_char(letter))
        .any(|word| word == "_")
}

fn inlay(name: &Declaration, ty: String) -> InlayType {
    let (mut shown, mut full) = (ty.clone(), None);
    if let Some((limit, _)) = ty.char_indices().nth(MAX_SHOWN_CHARS) {
        let end = ty[..limit].rfind(' ').map_or(limit, |space| space + 1);
        (shown, full) = (format!("{}…", &ty[..end]), Some(ty));
    }
    InlayType {
        span: name.span,
        kind: name.kind,
        ty: shown,
        full,
    }
}
