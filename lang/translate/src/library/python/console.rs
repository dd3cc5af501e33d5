//! `print`, `input`, and what `sys` has for them.

use super::iteration::{mapped, ordered_items_of};
use super::ordering::{keyword, unless_none, without_keywords};
use crate::ast::{Call, ExprKind};
use crate::code::{self, Code, Line, Op, Piece, binary, call, unit};
use crate::emit::{Outcome, Stop, Translator, Value};
use crate::types::Type;

pub(super) fn function(this: &mut Translator, name: &str, given: &Call) -> Option<Outcome> {
    Some(match name {
        "print" => print(this, given),
        "input" => input(this, given),
        "sys.stdin.read" if given.args.is_empty() => {
            Ok(Value::new(call("fd_read_all", [stdin()]), Type::Text))
        }
        "sys.exit" | "exit" | "quit" => exit(this, given),
        "sys.setrecursionlimit" => Ok(this.nothing()),
        _ => return None,
    })
}

fn exit(this: &mut Translator, given: &Call) -> Outcome {
    let status = match this.positional(given, "exit", 0..=1)? {
        [status] => this.expr(status),
        _ => this.nothing(),
    };
    let success = call("exit", [code::int(0)]);
    let code = match status.ty {
        Type::Never => return Err(Stop::Pending),
        Type::None(_) => code::after(status.code, success),
        _ if status.code.as_int() == Some(0) => success,
        _ => {
            return this.refuse(
                "An exit that may report a failure has no translation",
                "`exit 1` ends a run with a status from 0 to 255, and `error \"message\"` fails it.",
            );
        }
    };
    Ok(Value::new(code, this.nothing().ty))
}

fn stdin() -> Code {
    call("fd_stdin", [unit()])
}

fn input(this: &mut Translator, given: &Call) -> Outcome {
    let mut lines = Vec::new();
    if let [prompt] = this.positional(given, "input", 0..=1)? {
        lines.push(Line::Run(call("write", [this.string(prompt, "`input`")?])));
    }
    let line = call("present", [call("fd_next_line", [stdin()])]);
    Ok(Value::new(code::block(lines, line), Type::Text))
}

fn print(this: &mut Translator, given: &Call) -> Outcome {
    let mut rest = without_keywords(given, &["sep", "end", "flush"]);
    rest.keywords
        .retain(|(name, value)| &**name != "file" || !value.is_global("sys.stdout"));
    if !rest.keywords.is_empty() {
        return this.refuse_arguments("print");
    }
    let mut text = |name: &str, default: &str| match unless_none(keyword(given, name)) {
        Some(arg) => this.string(arg, "`print`"),
        None => Ok(code::text(default)),
    };
    let (separator, end) = (text("sep", " ")?, text("end", "\n")?);
    let has_spread = rest
        .args
        .iter()
        .any(|it| matches!(it.kind, ExprKind::Spread(_)));
    if let (false, Some(separator), Some(end)) = (has_spread, separator.as_text(), end.as_text()) {
        return this.print(&rest, separator, end);
    }
    let mut runs = Vec::new();
    for arg in &rest.args {
        runs.push(match &arg.kind {
            ExprKind::Spread(whole) => {
                let items = ordered_items_of(this, whole, "print")?;
                mapped(this, items, &mut |this, it| shown(this, it))?.code
            }
            _ => {
                let value = this.expr(arg);
                code::list(vec![shown(this, value)?.code])
            }
        });
    }
    let parts = runs
        .into_iter()
        .rev()
        .reduce(|rest, run| binary(Op::Concat, run, rest));
    let line = call(
        "str_join",
        [separator, parts.unwrap_or_else(|| code::list(Vec::new()))],
    );
    let code = match end.as_text() {
        Some("\n") => call("print", [line]),
        _ => {
            let pieces = [line, end].map(|it| Piece::Value(it, String::new()));
            call("write", [code::template(pieces.into())])
        }
    };
    Ok(Value::new(code, this.nothing().ty))
}

fn shown(this: &mut Translator, value: Value) -> Outcome {
    if value.ty == Type::Text {
        return Ok(value);
    }
    Ok(Value::new(
        call("show", [this.printable(value)?]),
        Type::Text,
    ))
}
