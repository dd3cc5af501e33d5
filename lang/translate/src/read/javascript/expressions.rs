//! JavaScript's values, patterns, and chains of calls and members.

use tree_sitter::Node;

use super::Reader;
use crate::ast::{CompareOp, Expr, ExprKind, LogicOp, Stmt, StmtKind, UnaryOp};
use crate::read::tree::{child, field, first_part, keyword, parts, span, tokens};
use crate::read::{Read, forms, unsupported};

impl Reader<'_> {
    pub(super) fn expr(&mut self, node: Node) -> Read<Expr> {
        let place = self.extent(node);
        if !self.cx.descend(1) {
            return Ok(unsupported::TOO_DEEP.expr(keyword(node)).at(place));
        }
        let expr = match node.kind() {
            "parenthesized_expression" | "computed_property_name" => {
                self.expr(first_part(node)?)?
            }
            _ => self.expr_kind(node)?.at(place),
        };
        self.cx.ascend(1);
        Ok(expr)
    }

    pub(super) fn exprs(&mut self, nodes: Vec<Node>) -> Read<Vec<Expr>> {
        nodes.into_iter().map(|node| self.expr(node)).collect()
    }

    pub(super) fn target(&mut self, node: Node) -> Read<Expr> {
        let target = self.expr(node)?;
        match target.kind {
            ExprKind::Name(_)
            | ExprKind::Attribute(..)
            | ExprKind::Index(..)
            | ExprKind::Unsupported(_) => Ok(target),
            _ if node.kind().ends_with("_pattern") => Ok(target),
            _ => Err(target.span),
        }
    }

    /// A pattern, and the statements that then give its names their defaults.
    pub(super) fn target_with_defaults(&mut self, node: Node) -> Read<(Expr, Vec<Stmt>)> {
        let outer = self.defaults.replace(Vec::new());
        let target = self.target(node);
        let defaults = std::mem::replace(&mut self.defaults, outer);
        Ok((target?, defaults.unwrap_or_default()))
    }

    fn pattern_default(&mut self, node: Node) -> Read<ExprKind> {
        let equals = span(child(node, "=").ok_or(span(node))?);
        let target = self.expr(field(node, "left")?)?;
        let (Some(mut defaults), ExprKind::Name(_)) = (self.defaults.take(), &target.kind) else {
            return Ok(unsupported::PATTERN_DEFAULT.expr(equals));
        };
        let value = self.expr(field(node, "right")?)?;
        let undefined = ExprKind::Undefined.at(equals);
        let test = forms::compare(target.clone(), CompareOp::Eq, undefined).at(span(node));
        let name = target.kind.clone();
        let yes = vec![StmtKind::Assign { target, value }.at(span(node))];
        defaults.push(
            StmtKind::If {
                test,
                yes,
                no: Vec::new(),
            }
            .at(span(node)),
        );
        self.defaults = Some(defaults);
        Ok(name)
    }

    fn expr_kind(&mut self, node: Node) -> Read<ExprKind> {
        Ok(match node.kind() {
            "identifier"
            | "shorthand_property_identifier"
            | "shorthand_property_identifier_pattern" => match self.cx.source(node) {
                "undefined" => ExprKind::Undefined,
                "arguments" => unsupported::ARGUMENTS.expr(span(node)),
                name if name.contains('\\') => unsupported::ESCAPED_NAME.expr(span(node)),
                name => ExprKind::Name(name.into()),
            },
            "undefined" => ExprKind::Undefined,
            "null" => ExprKind::None,
            "true" => ExprKind::Bool(true),
            "false" => ExprKind::Bool(false),
            "number" => self.number(node)?,
            "string" | "template_string" => self.string(node)?,
            "property_identifier" => ExprKind::Text(self.cx.source(node).into()),
            "regex" => {
                let flags = node.child_by_field_name("flags");
                ExprKind::Regex {
                    pattern: self.cx.source(field(node, "pattern")?).into(),
                    flags: flags.map_or("", |flags| self.cx.source(flags)).into(),
                }
            }
            "array" | "array_pattern" => self.array(node)?,
            "object" | "object_pattern" => self.object(node)?,
            "spread_element" | "rest_pattern" => {
                ExprKind::Spread(Box::new(self.expr(first_part(node)?)?))
            }
            "sequence_expression" => ExprKind::Sequence(self.exprs(parts(node))?),
            "ternary_expression" => {
                let [test, yes, no] = parts(node)[..] else {
                    return Err(span(node));
                };
                ExprKind::Conditional(Box::new([
                    self.expr(test)?,
                    self.expr(yes)?,
                    self.expr(no)?,
                ]))
            }
            "unary_expression" => self.unary(node)?,
            "binary_expression" => self.binary(node)?,
            "assignment_expression" | "augmented_assignment_expression" => self.assignment(node)?,
            "update_expression" => self.increment(node)?,
            "member_expression" | "subscript_expression" | "call_expression" => self.chain(node)?,
            "new_expression" => self.construction(node)?,
            "arrow_function"
            | "function_expression"
            | "method_definition"
            | "generator_function" => self.lambda(node, None)?,
            "assignment_pattern" | "object_assignment_pattern" => self.pattern_default(node)?,
            "this" => unsupported::THIS.expr(span(node)),
            "class" | "super" | "meta_property" => unsupported::CLASS.expr(keyword(node)),
            "await_expression" => unsupported::ASYNC.expr(keyword(node)),
            "yield_expression" => unsupported::GENERATOR.expr(keyword(node)),
            "import" => unsupported::MODULE_FORM.expr(span(node)),
            "jsx_element" | "jsx_self_closing_element" => unsupported::JSX.expr(keyword(node)),
            _ => return Err(span(node)),
        })
    }

    fn array(&mut self, node: Node) -> Read<ExprKind> {
        let mut items = Vec::new();
        for slot in slots(node) {
            items.push(match slot {
                Ok(item) => self.expr(item)?,
                Err(comma) if node.kind() == "array" => {
                    return Ok(unsupported::ARRAY_HOLE.expr(comma));
                }
                Err(comma) => ExprKind::Name("_".into()).at(comma),
            });
        }
        Ok(ExprKind::List(items))
    }

    fn object(&mut self, node: Node) -> Read<ExprKind> {
        let mut entries = Vec::new();
        for slot in slots(node) {
            let entry = slot?;
            let (key, value) = match entry.kind() {
                "pair" | "pair_pattern" => (
                    Some(self.expr(field(entry, "key")?)?),
                    field(entry, "value")?,
                ),
                "method_definition" => (Some(self.expr(field(entry, "name")?)?), entry),
                "spread_element" | "rest_pattern" => (None, first_part(entry)?),
                _ => {
                    let name = entry.child_by_field_name("left").unwrap_or(entry);
                    let key = ExprKind::Text(self.cx.source(name).into());
                    (Some(key.at(span(name))), entry)
                }
            };
            entries.push((key, self.expr(value)?));
        }
        Ok(ExprKind::Dict(entries))
    }

    fn arguments(&mut self, node: Node) -> Read<Vec<Expr>> {
        slots(node)
            .into_iter()
            .map(|slot| self.expr(slot?))
            .collect()
    }

    fn construction(&mut self, node: Node) -> Read<ExprKind> {
        let constructor = field(node, "constructor")?;
        // Without `new`, these give a primitive.
        if matches!(self.cx.source(constructor), "String" | "Number" | "Boolean") {
            return Ok(unsupported::WRAPPER.expr(keyword(node)));
        }
        let callee = self.expr(constructor)?;
        let args = match node.child_by_field_name("arguments") {
            Some(arguments) => self.arguments(arguments)?,
            None => Vec::new(),
        };
        Ok(forms::call(callee, args))
    }

    /// A `?.` cuts short the whole of its chain, so `a?.b.c` is `a == null ? undefined : a.b.c`.
    fn chain(&mut self, node: Node) -> Read<ExprKind> {
        let mut links = Vec::new();
        let mut head = node;
        while let Some(inner) = chained_to(head) {
            sno_budget::checkpoint();
            links.push(head);
            head = inner;
        }
        if !self.cx.descend(links.len()) {
            return Ok(unsupported::TOO_DEEP.expr(keyword(node)));
        }
        let mut value = self.operand(head)?;
        let mut missing = Vec::new();
        for &link in links.iter().rev() {
            if link.child_by_field_name("optional_chain").is_some() {
                if is_plain(&value) || is_search(&value) {
                    missing.push(is_nullish(value.clone()));
                } else if !matches!(value.kind, ExprKind::Unsupported(_)) {
                    let (name, place) = (self.cx.temporary("found", value.span), value.span);
                    missing.push(is_nullish(forms::assign(name.clone(), value).at(place)));
                    value = name;
                }
            }
            value = self.link(value, link)?.at(span(link));
        }
        self.cx.ascend(links.len());
        let Some(test) = forms::join(LogicOp::Or, missing) else {
            return Ok(value.kind);
        };
        let undefined = ExprKind::Undefined.at(span(node));
        Ok(ExprKind::Conditional(Box::new([test, undefined, value])))
    }

    fn link(&mut self, object: Expr, link: Node) -> Read<ExprKind> {
        if let Some(name) = link.child_by_field_name("property") {
            return Ok(ExprKind::Attribute(Box::new(object), self.cx.name(name)));
        }
        if let Some(index) = link.child_by_field_name("index") {
            return Ok(ExprKind::Index(
                Box::new(object),
                Box::new(self.expr(index)?),
            ));
        }
        let arguments = field(link, "arguments")?;
        if arguments.kind() == "template_string" {
            return Ok(unsupported::TAGGED_TEMPLATE.expr(object.span));
        }
        Ok(forms::call(object, self.arguments(arguments)?))
    }
}

fn chained_to(node: Node) -> Option<Node> {
    match node.kind() {
        "member_expression" | "subscript_expression" => node.child_by_field_name("object"),
        "call_expression" => node.child_by_field_name("function"),
        _ => None,
    }
}

/// What stands between the commas of a node. Where nothing does, the comma is the error.
fn slots(node: Node) -> Vec<Read<Node>> {
    let mut slots = Vec::new();
    let mut is_filled = false;
    for token in tokens(node) {
        if token.is_named() {
            slots.push(Ok(token));
        } else if token.kind() == "," && !is_filled {
            slots.push(Err(span(token)));
        }
        is_filled = token.is_named();
    }
    slots
}

/// Whether evaluating an expression once more, or not at all, changes nothing.
pub fn is_plain(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Name(_) => true,
        ExprKind::Attribute(inner, _) | ExprKind::Unary(UnaryOp::Minus, inner) => is_plain(inner),
        ExprKind::Index(left, right) | ExprKind::Binary(_, left, right) => {
            is_plain(left) && is_plain(right)
        }
        _ => forms::is_literal(expr),
    }
}

pub fn is_nullish(value: Expr) -> Expr {
    let place = value.span;
    forms::compare(value, CompareOp::LooseEq, ExprKind::None.at(place)).at(place)
}

/// Whether it is `text.match(/a/)`, which gives the same when it is done again.
fn is_search(expr: &Expr) -> bool {
    let ExprKind::Call(call) = &expr.kind else {
        return false;
    };
    let is_pattern = |arg: &Expr| is_plain(arg) || matches!(arg.kind, ExprKind::Regex { .. });
    matches!(&call.callee.kind, ExprKind::Attribute(text, name) if &**name == "match" && is_plain(text))
        && call.args.iter().all(is_pattern)
}
