//! The parts of a dictionary's key, by the structure of its type. `keys.sno` says what takes them.

use super::{Builder, Dest, Value};
use crate::context::{Context, Derived, Key};
use crate::mir::{Atom, Func, Op, Ty};
use crate::mono::Type;
use sno_std::table::LibraryFn;
use sno_types::DefId;

impl Builder<'_, '_> {
    /// Hands each part of the key to the sink, and gives the sink that results.
    pub(super) fn key_parts(&mut self, sink: Value, key: Value) -> Atom {
        if let Some(equality) = self.written(self.cx.structural.eq, key.ty, true) {
            return match self.listing_of_parts(equality, key.ty) {
                Some(listing) => self.call_definition(listing, &[sink, key], sink.ty),
                None => self.call_library(LibraryFn::KeyOpaque, &[sink], sink.ty),
            };
        }
        match self.cx.types.get(key.ty) {
            Type::Int => self.key_number(sink, key.atom),
            Type::Bool | Type::Char => {
                let number = self.numeric(sno_ir::Op::I64ExtendI32U, &[key.atom]);
                self.key_number(sink, number)
            }
            Type::Float => self.call_library(LibraryFn::KeyFloat, &[sink, key], sink.ty),
            Type::String => self.call_library(LibraryFn::KeyText, &[sink, key], sink.ty),
            Type::Unit | Type::Function(..) | Type::Continuation(_) => sink.atom,
            Type::List(_) | Type::Data(..) | Type::Record(_) => {
                let derived = Key::Derived(Derived::KeyParts(sink.ty), key.ty);
                let function = self.cx.function(derived);
                self.emit_as(sink.ty, Op::Call(function), vec![sink.atom, key.atom])
            }
        }
    }

    fn key_number(&mut self, sink: Value, atom: Atom) -> Atom {
        let number = Value { atom, ty: Ty::INT };
        self.call_library(LibraryFn::KeyNumber, &[sink, number], sink.ty)
    }

    /// The function that goes with one of the library's own impls of `Eq`.
    fn listing_of_parts(&self, equality: DefId, ty: Ty) -> Option<DefId> {
        let program = self.cx.program;
        match self.cx.types.get(ty) {
            Type::Data(id, _) if program.is_library_def(equality) => {
                let name = program.data(*id).name.to_lowercase();
                program.library_def(&format!("key_parts_{name}"))
            }
            _ => None,
        }
    }
}

/// The last field is handed over by a tail call, so a list takes no stack.
pub fn parts(cx: &mut Context<'_>, sink_ty: Ty, ty: Ty) -> Func {
    let mut b = Builder::new(cx, "key_parts");
    let (sink, key) = (b.param(sink_ty), b.param(ty));
    let has_choice = b.cx.variant_count(ty) > 1;
    let exit = b.each_variant(key, |b, index, variant| {
        let mut sink = sink;
        if has_choice {
            sink.atom = b.key_number(sink, Atom::I64(index.into()));
        }
        for position in 0..variant.fields.len() as u32 {
            let field = b.project(key.atom, variant, position);
            sink.atom = b.key_parts(sink, field);
        }
        b.deliver(sink.atom, Dest::Return)
    });
    b.into_function(sink_ty, exit)
}
