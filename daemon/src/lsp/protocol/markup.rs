//! Code and prose for an editor to show. What a user wrote stays text, and never becomes a link,
//! an image or HTML.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Markup {
    #[default]
    PlainText,
    Markdown,
}

/// The protocol's `MarkupContent`.
#[derive(Serialize)]
pub struct Content {
    kind: Markup,
    value: String,
}

impl Content {
    pub fn new(kind: Markup) -> Content {
        let value = String::new();
        Content { kind, value }
    }

    pub fn code(&mut self, code: &str) {
        if self.kind == Markup::PlainText {
            return self.add_block(code);
        }
        let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(3.max(longest_run + 1));
        self.add_block(&format!("{fence}synoema\n{code}\n{fence}"));
    }

    pub fn prose(&mut self, text: &str) {
        if self.kind == Markup::PlainText {
            return self.add_block(text);
        }
        let lines: Vec<String> = text.lines().map(|line| escaped(line.trim())).collect();
        // Two spaces keep a line break.
        self.add_block(&lines.join("  \n"));
    }

    fn add_block(&mut self, block: &str) {
        if !self.value.is_empty() {
            self.value.push_str("\n\n");
        }
        self.value.push_str(block);
    }
}

/// One line, in which only `code` keeps its meaning.
fn escaped(line: &str) -> String {
    let mut out = String::with_capacity(line.len());
    let mut at = 0;
    while let Some(character) = line[at..].chars().next() {
        let (before, rest) = line.split_at(at);
        if let Some(span) = code_span(rest).filter(|_| !before.ends_with('`')) {
            out.push_str(span);
            at += span.len();
            continue;
        }
        let is_special = match character {
            '\\' | '`' | '*' | '[' | ']' | '<' | '&' | '~' | '|' | '$' => true,
            '_' => {
                !before.ends_with(char::is_alphanumeric)
                    || !rest[1..].starts_with(char::is_alphanumeric)
            }
            '#' | '>' | '-' | '+' | '=' => at == 0,
            '.' | ')' => at > 0 && before.bytes().all(|byte| byte.is_ascii_digit()),
            _ => false,
        };
        if is_special {
            out.push('\\');
        }
        out.push(if character == '\r' { ' ' } else { character });
        at += character.len_utf8();
    }
    out
}

/// The text between two lone backticks at the start, with them.
fn code_span(text: &str) -> Option<&str> {
    let (code, after) = text.strip_prefix('`')?.split_once('`')?;
    let is_lone = !code.is_empty() && !after.starts_with('`') && !code.contains('\r');
    is_lone.then(|| &text[..code.len() + 2])
}
