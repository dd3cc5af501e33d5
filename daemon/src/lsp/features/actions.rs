//! Code actions: the checker's fixes, and guesses at what an unknown name should be.

use serde::Deserialize;
use serde_json::json;
use sno_ide::Document;
use sno_syntax::{Code, Diagnostic, Fix, Span};
use sno_toolchain::Fixes;

use super::edits::{TextEdit, with_line_ends_of, workspace_edit};
use super::{AboutDocument, Context, File, diagnostics};
use crate::lsp::inbox::GivesWay;
use crate::lsp::protocol::message::{Answer, Message, answer};
use crate::lsp::protocol::positions::Range;

const QUICK_FIX: &str = "quickfix";
/// Longer code is not quoted in a title.
const MAX_QUOTED_BYTES: usize = 40;
const MAX_TITLE_BYTES: usize = 120;
const MAX_GUESSES: usize = 50;

#[derive(Deserialize)]
struct Params {
    #[serde(default)]
    context: Wanted,
}

#[derive(Default, Deserialize)]
struct Wanted {
    only: Option<Vec<String>>,
}

struct Offer {
    title: String,
    fixes: Vec<Fix>,
    /// Whether it is what the writer plainly meant.
    is_sure: bool,
}

pub fn actions(context: &mut Context, message: &Message) -> Answer {
    let (about, params): (AboutDocument, Params) = (message.params()?, message.params()?);
    let mut actions = Vec::new();
    let wants_fixes = (params.context.only)
        .is_none_or(|kinds| kinds.iter().any(|it| it == QUICK_FIX || it.is_empty()));
    let inbox = context.inbox;
    let mut file = context.open(&about.text_document.uri)?;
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
    let document = file.document.clone();
    let lines = file.files.lines(&document);
    let entry = program.sources.entry().id;
    let offsets = about.offsets(&lines);
    let (first, last) = (lines.position(offsets.start), lines.position(offsets.end));
    let is_near = |range: Range| range.start.line <= last.line && first.line <= range.end.line;
    let mut guessed = Vec::new();
    for (found, shown) in diagnostics::own(&program, &lines) {
        let mut offers = Vec::new();
        if found.fixes.iter().any(|fix| fix.span.file != entry) {
            continue;
        }
        let is_chosen = is_near(shown.range);
        let edits_near = found.fixes.iter().any(|it| is_near(lines.range(it.span)));
        if !found.fixes.is_empty() && (is_chosen || edits_near) {
            offers.push(Offer {
                title: title(&document, found),
                fixes: found.fixes.clone(),
                is_sure: true,
            });
        }
        if let Some(span) = found.span.filter(|span| span.file == entry)
            && is_chosen
            && guessed.len() < MAX_GUESSES
        {
            inbox.give_way(GivesWay::ToEdits);
            offers.extend(guesses(&mut file, found, span));
            inbox.give_way(GivesWay::Never);
        }
        // A name that is only not imported yet must not be turned into a similar one unseen.
        let is_only = offers.len() == 1;
        for mut offer in offers {
            if !offer.is_sure {
                // Each use of a name has an error of its own, and one `import` mends them all.
                if guessed.contains(&offer.fixes) {
                    continue;
                }
                guessed.push(offer.fixes.clone());
            }
            offer
                .fixes
                .sort_by_key(|fix| (fix.span.start, fix.span.end));
            let edit = |fix: &Fix| TextEdit {
                range: lines.range(fix.span),
                new_text: with_line_ends_of(document.text(), &fix.replacement),
            };
            let edits = offer.fixes.iter().map(edit).collect();
            actions.push(json!({
                "title": offer.title,
                "kind": QUICK_FIX,
                "isPreferred": offer.is_sure && is_only,
                "diagnostics": [shown],
                "edit": workspace_edit(&file, vec![(&*document, edits)])?,
            }));
        }
    }
    answer(&actions)
}

/// What may have been meant by an unknown name, which only its writer can decide.
fn guesses(file: &mut File, found: &Diagnostic, span: Span) -> Vec<Offer> {
    let written = file.document.slice(span).to_owned();
    let is_name_char = |it: char| it.is_alphanumeric() || it == '_';
    if written.is_empty() || !written.chars().all(is_name_char) {
        return Vec::new();
    }
    let mut offers = Vec::new();
    let mut offer = |title: String, fix: Fix| {
        offers.push(Offer {
            title,
            fixes: vec![fix],
            is_sure: false,
        });
    };
    if found.is_error() && matches!(found.code, Code::UnboundVariable | Code::UnboundType) {
        for import in file.snapshot.imports_for(file.id, &written) {
            offer(format!("Add `import \"{}\"`", import.path), import.fix);
        }
    }
    if found.fixes.is_empty()
        && let Some(replacement) = found.did_you_mean.clone()
    {
        let title = format!("Replace `{written}` with `{replacement}`");
        offer(title, Fix { span, replacement });
    }
    offers
}

fn title(document: &Document, found: &Diagnostic) -> String {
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
