//! A child and all that it starts.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group};

/// A shell adds the signal to this for the exit code of a process that was killed.
pub const KILLED: i32 = 128;

/// Dropping it kills every process in it.
pub struct ProcessGroup {
    leader: Child,
    /// The leader is reaped only after the kill, so that the group's id cannot pass to another process.
    is_reaped: bool,
}

impl ProcessGroup {
    pub fn spawn(command: &mut Command) -> io::Result<ProcessGroup> {
        Ok(ProcessGroup {
            leader: command.process_group(0).spawn()?,
            is_reaped: false,
        })
    }

    pub fn leader_id(&self) -> u32 {
        self.leader.id()
    }

    /// The leader's pipes, on which reads and writes give `WouldBlock` in place of waiting.
    pub fn take_pipes(
        &mut self,
    ) -> io::Result<(Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>)> {
        Ok((
            nonblocking(self.leader.stdin.take())?,
            nonblocking(self.leader.stdout.take())?,
            nonblocking(self.leader.stderr.take())?,
        ))
    }

    pub fn leader_has_exited(&self) -> io::Result<bool> {
        let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let leader = WaitId::Pid(Pid::from_child(&self.leader));
        Ok(rustix::process::waitid(leader, peek)?.is_some())
    }

    /// Asks the leader to end, which gives it the chance to clean up.
    pub fn terminate_leader(&self) {
        let _ = kill_process(Pid::from_child(&self.leader), Signal::TERM);
    }

    /// Kills whatever is left, and gives the leader's exit code as a shell would.
    pub fn finish(mut self) -> io::Result<Option<i32>> {
        self.kill_and_reap()
    }

    fn kill_and_reap(&mut self) -> io::Result<Option<i32>> {
        self.is_reaped = true;
        let _ = kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
        // The leader may have left its group.
        let _ = self.leader.kill();
        let status = self.leader.wait()?;
        let by_signal = status.signal().map(|signal| KILLED + signal);
        Ok(status.code().or(by_signal))
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        if !self.is_reaped {
            let _ = self.kill_and_reap();
        }
    }
}

fn nonblocking<P: AsFd>(pipe: Option<P>) -> io::Result<Option<P>> {
    if let Some(pipe) = &pipe {
        rustix::io::ioctl_fionbio(pipe, true)?;
    }
    Ok(pipe)
}

/// Waits until one of the pipes can be used, or for `timeout`. It may return sooner.
pub fn wait_for_pipes(
    stdin: Option<&ChildStdin>,
    stdout: Option<&ChildStdout>,
    stderr: Option<&ChildStderr>,
    timeout: Duration,
) {
    let pipes = [
        stdin.map(|pipe| PollFd::new(pipe, PollFlags::OUT)),
        stdout.map(|pipe| PollFd::new(pipe, PollFlags::IN)),
        stderr.map(|pipe| PollFd::new(pipe, PollFlags::IN)),
    ];
    let mut pipes: Vec<PollFd> = pipes.into_iter().flatten().collect();
    let _ = poll(&mut pipes, Timespec::try_from(timeout).ok().as_ref());
}

/// Kills the group that this process leads, itself included. If it leads none, nothing happens.
pub fn kill_own_group() {
    let _ = kill_process_group(rustix::process::getpid(), Signal::KILL);
}
