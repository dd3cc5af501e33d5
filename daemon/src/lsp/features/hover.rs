//! A name's type, contract and doc.

use serde::Serialize;

use super::Context;
use crate::lsp::protocol::markup::Content;
use crate::lsp::protocol::message::{Answer, Message, answer, no_result};
use crate::lsp::protocol::positions::Range;

#[derive(Serialize)]
struct Hover {
    contents: Content,
    range: Range,
}

pub fn hover(context: &mut Context, message: &Message) -> Answer {
    let Some((file, found)) = context.symbol_at(message)? else {
        return no_result();
    };
    let description = file.snapshot.describe(&found);
    let mut contents = Content::new(file.capabilities.hover_markup);
    contents.code(&description.code());
    if let Some(here) = &description.type_here {
        contents.code(&format!("-- here\n{} : {here}", description.name));
    }
    if let Some(doc) = &description.doc {
        contents.prose(doc);
    }
    let range = file.lines().range(found.span);
    answer(&Hover { contents, range })
}
