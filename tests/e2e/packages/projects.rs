//! `sno init`, and what a project's `sno.toml` decides.

use std::fs;

use sno_tests::Fixture;

use crate::support::{Sno, package, stored};

#[test]
fn init_overwrites_nothing() {
    let fixture = Fixture::new();
    fixture.write("Café 2/main.sno", "main = 7\n");
    assert!(
        fixture
            .command("sno")
            .args(["init", "Café 2"])
            .output()
            .unwrap()
            .status
            .success()
    );
    let read = |name| fs::read_to_string(fixture.root().join("Café 2").join(name)).unwrap();
    assert_eq!(read("main.sno"), "main = 7\n");
    assert!(read("sno.toml").contains("name = \"caf-2\""));

    fixture.ok("init");
    fixture.refused("init", "already_exists");
}

#[test]
fn an_import_takes_the_version_asked_for_or_else_the_highest() {
    let fixture = Fixture::new();
    for version in ["1.2.0", "1.9.0", "1.10.0", "2.0.0"] {
        let source = format!("version = \"{version}\"\n");
        fixture.ok(&format!(
            "pkg add {}",
            package(&fixture, &format!("v@{version}"), "", &source)
        ));
    }
    fixture.write("src/deep/main.sno", "import \"v\"\nmain = version\n");
    assert_eq!(fixture.ok("run src/deep/main.sno"), "2.0.0\n");
    for (asked, taken) in [
        ("1.2.0", "1.2.0\n"),
        ("1", "1.10.0\n"),
        ("<1.10", "1.9.0\n"),
    ] {
        fixture.write("sno.toml", format!("[dependencies]\nv = \"{asked}\"\n"));
        assert_eq!(fixture.ok("run src/deep/main.sno"), taken);
    }
    fixture.write("sno.toml", "[dependencies]\nv = \"3.0.0\"\n");
    let errors = fixture.refused("check src/deep/main.sno", "import_not_found");
    assert!(
        errors.contains("sno pkg add v@3.0.0") && errors.contains("1.10.0"),
        "{errors}"
    );
}

#[test]
fn a_manifest_keeps_its_comments_and_encoding() {
    let fixture = Fixture::new();
    let before = "\u{feff}# Café\r\n[dependencies]\r\nsno-csv = \"0.9.0\" # tables\r\n";
    let encodings: [fn(&str) -> Vec<u8>; 2] = [
        |text| text.into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for encode in encodings {
        let path = fixture.write("sno.toml", encode(before));
        fixture.ok("pkg add sno-csv sno-signal");
        fixture.ok("pkg remove sno-signal");
        assert_eq!(
            fs::read(path).unwrap(),
            encode(&before.replace("0.9.0", "1.0.0"))
        );
    }
}

#[test]
fn add_alone_installs_what_the_project_asks_for() {
    let fixture = Fixture::new();
    fixture.refused("pkg add", "bad_argument");
    fixture.write(
        "sno.toml",
        "[dependencies]\nsno-csv = \"1\"\nsno-signal = \"^1.0\"\n",
    );
    fixture.ok("pkg add");
    assert_eq!(stored(&fixture), ["sno-csv@1.0.0", "sno-signal@1.0.0"]);
}

#[test]
fn a_newer_manifest_is_refused_and_left_alone() {
    let fixture = Fixture::new();
    let path = fixture.write("sno.toml", "format = 2\n");
    fixture.refused("pkg add sno-csv", "newer_format");
    assert_eq!(fs::read_to_string(path).unwrap(), "format = 2\n");
    assert!(stored(&fixture).is_empty());
}

#[test]
fn an_unknown_key_gets_a_warning_with_the_nearest_one() {
    let fixture = Fixture::new();
    let warnings = |command: &str| {
        let output = fixture.output(command);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    };
    fixture.ok("init --lib");
    assert_eq!(
        warnings("pkg pack") + &warnings("pkg add sno-csv sno-http sno-signal"),
        ""
    );
    fixture.write("sno.toml", "[dependancies]\nsno-csv = \"1\"\n");
    let folder = package(
        &fixture,
        "a@1.0.0",
        "licence = \"MIT\"\n[capabilities]\nspawn = true",
        "a = 1\n",
    );
    let added = warnings(&format!("pkg add {folder}"));
    assert!(
        added.contains("`dependancies` in") && added.contains("the nearest is `dependencies`"),
        "{added}"
    );
    for said in [added, warnings(&format!("pkg pack {folder}"))] {
        for warning in [
            "`package.licence` in a@1.0.0/sno.toml; the nearest is `package.license`",
            "`capabilities` in a@1.0.0/sno.toml; the nearest is `package.capabilities`",
        ] {
            assert!(said.contains(warning), "{said}");
        }
    }
    let folder = package(
        &fixture,
        "b@1.0.0",
        "capabilities.file_system = true",
        "b = file_read\n",
    );
    let refusal = fixture.refused(&format!("pkg add {folder}"), "undeclared_capability");
    assert!(
        refusal.contains("nearest is `package.capabilities.filesystem`"),
        "{refusal}"
    );
}
