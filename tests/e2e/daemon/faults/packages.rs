//! Packages, manifests and registries are whole or as they were, whatever happens to a command.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use sno_tests::Fixture;

use super::disks::{ReadOnlyHome, with_room_for};
use super::interrupt::{Course, Node, Snapshot, snapshot};
use crate::{assert_holds, finish};

const MANIFEST: &str = "# Mine\n[dependencies]\n";

fn sno(fixture: &Fixture, arguments: &str) -> (i32, String) {
    finish(fixture.command("sno").args(arguments.split(' ')))
}

fn write_package(fixture: &Fixture, name: &str, value: u32) {
    fixture.write(
        format!("../{name}/sno.toml"),
        format!("[package]\nname = \"{name}\"\nversion = \"1.0.0\"\n"),
    );
    fixture.write(format!("../{name}/lib.sno"), format!("value = {value}\n"));
}

/// A project that imports `tide`, with its source beside it.
fn project() -> Fixture {
    let fixture = Fixture::new();
    fixture.write("sno.toml", MANIFEST);
    fixture.write("main.sno", "import \"tide\"\nmain = value\n");
    write_package(&fixture, "tide", 1);
    fixture
}

/// The same with `tide` installed, and its source changed since.
fn with_tide() -> Fixture {
    let fixture = project();
    assert_eq!(sno(&fixture, "pkg add ../tide").0, 0);
    write_package(&fixture, "tide", 2);
    fixture
}

/// What must change in one step: each installed package, and each other file that is not hidden.
fn units(state: &Snapshot) -> BTreeMap<PathBuf, Snapshot> {
    let is_hidden = |path: &Path| {
        path.iter()
            .any(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    let mut units = BTreeMap::<_, Snapshot>::new();
    for (path, node) in state.iter().filter(|(path, _)| !is_hidden(path)) {
        let package = path
            .ancestors()
            .find(|above| above.parent() == Some("sno/packages".as_ref()));
        if let Some(unit) = package.or((*node != Node::Folder).then_some(path)) {
            units
                .entry(unit.to_owned())
                .or_default()
                .insert(path.clone(), node.clone());
        }
    }
    units
}

/// Wherever the command stops, nothing is half done, and repeating it leaves no trace of the stop.
fn assert_survives(fixture: &Fixture, arguments: &str) {
    let course = Course::record(fixture, arguments, "mkdir|write|rename|unlink");
    let (before, after) = (units(&course.before), units(&course.after));
    assert_ne!(before, after);
    course.interrupt(|succeeded, case| {
        let left = units(&snapshot(fixture));
        for unit in before.keys().chain(after.keys()).chain(left.keys()) {
            let is_as_before = !succeeded && left.get(unit) == before.get(unit);
            assert!(
                is_as_before || left.get(unit) == after.get(unit),
                "{unit:?} after {case}"
            );
        }
        let (_, said) = sno(fixture, arguments);
        let mended = snapshot(fixture);
        assert!(
            mended == course.after,
            "{case}Then: {said}{:?}",
            mended.keys()
        );
    });
}

#[test]
fn an_install_survives_a_kill_or_a_full_disk_at_every_step() {
    assert_survives(&project(), "pkg add ../tide");
}

#[test]
fn a_replacement_survives_a_kill_or_a_full_disk_at_every_step() {
    let fixture = with_tide();
    fixture.write("../tide/more/data.txt", "new");
    assert_survives(&fixture, "pkg add ../tide --force");
}

#[test]
fn a_removal_survives_a_kill_or_a_full_disk_at_every_step() {
    assert_survives(&with_tide(), "pkg remove tide");
}

#[test]
fn publishing_survives_a_kill_or_a_full_disk_at_every_step() {
    let fixture = project();
    write_package(&fixture, "earlier", 1);
    assert_eq!(sno(&fixture, "pkg pack ../earlier --registry shelf").0, 0);
    assert_survives(&fixture, "pkg pack ../tide --registry shelf");
}

#[test]
fn starting_a_project_survives_a_kill_or_a_full_disk_at_every_step() {
    assert_survives(&Fixture::new(), "init new");
}

#[test]
fn installs_at_the_same_time_are_all_recorded() {
    let fixture = project();
    let names = ["aa", "bb", "cc", "dd", "ee", "ff"];
    names
        .iter()
        .for_each(|name| write_package(&fixture, name, 1));
    let installs = names.map(|name| {
        fixture
            .command("sno")
            .args(["pkg", "add", &format!("../{name}")])
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    });
    assert!(installs.map(|mut install| install.wait().unwrap().success()) == [true; 6]);
    let manifest = fs::read_to_string(fixture.root().join("sno.toml")).unwrap();
    names
        .iter()
        .for_each(|name| assert_holds(&manifest, &format!("{name} = \"1.0.0\"")));
}

#[test]
fn with_no_room_nothing_is_lost_and_a_removal_makes_room() {
    let fixture = with_tide();
    let full =
        |arguments: &str| finish(with_room_for(0, &fixture, "sno").args(arguments.split(' ')));
    let before = snapshot(&fixture);
    assert_holds(&full("pkg add ../tide --force").1, "io_error");
    assert_eq!(snapshot(&fixture), before);
    assert_eq!(full("run main.sno"), (0, "1\n".into()));
    assert_holds(&full("pkg remove tide").1, "Removed tide@1.0.0");
    assert_holds(
        &sno(&fixture, "pkg remove tide").1,
        "Took it out of sno.toml",
    );
    assert_eq!(
        fs::read_to_string(fixture.root().join("sno.toml")).unwrap(),
        MANIFEST
    );
    assert_holds(&sno(&fixture, "pkg remove tide").1, "not_found");
}

#[test]
fn in_a_read_only_home_packages_are_used_and_stay() {
    let fixture = with_tide();
    let home = ReadOnlyHome::of(&fixture);
    let sno = |arguments: &str| finish(home.command("sno").args(arguments.split(' ')));
    for change in [
        "pkg add sno-csv",
        "pkg add ../tide --force",
        "pkg remove tide",
    ] {
        let (status, said) = sno(change);
        assert!(status == 1 && said.contains("Permission denied"), "{said}");
    }
    assert_holds(&sno("pkg add tide").1, "Already installed");
    assert_eq!(sno("run main.sno"), (0, "1\n".into()));
    assert_eq!(
        fs::read_to_string(fixture.root().join("sno.toml")).unwrap(),
        format!("{MANIFEST}tide = \"1.0.0\"\n")
    );
}

#[test]
fn a_damaged_package_is_named_and_can_be_replaced() {
    let fixture = with_tide();
    let folder = fixture.home().join("packages/tide@1.0.0");
    for loses_its_code in [false, true] {
        if loses_its_code {
            std::fs::remove_file(folder.join("lib.sno")).unwrap();
        } else {
            fixture.write(folder.join("sno.toml"), [0xff, 0, 7]);
        }
        assert_holds(&sno(&fixture, "pkg list").1, "tide@1.0.0  Cannot be used");
        for command in ["run main.sno", "doctor"] {
            let said = sno(&fixture, command).1;
            assert_holds(&said, "tide@1.0.0 is damaged");
            assert_holds(&said, "sno pkg add --force");
        }
        assert_eq!(sno(&fixture, "pkg add ../tide --force").0, 0);
        assert_eq!(sno(&fixture, "run main.sno"), (0, "2\n".into()));
    }
}

#[test]
fn a_package_of_a_newer_format_is_neither_imported_nor_replaced() {
    let fixture = with_tide();
    fixture.write(
        fixture.home().join("packages/tide@1.0.0/sno.toml"),
        "format = 2\n",
    );
    let before = snapshot(&fixture);
    for command in ["run main.sno", "pkg add ../tide", "pkg add ../tide --force"] {
        let (status, said) = sno(&fixture, command);
        assert!(
            status == 1 && said.contains("has format 2") && said.contains("newer sno"),
            "{said}"
        );
    }
    assert_eq!(snapshot(&fixture), before);
}
