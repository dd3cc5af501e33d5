//! Infers the types of definitions and expressions, and builds the typed tree as it goes.
//!
//! What the context expects is passed down wherever it helps, so an error lands on the smallest
//! expression that is wrong.

mod alternatives;
mod annotation;
mod block;
mod build;
mod call;
mod contract;
mod definitions;
mod doubt;
mod expr;
mod format;
mod function;
mod lenient;
mod name;
mod operator;
mod pattern;
mod record;
mod swapped;
mod tasks;

use sno_syntax::{Span, ast};

use crate::checker::Checker;
use crate::occurrence::Binder;
use crate::typed::{Expr, LocalId, TypeId};
pub(crate) use build::{apply, block, node, unit};
pub(crate) use doubt::Doubt;
pub use lenient::Leniency;
pub(crate) use lenient::Lenient;

#[derive(Clone, Copy)]
pub(crate) struct Local {
    pub id: LocalId,
    pub ty: TypeId,
    /// For a generic binding: the level above which its variables are generic.
    pub generic_above: Option<u32>,
}

/// Why an expression must have a type. An error's hint and fixes depend on it.
#[derive(Clone, Copy)]
pub(crate) enum Why<'a> {
    Nothing,
    Argument {
        function: &'a ast::Expr,
        args: &'a [ast::Expr],
        position: usize,
    },
    /// The left side of `|>`.
    Piped {
        function: &'a ast::Expr,
    },
    Operand {
        op: ast::BinaryOp,
        op_span: Span,
        left: &'a ast::Expr,
    },
    Negated,
    Annotation,
    Format {
        span: Span,
    },
    Condition,
    Clause,
    Test,
    /// An earlier branch or equation has the type.
    Branch {
        first: &'a ast::Expr,
    },
    Element {
        items: &'a [ast::Expr],
    },
    RangeBound,
    Generator,
    Field {
        label: &'a ast::Ident,
    },
    Signature {
        name: &'a str,
    },
    /// A value of this name has been defined above.
    Redefined {
        name: &'a str,
    },
    /// The value of a block with `<-`.
    AfterBind,
    Awaited,
    Spawned,
}

impl<'a> Checker<'a> {
    /// Requires an inferred expression to have a type, and says whether it does.
    pub fn expect(
        &mut self,
        written: &'a ast::Expr,
        found: TypeId,
        expected: TypeId,
        why: Why<'a>,
    ) -> bool {
        self.place = written.span;
        let solved = self.try_unify(expected, found);
        if let Err(clash) = solved {
            self.report_mismatch(clash, written, expected, found, why);
        }
        solved.is_ok()
    }

    pub fn new_local(&mut self) -> LocalId {
        self.locals += 1;
        LocalId(self.locals - 1)
    }

    pub fn bind_local(&mut self, name: &'a ast::Ident, ty: TypeId) -> LocalId {
        let id = self.new_local();
        self.bind_as(name, id, ty, None);
        id
    }

    fn bind_as(
        &mut self,
        name: &'a ast::Ident,
        id: LocalId,
        ty: TypeId,
        generic_above: Option<u32>,
    ) {
        let local = Local {
            id,
            ty,
            generic_above,
        };
        self.env.bind(&name.name, name.span, local);
        self.note_occurrence(name.span, ty, Binder::Local(name.span.start, name.span.end));
    }

    /// Checks expressions whose errors have made their types irrelevant.
    fn infer_all(&mut self, exprs: &'a [ast::Expr], whole: Span) -> Expr {
        for expr in exprs {
            self.check(expr, TypeId::UNKNOWN, Why::Nothing);
        }
        build::unknown(whole)
    }
}
