//! The reference page and the example files, built from the declarations.

use std::collections::BTreeMap;

use crate::declare::Field;
use crate::{Home, Settings};

const COMMENT_WIDTH: usize = 100;

/// The text of `docs/settings.md`.
pub fn reference_page() -> String {
    let mut page = include_str!("reference_intro.md").to_owned();
    for (heading, fields) in Settings::defaults(Home::at("")).sections() {
        page += &format!("\n## {heading}\n\n");
        page += "| Key | Variable | Default | Meaning |\n|---|---|---|---|\n";
        page.extend(fields.iter().map(row));
    }
    page
}

/// The text of `config/config.example.toml`.
pub fn example_config() -> String {
    let mut tables = BTreeMap::<&str, String>::new();
    for field in Settings::defaults(Home::at("")).all_fields() {
        if let Some((table, name)) = field.key.rsplit_once('.') {
            let entry = format!("\n{}#{name} = {}\n", comment(&field), field.value.to_toml());
            *tables.entry(table).or_default() += &entry;
        }
    }
    let mut text = "# Copy this file to ~/.sno/config.toml, and uncomment what you change. Each key shows its default,\n\
        # and \"\" means unset. A running daemon does not see an edit: run `snod stop`.\n\
        # Generated from config/src, as is docs/settings.md.\n"
        .to_owned();
    text.extend(
        tables
            .iter()
            .map(|(table, entries)| format!("\n[{table}]\n{entries}")),
    );
    text + "\n# The same keys, for one tool.\n#[rag.auto_inject.per_tool.run]\n#top_k = 3\n"
}

/// The text of `config/.env.example`.
pub fn example_environment() -> String {
    let mut text = "# Variables for snod and synoema-mcp, each with its default. Uncomment what you change, and give the\n\
        # file to systemd (EnvironmentFile=), to Compose (--env-file) or to a shell (set -a; . FILE).\n\
        # Generated from config/src, as is docs/settings.md.\n\n\
        # The folder for all state. Unset, it is ~/.sno.\n#SNO_HOME=\n\n\
        # The project root. The same as `--root`.\n#SNO_PROJECT_ROOT=\n"
        .to_owned();
    for field in Settings::defaults(Home::at("")).all_fields() {
        if let Some(name) = field.variables.first().filter(|name| **name != "PATH") {
            let value = field.value.show().replace(", ", ",");
            text += &format!("\n{}#{name}={value}\n", comment(&field));
        }
    }
    text
}

fn meaning(field: &Field) -> String {
    let (doc, expected) = (field.doc.trim(), field.value.expected());
    let has_choices = expected.contains(" or `") && !expected.contains("`true`");
    if has_choices {
        format!("{doc} Takes {expected}.")
    } else {
        doc.to_owned()
    }
}

fn comment(field: &Field) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in meaning(field).split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < COMMENT_WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("# {word}")),
        }
    }
    lines.join("\n") + "\n"
}

fn row(field: &Field) -> String {
    let code = |text: &str| {
        if text.is_empty() {
            String::new()
        } else {
            format!("`{text}`")
        }
    };
    let variables: Vec<String> = field.variables.iter().map(|name| code(name)).collect();
    format!(
        "| {} | {} | {} | {} |\n",
        code(field.key),
        variables.join(", "),
        code(&field.value.show()),
        meaning(field),
    )
}
