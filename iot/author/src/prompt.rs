//! What a model is told, and how the code is taken from its reply.

use sno_llm::{Message, Role};
use sno_syntax::Report;

use crate::Pair;

/// All that a tuned model is told. Changing it means tuning again.
const TUNED: &str = "Write a Synoema rule.";
const GUIDE: &str = include_str!("guide.txt");
const MAX_QUOTED_ERRORS: usize = 5;

/// The conversation that asks for a rule. `examples` are best first.
pub fn messages(prompt: &str, examples: &[&Pair], tuned: bool) -> Vec<Message> {
    let mut messages = vec![Role::System.says(if tuned { TUNED } else { GUIDE })];
    for example in examples.iter().rev() {
        messages.push(Role::User.says(example.prompt.trim()));
        messages.push(Role::Assistant.says(example.code.trim_end()));
    }
    messages.push(Role::User.says(prompt.trim()));
    messages
}

/// The turns that follow a failed attempt. The prompt comes last, where a small model looks.
pub fn retry(prompt: &str, code: &str, errors: &[Report]) -> [Message; 2] {
    let line = |error: &Report| {
        let place = error.span.map(|at| format!("line {}: ", at.line));
        format!(
            "{}{}. {}\n",
            place.unwrap_or_default(),
            error.message,
            error.llm_hint
        )
    };
    let errors: String = errors.iter().take(MAX_QUOTED_ERRORS).map(line).collect();
    [
        Role::Assistant.says(code.trim_end()),
        Role::User.says(format!("Errors:\n{errors}\n{}", prompt.trim())),
    ]
}

/// The first fenced block that defines a rule, or else the reply without the prose around its code.
pub fn code_in(reply: &str) -> String {
    let mut fenced = reply.split("```").skip(1).step_by(2);
    let block = fenced.find(|block| block.contains("rule_") && block.contains('='));
    let code = match block.map(|block| (block, block.split_once('\n'))) {
        Some((_, Some((language, code)))) if !language.contains("rule_") => code,
        Some((block, _)) => block,
        None => without_prose(reply),
    };
    format!("{}\n", code.trim())
}

/// No line of code starts in upper case, has no `=`, and ends as a sentence does.
fn without_prose(reply: &str) -> &str {
    let is_code = |line: &str| {
        let is_sentence = line.starts_with(char::is_uppercase)
            && !line.contains(" = ")
            && line.trim_end().ends_with(['.', ':', '!']);
        !is_sentence && !line.trim().is_empty()
    };
    let lines = || reply.split_inclusive('\n');
    let before: usize = lines()
        .take_while(|line| !is_code(line))
        .map(str::len)
        .sum();
    let after: usize = lines()
        .rev()
        .take_while(|line| !is_code(line))
        .map(str::len)
        .sum();
    let code = reply.get(before..reply.len() - after);
    code.filter(|code| code.contains("rule_")).unwrap_or(reply)
}
