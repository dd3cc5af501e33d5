//! A session's thread: it takes messages in order, and between them keeps diagnostics up to date.

mod background;
mod held_lenses;

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;
use serde_json::{Value, json};
use sno_budget::Exceeded;
use sno_toolchain::stopped_report;

use super::buffers::{self, MAX_DOCUMENTS, Synced};
use super::features::{self, Context};
use super::files::Files;
use super::inbox::{self, Inbox, Next};
use super::projects::Projects;
use super::protocol::capabilities::{Capabilities, FolderList};
use super::protocol::message::{self, Answer, ErrorCode, Message, RpcError, answer, no_result};
use super::prover::Prover;
use super::session::Host;
use background::Shown;
use held_lenses::HeldLenses;

pub const FOLDERS_CHANGED: &str = "workspace/didChangeWorkspaceFolders";
/// The front's notice that this session has taken over from another. It lists closed documents.
pub const RESUMED: &str = "$/snod/resumed";

pub struct Server {
    host: Arc<dyn Host>,
    inbox: Arc<Inbox>,
    phase: Phase,
    capabilities: Capabilities,
    folders: FolderList,
    files: Files,
    projects: Projects,
    prover: Rc<Prover>,
    /// For each open document that is checked.
    shown: BTreeMap<String, Shown>,
    /// The documents to check, in that order.
    unchecked: VecDeque<String>,
    /// Whether the first of those is the one that was last typed in.
    has_fresh_edit: bool,
    last_edit: Instant,
    last_poll: Instant,
    /// Whether a file's inlays and colours may have changed with no edit of its own.
    has_outdated_decorations: bool,
    held_lenses: Vec<HeldLenses>,
    requests_sent: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    New,
    Serving,
    ShutDown,
}

/// Why a piece of work gave nothing.
enum Stopped {
    /// By a cancellation, or by a message that it gave way to.
    Interrupted,
    Failed(RpcError),
}

impl Server {
    pub fn new(host: Arc<dyn Host>, inbox: Arc<Inbox>) -> Server {
        Server {
            phase: Phase::New,
            capabilities: Capabilities::default(),
            folders: FolderList::default(),
            files: Files::new(host.home()),
            projects: Projects::new(host.clone()),
            prover: Rc::new(Prover::new(host.clone(), inbox.clone())),
            shown: BTreeMap::new(),
            unchecked: VecDeque::new(),
            has_fresh_edit: false,
            last_edit: Instant::now(),
            last_poll: Instant::now(),
            has_outdated_decorations: false,
            held_lenses: Vec::new(),
            requests_sent: 0,
            host,
            inbox,
        }
    }

    pub fn run(mut self) {
        // In a new process, this fits in while the editor is still starting.
        sno_types::library_names();
        loop {
            // A keystroke's diagnostics come before the requests that it sets off, unless more
            // keystrokes wait.
            if self.has_fresh_edit && !self.inbox.has_urgent() {
                self.check_next();
            }
            match self.inbox.next(self.time_to_wait()) {
                Next::Message(message) => self.handle(&message),
                Next::Nothing => self.work_in_background(),
                Next::Closed => return,
            }
            self.note_revisions();
            self.follow_proofs();
        }
    }

    fn handle(&mut self, message: &Message) {
        let Some(id) = &message.id else {
            if self.phase == Phase::Serving {
                self.notice(message);
            }
            return;
        };
        let answer = match (self.phase, message.method.as_str()) {
            (Phase::New, "initialize") => self.initialize(message),
            (Phase::New, _) => {
                Err(ErrorCode::ServerNotInitialized.saying("Send `initialize` first"))
            }
            (Phase::ShutDown, _) => {
                Err(ErrorCode::InvalidRequest.saying("After `shutdown`, send only `exit`"))
            }
            (_, "initialize") => {
                Err(ErrorCode::InvalidRequest.saying("Send `initialize` only once"))
            }
            (_, "shutdown") => self.shut_down(),
            (_, "textDocument/codeLens") => return self.ask_for_lenses(id, message),
            _ => self.answer(message),
        };
        self.respond(id, &answer);
    }

    fn initialize(&mut self, message: &Message) -> Answer {
        let params: Value = message.params()?;
        self.capabilities = Capabilities::of(&params);
        self.files.encoding = self.capabilities.encoding;
        self.folders = FolderList::of(&params);
        self.take_folders();
        self.phase = Phase::Serving;
        answer(&self.capabilities.offer())
    }

    fn shut_down(&mut self) -> Answer {
        self.phase = Phase::ShutDown;
        for uri in std::mem::take(&mut self.shown).into_keys() {
            self.prover.cancel(&uri);
        }
        self.fail_held_lenses(|_| true, &RpcError::cancelled());
        self.unchecked.clear();
        self.projects.keep_only(&[]);
        no_result()
    }

    fn answer(&mut self, message: &Message) -> Answer {
        let Some(feature) = features::named(&message.method) else {
            let text = format!("Unknown method: {}", message.method);
            return Err(ErrorCode::MethodNotFound.saying(text));
        };
        self.in_request(|context| feature(context, message))
    }

    /// Does the work of the request that the inbox has just given.
    fn in_request<T>(
        &mut self,
        work: impl FnOnce(&mut Context) -> Result<T, RpcError>,
    ) -> Result<T, RpcError> {
        let outcome = self.within_budget(work);
        let was_cancelled = self.inbox.end_request();
        match outcome {
            _ if was_cancelled => Err(RpcError::cancelled()),
            Ok(result) => Ok(result),
            Err(Stopped::Interrupted) => Err(RpcError::outdated()),
            Err(Stopped::Failed(error)) => Err(error),
        }
    }

    /// Work that may be stopped, may run out of time or memory, and may panic.
    fn within_budget<T>(
        &mut self,
        work: impl FnOnce(&mut Context) -> Result<T, RpcError>,
    ) -> Result<T, Stopped> {
        let budget = self.host.toolchain().budget(self.inbox.begin());
        let mut context = Context {
            host: &*self.host,
            inbox: &self.inbox,
            capabilities: &self.capabilities,
            files: &self.files,
            projects: &mut self.projects,
        };
        let error = match sno_budget::catch_panic(|| budget.run(|| work(&mut context))) {
            Ok(Ok(Ok(result))) => return Ok(result),
            Ok(Ok(Err(error))) => error,
            Ok(Err(Exceeded::Cancelled)) => return Err(Stopped::Interrupted),
            Ok(Err(exceeded)) => {
                let report = stopped_report(exceeded);
                ErrorCode::RequestFailed.saying(format!("{}. {}", report.message, report.llm_hint))
            }
            Err(_) => ErrorCode::InternalError.saying(
                "Internal error. This is a fault in the language server, not in the program.",
            ),
        };
        Err(Stopped::Failed(error))
    }

    fn notice(&mut self, message: &Message) {
        match message.method.as_str() {
            "initialized" => self.log_host(),
            RESUMED => {
                for uri in message.params::<Vec<String>>().unwrap_or_default() {
                    self.clear_diagnostics(&uri);
                }
                self.log_host();
                self.refresh_lenses();
            }
            FOLDERS_CHANGED => {
                self.folders.change(&message.params().unwrap_or_default());
                self.take_folders();
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                self.projects.suspect_all()
            }
            inbox::CANCEL => {
                let id = inbox::cancelled_id(message);
                self.fail_held_lenses(|held| Some(&held.id) == id.as_ref(), &RpcError::cancelled());
            }
            method if buffers::is_edit(method) => self.sync(message),
            _ => {}
        }
    }

    fn take_folders(&mut self) {
        self.files.set_folders(&self.folders);
        self.projects.keep_only(&self.files.scopes());
        self.unchecked = self.shown.keys().cloned().collect();
        self.has_fresh_edit = false;
        (self.host).note_roots(self.files.roots().map(Into::into).collect());
    }

    fn sync(&mut self, message: &Message) {
        match self.files.buffers.sync(message, self.capabilities.encoding) {
            Some(Synced::Opened(uri)) => {
                self.files.open(&uri);
                self.take_text(uri);
            }
            Some(Synced::Changed(uri)) => self.take_text(uri),
            Some(Synced::Closed(uri)) => self.close(&uri),
            Some(Synced::Refused(uri)) => features::warn(
                &*self.host,
                &format!(
                    "The language server follows at most {MAX_DOCUMENTS} open files. Close some, and then open this one again: {uri}"
                ),
            ),
            None => {}
        }
    }

    fn take_text(&mut self, uri: String) {
        let (Some(located), Some(buffer)) = (self.files.opened(&uri), self.files.buffers.get(&uri))
        else {
            return;
        };
        (self.projects).set_text(&located.address, buffer.text.as_deref());
        if located.is_read_only {
            return;
        }
        self.stop_work_on(&uri);
        self.shown.entry(uri.clone()).or_default().note_edit();
        self.unchecked.push_front(uri);
        self.has_fresh_edit = true;
        self.last_edit = Instant::now();
    }

    fn close(&mut self, uri: &str) {
        if let Some(located) = self.files.close(uri) {
            self.projects.set_text(&located.address, None);
        }
        self.stop_work_on(uri);
        self.projects.keep_only(&self.files.scopes());
        if self.shown.remove(uri).is_some() {
            self.clear_diagnostics(uri);
        }
    }

    fn stop_work_on(&mut self, uri: &str) {
        self.unchecked.retain(|other| other != uri);
        self.prover.cancel(uri);
        self.fail_held_lenses(|held| held.uri == uri, &RpcError::outdated());
    }

    fn log_host(&self) {
        const INFO: u8 = 3;
        let (version, place) = (sno_transports::VERSION, self.host.description());
        let text = format!("sno {version} serves this editor {place}");
        self.notify("window/logMessage", &json!({"type": INFO, "message": text}));
    }

    fn respond(&self, id: &Value, answer: &Answer) {
        self.host.send(&message::response(id, answer));
    }

    fn notify(&self, method: &str, params: &impl Serialize) {
        self.host.send(&message::notification(method, params));
    }

    fn request(&mut self, method: &str) {
        self.requests_sent += 1;
        (self.host).send(&message::request(self.requests_sent, method));
    }
}
