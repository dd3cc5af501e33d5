//! Refuses a bad pattern that a program gives to the library as a literal.

mod syntax;

use std::sync::Arc;

use sno_syntax::{Code, Diagnostic, Span, ast};

use crate::checker::Checker;
use crate::typed::{Expr, ExprKind, Literal};

/// The library functions that fail unless their first argument is a pattern.
const TAKE_A_PATTERN: [&str; 10] = [
    "regex_test",
    "regex_full_match",
    "regex_find",
    "regex_find_all",
    "regex_captures",
    "regex_captures_all",
    "regex_named_captures",
    "regex_replace",
    "regex_replace_with",
    "regex_split",
];

/// A string literal, and where it is written.
pub(crate) type WrittenText = (Arc<str>, Span);

fn written_text(expr: &Expr) -> Option<WrittenText> {
    match &expr.kind {
        ExprKind::Literal(Literal::String(text)) => Some((text.clone(), expr.span)),
        _ => None,
    }
}

impl Checker<'_> {
    /// Remembers a local binding of a literal, which may turn out to be a pattern.
    pub fn note_local_text(&mut self, name: &ast::Ident, value: &Expr) {
        if let Some(text) = written_text(value) {
            self.local_texts.insert(name.span, text);
        }
    }

    /// Looks at a call, given its first argument as written and as checked.
    pub fn refuse_bad_regex(&mut self, head: &Expr, written: &ast::Expr, first: &Expr) {
        let ExprKind::Def(def) = head.kind else {
            return;
        };
        let name = &*self.program.def(def).name;
        if !self.program.is_library_def(def) || !TAKE_A_PATTERN.contains(&name) {
            return;
        }
        let Some((pattern, span)) = self.known_text(written, first) else {
            return;
        };
        let is_reported =
            |found: &Diagnostic| found.code == Code::InvalidRegex && found.span == Some(span);
        if self.diagnostics.iter().any(is_reported) {
            return;
        }
        if let Err(refusal) = syntax::check(&pattern) {
            let position = pattern[..refusal.offset].chars().count();
            let (cause, remedy) = refusal.fault.words();
            let message = format!("Invalid pattern at position {position}: {cause}");
            let mut hint = remedy.to_owned();
            if remedy.contains('\\') && !self.text(span).starts_with("\"\"\"") {
                hint += r" Between plain quotes, double each `\`.";
            }
            self.report(Diagnostic::error(Code::InvalidRegex, span, message, hint));
        }
    }

    fn known_text(&self, written: &ast::Expr, value: &Expr) -> Option<WrittenText> {
        match (&value.kind, &written.kind) {
            (ExprKind::Local(_), ast::ExprKind::Var(name)) => {
                let binding = self.env.entry(&name.name)?;
                self.local_texts.get(&binding.span).cloned()
            }
            (ExprKind::Def(id), _) => {
                // A file's check sees no body of another file, and a doctest answers for its own text.
                let def = self.program.def(*id);
                if def.span.file != value.span.file || def.takes_parameters() || self.is_in_doctest
                {
                    return None;
                }
                written_text(&def.function.as_ref()?.body)
            }
            _ => written_text(value),
        }
    }
}
