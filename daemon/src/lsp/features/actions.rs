//! The checker's fixes as code actions.

use serde::Deserialize;
use serde_json::json;
use sno_ide::Document;
use sno_syntax::Fix;
use sno_toolchain::Fixes;

use super::edits::{TextEdit, with_line_ends_of, workspace_edit};
use super::{AboutDocument, Context, diagnostics};
use crate::lsp::inbox::GivesWay;
use crate::lsp::protocol::message::{Answer, Message, answer};
use crate::lsp::protocol::positions::Range;

const QUICK_FIX: &str = "quickfix";
/// Longer code is not quoted in a title.
const MAX_QUOTED_BYTES: usize = 40;
const MAX_TITLE_BYTES: usize = 120;

#[derive(Deserialize)]
struct Params {
    #[serde(default)]
    context: Wanted,
}

#[derive(Default, Deserialize)]
struct Wanted {
    only: Option<Vec<String>>,
}

pub fn actions(context: &mut Context, message: &Message) -> Answer {
    let (about, params): (AboutDocument, Params) = (message.params()?, message.params()?);
    let mut actions = Vec::new();
    let wants_fixes = (params.context.only)
        .is_none_or(|kinds| kinds.iter().any(|it| it == QUICK_FIX || it.is_empty()));
    let inbox = context.inbox;
    let file = context.open(&about.text_document.uri)?;
    if !wants_fixes || file.located.is_read_only {
        return answer(&actions);
    }
    let mut program = file.snapshot.check(file.id, Fixes::NotSought);
    if program.as_ref().is_some_and(diagnostics::has_fixable) {
        // Editors ask at each move of the cursor, and the next keystroke must not wait for that.
        inbox.give_way(GivesWay::ToEdits);
        program = file.snapshot.check(file.id, Fixes::Sought);
        inbox.give_way(GivesWay::Never);
    }
    let Some(program) = program else {
        return answer(&actions);
    };
    let (lines, entry) = (file.lines(), program.sources.entry().id);
    let offsets = about.offsets(&lines);
    let (first, last) = (lines.position(offsets.start), lines.position(offsets.end));
    let is_near = |range: Range| range.start.line <= last.line && first.line <= range.end.line;
    for (found, shown) in diagnostics::own(&program, &lines) {
        if found.fixes.is_empty() || found.fixes.iter().any(|fix| fix.span.file != entry) {
            continue;
        }
        let mut fixes: Vec<&Fix> = found.fixes.iter().collect();
        fixes.sort_by_key(|fix| (fix.span.start, fix.span.end));
        let edit = |fix: &&Fix| TextEdit {
            range: lines.range(fix.span),
            new_text: with_line_ends_of(file.document.text(), &fix.replacement),
        };
        let edits: Vec<TextEdit> = fixes.iter().map(edit).collect();
        if is_near(shown.range) || edits.iter().any(|edit| is_near(edit.range)) {
            actions.push(json!({
                "title": title(&file.document, found),
                "kind": QUICK_FIX,
                "isPreferred": true,
                "diagnostics": [shown],
                "edit": workspace_edit(&file, vec![(&*file.document, edits)])?,
            }));
        }
    }
    answer(&actions)
}

fn title(document: &Document, found: &sno_syntax::Diagnostic) -> String {
    let is_short = |code: &str| code.len() <= MAX_QUOTED_BYTES && !code.contains(['\n', '\r']);
    if let [fix] = &found.fixes[..] {
        match (document.slice(fix.span).trim(), fix.replacement.trim()) {
            (old, new) if old == new || !is_short(old) || !is_short(new) => {}
            ("", new) => return format!("Insert `{new}`"),
            (old, "") => return format!("Remove `{old}`"),
            (old, new) => return format!("Replace `{old}` with `{new}`"),
        }
    }
    let message = found.message.lines().next().unwrap_or_default();
    format!(
        "Fix: {}",
        &message[..message.floor_char_boundary(MAX_TITLE_BYTES)]
    )
}
