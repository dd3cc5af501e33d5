//! Reads JavaScript.

mod expressions;
mod functions;
mod literals;
mod modules;
mod operators;
mod statements;
mod switch;

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::Read;
use super::context::Context;
use super::tree::{self, parts, span_of};
use crate::ast::{Span, Stmt};

struct Reader<'a> {
    cx: Context<'a>,
    /// The start of each comment, by the end of its last word.
    comment_starts: FxHashMap<usize, usize>,
}

pub fn read(text: &str) -> Read<Vec<Stmt>> {
    let tree = tree::parse(tree_sitter_javascript::LANGUAGE.into(), text.as_bytes(), 0)?;
    let mut reader = Reader {
        cx: Context::new(text),
        comment_starts: FxHashMap::default(),
    };
    tree::visit(tree.root_node(), |node| reader.note_comment(node));
    let mut block = reader.statements(&parts(tree.root_node()), 0)?;
    reader.cx.comments.take(0..text.len(), &mut block);
    Ok(block)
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
