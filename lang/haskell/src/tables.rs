//! Finds the tables of dynamic programming: lists, arrays and maps whose entries are defined from
//! other entries. Each entry of one is computed at its first use, and then kept.

use crate::ast::{Binding, Expr, ExprKind, Id, Qualifier, split_qualifier};
use crate::order::{index_depth, mentions};

#[derive(Clone, Default)]
pub(crate) struct Table {
    /// How many indices lead to an entry.
    pub depth: usize,
    /// The expressions that are entries.
    pub entries: Vec<Id>,
    /// The functions that give one.
    pub entry_functions: Vec<Id>,
}

/// The table and the index, if this reads one entry.
pub(crate) fn as_indexing(expr: &Expr) -> Option<(&Expr, &Expr)> {
    let (function, args) = expr.as_call();
    match (split_qualifier(function.as_name()?).1, args.as_slice()) {
        ("!!" | "!", &[table, index]) => Some((table, index)),
        _ => None,
    }
}

/// A call, also where `$` stands before its last argument.
fn as_named_call(expr: &Expr) -> Option<(&str, Vec<&Expr>)> {
    let (function, args) = expr.as_call();
    match (function.as_name()?, args.as_slice()) {
        ("$", &[inner, last]) => {
            let (name, mut args) = as_named_call(inner)?;
            args.push(last);
            Some((name, args))
        }
        (name, _) => Some((split_qualifier(name).1, args)),
    }
}

/// `cycle` holds the bindings that need each other, this one too.
pub(crate) fn table(binding: &Binding, cycle: &[&Binding]) -> Option<Table> {
    let (name, clause) = (binding.name()?, &binding.clauses[0]);
    let [(guard, body)] = clause.results.as_slice() else {
        return None;
    };
    let depth = cycle.iter().filter_map(|it| index_depth(it, name)).min()?;
    if binding.arity() > 0 || depth == 0 || !guard.is_empty() {
        return None;
    }
    let members = cycle.iter().copied().chain(&clause.wheres);
    let mut search = Search {
        cycle: members.flat_map(|it| it.target.names()).collect(),
        table: Table {
            depth,
            ..Table::default()
        },
    };
    search.entries(body, depth, false)?;
    Some(search.table)
}

struct Search<'a> {
    cycle: Vec<&'a str>,
    table: Table,
}

impl Search<'_> {
    /// The table's shape must be known before any entry is.
    fn is_outside(&self, expr: &Expr) -> Option<()> {
        if self.cycle.iter().any(|name| mentions(expr, name)) {
            return None;
        }
        Some(())
    }

    /// `has_keys` says that the list holds pairs of an index and a value.
    fn entries(&mut self, expr: &Expr, depth: usize, has_keys: bool) -> Option<()> {
        if depth == 0 {
            self.table.entries.push(expr.id);
            return Some(());
        }
        match &expr.kind {
            ExprKind::List(elements) => {
                return elements
                    .iter()
                    .try_for_each(|it| self.element(it, depth, has_keys));
            }
            ExprKind::Comprehension(element, qualifiers) => {
                for qualifier in qualifiers {
                    let (Qualifier::Test(part) | Qualifier::Bind(_, part)) = qualifier else {
                        return None;
                    };
                    self.is_outside(part)?;
                }
                return self.element(element, depth, has_keys);
            }
            _ => {}
        }
        let (name, args) = as_named_call(expr)?;
        match (name, args.as_slice()) {
            ("++", [left, right]) => {
                self.entries(left, depth, has_keys)?;
                self.entries(right, depth, has_keys)
            }
            (":", [first, rest]) => {
                self.element(first, depth, has_keys)?;
                self.entries(rest, depth, has_keys)
            }
            ("map", [function, list]) if depth == 1 && !has_keys => {
                self.table.entry_functions.push(function.id);
                self.is_outside(list)
            }
            ("listArray" | "array", [bounds, list]) => {
                self.is_outside(bounds)?;
                self.entries(list, depth, name == "array")
            }
            ("fromList", [list]) => self.entries(list, depth, true),
            _ => None,
        }
    }

    fn element(&mut self, expr: &Expr, depth: usize, has_key: bool) -> Option<()> {
        match (&expr.kind, has_key) {
            (_, false) => self.entries(expr, depth - 1, false),
            (ExprKind::Tuple(parts), true) if parts.len() == 2 => {
                self.is_outside(&parts[0])?;
                self.entries(&parts[1], depth - 1, false)
            }
            _ => None,
        }
    }
}
