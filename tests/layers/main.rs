//! Each crate uses only those below it, as docs/architecture.md draws them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// From the bottom up. A crate may use its own layer, and belongs to the first entry that its
/// folder starts with.
const LAYERS: &[&[&str]] = &[
    &["base"],
    &["config", "transports"],
    &["lang/std", "lang/syntax", "lang/ir"],
    &["lang/types"],
    &["lang/lower", "lang/wasm", "lang/native", "lang/fmt"],
    &[
        "lang/habits",
        "lang/haskell",
        "lang/translate",
        "lang/mend",
        "lang/repair",
    ],
    &[
        "lang/exec",
        "lang/packages",
        "lang/toolchain",
        "lang/project",
        "lang/ide",
    ],
    &["rag"],
    &["iot"],
    &["daemon"],
    &["cli"],
    &["tests"],
];

/// The layers of the compiler, which does no I/O.
const PURE: std::ops::RangeInclusive<usize> = 2..=5;

struct Crate {
    folder: PathBuf,
    layer: usize,
    /// Apart from those of its tests.
    dependencies: BTreeSet<String>,
}

fn crates() -> BTreeMap<String, Crate> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    let output = cargo.current_dir(env!("CARGO_MANIFEST_DIR")).output();
    let metadata: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
    let top = Path::new(metadata["workspace_root"].as_str().unwrap());
    let name = |of: &Value| of["name"].as_str().unwrap().to_owned();
    let describe = |package: &Value| {
        let folder = Path::new(package["manifest_path"].as_str().unwrap()).with_file_name("");
        let is_in = |layer: &&[&str]| layer.iter().any(|it| folder.starts_with(top.join(it)));
        let layer = LAYERS.iter().position(is_in);
        let dependencies = package["dependencies"].as_array().unwrap().iter();
        let described = Crate {
            layer: layer.unwrap_or_else(|| panic!("{} is in no layer", folder.display())),
            dependencies: dependencies
                .filter(|it| it["kind"] != "dev")
                .map(name)
                .collect(),
            folder,
        };
        (name(package), described)
    };
    metadata["packages"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}

/// The crates outside `tests` that use one directly.
fn users_of(used: &str) -> Vec<String> {
    let is_user = |it: &Crate| it.dependencies.contains(used) && it.layer + 1 < LAYERS.len();
    let users = crates().into_iter().filter(|(_, it)| is_user(it));
    users.map(|(name, _)| name).collect()
}

#[test]
fn no_crate_uses_one_above_it() {
    let crates = crates();
    for (name, user) in &crates {
        for (used, above) in crates.iter().filter(|(_, it)| it.layer > user.layer) {
            let folder = above.folder.display();
            assert!(!user.dependencies.contains(used), "{name} uses {folder}");
        }
    }
}

#[test]
fn the_compiler_does_no_io() {
    let crates = crates();
    let pure: Vec<_> = crates
        .iter()
        .filter(|(_, it)| PURE.contains(&it.layer))
        .collect();
    assert!(pure.len() > 10);
    for (name, described) in pure {
        for with_io in [
            "sno-files",
            "sno-web",
            "sno-platform",
            "sno-config",
            "sno-transports",
        ] {
            assert!(
                !described.dependencies.contains(with_io),
                "{name} uses {with_io}"
            );
        }
        for entry in walkdir::WalkDir::new(described.folder.join("src")) {
            let path = entry.unwrap().into_path();
            let text = std::fs::read_to_string(&path).unwrap_or_default();
            let code = text.split("#[cfg(test)]").next().unwrap();
            for module in ["std::fs", "std::net", "std::process", "std::env::var"] {
                assert!(!code.contains(module), "{} uses {module}", path.display());
            }
        }
    }
}

#[test]
fn the_transports_know_no_language_and_the_language_no_transport() {
    let crates = crates();
    let is_language = |name: &String| {
        crates
            .get(name)
            .is_some_and(|it| (2..=6).contains(&it.layer))
    };
    assert!(
        !crates["sno-transports"]
            .dependencies
            .iter()
            .any(is_language)
    );
    assert!(!users_of("sno-transports").iter().any(is_language));
    assert!(!users_of("tokio").iter().any(is_language));
}

#[test]
fn each_job_has_one_home() {
    for (library, home) in [
        ("sno-haskell", "sno-mend"),
        ("sno-wasm", "sno-toolchain"),
        ("sno-native", "sno-toolchain"),
        ("wasmi", "sno-exec"),
        ("ureq", "sno-web"),
        ("notify", "sno-files"),
    ] {
        assert_eq!(users_of(library), [home], "{library}");
    }
}
