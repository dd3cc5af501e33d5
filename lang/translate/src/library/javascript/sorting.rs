//! `sort`, which is stable and goes by text unless it has a comparator.

use super::arrays::in_order;
use crate::Integers;
use crate::ast::{Call, Expr};
use crate::code::{self, Code, Node, Op, binary, call, conditional, float, int, lambda};
use crate::emit::{Change, Gives, Outcome, Translator, Value};
use crate::types::{Absent, List, Type};

impl Translator<'_> {
    pub(super) fn sort_array(
        &mut self,
        array: Value,
        list: &List,
        arguments: &Call,
    ) -> Outcome<Change> {
        let ([], [comparator]) = self.arguments(arguments, "sort", [], [""])?;
        let items = self.items(array, "`sort`")?;
        let code = match &items.item {
            Type::Maybe(Absent::Undefined, held) => {
                let others = self.local("xs");
                let sorted = self.sorted_elements(others.clone(), held, comparator)?;
                call("undefined_last", [lambda(vec![others], sorted), items.code])
            }
            Type::Maybe(Absent::Either, _) => return self.misfit("`sort`", &items.item),
            item => self.sorted_elements(items.code, item, comparator)?,
        };
        let sorted = self.refilled(list, in_order(code, items.item));
        Ok(Change::to(sorted, Gives::Receiver))
    }

    fn sorted_elements(
        &mut self,
        items: Code,
        item: &Type,
        comparator: Option<&Expr>,
    ) -> Outcome<Code> {
        let Some(comparator) = comparator else {
            if *item == Type::Never {
                return Ok(items);
            }
            let element = self.local("x");
            let key = self.text_of(Value::new(element.clone(), item.clone()))?;
            return Ok(sorted_by(element, key, items));
        };
        let (params, order) = self.callback_parts(comparator, &[item.clone(), item.clone()])?;
        if order.ty == Type::Never {
            return Ok(items);
        }
        let is_read =
            |param: &Code| matches!(param.node(), Node::Local(var) if order.code.mentions(*var));
        let is_test = order.ty.has(&|it| *it == Type::Bool);
        if is_test || !params.iter().all(is_read) {
            return self.refuse(
                "This comparator is not an order, so the result depends on how JavaScript sorts",
                "Use `sort_by` with a key, or `sort_with` with a function that gives -1, 0 or 1.",
            );
        }
        let (a, b) = (&params[0], &params[1]);
        if let Node::Binary(Op::Sub, left, right) = order.code.node() {
            if mirrors(left, right, a, b) {
                return Ok(sorted_by(a.clone(), left.clone(), items));
            }
            if mirrors(right, left, a, b) && right == a && order.ty.is_whole() {
                return Ok(call("reverse", [call("sort", [items])]));
            }
            if mirrors(right, left, a, b) {
                return Ok(sorted_by(a.clone(), code::negate(right.clone()), items));
            }
        }
        let sign = self.negated_order(order)?;
        // JavaScript passes the later element first, and only asks whether the result is negative.
        // A comparator that never gives 0 shows that in its ties.
        let flipped = lambda(vec![b.clone(), a.clone()], sign);
        // A trial run also finds out whether it is an order.
        let name = match self.options.integers {
            Integers::Plain => "sort_with",
            _ => "sort_if_order",
        };
        Ok(call(name, [flipped, items]))
    }

    /// An Int that is positive where the comparator's result is negative.
    fn negated_order(&mut self, order: Value) -> Outcome<Code> {
        let order = match &order.ty {
            Type::Maybe(_, held) if held.is_number() => {
                let zero = self.convert(Value::new(int(0), Type::Nat), held);
                Value::new(call("from_maybe", [zero, order.code]), (**held).clone())
            }
            _ => self.coerced_number(order, "A comparator's result")?,
        };
        if order.ty.is_whole() {
            return Ok(negated(&order.code));
        }
        let is_before = binary(Op::Less, order.code, float(0.0));
        Ok(conditional(is_before, int(1), int(0)))
    }
}

fn negated(number: &Code) -> Code {
    match number.node() {
        Node::If(test, yes, no) => conditional(test.clone(), negated(yes), negated(no)),
        Node::Block(lines, last) => code::block(lines.clone(), negated(last)),
        Node::Binary(Op::Sub, a, b) => binary(Op::Sub, b.clone(), a.clone()),
        _ => code::negate(number.clone()),
    }
}

fn sorted_by(element: Code, key: Code, items: Code) -> Code {
    if key == element {
        return call("sort", [items]);
    }
    call("sort_by", [lambda(vec![element], key), items])
}

/// Whether `left` has `a` just where `right` has `b`, and neither has the other.
fn mirrors(left: &Code, right: &Code, a: &Code, b: &Code) -> bool {
    let is_same_form = match (left.node(), right.node()) {
        _ if [left, right].iter().any(|it| *it == a || *it == b) => return left == a && right == b,
        (Node::Apply(_, x), Node::Apply(_, y)) => x.len() == y.len(),
        (Node::Binary(x, ..), Node::Binary(y, ..)) => x == y,
        (Node::Field(_, x), Node::Field(_, y)) => x == y,
        (Node::Negate(_), Node::Negate(_)) => true,
        _ => return left.is_trivial() && left == right,
    };
    let mut parts = left.parts().into_iter().zip(right.parts());
    is_same_form && parts.all(|(x, y)| mirrors(&x, &y, a, b))
}
