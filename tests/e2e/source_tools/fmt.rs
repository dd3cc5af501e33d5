//! `sno fmt`

use std::fs;
use std::path::{Path, PathBuf};

use sno_syntax::{FileId, Origin, SourceFile};
use sno_tests::Fixture;
use sno_tests::commands::{Ended, WAYS_TO_SAVE, assert_holds, sno, sno_json};

const UNTIDY: &str = "-- é\nmain=\n  x=1+2 -- 😀\n\n\n  x*2\n";
const TIDY: &str = "-- é\nmain =\n  x = 1 + 2  -- 😀\n\n  x * 2\n";

#[test]
fn check_shows_the_diff_and_changes_nothing() {
    let fixture = Fixture::new();
    let path = fixture.write("a.sno", UNTIDY);
    let checked = sno(&fixture, &["fmt", "--check", "a.sno"]);
    assert_eq!(checked.status, 1);
    assert_holds(&checked.stdout, &["\n-main=\n", "\n+main =\n"]);
    assert_eq!(fs::read_to_string(&path).unwrap(), UNTIDY);
    assert_eq!(sno(&fixture, &["fmt", "a.sno"]).ok(), "Formatted a.sno\n");
    assert_eq!(fs::read_to_string(&path).unwrap(), TIDY);
    assert_eq!(sno(&fixture, &["fmt", "--check"]).ok(), "");
    assert_eq!(
        Ended::of(fixture.command("sno").args(["fmt", "-"]), UNTIDY).ok(),
        TIDY
    );
}

#[test]
fn the_encoding_and_line_ends_are_kept() {
    let fixture = Fixture::new();
    for (number, save) in WAYS_TO_SAVE.into_iter().enumerate() {
        let path = fixture.write("Mes données/ça.sno", save(UNTIDY));
        sno(&fixture, &["fmt", "Mes données"]).ok();
        let [before, after] = [save(UNTIDY), fs::read(path).unwrap()]
            .map(|bytes| SourceFile::decode(FileId(0), Origin::User, &bytes));
        let line_end = if before.text().contains('\r') {
            "\r\n"
        } else {
            "\n"
        };
        assert_eq!(
            (after.encoding(), after.text()),
            (before.encoding(), &*TIDY.replace('\n', line_end)),
            "{number}"
        );
    }
}

#[test]
fn a_folder_is_searched_and_one_bad_file_stops_nothing() {
    let fixture = Fixture::new();
    fixture.write(".gitignore", "ignored.sno\n");
    let paths = ["a/broken.sno", "b/good.sno", "ignored.sno", "notes.txt"]
        .map(|name| fixture.write(name, UNTIDY));
    fs::write(&paths[0], "main=(1").unwrap();
    let ended = sno_json(&fixture, &["fmt"]);
    assert_eq!(
        (&ended.errors(1)[0]["file"], &*ended.stdout),
        (&"a/broken.sno".into(), "Formatted b/good.sno\n")
    );
    assert_eq!(
        paths.map(|path| fs::read_to_string(path).unwrap()),
        ["main=(1", TIDY, UNTIDY, UNTIDY]
    );
    fs::create_dir(fixture.root().join("empty")).unwrap();
    for missing in ["empty", "absent.sno"] {
        assert_eq!(
            sno_json(&fixture, &["fmt", missing]).errors(2)[0]["code"],
            "not_found"
        );
    }
}

/// The syntax tree without its spans, if the text parses.
fn tree(text: &str) -> Option<String> {
    let parsed = sno_syntax::parse(FileId(0), text);
    let after_span = |part: &str| part.split_once('}').map_or("", |(_, rest)| rest).to_owned();
    parsed.diagnostics.is_empty().then(|| {
        format!("{:?}", parsed.module)
            .split("Span {")
            .map(after_span)
            .collect()
    })
}

#[test]
fn every_file_of_the_project_keeps_its_tree_and_settles_at_once() {
    let fixture = Fixture::new();
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let is_source = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || !["target", ".git", "node_modules"]
                .iter()
                .any(|name| entry.file_name() == *name)
    };
    let paths = walkdir::WalkDir::new(project)
        .into_iter()
        .filter_entry(is_source)
        .map(|entry| entry.unwrap().into_path());
    let paths =
        paths.filter(|path| path.is_file() && path.extension().is_some_and(|found| found == "sno"));
    let copies: Vec<PathBuf> = paths
        .map(|path| {
            fixture.write(
                path.strip_prefix(project).unwrap(),
                fs::read(&path).unwrap(),
            )
        })
        .collect();
    let texts = || -> Vec<String> {
        copies
            .iter()
            .map(|path| fs::read_to_string(path).unwrap())
            .collect()
    };
    let originals = texts();
    sno(&fixture, &["fmt"]);
    let once = texts();
    assert!(
        sno(&fixture, &["fmt"]).stdout.is_empty() && texts() == once,
        "formatting twice changed a file"
    );
    let parsing = originals.iter().filter(|text| tree(text).is_some()).count();
    assert!(parsing > 150 && parsing < originals.len() && once != originals);
    for ((path, before), after) in copies.iter().zip(&originals).zip(&once) {
        assert!(
            tree(before).map_or(before == after, |before| Some(before) == tree(after)),
            "{}",
            path.display()
        );
    }
}
