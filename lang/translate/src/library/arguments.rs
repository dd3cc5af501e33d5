//! The arguments of a built-in.

use std::ops::RangeInclusive;

use crate::ast::{Call, Expr, ExprKind};
use crate::emit::{Outcome, Translator};

impl Translator<'_> {
    /// The arguments of a built-in that takes no keyword.
    pub fn positional<'c>(
        &self,
        call: &'c Call,
        name: &str,
        count: RangeInclusive<usize>,
    ) -> Outcome<&'c [Expr]> {
        let is_spread = call
            .args
            .iter()
            .any(|arg| matches!(arg.kind, ExprKind::Spread(_)));
        if is_spread || !call.keywords.is_empty() || !count.contains(&call.args.len()) {
            return self.refuse_arguments(name);
        }
        Ok(&call.args)
    }

    /// The arguments of a built-in, by position or by keyword: first those that it needs, then the
    /// others. Among those, an explicit `None` counts as left out.
    pub fn arguments<'c, const NEEDED: usize, const OPTIONAL: usize>(
        &self,
        call: &'c Call,
        name: &str,
        needed: [&str; NEEDED],
        optional: [&str; OPTIONAL],
    ) -> Outcome<([&'c Expr; NEEDED], [Option<&'c Expr>; OPTIONAL])> {
        let mut found: Vec<Option<&Expr>> = call.args.iter().map(Some).collect();
        let is_spread = call
            .args
            .iter()
            .any(|arg| matches!(arg.kind, ExprKind::Spread(_)));
        if is_spread || found.len() > NEEDED + OPTIONAL {
            return self.refuse_arguments(name);
        }
        found.resize(NEEDED + OPTIONAL, None);
        for (keyword, value) in &call.keywords {
            match needed
                .iter()
                .chain(&optional)
                .position(|it| *it == &**keyword)
            {
                Some(position) if found[position].is_none() => found[position] = Some(value),
                _ => return self.refuse_arguments(name),
            }
        }
        let is_given = |arg: &&Expr| !matches!(arg.kind, ExprKind::None | ExprKind::Undefined);
        let others = std::array::from_fn(|position| found[NEEDED + position].filter(is_given));
        let first: Vec<&Expr> = found[..NEEDED].iter().flatten().copied().collect();
        match first.try_into() {
            Ok(first) => Ok((first, others)),
            Err(_) => self.refuse_arguments(name),
        }
    }

    pub fn refuse_arguments<T>(&self, name: &str) -> Outcome<T> {
        self.refuse(
            format!("`{name}` with these arguments has no translation"),
            "Write it with the library's functions, which `search_docs` finds.",
        )
    }
}
