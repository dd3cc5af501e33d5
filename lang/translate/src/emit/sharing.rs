//! Keeps a translation exact where two names hold one collection.
//!
//! A change in place becomes a new value for one variable. Every other variable that may hold the
//! same collection is then stale, and reading a stale variable has no translation. Two variables may
//! hold the same only if one was made from the other and their types have a class in common.

use std::collections::{BTreeMap, BTreeSet};

use super::{Outcome, Stop, Translator};
use crate::ast::{Expr, ExprKind, NodeId, Span, Var};
use crate::refusal::Refusal;
use crate::types::{Class, Mark, Sequence, Type};

pub(super) type Vars = BTreeSet<Var>;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Sharing {
    /// Each in both orders.
    pairs: BTreeSet<(Var, Var)>,
    stale: BTreeMap<Var, Staleness>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Staleness {
    /// The statement that changed what it holds.
    Changed(Span),
    Consumed,
}

/// A collection that a loop is going over.
pub(super) struct Watch {
    pub classes: BTreeSet<Class>,
    /// Those of the elements, which only the loop's own variables may change.
    pub elements: BTreeSet<Class>,
    pub own: Vars,
    pub holder: Var,
    /// The list that gets each element at most once, and holds none of a later turn.
    pub collector: Option<Var>,
    /// The loop's own key or position, under which a store disturbs no later turn.
    pub key: Option<Var>,
}

/// Stands for the caller, who gave a parameter its value.
pub(super) fn giver(var: Var) -> Var {
    Var(var.0 | 1 << 31)
}

/// Stands for the collection that gave a loop's variable its value.
pub(super) fn source_of(var: Var) -> Var {
    Var(var.0 | 1 << 30)
}

/// Stands for a loop, which holds what it goes over.
pub(super) fn loop_holder(stmt: NodeId) -> Var {
    Var(stmt | 1 << 29)
}

fn is_lazy(ty: &Type) -> bool {
    ty.is_sequence(Sequence::Iterator) || ty.is_sequence(Sequence::View)
}

impl Sharing {
    pub fn absorb(&mut self, other: &Sharing) -> bool {
        let size = self.pairs.len() + self.stale.len();
        self.pairs.extend(&other.pairs);
        for (var, why) in &other.stale {
            self.stale.entry(*var).or_insert(*why);
        }
        self.pairs.len() + self.stale.len() > size
    }

    pub fn partners(&self, var: Var) -> impl Iterator<Item = Var> + use<'_> {
        self.pairs
            .range((var, Var(0))..=(var, Var(u32::MAX)))
            .map(|pair| pair.1)
    }

    pub fn pair(&mut self, a: Var, b: Var) {
        sno_budget::checkpoint();
        if a != b {
            self.pairs.extend([(a, b), (b, a)]);
        }
    }

    pub fn forget(&mut self, var: Var) {
        for partner in self.partners(var).collect::<Vec<Var>>() {
            self.pairs.remove(&(var, partner));
            self.pairs.remove(&(partner, var));
        }
        self.stale.remove(&var);
    }

    /// The variable now holds what is left of its iterator.
    pub fn renew(&mut self, var: Var) {
        self.stale.remove(&var);
    }

    pub fn stale(&self) -> impl Iterator<Item = (Var, Staleness)> + use<'_> {
        self.stale.iter().map(|(var, why)| (*var, *why))
    }

    pub fn make_stale(&mut self, var: Var, why: Staleness) {
        self.stale.entry(var).or_insert(why);
    }
}

impl Translator<'_> {
    pub(super) fn name_of(&self, var: Var) -> &str {
        let variable = self.program.variables.get(var.0 as usize);
        variable.map_or("value", |it| it.name.trim_matches('$'))
    }

    pub(super) fn refuse_stale<T>(&self, var: Var, why: Staleness) -> Outcome<T> {
        let name = self.name_of(var);
        match why {
            Staleness::Consumed => self.refuse(
                format!("The iterator `{name}` may be read twice, and runs out the first time"),
                "There are no iterators. Make it a list if every reading should see all of it.",
            ),
            Staleness::Changed(span) => Err(Stop::Refused(Refusal::new(
                span,
                format!(
                    "This changes a value that `{name}` also holds, and `{name}` is read later"
                ),
                "Values cannot be changed: an update gives a new one. Bind that to each name that should see it.",
            ))),
        }
    }

    pub(super) fn note_read(&mut self, var: Var, ty: &Type) -> Outcome<()> {
        if let Some(why) = self.frame.env.sharing.stale.get(&var) {
            return self.refuse_stale(var, *why);
        }
        if ty.has(&|part| part.is_sequence(Sequence::Iterator)) {
            let sharing = &mut self.frame.env.sharing;
            let types = &self.frame.env.types;
            let is_iterator = |it: &Var| {
                types
                    .get(it)
                    .is_some_and(|ty| ty.is_sequence(Sequence::Iterator))
            };
            for other in sharing
                .partners(var)
                .filter(is_iterator)
                .chain([var])
                .collect::<Vec<Var>>()
            {
                sharing.make_stale(other, Staleness::Consumed);
            }
        }
        self.frame.reads.push((var, self.frame.span));
        Ok(())
    }

    /// The classes of the collections in a value that can be changed, from `depth` levels down.
    pub(super) fn changeable(&self, ty: &Type, depth: usize) -> BTreeSet<Class> {
        sno_budget::checkpoint();
        let mut found = BTreeSet::new();
        let is_fixed = matches!(ty, Type::Tuple(..)) || ty.is_sequence(Sequence::Tuple);
        if depth == 0 && !(is_fixed && self.is_python()) {
            found.extend(ty.class().map(|class| self.classes.root(class)));
        }
        let below = depth.saturating_sub(usize::from(ty.class().is_some()));
        for part in ty.parts() {
            found.extend(self.changeable(part, below));
        }
        found.remove(&Class::PLAIN);
        found
    }

    /// A flat type for each of them, which says no more than that it is held.
    pub(super) fn classes_in(&self, ty: &Type) -> Vec<Type> {
        let held = |class| Type::Set(class, Type::Never.into());
        self.changeable(ty, 0).into_iter().map(held).collect()
    }

    /// `Any` hides its classes, so it may hold all that were ever put into one.
    pub(super) fn may_hold(&self, var: Var, classes: &BTreeSet<Class>) -> bool {
        self.frame.env.types.get(&var).is_some_and(|ty| {
            let is_boxed = classes.iter().any(|it| self.classes.has(*it, Mark::Boxed));
            let is_hidden = is_boxed && ty.has(&|part| *part == Type::Any);
            is_hidden || !self.changeable(ty, 0).is_disjoint(classes)
        })
    }

    pub(super) fn with_partners(&self, vars: Vars) -> Vars {
        let sharing = &self.frame.env.sharing;
        vars.iter()
            .flat_map(|var| sharing.partners(*var).chain([*var]))
            .collect()
    }

    /// The variables that may hold a part of an expression's value.
    pub(super) fn holders(&self, expr: &Expr, ty: &Type) -> Vars {
        self.holders_below(expr, ty, self.new_levels(expr))
    }

    /// Those of them that may hold what lies `levels` down in a value of this type.
    pub(super) fn holders_below(&self, expr: &Expr, ty: &Type, levels: usize) -> Vars {
        let mentioned = match &expr.kind {
            ExprKind::Call(call) if matches!(call.callee.kind, ExprKind::Function(_)) => {
                let lent = call.args.iter().filter(|arg| !self.is_flat_slice(arg));
                lent.flat_map(Expr::mentions).collect()
            }
            _ => expr.mentions(),
        };
        let mut holders = self.with_partners(mentioned);
        holders.retain(|var| self.frame.env.types.contains_key(var));
        if !is_lazy(ty) && !ty.has(&|part| *part == Type::Any) {
            let classes = self.changeable(ty, levels);
            holders.retain(|var| self.may_hold(*var, &classes));
        }
        holders
    }

    /// Whether an expression is a slice of a list that holds no collection, and so shares nothing.
    fn is_flat_slice(&self, expr: &Expr) -> bool {
        let whole = match &expr.kind {
            ExprKind::Slice(whole, _) => whole,
            ExprKind::Call(call) => match &call.callee.kind {
                ExprKind::Attribute(whole, name) if &**name == "slice" => whole,
                _ => return false,
            },
            _ => return false,
        };
        let ty = whole
            .as_var()
            .and_then(|var| self.frame.env.types.get(&var));
        let is_shared = |ty: &Type| ty.class().is_some() || *ty == Type::Any;
        matches!(ty, Some(Type::List(list)) if !list.item.has(&is_shared))
    }

    /// Gives a variable a new value, of which `holders` may hold a part.
    pub(super) fn rebind(&mut self, var: Var, ty: Type, holders: &Vars) {
        let env = &mut self.frame.env;
        // A generator reads its variables when it runs, which is later.
        for partner in env.sharing.partners(var).collect::<Vec<Var>>() {
            if env
                .types
                .get(&partner)
                .is_some_and(|ty| ty.is_sequence(Sequence::Iterator))
            {
                env.sharing
                    .make_stale(partner, Staleness::Changed(self.frame.span));
            }
        }
        env.sharing.forget(var);
        env.facts.forget(var);
        env.types.insert(var, ty);
        for holder in holders {
            env.sharing.pair(var, *holder);
        }
    }

    /// Notes that a collection of this type, which `place` is, is changed in place. `key` is that of
    /// the one element that is replaced, if no more happens.
    pub(super) fn note_change(&mut self, place: &Expr, ty: &Type, key: Option<Var>) -> Outcome<()> {
        let (Some(root), Some(class)) = (place.root(), ty.class()) else {
            return Ok(());
        };
        let classes = BTreeSet::from([self.classes.root(class)]);
        let mut others: Vars = self.frame.env.sharing.partners(root).collect();
        let is_shared =
            place.as_var().is_none() || others.iter().any(|it| self.may_hold(*it, &classes));
        if is_shared && self.classes.has(class, Mark::Repeated) {
            return self.refuse(
                "This changes an element that its collection may hold more than once",
                "Values cannot be changed, so each element is its own. Build the rows apart if that was meant.",
            );
        }
        self.check_watches(
            Some(root),
            &self.with_partners([root].into()),
            &classes,
            key,
        )?;
        others.remove(&root);
        self.make_stale(&others, &classes)
    }

    pub(super) fn check_watches(
        &self,
        root: Option<Var>,
        holders: &Vars,
        classes: &BTreeSet<Class>,
        key: Option<Var>,
    ) -> Outcome<()> {
        for watch in &self.frame.watches {
            let is_whole =
                !watch.classes.is_disjoint(classes) && (key.is_none() || key != watch.key);
            let is_element = !watch.elements.is_disjoint(classes)
                && !root.is_some_and(|it| watch.own.contains(&it) || watch.collector == Some(it));
            if (is_whole || is_element) && holders.contains(&watch.holder) {
                return self.refuse(
                    "This changes a collection while a loop goes over it",
                    "Values cannot be changed, so a loop sees the old one. Build a new list with `filter` or `map`.",
                );
            }
        }
        Ok(())
    }

    /// Collections of these classes have changed, and none of `vars` has seen that.
    pub(super) fn make_stale(&mut self, vars: &Vars, classes: &BTreeSet<Class>) -> Outcome<()> {
        if classes
            .iter()
            .any(|class| self.classes.has(*class, Mark::Constant))
        {
            return self.refuse(
                "This may change a value that a function keeps, through another name",
                "Values cannot be changed. Pass the value in, and give the new one back.",
            );
        }
        if classes
            .iter()
            .any(|it| self.classes.has(*it, Mark::Unboxed))
        {
            return self.misfit("Changing a part", &Type::Any);
        }
        let span = self.frame.span;
        for &var in vars {
            let is_lazy = self.frame.env.types.get(&var).is_some_and(is_lazy);
            if !is_lazy && !self.may_hold(var, classes) {
                continue;
            }
            // An operand that was evaluated earlier is a reference in the original.
            if self
                .frame
                .reads
                .iter()
                .any(|read| read.0 == var && !span.contains(read.1))
            {
                return self.refuse_stale(var, Staleness::Changed(span));
            }
            self.frame
                .env
                .sharing
                .make_stale(var, Staleness::Changed(span));
            self.note_changed_argument(var, classes);
        }
        Ok(())
    }

    /// Notes that the collection of `root` now holds a value, of which `holders` may hold a part.
    pub(super) fn note_store(&mut self, root: Var, ty: &Type, levels: usize, holders: &Vars) {
        let family = self.with_partners([root].into());
        let is_collector = self
            .frame
            .watches
            .last()
            .is_some_and(|it| it.collector == Some(root));
        if !is_collector && !family.is_disjoint(holders) {
            self.mark_all(ty, levels, Mark::Repeated);
        }
        for member in family {
            for holder in holders {
                self.frame.env.sharing.pair(member, *holder);
            }
        }
    }

    pub(super) fn freeze(&mut self, ty: &Type) {
        self.mark_all(ty, 0, Mark::Constant);
    }

    pub(super) fn mark_all(&mut self, ty: &Type, depth: usize, mark: Mark) {
        for class in self.changeable(ty, depth) {
            self.classes.mark(class, mark);
        }
    }
}
