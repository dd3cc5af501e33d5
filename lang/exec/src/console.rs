//! Where a program's output goes.

use std::io::{self, BufRead};

use serde::{Deserialize, Serialize};

/// A labelled value that a test wants in its report.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub label: String,
    pub text: String,
}

pub trait Console {
    /// Takes printed text. A line may arrive in pieces. An error ends the run.
    fn write(&mut self, bytes: &[u8]) -> io::Result<()>;

    fn note(&mut self, _note: Note) {}

    /// Reads one line of [`crate::Input::Inherited`], with its line end. Empty at the end.
    fn read_line(&mut self, max_bytes: usize) -> io::Result<Vec<u8>> {
        read_line(&mut io::stdin().lock(), max_bytes)
    }
}

/// A console that keeps everything.
#[derive(Clone, Debug, Default)]
pub struct Transcript {
    pub printed: Vec<u8>,
    pub notes: Vec<Note>,
}

impl Transcript {
    /// Hands everything on to another console.
    pub fn replay(self, console: &mut dyn Console) -> io::Result<()> {
        self.notes.into_iter().for_each(|note| console.note(note));
        console.write(&self.printed)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.printed).into_owned()
    }
}

impl Console for Transcript {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.printed.extend_from_slice(bytes);
        Ok(())
    }

    fn note(&mut self, note: Note) {
        self.notes.push(note);
    }
}

pub(crate) fn read_line(from: &mut dyn BufRead, max_bytes: usize) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    io::Read::take(from, max_bytes as u64 + 1).read_until(b'\n', &mut line)?;
    if line.len() > max_bytes {
        let message = format!("the line is longer than {max_bytes} bytes");
        return Err(io::Error::other(message));
    }
    Ok(line)
}
