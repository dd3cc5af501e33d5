//! What one run has open, and how it waits for any of it.
//!
//! A call that would have to wait gives [`WOULD_BLOCK`], and [`World::poll`] tells when to try again.

use std::collections::HashMap;
use std::io::{self, Cursor, ErrorKind, Read, Write};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Duration;

use sno_platform::readiness::{self, Readiness};
use sno_std::host::{OpenMode, STANDARD_INPUT, WOULD_BLOCK};

use super::descriptor::Descriptor;
use super::files;
use super::network::{self, Destination};
use super::refusal::{Answer, Refusal, require};
use crate::{Access, Console, Failure, Grant, Job};

/// Where a sandboxed program's commands are looked for. It does not see the daemon's own `PATH`.
const SANDBOX_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
/// A thread outlives a timeout while it looks a name up, so descriptors do not bound these.
const MAX_THREADS: usize = 4096;
const THREAD_STACK_BYTES: usize = 1 << 20;
const INPUT_CHUNK_BYTES: usize = 64 << 10;

/// Numbers are never reused, so a closed descriptor stays closed.
#[derive(Default)]
pub(super) struct World {
    open: HashMap<i64, Descriptor>,
    last_number: i64,
    written_bytes: usize,
    /// Made for the first thing that can be waited for.
    readiness: Option<Readiness>,
    ready: Vec<usize>,
    /// A read of standard input on another thread, and what is left of the last one.
    input_read: Option<Receiver<io::Result<Vec<u8>>>>,
    input: Cursor<Vec<u8>>,
    started_processes: bool,
}

impl World {
    pub fn write_file(&mut self, job: &Job, path: &str, bytes: &[u8], appends: bool) -> Answer {
        require(job, Grant::Write, "Writing files")?;
        self.count_written(job, bytes.len())?;
        let written = files::create(job, path, appends)?.write_all(bytes);
        written.map_err(|error| Refusal::io(&format!("write {path}"), &error))?;
        Ok(bytes.len() as i64)
    }

    pub fn open(&mut self, job: &Job, path: &str, mode: OpenMode) -> Answer {
        let is_for_writing = matches!(mode, OpenMode::Write | OpenMode::Append);
        if is_for_writing {
            require(job, Grant::Write, "Writing files")?;
        }
        // The library closes a file that it reads whole.
        if mode != OpenMode::Whole {
            self.need_room(job)?;
        }
        let descriptor = match mode {
            OpenMode::Read => Descriptor::File(files::open(job, path)?),
            OpenMode::Whole => files::open_whole(job, path)?,
            OpenMode::Write => Descriptor::File(files::create(job, path, false)?),
            OpenMode::Append => Descriptor::File(files::create(job, path, true)?),
        };
        let number = self.next_number();
        if let Descriptor::File(file) = &descriptor
            && readiness::is_own_stream(file, path, is_for_writing)
        {
            // A device that cannot be watched, such as /dev/zero, never waits.
            let _ = self.watch(&descriptor, number);
        }
        self.open.insert(number, descriptor);
        Ok(number)
    }

    pub fn read(&mut self, number: i64, buffer: &mut [u8]) -> Answer {
        let descriptor = self.get(number)?;
        status(|| descriptor.read(buffer))
    }

    /// Other processes share standard input, so it must stay blocking, and a thread waits for it.
    pub fn read_input(&mut self, console: &impl Console, buffer: &mut [u8]) -> Answer {
        status(|| {
            if self.input_read.is_none() {
                match self.input.read(buffer)? {
                    0 if console.has_input() => return console.input().read(buffer),
                    0 => self.input_read = Some(self.start_reading(console.input())?),
                    count => return Ok(count),
                }
            }
            let chunk = self.input_read.as_ref().and_then(finished);
            let chunk = chunk.ok_or(ErrorKind::WouldBlock)?;
            self.input_read = None;
            self.input = Cursor::new(chunk?);
            self.input.read(buffer)
        })
    }

    fn start_reading(
        &mut self,
        mut input: Box<dyn Read + Send>,
    ) -> io::Result<Receiver<io::Result<Vec<u8>>>> {
        self.on_a_thread(STANDARD_INPUT, move || {
            let mut chunk = vec![0; INPUT_CHUNK_BYTES];
            // Nothing would follow a `WouldBlock` from here, so no error keeps its kind.
            let count = input.read(&mut chunk).map_err(io::Error::other)?;
            chunk.truncate(count);
            Ok(chunk)
        })
    }

    pub fn write(&mut self, job: &Job, number: i64, bytes: &[u8]) -> Answer {
        let is_file = matches!(self.get(number)?, Descriptor::File(_));
        let before = self.written_bytes;
        if is_file {
            self.count_written(job, bytes.len())?;
        }
        let descriptor = self.get(number)?;
        let written = status(|| descriptor.write(bytes))?;
        if is_file {
            self.written_bytes = before.saturating_add(written.max(0) as usize);
        }
        // A standard stream may have been handed over non-blocking, and is not watched yet.
        if is_file
            && written == WOULD_BLOCK
            && let Some(file) = self.open.remove(&number)
        {
            let _ = self.watch(&file, number);
            self.open.insert(number, file);
        }
        Ok(written)
    }

    /// Gives 0, or for a command that is still running a number to [settle](World::settle).
    pub fn close(&mut self, number: i64) -> Answer {
        let Some(Descriptor::Process(mut child, output)) = self.open.remove(&number) else {
            return Ok(0);
        };
        drop(output);
        if !matches!(child.try_wait(), Ok(None)) {
            return Ok(0);
        }
        let waiting = self.add_pending(move || child.wait().map(|_| None));
        waiting.map_err(|error| Refusal::io("wait for the command", &error))
    }

    /// Gives 0 once a connection is made or a command has ended. A failure frees the number.
    pub fn settle(&mut self, number: i64) -> Answer {
        let Descriptor::Pending(work) = self.get(number)? else {
            return Ok(0);
        };
        let Some(outcome) = finished(work) else {
            return Ok(WOULD_BLOCK);
        };
        self.open.remove(&number);
        if let Some(descriptor) = outcome.map_err(Refusal::reason)? {
            self.watch(&descriptor, number).map_err(Refusal::reason)?;
            self.open.insert(number, descriptor);
        }
        Ok(0)
    }

    pub fn listen(&mut self, job: &Job, host: &str, port: i64) -> Answer {
        require(job, Grant::Network, "Using the network")?;
        self.need_room(job)?;
        let listener = network::listen(job, host, network::port_number(port)?)?;
        let added = self.add_watched(Descriptor::Listener(listener));
        added.map_err(|error| Refusal::io("listen", &error))
    }

    pub fn accept(&mut self, job: &Job, number: i64) -> Answer {
        self.need_room(job)?;
        let accepted = self.get(number)?.accept().map(network::with_nodelay);
        match accepted.and_then(|socket| self.add_watched(Descriptor::Socket(socket))) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(WOULD_BLOCK),
            added => added.map_err(|error| Refusal::io("accept a connection", &error)),
        }
    }

    /// Gives a number to [settle](World::settle). A negative timeout is none.
    pub fn connect(
        &mut self,
        job: &Job,
        host: &str,
        port: i64,
        timeout_ms: i64,
        uses_tls: bool,
    ) -> Answer {
        require(job, Grant::Network, "Using the network")?;
        self.need_room(job)?;
        let destination = Destination {
            host: host.to_owned(),
            port: network::port_number(port)?,
            uses_tls,
            timeout: duration(timeout_ms),
        };
        let started = self.add_pending(move || destination.connect().map(Some));
        started.map_err(|error| Refusal::io(&format!("connect to {host}:{port}"), &error))
    }

    /// Starts a shell command whose output the program reads.
    pub fn start_process(&mut self, job: &Job, line: &str) -> Answer {
        require(job, Grant::Process, "Starting processes")?;
        self.need_room(job)?;
        let mut command = Command::new("/bin/sh");
        command.arg("-c").arg(line);
        command.stdin(Stdio::null()).stdout(Stdio::piped());
        if let Access::Sandboxed(sandbox) = &job.access {
            command.env_clear().env("PATH", SANDBOX_PATH);
            command.stderr(Stdio::null());
            if let Some(root) = &sandbox.root {
                command.current_dir(root.path());
            }
        }
        let failed = |error| Refusal::io("start the command", &error);
        let started = command.envs(job.env.iter().cloned()).spawn();
        let mut child = started.map_err(failed)?;
        self.started_processes = true;
        let output = child.stdout.take().ok_or_else(closed)?;
        let added = self.add_watched(Descriptor::Process(child, output));
        added.map_err(failed)
    }

    /// Waits until something has changed, and gives how many have. A negative timeout is none.
    pub fn poll(&mut self, timeout_ms: i64) -> i64 {
        self.ready.clear();
        if let Some(readiness) = &mut self.readiness {
            readiness.wait(duration(timeout_ms), &mut self.ready);
        }
        self.ready.len() as i64
    }

    /// The number of one that the last [`World::poll`] found.
    pub fn ready(&self, position: i64) -> i64 {
        self.ready
            .get(position as usize)
            .map_or(-1, |key| *key as i64)
    }

    /// Whether processes or threads may outlive the run.
    pub fn leaves_work_running(&self) -> bool {
        self.started_processes || self.input_read.is_some() || self.threads() > 0
    }

    pub fn get(&mut self, number: i64) -> Answer<&mut Descriptor> {
        self.open.get_mut(&number).ok_or_else(closed)
    }

    pub fn count_written(&mut self, job: &Job, bytes: usize) -> Answer<()> {
        let limit = job.limits.written_bytes;
        self.written_bytes = self.written_bytes.saturating_add(bytes);
        if self.written_bytes <= limit {
            return Ok(());
        }
        let message = format!("One run may write at most {limit} bytes to files");
        Err(Refusal(Failure::PermissionDenied, message))
    }

    fn need_room(&self, job: &Job) -> Answer<()> {
        let limit = job.limits.descriptors;
        if self.open.len() < limit {
            return Ok(());
        }
        let message =
            format!("Too many open descriptors: the limit is {limit}, so close some with fd_close");
        Err(Refusal(Failure::TooManyDescriptors, message))
    }

    fn next_number(&mut self) -> i64 {
        self.last_number += 1;
        self.last_number
    }

    fn add_watched(&mut self, descriptor: Descriptor) -> io::Result<i64> {
        let number = self.next_number();
        self.watch(&descriptor, number)?;
        self.open.insert(number, descriptor);
        Ok(number)
    }

    fn add_pending(
        &mut self,
        work: impl FnOnce() -> io::Result<Option<Descriptor>> + Send + 'static,
    ) -> io::Result<i64> {
        let number = self.next_number();
        let outcome = self.on_a_thread(number, work)?;
        self.open.insert(number, Descriptor::Pending(outcome));
        Ok(number)
    }

    fn readiness(&mut self) -> io::Result<&Readiness> {
        match &mut self.readiness {
            Some(readiness) => Ok(readiness),
            none => Ok(none.insert(Readiness::new()?)),
        }
    }

    fn watch(&mut self, descriptor: &Descriptor, number: i64) -> io::Result<()> {
        let (readiness, key) = (self.readiness()?, number as usize);
        match descriptor {
            Descriptor::File(file) => readiness.watch(file, key),
            Descriptor::Listener(listener) => readiness.watch(listener, key),
            Descriptor::Socket(socket) => readiness.watch(socket, key),
            Descriptor::Tls(stream) => readiness.watch(stream.socket(), key),
            Descriptor::Process(_, output) => readiness.watch(output, key),
            Descriptor::Screened(_) | Descriptor::Pending(_) => Ok(()),
        }
    }

    /// Each holds the notifier until it ends.
    fn threads(&self) -> usize {
        let holders = |readiness: &Readiness| Arc::strong_count(readiness.notifier()) - 1;
        self.readiness.as_ref().map_or(0, holders)
    }

    /// Does what only blocking can do. A poll then tells of `number`.
    fn on_a_thread<T: Send + 'static>(
        &mut self,
        number: i64,
        work: impl FnOnce() -> io::Result<T> + Send + 'static,
    ) -> io::Result<Receiver<io::Result<T>>> {
        if self.threads() >= MAX_THREADS {
            let message = format!("{MAX_THREADS} connections or commands are awaited already");
            return Err(io::Error::other(message));
        }
        let notifier = self.readiness()?.notifier().clone();
        let (sender, outcome) = mpsc::channel();
        let thread = std::thread::Builder::new().stack_size(THREAD_STACK_BYTES);
        thread.spawn(move || {
            // The program may have stopped waiting.
            let _ = sender.send(work());
            notifier.notify(number as usize);
        })?;
        Ok(outcome)
    }
}

/// A count, [`WOULD_BLOCK`], or the system's reason, to which the library adds what was being done.
pub(super) fn status(mut attempt: impl FnMut() -> io::Result<usize>) -> Answer {
    loop {
        match attempt() {
            Ok(count) => return Ok(count as i64),
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(WOULD_BLOCK),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(Refusal::reason(error)),
        }
    }
}

fn finished<T>(work: &Receiver<io::Result<T>>) -> Option<io::Result<T>> {
    match work.try_recv() {
        Ok(outcome) => Some(outcome),
        Err(TryRecvError::Empty) => None,
        Err(lost) => Some(Err(io::Error::other(lost))),
    }
}

fn duration(milliseconds: i64) -> Option<Duration> {
    u64::try_from(milliseconds).ok().map(Duration::from_millis)
}

fn closed() -> Refusal {
    Refusal(
        Failure::ClosedDescriptor,
        "This descriptor is closed".to_owned(),
    )
}
