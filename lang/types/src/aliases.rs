//! Finds the user's alias for a type. Inference expands aliases, so one is known only by its shape.

use std::cell::Cell;

use sno_syntax::ast::Name;

use crate::checker::Checker;
use crate::graph::Node;
use crate::scope::TypeName;
use crate::{Analysis, DataId, TypeId};

/// How many parts of types are compared for one printed type. After that, none gets an alias.
const MAX_STEPS: usize = 200_000;

#[derive(Debug)]
pub(crate) struct NamedAlias {
    name: Name,
    params: Vec<TypeId>,
    ty: TypeId,
}

impl Checker<'_> {
    /// All that the first file declares, and those that the other files show.
    pub fn named_aliases(&self) -> Vec<NamedAlias> {
        let mut named = Vec::new();
        if self.aliases.is_empty() {
            return named;
        }
        for (id, scope) in self.scopes.all.iter().enumerate() {
            let is_first = id == self.file_scopes[0].0;
            let names = if is_first { &scope.own } else { scope.shown() };
            for (name, meaning) in &names.types {
                if let TypeName::Alias(alias) = meaning {
                    let (params, ty) = self.aliases[*alias].meaning();
                    let name = name.clone();
                    named.push(NamedAlias { name, params, ty });
                }
            }
        }
        named
    }
}

struct Candidate<'a> {
    name: &'a str,
    home: &'a Analysis,
    params: &'a [TypeId],
    ty: TypeId,
}

/// The aliases of a program, for the types of its entry.
pub(crate) struct Aliases<'a> {
    entry: &'a Analysis,
    candidates: Vec<Candidate<'a>>,
    steps: Cell<usize>,
}

impl<'a> Aliases<'a> {
    pub fn new(entry: &'a Analysis, imports: impl Iterator<Item = &'a Analysis>) -> Aliases<'a> {
        let own = entry.aliases.iter().map(|alias| Candidate {
            name: &alias.name,
            home: entry,
            params: &alias.params,
            ty: alias.ty,
        });
        let mut candidates: Vec<Candidate> = own.collect();
        for home in imports {
            let shown = home.interface().shown_aliases();
            candidates.extend(shown.map(|(name, params, ty)| Candidate {
                name,
                home,
                params,
                ty,
            }));
        }
        // With `type Metres = Float`, most Floats are still no lengths.
        candidates.retain(|alias| match alias.home.program.graph.node(alias.ty) {
            Node::Data(_, args) => !args.is_empty(),
            node => matches!(
                node,
                Node::List(_) | Node::Function { .. } | Node::Record(..)
            ),
        });
        Aliases {
            entry,
            candidates,
            steps: Cell::new(0),
        }
    }

    pub fn renew_steps(&self) {
        self.steps.set(0);
    }

    /// The alias that fits with the fewest parameters, and its arguments. If two fit as well as
    /// each other, either name could mislead, so there is none.
    pub fn find(&self, ty: TypeId) -> Option<(&'a str, Vec<TypeId>)> {
        let mut fitting = Vec::new();
        for alias in &self.candidates {
            let mut args = vec![None; alias.params.len()];
            if self.fits(ty, (alias.home, alias.ty), alias.params, &mut args)
                && let Some(args) = args.into_iter().collect::<Option<Vec<_>>>()
            {
                fitting.push((alias.name, args));
            }
        }
        let fewest = fitting.iter().map(|(_, args)| args.len()).min()?;
        fitting.retain(|(_, args)| args.len() == fewest);
        let best = fitting.pop()?;
        let is_sure = self.steps.get() <= MAX_STEPS && fitting.iter().all(|it| it.0 == best.0);
        is_sure.then_some(best)
    }

    /// Whether a type of the entry is `pattern`, with some `args` for its `params`.
    fn fits(
        &self,
        ty: TypeId,
        (home, pattern): (&Analysis, TypeId),
        params: &[TypeId],
        args: &mut [Option<TypeId>],
    ) -> bool {
        self.steps.set(self.steps.get() + 1);
        if self.steps.get() > MAX_STEPS {
            return false;
        }
        let (ours, theirs) = (&self.entry.program, &home.program);
        let ((ty, found), (pattern, wanted)) = (ours.graph.find(ty), theirs.graph.find(pattern));
        if let Some(position) = params.iter().position(|param| *param == pattern) {
            let earlier = *args[position].get_or_insert(ty);
            return earlier == ty || self.fits(ty, (self.entry, earlier), &[], &mut []);
        }
        let mut fits = |ty, pattern| self.fits(ty, (home, pattern), params, args);
        match (found.node, wanted.node) {
            (Node::Data(id, _), Node::Data(other, _)) if !self.is_same(id, home, other) => false,
            (Node::Function { linear, .. }, Node::Function { linear: other, .. })
                if linear != other =>
            {
                false
            }
            (Node::Data(..), Node::Data(..))
            | (Node::List(_), Node::List(_))
            | (Node::Function { .. }, Node::Function { .. }) => {
                let parts = ours.graph.children(found.node);
                let mut pairs = parts.zip(theirs.graph.children(wanted.node));
                pairs.all(|(part, pattern)| fits(part, pattern))
            }
            (Node::Record(..), Node::Record(..)) => {
                let ((fields, None), (wanted, None)) =
                    (ours.graph.row(ty), theirs.graph.row(pattern))
                else {
                    return false;
                };
                self.steps.set(self.steps.get() + fields.len());
                fields.len() == wanted.len()
                    && wanted.iter().all(|(label, pattern)| {
                        let name = theirs.label_name(*label);
                        let field = fields.iter().find(|it| ours.label_name(it.0) == name);
                        field.is_some_and(|(_, field)| fits(*field, *pattern))
                    })
            }
            (Node::Variable(_), Node::Variable(_)) => {
                std::ptr::eq(home, self.entry) && ty == pattern
            }
            (Node::Unknown, _) => false,
            (found, wanted) => found == wanted,
        }
    }

    fn is_same(&self, ours: DataId, home: &Analysis, theirs: DataId) -> bool {
        if std::ptr::eq(home, self.entry) {
            return ours == theirs;
        }
        (self.entry.interface()).is_same_data(ours, home.interface(), theirs)
    }
}
