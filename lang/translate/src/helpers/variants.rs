//! Cuts the type `Value` and its helpers down to the variants that a program makes.

use std::collections::BTreeSet;

use super::names;

pub(super) type Variants<'a> = BTreeSet<&'a str>;

/// Those that some code makes, if it uses these names.
pub(super) fn made<'a>(used: &BTreeSet<&'a str>) -> Variants<'a> {
    let mut made: Variants = used.iter().copied().filter(|it| is_variant(it)).collect();
    if used.contains("number_value") {
        made.extend(["VInt", "VFloat"]);
    }
    made
}

fn is_variant(name: &str) -> bool {
    let rest = name.strip_prefix('V');
    rest.is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

/// A helper without the lines that match another variant, or that none would reach.
pub(super) fn pruned(text: &str, made: &Variants) -> String {
    if !names(text).iter().any(|name| is_variant(name.1)) {
        return text.to_owned();
    }
    let mut matched = Variants::new();
    let mut kept = Vec::new();
    for line in text.lines() {
        let head = line.split(" = ").next().unwrap_or_default();
        let found = names(head).into_iter().map(|name| name.1);
        let variants: Variants = found.filter(|name| is_variant(name)).collect();
        let is_last_resort = variants.is_empty() && head.split(' ').count() == 2 && head != line;
        if is_last_resort && !matched.is_empty() && matched == *made {
            continue;
        }
        if variants.is_subset(made) {
            matched.extend(variants);
            kept.push(line);
        }
    }
    let text = kept.join("\n");
    text.replace("=\n  |", "=").replace("\n  |", " |")
}
