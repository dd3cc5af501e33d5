//! The commands of `sno` that check, run and test programs.

mod repl;
mod running;
mod saved_files;
mod testing;
mod watch;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};

use sno_tests::PATIENCE;
use sno_tests::commands::{Ended, assert_holds, sno, sno_json};

/// Definitions for programs that outrun the interpreter. `busy ()` gives 3000000.
const HEAVY: &str = "\
forever n = forever (n + 1)
count n total = ? n == 0 -> total : count (n - 1) (total + n % 2)
busy _ = count 6000000 0
";

/// A command that is still running, and its output line by line.
struct Live {
    child: Child,
    lines: Receiver<String>,
}

impl Live {
    fn start(command: &mut Command) -> Live {
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            output
                .lines()
                .try_for_each(|line| sender.send(line.unwrap()))
        });
        Live { child, lines }
    }

    #[track_caller]
    fn next_line(&self) -> String {
        self.lines.recv_timeout(PATIENCE).unwrap()
    }

    fn send(&mut self, line: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        if self.child.try_wait().unwrap().is_none() {
            let pid = rustix::process::Pid::from_child(&self.child);
            rustix::process::kill_process(pid, rustix::process::Signal::TERM).ok();
            self.child.wait().ok();
        }
    }
}
