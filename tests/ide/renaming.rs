//! What a rename changes, and what it refuses.

use std::fs;

use sno_ide::{ApplyError, Refusal};

use crate::fixture::{self, Fixture};

fn rename(fixture: &mut Fixture, name: &str) -> Result<sno_ide::Rename, Refusal> {
    let (snapshot, found) = fixture.symbol();
    snapshot.rename(&found, name)
}

/// `after` lists the files that change.
#[track_caller]
fn renames(before: &str, name: &str, after: &str) {
    let renamed = fixture::with(before, |fixture| rename(fixture, name));
    let files = renamed.unwrap_or_else(|refusal| panic!("{refusal}")).files;
    let files = files
        .into_iter()
        .map(|file| (file.document.name.clone(), file.text));
    assert_eq!(files.collect::<Vec<_>>(), fixture::files(after));
}

macro_rules! refuses {
    ($text:expr, $name:expr, $refusal:pat) => {
        let outcome = fixture::with($text, |fixture| rename(fixture, $name));
        assert!(
            matches!(outcome, Err($refusal)),
            "{:?}",
            outcome.map(|it| it.files.len())
        );
    };
}

#[test]
fn a_label_keeps_its_name() {
    renames(
        "f {$0x} = {x, y = x}\n",
        "w",
        "f {x = w} = {x = w, y = w}\n",
    );
}

#[test]
fn comments_strings_and_namesakes_stay() {
    renames(
        "--- f\n--- example: f 1 == 1\n$0f n = n\ng f = \"f ${f}\"\n--# b.sno\nf = 1\n",
        "id",
        "--- f\n--- example: id 1 == 1\nid n = n\ng f = \"f ${f}\"\n",
    );
}

#[test]
fn a_block_that_starts_in_a_line_moves_with_it() {
    renames(
        "f $0x = case x of 0 -> 1\n                _ -> 2\ng =\n  3\n",
        "long",
        "f long = case long of 0 -> 1\n                      _ -> 2\ng =\n  3\n",
    );
}

#[test]
fn a_listed_name_with_two_meanings_keeps_both() {
    renames("export (P)\n$0P = P Int\n", "Q", "export (Q)\nQ = P Int\n");
    renames("export (P)\nP = $0P Int\n", "Q", "export (P)\nP = Q Int\n");
    renames(
        "export (P)\nT = $0P\nmod P\n  x = 1\n",
        "Q",
        "export (P Q)\nT = Q\nmod P\n  x = 1\n",
    );
}

#[test]
fn a_type_and_its_only_constructor_part_ways() {
    renames(
        "type $0Id = Id Int\nx = Id 1\n",
        "Key",
        "type Key = Id Int\nx = Id 1\n",
    );
    renames(
        "type Id = Id Int\nx = $0Id 1\n",
        "Key",
        "type Id = Key Int\nx = Key 1\n",
    );
}

#[test]
fn shadowing_is_fine_where_nothing_is_captured() {
    renames(
        "$0total xs = 0\nmain = total []\n",
        "sum",
        "sum xs = 0\nmain = sum []\n",
    );
}

#[test]
fn a_capture_is_refused() {
    refuses!("f $0x = \\y -> x + y\n", "y", Refusal::Captures { .. });
    refuses!("k = 1\nf $0x = x + k\n", "k", Refusal::Captures { .. });
    refuses!(
        "$0total = 0\n--# b.sno\nimport \"main.sno\"\nx = sum [1]\n",
        "sum",
        Refusal::Captures { .. }
    );
    refuses!(
        "f : Int -> Int\n  ensures n > 0\nf $0n = n\n",
        "result",
        Refusal::Captures { .. }
    );
    refuses!(
        "f : $0a -> b -> a\nf x y = x\n",
        "b",
        Refusal::Captures { .. }
    );
    refuses!(
        "f : List Int -> String\nf $0xs = \"${1:x}\"\n",
        "x",
        Refusal::Captures { .. }
    );
    refuses!(
        "$0T = A\ntype Id = Key Int\n",
        "Key",
        Refusal::Captures { .. }
    );
    refuses!(
        "import \"b.sno\"\nexport (g)\n$0f = 1\n--# b.sno\ng = 2\n",
        "g",
        Refusal::Captures { .. }
    );
    refuses!("export (g)\n$0f = 1\n", "g", Refusal::Captures { .. });
}

#[test]
fn a_clash_is_refused() {
    refuses!("$0f = 1\ng = 2\n", "g", Refusal::Clash { .. });
    refuses!("f $0a b = 1\n", "b", Refusal::BringsError { .. });
    refuses!(
        "main =\n  $0f 0 = 1\n  g n = 2\n  3\n",
        "g",
        Refusal::ParsesDifferently { .. }
    );
    let two_imports =
        "import \"a.sno\"\nimport \"b.sno\"\nmain = g\n--# a.sno\n$0f = 1\n--# b.sno\ng = 2\n";
    refuses!(two_imports, "g", Refusal::BringsError { .. });
}

#[test]
fn a_clash_in_the_test_of_an_inner_file_is_refused() {
    let project = "
import \"inner.sno\"
main = f
--# inner.sno
import \"a.sno\"
import \"b.sno\"
export (f)
test \"t\" = g == 2
--# a.sno
$0f = 1
--# b.sno
g = 2
";
    refuses!(
        &project.replace("main = f", "g = f"),
        "g",
        Refusal::Captures { .. }
    );
    refuses!(
        &project.replace("export (f)", "export (h)\nh = 1"),
        "g",
        Refusal::BringsError { .. }
    );
}

#[test]
fn a_name_that_means_something_is_refused() {
    refuses!("$0main = 1\n", "start", Refusal::HasMeaning(_));
    refuses!("$0start = 1\n", "main", Refusal::HasMeaning(_));
    refuses!("R = $0Ok Int | Err Int\n", "Fine", Refusal::HasMeaning(_));
    refuses!("rule_a t $0prev = prev\n", "last", Refusal::HasMeaning(_));
    refuses!("$0rule_a t = t > 1\n", "a", Refusal::RulePrefix);
    refuses!(
        "trait Show a\n  $0show : a -> String\n",
        "text",
        Refusal::OfLibrary(_)
    );
    refuses!(
        "$0Option a = Just a | Nothing\n",
        "Maybe",
        Refusal::Restates(_)
    );
    refuses!("main = $0sum [1]\n", "total", Refusal::OfLibrary(_));
    refuses!("main = {$0x = 1}\n", "y", Refusal::Field(_));
}

#[test]
fn only_a_name_of_the_right_case_is_taken() {
    for name in [
        "", "G", "a b", "a.b", "1a", "_", "a--", "a\n", " a", "a'", "\"a\"",
    ] {
        refuses!("$0f = 1\n", name, Refusal::BadName { .. });
    }
    refuses!("$0T = A\n", "t", Refusal::BadName { .. });
    refuses!("$0f = 1\n", "test", Refusal::Reserved(_));
    renames("$0f = 1\n", "größe", "größe = 1\n");
}

#[test]
fn errors_elsewhere_do_not_stop_it_but_an_unparsed_mention_does() {
    renames(
        "$0f = 1\ng = (\nh = f + \"\"\n",
        "k",
        "k = 1\ng = (\nh = k + \"\"\n",
    );
    renames("$0f = 1\n--# b.sno\ng = (f\n", "k", "k = 1\n");
    refuses!(
        "$0f = 1\n--# b.sno\nimport \"main.sno\"\ng = (f +\n",
        "k",
        Refusal::Unparsed(_)
    );
}

const TWO_FILES: &str = "import \"z.sno\"\nmain = $0f\n--# z.sno\nf = 1\n";

#[test]
fn files_keep_their_encoding_and_line_ends() {
    let utf16 =
        |text: &str| -> Vec<u8> { text.encode_utf16().flat_map(u16::to_le_bytes).collect() };
    fixture::with(TWO_FILES, |fixture| {
        fixture.write("z.sno", utf16("\u{feff}-- é\r\nf = 1\r\n"));
        rename(fixture, "g").unwrap().apply().unwrap();
        assert_eq!(
            fs::read(fixture.path("z.sno")).unwrap(),
            utf16("\u{feff}-- é\r\ng = 1\r\n")
        );
        assert_eq!(fixture.read("main.sno"), "import \"z.sno\"\nmain = g\n");

        fixture.write("z.sno", b"-- \xE9\ng = 1\n");
        assert!(matches!(rename(fixture, "h"), Err(Refusal::NotText(_))));
    });
}

#[test]
fn nothing_is_written_if_a_file_has_changed() {
    fixture::with(TWO_FILES, |fixture| {
        let planned = rename(fixture, "g").unwrap();
        fixture.write("z.sno", "f = 2\n");
        assert!(matches!(planned.apply(), Err(ApplyError::Changed(name)) if name == "z.sno"));
        assert_eq!(fixture.read("main.sno"), "import \"z.sno\"\nmain = f\n");
    });
}
