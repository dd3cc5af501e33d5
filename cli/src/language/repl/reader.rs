//! Reads whole inputs, of one line or several, with editing and history on a terminal.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Editor};
use sno_config::Home;
use sno_syntax::ast::{BinaryOp, Decl};
use sno_syntax::token::{Kind, Token};
use sno_syntax::{FileId, RAW_QUOTES, lex, parse, parse_snippet};

use super::assistant::Assistant;

const HISTORY_FILE: &str = "repl-history";
const HISTORY_LENGTH: usize = 1000;

pub(super) struct Reader {
    /// Absent when the input is not a terminal.
    editor: Option<Editor<Assistant, DefaultHistory>>,
    history: Option<PathBuf>,
    /// A line that turned out to start the next input.
    held: Option<String>,
}

enum Line {
    Text(String),
    Interrupted,
    End,
}

impl Reader {
    pub fn new(home: &Home) -> rustyline::Result<Reader> {
        let mut reader = Reader {
            editor: None,
            history: None,
            held: None,
        };
        if io::stdin().is_terminal() {
            let config = rustyline::Config::builder().max_history_size(HISTORY_LENGTH)?;
            let config = config.completion_type(CompletionType::List);
            let mut editor = Editor::with_config(config.build())?;
            reader.history = home.create_dir("").ok().map(|_| home.join(HISTORY_FILE));
            if let Some(path) = &reader.history {
                // There is no file before the first session.
                editor.load_history(path).ok();
            }
            reader.editor = Some(editor);
        }
        Ok(reader)
    }

    pub fn is_interactive(&self) -> bool {
        self.editor.is_some()
    }

    pub fn next_input(&mut self, assistant: Assistant) -> Option<String> {
        if let Some(editor) = &mut self.editor {
            editor.set_helper(Some(assistant));
        }
        loop {
            let input = match self.line(None) {
                Line::End => return None,
                Line::Interrupted => None,
                Line::Text(first) if first.trim() == ":{" => self.enclosed(),
                Line::Text(first) if first.starts_with(':') || !is_unfinished(&first) => {
                    Some(first)
                }
                Line::Text(first) => self.continued(first),
            };
            if let Some(input) = input.filter(|input| !input.trim().is_empty()) {
                self.remember(&input);
                return Some(input);
            }
        }
    }

    fn enclosed(&mut self) -> Option<String> {
        let mut lines = Vec::new();
        loop {
            match self.line(Some(&lines.join("\n"))) {
                Line::Text(line) if line.trim() != ":}" => lines.push(line),
                Line::Interrupted => return None,
                _ => return Some(lines.join("\n")),
            }
        }
    }

    /// Takes lines while the input is unfinished or they are indented, up to an empty one.
    fn continued(&mut self, mut input: String) -> Option<String> {
        loop {
            let line = match self.line(Some(&input)) {
                Line::Text(line) if has_open_string(&input) => {
                    input = format!("{input}\n{line}");
                    if !is_unfinished(&input) && !is_in_block(&input) {
                        return Some(input);
                    }
                    continue;
                }
                Line::Text(line) if !line.trim().is_empty() => line,
                Line::Interrupted => return None,
                _ => return Some(input),
            };
            let is_indented = line.starts_with([' ', '\t']);
            let is_command = line.starts_with(':') && !line.starts_with(": ");
            if is_command || !(is_indented || takes_unindented(&input, &line)) {
                self.held = Some(line);
                return Some(input);
            }
            input = format!("{input}\n{line}");
            if !is_indented && !is_unfinished(&input) {
                return Some(input);
            }
        }
    }

    /// `earlier` has the lines that this one continues.
    fn line(&mut self, earlier: Option<&str>) -> Line {
        if let Some(line) = self.held.take() {
            return Line::Text(line);
        }
        let Some(editor) = &mut self.editor else {
            let mut bytes = Vec::new();
            return match io::BufRead::read_until(&mut io::stdin().lock(), b'\n', &mut bytes) {
                Ok(1..) => Line::Text(String::from_utf8_lossy(&bytes).trim_end().to_owned()),
                _ => Line::End,
            };
        };
        if let Some(assistant) = editor.helper_mut() {
            assistant.unfinished = earlier.map_or(String::new(), |lines| format!("{lines}\n"));
        }
        let prompt = if earlier.is_some() { "...> " } else { "sno> " };
        match editor.readline(prompt) {
            Ok(line) => Line::Text(line),
            Err(ReadlineError::Interrupted) => Line::Interrupted,
            Err(_) => Line::End,
        }
    }

    /// History is a convenience, so a failure to save it does not end the session.
    fn remember(&mut self, input: &str) {
        if let Some(editor) = &mut self.editor {
            editor.add_history_entry(input).ok();
            if let Some(path) = &self.history {
                editor.append_history(path).ok();
            }
        }
    }
}

/// Whether a line at the margin can belong to `input`: an equation after its signature, a further
/// branch or variant, or the rest of something in brackets.
fn takes_unindented(input: &str, line: &str) -> bool {
    awaits_equations(input) || line.starts_with([':', '|']) || has_open_bracket(input)
}

fn is_unfinished(input: &str) -> bool {
    let awaits_arms = input.contains("case ") && input.ends_with(" of");
    let opens_block = |word| input.starts_with(word) && !input.contains('\n');
    if ["mod ", "trait ", "impl "].into_iter().any(opens_block)
        || awaits_arms
        || has_open_string(input)
        || awaits_equations(input)
    {
        return true;
    }
    if parse(FileId(0), input).diagnostics.is_empty() {
        return false;
    }
    let kinds: Vec<Kind> = lex(input).tokens.iter().map(|token| token.kind).collect();
    let count = |wanted: Kind| kinds.iter().filter(|kind| **kind == wanted).count();
    let lacks_else = count(Kind::Question) > count(Kind::Op(BinaryOp::Cons));
    let dangles = matches!(
        kinds[..],
        [.., Kind::Equals | Kind::Arrow | Kind::Op(_), Kind::End]
    );
    (dangles || lacks_else || has_open_bracket(input))
        && !parse_snippet(FileId(0), input).diagnostics.is_empty()
}

fn awaits_equations(input: &str) -> bool {
    let parsed = parse(FileId(0), input);
    let last = parsed.module.decls.last();
    let is_lone_signature = matches!(last, Some(Decl::Function(last)) if last.equations.is_empty());
    is_lone_signature && parsed.diagnostics.is_empty()
}

/// Whether the input ends inside `"""`.
fn has_open_string(input: &str) -> bool {
    let is_open = |token: &Token| {
        token.kind == Kind::Error && input[token.start as usize..].starts_with(RAW_QUOTES)
    };
    lex(input).tokens.iter().any(is_open)
}

/// Whether the last line of code is indented, so that more of its block may follow.
fn is_in_block(input: &str) -> bool {
    let tokens = lex(input).tokens;
    matches!(tokens[..], [.., last, _] if last.indent > 0)
}

fn has_open_bracket(input: &str) -> bool {
    lex(input).tokens.iter().any(|token| {
        let opens = matches!(
            token.kind,
            Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace
        );
        opens && token.partner.is_none()
    })
}
