//! Copies a generic type with new variables, or with given types in their places.

use crate::checker::Checker;
use crate::graph::{Needs, Node, TOP, Variable};
use crate::typed::{DataId, TypeId};

/// A table that grew beyond this is dropped, since clearing it would slow every later copy.
const KEPT_CAPACITY: usize = 256;

#[derive(Clone, Copy)]
struct Copying {
    /// Variables above this level are generic.
    above: u32,
    /// Whether a generic variable that was given no type gets a new one, or stays as it is.
    renews: bool,
}

impl Checker<'_> {
    /// The type at one use of a binding whose variables above a level are generic.
    pub fn instantiate(&mut self, ty: TypeId, above: u32) -> TypeId {
        if self.program.graph.find(ty).1.level <= above {
            return ty;
        }
        self.start_copy(&[]);
        self.copy(
            ty,
            Copying {
                above,
                renews: true,
            },
        )
    }

    /// A declared type with some of its variables replaced.
    pub fn substitute(&mut self, ty: TypeId, replacements: &[(TypeId, TypeId)]) -> TypeId {
        self.start_copy(replacements);
        self.copy(
            ty,
            Copying {
                above: TOP,
                renews: false,
            },
        )
    }

    /// A constructor's fields and its data type, with new variables for the type's parameters.
    pub fn instantiate_constructor(&mut self, id: DataId, index: u32) -> (Vec<TypeId>, TypeId) {
        let args: Vec<TypeId> = (0..self.program.data(id).params.len())
            .map(|_| self.fresh())
            .collect();
        (
            self.constructor_fields(id, index, &args),
            self.program.graph.data(id, &args),
        )
    }

    pub fn constructor_fields(&mut self, id: DataId, index: u32, args: &[TypeId]) -> Vec<TypeId> {
        let data = self.program.data(id);
        let mut fields = data.constructors[index as usize].fields.clone();
        self.solver.spend(args.len());
        if !args.is_empty() && !fields.is_empty() {
            let replacements: Vec<_> = data
                .params
                .iter()
                .copied()
                .zip(args.iter().copied())
                .collect();
            self.start_copy(&replacements);
            for field in &mut fields {
                *field = self.copy(
                    *field,
                    Copying {
                        above: TOP,
                        renews: false,
                    },
                );
            }
        }
        fields
    }

    fn start_copy(&mut self, replacements: &[(TypeId, TypeId)]) {
        let copies = &mut self.solver.copies;
        copies.clear();
        copies.shrink_to(KEPT_CAPACITY);
        copies.extend(replacements.iter().copied());
    }

    fn copy(&mut self, ty: TypeId, how: Copying) -> TypeId {
        let (ty, slot) = self.resolve(ty);
        if slot.level <= how.above {
            return ty;
        }
        if let Some(copy) = self.solver.copies.get(&ty) {
            return *copy;
        }
        let copy = self.deeper(TypeId::UNKNOWN, |this| this.copy_node(ty, slot.node, how));
        self.solver.copies.insert(ty, copy);
        copy
    }

    fn copy_node(&mut self, ty: TypeId, node: Node, how: Copying) -> TypeId {
        match node {
            Node::List(item) => {
                let item = self.copy(item, how);
                self.program.graph.list(item)
            }
            Node::Function {
                param,
                result,
                linear,
            } => {
                let (param, result) = (self.copy(param, how), self.copy(result, how));
                self.program.graph.arrow(param, result, linear)
            }
            Node::Data(id, args) => {
                let mut args = self.program.graph.args.run(args).to_vec();
                args.iter_mut().for_each(|arg| *arg = self.copy(*arg, how));
                self.program.graph.data(id, &args)
            }
            Node::Record(..) => {
                let (mut fields, rest) = self.program.graph.row(ty);
                self.solver.spend(fields.len());
                fields
                    .iter_mut()
                    .for_each(|(_, field)| *field = self.copy(*field, how));
                let rest = rest.map(|rest| self.copy(rest, how));
                self.program.graph.record(fields, rest)
            }
            Node::Variable(variable) if how.renews => {
                let mut parts = self.program.graph.fields.run(variable.parts).to_vec();
                parts
                    .iter_mut()
                    .for_each(|(_, part)| *part = self.copy(*part, how));
                let parts = self.program.graph.fields.push_run(parts);
                let renewed = Variable {
                    rigid: None,
                    parts,
                    ..variable
                };
                let renewed = self.program.graph.add(Node::Variable(renewed), self.level);
                if !self.is_adopted(ty) || variable.needs.has(Needs::ORD.with(Needs::DROPPED)) {
                    self.flow.note_instance(ty, renewed, self.place);
                }
                if !variable.traits.is_empty() {
                    self.solver.constrained.push((renewed, self.place));
                }
                renewed
            }
            _ => ty,
        }
    }
}
