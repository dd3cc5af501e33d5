//! Tests in source. Each becomes a definition that the lowering runs like `main`.

use sno_syntax::{Diagnostic, Span};

use crate::typed::DefId;

#[derive(Clone, Debug)]
pub struct Test {
    /// A test's own name, or for a doctest the name of what it documents.
    pub name: String,
    pub kind: TestKind,
    pub span: Span,
    /// What to run. A doctest that does not check has its errors instead, and fails alone.
    pub entry: Result<DefId, Vec<Diagnostic>>,
    /// What the entry's value must show, for `--- > expr`. Every other entry must give `true`.
    pub expected: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestKind {
    Doctest,
    Test,
    Property,
}
