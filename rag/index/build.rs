//! Lists the knowledge and the docs, so that every page there is compiled in.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// Each folder, after the name that it has in a search result.
const FOLDERS: [(&str, &str); 4] = [
    ("corpus", "../knowledge/corpus"),
    ("docs", "../../docs"),
    ("skills", "../knowledge/skills"),
    ("traces", "../knowledge/traces"),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut table = String::from("&[\n");
    for (family, folder) in FOLDERS {
        println!("cargo::rerun-if-changed={folder}");
        for (name, file) in pages(folder)? {
            let path = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {file:?})");
            writeln!(table, "({family:?}, {name:?}, include_str!({path})),")?;
        }
    }
    fs::write(
        Path::new(&env::var("OUT_DIR")?).join("pages.rs"),
        table + "]",
    )?;
    Ok(())
}

/// `NAME.md` and `NAME/SKILL.md`, by name.
fn pages(folder: &str) -> io::Result<Vec<(String, PathBuf)>> {
    let mut pages = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_stem().unwrap_or_default().display().to_string();
        if path.extension().is_some_and(|ending| ending == "md") {
            pages.push((name, path));
        } else if path.join("SKILL.md").is_file() {
            pages.push((name, path.join("SKILL.md")));
        }
    }
    pages.sort();
    Ok(pages)
}
