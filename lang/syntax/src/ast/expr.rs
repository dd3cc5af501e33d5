//! Expressions and blocks.

use super::{Field, Format, Function, Ident, Literal, Name, Pattern, Signature, Type};
use crate::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Literal(Literal),
    /// A string with at least one `${...}`.
    Interpolation(Vec<StringPart>),
    Var(Ident),
    Constructor(Ident),
    /// `Module.name`
    Qualified {
        module: Box<Ident>,
        name: Ident,
    },
    /// `(+)`
    Operator(BinaryOp),
    /// `f a b`, with at least one argument.
    Apply {
        function: Box<Expr>,
        args: Vec<Expr>,
    },
    Binary {
        op: BinaryOp,
        op_span: Span,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Negate(Box<Expr>),
    /// `? test -> yes : no`
    If {
        test: Box<Expr>,
        yes: Box<Expr>,
        no: Box<Expr>,
    },
    Case {
        subject: Box<Expr>,
        arms: Vec<Arm>,
    },
    Lambda {
        params: Vec<Pattern>,
        body: Box<Expr>,
    },
    /// Statements in the order in which they run, then the value. Bindings indented under a
    /// one-line body become such a block too.
    Block {
        stmts: Vec<Stmt>,
        value: Box<Expr>,
    },
    List(Vec<Expr>),
    /// `[from..to]`
    Range {
        from: Box<Expr>,
        to: Box<Expr>,
    },
    /// `[element | qualifiers]`
    Comprehension {
        element: Box<Expr>,
        qualifiers: Vec<Qualifier>,
    },
    /// `(a, b)`, which is the record `{fst = a, snd = b}`, or a longer one.
    Tuple(Vec<Expr>),
    /// `(value : ty)`
    Annotated {
        value: Box<Expr>,
        ty: Box<Type>,
        /// The `:`, if only names can tell it from a cons. `value` is then the whole text, read
        /// as that cons.
        cons: Option<Span>,
    },
    /// `_`
    Hole,
    Record(Vec<Field<Expr>>),
    /// `{...base, x = 5}`
    Update {
        base: Box<Expr>,
        fields: Vec<Field<Expr>>,
    },
    /// `record.label`
    Field {
        record: Box<Expr>,
        label: Ident,
    },
    /// `scope { block }`
    Scope(Box<Expr>),
    Spawn(Box<Expr>),
    Await(Box<Expr>),
    Error,
}

impl Expr {
    /// The expressions directly inside this one, in the order in which they could run.
    pub fn parts(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Interpolation(parts) => parts.iter().filter_map(StringPart::value).collect(),
            ExprKind::Apply { function, args } => [&**function].into_iter().chain(args).collect(),
            ExprKind::Binary {
                left: a, right: b, ..
            }
            | ExprKind::Range { from: a, to: b } => vec![a, b],
            ExprKind::Negate(only)
            | ExprKind::Scope(only)
            | ExprKind::Spawn(only)
            | ExprKind::Await(only)
            | ExprKind::Annotated { value: only, .. }
            | ExprKind::Field { record: only, .. }
            | ExprKind::Lambda { body: only, .. } => vec![only],
            ExprKind::If { test, yes, no } => vec![test, yes, no],
            ExprKind::Case { subject, arms } => [&**subject]
                .into_iter()
                .chain(arms.iter().flat_map(Arm::parts))
                .collect(),
            ExprKind::List(items) | ExprKind::Tuple(items) => items.iter().collect(),
            ExprKind::Record(fields) => fields.iter().map(|field| &field.value).collect(),
            ExprKind::Update { base, fields } => [&**base]
                .into_iter()
                .chain(fields.iter().map(|field| &field.value))
                .collect(),
            ExprKind::Block { stmts, value } => {
                let inner = stmts.iter().flat_map(|stmt| match stmt {
                    Stmt::Let { value, .. } | Stmt::Bind { value, .. } | Stmt::Expr(value) => {
                        vec![value]
                    }
                    Stmt::Function(function) => {
                        function.equations.iter().map(|each| &each.body).collect()
                    }
                });
                inner.chain([&**value]).collect()
            }
            ExprKind::Comprehension {
                element,
                qualifiers,
            } => {
                let inner = qualifiers
                    .iter()
                    .map(|(Qualifier::Generator { list: part, .. } | Qualifier::Guard(part))| part);
                inner.chain([&**element]).collect()
            }
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum StringPart {
    Text(Name),
    Expr(Expr),
    Formatted(Box<Formatted>),
}

impl StringPart {
    pub fn value(&self) -> Option<&Expr> {
        match self {
            StringPart::Text(_) => None,
            StringPart::Expr(value) => Some(value),
            StringPart::Formatted(part) => Some(&part.value),
        }
    }
}

/// `${value:format}`
#[derive(Clone, Debug, PartialEq)]
pub struct Formatted {
    pub value: Expr,
    pub format: Format,
    /// The format, without its `:`.
    pub span: Span,
    /// The `:`, if the format is also a name, as in `${n:x}`. `value` is then the whole text, read
    /// as a cons.
    pub cons: Option<Span>,
}

/// `pattern -> body` or `pattern when guard -> body`, in a `case`.
#[derive(Clone, Debug, PartialEq)]
pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}

impl Arm {
    /// The guard, and then the body.
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        self.guard.iter().chain([&self.body])
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stmt {
    /// `pattern = value`. It does not recurse. Only a plain name can have a signature.
    Let {
        pattern: Pattern,
        signature: Option<Box<Signature>>,
        value: Expr,
    },
    /// `pattern <- value`
    Bind { pattern: Pattern, value: Expr },
    /// Consecutive equations with parameters. They may recurse.
    Function(Box<Function>),
    /// Run for its effect.
    Expr(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Qualifier {
    /// `pattern <- list`
    Generator {
        pattern: Pattern,
        list: Expr,
    },
    Guard(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    /// `;`
    Seq,
    /// `|>`
    Pipe,
    Or,
    And,
    Eq,
    NotEq,
    Less,
    Greater,
    LessEq,
    GreaterEq,
    /// `++`
    Concat,
    /// `:`
    Cons,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
    /// `>>`, which applies its left side first.
    Compose,
}

impl BinaryOp {
    pub const fn symbol(self) -> &'static str {
        match self {
            BinaryOp::Seq => ";",
            BinaryOp::Pipe => "|>",
            BinaryOp::Or => "||",
            BinaryOp::And => "&&",
            BinaryOp::Eq => "==",
            BinaryOp::NotEq => "!=",
            BinaryOp::Less => "<",
            BinaryOp::Greater => ">",
            BinaryOp::LessEq => "<=",
            BinaryOp::GreaterEq => ">=",
            BinaryOp::Concat => "++",
            BinaryOp::Cons => ":",
            BinaryOp::Add => "+",
            BinaryOp::Sub => "-",
            BinaryOp::Mul => "*",
            BinaryOp::Div => "/",
            BinaryOp::Rem => "%",
            BinaryOp::Pow => "**",
            BinaryOp::Compose => ">>",
        }
    }

    /// From 1, the loosest, to 12.
    pub const fn precedence(self) -> u8 {
        match self {
            BinaryOp::Seq => 1,
            BinaryOp::Pipe => 2,
            BinaryOp::Or => 3,
            BinaryOp::And => 4,
            BinaryOp::Eq | BinaryOp::NotEq => 5,
            BinaryOp::Less | BinaryOp::Greater | BinaryOp::LessEq | BinaryOp::GreaterEq => 6,
            BinaryOp::Concat => 7,
            BinaryOp::Cons => 8,
            BinaryOp::Add | BinaryOp::Sub => 9,
            BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem => 10,
            BinaryOp::Pow => 11,
            BinaryOp::Compose => 12,
        }
    }

    pub const fn groups_right(self) -> bool {
        use BinaryOp::{Compose, Concat, Cons, Pow, Seq};
        matches!(self, Seq | Concat | Cons | Pow | Compose)
    }
}
