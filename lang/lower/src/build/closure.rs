//! Functions that are generated for a closure of a known shape.

use super::{Builder, Value};
use crate::context::Context;
use crate::layout::{Kind, Shape};
use crate::mir::{self, Atom, Func, FuncId, Op, ShapeId, Step};

/// Applies a closure of this shape to `count` arguments, be they too few, enough or too many.
pub fn apply_shape(cx: &mut Context<'_>, shape: ShapeId, count: u32) -> Func {
    let Shape {
        kind: Kind::Closure {
            ty,
            target,
            missing,
        },
        fields,
    } = cx.shapes.get(shape).clone()
    else {
        unreachable!("only closures are applied");
    };
    let (params, result) = cx.split_function(ty, count as usize);
    let mut b = Builder::new(cx, "apply");
    let closure = b.param(ty).atom;
    let mut given: Vec<Atom> = params.into_iter().map(|ty| b.param(ty).atom).collect();
    let extra = given.split_off(count.min(missing) as usize);
    let mut args: Vec<Atom> = (0..)
        .zip(fields)
        .map(|(position, repr)| b.emit(repr, Op::Field(shape, position), vec![closure]))
        .collect();
    args.extend(given);
    let value = if count < missing {
        b.closure(result, target, args, missing - count)
    } else {
        let (_, ty) = b.cx.split_function(ty, missing as usize);
        let atom = b.emit_as(ty, Op::Call(target), args);
        b.apply(Value { atom, ty }, extra)
    };
    b.returning(result, value)
}

/// A copy of `general` that takes the fields of some cells in their place, and rebuilds them
/// first. The optimiser then sees what each is, and removes it again.
pub fn specialise(cx: &mut Context<'_>, general: FuncId, cells: &[(u32, ShapeId)]) -> Option<Func> {
    let mut func = Func::clone(&*cx.body(general)?);
    for (position, shape) in cells.iter().rev() {
        let fields: Vec<_> = cx
            .shapes
            .get(*shape)
            .fields
            .iter()
            .map(|repr| func.frame.var(*repr))
            .collect();
        let position = *position as usize;
        let rebuild = Step::Let {
            var: func.params[position],
            op: Op::New(*shape),
            args: mir::atoms(&fields),
            span: None,
        };
        func.body.steps.insert(0, rebuild);
        func.params.splice(position..=position, fields);
    }
    Some(func)
}
