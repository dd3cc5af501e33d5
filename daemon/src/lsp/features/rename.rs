//! Renaming. The editor makes the edits, and a refusal is an error that says what to do instead.

use serde::Deserialize;
use serde_json::json;
use sno_ide::{FileEdits, Found, References, Refusal};
use sno_syntax::Error;

use super::edits::{TextEdit, workspace_edit};
use super::references::Declared;
use super::{Context, File, warn};
use crate::lsp::protocol::message::{Answer, ErrorCode, Message, RpcError, answer, no_result};

pub fn prepare(context: &mut Context, message: &Message) -> Answer {
    let Some((file, found)) = context.symbol_at(message)? else {
        return no_result();
    };
    require_renamable(&file, &found)?;
    let (range, name) = (
        file.lines().range(found.span),
        file.document.slice(found.span),
    );
    answer(&json!({"range": range, "placeholder": name}))
}

fn require_renamable(file: &File, found: &Found) -> Result<(), RpcError> {
    file.snapshot.can_rename(found).map_err(refused)?;
    if file.located.is_read_only {
        let name = file.document.slice(found.span).to_owned();
        return Err(refused(Refusal::OfLibrary(name)));
    }
    Ok(())
}

fn refused(refusal: Refusal) -> RpcError {
    Error::from(refusal).into()
}

pub fn rename(context: &mut Context, message: &Message) -> Answer {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Params {
        new_name: String,
    }
    let Params { new_name } = message.params()?;
    let Some((file, found)) = context.symbol_at(message)? else {
        let text = "There is no name here. Put the cursor on the name to rename.";
        return Err(ErrorCode::RequestFailed.saying(text));
    };
    require_renamable(&file, &found)?;
    let rename = file.snapshot.rename(&found, &new_name).map_err(refused)?;
    let mut changes = Vec::new();
    for FileEdits {
        document, edits, ..
    } in &rename.files
    {
        // The editor's text of it may be one that was lost.
        file.files.require_text(&document.address)?;
        let lines = file.files.lines(document);
        let edits = edits.iter().map(|edit| TextEdit {
            range: lines.range(edit.span),
            new_text: edit.text.clone(),
        });
        changes.push((&**document, edits.collect()));
    }
    let edit = workspace_edit(&file, changes)?;
    if !rename.kind.is_local()
        && !rename.files.is_empty()
        && let Some(declared) = Declared::of(&file, &found)
    {
        let references = file.snapshot.references(&found);
        let scope = file.located.scope;
        require_no_uses_elsewhere(context, &declared, references)?;
        if !scope.is_walked && scope.root.parent().is_some() {
            let root = scope.root.display();
            let text = format!(
                "The files of {root} were searched, but not those of its folders. To search them too, open the project's folder."
            );
            warn(context.host, &text);
        }
    }
    if let Some(note) = &rename.note {
        warn(context.host, note);
    }
    answer(&edit)
}

/// A rename is checked within one project, and would break a user in another.
fn require_no_uses_elsewhere(
    context: &mut Context,
    declared: &Declared,
    mut references: References,
) -> Result<(), RpcError> {
    let renamed = references.all.len();
    declared.add_uses_elsewhere(context, &mut references);
    match references.all.get(renamed) {
        Some(other) => Err(refused(Refusal::Outside(other.place.clone()))),
        None => Ok(()),
    }
}
