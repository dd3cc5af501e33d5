//! `reduce` and `accumulate`, whose function feeds on its own results.

use super::iteration::{ordered, ordered_items_of};
use crate::ast::{Call, Expr, ExprKind};
use crate::code::{self, Code, call, lambda};
use crate::emit::{Items, Outcome, Stop, Translator, Value};
use crate::types::Type;

/// The arguments of `foldl` and `scanl`.
struct Fold {
    lines: Vec<code::Line>,
    step: Code,
    /// `None` where the first element starts it, and has the total's type.
    start: Option<Code>,
    items: Code,
    total: Type,
}

fn fold(
    this: &mut Translator,
    function: &Expr,
    items: Items,
    start: Option<&Expr>,
) -> Outcome<Fold> {
    if items.item == Type::Never {
        return Err(Stop::Pending);
    }
    let placeholder = this.local("first");
    let first = match start {
        Some(start) => this.expr(start),
        None => Value::new(placeholder.clone(), items.item.clone()),
    };
    let mut params = Vec::new();
    let (first, next) = this.accumulate(first, |this, total| {
        let (own, body) = this.callback_parts(function, &[total.clone(), items.item.clone()])?;
        params = own;
        Ok(body)
    })?;
    let mut fold = Fold {
        lines: Vec::new(),
        step: lambda(params, next),
        start: Some(first.code.clone()).filter(|code| *code != placeholder),
        items: items.code,
        total: first.ty,
    };
    if start.is_none() && fold.start.is_some() {
        let rest = this.local("rest");
        let parts = call(
            "pop_first",
            [std::mem::replace(&mut fold.items, rest.clone())],
        );
        fold.lines.push(code::Line::Bind(
            code::tuple(vec![placeholder, rest]),
            parts,
        ));
    }
    Ok(fold)
}

pub(super) fn reduce(this: &mut Translator, given: &Call) -> Outcome {
    let args = this.positional(given, "reduce", 2..=3)?;
    let items = ordered_items_of(this, &args[1], "reduce")?;
    let fold = fold(this, &args[0], items, args.get(2))?;
    let code = match fold.start {
        Some(start) => call("foldl", [fold.step, start, fold.items]),
        None => call("reduce", [fold.step, fold.items]),
    };
    Ok(Value::new(code::block(fold.lines, code), fold.total))
}

pub(super) fn accumulate(this: &mut Translator, given: &Call) -> Outcome<Items> {
    let ([whole], [function, start]) =
        this.arguments(given, "accumulate", ["iterable"], ["func", "initial"])?;
    let items = ordered_items_of(this, whole, "accumulate")?;
    let add = ExprKind::Global("operator.add".into()).at(whole.span);
    let mut lines = Vec::new();
    let all = match start {
        Some(_) => items.code,
        None => this.named(items.code, "items", &mut lines),
    };
    let fold = fold(
        this,
        function.unwrap_or(&add),
        ordered(all.clone(), items.item),
        start,
    )?;
    let mut code = match fold.start {
        Some(start) => call("scanl", [fold.step, start, fold.items]),
        None => call(
            "scanl",
            [
                fold.step,
                call("head", [all.clone()]),
                call("tail", [all.clone()]),
            ],
        ),
    };
    code = code::block(fold.lines, code);
    if start.is_none() {
        let none = code::list(Vec::new());
        code = code::conditional(code::binary(code::Op::Eq, all, none.clone()), none, code);
    }
    Ok(ordered(code::block(lines, code), fold.total))
}
