//! A `try` whose failure can be told beforehand is an `if`.
//!
//! Only its first statement may fail: in a conversion, a search, a division, an element or an empty `max`.

use tree_sitter::Node;

use super::Reader;
use crate::ast::{BinaryOp, CompareOp, Expr, ExprKind, LogicOp, Stmt, StmtKind};
use crate::prepare::{build, is_comment};
use crate::read::Read;
use crate::read::tree::{child, parts, span};
use crate::read::unsupported::{self, Construct};
use crate::visit::{each_expr, each_stmt};

/// The functions and methods that raise nothing for values of the right types.
const HARMLESS: &str = "abs add append bool count endswith get isalpha isdigit isinstance len lower lstrip print replace \
    rstrip sorted startswith str strip sum upper";

/// Which exceptions a handler takes.
#[derive(Clone, Copy, Default)]
struct Caught {
    value: bool,
    kind: bool,
    key: bool,
    position: bool,
    division: bool,
}

impl Caught {
    fn add(&mut self, class: &str) -> Option<()> {
        match class {
            "ValueError" => self.value = true,
            "TypeError" => self.kind = true,
            "KeyError" => self.key = true,
            "IndexError" => self.position = true,
            "ZeroDivisionError" => self.division = true,
            "Exception" => {
                let all = [
                    "ValueError",
                    "TypeError",
                    "KeyError",
                    "IndexError",
                    "ZeroDivisionError",
                ];
                all.into_iter().try_for_each(|it| self.add(it))?;
            }
            _ => return None,
        }
        Some(())
    }

    /// Adds the tests under which an expression raises nothing that is caught. `None` if there are none such.
    fn guards(self, expr: &Expr, found: &mut Vec<Expr>) -> Option<()> {
        let span = expr.span;
        let before = found.len();
        for child in expr.children() {
            self.guards(child, found)?;
        }
        let flag = |value| ExprKind::Bool(value).at(span);
        let guard = match &expr.kind {
            // What is not always evaluated cannot be tested first.
            ExprKind::Logic(..) | ExprKind::Conditional(_) | ExprKind::Comprehension(_) => {
                return (found.len() == before).then_some(());
            }
            ExprKind::Lambda(_)
            | ExprKind::Assign(_)
            | ExprKind::Yield(_)
            | ExprKind::Unsupported(_) => return None,
            ExprKind::Binary(BinaryOp::Pow, ..) if self.division => return None,
            ExprKind::Binary(BinaryOp::Div | BinaryOp::FloorDiv | BinaryOp::Mod, _, divisor)
                if self.division =>
            {
                if matches!(&divisor.kind, ExprKind::Int(digits) if digits != "0") {
                    return Some(());
                }
                build::compare((**divisor).clone(), CompareOp::Ne, build::int(0, span))
            }
            ExprKind::Index(whole, key) if self.key || self.position => {
                let args = vec![
                    (**whole).clone(),
                    (**key).clone(),
                    flag(self.key),
                    flag(self.position),
                ];
                build::call_global("except.has", args, span)
            }
            ExprKind::Call(call) => match (&call.callee.kind, &call.args[..]) {
                (ExprKind::Name(name), [value])
                    if self.value && ["int", "float"].contains(&&**name) =>
                {
                    let args = vec![call.callee.clone(), value.clone(), flag(self.kind)];
                    build::call_global("except.converts", args, span)
                }
                (ExprKind::Attribute(whole, name), [wanted])
                    if self.value && &**name == "index" =>
                {
                    build::compare(wanted.clone(), CompareOp::In, (**whole).clone())
                }
                (ExprKind::Name(name), [whole])
                    if self.value
                        && ["max", "min"].contains(&&**name)
                        && call.keywords.is_empty() =>
                {
                    let size = build::call_global("len", vec![whole.clone()], span);
                    build::compare(size, CompareOp::Gt, build::int(0, span))
                }
                (ExprKind::Name(name) | ExprKind::Attribute(_, name), _) => {
                    return HARMLESS.split(' ').any(|it| it == &**name).then_some(());
                }
                _ => return None,
            },
            _ => return Some(()),
        };
        found.push(guard);
        Some(())
    }

    /// The test under which a block raises nothing that is caught.
    fn test(self, body: &[Stmt]) -> Option<Expr> {
        let (mut guards, mut is_first, mut is_plain) = (Vec::new(), true, true);
        each_stmt(body, &mut |stmt| {
            if is_comment(stmt) {
                return;
            }
            let mut own = Vec::new();
            let exprs = match &stmt.kind {
                StmtKind::Assign { target, value } if matches!(target.kind, ExprKind::Name(_)) => {
                    vec![value]
                }
                StmtKind::Update {
                    op: BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul,
                    ..
                }
                | StmtKind::Expr(_)
                | StmtKind::Return(_)
                | StmtKind::If { .. }
                | StmtKind::Break
                | StmtKind::Continue => stmt.exprs(),
                _ => return is_plain = false,
            };
            is_plain &= exprs.iter().all(|it| self.guards(it, &mut own).is_some());
            is_plain &= std::mem::take(&mut is_first) || own.is_empty();
            guards.append(&mut own);
        });
        // A guard evaluates its operands a second time.
        for guard in &guards {
            guard.walk(&mut |part| {
                if let ExprKind::Name(name) | ExprKind::Attribute(_, name) = &part.kind {
                    is_plain &= !["add", "append", "print"].contains(&&**name);
                }
            });
        }
        let both = |left: Expr, right: Expr| {
            let span = left.span;
            ExprKind::Logic(LogicOp::And, Box::new(left), Box::new(right)).at(span)
        };
        guards.into_iter().reduce(both).filter(|_| is_plain)
    }
}

impl Reader<'_> {
    /// Any other `try` gives the part that is in the way.
    pub(super) fn attempt(&mut self, node: Node) -> Read<Result<Stmt, Construct>> {
        let clauses = parts(node);
        let (handler, otherwise) = match clauses[..] {
            [_, handler] if handler.kind() != "finally_clause" => (handler, None),
            [_, handler, last] if last.kind() == "else_clause" => (handler, Some(last)),
            _ => return Ok(Err(unsupported::TRY_CLAUSES)),
        };
        let Some((caught, alias)) = self.caught(handler) else {
            return Ok(Err(unsupported::TRY_CLASS));
        };
        let mut yes = self.body(node, None)?;
        let Some(test) = caught.test(&yes) else {
            return Ok(Err(unsupported::TRY_BODY));
        };
        let no = self.body(handler, None)?;
        let mut reads_exception = false;
        each_expr(&no, &mut |expr| {
            reads_exception |=
                matches!(&expr.kind, ExprKind::Name(name) if Some(&**name) == alias.as_deref());
        });
        if reads_exception {
            return Ok(Err(unsupported::TRY_EXCEPTION));
        }
        if let Some(clause) = otherwise {
            yes.extend(self.body(clause, None)?);
        }
        Ok(Ok(StmtKind::If { test, yes, no }.at(span(node))))
    }

    /// Also gives the name for the exception.
    fn caught(&self, handler: Node) -> Option<(Caught, Option<String>)> {
        if handler.kind() != "except_clause" {
            return None;
        }
        let header = &self.cx.text[handler.start_byte()..child(handler, ":")?.start_byte()];
        let classes = header.strip_prefix("except")?.replace(['(', ')', ','], " ");
        let mut caught = Caught::default();
        if classes.trim().is_empty() {
            caught.add("Exception")?;
        }
        let mut words = classes.split_whitespace();
        for class in words.by_ref().take_while(|it| *it != "as") {
            caught.add(class)?;
        }
        Some((caught, words.next().map(str::to_owned)))
    }
}
