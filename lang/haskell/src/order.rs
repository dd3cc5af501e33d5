//! Which definitions need which.

use rustc_hash::FxHashMap;

use crate::ast::{Binding, Clause, Expr, ExprKind, Pattern, Qualifier};
use crate::tables::as_indexing;

/// The groups of nodes that reach each other, each after those that it reaches.
pub(crate) fn components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut search = Search {
        edges,
        lowest: vec![None; edges.len()],
        open: Vec::new(),
        found: Vec::new(),
    };
    for node in 0..edges.len() {
        search.visit(node);
    }
    search.found
}

pub(crate) fn is_cycle(group: &[usize], edges: &[Vec<usize>]) -> bool {
    group.len() > 1 || edges[group[0]].contains(&group[0])
}

/// Tarjan's algorithm.
struct Search<'e> {
    edges: &'e [Vec<usize>],
    /// The lowest position in `open` that a node reaches, or `usize::MAX` once it is in a group.
    lowest: Vec<Option<usize>>,
    open: Vec<usize>,
    found: Vec<Vec<usize>>,
}

impl Search<'_> {
    fn visit(&mut self, node: usize) -> usize {
        sno_budget::checkpoint();
        if let Some(lowest) = self.lowest[node] {
            return lowest;
        }
        let position = self.open.len();
        self.open.push(node);
        self.lowest[node] = Some(position);
        let mut lowest = position;
        for &next in &self.edges[node] {
            lowest = lowest.min(self.visit(next));
        }
        self.lowest[node] = Some(lowest);
        if lowest < position {
            return lowest;
        }
        let group = self.open.split_off(position);
        for &member in &group {
            self.lowest[member] = Some(usize::MAX);
        }
        self.found.push(group);
        usize::MAX
    }
}

/// For each binding, the positions of those that it mentions.
pub(crate) fn dependencies(bindings: &[Binding]) -> Vec<Vec<usize>> {
    let names: Vec<Vec<&str>> = bindings.iter().map(|it| it.target.names()).collect();
    let mentioned_by = |binding| {
        let mut free = FreeNames::default();
        free.binding(binding);
        let is_mentioned =
            |&other: &usize| names[other].iter().any(|it| free.found.contains_key(it));
        (0..names.len()).filter(is_mentioned).collect()
    };
    bindings.iter().map(mentioned_by).collect()
}

pub(crate) fn mentions(expr: &Expr, name: &str) -> bool {
    let mut free = FreeNames::default();
    free.expr(expr);
    free.found.contains_key(name)
}

pub(crate) fn mentions_any(expr: &Expr, is_wanted: impl Fn(&str) -> bool) -> bool {
    let mut free = FreeNames::default();
    free.expr(expr);
    free.found.into_keys().any(is_wanted)
}

/// The fewest indices that a binding ever applies to a name, if it mentions it.
pub(crate) fn index_depth(binding: &Binding, name: &str) -> Option<usize> {
    let mut free = FreeNames::default();
    free.binding(binding);
    free.found.get(name).copied()
}

#[derive(Default)]
struct FreeNames<'a> {
    bound: Vec<&'a str>,
    /// Each with the fewest indices that it is given.
    found: FxHashMap<&'a str, usize>,
}

impl<'a> FreeNames<'a> {
    fn binding(&mut self, binding: &'a Binding) {
        self.clauses(&binding.clauses);
    }

    fn bindings(&mut self, bindings: &'a [Binding]) {
        self.bound
            .extend(bindings.iter().flat_map(|it| it.target.names()));
        bindings.iter().for_each(|binding| self.binding(binding));
    }

    fn clauses(&mut self, clauses: &'a [Clause]) {
        let outer = self.bound.len();
        for clause in clauses {
            self.bound
                .extend(clause.patterns.iter().flat_map(Pattern::names));
            self.bindings(&clause.wheres);
            for (guard, result) in &clause.results {
                self.qualified(guard, result);
            }
            self.bound.truncate(outer);
        }
    }

    fn qualified(&mut self, qualifiers: &'a [Qualifier], result: &'a Expr) {
        let outer = self.bound.len();
        for qualifier in qualifiers {
            match qualifier {
                Qualifier::Test(test) => self.expr(test),
                Qualifier::Let(bindings) => self.bindings(bindings),
                Qualifier::Bind(pattern, value) => {
                    self.expr(value);
                    self.bound.extend(pattern.names());
                }
            }
        }
        self.expr(result);
        self.bound.truncate(outer);
    }

    fn expr(&mut self, mut expr: &'a Expr) {
        sno_budget::checkpoint();
        let mut depth = 0;
        while let Some((table, index)) = as_indexing(expr) {
            self.expr(expr.as_call().0);
            self.expr(index);
            (expr, depth) = (table, depth + 1);
        }
        match &expr.kind {
            ExprKind::Name(name) => {
                if !self.bound.contains(&name.as_str()) {
                    let fewest = self.found.entry(name).or_insert(depth);
                    *fewest = depth.min(*fewest);
                }
            }
            ExprKind::Literal(_) => {}
            ExprKind::Apply(function, arg) => {
                self.expr(function);
                self.expr(arg);
            }
            ExprKind::Lambda(clauses) => self.clauses(clauses),
            ExprKind::Case(subject, clauses) => {
                self.expr(subject);
                self.clauses(clauses);
            }
            ExprKind::Let(bindings, body) => {
                let outer = self.bound.len();
                self.bindings(bindings);
                self.expr(body);
                self.bound.truncate(outer);
            }
            ExprKind::If(parts) => parts.iter().for_each(|part| self.expr(part)),
            ExprKind::List(parts) | ExprKind::Tuple(parts) => {
                parts.iter().for_each(|part| self.expr(part));
            }
            ExprKind::Comprehension(element, qualifiers) => self.qualified(qualifiers, element),
            ExprKind::Typed(inner, _) => self.expr(inner),
        }
    }
}
