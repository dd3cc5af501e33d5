//! One worker, as its parent sees it.

use std::io;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use sno_exec::{Console, Stack, Stop};
use sno_platform::memory;
use sno_platform::process::{ProcessGroup, call_by_name, this_executable};
use sno_platform::socket::Socket;

use super::ledger::Eviction;
use super::{Finish, FromWorker, Inbox, ToWorker, send};
use crate::output::Sink;

/// How often a waiting caller looks at its deadline, its worker's memory, and for cancellation.
pub(super) const GLANCE: Duration = Duration::from_millis(10);
const TIME_FOR_SAFE_PINS: Duration = Duration::from_millis(500);
const TIME_FOR_SAMPLES: Duration = Duration::from_millis(500);
const SEND_TIMEOUT: Duration = Duration::from_secs(30);

/// Why a worker will not finish.
pub(super) enum Halt {
    Stopped(Stop),
    Evicted(Eviction),
    Lost(io::Error),
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Halt {
        Halt::Lost(error)
    }
}

/// Decides whether the worker may go on.
pub(super) type Glance<'a> = &'a mut dyn FnMut(&Worker) -> Result<(), Halt>;

/// A process that leads its own group. Dropping it kills the group.
pub(super) struct Worker {
    process: ProcessGroup,
    socket: Socket,
}

impl Worker {
    pub fn start() -> io::Result<Worker> {
        let (socket, workers_end) = Socket::pair()?;
        socket.set_read_timeout(Some(GLANCE))?;
        socket.set_write_timeout(Some(SEND_TIMEOUT))?;
        let mut command = Command::new(this_executable()?);
        call_by_name(&mut command, std::env::args_os().next().unwrap_or_default());
        command
            .arg("worker")
            .stdin(workers_end)
            .stdout(Stdio::null());
        let process = ProcessGroup::spawn(&mut command)?;
        Ok(Worker { process, socket })
    }

    pub fn perform(
        &self,
        task: &ToWorker,
        sink: &mut Sink,
        keep: &mut dyn FnMut(Vec<u8>),
        glance: Glance,
        inbox: &mut Inbox,
    ) -> Result<Finish, Halt> {
        send(&self.socket, task)?;
        loop {
            match inbox.take()? {
                None => {
                    glance(self)?;
                    inbox.fill(&self.socket)?;
                }
                Some(FromWorker::Compiled(code)) => keep(code),
                Some(FromWorker::Printed(bytes)) => sink
                    .write(&bytes)
                    .map_err(|_| Halt::Stopped(Stop::OutputClosed))?,
                Some(FromWorker::Noted(note)) => sink.note(note),
                Some(FromWorker::PrintedError(bytes)) => sink
                    .write_error(&bytes)
                    .map_err(|_| Halt::Stopped(Stop::OutputClosed))?,
                Some(FromWorker::WantsInput { max_bytes }) => self.send_input(sink, max_bytes)?,
                Some(FromWorker::Sampled(_)) => {}
                Some(FromWorker::Finished(finish)) => return Ok(finish),
            }
        }
    }

    /// Asks where a program is that is about to be killed. What else it still says is dropped.
    pub fn sample(&self, inbox: &mut Inbox) -> io::Result<Vec<Stack>> {
        let asked = Instant::now();
        send(&self.socket, &ToWorker::Sample)?;
        while asked.elapsed() < TIME_FOR_SAMPLES {
            match inbox.take()? {
                Some(FromWorker::Sampled(stacks)) => return Ok(stacks),
                Some(_) => {}
                None => inbox.fill(&self.socket)?,
            }
        }
        Ok(Vec::new())
    }

    /// Reads this process's standard input on another thread, so that the deadline still holds and
    /// the program's other tasks are still heard.
    fn send_input(&self, sink: &Sink, max_bytes: usize) -> io::Result<()> {
        let (mut input, socket) = (sink.input(), self.socket.try_clone()?);
        std::thread::Builder::new().spawn(move || {
            let mut bytes = vec![0; max_bytes];
            let read = input.read(&mut bytes).map_err(|error| error.to_string());
            let answer = read.map(|count| bytes[..count].to_vec().into());
            // The worker may have ended meanwhile.
            let _ = send(&socket, &ToWorker::Input(answer));
        })?;
        Ok(())
    }

    /// 0 where the system does not say.
    pub fn resident_bytes(&self) -> usize {
        memory::resident_bytes(self.process.leader_id()).unwrap_or(0)
    }

    pub fn is_alive(&self) -> bool {
        matches!(self.process.leader_has_exited(), Ok(false))
    }

    pub fn cause_of_loss(&self, error: &io::Error) -> Stop {
        tracing::warn!(reason = %"worker_lost", pid = self.process.leader_id(), "mcp:warning");
        Stop::WorkerKilled(format!(
            "its worker process ended first, perhaps because the machine ran out of memory ({error})"
        ))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // This ends a worker at once, unless its program has pins to make safe first.
        self.process.terminate_leader();
        let asked = Instant::now();
        while self.is_alive() && asked.elapsed() < TIME_FOR_SAFE_PINS {
            std::thread::sleep(Duration::from_micros(200));
        }
    }
}
