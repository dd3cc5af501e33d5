//! What is under `editors/`, and the set-up lines of `docs/editors.md`, with the real `sno`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use serde_json::Value;
use sno_tests::commands::{assert_holds, run};
use sno_tests::{Fixture, extension_packages, program};
use walkdir::WalkDir;

fn in_checkout(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(relative)
}

/// The files under a folder, apart from what a build in the checkout leaves there.
fn files_in(folder: &Path) -> Vec<String> {
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| entry.file_name() != "node_modules");
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let files = paths.filter(|path| path.is_file());
    files
        .map(|path| path.strip_prefix(folder).unwrap().display().to_string())
        .collect()
}

/// Packs a copy of the extension, so that nothing is written into the checkout.
fn pack(fixture: &Fixture) -> PathBuf {
    let source = in_checkout("editors/vscode");
    for file in files_in(&source) {
        let contents = fs::read(source.join(&file)).unwrap();
        fixture.write(format!("editors/vscode/{file}"), contents);
    }
    fixture.write("LICENSE", fs::read(in_checkout("LICENSE")).unwrap());
    let packages = fixture.root().join("editors/vscode/node_modules");
    symlink(extension_packages(), packages).unwrap();

    let mut script = fixture.other_command("bash");
    run(script.args([
        "editors/vscode/pack.sh",
        "--no-install",
        "an extension.vsix",
    ]))
    .succeeded();
    fixture.root().join("an extension.vsix")
}

#[test]
fn the_packed_extension_is_small_and_works() {
    let fixture = Fixture::new();
    let archive = pack(&fixture);
    assert!(fs::metadata(&archive).unwrap().len() < 200_000);
    let unpacked = fixture.folder().join("unpacked");
    let mut unzip = fixture.other_command("python3");
    unzip.args(["-m", "zipfile", "--extract"]);
    run(unzip.arg(&archive).arg(&unpacked)).ok();
    assert_eq!(
        files_in(&unpacked),
        [
            "[Content_Types].xml",
            "extension/dist/LICENSES.txt",
            "extension/dist/extension.js",
            "extension/language-configuration.json",
            "extension/package.json",
            "extension/readme.md",
            "extension/syntaxes/markdown.json",
            "extension/syntaxes/synoema.json",
            "extension.vsixmanifest",
        ]
    );
    let read = |file: &str| fs::read_to_string(unpacked.join("extension").join(file)).unwrap();
    let licences = read("dist/LICENSES.txt");
    assert_holds(&licences, &["snod contributors", "vscode-languageclient"]);
    let manifest: Value = serde_json::from_str(&read("package.json")).unwrap();
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));

    let mut node = fixture.other_command("node");
    node.arg(in_checkout("editors/vscode/test/extension.cjs"));
    node.env("EXTENSION", unpacked.join("extension"));
    run(node.env("SNO", program("sno"))).succeeded();
}

#[test]
fn the_lock_file_names_no_registry() {
    let lock = fs::read(in_checkout("editors/vscode/package-lock.json")).unwrap();
    let lock: Value = serde_json::from_slice(&lock).unwrap();
    for (path, package) in lock["packages"].as_object().unwrap() {
        assert!(package["resolved"].is_null(), "{path} has an address");
        assert!(
            path.is_empty() || package["integrity"].is_string(),
            "{path}"
        );
    }
}

fn documented_lua() -> String {
    let page = fs::read_to_string(in_checkout("docs/editors.md")).unwrap();
    let (_, block) = page.split_once("```lua\n").unwrap();
    block.split("```").next().unwrap().into()
}

#[test]
fn neovim_drives_the_server_with_the_documented_lines() {
    let fixture = Fixture::new();
    let lines = documented_lua();
    fixture.write(fixture.user_home().join(".config/nvim/init.lua"), lines);
    let mut path = program("sno").parent().unwrap().as_os_str().to_owned();
    path.push(":");
    path.push(std::env::var_os("PATH").unwrap());

    let mut neovim = fixture.other_command("nvim");
    neovim.args(["--headless", "-n", "-i", "NONE"]);
    neovim.args(["+lua dofile(vim.env.SCRIPT)", "+cquit"]);
    neovim.env("SCRIPT", in_checkout("tests/e2e/source_tools/neovim.lua"));
    let ended = run(neovim.env("PATH", path)).succeeded();
    assert_holds(&ended.stdout, &["every step passed"]);
}
