//! Runs tree-sitter, and finds the way around its trees.

use std::ops::{ControlFlow, Range};

use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Point, Tree};

use super::Read;
use crate::ast::Span;

/// How many reports of progress the parser may make after an error. Recovering can be slow, and
/// only makes the place of the error more exact.
const REPORTS_AFTER_ERROR: u32 = 100;

/// The tree of `bytes`, which stand at the offset `base` of the text.
pub fn parse(language: Language, bytes: &[u8], base: usize) -> Read<Tree> {
    let whole = span_of(base..base + bytes.len());
    let range = tree_sitter::Range {
        start_byte: base,
        end_byte: base + bytes.len(),
        start_point: Point::new(0, 0),
        end_point: Point::new(u32::MAX as usize, 0),
    };
    let mut parser = Parser::new();
    parser.set_language(&language).map_err(|_| whole)?;
    parser.set_included_ranges(&[range]).map_err(|_| whole)?;

    let mut exceeded = None;
    let mut first_error = None;
    let mut reports = 0;
    let mut progress = |state: &ParseState| {
        // Being stopped unwinds, which must not happen through the parser's C.
        if let Err(stop) = sno_budget::catch(|| ()) {
            exceeded = Some(stop);
            return ControlFlow::Break(());
        }
        if state.has_error() && first_error.is_none() {
            first_error = Some(state.current_byte_offset());
        }
        if first_error.is_some() {
            reports += 1;
        }
        if reports > REPORTS_AFTER_ERROR {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    };
    let mut input = |at: usize, _| bytes.get(at.saturating_sub(base)..).unwrap_or_default();
    let options = ParseOptions::new().progress_callback(&mut progress);
    let tree = parser.parse_with_options(&mut input, None, Some(options));
    if let Some(stop) = exceeded {
        stop.resume();
    }
    let Some(tree) = tree else {
        let at = first_error.unwrap_or(base);
        return Err(span_of(at..at));
    };
    if tree.root_node().has_error() {
        return Err(first_flaw(tree.root_node()));
    }
    Ok(tree)
}

fn first_flaw(mut node: Node) -> Span {
    loop {
        sno_budget::checkpoint();
        match tokens(node).into_iter().find(Node::has_error) {
            Some(child) => node = child,
            None => return span(node),
        }
    }
}

pub fn span_of(range: Range<usize>) -> Span {
    Span {
        start: range.start as u32,
        end: range.end as u32,
    }
}

pub fn span(node: Node) -> Span {
    span_of(node.byte_range())
}

/// From the start of one node to the end of another.
pub fn between(first: Node, last: Node) -> Span {
    span_of(first.start_byte()..last.end_byte())
}

pub fn field<'t>(node: Node<'t>, name: &str) -> Read<Node<'t>> {
    node.child_by_field_name(name).ok_or(span(node))
}

pub fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk())
        .collect()
}

/// The children, with punctuation and keywords, and without comments.
pub fn tokens(node: Node) -> Vec<Node> {
    let mut children: Vec<Node> = node.children(&mut node.walk()).collect();
    children.retain(|child| !child.is_extra() || child.is_error());
    children
}

/// The children that are no punctuation, keywords or comments.
pub fn parts(node: Node) -> Vec<Node> {
    let mut children = tokens(node);
    children.retain(Node::is_named);
    children
}

pub fn first_part(node: Node) -> Read<Node> {
    parts(node).first().copied().ok_or(span(node))
}

/// The first child of this kind.
pub fn child<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    tokens(node).into_iter().find(|child| child.kind() == kind)
}

/// The span of the first token.
pub fn keyword(mut node: Node) -> Span {
    while let Some(first) = node.child(0) {
        node = first;
    }
    span(node)
}

pub fn without_parentheses(mut node: Node) -> Read<Node> {
    while node.kind() == "parenthesized_expression" {
        sno_budget::checkpoint();
        node = first_part(node)?;
    }
    Ok(node)
}

/// Visits a node and all that it holds, however deep that is.
pub fn visit<'t>(node: Node<'t>, mut visitor: impl FnMut(Node<'t>)) {
    let mut cursor = node.walk();
    loop {
        sno_budget::checkpoint();
        visitor(cursor.node());
        if cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}
