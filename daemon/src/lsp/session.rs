//! One editor's session, wherever it runs: a thread, what it is sent, and what it sends.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use sno_config::Home;
use sno_syntax::STACK_BYTES;
use sno_toolchain::Toolchain;

use super::inbox::Inbox;
use super::protocol::message::Message;
use super::server::Server;

/// The process that a session runs in.
pub trait Host: Send + Sync {
    fn toolchain(&self) -> &Toolchain;
    fn home(&self) -> &Home;
    /// Where the session runs, for the editor's log.
    fn description(&self) -> String;
    /// Takes a message's body to the editor.
    fn send(&self, body: &[u8]);
    /// Is told whenever the workspace folders change.
    fn note_roots(&self, _roots: Vec<PathBuf>) {}
    /// The session's thread has ended.
    fn note_end(&self);
}

/// Dropping it stops the thread.
pub struct Session {
    inbox: Arc<Inbox>,
}

impl Session {
    pub fn start(host: Arc<dyn Host>) -> io::Result<Session> {
        let inbox = Arc::new(Inbox::default());
        let served = Arc::clone(&inbox);
        let thread = std::thread::Builder::new().name("lsp".into());
        thread.stack_size(STACK_BYTES).spawn(move || {
            // The server survives a panic in a request. After any other, nobody may wait for it.
            let _ = sno_budget::catch_panic(|| Server::new(host.clone(), served.clone()).run());
            served.close();
            host.note_end();
        })?;
        Ok(Session { inbox })
    }

    /// Waits while too many messages do.
    pub fn receive(&self, message: Message) {
        self.inbox.push(message);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.inbox.close();
    }
}
