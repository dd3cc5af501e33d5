//! `sno rule`, `generate_rule` and `sno fix --with-rag`, against model servers on loopback.

mod eval;
mod fix;
mod rule;

use std::fs;
use std::path::Path;

const KEY: &str = "sk-test-qwzxqwzxqw";

/// The text of every file below `folder`.
fn all_text(folder: &Path) -> String {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let text = |path: std::path::PathBuf| match path.is_dir() {
        true => all_text(&path),
        false => String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned(),
    };
    paths.map(text).collect()
}
