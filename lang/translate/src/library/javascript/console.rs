//! `console`, and Node's `assert`.

use crate::ast::{Call, CompareOp, Expr, ExprKind};
use crate::code::{self, Code, Node, Piece, call};
use crate::emit::{Outcome, Translator, Value};
use crate::types::Type;

/// The letters that may follow `%`.
const DIRECTIVES: &str = "sdifjoOc";

impl Translator<'_> {
    pub(super) fn console_function(&mut self, name: &str, call: &Call) -> Option<Outcome> {
        Some(match name {
            "console.log" | "console.info" => self.console_log(call),
            "console.assert" => self.console_assert(call),
            "process.stdout.write" => self.stdout_write(call),
            _ => {
                let member = name.strip_prefix("assert")?;
                let strict = member.get(1..).and_then(|it| it.strip_prefix("strict"));
                let strict = strict.filter(|it| it.is_empty() || it.starts_with('.'));
                return self.assertion(strict.unwrap_or(member), strict.is_some(), call);
            }
        })
    }

    fn console_log(&mut self, arguments: &Call) -> Outcome {
        let [first, rest @ ..] = &arguments.args[..] else {
            return self.print(arguments, " ", "\n");
        };
        if let (ExprKind::Spread(all), []) = (&first.kind, rest) {
            return self.log_each(all);
        }
        let format = match &self.program.see_through(first).kind {
            ExprKind::Text(format) if format.contains('%') && !rest.is_empty() => format,
            ExprKind::Text(_) => return self.print(arguments, " ", "\n"),
            _ => return self.log_computed(first, arguments),
        };
        let (mut pieces, mut rest) = (Vec::new(), rest.iter());
        let mut letters = format.chars().peekable();
        while let Some(letter) = letters.next() {
            let directive = letters
                .peek()
                .filter(|it| letter == '%' && DIRECTIVES.contains(**it));
            if let Some(&directive) = directive
                && let Some(arg) = rest.next()
            {
                letters.next();
                let value = self.expr(arg);
                pieces.push(Piece::Value(
                    self.under_directive(directive, value)?,
                    String::new(),
                ));
                continue;
            }
            if letter == '%' {
                letters.next_if_eq(&'%');
            }
            pieces.push(Piece::Plain(letter.into()));
        }
        for arg in rest {
            let value = self.maybe_missing(arg);
            pieces.push(Piece::Plain(" ".into()));
            pieces.push(Piece::Value(
                self.under_directive(' ', value)?,
                String::new(),
            ));
        }
        Ok(self.effect(call("print", [code::template(pieces)])))
    }

    /// Before further arguments, any text is a format.
    fn log_computed(&mut self, first: &Expr, arguments: &Call) -> Outcome {
        let has_directive = |text: &String| {
            let is_letter = |(at, _): (usize, &str)| {
                text[at + 1..].starts_with(|it| DIRECTIVES.contains(it) || it == '%')
            };
            text.match_indices('%').any(is_letter)
        };
        if arguments.args.len() > 1 && self.literals.texts.iter().any(has_directive) {
            let ty = self.maybe_missing(first).ty;
            let held = if let Type::Maybe(_, held) = &ty {
                held
            } else {
                &ty
            };
            if matches!(held, Type::Text | Type::Any) {
                return self.refuse(
                    "`console.log` reads this text as a format, and it may hold a directive such as `%d`",
                    "`print` takes one value. Put the others into its text: `\"${name} ${count}\"`.",
                );
            }
        }
        self.print(arguments, " ", "\n")
    }

    fn log_each(&mut self, all: &Expr) -> Outcome {
        let all = self.expr(all);
        let items = self.items(all, "Spreading")?;
        let item = self.local("x");
        let shown = call(
            "show",
            [self.printable(Value::new(item.clone(), items.item))?],
        );
        let texts = call("map", [code::lambda(vec![item], shown), items.code]);
        Ok(self.effect(call("print", [call("unwords", [texts])])))
    }

    /// The text of a value under a directive such as `%d`, or under none.
    fn under_directive(&mut self, directive: char, value: Value) -> Outcome<Code> {
        match (directive, &value.ty) {
            ('s' | ' ', Type::Text | Type::Bool)
            | ('s' | 'd' | 'i' | 'f' | ' ', Type::Nat | Type::Int)
            | ('s' | 'd' | 'f' | ' ', Type::Float | Type::Mixed) => self.text_of(value),
            (' ', _) => self.printable(value),
            (_, ty) => self.misfit(&format!("`%{directive}`"), ty),
        }
    }

    fn effect(&self, code: Code) -> Value {
        Value::new(code, self.nothing().ty)
    }

    fn stdout_write(&mut self, arguments: &Call) -> Outcome {
        let ([text], []) = self.arguments(arguments, "process.stdout.write", [""], [])?;
        let text = self.string(text, "`process.stdout.write`")?;
        Ok(self.effect(call("write", [text])))
    }

    /// A false claim is reported, and the program goes on.
    fn console_assert(&mut self, arguments: &Call) -> Outcome {
        let ([claim], [message]) = self.arguments(arguments, "console.assert", [""], [""])?;
        let claim = self.test(claim);
        let mut pieces = vec![Piece::Plain("Assertion failed".into())];
        if let Some(message) = message {
            let message = self.expr(message);
            pieces.push(Piece::Plain(": ".into()));
            pieces.push(Piece::Value(self.printable(message)?, String::new()));
        }
        let report = call("eprint", [code::template(pieces)]);
        Ok(self.effect(Node::If(claim, code::unit(), report).into()))
    }

    fn assertion(&mut self, member: &str, is_strict: bool, arguments: &Call) -> Option<Outcome> {
        let claim = match (member, &arguments.args[..]) {
            ("" | ".ok", [claim, ..]) => Ok(self.test(claim)),
            (_, [left, right, ..]) => {
                let op = match member {
                    ".equal" if !is_strict => Some(CompareOp::LooseEq),
                    ".notEqual" if !is_strict => Some(CompareOp::LooseNe),
                    ".equal" | ".strictEqual" => Some(CompareOp::Eq),
                    ".notEqual" | ".notStrictEqual" => Some(CompareOp::Ne),
                    ".deepEqual" | ".deepStrictEqual" => None,
                    _ => return None,
                };
                let (left, right) = (self.maybe_missing(left), self.maybe_missing(right));
                match op {
                    Some(op) => self.compare(op, left, right),
                    None => self.deeply_equal(left, right),
                }
            }
            _ => return None,
        };
        let failure = call("error", [code::text("assertion failed")]);
        Some(claim.map(|claim| self.effect(Node::If(claim, code::unit(), failure).into())))
    }
}
