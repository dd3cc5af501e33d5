//! One socket: its unread frames, its unsent replies, and when to wake for it.

use std::collections::VecDeque;
use std::io::ErrorKind::{Interrupted, WouldBlock};
use std::io::{Read, Write};
use std::net::Shutdown;
use std::sync::{Arc, Mutex};

use sno_platform::socket::{Event, Interest, Poller, Socket};

use crate::connection::{Connection, Dialect, Job, Response, Step};
use crate::control::{self, EditorConnection};
use crate::framing::Framer;
use crate::lock;
use crate::probes::Probes;

/// With this much unsent, no more of the client's requests are read.
const MAX_UNSENT_BYTES: usize = 2 << 20;

pub struct Peer {
    pub key: usize,
    pub socket: Socket,
    pub is_tcp: bool,
    /// Whether it is of this user, on a Unix socket.
    pub may_be_editor: bool,
    pub max_running: usize,
    pub connection: Arc<Connection>,
    pub poller: Arc<Poller>,
    pub state: Mutex<State>,
    /// Dropped with the peer, which frees its place on the listener.
    pub permit: Option<Arc<tokio::sync::OwnedSemaphorePermit>>,
}

#[derive(Default)]
pub struct State {
    framer: Framer,
    unsent: VecDeque<u8>,
    running: usize,
    /// The call that found the connection at its limit. Until one does, `ping` and cancellations
    /// are still read.
    held: Option<Job>,
    armed: Option<Interest>,
    has_spoken: bool,
    input_ended: bool,
    is_probed: bool,
    /// The version of the editor's front that has asked for this socket.
    editor: Option<String>,
    closed: bool,
}

/// What a thread is left with after its turn on a peer.
pub enum Turn {
    Run(Job),
    Wait,
    /// As `Closed`, but the socket lives on.
    HandOver(EditorConnection),
    Closed,
}

impl Peer {
    /// Arms the socket for the first time. Returns false if that failed.
    pub fn start(&self) -> bool {
        let state = &mut *lock(&self.state);
        self.rearm(state);
        !state.closed
    }

    /// Reads at most one buffer, so that a flood from one client cannot starve the others.
    pub fn on_event(&self, event: &Event, buffer: &mut [u8]) -> Turn {
        let state = &mut *lock(&self.state);
        state.armed = None;
        if event.hung_up {
            self.close(state);
        }
        self.flush(state);
        if self.wants_input(state) {
            match (&self.socket).read(buffer) {
                Ok(0) => {
                    state.input_ended = true;
                    state.framer.end_line();
                }
                Ok(length) => state.framer.push(&buffer[..length]),
                Err(error) if matches!(error.kind(), WouldBlock | Interrupted) => {}
                Err(_) => self.close(state),
            }
        }
        self.advance(state)
    }

    /// Runs a job that a [`Turn`] gave, and sends its response.
    pub fn run(&self, job: Job) -> Turn {
        let response = job.run(&|line| self.notify(&line));
        let state = &mut *lock(&self.state);
        state.running -= 1;
        if let Some(Response { line, .. }) = response {
            self.send(state, &line);
        }
        self.advance(state)
    }

    /// Stops taking requests. What the client has already sent is still answered, and a shim
    /// learns from its next write that it must reconnect.
    pub fn stop_reading(&self) {
        let _ = self.socket.shutdown(Shutdown::Read);
    }

    /// True once, when a TCP client's input has ended while a call of its runs.
    pub fn starts_to_need_probes(&self) -> bool {
        let state = &mut *lock(&self.state);
        let needs_them = self.is_tcp && state.input_ended && state.running > 0;
        needs_them && !std::mem::replace(&mut state.is_probed, true)
    }

    /// Asks whether the client is still there, until its calls are over.
    pub fn probe(&self) {
        let mut probes = Probes::new();
        loop {
            std::thread::sleep(Probes::GLANCE);
            let state = &mut *lock(&self.state);
            if state.closed {
                return;
            }
            if state.running > 0 && state.unsent.is_empty() && probes.take_due() {
                self.send(state, Probes::TEXT);
                self.rearm(state);
            }
        }
    }

    pub fn has_one_call(&self) -> bool {
        lock(&self.state).running == 1
    }

    pub fn abort(&self) {
        self.close(&mut lock(&self.state));
    }

    /// Progress is dropped when the client is not reading.
    fn notify(&self, line: &[u8]) {
        let state = &mut *lock(&self.state);
        if state.unsent.len() < MAX_UNSENT_BYTES {
            self.send(state, line);
            self.rearm(state);
        }
    }

    /// Answers frames until one needs a job. The socket is armed again before the job runs, so
    /// another thread serves whatever comes next.
    fn advance(&self, state: &mut State) -> Turn {
        let job = self.next_job(state);
        if let Some(version) = state.editor.take() {
            return self.hand_over(state, version);
        }
        state.running += usize::from(job.is_some());
        let is_idle = state.running == 0 && state.unsent.is_empty() && !state.framer.has_frame();
        if state.input_ended && is_idle {
            self.close(state);
        }
        self.rearm(state);
        match job {
            Some(job) => Turn::Run(job),
            None if state.closed && state.running == 0 => Turn::Closed,
            None => Turn::Wait,
        }
    }

    /// The socket is not armed again, so the poller has done with it.
    fn hand_over(&self, state: &mut State, version: String) -> Turn {
        state.closed = true;
        match self
            .socket
            .set_blocking()
            .and_then(|()| self.socket.try_clone())
        {
            Ok(socket) => Turn::HandOver(EditorConnection {
                socket,
                version,
                _permit: self.permit.clone(),
            }),
            Err(_) => Turn::Closed,
        }
    }

    fn next_job(&self, state: &mut State) -> Option<Job> {
        while self.can_advance(state) {
            if let Some(job) = state.held.take() {
                return Some(job);
            }
            let frame = state.framer.pop()?;
            let is_first = !std::mem::replace(&mut state.has_spoken, true);
            if is_first && self.is_tcp && frame.is_http() {
                self.close(state);
                return None;
            }
            // Only the first: a shim's own greeting comes before whatever its client sends.
            if is_first && self.may_be_editor {
                state.editor = control::editor_version(&frame);
                if state.editor.is_some() {
                    return None;
                }
            }
            match self.connection.receive(frame) {
                Step::Nothing => {}
                Step::Send(Response { line, .. }) | Step::Ask(line) => self.send(state, &line),
                Step::Run(job) => state.held = Some(job),
            }
        }
        None
    }

    fn can_advance(&self, state: &State) -> bool {
        if state.closed || state.unsent.len() >= MAX_UNSENT_BYTES {
            false
        } else if state.held.is_some() {
            state.running < self.max_running
        } else {
            // The plain dialect is answered in order.
            state.framer.has_frame()
                && (state.running == 0 || self.connection.dialect() != Dialect::Plain)
        }
    }

    fn wants_input(&self, state: &State) -> bool {
        !state.closed && !state.input_ended && !state.framer.has_frame()
    }

    /// A socket is nearly always writable, so watching for that also wakes a thread for frames
    /// that have been read and are waiting.
    fn rearm(&self, state: &mut State) {
        let interest = Interest {
            read: self.wants_input(state),
            write: !state.unsent.is_empty() || self.can_advance(state),
        };
        if !state.closed
            && state.armed.replace(interest) != Some(interest)
            && self.poller.arm(&self.socket, self.key, interest).is_err()
        {
            self.close(state);
        }
    }

    fn send(&self, state: &mut State, line: &[u8]) {
        let written = if state.unsent.is_empty() {
            self.write(state, line)
        } else {
            0
        };
        if !state.closed {
            state.unsent.extend(&line[written..]);
        }
    }

    fn flush(&self, state: &mut State) {
        let mut unsent = std::mem::take(&mut state.unsent);
        if !unsent.is_empty() {
            let written = self.write(state, unsent.as_slices().0);
            unsent.drain(..written);
        }
        if !unsent.is_empty() && !state.closed {
            state.unsent = unsent;
        }
    }

    fn write(&self, state: &mut State, bytes: &[u8]) -> usize {
        match (&self.socket).write(bytes) {
            Ok(written) => written,
            Err(error) if matches!(error.kind(), WouldBlock | Interrupted) => 0,
            Err(_) => {
                self.close(state);
                0
            }
        }
    }

    fn close(&self, state: &mut State) {
        *state = State {
            closed: true,
            running: state.running,
            ..State::default()
        };
        self.connection.cancel_all();
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}
