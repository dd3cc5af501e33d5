//! This process's standard streams.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::socket::Socket;

/// A parent may hand over non-blocking pipes, on which a pause would look like a failure.
pub fn make_blocking() {
    let _ = rustix::io::ioctl_fionbio(io::stdin(), false);
    let _ = rustix::io::ioctl_fionbio(io::stdout(), false);
}

/// Lets go of standard output, so that its reader sees the end. What is printed later is dropped.
pub fn release_output() -> io::Result<()> {
    let nowhere = File::options().write(true).open("/dev/null")?;
    Ok(rustix::stdio::dup2_stdout(nowhere)?)
}

/// As [`File::create`], or for appending, but a name of a standard stream gives that stream. Opening it
/// anew would empty a file that it was redirected to.
pub fn create_or_share(path: &str, appends: bool) -> io::Result<File> {
    let stream = match path {
        "/dev/stdout" | "/dev/fd/1" | "/proc/self/fd/1" => rustix::stdio::stdout(),
        "/dev/stderr" | "/dev/fd/2" | "/proc/self/fd/2" => rustix::stdio::stderr(),
        _ if appends => return File::options().append(true).create(true).open(path),
        _ => return File::create(path),
    };
    stream.try_clone_to_owned().map(File::from)
}

/// A standard stream without its buffer and lock, or a socket in its place.
pub struct Stream(File);

impl Stream {
    pub fn stdin() -> io::Result<Stream> {
        Ok(Stream(io::stdin().as_fd().try_clone_to_owned()?.into()))
    }

    pub fn stdout() -> io::Result<Stream> {
        Ok(Stream(io::stdout().as_fd().try_clone_to_owned()?.into()))
    }

    pub fn try_clone(&self) -> io::Result<Stream> {
        self.0.try_clone().map(Stream)
    }
}

impl From<Socket> for Stream {
    fn from(socket: Socket) -> Stream {
        Stream(socket.into_descriptor().into())
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Whose other end has gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HangUp {
    /// Perhaps the socket's too.
    Stream,
    Socket,
}

/// Reads nothing from either. macOS may not report a hang-up, and then only the time runs out.
pub fn wait_for_hang_up(stream: &Stream, socket: &Socket, timeout: Duration) -> Option<HangUp> {
    let timeout = Timespec::try_from(timeout).ok()?;
    // Asking for no events reports only hang-ups.
    let mut watched = [stream.0.as_fd(), socket.descriptor()]
        .map(|descriptor| PollFd::from_borrowed_fd(descriptor, PollFlags::empty()));
    if poll(&mut watched, Some(&timeout)).ok()? == 0 {
        return None;
    }
    let of_stream = watched[0].revents();
    if of_stream.intersects(PollFlags::HUP | PollFlags::ERR) {
        Some(HangUp::Stream)
    } else {
        Some(HangUp::Socket)
    }
}
