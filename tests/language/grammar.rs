//! Holds the editors' TextMate grammar against the lexer. This side says what each token of each
//! program is, and `editors/vscode/test/grammar.cjs` compares that with the scopes that it gets.

use std::process::Command;

use libtest_mimic::Failed;
use serde_json::{Value, json};
use sno_syntax::token::{Kind, Token};
use sno_syntax::{FileId, Span};
use sno_tests::commands::Ended;
use walkdir::WalkDir;

use crate::{all_cases, in_repository, markdown, read};

/// The lexer takes these for names, and leaves them to the parser.
const CONTEXTUAL_WORDS: [&str; 8] = [
    "as", "async", "await", "ensure", "ensures", "export", "fn", "requires",
];

pub fn agrees_with_the_lexer() -> Result<(), Failed> {
    let mut texts = Vec::new();
    for (suite, title, case) in all_cases() {
        texts.push(describe(&format!("{suite}::{title}"), &case.source));
        for (name, text) in &case.files {
            if name.ends_with(".sno") {
                texts.push(describe(&format!("{suite}::{title}/{name}"), text));
            }
        }
    }
    for folder in ["lang/std", "lang/packages", "iot/examples"] {
        for entry in WalkDir::new(in_repository(folder)) {
            let path = entry?.into_path();
            if path.extension().is_some_and(|found| found == "sno") {
                texts.push(describe(&path.to_string_lossy(), &read(&path)));
            }
        }
    }
    let corners = in_repository("editors/vscode/test/corners.md");
    for (title, case) in markdown::cases(&corners, &read(&corners)) {
        let text = describe(&title, &case.source);
        assert!(text["tokens"].is_array(), "{title} does not parse");
        texts.push(text);
    }

    let mut node = Command::new("node");
    node.arg(in_repository("editors/vscode/test/grammar.cjs"));
    node.env("NODE_PATH", sno_tests::extension_packages());
    print!(
        "{}",
        Ended::of(&mut node, &json!(texts).to_string()).printed()
    );
    Ok(())
}

/// A text, and if it parses, its tokens and comments as `[kind, start, end]` in bytes.
fn describe(name: &str, text: &str) -> Value {
    let parsed = sno_syntax::parse(FileId::default(), text);
    if !parsed.diagnostics.is_empty() {
        return json!({"name": name, "text": text});
    }
    let lexed = sno_syntax::lex(text);
    let mut tree = None;
    let mut tokens = Vec::new();
    for token in lexed.tokens {
        let word = &text[token.start as usize..token.end as usize];
        let mut kind = kind_name(token.kind);
        if CONTEXTUAL_WORDS.contains(&word) {
            let tree = tree.get_or_insert_with(|| format!("{:?}", parsed.module));
            if !is_name_in(tree, token) {
                kind = "Keyword".to_owned();
            }
        }
        tokens.push(json!([kind, token.start, token.end]));
    }
    for comment in lexed.comments {
        let kind = format!("{:?}Comment", comment.kind);
        tokens.push(json!([kind, comment.start, comment.end]));
    }
    json!({"name": name, "text": text, "tokens": tokens})
}

fn kind_name(kind: Kind) -> String {
    match kind {
        Kind::Op(_) => "Operator".to_owned(),
        _ if kind.is_reserved() || matches!(kind, Kind::Case | Kind::Of) => "Keyword".to_owned(),
        _ => format!("{kind:?}"),
    }
}

/// A name is a node of its own in the printed tree, or starts the head of an equation.
fn is_name_in(tree: &str, token: Token) -> bool {
    let file = FileId::default();
    let node = format!("{:?}", Span::new(file, token.start, token.end));
    let head = format!("head: Span {{ file: {file:?}, start: {},", token.start);
    tree.contains(&node) || tree.contains(&head)
}
