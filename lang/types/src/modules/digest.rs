//! Reduces an interface to a hash that no edit of a body changes, unless it changes a type.
//!
//! It must cover everything that `adopt` and `copy` read of an import.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use super::Imports;
use super::interface::{Interface, Table};
use crate::graph::{Node, TOP};
use crate::scope::{Meaning, TypeName, Value};
use crate::{DefId, Digest, Label, Program, TypeId};

/// Keeps what is hashed, where a hasher would mix it.
#[derive(Default)]
struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("the bytes are read, and never mixed")
    }
}

impl Bytes {
    fn add(&mut self, value: impl Hash) {
        value.hash(self);
    }
}

struct Writer<'a> {
    interface: &'a Interface,
    program: &'a Program,
    written: Bytes,
    /// Equal types get one number, however inference happened to share their nodes.
    numbers: FxHashMap<Vec<u8>, usize>,
    known: FxHashMap<TypeId, usize>,
}

impl Interface {
    pub(super) fn digest_in(&self, program: &Program, imports: Imports) -> Digest {
        let mut writer = Writer {
            interface: self,
            program,
            written: Bytes::default(),
            numbers: FxHashMap::default(),
            known: FxHashMap::default(),
        };
        (writer.written).add((self.module, self.is_incomplete, self.has_export_line));
        for (position, import) in imports.sources.imports(0) {
            let digest = &imports.at(position).interface().digest;
            (writer.written).add((digest.as_bytes(), import.alias.is_some()));
        }
        writer.names();
        writer.data();
        writer.traits();
        writer.impls();
        Digest::of(&[&writer.written.0])
    }
}

impl Writer<'_> {
    fn names(&mut self) {
        let interface = self.interface;
        for scope in &interface.scopes {
            self.written.add(("scope", scope.count()));
            for (name, meaning) in scope.sorted_members(|_| true) {
                self.written.add((name, meaning.namespace()));
                self.meaning(meaning);
            }
        }
    }

    fn meaning(&mut self, meaning: Meaning) {
        let interface = self.interface;
        let (table, id, part) = match meaning {
            Meaning::Value(Value::Def(id)) => return self.def(id),
            Meaning::Value(Value::Unknown) => return self.written.add("unknown"),
            Meaning::Module(scope) => return self.written.add(("module", scope)),
            Meaning::Type(TypeName::Alias(alias)) => {
                let (params, ty) = &interface.aliases[alias];
                let alias = ("alias", self.types(params), self.ty(*ty));
                return self.written.add(alias);
            }
            Meaning::Value(Value::Method(of, index)) => (Table::Traits, of.0, index),
            Meaning::Constructor((data, index)) => (Table::Data, data.0, index),
            Meaning::Type(TypeName::Data(data)) => (Table::Data, data.0, 0),
            Meaning::Trait(of) => (Table::Traits, of.0, 0),
        };
        self.written.add(("item", interface.item(table, id), part));
    }

    fn def(&mut self, id: DefId) {
        let def = self.program.def(id);
        let item = self.interface.item(Table::Defs, id.0);
        self.written.add(("def", item));
        if id.0 >= self.interface.own_id(Table::Defs, 0) {
            let is_open = self.interface.open_defs.contains(&id);
            let ty = self.ty(def.ty);
            (self.written).add((&def.name, ty, is_open, def.takes_parameters()));
        }
    }

    fn data(&mut self) {
        let program = self.program;
        for id in self.interface.own_id(Table::Data, 0)..program.data.len() {
            let data = &program.data[id];
            let is_broken = self.interface.broken_data.contains(&crate::DataId(id));
            let params = self.types(&data.params);
            self.written.add(("data", &data.name, params, is_broken));
            for constructor in &data.constructors {
                let fields = self.types(&constructor.fields);
                self.written.add(("constructor", &constructor.name, fields));
            }
        }
    }

    fn traits(&mut self) {
        let (program, interface) = (self.program, self.interface);
        for id in interface.own_id(Table::Traits, 0)..program.traits.len() {
            let declared = &program.traits[id];
            let param = self.ty(declared.param);
            self.written.add(("trait", &declared.name, param));
            for base in &declared.supers {
                (self.written).add(("super", interface.item(Table::Traits, base.0)));
            }
            for method in &declared.methods {
                let ty = self.ty(method.ty);
                self.written.add(("method", &method.name, ty));
                if let Some(default) = method.default {
                    self.def(default);
                }
            }
        }
    }

    fn impls(&mut self) {
        let (program, interface) = (self.program, self.interface);
        for id in interface.own_id(Table::Impls, 0)..program.impls.len() {
            let written = &program.impls[id];
            let (of, ty) = (
                interface.item(Table::Traits, written.of.0),
                self.ty(written.ty),
            );
            self.written.add(("impl", of, ty));
            for method in &written.methods {
                self.def(*method);
            }
        }
    }

    fn types(&mut self, types: &[TypeId]) -> Vec<usize> {
        types.iter().map(|ty| self.ty(*ty)).collect()
    }

    /// A type's number. The first mention of each writes it out.
    fn ty(&mut self, ty: TypeId) -> usize {
        sno_budget::checkpoint();
        let (ty, slot) = self.program.graph.find(ty);
        if let Some(number) = self.known.get(&ty) {
            return *number;
        }
        let form = self.form(ty, slot.node, slot.level).0;
        let next = self.numbers.len();
        let number = *self.numbers.entry(form).or_insert_with_key(|form| {
            self.written.add(("type", form));
            next
        });
        self.known.insert(ty, number);
        number
    }

    fn form(&mut self, ty: TypeId, node: Node, level: u32) -> Bytes {
        let (graph, interface) = (&self.program.graph, self.interface);
        let mut form = Bytes::default();
        form.add(std::mem::discriminant(&node));
        match node {
            Node::List(item) => form.add(self.ty(item)),
            Node::Function {
                param,
                result,
                linear,
            } => form.add((self.ty(param), self.ty(result), linear)),
            Node::Data(id, args) => {
                let args = self.types(graph.args.run(args));
                form.add((interface.item(Table::Data, id.0), args));
            }
            Node::Record(..) => {
                let (fields, rest) = graph.row(ty);
                self.fields(&fields, &mut form);
                form.add(rest.map(|rest| self.ty(rest)));
            }
            Node::Variable(variable) => {
                self.fields(graph.fields.run(variable.parts), &mut form);
                let name = variable.rigid.map(|name| self.program.label_name(name));
                // No two variables are the same type, so each form holds its own number.
                form.add((self.numbers.len(), name, variable.needs, level > TOP));
                for of in graph.traits.run(variable.traits) {
                    form.add(interface.item(Table::Traits, of.0));
                }
            }
            _ => {}
        }
        form
    }

    /// In the order of their ids, which decides the field that an importer's error names first.
    fn fields(&mut self, fields: &[(Label, TypeId)], form: &mut Bytes) {
        form.add(fields.len());
        for (label, ty) in fields {
            form.add((self.program.label_name(*label), self.ty(*ty)));
        }
    }
}
