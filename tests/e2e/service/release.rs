//! The release archive.

use std::path::Path;

use serde_json::json;
use sno_tests::{Client, Fixture};

use crate::support::*;

#[test]
fn the_programs_of_an_archive_do_the_main_job_outside_the_checkout() {
    let fixture = Fixture::new();
    let mut release = fixture.start(checkout("cli/release.sh"));
    // Unoptimised programs are large, and how well they are compressed is not at stake.
    release.env("GZIP", "-1");
    let archive = run(release.arg("--from").arg(built()).args(["--out", "."])).printed();
    let archive = Path::new(archive.trim())
        .file_name()
        .unwrap()
        .to_str()
        .unwrap();
    let name = archive.strip_suffix(".tar.gz").unwrap();
    assert!(name.starts_with(concat!("snod-", env!("CARGO_PKG_VERSION"), "-")));
    run(fixture
        .start("sha256sum")
        .arg("-c")
        .arg(format!("{archive}.sha256")))
    .succeeded();
    run(fixture.start("tar").args(["-xzf", archive])).succeeded();
    let unpacked = fixture.root().join(name);
    for file in [
        "LICENSE",
        "README.md",
        "docs/install.md",
        "systemd/user/snod.service",
    ] {
        assert!(unpacked.join(file).is_file(), "the archive lacks {file}");
    }

    // No compiler of any kind is at hand, and the unpacked folder is thrown away.
    for tool in ["cargo", "rustc", "cc"] {
        fixture.script(&format!("scripts/{tool}"), "exit 127");
    }
    run(&mut fixture.start(unpacked.join("install.sh"))).succeeded();
    std::fs::remove_dir_all(unpacked).unwrap();

    let bin = fixture.home().join("bin");
    let mut client = Client::spawn(&mut fixture.start(bin.join("synoema-mcp"))).initialized();
    does_the_main_job(&mut client);
    let daemon = std::fs::read_link(format!("/proc/{}/exe", fixture.daemon_pid().unwrap()));
    assert_eq!(daemon.unwrap(), bin.join("sno"));
    let listed_as = std::fs::read(format!("/proc/{}/comm", fixture.daemon_pid().unwrap()));
    assert_eq!(listed_as.unwrap(), b"snod\n");
    let resources = client.result("resources/list", json!({}));
    let uri = resources["resources"][0]["uri"].as_str().unwrap();
    assert!(!client.read_resource(uri).is_empty());
    let answer = run(fixture.start(bin.join("sno")).args(["eval", "6 * 7"])).printed();
    assert_eq!(answer, "42 : Int\n");
}

#[test]
fn an_incomplete_build_gives_no_archive() {
    let fixture = Fixture::new();
    std::os::unix::fs::symlink(built().join("sno"), fixture.root().join("sno")).unwrap();
    let arguments = ["--from", ".", "--out", "dist"];
    run(fixture.start(checkout("cli/release.sh")).args(arguments)).says(2, "There is no snod");
    assert_eq!(names_in(fixture.root()), ["sno"]);
}
