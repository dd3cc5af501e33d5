//! Starting, reusing and killing workers.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};
use sno_exec::{Console, Ending, Stop};

use super::{FromWorker, Inbox, Request, ToWorker, send, this_executable};
use crate::output::Sink;
use crate::{Watch, cores, lock};

/// How often a waiting caller looks at its deadline and for cancellation.
const GLANCE: Duration = Duration::from_millis(10);
const SEND_TIMEOUT: Duration = Duration::from_secs(30);
/// More workers than cores, so that a few endless loops keep nobody else waiting.
const MIN_WORKERS: usize = 16;
const MAX_IDLE_WORKERS: usize = 4;

pub(crate) struct Pool {
    max_busy: usize,
    workers: Mutex<Workers>,
    freed: Condvar,
}

#[derive(Default)]
struct Workers {
    idle: Vec<Worker>,
    busy: usize,
}

/// The right to keep one worker busy.
struct Slot<'a>(&'a Pool);

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        lock(&self.0.workers).busy -= 1;
        self.0.freed.notify_one();
    }
}

impl Pool {
    pub fn new(max_busy: Option<usize>) -> Pool {
        Pool {
            max_busy: max_busy
                .unwrap_or_else(|| MIN_WORKERS.max(2 * cores()))
                .max(1),
            workers: Mutex::default(),
            freed: Condvar::new(),
        }
    }

    /// Waits for a free worker and runs the program in it. The time limit starts with the run.
    pub fn run(
        &self,
        request: Request,
        sink: &mut Sink,
        keep: &mut dyn FnMut(Vec<u8>),
        watch: &dyn Watch,
    ) -> Ending {
        let Some(_slot) = self.wait_for_slot(watch) else {
            return Stop::Cancelled.into();
        };
        let mut worker = match self.take_idle().map_or_else(Worker::start, Ok) {
            Ok(worker) => worker,
            Err(error) => return Stop::Internal(format!("cannot start a worker: {error}")).into(),
        };
        let mut clock = Clock {
            started: Instant::now(),
            limit: request.job.limits.time,
            seconds_told: 0,
            watch,
        };
        match worker.run(request, sink, keep, &mut clock) {
            Ok(ending) => {
                // Dropping the worker ends whatever the program left running.
                if !ending.started_processes {
                    self.put_idle(worker);
                }
                ending
            }
            Err(Halt::Stopped(stop)) => stop.into(),
            Err(Halt::Lost(error)) => worker.cause_of_loss(&error).into(),
        }
    }

    fn wait_for_slot(&self, watch: &dyn Watch) -> Option<Slot<'_>> {
        let mut workers = lock(&self.workers);
        while workers.busy >= self.max_busy {
            if watch.is_cancelled() {
                return None;
            }
            let waited = self.freed.wait_timeout(workers, GLANCE);
            workers = waited.unwrap_or_else(PoisonError::into_inner).0;
        }
        workers.busy += 1;
        Some(Slot(self))
    }

    fn take_idle(&self) -> Option<Worker> {
        std::iter::from_fn(|| lock(&self.workers).idle.pop()).find(Worker::is_alive)
    }

    fn put_idle(&self, worker: Worker) {
        let mut workers = lock(&self.workers);
        if workers.idle.len() < MAX_IDLE_WORKERS {
            workers.idle.push(worker);
        }
    }
}

/// Why a worker will not report an ending.
enum Halt {
    Stopped(Stop),
    Lost(io::Error),
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Halt {
        Halt::Lost(error)
    }
}

struct Clock<'a> {
    started: Instant,
    limit: Option<Duration>,
    seconds_told: u64,
    watch: &'a dyn Watch,
}

impl Clock<'_> {
    fn glance(&mut self) -> Result<(), Halt> {
        let elapsed = self.started.elapsed();
        if self.watch.is_cancelled() {
            return Err(Halt::Stopped(Stop::Cancelled));
        }
        if self.limit.is_some_and(|limit| elapsed >= limit) {
            return Err(Halt::Stopped(Stop::Timeout));
        }
        if elapsed.as_secs() > self.seconds_told {
            self.seconds_told = elapsed.as_secs();
            self.watch.still_running(elapsed);
        }
        Ok(())
    }
}

/// A process that leads its own group. Dropping it kills the group.
struct Worker {
    process: Child,
    socket: UnixStream,
}

impl Worker {
    fn start() -> io::Result<Worker> {
        let (socket, workers_end) = UnixStream::pair()?;
        socket.set_read_timeout(Some(GLANCE))?;
        socket.set_write_timeout(Some(SEND_TIMEOUT))?;
        let process = Command::new(this_executable()?)
            .arg0(std::env::args_os().next().unwrap_or_default())
            .arg("worker")
            .stdin(OwnedFd::from(workers_end))
            .stdout(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok(Worker { process, socket })
    }

    fn run(
        &mut self,
        request: Request,
        sink: &mut Sink,
        keep: &mut dyn FnMut(Vec<u8>),
        clock: &mut Clock,
    ) -> Result<Ending, Halt> {
        send(&self.socket, &ToWorker::Run(Box::new(request)))?;
        let mut inbox = Inbox::default();
        loop {
            match inbox.take()? {
                None => {
                    clock.glance()?;
                    inbox.fill(&self.socket)?;
                }
                Some(FromWorker::Compiled(code)) => keep(code),
                Some(FromWorker::Printed(bytes)) => sink
                    .write(&bytes)
                    .map_err(|_| Halt::Stopped(Stop::OutputClosed))?,
                Some(FromWorker::Noted(note)) => sink.note(note),
                Some(FromWorker::WantsLine { max_bytes }) => {
                    let line = read_line(sink.clone(), max_bytes, clock)?;
                    let line = line.map_err(|error| error.to_string());
                    send(&self.socket, &ToWorker::Line(line))?;
                }
                Some(FromWorker::Ended(ending)) => return Ok(ending),
            }
        }
    }

    /// Looks without reaping, so that the process id stays ours until the group is killed.
    fn is_alive(&self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let id = WaitId::Pid(Pid::from_child(&self.process));
        matches!(rustix::process::waitid(id, options), Ok(None))
    }

    fn cause_of_loss(&self, error: &io::Error) -> Stop {
        Stop::Internal(format!(
            "worker process {} ended before the program did, perhaps because the machine ran out \
             of memory ({error})",
            self.process.id()
        ))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        rustix::process::kill_process_group(Pid::from_child(&self.process), Signal::KILL).ok();
        self.process.wait().ok();
    }
}

/// Reads this process's standard input on another thread, so that the deadline still holds.
fn read_line(
    mut sink: Sink,
    max_bytes: usize,
    clock: &mut Clock,
) -> Result<io::Result<Vec<u8>>, Halt> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || sender.send(sink.read_line(max_bytes)))?;
    loop {
        match receiver.recv_timeout(GLANCE) {
            Ok(line) => return Ok(line),
            Err(RecvTimeoutError::Timeout) => clock.glance()?,
            Err(RecvTimeoutError::Disconnected) => return Ok(Ok(Vec::new())),
        }
    }
}
