//! Replays the inputs that the fuzzer starts from. Those named `refused-*` are faults that it found.

use std::path::Path;

fn replay(name: &str, target: fn(&[u8]) -> bool) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("seeds")
        .join(name);
    let entries = std::fs::read_dir(folder).unwrap();
    let paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let is_bad = path
            .file_name()
            .unwrap()
            .to_str()
            .unwrap()
            .starts_with("refused-");
        let bytes = std::fs::read(&path).unwrap();
        assert_eq!(target(&bytes), !is_bad, "{}", path.display());
    }
}

#[test]
fn source() {
    replay("source", sno_fuzz::source);
}

#[test]
fn translation() {
    replay("translation", sno_fuzz::translation);
}

#[test]
fn framing() {
    replay("framing", sno_fuzz::framing);
}

#[test]
fn pack() {
    replay("pack", sno_fuzz::pack);
}

#[test]
fn package() {
    replay("package", sno_fuzz::package);
}

#[test]
fn csv() {
    replay("csv", sno_fuzz::csv);
}
