//! JavaScript's `switch`, as a chain of `if`s.

use std::mem;

use tree_sitter::Node;

use super::Reader;
use super::expressions::is_plain;
use crate::ast::{CompareOp, Expr, ExprKind, LogicOp, Scope, Span, Stmt, StmtKind, UnaryOp};
use crate::read::forms::{self, Branch};
use crate::read::tree::{field, fields, keyword, parts};
use crate::read::{Read, unsupported};

/// The statements of which a case that falls into them gets a copy.
const MAX_COPIED: usize = 60;

/// Cases that share a body.
#[derive(Default)]
struct Arm {
    /// The keyword of the first.
    keyword: Option<Span>,
    labels: Vec<Expr>,
    is_default: bool,
    body: Vec<Stmt>,
}

impl Reader<'_> {
    pub(super) fn switch(&mut self, node: Node, whole: Span) -> Read<Stmt> {
        let mut subject = self.expr(field(node, "value")?)?;
        let braces = field(node, "body")?;
        let levels = braces.named_child_count();
        if !self.cx.descend(levels) {
            return Ok(unsupported::TOO_DEEP.stmt(keyword(node), whole));
        }
        let outer = self.cx.jumps;
        self.cx.jumps.can_break = true;
        let mut arms = self.arms(braces)?;
        self.cx.jumps = outer;
        self.cx.ascend(levels);
        separate(&mut arms);

        let mut block = Vec::new();
        let has_plain_labels = arms.iter().flat_map(|arm| &arm.labels).all(is_plain);
        let named = match &subject.kind {
            ExprKind::Unary(UnaryOp::TypeOf, operand) => &operand.kind,
            other => other,
        };
        let is_steady = matches!(named, ExprKind::Name(_)) && has_plain_labels;
        if !is_steady && !forms::is_literal(&subject) {
            let target = self.cx.temporary("subject", subject.span);
            let value = Some(mem::replace(&mut subject, target.clone()));
            let scope = Scope::Block;
            block.push(
                StmtKind::Declare {
                    scope,
                    target,
                    value,
                }
                .at(whole),
            );
        }
        arms.sort_by_key(|arm| arm.is_default);
        let branches = arms.into_iter().map(|arm| branch(arm, &subject));
        block.extend(forms::if_chain(branches.collect(), whole.end));
        Ok(StmtKind::Block(block).at(whole))
    }

    fn arms(&mut self, braces: Node) -> Read<Vec<Arm>> {
        let cases = parts(braces);
        let mut defaults = cases.iter().filter(|case| case.kind() == "switch_default");
        if let Some(&second) = defaults.nth(1) {
            return Err(keyword(second));
        }
        let mut arms = Vec::new();
        let mut arm = Arm::default();
        let mut from = braces.start_byte();
        for (index, &case) in cases.iter().enumerate() {
            arm.keyword.get_or_insert(keyword(case));
            match case.child_by_field_name("value") {
                Some(label) => arm.labels.push(self.expr(label)?),
                None => arm.is_default = true,
            }
            let statements = fields(case, "body");
            let is_last = index + 1 == cases.len();
            if statements.is_empty() && !is_last {
                continue;
            }
            arm.body = self.statements(&statements, from)?;
            if is_last {
                self.cx
                    .comments
                    .take(from..braces.end_byte(), &mut arm.body);
            }
            from = self.extent(case).end as usize;
            arms.push(mem::take(&mut arm));
        }
        Ok(arms)
    }
}

/// Removes the `break`s that end arms, and gives one that falls into the next a copy of that.
fn separate(arms: &mut [Arm]) {
    let mut next: Option<(Span, Vec<Stmt>)> = None;
    let count = arms.len();
    for (index, arm) in arms.iter_mut().enumerate().rev() {
        let place = arm.keyword.unwrap_or_default();
        let falls = !always_leaves(&arm.body);
        if falls && let Some((place, body)) = next.take() {
            if size(&body) > MAX_COPIED {
                arm.body.push(unsupported::FALL_THROUGH.stmt(place, place));
            } else {
                arm.body.push(StmtKind::Block(body).at(place));
            }
        }
        let whole = arm.body.clone();
        remove_breaks(&mut arm.body, true);
        // A default is tried last, where its labels can only be left out if nothing is tried after them.
        let needs_labels = arm.is_default && !arm.labels.is_empty();
        if needs_labels && (index + 1 < count || !arm.labels.iter().all(is_plain)) {
            arm.body
                .insert(0, unsupported::FALL_THROUGH.stmt(place, place));
        }
        next = last_code(&arm.body).map(|_| (place, whole));
    }
}

/// A lambda counts as too much, since a switch in it may have copies of its own.
fn size(block: &[Stmt]) -> usize {
    let mut count = 0;
    crate::visit::each_stmt(block, &mut |_| count += 1);
    crate::visit::each_expr(block, &mut |expr| {
        if let ExprKind::Lambda(_) = expr.kind {
            count += MAX_COPIED;
        }
    });
    count
}

fn last_code(block: &[Stmt]) -> Option<usize> {
    block
        .iter()
        .rposition(|stmt| !matches!(stmt.kind, StmtKind::Comment(_)))
}

fn always_leaves(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| match &stmt.kind {
        StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) | StmtKind::Raise(_) => true,
        StmtKind::Block(inner) => always_leaves(inner),
        StmtKind::If { yes, no, .. } => always_leaves(yes) && always_leaves(no),
        _ => false,
    })
}

/// `ends_arm` says that nothing of the arm follows the block.
fn remove_breaks(block: &mut Vec<Stmt>, ends_arm: bool) {
    sno_budget::checkpoint();
    let mut last = if ends_arm { last_code(block) } else { None };
    while let Some(index) = last
        && matches!(block[index].kind, StmtKind::Break)
    {
        block.remove(index);
        last = last_code(&block[..index]);
    }
    for (index, stmt) in block.iter_mut().enumerate() {
        let is_last = last == Some(index);
        match &mut stmt.kind {
            StmtKind::Break => *stmt = unsupported::EARLY_BREAK.stmt(stmt.span, stmt.span),
            StmtKind::Block(inner) => remove_breaks(inner, is_last),
            StmtKind::If { yes, no, .. } => {
                remove_breaks(yes, is_last);
                remove_breaks(no, is_last);
            }
            _ => {}
        }
    }
}

fn branch(mut arm: Arm, subject: &Expr) -> Branch {
    if arm.is_default {
        arm.labels.clear();
    }
    let tests = arm.labels.into_iter().map(|label| {
        let place = label.span;
        match (&subject.kind, &label.kind) {
            (ExprKind::Bool(true), ExprKind::Compare(..)) => label,
            _ => forms::compare(subject.clone(), CompareOp::Eq, label).at(place),
        }
    });
    Branch {
        start: arm.keyword.unwrap_or_default().start,
        before: Vec::new(),
        test: forms::join(LogicOp::Or, tests.collect()),
        body: arm.body,
    }
}
