//! Reads JavaScript.

mod expressions;
mod functions;
mod labels;
mod literals;
mod modules;
mod operators;
mod statements;
mod switch;

use std::ops::Range;

use rustc_hash::FxHashMap;
use tree_sitter::{Node, Tree};

use super::Read;
use super::context::Context;
use super::tree::{self, parts, span_of, tokens};
use crate::ast::{Span, Stmt};

struct Reader<'a> {
    cx: Context<'a>,
    /// The start of each comment, by the end of its last word.
    comment_starts: FxHashMap<usize, usize>,
    labelled: Vec<labels::Jump>,
    /// What gives the parts of a pattern their defaults, while one that may have some is read.
    defaults: Option<Vec<Stmt>>,
}

pub fn read(text: &str) -> Read<Vec<Stmt>> {
    let mut bytes = disguised(text);
    let mut tree = parse(&bytes)?;
    let mut reader = Reader {
        cx: Context::new(text),
        comment_starts: FxHashMap::default(),
        labelled: Vec::new(),
        defaults: None,
    };
    let mut needs_parsing = false;
    tree::visit(tree.root_node(), |node| {
        reader.note_comment(node);
        if let Some(gap) = missed_semicolon(node) {
            bytes[gap.clone()].fill(b' ');
            bytes[gap.end - 1] = b';';
            needs_parsing = true;
        }
    });
    if needs_parsing {
        tree = parse(&bytes)?;
    }
    let mut block = reader.statements(&parts(tree.root_node()), 0)?;
    reader.cx.comments.take(0..text.len(), &mut block);
    Ok(block)
}

fn parse(bytes: &[u8]) -> Read<Tree> {
    tree::parse(tree_sitter_javascript::LANGUAGE.into(), bytes, 0)
}

/// A line break ends a `return`, `i++` and the braces of an arrow, but the grammar reads on if the next
/// line starts like `[a, b]`. This gives the gap in which it missed a semicolon.
fn missed_semicolon(node: Node) -> Option<Range<usize>> {
    let first = match node.kind() {
        "return_statement" | "call_expression" | "subscript_expression" | "binary_expression" => {
            node.child(0)?
        }
        _ => return None,
    };
    let is_count = first.kind() == "update_expression" && node.kind() != "binary_expression";
    if !is_count && !matches!(first.kind(), "return" | "arrow_function") {
        return None;
    }
    let next = *tokens(node).get(1)?;
    if next.kind() == ";" || next.start_position().row == first.end_position().row {
        return None;
    }
    Some(first.end_byte()..next.start_byte())
}

/// The grammar takes a line that starts with `in_range` to go on with the operator `in`.
/// Names and strings are read from the text itself, so the change shows nowhere.
fn disguised(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for (at, _) in text.match_indices("in") {
        if matches!(bytes.get(at + 2), Some(b'_' | b'$' | b'0'..=b'9')) {
            bytes[at] = b'j';
        }
    }
    bytes
}

impl Reader<'_> {
    fn note_comment(&mut self, node: Node) {
        if matches!(node.kind(), "comment" | "html_comment" | "hash_bang_line") {
            let start = node.start_byte();
            let end = start + self.cx.source(node).trim_end().len();
            self.cx.comments.add(start..end);
            self.comment_starts.insert(end, start);
        }
    }

    /// A node's span, up to its last token. The node itself may reach over comments, to a
    /// semicolon that is only implied.
    fn extent(&self, node: Node) -> Span {
        let mut end = node.end_byte();
        loop {
            sno_budget::checkpoint();
            end = self
                .cx
                .text
                .get(..end)
                .map_or(end, |before| before.trim_end().len());
            match self.comment_starts.get(&end) {
                Some(&start) if start > node.start_byte() => end = start,
                _ => return span_of(node.start_byte()..end.max(node.start_byte())),
            }
        }
    }
}
