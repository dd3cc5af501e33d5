//! Compiles the static model in the folder `SNO_BUNDLE_MODEL` into the program, when that is set.

use std::path::{Path, PathBuf};
use std::{env, fs};

const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-env-changed=SNO_BUNDLE_MODEL");
    let code = match env::var_os("SNO_BUNDLE_MODEL").filter(|folder| !folder.is_empty()) {
        Some(folder) => bundle(&PathBuf::from(folder))?,
        None => "None".to_owned(),
    };
    fs::write(Path::new(&env::var("OUT_DIR")?).join("bundled.rs"), code)?;
    Ok(())
}

fn bundle(given: &Path) -> Result<String, String> {
    // Cargo runs this script in the crate's folder, and is itself run in the workspace's.
    let workspace = Path::new(&env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join("../..");
    let folder = workspace.join(given);
    let mut contents = Vec::new();
    for name in FILES {
        let file = folder.join(name);
        if !file.is_file() {
            return Err(format!(
                "SNO_BUNDLE_MODEL is {}, which holds no {name}. Give the folder of a Model2Vec model.",
                given.display()
            ));
        }
        println!("cargo::rerun-if-changed={}", file.display());
        contents.push(format!("include_bytes!({file:?})"));
    }
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    Ok(format!("Some(({name:?}, [{}]))", contents.join(", ")))
}
