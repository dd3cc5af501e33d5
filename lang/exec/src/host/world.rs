//! Files, sockets and processes, and the sandbox that guards them.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use sno_files::read_bounded;
use sno_platform::stdio::create_or_share;

use crate::{Access, Failure, Grant, Job, PathError, PathProblem, Root, Sandbox};

/// Where a sandboxed program's commands are looked for. It does not see the daemon's own `PATH`.
const SANDBOX_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// Why an operation did not happen, with words for the program's author.
pub(super) struct Refusal(pub Failure, pub String);

pub(super) type Answer<T = i64> = Result<T, Refusal>;

impl Refusal {
    pub fn io(action: &str, error: &io::Error) -> Refusal {
        Refusal::of_action(Failure::IoError, action, error)
    }

    pub fn of_action(failure: Failure, action: &str, error: &io::Error) -> Refusal {
        Refusal(failure, format!("Cannot {action}: {error}"))
    }

    fn of_path(path: &str, problem: PathProblem, job: &Job) -> Refusal {
        let error = PathError::new(Path::new(path), problem);
        match (&error.problem, &job.access) {
            (PathProblem::NotFound | PathProblem::Io(_), _) | (_, Access::Full) => {
                Refusal(Failure::IoError, error.to_string())
            }
            (PathProblem::Outside, _) => Refusal(
                Failure::PermissionDenied,
                format!("{error}, and no `[sandbox] allow` setting reaches beyond it"),
            ),
            (PathProblem::Closed(reason), _) if reason.setting().is_some() => {
                Refusal(Failure::ClosedFile, error.to_string())
            }
            _ => Refusal(Failure::PermissionDenied, error.to_string()),
        }
    }
}

enum Descriptor {
    Reader(BufReader<File>),
    Writer(File),
    Listener(TcpListener),
    Connected(BufReader<TcpStream>),
    Accepted(BufReader<AcceptedStream>),
    Process(Child, BufReader<ChildStdout>),
}

/// A client of the program's server. When its connection breaks, its input ends and what is
/// written to it is dropped, so that no client can stop the server with an error.
struct AcceptedStream(TcpStream);

impl Read for AcceptedStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer) {
            Err(error) if error.kind() != io::ErrorKind::Interrupted => Ok(0),
            outcome => outcome,
        }
    }
}

/// What one run has open. Numbers are never reused, so a closed descriptor stays closed.
#[derive(Default)]
pub(super) struct World {
    open: HashMap<i64, Descriptor>,
    last_number: i64,
    written_bytes: usize,
    pub started_processes: bool,
}

impl World {
    pub fn write_file(&mut self, job: &Job, path: &str, text: &str) -> Answer {
        require(job, Grant::Write, "Writing files")?;
        self.count_written(job, text)?;
        let written = create_file(job, path)?.write_all(text.as_bytes());
        written.map_err(|error| Refusal::io(&format!("write {path}"), &error))?;
        Ok(text.len() as i64)
    }

    pub fn open(&mut self, job: &Job, path: &str) -> Answer {
        self.need_room(job)?;
        let file = open_file(job, path)?;
        Ok(self.add(Descriptor::Reader(BufReader::new(file))))
    }

    pub fn create(&mut self, job: &Job, path: &str) -> Answer {
        require(job, Grant::Write, "Writing files")?;
        self.need_room(job)?;
        let file = create_file(job, path)?;
        Ok(self.add(Descriptor::Writer(file)))
    }

    pub fn read_line(&mut self, number: i64, max_bytes: usize) -> Answer<Vec<u8>> {
        crate::console::read_line(self.reader(number)?, max_bytes)
            .map_err(|error| Refusal::io("read a line", &error))
    }

    pub fn read(&mut self, number: i64, count: i64, max_bytes: usize) -> Answer<Vec<u8>> {
        let count = count.max(0) as u64;
        if count > max_bytes as u64 {
            let message = format!("Cannot read {count} bytes at once: the limit is {max_bytes}");
            return Err(Refusal(Failure::IoError, message));
        }
        let mut bytes = Vec::new();
        let read = self.reader(number)?.take(count).read_to_end(&mut bytes);
        read.map_err(|error| Refusal::io("read", &error))?;
        Ok(bytes)
    }

    pub fn write(&mut self, job: &Job, number: i64, text: &str) -> Answer {
        if matches!(self.get(number)?, Descriptor::Writer(_)) {
            self.count_written(job, text)?;
        }
        let written = match self.get(number)? {
            Descriptor::Writer(file) => file.write_all(text.as_bytes()),
            Descriptor::Connected(stream) => stream.get_mut().write_all(text.as_bytes()),
            Descriptor::Accepted(client) => {
                client.get_mut().0.write_all(text.as_bytes()).or(Ok(()))
            }
            _ => return Err(failed("This descriptor is not open for writing")),
        };
        written.map_err(|error| Refusal::io("write", &error))?;
        Ok(text.len() as i64)
    }

    /// Closing a process waits for it, as `pclose` does.
    pub fn close(&mut self, number: i64) -> Answer<()> {
        if let Descriptor::Process(mut child, output) =
            self.open.remove(&number).ok_or_else(closed)?
        {
            drop(output);
            let waited = child.wait();
            waited.map_err(|error| Refusal::io("wait for the command", &error))?;
        }
        Ok(())
    }

    pub fn listen(&mut self, job: &Job, port: i64) -> Answer {
        require(job, Grant::Network, "Using the network")?;
        self.need_room(job)?;
        let address = match job.access {
            Access::Full => Ipv4Addr::UNSPECIFIED,
            Access::Sandboxed(_) => Ipv4Addr::LOCALHOST,
        };
        let listener = TcpListener::bind((address, port_number(port)?))
            .map_err(|error| Refusal::io(&format!("listen on port {port}"), &error))?;
        Ok(self.add(Descriptor::Listener(listener)))
    }

    pub fn accept(&mut self, job: &Job, number: i64) -> Answer {
        self.need_room(job)?;
        let Descriptor::Listener(listener) = self.get(number)? else {
            return Err(failed("This descriptor did not come from tcp_listen"));
        };
        let accepted = listener.accept();
        let (stream, _) = accepted.map_err(|error| Refusal::io("accept a connection", &error))?;
        let client = AcceptedStream(with_nodelay(stream));
        Ok(self.add(Descriptor::Accepted(BufReader::new(client))))
    }

    pub fn connect(&mut self, job: &Job, host: &str, port: i64) -> Answer {
        require(job, Grant::Network, "Using the network")?;
        self.need_room(job)?;
        let stream = TcpStream::connect((host, port_number(port)?))
            .map_err(|error| Refusal::io(&format!("connect to {host}:{port}"), &error))?;
        Ok(self.add(Descriptor::Connected(BufReader::new(with_nodelay(stream)))))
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
        let started = command.envs(job.env.iter().cloned()).spawn();
        let mut child = started.map_err(|error| Refusal::io("start the command", &error))?;
        self.started_processes = true;
        let output = child.stdout.take().ok_or_else(closed)?;
        Ok(self.add(Descriptor::Process(child, BufReader::new(output))))
    }

    fn add(&mut self, descriptor: Descriptor) -> i64 {
        self.last_number += 1;
        self.open.insert(self.last_number, descriptor);
        self.last_number
    }

    fn get(&mut self, number: i64) -> Answer<&mut Descriptor> {
        self.open.get_mut(&number).ok_or_else(closed)
    }

    fn reader(&mut self, number: i64) -> Answer<&mut dyn BufRead> {
        match self.get(number)? {
            Descriptor::Reader(file) => Ok(file),
            Descriptor::Connected(stream) => Ok(stream),
            Descriptor::Accepted(client) => Ok(client),
            Descriptor::Process(_, output) => Ok(output),
            _ => Err(failed("This descriptor is not open for reading")),
        }
    }

    fn need_room(&self, job: &Job) -> Answer<()> {
        let limit = job.limits.descriptors;
        if self.open.len() < limit {
            return Ok(());
        }
        Err(Refusal(
            Failure::IoError,
            format!("Too many open descriptors: the limit is {limit}, so close some with fd_close"),
        ))
    }

    pub fn count_written(&mut self, job: &Job, text: &str) -> Answer<()> {
        let limit = job.limits.written_bytes;
        self.written_bytes = self.written_bytes.saturating_add(text.len());
        if self.written_bytes <= limit {
            return Ok(());
        }
        let message = format!("One run may write at most {limit} bytes to files");
        Err(Refusal(Failure::PermissionDenied, message))
    }
}

pub(super) fn sleep(milliseconds: i64) {
    std::thread::sleep(Duration::from_millis(milliseconds.max(0) as u64));
}

pub(super) fn read_file(job: &Job, path: &str) -> Answer<String> {
    let max_bytes = job.limits.read_bytes as u64;
    let bytes = match &job.access {
        Access::Full => read_bounded(open_file(job, path)?, max_bytes)
            .map_err(|problem| Refusal::of_path(path, problem, job))?,
        Access::Sandboxed(sandbox) => {
            confined(job, sandbox, path, |root| root.read(path, max_bytes))?.1
        }
    };
    String::from_utf8(bytes).map_err(|error| {
        let offset = error.utf8_error().valid_up_to();
        Refusal(
            Failure::NotUtf8,
            format!("{path} is not UTF-8 text, from byte {offset}"),
        )
    })
}

fn open_file(job: &Job, path: &str) -> Answer<File> {
    match &job.access {
        Access::Full => File::open(path).map_err(|error| Refusal::of_path(path, error.into(), job)),
        Access::Sandboxed(sandbox) => confined(job, sandbox, path, |root| root.open(path)),
    }
}

pub(super) fn create_file(job: &Job, path: &str) -> Answer<File> {
    match &job.access {
        Access::Full => {
            create_or_share(path).map_err(|error| Refusal::io(&format!("create {path}"), &error))
        }
        Access::Sandboxed(sandbox) => confined(job, sandbox, path, |root| root.create(path)),
    }
}

fn confined<T>(
    job: &Job,
    sandbox: &Sandbox,
    path: &str,
    open: impl FnOnce(&Root) -> Result<T, PathError>,
) -> Answer<T> {
    let Some(root) = &sandbox.root else {
        return Err(Refusal(
            Failure::PermissionDenied,
            format!(
                "Cannot open {path}: there is no project root. Set one with --root or SNO_PROJECT_ROOT"
            ),
        ));
    };
    open(root).map_err(|error| Refusal::of_path(path, error.problem, job))
}

pub(super) fn require(job: &Job, grant: Grant, action: &str) -> Answer<()> {
    match &job.access {
        Access::Sandboxed(sandbox) if !sandbox.grants.contains(&grant) => Err(Refusal(
            Failure::NotGranted,
            format!(
                "{action} is not allowed: `[sandbox] allow` in config.toml does not list \"{}\"",
                grant.name()
            ),
        )),
        _ => Ok(()),
    }
}

/// Writes are not buffered, so waiting to merge them would only add delay.
fn with_nodelay(stream: TcpStream) -> TcpStream {
    stream.set_nodelay(true).ok();
    stream
}

fn port_number(port: i64) -> Answer<u16> {
    u16::try_from(port).map_err(|_| {
        Refusal(
            Failure::IoError,
            format!("{port} is not a port: use 0 to 65535"),
        )
    })
}

fn failed(message: &str) -> Refusal {
    Refusal(Failure::IoError, message.to_owned())
}

fn closed() -> Refusal {
    Refusal(
        Failure::ClosedDescriptor,
        "This descriptor is closed".to_owned(),
    )
}
