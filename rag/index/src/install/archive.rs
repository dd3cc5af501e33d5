//! Taking a pack out of a `.tar.gz`, which may unpack to a thousand times its size.

use std::cell::Cell;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use super::files::{Incoming, MAX_FILE_BYTES};
use crate::{Result, Unobserved, pack};

/// What may come before an entry's data. The tar crate holds long names and attributes in memory.
const MAX_HEADER_BYTES: u64 = 64 << 10;
/// Each header counts as if it were the longest, which bounds the number of entries too.
const MAX_UNPACKED_BYTES: u64 = 2 * MAX_FILE_BYTES;

/// Fails once it has given what is `left`.
struct Rationed<'a, R> {
    reader: R,
    left: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.left.get() == 0 {
            return Err(io::Error::other("an entry's header is too long"));
        }
        let count = (&mut self.reader).take(self.left.get()).read(buffer)?;
        self.left.update(|left| left - count as u64);
        Ok(count)
    }
}

/// Takes the pack's three files from wherever they lie in the archive. No path of the archive's
/// is ever written to.
pub fn unpack(archive: &Path, into: &Path) -> Result<()> {
    let unreadable = |cause| pack::damaged(format!("it is not a .tar.gz archive ({cause})"));
    let too_large = || {
        let most = MAX_UNPACKED_BYTES >> 30;
        pack::damaged(format!("the archive unpacks to more than {most} GiB"))
    };
    let (left, mut room) = (Cell::new(MAX_HEADER_BYTES), MAX_UNPACKED_BYTES);
    let mut archive = tar::Archive::new(Rationed {
        reader: MultiGzDecoder::new(Incoming::file(archive)?.reader),
        left: &left,
    });
    for entry in archive.entries().map_err(unreadable)? {
        let mut entry = entry.map_err(unreadable)?;
        let taken = entry.size().saturating_add(MAX_HEADER_BYTES);
        room = room.checked_sub(taken).ok_or_else(too_large)?;
        left.set(taken);
        let path = entry.path().map_err(unreadable)?;
        let name = pack::FILES.into_iter().find(|name| path.ends_with(name));
        if let Some(name) = name.filter(|_| entry.header().entry_type().is_file()) {
            let incoming = Incoming {
                reader: Box::new(entry),
                origin: format!("{name} in the archive"),
                size: None,
            };
            incoming.save(&into.join(name), &Unobserved)?;
        } else {
            io::copy(&mut entry, &mut io::sink()).map_err(unreadable)?;
        }
        left.set(MAX_HEADER_BYTES);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Write;

    use flate2::{Compression, write::GzEncoder};

    use super::*;

    /// The manifest of an archive that has it last, after one entry of a stated and a real size.
    fn manifest_after(name: &str, stated: u64, real: usize) -> Result<String> {
        let mut tar = tar::Builder::new(Vec::new());
        let deep = format!("{}{}", "folder/".repeat(50), pack::MANIFEST);
        for (name, size, data) in [(name, stated, vec![0; real]), (&deep, 2, b"{}".to_vec())] {
            let mut header = tar::Header::new_gnu();
            header.set_size(size);
            tar.append_data(&mut header, name, &*data).unwrap();
        }
        // Parallel compressors write several members.
        let member = |part: &[u8]| {
            let mut member = GzEncoder::new(Vec::new(), Compression::fast());
            member.write_all(part).unwrap();
            member.finish().unwrap()
        };
        let bytes: Vec<u8> = (tar.into_inner().unwrap().chunks(1 << 16).flat_map(member)).collect();
        let folder = tempfile::tempdir().unwrap();
        let archive = folder.path().join("pack.tgz");
        fs::write(&archive, bytes).unwrap();
        unpack(&archive, folder.path())?;
        Ok(fs::read_to_string(folder.path().join(pack::MANIFEST)).unwrap())
    }

    #[test]
    fn other_files_are_passed_over_but_not_without_bound() {
        assert_eq!(manifest_after("other", 200_000, 200_000).unwrap(), "{}");
        let long_name = manifest_after(&"a".repeat(200_000), 0, 0).unwrap_err();
        assert!(
            long_name.message.contains("header is too long"),
            "{long_name}"
        );
        let huge = manifest_after("other", 1 << 40, 0).unwrap_err();
        assert!(huge.message.contains("more than 4 GiB"), "{huge}");
    }
}
