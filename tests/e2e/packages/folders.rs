//! Dependencies on folders, from the command line and under the daemon.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};
use sno_tests::Fixture;

use crate::support::{Sno, package, stored};

const PROGRAM: &str = "import \"money\"\nmain = price\n";

fn depend(fixture: &Fixture, path: &str) {
    let manifest = format!("[dependencies]\nmoney = {{ path = {path:?} }}\n");
    fixture.write("sno.toml", manifest);
}

/// A project that depends on the package `money` beside it. Gives that folder.
fn shop(fixture: &Fixture) -> String {
    let folder = package(fixture, "money@1.0.0", "", "price = 3\n");
    depend(fixture, &folder);
    fixture.write("src/main.sno", PROGRAM);
    folder
}

#[test]
fn an_edit_counts_at_once_everywhere() {
    let fixture = Fixture::new();
    let folder = shop(&fixture);
    fixture.write(format!("{folder}/lib.sno"), "import \"rates/base.sno\"\n");
    let mut client = fixture.mcp();
    for price in ["3", "4", "5"] {
        let text = format!("price = {price}\n");
        fixture.write(format!("{folder}/rates/base.sno"), text);
        assert_eq!(fixture.ok("run src/main.sno").trim(), price);
        assert_eq!(fixture.ok("run --untrusted src/main.sno").trim(), price);
        let reply = client.call("run", json!({"code": PROGRAM}));
        assert_eq!(reply.ok().text, price);
    }
    assert!(stored(&fixture).is_empty());

    fixture.write(format!("{folder}/rates/base.sno"), "price = 1 + true\n");
    let error = client.call("run", json!({"code": PROGRAM})).error();
    let origin = format!("import:{folder}/rates/base.sno");
    assert_eq!(error["source_origin"], origin);

    fixture.write(
        "vendor/sno.toml",
        "package = {name = 'money', version = '2.0.0'}",
    );
    fixture.write("vendor/lib.sno", "price = 9\n");
    depend(&fixture, "vendor");
    assert_eq!(client.call("run", json!({"code": PROGRAM})).ok().text, "9");
}

#[test]
fn each_path_starts_at_the_manifest_that_names_it() {
    let fixture = Fixture::new();
    let needs = "[dependencies]\nunits = { path = 'parts/units' }\nsno-signal = '1'";
    let source = "import \"units\"\nimport \"sno-signal\"\nprice = dozen * tax\n";
    let money = package(&fixture, "money@1.0.0", needs, source);
    let units = "[package]\nname = 'units'\nversion = '0.1.0'\n\
                 [dependencies.tax]\npath = '../../../tax-1.0.0'\nversion = '1'";
    fixture.write(format!("{money}/parts/units/sno.toml"), units);
    let source = "import \"tax\"\ndozen = 12\n";
    fixture.write(format!("{money}/parts/units/lib.sno"), source);
    // Manifests may name each other, as long as the imports do not.
    let back = "[dependencies]\nmoney = { path = '../money-1.0.0' }";
    let tax = package(&fixture, "tax@1.0.0", back, "tax = 2\n");
    depend(&fixture, &money);
    fixture.write("main.sno", PROGRAM);

    fixture.ok("pkg install");
    assert_eq!(stored(&fixture), ["sno-signal@1.0.0"]);
    assert_eq!(fixture.ok("run main.sno"), "24\n");
    assert_eq!(fixture.ok("run --untrusted main.sno"), "24\n");

    fixture.write(format!("{tax}/lib.sno"), "import \"money\"\ntax = 2\n");
    fixture.refused("check main.sno", "import_cycle");
}

#[test]
fn a_wrong_folder_says_what_is_wrong() {
    let fixture = Fixture::new();
    let money = shop(&fixture);
    let other = package(&fixture, "other@1.0.0", "", "price = 1\n");
    fixture.write("../bare/lib.sno", "price = 1\n");
    fixture.write(
        "../empty/sno.toml",
        "package = {name = 'money', version = '1.0.0'}",
    );
    for (entry, said) in [
        (
            "{ path = '../gone' }",
            "of the dependency money does not exist",
        ),
        ("{ path = '../bare' }", "has no sno.toml"),
        ("{ path = '../bare/lib.sno' }", "is a file"),
        ("{ path = '../empty' }", "has no lib.sno"),
        (
            &format!("{{ path = '{other}' }}"),
            "holds the package other@1.0.0, and not money",
        ),
        (
            &format!("{{ path = '{money}', version = '2' }}"),
            "and not money@2",
        ),
        ("{ pth = '../bare' }", "line 2: unknown field `pth`"),
        ("'../bare'", "A folder reads { path ="),
        ("3", "expected a version in quotes"),
    ] {
        fixture.write("sno.toml", format!("[dependencies]\nmoney = {entry}\n"));
        let errors = fixture.refused("check src/main.sno", "import_not_found");
        assert!(errors.contains(said), "{entry}: {errors}");
    }
}

#[test]
fn the_package_commands_know_folders() {
    let fixture = Fixture::new();
    let folder = package(&fixture, "money@1.0.0", "", "price = 3\n");
    let add = format!("pkg add --path {folder}");
    fixture.refused(&add, "bad_argument");
    let before = "format = 1\n[package]\nname = 'shop'\nversion = '1.0.0'\n[dependencies]\n";
    let manifest = fixture.write("sno.toml", format!("{before}money = '0.1' # prices\n"));
    fixture.write("lib.sno", "import \"money\"\ntotal = price\n");
    fixture.refused("pkg add --path ../gone", "not_found");
    fixture.refused("pkg add --path .", "bad_argument");

    assert!(fixture.ok(&add).contains("Recorded"));
    assert!(!fixture.ok(&add).contains("Recorded"));
    let line = format!("money = {{ path = \"{folder}\" }} # prices\n");
    assert_eq!(
        fs::read_to_string(&manifest).unwrap(),
        format!("{before}{line}")
    );
    assert_eq!(
        fixture.ok("pkg list"),
        format!("money@1.0.0  in \"{folder}\"\n")
    );
    for copying in ["pkg pack", "pkg pack --registry ../registry", "pkg add ."] {
        let errors = fixture.refused(copying, "bad_package");
        assert!(errors.contains("takes money from the folder"), "{errors}");
    }
    assert!(stored(&fixture).is_empty());

    fixture.ok("pkg remove money");
    assert_eq!(fs::read_to_string(&manifest).unwrap(), before);
    fixture.ok(&add);
    fixture.ok(&format!("pkg add {folder}"));
    let installed = format!("{before}money = \"1.0.0\"\n");
    assert_eq!(fs::read_to_string(&manifest).unwrap(), installed);
}

#[test]
fn under_the_daemon_a_manifest_reaches_only_a_package_beside_the_root() {
    let fixture = Fixture::new();
    let money = shop(&fixture);
    let manifest = "package = {name = 'money', version = '1.0.0'}";
    for folder in ["../far/money", "../.money"] {
        fixture.write(format!("{folder}/sno.toml"), manifest);
        fixture.write(format!("{folder}/lib.sno"), "price = 7\n");
    }
    symlink("../far/money", fixture.root().join("link")).unwrap();
    fixture.write("../notes/sno.toml", "hush hush");
    let mut client = fixture.mcp();
    let mut error_with = |path: &str, code: &str| -> Value {
        depend(&fixture, path);
        let error = client.call("run", json!({"code": code})).error();
        assert!(!error.to_string().contains("hush"), "{error}");
        error
    };
    for path in ["../far/money", "../far/gone", "../.money", "link", ".."] {
        assert_eq!(
            error_with(path, PROGRAM)["code"],
            "permission_denied",
            "{path}"
        );
    }
    for path in ["../notes", "../gone"] {
        let message = error_with(path, PROGRAM)["message"].to_string();
        assert!(
            message.contains("is missing, or does not hold"),
            "{message}"
        );
    }

    // The package lends what it imports itself, and nothing else.
    let lib = fixture
        .root()
        .join(&money)
        .join("lib.sno")
        .canonicalize()
        .unwrap();
    for code in [
        format!("import \"money\"\nimport {lib:?}\nmain = 1"),
        format!("import \"money\"\nmain = file_read {lib:?}"),
    ] {
        assert_eq!(error_with(&money, &code)["code"], "permission_denied");
    }
    fixture.write(format!("{money}/.env"), "hush = 1 +");
    symlink(".env", lib.with_file_name("env.sno")).unwrap();
    for import in ["env.sno", "../far/money/lib.sno"] {
        fs::write(&lib, format!("import {import:?}\nprice = 1\n")).unwrap();
        assert_eq!(error_with(&money, PROGRAM)["code"], "permission_denied");
    }
}

#[test]
fn only_the_users_settings_open_a_folder_further_away() {
    let fixture = Fixture::new();
    fixture.write(
        "../far/money/sno.toml",
        "package = {name = 'money', version = '1.0.0'}",
    );
    let lib = fixture.write("../far/money/lib.sno", "price = 7\n");
    depend(&fixture, "../far/money");
    fixture.write("main.sno", PROGRAM);
    fixture.configure("[sandbox]\nopen = ['**']\n");
    fixture.refused("run --untrusted main.sno", "permission_denied");
    let folder = lib.parent().unwrap().canonicalize().unwrap();
    fixture.configure(&format!("[sandbox]\nopen = [{folder:?}]\n"));
    assert_eq!(fixture.ok("run --untrusted main.sno"), "7\n");
}
