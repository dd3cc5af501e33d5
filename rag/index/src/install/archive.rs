//! Taking a pack out of a `.tar.gz`.

use std::path::Path;

use sno_web::archive::{self, Kind, Limits, Unpacker};

use super::files::{Incoming, MAX_FILE_BYTES};
use crate::{Error, Result, Unobserved, pack};

const LIMITS: Limits = Limits {
    unpacked_bytes: 2 * MAX_FILE_BYTES,
    header_bytes: 64 << 10,
};

/// Takes the pack's three files from wherever they lie in the archive. No path of the archive's
/// is ever written to.
pub fn unpack(archive: &Path, into: &Path) -> Result<()> {
    let mut unpacker = Unpacker::new(Incoming::file(archive)?.reader, LIMITS);
    for entry in unpacker.entries().map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let is_its_name = |name: &&str| entry.path.ends_with(name);
        if entry.kind == Kind::File
            && let Some(name) = pack::FILES.into_iter().find(is_its_name)
        {
            let incoming = Incoming {
                reader: Box::new(entry),
                origin: format!("{name} in the archive"),
                size: None,
            };
            incoming.save(&into.join(name), &Unobserved)?;
        }
    }
    Ok(())
}

fn unreadable(cause: archive::Error) -> Error {
    pack::damaged(match cause {
        archive::Error::TooLarge => {
            let most = LIMITS.unpacked_bytes >> 30;
            format!("the archive unpacks to more than {most} GiB")
        }
        cause => format!("it is not a .tar.gz archive ({cause})"),
    })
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
