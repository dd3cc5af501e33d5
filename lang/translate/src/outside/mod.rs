//! The Synoema that stands beside the statements of a translation, calling them and called by them.

pub(crate) mod assume;
mod shape;

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::ast::{Expr, ExprKind, Language, Span, Stmt, StmtKind, Var};
use crate::prepare::{self, Program, is_comment};
use crate::refusal::Refusal;
use crate::visit::{each_expr, rewrite_exprs};
use crate::{library, print};

pub use shape::Shape;

/// Starts the name of a global that is Synoema's, so that no rule takes it for the language's own.
pub(crate) const MARK: char = '@';

/// What stands around the statements that are translated.
#[derive(Debug, Default)]
pub struct Setting {
    /// A last expression is the value of the whole.
    pub is_snippet: bool,
    /// The file's declarations in Synoema.
    pub text: String,
    /// The names that those define.
    pub defined: BTreeSet<String>,
    /// Each mention there of a function or a value of the statements.
    pub uses: Vec<Typed>,
    /// The names of Synoema's that the statements mention.
    pub known: Vec<Typed>,
}

#[derive(Debug)]
pub struct Typed {
    pub name: Rc<str>,
    pub shape: Shape,
}

/// What some statements define at the top level, and what they leave to others.
pub struct Names {
    pub defined: Vec<Defined>,
    /// Each with whether their language provides it.
    pub free: Vec<(Rc<str>, bool)>,
}

pub struct Defined {
    pub name: Rc<str>,
    /// As Synoema can spell it.
    pub valid: String,
    pub span: Span,
    /// How many arguments a call needs. A value takes none, and a function at least `()`.
    pub arity: usize,
}

pub fn names(language: Language, statements: Vec<Stmt>) -> Result<Names, Refusal> {
    let program = prepare::resolve(language, statements)?;
    let defined = |name: &str, span: Span, arity: usize| Defined {
        name: name.into(),
        valid: print::valid_name(name),
        span,
        arity,
    };
    let mut names = Names {
        defined: Vec::new(),
        free: Vec::new(),
    };
    for function in program.functions.iter().filter(|it| it.is_top_level) {
        let needed = function.defaults.iter().filter(|it| it.is_none()).count();
        let function = defined(&function.name, function.name_span, needed.max(1));
        names.defined.push(function);
    }
    for var in top_level_variables(&program) {
        let span = program.variable(var).span;
        names.defined.push(defined(name_of(&program, var), span, 0));
    }
    let mut free = BTreeSet::new();
    let bodies = program.functions.iter().map(|function| &function.body);
    for body in bodies.chain([&program.script]) {
        each_expr(body, &mut |expr| {
            if let ExprKind::Global(path) = &expr.kind {
                free.extend(path.split('.').next());
            }
        });
    }
    let provided = |name: &str| (name.into(), library::is_provided(language, name));
    names.free = free.into_iter().map(provided).collect();
    Ok(names)
}

pub(crate) fn name_of(program: &Program, var: Var) -> &str {
    program.variable(var).name.trim_matches('$')
}

fn top_level_variables(program: &Program) -> BTreeSet<Var> {
    let assigned = program.script.iter().filter_map(|stmt| match &stmt.kind {
        StmtKind::Assign { target, .. } => target.as_var(),
        _ => None,
    });
    assigned.collect()
}

impl Setting {
    /// Marks the globals that are Synoema's.
    pub(crate) fn mark_known(&self, program: &mut Program) {
        let mut mark = |expr: &mut Expr| {
            let ExprKind::Global(path) = expr.kind.clone() else {
                return;
            };
            let mut members = path.split('.');
            let root = members.next().unwrap_or_default();
            match root {
                // Python has `True`, and its writer here may not know.
                "true" | "false" => expr.kind = ExprKind::Bool(root == "true"),
                _ if self.known.iter().any(|known| &*known.name == root) => {
                    expr.kind = ExprKind::Global(format!("{MARK}{root}").into());
                    for member in members {
                        expr.kind = ExprKind::Attribute(expr.clone().into(), member.into());
                    }
                }
                _ => {}
            }
        };
        rewrite_exprs(&mut program.script, &mut mark);
        for function in &mut program.functions {
            rewrite_exprs(&mut function.body, &mut mark);
        }
    }

    /// The variables that stay at the top level though no function reads them: those that Synoema
    /// does, and all of a file that runs nothing.
    pub(crate) fn kept_variables(&self, program: &Program) -> BTreeSet<Var> {
        let mut variables = top_level_variables(program);
        let is_binding = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Assign { .. });
        let runs_nothing = program
            .script
            .iter()
            .all(|it| is_binding(it) || is_comment(it))
            && !variables.iter().any(|var| name_of(program, *var) == "main");
        let is_used = |var: Var| {
            self.uses
                .iter()
                .any(|it| &*it.name == name_of(program, var))
        };
        variables.retain(|var| runs_nothing || is_used(*var));
        variables
    }

    /// Refuses the statements that would make a second `main`.
    pub(crate) fn check_script(&self, program: &Program) -> Result<(), Refusal> {
        match program.script.iter().find(|stmt| !is_comment(stmt)) {
            Some(stmt) if self.defined.contains("main") => Err(Refusal::new(
                stmt.span,
                "This statement runs at the top level, beside a `main`",
                "The top level holds only definitions. Move it into `main`.",
            )),
            _ => Ok(()),
        }
    }
}
