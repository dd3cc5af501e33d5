//! Decides which lists of Chars stay Strings: those that the program never takes apart.

use rustc_hash::FxHashSet;

use crate::ast::{Flow, TypeExpr};
use crate::infer::Inference;
use crate::infer::globals::Origin;
use crate::infer::types::{Node, Type, Types, looked_up};
use crate::refusal::Refused;
use crate::streams::stream_row;

/// On a list these need not go through all of it, and converting a String would.
const STEPWISE: &[&str] = &[
    ":",
    "tail",
    "drop",
    "dropWhile",
    "span",
    "break",
    "splitAt",
    "uncons",
    "stripPrefix",
];
/// These read a String to its end in the usual case, or it is short.
const SEARCHES: &[&str] = &["elem", "notElem", "all", "any"];

/// Whether a signature says that this is a list.
pub(crate) fn is_list(ty: &TypeExpr) -> bool {
    matches!(ty.head_name(), Some("[]" | "String"))
}

/// Adds the spine of each list in a type to `all`, and to `others` unless it holds Chars.
fn collect(types: &Types, ty: Type, all: &mut FxHashSet<Type>, others: &mut FxHashSet<Type>) {
    let (_, args) = types.parts(ty);
    if let Some(spine) = types.spine(ty) {
        all.insert(spine);
        if args
            .first()
            .is_none_or(|&element| &*types.head(element) != "Char")
        {
            others.insert(spine);
        }
    }
    for arg in args {
        collect(types, arg, all, others);
    }
}

/// The spines of the lists that are Strings.
pub(crate) fn choose(
    inference: &mut Inference,
    streams: &FxHashSet<Type>,
) -> Refused<FxHashSet<Type>> {
    let (mut strings, mut lists) = (FxHashSet::default(), streams.clone());
    for &ty in inference.type_of.values() {
        collect(&inference.types, ty, &mut strings, &mut lists);
    }
    lists.extend(
        inference
            .taken_apart
            .iter()
            .filter_map(|&ty| inference.types.spine(ty)),
    );
    for used in inference.uses.clone() {
        let (method, mut variables, mut found) = (used.method, Vec::new(), Vec::new());
        let general = inference.declared(&method.signature, used.origin, &mut variables)?;
        let types = &inference.types;
        types.match_up(general, used.ty, &mut found);
        let name = method.name.as_str();
        let cuts = matches!(stream_row(method), Some((Flow::Cuts, _))) && !SEARCHES.contains(&name);
        // The lists in a stream, such as that of `permutations`, are not converted.
        let made = types.split_function(used.ty, usize::MAX).1;
        if matches!(stream_row(method), Some((Flow::Long, _)))
            && types.spine(made).is_some_and(|it| streams.contains(&it))
        {
            lists.extend(types.parts(made).1.iter().filter_map(|&it| types.spine(it)));
        }
        let (mut sides, result) = types.split_function(general, usize::MAX);
        sides.push(result);
        // A call converts a list that is a parameter or the result, and the lists in such a one.
        let mut converted = Vec::new();
        if !cuts && !STEPWISE.contains(&name) && used.origin == Origin::Library {
            for side in sides
                .into_iter()
                .filter(|&side| types.spine(side).is_some())
            {
                converted.extend(types.spine(side));
                converted.extend(types.parts(side).1.iter().filter_map(|&it| types.spine(it)));
            }
        }
        for &(variable, actual) in &found {
            let is_spine = variables.iter().all(|&(_, named)| named != variable);
            if is_spine
                && !converted.contains(&variable)
                && matches!(types.node(actual), Node::Variable { .. })
            {
                lists.insert(types.root(actual));
            }
        }
        for (class, name) in &method.signature.context {
            let variable = variables.iter().find(|(own, _)| own == name);
            let Some(actual) = variable.and_then(|&(_, variable)| looked_up(&found, variable))
            else {
                continue;
            };
            let is_indifferent = match class.as_str() {
                "Eq" | "Ord" | "Show" | "Semigroup" => true,
                "Foldable" => !cuts,
                _ => method.name == "printfResult",
            };
            if !is_indifferent {
                collect(types, actual, &mut lists, &mut FxHashSet::default());
            }
        }
    }
    strings.retain(|spine| !lists.contains(spine));
    Ok(strings)
}
