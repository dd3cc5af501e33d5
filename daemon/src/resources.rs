//! The resources and the prompt that are built into the program.

use sno_author::grammar;
use sno_repair::catalogue;
use sno_std::reference::{TOPICS, Topic};
use sno_syntax::Code;
use sno_transports::service::{Prompt, Resource, ResourceText};

pub const QUICK_REFERENCE: &str = include_str!("../../docs/quick-reference.md");
const LANGUAGE_REFERENCE: &str = include_str!("../../docs/language.md");

/// Names and texts. Each text opens with a comment that describes it.
const EXAMPLES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

pub const INSTRUCTIONS: &str = "Checks and runs Synoema programs. Synoema is not Haskell: before writing any, call get_context \
    or read synoema://spec/llm_ref. Each error has an llm_hint, and often fixes, which feedback_loop applies for you. \
    In a project, inspect_symbol finds a name's definition and uses, and rename_symbol renames it.";

const CODEGEN_PROMPT: &str = "You write Synoema, a small functional language. It resembles Haskell and ML but differs from both, \
    so use only what the reference below shows.\n\n\
    Write a whole program with a `main`. Try it with `run`, or with `feedback_loop`, which first applies the compiler's own fixes. \
    When a call fails, follow each error's `llm_hint` and mend all of them, those under `more` and `more_brief` too, before you call again. \
    Never weaken a contract or a test to make it pass.\n\n";

pub fn prompts() -> Vec<Prompt> {
    vec![Prompt {
        name: "synoema_codegen",
        description: "The system prompt for writing Synoema",
        text: [CODEGEN_PROMPT, QUICK_REFERENCE].concat(),
    }]
}

pub fn list() -> Vec<Resource> {
    let resource = |path: &str, description: &str| {
        Resource::markdown(format!("synoema://{path}"), path, description)
    };
    let source = |path: &str, description: &str| Resource {
        mime_type: "text/plain",
        ..resource(path, description)
    };
    let mut resources = vec![
        resource(
            "spec/llm_ref",
            "The quick reference: read this before writing Synoema",
        ),
        resource(
            "spec/language_reference",
            "The whole language, with examples",
        ),
        resource("examples", "The example programs, by name"),
        resource("stdlib", "The library's modules, by name"),
        source("examples/{name}", "One example program"),
        resource(
            "stdlib/{module}",
            "The functions and types of one library module",
        ),
        source("grammar/{name}", "A GBNF grammar: `rules` or `full`"),
        resource(
            "errors/{code}",
            "An error's cause, a program that has it, and that program mended",
        ),
    ];
    resources.extend(
        EXAMPLES
            .iter()
            .map(|(name, text)| source(&format!("examples/{name}"), opening_comment(text))),
    );
    let grammars = grammar::ALL.iter();
    resources.extend(grammars.map(|(name, about, _)| source(&format!("grammar/{name}"), about)));
    resources
}

pub fn read(uri: &str) -> Option<ResourceText> {
    let path = uri.strip_prefix("synoema://")?;
    let markdown = match path.split_once('/').unwrap_or((path, "")) {
        ("spec", "llm_ref") => QUICK_REFERENCE.to_owned(),
        ("spec", "language_reference") => LANGUAGE_REFERENCE.to_owned(),
        ("examples", "") => index(
            "examples",
            EXAMPLES
                .iter()
                .map(|(name, text)| (*name, opening_comment(text))),
        ),
        ("examples", name) => return example(name).map(ResourceText::plain),
        ("grammar", name) => return grammar::named(name).map(ResourceText::plain),
        ("stdlib", "") => index("stdlib", library_modules()),
        ("stdlib", module) => library_module(module)?,
        ("errors", name) => match catalogue::find(name) {
            Some(code) => catalogue::markdown(code, 1),
            None => no_entry(name),
        },
        _ => return None,
    };
    Some(ResourceText::markdown(markdown))
}

fn example(name: &str) -> Option<&'static str> {
    let name = name.strip_suffix(".sno").unwrap_or(name);
    EXAMPLES
        .iter()
        .find(|(known, _)| *known == name)
        .map(|(_, text)| *text)
}

fn opening_comment(source: &str) -> &str {
    source
        .lines()
        .next()
        .unwrap_or_default()
        .trim_start_matches(['-', ' '])
}

fn index<'a>(family: &str, entries: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    entries
        .map(|(name, summary)| {
            format!(
                "- `synoema://{family}/{}`: {summary}\n",
                name.to_lowercase()
            )
        })
        .collect()
}

fn library_modules() -> impl Iterator<Item = (&'static str, &'static str)> {
    TOPICS.iter().map(|topic| (topic.title, topic.introduction))
}

/// `Lists`, `lists` and `list` are one module.
fn library_module(name: &str) -> Option<String> {
    let stem = |name: &str| name.to_lowercase().trim_end_matches('s').to_owned();
    let topic = TOPICS.iter().find(|topic| stem(topic.title) == stem(name));
    topic.map(Topic::markdown)
}

fn no_entry(code: &str) -> String {
    let known: Vec<&str> = Code::ALL.iter().map(|code| code.as_str()).collect();
    format!(
        "The error code {:?} has no entry. These have one: {}.",
        &code[..code.floor_char_boundary(60)],
        known.join(", ")
    )
}
