//! Runs a program that we do not trust to end, to read its input, or to clean up after itself.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::ioctl_fionbio;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use sno_toolchain::Watch;

/// How often the deadline, the cancel flag and the exit are looked at while nothing is printed.
const TICK: Timespec = nanoseconds(10_000_000);
/// With its output closed, a process is about to exit.
const LAST_TICK: Timespec = nanoseconds(500_000);
/// The most that a pipe holds, unless the system's limit was raised.
const PIPE_BYTES: u64 = 1 << 20;

/// A shell adds the signal to this for the exit code of a process that was killed.
pub(super) const KILLED: i32 = 128;

const fn nanoseconds(count: i32) -> Timespec {
    Timespec {
        tv_sec: 0,
        tv_nsec: count as _,
    }
}

pub(super) struct Finished {
    /// `None` if we stopped it.
    pub exit_code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Keeps `max_bytes` of each output. When this returns, the whole process group has been killed.
pub(super) fn run(
    command: &mut Command,
    input: &[u8],
    deadline: Instant,
    max_bytes: usize,
    watch: &dyn Watch,
) -> io::Result<Finished> {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut group = Group(command.process_group(0).spawn()?);
    let mut stdin = without_waiting(group.0.stdin.take())?;
    let mut stdout = Capture::new(without_waiting(group.0.stdout.take())?, max_bytes);
    let mut stderr = Capture::new(without_waiting(group.0.stderr.take())?, max_bytes);
    let (started, mut reported_sec, mut unsent) = (Instant::now(), 0, input);
    let exited = loop {
        match stdin.as_mut().map(|pipe| pipe.write(unsent)) {
            Some(Ok(sent)) if sent < unsent.len() => unsent = &unsent[sent..],
            Some(Err(error)) if error.kind() == ErrorKind::WouldBlock => {}
            _ => stdin = None,
        }
        stdout.read_ready();
        stderr.read_ready();
        let exited = group.leader_has_exited()?;
        if exited || Instant::now() >= deadline || watch.is_cancelled() {
            break exited;
        }
        if started.elapsed().as_secs() > reported_sec {
            reported_sec = started.elapsed().as_secs();
            watch.still_running(started.elapsed());
        }
        let mut pipes: Vec<PollFd> = [
            stdin.as_ref().map(|pipe| PollFd::new(pipe, PollFlags::OUT)),
            stdout
                .pipe
                .as_ref()
                .map(|pipe| PollFd::new(pipe, PollFlags::IN)),
            stderr
                .pipe
                .as_ref()
                .map(|pipe| PollFd::new(pipe, PollFlags::IN)),
        ]
        .into_iter()
        .flatten()
        .collect();
        let tick = if pipes.is_empty() { LAST_TICK } else { TICK };
        // A signal only ends the wait early.
        poll(&mut pipes, Some(&tick)).ok();
    };
    group.kill();
    let status = group.0.wait()?;
    let exit_code = status
        .code()
        .or(status.signal().map(|signal| KILLED + signal));
    Ok(Finished {
        exit_code: exit_code.filter(|_| exited),
        stdout: stdout.finish(),
        stderr: stderr.finish(),
    })
}

fn without_waiting<P: AsFd>(pipe: Option<P>) -> io::Result<Option<P>> {
    pipe.iter().try_for_each(|pipe| ioctl_fionbio(pipe, true))?;
    Ok(pipe)
}

/// A child and all that it starts.
struct Group(Child);

impl Group {
    /// It is not reaped, so that the group's id cannot pass to another process before the kill.
    fn leader_has_exited(&self) -> io::Result<bool> {
        let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(waitid(WaitId::Pid(Pid::from_child(&self.0)), peek)?.is_some())
    }

    fn kill(&mut self) {
        kill_process_group(Pid::from_child(&self.0), Signal::KILL).ok();
        // The leader may have left its group.
        self.0.kill().ok();
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if matches!(self.0.try_wait(), Ok(None)) {
            self.kill();
            self.0.wait().ok();
        }
    }
}

/// The start of what comes through a pipe. The rest is counted and dropped.
struct Capture<P> {
    pipe: Option<P>,
    kept: Vec<u8>,
    max_bytes: usize,
    dropped: usize,
}

impl<P: Read> Capture<P> {
    fn new(pipe: Option<P>, max_bytes: usize) -> Self {
        Capture {
            pipe,
            kept: Vec::new(),
            max_bytes,
            dropped: 0,
        }
    }

    /// Takes at most a pipeful, so that an endless writer cannot keep us from the deadline.
    fn read_ready(&mut self) {
        let Some(pipe) = &mut self.pipe else { return };
        let is_open = match pipe.take(PIPE_BYTES).read_to_end(&mut self.kept) {
            Ok(count) => count as u64 == PIPE_BYTES,
            Err(error) => error.kind() == ErrorKind::WouldBlock,
        };
        self.dropped += self.kept.len().saturating_sub(self.max_bytes);
        self.kept.truncate(self.max_bytes);
        self.pipe.take_if(|_| !is_open);
    }

    fn finish(mut self) -> String {
        self.read_ready();
        let mut text = String::from_utf8_lossy(&self.kept).into_owned();
        if self.dropped > 0 {
            text += &format!("\n[output cut: {} more bytes]\n", self.dropped);
        }
        text
    }
}
