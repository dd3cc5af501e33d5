//! Definitions and references.

use crate::fixture::{self, Fixture};

#[track_caller]
fn defined(text: &str, place: &str) {
    assert_eq!(fixture::with(text, Fixture::definition), place);
}

#[track_caller]
fn mentioned(text: &str, places: &str) {
    let found = fixture::with(text, Fixture::references);
    assert_eq!(found.replace("main.sno:", ""), places);
}

#[test]
fn a_binding_sees_only_what_is_above_it() {
    defined("f x =\n  x = $0x + 1\n  x\n", "main.sno:1:3");
    defined("f x =\n  x = x + 1\n  x$0\n", "main.sno:2:3");
    defined("f x = $0y\n  y = x\ny = 1\n", "main.sno:2:3");
    defined("f x = [$0x | x <- x]\n", "main.sno:1:12");
}

#[test]
fn a_function_is_mentioned_by_its_signature_equations_and_tests() {
    let text = "--- > f 0\n--- 1\nf : Int -> Int\nf 0 = 1\nf n = $0f 0\ntest \"t\" = \"${f 1}\" == \"f\"\n";
    mentioned(text, "1:7 3:1 4:1 5:1 5:7 6:15");
}

#[test]
fn alternatives_bind_one_name() {
    mentioned("f (Ok x | Err x) = $0x\n", "1:7 1:15 1:20");
}

#[test]
fn a_contract_sees_the_first_name_of_each_position() {
    let head = "B = B Int\nn = 1\nf : B -> Int -> Int\n";
    defined(
        &format!("{head}  requires $0k > 0\nf B n 0 = n\nf b k = k\n"),
        "main.sno:6:5",
    );
    defined(
        &format!("{head}  requires $0n > 0\nf B n k = n\n"),
        "main.sno:2:1",
    );
}

#[test]
fn the_checker_decides_whether_a_colon_is_a_cons() {
    mentioned("f : Int -> String\nf $0x = \"${255:x}\"\n", "2:3");
    mentioned("f : List Int -> String\nf $0x = \"${255:x}\"\n", "2:3 2:14");
    defined("P = P\nf = ([] : [$0P])\n", "main.sno:1:1");
    defined("P = P\nf = (P : [$0P])\n", "main.sno:1:5");
}

#[test]
fn an_alias_of_an_unknown_name_declares_a_constructor() {
    defined("type Id = Key Int\nf = $0Key 1\n", "main.sno:1:11");
    defined(
        "import \"k.sno\"\ntype Id = $0Key Int\n--# k.sno\nKey a = K a\n",
        "k.sno:1:1",
    );
}

const LAYERS: &str = "
--# a.sno
export (shown M)
shown = 1
hidden = 2
mod M
  inner = 3
--# b.sno
import \"a.sno\"
other = shown
--# unrelated.sno
shown = 4
";

#[test]
fn names_come_through_imports_modules_and_exports() {
    let main = |code: &str| format!("{code}{LAYERS}");
    defined(&main("import \"b.sno\"\nmain = $0shown"), "a.sno:2:1");
    defined(&main("import \"b.sno\"\nmain = $0hidden"), "");
    defined(&main("import \"b.sno\" as B\nmain = $0other"), "");
    defined(
        &main("import \"b.sno\" as B\nmain = B.$0other"),
        "b.sno:2:1",
    );
    defined(
        &main("import \"b.sno\"\nuse M (*)\nmain = $0inner"),
        "a.sno:5:3",
    );
    defined(&main("import \"b.$0sno\""), "b.sno:1:1");
    let text = main("import \"a.sno\" as A\nuse A (shown)\nmain = $0shown");
    mentioned(&text, "a.sno:1:9 a.sno:2:1 b.sno:2:9 2:8 3:8");
}

#[test]
fn a_method_is_mentioned_by_each_impl() {
    let text = "trait T a\n  m : a -> Int\nimpl T Int\n  m n = n\nmain = $0m 1\n";
    mentioned(text, "2:3 4:3 5:8");
}

#[test]
fn a_field_leads_to_the_types_that_have_it() {
    defined("type P = {x: Int}\nf p = p.$0x\n", "main.sno:1:11");
    mentioned(
        "type P = {x: Int}\nf p x = {...p, x = p.$0x + x}\n",
        "1:11 2:16 2:22",
    );
}

#[test]
fn the_library_has_definitions_and_its_users_are_found() {
    fixture::with(
        "main = $0sum [1]\n--# own.sno\nsum = 1\nx = Prelude.sum [sum]\n",
        |fixture| {
            assert!(fixture.definition().starts_with("<library>/"));
            assert_eq!(fixture.references(), "main.sno:1:8 own.sno:2:13");
        },
    );
}

#[test]
fn names_in_a_line_that_does_not_parse_still_lead_somewhere() {
    defined("g = 1\nf x = ($0g + x +\n", "main.sno:1:1");
    defined("g = 1\nf x = (g + $0x +\n", "main.sno:2:3");
    defined("mod M\n  g = 1\nf = [M.$0g, \n", "main.sno:2:3");
    defined(
        "import \"b.sno\"\nf = $0g\n--# b.sno\nimport \"main.sno\"\nexport (g f)\ng = (\n",
        "b.sno:3:1",
    );
}

#[test]
fn a_name_is_sought_in_the_project_and_then_in_the_library() {
    fixture::with(
        &format!("import \"b.sno\" as B\nf r = r.width{LAYERS}"),
        |fixture| {
            let snapshot = fixture.project.refresh();
            let mut named = |name| {
                let found = snapshot.symbols_named(name).into_iter();
                let files = found.map(|it| snapshot.document(it.document).name.clone());
                files.collect::<Vec<_>>().join(" ")
            };
            assert_eq!(named("shown"), "a.sno unrelated.sno");
            assert_eq!([named("inner"), named("M.inner")], ["a.sno"; 2]);
            assert_eq!(named("B.other"), "b.sno");
            assert_eq!(named("width"), "main.sno");
            assert_eq!(named("Prelude.map"), "<library>/lists.sno");
            assert_eq!([named("N.inner"), named("r"), named("")], [""; 3]);
        },
    );
}
