//! The checked program, as the lowering reads it.
//!
//! Names are resolved, sugar is gone, and every expression has its type. There are no type
//! arguments: a reader finds them by matching a definition's type against the type of its use.
//! The library's ids are the same in every program, and lower than all of the program's own.

use sno_syntax::ast::Format;
use sno_syntax::{MAX_TUPLE, Span};
use std::sync::Arc;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);
    )*};
}

ids! {
    /// A node of the type graph. Nodes are shared, so a walk must remember what it has seen.
    TypeId;
    /// A top-level definition, a member of a module, or a method of an `impl`.
    DefId;
    /// A data type.
    DataId;
    /// A trait.
    TraitId;
    /// A record field's name.
    Label;
    /// A parameter, binding or local function. Dense and unique within one [`Def`].
    LocalId;
}

impl Label {
    pub const FST: Label = Label(0);
    pub const SND: Label = Label(1);
    /// The labels after `SND`, up to this one, are the places in a tuple of three or more. No
    /// program can write them, and they sort from the left.
    pub(crate) const LAST_PLACE: Label = Label(Label::SND.0 + MAX_TUPLE as u32);

    /// The labels of a tuple of this size, from the left.
    pub fn of_tuple(size: usize) -> impl Iterator<Item = Label> {
        let first = if size == 2 { 0 } else { Label::SND.0 + 1 };
        (first..).take(size).map(Label)
    }

    /// Whether a record with just these labels, in sorted order, is a tuple. A pair is one too.
    pub fn is_tuple(labels: impl ExactSizeIterator<Item = Label>) -> bool {
        let size = labels.len();
        (2..=MAX_TUPLE).contains(&size) && labels.eq(Label::of_tuple(size))
    }

    /// Whether it belongs to a tuple of three or more.
    pub(crate) fn is_place(self) -> bool {
        Label::SND < self && self <= Label::LAST_PLACE
    }
}

/// One level of a type, with solved variables followed.
#[derive(Clone, Debug)]
pub enum TypeView<'a> {
    Int,
    Float,
    Bool,
    Char,
    String,
    Unit,
    List(TypeId),
    Function(TypeId, TypeId),
    Data(DataId, &'a [TypeId]),
    /// All known fields in any order, and the variable that stands for the others.
    Record {
        fields: Vec<(Label, TypeId)>,
        rest: Option<TypeId>,
    },
    /// `id` is the same for every mention of the variable.
    Variable {
        id: TypeId,
        fallback: Fallback,
    },
}

/// What a variable means when no use settles it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fallback {
    Int,
    ListOfInt,
    /// A tuple of the variable's [`crate::Program::parts`], with Int for a part that it lacks.
    PairOfInts,
}

#[derive(Clone, Debug)]
pub struct Data {
    pub name: Arc<str>,
    /// The variables that the constructors' fields mention.
    pub params: Vec<TypeId>,
    pub constructors: Vec<Constructor>,
}

impl Data {
    /// The positions of `Ok` and `Err`, for the library's `Result` and for a program's own type
    /// with just those two.
    pub fn ok_and_err(&self) -> Option<(u32, u32)> {
        match &self.constructors[..] {
            [a, b] if a.fields.len() == 1 && b.fields.len() == 1 => match (&*a.name, &*b.name) {
                ("Ok", "Err") => Some((0, 1)),
                ("Err", "Ok") => Some((1, 0)),
                _ => None,
            },
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Constructor {
    pub name: Arc<str>,
    pub fields: Vec<TypeId>,
}

#[derive(Clone, Debug)]
pub struct Trait {
    pub name: Arc<str>,
    /// The variable that the methods' types mention.
    pub param: TypeId,
    pub methods: Vec<Method>,
    /// The traits that every type with this one must have too.
    pub supers: Vec<TraitId>,
}

#[derive(Clone, Debug)]
pub struct Method {
    pub name: Arc<str>,
    pub ty: TypeId,
    /// What serves an impl that leaves the method out.
    pub default: Option<DefId>,
}

#[derive(Clone, Debug)]
pub struct Impl {
    pub of: TraitId,
    /// The implementing type. It may hold variables, and overlaps no other impl of the same origin.
    pub ty: TypeId,
    /// One for each of the trait's methods, in the trait's order. A method that the impl leaves
    /// out is the trait's default, whose type mentions the trait's own variable.
    pub methods: Vec<DefId>,
}

#[derive(Clone, Debug)]
pub struct Def {
    pub name: Arc<str>,
    /// Where the name is defined.
    pub span: Span,
    pub ty: TypeId,
    /// False for the library's undocumented helpers, which programs cannot name.
    pub public: bool,
    /// How many [`LocalId`]s the body uses.
    pub locals: u32,
    /// `None` for a library signature without equations: an intrinsic or a host call.
    pub function: Option<Function>,
}

/// Parameters and a body. Equations and patterns have become a [`ExprKind::Match`] on the parameters.
#[derive(Clone, Debug)]
pub struct Function {
    /// Empty for a value.
    pub params: Vec<LocalId>,
    pub contract: Option<Box<Contract>>,
    pub body: Expr,
}

#[derive(Clone, Debug)]
pub struct Contract {
    pub function_name: Arc<str>,
    /// What the equations call each parameter, for the failure's message.
    pub param_names: Vec<Option<Arc<str>>>,
    pub requires: Vec<Clause>,
    pub result: LocalId,
    pub ensures: Vec<Clause>,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub text: Arc<str>,
    pub test: Expr,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// For a name, the type at this use.
    pub ty: TypeId,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    /// Each part is shown, and the results are joined.
    Interpolate(Vec<Expr>),
    /// The text of a value in a format that fits its type.
    Format(Box<Expr>, Box<Format>),
    Local(LocalId),
    Def(DefId),
    /// A trait's method, by its position in the trait.
    Method(TraitId, u32),
    /// A constructor, by its position in the data type.
    Constructor(DataId, u32),
    Apply(Box<Expr>, Vec<Expr>),
    Lambda(Box<Function>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    Negate(Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Each arm has one pattern for each subject. Falling through is `no_match` at this span.
    Match {
        subjects: Vec<Expr>,
        arms: Vec<Arm>,
        function_name: Option<Arc<str>>,
        /// Whether some arm is known to match every value.
        exhaustive: bool,
    },
    Block(Vec<Statement>, Box<Expr>),
    List(Vec<Expr>),
    Range(Box<Expr>, Box<Expr>),
    Comprehension(Box<Expr>, Vec<Qualifier>),
    /// Fields in the order written. Tuples are records.
    Record(Vec<(Label, Expr)>),
    Field(Box<Expr>, Label),
    Update(Box<Expr>, Vec<(Label, Expr)>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Int(i64),
    Float(f64),
    Bool(bool),
    Char(char),
    String(Arc<str>),
    Unit,
}

/// `;`, `|>` and `>>` are not here: they become blocks, applications and lambdas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    Greater,
    LessOrEqual,
    GreaterOrEqual,
    Append,
    Cons,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

#[derive(Clone, Debug)]
pub struct Arm {
    pub patterns: Vec<Pattern>,
    /// Evaluated once the patterns match. If it is false, the next arm is tried.
    pub guard: Option<Box<Expr>>,
    pub body: Expr,
}

#[derive(Clone, Debug)]
pub enum Statement {
    /// A binding with one type. Evaluating for effect binds a wildcard.
    Bind(Pattern, Expr),
    /// A local function, which may call itself and may be polymorphic. With no parameters it is
    /// a polymorphic value, which has no effects and is evaluated at each use.
    Function {
        name: LocalId,
        /// What the source calls it.
        written: Arc<str>,
        ty: TypeId,
        function: Function,
    },
}

#[derive(Clone, Debug)]
pub enum Qualifier {
    /// Elements that do not match the pattern are skipped.
    Generator(Pattern, Expr),
    Guard(Expr),
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Wildcard,
    Bind(LocalId),
    Literal(Literal),
    /// A constructor by position, with a pattern for each field.
    Constructor(DataId, u32, Vec<Pattern>),
    /// The first elements, then the rest of the list, which must be empty when there is no `rest`.
    List {
        items: Vec<Pattern>,
        rest: Option<Box<Pattern>>,
    },
    Record(Vec<(Label, Pattern)>),
    Alternatives(Box<Alternatives>),
}

/// `p | q`. The first that matches gives the names their values.
#[derive(Clone, Debug)]
pub struct Alternatives {
    pub names: Vec<(LocalId, TypeId)>,
    /// Each pattern, with the local of its own that stands for each of the names.
    pub options: Vec<(Pattern, Vec<LocalId>)>,
}

impl Arm {
    /// An arm without a guard.
    pub(crate) fn plain(patterns: Vec<Pattern>, body: Expr) -> Arm {
        Arm {
            patterns,
            guard: None,
            body,
        }
    }
}

impl Def {
    pub(crate) fn takes_parameters(&self) -> bool {
        (self.function.as_ref()).is_some_and(|function| !function.params.is_empty())
    }
}

impl Function {
    /// A function without a contract.
    pub(crate) fn plain(params: Vec<LocalId>, body: Expr) -> Function {
        Function {
            params,
            contract: None,
            body,
        }
    }

    /// Visits the clauses of the contract, and then the body.
    pub fn each_part<'e>(&'e self, visit: &mut impl FnMut(&'e Expr)) {
        for contract in self.contract.iter() {
            let clauses = contract.requires.iter().chain(&contract.ensures);
            clauses.for_each(|clause| visit(&clause.test));
        }
        visit(&self.body);
    }
}

impl Expr {
    /// Visits the expressions directly inside this one.
    pub fn each_part<'e>(&'e self, visit: &mut impl FnMut(&'e Expr)) {
        match &self.kind {
            ExprKind::Literal(_)
            | ExprKind::Local(_)
            | ExprKind::Def(_)
            | ExprKind::Method(..)
            | ExprKind::Constructor(..) => {}
            ExprKind::Interpolate(parts) | ExprKind::List(parts) => parts.iter().for_each(visit),
            ExprKind::Apply(head, args) => [&**head].into_iter().chain(args).for_each(visit),
            ExprKind::Lambda(function) => function.each_part(visit),
            ExprKind::Binary(_, a, b) | ExprKind::Range(a, b) => {
                [&**a, b].into_iter().for_each(visit)
            }
            ExprKind::Negate(inner) | ExprKind::Field(inner, _) | ExprKind::Format(inner, _) => {
                visit(inner)
            }
            ExprKind::If(test, yes, no) => [&**test, yes, no].into_iter().for_each(visit),
            ExprKind::Match { subjects, arms, .. } => {
                subjects
                    .iter()
                    .chain(
                        arms.iter()
                            .flat_map(|arm| arm.guard.as_deref().into_iter().chain([&arm.body])),
                    )
                    .for_each(visit);
            }
            ExprKind::Block(statements, last) => {
                for statement in statements {
                    match statement {
                        Statement::Bind(_, value) => visit(value),
                        Statement::Function { function, .. } => function.each_part(visit),
                    }
                }
                visit(last);
            }
            ExprKind::Comprehension(element, qualifiers) => {
                for Qualifier::Generator(_, part) | Qualifier::Guard(part) in qualifiers {
                    visit(part);
                }
                visit(element);
            }
            ExprKind::Record(fields) => fields.iter().for_each(|(_, value)| visit(value)),
            ExprKind::Update(base, fields) => {
                visit(base);
                fields.iter().for_each(|(_, value)| visit(value));
            }
        }
    }
}
