//! A port to another system changes only this crate, and another HTTP library only `base/web`.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

const SYSTEM_CALLS: &[&str] = &[
    "rustix",
    "libc::",
    "signal_hook",
    "sd_notify",
    "os::unix",
    "unix::",
    "os::fd",
    "os::linux",
    "os::macos",
    "os::{",
    "UnixStream",
    "UnixListener",
    "target_os",
    "target_family",
    "target_vendor",
    "(unix",
    "(windows",
    "\"/proc/",
];
const HTTP_CALLS: &[&str] = &["ureq", "rustls", "flate2", "tar::"];

/// Every line of the product outside `owner` that holds one of `names`.
fn uses_outside(owner: &str, names: &[&str]) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let is_product = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_other = ["target", "tests", "tests.rs", "benches", "node_modules"].contains(&&*name);
        !is_other && !name.starts_with('.') && !entry.path().ends_with(owner)
    };
    let (mut uses, mut sources) = (Vec::new(), 0);
    let entries = WalkDir::new(&root).min_depth(1).into_iter();
    for entry in entries.filter_entry(is_product) {
        let path = entry.unwrap().into_path();
        if path.extension() != Some("rs".as_ref()) {
            continue;
        }
        sources += 1;
        let text = fs::read_to_string(&path).unwrap();
        let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for (number, line) in (1..).zip(product.lines()) {
            let line = line.trim();
            if !line.starts_with("//") && names.iter().any(|name| mentions(line, name)) {
                let path = path.strip_prefix(&root).unwrap().display();
                uses.push(format!("{path}:{number}: {line}"));
            }
        }
    }
    assert!(sources > 100, "the product's sources were not found");
    uses
}

/// `Star::new` does not mention `tar::`, nor `(unix_seconds` `(unix`.
fn mentions(line: &str, name: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    line.match_indices(name).any(|(start, _)| {
        let (before, after) = (&line[..start], &line[start + name.len()..]);
        let runs_in = before.ends_with(is_word) && name.starts_with(is_word);
        let runs_on = name.ends_with(is_word) && after.starts_with(is_word);
        !runs_in && !runs_on
    })
}

#[test]
fn only_this_crate_calls_the_system() {
    let uses = uses_outside("base/platform", SYSTEM_CALLS).join("\n");
    assert!(uses.is_empty(), "move these to base/platform:\n{uses}");
    assert!(!uses_outside("base/web", SYSTEM_CALLS).is_empty());
}

#[test]
fn only_the_web_crate_downloads_and_unpacks() {
    let uses = uses_outside("base/web", HTTP_CALLS).join("\n");
    assert!(uses.is_empty(), "use base/web for these:\n{uses}");
    assert!(!uses_outside("base/platform", HTTP_CALLS).is_empty());
}
