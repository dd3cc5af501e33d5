//! Values that have one type here and another there, and the tests that tell which.

use crate::ast::{BinaryOp, CompareOp, Expr, Var};
use crate::code::{Code, Op};
use crate::emit::{Items, Outcome, Translator, Value};
use crate::types::{Absent, Type};

impl Translator<'_> {
    /// A value as the helper type `Value`.
    pub fn boxed(&mut self, _value: Value) -> Outcome<Code> {
        self.misfit("Keeping", &Type::Any)
    }

    /// Writes code that runs only where `test` has had this outcome.
    pub fn assuming<T>(
        &mut self,
        _test: &Expr,
        _outcome: bool,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        work(self)
    }

    /// A variable's value, at the type that the tests around it have shown.
    pub fn narrowed(&mut self, _var: Var, value: Value) -> Outcome {
        Ok(value)
    }

    /// `type(x) == int` and `typeof x === "number"`.
    pub fn type_comparison(
        &mut self,
        _first: &Expr,
        _links: &[(CompareOp, Expr)],
    ) -> Option<Outcome> {
        None
    }

    /// `typeof`
    pub fn type_name(&mut self, value: Value) -> Outcome {
        self.misfit("`typeof`", &value.ty)
    }

    pub fn truth_of_any(&mut self, _code: Code) -> Outcome<Code> {
        self.misfit("The truth", &Type::Any)
    }

    pub fn is_absent_any(&mut self, _code: Code, _which: Option<Absent>) -> Outcome<Code> {
        self.misfit("`==`", &Type::Any)
    }

    pub fn check_equality_of_any(&self) -> Outcome<()> {
        self.misfit("`==`", &Type::Any)
    }

    pub fn ordered_any(&mut self, _op: Op, _left: Value, _right: Value) -> Outcome<Code> {
        self.misfit("The order", &Type::Any)
    }

    pub fn binary_of_any(&mut self, _op: BinaryOp, _left: Value, _right: Value) -> Outcome {
        self.misfit("Arithmetic", &Type::Any)
    }

    pub fn items_of_other(&mut self, whole: Value, operation: &str) -> Outcome<Items> {
        self.misfit(operation, &whole.ty)
    }

    pub fn item_of_other(&mut self, whole: Value, _key: Value) -> Outcome {
        self.misfit("An element", &whole.ty)
    }
}
