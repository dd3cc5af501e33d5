//! The inside of a worker.

use std::io::{self, Read};
use std::process::ExitCode;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex};

use sno_exec::{Console, Note};
use sno_platform::process;
use sno_platform::socket::Socket;

use super::{Answer, Finish, FromWorker, Inbox, ToWorker, send};
use crate::lock;
use crate::output::Outflow;

/// Larger machine code is not sent to the parent, which would hold it several times over.
const MAX_KEPT_CODE_BYTES: usize = 16 << 20;

/// The worker's side of the socket.
#[derive(Clone)]
struct Parent {
    socket: Arc<Mutex<Socket>>,
    printed: Outflow,
    messages: Arc<Mutex<Receiver<ToWorker>>>,
}

/// Works for the process that started this one, until that process goes. `do_errand` is the other
/// end of [`crate::Toolchain::delegate`].
pub fn serve_worker(do_errand: fn(&[u8]) -> Answer) -> ExitCode {
    // Quick calls go ahead of busy programs.
    process::lower_priority();
    // Started through the link to its parent's program, it would be listed as `exe`.
    process::set_name(c"sno-worker");
    match Parent::connect() {
        Ok(parent) => {
            parent.serve(do_errand);
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("A worker is started by snod or sno, not by hand: {error}");
            ExitCode::from(2)
        }
    }
}

impl Parent {
    fn connect() -> io::Result<Parent> {
        let Some(socket) = Socket::from_stdin()? else {
            return Err(io::Error::other("its standard input must be a socket"));
        };
        let (sender, messages) = mpsc::sync_channel(1);
        let reading = socket.try_clone()?;
        let socket = Arc::new(Mutex::new(socket));
        let answering = socket.clone();
        std::thread::Builder::new().spawn(move || {
            forward_messages(&reading, &answering, &sender).ok();
            end_with_descendants()
        })?;
        let writing = socket.clone();
        let drain = move |bytes: &[u8]| send(&*lock(&writing), &FromWorker::Printed(bytes.into()));
        Ok(Parent {
            socket,
            printed: Outflow::new(drain),
            messages: Arc::new(Mutex::new(messages)),
        })
    }

    fn serve(&self, do_errand: fn(&[u8]) -> Answer) {
        let mut keep = |code: Vec<u8>| {
            if code.len() <= MAX_KEPT_CODE_BYTES {
                self.tell(&FromWorker::Compiled(code));
            }
        };
        loop {
            let finish = match self.receive() {
                Some(ToWorker::Run(request)) => {
                    Finish::Ran(request.execute(self.clone(), &mut keep))
                }
                Some(ToWorker::Build(build)) => Finish::Answered(Answer {
                    bytes: build.answer(),
                    is_still_busy: false,
                }),
                Some(ToWorker::Sample) => continue,
                Some(ToWorker::Errand(errand)) => Finish::Answered(do_errand(&errand)),
                Some(ToWorker::Input(_)) | None => return,
            };
            self.tell(&FromWorker::Finished(finish));
        }
    }

    fn receive(&self) -> Option<ToWorker> {
        lock(&self.messages).recv().ok()
    }

    fn tell(&self, message: &FromWorker) {
        let flushed = self.printed.flush();
        if flushed.is_err() || send(&*lock(&self.socket), message).is_err() {
            end_with_descendants();
        }
    }
}

impl Console for Parent {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.printed.write(bytes)
    }

    fn write_error(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.tell(&FromWorker::PrintedError(bytes.into()));
        Ok(())
    }

    fn note(&mut self, note: Note) {
        self.tell(&FromWorker::Noted(note));
    }

    fn input(&self) -> Box<dyn Read + Send> {
        Box::new(self.clone())
    }

    fn has_input(&self) -> bool {
        false
    }
}

/// The parent's standard input.
impl Read for Parent {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let max_bytes = buffer.len();
        self.tell(&FromWorker::WantsInput { max_bytes });
        match self.receive() {
            Some(ToWorker::Input(bytes)) => {
                bytes.map_err(io::Error::other)?.as_slice().read(buffer)
            }
            _ => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }
}

/// Reads all the time, also during a run, and so notices at once when the parent has gone.
fn forward_messages(
    socket: &Socket,
    answering: &Mutex<Socket>,
    to: &SyncSender<ToWorker>,
) -> io::Result<()> {
    let mut inbox = Inbox::default();
    loop {
        match inbox.take()? {
            Some(ToWorker::Sample) => {
                let stacks = sno_exec::sample_running_program();
                send(&*lock(answering), &FromWorker::Sampled(stacks))?;
            }
            Some(message) => to.send(message).map_err(io::Error::other)?,
            None => inbox.fill(socket)?,
        }
    }
}

fn end_with_descendants() -> ! {
    sno_exec::with_safe_pins(process::kill_own_group);
    std::process::exit(0)
}
