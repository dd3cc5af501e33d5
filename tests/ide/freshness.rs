//! Each answer is about the files as they are now.

use std::fs;

use sno_ide::{Address, Project, Refusal};
use sno_toolchain::{Fixes, Root};

use crate::fixture::{self, Fixture};

const PROJECT: &str = "import \"lib/a.sno\"\nmain = $0f\n--# lib/a.sno\nf = 1\n";

fn ty(fixture: &mut Fixture) -> String {
    let (snapshot, found) = fixture.symbol();
    snapshot.describe(&found).ty.unwrap()
}

#[test]
fn files_change_come_and_go() {
    fixture::with(PROJECT, |fixture| {
        assert_eq!(
            (ty(fixture), fixture.definition()),
            ("Int".into(), "lib/a.sno:1:1".into())
        );
        fixture.write("lib/a.sno", "\nf = 0.5\n");
        assert_eq!(
            (ty(fixture), fixture.definition()),
            ("Float".into(), "lib/a.sno:2:1".into())
        );
        assert_eq!(fixture.references(), "lib/a.sno:2:1 main.sno:2:8");
        fixture.write("new/b.sno", "import \"../main.sno\"\ng = f\n");
        assert_eq!(
            fixture.references(),
            "lib/a.sno:2:1 main.sno:2:8 new/b.sno:2:5"
        );
        fs::remove_dir_all(fixture.path("lib")).unwrap();
        assert_eq!(fixture.definition(), "");
        fixture.write("lib/a.sno", "import \"c.sno\"\n");
        assert_eq!(fixture.definition(), "");
        fixture.write("lib/c.sno", "f = 'c'\n");
        assert_eq!(ty(fixture), "Char");
    });
}

#[test]
fn an_ignored_file_is_followed_once_it_is_imported() {
    fixture::with(&format!("{PROJECT}--# .gitignore\nlib\n"), |fixture| {
        assert_eq!(ty(fixture), "Int");
        fixture.write("lib/a.sno", "f = \"\"\n");
        assert_eq!(ty(fixture), "String");
    });
}

#[test]
fn unsaved_text_stays_with_its_project() {
    fixture::with(PROJECT, |fixture| {
        let (import, new) = (fixture.path("lib/a.sno"), fixture.path("unsaved.sno"));
        fixture.project.set_text(&import, Some("\n\nf = true\n"));
        fixture
            .project
            .set_text(&new, Some("import \"main.sno\"\ng = f\n"));
        assert_eq!(ty(fixture), "Bool");
        assert_eq!(
            fixture.references(),
            "lib/a.sno:3:1 main.sno:2:8 unsaved.sno:2:5"
        );

        let root = Root::new(fixture.project.root()).unwrap();
        let mut other = Project::unconfined(&fixture.toolchain, root);
        let snapshot = other.refresh();
        let main = snapshot
            .open(&Address::File(fixture.path("main.sno")))
            .unwrap();
        assert_eq!(
            snapshot.check(main, Fixes::NotSought).unwrap().verdict(),
            "main : Int"
        );

        fixture.project.set_text(&import, None);
        fixture.project.set_text(&new, None);
        assert_eq!(fixture.references(), "lib/a.sno:1:1 main.sno:2:8");
    });
}

#[test]
fn an_editor_shares_analyses_with_an_agent_but_not_its_reach() {
    let outside = "--# far.sno\nimport \"../outside.sno\"\n--# ../outside.sno\nsecret = 1\n";
    fixture::with(&format!("{PROJECT}{outside}"), |fixture| {
        let root = Root::new(fixture.project.root()).unwrap();
        let mut editor = Project::unconfined(&fixture.toolchain, root);
        let files = ["main.sno", "far.sno"].map(|name| Address::File(fixture.path(name)));
        let check = |project: &mut Project, file| {
            let snapshot = project.refresh();
            let document = snapshot.open(file).unwrap();
            snapshot.check(document, Fixes::NotSought).unwrap()
        };
        assert!(!check(&mut editor, &files[0]).was_cached);
        assert!(check(&mut fixture.project, &files[0]).was_cached);
        assert!(check(&mut editor, &files[1]).is_valid());
        assert!(!check(&mut fixture.project, &files[1]).is_valid());
        assert!(fixture.project.refresh().symbols_named("secret").is_empty());

        let snapshot = editor.refresh();
        let found = snapshot.symbols_named("secret").remove(0);
        assert!(matches!(
            snapshot.rename(&found, "open"),
            Err(Refusal::Outside(_))
        ));
    });
}

#[test]
fn a_package_is_found_once_it_is_installed() {
    fixture::with("import \"sno-units\"\nmain = $0kilo\n", |fixture| {
        assert_eq!(fixture.definition(), "");
        let folder = fixture.home().join("packages/sno-units@1.0.0");
        fs::create_dir_all(&folder).unwrap();
        let manifest = "[package]\nname = \"sno-units\"\nversion = \"1.0.0\"\n";
        fs::write(folder.join("sno.toml"), manifest).unwrap();
        fs::write(
            folder.join("lib.sno"),
            "import \"ten.sno\"\nkilo = ten * 100.0\nall = [ten]\n",
        )
        .unwrap();
        fs::write(folder.join("ten.sno"), "ten = 10.0\n").unwrap();
        assert_eq!(fixture.definition(), "sno-units@1.0.0/lib.sno:2:1");

        let (snapshot, found) = fixture.symbol();
        assert!(matches!(
            snapshot.rename(&found, "k"),
            Err(Refusal::InPackage(_))
        ));
        let found = snapshot.symbols_named("ten").remove(0);
        assert_eq!(snapshot.describe(&found).ty.as_deref(), Some("Float"));
        let found = snapshot.symbols_named("all").remove(0);
        assert!(
            snapshot.document(found.document).path().is_none(),
            "the library's is meant"
        );
    });
}

#[test]
fn a_file_takes_the_place_of_a_link() {
    fixture::with(&format!("{PROJECT}--# other.sno\nf = 0.5\n"), |fixture| {
        let link = fixture.path("lib/a.sno");
        fs::remove_file(&link).unwrap();
        std::os::unix::fs::symlink("../other.sno", &link).unwrap();
        assert_eq!(ty(fixture), "Float");
        fs::remove_file(&link).unwrap();
        fixture.write("lib/a.sno", "f = 'c'\n");
        assert_eq!(ty(fixture), "Char");
    });
}
