//! Building, installing and updating packs.

use std::fs;

use serde_json::json;
use sno_tests::Fixture;

use crate::support::*;

fn write_knowledge(fixture: &Fixture) {
    fixture.write("know/guide.md", "# Quokka care\nFeed it leaves.");
    fixture.write(
        "know/count.sno",
        "-- Count each quokka.\nmain = length [1 2]",
    );
    fixture.write(
        "know/skills/herd/SKILL.md",
        "---\nname: herd\n---\n# Herding\nWalk behind the quokka.\n## Then\nWait.",
    );
    fixture.write(
        "know/traces/a.md",
        "## A lost quokka\n```error\nno_match: gone\n```",
    );
}

#[test]
fn a_pack_joins_each_scope_from_a_folder_an_archive_or_a_url() {
    let maker = with_model("half");
    write_knowledge(&maker);
    sno(&maker, &["build-index", "know", "--out", "pack"]);
    sno(&maker, &["build-index", "know", "--out", "pack.tar.gz"]);
    assert_eq!(
        names_in(maker.root().join("pack")),
        ["MANIFEST.json", "chunks.jsonl", "vectors.bin"]
    );
    let folder = maker.root().to_owned();
    let site =
        serve(move |method, path, stream| send_file(method, &folder.join(&path[1..]), stream));
    let here = maker.root().display().to_string();
    // Its vectors are of no use, of use, and of another model.
    for (fixture, origin) in [
        (Fixture::new(), format!("{here}/pack")),
        (Fixture::new(), format!("{site}/pack/")),
        (with_model("half"), format!("{here}/pack.tar.gz")),
        (with_model("mapped"), format!("{site}/pack.tar.gz")),
    ] {
        let mut client = fixture.mcp();
        let mode = search(&mut client, "docs", "quokka")["mode"].clone();
        sno(&fixture, &["rag", "install", "--pack", &origin]);
        for (scope, source) in [
            ("docs", "guide.md"),
            ("corpus", "count.sno"),
            ("skills", "skills/herd/SKILL.md"),
            ("traces", "traces/a.md"),
        ] {
            let found = search(&mut client, scope, "quokka");
            assert_eq!(
                (sources(&found)[0], &found["mode"]),
                (&*format!("pack:{source}"), &mode)
            );
        }
    }
}

#[test]
fn update_fetches_from_where_it_was_installed() {
    let fixture = Fixture::new();
    assert_eq!(
        refusal(fixture.command("sno").args(["rag", "update"])),
        "rag_index_missing"
    );
    write_knowledge(&fixture);
    sno(&fixture, &["build-index", "know", "--out", "pack"]);
    sno(&fixture, &["rag", "install", "--pack", "pack"]);
    fixture.write("know/more.md", "# Wombat care");
    sno(&fixture, &["build-index", "know", "--out", "pack"]);
    succeed(
        fixture
            .command("sno")
            .current_dir("/")
            .args(["rag", "update"]),
    );
    sno(&fixture, &["rag", "install", "--model", &model("half")]);
    assert_eq!(status(&fixture)["pack"]["chunks"], 5);
}

#[test]
fn a_pack_that_is_wrong_is_refused_and_the_old_one_stays() {
    let fixture = Fixture::new();
    write_knowledge(&fixture);
    sno(&fixture, &["build-index", "know", "--out", "pack"]);
    sno(&fixture, &["rag", "install", "--pack", "pack"]);
    let install = |pack: &str| {
        refusal(
            fixture
                .command("sno")
                .args(["rag", "install", "--pack", pack]),
        )
    };
    for (name, old, new, code) in [
        ("chunks.jsonl", "leaves", "loaves", "checksum_mismatch"),
        (
            "MANIFEST.json",
            "\"chunks\": 4",
            "\"chunks\": 5",
            "bad_pack",
        ),
        ("MANIFEST.json", "{", "[", "bad_pack"),
        (
            "MANIFEST.json",
            "\"format_version\": 1",
            "\"format_version\": 2",
            "newer_format",
        ),
    ] {
        let path = fixture.root().join("pack").join(name);
        let sound = fs::read_to_string(&path).unwrap();
        fs::write(&path, sound.replace(old, new)).unwrap();
        assert_eq!(install("pack"), code);
        if code == "newer_format" {
            assert_eq!(
                refusal(
                    fixture
                        .command("sno")
                        .args(["build-index", "know", "--out", "pack"])
                ),
                code
            );
        }
        fs::write(&path, sound).unwrap();
    }
    assert_eq!(
        (install("know/guide.md"), install("nowhere")),
        ("bad_pack".into(), "not_found".into())
    );
    let found = fixture
        .mcp()
        .call("search_skills", json!({"query": "quokka"}))
        .ok()
        .structured;
    assert_eq!(sources(&found), ["pack:skills/herd/SKILL.md"]);
}
