//! Forwards one client's frames to the daemon, reconnecting when the daemon has gone.

use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex};

use sno_platform::stdio::{HangUp, Stream, wait_for_hang_up};

use super::conversation::{Conversation, Outgoing};
use super::link::{Link, Output};
use super::{Shim, log};
use crate::access::Gate;
use crate::framing::{Frame, Framer};
use crate::lock;
use crate::probes::Probes;

const READ_BUFFER_BYTES: usize = 32 << 10;

pub struct Relay<'a> {
    shim: &'a Shim,
    /// Present for a network client.
    gate: Option<Gate>,
    output: Output,
    conversation: Conversation,
    /// The last one is in use. Earlier ones lead to daemons that are finishing their calls.
    links: Vec<Link>,
    reached_daemon: bool,
}

impl<'a> Relay<'a> {
    pub fn new(shim: &'a Shim, gate: Option<Gate>, output: Stream) -> Self {
        let output = Arc::new(Mutex::new(output));
        Self {
            shim,
            gate,
            output,
            conversation: Conversation::default(),
            links: Vec::new(),
            reached_daemon: true,
        }
    }

    /// Serves until `input` ends and every reply is written. Returns false if the last request
    /// found no daemon.
    pub fn run(mut self, mut input: Stream) -> bool {
        let mut framer = Framer::default();
        let mut buffer = vec![0; READ_BUFFER_BYTES];
        let mut may_be_a_web_page = self.gate.is_some();
        let mut ended = false;
        while !ended {
            match input.read(&mut buffer) {
                Ok(length @ 1..) => framer.push(&buffer[..length]),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Ok(0) | Err(_) => {
                    framer.end_line();
                    ended = true;
                }
            }
            while let Some(frame) = framer.pop() {
                if std::mem::take(&mut may_be_a_web_page) && frame.is_http() {
                    return true;
                }
                self.forward(frame);
            }
        }
        self.finish()
    }

    fn forward(&mut self, frame: Frame) {
        let outgoing = self.conversation.read(frame);
        for id in &outgoing.cancelled {
            self.links.iter().for_each(|link| link.forget(id));
        }
        if let Err(error) = self.deliver(&outgoing) {
            self.reached_daemon = false;
            log(format_args!(
                "mcp:error reason=daemon_unavailable detail={error}"
            ));
            for owed in &outgoing.owed {
                let _ = lock(&self.output).write_all(&owed.failure(&error.to_string()));
            }
        }
        if let Some(conversation) = outgoing.then {
            self.conversation = conversation;
        }
    }

    fn deliver(&mut self, outgoing: &Outgoing) -> io::Result<()> {
        let send = |link: &mut Link| link.send(&outgoing.line, &outgoing.owed);
        // A notification is no reason to start a daemon. If it matters, it is replayed.
        if self.links.last_mut().is_some_and(send) || outgoing.owed.is_empty() {
            return Ok(());
        }
        self.links.retain(|link| !link.is_finished());
        // A daemon that is just stopping may still greet us, so one more try is worth it.
        for _ in 0..2 {
            let daemon = self.shim.connect(self.gate.as_ref(), &self.conversation)?;
            self.links.push(Link::new(daemon, &self.output, self.shim)?);
            if self.links.last_mut().is_some_and(send) {
                self.reached_daemon = true;
                return Ok(());
            }
        }
        Err(io::Error::other("the daemon closed the connection"))
    }

    fn finish(self) -> bool {
        self.links.iter().for_each(Link::finish_sending);
        let client = lock(&self.output).try_clone();
        let mut probes = self.gate.as_ref().map(|_| Probes::new());
        let mut probe = || {
            if probes.as_mut().is_some_and(Probes::take_due) {
                let _ = lock(&self.output).write_all(Probes::TEXT);
            }
        };
        for link in self.links {
            if client
                .as_ref()
                .is_ok_and(|client| client_leaves_first(client, &link, &mut probe))
            {
                link.abandon();
            }
            link.join();
        }
        self.reached_daemon
    }
}

/// Waits until the daemon has said everything, or nobody is left to hear it.
fn client_leaves_first(client: &Stream, link: &Link, mut meanwhile: impl FnMut()) -> bool {
    while !link.is_finished() {
        if let Some(hang_up) = wait_for_hang_up(client, link.socket(), Probes::GLANCE) {
            return hang_up == HangUp::Stream;
        }
        meanwhile();
    }
    false
}
