//! Python's expressions, and the targets of its assignments.

use tree_sitter::Node;

use super::Reader;
use crate::ast::{BinaryOp, Clause, Collection, Comprehension, Expr, ExprKind, Span};
use crate::read::tree::{
    between, child, field, fields, first_part, keyword, parts, span, span_of, tokens,
};
use crate::read::{Read, forms, unsupported};

impl Reader<'_> {
    pub(super) fn expr(&mut self, node: Node) -> Read<Expr> {
        if !self.cx.descend(1) {
            return Ok(unsupported::TOO_DEEP.expr(keyword(node)).at(span(node)));
        }
        let expr = match self.wrapped(node)? {
            Some(inner) => self.expr(inner)?,
            None => self.expr_kind(node)?.at(self.span_after_star(node)),
        };
        self.cx.ascend(1);
        Ok(expr)
    }

    /// What a node holds, if it adds nothing to it.
    fn wrapped<'t>(&self, node: Node<'t>) -> Read<Option<Node<'t>>> {
        let is_wrapper = match node.kind() {
            "parenthesized_expression" | "type" => true,
            "tuple" | "tuple_pattern" => {
                node.named_child_count() == 1 && child(node, ",").is_none()
            }
            "list_splat" | "list_splat_pattern" | "splat_type" | "unary_operator" => {
                self.star == Some(node.start_byte())
            }
            _ => false,
        };
        if !is_wrapper {
            return Ok(None);
        }
        first_part(node).map(Some)
    }

    /// An expression that may be spread. The grammar may give the star to just its first operand.
    pub(super) fn element(&mut self, node: Node) -> Read<Expr> {
        if !self.cx.source(node).starts_with('*') {
            return self.expr(node);
        }
        let outer = self.star.replace(node.start_byte());
        let value = self.expr(node)?;
        self.star = outer;
        Ok(ExprKind::Spread(Box::new(value)).at(span(node)))
    }

    pub(super) fn span_after_star(&self, node: Node) -> Span {
        if self.star != Some(node.start_byte()) {
            return span(node);
        }
        let rest = self.cx.source(node).trim_start_matches('*').trim_start();
        span_of(node.end_byte() - rest.len()..node.end_byte())
    }

    pub(super) fn elements(&mut self, nodes: Vec<Node>) -> Read<Vec<Expr>> {
        nodes.into_iter().map(|node| self.element(node)).collect()
    }

    pub(super) fn target(&mut self, node: Node) -> Read<Expr> {
        let target = self.expr(node)?;
        check_target(&target)?;
        Ok(target)
    }

    fn expr_kind(&mut self, node: Node) -> Read<ExprKind> {
        Ok(match node.kind() {
            "identifier" => match self.cx.source(node) {
                "async" | "await" => return Err(span(node)),
                name => ExprKind::Name(name.into()),
            },
            "none" => ExprKind::None,
            "true" => ExprKind::Bool(true),
            "false" => ExprKind::Bool(false),
            "integer" | "float" => self.number(node)?,
            "string" | "concatenated_string" => self.string(node)?,
            "ellipsis" if self.in_annotation => ExprKind::Name("...".into()),
            "ellipsis" => unsupported::ELLIPSIS.expr(span(node)),
            "await" => unsupported::ASYNC.expr(keyword(node)),
            "list" | "list_pattern" => ExprKind::List(self.elements(parts(node))?),
            "set" => ExprKind::Set(self.elements(parts(node))?),
            "tuple" | "tuple_pattern" | "expression_list" | "pattern_list" => {
                ExprKind::Tuple(self.elements(parts(node))?)
            }
            "dictionary" => self.dictionary(node)?,
            "pair" => ExprKind::Tuple(self.elements(parts(node))?),
            "list_comprehension" => self.comprehension(node, Collection::List)?,
            "set_comprehension" => self.comprehension(node, Collection::Set)?,
            "dictionary_comprehension" => self.comprehension(node, Collection::Dict)?,
            "generator_expression" => self.comprehension(node, Collection::Generator)?,
            "unary_operator" | "not_operator" => self.unary(node)?,
            "binary_operator" | "boolean_operator" => self.binary(node)?,
            "comparison_operator" => self.comparison(node)?,
            "conditional_expression" => self.conditional(node)?,
            "named_expression" => {
                let target = self.expr(field(node, "name")?)?;
                forms::assign(target, self.expr(field(node, "value")?)?)
            }
            "attribute" | "member_type" => {
                let [object, name] = parts(node)[..] else {
                    return Err(span(node));
                };
                ExprKind::Attribute(Box::new(self.expr(object)?), self.cx.name(name))
            }
            "union_type" => {
                let [left, right] = parts(node)[..] else {
                    return Err(span(node));
                };
                let (left, right) = (self.expr(left)?, self.expr(right)?);
                ExprKind::Binary(BinaryOp::BitOr, Box::new(left), Box::new(right))
            }
            "generic_type" => {
                let arguments = child(node, "type_parameter").ok_or(span(node))?;
                self.subscript(first_part(node)?, arguments, parts(arguments))?
            }
            "subscript" => {
                self.subscript(field(node, "value")?, node, fields(node, "subscript"))?
            }
            "slice" | "constrained_type" => unsupported::SLICE_IN_TUPLE.expr(span(node)),
            "call" => self.call(node)?,
            "lambda" => self.lambda(node)?,
            "yield" => self.yielded(node)?,
            _ => return Err(span(node)),
        })
    }

    fn dictionary(&mut self, node: Node) -> Read<ExprKind> {
        let mut entries = Vec::new();
        for entry in parts(node) {
            entries.push(match parts(entry)[..] {
                [key, value] => (Some(self.expr(key)?), self.expr(value)?),
                _ => (None, self.expr(first_part(entry)?)?),
            });
        }
        Ok(ExprKind::Dict(entries))
    }

    fn comprehension(&mut self, node: Node, kind: Collection) -> Read<ExprKind> {
        let element = self.expr(field(node, "body")?)?;
        let written = parts(node);
        // Each clause is a loop or a branch inside the one before.
        if !self.cx.descend(written.len()) {
            return Ok(unsupported::TOO_DEEP.expr(keyword(node)));
        }
        let mut clauses = Vec::new();
        for &clause in &written[1..] {
            if clause.kind() == "if_clause" {
                clauses.push(Clause::If(self.expr(first_part(clause)?)?));
                continue;
            }
            if let Some(comma) = child(clause, ",") {
                return Err(span(comma));
            }
            let target = self.target(field(clause, "left")?)?;
            let iterable = match child(clause, "async") {
                Some(word) => unsupported::ASYNC.expr(span(word)).at(span(clause)),
                None => self.expr(field(clause, "right")?)?,
            };
            clauses.push(Clause::For { target, iterable });
        }
        self.cx.ascend(written.len());
        Ok(ExprKind::Comprehension(Box::new(Comprehension {
            kind,
            element,
            clauses,
        })))
    }

    /// `brackets` is the node that holds the indices and their commas.
    fn subscript(&mut self, object: Node, brackets: Node, indices: Vec<Node>) -> Read<ExprKind> {
        let object = Box::new(self.expr(object)?);
        let (Some(&first), Some(&last)) = (indices.first(), indices.last()) else {
            return Err(span(brackets));
        };
        if child(brackets, ",").is_some() || self.cx.source(first).starts_with('*') {
            let index = ExprKind::Tuple(self.elements(indices)?).at(between(first, last));
            return Ok(ExprKind::Index(object, Box::new(index)));
        }
        if first.kind() != "slice" {
            return Ok(ExprKind::Index(object, Box::new(self.expr(first)?)));
        }
        let mut bounds = [None, None, None];
        let mut colons = 0;
        for token in tokens(first) {
            if token.kind() == ":" {
                colons += 1;
            } else {
                bounds[colons] = Some(self.expr(token)?);
            }
        }
        Ok(ExprKind::Slice(object, Box::new(bounds)))
    }

    fn yielded(&mut self, node: Node) -> Read<ExprKind> {
        if !self.cx.jumps.can_return {
            return Err(keyword(node));
        }
        let mut value = match parts(node).first() {
            Some(&value) => self.expr(value)?,
            None => ExprKind::None.at(span(node)),
        };
        if child(node, "from").is_some() {
            let place = value.span;
            value = ExprKind::Spread(Box::new(value)).at(place);
        }
        Ok(ExprKind::Yield(Box::new(value)))
    }
}

fn check_target(target: &Expr) -> Read<()> {
    match &target.kind {
        ExprKind::Name(_)
        | ExprKind::Attribute(..)
        | ExprKind::Index(..)
        | ExprKind::Slice(..)
        | ExprKind::Unsupported(_) => Ok(()),
        ExprKind::Spread(inner) => check_target(inner),
        ExprKind::List(items) | ExprKind::Tuple(items) => {
            if let Some(second) = items.iter().filter(|item| forms::is_spread(item)).nth(1) {
                return Err(second.span);
            }
            items.iter().try_for_each(check_target)
        }
        _ => Err(target.span),
    }
}
