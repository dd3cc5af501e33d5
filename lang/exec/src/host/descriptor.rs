//! One thing that a program has open. None of these calls waits for another party.

use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::{Child, ChildStdout};
use std::sync::mpsc::Receiver;

use sno_web::TlsStream;

pub(super) enum Descriptor {
    File(File),
    /// All of a file, which a sandbox has searched for keys.
    Screened(Cursor<Vec<u8>>),
    Listener(TcpListener),
    Socket(TcpStream),
    Tls(Box<TlsStream>),
    Process(Child, ChildStdout),
    /// Work on another thread, which gives what is to take this place.
    Pending(Receiver<io::Result<Option<Descriptor>>>),
}

impl Descriptor {
    pub fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Descriptor::File(file) => file.read(buffer),
            Descriptor::Screened(bytes) => bytes.read(buffer),
            Descriptor::Socket(socket) => socket.read(buffer),
            Descriptor::Tls(stream) => stream.read(buffer),
            Descriptor::Process(_, output) => output.read(buffer),
            Descriptor::Listener(_) | Descriptor::Pending(_) => Err(unfit()),
        }
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Descriptor::File(file) => file.write(bytes),
            Descriptor::Socket(socket) => socket.write(bytes),
            Descriptor::Tls(stream) => stream.write(bytes),
            _ => Err(unfit()),
        }
    }

    pub fn accept(&self) -> io::Result<TcpStream> {
        let Descriptor::Listener(listener) = self else {
            return Err(unfit());
        };
        loop {
            match listener.accept() {
                // That client left while it waited.
                Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
                outcome => return outcome.map(|(socket, _)| socket),
            }
        }
    }

    /// The bytes of a file, or 0 where that is not known.
    pub fn size(&self) -> u64 {
        match self {
            Descriptor::File(file) => file.metadata().map_or(0, |found| found.len()),
            Descriptor::Screened(bytes) => bytes.get_ref().len() as u64,
            _ => 0,
        }
    }

    pub fn port(&self) -> io::Result<usize> {
        let address = match self {
            Descriptor::Listener(listener) => listener.local_addr(),
            Descriptor::Socket(socket) => socket.local_addr(),
            Descriptor::Tls(stream) => stream.socket().local_addr(),
            _ => Err(unfit()),
        };
        Ok(address?.port().into())
    }

    pub fn finish_writing(&mut self) -> io::Result<()> {
        match self {
            Descriptor::Socket(socket) => socket.shutdown(Shutdown::Write),
            Descriptor::Tls(stream) => stream.finish_writing(),
            _ => Err(unfit()),
        }
    }
}

/// The library knows each descriptor's kind, and words this mistake itself before it gets here.
fn unfit() -> io::Error {
    super::refusal::caused_by(
        crate::Failure::WrongDescriptor,
        ErrorKind::Unsupported.into(),
    )
}
