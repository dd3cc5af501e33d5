//! JavaScript's operators and assignments.

use tree_sitter::Node;

use super::Reader;
use super::expressions::{is_nullish, is_plain};
use crate::ast::{
    Assignment, BinaryOp, CompareOp, Expr, ExprKind, LogicOp, Span, Stmt, StmtKind, UnaryOp,
};
use crate::read::tree::{field, keyword, span};
use crate::read::{Read, forms, unsupported};

impl Reader<'_> {
    pub(super) fn unary(&mut self, node: Node) -> Read<ExprKind> {
        let operand = self.operand(field(node, "argument")?)?;
        let op = match operator(node) {
            "-" => UnaryOp::Minus,
            "+" => UnaryOp::Plus,
            "!" => UnaryOp::Not,
            "~" => UnaryOp::Invert,
            "typeof" => UnaryOp::TypeOf,
            "void" if forms::is_literal(&operand) => return Ok(ExprKind::Undefined),
            "void" => {
                let undefined = ExprKind::Undefined.at(keyword(node));
                return Ok(ExprKind::Sequence(vec![operand, undefined]));
            }
            _ => return Ok(unsupported::DELETE_VALUE.expr(keyword(node))),
        };
        Ok(ExprKind::Unary(op, Box::new(operand)))
    }

    /// The grammar lets any expression be an operand, as in `a + b = c`.
    pub(super) fn operand(&mut self, node: Node) -> Read<Expr> {
        match node.kind() {
            "assignment_expression" | "augmented_assignment_expression" | "arrow_function" => {
                Err(span(node))
            }
            _ => self.expr(node),
        }
    }

    pub(super) fn binary(&mut self, node: Node) -> Read<ExprKind> {
        let (left, right) = (field(node, "left")?, field(node, "right")?);
        let mark = span(field(node, "operator")?);
        let symbol = operator(node);
        let is_and_or = |side: Node| matches!(operator(side), "&&" | "||");
        let needs_parentheses = match symbol {
            "**" => left.kind() == "unary_expression",
            "??" => is_and_or(left) || is_and_or(right),
            _ => false,
        };
        if needs_parentheses {
            return Err(mark);
        }
        let (left, right) = (self.operand(left)?, self.operand(right)?);
        if symbol == "instanceof" {
            if !matches!(&right.kind, ExprKind::Name(name) if &**name == "Array") {
                return Ok(unsupported::INSTANCE_OF.expr(mark));
            }
            let test = ExprKind::Attribute(Box::new(right), "isArray".into()).at(mark);
            return Ok(forms::call(test, vec![left]));
        }
        if let Some(op) = logic_op(symbol) {
            return Ok(forms::logic(op, left, right));
        }
        if let Some(op) = compare_op(symbol) {
            return Ok(forms::compare(left, op, right));
        }
        let op = forms::binary_op(symbol).ok_or(mark)?;
        Ok(ExprKind::Binary(op, Box::new(left), Box::new(right)))
    }

    pub(super) fn assignment(&mut self, node: Node) -> Read<ExprKind> {
        let target = self.target(field(node, "left")?)?;
        let value = self.expr(field(node, "right")?)?;
        let symbol = operator(node).trim_end_matches('=');
        let Some(op) = logic_op(symbol) else {
            return Ok(ExprKind::Assign(Box::new(Assignment {
                target,
                op: forms::binary_op(symbol),
                value,
                gives_old: false,
            })));
        };
        if !is_plain(&target) {
            return Ok(unsupported::LOGICAL_ASSIGNMENT.expr(span(field(node, "operator")?)));
        }
        let assignment = forms::assign(target.clone(), value).at(self.extent(node));
        Ok(forms::logic(op, target, assignment))
    }

    pub(super) fn increment(&mut self, node: Node) -> Read<ExprKind> {
        let (argument, mark) = (field(node, "argument")?, field(node, "operator")?);
        let op = match mark.kind() {
            "++" => BinaryOp::Add,
            _ => BinaryOp::Sub,
        };
        Ok(ExprKind::Assign(Box::new(Assignment {
            target: self.target(argument)?,
            op: Some(op),
            value: ExprKind::Int("1".into()).at(span(mark)),
            gives_old: argument.start_byte() < mark.start_byte(),
        })))
    }
}

/// Adds the statements that do what an expression does, when nothing takes its value.
pub fn push_effects(expr: Expr, whole: Span, block: &mut Vec<Stmt>) {
    let kind = match expr.kind {
        ExprKind::Sequence(items) => {
            for item in items {
                push_effects(item, whole, block);
            }
            return;
        }
        ExprKind::Undefined => return,
        ExprKind::Assign(assignment) => {
            let Assignment {
                target, op, value, ..
            } = *assignment;
            match op {
                Some(op) => StmtKind::Update { target, op, value },
                None => StmtKind::Assign { target, value },
            }
        }
        ExprKind::Logic(op, left, right) if matches!(right.kind, ExprKind::Assign(_)) => {
            let place = left.span;
            let test = match op {
                LogicOp::And => *left,
                LogicOp::Or => ExprKind::Unary(UnaryOp::Not, left).at(place),
                LogicOp::Coalesce => is_nullish(*left),
            };
            let (mut yes, no) = (Vec::new(), Vec::new());
            push_effects(*right, whole, &mut yes);
            StmtKind::If { test, yes, no }
        }
        _ => StmtKind::Expr(expr),
    };
    block.push(kind.at(whole));
}

/// The operator of a node, which is empty if it has none.
pub fn operator(node: Node<'_>) -> &str {
    node.child_by_field_name("operator")
        .map_or("", |token| token.kind())
}

fn logic_op(symbol: &str) -> Option<LogicOp> {
    Some(match symbol {
        "&&" => LogicOp::And,
        "||" => LogicOp::Or,
        "??" => LogicOp::Coalesce,
        _ => return None,
    })
}

fn compare_op(symbol: &str) -> Option<CompareOp> {
    Some(match symbol {
        "===" => CompareOp::Eq,
        "!==" => CompareOp::Ne,
        "==" => CompareOp::LooseEq,
        "!=" => CompareOp::LooseNe,
        "<" => CompareOp::Lt,
        "<=" => CompareOp::Le,
        ">" => CompareOp::Gt,
        ">=" => CompareOp::Ge,
        "in" => CompareOp::In,
        _ => return None,
    })
}
