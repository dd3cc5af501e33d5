//! One function for each request. Each reads its parameters, asks a snapshot, and words the answer.

mod actions;
mod completion;
pub mod diagnostics;
mod edits;
mod formatting;
mod hover;
mod inlays;
pub mod lenses;
mod references;
mod rename;
mod symbols;
pub mod tokens;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use sno_ide::{DocId, Document, Found, Snapshot};
use sno_syntax::Span;

use super::files::{Files, Located};
use super::inbox::Inbox;
use super::projects::Projects;
use super::protocol::capabilities::Capabilities;
use super::protocol::message::{self, Answer, Message, RpcError};
use super::protocol::positions::{Lines, Position, Range};
use super::session::Host;

type Feature = fn(&mut Context, &Message) -> Answer;

pub fn named(method: &str) -> Option<Feature> {
    Some(match method {
        "textDocument/hover" => hover::hover,
        "textDocument/definition" => references::definition,
        "textDocument/references" => references::references,
        "textDocument/documentHighlight" => references::highlights,
        "textDocument/prepareRename" => rename::prepare,
        "textDocument/rename" => rename::rename,
        "textDocument/codeAction" => actions::actions,
        "textDocument/formatting" => formatting::format,
        "textDocument/completion" => completion::completions,
        "textDocument/signatureHelp" => completion::signature,
        "textDocument/documentSymbol" => symbols::of_document,
        "workspace/symbol" => symbols::of_workspace,
        "textDocument/inlayHint" => inlays::inlays,
        "textDocument/semanticTokens/full" | "textDocument/semanticTokens/range" => tokens::tokens,
        _ => return None,
    })
}

/// What a request may use of its session.
pub struct Context<'a> {
    pub host: &'a dyn Host,
    pub inbox: &'a Inbox,
    pub capabilities: &'a Capabilities,
    pub files: &'a Files,
    pub projects: &'a mut Projects,
}

/// The file that a request is about, in its project as that is now.
pub struct File<'a> {
    pub snapshot: &'a mut Snapshot,
    pub id: DocId,
    pub document: Arc<Document>,
    pub located: Located,
    pub files: &'a Files,
    pub capabilities: &'a Capabilities,
}

impl Context<'_> {
    pub fn open(&mut self, uri: &str) -> Result<File<'_>, RpcError> {
        let located = self.files.locate(uri)?;
        let snapshot = self.projects.snapshot(&located.scope, self.files);
        let id = snapshot.open(&located.address)?;
        Ok(File {
            document: snapshot.document(id).clone(),
            snapshot,
            id,
            located,
            files: self.files,
            capabilities: self.capabilities,
        })
    }

    /// The file and the offset that a request's `textDocument` and `position` name.
    fn open_at(&mut self, message: &Message) -> Result<(File<'_>, u32), RpcError> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Params {
            text_document: DocumentId,
            position: Position,
        }
        let params: Params = message.params()?;
        let file = self.open(&params.text_document.uri)?;
        let offset = file.lines().offset(params.position);
        Ok((file, offset))
    }

    /// The same, with the name that is there.
    fn symbol_at(&mut self, message: &Message) -> Result<Option<(File<'_>, Found)>, RpcError> {
        let (file, offset) = self.open_at(message)?;
        let found = file.snapshot.symbol_at(file.id, offset);
        Ok(found.map(|found| (file, found)))
    }
}

impl File<'_> {
    fn lines(&self) -> Lines<'_> {
        self.files.lines(&self.document)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AboutDocument {
    pub text_document: DocumentId,
    /// Only some requests have one.
    range: Option<Range>,
}

#[derive(Deserialize)]
pub struct DocumentId {
    pub uri: String,
}

impl AboutDocument {
    /// Without a range, those of the whole text.
    fn offsets(&self, lines: &Lines) -> std::ops::Range<u32> {
        self.range.map_or(0..u32::MAX, |range| lines.offsets(range))
    }
}

#[derive(Serialize)]
struct Location {
    uri: Arc<str>,
    range: Range,
}

/// It is quickest if the spans of each document come together.
fn locations(files: &Files, spans: &[(&Arc<Document>, Span)]) -> Result<Vec<Location>, RpcError> {
    let mut all = Vec::with_capacity(spans.len());
    for together in spans.chunk_by(|one, other| Arc::ptr_eq(one.0, other.0)) {
        let document = together[0].0;
        let uri: Arc<str> = files.uri_of(&document.address)?.into();
        let lines = files.lines(document);
        all.extend(together.iter().map(|(_, span)| Location {
            uri: uri.clone(),
            range: lines.range(*span),
        }));
    }
    Ok(all)
}

/// Has the editor show a warning to its user.
pub fn warn(host: &dyn Host, text: &str) {
    const WARNING: u8 = 2;
    let params = json!({"type": WARNING, "message": sno_toolchain::shorten(text, 4096)});
    host.send(&message::notification("window/showMessage", &params));
}
