//! A Haskell module, with `do`, operators, sections, ranges and records already spelt as calls.

/// Numbers the expressions, patterns and bindings of the library and then those of the program.
pub type Id = usize;

/// In bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn to(self, last: Span) -> Span {
        Span {
            start: self.start.min(last.start),
            end: self.end.max(last.end),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    /// In decimal, perhaps with a sign.
    Whole(String),
    Fraction(f64),
    Char(char),
    Text(String),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub id: Id,
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A value, an operator or a constructor.
    Name(String),
    Literal(Literal),
    Apply(Box<Expr>, Box<Expr>),
    /// Several clauses come from `\case`, or from a pattern in `do` that can fail.
    Lambda(Vec<Clause>),
    Case(Box<Expr>, Vec<Clause>),
    Let(Vec<Binding>, Box<Expr>),
    If(Box<[Expr; 3]>),
    List(Vec<Expr>),
    Tuple(Vec<Expr>),
    Comprehension(Box<Expr>, Vec<Qualifier>),
    Typed(Box<Expr>, Signature),
}

impl Expr {
    /// The function at the far left of a call, and its arguments.
    pub fn as_call(&self) -> (&Expr, Vec<&Expr>) {
        let (mut function, mut args) = (self, Vec::new());
        while let ExprKind::Apply(inner, arg) = &function.kind {
            args.push(&**arg);
            function = inner;
        }
        args.reverse();
        (function, args)
    }

    pub fn as_name(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub id: Id,
    pub span: Span,
    pub kind: PatternKind,
}

#[derive(Clone, Debug)]
pub enum PatternKind {
    Wildcard,
    Name(String),
    As(String, Box<Pattern>),
    Literal(Literal),
    /// `:` is one too.
    Constructor(String, Vec<Pattern>),
    List(Vec<Pattern>),
    Tuple(Vec<Pattern>),
}

impl Pattern {
    pub fn names(&self) -> Vec<&str> {
        match &self.kind {
            PatternKind::Wildcard | PatternKind::Literal(_) => Vec::new(),
            PatternKind::Name(name) => vec![name],
            PatternKind::As(name, inner) => [vec![name.as_str()], inner.names()].concat(),
            PatternKind::Constructor(_, parts)
            | PatternKind::List(parts)
            | PatternKind::Tuple(parts) => parts.iter().flat_map(Pattern::names).collect(),
        }
    }

    pub fn always_matches(&self) -> bool {
        match &self.kind {
            PatternKind::Wildcard | PatternKind::Name(_) => true,
            PatternKind::Tuple(parts) => parts.iter().all(Pattern::always_matches),
            _ => false,
        }
    }
}

/// A step of a guard, a comprehension or a `do` block.
#[derive(Clone, Debug)]
pub enum Qualifier {
    Test(Expr),
    Bind(Pattern, Expr),
    Let(Vec<Binding>),
}

/// An equation, or an arm of a `case`.
#[derive(Clone, Debug)]
pub struct Clause {
    pub patterns: Vec<Pattern>,
    /// Each guard with its result. A plain body has one empty guard.
    pub results: Vec<(Vec<Qualifier>, Expr)>,
    pub wheres: Vec<Binding>,
}

impl Clause {
    pub fn plain(patterns: Vec<Pattern>, body: Expr) -> Clause {
        Clause {
            patterns,
            results: vec![(Vec::new(), body)],
            wheres: Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub id: Id,
    /// That of its first name.
    pub span: Span,
    /// A plain name, unless the binding takes a value apart.
    pub target: Pattern,
    pub clauses: Vec<Clause>,
    pub signature: Option<Signature>,
}

impl Binding {
    pub fn name(&self) -> Option<&str> {
        match &self.target.kind {
            PatternKind::Name(name) => Some(name),
            _ => None,
        }
    }

    pub fn arity(&self) -> usize {
        self.clauses[0].patterns.len()
    }
}

#[derive(Clone, Debug)]
pub enum TypeExpr {
    Variable(String),
    /// Also `[]`, `->` and those that [`tuple_name`] gives.
    Name(String),
    Apply(Box<TypeExpr>, Box<TypeExpr>),
}

impl TypeExpr {
    pub fn applied(name: &str, args: Vec<TypeExpr>) -> TypeExpr {
        let apply = |function, arg| TypeExpr::Apply(Box::new(function), Box::new(arg));
        args.into_iter()
            .fold(TypeExpr::Name(name.to_owned()), apply)
    }

    pub fn as_call(&self) -> (&TypeExpr, Vec<&TypeExpr>) {
        let (mut head, mut args) = (self, Vec::new());
        while let TypeExpr::Apply(inner, arg) = head {
            args.insert(0, &**arg);
            head = inner;
        }
        (head, args)
    }

    pub fn head_name(&self) -> Option<&str> {
        match self.as_call().0 {
            TypeExpr::Name(name) => Some(name),
            _ => None,
        }
    }

    /// The types of the parameters, and then that of the result.
    pub fn arrow_parts(&self) -> Vec<&TypeExpr> {
        match (self.head_name(), self.as_call().1.as_slice()) {
            (Some("->"), [param, result]) => [vec![*param], result.arrow_parts()].concat(),
            _ => vec![self],
        }
    }
}

pub fn tuple_name(size: usize) -> String {
    format!("({})", ",".repeat(size.saturating_sub(1)))
}

pub fn is_constructor(name: &str) -> bool {
    let unqualified = split_qualifier(name).1;
    unqualified.starts_with(|c: char| c.is_uppercase() || c == ':')
}

/// The module that a name is written with, and the rest.
pub fn split_qualifier(name: &str) -> (Option<&str>, &str) {
    let mut start = 0;
    while name[start..].starts_with(char::is_uppercase)
        && let Some(dot) = name[start..].find('.')
    {
        start += dot + 1;
    }
    match start {
        0 => (None, name),
        _ => (Some(&name[..start - 1]), &name[start..]),
    }
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub span: Span,
    /// Each class with its variable.
    pub context: Vec<(String, String)>,
    pub ty: TypeExpr,
    /// It starts with `forall`, so the signatures inside its binding see its variables.
    pub is_scoped: bool,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: String,
    pub fields: Vec<TypeExpr>,
    /// Empty unless it is a record.
    pub labels: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Data {
    pub span: Span,
    pub name: String,
    pub params: Vec<String>,
    pub variants: Vec<Variant>,
    pub derived: Vec<String>,
}

#[derive(Debug)]
pub struct Alias {
    pub name: String,
    pub params: Vec<String>,
    pub ty: TypeExpr,
}

/// When the result of a library function is endless, given which of its lists are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Always,
    IfAny,
    IfAll,
    /// It reads only as much of its list as it needs.
    Cuts,
    /// It is finite, but may be far longer than what is read of it.
    Long,
}

#[derive(Debug)]
pub enum Selector {
    /// Any of these lists, which name the type of each constrained variable. `_` fits any.
    Types(Vec<Vec<String>>),
    /// An argument that the template delays is more than a constant.
    Lazy,
    /// What it orders may hold a NaN.
    Nan,
    Stream(Flow),
}

/// The Synoema for a library function. `_1` is its first argument, and `_s1` that as a stream.
#[derive(Debug)]
pub struct Row {
    pub selector: Selector,
    pub template: Expr,
}

/// A method of a class, or any function of the library.
#[derive(Debug)]
pub struct Method {
    pub name: String,
    /// Its first constraint is the one that chooses an instance.
    pub signature: Signature,
    pub rows: Vec<Row>,
    pub default: Option<Binding>,
}

#[derive(Debug)]
pub struct Instance {
    pub class: String,
    /// The type, under the instance's context.
    pub head: Signature,
    pub bindings: Vec<Binding>,
    pub is_derived: bool,
}

#[derive(Debug)]
pub struct Import {
    pub module: String,
    pub alias: Option<String>,
    pub is_qualified: bool,
    pub is_hiding: bool,
    pub names: Option<Vec<String>>,
}

#[derive(Debug, Default)]
pub struct Module {
    pub imports: Vec<Import>,
    pub datas: Vec<Data>,
    pub aliases: Vec<Alias>,
    pub methods: Vec<Method>,
    pub instances: Vec<Instance>,
    pub bindings: Vec<Binding>,
    /// Each with its offset, as a line of Synoema.
    pub comments: Vec<(usize, String)>,
    /// Where each top-level declaration other than a signature stands.
    pub items: Vec<Span>,
    /// The first word that shows the text to be Haskell rather than Synoema.
    pub evidence: Option<Span>,
    pub signs: Option<crate::parse::Signs>,
    /// Those of its literals that are beyond ASCII.
    pub wide_characters: Vec<(char, Span)>,
    /// How many digits its longest whole number has.
    pub most_digits: usize,
    /// It has the word `Integer`.
    pub names_integer: bool,
    pub next_id: Id,
}
