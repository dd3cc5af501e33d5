//! What both readers keep track of.

use std::rc::Rc;

use tree_sitter::Node;

use super::comments::Comments;
use crate::ast::{Expr, ExprKind, Span};

/// How deep the tree may be. Every later pass recurses over it.
const MAX_DEPTH: usize = 200;

/// Which jumps the statement being read may make.
#[derive(Clone, Copy, Default)]
pub struct Jumps {
    pub can_return: bool,
    pub can_break: bool,
    pub can_continue: bool,
}

impl Jumps {
    pub const IN_FUNCTION: Jumps = Jumps {
        can_return: true,
        can_break: false,
        can_continue: false,
    };

    pub fn in_loop(self) -> Jumps {
        Jumps {
            can_break: true,
            can_continue: true,
            ..self
        }
    }
}

pub struct Context<'a> {
    pub text: &'a str,
    pub comments: Comments<'a>,
    pub jumps: Jumps,
    depth: usize,
    temporaries: usize,
}

impl<'a> Context<'a> {
    pub fn new(text: &'a str) -> Context<'a> {
        Context {
            text,
            comments: Comments::new(text),
            jumps: Jumps::default(),
            depth: 0,
            temporaries: 0,
        }
    }

    pub fn source(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    pub fn name(&self, node: Node) -> Rc<str> {
        self.source(node).into()
    }

    /// Goes down by so many levels, unless that is too deep.
    pub fn descend(&mut self, levels: usize) -> bool {
        sno_budget::checkpoint();
        if self.depth + levels > MAX_DEPTH {
            return false;
        }
        self.depth += levels;
        true
    }

    pub fn ascend(&mut self, levels: usize) {
        self.depth -= levels;
    }

    /// A name that nothing else has.
    pub fn temporary(&mut self, stem: &str, span: Span) -> Expr {
        loop {
            sno_budget::check_now();
            self.temporaries += 1;
            let name = match self.temporaries {
                1 => format!("${stem}"),
                count => format!("${stem}{count}"),
            };
            if !self.text.contains(&name) {
                return ExprKind::Name(name.into()).at(span);
            }
        }
    }
}
