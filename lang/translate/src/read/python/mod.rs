//! Reads Python as CPython does. Tree-sitter's grammar is looser, and in places differs.

mod assignments;
mod attempts;
mod classes;
mod expressions;
mod functions;
mod literals;
mod matching;
mod operators;
mod plain;
mod quoted;
mod statements;

use tree_sitter::{Node, Tree};

use super::Read;
use super::context::Context;
use super::tree::{self, span, tokens};
use crate::ast::Stmt;

struct Reader<'a> {
    cx: Context<'a>,
    /// The text as the parser saw it.
    plain: Vec<u8>,
    /// Where the `*` of the element being read stands.
    star: Option<usize>,
    in_annotation: bool,
}

pub fn read(text: &str) -> Read<Vec<Stmt>> {
    let mut cx = Context::new(text);
    let plain = plain::module(text, &mut cx.comments)?;
    let tree = parse(&plain, 0)?;
    check_lines(tree.root_node())?;
    let mut reader = Reader {
        cx,
        plain,
        star: None,
        in_annotation: false,
    };
    let mut block = reader.statements(tree.root_node(), 0)?;
    reader.cx.comments.take(0..text.len(), &mut block);
    Ok(block)
}

fn parse(plain: &[u8], base: usize) -> Read<Tree> {
    tree::parse(tree_sitter_python::LANGUAGE.into(), plain, base)
}

/// Tree-sitter passes over a line break wherever a statement cannot end, as after `x =`.
fn check_lines(node: Node) -> Read<()> {
    let holds_statements = matches!(node.kind(), "module" | "block" | "decorated_definition");
    let mut row = node.start_position().row;
    for child in tokens(node) {
        sno_budget::checkpoint();
        if has_lines(child) {
            check_lines(child)?;
            continue;
        }
        if holds_statements {
            row = child.start_position().row;
        }
        if child.end_position().row != row {
            return Err(span(child));
        }
    }
    Ok(())
}

fn has_lines(node: Node) -> bool {
    matches!(
        node.kind(),
        "block"
            | "if_statement"
            | "elif_clause"
            | "else_clause"
            | "for_statement"
            | "while_statement"
            | "try_statement"
            | "except_clause"
            | "finally_clause"
            | "with_statement"
            | "match_statement"
            | "case_clause"
            | "function_definition"
            | "class_definition"
            | "decorated_definition"
    )
}
