//! Brings a program into the form that the emitter takes. None of this needs a type.
//!
//! Afterwards every named function stands at the top level, and takes the outer variables that it
//! uses as parameters. Whatever changes a variable is a statement of its own.

mod aliases;
pub(crate) mod build;
mod calls;
mod captures;
mod changes;
mod counting;
mod defaults;
mod hoist;
mod javascript;
mod liveness;
mod printing;
mod python;
mod rows;
mod scopes;
mod searches;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::ast::{Expr, ExprKind, FunctionId, Language, Span, Stmt, StmtKind, Var};
use crate::outside::Setting;
use crate::refusal::Refusal;
use crate::visit::{each_expr, rewrite_exprs, rewrite_stmts};

pub(crate) use changes::Changes;
pub(crate) use liveness::Liveness;

pub(crate) struct Program {
    pub language: Language,
    pub variables: Vec<Variable>,
    pub functions: Vec<Definition>,
    /// The statements at the top level, which become `main`.
    pub script: Vec<Stmt>,
    /// The top-level variables that functions use and nothing changes, with their statements.
    pub constants: BTreeMap<Var, (Span, Expr)>,
    pub liveness: Liveness,
}

pub(crate) struct Variable {
    pub name: Rc<str>,
    /// Where it is declared.
    pub span: Span,
    /// The named function that it belongs to.
    pub owner: Option<FunctionId>,
    /// It is bound once, outside any loop, and never changed in place.
    pub is_stable: bool,
    /// What a stable variable is bound to, unless it is a parameter.
    pub value: Option<Expr>,
}

impl Variable {
    /// Whether JavaScript only assigns to it, which makes it global there.
    pub fn is_undeclared(&self) -> bool {
        self.name.ends_with('$')
    }
}

#[derive(Default)]
pub(crate) struct Definition {
    pub name: Rc<str>,
    pub name_span: Span,
    /// The top-level statement that it is, or is in.
    pub statement: Span,
    pub is_top_level: bool,
    /// Those that it declares, and then the outer variables that it uses.
    pub params: Vec<Var>,
    /// One for each declared parameter.
    pub defaults: Vec<Option<Expr>>,
    /// Likewise.
    pub annotations: Vec<Option<Expr>>,
    /// The last declared parameter takes all further arguments.
    pub has_rest: bool,
    /// It prints or reads input, or calls a function that does.
    pub prints: bool,
    pub body: Vec<Stmt>,
    /// The parameters that it changes in place, and the outer variables that it changes at all.
    pub changed: BTreeSet<Var>,
    /// Those of them that it gives back beside its result, since a caller needs them.
    pub outputs: Vec<Var>,
}

/// Gives each name its meaning.
pub(crate) fn resolve(language: Language, mut statements: Vec<Stmt>) -> Result<Program, Refusal> {
    if language == Language::Python {
        python::expand(&mut statements)?;
    }
    scopes::resolve(language, statements)
}

pub(crate) fn prepare(
    language: Language,
    statements: Vec<Stmt>,
    setting: &Setting,
) -> Result<Program, Refusal> {
    let mut program = resolve(language, statements)?;
    setting.mark_known(&mut program);
    let kept = setting.kept_variables(&program);
    if language == Language::Python {
        python::simplify(&mut program);
    }
    calls::normalise(&mut program)?;
    printing::find(&mut program);
    if language == Language::Python {
        printing::check_iterators(&program)?;
        defaults::share(&mut program);
    } else {
        searches::loop_over_matches(&mut program);
    }
    aliases::name_by_place(&mut program);
    if program.is_javascript() {
        javascript::spell_out(&mut program);
    }
    rows::name_by_place(&mut program);
    if language == Language::Python {
        counting::count_turns(&mut program);
    }
    captures::lift(&mut program, kept);
    setting.check_script(&program)?;
    if program.is_javascript() {
        javascript::simplify(&mut program);
    }
    hoist::hoist(&mut program)?;
    program.number_nodes();
    program.liveness = Liveness::of(&program);
    Ok(program)
}

impl Program {
    fn is_javascript(&self) -> bool {
        self.language == Language::JavaScript
    }

    pub fn variable(&self, var: Var) -> &Variable {
        &self.variables[var.0 as usize]
    }

    pub fn function(&self, id: FunctionId) -> &Definition {
        &self.functions[id.0 as usize]
    }

    pub fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    /// Those that the script or another function mentions.
    pub fn mentioned_functions(&self) -> BTreeSet<FunctionId> {
        let mut mentioned = BTreeSet::new();
        for owner in self.owners() {
            each_expr(self.body(owner), &mut |expr| match expr.kind {
                ExprKind::Function(id) if Some(id) != owner => _ = mentioned.insert(id),
                _ => {}
            });
        }
        mentioned
    }

    /// The expression itself, or what the stable variable that it names is bound to.
    pub fn see_through<'a>(&'a self, expr: &'a Expr) -> &'a Expr {
        let value = expr
            .as_var()
            .and_then(|var| self.variables.get(var.0 as usize));
        value.and_then(|it| it.value.as_ref()).unwrap_or(expr)
    }

    fn declare(&mut self, name: &str, span: Span, owner: Option<FunctionId>) -> Var {
        self.variables.push(Variable {
            name: name.into(),
            span,
            owner,
            is_stable: false,
            value: None,
        });
        Var(self.variables.len() as u32 - 1)
    }

    /// The variables that a function other than their own binds anew.
    fn rebound_from_inside(&self) -> BTreeSet<Var> {
        let mut found = BTreeSet::new();
        for id in self.function_ids() {
            let rebound = Changes::of(self, &self.function(id).body).rebound;
            found.extend(
                rebound
                    .iter()
                    .filter(|var| self.variable(**var).owner != Some(id)),
            );
        }
        found
    }

    /// Each function, and then the script as `None`.
    fn owners(&self) -> Vec<Option<FunctionId>> {
        self.function_ids().map(Some).chain([None]).collect()
    }

    pub fn body(&self, owner: Option<FunctionId>) -> &[Stmt] {
        owner.map_or(&self.script, |id| &self.function(id).body)
    }

    fn body_mut(&mut self, owner: Option<FunctionId>) -> &mut Vec<Stmt> {
        match owner {
            Some(id) => &mut self.functions[id.0 as usize].body,
            None => &mut self.script,
        }
    }

    /// Rewrites each body, which is out of the program meanwhile.
    fn rewrite_bodies(
        &mut self,
        mut rewrite: impl FnMut(&mut Program, Option<FunctionId>, &mut Vec<Stmt>),
    ) {
        for owner in self.owners() {
            let mut body = std::mem::take(self.body_mut(owner));
            rewrite(self, owner, &mut body);
            *self.body_mut(owner) = body;
        }
    }

    fn number_nodes(&mut self) {
        let mut last = 0;
        let mut next = || {
            last += 1;
            last
        };
        self.rewrite_bodies(|_, _, body| {
            rewrite_exprs(body, &mut |expr| expr.id = next());
            rewrite_stmts(body, &mut |stmt| stmt.id = next());
        });
        for (_, value) in self.constants.values_mut() {
            value.rewrite(&mut |expr| {
                expr.id = next();
                if let ExprKind::Lambda(function) = &mut expr.kind {
                    rewrite_stmts(&mut function.body, &mut |stmt| stmt.id = next());
                }
            });
        }
    }
}

pub(crate) fn is_comment(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Comment(_))
}
