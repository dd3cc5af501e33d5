//! Decides which lists become streams, whose elements are made as they are read.
//!
//! An endless list must. A finite one does where it may be far longer than what is read of it, as
//! in `head [d | d <- [2 .. n], ...]`, or where an element that is never read could fail.

use rustc_hash::FxHashSet;

use crate::ast::{Binding, Clause, Expr, ExprKind, Flow, Method, Row, Selector, split_qualifier};
use crate::infer::types::Type;
use crate::infer::{Inference, MethodUse};
use crate::order::{mentions, mentions_any};

/// A range is not worth a stream unless the program has a number of so many digits, or a power.
const DIGITS_OF_A_LONG_RANGE: usize = 5;

/// These only pass their arguments on.
pub(crate) const COMBINATORS: &[&str] = &["$", "$!", ".", "flip", "&"];

/// An element that is made with one of these may fail, and so must not be made unless it is read.
const PARTIAL: &[&str] = &[
    "!!",
    "!",
    "head",
    "tail",
    "last",
    "init",
    "maximum",
    "minimum",
    "fromJust",
    "read",
    "digitToInt",
    "error",
    "div",
    "quot",
];
const MAPPING: &[&str] = &["map", "filter", "concatMap", "mapMaybe", "zipWith"];

/// The spines of the lists that something reads, and that of the list that it makes.
struct Link {
    flow: Flow,
    inputs: Vec<Type>,
    output: Option<Type>,
}

impl Link {
    fn long(output: Option<Type>) -> Link {
        Link {
            flow: Flow::Long,
            inputs: Vec::new(),
            output,
        }
    }
}

pub(crate) fn stream_row(method: &Method) -> Option<(Flow, &Row)> {
    method.rows.iter().find_map(|row| match row.selector {
        Selector::Stream(flow) => Some((flow, row)),
        _ => None,
    })
}

/// Whether a row takes the argument at this position as a stream.
pub(crate) fn takes_stream(row: &Row, position: usize) -> bool {
    mentions(&row.template, &format!("_s{}", position + 1))
}

/// The spines of the lists that are streams.
pub(crate) fn choose(inference: &Inference) -> FxHashSet<Type> {
    let types = &inference.types;
    let is_power =
        |used: &MethodUse| ["^", "maxBound", "shiftL"].contains(&used.method.name.as_str());
    let has_power = inference.uses.iter().any(is_power);
    let is_risky = |expr: &Expr| {
        mentions_any(expr, |name| {
            PARTIAL.contains(&split_qualifier(name).1)
                || inference.recursive.iter().any(|it| it.name() == Some(name))
        })
    };
    let has_long_ranges =
        has_power || inference.globals.program.most_digits >= DIGITS_OF_A_LONG_RANGE;
    let (mut links, mut read_whole) = (Vec::new(), Vec::new());
    for &MethodUse {
        method,
        ty,
        first_arg,
        ..
    } in &inference.uses
    {
        if COMBINATORS.contains(&method.name.as_str()) {
            continue;
        }
        let arity = method.signature.ty.arrow_parts().len() - 1;
        let (params, result) = types.split_function(ty, arity);
        let (row, mut inputs) = (stream_row(method), Vec::new());
        for (position, param) in params.into_iter().enumerate() {
            match (row, types.spine(param)) {
                (Some((_, row)), Some(spine)) if takes_stream(row, position) => {
                    inputs.push(spine);
                    for element in types.parts(param).1 {
                        types.collect_variables(element, &mut read_whole);
                    }
                }
                _ => types.collect_variables(param, &mut read_whole),
            }
        }
        for inner in types.parts(result).1 {
            types.collect_variables(inner, &mut read_whole);
        }
        if let Some((flow, _)) = row
            && (has_long_ranges || !method.name.starts_with("enumFrom") || flow != Flow::Long)
        {
            let output = types.spine(result);
            if MAPPING.contains(&method.name.as_str()) && first_arg.is_some_and(is_risky) {
                links.push(Link::long(output));
            }
            links.push(Link {
                flow,
                inputs,
                output,
            });
        }
    }
    for (expr, sources) in &inference.comprehensions {
        let output = types.spine(inference.type_of[&expr.id]);
        if is_risky(expr) {
            links.push(Link::long(output));
        }
        links.push(Link {
            flow: Flow::IfAny,
            inputs: sources.iter().filter_map(|&it| types.spine(it)).collect(),
            output,
        });
    }
    let mut endless_only = Vec::new();
    for binding in &inference.recursive {
        let ty = inference.schemes[&binding.id].ty;
        let (params, result) = types.split_function(ty, usize::MAX);
        if inference.tables.contains_key(&binding.id) {
            types.collect_variables(ty, &mut read_whole);
            continue;
        }
        let is_endless = params.is_empty() || always_recurs(binding);
        if params.iter().all(|&param| types.spine(param).is_none()) {
            links.push(Link::long(types.spine(result)));
        }
        endless_only.push(Link {
            flow: if is_endless {
                Flow::Always
            } else {
                Flow::IfAny
            },
            inputs: params.iter().filter_map(|&it| types.spine(it)).collect(),
            output: types.spine(result),
        });
    }
    let mut read_in_part = FxHashSet::default();
    grow(&mut read_in_part, |known| {
        let is_partial = |link: &&Link| {
            matches!(link.flow, Flow::Cuts | Flow::IfAll)
                || link.output.is_some_and(|output| known.contains(&output))
        };
        let inputs = links
            .iter()
            .filter(is_partial)
            .flat_map(|link| &link.inputs);
        inputs
            .copied()
            .filter(|spine| !read_whole.contains(spine))
            .collect()
    });
    links.append(&mut endless_only);
    let mut streams = FxHashSet::default();
    grow(&mut streams, |endless| {
        let is_endless = |link: &&Link| match link.flow {
            Flow::Always => true,
            Flow::IfAny => link.inputs.iter().any(|input| endless.contains(input)),
            Flow::IfAll => link.inputs.iter().all(|input| endless.contains(input)),
            Flow::Cuts | Flow::Long => false,
        };
        links
            .iter()
            .filter(is_endless)
            .filter_map(|link| link.output)
            .collect()
    });
    grow(&mut streams, |known| {
        let may_be_long = |link: &&Link| {
            link.flow == Flow::Long || link.inputs.iter().any(|input| known.contains(input))
        };
        let outputs = links
            .iter()
            .filter(may_be_long)
            .filter_map(|link| link.output);
        outputs
            .filter(|output| read_in_part.contains(output))
            .collect()
    });
    streams
}

/// Adds what `more` gives until it gives nothing new.
fn grow(known: &mut FxHashSet<Type>, more: impl Fn(&FxHashSet<Type>) -> Vec<Type>) {
    loop {
        sno_budget::check_now();
        let before = known.len();
        let found = more(known);
        known.extend(found);
        if known.len() == before {
            return;
        }
    }
}

/// Whether no case of a function stops its recursion.
fn always_recurs(binding: &Binding) -> bool {
    let Some(name) = binding.name() else {
        return false;
    };
    all_recur(&binding.clauses, &[name])
}

fn all_recur(clauses: &[Clause], names: &[&str]) -> bool {
    clauses.iter().all(|clause| {
        let names = with_recurring(&clause.wheres, names);
        clause
            .results
            .iter()
            .all(|(_, result)| recurs(result, &names))
    })
}

/// `names`, and those of the bindings that always use one of them.
fn with_recurring<'a>(bindings: &'a [Binding], names: &[&'a str]) -> Vec<&'a str> {
    let recurring = bindings
        .iter()
        .filter(|it| it.arity() == 0 && all_recur(&it.clauses, names));
    let mut all: Vec<&str> = recurring.filter_map(Binding::name).collect();
    all.extend(names);
    all
}

fn recurs(expr: &Expr, names: &[&str]) -> bool {
    sno_budget::checkpoint();
    match &expr.kind {
        ExprKind::Name(name) => names.contains(&name.as_str()),
        ExprKind::Apply(..) => {
            let (function, args) = expr.as_call();
            // As a function's argument it may never be called, as in `concatMap walk children`.
            let is_spine = matches!(function.as_name(), Some(":" | "++" | "$"));
            let is_called =
                |arg: &&Expr| (is_spine || arg.as_name().is_none()) && recurs(arg, names);
            let is_list_last = is_spine || matches!(function.as_name(), Some("map" | "filter"));
            recurs(function, names) || is_list_last && args.last().is_some_and(is_called)
        }
        ExprKind::If(parts) => recurs(&parts[1], names) && recurs(&parts[2], names),
        ExprKind::Case(_, clauses) => all_recur(clauses, names),
        ExprKind::Let(bindings, body) => recurs(body, &with_recurring(bindings, names)),
        ExprKind::Typed(inner, _) => recurs(inner, names),
        _ => false,
    }
}
