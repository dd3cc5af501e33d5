//! Doc comments and the doctests in them.

use super::Parser;
use crate::ast::{Doc, Doctest, Expr, ExprKind};
use crate::token::{Comment, CommentKind, Kind};
use crate::{Code, Diagnostic, Span};

impl<'a> Parser<'a> {
    /// Claims the doc comments above the next token: their text, and their doctests.
    pub(super) fn take_docs(&mut self) -> (Doc, Vec<Doctest>) {
        let unclaimed = &self.comments[self.next_comment..];
        let above = &unclaimed[..unclaimed
            .iter()
            .take_while(|comment| comment.start < self.token().start)
            .count()];
        self.next_comment += above.len();
        let lines: Vec<Comment> = above
            .iter()
            .copied()
            .filter(|comment| comment.kind == CommentKind::Doc)
            .collect();
        if lines.is_empty() {
            return (None, Vec::new());
        }
        // Those inside the previous declaration still hold tests, but do not describe this one.
        let previous_end = if self.at == 0 { 0 } else { self.previous().end };
        let own = lines.iter().filter(|line| line.start >= previous_end);
        let text = own
            .map(|&line| self.doc_text(line))
            .collect::<Vec<_>>()
            .join("\n");
        (
            Some(text).filter(|text| !text.is_empty()),
            self.doctests(&lines),
        )
    }

    fn doc_text(&self, line: Comment) -> &'a str {
        let text = self.text[line.start as usize + "---".len()..line.end as usize].trim_end();
        text.strip_prefix(' ').unwrap_or(text)
    }

    fn doctests(&self, lines: &[Comment]) -> Vec<Doctest> {
        let mut doctests = Vec::new();
        let mut lines = lines.iter().copied().peekable();
        while let Some(line) = lines.next() {
            let text = self.doc_text(line).trim_start();
            if let Some(code) = text.strip_prefix("example:") {
                doctests.push(self.doctest(line, code));
            } else if let Some(code) = text.strip_prefix("> ") {
                let mut doctest = self.doctest(line, code);
                let shown = lines.next_if(|&next| {
                    let gap = &self.text[line.end as usize..next.start as usize];
                    gap.matches('\n').count() <= 1 && !self.doc_text(next).starts_with("> ")
                });
                if shown.is_none() {
                    let hint = "Under `--- > expression`, add a `---` line with what it shows.";
                    doctest.errors.push(Diagnostic::error(
                        Code::ExpectedExpression,
                        doctest.span,
                        "This doctest has no expected result",
                        hint,
                    ));
                }
                doctest.expected = Some(shown.map_or("", |next| self.doc_text(next)).to_owned());
                doctests.push(doctest);
            }
        }
        doctests
    }

    /// Parses `code`, which ends the doc comment `line`.
    fn doctest(&self, line: Comment, code: &str) -> Doctest {
        let end = self.text[..line.end as usize].trim_end().len();
        let start = end - code.trim_start().len();
        let span = Span::new(self.file, start as u32, end as u32);
        let mut parser = Parser::new(self.file, self.text, start..end);
        let expr = parser.expr().and_then(|expr| match parser.kind() {
            Kind::End => Ok(expr),
            _ => Err(parser.leftover()),
        });
        let expr = expr.unwrap_or(Expr {
            kind: ExprKind::Error,
            span,
        });
        Doctest {
            subject: None,
            expr,
            expected: None,
            errors: parser.errors.finish(),
            span,
        }
    }
}
