//! `to_json` of records and data types. The library writes every other type.

use super::{Builder, Value};
use crate::context::Context;
use crate::layout::{CONS, NIL, Variant};
use crate::mir::{Atom, Ty};
use crate::mono::Type;
use sno_std::table::LibraryFn;
use sno_syntax::Span;
use sno_types::{Data, Label};

/// A type that is wrapped more often than this wraps itself.
const MAX_WRAPPERS: usize = 64;

/// How the parts of a value stand in JSON.
pub(super) enum JsonLayout<'a> {
    /// Fields by position and name, in the order in which they are shown.
    Object(Vec<(u32, Label)>),
    /// The fields at these positions of a tuple or of an only constructor: one by itself, and
    /// several as an array.
    Untagged(Vec<u32>),
    /// `"Name"` for a constructor without fields, and otherwise `{"Name": fields}`.
    Tagged(&'a Data),
}

pub(super) fn positions(variant: &Variant) -> Vec<u32> {
    (0..variant.fields.len() as u32).collect()
}

impl<'a> Context<'a> {
    pub(super) fn is_tuple(&self, fields: &[(Label, Ty)]) -> bool {
        Label::is_tuple(fields.iter().map(|(label, _)| *label))
    }

    /// Gives nothing, and reports it, for a function or a handle.
    pub(super) fn json_layout(&mut self, ty: Ty) -> Option<JsonLayout<'a>> {
        let program = self.program;
        match self.types.get(ty).clone() {
            Type::Record(fields) => Some(match self.is_tuple(&fields) {
                true => JsonLayout::Untagged((0..fields.len() as u32).collect()),
                false => JsonLayout::Object(self.fields_in_order(&fields)),
            }),
            Type::Data(id, _) if !program.is_opaque(id) => {
                let (data, first) = (program.data(id), self.variant(ty, 0));
                let is_alone = data.constructors.len() == 1 && !first.fields.is_empty();
                Some(match is_alone && self.unwrapped(ty).is_some() {
                    true => JsonLayout::Untagged(positions(&first)),
                    false => JsonLayout::Tagged(data),
                })
            }
            _ => {
                self.lacks_json();
                None
            }
        }
    }

    /// The type inside any types of one constructor with one field, unless they never end.
    fn unwrapped(&mut self, mut ty: Ty) -> Option<Ty> {
        for _ in 0..MAX_WRAPPERS {
            let is_open_data =
                matches!(self.types.get(ty), Type::Data(id, _) if !self.program.is_opaque(*id));
            if !is_open_data || self.variant_count(ty) != 1 {
                return Some(ty);
            }
            match self.variant(ty, 0).fields[..] {
                [inner] => ty = inner,
                _ => return Some(ty),
            }
        }
        None
    }
}

/// A wrapper has the form of what it wraps, and any other type the first of the forms.
pub fn form(b: &mut Builder<'_, '_>, args: &[Value], result: Ty, _: Span) -> Atom {
    let ty = b.cx.variant(args[0].ty, CONS).fields[0];
    let Some(inner) = b.cx.unwrapped(ty).filter(|inner| *inner != ty) else {
        return b.construct(result, 0, Vec::new());
    };
    let ty = b.cx.types.intern(Type::List(inner));
    let atom = b.construct(ty, NIL, Vec::new());
    b.call_library(LibraryFn::JsonFormOf, &[Value { atom, ty }], result)
}

pub fn write(b: &mut Builder<'_, '_>, args: &[Value], _: Ty, _: Span) -> Atom {
    let (mut text, value) = (args[0].atom, args[1]);
    match b.cx.json_layout(value.ty) {
        None => text,
        Some(JsonLayout::Object(fields)) => {
            let (program, variant) = (b.cx.program, b.cx.variant(value.ty, 0));
            let mut before = "{";
            for (position, label) in &fields {
                text = b.append_text(
                    text,
                    &format!("{before}\"{}\":", program.label_name(*label)),
                );
                let field = b.project(value.atom, &variant, *position);
                text = b.append_json(text, field);
                before = ",";
            }
            b.append_text(text, if fields.is_empty() { "{}" } else { "}" })
        }
        Some(JsonLayout::Untagged(positions)) => {
            let variant = b.cx.variant(value.ty, 0);
            b.append_json_fields(text, value, &variant, &positions)
        }
        Some(JsonLayout::Tagged(data)) => b.join(Ty::STRING, |b, dest| {
            b.each_variant(value, |b, index, variant| {
                let name = &data.constructors[index as usize].name;
                if variant.fields.is_empty() {
                    let text = b.append_text(text, &format!("\"{name}\""));
                    return b.deliver(text, dest);
                }
                let text = b.append_text(text, &format!("{{\"{name}\":"));
                let text = b.append_json_fields(text, value, variant, &positions(variant));
                let text = b.append_text(text, "}");
                b.deliver(text, dest)
            })
        }),
    }
}

impl Builder<'_, '_> {
    fn append_json(&mut self, text: Atom, value: Value) -> Atom {
        let args = [Value::string(text), value];
        self.call_library(LibraryFn::JsonAppend, &args, Ty::STRING)
    }

    fn append_json_fields(
        &mut self,
        mut text: Atom,
        value: Value,
        variant: &Variant,
        positions: &[u32],
    ) -> Atom {
        if let [only] = positions {
            let field = self.project(value.atom, variant, *only);
            return self.append_json(text, field);
        }
        let mut before = "[";
        for position in positions {
            text = self.append_text(text, before);
            let field = self.project(value.atom, variant, *position);
            text = self.append_json(text, field);
            before = ",";
        }
        self.append_text(text, "]")
    }
}
