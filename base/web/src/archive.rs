//! Writing a `.tar.gz`, and reading one, which may unpack to a thousand times its size.
//!
//! Nothing here writes to a path that an archive names, or makes its links: the caller is handed
//! each entry, and takes the bytes of those that it wants.

use std::cell::Cell;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{error, fmt};

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use tar::EntryType;

/// More than this many count as [`Error::TooLarge`].
const MAX_ENTRIES: usize = 1 << 16;

/// The same files always give the same bytes. `modified` is the time of each, in Unix seconds.
pub fn pack<'a>(
    files: impl IntoIterator<Item = (impl AsRef<Path>, &'a [u8])>,
    modified: u64,
) -> io::Result<Vec<u8>> {
    let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::best()));
    for (path, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(modified);
        builder.append_data(&mut header, path, bytes)?;
    }
    builder.into_inner()?.finish()
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Of the whole, with its headers.
    pub unpacked_bytes: u64,
    /// Of what comes before one entry's data. Long names and attributes are held in memory.
    pub header_bytes: u64,
}

#[derive(Debug)]
pub enum Error {
    TooLarge,
    HeaderTooLong,
    /// It is cut short or changed, or is not a `.tar.gz` at all.
    Damaged(io::Error),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Error {
        // A limit's error comes back through the tar reader inside an `io::Error`.
        error.downcast().unwrap_or_else(Error::Damaged)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::TooLarge => out.write_str("it unpacks to too much"),
            Error::HeaderTooLong => out.write_str("an entry's header is too long"),
            Error::Damaged(cause) => cause.fmt(out),
        }
    }
}

impl error::Error for Error {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    /// A folder, or a note on the whole archive such as `git archive` writes. It holds no data.
    Structure,
    /// A link, a device, a FIFO or a sparse file.
    Special,
}

/// Reading it gives its data.
pub struct Entry<'a, R: Read> {
    /// As the archive has it, so it may be absolute or hold `..`.
    pub path: PathBuf,
    pub kind: Kind,
    /// In Unix seconds.
    pub modified: Option<u64>,
    data: tar::Entry<'a, Bounded<R>>,
}

impl<R: Read> Read for Entry<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.data.read(buffer)
    }
}

pub struct Unpacker<R: Read> {
    archive: tar::Archive<Bounded<R>>,
    meter: Rc<Meter>,
}

impl<R: Read> Unpacker<R> {
    pub fn new(compressed: R, limits: Limits) -> Self {
        let meter = Rc::new(Meter {
            limits,
            position: Cell::new(0),
            header_end: Cell::new(limits.header_bytes),
        });
        let archive = tar::Archive::new(Bounded {
            // Parallel compressors write several members.
            decoder: MultiGzDecoder::new(compressed),
            meter: Rc::clone(&meter),
        });
        Unpacker { archive, meter }
    }

    /// An entry that would pass a limit is refused before any of its data is read.
    pub fn entries(&mut self) -> Result<impl Iterator<Item = Result<Entry<'_, R>, Error>>, Error> {
        let meter = &*self.meter;
        let entries = self.archive.entries()?.enumerate();
        Ok(entries.map(move |(index, data)| {
            let mut data = data?;
            if index >= MAX_ENTRIES {
                return Err(Error::TooLarge);
            }
            let data_end = meter.admit(data.size())?;
            if data.header().entry_type().is_gnu_sparse() {
                // Its holes take no room in the stream, and must not pass for room for the next header.
                io::copy(&mut data, &mut io::sink())?;
                meter.position.set(data_end);
                meter.admit(0)?;
            }
            let kind = match data.header().entry_type() {
                EntryType::Regular => Kind::File,
                EntryType::Directory | EntryType::XGlobalHeader => Kind::Structure,
                _ => Kind::Special,
            };
            Ok(Entry {
                path: data.path()?.into_owned(),
                kind,
                modified: data.header().mtime().ok(),
                data,
            })
        }))
    }

    /// Reads what follows the last entry. Only then has gzip's own checksum vouched for them all.
    pub fn finish(self) -> Result<(), Error> {
        self.meter.header_end.set(u64::MAX);
        io::copy(&mut self.archive.into_inner(), &mut io::sink())?;
        Ok(())
    }
}

/// How far unpacking has come, and how far it may go. Offsets are in the unpacked stream.
struct Meter {
    limits: Limits,
    position: Cell<u64>,
    /// The next entry's data must start by here.
    header_end: Cell<u64>,
}

impl Meter {
    /// Makes room for the data of the entry whose header was just read, and for the next header.
    /// Gives where the data ends.
    fn admit(&self, data_bytes: u64) -> Result<u64, Error> {
        let data_end = self.position.get().saturating_add(data_bytes);
        if data_end > self.limits.unpacked_bytes {
            return Err(Error::TooLarge);
        }
        let header_end = data_end.saturating_add(self.limits.header_bytes);
        self.header_end.set(header_end);
        Ok(data_end)
    }

    fn advance(&self, bytes: u64) -> Result<(), Error> {
        let position = self.position.get() + bytes;
        self.position.set(position);
        if position > self.limits.unpacked_bytes {
            return Err(Error::TooLarge);
        }
        if position > self.header_end.get() {
            return Err(Error::HeaderTooLong);
        }
        Ok(())
    }
}

struct Bounded<R> {
    decoder: MultiGzDecoder<R>,
    meter: Rc<Meter>,
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer)?;
        self.meter.advance(count as u64).map_err(io::Error::other)?;
        Ok(count)
    }
}
