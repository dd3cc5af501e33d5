//! Serves line-framed connections from one pool of threads.
//!
//! Waking a thread costs more than most requests do, so the thread that the kernel wakes for a
//! request also runs it and writes the reply. Before it starts, it arms the socket again and makes
//! sure that another thread is waiting, so a slow call holds up nothing, not even a `ping` on the
//! same connection. An idle connection has no thread and no buffer.

mod peer;

use std::collections::{HashMap, VecDeque};
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use sno_config::Limits;
use sno_platform::socket::{Poller, Socket};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::access::{Gate, Standing};
use crate::connection::{Connection, Job};
use crate::listen::{Accepted, AsyncListener};
use crate::lock;
use crate::message::{self, RpcError};
use crate::service::{Service, Transport};
use peer::{Peer, Turn};

const READ_BUFFER_BYTES: usize = 32 << 10;

/// Threads beyond this many leave once they have waited for [`IDLE_LIMIT`].
const SPARE_THREADS: usize = 2;
const IDLE_LIMIT: Duration = Duration::from_secs(10);

/// A call this slow may have touched a lot of stack, so its thread leaves and gives that back.
const SLOW_CALL: Duration = Duration::from_millis(50);

pub struct Streams {
    service: Arc<dyn Service>,
    limits: Limits,
    stack_bytes: usize,
    poller: Arc<Poller>,
    peers: Mutex<HashMap<usize, Arc<Peer>>>,
    next_key: AtomicUsize,
    waiting_threads: AtomicUsize,
    calls: Mutex<Calls>,
}

/// Each connection has a bounded number of calls, so the queue is bounded too.
#[derive(Default)]
struct Calls {
    /// The threads that are inside `run_calls`.
    running: usize,
    /// Calls that wait for one of those threads, oldest first. Never left with none running.
    queued: VecDeque<(Arc<Peer>, Job)>,
}

impl Streams {
    /// `stack_bytes` is the stack of the threads that call `service`.
    pub fn start(
        service: Arc<dyn Service>,
        limits: Limits,
        stack_bytes: usize,
    ) -> io::Result<Arc<Self>> {
        let streams = Arc::new(Self {
            service,
            limits,
            stack_bytes,
            poller: Arc::new(Poller::new()?),
            peers: Mutex::default(),
            next_key: AtomicUsize::new(0),
            waiting_threads: AtomicUsize::new(0),
            calls: Mutex::default(),
        });
        (0..SPARE_THREADS).try_for_each(|_| streams.add_thread())?;
        Ok(streams)
    }

    /// Accepts connections until the future is dropped.
    pub async fn accept_from(self: Arc<Self>, listener: AsyncListener, gate: Gate) {
        let places = Arc::new(Semaphore::new(self.limits.connections));
        loop {
            let Accepted {
                socket,
                is_local,
                user,
            } = listener.accept().await;
            let gate = Arc::new(gate.for_peer(user));
            let Ok(permit) = Arc::clone(&places).try_acquire_owned() else {
                let _ = (&socket).write(&too_many_connections(self.limits.connections));
                continue;
            };
            let standing = if is_local {
                Standing::Local
            } else {
                Standing::of_network_client(&gate, None)
            };
            if let Err(error) =
                self.adopt(socket, listener.transport(), standing, &gate, Some(permit))
            {
                tracing::warn!(reason = %"connection_failed", detail = %error, "mcp:warning");
            }
        }
    }

    /// Serves standard input and output, which may be files or terminals, through a socket pair.
    /// `ended` is called once the last reply is written.
    pub fn serve_stdio(&self, gate: Gate, ended: impl FnOnce() + Send + 'static) -> io::Result<()> {
        sno_platform::stdio::make_blocking();
        let (served, replies) = Socket::pair()?;
        let requests = replies.try_clone()?;
        self.adopt(
            served,
            Transport::Stdio,
            Standing::Local,
            &Arc::new(gate),
            None,
        )?;
        std::thread::Builder::new()
            .name("stdin".into())
            .spawn(move || {
                pump(io::stdin(), &requests);
                requests.shutdown(Shutdown::Write)
            })?;
        std::thread::Builder::new()
            .name("stdout".into())
            .spawn(move || {
                pump(&replies, io::stdout());
                let _ = replies.shutdown(Shutdown::Both);
                ended();
            })?;
        Ok(())
    }

    /// Takes no further requests. Each connection closes once its accepted ones are answered.
    pub fn stop_reading(&self) {
        self.all_peers().iter().for_each(|peer| peer.stop_reading());
    }

    /// Closes every connection and cancels its calls.
    pub fn abort(&self) {
        self.all_peers().iter().for_each(|peer| peer.abort());
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.peers).is_empty()
    }

    fn all_peers(&self) -> Vec<Arc<Peer>> {
        lock(&self.peers).values().cloned().collect()
    }

    fn adopt(
        &self,
        socket: Socket,
        transport: Transport,
        standing: Standing,
        gate: &Arc<Gate>,
        permit: Option<OwnedSemaphorePermit>,
    ) -> io::Result<()> {
        socket.set_nonblocking()?;
        let key = self.next_key.fetch_add(1, Ordering::Relaxed);
        self.poller.add(&socket, key)?;
        let peer = Arc::new(Peer {
            key,
            socket,
            is_tcp: transport == Transport::Tcp,
            may_be_editor: transport == Transport::Socket && standing == Standing::Local,
            max_running: self.limits.calls_per_connection,
            connection: Connection::open(&self.service, transport, standing, Arc::clone(gate)),
            poller: Arc::clone(&self.poller),
            state: Mutex::default(),
            permit: permit.map(Arc::new),
        });
        lock(&self.peers).insert(key, Arc::clone(&peer));
        if !peer.start() {
            lock(&self.peers).remove(&key);
        }
        Ok(())
    }

    fn add_thread(self: &Arc<Self>) -> io::Result<()> {
        self.waiting_threads.fetch_add(1, Ordering::SeqCst);
        let streams = Arc::clone(self);
        let thread = std::thread::Builder::new()
            .name("calls".into())
            .stack_size(self.stack_bytes);
        thread
            .spawn(move || streams.serve())
            .map(drop)
            .inspect_err(|_| {
                self.waiting_threads.fetch_sub(1, Ordering::SeqCst);
            })
    }

    /// A thread counts as waiting except while it runs calls.
    fn serve(self: Arc<Self>) {
        let mut buffer = vec![0; READ_BUFFER_BYTES];
        loop {
            let Some(event) = self.poller.wait(IDLE_LIMIT) else {
                let leave = |waiting| (waiting > SPARE_THREADS).then(|| waiting - 1);
                match self
                    .waiting_threads
                    .fetch_update(Ordering::SeqCst, Ordering::SeqCst, leave)
                {
                    Ok(_) => return,
                    Err(_) => continue,
                }
            };
            let Some(peer) = lock(&self.peers).get(&event.key).cloned() else {
                continue;
            };
            let turn = peer.on_event(&event, &mut buffer);
            let Some(call) = self.settle(peer, turn).and_then(|call| self.admit(call)) else {
                continue;
            };
            if self.waiting_threads.fetch_sub(1, Ordering::SeqCst) == 1
                && let Err(error) = self.add_thread()
            {
                tracing::warn!(reason = %"no_spare_thread", detail = %error, "mcp:warning");
            }
            let started = Instant::now();
            self.run_calls(call);
            self.service.tidy();
            if started.elapsed() > SLOW_CALL && self.add_thread().is_ok() {
                return;
            }
            self.waiting_threads.fetch_add(1, Ordering::SeqCst);
        }
    }

    fn settle(&self, peer: Arc<Peer>, turn: Turn) -> Option<(Arc<Peer>, Job)> {
        if peer.starts_to_need_probes() {
            let (thread, peer) = (std::thread::Builder::new(), Arc::clone(&peer));
            if let Err(error) = thread.name("probes".into()).spawn(move || peer.probe()) {
                tracing::warn!(reason = %"no_spare_thread", detail = %error, "mcp:warning");
            }
        }
        match turn {
            Turn::Run(job) => return Some((peer, job)),
            Turn::Closed => drop(lock(&self.peers).remove(&peer.key)),
            Turn::HandOver(connection) => {
                lock(&self.peers).remove(&peer.key);
                Arc::clone(&self.service).serve_editor(connection);
            }
            Turn::Wait => {}
        }
        None
    }

    /// Gives the call back if it may run now, and queues it if not. A connection's only call
    /// always may, so that a few clients with many slow calls cannot shut the others out.
    fn admit(&self, call: (Arc<Peer>, Job)) -> Option<(Arc<Peer>, Job)> {
        let mut calls = lock(&self.calls);
        if calls.running >= self.limits.running_calls && !call.0.has_one_call() {
            calls.queued.push_back(call);
            return None;
        }
        calls.running += 1;
        Some(call)
    }

    /// Runs an admitted call. The thread keeps that call's place among the running ones for as long
    /// as there is another call to pass it to, so no queued call needs a thread to be woken.
    fn run_calls(&self, first: (Arc<Peer>, Job)) {
        let mut next = Some(first);
        while let Some((peer, job)) = next {
            let turn = peer.run(job);
            next = match self.settle(peer, turn) {
                // As in `admit`, a connection's only call never waits.
                Some((peer, job)) if peer.has_one_call() => Some((peer, job)),
                following => self.next_queued_call(following),
            };
        }
    }

    /// Passes a finished call's place to the call that has waited longest, or else gives it up.
    /// `following` is the next call of the same connection, which queues behind the others.
    fn next_queued_call(&self, following: Option<(Arc<Peer>, Job)>) -> Option<(Arc<Peer>, Job)> {
        // One lock for all of it: a call that was queued between the look at the queue and the
        // lowering of the count could be left with no thread to take it.
        let mut calls = lock(&self.calls);
        calls.queued.extend(following);
        // `admit` lets a connection's only call exceed the limit. While the count is above it, a
        // place is given up though calls wait. The threads that still run take those later.
        if calls.running <= self.limits.running_calls
            && let Some(call) = calls.queued.pop_front()
        {
            return Some(call);
        }
        calls.running -= 1;
        None
    }
}

pub(crate) fn too_many_connections(limit: usize) -> Vec<u8> {
    let text = format!(
        "too_many_connections: this listener has {limit} open; close some, or raise limits.connections"
    );
    message::response(None, Err(&RpcError::new(RpcError::UNAVAILABLE, text)))
}

/// Copies until either side ends, passing each piece on at once.
fn pump(mut from: impl Read, mut to: impl Write) {
    let mut buffer = vec![0; READ_BUFFER_BYTES];
    loop {
        match from.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(length @ 1..)
                if to
                    .write_all(&buffer[..length])
                    .and_then(|()| to.flush())
                    .is_ok() => {}
            _ => return,
        }
    }
}
