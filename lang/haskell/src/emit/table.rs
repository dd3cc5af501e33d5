//! The entries of a table that is defined from itself. Each is held as a function that computes
//! it once.

use super::Emitter;
use super::call::Arg;
use crate::ast::Expr;
use crate::infer::globals::Origin;
use crate::infer::types::Type;
use crate::refusal::Refused;
use crate::tables::as_indexing;
use crate::term::Term;

pub(super) enum Part {
    Entry,
    EntryFunction,
    /// A use of the table that leaves so many of its indices out.
    Use(usize),
}

fn kept(value: Term) -> Term {
    Term::call("lazily", vec![Term::delay(value)])
}

impl<'a> Emitter<'a, '_> {
    pub(super) fn table_part(&self, expr: &Expr) -> Option<Part> {
        let tables = &self.inference.tables;
        if tables.is_empty()
            || self.origin == Origin::Library
            || self.in_table_part.contains(&expr.id)
        {
            return None;
        }
        if tables
            .values()
            .any(|table| table.entries.contains(&expr.id))
            && !self.in_entry.contains(&expr.id)
        {
            return Some(Part::Entry);
        }
        if tables
            .values()
            .any(|table| table.entry_functions.contains(&expr.id))
            && !self.in_entry.contains(&expr.id)
        {
            return Some(Part::EntryFunction);
        }
        let (mut root, mut indices) = (expr, 0);
        while let Some((inner, _)) = as_indexing(root) {
            (root, indices) = (inner, indices + 1);
        }
        let name = root.as_name()?;
        let binding = match self.scope.iter().rfind(|local| local.written == name) {
            Some(local) => local.binding?.1,
            None => self.top_level.get(name)?.0,
        };
        Some(Part::Use(
            tables.get(&binding.id)?.depth.checked_sub(indices)?,
        ))
    }

    pub(super) fn write_table_part(
        &mut self,
        part: Part,
        expr: &'a Expr,
        further: Vec<Arg<'a>>,
    ) -> Refused<Term> {
        let outer = (self.in_entry.len(), self.in_table_part.len());
        let term = match part {
            Part::Entry => {
                self.in_entry.push(expr.id);
                kept(self.expr(expr)?)
            }
            Part::EntryFunction => {
                self.in_entry.push(expr.id);
                let param = self.names.unique("it");
                let entry = self.call(expr, vec![Arg::Term(Term::name(&param))])?;
                Term::lambda(vec![param], kept(entry))
            }
            Part::Use(missing) => {
                let mut inner = expr;
                while let Some((table, _)) = as_indexing(inner) {
                    self.in_table_part.push(table.id);
                    inner = table;
                }
                let (entries, ty) = (self.ordinary_call(expr, Vec::new())?, self.type_of(expr.id));
                self.computing(ty, missing).apply(vec![entries])
            }
        };
        self.in_entry.truncate(outer.0);
        self.in_table_part.truncate(outer.1);
        Ok(term.apply(self.terms(further)?))
    }

    /// The function that computes all the entries at this depth of a value.
    fn computing(&self, ty: Type, depth: usize) -> Term {
        let (name, args) = self.inference.types.parts(ty);
        let (Some(&element), 1..) = (args.last(), depth) else {
            return Term::library("forced");
        };
        let map = match &*name {
            "Array" => "table_map",
            "Map" => "map_map_values",
            _ if self.is_stream(ty) => "stream_map",
            _ => "map",
        };
        Term::call(map, vec![self.computing(element, depth - 1)])
    }
}
