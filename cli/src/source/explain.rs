//! `sno explain`

use sno_repair::catalogue;
use sno_syntax::Code;

use crate::language::Status;
use crate::output;

const LIST_THEM: &str = "`sno explain` lists every code.";

pub fn run(name: Option<&str>) -> Status {
    let Some(name) = name else {
        for code in Code::ALL {
            println!("{code:22}{}", first_sentence(code.cause()));
        }
        return Ok(());
    };
    let Some(code) = catalogue::find(name) else {
        let known: Vec<&str> = Code::ALL.iter().map(|code| code.as_str()).collect();
        let hint = match similar::get_close_matches(name, &known, 1, 0.6).first() {
            Some(near) => format!("Try `sno explain {near}`. {LIST_THEM}"),
            None => LIST_THEM.to_owned(),
        };
        let message = format!("The error code {name:?} has no entry");
        return Err(output::wrong_call(Code::NotFound, message, hint));
    };
    print!("{}", catalogue::markdown(code, 1));
    Ok(())
}

fn first_sentence(text: &str) -> &str {
    let end = [". ", ": "].iter().filter_map(|mark| text.find(mark)).min();
    text[..end.unwrap_or(text.len())].trim_end_matches('.')
}
