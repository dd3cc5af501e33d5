//! `repr` of records and data types. The library writes every other type.

use super::{Builder, Dest, Value};
use crate::layout::Variant;
use crate::mir::{Atom, Exit, Ty};
use crate::mono::Type;
use sno_std::table::LibraryFn;
use sno_syntax::Span;
use sno_types::Label;

pub fn write(b: &mut Builder<'_, '_>, args: &[Value], _: Ty, _: Span) -> Atom {
    let (text, is_nested, value) = (args[0].atom, args[1], args[2]);
    let program = b.cx.program;
    match b.cx.types.get(value.ty).clone() {
        Type::Record(fields) => b.record_source(text, value, &fields),
        Type::Data(id, _) if !program.is_opaque(id) => b.join(Ty::STRING, |b, dest| {
            b.each_variant(value, |b, index, variant| {
                let name = &program.data(id).constructors[index as usize].name;
                b.variant_source(text, is_nested, (name, variant), value, dest)
            })
        }),
        // A function or a handle has no source.
        _ => b.append_shown(text, value, true),
    }
}

impl Builder<'_, '_> {
    fn append_source(&mut self, text: Atom, is_nested: Atom, value: Value) -> Atom {
        let is_nested = Value {
            atom: is_nested,
            ty: Ty::BOOL,
        };
        let args = [Value::string(text), is_nested, value];
        self.call_library(LibraryFn::AppendSource, &args, Ty::STRING)
    }

    fn append_if(&mut self, text: Atom, condition: Value, more: &str) -> Atom {
        let more = Value::string(self.cx.text(more));
        let args = [Value::string(text), condition, more];
        self.call_library(LibraryFn::AppendIf, &args, Ty::STRING)
    }

    fn record_source(&mut self, text: Atom, record: Value, fields: &[(Label, Ty)]) -> Atom {
        let (program, variant) = (self.cx.program, self.cx.variant(record.ty, 0));
        let is_tuple = self.cx.is_tuple(fields);
        let mut text = self.append_text(text, if is_tuple { "(" } else { "{" });
        let mut separator = "";
        for (position, label) in self.cx.fields_in_order(fields) {
            let before = match is_tuple {
                true => separator.to_owned(),
                false => format!("{separator}{} = ", program.label_name(label)),
            };
            text = self.append_text(text, &before);
            let field = self.project(record.atom, &variant, position);
            text = self.append_source(text, Atom::FALSE, field);
            separator = ", ";
        }
        self.append_text(text, if is_tuple { ")" } else { "}" })
    }

    fn variant_source(
        &mut self,
        text: Atom,
        is_nested: Value,
        (name, variant): (&str, &Variant),
        value: Value,
        dest: Dest,
    ) -> Exit {
        if variant.fields.is_empty() {
            let text = self.append_text(text, name);
            return self.deliver(text, dest);
        }
        let mut text = self.append_if(text, is_nested, "(");
        text = self.append_text(text, name);
        for position in 0..variant.fields.len() as u32 {
            text = self.append_text(text, " ");
            let field = self.project(value.atom, variant, position);
            text = self.append_source(text, Atom::TRUE, field);
        }
        text = self.append_if(text, is_nested, ")");
        self.deliver(text, dest)
    }
}
