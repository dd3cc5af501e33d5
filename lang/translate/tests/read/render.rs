//! Writes a tree as s-expressions, in the form that `cpython.py` gives CPython's.

use sno_translate::ast::*;
use sno_translate::refusal::Refusal;

#[derive(Clone, Copy, PartialEq)]
pub enum Render<'a> {
    /// With comments, and with what refusals say about this text.
    Content(&'a str),
    /// What CPython knows too, with the span of each node.
    Placed,
    /// The same without spans.
    Bare,
}

fn form(head: &str, parts: impl IntoIterator<Item = String>) -> String {
    let words: Vec<String> = [head.to_string()].into_iter().chain(parts).collect();
    format!("({})", words.join(" "))
}

fn quote(text: &str) -> String {
    let escape = |c: char| match c {
        ' '..='~' if c != '"' && c != '<' => c.to_string(),
        _ => format!("<{:x}>", c as u32),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

impl Render<'_> {
    fn refusal(self, refusal: &Refusal) -> String {
        let Render::Content(text) = self else {
            return "unsupported".into();
        };
        let construct = refusal.message.trim_end_matches(" has no translation");
        format!("<{}: {construct}>", &text[refusal.span.range()])
    }

    pub fn block(self, block: &[Stmt]) -> String {
        let is_shown = |stmt: &&Stmt| {
            matches!(self, Render::Content(_)) || !matches!(stmt.kind, StmtKind::Comment(_))
        };
        let shown: Vec<String> = block
            .iter()
            .filter(is_shown)
            .map(|s| self.stmt(s))
            .collect();
        format!("[{}]", shown.join(" "))
    }

    fn placed(self, text: String, span: Span) -> String {
        if self != Render::Placed || text == "unsupported" {
            return text;
        }
        format!("{text}@{}:{}", span.start, span.end)
    }

    fn stmt(self, stmt: &Stmt) -> String {
        self.placed(self.unplaced(stmt), stmt.span)
    }

    fn unplaced(self, stmt: &Stmt) -> String {
        let e = |expr: &Expr| self.expr(expr);
        let b = |block: &[Stmt]| self.block(block);
        let declared = |scope: &Scope| match scope {
            Scope::Block => "let",
            Scope::Function => "var",
        };
        match &stmt.kind {
            StmtKind::Comment(line) => form("#", [quote(line)]),
            StmtKind::Expr(value) => form("do", [e(value)]),
            StmtKind::Assign { target, value } => form("=", [e(target), e(value)]),
            StmtKind::Update { target, op, value } => {
                form(&format!("{op:?}="), [e(target), e(value)])
            }
            StmtKind::Declare {
                scope,
                target,
                value,
            } => form(declared(scope), [e(target), self.optional(value)]),
            StmtKind::If { test, yes, no } => form("if", [e(test), b(yes), b(no)]),
            StmtKind::While {
                test,
                body,
                step,
                otherwise,
            } => form("while", [e(test), b(body), b(step), b(otherwise)]),
            StmtKind::For {
                scope,
                target,
                iterable,
                body,
                otherwise,
            } => {
                let head = format!("for{}", scope.as_ref().map_or("", declared));
                form(&head, [e(target), e(iterable), b(body), b(otherwise)])
            }
            StmtKind::Block(block) => b(block),
            StmtKind::Return(value) => form("return", [self.optional(value)]),
            StmtKind::Break => "break".into(),
            StmtKind::Continue => "continue".into(),
            StmtKind::Raise(message) => form("raise", [e(message)]),
            StmtKind::Assert { test, message } => form("assert", [e(test), self.optional(message)]),
            StmtKind::Delete(target) => form("del", [e(target)]),
            StmtKind::Function(function) => self.function(function),
            StmtKind::Import { name, path } => format!("(import {name} {path})"),
            StmtKind::Global(name) => format!("(global {name})"),
            StmtKind::Nonlocal(name) => format!("(nonlocal {name})"),
            StmtKind::Unsupported(refusal) => self.refusal(refusal),
        }
    }

    fn function(self, function: &Function) -> String {
        let param = |param: &Param| {
            let rest = [
                self.optional(&param.default),
                self.optional(&param.annotation),
            ];
            form(&self.expr(&param.target), rest)
        };
        let mut parts = vec![function.name.as_deref().unwrap_or("-").to_string()];
        parts.extend(function.params.iter().map(param));
        parts.push(match (&function.name, function.body.as_slice()) {
            // A lambda's `return` is not in the text.
            (None, [only]) if self == Render::Placed => format!("[{}]", self.unplaced(only)),
            (_, body) => self.block(body),
        });
        parts.extend(function.decorators.iter().map(|expr| self.expr(expr)));
        form("def", parts)
    }

    fn optional(self, expr: &Option<Expr>) -> String {
        expr.as_ref().map_or("-".into(), |expr| self.expr(expr))
    }

    fn part(self, part: &Part) -> String {
        match part {
            Part::Text(text) => quote(text),
            Part::Value {
                value,
                conversion,
                format,
            } => {
                // CPython 3.11 does not know where the code of a field stands.
                let inner = if self == Render::Placed {
                    Render::Bare
                } else {
                    self
                };
                let format = format.iter().map(|part| inner.part(part));
                let head = format!("!{}", conversion.unwrap_or('-'));
                form(&head, [inner.expr(value)].into_iter().chain(format))
            }
        }
    }

    fn clause(self, clause: &Clause) -> String {
        match clause {
            Clause::For { target, iterable } => {
                form("for", [self.expr(target), self.expr(iterable)])
            }
            Clause::If(test) => form("if", [self.expr(test)]),
        }
    }

    fn expr(self, expr: &Expr) -> String {
        let e = |expr: &Expr| self.expr(expr);
        let text = match &expr.kind {
            ExprKind::None => "None".into(),
            ExprKind::Undefined => "Undefined".into(),
            ExprKind::Bool(true) => "True".into(),
            ExprKind::Bool(false) => "False".into(),
            ExprKind::Int(digits) => digits.clone(),
            ExprKind::Float(value) => format!("float:{:x}", value.to_bits()),
            ExprKind::Text(text) => quote(text),
            ExprKind::Regex { pattern, flags } => format!("/{pattern}/{flags}"),
            ExprKind::Template(parts) => form("template", parts.iter().map(|part| self.part(part))),
            ExprKind::Name(name) if self == Render::Placed && name.starts_with("$value") => {
                "$value".into()
            }
            ExprKind::Name(name) => name.to_string(),
            ExprKind::List(items) => form("list", items.iter().map(e)),
            ExprKind::Set(items) => form("set", items.iter().map(e)),
            ExprKind::Sequence(items) => form(",", items.iter().map(e)),
            // Nor does it place tuples and stars as we do.
            ExprKind::Tuple(items) => return form("tuple", items.iter().map(e)),
            ExprKind::Spread(value) => return form("*", [e(value)]),
            ExprKind::Dict(entries) => {
                let entry =
                    |(key, value): &(Option<Expr>, Expr)| form(&self.optional(key), [e(value)]);
                form("dict", entries.iter().map(entry))
            }
            ExprKind::Unary(op, value) => form(&format!("{op:?}"), [e(value)]),
            ExprKind::Binary(op, left, right) => form(&format!("{op:?}"), [e(left), e(right)]),
            ExprKind::Logic(op, left, right) => {
                return form(&format!("{op:?}"), [e(left), e(right)]);
            }
            ExprKind::Compare(first, links) => {
                let links = links.iter().map(|(op, next)| format!("{op:?} {}", e(next)));
                form(&e(first), links)
            }
            ExprKind::Conditional(parts) => form("?", parts.iter().map(e)),
            ExprKind::Index(object, index) => form("index", [e(object), e(index)]),
            ExprKind::Slice(object, bounds) => {
                let bounds = bounds.iter().map(|bound| self.optional(bound));
                form("slice", [e(object)].into_iter().chain(bounds))
            }
            ExprKind::Attribute(object, name) => form(".", [e(object), name.to_string()]),
            ExprKind::Call(call) => {
                let mut parts = vec![e(&call.callee)];
                parts.extend(call.args.iter().map(e));
                parts.extend(
                    call.keywords
                        .iter()
                        .map(|(name, value)| format!("{name}={}", e(value))),
                );
                form("call", parts)
            }
            ExprKind::Lambda(function) => self.function(function),
            ExprKind::Comprehension(inner) => {
                let clauses = inner.clauses.iter().map(|clause| self.clause(clause));
                form(
                    &format!("{:?}", inner.kind),
                    [e(&inner.element)].into_iter().chain(clauses),
                )
            }
            ExprKind::Assign(assignment) => {
                let op = assignment.op.map_or(String::new(), |op| format!("{op:?}"));
                let old = if assignment.gives_old { "old" } else { "" };
                form(
                    &format!("{old}{op}:="),
                    [e(&assignment.target), e(&assignment.value)],
                )
            }
            ExprKind::Yield(value) => form("yield", [e(value)]),
            ExprKind::Unsupported(refusal) => self.refusal(refusal),
            resolved => panic!("a reader made {resolved:?}"),
        };
        self.placed(text, expr.span)
    }
}
