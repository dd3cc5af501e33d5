//! A `:` that parses as a cons, but may start a type or a format.
//!
//! It stays a cons wherever that could check, so no program changes its meaning.

use sno_syntax::{Span, ast};

use crate::checker::Checker;
use crate::graph::Node;
use crate::guesses::Guess;
use crate::scope::{VALUES, Value};
use crate::typed::{Expr, TypeId};

#[derive(Clone, Copy)]
pub(crate) struct Doubt {
    colon: Span,
    tail: Tail,
    is_cons: bool,
}

/// What stands right of the `:`.
#[derive(Clone, Copy)]
pub(super) enum Tail {
    /// It can only be a type.
    Type,
    /// A name of both a type and a constructor, in so many square brackets.
    Brackets(usize),
    /// A format that is also a name.
    Name,
}

impl<'a> Checker<'a> {
    /// Infers an expression that ends in a cons at `colon`. If that turns out to be none, its left
    /// side stands for it. This also says whether it is one.
    pub(super) fn infer_in_doubt(
        &mut self,
        written: &'a ast::Expr,
        colon: Span,
        tail: Tail,
    ) -> (Expr, bool) {
        let outer = self.doubt.replace(Doubt {
            colon,
            tail,
            is_cons: true,
        });
        let value = self.infer(written);
        let settled = std::mem::replace(&mut self.doubt, outer);
        (value, settled.is_none_or(|doubt| doubt.is_cons))
    }

    /// Whether the `:` at `colon`, after a value of the type `left`, puts that before a list.
    pub(super) fn is_cons(&mut self, colon: Span, left: TypeId, right: &ast::Expr) -> bool {
        let Some(doubt) = self.doubt.filter(|doubt| doubt.colon == colon) else {
            return true;
        };
        let is_cons = match (doubt.tail, &right.kind) {
            (Tail::Type, _) => false,
            (Tail::Brackets(depth), _) => !self.is_list_of_depth(left, depth),
            (Tail::Name, ast::ExprKind::Var(name)) => self.may_name_list(name, colon, left),
            (Tail::Name, _) => true,
        };
        if !is_cons {
            self.note_no_cons(colon);
        }
        self.doubt = Some(Doubt { is_cons, ..doubt });
        is_cons
    }

    fn is_list_of_depth(&self, ty: TypeId, depth: usize) -> bool {
        let item = |ty: &TypeId| match self.node(*ty) {
            Node::List(item) => Some(item),
            _ => None,
        };
        std::iter::successors(Some(ty), item).nth(depth).is_some()
    }

    /// Takes a name with no type yet for a list, unless an earlier check has ruled that out.
    fn guess_cons(&mut self, name: &ast::Ident, colon: Span) -> bool {
        let binder = self.env.entry(&name.name).map_or(colon, |entry| entry.span);
        let format = name.span;
        self.guesses.push(Guess {
            binder,
            colon,
            format,
        });
        // Only the check of a whole program takes a guess back.
        self.note_entanglement();
        !self.no_lists.contains(&binder)
    }

    /// Whether a name in scope is a list, or can still become a list of `item`.
    fn may_name_list(&mut self, written: &ast::Ident, colon: Span, item: TypeId) -> bool {
        let name = written.name.as_str();
        let ty = match (
            self.env.get(name),
            self.scopes.find(self.scope, VALUES, name),
        ) {
            (Some(local), _) => local.ty,
            (None, Some(Value::Def(id))) if self.never_lists.contains(&id) => return false,
            (None, Some(value)) => (self.program.value(value)).map_or(TypeId::UNKNOWN, |it| it.0),
            (None, None) => return false,
        };
        match self.node(ty) {
            Node::List(_) | Node::Unknown => true,
            Node::Variable(_) if self.is_open(ty) => {
                let (before, list) = (self.solver.snapshot(), self.program.graph.list(item));
                let fits = self.try_unify(ty, list).is_ok();
                self.roll_back(before);
                fits && self.guess_cons(written, colon)
            }
            // A name from a signature is generic outside its own definition.
            Node::Variable(_) => self
                .env
                .get(name)
                .is_none_or(|local| local.generic_above.is_some()),
            _ => false,
        }
    }
}
