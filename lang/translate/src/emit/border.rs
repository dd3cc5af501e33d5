//! Passes values between a translation and Synoema, whose lists are always linked ones.

use rustc_hash::FxHashMap;

use super::call::RESULT;
use super::flow::or_unit;
use super::{Outcome, Slot, Stop, Translator, Value};
use crate::ast::{Call, Var};
use crate::code::{self, Code, apply, lambda};
use crate::outside::Shape;
use crate::types::{Absent, Class, Mapping, Type};

/// What a value is called whose type only Synoema knows.
pub(crate) const OURS: &str = "a value of a Synoema type";

/// What the type variables of one call stand for.
pub(super) type Bindings = FxHashMap<u32, Type>;

impl Translator<'_> {
    /// The variable that stands for a known name. They are the first temporaries of each walk.
    pub(super) fn known_variable(&self, position: usize) -> Var {
        Var((self.program.variables.len() + position) as u32)
    }

    fn known(&self, name: &str) -> Outcome<(Code, Shape)> {
        let known = &self.setting.known;
        let position = known.iter().position(|it| &*it.name == name);
        let position = position.ok_or(Stop::Pending)?;
        Ok((
            self.known_variable(position).into(),
            known[position].shape.clone(),
        ))
    }

    pub fn known_value(&mut self, name: &str) -> Outcome {
        let (code, shape) = self.known(name)?;
        let value = self.received(code, &shape, &mut Bindings::default())?;
        // Each mention makes the value anew, so a change would be lost.
        self.freeze(&value.ty);
        Ok(value)
    }

    pub fn call_known(&mut self, name: &str, call: &Call) -> Outcome {
        let (code, shape) = self.known(name)?;
        let Shape::Function(params, result) = shape else {
            return self.refuse(
                format!("`{name}` is called, and is no function"),
                "Leave out the parentheses.",
            );
        };
        let args = self.positional(call, name, 0..=usize::MAX)?;
        if args.len().max(1) != params.len() {
            return self.refuse(
                format!(
                    "`{name}` takes {} arguments, and is given {}",
                    params.len(),
                    args.len()
                ),
                "Give one argument for each parameter, in their order.",
            );
        }
        let mut bindings = Bindings::default();
        let mut codes = vec![code::unit(); args.len()];
        // A callback's parameters have the types that the other arguments show.
        for is_callback in [false, true] {
            for (position, (arg, param)) in args.iter().zip(&params).enumerate() {
                codes[position] = match (param, is_callback) {
                    (Shape::Function(inputs, output), true) => {
                        let types = inputs.iter().map(|it| self.type_of(it, &bindings));
                        let types: Vec<Type> = types.collect();
                        self.check_passed_as_they_are(&types)?;
                        let (names, body) = self.callback_parts(arg, &types)?;
                        lambda(names, self.given(body, output, &mut bindings)?.code)
                    }
                    (Shape::Function(..), false) | (_, true) => continue,
                    (_, false) => {
                        let value = self.expr(arg);
                        self.given(value, param, &mut bindings)?.code
                    }
                };
            }
        }
        self.received(apply(code, or_unit(codes)), &result, &mut bindings)
    }

    /// A callback of Synoema's gets linked lists, which could not become arrays.
    fn check_passed_as_they_are(&self, types: &[Type]) -> Outcome<()> {
        if types
            .iter()
            .any(|ty| ty.has(&|part| matches!(part, Type::List(_))))
        {
            return self.refuse(
                "A function that gets lists from one in Synoema has no translation",
                "Write this call in Synoema too, as in `map (\\xs -> ...) rows`.",
            );
        }
        Ok(())
    }

    /// Whether a type variable is one type in the whole file, and not one for each call.
    fn is_shared(&self, variable: u32) -> bool {
        let uses = &self.setting.uses;
        uses.iter().any(|it| it.shape.has_variable(variable))
    }

    pub(super) fn type_of(&self, shape: &Shape, bindings: &Bindings) -> Type {
        let parts = shape.parts().into_iter();
        let parts: Vec<Type> = parts.map(|it| self.type_of(it, bindings)).collect();
        match (shape, &parts[..]) {
            (Shape::Int, _) => Type::Int,
            (Shape::Float, _) => Type::Float,
            (Shape::Bool, _) => Type::Bool,
            (Shape::Text, _) => Type::Text,
            (Shape::Unit, _) => self.nothing().ty,
            (Shape::List(_), [item]) => Type::plain_list(item.clone()),
            (Shape::Tuple(_), _) => Type::plain_tuple(parts),
            (Shape::Record(fields), _) => {
                let fields = fields.iter().map(|field| field.0.clone()).zip(parts);
                Type::Record(Class::PLAIN, fields.collect())
            }
            (Shape::Library("BigInt", _), _) => Type::Big,
            (Shape::Library("Set", _), [item]) => Type::plain_set(item.clone()),
            (Shape::Library("Dict", _), [key, value]) => {
                let kind = if self.is_python() {
                    Mapping::Plain
                } else {
                    Mapping::Map
                };
                Type::plain_dict(kind, key.clone(), value.clone())
            }
            (Shape::Library(..), [held])
                if !matches!(held, Type::Maybe(..) | Type::None(_) | Type::Any) =>
            {
                Type::maybe(Absent::Null, held.clone())
            }
            (Shape::Variable(variable), _) => match bindings.get(variable) {
                Some(bound) => bound.clone(),
                None => self.slot(Slot::Shared(*variable)),
            },
            _ => Type::Opaque(OURS, shape.to_string().into()),
        }
    }

    /// Makes a value of the program from one of Synoema's.
    pub(super) fn received(
        &mut self,
        code: Code,
        shape: &Shape,
        bindings: &mut Bindings,
    ) -> Outcome {
        // Neither language has characters, only strings of one.
        let is_char = |shape: &Shape| matches!(shape, Shape::Opaque(name) if &**name == "Char");
        match shape {
            _ if is_char(shape) => return Ok(Value::new(code::call("show", [code]), Type::Text)),
            Shape::List(item) if is_char(item) => {
                let texts = code::call("map", [code::library("show"), code]);
                return Ok(self.adopt(texts, Type::plain_list(Type::Text)));
            }
            _ => {}
        }
        let Shape::Function(params, result) = shape else {
            let ty = self.type_of(shape, bindings);
            if ty == Type::Never {
                self.unbound.extend(variable_of(shape));
                return Err(Stop::Pending);
            }
            return Ok(self.adopt(code, ty));
        };
        let own = self.class();
        let class = self.classes.root(own);
        let count = if params[..] == [Shape::Unit] {
            0
        } else {
            params.len()
        };
        self.fill(Slot::Signature(class, RESULT - 1 - count), &Type::Bool);
        let (mut names, mut args) = (Vec::new(), Vec::new());
        for (position, param) in params[..count].iter().enumerate() {
            let name = self.local("x");
            let arg = Value::new(name.clone(), self.slot(Slot::Signature(class, position)));
            let arg = self.given(arg, param, bindings);
            args.push(self.settle(arg).unwrap_or_else(Value::never).code);
            names.push(name);
        }
        let body = self.received(apply(code.clone(), or_unit(args.clone())), result, bindings);
        let body = self.settle(body).unwrap_or_else(Value::never);
        let ty = self.fill(Slot::Signature(class, RESULT), &body.ty);
        let body = self.convert(body, &ty);
        let is_same = body == apply(code.clone(), or_unit(names.clone()));
        let code = if is_same { code } else { lambda(names, body) };
        Ok(Value::new(code, Type::Function(own)))
    }

    /// Makes a value of the program fit for a place in Synoema, and notes what that says about the
    /// variables in the place's type.
    pub(super) fn given(
        &mut self,
        value: Value,
        wanted: &Shape,
        bindings: &mut Bindings,
    ) -> Outcome {
        let value = match (&value.ty, wanted) {
            (Type::Never, _) => return Err(Stop::Pending),
            (Type::Maybe(..), Shape::Int | Shape::Float | Shape::Text | Shape::List(_)) => {
                self.present(value)?
            }
            _ => value,
        };
        if let Type::Function(class) = value.ty {
            self.note_calls(class, wanted, bindings);
            return Ok(value);
        }
        let plain = self.plain(&value.ty, wanted)?;
        self.bind(wanted, &plain, bindings);
        Ok(self.converted(value, &plain))
    }

    /// Synoema calls a function value of the program's.
    fn note_calls(&mut self, class: Class, wanted: &Shape, bindings: &mut Bindings) {
        let class = self.classes.root(class);
        if let Shape::Function(params, result) = wanted {
            for (position, param) in params.iter().enumerate() {
                let ty = self.type_of(param, bindings);
                self.fill(Slot::Signature(class, position), &ty);
            }
            let ty = self.slot(Slot::Signature(class, RESULT));
            self.bind(result, &ty, bindings);
        }
    }

    /// The type in which Synoema gets a value of this one.
    fn plain(&self, ty: &Type, wanted: &Shape) -> Outcome<Type> {
        match (ty, wanted) {
            (Type::List(list), _) if list.is_unordered => return self.refuse_set_order(),
            (Type::Dict(dict), _) => self.check_keys(dict)?,
            (Type::Nat | Type::Int, Shape::Float) | (Type::Mixed, _) => return Ok(Type::Float),
            (Type::Nat, _) => return Ok(Type::Int),
            _ => {}
        }
        let mut inner = wanted.parts().into_iter();
        let mut stop = None;
        let plain = ty.rebuilt(Class::PLAIN, &mut |part| {
            let plain = self.plain(part, inner.next().unwrap_or(&Shape::Unit));
            plain
                .map_err(|found| stop = Some(found))
                .unwrap_or(Type::Never)
        });
        stop.map_or(Ok(plain), Err)
    }

    pub(super) fn bind(&mut self, shape: &Shape, ty: &Type, bindings: &mut Bindings) {
        match (shape, ty) {
            (Shape::Variable(variable), _) if self.is_shared(*variable) => {
                self.fill(Slot::Shared(*variable), ty);
            }
            (Shape::Variable(variable), _) => {
                let bound = bindings.entry(*variable).or_insert(Type::Never);
                *bound = self.classes.join(bound, ty);
            }
            (Shape::Record(wanted), Type::Record(_, fields)) => {
                for (name, shape) in wanted {
                    if let Some((_, ty)) = fields.iter().find(|field| field.0 == *name) {
                        self.bind(shape, ty, bindings);
                    }
                }
            }
            _ => {
                for (shape, ty) in shape.parts().into_iter().zip(ty.parts()) {
                    self.bind(shape, ty, bindings);
                }
            }
        }
    }
}

pub(super) fn variable_of(shape: &Shape) -> Option<u32> {
    match shape {
        Shape::Variable(variable) => Some(*variable),
        _ => None,
    }
}
