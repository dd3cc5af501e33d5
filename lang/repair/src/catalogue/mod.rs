//! What each error code means, with a program that has it and that program mended.
//!
//! `sno explain`, the daemon's `errors` resource and `docs/errors.md` all show this text.

mod checking;
mod running;

use sno_syntax::{Code, Stage};

pub struct Entry {
    pub code: Code,
    pub cause: &'static str,
    pub example: Example,
}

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

const fn entry(code: Code, cause: &'static str, example: Example) -> Entry {
    Entry {
        code,
        cause,
        example,
    }
}

/// Every entry, in the order of [`Code::ALL`].
pub fn entries() -> impl Iterator<Item = &'static Entry> {
    checking::ENTRIES.iter().chain(running::ENTRIES)
}

/// Finds an entry by its code, which may be written in any case and with `-` for `_`.
pub fn find(code: &str) -> Option<&'static Entry> {
    let code = code.trim().to_lowercase().replace('-', "_");
    entries().find(|entry| entry.code.as_str() == code)
}

impl Entry {
    /// The entry as Markdown, under a heading of this level.
    pub fn markdown(&self, level: usize) -> String {
        let mut text = format!("{} `{}`\n\n{}\n", "#".repeat(level), self.code, self.cause);
        let example = &self.example;
        let block = |title: &str, code: &str| format!("\n{title}:\n\n```\n{code}\n```\n");
        if let Some((name, code)) = example.beside {
            text += &block(&format!("`{name}`"), code);
        }
        let title = format!("`sno {} main.sno` reports it for", example.command);
        text + &block(&title, example.failing) + &block("Mended", example.mended)
    }
}

/// The text of `docs/errors.md`.
pub fn page() -> String {
    let mut page = include_str!("opening.md").to_owned();
    let mut stage = None;
    for entry in entries() {
        if stage.replace(entry.code.stage()) != stage {
            page += match entry.code.stage() {
                Stage::Text => "\n## Text\n",
                Stage::Types => "\n## Names and types\n",
                Stage::Warning => "\n## Warnings\n",
                Stage::Run => "\n## Run time\n",
                Stage::Limit => "\n## Limits\n",
            };
        }
        page = page + "\n" + &entry.markdown(3);
    }
    page
}
