//! What running some code can be seen to do, which settles whether it may run at another time.

use super::{intrinsic, local, tree};
use crate::context::Context;
use sno_std::table::{Intrinsic, LibraryFn};
use sno_types::{
    BinaryOp, DefId, Expr, ExprKind, Function, Literal, LocalId, Pattern, Program, Statement,
    TypeId, TypeView,
};

/// How many expressions one question may look at. This is also what refuses a recursion.
const MAX_VISITS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effects {
    /// It is sure to end, with no effect and no failure. Nothing can tell when it ran.
    None,
    /// The same, except that its arithmetic may overflow.
    Overflow,
    /// It may print, fail in any way, or never end.
    Any,
}

impl Context<'_> {
    /// Whether the program has no `impl` of `Eq` or `Ord`, which could do anything.
    pub fn compares_plainly(&self) -> bool {
        let program = self.program;
        let comparisons = [self.structural.eq, self.structural.ord];
        let mut methods = comparisons
            .into_iter()
            .flat_map(|of| program.impls(of))
            .flat_map(|written| &written.methods);
        methods.all(|method| program.is_library_def(*method))
    }

    /// The effects of evaluating `expr`, and of giving its value so many arguments.
    pub fn effects(&self, expr: &Expr, arguments: usize) -> Effects {
        let program = self.program;
        let mut inspection = Inspection {
            program,
            precedes: self.library_def(LibraryFn::Precedes),
            compares_plainly: self.compares_plainly(),
            variables_are_scalar: false,
            may_overflow: false,
            visits: 0,
        };
        match (inspection.call(expr, arguments), inspection.may_overflow) {
            (true, false) => Effects::None,
            (true, true) => Effects::Overflow,
            (false, _) => Effects::Any,
        }
    }
}

/// Whether `expr` is sure not to mention `name`. Too large an expression might.
pub(super) fn does_without(expr: &Expr, name: LocalId) -> bool {
    fn visit(expr: &Expr, name: LocalId, visits: &mut usize) -> bool {
        *visits += 1;
        let is_name = matches!(expr.kind, ExprKind::Local(used) if used == name);
        let mut is_sure = !is_name && *visits <= MAX_VISITS;
        expr.each_part(&mut |part| is_sure = is_sure && visit(part, name, visits));
        is_sure
    }
    visit(expr, name, &mut 0)
}

/// Its methods say whether code is harmless, overflow aside.
struct Inspection<'a> {
    program: &'a Program,
    precedes: DefId,
    /// A program's own `Eq` or `Ord` can do anything.
    compares_plainly: bool,
    /// Set inside a generic definition that is used on scalars alone, as `max` often is.
    variables_are_scalar: bool,
    may_overflow: bool,
    visits: usize,
}

impl Inspection<'_> {
    fn call(&mut self, expr: &Expr, more: usize) -> bool {
        self.visits += 1;
        let (head, args) = tree::spine(expr);
        let given = args.len() + more;
        if self.visits > MAX_VISITS || !args.iter().all(|arg| self.call(arg, 0)) {
            return false;
        }
        match &head.kind {
            ExprKind::Constructor(..) => true,
            ExprKind::Lambda(function) => self.function(function, given),
            ExprKind::Def(id) => {
                let def = self.program.def(*id);
                let Some(function) = &def.function else {
                    return Intrinsic::named(&def.name).is_some_and(intrinsic::is_arithmetic);
                };
                if *id == self.precedes {
                    return self.compares_plainly && self.is_on_scalars(head.ty);
                }
                let inside = self.is_on_scalars(head.ty);
                let outside = std::mem::replace(&mut self.variables_are_scalar, inside);
                let is_harmless = self.function(function, given);
                self.variables_are_scalar = outside;
                is_harmless
            }
            _ => given == 0 && self.value(head),
        }
    }

    fn function(&mut self, function: &Function, given: usize) -> bool {
        let (arity, innermost) = (local::arity(function), local::innermost(function));
        given < arity
            || given == arity && innermost.contract.is_none() && self.call(&innermost.body, 0)
    }

    /// Anything else may be huge, or hold a function, which cannot be compared.
    fn is_scalar(&self, ty: TypeId) -> bool {
        use TypeView::*;
        match self.program.view(ty) {
            Int | Float | Bool | Char | String => true,
            Variable { .. } => self.variables_are_scalar,
            _ => false,
        }
    }

    /// Whether a function of this type takes and gives only scalars.
    fn is_on_scalars(&self, mut ty: TypeId) -> bool {
        for _ in 0..MAX_VISITS {
            match self.program.view(ty) {
                TypeView::Function(parameter, result) if self.is_scalar(parameter) => ty = result,
                _ => break,
            }
        }
        self.is_scalar(ty)
    }

    fn value(&mut self, expr: &Expr) -> bool {
        use BinaryOp::*;
        let is_literal = |side: &Expr| matches!(side.kind, ExprKind::Literal(_));
        let is_arithmetic = match &expr.kind {
            ExprKind::Binary(op, ..) => matches!(op, Add | Subtract | Multiply),
            ExprKind::Negate(_) => true,
            _ => false,
        };
        self.may_overflow |=
            is_arithmetic && !matches!(self.program.view(expr.ty), TypeView::Float);
        let mut is_harmless = match &expr.kind {
            ExprKind::Binary(Divide | Remainder, _, divisor) => match divisor.kind {
                ExprKind::Literal(Literal::Int(number)) => !matches!(number, 0 | -1),
                ExprKind::Literal(Literal::Float(number)) => number != 0.0,
                _ => false,
            },
            ExprKind::Binary(Or | And | Add | Subtract | Multiply | Cons, ..) => true,
            // These can take any amount of time or memory.
            ExprKind::Binary(Power | Append, ..) => false,
            ExprKind::Binary(_, left, right) => {
                self.compares_plainly
                    && (self.is_scalar(left.ty) || is_literal(left) || is_literal(right))
            }
            ExprKind::Match { exhaustive, .. } => *exhaustive && self.compares_plainly,
            ExprKind::Block(statements, _) => statements.iter().all(|statement| {
                matches!(
                    statement,
                    Statement::Bind(Pattern::Bind(_) | Pattern::Wildcard, _)
                )
            }),
            ExprKind::Literal(_)
            | ExprKind::Local(_)
            | ExprKind::Negate(_)
            | ExprKind::If(..)
            | ExprKind::List(_)
            | ExprKind::Record(_)
            | ExprKind::Field(..)
            | ExprKind::Update(..) => true,
            _ => false,
        };
        expr.each_part(&mut |part| is_harmless = is_harmless && self.call(part, 0));
        is_harmless
    }
}
