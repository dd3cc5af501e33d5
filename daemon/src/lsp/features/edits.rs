//! Changes to texts, in the form that the editor takes.

use serde::Serialize;
use serde_json::{Map, Value, json};
use sno_ide::Document;

use super::File;
use crate::lsp::protocol::message::RpcError;
use crate::lsp::protocol::positions::Range;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TextEdit {
    pub range: Range,
    pub new_text: String,
}

/// With versions, an editor refuses edits that were made for older text.
pub fn workspace_edit(
    file: &File,
    changes: Vec<(&Document, Vec<TextEdit>)>,
) -> Result<Value, RpcError> {
    let (mut versioned, mut plain) = (Vec::new(), Map::new());
    for (document, edits) in changes {
        let uri = file.files.uri_of(&document.address)?;
        if file.capabilities.takes_versioned_edits {
            let buffer = file.files.buffer_at(&document.address);
            let id = json!({"uri": uri, "version": buffer.and_then(|it| it.version)});
            versioned.push(json!({"textDocument": id, "edits": edits}));
        } else {
            plain.insert(uri, json!(edits));
        }
    }
    if file.capabilities.takes_versioned_edits {
        return Ok(Value::from_iter([("documentChanges", versioned)]));
    }
    Ok(Value::from_iter([("changes", plain)]))
}

/// New text, with the line ends that the first line of `document` has.
pub fn with_line_ends_of(document: &str, text: &str) -> String {
    let rest = document.trim_start_matches(|c| c != '\r' && c != '\n');
    let text = text.replace("\r\n", "\n");
    match rest.as_bytes() {
        [b'\r', b'\n', ..] => text.replace('\n', "\r\n"),
        [b'\r', ..] => text.replace('\n', "\r"),
        _ => text,
    }
}
