//! Blocks, and the bodies and branches that may be blocks.

use super::layout::Layout;
use super::{Failed, Parse, Parser};
use crate::ast::{Expr, ExprKind, Function, Pattern, PatternKind, Stmt};
use crate::errors::excerpt;
use crate::token::{Kind, Token, binding_sign};
use crate::{Code, Diagnostic, Fix, Span};

/// Who owns the bindings indented under a one-line branch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Branch {
    /// The branch does.
    Own,
    /// It only ends a longer line, and they belong to the whole line.
    Tail,
}

pub(super) fn block_expr(stmts: Vec<Stmt>, value: Expr, span: Span) -> Expr {
    if stmts.is_empty() {
        return value;
    }
    Expr {
        kind: ExprKind::Block {
            stmts,
            value: Box::new(value),
        },
        span,
    }
}

impl Parser<'_> {
    /// What follows the `=` of a definition.
    pub(super) fn body(&mut self) -> Parse<Expr> {
        let first = self.token();
        let value = if first.starts_line {
            if !self.in_item() || first.kind == Kind::End {
                return Err(self.missing_body());
            }
            self.block(first.col)?
        } else if let Some(column) = self.hanging_block() {
            self.block(column)?
        } else {
            self.expr()?
        };
        self.with_bindings_under(value, first, self.layout.margin.unwrap_or(0))
    }

    fn missing_body(&mut self) -> Failed {
        let at_margin = self.layout.margin == Some(self.token().col);
        if !at_margin || !self.kind().starts_expr() || !self.continues_after_operator() {
            return self.missing_operand();
        }
        let hint = format!(
            "Indent the line that starts with `{}` deeper than the name it defines.",
            excerpt(self.text_of(self.token()))
        );
        let error = Diagnostic::error(
            Code::Indentation,
            self.span(),
            "The body of a definition must be indented",
            hint,
        );
        let next_line = self.tokens[self.at + 1..]
            .iter()
            .find(|token| token.starts_line);
        let stands_apart = |next: &Token| next.kind == Kind::End || self.blank_line_before(*next);
        let is_one_line = self.token().col == 0 && next_line.is_some_and(stands_apart);
        let error = if is_one_line {
            error.with_fix(self.span().before(), "  ")
        } else {
            error
        };
        let failed = self.fail(error);
        self.bump();
        failed
    }

    fn blank_line_before(&self, token: Token) -> bool {
        let before = &self.text[..token.start as usize];
        before[before.trim_end().len()..].matches('\n').count() > 1
    }

    /// The column of a block that starts here, in the middle of a line, with a binding.
    fn hanging_block(&self) -> Option<u32> {
        binding_sign(&self.tokens, self.at).and_then(|_| self.hanging_column())
    }

    /// What follows the `->` or `:` of a conditional, an arm or a lambda.
    pub(super) fn branch(&mut self, branch: Branch) -> Parse<Expr> {
        let first = self.token();
        if first.starts_line {
            let opens_block = self.in_item() && !self.at_block_end();
            return if opens_block {
                self.block(first.col)
            } else {
                self.right_operand(0)
            };
        }
        if let Some(column) = self.hanging_block() {
            return self.block(column);
        }
        let outer = self.layout.branch_columns;
        self.layout.branch_columns = [
            if branch == Branch::Own {
                first.col
            } else {
                outer[0]
            },
            first.col,
        ];
        let value = self.expr();
        self.layout.branch_columns = outer;
        let value = value?;

        let next = self.token();
        let is_aligned = next.starts_line && next.col == first.col && self.in_item();
        if is_aligned
            && !self.at_block_end()
            && (next.kind.starts_expr() && (next.kind != Kind::MINUS || self.at_sign()))
        {
            return self.aligned_block(value, first);
        }
        match branch {
            Branch::Own => self.with_bindings_under(value, first, first.indent),
            Branch::Tail => Ok(value),
        }
    }

    /// The rest of a block whose first expression, `value`, stands in the middle of a line.
    fn aligned_block(&mut self, value: Expr, first: Token) -> Parse<Expr> {
        let mut stmts = self.statements(first.col, |_| true)?;
        if !stmts.iter().any(|stmt| matches!(stmt, Stmt::Expr(_))) {
            return Ok(block_expr(stmts, value, self.since(first)));
        }
        stmts.insert(0, Stmt::Expr(value));
        Ok(self.finish_block(stmts, first))
    }

    /// Adds to `value` the bindings on the lines under it that are right of `column`.
    fn with_bindings_under(&mut self, value: Expr, first: Token, column: u32) -> Parse<Expr> {
        let next = self.token();
        if !next.starts_line || next.col <= column || !self.in_item() || !self.at_definition() {
            return Ok(value);
        }
        let stmts = self.statements(next.col, Self::at_definition)?;
        let after = self.token();
        if after.starts_line && after.col == next.col && after.kind.starts_atom() {
            let hint = format!(
                "Only bindings can stand under a one-line body. To run these lines in order, move `{}` to a line of its own above them.",
                excerpt(self.slice(value.span))
            );
            return Err(self.fail(Diagnostic::error(
                Code::Indentation,
                self.span(),
                "An expression follows the bindings of a one-line body",
                hint,
            )));
        }
        Ok(block_expr(stmts, value, self.since(first)))
    }

    /// The statements in the braces of a `scope`. The first may share the line of the `{`.
    pub(super) fn scope_block(&mut self) -> Parse<Expr> {
        let first = self.token();
        let column = if first.starts_line {
            None
        } else {
            self.hanging_column()
        };
        self.block(column.unwrap_or(first.col))
    }

    /// A block that starts at the next token, and whose further statements stand at `column`.
    pub(super) fn block(&mut self, column: u32) -> Parse<Expr> {
        let first = self.token();
        let stmts = self.statements(column, |_| true)?;
        Ok(self.finish_block(stmts, first))
    }

    pub(super) fn finish_block(&mut self, mut stmts: Vec<Stmt>, first: Token) -> Expr {
        let value = match stmts.pop() {
            Some(Stmt::Expr(value)) => value,
            last => {
                if let Some(binding) = &last {
                    self.ends_in_binding(binding);
                }
                stmts.extend(last);
                Expr {
                    kind: ExprKind::Error,
                    span: self.since(first).after(),
                }
            }
        };
        block_expr(stmts, value, self.since(first))
    }

    fn ends_in_binding(&mut self, binding: &Stmt) {
        let name = match binding {
            Stmt::Let { value, .. } | Stmt::Bind { value, .. } if value.kind == ExprKind::Error => {
                return;
            }
            Stmt::Let { pattern, .. } | Stmt::Bind { pattern, .. } => pattern.span,
            Stmt::Function(function) if !function.broken => function.name.span,
            _ => return,
        };
        let hint = format!(
            "A block gives the value of its last expression. Add one under the binding of `{}`, at the same indent.",
            excerpt(self.slice(name))
        );
        self.fail(Diagnostic::error(
            Code::ExpectedExpression,
            name,
            "This block ends with a binding, so it has no value",
            hint,
        ));
    }

    /// Statements at `column`, for as long as the next line is `wanted`.
    pub(super) fn statements(
        &mut self,
        column: u32,
        wanted: fn(&Self) -> bool,
    ) -> Parse<Vec<Stmt>> {
        let outer = self.layout;
        let opener = self.previous().indent.max(outer.margin.unwrap_or(0));
        let layout = Layout {
            operator_margin: column.min(opener + 1),
            ..outer.items_at(column)
        };
        self.deeper(|parser| {
            parser.nested(|parser| {
                let mut stmts = Vec::new();
                loop {
                    parser.layout = layout;
                    parser.recovering_statement(&mut stmts, column);
                    if let Some(Stmt::Bind { .. }) = stmts.last() {
                        parser.descend()?;
                    }
                    let next = parser.token();
                    if !next.starts_line || parser.at_block_end() || !wanted(parser) {
                        return Ok(stmts);
                    }
                    if next.col != column && !parser.realign(column, opener, outer, &stmts) {
                        return Ok(stmts);
                    }
                }
            })
        })
    }

    /// Reports a line that is left of its block but right of the line that opened it, and
    /// pretends that it stands at `column`.
    fn realign(&mut self, column: u32, opener: u32, outer: Layout, stmts: &[Stmt]) -> bool {
        let line = self.token();
        let lacks_value = !matches!(stmts.last(), Some(Stmt::Expr(_)));
        let is_stray = line.col > opener
            && line.kind.starts_expr()
            && line.kind != Kind::MINUS
            && outer.margin.is_some();
        if !is_stray
            || outer.branch_columns.contains(&line.col)
            || !lacks_value && self.at_definition()
        {
            return false;
        }
        self.report_stray_line(column);
        true
    }

    /// Reports that the next line should start at `column`.
    pub(super) fn report_stray_line(&mut self, column: u32) {
        const DEEPEST_FIX: u32 = 1_000;
        let line = self.token();
        let blanks = self.text[..line.start as usize].trim_end_matches(' ');
        let blanks = Span::new(self.file, blanks.len() as u32, line.start);
        let only_spaces = blanks.end - blanks.start == line.col;
        let fix = (only_spaces && column <= DEEPEST_FIX)
            .then(|| Fix::new(blanks, " ".repeat(column as usize)));
        self.errors
            .push(self.indentation_error(column).with_fixes(fix));
    }

    /// Checks that nothing is left of the item at `column`.
    pub(super) fn end_of_item(&mut self, column: u32) -> Parse<()> {
        let next = self.token();
        if next.starts_line && next.col <= column || self.at_block_end() {
            return Ok(());
        }
        Err(self.leftover())
    }

    fn recovering_statement(&mut self, stmts: &mut Vec<Stmt>, column: u32) {
        let (start, first, layout) = (self.at, self.token(), self.layout);
        self.item_start = start;
        let sign = binding_sign(&self.tokens, start);
        let stmt = self
            .statement(sign)
            .and_then(|stmt| self.end_of_item(column).map(|()| stmt));
        let stmt = stmt.unwrap_or_else(|Failed| {
            self.layout = layout;
            self.skip_item(start, column);
            let value = self.error_expr(first);
            match sign {
                Some(sign) if first.kind == Kind::Lower && sign > start + 1 => {
                    Stmt::Function(Box::new(self.broken_function(first)))
                }
                Some(sign) => Stmt::Let {
                    pattern: self.error_pattern(start, sign),
                    signature: None,
                    value,
                },
                None => Stmt::Expr(value),
            }
        });
        self.push_statement(stmts, stmt);
    }

    /// Adds a statement, joining an equation or a value to what came before it under that name.
    pub(super) fn push_statement(&mut self, stmts: &mut Vec<Stmt>, stmt: Stmt) {
        let Some(Stmt::Function(earlier)) = stmts.last_mut() else {
            return stmts.push(stmt);
        };
        let names = |pattern: &Pattern| matches!(&pattern.kind, PatternKind::Var(var) if var.name == earlier.name.name);
        match stmt {
            Stmt::Function(later)
                if later.name.name == earlier.name.name && continues(earlier, &later) =>
            {
                self.join(earlier, *later);
            }
            Stmt::Let { pattern, value, .. } if earlier.equations.is_empty() && names(&pattern) => {
                let signature = earlier.signature.take().map(Box::new);
                stmts.pop();
                stmts.push(Stmt::Let {
                    pattern,
                    signature,
                    value,
                });
            }
            _ => stmts.push(stmt),
        }
    }

    fn statement(&mut self, sign: Option<usize>) -> Parse<Stmt> {
        let first = self.token();
        let Some(sign) = sign else {
            if self.at_local_signature() {
                return Ok(Stmt::Function(Box::new(self.signature_item()?)));
            }
            let value = self.expr()?;
            return self
                .with_bindings_under(value, first, self.layout.margin.unwrap_or(0))
                .map(Stmt::Expr);
        };
        let is_bind = self.tokens[sign].kind == Kind::LeftArrow;
        if first.kind == Kind::Lower && sign > self.at + 1 && !is_bind {
            return Ok(Stmt::Function(Box::new(self.equation_item()?)));
        }
        let pattern = self.pattern()?;
        if self.at != sign {
            return Err(self.expected(
                "`=` or `<-`",
                "A binding reads `name = value`, or `name <- result` to take the `Ok` value.",
            ));
        }
        self.bump();
        let value = self.body()?;
        Ok(if is_bind {
            Stmt::Bind { pattern, value }
        } else {
            Stmt::Let {
                pattern,
                signature: None,
                value,
            }
        })
    }
}

/// Whether `later` adds to the local function `earlier`. After an equation that matches
/// everything, or with a signature of its own, it is a new binding that reuses the name.
fn continues(earlier: &Function, later: &Function) -> bool {
    let matches_all =
        |pattern: &Pattern| matches!(pattern.kind, PatternKind::Var(_) | PatternKind::Wildcard);
    let is_total = |function: &Function| {
        function
            .equations
            .last()
            .is_some_and(|last| last.params.iter().all(matches_all))
    };
    later.signature.is_none() && !(is_total(earlier) && is_total(later))
}
