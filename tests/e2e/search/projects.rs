//! What is indexed of a project, and where it is kept.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;
use sno_tests::{Client, Fixture};

use crate::support::*;

#[test]
fn a_declaration_is_found_with_its_comment_and_type() {
    let fixture = Fixture::new();
    fixture.write("lib/rates.sno", "base_rate = 3\n");
    fixture.write("tax.sno", "import \"lib/rates.sno\"\n\n--- The levy on a parcel.\nparcel_levy weight = weight * base_rate\n");
    let mut client = fixture.mcp();
    let hit = &search(&mut client, "sno", "parcelLevy")["hits"][0];
    assert_eq!(
        (&hit["source"], &hit["line"]),
        (&json!("tax.sno"), &json!(3))
    );
    assert_eq!(
        hit["text"],
        "parcel_levy : Int -> Int\n--- The levy on a parcel.\nparcel_levy weight = weight * base_rate"
    );

    fixture.write("lib/rates.sno", "base_rate = 0.5\n");
    let found = search(&mut client, "sno", "parcelLevy");
    assert!(
        found["hits"][0]["text"]
            .as_str()
            .unwrap()
            .starts_with("parcel_levy : Float -> Float")
    );
}

#[test]
fn two_checkouts_of_one_name_see_only_themselves() {
    let fixture = Fixture::new();
    for owner in ["ada", "bob"] {
        fixture.write(format!("{owner}/app/{owner}.md"), "# Quokka care");
    }
    for owner in ["ada", "bob", "ada"] {
        let mut shim = fixture.command("synoema-mcp");
        let mut client =
            Client::spawn(shim.args(["--root", &format!("{owner}/app")])).initialized();
        let found = client
            .call("search_docs", json!({"query": "quokka"}))
            .ok()
            .structured;
        assert_eq!(sources(&found), [format!("{owner}.md")]);
    }
    let folders = names_in(fixture.home().join("rag-index"));
    assert!(
        folders.len() == 2 && folders.iter().all(|name| name.starts_with("app-")),
        "{folders:?}"
    );
}

#[test]
fn only_the_projects_own_text_is_indexed() {
    let fixture = Fixture::new();
    let text = "quokka = 1\n";
    for name in [
        "kept.sno",
        "target/a.sno",
        ".git/a.sno",
        "web/node_modules/a.sno",
        "out/a.sno",
        "home/a.sno",
    ] {
        fixture.write(name, text);
    }
    fixture.write(".gitignore", "out/\n");
    fixture.write("binary.sno", format!("{text}\0"));
    fixture.write("huge.sno", format!("{text}{}", "-- more\n".repeat(200_000)));
    let utf16 = "\u{FEFF}quokka = 2\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    fixture.write("wide name é.sno", utf16.collect::<Vec<u8>>());
    fs::write(fixture.folder().join("outside.sno"), text).unwrap();
    symlink("../outside.sno", fixture.root().join("link.sno")).unwrap();
    sno_tests::commands::make_fifo(&fixture.root().join("pipe.sno"));

    let mut command = fixture.command("sno");
    command.env("SNO_HOME", fixture.root().join("home"));
    let found = succeed(command.args(["rag", "search", "--json", "--scope", "sno", "quokka"]));
    let found = serde_json::from_str(&found).unwrap();
    let mut names = sources(&found);
    names.sort();
    assert_eq!(names, ["kept.sno", "wide name é.sno"]);
}

#[test]
fn only_changed_chunks_are_embedded_and_a_new_model_embeds_all() {
    let fixture = with_model("half");
    let embeds = |count: usize| {
        let summary = sno(&fixture, &["build-index"]);
        assert!(
            summary.contains(&format!("chunks embedded: {count})")),
            "{summary}"
        );
    };
    fixture.write("old/a.sno", "one = 1\ntwo = 2\nthree = 3\n");
    embeds(3);
    embeds(0);
    fixture.write("old/a.sno", "\n\none = 1\ntwo = 22\nthree = 3\n");
    embeds(1);
    fs::rename(fixture.root().join("old"), fixture.root().join("new")).unwrap();
    embeds(0);
    // It has as many dimensions, so only the recorded embedder tells the vectors apart.
    sno(&fixture, &["rag", "install", "--model", &model("mapped")]);
    embeds(3);
    embeds(0);
}

#[test]
fn an_idle_project_leaves_memory_and_comes_back() {
    let fixture = Fixture::new();
    fixture.configure("[rag]\nidle_sec = 1");
    fixture.write("a.sno", "quokka = 1");
    let server = fixture.serve(&[]);
    let mut client = fixture.mcp();
    assert_eq!(files_with(&mut client, "quokka"), ["a.sno"]);
    server.wait_for_log("rag:unloaded");
    fixture.write("b.sno", "quokka = 2");
    assert_eq!(files_with(&mut client, "quokka"), ["a.sno", "b.sno"]);
}

#[test]
fn a_large_project_gets_a_graph_that_follows_its_changes() {
    let fixture = with_model("half");
    fixture.configure("[rag]\nexact_up_to = 100");
    let filler: String = (0..150)
        .map(|number| format!("item{number} = {number}\n"))
        .collect();
    fixture.write("filler.sno", filler);
    fixture.write("a.sno", "kitten = true");
    let server = fixture.serve(&[]);
    let mut client = fixture.mcp();
    search(&mut client, "sno", "cat");
    server.wait_for_log("rag:graph_ready chunks=151");
    assert_eq!(sources(&search(&mut client, "sno", "cat"))[0], "a.sno");
    fs::rename(fixture.root().join("a.sno"), fixture.root().join("b.sno")).unwrap();
    let found = search(&mut client, "sno", "cat");
    assert!(sources(&found)[0] == "b.sno" && !sources(&found).contains(&"a.sno"));
}
