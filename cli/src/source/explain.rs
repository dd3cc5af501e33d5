//! `sno explain`

use sno_repair::catalogue::{self, Entry};

use crate::language::Status;
use crate::output;

const WHAT_HAS_AN_ENTRY: &str = "`sno explain` lists the codes of errors in programs. An error in a \
                                 call, a path or a package is explained by its own hint.";

pub fn run(code: Option<&str>) -> Status {
    let Some(code) = code else {
        for entry in catalogue::entries() {
            println!("{:22}{}", entry.code.as_str(), first_sentence(entry));
        }
        return Ok(());
    };
    let entry = catalogue::find(code).ok_or_else(|| {
        let known: Vec<&str> = catalogue::entries()
            .map(|entry| entry.code.as_str())
            .collect();
        let hint = match similar::get_close_matches(code, &known, 1, 0.6).first() {
            Some(near) => format!("Try `sno explain {near}`. {WHAT_HAS_AN_ENTRY}"),
            None => WHAT_HAS_AN_ENTRY.to_owned(),
        };
        output::wrong_call(
            "not_found",
            format!("The error code {code:?} has no entry"),
            hint,
        )
    })?;
    print!("{}", entry.markdown(1));
    Ok(())
}

fn first_sentence(entry: &Entry) -> &str {
    let end = [". ", ": "]
        .iter()
        .filter_map(|mark| entry.cause.find(mark))
        .min();
    entry.cause[..end.unwrap_or(entry.cause.len())].trim_end_matches('.')
}
