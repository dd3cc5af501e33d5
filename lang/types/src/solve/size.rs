//! Finds types that are small as a graph and huge when written out.

use crate::checker::Checker;
use crate::graph::Node;
use crate::typed::TypeId;

/// How many parts a type may have when written out.
const MAX_SIZE: u32 = 100_000;

impl Checker<'_> {
    /// The oldest of the program's types that is too large to show or compile.
    pub fn first_oversized(&mut self) -> Option<TypeId> {
        let own = self.program.graph.slots.own_indices();
        let mut sizes = vec![0; own.len()];
        own.map(TypeId)
            .find(|ty| self.size(*ty, &mut sizes) > MAX_SIZE)
    }

    fn size(&mut self, ty: TypeId, sizes: &mut [u32]) -> u32 {
        let (ty, slot) = self.resolve(ty);
        let shared = self.program.graph.slots.shared().len();
        let Some(own) = (ty.0 as usize).checked_sub(shared) else {
            return 1;
        };
        if sizes[own] == 0 {
            sizes[own] = match slot.node {
                Node::Variable(variable) if variable.parts.is_empty() => 1,
                node => self.deeper(u32::MAX, |this| {
                    let (mut size, mut position) = (1u32, 0);
                    while let Some(child) = this.program.graph.child(node, position) {
                        size = size.saturating_add(this.size(child, sizes));
                        position += 1;
                    }
                    size
                }),
            };
        }
        sizes[own]
    }
}
