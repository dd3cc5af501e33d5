//! The `session` and `report` tools, the resources and the prompt, and the generated pages.

mod isolation;
mod listing;
mod reference;
mod reports;
mod resources;
mod session;

const MISSPELT: &str = "main = lenght [1]";

#[track_caller]
fn assert_within(budget: usize, text: &str) {
    let tokens = tiktoken_rs::cl100k_base_singleton()
        .encode_ordinary(text)
        .len();
    println!("{tokens} tokens of {budget}");
    assert!(
        tokens <= budget,
        "{tokens} tokens, and {budget} are allowed:\n{text}"
    );
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in: {text}");
}
