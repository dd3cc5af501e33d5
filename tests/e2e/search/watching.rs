//! A search sees every change made before it: with a watcher, with polling, and with neither.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::Command;

use sno_tests::{Client, Fixture, eventually};

use crate::support::*;

const WATCHED: &str = "[rag]\nwatch = true";
const POLLED: &str = "[rag]\nwatch = true\nmax_watches = 1";
const NONE: [&str; 0] = [];

fn in_every_mode(test: impl Fn(&Fixture, &mut Client)) {
    for config in [WATCHED, POLLED, ""] {
        println!("with the settings {config:?}");
        let fixture = Fixture::new();
        fixture.configure(config);
        fixture.write("src/deep/a.sno", "quokka = 1\n");
        let mut client = fixture.mcp();
        assert_eq!(files_with(&mut client, "quokka"), ["src/deep/a.sno"]);
        test(&fixture, &mut client);
        assert_as_if_new(&fixture, &mut client, "quokka wombat 999");
    }
}

#[test]
fn every_save_is_seen_at_once() {
    in_every_mode(|fixture, client| {
        let file = fixture.root().join("src/deep/a.sno");
        for round in 100..160 {
            let name = format!("wombat{round}");
            let text = format!("{name} = 1\n");
            let modified = file.metadata().unwrap().modified().unwrap();
            match round % 3 {
                0 => fs::rename(fixture.write("src/deep/.a.tmp", text), &file).unwrap(),
                _ => fs::write(&file, text).unwrap(),
            }
            if round % 2 == 0 {
                File::open(&file).unwrap().set_modified(modified).unwrap();
            }
            assert_eq!(files_with(client, &name), ["src/deep/a.sno"]);
            assert_eq!(hits(&search(client, "sno", "wombat")).len(), 1);
        }
        fs::remove_file(file).unwrap();
        assert_eq!(files_with(client, "wombat"), NONE);
    });
}

#[test]
fn folders_are_followed_as_they_come_move_and_go() {
    in_every_mode(|fixture, client| {
        let at = |path: &str| fixture.root().join(path);
        fs::rename(at("src"), at("lib")).unwrap();
        assert_eq!(files_with(client, "quokka"), ["lib/deep/a.sno"]);
        fixture.write("lib/deep/er/still/b.sno", "quokka = 2");
        assert_eq!(
            files_with(client, "quokka"),
            ["lib/deep/a.sno", "lib/deep/er/still/b.sno"]
        );

        let outside = fixture.folder().join("outside");
        fs::rename(at("lib"), &outside).unwrap();
        fs::rename(&outside, at("lib")).unwrap();
        assert_eq!(files_with(client, "quokka").len(), 2);
        // Long enough for the stamps to settle, so that only an event can tell of the next write.
        std::thread::sleep(std::time::Duration::from_millis(600));
        fixture.write("lib/deep/a.sno", "wombat = 1");
        assert_eq!(files_with(client, "wombat"), ["lib/deep/a.sno"]);

        fixture.write(".gitignore", "er/");
        assert_eq!(files_with(client, "quokka"), NONE);
        fixture.write(".gitignore", "");
        assert_eq!(files_with(client, "quokka").len(), 1);

        fs::remove_dir_all(fixture.root()).unwrap();
        assert_eq!(files_with(client, "wombat"), NONE);
        fixture.write("again.sno", "wombat = 3");
        assert_eq!(files_with(client, "wombat"), ["again.sno"]);
    });
}

#[test]
fn a_loop_and_a_broken_file_spoil_nothing() {
    in_every_mode(|fixture, client| {
        symlink("..", fixture.root().join("src/deep/up")).unwrap();
        symlink("self.sno", fixture.root().join("self.sno")).unwrap();
        fixture.write("broken.sno", "wombat x = (((\n\"open\nquokka = 2\n");
        assert_eq!(
            files_with(client, "quokka"),
            ["broken.sno", "src/deep/a.sno"]
        );
        fixture.write("broken.sno", "wombat x = x\n");
        assert_eq!(
            search(client, "sno", "wombat")["hits"][0]["text"],
            "wombat : a -> a\nwombat x = x"
        );
    });
}

#[test]
fn a_checkout_of_a_thousand_files_is_followed() {
    in_every_mode(|fixture, client| {
        let git = |arguments: &str| {
            let mut git = Command::new("git");
            git.current_dir(fixture.root())
                .env("HOME", fixture.user_home());
            succeed(
                git.args(["-c", "user.name=test", "-c", "user.email=test@localhost"])
                    .args(arguments.split(' ')),
            );
        };
        git("init -q -b few");
        git("add -A");
        git("commit -qm few");
        git("checkout -qb many");
        for number in 0..1000 {
            fixture.write(
                format!("part{}/{number}.sno", number % 40),
                format!("bilby{number}x = {number}\n"),
            );
        }
        fixture.write("src/deep/a.sno", "wombat = 1\n");
        git("add -A");
        git("commit -qm many");
        for _ in 0..2 {
            git("checkout -q few");
            assert_eq!(
                (
                    files_with(client, "bilby").len(),
                    files_with(client, "quokka").len()
                ),
                (0, 1)
            );
            git("checkout -q many");
            assert_eq!(files_with(client, "bilby999x"), ["part39/999.sno"]);
            assert_eq!(files_with(client, "quokka"), NONE);
            eventually("all files in the stored index", || {
                (status(fixture)["projects"][0]["chunks"] == 1001).then_some(())
            });
        }
    });
}

#[test]
fn a_watched_project_is_indexed_without_any_search() {
    for config in ["", "[rag]\nmax_watches = 1"] {
        let fixture = Fixture::new();
        fixture.configure(config);
        fixture.write("src/a.sno", "one = 1");
        let server = fixture.serve(&[]);
        let _client = Client::spawn(fixture.command("synoema-mcp").env("SNO_RAG_WATCH", "true"))
            .initialized();
        let stored = |chunks: usize| {
            eventually("the stored index", || {
                (status(&fixture)["projects"][0]["chunks"] == chunks).then_some(())
            });
        };
        stored(1);
        fixture.write("src/a.sno", "one = 1\ntwo = 2");
        stored(2);
        assert_eq!(server.log().contains("rag:polling"), !config.is_empty());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn skipped_folders_take_no_watches() {
    let fixture = Fixture::new();
    fixture.configure(WATCHED);
    fixture.write(".gitignore", "out");
    for folder in [
        "src",
        "target/debug",
        ".git/objects",
        "node_modules/x",
        "out/y",
    ] {
        fixture.write(format!("{folder}/a.sno"), "quokka = 1");
    }
    let mut client = fixture.mcp();
    assert_eq!(files_with(&mut client, "quokka"), ["src/a.sno"]);
    let descriptors =
        fs::read_dir(format!("/proc/{}/fdinfo", fixture.daemon_pid().unwrap())).unwrap();
    let described: String = descriptors
        .flat_map(|entry| fs::read_to_string(entry.unwrap().path()))
        .collect();
    // The root and `src`.
    assert_eq!(described.matches("inotify wd:").count(), 2);
}
