//! A check in which an Int literal may be a Float and `+` may join, which finds all that should.

use sno_syntax::{Span, ast};

use crate::checker::Checker;
use crate::graph::{Needs, Node, TOP, Variable};
use crate::infer::Why;
use crate::typed::{Expr, ExprKind, Literal, TypeId};

#[derive(Clone, Default)]
pub(crate) struct Lenient {
    /// Literals that stay Ints.
    exempt: Vec<Span>,
    /// Each Int literal and `+`, with its type.
    pub open: Vec<(Span, TypeId)>,
}

impl Lenient {
    pub fn exempting(exempt: Vec<Span>) -> Lenient {
        Lenient {
            exempt,
            ..Lenient::default()
        }
    }
}

impl<'a> Checker<'a> {
    /// The type of a literal at `span`, which is `usual` in an ordinary check.
    pub fn literal_type(&mut self, span: Span, usual: TypeId) -> TypeId {
        let Some(lenient) = self
            .lenient
            .as_mut()
            .filter(|lenient| usual == TypeId::INT && !lenient.exempt.contains(&span))
        else {
            return usual;
        };
        // It is not generic, so the uses of its function decide it.
        let number = Variable {
            needs: Needs::NUM,
            ..Variable::default()
        };
        let ty = self.program.graph.add(Node::Variable(number), TOP);
        lenient.open.push((span, ty));
        ty
    }

    /// A call of `length`, which may give a Float, or of `to_float`, which may take one.
    pub fn lenient_call(
        &mut self,
        span: Span,
        function: &'a ast::Expr,
        args: &'a [ast::Expr],
    ) -> Option<Expr> {
        let ([arg], Some(_)) = (args, &self.lenient) else {
            return None;
        };
        let name = self.text(function.span);
        let ty = match name {
            "length" if self.env.get(name).is_none() => {
                let sequence = self.fresh_with(Needs::SEQ);
                self.check(arg, sequence, Why::Nothing);
                self.literal_type(span, TypeId::INT)
            }
            "to_float" => {
                let number = self.literal_type(function.span.to(arg.span.before()), TypeId::INT);
                self.check(arg, number, Why::Nothing);
                TypeId::FLOAT
            }
            _ => return None,
        };
        // A lenient check is never run, so only the type matters.
        Some(Expr {
            kind: ExprKind::Literal(Literal::Unit),
            ty,
            span,
        })
    }

    /// The type of the operands of the `+` at `span`, if it need not be a number.
    pub fn lenient_sum(&mut self, span: Span) -> Option<TypeId> {
        self.lenient.as_ref()?;
        let ty = self.fresh();
        self.lenient.as_mut()?.open.push((span, ty));
        Some(ty)
    }
}
