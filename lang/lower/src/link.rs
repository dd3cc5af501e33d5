//! Numbers the functions that the exports reach, and lays out the static data that they mention.

use crate::Result;
use crate::context::Context;
use crate::emit::{Code, Item};
use crate::layout::{RUN_LISTS_BYTES, STATICS_ADDRESS, Static};
use crate::mir::{Atom, FuncId, StaticId};
use crate::places::Mark;
use rustc_hash::FxHashMap;
use sno_ir::{Export, Function, Instr, Memory, Module, PAGE_BYTES, Segment};
use sno_std::host::{SLOT_BYTES, STRING_TEXT_OFFSET};
use std::borrow::Cow;
use std::sync::Arc;

/// Far from zero in both directions, since not every reference to a singleton is counted.
const SINGLETON_COUNT: u32 = 1 << 30;

/// `code` is asked once for each function that is needed.
pub fn module<'a>(
    cx: &mut Context<'a>,
    exports: Vec<(Arc<str>, FuncId)>,
    mut code: impl FnMut(&mut Context<'a>, FuncId) -> Cow<'a, Code>,
) -> Result<Module> {
    let mut linker = Linker::default();
    linker.module.exports = exports
        .into_iter()
        .map(|(name, id)| Export {
            name,
            function: linker.function(id),
        })
        .collect();
    while let Some(id) = linker.order.get(linker.module.functions.len()).copied() {
        let code = code(cx, id);
        cx.status()?;
        let body = linker.body(cx, &code);
        let Code {
            name,
            signature,
            locals,
            tables,
            ..
        } = &*code;
        let (name, signature, locals, tables) = (
            name.clone(),
            signature.clone(),
            locals.clone(),
            tables.clone(),
        );
        linker.module.functions.push(Function {
            name,
            signature,
            locals,
            body,
            tables,
        });
    }
    let mut instrs = linker
        .module
        .functions
        .iter()
        .flat_map(|function| &function.body);
    let touches_memory = instrs.any(|instr| matches!(instr, Instr::Load(..) | Instr::Store(..)));
    linker.module.memory = (touches_memory || !linker.data.is_empty()).then(|| linker.memory(cx));
    Ok(linker.module)
}

#[derive(Default)]
struct Linker {
    module: Module,
    order: Vec<FuncId>,
    numbers: FxHashMap<FuncId, u32>,
    addresses: FxHashMap<StaticId, u32>,
    /// Given room in `data`, and not yet written there.
    unwritten: Vec<StaticId>,
    data: Vec<u8>,
}

impl Linker {
    fn function(&mut self, id: FuncId) -> u32 {
        *self.numbers.entry(id).or_insert_with(|| {
            self.order.push(id);
            self.order.len() as u32 - 1
        })
    }

    fn body(&mut self, cx: &mut Context<'_>, code: &Code) -> Vec<Instr> {
        let function = self.module.functions.len() as u32;
        if cx.keeps_places {
            let span = cx.own_span(code.span);
            cx.places.marks.push(Mark {
                function,
                instruction: None,
                span,
            });
        }
        let mut body = Vec::with_capacity(code.items.len());
        for item in &code.items {
            match *item {
                Item::Place(span) => {
                    let instruction = Some(body.len() as u32);
                    cx.places.marks.push(Mark {
                        function,
                        instruction,
                        span,
                    });
                }
                item => body.push(self.resolve(cx, code, item)),
            }
        }
        body
    }

    fn resolve(&mut self, cx: &Context<'_>, code: &Code, item: Item) -> Instr {
        sno_budget::checkpoint();
        match item {
            Item::Instr(instr) => instr,
            Item::Place(_) => unreachable!("a place is no instruction"),
            Item::Call(callee) => Instr::Call(self.function(callee)),
            Item::TailCall(callee) => Instr::TailCall(self.function(callee)),
            Item::CallImport(import) => {
                let (import, imports) = (&code.imports[import], &mut self.module.imports);
                let position = imports
                    .iter()
                    .position(|known| known == import)
                    .unwrap_or_else(|| {
                        imports.push(import.clone());
                        imports.len() - 1
                    });
                Instr::CallImport(position as u32)
            }
            Item::Address(id) => Instr::I32(self.address(cx, id).cast_signed()),
            Item::Header(id) => {
                let shape = cx.shapes.get(id);
                Instr::I64(i64::from(shape.descriptor(cx.tag(id)) | shape.class()) << 32 | 1)
            }
        }
    }

    fn address(&mut self, cx: &Context<'_>, id: StaticId) -> u32 {
        *self.addresses.entry(id).or_insert_with(|| {
            let bytes = match cx.statics.get(id) {
                Static::Text(text) => STRING_TEXT_OFFSET + text.len() as u32,
                Static::Cell(shape, _) => cx.shapes.get(*shape).bytes(),
                Static::Slot(..) => SLOT_BYTES as u32,
            };
            let start = self.data.len();
            self.data
                .resize(start + bytes.next_multiple_of(4) as usize, 0);
            self.unwritten.push(id);
            STATICS_ADDRESS + start as u32
        })
    }

    fn write(&mut self, address: u32, bytes: &[u8]) {
        self.data[(address - STATICS_ADDRESS) as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    /// A static cell starts with a reference that is never given up, so it is never unique.
    fn write_static(&mut self, cx: &Context<'_>, id: StaticId) {
        sno_budget::checkpoint();
        let address = self.addresses[&id];
        match cx.statics.get(id) {
            Static::Text(text) => {
                self.write(
                    address,
                    &words(&[1, 0, text.len() as u32, text.chars().count() as u32]),
                );
                self.write(address + STRING_TEXT_OFFSET, text.as_bytes());
            }
            Static::Cell(id, fields) => {
                let shape = cx.shapes.get(*id);
                let count = if shape.is_singleton() {
                    SINGLETON_COUNT
                } else {
                    1
                };
                self.write(address, &words(&[count, shape.descriptor(cx.tag(*id))]));
                for (field, offset) in fields.iter().zip(shape.offsets()) {
                    match *field {
                        Atom::I32(value) => self.write(address + offset, &value.to_le_bytes()),
                        Atom::I64(value) => self.write(address + offset, &value.to_le_bytes()),
                        Atom::F64(bits) => self.write(address + offset, &bits.to_le_bytes()),
                        Atom::Static(inner) => {
                            let inner = self.address(cx, inner);
                            self.write(address + offset, &inner.to_le_bytes());
                        }
                        Atom::Unit | Atom::Var(_) => {}
                    }
                }
            }
            Static::Slot(..) => {}
        }
    }

    fn memory(&mut self, cx: &Context<'_>) -> Memory {
        while let Some(id) = self.unwritten.pop() {
            self.write_static(cx, id);
        }
        let mut heap_start = (STATICS_ADDRESS + self.data.len() as u32).next_multiple_of(16);
        if cx.target.merges_memory() {
            heap_start += RUN_LISTS_BYTES;
        }
        let pages = heap_start.div_ceil(PAGE_BYTES);
        let heap = Segment {
            address: 0,
            bytes: words(&[heap_start, pages * PAGE_BYTES, heap_start]),
        };
        Memory {
            pages,
            segments: vec![
                heap,
                Segment {
                    address: STATICS_ADDRESS,
                    bytes: std::mem::take(&mut self.data),
                },
            ],
        }
    }
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
