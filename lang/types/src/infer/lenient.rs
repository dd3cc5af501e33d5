//! A check that leaves the types of some literals open, and so finds all that should be otherwise.

use sno_syntax::{Span, ast};

use crate::checker::Checker;
use crate::graph::{Needs, Node, TOP, Variable};
use crate::infer::Why;
use crate::typed::{Expr, ExprKind, Literal, TypeId};

/// What a lenient check leaves to the rest of the program to decide.
#[derive(Clone)]
pub enum Leniency {
    /// An Int literal may be a Float, unless it is exempt, and `+` may join.
    Numbers { exempt: Vec<Span> },
    /// A literal of one character may be a Char or a String.
    Quotes,
}

#[derive(Clone)]
pub(crate) struct Lenient {
    leniency: Leniency,
    /// What was left open, with its type.
    pub open: Vec<(Span, TypeId)>,
}

impl Lenient {
    pub fn new(leniency: Leniency) -> Lenient {
        Lenient {
            leniency,
            open: Vec::new(),
        }
    }
}

impl<'a> Checker<'a> {
    /// The type of a literal at `span`, which is `usual` in an ordinary check.
    pub fn literal_type(&mut self, span: Span, written: &ast::Literal, usual: TypeId) -> TypeId {
        let Some(lenient) = &self.lenient else {
            return usual;
        };
        match (&lenient.leniency, written) {
            (Leniency::Numbers { .. }, _) if usual == TypeId::INT => self.lenient_int(span),
            (Leniency::Quotes, ast::Literal::Char(_)) => self.leave_open(span, Needs::NONE),
            (Leniency::Quotes, ast::Literal::String(text)) if text.chars().count() == 1 => {
                self.leave_open(span, Needs::NONE)
            }
            _ => usual,
        }
    }

    /// The Int literals that stay Ints, in a check that is lenient about numbers.
    fn exempt_ints(&self) -> Option<&[Span]> {
        match &self.lenient.as_ref()?.leniency {
            Leniency::Numbers { exempt } => Some(exempt),
            Leniency::Quotes => None,
        }
    }

    fn lenient_int(&mut self, span: Span) -> TypeId {
        if self
            .exempt_ints()
            .is_none_or(|exempt| exempt.contains(&span))
        {
            return TypeId::INT;
        }
        self.leave_open(span, Needs::NUM)
    }

    fn leave_open(&mut self, span: Span, needs: Needs) -> TypeId {
        // It is not generic, so the uses of its function decide it.
        let variable = Variable {
            needs,
            ..Variable::default()
        };
        let ty = self.program.graph.add(Node::Variable(variable), TOP);
        if let Some(lenient) = &mut self.lenient {
            lenient.open.push((span, ty));
        }
        ty
    }

    /// A call of `length`, which may give a Float, or of `to_float`, which may take one.
    pub fn lenient_call(
        &mut self,
        span: Span,
        function: &'a ast::Expr,
        args: &'a [ast::Expr],
    ) -> Option<Expr> {
        let ([arg], Some(_)) = (args, self.exempt_ints()) else {
            return None;
        };
        let name = self.text(function.span);
        let ty = match name {
            "length" if self.env.get(name).is_none() => {
                let sequence = self.fresh_with(Needs::SEQ);
                self.check(arg, sequence, Why::Nothing);
                self.lenient_int(span)
            }
            "to_float" => {
                let number = self.lenient_int(function.span.to(arg.span.before()));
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
        self.exempt_ints()?;
        let ty = self.fresh();
        self.lenient.as_mut()?.open.push((span, ty));
        Some(ty)
    }
}
