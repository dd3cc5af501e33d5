//! A block may start in the middle of a line, so a longer or shorter name before it moves its margin.

use std::sync::Arc;

use sno_syntax::Span;
use sno_syntax::token::{Kind, Token};

use super::{Edit, FileEdits};
use crate::document::Document;
use crate::graph::DocId;
use crate::index::Index;

/// The edits, and only if the file would parse differently, those that move its lines along.
pub(super) fn keeping_shape(id: DocId, document: &Arc<Document>, edits: Vec<Edit>) -> FileEdits {
    let plain = FileEdits::new(id, document, edits);
    if Index::of(&plain.text).shape == document.index.shape {
        return plain;
    }
    let mut edits = reindents(document, &plain.edits);
    edits.extend(plain.edits);
    FileEdits::new(id, document, edits)
}

fn reindents(document: &Document, edits: &[Edit]) -> Vec<Edit> {
    let tokens = sno_syntax::lex(document.text()).tokens;
    let mut pending = edits.iter().peekable();
    // The columns at which a block may have started, each with how far it has moved.
    let mut margins: Vec<(u32, isize)> = Vec::new();
    let (mut reindents, mut moved) = (Vec::new(), 0);
    for (position, token) in tokens.iter().enumerate() {
        sno_budget::checkpoint();
        if token.kind == Kind::End {
            break;
        }
        if token.starts_line {
            margins.truncate(margins.partition_point(|(column, _)| *column <= token.col));
            moved = margins.last().map_or(0, |(_, moved)| *moved);
            reindents.extend(shift(document, token, moved));
        } else if position > 0 && may_open_block(tokens[position - 1].kind) {
            margins.push((token.col, moved));
        }
        while let Some(edit) = pending.next_if(|edit| edit.span.start <= token.start) {
            // The others stand in doctests.
            if edit.span.start == token.start {
                let width = |text: &str| text.chars().count() as isize;
                moved += width(&edit.text) - width(document.slice(edit.span));
            }
        }
    }
    reindents
}

fn may_open_block(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::Equals | Kind::Arrow | Kind::LeftArrow | Kind::COLON | Kind::Of | Kind::OpenBrace
    )
}

fn shift(document: &Document, first: &Token, by: isize) -> Option<Edit> {
    if by == 0 {
        return None;
    }
    let before = &document.text()[..first.start as usize];
    let spaces = before.len() - before.trim_end_matches(' ').len();
    let removed = by.min(0).unsigned_abs().min(spaces) as u32;
    Some(Edit {
        span: Span::new(document.source.id, first.start - removed, first.start),
        text: " ".repeat(by.max(0).unsigned_abs()),
    })
}
