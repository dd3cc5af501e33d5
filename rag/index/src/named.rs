//! The declarations that a query names, which go before every other hit.

use sno_project::Name;

use crate::rank::Ranked;
use crate::shard::Shard;

/// Each with the line of its declaration, the best first. Other case counts only if no declaration
/// has the query's own.
pub fn declarations<'s>(shards: &[&'s Shard], query: &str) -> Vec<(Ranked<'s>, u32)> {
    let Some(name) = Name::parse(query) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for (place, shard) in shards.iter().enumerate() {
        for chunk in shard.declaring(name.bare) {
            sno_budget::checkpoint();
            let fits = chunk.declarations.iter().filter_map(|declaration| {
                let fit = name.fit(&chunk.source, declaration)?;
                Some((fit, declaration.line))
            });
            let hit = Ranked {
                shard: Some(place),
                ..Ranked::certain(chunk)
            };
            found.extend(fits.min().map(|(fit, line)| (fit, hit, line)));
        }
    }
    found.sort_by_key(|&(fit, hit, line)| (fit, &hit.chunk.source, line));
    let is_other_case = found.first().is_some_and(|(fit, ..)| fit.is_other_case);
    found.retain(|(fit, ..)| fit.is_other_case == is_other_case);
    found
        .into_iter()
        .map(|(_, hit, line)| (hit, line))
        .collect()
}

pub fn is_among(declared: &[(Ranked, u32)], hit: &Ranked) -> bool {
    let mut known = declared.iter();
    known.any(|(known, _)| std::ptr::eq(known.chunk, hit.chunk))
}

/// The declarations and then the other hits, each with the line of what it declares.
pub fn before<'s>(
    declared: &[(Ranked<'s>, u32)],
    mut ranked: Vec<Ranked<'s>>,
) -> impl Iterator<Item = (Ranked<'s>, u32)> {
    ranked.retain(|it| !is_among(declared, it));
    let rest = ranked.into_iter().map(|it| (it, it.chunk.own_line()));
    declared.iter().copied().chain(rest)
}
