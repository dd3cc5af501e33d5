//! Making arrays: literals, `Array(n)`, `Array.of` and `Array.from`.

use super::arrays::in_order;
use crate::ast::{Call, Expr, ExprKind};
use crate::code;
use crate::emit::{Outcome, Stop, Translator, Value};
use crate::types::{Absent, Class, Mark, Sequence, Type, common};

impl Translator<'_> {
    pub(super) fn array_function(&mut self, name: &str, call: &Call) -> Option<Outcome> {
        Some(match name {
            "Array" => self.construct_array(call),
            "Array.of" => self.array_of(&call.args),
            "Array.from" => self.array_from(call),
            _ => return None,
        })
    }

    fn array_of(&mut self, elements: &[Expr]) -> Outcome {
        let items = self.elements(elements)?;
        Ok(self.new_list(Sequence::List, items))
    }

    /// `[name, 3]` is a tuple, unless it is used as a list.
    pub fn array_literal(&mut self, elements: &[Expr]) -> Outcome {
        let is_spread = |it: &Expr| matches!(it.kind, ExprKind::Spread(_));
        if !(2..=4).contains(&elements.len()) || elements.iter().any(is_spread) {
            return self.array_of(elements);
        }
        let class = self.class();
        let parts: Vec<Value> = elements.iter().map(|it| self.expr(it)).collect();
        let mut item = Type::Never;
        for part in &parts {
            if part.ty == Type::Never {
                return Err(Stop::Pending);
            }
            self.check_storable(&part.ty)?;
            item = common(&item, &part.ty);
        }
        if item == Type::Any && !self.classes.has(class, Mark::Open) {
            let ty = Type::Tuple(class, parts.iter().map(|it| it.ty.widened()).collect());
            let codes = parts.into_iter().map(|it| it.code).collect();
            return Ok(Value::new(code::tuple(codes), ty));
        }
        let (codes, item) = self.join_all(parts);
        let ty = Type::plain_list(item);
        let own = ty.rebuilt(class, &mut Type::clone);
        let own = self.adopt(code::unit(), own).ty;
        Ok(self.converted(Value::new(code::list(codes), ty), &own))
    }

    fn construct_array(&mut self, call: &Call) -> Outcome {
        let [only] = &call.args[..] else {
            return self.array_of(&call.args);
        };
        let count = self.operand(only)?;
        if !count.ty.is_number() {
            return self.misfit("`Array`", &count.ty);
        }
        let count = self.whole(count, "`Array`")?.code;
        let holes = code::call("replicate", [count, code::unit()]);
        let array = self.new_array(holes, Type::None(Absent::Undefined));
        self.mark_holes(&array.ty);
        Ok(array)
    }

    pub fn mark_holes(&mut self, array: &Type) {
        self.classes
            .mark(array.class().unwrap_or(Class::PLAIN), Mark::Holes);
    }

    fn array_from(&mut self, call: &Call) -> Outcome {
        let ([source], [function]) = self.arguments(call, "Array.from", [""], [""])?;
        let items = match &source.kind {
            ExprKind::Dict(entries) => {
                let [(Some(key), count)] = &entries[..] else {
                    return self.misfit("`Array.from`", &Type::Any);
                };
                if !matches!(&key.kind, ExprKind::Text(name) if name == "length") {
                    return self.misfit("`Array.from`", &Type::Any);
                }
                let count = self.integer(count, "`length`")?.code;
                let absent = code::call("replicate", [count, code::unit()]);
                in_order(absent, Type::None(Absent::Undefined))
            }
            _ => {
                let source = self.expr(source);
                self.items(source, "`Array.from`")?
            }
        };
        match function {
            Some(function) => self.mapped_items(items, function),
            None => Ok(self.new_list(Sequence::List, items)),
        }
    }
}
