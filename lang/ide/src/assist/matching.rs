//! How well a name fits the letters that were typed.

/// From the best to the loosest. All but the first and the third ignore case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Exact,
    OtherCase,
    Prefix,
    PrefixInOtherCase,
    /// As `join` in `str_join`, or `Value` in `JsonValue`.
    LaterWord,
    /// The letters in order, from the first: `sj` for `str_join`.
    Abbreviation,
    Inside,
    /// The letters in order, from anywhere.
    Scattered,
}

pub(super) fn fit(typed: &str, name: &str) -> Option<Fit> {
    if name == typed {
        return Some(Fit::Exact);
    }
    // With nothing typed, this is every name of a large project.
    if name.starts_with(typed) {
        return Some(Fit::Prefix);
    }
    let mut letters = folded(name);
    if !folded(typed).all(|wanted| letters.any(|letter| letter == wanted)) {
        return None;
    }
    if starts_with(name, typed) {
        return Some(if letters.next().is_none() {
            Fit::OtherCase
        } else {
            Fit::PrefixInOtherCase
        });
    }
    let mut best = Fit::Scattered;
    if folded(name).next() == folded(typed).next() {
        best = Fit::Abbreviation;
    }
    for (before, (start, letter)) in name.chars().zip(name.char_indices().skip(1)) {
        sno_budget::checkpoint();
        if starts_with(&name[start..], typed) {
            if !before.is_alphanumeric() || before.is_lowercase() && letter.is_uppercase() {
                return Some(Fit::LaterWord);
            }
            best = best.min(Fit::Inside);
        }
    }
    Some(best)
}

fn starts_with(name: &str, typed: &str) -> bool {
    let mut letters = folded(name);
    folded(typed).all(|wanted| letters.next() == Some(wanted))
}

fn folded(text: &str) -> impl Iterator<Item = char> {
    text.chars().map(|letter| {
        if letter.is_ascii() {
            letter.to_ascii_lowercase()
        } else {
            letter.to_lowercase().next().unwrap_or(letter)
        }
    })
}
