//! Where a run's output goes, and how it is cut to size.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread::{self, Thread};
use std::time::Duration;

use sno_exec::{Console, Note, Transcript};

use crate::lock;

const BUFFER_BYTES: usize = 32 << 10;
/// How long printed text may wait in a buffer.
const FLUSH_DELAY: Duration = Duration::from_millis(2);
/// Room for the line that says what was cut.
const CUT_NOTICE_BYTES: usize = 80;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Output {
    /// Kept for [`crate::RunResult::printed`].
    #[default]
    Kept,
    /// Written to this process's standard output as the program runs.
    Streamed,
}

/// The start and end of a long text, with a line between them that says how much was left out.
pub fn shorten(text: &str, max_bytes: usize) -> Cow<'_, str> {
    keep_ends(text, max_bytes, |room| room / 4)
}

/// Like [`shorten`], but most of what is kept is the end, which is what led to a failure.
pub fn shorten_to_end(text: &str, max_bytes: usize) -> Cow<'_, str> {
    keep_ends(text, max_bytes, |room| room - room / 4)
}

fn keep_ends(text: &str, max_bytes: usize, tail_share: fn(usize) -> usize) -> Cow<'_, str> {
    if text.len() <= max_bytes {
        return text.into();
    }
    let room = max_bytes.saturating_sub(CUT_NOTICE_BYTES);
    let head = &text[..text.floor_char_boundary(room - tail_share(room))];
    let tail = &text[text.ceil_char_boundary(text.len() - tail_share(room))..];
    let (cut, all) = (text.len() - head.len() - tail.len(), text.len());
    format!("{head}\n[output cut: {cut} of {all} bytes left out]\n{tail}").into()
}

/// Cuts the texts of an error, which may quote a name or a path of any length.
pub fn bounded(mut report: sno_syntax::Report) -> sno_syntax::Report {
    const LONGEST_BYTES: usize = 4096;
    for text in [&mut report.message, &mut report.llm_hint] {
        if text.len() > LONGEST_BYTES {
            *text = shorten(text, LONGEST_BYTES / 4).into_owned();
        }
    }
    report
}

/// A buffer that another thread empties soon after each write. So a printing loop makes few system
/// calls, and yet nothing stays behind when the program then spins or blocks.
#[derive(Clone)]
pub(crate) struct Outflow {
    pending: Arc<Mutex<Pending>>,
    flusher: Option<Thread>,
}

type Drain = Box<dyn FnMut(&[u8]) -> io::Result<()> + Send>;

struct Pending {
    bytes: Vec<u8>,
    drain: Drain,
    failure: Option<io::ErrorKind>,
}

impl Pending {
    fn flush(&mut self) -> io::Result<()> {
        if self.failure.is_none() && !self.bytes.is_empty() {
            self.failure = (self.drain)(&self.bytes).err().map(|error| error.kind());
        }
        self.bytes.clear();
        self.failure.map_or(Ok(()), |kind| Err(kind.into()))
    }
}

impl Outflow {
    /// Its thread lives as long as the process.
    pub fn new(drain: impl FnMut(&[u8]) -> io::Result<()> + Send + 'static) -> Outflow {
        let pending = Arc::new(Mutex::new(Pending {
            bytes: Vec::new(),
            drain: Box::new(drain),
            failure: None,
        }));
        let shared = pending.clone();
        let flusher = thread::Builder::new().name("output".into()).spawn(move || {
            loop {
                thread::park();
                thread::sleep(FLUSH_DELAY);
                // The writer learns of a failure at its next write.
                lock(&shared).flush().ok();
            }
        });
        let flusher = flusher.ok().map(|handle| handle.thread().clone());
        Outflow { pending, flusher }
    }

    pub fn write(&self, bytes: &[u8]) -> io::Result<()> {
        let mut pending = lock(&self.pending);
        let was_empty = pending.bytes.is_empty();
        pending.bytes.extend_from_slice(bytes);
        match &self.flusher {
            Some(flusher) if pending.bytes.len() < BUFFER_BYTES && pending.failure.is_none() => {
                if was_empty {
                    flusher.unpark();
                }
                Ok(())
            }
            _ => pending.flush(),
        }
    }

    pub fn flush(&self) -> io::Result<()> {
        lock(&self.pending).flush()
    }
}

/// Whether what was streamed last stops in the middle of a line.
static IS_MID_LINE: AtomicBool = AtomicBool::new(false);

static STANDARD_OUTPUT: LazyLock<Outflow> = LazyLock::new(|| {
    Outflow::new(|bytes| {
        IS_MID_LINE.store(!bytes.ends_with(b"\n"), Ordering::Relaxed);
        let mut stdout = io::stdout().lock();
        stdout.write_all(bytes).and_then(|()| stdout.flush())
    })
});

/// What must follow a run's streamed output, so that its value has a line of its own.
pub fn end_of_streamed_line() -> &'static str {
    if IS_MID_LINE.swap(false, Ordering::Relaxed) {
        "\n"
    } else {
        ""
    }
}

/// What was printed, and then on a line of its own what follows it.
pub fn on_a_new_line(printed: &str, next: &str) -> String {
    if printed.is_empty() || printed.ends_with('\n') {
        format!("{printed}{next}")
    } else {
        format!("{printed}\n{next}")
    }
}

/// The console of one run. Clones write to the same place.
#[derive(Clone)]
pub(crate) enum Sink {
    Kept(Arc<Mutex<Transcript>>),
    Streamed,
}

impl Sink {
    pub fn new(output: Output) -> Sink {
        match output {
            Output::Kept => Sink::Kept(Arc::default()),
            Output::Streamed => Sink::Streamed,
        }
    }

    /// Gives what was kept, or sends on the last of what is streamed.
    pub fn finish(self) -> io::Result<Transcript> {
        match self {
            Sink::Kept(kept) => Ok(std::mem::take(&mut lock(&kept))),
            Sink::Streamed => STANDARD_OUTPUT.flush().map(|()| Transcript::default()),
        }
    }
}

impl Console for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Sink::Kept(kept) => lock(kept).write(bytes),
            Sink::Streamed => STANDARD_OUTPUT.write(bytes),
        }
    }

    fn write_error(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Sink::Kept(kept) => lock(kept).write_error(bytes),
            Sink::Streamed => {
                // The two may go to one place. Nobody reading the errors is no reason to stop.
                STANDARD_OUTPUT.flush()?;
                let _ = io::stderr().write_all(bytes);
                Ok(())
            }
        }
    }

    fn note(&mut self, note: Note) {
        if let Sink::Kept(kept) = self {
            lock(kept).note(note);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_text_fits_keeps_both_ends_and_says_how_much_is_gone() {
        let text = format!("first {} last", "é".repeat(5000));
        for max_bytes in 200..210 {
            let short = shorten(&text, max_bytes);
            assert!(short.len() <= max_bytes);
            assert!(short.starts_with("first é") && short.ends_with("é last"));
            assert!(short.contains("of 10011 bytes left out"), "{short}");
        }
        assert_eq!(shorten(&text, text.len()), text);
    }
}
