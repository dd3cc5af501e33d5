//! Operators, applications, conditionals, lambdas and `case`.

use super::block::Branch;
use super::layout::Layout;
use super::{Failed, Parse, Parser};
use crate::ast::{Arm, BinaryOp, Expr, ExprKind, PatternKind};
use crate::errors::excerpt;
use crate::token::{Kind, Token, is_qualified};
use crate::{Code, Diagnostic, Fix, Span};

pub(super) fn binary(op: BinaryOp, op_span: Span, left: Expr, right: Expr) -> Expr {
    let span = left.span.to(right.span);
    Expr {
        kind: ExprKind::Binary {
            op,
            op_span,
            left: Box::new(left),
            right: Box::new(right),
        },
        span,
    }
}

pub(super) fn conditional(span: Span, test: Expr, yes: Expr, no: Expr) -> Expr {
    Expr {
        kind: ExprKind::If {
            test: Box::new(test),
            yes: Box::new(yes),
            no: Box::new(no),
        },
        span,
    }
}

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Parse<Expr> {
        self.operators(0)
    }

    /// An expression whose operators all have at least the precedence `loosest`.
    pub(super) fn operators(&mut self, loosest: u8) -> Parse<Expr> {
        self.deeper(|parser| {
            let first = parser.token();
            let mut left = parser.operand()?;
            let signed = (first.kind == Kind::MINUS).then_some(left.span);
            while let Some(op) = parser.operator().filter(|op| op.precedence() >= loosest) {
                let op_span = parser.span();
                if op == BinaryOp::Cons {
                    parser.last_cons = Some(parser.at);
                }
                parser.bump();
                parser.sink()?;
                let right = parser.right_operand(op.precedence() + u8::from(!op.groups_right()))?;
                if op == BinaryOp::Pow && signed == Some(left.span) {
                    parser.report_signed_base(&left, &right);
                }
                left = binary(op, op_span, left, right);
            }
            Ok(left)
        })
    }

    /// `-x ** y` reads two ways. The tree keeps `(-x) ** y`, as installed packages mean it.
    fn report_signed_base(&mut self, base: &Expr, exponent: &Expr) {
        let unsigned = Span {
            start: base.span.start + 1,
            ..base.span
        };
        let [x, y] = [unsigned, exponent.span].map(|span| excerpt(self.slice(span).trim_start()));
        let mut error = Diagnostic::error(
            Code::AmbiguousPower,
            base.span.to(exponent.span),
            "A minus before the base of `**` needs parentheses",
            format!(
                "Write `-({x} ** {y})` to negate the power, or `(-{x}) ** {y}` to raise the negative number."
            ),
        );
        // Under a fixed exponent, negating a variable first is idle or gives the same.
        if let (ExprKind::Negate(inner), ExprKind::Literal(_)) = (&base.kind, &exponent.kind) {
            error = error
                .with_fix(inner.span.before(), "(")
                .with_fix(exponent.span.after(), ")");
        }
        self.errors.push(error);
    }

    /// What follows an operator, on its line or on the next.
    pub(super) fn right_operand(&mut self, loosest: u8) -> Parse<Expr> {
        if self.token().starts_line && !self.continues_after_operator() {
            return Err(self.missing_operand());
        }
        self.operators(loosest)
    }

    /// Whether the next line can be the operand that the line above still lacks.
    pub(super) fn continues_after_operator(&self) -> bool {
        let is_signature = self.token().col == 0 && self.ahead(1).kind == Kind::COLON;
        self.kind() != Kind::End
            && self.layout.is_inside(self.token().col + 1)
            && !is_signature
            && !self.at_definition()
    }

    pub(super) fn missing_operand(&mut self) -> Failed {
        // Whatever the next line holds, it is the end of this one that is at fault.
        self.layout.margin = Some(u32::MAX);
        self.expected_expression()
    }

    fn operand(&mut self) -> Parse<Expr> {
        let first = self.token();
        let prefix: fn(Box<Expr>) -> ExprKind = match first.kind {
            Kind::Question => return self.conditional(),
            Kind::Backslash => return self.lambda(),
            Kind::Case => return self.case(),
            Kind::MINUS if self.at_negative_number() => return self.negative_number(),
            Kind::MINUS => ExprKind::Negate,
            Kind::Spawn => ExprKind::Spawn,
            Kind::Lower if self.at_await() => ExprKind::Await,
            _ => return self.application(),
        };
        self.bump();
        let operand = self.right_operand(u8::MAX)?;
        Ok(Expr {
            kind: prefix(Box::new(operand)),
            span: self.since(first),
        })
    }

    fn at_await(&self) -> bool {
        let next = self.ahead(1);
        self.at_word("await") && !next.starts_line && next.kind.starts_atom()
    }

    pub(super) fn at_negative_number(&self) -> bool {
        let number = self.ahead(1);
        let after = self.ahead(2);
        let is_applied = after.kind.starts_atom() && !after.starts_line;
        matches!(number.kind, Kind::Int | Kind::Float) && !number.starts_line && !is_applied
    }

    pub(super) fn negative_number(&mut self) -> Parse<Expr> {
        let minus = self.bump();
        let literal = self.literal(true)?;
        Ok(Expr {
            kind: ExprKind::Literal(literal),
            span: self.since(minus),
        })
    }

    fn application(&mut self) -> Parse<Expr> {
        let head = self.token();
        let function = self.selection()?;
        let mut args = Vec::new();
        while self.at_argument(head) {
            self.sink()?;
            args.push(match self.kind() {
                Kind::Backslash | Kind::Case | Kind::Question => self.operators(u8::MAX)?,
                _ => self.element()?,
            });
        }
        if args.is_empty() {
            return Ok(function);
        }
        Ok(Expr {
            kind: ExprKind::Apply {
                function: Box::new(function),
                args,
            },
            span: self.since(head),
        })
    }

    fn conditional(&mut self) -> Parse<Expr> {
        let question = self.bump();
        let outer = self.layout;
        self.layout = Layout {
            awaits_colon: false,
            branch_columns: Layout::BRACKETS.branch_columns,
            ..outer
        };
        let test = self.right_operand(0)?;
        if !self.at_continuation(Kind::Arrow) {
            let hint = format!(
                "A conditional reads `? {} -> yes : no`.",
                excerpt(self.slice(test.span))
            );
            return Err(self.expected("`->` after the test", &hint));
        }
        self.bump();
        self.layout.awaits_colon = true;
        let mut yes = self.branch(Branch::Own)?;
        self.layout = outer;
        loop {
            let colon = self.else_colon(question, &test)?;
            let no = self.branch(if colon.starts_line {
                Branch::Own
            } else {
                Branch::Tail
            })?;
            let spare_colon =
                self.kind() == Kind::COLON && self.token().starts_line && !outer.awaits_colon;
            if colon.starts_line || !spare_colon || self.at_type_colon() {
                return Ok(conditional(self.since(question), test, yes, no));
            }
            yes = self.cons_in_yes(yes, colon, no);
        }
    }

    fn else_colon(&mut self, question: Token, test: &Expr) -> Parse<Token> {
        let colon = self.token();
        let head = self.span_of(question).to(test.span);
        if colon.kind == Kind::COLON {
            if colon.starts_line && colon.col < question.indent {
                self.doubtful_conditional = Some(head);
            }
            return Ok(self.bump());
        }
        if !colon.starts_line && !self.at_block_end() {
            return Err(self.leftover());
        }
        let head = self
            .doubtful_conditional
            .take()
            .filter(|inner| inner.start > head.start)
            .unwrap_or(head);
        let hint = format!(
            "Both branches are needed: `{} -> yes : no`. End with `: ()` if nothing should happen otherwise.",
            excerpt(self.slice(head))
        );
        Err(self.fail(Diagnostic::error(
            Code::UnexpectedToken,
            head,
            "This conditional has no `:` branch",
            hint,
        )))
    }

    /// A line starts with a `:` that no conditional needs, so the `:` before it was meant as cons.
    fn cons_in_yes(&mut self, yes: Expr, colon: Token, tail: Expr) -> Expr {
        if let ExprKind::Block { stmts, value } = yes.kind {
            let value = Box::new(self.cons_in_yes(*value, colon, tail));
            return Expr {
                span: yes.span.to(value.span),
                kind: ExprKind::Block { stmts, value },
            };
        }
        let cons = binary(BinaryOp::Cons, self.span_of(colon), yes, tail);
        let hint = format!(
            "The first `:` after `->` starts the other branch. Write `({})` to mean cons.",
            excerpt(self.slice(cons.span))
        );
        let fixes = [
            Fix::new(cons.span.before(), "("),
            Fix::new(cons.span.after(), ")"),
        ];
        self.mend(
            cons.span,
            "Cons needs parentheses in the first branch of a conditional",
            hint,
            fixes,
        );
        cons
    }

    fn lambda(&mut self) -> Parse<Expr> {
        let backslash = self.bump();
        let hint = "A lambda reads `\\x y -> body`.";
        let params = self.parameters()?;
        if params.is_empty() {
            return Err(self.expected("a parameter", hint));
        }
        self.expect(Kind::Arrow, "`->` after the parameters", hint)?;
        let body = Box::new(self.branch(if self.layout.margin.is_none() {
            Branch::Own
        } else {
            Branch::Tail
        })?);
        Ok(Expr {
            kind: ExprKind::Lambda { params, body },
            span: self.since(backslash),
        })
    }

    fn case(&mut self) -> Parse<Expr> {
        let case = self.bump();
        let outer = self.layout;
        self.layout.awaits_colon = false;
        let subject = Box::new(self.expr()?);
        self.layout = outer;
        if self.kind() != Kind::Of {
            return Err(self.expected(
                "`of`",
                "Write `case value of`, then indented arms `pattern -> result`.",
            ));
        }
        self.bump();
        let arms = self.arms()?;
        Ok(Expr {
            kind: ExprKind::Case { subject, arms },
            span: self.since(case),
        })
    }

    pub(super) fn arms(&mut self) -> Parse<Vec<Arm>> {
        let column = self.token().col;
        // Arms may also stand at the margin, as long as each is plainly an arm.
        let indented = self.in_item();
        let (outer, opener) = (self.layout, self.previous().indent);
        if self.kind() == Kind::End
            || !(indented || self.layout.is_inside(column + 1) && self.at_arm())
        {
            return Err(self.expected(
                "an arm",
                "Under `case value of`, indent one `pattern -> result` on each line.",
            ));
        }
        self.nested(|parser| {
            let layout = Layout {
                operator_margin: column + 1,
                ..parser.layout.items_at(column)
            };
            let mut arms = Vec::new();
            loop {
                parser.layout = layout;
                arms.push(parser.recovering_arm(layout, column));
                let next = parser.token();
                let starts_pattern = next.kind.starts_atom() || parser.at_sign();
                let is_arm =
                    parser.at_arm() || indented && starts_pattern && !parser.at_definition();
                let is_stray = next.starts_line
                    && next.col < column
                    && parser.at_arm()
                    && outer
                        .margin
                        .is_some_and(|margin| next.col > margin.max(opener));
                if is_stray {
                    parser.report_stray_line(column);
                } else if !next.starts_line || next.col != column || !is_arm {
                    return Ok(arms);
                }
            }
        })
    }

    fn recovering_arm(&mut self, layout: Layout, column: u32) -> Arm {
        let (start, first) = (self.at, self.token());
        self.item_start = start;
        let arm = self
            .arm()
            .and_then(|arm| self.end_of_item(column).map(|()| arm));
        arm.unwrap_or_else(|Failed| {
            self.layout = layout;
            self.skip_item(start, column);
            Arm {
                pattern: self.error_pattern(start, start),
                guard: None,
                body: self.error_expr(first),
            }
        })
    }

    fn arm(&mut self) -> Parse<Arm> {
        let pattern = self.alternatives()?;
        let guard = self.guard()?;
        let (wanted, hint) = if guard.is_some() {
            (
                "`->` after the guard",
                "An arm with a guard reads `pattern when test -> result`.",
            )
        } else if matches!(pattern.kind, PatternKind::Alternatives(_)) {
            (
                "`->` after the pattern",
                "`|` stands between patterns. A guard reads `pattern when test -> result`.",
            )
        } else {
            (
                "`->` after the pattern",
                "Each arm of a `case` reads `pattern -> result`.",
            )
        };
        self.expect(Kind::Arrow, wanted, hint)?;
        Ok(Arm {
            pattern,
            guard,
            body: self.branch(Branch::Own)?,
        })
    }

    fn guard(&mut self) -> Parse<Option<Expr>> {
        if !self.eat(Kind::When) {
            return Ok(None);
        }
        let outer = self.layout;
        self.layout.awaits_colon = false;
        let test = self.right_operand(0)?;
        self.layout = outer;
        Ok(Some(test))
    }

    /// Whether the line from the next token on has the form `pattern -> ...`, perhaps with a guard.
    pub(super) fn at_arm(&self) -> bool {
        let (mut index, mut in_guard) = (self.at, false);
        loop {
            let token = self.tokens[index];
            match token.kind {
                Kind::End => return false,
                _ if token.starts_line && index > self.at => return false,
                Kind::Arrow => return index > self.at,
                Kind::When if index > self.at => in_guard = true,
                _ if in_guard && !token.ends_enclosure() => {}
                Kind::COLON | Kind::Bar if index > self.at => {}
                Kind::Dot if index > self.at && is_qualified(&self.tokens, index - 1) => {}
                kind if kind.starts_atom() || kind == Kind::MINUS => {}
                _ => return false,
            }
            index = self.step_over(index);
        }
    }
}
