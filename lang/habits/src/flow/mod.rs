//! Statements that return early, loop and assign, rewritten as one expression.
//!
//! An assignment becomes a new binding of the name. A loop becomes a fold or a local function,
//! whose state is the names that its body assigns.

mod analysis;
mod sharing;

use analysis::{always_leaves, distinct, leaves};
pub(crate) use analysis::{assigned, returns};
pub(crate) use sharing::Sharing;

use crate::bindings::{Local, may_fail, place};
use crate::code::{ATOM, Code};
use crate::habit::{self, Habit};
use crate::inspect::reads_any;

/// Bounds on the code that is copied into branches, and on how deeply that nests.
const MAX_BYTES: usize = 1 << 16;
const MAX_DEPTH: usize = 100;

#[derive(Clone, Debug)]
pub(crate) enum Stmt {
    /// A comment or a signature.
    Line(String),
    Bind(Binding),
    Value(Code),
    Return(Code),
    Break,
    Continue,
    If(Code, Vec<Stmt>, Vec<Stmt>),
    /// A pattern, a list and the body.
    For(Code, Code, Vec<Stmt>),
    /// A test, the body, and the step that follows each turn.
    While(Code, Vec<Stmt>, Vec<Stmt>),
}

#[derive(Clone, Debug)]
pub(crate) struct Binding {
    /// All that comes before the value, such as `f x =`.
    pub head: String,
    pub names: Vec<String>,
    pub value: Code,
    pub effect: Effect,
}

/// What the writer's language would have done with the names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Made new ones, for this block only.
    Declares,
    /// The same, and evaluated the value only once it was needed.
    Defers,
    /// Made or changed those of this function.
    Sets,
    /// Changed ones that exist, in this function or around it.
    Changes,
    /// Changed the value itself, which a caller may share.
    Mutates,
}

impl Effect {
    fn is_declaration(self) -> bool {
        matches!(self, Effect::Declares | Effect::Defers)
    }
}

impl Binding {
    pub fn is_function(&self) -> bool {
        let first = self.head.split(' ').next();
        self.names.first().map(String::as_str) == first && self.head.matches(' ').count() > 1
    }

    /// Whether it is an equation that leaves no arguments for a further one.
    pub fn is_whole_function(&self) -> bool {
        self.is_function() && takes_everything(self.head.trim_end_matches(" ="))
    }

    pub fn line(&self) -> String {
        self.value.after(&self.head)
    }
}

/// What is evaluated when a block is left without a `return`.
#[derive(Clone, Copy, Default)]
struct Exits<'a> {
    /// `None` makes the block's last expression its value.
    end: Option<&'a Code>,
    on_break: Option<&'a Code>,
    on_continue: Option<&'a Code>,
}

pub(crate) struct Flow<'a> {
    /// The functions that are being defined.
    pub enclosing: &'a [String],
    /// The deferred bindings so far whose values may fail.
    pub failing: Vec<String>,
    pub fresh: &'a mut dyn FnMut(&str) -> String,
    pub depth: usize,
}

/// `Err` may name the habit that has no faithful translation.
type Lowered = Result<Code, Option<&'static Habit>>;

impl Flow<'_> {
    /// `scope` holds the names that the statements may change.
    pub fn lower(&mut self, stmts: &[Stmt], scope: &[String]) -> Lowered {
        self.block(stmts, scope, Exits::default())
    }

    fn block(&mut self, stmts: &[Stmt], scope: &[String], exits: Exits) -> Lowered {
        self.depth += 1;
        let code = if self.depth > MAX_DEPTH {
            Err(None)
        } else {
            self.sequence(stmts, scope.to_vec(), exits)
        };
        self.depth -= 1;
        code.and_then(|code| {
            if code.text.len() > MAX_BYTES {
                Err(None)
            } else {
                Ok(code)
            }
        })
    }

    fn sequence(&mut self, stmts: &[Stmt], mut scope: Vec<String>, exits: Exits) -> Lowered {
        let mut lines: Vec<String> = Vec::new();
        for (index, stmt) in stmts.iter().enumerate() {
            let rest = &stmts[index + 1..];
            let value = match stmt {
                Stmt::Line(line) => {
                    lines.push(line.clone());
                    continue;
                }
                Stmt::Bind(binding) => {
                    check_change(binding, &scope, exits)?;
                    check_redefinition(binding, rest)?;
                    if self.is_delicate(binding) {
                        scope.extend(binding.names.iter().cloned());
                        let body = self.block(rest, &scope, exits)?;
                        let signature = format!("{} : ", binding.names.join(""));
                        let above = lines.pop_if(|line| line.starts_with(&signature));
                        let own = above.map(Stmt::Line).into_iter().chain([stmt.clone()]);
                        let local = Local::failing(own.collect()).ok_or(None)?;
                        let placed = place(&[&local], &body, self.enclosing);
                        return Ok(Code::block(lines, placed.ok_or(Some(habit::LAZY))?));
                    }
                    let is_result = |end: &Code| binding.head.strip_suffix(" =") == Some(&end.text);
                    if !(rest.is_empty() && exits.end.is_some_and(is_result)) {
                        scope.extend(binding.names.iter().cloned());
                        lines.push(binding.line());
                        continue;
                    }
                    binding.value.clone()
                }
                Stmt::Value(value) if !rest.is_empty() || exits.end.is_some() => {
                    lines.push(value.at(1));
                    continue;
                }
                Stmt::Return(_) | Stmt::Break | Stmt::Continue if !rest.is_empty() => {
                    return Err(None);
                }
                Stmt::Value(value) | Stmt::Return(value) => value.clone(),
                Stmt::Break => exits.on_break.ok_or(None)?.clone(),
                Stmt::Continue => exits.on_continue.ok_or(None)?.clone(),
                Stmt::If(test, yes, no) => {
                    self.conditional(test, [yes, no], rest, &scope, exits)?
                }
                Stmt::For(pattern, list, body) => {
                    let rest = self.block(rest, &scope, exits)?;
                    self.for_loop(pattern, list, body, rest, &scope)?
                }
                Stmt::While(test, body, step) => {
                    let rest = self.block(rest, &scope, exits)?;
                    self.while_loop(test, body, step, rest, &scope)?
                }
            };
            return Ok(Code::block(lines, value));
        }
        Ok(Code::block(
            lines,
            exits.end.cloned().unwrap_or_else(Code::unit),
        ))
    }

    /// Whether a binding must not be evaluated unless it is needed.
    fn is_delicate(&mut self, binding: &Binding) -> bool {
        let uses_failing = || self.failing.iter().any(|name| binding.value.mentions(name));
        let is_delicate = binding.effect == Effect::Defers
            && !binding.is_function()
            && (uses_failing() || may_fail(binding));
        if is_delicate {
            self.failing.extend(binding.names.iter().cloned());
        }
        is_delicate
    }

    fn conditional(
        &mut self,
        test: &Code,
        branches: [&[Stmt]; 2],
        rest: &[Stmt],
        scope: &[String],
        exits: Exits,
    ) -> Lowered {
        let [in_yes, in_no] = branches.map(assigned);
        let mut later_scope = scope.to_vec();
        later_scope.extend(in_yes.iter().filter(|name| in_no.contains(name)).cloned());
        let after = match rest {
            [] => exits.end.cloned(),
            _ => Some(self.block(rest, &later_scope, exits)?),
        };
        let mut both = |end: Option<&Code>| -> Lowered {
            let [yes, no] =
                branches.map(|branch| self.block(branch, scope, Exits { end, ..exits }));
            Ok(Code::conditional(test.clone(), yes?, no?))
        };
        let leaves = branches.iter().any(|branch| leaves(branch, true));
        let Some(after) = after.as_ref().filter(|_| !leaves && !rest.is_empty()) else {
            // Code that follows branches which all leave would be lost.
            if !rest.is_empty() && branches.iter().all(|branch| always_leaves(branch)) {
                return Err(None);
            }
            return both(after.as_ref());
        };
        let mut changed = distinct(in_yes.iter().chain(&in_no));
        changed.retain(|name| later_scope.contains(name) && after.mentions(name));
        let line = match bundle(&changed) {
            Some(state) => both(Some(&state))?.after(&format!("{} =", state.text)),
            None => both(None)?.text,
        };
        Ok(Code::block(vec![line], after.clone()))
    }

    fn for_loop(
        &mut self,
        pattern: &Code,
        list: &Code,
        body: &[Stmt],
        rest: Code,
        scope: &[String],
    ) -> Lowered {
        let mut state = assigned(body);
        state.retain(|name| scope.contains(name) && !pattern.mentions(name));
        let inner = [scope, &crate::reader::names_in(pattern)].concat();
        if leaves(body, false) {
            // What follows the loop is copied into it, where the loop's variable would hide another.
            if reads_any(&rest, &crate::reader::names_in(pattern)) {
                return Err(Some(habit::SHADOWING));
            }
            let (name, more) = ((self.fresh)("loop"), (self.fresh)("rest"));
            let call = |list: &str| Code::call(&format!("{name} {list}"), &arguments(&state));
            let again = Code::new(call(&more).text, ATOM - 1);
            let exits = Exits {
                end: Some(&again),
                on_break: Some(&rest),
                on_continue: Some(&again),
            };
            let turn = self.block(body, &inner, exits)?;
            let equations = vec![
                rest.after(&format!("{} =", call("[]").text)),
                turn.after(&format!(
                    "{} =",
                    call(&format!("({}:{more})", pattern.at(ATOM))).text
                )),
            ];
            return Ok(Code::block(
                equations,
                Code::new(call(&list.at(ATOM)).text, ATOM - 1),
            ));
        }
        let state = bundle(&state);
        let unit = Code::unit();
        let exits = Exits {
            end: state.as_ref(),
            on_break: None,
            on_continue: Some(state.as_ref().unwrap_or(&unit)),
        };
        let turn = self.block(body, &inner, exits)?;
        let Some(state) = state else {
            let each = Code::call(
                "for_each",
                &[Code::lambda(vec![pattern.clone()], turn), list.clone()],
            );
            return Ok(if rest.text == "()" {
                each
            } else {
                Code::block(vec![each.text], rest)
            });
        };
        let step = Code::lambda(vec![state.clone(), pattern.clone()], turn);
        let fold = Code::call("foldl", &[step, state.clone(), list.clone()]);
        Ok(if rest.text == state.text {
            fold
        } else {
            Code::block(vec![fold.after(&format!("{} =", state.text))], rest)
        })
    }

    fn while_loop(
        &mut self,
        test: &Code,
        body: &[Stmt],
        step: &[Stmt],
        rest: Code,
        scope: &[String],
    ) -> Lowered {
        let mut state = distinct(assigned(body).iter().chain(&assigned(step)));
        state.retain(|name| scope.contains(name));
        let state = if state.is_empty() {
            vec![Code::unit()]
        } else {
            arguments(&state)
        };
        let call = Code::call(&(self.fresh)("loop"), &state);
        let again = self.block(
            step,
            scope,
            Exits {
                end: Some(&call),
                ..Exits::default()
            },
        )?;
        let turn = self.block(
            body,
            scope,
            Exits {
                end: Some(&again),
                on_break: Some(&rest),
                on_continue: Some(&again),
            },
        )?;
        let is_endless = test.text == "true" && (rest.text == "()" || leaves(body, false));
        let turn = if is_endless {
            turn
        } else {
            Code::conditional(test.clone(), turn, rest)
        };
        Ok(Code::block(
            vec![turn.after(&format!("{} =", call.text))],
            call,
        ))
    }
}

/// Whether these patterns, with spaces between them, match all arguments.
pub(crate) fn takes_everything(params: &str) -> bool {
    params.split_whitespace().all(|param| {
        let is_name = param.starts_with(|c: char| c.is_lowercase() || c == '_');
        param == "()" || is_name && !["true", "false"].contains(&param)
    })
}

fn check_change(
    binding: &Binding,
    scope: &[String],
    exits: Exits,
) -> Result<(), Option<&'static Habit>> {
    // The code that follows a block is copied into it, where the block's own name would hide another.
    let copied = [exits.end, exits.on_break, exits.on_continue];
    if binding.effect.is_declaration()
        && copied
            .iter()
            .flatten()
            .any(|code| reads_any(code, &binding.names))
    {
        return Err(Some(habit::SHADOWING));
    }
    let is_private = |name: &String| match binding.effect {
        Effect::Declares | Effect::Defers => true,
        // The next turn would have to see it.
        Effect::Sets => {
            exits.on_continue.is_none() || !binding.value.mentions(name) || scope.contains(name)
        }
        Effect::Changes | Effect::Mutates => scope.contains(name),
    };
    match binding.names.iter().all(is_private) {
        true => Ok(()),
        false => Err(Some(habit::SHARED_CHANGE)),
    }
}

/// A function that is defined twice in a row would become two equations, of which the first wins.
fn check_redefinition(binding: &Binding, rest: &[Stmt]) -> Result<(), Option<&'static Habit>> {
    match rest.iter().find(|stmt| !matches!(stmt, Stmt::Line(_))) {
        Some(Stmt::Bind(next))
            if next.names == binding.names && next.is_function() && binding.is_whole_function() =>
        {
            Err(Some(habit::SHADOWING))
        }
        _ => Ok(()),
    }
}

fn arguments(names: &[String]) -> Vec<Code> {
    names.iter().map(Code::name).collect()
}

/// Names as one value, which reads the same as a pattern.
fn bundle(names: &[String]) -> Option<Code> {
    match names.len() {
        0 => None,
        1 | 2 => Some(Code::tuple(arguments(names))),
        _ => Some(Code::atom(format!("{{{}}}", names.join(", ")))),
    }
}
