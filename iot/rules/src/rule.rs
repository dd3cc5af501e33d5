//! Finds a program's rules, and what their source says about them.

use std::collections::HashMap;

use sno_syntax::ast::{self, Decl, PatternKind};
use sno_syntax::{Code, Diagnostic, Span};
use sno_types::{Checked, Def, DefId, Literal, Program, SafePin, TypeId, TypeView};

use crate::{Pins, Scalar, ScalarType};

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub name: String,
    pub def: DefId,
    pub span: Span,
    pub params: Vec<Param>,
    pub result: ScalarType,
    /// What its `--- safe:` lines say.
    pub(crate) declared: sno_types::SafeState,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Param {
    /// As [`param_name`] gives it.
    pub name: String,
    pub ty: ScalarType,
}

/// What a rule's outputs become after a trap.
#[derive(Clone, Debug, PartialEq)]
pub struct SafeState {
    pub result: Scalar,
    /// Each pin's level. Any other pin that the rule has written goes low.
    pub pins: Vec<(u8, bool)>,
}

/// The entry file's rules, in source order. A program with errors has none.
pub fn rules(checked: &Checked) -> Result<Vec<Rule>, Box<Diagnostic>> {
    let defs: HashMap<&str, DefId> = checked.rules().collect();
    let Some(program) = checked.program().filter(|_| !defs.is_empty()) else {
        return Ok(Vec::new());
    };
    // Only the syntax tree has the parameters' names.
    let decls = checked.syntax().decls.iter();
    let found = decls.filter_map(|decl| match decl {
        Decl::Function(function) => Some(rule(program, *defs.get(&*function.name.name)?, function)),
        _ => None,
    });
    found.collect()
}

fn rule(program: &Program, def: DefId, function: &ast::Function) -> Result<Rule, Box<Diagnostic>> {
    let (name, span) = (function.name.name.to_string(), function.name.span);
    let refuse = |part: String| {
        Diagnostic::error(
            Code::UnsupportedTarget,
            span,
            format!("{part} of {name} must be Int, Bool, Float or ()"),
            "Pass the fields one by one and build the larger value inside the rule. Give a choice \
             as a numbered Int. A helper needs a name that does not start with `rule_`.",
        )
    };
    let (mut params, mut rest) = (Vec::new(), program.def(def).ty);
    while let TypeView::Function(param, result) = program.view(rest) {
        let name = param_name(program.def(def), Some(function), params.len());
        let ty = scalar(program, param).ok_or_else(|| refuse(format!("The parameter {name}")))?;
        params.push(Param { name, ty });
        rest = result;
    }
    Ok(Rule {
        result: scalar(program, rest).ok_or_else(|| refuse("The result".to_owned()))?,
        name,
        def,
        span,
        params,
        declared: program.safe_state(def).cloned().unwrap_or_default(),
    })
}

fn scalar(program: &Program, ty: TypeId) -> Option<ScalarType> {
    match program.view(ty) {
        TypeView::Int
        | TypeView::Variable {
            fallback: sno_types::Fallback::Int,
            ..
        } => Some(ScalarType::Int),
        TypeView::Bool => Some(ScalarType::Bool),
        TypeView::Float => Some(ScalarType::Float),
        TypeView::Unit => Some(ScalarType::Unit),
        _ => None,
    }
}

/// A safe result is never a character or a string.
pub(crate) fn safe_result(literal: &Literal) -> Scalar {
    match *literal {
        Literal::Int(number) => Scalar::Int(number),
        Literal::Bool(flag) => Scalar::Bool(flag),
        Literal::Float(number) => Scalar::Float(number),
        _ => Scalar::Unit,
    }
}

/// The first name that an equation gives a parameter, or else `arg1`, `arg2` and so on.
pub fn param_name(def: &Def, written: Option<&ast::Function>, position: usize) -> String {
    let contract = def
        .function
        .as_ref()
        .and_then(|function| function.contract.as_ref());
    if let Some(Some(name)) = contract.and_then(|contract| contract.param_names.get(position)) {
        return name.to_string();
    }
    for equation in written.iter().flat_map(|function| &function.equations) {
        for (index, pattern) in equation.params.iter().enumerate() {
            match &pattern.kind {
                PatternKind::Var(name) if index == position => return name.name.to_string(),
                // A bare one takes the patterns after it, so their positions are not the parameters'.
                PatternKind::Constructor { .. } => break,
                _ => {}
            }
        }
    }
    format!("arg{}", position + 1)
}

impl Param {
    /// Whether its value comes from outside, as a reading does.
    pub fn is_input(&self) -> bool {
        self.ty != ScalarType::Unit && !self.is_prev()
    }

    pub fn is_prev(&self) -> bool {
        self.name == "prev"
    }
}

impl Rule {
    pub fn inputs(&self) -> impl Iterator<Item = &Param> {
        self.params.iter().filter(|param| param.is_input())
    }

    /// Refuses a `prev` that cannot hold the result.
    pub fn check_prev(&self) -> Result<(), Box<Diagnostic>> {
        match self.params.iter().find(|param| param.is_prev()) {
            Some(prev) if prev.ty != self.result => Err(Box::new(Diagnostic::error(
                Code::TypeMismatch,
                self.span,
                format!("Type mismatch: expected {}, found {}", self.result, prev.ty),
                format!(
                    "A parameter called `prev` gets the previous result, so it must be {}. Give it \
                     that type, or another name.",
                    self.result
                ),
            ))),
            _ => Ok(()),
        }
    }

    /// It fails for any rule that a device's loop cannot run.
    pub fn safe_state(&self) -> Result<SafeState, Box<Diagnostic>> {
        self.check_prev()?;
        let pin = |safe: &SafePin| match Pins::numbered(safe.number.into()) {
            Some(number) => Ok((number, safe.level)),
            None => Err(Diagnostic::error(
                Code::UnsupportedTarget,
                safe.span,
                format!("Only Linux can have a pin {}", safe.number),
                format!(
                    "On a board or in a simulation, use a pin below {}.",
                    Pins::COUNT
                ),
            )
            .into()),
        };
        let result = self.declared.result.as_ref();
        Ok(SafeState {
            result: result.map_or(self.result.zero(), |(literal, _)| safe_result(literal)),
            pins: self
                .declared
                .pins
                .iter()
                .map(pin)
                .collect::<Result<_, Box<Diagnostic>>>()?,
        })
    }
}
