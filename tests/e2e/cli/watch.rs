//! `sno watch`

use sno_tests::Fixture;

use crate::{HEAVY, Live};

/// Saves as editors do, by replacing the file.
fn save(fixture: &Fixture, path: &str, text: &str) {
    let draft = fixture.write(format!("{path}.draft"), text);
    std::fs::rename(draft, fixture.root().join(path)).unwrap();
}

#[test]
fn a_change_to_the_file_or_an_import_restarts_even_an_endless_run() {
    let fixture = Fixture::new();
    save(&fixture, "lib/word.sno", "word = \"one\"");
    let program = format!("import \"lib/word.sno\"\n{HEAVY}main = print (word : args); forever 0");
    save(&fixture, "a.sno", &program);
    let watch = Live::start(
        fixture
            .command("sno")
            .args(["watch", "run", "a.sno", "arg"]),
    );
    assert_eq!(watch.next_line(), "[one arg]");
    save(&fixture, "lib/word.sno", "word = \"two\"");
    assert_eq!(watch.next_line(), "[two arg]");
    save(&fixture, "a.sno", "import \"later/new.sno\"\nmain = new");
    save(&fixture, "later/new.sno", "new = 3");
    assert_eq!(watch.next_line(), "3");
}

#[test]
fn a_folder_that_the_project_depends_on_is_watched() {
    let fixture = Fixture::new();
    save(&fixture, "sno.toml", "dependencies.money.path = '../money'");
    let manifest = "package = { name = 'money', version = '1.0.0' }";
    save(&fixture, "../money/sno.toml", manifest);
    save(&fixture, "../money/lib.sno", "price = 1");
    save(&fixture, "a.sno", "import \"money\"\nmain = price");
    let watch = Live::start(fixture.command("sno").args(["watch", "run", "a.sno"]));
    assert_eq!(watch.next_line(), "1");
    save(&fixture, "../money/lib.sno", "price = 2");
    assert_eq!(watch.next_line(), "2");
}

#[test]
fn a_folder_of_tests_is_watched_for_new_files() {
    let fixture = Fixture::new();
    save(&fixture, "t/a.sno", "test \"a\" = true");
    let watch = Live::start(fixture.command("sno").args(["watch", "test", "t"]));
    assert!(watch.next_line().starts_with("1 passed"));
    save(&fixture, "t/deeper/b.sno", "test \"b\" = true");
    assert!(watch.next_line().starts_with("2 passed"));
}
