//! Tells whether a declaration only repeats one of the library's.

use sno_syntax::ast::{self, Ident, TypeKind};

use super::data::DataDecl;
use crate::checker::Checker;
use crate::graph::Node;
use crate::scope::{TYPES, TypeName};
use crate::typed::{DataId, TraitId, TypeId};

impl Checker<'_> {
    pub(super) fn library_namesake(&self, name: &Ident) -> Option<DataId> {
        match self.scopes.library?.types.get(&name.name)? {
            TypeName::Data(id) => Some(*id),
            TypeName::Alias(_) => None,
        }
    }

    pub(super) fn restated_data(&self, written: &DataDecl) -> Option<DataId> {
        let id = self.library_namesake(written.name)?;
        let data = self.program.data(id);
        let variables: Vec<_> = written
            .params
            .iter()
            .zip(data.params.iter().copied())
            .collect();
        // `JBig` comes last, and may be left out.
        let json = self.program.json_numbers(id);
        let fewest = json.map_or(data.constructors.len(), |json| json.big as usize);
        let is_same = written.params.len() == data.params.len()
            && (fewest..=data.constructors.len()).contains(&written.variants.len())
            && written.variants.iter().zip(&data.constructors).all(
                |((name, fields), constructor)| {
                    name.name == *constructor.name
                        && self
                            .scopes
                            .library
                            .is_some_and(|public| public.constructors.contains_key(&name.name))
                        && self.all_denote(fields, &constructor.fields, &variables)
                },
            );
        is_same.then_some(id)
    }

    pub(super) fn restated_trait(&self, written: &ast::Trait) -> Option<TraitId> {
        let id = *self.scopes.library?.traits.get(&written.name.name)?;
        let declared = self.program.trait_(id);
        let ([written_method], [method]) = (&written.methods[..], &declared.methods[..]) else {
            return None;
        };
        let is_same = id != self.known.seq
            && written_method.name.name == *method.name
            && written_method.equations.is_empty()
            && self.denotes(
                &written_method.signature.as_ref()?.ty,
                method.ty,
                &[(&written.param, declared.param)],
            );
        is_same.then_some(id)
    }

    fn all_denote(
        &self,
        written: &[ast::Type],
        types: &[TypeId],
        variables: &[(&Ident, TypeId)],
    ) -> bool {
        written.len() == types.len()
            && written
                .iter()
                .zip(types)
                .all(|(written, ty)| self.denotes(written, *ty, variables))
    }

    fn denotes(&self, written: &ast::Type, ty: TypeId, variables: &[(&Ident, TypeId)]) -> bool {
        match (&written.kind, self.node(ty)) {
            (TypeKind::Var(name), _) => variables
                .iter()
                .any(|(param, meant)| param.name == name.name && *meant == ty),
            (TypeKind::List(written), Node::List(item)) => self.denotes(written, item, variables),
            (
                TypeKind::Function {
                    param: a,
                    result: b,
                    ..
                },
                Node::Function { param, result, .. },
            ) => self.denotes(a, param, variables) && self.denotes(b, result, variables),
            (
                TypeKind::Named {
                    module: None,
                    name,
                    args,
                },
                node,
            ) => match (self.scopes.find(self.scope, TYPES, &name.name), node) {
                (Some(meaning), Node::Data(id, given)) => {
                    meaning == TypeName::Data(id)
                        && self.all_denote(args, self.program.graph.args.run(given), variables)
                }
                (None, Node::List(item)) => {
                    name.name == "List" && self.all_denote(args, &[item], variables)
                }
                (None, _) => args.is_empty() && super::written::basic_type(&name.name) == Some(ty),
                _ => false,
            },
            _ => false,
        }
    }
}
