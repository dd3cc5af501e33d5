//! What statements assign, and how they can be left.

use super::Stmt;

pub(super) fn distinct<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut seen = rustc_hash::FxHashSet::default();
    names.filter(|name| seen.insert(*name)).cloned().collect()
}

/// The names from outside `stmts` that they assign.
pub(crate) fn assigned(stmts: &[Stmt]) -> Vec<String> {
    let mut names = Vec::new();
    for stmt in stmts.iter().rev() {
        match stmt {
            Stmt::Bind(binding) if binding.effect.is_declaration() => {
                names.retain(|name| !binding.names.contains(name))
            }
            Stmt::Bind(binding) => names.extend(binding.names.iter().rev().cloned()),
            Stmt::If(_, first, second) | Stmt::While(_, first, second) => names.extend(
                [second, first]
                    .into_iter()
                    .flat_map(|stmts| assigned(stmts).into_iter().rev()),
            ),
            Stmt::For(_, _, body) => names.extend(assigned(body).into_iter().rev()),
            _ => {}
        }
    }
    distinct(names.iter().rev())
}

/// Whether something jumps out of `stmts`. `continue` does so only when they are not a loop's body.
pub(super) fn leaves(stmts: &[Stmt], counting_continue: bool) -> bool {
    stmts.iter().any(|stmt| match stmt {
        Stmt::Break => true,
        Stmt::Continue => counting_continue,
        Stmt::If(_, yes, no) => leaves(yes, counting_continue) || leaves(no, counting_continue),
        _ => returns(std::slice::from_ref(stmt)),
    })
}

pub(super) fn always_leaves(stmts: &[Stmt]) -> bool {
    match stmts.last() {
        Some(Stmt::If(_, yes, no)) => always_leaves(yes) && always_leaves(no),
        last => matches!(last, Some(Stmt::Return(_) | Stmt::Break | Stmt::Continue)),
    }
}

pub(crate) fn returns(stmts: &[Stmt]) -> bool {
    stmts.iter().any(|stmt| match stmt {
        Stmt::Return(_) => true,
        Stmt::If(_, yes, no) => returns(yes) || returns(no),
        Stmt::For(_, _, body) | Stmt::While(_, body, _) => returns(body),
        _ => false,
    })
}
