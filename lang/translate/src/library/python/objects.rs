//! The objects of a plain class, and the tests that stand in for a `try`.

use crate::ast::{Call, CompareOp, ExprKind};
use crate::code::{self, Node, Op, binary, boolean, call, lambda, wildcard};
use crate::emit::{Outcome, Stop, Translator, Value, is_field_name};
use crate::types::Type;
use crate::{Integers, Options};

/// The field that keeps an object from being printed, compared or gone over as a dictionary is.
const MARKER: &str = "object";

pub(super) fn function(this: &mut Translator, name: &str, given: &Call) -> Option<Outcome> {
    Some(match name {
        "object.new" => new(this, given),
        "except.converts" => converts(this, given),
        "except.has" => has(this, given),
        _ => return None,
    })
}

pub(in crate::library) fn is_object(ty: &Type) -> bool {
    matches!(ty, Type::Record(_, fields) if fields.iter().any(|it| &*it.0 == MARKER && matches!(it.1, Type::Opaque(..))))
}

fn new(this: &mut Translator, given: &Call) -> Outcome {
    let class = this.class();
    let (mut fields, mut types) = (Vec::new(), Vec::new());
    for (name, value) in &given.keywords {
        if !is_field_name(name) || &**name == MARKER {
            return this.refuse(
                format!("`{name}` cannot be the name of a field"),
                "Start it with a small letter, and use no reserved word.",
            );
        }
        let value = this.expr(value);
        this.check_storable(&value.ty)?;
        fields.push((name.clone(), value.code));
        types.push((name.clone(), value.ty.widened()));
    }
    fields.push((MARKER.into(), code::unit()));
    types.push((MARKER.into(), Type::Opaque("an object", "".into())));
    Ok(Value::new(
        Node::Record(None, fields).into(),
        Type::Record(class, types.into()),
    ))
}

/// Whether `int` or `float` takes a value. The third argument says whether a `TypeError` is caught.
fn converts(this: &mut Translator, given: &Call) -> Outcome {
    let [function, value, any_type] = &given.args[..] else {
        return Err(Stop::Pending);
    };
    let is_int = function.is_global("int");
    if !is_int && !function.is_global("float") {
        return this.misfit(
            "`try` around a call",
            &Type::Function(crate::types::Class::PLAIN),
        );
    }
    let catches_type = matches!(any_type.kind, ExprKind::Bool(true));
    let value = this.expr(value);
    takes(this, value, is_int, catches_type)
}

fn takes(this: &mut Translator, value: Value, is_int: bool, catches_type: bool) -> Outcome {
    let test = match &value.ty {
        Type::Never => return Err(Stop::Pending),
        Type::Text => {
            // The test must fail only where the original does.
            let options = this.options;
            this.options = Options {
                integers: Integers::Wide,
                is_lenient: true,
            };
            let number = match is_int {
                true => this.int_of_text(value.code, None),
                false => this.float_of_text(value.code),
            };
            this.options = options;
            call(
                "is_ok",
                [call("try", [lambda(vec![wildcard()], number?.code)])],
            )
        }
        Type::Float | Type::Mixed if is_int => call("is_finite", [value.code]),
        Type::Any | Type::Maybe(..) => {
            let any = this.converted(value, &Type::Any);
            return this.for_each_kind(any, !0, "`try`", &mut |this, it| {
                takes(this, it, is_int, catches_type)
            });
        }
        // Where nothing catches the failure, the conversion itself brings it about.
        ty => boolean(ty.is_number() || *ty == Type::Bool || !catches_type),
    };
    Ok(Value::new(test, Type::Bool))
}

/// Whether `whole[key]` raises nothing that is caught. The last two arguments say whether a
/// `KeyError` and an `IndexError` are.
fn has(this: &mut Translator, given: &Call) -> Outcome {
    let [whole, key, keys, positions] = &given.args[..] else {
        return Err(Stop::Pending);
    };
    let [catches_key, catches_position] =
        [keys, positions].map(|it| matches!(it.kind, ExprKind::Bool(true)));
    let (whole, key) = (this.operand(whole)?, this.expr(key));
    let test = match &whole.ty {
        Type::Dict(dict) if this.default_value(dict.kind).is_some() => boolean(true),
        Type::Dict(_) | Type::Record(..) if is_object(&whole.ty) || !catches_key => boolean(true),
        Type::Dict(_) | Type::Record(..) => this.compare(CompareOp::In, key, whole)?,
        Type::List(_) | Type::Tuple(..) | Type::Text if !catches_position => boolean(true),
        Type::List(_) | Type::Tuple(..) | Type::Text => {
            let (position, size) = (this.whole(key, "A position")?, this.length(whole, "`try`")?);
            match position.ty {
                Type::Nat => binary(Op::Less, position.code, size.code),
                _ => call("is_position", [position.code, size.code]),
            }
        }
        other => return this.misfit("`try` around an element", other),
    };
    Ok(Value::new(test, Type::Bool))
}
