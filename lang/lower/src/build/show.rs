//! Showing values. Each generated function appends to a string and returns it, so that the text
//! of a large value is built in linear time.

use super::{Builder, Dest, Value};
use crate::context::{Context, Derived, Key};
use crate::layout::{CONS, NIL, Variant};
use crate::mir::{Arm, Atom, Exit, Func, Op, Origin, Repr, Ty};
use crate::mono::Type;
use sno_std::table::LibraryFn;
use sno_types::{DefId, Expr, Label};

impl<'a> Builder<'_, 'a> {
    pub(super) fn show(&mut self, value: Value, overridable: bool) -> Atom {
        let empty = self.cx.text("");
        self.append_shown(empty, value, overridable)
    }

    pub(super) fn interpolate(&mut self, parts: &'a [Expr]) -> Atom {
        let empty = self.cx.text("");
        parts.iter().fold(empty, |text, part| match &part.kind {
            sno_types::ExprKind::Literal(sno_types::Literal::String(written)) => {
                self.append_text(text, written)
            }
            sno_types::ExprKind::Format(..) => {
                let formatted = self.atom(part);
                self.append(text, formatted)
            }
            _ => self.append_shown_expr(text, part),
        })
    }

    pub(super) fn append(&mut self, text: Atom, more: Atom) -> Atom {
        match self.cx.text("") {
            empty if text == empty => more,
            empty if more == empty => text,
            _ => self.call_library(
                LibraryFn::StrAppend,
                &[Value::string(text), Value::string(more)],
                Ty::STRING,
            ),
        }
    }

    pub(super) fn append_text(&mut self, text: Atom, more: &str) -> Atom {
        let more = self.cx.text(more);
        self.append(text, more)
    }

    pub(super) fn append_shown_expr(&mut self, text: Atom, expr: &'a Expr) -> Atom {
        let value = self.value(expr);
        self.append_shown(text, value, self.is_overridable(expr.ty))
    }

    pub(super) fn append_shown(&mut self, text: Atom, value: Value, overridable: bool) -> Atom {
        if self.is_brief
            && let Some(text) = self.append_briefly(text, value)
        {
            return text;
        }
        let overridable = overridable && !self.is_brief;
        if let Some(written) = self.written(self.cx.structural.show, value.ty, overridable) {
            let shown = self.call_definition(written, &[value], Ty::STRING);
            return self.append(text, shown);
        }
        let by_library = |b: &mut Self, append| {
            b.call_library(append, &[Value::string(text), value], Ty::STRING)
        };
        match self.cx.types.get(value.ty) {
            Type::Int => by_library(self, LibraryFn::AppendInt),
            Type::Float => by_library(self, LibraryFn::AppendFloat),
            Type::Char => by_library(self, LibraryFn::AppendChar),
            Type::String => self.append(text, value.atom),
            Type::Unit => self.append_text(text, "()"),
            Type::Function(..) | Type::Continuation(_) => self.append_text(text, "<closure>"),
            Type::Bool => {
                let (yes, no) = (self.cx.text("true"), self.cx.text("false"));
                let word = self.join(Ty::STRING, |b, dest| {
                    b.branch(
                        value.atom,
                        |b| b.deliver(yes, dest),
                        |b| b.deliver(no, dest),
                    )
                });
                self.append(text, word)
            }
            Type::List(_) | Type::Data(..) | Type::Record(_) => {
                self.append_derived(Derived::Show, text, value)
            }
        }
    }

    /// The impl of `Show`, `Eq` or `Ord` that replaces the structural one.
    pub(super) fn written(
        &mut self,
        of: sno_types::TraitId,
        ty: Ty,
        overridable: bool,
    ) -> Option<DefId> {
        overridable
            .then(|| self.cx.find_method(of, 0, ty))
            .flatten()
    }

    fn append_derived(&mut self, derived: Derived, text: Atom, value: Value) -> Atom {
        let key = if self.is_brief {
            Key::Brief
        } else {
            Key::Derived
        };
        let function = self.cx.function(key(derived, value.ty));
        self.emit(Repr::Cell, Op::Call(function), vec![text, value.atom])
    }

    /// One arm for each variant of the value's type.
    pub(super) fn each_variant(
        &mut self,
        value: Value,
        mut write: impl FnMut(&mut Self, u32, &Variant) -> Exit,
    ) -> Exit {
        let arms = (0..self.cx.variant_count(value.ty))
            .map(|index| {
                let variant = self.cx.variant(value.ty, index);
                Arm {
                    case: variant.case(),
                    body: self.block(|b| write(b, index, &variant)),
                }
            })
            .collect();
        self.switch_on(value.atom, arms)
    }

    /// Shows the first element after `before`, and leaves the others to `ShowElements`.
    fn list_from(&mut self, text: Atom, list: Value, before: &str, when_empty: &str) -> Exit {
        self.each_variant(list, |b, index, variant| {
            let text = b.append_text(text, if index == NIL { when_empty } else { before });
            if index != CONS {
                return b.deliver(text, Dest::Return);
            }
            let (first, rest) = (
                b.project(list.atom, variant, 0),
                b.project(list.atom, variant, 1),
            );
            let text = b.append_shown(text, first, true);
            let text = b.append_derived(Derived::ShowElements, text, rest);
            b.deliver(text, Dest::Return)
        })
    }

    /// Whether some values of the type are written in parentheses as a constructor's field.
    /// A channel or a descriptor is a constructor only inside the library.
    fn may_need_parentheses(&self, ty: Ty) -> bool {
        let Type::Data(id, _) = self.cx.types.get(ty) else {
            return false;
        };
        let data = self.cx.program.data(*id);
        let is_opaque = self.cx.program.is_library_data(*id)
            && matches!(&*data.name, "BigInt" | "Chan" | "Task" | "Fd");
        let is_hidden = self.is_brief && super::trace::is_hidden(self.cx, *id);
        !is_opaque
            && !is_hidden
            && data
                .constructors
                .iter()
                .any(|constructor| !constructor.fields.is_empty())
    }
}

fn appender<'a>(
    mut b: Builder<'_, 'a>,
    ty: Ty,
    write: impl FnOnce(&mut Builder<'_, 'a>, Atom, Value) -> Exit,
) -> Func {
    b.origin = Origin::Show;
    let (text, value) = (b.param(Ty::STRING).atom, b.param(ty));
    if b.is_brief {
        b.stop_when_full(text);
    }
    let exit = write(&mut b, text, value);
    b.into_function(Ty::STRING, exit)
}

pub fn brief(cx: &mut Context<'_>, part: Derived, ty: Ty) -> Func {
    let mut b = Builder::new(cx, "show");
    b.is_brief = true;
    match part {
        Derived::ShowField => field(b, ty),
        Derived::ShowElements => elements(b, ty),
        _ => value(b, ty),
    }
}

pub(super) fn value(b: Builder<'_, '_>, ty: Ty) -> Func {
    let program = b.cx.program;
    appender(b, ty, |b, text, value| match b.cx.types.get(ty).clone() {
        // A pair shows as the record that it is.
        Type::Record(fields)
            if fields.len() > 2 && Label::is_tuple(fields.iter().map(|(label, _)| *label)) =>
        {
            let variant = b.cx.variant(ty, 0);
            let mut text = text;
            for position in 0..fields.len() as u32 {
                text = b.append_text(text, if position == 0 { "(" } else { ", " });
                let part = b.project(value.atom, &variant, position);
                text = b.append_shown(text, part, true);
            }
            let text = b.append_text(text, ")");
            b.deliver(text, Dest::Return)
        }
        Type::Record(fields) => {
            let variant = b.cx.variant(ty, 0);
            let (mut text, mut before) = (text, "{");
            for (position, label) in b.cx.fields_in_order(&fields) {
                text = b.append_text(text, &format!("{before}{} = ", program.label_name(label)));
                let field = b.project(value.atom, &variant, position);
                text = b.append_shown(text, field, true);
                before = ", ";
            }
            let text = b.append_text(text, if fields.is_empty() { "{}" } else { "}" });
            b.deliver(text, Dest::Return)
        }
        Type::Data(data, _) => b.each_variant(value, |b, index, variant| {
            let mut text =
                b.append_text(text, &program.data(data).constructors[index as usize].name);
            for position in 0..variant.fields.len() as u32 {
                let field = b.project(value.atom, variant, position);
                text = b.append_text(text, " ");
                text = match b.may_need_parentheses(field.ty) {
                    true => b.append_derived(Derived::ShowField, text, field),
                    false => b.append_shown(text, field, true),
                };
            }
            b.deliver(text, Dest::Return)
        }),
        _ => b.list_from(text, value, "[", "[]"),
    })
}

pub(super) fn elements(b: Builder<'_, '_>, ty: Ty) -> Func {
    appender(b, ty, |b, text, list| b.list_from(text, list, " ", "]"))
}

pub(super) fn field(b: Builder<'_, '_>, ty: Ty) -> Func {
    appender(b, ty, |b, text, value| {
        let has_fields = b.join(Ty::BOOL, |b, dest| {
            b.each_variant(value, |b, _, variant| {
                b.deliver(Atom::I32((!variant.fields.is_empty()).into()), dest)
            })
        });
        let shown_between = |b: &mut Builder<'_, '_>, open, close| {
            let text = b.append_text(text, open);
            let text = b.append_shown(text, value, true);
            let text = b.append_text(text, close);
            b.deliver(text, Dest::Return)
        };
        b.branch(
            has_fields,
            |b| shown_between(b, "(", ")"),
            |b| shown_between(b, "", ""),
        )
    })
}
