//! What the editor can take, and what the server offers.

use serde_json::{Value, json};

use super::markup::Markup;
use super::positions::PositionEncoding;
use crate::lsp::features::tokens;

#[derive(Default)]
pub struct Capabilities {
    pub encoding: PositionEncoding,
    pub hover_markup: Markup,
    pub completion_markup: Markup,
    pub signature_markup: Markup,
    pub takes_label_offsets: bool,
    pub takes_nested_symbols: bool,
    pub takes_versioned_edits: bool,
    /// It colours all but names by itself.
    pub has_grammar: bool,
    pub refreshes_lenses: bool,
    pub refreshes_hints: bool,
    pub refreshes_tokens: bool,
}

impl Capabilities {
    /// From the parameters of `initialize`. What is missing or malformed is not supported.
    pub fn of(params: &Value) -> Capabilities {
        let all = &params["capabilities"];
        let (document, workspace) = (&all["textDocument"], &all["workspace"]);
        let mut offered = items(&all["general"]["positionEncodings"]);
        let known = |name: &Value| {
            let mut encodings = PositionEncoding::ALL.into_iter();
            encodings.find(|it| name == it.name())
        };
        let refreshes = |feature: &str| workspace[feature]["refreshSupport"] == true;
        let completion = &document["completion"]["completionItem"];
        let signature = &document["signatureHelp"]["signatureInformation"];
        Capabilities {
            encoding: offered.find_map(known).unwrap_or_default(),
            hover_markup: markup(&document["hover"]["contentFormat"]),
            completion_markup: markup(&completion["documentationFormat"]),
            signature_markup: markup(&signature["documentationFormat"]),
            takes_label_offsets: signature["parameterInformation"]["labelOffsetSupport"] == true,
            takes_nested_symbols: document["documentSymbol"]["hierarchicalDocumentSymbolSupport"]
                == true,
            has_grammar: params["initializationOptions"]["hasGrammar"] == true,
            takes_versioned_edits: workspace["workspaceEdit"]["documentChanges"] == true,
            refreshes_lenses: refreshes("codeLens"),
            refreshes_hints: refreshes("inlayHint"),
            refreshes_tokens: refreshes("semanticTokens"),
        }
    }

    /// The result of `initialize`.
    pub fn offer(&self) -> Value {
        const INCREMENTAL: u8 = 2;
        json!({
            "capabilities": {
                "positionEncoding": self.encoding.name(),
                "textDocumentSync": {"openClose": true, "change": INCREMENTAL, "save": true},
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "documentHighlightProvider": true,
                "renameProvider": {"prepareProvider": true},
                "codeActionProvider": {"codeActionKinds": ["quickfix"]},
                "codeLensProvider": {"resolveProvider": false},
                "documentFormattingProvider": true,
                "completionProvider": {"triggerCharacters": [".", "/", "\""]},
                "signatureHelpProvider": {"triggerCharacters": [" ", "("]},
                "documentSymbolProvider": true,
                "workspaceSymbolProvider": true,
                "inlayHintProvider": true,
                "semanticTokensProvider": {"legend": tokens::legend(), "full": true, "range": true},
                "workspace": {
                    "workspaceFolders": {"supported": true, "changeNotifications": true},
                },
            },
            "serverInfo": {"name": "sno", "version": sno_transports::VERSION},
        })
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The formats come in the order of the client's preference.
fn markup(formats: &Value) -> Markup {
    match items(formats).find(|it| *it == "markdown" || *it == "plaintext") {
        Some(format) if format == "markdown" => Markup::Markdown,
        _ => Markup::PlainText,
    }
}

/// The workspace folders, as the editor spells them.
#[derive(Clone, Default)]
pub struct FolderList(pub Vec<String>);

impl FolderList {
    const MAX: usize = 64;

    /// From the parameters of `initialize`.
    pub fn of(params: &Value) -> FolderList {
        let mut list = FolderList::default();
        list.add(uris(&params["workspaceFolders"]));
        if list.0.is_empty() {
            let root = params["rootUri"].as_str().or(params["rootPath"].as_str());
            list.add(root.into_iter());
        }
        list
    }

    /// From the parameters of `workspace/didChangeWorkspaceFolders`.
    pub fn change(&mut self, params: &Value) {
        let path = |uri: &str| sno_files::address::local_path(uri).ok();
        for removed in uris(&params["event"]["removed"]) {
            self.0.retain(|kept| path(kept) != path(removed));
        }
        self.add(uris(&params["event"]["added"]));
    }

    fn add<'a>(&mut self, added: impl Iterator<Item = &'a str>) {
        for uri in added {
            if self.0.len() < Self::MAX && !self.0.iter().any(|known| known == uri) {
                self.0.push(uri.to_owned());
            }
        }
    }
}

fn uris(folders: &Value) -> impl Iterator<Item = &str> {
    items(folders).filter_map(|folder| folder["uri"].as_str())
}
