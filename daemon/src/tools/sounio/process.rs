//! Runs a program that we do not trust to end, to read its input, or to clean up after itself.

use std::io::{self, ErrorKind, Read, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use sno_platform::process::{ProcessGroup, wait_for_pipes};
use sno_toolchain::Watch;

/// How often the deadline, the cancel flag and the exit are looked at while nothing is printed.
const TICK: Duration = Duration::from_millis(10);
/// With its output closed, a process is about to exit.
const LAST_TICK: Duration = Duration::from_micros(500);
/// The most that a pipe holds, unless the system's limit was raised.
const PIPE_BYTES: u64 = 1 << 20;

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
    let mut group = ProcessGroup::spawn(command)?;
    let (mut stdin, stdout, stderr) = group.take_pipes()?;
    let mut stdout = Capture::new(stdout, max_bytes);
    let mut stderr = Capture::new(stderr, max_bytes);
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
        let is_closed = stdin.is_none() && stdout.pipe.is_none() && stderr.pipe.is_none();
        let tick = if is_closed { LAST_TICK } else { TICK };
        wait_for_pipes(
            stdin.as_ref(),
            stdout.pipe.as_ref(),
            stderr.pipe.as_ref(),
            tick,
        );
    };
    let exit_code = group.finish()?;
    Ok(Finished {
        exit_code: if exited { exit_code } else { None },
        stdout: stdout.finish(),
        stderr: stderr.finish(),
    })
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
