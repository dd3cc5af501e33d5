//! The elements, members and methods of a `Value`.

use super::kinds::*;
use crate::ast::{Call, CompareOp, Expr};
use crate::code::{self, Code, call};
use crate::emit::{Items, Outcome, Stop, Translator, Value};
use crate::types::Type;

/// The kinds that have a method of Python's.
fn python_owners(method: &str) -> Kinds {
    match method {
        "count" | "index" => TEXT | SEQUENCE,
        "copy" => LIST | SET | DICT,
        "get" | "items" | "keys" | "values" => DICT,
        "difference"
        | "intersection"
        | "isdisjoint"
        | "issubset"
        | "issuperset"
        | "symmetric_difference"
        | "union" => SET,
        "bit_count" | "bit_length" | "is_integer" => NUMBER,
        _ => TEXT,
    }
}

fn javascript_owners(method: &str) -> Kinds {
    const OF_ARRAYS: &str = "entries every filter find findIndex findLast findLastIndex flat flatMap forEach \
        join keys map reduce reduceRight some toReversed toSorted toSpliced values with";
    match method {
        "at" | "concat" | "includes" | "indexOf" | "lastIndexOf" | "slice" => TEXT | LIST,
        "hasOwnProperty" | "toLocaleString" | "toString" | "valueOf" => !ABSENT,
        "toExponential" | "toFixed" | "toPrecision" => INT | FLOAT,
        _ if OF_ARRAYS.split(' ').any(|name| name == method) => LIST,
        _ => TEXT,
    }
}

impl Translator<'_> {
    pub fn items_of_other(&mut self, whole: Value, operation: &str) -> Outcome<Items> {
        if let Some(array) = self.match_as_array(&whole) {
            return self.items(array?, operation);
        }
        if whole.ty != Type::Any {
            return self.misfit(operation, &whole.ty);
        }
        self.check_converted(&whole, !DICT, operation)?;
        let kinds = self.possible(&whole) & (COLLECTION | TEXT);
        self.check_plain_dicts(kinds)?;
        if kinds.count_ones() <= 1 {
            let whole = self.unboxed(whole, kinds)?;
            return self.items(whole, operation);
        }
        Ok(Items {
            code: call("items_in", [whole.code]),
            item: Type::Any,
            is_unordered: kinds & SET != 0,
        })
    }

    pub fn length_of_any(&mut self, whole: Value, operation: &str) -> Outcome {
        if self.is_python() {
            let kinds = self.possible(&whole) & (COLLECTION | TEXT);
            if kinds.count_ones() > 1 {
                let items = call("items_in", [whole.code]);
                return Ok(Value::new(call("length", [items]), Type::Nat));
            }
        }
        self.check_converted(&whole, ABSENT | TEXT | LIST, operation)?;
        self.for_each_kind(whole, COLLECTION | TEXT, operation, &mut |this, it| {
            this.length(it, operation)
        })
    }

    pub fn item_of_other(&mut self, whole: Value, key: Value, may_miss: bool) -> Outcome {
        let operation = "An element";
        if let Some(group) = self.match_item(&whole, &key) {
            return group;
        }
        if whole.ty != Type::Any {
            return self.misfit(operation, &whole.ty);
        }
        if key.ty == Type::Never {
            return Err(Stop::Pending);
        }
        let positions = if self.is_python() { NUMBER } else { ALL };
        let mut cases = vec![[SEQUENCE, positions], [TEXT, positions], [DICT, ALL]];
        if may_miss && !self.is_python() {
            cases.push([NUMBER, ALL]);
        }
        self.dispatch(
            [whole, key],
            &cases,
            operation,
            &mut |this, [whole, key]| {
                if whole.ty.is_number() || whole.ty == Type::Bool {
                    let missing = this.nothing();
                    let code = code::after(key.code, missing.code);
                    return Ok(Value::new(code::after(whole.code, code), missing.ty));
                }
                this.item(whole, key, may_miss)
            },
        )
    }

    /// What `Object.keys` and its like see of a value.
    pub fn members_of_any(&mut self, whole: Value) -> Outcome {
        if self.possible(&whole) == DICT {
            return self.unboxed(whole, DICT);
        }
        Ok(self.taken_out(call("members_in", [whole.code]), DICT))
    }

    pub fn slice_of_any(&mut self, whole: Value, bounds: [Option<&Expr>; 3]) -> Outcome {
        self.for_each_kind(whole, TEXT | SEQUENCE, "A slice", &mut |this, it| {
            this.slice(it, bounds)
        })
    }

    pub fn contains_any(&mut self, whole: Value, needle: Value) -> Outcome<Code> {
        self.check_converted(&whole, ABSENT | DICT, "`in`")?;
        let cases = [[TEXT, TEXT], [SEQUENCE, ALL], [SET, ALL], [DICT, ALL]];
        let test = self.dispatch([whole, needle], &cases, "`in`", &mut |this, [a, b]| {
            Ok(Value::new(this.compare(CompareOp::In, b, a)?, Type::Bool))
        });
        Ok(test?.code)
    }

    pub fn method_of_any(&mut self, receiver: Value, name: &str, call: &Call) -> Outcome {
        let owners = if self.is_python() {
            python_owners(name)
        } else {
            javascript_owners(name)
        };
        self.for_each_kind(receiver, owners, &format!("`{name}`"), &mut |this, it| {
            this.call_method(it, name, call)
        })
    }

    /// JavaScript's `value.name`, which is `undefined` for what has no such thing.
    pub fn attribute_of_any(&mut self, receiver: Value, name: &str) -> Outcome {
        let operation = format!("`{name}`");
        if ["constructor", "__proto__"].contains(&name) || self.is_python() {
            return self.misfit(&operation, &Type::Any);
        }
        let owners = if name == "length" { TEXT | LIST } else { 0 } | DICT;
        self.for_each_kind(receiver, !ABSENT, &operation, &mut |this, it| {
            if this.possible(&it) & owners == 0 {
                return Ok(this.nothing());
            }
            this.attribute(it, name)
        })
    }
}
