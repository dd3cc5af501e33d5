//! The report on a written rule, as Markdown that also reads well in a terminal.

use crate::{Attempt, Authored, Decisions, Task};

impl Task<'_> {
    /// The prompt on one line, with nothing that could drive a terminal.
    pub fn quoted(&self) -> String {
        sno_llm::printable(&Vec::from_iter(self.prompt.split_whitespace()).join(" "))
    }
}

impl Authored {
    /// There is none for a failure.
    pub fn report(&self, task: &Task) -> Option<String> {
        let rule = self.rule.as_ref()?;
        let (board, last) = (task.board, self.last());
        let mut parts = vec![format!("# {}", rule.name), verbatim(&task.quoted())];
        parts.push(format!("Written by {}.", last.author));
        parts.push(verbatim(&rule.code));
        let size = format!(
            "Compiled for {} (tier {}): {} bytes",
            board.name,
            board.tier as u8,
            rule.wasm.len()
        );
        parts.push(bullets(rule.verdicts.iter().cloned().chain([size])));
        if !rule.warnings.is_empty() {
            parts.extend([
                "## Warnings".to_owned(),
                bullets(rule.warnings.iter().cloned()),
            ]);
        }
        for table in &rule.decisions {
            parts.push(format!("## Decisions of {}", table.rule));
            parts.push(table.markdown());
        }
        parts.push("A proof is of the rule's own contracts. Only these decisions show whether it is what you meant.".to_owned());
        if self.attempts.len() > 1 || !last.fixed.is_empty() || last.ignored_grammar {
            parts.extend(["## Attempts".to_owned(), verbatim(&self.history())]);
        }
        Some(parts.join("\n\n") + "\n")
    }

    /// What became of each attempt.
    pub fn history(&self) -> String {
        let numbered = (1..).zip(&self.attempts);
        numbered
            .map(|(number, attempt)| format!("{number}. {}\n", attempt.summary()))
            .collect()
    }
}

impl Attempt {
    fn summary(&self) -> String {
        let end = self
            .errors
            .first()
            .map_or("accepted", |error| &error.message);
        let mut lines = vec![format!("{}: {end}", self.author)];
        lines.extend(
            self.fixed
                .iter()
                .map(|error| format!("The compiler mended: {error}")),
        );
        if self.ignored_grammar {
            lines.push("The server did not keep to the grammar.".to_owned());
        }
        sno_llm::printable(&lines.join("\n   "))
    }
}

impl Decisions {
    fn markdown(&self) -> String {
        let line = |first: &str, middle: &[String], last: &str| {
            [&[first.to_owned()], middle, &[last.to_owned()]].concat()
        };
        let mut lines = vec![line("threshold", &self.inputs, "result")];
        let mut above = "";
        for row in &self.rows {
            let label = if row.threshold == above {
                ""
            } else {
                &row.threshold
            };
            lines.push(line(label, &row.inputs, &row.result));
            above = &row.threshold;
        }
        let width = |at: usize| lines.iter().map(|cells| cells[at].chars().count()).max();
        let widths: Vec<usize> = (0..lines[0].len()).filter_map(width).collect();
        lines.insert(1, widths.iter().map(|width| "-".repeat(*width)).collect());
        let show = |cells: &Vec<String>| {
            let cells = cells
                .iter()
                .zip(&widths)
                .map(|(cell, &width)| format!("| {cell:width$} "));
            String::from_iter(cells) + "|"
        };
        Vec::from_iter(lines.iter().map(show)).join("\n")
    }
}

/// An indented block, out of which no text can break.
fn verbatim(text: &str) -> String {
    let lines = text
        .lines()
        .map(|line| format!("    {line}").trim_end().to_owned());
    Vec::from_iter(lines).join("\n")
}

fn bullets(lines: impl Iterator<Item = String>) -> String {
    Vec::from_iter(lines.map(|line| format!("- {line}"))).join("\n")
}
