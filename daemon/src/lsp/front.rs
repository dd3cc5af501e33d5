//! The process that an editor starts. It passes messages to a session in the daemon, and starts one
//! of its own if there is no such session, or as soon as that ends.

use std::io::{self, BufReader};
use std::net::Shutdown;
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use sno_config::{Home, Settings};
use sno_platform::socket::Socket;
use sno_platform::stdio::{self, Stream};
use sno_toolchain::Toolchain;
use sno_transports::client::{Address, Client};
use sno_transports::{DRAIN_LIMIT, VERSION, control, lock};

use super::hosting::{SEES, SeenFolder};
use super::journal::Journal;
use super::protocol::frames::{self, Frame};
use super::protocol::message::{self, Incoming, Message, RpcError};
use super::session::{Host, Session};

/// A daemon that takes longer to accept an editor is done without.
const GREETING_LIMIT: Duration = Duration::from_secs(2);
/// The same for one that takes no more messages.
const WRITE_LIMIT: Duration = Duration::from_secs(10);
const EDITOR_POLL: Duration = Duration::from_secs(1);
/// The id of a request that is made again, though the editor has had its answer.
const REPLAYED: &str = "snod/replayed";

struct Front {
    settings: Settings,
    output: Mutex<Stream>,
    /// It is held while a message is passed on, which may wait. Replies must not need it.
    link: Mutex<Link>,
    owed: Mutex<Vec<Owed>>,
    all_answered: Condvar,
    was_shut_down: AtomicBool,
    /// 0 if it is not known.
    editor_process: AtomicI32,
    ending: Sender<Ending>,
}

enum Link {
    None,
    Daemon(Socket, Box<Journal>),
    Own(Session),
}

/// A request that has no answer yet.
#[derive(Clone)]
struct Owed {
    request: Message,
    /// [`Journal::edits`] when it came.
    edits: u64,
}

enum Ending {
    /// What was asked before is still answered.
    InputEnded,
    Broken,
}

/// Serves an editor on standard input and output until it says `exit`, or is gone.
pub fn serve_stdio(settings: Settings, editor_process: Option<i32>) -> io::Result<ExitCode> {
    crate::life::memory::use_small_pages();
    stdio::make_blocking();
    let (input, output) = (Stream::stdin()?, Stream::stdout()?);
    // Whatever else might print, in this process or in a worker, cannot get into the protocol.
    stdio::release_output()?;
    let (ending, endings) = mpsc::channel();
    let front = Arc::new(Front {
        settings,
        output: Mutex::new(output),
        link: Mutex::new(Link::None),
        owed: Mutex::default(),
        all_answered: Condvar::new(),
        was_shut_down: AtomicBool::new(false),
        editor_process: AtomicI32::new(0),
        ending,
    });
    front.follow_editor(editor_process);
    if front.join_daemon().is_err() {
        *lock(&front.link) = Link::Own(front.start_session()?);
    }
    let reading = Arc::clone(&front);
    let thread = std::thread::Builder::new().name("stdin".into());
    thread.spawn(move || reading.read_editor(input))?;

    loop {
        match endings.recv_timeout(EDITOR_POLL) {
            Err(RecvTimeoutError::Timeout) if front.has_editor() => {}
            Ok(Ending::InputEnded) => break front.drain(),
            _ => break,
        }
    }
    if front.was_shut_down.load(Ordering::Relaxed) {
        return Ok(ExitCode::SUCCESS);
    }
    Ok(ExitCode::FAILURE)
}

impl Front {
    /// An id that names no process now is of another machine or container, and says nothing.
    fn follow_editor(&self, process: Option<i32>) {
        if let Some(process) = process.filter(|id| sno_platform::process::exists(*id)) {
            self.editor_process.store(process, Ordering::Relaxed);
        }
    }

    fn has_editor(&self) -> bool {
        let process = self.editor_process.load(Ordering::Relaxed);
        process == 0 || sno_platform::process::exists(process)
    }

    fn drain(&self) {
        let owed = lock(&self.owed);
        drop((self.all_answered).wait_timeout_while(owed, DRAIN_LIMIT, |it| !it.is_empty()));
    }

    fn join_daemon(self: &Arc<Self>) -> io::Result<()> {
        let mut client = Client::connect(&Address::Unix(self.settings.home.socket()))?;
        if !client.is_local() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        client.set_patience(GREETING_LIMIT)?;
        let welcome = client.request(control::EDITOR, &json!({"version": VERSION}))?;
        if welcome["accepted"] != true {
            return Err(io::ErrorKind::ConnectionRefused.into());
        }
        let replies = client.into_socket()?;
        let socket = replies.get_ref().try_clone()?;
        socket.set_write_timeout(Some(WRITE_LIMIT))?;
        show_folder(&socket, self.settings.home.path());
        *lock(&self.link) = Link::Daemon(socket, Box::default());
        let front = Arc::clone(self);
        let thread = std::thread::Builder::new().name("replies".into());
        thread.spawn(move || front.read_daemon(replies)).map(drop)
    }

    fn start_session(self: &Arc<Self>) -> io::Result<Session> {
        Session::start(Arc::new(OwnHost {
            toolchain: Toolchain::new(&self.settings),
            front: Arc::clone(self),
        }))
    }

    fn read_editor(&self, input: Stream) {
        let mut input = BufReader::new(input);
        while let Some(frame) = frames::read(&mut input) {
            match Incoming::of(frame) {
                Incoming::Message(message) if message.method == "exit" => break,
                Incoming::Message(message) => self.pass_on(message),
                Incoming::Response => {}
                Incoming::Invalid(id, error) => self.write(&message::response(&id, &Err(error))),
            }
        }
        let _ = self.ending.send(Ending::InputEnded);
    }

    fn pass_on(&self, message: Message) {
        match message.method.as_str() {
            "initialize" => {
                let params: Value = message.params().unwrap_or_default();
                let process = params["processId"].as_i64();
                self.follow_editor(process.and_then(|id| id.try_into().ok()));
            }
            "shutdown" => self.was_shut_down.store(true, Ordering::Relaxed),
            _ => {}
        }
        let link = &mut *lock(&self.link);
        if message.id.is_some() {
            let edits = match link {
                Link::Daemon(_, journal) => journal.edits,
                _ => 0,
            };
            let request = message.clone();
            lock(&self.owed).push(Owed { request, edits });
        }
        match link {
            Link::None => {}
            Link::Own(session) => session.receive(message),
            Link::Daemon(socket, journal) => {
                for folder in journal.note(&message) {
                    show_folder(socket, &folder);
                }
                send_to_daemon(socket, &message);
            }
        }
    }

    fn read_daemon(self: &Arc<Self>, mut replies: BufReader<Socket>) {
        while let Some(Frame::Body(body)) = frames::read(&mut replies) {
            self.deliver(&body);
        }
        // This also frees a writer that holds the link.
        let _ = replies.get_ref().shutdown(Shutdown::Both);
        let link = &mut *lock(&self.link);
        let Link::Daemon(_, journal) = std::mem::replace(link, Link::None) else {
            return;
        };
        match self.start_session() {
            Ok(session) => {
                self.resume(&session, &journal);
                *link = Link::Own(session);
            }
            Err(_) => _ = self.ending.send(Ending::Broken),
        }
    }

    /// Brings a new session to where the daemon's was, and has it answer what that did not.
    fn resume(&self, session: &Session, journal: &Journal) {
        let mut owed = lock(&self.owed).clone();
        let mut repeat = |request: &Message| {
            let is_it =
                |it: &Owed| it.request.id == request.id && it.request.method == request.method;
            match owed.iter().position(is_it) {
                Some(position) => owed.remove(position).request,
                None => {
                    let mut request = request.clone();
                    request.id = Some(REPLAYED.into());
                    request
                }
            }
        };
        let initialize = journal.initialize().map(&mut repeat);
        let shutdown = journal.shutdown().map(&mut repeat);
        if let Some(initialize) = initialize {
            session.receive(initialize);
            journal.replay().for_each(|it| session.receive(it));
        }
        for Owed { request, edits } in owed {
            match &request.id {
                Some(id) if edits != journal.edits => {
                    self.deliver(&message::response(id, &Err(RpcError::outdated())));
                }
                _ => session.receive(request),
            }
        }
        if let Some(shutdown) = shutdown {
            session.receive(shutdown);
        }
    }

    /// Gives the editor what a session has sent.
    fn deliver(&self, body: &[u8]) {
        let Some(id) = message::answered_id(body) else {
            return self.write(body);
        };
        if id == REPLAYED {
            return;
        }
        self.write(body);
        let mut owed = lock(&self.owed);
        if let Some(position) = (owed.iter()).position(|it| it.request.id.as_ref() == Some(&id)) {
            owed.remove(position);
        }
        if owed.is_empty() {
            self.all_answered.notify_one();
        }
    }

    fn write(&self, body: &[u8]) {
        if frames::write(&mut *lock(&self.output), body).is_err() {
            let _ = self.ending.send(Ending::Broken);
        }
    }
}

/// The daemon hangs up if it does not find the same folder there.
fn show_folder(socket: &Socket, folder: &Path) {
    let seen = SeenFolder::at(&folder.to_string_lossy());
    send_to_daemon(socket, &Message::notification(SEES, &seen));
}

/// After a failure, the thread that reads the replies finds the connection closed.
fn send_to_daemon(socket: &Socket, message: &Message) {
    if frames::write(socket, &message.to_body()).is_err() {
        let _ = socket.shutdown(Shutdown::Both);
    }
}

struct OwnHost {
    toolchain: Toolchain,
    front: Arc<Front>,
}

impl Host for OwnHost {
    fn toolchain(&self) -> &Toolchain {
        &self.toolchain
    }

    fn home(&self) -> &Home {
        &self.front.settings.home
    }

    fn description(&self) -> String {
        "in its own process".to_owned()
    }

    fn send(&self, body: &[u8]) {
        self.front.deliver(body);
    }

    fn note_end(&self) {
        let _ = self.front.ending.send(Ending::Broken);
    }
}
