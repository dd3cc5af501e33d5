//! The table against the library's source.

use std::collections::{BTreeMap, BTreeSet};

use super::*;
use crate::{SOURCES, SYSTEM_SOURCES};

fn lines() -> impl Iterator<Item = &'static str> {
    let sources = SOURCES.iter().chain(SYSTEM_SOURCES);
    sources.flat_map(|source| source.text.lines())
}

/// The top-level signatures by name: those that have equations, and those that have none.
fn signatures() -> [BTreeMap<&'static str, &'static str>; 2] {
    let (mut declared, mut defined) = (BTreeMap::new(), BTreeSet::new());
    for line in lines() {
        let Some((name, rest)) = line.split_once(' ') else {
            continue;
        };
        if !name.starts_with(|first: char| first.is_ascii_lowercase()) {
            continue;
        }
        if let Some(signature) = rest.strip_prefix(": ") {
            declared.insert(name, signature);
        } else {
            defined.insert(name);
        }
    }
    let (written, bare) = declared
        .into_iter()
        .partition(|(name, _)| defined.contains(name));
    [written, bare]
}

#[test]
fn the_signatures_without_equations_are_exactly_the_primitives() {
    let mut rows = Vec::new();
    for &row in Intrinsic::ALL {
        let name = row.name().to_owned();
        rows.push((name, row.signature(), Primitive::Intrinsic(row)));
    }
    let system_calls = SystemCall::ALL.iter().copied().map(HostCall::System);
    for row in HostCall::ALL.iter().copied().chain(system_calls) {
        let name = format!("host_{}", row.import_name());
        rows.push((name, row.signature(), Primitive::Host(row)));
    }
    for &row in SystemFn::ALL {
        let name = format!("host_{}", row.name());
        rows.push((name, row.signature(), Primitive::SystemFn(row)));
    }
    for &row in SystemText::ALL {
        let name = format!("host_text_{}", row.name());
        rows.push((name, row.signature(), Primitive::SystemText(row)));
    }

    let [_, mut bare] = signatures();
    for (name, signature, primitive) in rows {
        assert_eq!(bare.remove(&*name), Some(signature), "{name}");
        assert_eq!(Primitive::named(&name), Some(primitive));
    }
    assert_eq!(bare, BTreeMap::new(), "these have no row");
}

#[test]
fn each_named_function_is_written_at_its_type() {
    let [mut written, _] = signatures();
    let method = lines().find_map(|line| line.strip_prefix("  length : "));
    written.insert("length", method.unwrap());
    for function in LibraryFn::ALL {
        let found = written.get(function.name());
        assert_eq!(found, Some(&function.signature()), "{function:?}");
    }
}

#[test]
fn each_system_writes_exactly_the_calls_that_it_answers() {
    let [written, _] = signatures();
    for system in SystemKind::ALL {
        let serving = |name| {
            let mut candidates = system.candidates(name).into_iter();
            candidates.find_map(|candidate| written.get(&*candidate).copied())
        };
        for function in SystemFn::ALL {
            let found = serving(function.name());
            assert_eq!(found, Some(function.signature()), "{system:?} {function:?}");
        }
        for &call in HostCall::ALL {
            let expected = match call {
                _ if !system.answers(call) => None,
                // A system is given the text of a site, and an engine its number.
                HostCall::Fail => Some("Int -> String -> String -> ()"),
                _ => Some(call.signature()),
            };
            assert_eq!(serving(call.import_name()), expected, "{system:?} {call:?}");
        }
    }
}
