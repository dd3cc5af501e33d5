//! Declarations.

use super::{Constraint, Expr, Ident, Name, Pattern, Signature, Type};
use crate::{Diagnostic, FileId, Span};

/// One parsed file.
#[derive(Clone, Debug, PartialEq)]
pub struct Module {
    pub file: FileId,
    pub decls: Vec<Decl>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Decl {
    Import(Import),
    Use(Use),
    Export(Export),
    Alias(Alias),
    Data(Data),
    Function(Function),
    Mod(Mod),
    Trait(Trait),
    Impl(Impl),
    Test(Test),
    Doctest(Doctest),
}

/// The text of the `---` lines above a declaration, without the dashes.
pub type Doc = Option<String>;

/// `import "path"`, or `import "path" as Module`
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    pub path: Name,
    /// The module that the file's names are put in, and not in the importer's own scope.
    pub alias: Option<Ident>,
    /// The quoted path.
    pub span: Span,
}

/// `use Module (a b)`
#[derive(Clone, Debug, PartialEq)]
pub struct Use {
    pub module: Ident,
    /// `None` for `(*)`. The names may start in either case.
    pub names: Option<Vec<Ident>>,
    pub span: Span,
}

/// `export (a B)`
#[derive(Clone, Debug, PartialEq)]
pub struct Export {
    pub names: Vec<Ident>,
    pub span: Span,
}

/// `type Name a = type`, with no `|` or `derive`. `type Id = MkId Int` is a data type after all
/// when the first name on the right is not a type, which only a stage that knows scopes can tell.
#[derive(Clone, Debug, PartialEq)]
pub struct Alias {
    pub doc: Doc,
    pub name: Ident,
    pub params: Vec<Ident>,
    pub ty: Type,
    pub span: Span,
}

/// `Name a = One | Two a derive (Show)`
#[derive(Clone, Debug, PartialEq)]
pub struct Data {
    pub doc: Doc,
    pub name: Ident,
    pub params: Vec<Ident>,
    pub variants: Vec<Variant>,
    pub derives: Vec<Ident>,
    /// Part of it did not parse, so its constructors' fields cannot be trusted.
    pub broken: bool,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    pub name: Ident,
    pub fields: Vec<Type>,
    pub span: Span,
}

/// A named function or value: its signature and all its equations in one scope, gathered.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub doc: Doc,
    /// The name where it first appears.
    pub name: Ident,
    pub signature: Option<Signature>,
    pub contracts: Vec<Contract>,
    /// Empty for a lone signature: an intrinsic, a trait method or a mistake. The parser does not
    /// compare the equations' numbers of parameters.
    pub equations: Vec<Equation>,
    /// Declared with `async fn`.
    pub is_async: bool,
    /// An equation or the signature was lost to a syntax error. The name is declared, but without
    /// a signature its type is unknown, and no missing equation should be reported.
    pub broken: bool,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Equation {
    /// As written: `area Box w h` has three, the first a constructor without arguments, which
    /// takes as many following patterns as it has fields.
    pub params: Vec<Pattern>,
    pub body: Expr,
    /// The name and the parameters.
    pub head: Span,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Contract {
    pub kind: ContractKind,
    /// The text under its span is the clause to quote in a failure.
    pub condition: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContractKind {
    Requires,
    Ensures,
}

/// `mod Name` and its indented declarations.
#[derive(Clone, Debug, PartialEq)]
pub struct Mod {
    pub doc: Doc,
    pub name: Ident,
    pub decls: Vec<Decl>,
    pub span: Span,
}

/// `trait Name a ? Other a`
#[derive(Clone, Debug, PartialEq)]
pub struct Trait {
    pub doc: Doc,
    pub name: Ident,
    pub param: Ident,
    pub constraints: Vec<Constraint>,
    /// Equations, where a method has them, are its default.
    pub methods: Vec<Function>,
    pub span: Span,
}

/// `impl Trait Type ? Trait a`
#[derive(Clone, Debug, PartialEq)]
pub struct Impl {
    pub trait_name: Ident,
    pub ty: Type,
    pub constraints: Vec<Constraint>,
    pub methods: Vec<Function>,
    pub span: Span,
}

/// `test "name" = body`, or `test "name" = prop vars -> body when condition`.
#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    pub name: Name,
    pub prop: Option<Prop>,
    pub body: Expr,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Prop {
    pub vars: Vec<Ident>,
    pub when: Option<Expr>,
}

/// An example in a doc comment. It matters only when tests run.
#[derive(Clone, Debug, PartialEq)]
pub struct Doctest {
    /// The name of the declaration that it documents.
    pub subject: Option<Name>,
    pub expr: Expr,
    /// For `--- > expr`, what it must show. For `--- example: expr`, `None`: it must be true.
    pub expected: Option<String>,
    /// Its syntax errors. They fail this test, and are not errors of the file.
    pub errors: Vec<Diagnostic>,
    pub span: Span,
}
