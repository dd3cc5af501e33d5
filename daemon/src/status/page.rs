//! The status page: one document, with no script and no outside assets.

use std::path::Path;

use super::Status;
use super::tables::{self, Column, Table};

pub fn render(mut status: Status) -> String {
    // Its readers are network clients, who have no need to know where projects are kept.
    for project in &mut status.projects {
        project.root = Path::new(&project.root)
            .file_name()
            .unwrap_or("/".as_ref())
            .display()
            .to_string();
    }
    let status = serde_json::json!(status);
    let summary = tables::summary(&status)
        .into_iter()
        .map(|line| format!("<p>{}</p>\n", escape(&line)));
    let content: String = summary
        .chain(tables::tables(&status).iter().map(section))
        .collect();
    include_str!("page.html").replace("<!-- content -->", &content)
}

fn section(table: &Table) -> String {
    let cell = |tag: &str, column: &Column, text: &str| {
        let class = if column.is_number {
            " class=\"number\""
        } else {
            ""
        };
        format!("<{tag}{class}>{}</{tag}>", escape(text))
    };
    let headings: String = table
        .columns
        .iter()
        .map(|column| cell("th", column, column.heading))
        .collect();
    let row = |cells: &Vec<String>| {
        let cells: String = table
            .columns
            .iter()
            .zip(cells)
            .map(|(column, text)| cell("td", column, text))
            .collect();
        format!("<tr>{cells}</tr>\n")
    };
    let body = match table.rows.as_slice() {
        [] => "<p>None.</p>".to_owned(),
        rows => format!(
            "<table>\n<tr>{headings}</tr>\n{}</table>",
            rows.iter().map(row).collect::<String>()
        ),
    };
    format!("<section>\n<h2>{}</h2>\n{body}\n</section>\n", table.title)
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
