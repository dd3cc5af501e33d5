//! A plain class, which is read as a function of its listed fields with the decorator `class`.

use tree_sitter::Node;

use super::Reader;
use crate::ast::{ExprKind, Function, Param, Stmt, StmtKind};
use crate::read::Read;
use crate::read::tree::{field, first_part, parts, span};
use crate::read::unsupported::{self, Construct};

impl Reader<'_> {
    /// Any other class gives the part that is in the way.
    pub(super) fn class(&mut self, whole: Node, node: Node) -> Read<Result<Stmt, Construct>> {
        let bases = node.child_by_field_name("superclasses");
        let decorators = parts(whole)
            .into_iter()
            .filter(|it| it.kind() == "decorator");
        let mut lists_fields = false;
        for part in bases
            .map(parts)
            .unwrap_or_default()
            .into_iter()
            .chain(decorators)
        {
            match self.cx.source(part).trim().rsplit(['.', '@']).next() {
                Some("object") => {}
                Some("NamedTuple" | "dataclass" | "dataclass(frozen=True)") => lists_fields = true,
                _ if part.kind() == "decorator" => return Ok(Err(unsupported::DECORATED_CLASS)),
                _ => return Ok(Err(unsupported::SUBCLASS)),
            }
        }
        if whole.parent().is_none_or(|it| it.kind() != "module") {
            return Ok(Err(unsupported::INNER_CLASS));
        }
        let (mut params, mut body) = (Vec::new(), Vec::new());
        for member in parts(field(node, "body")?) {
            let inner = match member.kind() {
                "function_definition" | "decorated_definition" => {
                    body.push(self.definition(member)?);
                    continue;
                }
                "pass_statement" => continue,
                "expression_statement" => first_part(member)?,
                _ => return Ok(Err(unsupported::CLASS_MEMBER)),
            };
            let default = inner.child_by_field_name("right");
            match inner.kind() {
                "string" | "ellipsis" => {}
                "assignment" if !lists_fields && default.is_none() => {}
                "assignment" if lists_fields && inner.child_by_field_name("type").is_some() => {
                    params.push(Param {
                        target: self.target(field(inner, "left")?)?,
                        default: default.map(|value| self.expr(value)).transpose()?,
                        annotation: None,
                    })
                }
                _ => return Ok(Err(unsupported::CLASS_MEMBER)),
            }
        }
        let name = field(node, "name")?;
        let class = Function {
            name: Some(self.cx.name(name)),
            span: span(name),
            params,
            body,
            decorators: vec![ExprKind::Global("class".into()).at(span(name))],
        };
        Ok(Ok(StmtKind::Function(Box::new(class)).at(span(whole))))
    }
}
