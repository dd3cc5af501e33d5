//! Inferred types, shown after the names that have no written one.

use serde::Serialize;

use super::{AboutDocument, Context};
use crate::lsp::protocol::message::{Answer, Message, answer};
use crate::lsp::protocol::positions::Position;

const TYPE: u8 = 1;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Hint {
    position: Position,
    label: String,
    kind: u8,
    padding_left: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    tooltip: Option<String>,
}

pub fn inlays(context: &mut Context, message: &Message) -> Answer {
    let about: AboutDocument = message.params()?;
    let file = context.open(&about.text_document.uri)?;
    let lines = file.lines();
    let found = file.snapshot.inlay_types(file.id, about.offsets(&lines));
    let hints = found.into_iter().map(|it| Hint {
        position: lines.position(it.span.end),
        label: format!(": {}", it.ty),
        kind: TYPE,
        padding_left: true,
        tooltip: it.full,
    });
    answer(&Vec::from_iter(hints))
}
