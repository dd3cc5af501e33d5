//! `sno fix`

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use sno_tests::Fixture;
use sno_tests::commands::{Ended, WAYS_TO_SAVE, assert_holds, sno, sno_json};

const BROKEN: &str = "-- é\nsize xs = if len xs > 1 then \"é\" else \"😀\"\nmain = size [1, 2]\n";
const MENDED: &str = "-- é\nsize xs = ? length xs > 1 -> \"é\" : \"😀\"\nmain = size [1 2]\n";

#[test]
fn it_shows_the_diff_and_a_dry_run_writes_nothing() {
    let fixture = Fixture::new();
    let path = fixture.write("a.sno", BROKEN);
    let dry = sno(&fixture, &["fix", "a.sno", "--dry-run"]);
    assert_eq!(
        (dry.status, &*dry.stderr),
        (0, "a.sno: would fix 2 errors, and it checks\n")
    );
    assert_holds(
        &dry.stdout,
        &[
            "--- a.sno\n",
            "\n-main = size [1, 2]\n",
            "\n+main = size [1 2]\n",
        ],
    );
    assert_eq!(fs::read_to_string(&path).unwrap(), BROKEN);

    assert_eq!(sno(&fixture, &["fix", "a.sno"]).stdout, dry.stdout);
    assert_eq!(fs::read_to_string(&path).unwrap(), MENDED);
    let again = sno(&fixture, &["fix", "a.sno"]);
    assert_eq!((again.status, &*again.stdout), (0, ""));
    assert_eq!(fs::read_dir(fixture.root()).unwrap().count(), 1);
}

#[test]
fn the_file_stays_as_its_editor_saved_it() {
    let fixture = Fixture::new();
    for (number, save) in WAYS_TO_SAVE.into_iter().enumerate() {
        let path = fixture.write("Mes données/ça.sno", save(BROKEN));
        assert_eq!(
            sno(&fixture, &["fix", "Mes données/ça.sno"]).status,
            0,
            "{number}"
        );
        assert_eq!(fs::read(path).unwrap(), save(MENDED), "{number}");
    }
}

#[test]
fn tabs_indent_a_python_function() {
    let fixture = Fixture::new();
    fixture.write(
        "a.sno",
        "def f(n):\n\tif n < 2:\n\t\treturn n\n\treturn n * 2\nmain = f(4)\n",
    );
    assert_eq!(sno(&fixture, &["fix", "a.sno"]).status, 0);
    assert_eq!(sno(&fixture, &["run", "a.sno"]).ok(), "8\n");
}

#[test]
fn what_has_no_fix_is_reported_and_the_rest_is_written() {
    let fixture = Fixture::new();
    let path = fixture.write("a.sno", "xs = [1, 2]\nmain = nowhere xs\n");
    let errors = sno_json(&fixture, &["fix", "a.sno"]).errors(1);
    assert_eq!((errors.len(), &errors[0]["span"]["line"]), (1, &2.into()));
    assert_eq!(
        fs::read_to_string(path).unwrap(),
        "xs = [1 2]\nmain = nowhere xs\n"
    );
}

#[test]
fn an_import_is_read_but_never_edited() {
    let fixture = Fixture::new();
    let library = fixture.write("lib/sizes.sno", "len xs = 7\nbroken = [1, 2]\n");
    let path = fixture.write("lib/a.sno", "import \"sizes.sno\"\nmain = len [1, 2]\n");
    let errors = sno_json(&fixture, &["fix", "lib/a.sno"]).errors(1);
    assert_eq!(errors[0]["source_origin"], "import:lib/sizes.sno");
    assert_holds(&fs::read_to_string(path).unwrap(), &["main = len [1 2]"]);
    assert_holds(&fs::read_to_string(library).unwrap(), &["[1, 2]"]);
}

#[test]
fn a_link_and_the_permissions_are_kept() {
    let fixture = Fixture::new();
    let real = fixture.write("real/a.sno", BROKEN);
    fs::set_permissions(&real, Permissions::from_mode(0o750)).unwrap();
    symlink(&real, fixture.root().join("link.sno")).unwrap();
    assert_eq!(sno(&fixture, &["fix", "link.sno"]).status, 0);
    assert!(fixture.root().join("link.sno").is_symlink());
    assert_eq!(fs::read_to_string(&real).unwrap(), MENDED);
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn what_cannot_be_written_back_whole_is_left_alone() {
    let fixture = Fixture::new();
    let latin = b"-- caf\xE9\nmain = [1, 2]\n";
    let path = fixture.write("latin.sno", latin);
    assert_eq!(
        sno_json(&fixture, &["fix", "latin.sno"]).errors(1)[0]["code"],
        "unexpected_char"
    );
    assert_eq!(fs::read(path).unwrap(), latin);

    let path = fixture.write("locked.sno", BROKEN);
    fs::set_permissions(&path, Permissions::from_mode(0o444)).unwrap();
    assert_eq!(
        sno_json(&fixture, &["fix", "locked.sno"]).errors(1)[0]["code"],
        "io_error"
    );
    assert_eq!(fs::read_to_string(path).unwrap(), BROKEN);

    assert_eq!(
        sno_json(&fixture, &["fix", "absent.sno"]).errors(2)[0]["code"],
        "not_found"
    );
}

#[test]
fn standard_input_is_mended_to_standard_output() {
    let ended = Ended::of(
        Fixture::new()
            .command("sno")
            .args(["fix", "-"])
            .current_dir("/"),
        BROKEN,
    );
    assert_eq!((ended.status, &*ended.stdout), (0, MENDED));
}
