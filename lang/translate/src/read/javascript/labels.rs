//! A jump to a label. From an inner loop it sets a flag, which each loop on the way then tests.

use std::rc::Rc;

use tree_sitter::Node;

use super::Reader;
use crate::ast::{Expr, ExprKind, Scope, Span, Stmt, StmtKind};
use crate::read::tree::{field, keyword, parts};
use crate::read::{Read, unsupported};

/// One that has been read, and whose label is still being read.
pub(super) struct Jump {
    label: Rc<str>,
    is_break: bool,
    place: Span,
}

impl Reader<'_> {
    /// It stands as a refusal until its loop replaces it.
    pub(super) fn labelled_jump(&mut self, node: Node, whole: Span) -> Read<Stmt> {
        self.labelled.push(Jump {
            label: self.cx.name(field(node, "label")?),
            is_break: node.kind() == "break_statement",
            place: whole,
        });
        Ok(unsupported::LABEL.stmt(whole, whole))
    }

    pub(super) fn labelled_statement(&mut self, node: Node, whole: Span) -> Read<Vec<Stmt>> {
        let label = self.cx.name(field(node, "label")?);
        let inner = parts(node).pop().ok_or(whole)?;
        let refused = Ok(vec![unsupported::LABEL.stmt(keyword(node), whole)]);
        if ![
            "for_statement",
            "for_in_statement",
            "while_statement",
            "do_statement",
        ]
        .contains(&inner.kind())
        {
            return refused;
        }
        let mut block = self.statement(inner, whole)?;
        let Some(body) = loop_body(&mut block) else {
            return refused;
        };
        for (is_break, kind) in [(true, StmtKind::Break), (false, StmtKind::Continue)] {
            let is_own = |jump: &mut Jump| jump.label == label && jump.is_break == is_break;
            let places: Vec<Span> = self
                .labelled
                .extract_if(.., is_own)
                .map(|it| it.place)
                .collect();
            let flag = self
                .cx
                .temporary(if is_break { "done" } else { "skipped" }, whole);
            if lower(body, &places, &flag, Some(&kind)) {
                let value = Some(ExprKind::Bool(false).at(whole));
                let declaration = StmtKind::Declare {
                    scope: Scope::Block,
                    target: flag,
                    value,
                };
                body.insert(0, declaration.at(whole));
            }
        }
        Ok(block)
    }
}

fn loop_body(block: &mut [Stmt]) -> Option<&mut Vec<Stmt>> {
    match &mut block.last_mut()?.kind {
        StmtKind::Block(inner) => loop_body(inner),
        StmtKind::While { body, .. } | StmtKind::For { body, .. } => Some(body),
        _ => None,
    }
}

/// `own` is the jump itself, unless the block is in an inner loop. Gives whether the flag is used.
fn lower(block: &mut [Stmt], places: &[Span], flag: &Expr, own: Option<&StmtKind>) -> bool {
    let mut is_used = false;
    for stmt in block {
        let span = stmt.span;
        let leave = own.cloned().unwrap_or(StmtKind::Break).at(span);
        if matches!(stmt.kind, StmtKind::Unsupported(_)) && places.contains(&span) {
            let value = ExprKind::Bool(true).at(span);
            let raise = StmtKind::Assign {
                target: flag.clone(),
                value,
            }
            .at(span);
            is_used |= own.is_none();
            stmt.kind = match own {
                Some(_) => leave.kind,
                None => StmtKind::Block(vec![raise, leave]),
            };
        } else if let StmtKind::While { body, .. } | StmtKind::For { body, .. } = &mut stmt.kind {
            if lower(body, places, flag, None) {
                let test = StmtKind::If {
                    test: flag.clone(),
                    yes: vec![leave],
                    no: Vec::new(),
                };
                let inner = std::mem::replace(&mut stmt.kind, StmtKind::Break).at(span);
                stmt.kind = StmtKind::Block(vec![inner, test.at(span)]);
                is_used = true;
            }
        } else {
            for inner in stmt.blocks_mut() {
                is_used |= lower(inner, places, flag, own);
            }
        }
    }
    is_used
}
