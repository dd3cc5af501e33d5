//! The text of `docs/tools.md`.

use serde_json::Value;

use crate::tool::arguments::{describe, is_required};
use crate::tool::{Group, Tool};
use crate::{resources, tools};

/// The reference page, built from the declarations.
pub fn reference_page() -> String {
    let mut page = include_str!("reference_intro.md").to_owned();
    page.extend(tools::groups().iter().map(group_section));
    page += "\n## Resources and prompts\n\n| Resource | Holds |\n|---|---|\n";
    let is_one_example = |uri: &str| uri.starts_with("synoema://examples/") && !uri.contains('{');
    for resource in resources::list()
        .iter()
        .filter(|resource| !is_one_example(&resource.uri))
    {
        page += &format!("| `{}` | {} |\n", resource.uri, resource.description);
    }
    page += "\nA group may add its own, which `resources/list` and `resources/templates/list` show.\n\n| Prompt | Holds |\n|---|---|\n";
    page.extend(
        resources::prompts()
            .iter()
            .map(|prompt| format!("| `{}` | {} |\n", prompt.name, prompt.description)),
    );
    page
}

fn group_section(group: &Group) -> String {
    let condition = group
        .condition
        .map(|condition| format!("\nListed when {condition}.\n"));
    let tools: String = group.tools.iter().map(tool_section).collect();
    format!(
        "\n## {}\n{}{tools}",
        group.name,
        condition.unwrap_or_default()
    )
}

fn tool_section(tool: &Tool) -> String {
    let info = &tool.info;
    let mut text = format!("\n### `{}`\n\n{}\n", info.name, info.description);
    let row = |(name, schema): (&String, &Value)| {
        let optional = if is_required(&info.input_schema, name) {
            ""
        } else {
            "?"
        };
        let meaning = schema["description"]
            .as_str()
            .unwrap_or_default()
            .replace('|', "\\|");
        format!(
            "| `{name}{optional}` | {} | {meaning} |\n",
            describe(schema)
        )
    };
    let rows: String = properties(&info.input_schema).map(row).collect();
    if !rows.is_empty() {
        text += &format!("\n| Argument | Type | Meaning |\n|---|---|---|\n{rows}");
    }
    let fields: Vec<String> = properties(&info.output_schema)
        .map(|(name, _)| format!("`{name}`"))
        .collect();
    if !fields.is_empty() {
        text += &format!("\nResult: {}.\n", fields.join(", "));
    }
    text
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}
