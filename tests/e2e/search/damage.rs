//! Killed processes and damaged files cost nothing but the work of building again.

use std::fs;
use std::process::Stdio;

use serde_json::json;
use sno_tests::{Fixture, eventually};

use crate::support::*;

#[test]
fn a_damaged_index_is_built_again() {
    let fixture = Fixture::new();
    fixture.write("a.sno", "quokka = 1");
    sno(&fixture, &["build-index"]);
    let file = index_file(&fixture);
    let sound = fs::read(&file).unwrap();
    let mut altered = sound.clone();
    for at in (0..sound.len()).filter(|at| sound[*at..].starts_with(b"quokka")) {
        altered[at] = b'x';
    }
    for damaged in [
        b"no database".repeat(999),
        sound[..sound.len() / 2].to_vec(),
        altered,
        Vec::new(),
    ] {
        fs::write(&file, damaged).unwrap();
        let found = sno(&fixture, &["rag", "search", "--scope", "sno", "quokka"]);
        assert!(found.contains("quokka : Int"), "{found}");
        assert_eq!(status(&fixture)["projects"][0]["chunks"], 1);
    }
}

#[test]
fn a_running_daemon_outlives_its_stored_index() {
    let fixture = Fixture::new();
    fixture.configure("[rag]\nwatch = true");
    fixture.write("0.sno", "quokka = 0");
    let mut client = fixture.mcp();
    assert_eq!(files_with(&mut client, "quokka").len(), 1);
    let file = index_file(&fixture);
    let damages: [&dyn Fn(); 2] = [
        &|| fs::write(&file, b"no database".repeat(999)).unwrap(),
        &|| {
            fs::rename(
                fixture.home().join("rag-index"),
                fixture.folder().join("gone"),
            )
            .unwrap()
        },
    ];
    for (count, damage) in (2..).zip(damages) {
        damage();
        fixture.write(format!("{count}.sno"), "quokka = 1");
        assert_eq!(files_with(&mut client, "quokka").len(), count);
        eventually("a new stored index", || {
            (status(&fixture)["projects"][0]["chunks"] == count).then_some(())
        });
    }
}

#[test]
fn an_index_of_the_first_format_is_read_again() {
    let fixture = Fixture::new();
    fixture.write("a.py", "def quokka(): pass\n");
    sno(&fixture, &["build-index"]);
    let database = rusqlite::Connection::open(index_file(&fixture)).unwrap();
    let older = "UPDATE files SET content = x'00'; PRAGMA user_version = 1";
    database.execute_batch(older).unwrap();
    let found = search(&mut fixture.mcp(), "code", "quokka");
    assert_eq!(found["hits"][0]["source"], "a.py");
    assert!(found["notes"].is_null(), "{found}");
    let format = database.pragma_query_value(None, "user_version", |row| row.get(0));
    assert_eq!(format, Ok(2));
}

#[test]
fn a_newer_index_is_left_as_it_is() {
    let fixture = Fixture::new();
    fixture.write("a.sno", "quokka = 1");
    sno(&fixture, &["build-index"]);
    let file = index_file(&fixture);
    let mut newer = fs::read(&file).unwrap();
    // The last byte of SQLite's `user_version`.
    newer[63] = 99;
    fs::write(&file, &newer).unwrap();
    fixture.write("b.sno", "quokka = 2");
    let found = search(&mut fixture.mcp(), "sno", "quokka");
    assert_eq!(hits(&found).len(), 2);
    assert!(
        found["notes"][0].as_str().unwrap().contains("format 99"),
        "{found}"
    );
    assert_eq!(fs::read(&file).unwrap(), newer);
}

#[test]
fn indexing_that_was_killed_goes_on_from_where_it_was() {
    const FILES: usize = 3000;
    let fixture = Fixture::new();
    for number in 0..FILES {
        fixture.write(
            format!("{number}.md"),
            format!("# Quokka{number}x\n{}", "some more words ".repeat(30)),
        );
    }
    let mut indexing = fixture
        .command("sno")
        .arg("build-index")
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    eventually("the first rows", || {
        let folder = fs::read_dir(fixture.home().join("rag-index"))
            .ok()?
            .next()?
            .ok()?;
        (folder.path().join("index.sqlite").metadata().ok()?.len() > 200_000).then_some(())
    });
    indexing.kill().unwrap();
    indexing.wait().unwrap();
    assert!(
        sno(&fixture, &["build-index"]).starts_with(&format!("{FILES} chunks in {FILES} files"))
    );
    assert_eq!(
        sources(&search(&mut fixture.mcp(), "docs", "Quokka2999x"))[0],
        "2999.md"
    );
}

#[test]
fn a_damaged_model_leaves_lexical_search_and_the_other_tools() {
    let fixture = with_model("half");
    let weights = fixture
        .home()
        .join("models/embed/current/model/model.safetensors");
    let mut bytes = fs::read(&weights).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(&weights, bytes).unwrap();
    let mut client = fixture.mcp();
    let found = search(&mut client, "docs", "records");
    assert!(found["mode"] == "lexical" && !hits(&found).is_empty());
    assert!(
        found["notes"][0]
            .as_str()
            .unwrap()
            .contains("sno rag install"),
        "{found}"
    );
    assert_eq!(
        client.call("eval", json!({"code": "2 + 3"})).ok().text,
        "5 : Int"
    );
    assert!(
        !fixture
            .command("sno")
            .args(["rag", "status"])
            .output()
            .unwrap()
            .status
            .success()
    );

    sno(&fixture, &["rag", "update"]);
    assert_eq!(search(&mut client, "docs", "records")["mode"], "hybrid");
}
