//! Copies types and declarations from the analyses of imports into one program.

use rustc_hash::FxHashMap;
use sno_syntax::Span;

use super::Imports;
use super::independence::Head;
use super::interface::{Global, Item, Numbering, Table};
use crate::graph::{Node, TOP, Variable};
use crate::typed::*;
use crate::{Analysis, Program};

/// In each method, `from` is the position of the module in whose numbering an id is given.
pub(super) struct Copier<'a> {
    pub imports: Imports<'a>,
    pub program: Program,
    /// Where each copy came from.
    pub numbering: Numbering,
    /// Each copied definition, which has no body yet, with its module and its id there.
    pub defs: Vec<(DefId, usize, DefId)>,
    pub broken_data: Vec<DataId>,
    positions: FxHashMap<u64, usize>,
    copies: FxHashMap<(Table, Global), u32>,
    types: FxHashMap<(usize, TypeId), TypeId>,
    /// The impls that have not been copied, by module and index.
    impls: Vec<(usize, u32)>,
}

/// An id, as far as it has been copied.
enum Found {
    Copied(u32),
    /// The module that declares it, and its id there.
    At(usize, u32),
}

impl<'a> Copier<'a> {
    /// `numbering` says what `program` holds already.
    pub fn new(imports: Imports<'a>, program: Program, numbering: &Numbering) -> Copier<'a> {
        let mut copier = Copier {
            imports,
            program,
            numbering: numbering.clone(),
            defs: Vec::new(),
            broken_data: Vec::new(),
            positions: FxHashMap::default(),
            copies: FxHashMap::default(),
            types: FxHashMap::default(),
            impls: Vec::new(),
        };
        copier.positions.reserve(imports.all().len());
        for &position in imports.in_order() {
            let interface = imports.at(position).interface();
            copier.positions.insert(interface.module, position);
            let impls = 0..interface.impls.len() as u32;
            copier.impls.extend(impls.map(|index| (position, index)));
        }
        for table in [Table::Defs, Table::Data, Table::Traits, Table::Impls] {
            let ids = numbering.library[table as usize]..;
            for (global, id) in numbering.adopted[table as usize].iter().zip(ids) {
                copier.copies.insert((table, *global), id);
                if table == Table::Defs {
                    let (home, own) = copier.home(table, *global);
                    copier.defs.push((DefId(id), home, DefId(own)));
                }
            }
        }
        copier
    }

    pub fn module(&self, position: usize) -> &'a Analysis {
        self.imports.at(position)
    }

    fn home(&self, table: Table, global: Global) -> (usize, u32) {
        let home = self.positions[&global.module];
        (
            home,
            self.module(home).interface().own_id(table, global.index),
        )
    }

    /// For one that is yet to be copied, notes that the copy will get the id `next`.
    fn claim(&mut self, from: usize, table: Table, id: u32, next: u32) -> Found {
        let global = match self.module(from).interface().item(table, id) {
            Item::Library(id) => return Found::Copied(id),
            Item::Declared(global) => global,
        };
        if let Some(copy) = self.copies.get(&(table, global)) {
            return Found::Copied(*copy);
        }
        self.copies.insert((table, global), next);
        self.numbering.adopted[table as usize].push(global);
        let (home, id) = self.home(table, global);
        Found::At(home, id)
    }

    pub fn def(&mut self, from: usize, id: DefId) -> DefId {
        let copy = DefId(self.program.defs.len());
        let (home, id) = match self.claim(from, Table::Defs, id.0, copy.0) {
            Found::Copied(copy) => return DefId(copy),
            Found::At(home, id) => (home, DefId(id)),
        };
        let def = self.module(home).program.def(id);
        self.program.defs.push(Def {
            name: def.name.clone(),
            span: Span::default(),
            ty: TypeId::UNKNOWN,
            public: def.public,
            locals: 0,
            function: None,
        });
        self.defs.push((copy, home, id));
        self.program.defs[copy.0].ty = self.ty(home, def.ty);
        copy
    }

    pub fn data(&mut self, from: usize, id: DataId) -> DataId {
        let copy = DataId(self.program.data.len());
        let (home, id) = match self.claim(from, Table::Data, id.0, copy.0) {
            Found::Copied(copy) => return DataId(copy),
            Found::At(home, id) => (home, DataId(id)),
        };
        if self.module(home).interface().broken_data.contains(&id) {
            self.broken_data.push(copy);
        }
        // It gets its place first, since its fields may mention it.
        let data = self.module(home).program.data(id);
        self.program.data.push(Data {
            name: data.name.clone(),
            params: Vec::new(),
            constructors: Vec::new(),
        });
        self.program.data[copy.0].params = self.all(home, &data.params);
        for constructor in &data.constructors {
            let constructor = Constructor {
                name: constructor.name.clone(),
                fields: self.all(home, &constructor.fields),
            };
            self.program.data[copy.0].constructors.push(constructor);
        }
        copy
    }

    pub fn trait_(&mut self, from: usize, id: TraitId) -> TraitId {
        let copy = TraitId(self.program.traits.len());
        let (home, id) = match self.claim(from, Table::Traits, id.0, copy.0) {
            Found::Copied(copy) => return TraitId(copy),
            Found::At(home, id) => (home, TraitId(id)),
        };
        let declared = self.module(home).program.trait_(id);
        self.program.traits.push(Trait {
            name: declared.name.clone(),
            param: TypeId::UNKNOWN,
            methods: Vec::new(),
            supers: Vec::new(),
        });
        self.program.traits[copy.0].param = self.ty(home, declared.param);
        let supers = declared.supers.iter().map(|base| self.trait_(home, *base));
        self.program.traits[copy.0].supers = supers.collect();
        for method in &declared.methods {
            let method = Method {
                name: method.name.clone(),
                ty: self.ty(home, method.ty),
                default: method.default.map(|default| self.def(home, default)),
            };
            self.program.traits[copy.0].methods.push(method);
        }
        copy
    }

    /// Copies the impls that could serve what has been copied, and says whether there were any.
    /// Those of one trait keep the order of their files, which decides among several that fit.
    pub fn impls(&mut self) -> bool {
        let all = std::mem::take(&mut self.impls).into_iter();
        let (wanted, left): (Vec<_>, Vec<_>) = all.partition(|it| self.may_serve(it.0, it.1));
        self.impls = left;
        for &(home, index) in &wanted {
            let module = self.module(home);
            let id = module.interface().own_id(Table::Impls, index);
            let next = self.program.impls.len();
            if let Found::At(..) = self.claim(home, Table::Impls, id, next) {
                let written = &module.program.impls[id];
                let copy = Impl {
                    of: self.trait_(home, written.of),
                    ty: self.ty(home, written.ty),
                    methods: (written.methods.iter().map(|it| self.def(home, *it))).collect(),
                };
                self.program.impls.push(copy);
            }
        }
        !wanted.is_empty()
    }

    fn may_serve(&self, home: usize, index: u32) -> bool {
        let kind = self.module(home).interface().impls[index as usize];
        match (kind.of, kind.head) {
            (Item::Declared(of), _) => self.copies.contains_key(&(Table::Traits, of)),
            (_, Head::Data(Item::Declared(data))) => self.copies.contains_key(&(Table::Data, data)),
            _ => true,
        }
    }

    pub fn label(&mut self, from: usize, label: Label) -> Label {
        let name = self.module(from).program.label(label);
        self.program.intern(name)
    }

    pub fn all(&mut self, from: usize, types: &[TypeId]) -> Vec<TypeId> {
        types.iter().map(|ty| self.ty(from, *ty)).collect()
    }

    pub fn ty(&mut self, from: usize, ty: TypeId) -> TypeId {
        let graph = &self.module(from).program.graph;
        let (ty, slot) = graph.find(ty);
        if graph.slots.is_shared(ty.0) {
            return ty;
        }
        if let Some(copy) = self.types.get(&(from, ty)) {
            return *copy;
        }
        let copy = match slot.node {
            Node::List(item) => {
                let item = self.ty(from, item);
                self.program.graph.list(item)
            }
            Node::Function {
                param,
                result,
                linear,
            } => {
                let (param, result) = (self.ty(from, param), self.ty(from, result));
                self.program.graph.arrow(param, result, linear)
            }
            Node::Data(id, args) => {
                let (id, args) = (self.data(from, id), self.all(from, graph.args.run(args)));
                self.program.graph.data(id, &args)
            }
            Node::Record(..) => {
                let (fields, rest) = graph.row(ty);
                let fields = self.fields(from, &fields);
                let rest = rest.map(|rest| self.ty(from, rest));
                self.program.graph.record(fields, rest)
            }
            Node::Variable(variable) => {
                let variable = Node::Variable(self.variable(from, variable));
                self.program.graph.add(variable, slot.level.min(TOP + 1))
            }
            basic => self.program.graph.add(basic, slot.level),
        };
        // A trait's variable has that trait, so copying one copies the other, and then itself.
        *self.types.entry((from, ty)).or_insert(copy)
    }

    fn fields(&mut self, from: usize, fields: &[(Label, TypeId)]) -> Vec<(Label, TypeId)> {
        let copy = |(label, ty): &(Label, TypeId)| (self.label(from, *label), self.ty(from, *ty));
        fields.iter().map(copy).collect()
    }

    fn variable(&mut self, from: usize, variable: Variable) -> Variable {
        let graph = &self.module(from).program.graph;
        let traits = graph.traits.run(variable.traits).iter();
        let traits: Vec<TraitId> = traits.map(|of| self.trait_(from, *of)).collect();
        let parts = self.fields(from, graph.fields.run(variable.parts));
        Variable {
            rigid: variable.rigid.map(|name| self.label(from, name)),
            needs: variable.needs,
            traits: self.program.graph.traits.push_run(traits),
            parts: self.program.graph.fields.push_run(parts),
        }
    }
}
