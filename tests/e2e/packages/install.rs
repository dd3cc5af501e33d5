//! Installing from folders and archives, and what is refused.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Stdio;

use sno_tests::Fixture;

use crate::support::{Sno, package, stored};

#[test]
fn a_folder_is_installed_imported_listed_and_removed() {
    let fixture = Fixture::new();
    let source = "import \"parts/half.sno\"\nquarter n = half (half n)\n";
    let folder = package(
        &fixture,
        "shares@1.0.0",
        "description = \"Divides\"",
        source,
    );
    fixture.write(format!("{folder}/parts/half.sno"), "half n = n / 2\n");
    fixture.write(format!("{folder}/.env"), "private");
    fixture.write("main.sno", "import \"shares\"\nmain = quarter 20\n");

    assert!(
        fixture
            .refused("run main.sno", "import_not_found")
            .contains("sno pkg add shares")
    );
    fixture.ok(&format!("pkg add {folder}"));
    assert_eq!(fixture.ok("run main.sno"), "5\n");
    assert_eq!(fixture.ok("pkg list"), "shares@1.0.0  Divides\n");
    assert!(!fixture.home().join("packages/shares@1.0.0/.env").exists());

    fixture.ok("pkg remove shares");
    assert!(stored(&fixture).is_empty());
    fixture.refused("pkg remove shares", "not_found");
}

#[test]
fn a_package_that_does_not_check_leaves_nothing() {
    let fixture = Fixture::new();
    let folder = package(
        &fixture,
        "broken@1.0.0",
        "",
        "fine = 1\nwrong = 1 + \"a\"\n",
    );
    let errors = fixture.refused(&format!("pkg add {folder}"), "bad_package");
    assert!(
        errors.contains("broken@1.0.0/lib.sno") && errors.contains("\"line\":2"),
        "{errors}"
    );
    assert!(stored(&fixture).is_empty());
}

#[test]
fn a_capability_must_be_declared() {
    let fixture = Fixture::new();
    let uses = [
        ("filesystem", "file_read"),
        ("network", "tcp_listen"),
        ("spawn", "fd_popen"),
    ];
    for (capability, function) in uses {
        let (id, source) = (
            format!("{capability}@1.0.0"),
            format!("alias = {function}\n"),
        );
        let folder = package(&fixture, &id, "", &source);
        let errors = fixture.refused(&format!("pkg add {folder}"), "undeclared_capability");
        assert!(errors.contains(function) && errors.contains(&format!("{capability} = true")));
        assert!(!stored(&fixture).contains(&id));

        package(
            &fixture,
            &id,
            &format!("[package.capabilities]\n{capability} = true"),
            &source,
        );
        assert!(
            fixture
                .ok(&format!("pkg add {folder}"))
                .contains(&format!("uses: {capability}"))
        );
    }
}

#[test]
fn a_dependency_cannot_lend_a_capability() {
    let fixture = Fixture::new();
    let source = "import \"sno-http\"\nfetch url = http_get url\n";
    let folder = package(
        &fixture,
        "quiet@1.0.0",
        "[dependencies]\nsno-http = \"1\"",
        source,
    );
    fixture.refused(&format!("pkg add {folder}"), "undeclared_capability");
}

#[test]
fn a_package_reaches_no_file_outside_itself() {
    let fixture = Fixture::new();
    let outside = fixture.write("../outside.sno", "secret = 1\n");
    for path in ["../outside.sno", outside.to_str().unwrap()] {
        let folder = package(&fixture, "nosy@1.0.0", "", &format!("import \"{path}\"\n"));
        fixture.refused(&format!("pkg add {folder}"), "bad_package");
    }
    let folder = package(&fixture, "linked@1.0.0", "", "x = 1\n");
    symlink(&outside, fixture.root().join(&folder).join("link.sno")).unwrap();
    fixture.refused(&format!("pkg add {folder}"), "bad_package_path");
    let folder = package(&fixture, "named@1.0.0", "", "x = 1\n");
    fixture.write(
        format!("{folder}/sno.toml"),
        "[package]\nname = \"../up\"\nversion = \"1.0.0\"\n",
    );
    assert!(
        fixture
            .refused(&format!("pkg add {folder}"), "bad_manifest")
            .contains("line 2")
    );
    assert!(stored(&fixture).is_empty());
}

#[test]
fn an_installed_version_changes_only_by_force() {
    let fixture = Fixture::new();
    fixture.write("main.sno", "import \"answer\"\nmain = answer\n");
    let folder = package(&fixture, "answer@1.0.0", "", "answer = 1\n");
    fixture.ok(&format!("pkg add {folder}"));
    assert!(
        fixture
            .ok(&format!("pkg add {folder}"))
            .starts_with("Already installed")
    );

    package(&fixture, "answer@1.0.0", "", "answer = 2\n");
    fixture.refused(&format!("pkg add {folder}"), "already_exists");
    assert_eq!(fixture.ok("run main.sno"), "1\n");
    fixture.ok(&format!("pkg add --force {folder}"));
    assert_eq!(fixture.ok("run main.sno"), "2\n");
    assert_eq!(stored(&fixture), ["answer@1.0.0"]);
}

#[test]
fn installs_at_the_same_time_all_succeed() {
    let fixture = Fixture::new();
    let start = |_| {
        fixture
            .command("sno")
            .args(["pkg", "add", "sno-csv"])
            .stdout(Stdio::null())
            .spawn()
    };
    let children: Vec<_> = (0..6).map(start).collect();
    for child in children {
        assert!(child.unwrap().wait().unwrap().success());
    }
    assert_eq!(stored(&fixture), ["sno-csv@1.0.0"]);
}

#[test]
fn packing_repeats_exactly_and_a_changed_archive_is_refused() {
    let fixture = Fixture::new();
    fixture.ok("init --lib");
    let archive = fixture.root().join("project-0.1.0.tar.gz");
    fixture.ok("pkg pack");
    let first = fs::read(&archive).unwrap();
    fixture.ok("pkg pack");
    assert_eq!(fs::read(&archive).unwrap(), first);

    fs::write(&archive, &first[..first.len() - 1]).unwrap();
    fixture.refused("pkg add project-0.1.0.tar.gz", "checksum_mismatch");
    fs::write(&archive, first).unwrap();
    fixture.refused(
        "pkg add project-0.1.0.tar.gz --sha256 00",
        "checksum_mismatch",
    );
    assert!(stored(&fixture).is_empty());

    let said = fixture.ok("pkg add project-0.1.0.tar.gz");
    assert!(
        !said.contains("Recorded"),
        "a package must not depend on itself"
    );
    assert_eq!(stored(&fixture), ["project@0.1.0"]);
}
