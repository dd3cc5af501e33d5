//! Writes the rule for a sentence of comparisons, with no model. Any word that it would have to
//! guess at makes it refuse.

mod action;
mod condition;
mod cursor;
mod name;
mod nouns;
mod reader;
mod unit;
mod words;

use sno_syntax::{Code, Report};

use crate::sentence::{self, Piece};
use crate::{Result, error};
use cursor::Cursor;
use words::{ACTIONS, OPENERS, has, is_unit};

pub const NAME: &str = "the mock, which is not a model but a small parser of comparisons";

const MAX_NAME_WORDS: usize = 6;

pub fn write(prompt: &str) -> Result<String> {
    let mut pieces = sentence::pieces(prompt);
    while pieces.pop_if(|last| has(".,!", last.text())).is_some() {}
    // The pieces are in lower case, where it would pass for metres or for milli.
    let is_millions = |(at, _)| {
        let rest = prompt[at + 1..].trim_start_matches(['V', 'A', 'g']);
        prompt[..at]
            .trim_end()
            .ends_with(|c: char| c.is_ascii_digit())
            && !rest.starts_with(char::is_alphanumeric)
    };
    if prompt.match_indices('M').any(is_millions) {
        return Err(refuse("whether `M` is millions".to_owned()));
    }
    let (action, condition) = split(&pieces);
    let condition = reader::condition(Cursor(condition), condition.len() < pieces.len())?;
    let mut name = action::words(action)?;
    if name.is_empty() {
        name = condition.readings.iter().map(|r| r.name.clone()).collect();
    }
    let name = format!("rule_{}", name[..name.len().min(MAX_NAME_WORDS)].join("_"));
    let types = condition
        .readings
        .iter()
        .map(|reading| match reading.is_float {
            true => "Float -> ",
            false => "Int -> ",
        });
    let params = condition.readings.iter().map(|r| format!(" {}", r.name));
    let (types, params) = (String::from_iter(types), String::from_iter(params));
    Ok(format!(
        "{name} : {types}Bool\n  ensures result == ({condition})\n{name}{params} = {condition}\n"
    ))
}

/// The action and the condition of "A when C", "when C, A", "if C [then] A" or a bare "C".
fn split(pieces: &[Piece]) -> (&[Piece], &[Piece]) {
    let from = |at: usize| Cursor(&pieces[at..]);
    let Some(opener) = (0..pieces.len()).find(|at| from(*at).is_at(OPENERS)) else {
        return (&[], pieces);
    };
    let rest = &pieces[opener + from(opener).longest(OPENERS)..];
    if opener > 0 {
        return (&pieces[..opener], rest);
    }
    let last = |mark: &[&str]| rest.iter().rposition(|piece| mark.contains(&piece.text()));
    let joins_on = |at: &usize| {
        rest.get(at + 1)
            .is_some_and(|next| has("and,or", next.text()))
    };
    match last(&["then", "->", ":"]).or(last(&[","]).filter(|at| !joins_on(at))) {
        Some(at) => (&rest[at + 1..], &rest[..at]),
        None => {
            let ends_amount =
                |piece: &Piece| piece.is_number() || is_unit(piece.text()) || piece.text() == ")";
            let parts = |pair: &[Piece]| ends_amount(&pair[0]) && has(ACTIONS, pair[1].text());
            let length = rest
                .windows(2)
                .position(parts)
                .map_or(rest.len(), |at| at + 1);
            (&rest[length..], &rest[..length])
        }
    }
}

fn identifier(word: &str) -> Option<String> {
    let name = word.trim_end_matches("'s").replace(['-', '.'], "_");
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    (is_plain && word.starts_with(|c: char| c.is_ascii_alphanumeric())).then_some(name)
}

fn refuse(what: String) -> Box<Report> {
    refuse_with(
        what,
        "It reads only sentences such as \"start the fan when the temperature exceeds 25°C and \
         humidity is between 40 and 60\".",
    )
}

fn refuse_with(what: String, remedy: &str) -> Box<Report> {
    error(
        Code::PromptNotUnderstood,
        format!("The mock is not a model, and does not understand {what}"),
        format!("{remedy} For more, set up a model: ANTHROPIC_API_KEY, or `llm.url`."),
    )
}
