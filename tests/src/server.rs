//! A daemon, or a shim's socket front, that a test runs in the foreground.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use rustix::process::{Pid, Signal, kill_process};

use crate::eventually;

pub struct Server {
    child: Child,
    log: Arc<Mutex<String>>,
    log_reader: JoinHandle<()>,
}

impl Server {
    /// Starts `command` and waits for its first ready line.
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        let server = Self::spawn(command);
        server.wait_for_log("mcp:ready");
        server
    }

    /// Starts `command` without waiting.
    pub fn spawn(command: &mut Command) -> Self {
        command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        let mut child = command.spawn().expect("the server starts");
        let stderr = BufReader::new(child.stderr.take().unwrap());
        let log = Arc::new(Mutex::new(String::new()));
        let written = Arc::clone(&log);
        let log_reader = std::thread::spawn(move || {
            for line in stderr.lines().map_while(Result::ok) {
                *written.lock().unwrap() += &(line + "\n");
            }
        });
        Self {
            child,
            log,
            log_reader,
        }
    }

    pub fn pid(&self) -> i32 {
        self.child.id() as i32
    }

    /// Its standard error so far.
    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    /// Waits for a line of the log that holds `text`, and returns it.
    #[track_caller]
    pub fn wait_for_log(&self, text: &str) -> String {
        eventually(&format!("the log holds `{text}`"), || {
            let ended = self.log_reader.is_finished();
            let log = self.log();
            let line = log.lines().find(|line| line.contains(text));
            assert!(
                line.is_some() || !ended,
                "it ended without logging `{text}`:\n{log}"
            );
            line.map(str::to_owned)
        })
    }

    /// `HOST:PORT` of the `tcp` or `http` listener, from its ready line.
    #[track_caller]
    pub fn address(&self, mode: &str) -> String {
        let line = self.wait_for_log(&format!("mcp:ready mode={mode} "));
        let field = |name| {
            line.split(' ')
                .find_map(|word| word.strip_prefix(name))
                .unwrap()
        };
        format!("{}:{}", field("host="), field("port="))
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).expect("the server is there");
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        eventually("the server exits", || self.child.try_wait().unwrap())
    }

    /// Sends SIGTERM and waits.
    #[track_caller]
    pub fn stop(&mut self) -> ExitStatus {
        self.signal(Signal::TERM);
        self.wait()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            self.signal(if std::thread::panicking() {
                Signal::KILL
            } else {
                Signal::TERM
            });
            let _ = self.child.wait();
        }
    }
}
