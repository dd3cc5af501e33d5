//! What a rule takes and gives.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Int(i64),
    Bool(bool),
    Float(f64),
    Unit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarType {
    Int,
    Bool,
    Float,
    Unit,
}

impl Scalar {
    pub fn ty(self) -> ScalarType {
        match self {
            Scalar::Int(_) => ScalarType::Int,
            Scalar::Bool(_) => ScalarType::Bool,
            Scalar::Float(_) => ScalarType::Float,
            Scalar::Unit => ScalarType::Unit,
        }
    }
}

impl ScalarType {
    pub fn zero(self) -> Scalar {
        match self {
            ScalarType::Int => Scalar::Int(0),
            ScalarType::Bool => Scalar::Bool(false),
            ScalarType::Float => Scalar::Float(0.0),
            ScalarType::Unit => Scalar::Unit,
        }
    }

    /// Reads a value as it is shown.
    pub fn parse(self, text: &str) -> Option<Scalar> {
        match self {
            ScalarType::Int => text.parse().ok().map(Scalar::Int),
            ScalarType::Bool => text.parse().ok().map(Scalar::Bool),
            ScalarType::Float => text.parse().ok().map(Scalar::Float),
            ScalarType::Unit => (text == "()").then_some(Scalar::Unit),
        }
    }
}

/// As the language's `show` does.
impl fmt::Display for Scalar {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Scalar::Int(number) => write!(out, "{number}"),
            Scalar::Bool(flag) => write!(out, "{flag}"),
            Scalar::Float(number) if number.fract() == 0.0 => write!(out, "{number}.0"),
            Scalar::Float(number) => write!(out, "{number}"),
            Scalar::Unit => out.write_str("()"),
        }
    }
}

impl fmt::Display for ScalarType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ScalarType::Unit => out.write_str("()"),
            _ => write!(out, "{self:?}"),
        }
    }
}
