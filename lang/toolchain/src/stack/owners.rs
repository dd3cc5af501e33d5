//! Which function a place in the source belongs to.

use sno_syntax::Span;
use sno_types::{Checked, Expr, ExprKind, Function, Program, Statement};

const LAMBDA: &str = "<lambda>";

/// A definition, a local function or a lambda.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Owner<'a> {
    pub name: &'a str,
    /// The name of the top-level definition that it is, or is in.
    pub definition: &'a str,
    /// Where that name is defined.
    pub head: Span,
    extent: Span,
}

pub(super) struct Owners<'a> {
    checked: &'a Checked,
    /// Each comes before the one that it is in.
    all: Vec<Owner<'a>>,
}

impl<'a> Owners<'a> {
    pub fn new(checked: &'a Checked, program: &'a Program) -> Owners<'a> {
        let mut owners = Owners {
            checked,
            all: Vec::new(),
        };
        for def in program.own_defs().map(|id| program.def(id)) {
            let owner = Owner {
                name: &def.name,
                definition: &def.name,
                head: def.span,
                extent: def.span,
            };
            if let Some(function) = &def.function {
                owners.add(owner, function);
            }
        }
        owners
    }

    pub fn of(&self, span: Span) -> Option<Owner<'a>> {
        let holds = |Owner { extent, .. }: &&Owner| {
            extent.file == span.file && extent.start <= span.start && span.end <= extent.end
        };
        let holders = self.all.iter().filter(holds);
        holders.min_by_key(|it| it.extent.range().len()).copied()
    }

    fn add(&mut self, mut owner: Owner<'a>, function: &'a Function) -> Span {
        function.each_part(&mut |part| match &part.kind {
            // A lambda that is the whole body only names more parameters.
            ExprKind::Lambda(inner) => owner.extent = self.add(owner, inner),
            _ => self.visit(&mut owner, part),
        });
        self.all.push(owner);
        owner.extent
    }

    fn visit(&mut self, owner: &mut Owner<'a>, expr: &'a Expr) {
        sno_budget::checkpoint();
        if expr.span.file == owner.extent.file {
            owner.extent = owner.extent.to(expr.span);
        }
        let outer = *owner;
        let inner = |name, function: &Function| Owner {
            name,
            extent: function.body.span,
            ..outer
        };
        match &expr.kind {
            ExprKind::Lambda(function) if self.is_written(expr) => {
                self.add(inner(LAMBDA, function), function);
            }
            ExprKind::Block(statements, last) => {
                for statement in statements {
                    match statement {
                        Statement::Bind(_, value) => self.visit(owner, value),
                        Statement::Function {
                            written, function, ..
                        } => {
                            let extent = self.add(inner(written, function), function);
                            owner.extent = owner.extent.to(extent);
                        }
                    }
                }
                self.visit(owner, last);
            }
            _ => expr.each_part(&mut |part| self.visit(owner, part)),
        }
    }

    /// The checker makes lambdas too, as for the block of a `scope`.
    fn is_written(&self, lambda: &Expr) -> bool {
        let text = self.checked.sources.slice(lambda.span);
        text.trim_start_matches(['(', ' ']).starts_with('\\')
    }
}
