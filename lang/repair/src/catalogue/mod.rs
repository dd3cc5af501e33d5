//! Explains each code: its cause, from the registry, and for the error of a program, one that has it
//! and that program mended.
//!
//! `sno explain`, the daemon's `errors` resource and `docs/errors.md` all show this text.

mod checking;
mod running;

use sno_syntax::{Code, Stage};

pub struct Example {
    /// The arguments of `sno` that show the error, before the file's name.
    pub command: &'static str,
    /// The name and text of a file that lies beside the program.
    pub beside: Option<(&'static str, &'static str)>,
    pub failing: &'static str,
    pub mended: &'static str,
    /// The names and types of the failing program that the hint must mention.
    pub hint_names: &'static [&'static str],
}

impl Example {
    const fn of(
        command: &'static str,
        failing: &'static str,
        mended: &'static str,
        hint_names: &'static [&'static str],
    ) -> Example {
        Example {
            command,
            beside: None,
            failing,
            mended,
            hint_names,
        }
    }
}

/// There is one for each code that [`Code::is_of_program`].
pub fn example(code: Code) -> Option<&'static Example> {
    let mut examples = checking::EXAMPLES.iter().chain(running::EXAMPLES);
    let (_, example) = examples.find(|(shown, _)| *shown == code)?;
    Some(example)
}

/// The code that a user means, who may write it in any case and with `-` for `_`.
pub fn find(name: &str) -> Option<Code> {
    name.trim().to_lowercase().replace('-', "_").parse().ok()
}

/// The code's entry as Markdown, under a heading of this level.
pub fn markdown(code: Code, level: usize) -> String {
    let mut text = format!("{} `{code}`\n\n{}\n", "#".repeat(level), code.cause());
    let Some(example) = example(code) else {
        return text;
    };
    let block = |title: &str, program: &str| format!("\n{title}:\n\n```\n{program}\n```\n");
    if let Some((name, program)) = example.beside {
        text += &block(&format!("`{name}`"), program);
    }
    let title = format!("`sno {} main.sno` reports it for", example.command);
    text + &block(&title, example.failing) + &block("Mended", example.mended)
}

/// The text of `docs/errors.md`.
pub fn page() -> String {
    let mut page = include_str!("opening.md").to_owned();
    for section in Code::ALL.chunk_by(|one, next| one.stage() == next.stage()) {
        page += &format!("\n## {}\n", title(section[0].stage()));
        if section[0].is_of_program() {
            for &code in section {
                page += &format!("\n{}", markdown(code, 3));
            }
        } else {
            page += "\n| Code | Means |\n|---|---|\n";
            for code in section {
                page += &format!("| `{code}` | {} |\n", code.cause());
            }
        }
    }
    page
}

fn title(stage: Stage) -> &'static str {
    match stage {
        Stage::Text => "Text",
        Stage::Types => "Names and types",
        Stage::Warning => "Warnings",
        Stage::Run => "Run time",
        Stage::Limit => "Limits",
        Stage::Outcome => "Results and tests",
        Stage::Call => "Calls and commands",
        Stage::Path => "Files and downloads",
        Stage::Package => "Packages",
        Stage::Search => "Search",
        Stage::Model => "Language models",
        Stage::Rule => "Rules",
        Stage::Schema => "Schemas",
        Stage::Installation => "Installation",
    }
}
