//! One syntax tree for Python and JavaScript. A form keeps the meaning that its language gives it.

use std::ops::Range;
use std::rc::Rc;

use crate::refusal::Refusal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
}

/// Bytes of the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, inner: Span) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }
}

/// Tells nodes apart. Readers leave it at 0, and the nodes are numbered once they are prepared.
pub type NodeId = u32;

/// A variable, once names are resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub u32);

/// A function that has a name, once names are resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(pub u32);

#[derive(Clone, Debug)]
pub struct Expr {
    pub id: NodeId,
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// `None`, or JavaScript's `null`.
    None,
    Undefined,
    Bool(bool),
    /// Decimal digits, without a sign. In JavaScript, any whole number below 2 ** 53.
    Int(String),
    Float(f64),
    Text(String),
    /// JavaScript's `/pattern/flags`, as it is written.
    Regex {
        pattern: String,
        flags: String,
    },
    /// An f-string or a template.
    Template(Vec<Part>),
    /// As it is written. Resolving turns it into one of the next three.
    Name(Rc<str>),
    Var(Var),
    Function(FunctionId),
    /// What the language provides, with its module: `len`, `math.sqrt`, `Math.floor`.
    Global(Rc<str>),
    /// Also a pattern, as is a tuple.
    List(Vec<Expr>),
    Tuple(Vec<Expr>),
    Set(Vec<Expr>),
    /// An entry without a key is spread. JavaScript's `{a: 1}` and `{a}` have the text `a` as their key.
    Dict(Vec<(Option<Expr>, Expr)>),
    /// `*xs` or `...xs`, among elements, arguments or the parts of a pattern.
    Spread(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// Only Python's has more than one link.
    Compare(Box<Expr>, Vec<(CompareOp, Expr)>),
    Logic(LogicOp, Box<Expr>, Box<Expr>),
    /// The test comes first.
    Conditional(Box<[Expr; 3]>),
    Index(Box<Expr>, Box<Expr>),
    /// With the start, the stop and the step.
    Slice(Box<Expr>, Box<[Option<Expr>; 3]>),
    Attribute(Box<Expr>, Rc<str>),
    /// Also JavaScript's `new`.
    Call(Box<Call>),
    Lambda(Box<Function>),
    Comprehension(Box<Comprehension>),
    /// `:=`, and each of JavaScript's assignments that is not a whole statement.
    Assign(Box<Assignment>),
    /// JavaScript's comma.
    Sequence(Vec<Expr>),
    /// `yield from xs` yields a spread.
    Yield(Box<Expr>),
    Unsupported(Box<Refusal>),
}

#[derive(Clone, Debug)]
pub enum Part {
    Text(String),
    Value {
        value: Expr,
        /// Python's `!r`, `!s` or `!a`.
        conversion: Option<char>,
        /// What follows Python's `:`.
        format: Vec<Part>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Minus,
    Plus,
    Not,
    Invert,
    TypeOf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    FloorDiv,
    Mod,
    Pow,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    /// `>>>`
    ShiftRightUnsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompareOp {
    /// Python's `==`, and JavaScript's `===`.
    Eq,
    Ne,
    /// JavaScript's `==`.
    LooseEq,
    LooseNe,
    Lt,
    Le,
    Gt,
    Ge,
    In,
    NotIn,
    Is,
    IsNot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicOp {
    And,
    Or,
    /// `??`
    Coalesce,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Expr,
    pub args: Vec<Expr>,
    pub keywords: Vec<(Rc<str>, Expr)>,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub target: Expr,
    /// That of `+=` and its like. `n++` adds 1.
    pub op: Option<BinaryOp>,
    pub value: Expr,
    /// True of `n++`, and not of `++n`.
    pub gives_old: bool,
}

#[derive(Clone, Debug)]
pub struct Comprehension {
    pub kind: Collection,
    /// A dictionary's is the tuple of its key and value.
    pub element: Expr,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    List,
    Set,
    Dict,
    Generator,
}

#[derive(Clone, Debug)]
pub enum Clause {
    For { target: Expr, iterable: Expr },
    If(Expr),
}

#[derive(Clone, Debug)]
pub struct Function {
    /// `None` for a lambda, an arrow and a function expression.
    pub name: Option<Rc<str>>,
    /// That of the name, or else of the whole.
    pub span: Span,
    pub params: Vec<Param>,
    /// The expression of a lambda or an arrow is returned.
    pub body: Vec<Stmt>,
    /// Python's, without their `@`.
    pub decorators: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub struct Param {
    /// A name, the spread of one, or a pattern of JavaScript's.
    pub target: Expr,
    pub default: Option<Expr>,
    /// Python's. Its names are never resolved.
    pub annotation: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub id: NodeId,
    pub span: Span,
    pub kind: StmtKind,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    /// One line of a comment or a docstring, without its marks.
    Comment(String),
    Expr(Expr),
    /// In `a = b = 0` the value is the assignment `b = 0`.
    Assign {
        target: Expr,
        value: Expr,
    },
    /// `+=` and its like, and `n++`.
    Update {
        target: Expr,
        op: BinaryOp,
        value: Expr,
    },
    /// One name or pattern of JavaScript's `let`, `const` or `var`.
    Declare {
        scope: Scope,
        target: Expr,
        value: Option<Expr>,
    },
    If {
        test: Expr,
        yes: Vec<Stmt>,
        no: Vec<Stmt>,
    },
    While {
        test: Expr,
        body: Vec<Stmt>,
        /// Runs after the body and at a `continue`: the third part of JavaScript's `for`.
        step: Vec<Stmt>,
        /// Python's `else`.
        otherwise: Vec<Stmt>,
    },
    /// JavaScript's `for (k in x)` goes over a call of `Object.keys`.
    For {
        /// How JavaScript declares the target, if it does.
        scope: Option<Scope>,
        target: Expr,
        iterable: Expr,
        body: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    /// A scope of JavaScript's, such as the one around a `for` and its first part.
    Block(Vec<Stmt>),
    Return(Option<Expr>),
    Break,
    Continue,
    /// With the message: the text that the exception is made from, or else its class's name.
    Raise(Expr),
    Assert {
        test: Expr,
        message: Option<Expr>,
    },
    Delete(Expr),
    Function(Box<Function>),
    /// Binds `name` to a module or a member of one, such as `math.sqrt`. `*` binds every member.
    Import {
        name: Rc<str>,
        path: Rc<str>,
    },
    /// Python's `global`.
    Global(Rc<str>),
    Nonlocal(Rc<str>),
    Unsupported(Box<Refusal>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Block,
    Function,
}

impl ExprKind {
    pub fn at(self, span: Span) -> Expr {
        Expr {
            id: 0,
            span,
            kind: self,
        }
    }
}

impl Stmt {
    /// The target and the value of an assignment, or of a declaration that has a value.
    pub(crate) fn as_binding(&self) -> Option<(&Expr, &Expr)> {
        match &self.kind {
            StmtKind::Assign { target, value } => Some((target, value)),
            StmtKind::Declare { target, value, .. } => Some((target, value.as_ref()?)),
            _ => None,
        }
    }
}

impl StmtKind {
    pub fn at(self, span: Span) -> Stmt {
        Stmt {
            id: 0,
            span,
            kind: self,
        }
    }
}
