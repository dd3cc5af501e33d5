//! The methods of an array that call a function for each element.

use super::arrays::{in_order, positions};
use crate::ast::{Call, Expr, ExprKind};
use crate::code::{self, Code, Line, Node, Op, block, call, int, lambda, library, tuple};
use crate::emit::{Items, Outcome, Translator, Value};
use crate::prepare::Changes;
use crate::types::{Absent, Sequence, Type};

/// A callback, ready to go over a linked list.
struct Pass {
    /// What must come before it.
    lines: Vec<Line>,
    /// The elements, paired with their positions if the callback takes those.
    source: Code,
    is_indexed: bool,
    /// The parameter for the total of a fold, if any, and then that for a member of `source`.
    params: Vec<Code>,
    item: Type,
    body: Value,
}

impl Pass {
    /// `name callback source`
    fn through(&self, name: &'static str, body: Code) -> Code {
        let function = lambda(self.params.clone(), body);
        call(name, [function, self.source.clone()])
    }
}

impl Translator<'_> {
    pub(super) fn callback_method(
        &mut self,
        array: Value,
        name: &str,
        call: &Call,
    ) -> Option<Outcome> {
        Some(match name {
            "map" | "flatMap" | "forEach" => self.mapping_method(array, name, call),
            "filter" | "some" | "every" | "find" | "findLast" | "findIndex" | "findLastIndex" => {
                self.testing_method(array, name, call)
            }
            "reduce" | "reduceRight" => self.reduction(array, name, call),
            _ => return None,
        })
    }

    /// How many of the element, its position and the array a callback takes, after `leading` others.
    fn arguments_taken(&self, function: &Expr, leading: usize) -> Outcome<usize> {
        let count = match &function.kind {
            ExprKind::Global(name) => match &**name {
                "parseInt" | "Number.parseInt" => 2,
                "Math.max"
                | "Math.min"
                | "Math.hypot"
                | "console.log"
                | "Array"
                | "Array.of"
                | "String.fromCharCode"
                | "String.fromCodePoint" => leading + 3,
                "Math.pow" | "Math.atan2" | "Math.imul" => 2,
                _ => 1,
            },
            _ => self.arity(function).unwrap_or(leading + 1),
        };
        if let ExprKind::Lambda(lambda) = &function.kind
            && let Some(array) = lambda.params.get(leading + 2)
            && let Some(array) = array.target.as_var()
            && Changes::of(self.program, &lambda.body)
                .mutated
                .contains(&array)
        {
            return self.refuse(
                "This callback changes the array that it goes over",
                "Values cannot be changed. Use `foldl`, which passes the changed value along.",
            );
        }
        Ok(count.saturating_sub(leading).clamp(1, 3))
    }

    fn pass(&mut self, array: Value, function: &Expr, leading: &[Type]) -> Outcome<Pass> {
        let count = self.arguments_taken(function, leading.len())?;
        let item = self.items(array.clone(), "A callback")?.item;
        let mut types = leading.to_vec();
        let own = [item.clone(), Type::Nat, array.ty.clone()];
        types.extend(own.into_iter().take(count));
        let (mut params, body) = self.callback_parts(function, &types)?;
        let own = params.split_off(leading.len());
        let (mut lines, mut array) = (Vec::new(), array);
        if let Some(whole) = own.get(2) {
            lines.push(Line::Bind(whole.clone(), array.code));
            array.code = whole.clone();
        }
        let mut source = self.items(array, "A callback")?.code;
        match own.get(1) {
            Some(position) => {
                params.push(tuple(vec![position.clone(), own[0].clone()]));
                source = call("enumerate", [source]);
            }
            None => params.push(own[0].clone()),
        }
        Ok(Pass {
            lines,
            source,
            is_indexed: count > 1,
            params,
            item,
            body,
        })
    }

    /// `Array.from(items, function)`
    pub(super) fn mapped_items(&mut self, items: Items, function: &Expr) -> Outcome {
        if self.arguments_taken(function, 0)? > 2 {
            return self.refuse(
                "The callback of `Array.from` gets only an element and its position",
                "Use `map` on the result of `enumerate`.",
            );
        }
        let array = Value::new(items.code, Type::plain_list(items.item));
        let pass = self.pass(array, function, &[])?;
        self.mapped(pass)
    }

    fn mapped(&mut self, mut pass: Pass) -> Outcome {
        self.check_storable(&pass.body.ty)?;
        // `Array(n).fill(0).map((_, i) => ...)` needs only the positions.
        if let (Some([all]), Node::Tuple(own)) =
            (pass.source.as_call("enumerate"), pass.params[0].node())
            && let Some([count, filler]) = all.as_call("replicate")
            && let Node::Local(element) = own[1].node()
            && filler.is_trivial()
            && !pass.body.code.mentions(*element)
        {
            (pass.source, pass.params) = (positions(count.clone()), vec![own[0].clone()]);
        }
        let code = match pass.source.as_call("replicate") {
            Some([count, filler]) if filler.is_trivial() && is_made_alike(&pass) => {
                call("replicate", [count.clone(), pass.body.code.clone()])
            }
            _ => pass.through("map", pass.body.code.clone()),
        };
        Ok(self.new_array(block(pass.lines, code), pass.body.ty))
    }

    fn mapping_method(&mut self, array: Value, name: &str, call: &Call) -> Outcome {
        let ([function], []) = self.arguments(call, name, [""], [])?;
        let array = self.without_holes(array)?;
        if name == "map"
            && let Some(digits) = self.digits(&array, function)
        {
            return Ok(digits);
        }
        let pass = self.pass(array, function, &[])?;
        match name {
            "map" => self.mapped(pass),
            "flatMap" => {
                let inner = self.as_elements(pass.body.clone())?;
                let code = pass.through("concatMap", inner.code);
                Ok(self.new_array(block(pass.lines, code), inner.item))
            }
            _ => {
                let code = pass.through("for_each", pass.body.code.clone());
                Ok(Value::new(block(pass.lines, code), self.nothing().ty))
            }
        }
    }

    /// `text.split("").map(Number)` gives Ints, since a character has no fraction.
    fn digits(&mut self, array: &Value, function: &Expr) -> Option<Value> {
        let Type::List(list) = &array.ty else {
            return None;
        };
        let characters = self.linked(array.code.clone(), list);
        let split = characters
            .as_call("reverse")
            .map_or(&characters, |args| &args[0]);
        let is_split = split.as_call("str_split")?[1].as_text() == Some("");
        if !is_split || !function.is_global("Number") || self.expects_nan() {
            return None;
        }
        let digit = self.local("c");
        let number = lambda(
            vec![digit.clone()],
            call("unwrap", [call("parse_int", [digit])]),
        );
        Some(self.new_array(call("map", [number, characters]), Type::Int))
    }

    fn testing_method(&mut self, array: Value, name: &str, arguments: &Call) -> Outcome {
        let ([function], []) = self.arguments(arguments, name, [""], [])?;
        let array = self.without_holes(array)?;
        let mut pass = self.pass(array, function, &[])?;
        let test = self.truth(pass.body.clone());
        let test = self.settle(test).unwrap_or_else(code::unit);
        let result = match name {
            "some" => Value::new(pass.through("any", test), Type::Bool),
            "every" => Value::new(pass.through("all", test), Type::Bool),
            "findIndex" => {
                let found = pass.through("find_index", test);
                Value::new(call("from_maybe", [int(-1), found]), Type::Int)
            }
            "findLastIndex" => Value::new(pass.through("last_position", test), Type::Int),
            "filter" => {
                let mut kept = pass.through("filter", test);
                if pass.is_indexed {
                    kept = call("map", [library("snd"), kept]);
                }
                let kept = self.narrowed_items(in_order(kept, pass.item), Some(function))?;
                self.new_list(Sequence::List, kept)
            }
            _ => {
                if name == "findLast" {
                    pass.source = call("reverse", [pass.source]);
                }
                let mut found = pass.through("find", test);
                if pass.is_indexed {
                    found = call("map_maybe", [library("snd"), found]);
                }
                self.optional(found, Absent::Undefined, pass.item)
            }
        };
        Ok(Value::new(block(pass.lines, result.code), result.ty))
    }

    fn reduction(&mut self, array: Value, name: &str, arguments: &Call) -> Outcome {
        let args = self.positional(arguments, name, 1..=2)?;
        let array = self.without_holes(array)?;
        let head = self.local("first");
        let first = match args.get(1) {
            Some(first) => self.expr(first),
            None => Value::new(head.clone(), self.items(array.clone(), "`reduce`")?.item),
        };
        let mut found = None;
        let (first, next) = self.accumulate(first, |this, total| {
            let pass = this.pass(array, &args[0], std::slice::from_ref(total))?;
            Ok(found.insert(pass).body.clone())
        })?;
        let Some(mut pass) = found else {
            return Ok(first);
        };
        let mut source = pass.source;
        if name == "reduceRight" {
            source = call("reverse", [source]);
        }
        if args.len() == 1 {
            source = self.named(source, "items", &mut pass.lines);
            let mut element = call("head", [source.clone()]);
            if pass.is_indexed {
                element = call("snd", [element]);
            }
            source = call("tail", [source]);
            if first.code == head {
                let code = call("foldl", [lambda(pass.params, next), element, source]);
                return Ok(Value::new(block(pass.lines, code), first.ty));
            }
            pass.lines.push(Line::Bind(head, element));
        }
        let is_over = |op| matches!(next.node(), Node::Binary(own, a, b) if *own == op && [a, b] == [&pass.params[0], &pass.params[1]]);
        let code = match first.code.as_int() {
            Some(0) if is_over(Op::Add) => call("sum", [source]),
            Some(1) if is_over(Op::Mul) => call("product", [source]),
            _ => call("foldl", [lambda(pass.params, next), first.code, source]),
        };
        Ok(Value::new(block(pass.lines, code), first.ty))
    }
}

/// Whether a callback only fills a row, whatever its argument.
fn is_made_alike(pass: &Pass) -> bool {
    fn is_filling(code: &Code) -> bool {
        match code.node() {
            Node::Binary(Op::Add | Op::Sub, ..) => code.parts().iter().all(is_filling),
            _ => match ["array_new", "replicate", "max"]
                .iter()
                .find_map(|it| code.as_call(it))
            {
                Some(args) => args.iter().all(is_filling),
                None => code.is_trivial(),
            },
        }
    }
    let is_read =
        matches!(pass.params[0].node(), Node::Local(var) if pass.body.code.mentions(*var));
    !is_read && is_filling(&pass.body.code)
}
