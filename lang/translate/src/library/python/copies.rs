//! Copies. No value can be changed, so a copy is the same value under a class of its own.

use crate::ast::Call;
use crate::emit::{Outcome, Translator, Value};
use crate::types::{Class, Mark, Type};

pub(super) fn function(this: &mut Translator, name: &str, given: &Call) -> Option<Outcome> {
    let ("copy.copy" | "copy.deepcopy", [original]) = (name, &given.args[..]) else {
        return None;
    };
    let original = this.expr(original);
    if name == "copy.copy" {
        return Some(shallow(this, original));
    }
    let ty = all_new(this, &original.ty);
    Some(Ok(this.converted(original, &ty)))
}

pub(super) fn shallow(this: &mut Translator, original: Value) -> Outcome {
    let ty = original
        .ty
        .rebuilt(new_class(this, &original.ty), &mut Type::clone);
    Ok(this.converted(original, &ty))
}

fn all_new(this: &mut Translator, ty: &Type) -> Type {
    let class = new_class(this, ty);
    ty.rebuilt(class, &mut |part| all_new(this, part))
}

fn new_class(this: &mut Translator, ty: &Type) -> Class {
    let Some(old) = ty.class() else {
        return Class::PLAIN;
    };
    let new = this.class();
    for mark in [
        Mark::Array,
        Mark::Repeated,
        Mark::HasStrayKeys,
        Mark::Unordered,
    ] {
        if this.classes.has(old, mark) {
            this.classes.mark(new, mark);
        }
    }
    // Nothing can be put into the original through its copy.
    if this.classes.has(new, Mark::Unfilled) {
        this.classes.mark(old, Mark::Unfilled);
    }
    new
}
