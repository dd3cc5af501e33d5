//! What is analysed again after an edit, and what is known of a file with errors.

use std::sync::Arc;

use sno_config::{Home, Settings};
use sno_syntax::Code;
use sno_toolchain::{Mode, Reach, Root, Run, Subject, Toolchain};
use sno_types::{Options, Session};

use crate::{Files, Kept, on_large_stack};

fn chain() -> Files {
    let files = [
        ("base.sno", "twice n = n + n + 0\nunit = {x = 1, y = 2}"),
        (
            "middle.sno",
            "import \"base.sno\"\nfour n = twice (twice n)",
        ),
        ("top.sno", "import \"middle.sno\"\nmain = four unit.x"),
    ];
    Files(files.map(|(name, text)| (name.into(), text.into())).into())
}

#[test]
fn only_an_edit_of_an_interface_reaches_the_importers() {
    on_large_stack(|| {
        let (mut files, store) = (chain(), Arc::new(Kept::default()));
        let mut analysed_after = |name: &str, from: &str, to: &str| {
            let text = files.0.get_mut(name).unwrap();
            *text = text.replace(from, to);
            let mut session = Session::new(store.clone());
            files.check(&mut session, "top.sno", Options::default());
            session.analysed()
        };
        assert_eq!(analysed_after("base.sno", "", ""), 3);
        assert_eq!(analysed_after("base.sno", "", ""), 0);
        assert_eq!(
            analysed_after("base.sno", "twice n", "-- Doubles.\ntwice n"),
            1
        );
        assert_eq!(
            analysed_after("base.sno", "n + n + 0", "2 * n + {z = 0, w = 0}.z"),
            1
        );
        assert_eq!(analysed_after("base.sno", "2 * n", "2 * n * nowhere"), 1);
        assert_eq!(analysed_after("top.sno", "unit.x", "unit.y"), 1);
        assert_eq!(
            analysed_after("middle.sno", "four n", "other = 1\nfour n"),
            2
        );
        assert_eq!(analysed_after("base.sno", "y = 2", "y = 2.0"), 3);
        let with_line = "export (twice unit)\nspare = 1\nunit =";
        assert_eq!(analysed_after("base.sno", "unit =", with_line), 3);
        assert_eq!(analysed_after("base.sno", "spare = 1", "spare = 'c'"), 1);
        assert_eq!(analysed_after("base.sno", "unit)", "unit spare)"), 3);
    });
}

#[test]
fn a_file_with_errors_keeps_its_syntax_and_the_types_of_its_names() {
    on_large_stack(|| {
        let mut files = chain();
        let text = "import \"middle.sno\"\nbroken = (1 +\nsum_up (x:_) = twice x + nowhere";
        files.0.insert("top.sno".into(), text.into());
        let checked = files.check(&mut Session::default(), "top.sno", Options::default());
        assert!(!checked.is_valid());
        assert_eq!(checked.syntax().decls.len(), 3);

        let describe = |word: &str| {
            let start = text.rfind(word).unwrap() as u32;
            let definition = checked.definition_at(start).unwrap();
            let file = checked.sources.file(definition.file);
            (
                checked.name_types().here(start).unwrap(),
                file.origin.to_string(),
                file.line_col(definition.start),
            )
        };
        assert_eq!(describe("x +"), ("Int".into(), "user".into(), (3, 9)));
        assert_eq!(
            describe("twice"),
            ("Int -> Int".into(), "import:base.sno".into(), (1, 1))
        );
    });
}

fn project(folder: &tempfile::TempDir) -> (Toolchain, Root) {
    let toolchain =
        Toolchain::in_process(&Settings::defaults(Home::at(folder.path().join(".home"))));
    for (name, text) in chain().0 {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let root = toolchain.guard(Root::new(folder.path()).unwrap());
    (toolchain, root)
}

#[test]
fn unsaved_text_stands_in_for_a_file_in_its_own_workspace_alone() {
    on_large_stack(|| {
        let folder = tempfile::tempdir().unwrap();
        let (toolchain, root) = project(&folder);
        let top = Subject::read(&root, "top.sno").unwrap();
        let workspace = || toolchain.workspace(Reach::Inside(root.clone()));
        let value = |workspace: sno_toolchain::Workspace| {
            let program = workspace.check(&top, Mode::Program);
            let run = Run::from(toolchain.sandboxed_job(None, None));
            toolchain
                .run(&program, &run, &())
                .result
                .map_err(|errors| errors[0].message.clone())
        };
        let unsaved = workspace()
            .with_overlay(
                root.path().join("base.sno"),
                "import \"new.sno\"\nunit = {x = 5}",
            )
            .with_overlay(root.path().join("new.sno"), "twice n = 3 * n");
        assert_eq!(value(workspace()).unwrap(), "4");
        assert_eq!(value(unsaved).unwrap(), "45");
        assert_eq!(value(workspace()).unwrap(), "4");

        let outside = root.path().with_file_name("outside.sno");
        let escaping = workspace()
            .with_overlay(root.path().join("base.sno"), "import \"../outside.sno\"")
            .with_overlay(outside, "twice n = n\nunit = {x = 1}");
        assert!(value(escaping).unwrap_err().contains("outside"));
    });
}

#[test]
fn an_analysis_serves_only_the_root_that_it_was_made_for() {
    on_large_stack(|| {
        let folder = tempfile::tempdir().unwrap();
        let (toolchain, outer) = project(&folder);
        std::fs::create_dir(folder.path().join("inner")).unwrap();
        std::fs::write(folder.path().join("inner/own.sno"), "own = 1").unwrap();
        let inner = toolchain.guard(Root::new(folder.path().join("inner")).unwrap());
        let check = |root: &Root, text: &str| {
            let subject = Subject {
                path: Some(inner.path().join("main.sno")),
                bytes: text.into(),
            };
            let program = toolchain.check(&subject, Mode::Program, &Reach::Inside(root.clone()));
            (program.is_valid(), program.was_cached)
        };
        for text in ["main = 1", "import \"own.sno\"\nmain = own"] {
            assert_eq!(check(&outer, text), (true, false));
            assert_eq!(check(&outer, text), (true, true));
            assert_eq!(check(&inner, text), (true, false));
        }
        let climbing = "import \"../base.sno\"\nmain = twice 1";
        assert!(check(&outer, climbing).0);
        assert!(!check(&inner, climbing).0);
    });
}

#[test]
fn an_error_follows_a_name_that_comes_to_be_hidden() {
    on_large_stack(|| {
        let (mut files, store) = (chain(), Arc::new(Kept::default()));
        let mut code_with = |base: &str| {
            let text = format!("export (twice)\ntwice n = n + n\n{base}");
            files.0.insert("base.sno".into(), text);
            let mut session = Session::new(store.clone());
            let checked = files.check(&mut session, "top.sno", Options::default());
            checked.errors().next().unwrap().code
        };
        assert_eq!(code_with("other = 1"), Code::UnboundVariable);
        assert_eq!(code_with("unit = 1"), Code::HiddenName);
        assert_eq!(code_with("other = 1"), Code::UnboundVariable);
    });
}
