//! Python's `match`, as a chain of `if`s.

use tree_sitter::Node;

use super::Reader;
use crate::ast::{CompareOp, Expr, ExprKind, LogicOp, Span, Stmt, StmtKind, UnaryOp};
use crate::read::forms::{self, Branch};
use crate::read::tree::{between, child, field, fields, first_part, keyword, parts, span, tokens};
use crate::read::{Read, unsupported};

/// What is matched, by names that keep its value.
enum Subject {
    Value(Expr),
    /// A tuple that is written out, so that its length is known.
    Tuple(Vec<Subject>),
}

/// What a pattern asks of its subject.
#[derive(Default)]
struct Demands {
    tests: Vec<Expr>,
    captures: Vec<Stmt>,
}

impl Reader<'_> {
    pub(super) fn match_statement(&mut self, node: Node) -> Read<Vec<Stmt>> {
        let cases = parts(field(node, "body")?);
        let mut subjects = self.elements(fields(node, "subject"))?;
        let value = match child(node, ",") {
            Some(_) => ExprKind::Tuple(subjects).at(keyword(node)),
            None => subjects.pop().ok_or(span(node))?,
        };
        let has_guard = |case: &Node| case.child_by_field_name("guard").is_some();
        let mut block = Vec::new();
        let subject = match value.kind {
            // Only a guard, or a capture before one, could change the name between the tests.
            ExprKind::Name(_) if !cases.iter().any(has_guard) => Subject::Value(value),
            _ => self.keep(value, span(node), &mut block),
        };
        if !self.cx.descend(cases.len()) {
            return Ok(vec![unsupported::TOO_DEEP.stmt(keyword(node), span(node))]);
        }
        let mut branches: Vec<Branch> = Vec::new();
        let mut from = child(node, ":").ok_or(span(node))?.end_byte();
        for &case in &cases {
            if branches.last().is_some_and(|last| last.test.is_none()) {
                return Err(keyword(case));
            }
            branches.push(self.case(case, &subject, from)?);
            from = case.end_byte();
        }
        self.cx.ascend(cases.len());
        if let Some(first) = branches.first_mut() {
            first.start = span(node).start;
        }
        block.extend(forms::if_chain(branches, span(node).end));
        Ok(block)
    }

    fn keep(&mut self, value: Expr, whole: Span, block: &mut Vec<Stmt>) -> Subject {
        match value.kind {
            ExprKind::Tuple(items) if !items.iter().any(forms::is_spread) => {
                let items = items.into_iter().map(|item| self.keep(item, whole, block));
                Subject::Tuple(items.collect())
            }
            _ => {
                let name = self.cx.temporary("subject", value.span);
                let target = name.clone();
                block.push(StmtKind::Assign { target, value }.at(whole));
                Subject::Value(name)
            }
        }
    }

    fn case(&mut self, case: Node, subject: &Subject, from: usize) -> Read<Branch> {
        let mut patterns = parts(case);
        patterns.retain(|part| part.kind() == "case_pattern");
        let mut demands = Demands::default();
        let mut is_held = match child(case, ",") {
            Some(_) => self.sequence(&patterns, subject, &mut demands)?,
            None => self.pattern(&patterns, subject, &mut demands)?,
        };
        let mut before = Vec::new();
        if let Some(guard) = case.child_by_field_name("guard") {
            // Names are bound between the pattern's tests and the guard, and stay so if it fails.
            is_held &= demands.tests.is_empty() || demands.captures.is_empty();
            before.append(&mut demands.captures);
            demands.tests.push(self.expr(first_part(guard)?)?);
        }
        if !is_held {
            let pattern = span(first_part(case)?);
            demands.tests = vec![unsupported::PATTERN.expr(pattern).at(pattern)];
        }
        let mut body = demands.captures;
        body.extend(self.body(case, Some(from))?);
        Ok(Branch {
            start: span(case).start,
            before,
            test: forms::join(LogicOp::And, demands.tests),
            body,
        })
    }

    /// Adds what a pattern demands, and says whether tests and captures can express it.
    /// A pattern is one node, or two if it has a sign.
    fn pattern(&mut self, nodes: &[Node], subject: &Subject, demands: &mut Demands) -> Read<bool> {
        let Some(&node) = nodes.last() else {
            return Ok(false);
        };
        // Each child may add a link to the chain of tests.
        let levels = 1 + node.named_child_count();
        if !self.cx.descend(levels) {
            return Ok(false);
        }
        let is_held = match (node.kind(), &parts(node)[..]) {
            ("_", _) => true,
            ("case_pattern", _) => self.pattern(&tokens(node), subject, demands)?,
            ("tuple_pattern", inner @ [_]) if child(node, ",").is_none() => {
                self.pattern(inner, subject, demands)?
            }
            ("tuple_pattern" | "list_pattern", items) => self.sequence(items, subject, demands)?,
            ("union_pattern", _) => self.alternatives(node, subject, demands)?,
            ("as_pattern", &[inner, name]) => {
                self.pattern(&[inner], subject, demands)? && self.capture(name, subject, demands)?
            }
            ("dotted_name", &[name]) => self.capture(name, subject, demands)?,
            _ => self.literal(nodes[0], node, subject, demands)?,
        };
        self.cx.ascend(levels);
        Ok(is_held)
    }

    fn sequence(&mut self, items: &[Node], subject: &Subject, demands: &mut Demands) -> Read<bool> {
        let Subject::Tuple(subjects) = subject else {
            return Ok(false);
        };
        let mut is_held = items.len() == subjects.len();
        for (&item, subject) in items.iter().zip(subjects) {
            is_held &= self.pattern(&[item], subject, demands)?;
        }
        Ok(is_held && self.fits(demands.tests.len()))
    }

    fn fits(&mut self, levels: usize) -> bool {
        let fits = self.cx.descend(levels);
        if fits {
            self.cx.ascend(levels);
        }
        fits
    }

    fn alternatives(&mut self, node: Node, subject: &Subject, demands: &mut Demands) -> Read<bool> {
        let mut tests = Vec::new();
        for alternative in tokens(node).split(|token| token.kind() == "|") {
            let mut own = Demands::default();
            if !self.pattern(alternative, subject, &mut own)? || !own.captures.is_empty() {
                return Ok(false);
            }
            let always = ExprKind::Bool(true).at(span(node));
            tests.push(forms::join(LogicOp::And, own.tests).unwrap_or(always));
        }
        demands.tests.extend(forms::join(LogicOp::Or, tests));
        Ok(true)
    }

    fn capture(&mut self, name: Node, subject: &Subject, demands: &mut Demands) -> Read<bool> {
        let Subject::Value(value) = subject else {
            return Ok(false);
        };
        let (target, value) = (self.expr(name)?, value.clone());
        let capture = StmtKind::Assign { target, value };
        demands.captures.push(capture.at(span(name)));
        Ok(true)
    }

    /// `first` is the sign, if there is one.
    fn literal(
        &mut self,
        first: Node,
        node: Node,
        subject: &Subject,
        demands: &mut Demands,
    ) -> Read<bool> {
        let Subject::Value(subject) = subject else {
            return Ok(false);
        };
        let op = match node.kind() {
            "none" | "true" | "false" => CompareOp::Is,
            "integer" | "float" | "string" | "concatenated_string" => CompareOp::Eq,
            _ => return Ok(false),
        };
        let place = between(first, node);
        let mut value = self.expr(node)?;
        if first != node {
            value = ExprKind::Unary(UnaryOp::Minus, Box::new(value)).at(place);
        }
        let test = forms::compare(subject.clone(), op, value);
        demands.tests.push(test.at(place));
        Ok(true)
    }
}
