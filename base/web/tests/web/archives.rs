use std::io::{Read, Write};
use std::path::PathBuf;

use flate2::{Compression, write::GzEncoder};
use sno_web::archive::{Error, Kind, Limits, Unpacker, pack};

const LIMITS: Limits = Limits {
    unpacked_bytes: 100_000,
    header_bytes: 4096,
};

pub fn all() -> Vec<libtest_mimic::Trial> {
    crate::trials![
        what_is_packed_is_unpacked,
        each_limit_has_its_error,
        holes_make_no_room_for_a_long_header,
        a_changed_archive_is_refused
    ]
}

fn unpack(bytes: &[u8], limits: Limits) -> Result<Vec<(PathBuf, Vec<u8>)>, Error> {
    let mut unpacker = Unpacker::new(bytes, limits);
    let mut files = Vec::new();
    for entry in unpacker.entries()? {
        let (mut entry, mut data) = (entry?, Vec::new());
        assert_eq!(entry.kind, Kind::File);
        entry.read_to_end(&mut data)?;
        files.push((entry.path, data));
    }
    unpacker.finish()?;
    Ok(files)
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut member = GzEncoder::new(Vec::new(), Compression::fast());
    member.write_all(bytes).unwrap();
    member.finish().unwrap()
}

fn what_is_packed_is_unpacked() {
    let files = [
        (PathBuf::from("folder/".repeat(50) + "a"), vec![1; 20_000]),
        (PathBuf::from("empty"), Vec::new()),
    ];
    let packed = pack(files.iter().map(|(path, data)| (path, &data[..])), 7).unwrap();
    assert_eq!(unpack(&packed, LIMITS).unwrap(), files);

    // Data that nobody reads does not count as the next header.
    let mut unpacker = Unpacker::new(&packed[..], LIMITS);
    let entries = unpacker.entries().unwrap();
    let times: Vec<_> = entries.map(|entry| entry.unwrap().modified).collect();
    assert_eq!(times, [Some(7); 2]);
}

fn each_limit_has_its_error() {
    let with = |name: &str, size: usize| pack([(name, &vec![0; size][..])], 0).unwrap();
    let large = unpack(&with("a", 100_000), LIMITS);
    assert!(matches!(large, Err(Error::TooLarge)));
    let long_name = unpack(&with(&"a".repeat(5000), 0), LIMITS);
    assert!(matches!(long_name, Err(Error::HeaderTooLong)));
    let long_tail = [with("a", 0), gzip(&[0; 100_000])].concat();
    assert!(matches!(unpack(&long_tail, LIMITS), Err(Error::TooLarge)));

    let mut header = tar::Header::new_gnu();
    header.set_size(0);
    header.set_cksum();
    let crowd = gzip(&header.as_bytes().repeat(1024)).repeat(65);
    let roomy = Limits {
        unpacked_bytes: u64::MAX,
        ..LIMITS
    };
    assert!(matches!(unpack(&crowd, roomy), Err(Error::TooLarge)));
}

fn holes_make_no_room_for_a_long_header() {
    let mut sparse = tar::Header::new_gnu();
    sparse.set_entry_type(tar::EntryType::GNUSparse);
    sparse.set_size(0);
    let gnu = sparse.as_gnu_mut().unwrap();
    gnu.set_real_size(50_000);
    gnu.sparse[0].set_offset(50_000);
    gnu.sparse[0].set_length(0);
    sparse.set_cksum();
    let long_name = pack([("a".repeat(5000), &b""[..])], 0).unwrap();
    let packed = [gzip(sparse.as_bytes()), long_name].concat();

    let mut unpacker = Unpacker::new(&packed[..], LIMITS);
    let mut entries = unpacker.entries().unwrap();
    assert_eq!(entries.next().unwrap().unwrap().kind, Kind::Special);
    assert!(matches!(entries.next(), Some(Err(Error::HeaderTooLong))));
}

fn a_changed_archive_is_refused() {
    let mut packed = pack([("a", &b"x = 1"[..])], 0).unwrap();
    let checksum = packed.len() - 8;
    packed[checksum] ^= 1;
    assert!(matches!(unpack(&packed, LIMITS), Err(Error::Damaged(_))));
}
