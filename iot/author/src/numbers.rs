//! Finds the numbers of a prompt that a rule has lost.

use sno_rules::Rule;

use crate::sentence::{self, Piece};
use crate::thresholds;

/// A warning for each.
pub fn missing(prompt: &str, code: &str, rules: &[Rule]) -> Vec<String> {
    let (anywhere, mut deciding) = (thresholds::numbers(code), thresholds::deciding(code));
    let pieces = sentence::pieces(prompt);
    let params = rules.iter().flat_map(|rule| &rule.params);
    let names: Vec<String> = params.map(|param| param.name.replace('_', "")).collect();
    let asked: Vec<(&str, f64)> = (0..pieces.len())
        .filter(|at| pieces[*at].is_number() && !is_label(&pieces[..=*at], &names))
        .filter_map(|at| Some((pieces[at].text(), pieces[at].text().parse().ok()?)))
        .collect();
    // A sensor's range belongs in a contract alone. It is suspect only beside a number of the model's own.
    let is_invented = |number: &f64| number.abs() > 1.0 && asked.iter().all(|one| one.1 != *number);
    let has_invented = deciding.iter().any(is_invented);
    let mut warnings = Vec::new();
    for (text, number) in asked {
        let how = match anywhere.contains(&number) {
            _ if deciding.contains(&number) => continue,
            true if has_invented => "has it only in a contract or a test",
            true => continue,
            false => "does not",
        };
        deciding.push(number);
        warnings.push(format!(
            "The prompt has the number {text}, and the rule {how}."
        ));
    }
    warnings
}

/// Whether the last piece is part of an input's name, as in "sensor 2".
fn is_label(pieces: &[Piece], names: &[String]) -> bool {
    let [.., word, number] = pieces else {
        return false;
    };
    let label = format!("{}{}", word.text(), number.text());
    names.iter().any(|name| {
        let rest = name.split_once(&label).map(|(_, rest)| rest);
        rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
    })
}
