//! Where a program's output goes, and where its input comes from.

use std::io::{self, Read};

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

    /// The same for standard error.
    fn write_error(&mut self, _bytes: &[u8]) -> io::Result<()> {
        Ok(())
    }

    fn note(&mut self, _note: Note) {}

    /// What [`crate::Input::Inherited`] reads. It is asked for each read, which may wait.
    fn input(&self) -> Box<dyn Read + Send> {
        match sno_platform::stdio::Stream::stdin() {
            Ok(unbuffered) => Box::new(unbuffered),
            // It was closed before the process started.
            Err(_) => Box::new(io::empty()),
        }
    }

    /// Whether a read of that is sure not to wait.
    fn has_input(&self) -> bool {
        sno_platform::readiness::stdin_is_ready()
    }
}

/// A console that keeps everything.
#[derive(Clone, Debug, Default)]
pub struct Transcript {
    pub printed: Vec<u8>,
    pub standard_error: Vec<u8>,
    pub notes: Vec<Note>,
    /// How long the two streams were after each write to standard error.
    interleaving: Vec<(usize, usize)>,
}

impl Transcript {
    /// Hands everything on to another console.
    pub fn replay(self, console: &mut dyn Console) -> io::Result<()> {
        self.notes.into_iter().for_each(|note| console.note(note));
        let mut done = (0, 0);
        for next in self.interleaving {
            console.write(&self.printed[done.0..next.0])?;
            console.write_error(&self.standard_error[done.1..next.1])?;
            done = next;
        }
        console.write(&self.printed[done.0..])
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

    fn write_error(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.standard_error.extend_from_slice(bytes);
        let lengths = (self.printed.len(), self.standard_error.len());
        self.interleaving.push(lengths);
        Ok(())
    }

    fn note(&mut self, note: Note) {
        self.notes.push(note);
    }
}
