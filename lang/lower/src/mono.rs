//! Types without variables, and the substitutions that make them from the checker's types.

use crate::context::Context;
use crate::mir::{Repr, Ty};
use rustc_hash::{FxHashMap, FxHashSet};
use sno_types::{DataId, DefId, Fallback, Label, TraitId, TypeId, TypeView};
use std::collections::hash_map::Entry;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Int,
    Float,
    Bool,
    Char,
    String,
    Unit,
    List(Ty),
    Function(Ty, Ty),
    Data(DataId, Vec<Ty>),
    /// Sorted by label.
    Record(Vec<(Label, Ty)>),
    /// The rest of a task, waiting for a value.
    Continuation(Repr),
}

impl Type {
    /// Numbered first, in the order of the constants of [`Ty`].
    pub const BASIC: &[Type] = &[
        Type::Int,
        Type::Float,
        Type::Bool,
        Type::Char,
        Type::String,
        Type::Unit,
    ];
}

impl Ty {
    pub const INT: Ty = Ty(0);
    pub const FLOAT: Ty = Ty(1);
    pub const BOOL: Ty = Ty(2);
    pub const CHAR: Ty = Ty(3);
    pub const STRING: Ty = Ty(4);
    pub const UNIT: Ty = Ty(5);
}

/// What the type variables of one definition stand for.
#[derive(Default)]
pub struct Substitution {
    variables: FxHashMap<TypeId, Ty>,
    /// Types share their parts, so without this a walk could take exponential time.
    applied: FxHashMap<TypeId, Ty>,
}

impl Substitution {
    /// A copy that can bind more variables.
    pub fn extended(&self) -> Substitution {
        Substitution {
            variables: self.variables.clone(),
            applied: FxHashMap::default(),
        }
    }
}

impl Context<'_> {
    pub fn substitute(&mut self, substitution: &mut Substitution, ty: TypeId) -> Ty {
        let view = match self.program.view(ty) {
            TypeView::Int => return Ty::INT,
            TypeView::Float => return Ty::FLOAT,
            TypeView::Bool => return Ty::BOOL,
            TypeView::Char => return Ty::CHAR,
            TypeView::String => return Ty::STRING,
            TypeView::Unit => return Ty::UNIT,
            TypeView::Variable { id, fallback } => {
                let bound = substitution.variables.get(&id).copied();
                return bound.unwrap_or_else(|| self.fallback(substitution, id, fallback));
            }
            view => view,
        };
        if let Some(known) = substitution.applied.get(&ty) {
            return *known;
        }
        self.spend(8);
        let mut part = |part| self.substitute(substitution, part);
        let compound = match view {
            TypeView::List(element) => Type::List(part(element)),
            TypeView::Function(param, result) => Type::Function(part(param), part(result)),
            TypeView::Data(data, args) => {
                Type::Data(data, args.iter().copied().map(part).collect())
            }
            TypeView::Record { fields, rest } => {
                let mut fields: Vec<_> = fields
                    .into_iter()
                    .map(|(label, ty)| (label, part(ty)))
                    .collect();
                if let Some(Type::Record(others)) = rest.map(part).map(|rest| self.types.get(rest))
                {
                    fields.extend(others);
                }
                self.spend(fields.len());
                fields.sort_by_key(|(label, _)| *label);
                fields.dedup_by_key(|(label, _)| *label);
                Type::Record(fields)
            }
            _ => unreachable!("basic types and variables were handled above"),
        };
        let result = self.types.intern(compound);
        substitution.applied.insert(ty, result);
        result
    }

    fn fallback(
        &mut self,
        substitution: &mut Substitution,
        variable: TypeId,
        fallback: Fallback,
    ) -> Ty {
        match fallback {
            Fallback::Int => Ty::INT,
            Fallback::ListOfInt => self.types.intern(Type::List(Ty::INT)),
            Fallback::PairOfInts => {
                let parts = self.program.parts(variable);
                let fields = [Label::FST, Label::SND].map(|label| {
                    let part = parts.iter().find(|(part, _)| *part == label);
                    (
                        label,
                        part.map_or(Ty::INT, |(_, ty)| self.substitute(substitution, *ty)),
                    )
                });
                self.types.intern(Type::Record(fields.to_vec()))
            }
        }
    }

    /// Where a `Pair` or a record keeps what `fst` or `snd` gives.
    pub fn part_position(&self, pair: Ty, label: Label) -> u32 {
        match self.types.get(pair) {
            Type::Data(..) => u32::from(label == Label::SND),
            _ => self.field_position(pair, label),
        }
    }

    /// Binds the free variables of `general` so that it becomes `ty`, and says whether it can.
    pub fn bind(&mut self, substitution: &mut Substitution, general: TypeId, ty: Ty) -> bool {
        let mut seen = FxHashSet::default();
        let mut pending = vec![(general, ty)];
        let mut fits = true;
        while let Some((general, ty)) = pending.pop() {
            let view = self.program.view(general);
            if matches!(
                view,
                TypeView::Function(..) | TypeView::Data(..) | TypeView::Record { .. }
            ) && !seen.insert((general, ty))
            {
                continue;
            }
            match (view, self.types.get(ty)) {
                (TypeView::Variable { id, .. }, _) => match substitution.variables.entry(id) {
                    Entry::Occupied(bound) => fits &= *bound.get() == ty,
                    Entry::Vacant(free) => {
                        free.insert(ty);
                        for (label, part) in self.program.parts(id) {
                            let position = self.part_position(ty, *label);
                            pending.push((*part, self.variant(ty, 0).fields[position as usize]));
                        }
                    }
                },
                (TypeView::Int, Type::Int)
                | (TypeView::Float, Type::Float)
                | (TypeView::Bool, Type::Bool)
                | (TypeView::Char, Type::Char)
                | (TypeView::String, Type::String)
                | (TypeView::Unit, Type::Unit) => {}
                (TypeView::List(a), Type::List(b)) => pending.push((a, *b)),
                (TypeView::Function(a, b), Type::Function(c, d)) => {
                    pending.extend([(a, *c), (b, *d)])
                }
                (TypeView::Data(a, params), Type::Data(b, args)) if a == *b => {
                    pending.extend(params.iter().copied().zip(args.iter().copied()));
                }
                (TypeView::Record { fields, rest }, Type::Record(actual)) => {
                    let mut others = actual.clone();
                    for (label, field) in fields {
                        sno_budget::checkpoint();
                        match others.binary_search_by_key(&label, |(label, _)| *label) {
                            Ok(position) => pending.push((field, others.remove(position).1)),
                            Err(_) => fits = false,
                        }
                    }
                    match rest {
                        Some(rest) => pending.push((rest, self.types.intern(Type::Record(others)))),
                        None => fits &= others.is_empty(),
                    }
                }
                _ => fits = false,
            }
        }
        self.spend(seen.len());
        fits
    }

    /// The type of a definition whose variables nothing settles.
    pub fn default_type(&mut self, def: DefId) -> Ty {
        self.substitute(&mut Substitution::default(), self.program.def(def).ty)
    }

    /// The types of a constructor's fields.
    pub fn field_types(&mut self, data: DataId, args: &[Ty], constructor: u32) -> Vec<Ty> {
        let data = self.program.data(data);
        let mut substitution = Substitution::default();
        for (param, arg) in data.params.iter().zip(args) {
            self.bind(&mut substitution, *param, *arg);
        }
        let fields = &data.constructors[constructor as usize].fields;
        fields
            .iter()
            .map(|field| self.substitute(&mut substitution, *field))
            .collect()
    }

    /// The written method that serves `ty`, if an impl matches it.
    pub fn find_method(&mut self, of: TraitId, method: u32, ty: Ty) -> Option<DefId> {
        let program = self.program;
        let is_basic = (ty.0 as usize) < Type::BASIC.len();
        let mut candidates = program.impls(of).filter(|written| {
            !is_basic
                || !matches!(
                    program.view(written.ty),
                    TypeView::Data(..) | TypeView::List(_)
                )
        });
        let written =
            candidates.find(|written| self.bind(&mut Substitution::default(), written.ty, ty))?;
        Some(written.methods[method as usize])
    }

    /// What serves the types that a trait of the library has no impl for.
    pub fn library_default(&self, of: TraitId, method: u32) -> Option<DefId> {
        let default = self.program.trait_(of).methods[method as usize].default?;
        self.program.is_library_def(default).then_some(default)
    }

    /// The type that a trait's variable has where a method is used at `method_ty`.
    pub fn implementing_type(&mut self, of: TraitId, method: u32, method_ty: Ty) -> Ty {
        let declared = self.program.trait_(of);
        let mut substitution = Substitution::default();
        self.bind(
            &mut substitution,
            declared.methods[method as usize].ty,
            method_ty,
        );
        self.substitute(&mut substitution, declared.param)
    }

    pub fn function_type(&mut self, params: &[Ty], result: Ty) -> Ty {
        params.iter().rfold(result, |result, param| {
            self.types.intern(Type::Function(*param, result))
        })
    }

    /// Every parameter of a type, and the result that it gives once it has them all.
    pub fn all_params(&self, mut ty: Ty) -> (Vec<Ty>, Ty) {
        let mut params = Vec::new();
        while let Type::Function(param, rest) = self.types.get(ty) {
            params.push(*param);
            ty = *rest;
        }
        (params, ty)
    }

    /// The first `count` parameters of a function type, and what is left of it.
    pub fn split_function(&self, mut ty: Ty, count: usize) -> (Vec<Ty>, Ty) {
        let mut params = Vec::with_capacity(count);
        for _ in 0..count {
            let Type::Function(param, result) = self.types.get(ty) else {
                unreachable!("the checker allows only functions to be applied");
            };
            params.push(*param);
            ty = *result;
        }
        (params, ty)
    }
}
