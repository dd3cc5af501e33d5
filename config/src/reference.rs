//! The text of `docs/settings.md`.

use crate::declare::Field;
use crate::{Home, Settings};

/// The reference page, built from the declarations.
pub fn reference_page() -> String {
    let mut page = include_str!("reference_intro.md").to_owned();
    for (heading, fields) in Settings::defaults(Home::at("")).sections() {
        page += &format!("\n## {heading}\n\n");
        page += "| Key | Variable | Default | Meaning |\n|---|---|---|---|\n";
        page.extend(fields.iter().map(row));
    }
    page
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
    let expected = field.value.expected();
    let has_choices = expected.contains(" or `") && !expected.contains("`true`");
    let choices = if has_choices {
        format!(" Takes {expected}.")
    } else {
        String::new()
    };
    format!(
        "| {} | {} | {} | {}{choices} |\n",
        code(field.key),
        variables.join(", "),
        code(&field.value.show()),
        field.doc.trim(),
    )
}
