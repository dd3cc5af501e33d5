//! Chains of `map` and `filter` and their ends, as calls and as pipes, which the compiler fuses.

use crate::generator::*;
use crate::reference::{Evaluated, Machine, Value};

/// What a library function does with its function and its list.
type Walk = fn(&mut Machine, &Value, Vec<Value>) -> Evaluated;

fn map(machine: &mut Machine, function: &Value, items: Vec<Value>) -> Evaluated {
    let results = items.into_iter().map(|item| machine.call(function, item));
    let results = results.collect::<Evaluated<Vec<_>>>()?;
    machine.list(results)
}

fn filter(machine: &mut Machine, keep: &Value, items: Vec<Value>) -> Evaluated {
    let verdicts = map(machine, keep, items.clone())?.parts();
    let judged = items.into_iter().zip(verdicts);
    machine.list(judged.filter_map(|(item, verdict)| verdict.is_true().then_some(item)))
}

fn until<const ANSWER: bool>(machine: &mut Machine, test: &Value, items: Vec<Value>) -> Evaluated {
    for item in items {
        if machine.call(test, item)?.is_true() == ANSWER {
            return Ok(Value::Bool(ANSWER));
        }
    }
    Ok(Value::Bool(!ANSWER))
}

impl Generator {
    /// Any list, with a good chance of being a chain.
    pub fn chain(&mut self, item: &Type, depth: usize) -> Piece {
        match self.below(8) {
            0..=3 => self.transformed(item, depth),
            4 | 5 if *item == Type::Int => {
                let bounds = vec![self.expr(item, 0), self.expr(item, 0)];
                strict("[# % 2..# % 3 + 2]", bounds, |machine, bounds| {
                    machine.list((bounds[0].int() % 2..=bounds[1].int() % 3 + 2).map(Value::Int))
                })
            }
            _ => self.expr(&item.list(), depth),
        }
    }

    pub fn transformed(&mut self, item: &Type, depth: usize) -> Piece {
        let other = self.any_type(1);
        match self.below(12) {
            0 => self.walked("pmap", map, &other, item, depth),
            1..=6 => self.walked("map", map, &other, item, depth),
            _ => self.walked("filter", filter, item, &Type::Bool, depth),
        }
    }

    pub fn searched(&mut self, depth: usize) -> Piece {
        let item = self.any_type(1);
        match self.below(2) {
            0 => self.walked("any", until::<true>, &item, &Type::Bool, depth),
            _ => self.walked("all", until::<false>, &item, &Type::Bool, depth),
        }
    }

    fn walked(
        &mut self,
        name: &str,
        walk: Walk,
        item: &Type,
        result: &Type,
        depth: usize,
    ) -> Piece {
        let function = match self.below(3) {
            0 => self.expr(&item.to(result), depth),
            _ => self.lambda(std::slice::from_ref(item), result, depth.min(1)),
        };
        let list = self.chain(item, depth.saturating_sub(1));
        let (shape, parts, function_at) = match self.below(2) {
            0 => (format!("({name} # #)"), vec![function, list], 0),
            _ => (format!("(# |> {name} #)"), vec![list, function], 1),
        };
        strict(&shape, parts, move |machine, values| {
            walk(
                machine,
                &values[function_at],
                values[1 - function_at].parts(),
            )
        })
    }
}
