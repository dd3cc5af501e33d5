//! `sounio_compile`, against the stand-in `souc.sh`.

use std::fs;
use std::path::Path;

use serde_json::json;
use sno_tests::Fixture;

use crate::{assert_holds, client_with_souc, list};

#[test]
fn each_target_has_its_flag_and_its_output_is_kept() {
    let fixture = Fixture::new();
    fixture.write(
        "a.sio",
        r#"// check: envelope "$(diagnostic 2 W010 unused 0 0 1)""#,
    );
    let mut client = client_with_souc(&fixture);
    for (target, flag) in [
        ("elf", ""),
        ("macho", "--target x86_64-macos"),
        ("ptx", "--target ptx"),
        ("metal", "--target metal"),
        ("wasm", "--target wasm32-wasi"),
    ] {
        let built = client
            .call(
                "sounio_compile",
                json!({"source_path": "a.sio", "target": target}),
            )
            .structured;
        assert_eq!(
            (&built["status"], &built["warnings"][0]["code"]),
            (&json!("ok"), &json!("W010")),
            "{built}"
        );
        let (path, expected) = (
            Path::new(built["output_path"].as_str().unwrap()),
            format!("built {flag}\n"),
        );
        assert!(path.starts_with(fixture.home().join("artifacts")));
        assert_eq!(fs::read_to_string(path).unwrap(), expected);
        assert_eq!(built["size_bytes"], expected.len());
    }
    let of_code = client
        .call(
            "sounio_compile",
            json!({"code": r#"// compile: printf abc >"$out""#}),
        )
        .structured;
    assert_eq!(of_code["base64"], "YWJj");
    assert_eq!(
        of_code["sha256"],
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    );
    assert_eq!(fixture.home().join("tmp").read_dir().unwrap().count(), 0);
    assert_eq!(fixture.root().read_dir().unwrap().count(), 1);
}

#[test]
fn the_status_is_ok_only_when_a_file_was_made() {
    let fixture = Fixture::new();
    fixture.write("a.sio", "");
    let mut client = client_with_souc(&fixture);
    let mut compile = || {
        client
            .call("sounio_compile", json!({"source_path": "a.sio"}))
            .structured
    };
    assert_eq!(compile()["status"], "ok");
    for (source, words) in [
        (
            "// compile: echo 'no back end' >&2",
            "wrote no output. no back end",
        ),
        (r#"// compile: touch "$out""#, "wrote no output"),
        (r#"// compile: mkfifo "$out""#, "not a regular file"),
        (
            r#"// compile: echo half >"$out"; echo 'link failed' >&2; exit 1"#,
            "link failed",
        ),
        (
            r#"// check: envelope "$(diagnostic 1 E070 mistyped 0 0 1)""#,
            "E070",
        ),
    ] {
        fixture.write("a.sio", source);
        let built = compile();
        assert!(
            built["status"] == "error" && built["output_path"].is_null(),
            "{built}"
        );
        assert_holds(&list(&built["diagnostics"])[0].to_string(), &[words]);
    }
    assert_eq!(
        client.call("sounio_compile", json!({})).error()["code"],
        "bad_argument"
    );
    let other = client.call(
        "sounio_compile",
        json!({"source_path": "a.sio", "arch": "aarch64"}),
    );
    assert_eq!(
        other.structured["diagnostics"][0]["code"],
        "unsupported_target"
    );
}

#[test]
fn the_folder_of_a_build_that_was_killed_long_ago_is_removed() {
    let fixture = Fixture::new();
    let [old, recent] = [".tmpOld", ".tmpRecent"].map(|name| fixture.home().join("tmp").join(name));
    for folder in [&old, &recent] {
        fixture.write(folder.join("out"), "half");
    }
    fs::File::open(&old)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    client_with_souc(&fixture)
        .call("sounio_compile", json!({"code": "//"}))
        .ok();
    assert!(!old.exists() && recent.exists());
}
