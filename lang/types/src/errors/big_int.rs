//! What to write where a BigInt meets another number.

use sno_syntax::Fix;
use sno_syntax::ast::{self, BinaryOp, ExprKind};

use crate::checker::Checker;
use crate::graph::Node;
use crate::infer::Why;
use crate::scope::{VALUES, Value};
use crate::typed::TypeId;

impl Checker<'_> {
    /// The hint and the fix for an Int that should be a BigInt.
    pub(super) fn int_beside_big(
        &self,
        written: &ast::Expr,
        expected: TypeId,
        found: TypeId,
        why: Why,
    ) -> Option<(String, Fix)> {
        let int = match why {
            _ if self.is_big_int(expected) && self.node(found) == Node::Int => written,
            Why::Operand { op, left, .. }
                if self.node(expected) == Node::Int
                    && self.is_big_int(found)
                    && left.span != written.span
                    && op != BinaryOp::Cons =>
            {
                left
            }
            _ => return None,
        };
        let call = |text: &str| match int.kind {
            ExprKind::Var(_) | ExprKind::Literal(_) if !text.starts_with('-') => {
                format!("{} {text}", self.big_function())
            }
            _ => format!("{} ({text})", self.big_function()),
        };
        let quoted = self.excerpt(int.span);
        let hint = format!(
            "Ints and BigInts never mix. Write `{}` for `{quoted}`.",
            call(&quoted)
        );
        let enclosed = format!("({})", call(self.text(int.span)));
        Some((hint, Fix::new(int.span, enclosed)))
    }

    /// Programs often have a `big` of their own.
    fn big_function(&self) -> &'static str {
        match self.scopes.find(self.scope, VALUES, "big") {
            Some(Value::Def(id))
                if self.program.is_library_def(id) && self.env.get("big").is_none() =>
            {
                "big"
            }
            _ => "Prelude.big",
        }
    }
}
