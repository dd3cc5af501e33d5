//! Tests in source. Each becomes a definition that the lowering runs like `main`.

mod draw;

use sno_syntax::ast::{self, Decl};
use sno_syntax::{Diagnostic, Span};

use crate::checker::Checker;
use crate::graph::TOP;
use crate::infer::{Why, block, node, unit};
use crate::typed::*;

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

impl<'a> Checker<'a> {
    /// Checks the entry file's `test` declarations. Only `with_entries` looks at doctests.
    pub(crate) fn check_tests(&mut self, with_entries: bool) {
        for (scope, decl) in std::mem::take(&mut self.declared_tests) {
            if self.solver.is_exhausted() {
                return;
            }
            self.solver.commit();
            match decl {
                Decl::Test(test) => {
                    self.begin(scope, test.span);
                    self.declared_test(test, with_entries);
                }
                Decl::Doctest(doctest) if with_entries => {
                    self.begin(scope, doctest.span);
                    self.doctest(doctest);
                }
                _ => {}
            }
        }
        self.tests.sort_by_key(|test| test.span.start);
    }

    fn declared_test(&mut self, test: &'a ast::Test, with_entry: bool) {
        let (start, mark) = (self.solver.snapshot(), self.env.mark());
        let inputs = test.prop.iter().flat_map(|prop| &prop.vars).map(|name| {
            let ty = self.fresh();
            (name, self.bind_local(name, ty), ty)
        });
        let inputs: Vec<_> = inputs.collect();
        let mut claim = self.claim(&test.body);
        if let Some(when) = test.prop.as_ref().and_then(|prop| prop.when.as_ref()) {
            let (admitted, span) = (self.check(when, TypeId::BOOL, Why::Condition), when.span);
            let discard = self.call_library("test_discard", vec![unit(span)], TypeId::BOOL, span);
            claim = node(
                ExprKind::If(Box::new(admitted), Box::new(claim), Box::new(discard)),
                TypeId::BOOL,
                span,
            );
        }
        self.env.close(mark);
        self.settle_deferred();
        self.settle_constrained(start, TOP, &[]);
        if !with_entry || self.errors > 0 {
            return;
        }
        let drawn = inputs.into_iter().map(|(name, local, ty)| {
            Ok(Statement::Bind(
                Pattern::Bind(local),
                self.draw_input(name, ty)?,
            ))
        });
        let entry = match drawn.collect::<Result<Vec<_>, Box<Diagnostic>>>() {
            Ok(draws) => Ok(self.add_entry(&test.name, block(draws, claim, test.span))),
            Err(error) => Err(vec![*error]),
        };
        let kind = if test.prop.is_some() {
            TestKind::Property
        } else {
            TestKind::Test
        };
        self.tests.push(Test {
            name: test.name.to_string(),
            kind,
            span: test.span,
            entry,
            expected: None,
        });
    }

    /// A doctest's errors fail that test alone, so they are taken back out of the file's.
    fn doctest(&mut self, doctest: &'a ast::Doctest) {
        let start = self.solver.snapshot();
        let (diagnostics, errors) = (std::mem::take(&mut self.diagnostics), self.errors);
        let holes = self.holes.len();
        self.is_in_doctest = true;
        let value = match doctest.expected {
            Some(_) => self.infer(&doctest.expr),
            None => self.claim(&doctest.expr),
        };
        self.report_holes(holes);
        self.settle_deferred();
        self.settle_constrained(start, TOP, &[]);
        self.is_in_doctest = false;
        let mut found = std::mem::replace(&mut self.diagnostics, diagnostics);
        found.retain(Diagnostic::is_error);
        // Only the budget bounds the errors of all doctests, and wording one may sort every field.
        self.solver
            .spend(found.len() * self.program.graph.fields.own().len());
        found.splice(..0, doctest.errors.iter().cloned());
        let name = doctest.subject.as_deref().unwrap_or("example");
        self.solver.spend(name.len());
        let entry = match found.is_empty() && self.errors == errors {
            true => Ok(self.add_entry(name, value)),
            false => {
                self.roll_back(start);
                Err(found)
            }
        };
        self.errors = errors;
        let expected = doctest.expected.clone();
        self.tests.push(Test {
            name: name.to_owned(),
            kind: TestKind::Doctest,
            span: doctest.span,
            entry,
            expected,
        });
    }

    fn claim(&mut self, written: &'a ast::Expr) -> Expr {
        let claim = self.check(written, TypeId::BOOL, Why::Test);
        self.showing_sides(claim)
    }

    /// Makes a final comparison tell both sides when it is false.
    fn showing_sides(&mut self, Expr { kind, ty, span }: Expr) -> Expr {
        match kind {
            ExprKind::Binary(BinaryOp::And, left, right) => {
                let [left, right] = [left, right].map(|side| Box::new(self.naming_part(*side)));
                node(ExprKind::Binary(BinaryOp::And, left, right), ty, span)
            }
            ExprKind::Binary(op, left, right) => match telling_function(op) {
                Some(name) => self.call_library(name, vec![*left, *right], ty, span),
                None => node(ExprKind::Binary(op, left, right), ty, span),
            },
            ExprKind::If(test, yes, no) => {
                let [yes, no] = [yes, no].map(|branch| Box::new(self.showing_sides(*branch)));
                node(ExprKind::If(test, yes, no), ty, span)
            }
            mut kind @ ExprKind::Match { .. } => {
                if let ExprKind::Match { arms, .. } = &mut kind {
                    for arm in arms {
                        let body = std::mem::replace(&mut arm.body, unit(span));
                        arm.body = self.showing_sides(body);
                    }
                }
                node(kind, ty, span)
            }
            ExprKind::Block(statements, last) => block(statements, self.showing_sides(*last), span),
            kind => node(kind, ty, span),
        }
    }

    /// Makes an operand of `&&` tell its source when it is false.
    fn naming_part(&mut self, part: Expr) -> Expr {
        const MAX_QUOTED_CHARS: usize = 200;
        if matches!(part.kind, ExprKind::Binary(BinaryOp::And, ..)) {
            return self.showing_sides(part);
        }
        let span = part.span;
        let source: String = self.text(span).chars().take(MAX_QUOTED_CHARS).collect();
        let source = ExprKind::Literal(Literal::String(source.into()));
        let args = vec![node(source, TypeId::STRING, span), self.showing_sides(part)];
        self.call_library("test_part", args, TypeId::BOOL, span)
    }

    fn add_entry(&mut self, name: &str, body: Expr) -> DefId {
        let id = self.add_def(
            &ast::Ident {
                name: name.into(),
                span: body.span,
            },
            body.ty,
            false,
        );
        self.complete(id, Function::plain(Vec::new(), body));
        id
    }
}

/// The function of `testing.sno` that stands for a comparison.
fn telling_function(op: BinaryOp) -> Option<&'static str> {
    Some(match op {
        BinaryOp::Equal => "test_equal",
        BinaryOp::NotEqual => "test_not_equal",
        BinaryOp::Less => "test_less",
        BinaryOp::LessOrEqual => "test_less_or_equal",
        BinaryOp::Greater => "test_greater",
        BinaryOp::GreaterOrEqual => "test_greater_or_equal",
        _ => return None,
    })
}
