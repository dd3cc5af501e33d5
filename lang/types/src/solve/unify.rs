//! Makes two types the same.

use super::{Clash, Solved};
use crate::checker::Checker;
use crate::graph::{GROUND, Needs, Node, Variable};
use crate::typed::{Label, TypeId};

impl Checker<'_> {
    /// Makes the types the same, or else changes nothing.
    pub fn try_unify(&mut self, expected: TypeId, found: TypeId) -> Solved {
        self.attempt(|this| this.unify(expected, found))
    }

    pub(super) fn unify(&mut self, expected: TypeId, found: TypeId) -> Solved {
        let ((expected, a), (found, b)) = (self.resolve(expected), self.resolve(found));
        if expected == found {
            return Ok(());
        }
        let differ = Clash::Differ { expected, found };
        self.deeper(Ok(()), |this| match (a.node, b.node) {
            // The younger variable points at the older, which keeps chains short.
            (Node::Variable(a), Node::Variable(b))
                if a.rigid.is_none() && b.rigid.is_none() && expected > found =>
            {
                this.bind(expected, a, found, differ)
            }
            (_, Node::Variable(open)) if open.rigid.is_none() => {
                this.bind(found, open, expected, differ)
            }
            (Node::Variable(open), _) if open.rigid.is_none() => {
                this.bind(expected, open, found, differ)
            }
            (Node::Unknown, _) => this.give_up_on(found),
            (_, Node::Unknown) => this.give_up_on(expected),
            (Node::Record(..), Node::Record(..)) => this.unify_records(expected, found),
            (Node::Data(one, _), Node::Data(other, _)) if one != other => Err(differ),
            (Node::List(_), Node::List(_))
            | (Node::Function { .. }, Node::Function { .. })
            | (Node::Data(..), Node::Data(..)) => {
                let mut position = 0;
                while let Some(one) = this.program.graph.child(a.node, position)
                    && let Some(other) = this.program.graph.child(b.node, position)
                {
                    this.unify(one, other)?;
                    position += 1;
                }
                Ok(())
            }
            _ => Err(differ),
        })
    }

    /// What an unknown type would have settled is unknown too, so it causes no further errors.
    fn give_up_on(&mut self, ty: TypeId) -> Solved {
        let nodes = self.program.graph.nodes_above(GROUND, &[ty]);
        self.solver.spend(nodes.len());
        for (inner, _) in nodes {
            if self.is_open(inner) {
                self.set(inner, Node::Link(TypeId::UNKNOWN), GROUND);
            }
        }
        Ok(())
    }

    fn unify_records(&mut self, expected: TypeId, found: TypeId) -> Solved {
        let (wanted, wanted_rest) = self.program.graph.row(expected);
        let (given, given_rest) = self.program.graph.row(found);
        self.solver.spend(wanted.len() + given.len());
        let position = |fields: &[(Label, TypeId)], label: Label| {
            fields
                .binary_search_by_key(&label, |(label, _)| *label)
                .ok()
        };
        let beyond = |these: &[(Label, TypeId)], those: &[(Label, TypeId)]| -> Vec<_> {
            let is_lacking = |(label, _): &(Label, TypeId)| position(those, *label).is_none();
            these.iter().copied().filter(is_lacking).collect()
        };
        let (missing, extra) = (beyond(&wanted, &given), beyond(&given, &wanted));
        // Two rests that errors have left unknown need not be the same fields.
        let share_rest = wanted_rest == given_rest && given_rest != Some(TypeId::UNKNOWN);
        for (fields, rest, is_missing) in
            [(&missing, given_rest, true), (&extra, wanted_rest, false)]
        {
            let can_grow = |rest| self.is_open(rest) || rest == TypeId::UNKNOWN;
            if let Some(&(label, _)) = fields.first()
                && (!rest.is_some_and(can_grow) || share_rest)
            {
                let is_long_tuple = |fields: &&Vec<(Label, TypeId)>| {
                    fields.iter().any(|(label, _)| label.is_place())
                };
                return Err(match [&given, &wanted].into_iter().find(is_long_tuple) {
                    Some(tuple) => Clash::Tuple { size: tuple.len() },
                    None => Clash::Field { label, is_missing },
                });
            }
        }
        // The rests come first, since a field's type may mention them.
        let (wanted_rest, given_rest) = match (missing.is_empty(), extra.is_empty()) {
            (true, true) if wanted_rest == given_rest => (TypeId::UNIT, TypeId::UNIT),
            (true, _) | (_, true) => (
                self.remainder(missing, wanted_rest),
                self.remainder(extra, given_rest),
            ),
            (false, false) => {
                let shared = Some(self.fresh());
                let grown = self.remainder(extra, shared);
                self.unify(wanted_rest.unwrap_or(grown), grown)?;
                let grown = self.remainder(missing, shared);
                (grown, given_rest.unwrap_or(grown))
            }
        };
        self.unify(wanted_rest, given_rest)?;
        for (label, ty) in wanted {
            if let Some(at) = position(&given, label) {
                self.unify(ty, given[at].1)?;
            }
        }
        Ok(())
    }

    /// The record of `fields` and then `rest`.
    fn remainder(&mut self, fields: Vec<(Label, TypeId)>, rest: Option<TypeId>) -> TypeId {
        match rest {
            Some(rest) if fields.is_empty() => rest,
            _ => self.program.graph.record(fields, rest),
        }
    }

    fn bind(&mut self, id: TypeId, variable: Variable, to: TypeId, differ: Clash) -> Solved {
        let level = self.program.graph.slots[id.0].level;
        self.confine(to, level, Some(id))?;
        self.set(id, Node::Link(to), level);
        if variable == Variable::default() {
            return Ok(());
        }
        if variable.needs.has(Needs::WHOLE) {
            self.require_whole(to, differ)?;
        }
        if variable.needs.has(Needs::FIELDS) {
            self.mark(to, Needs::FIELDS);
        }
        for need in [Needs::NUM, Needs::SEQ, Needs::EQ, Needs::ORD] {
            if variable.needs.has(need) {
                self.require(self.known.trait_of(need), to)?;
            }
        }
        for at in variable.traits.indices() {
            self.require(self.program.graph.traits[at], to)?;
        }
        for at in variable.parts.indices() {
            let (label, part) = self.program.graph.fields[at];
            self.require_part(to, label, part, differ)?;
        }
        Ok(())
    }

    /// Requires a `Pair`, or a record with the field `fst` or `snd`.
    fn require_part(&mut self, pair: TypeId, label: Label, part: TypeId, differ: Clash) -> Solved {
        let (pair, slot) = self.resolve(pair);
        match slot.node {
            Node::Unknown => self.give_up_on(part),
            Node::Data(id, args) if id == self.known.pair => {
                let held = self.program.graph.args.run(args)[usize::from(label == Label::SND)];
                self.unify(part, held)
            }
            Node::Record(..) => {
                let rest = self.fresh();
                let having = self.program.graph.record(vec![(label, part)], Some(rest));
                self.unify(having, pair)
            }
            Node::Variable(variable) if !variable.needs.has(Needs::NUM.with(Needs::SEQ)) => {
                let mut parts = self.program.graph.fields.run(variable.parts).to_vec();
                if let Some(&(_, held)) = parts.iter().find(|(held, _)| *held == label) {
                    return self.unify(part, held);
                }
                if variable.rigid.is_some() {
                    return Err(differ);
                }
                self.confine(part, slot.level, Some(pair))?;
                parts.push((label, part));
                let parts = self.program.graph.fields.push_run(parts);
                self.set(
                    pair,
                    Node::Variable(Variable { parts, ..variable }),
                    slot.level,
                );
                Ok(())
            }
            _ => Err(differ),
        }
    }

    /// Lowers the variables of a type to a level, so that no deeper binding generalises them, and
    /// checks that `absent` is not among them. It gives the type's new level.
    pub fn confine(
        &mut self,
        ty: TypeId,
        level: u32,
        absent: Option<TypeId>,
    ) -> Result<u32, Clash> {
        let (ty, slot) = self.resolve(ty);
        if slot.level < level {
            return Ok(slot.level);
        }
        if absent == Some(ty) {
            return Err(Clash::Infinite);
        }
        self.deeper(Ok(level), |this| {
            let mut highest = match slot.node {
                Node::Variable(Variable { rigid: Some(_), .. }) if slot.level > level => {
                    return Err(Clash::Escape(ty));
                }
                Node::Variable(_) => level,
                _ => GROUND,
            };
            let mut position = 0;
            while let Some(child) = this.program.graph.child(slot.node, position) {
                highest = highest.max(this.confine(child, level, absent)?);
                position += 1;
            }
            if highest != slot.level {
                this.set(ty, slot.node, highest);
            }
            Ok(highest)
        })
    }
}
