//! What the front remembers of a session in the daemon, so that another can take it over.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use sno_files::address::{local_folder, local_path};

use super::buffers::{self, Buffers, DID_OPEN, Synced};
use super::protocol::capabilities::{Capabilities, FolderList};
use super::protocol::message::Message;
use super::protocol::positions::PositionEncoding;
use super::server::{FOLDERS_CHANGED, RESUMED};

const CLOSED_KEPT: usize = 256;

#[derive(Default)]
pub struct Journal {
    initialize: Option<Message>,
    shutdown: Option<Message>,
    encoding: PositionEncoding,
    first_folders: FolderList,
    folders: FolderList,
    buffers: Buffers,
    /// The latest to be closed, whose diagnostics the daemon may not have lived to clear.
    closed: VecDeque<String>,
    /// How many edits there have been.
    pub edits: u64,
}

impl Journal {
    /// Gives the folders that the message makes the session read.
    pub fn note(&mut self, message: &Message) -> Vec<PathBuf> {
        let is_request = message.id.is_some();
        match (message.method.as_str(), &self.initialize) {
            ("initialize", None) if is_request => {
                let Ok(params) = message.params::<Value>() else {
                    return Vec::new();
                };
                self.initialize = Some(message.clone());
                self.encoding = Capabilities::of(&params).encoding;
                self.folders = FolderList::of(&params);
                self.first_folders = self.folders.clone();
                return self.roots();
            }
            (_, None) => {}
            ("shutdown", _) if is_request => self.shutdown = Some(message.clone()),
            _ if is_request => {}
            (FOLDERS_CHANGED, _) => {
                self.folders.change(&message.params().unwrap_or_default());
                return self.roots();
            }
            (method, _) if buffers::is_edit(method) => return self.note_edit(message),
            _ => {}
        }
        Vec::new()
    }

    fn roots(&self) -> Vec<PathBuf> {
        let uris = self.folders.0.iter();
        uris.filter_map(|uri| local_folder(uri).ok()).collect()
    }

    fn note_edit(&mut self, message: &Message) -> Vec<PathBuf> {
        self.edits += 1;
        match self.buffers.sync(message, self.encoding) {
            Some(Synced::Opened(uri)) => {
                let path = local_path(&uri).unwrap_or_default();
                return Vec::from_iter(path.parent().map(Path::to_owned));
            }
            Some(Synced::Closed(uri)) => {
                self.closed.retain(|earlier| *earlier != uri);
                self.closed.truncate(CLOSED_KEPT - 1);
                self.closed.push_front(uri);
            }
            _ => {}
        }
        Vec::new()
    }

    pub fn initialize(&self) -> Option<&Message> {
        self.initialize.as_ref()
    }

    pub fn shutdown(&self) -> Option<&Message> {
        self.shutdown.as_ref()
    }

    /// The notifications that bring a session, once initialised, to where this one is.
    pub fn replay(&self) -> impl Iterator<Item = Message> {
        let listed = |folders: &FolderList| -> Value {
            folders.0.iter().map(|uri| json!({"uri": uri})).collect()
        };
        let event = json!({"removed": listed(&self.first_folders), "added": listed(&self.folders)});
        let folders = Message::notification(FOLDERS_CHANGED, &json!({"event": event}));
        let opened = self.buffers.iter().map(|(uri, buffer)| {
            let document = json!({"uri": uri, "version": buffer.version, "text": buffer.text});
            Message::notification(DID_OPEN, &json!({"textDocument": document}))
        });
        let closed = self.closed.iter();
        let closed: Vec<_> = closed.filter(|it| self.buffers.get(it).is_none()).collect();
        let resumed = Message::notification(RESUMED, &closed);
        std::iter::once(folders).chain(opened).chain([resumed])
    }
}
