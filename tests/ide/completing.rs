//! What is offered at `$0`.

use sno_ide::{CompletionKind, Completions};

use crate::fixture;

fn completions(text: &str) -> Completions {
    fixture::with(text, |fixture| {
        let (snapshot, document, offset) = fixture.at_cursor();
        snapshot.completions(document, offset)
    })
}

/// The first items, each as `name : type`, or as its name where that is all that is expected.
#[track_caller]
fn starts(text: &str, expected: &[&str]) -> usize {
    let items = completions(text).items;
    let shown = items.iter().enumerate().map(|(position, item)| {
        let wants_type = expected.get(position).is_some_and(|it| it.contains(" : "));
        match &item.ty {
            Some(ty) if wants_type => format!("{} : {ty}", item.name),
            _ => item.name.clone(),
        }
    });
    let shown: Vec<String> = shown.take(expected.len()).collect();
    assert_eq!(shown, expected, "in {text}");
    items.len()
}

#[track_caller]
fn only(text: &str, expected: &[&str]) {
    let count = starts(text, expected);
    assert_eq!(count, expected.len(), "in {text}: {:?}", names(text));
}

fn names(text: &str) -> Vec<String> {
    let items = completions(text).items.into_iter();
    items.map(|item| item.name).collect()
}

#[track_caller]
fn offers(text: &str, present: &[&str], absent: &[&str]) {
    let names = names(text);
    let has = |name: &&&str| names.iter().any(|it| it == **name);
    let lacking: Vec<_> = present.iter().filter(|it| !has(it)).collect();
    let wrong: Vec<_> = absent.iter().filter(has).collect();
    assert!(
        lacking.is_empty() && wrong.is_empty(),
        "{text}\nlacks {lacking:?}, has {wrong:?}"
    );
}

#[test]
fn locals_come_first_with_their_types_and_a_shadowed_one_once() {
    only(
        "qq_top = 1\nf qq_arg =\n  qq_a = qq_arg + 1.5\n  qq_a = \"s\"\n  qq$0\n  qq_later = 2\n  0",
        &["qq_a : String", "qq_arg : Float", "qq_top : Int"],
    );
    only(
        "f qq_a qq_b = (qq_a, qq_b, qq$0)",
        &["qq_b : b", "qq_a : a"],
    );
    only("f qq_a = qq_a * 2.0 + qq$0", &["qq_a : Float"]);
    only("f qq_a = qq_a |> qq$0", &["qq_a : a"]);
    only("f = qq$0\ng qq_other = 1", &[]);
    only("f x = qq_a + qq$0\n  qq_a = 1", &["qq_a : Int"]);
    only("f = [qq$0 | qq_a <- [1]]", &["qq_a : Int"]);
    starts("f map = map + 1 + map$0", &["map : Int", "map_delete"]);
}

#[test]
fn unfinished_and_wrong_code_keeps_its_locals() {
    for body in [
        "qq$0",
        "g (h [1 qq$0",
        "? qq$0",
        "? true -> qq$0",
        "? true -> (? false -> 1 : qq$0",
        "case qq$0",
        "case 1 of\n  n when qq$0",
        "map (\\x -> {a = qq$0",
        "[1 * qq$0]",
        "1 + * qq$0",
        "g (\nqq$0\n)",
        "g (qq$0 +) )",
        "\"a ${qq$0",
        "\"a ${show (qq$0\"",
        "\"a ${qq$0} b",
        "scope {\n  spawn (qq$0",
    ] {
        only(
            &format!("f : Int -> a\nf qq_a = {body}\nnext = 1\n"),
            &["qq_a : Int"],
        );
    }
}

#[test]
fn a_contract_sees_the_parameters_and_ensures_sees_result() {
    let text = |clause| format!("f : Int -> Int\n  {clause}\nf rest = rest");
    starts(&text("ensures res$0"), &["result", "rest : Int"]);
    offers(&text("requires res$0"), &["rest"], &["result"]);
    starts(&text("requires all (\\each -> eac$0"), &["each"]);
    only(&text("$0"), &["ensures", "requires"]);
}

#[test]
fn imports_give_what_they_export_with_inferred_types() {
    let files = "
--# a.sno
export (qq_shown Point)
import \"deep.sno\"
type Point = {x: Int, y: Int}
--- Its doc.
qq_shown n = {x = n + 1, y = 2}
qq_hidden = 1
--# b.sno
import \"c.sno\"
qq_b = 'b'
main = 1
--# c.sno
qq_a_far = true
--# deep.sno
qq_deep = 1
--# named.sno
qq_named = 1.5
qq_used = [1]
";
    let head = "import \"a.sno\"\nimport \"b.sno\"\nimport \"named.sno\" as N\nuse N (qq_used)\n";
    let text = |code: &str| format!("{head}{code}{files}");
    only(
        &text("f = qq$0"),
        &[
            "qq_used : List Int",
            "qq_b : Char",
            "qq_shown : Int -> Point",
            "qq_a_far : Bool",
        ],
    );
    let items = completions(&text("f = qq_sh$0")).items;
    assert_eq!(items[0].doc.as_deref(), Some("Its doc."));
    offers(
        &text("f = $0"),
        &["N", "map", "Just", "true"],
        &["main", "Point", "import"],
    );
    only(&text("f = N.$0"), &["qq_named : Float", "qq_used"]);
    only(&text("f = (qq_shown 1).$0"), &["x : Int", "y : Int"]);
    only(&text("use N (qq_used $0"), &["qq_named"]);
    only(&text("use $0"), &["N", "Prelude"]);
    offers(
        &text("own = 1\nexport (qq_b $0)"),
        &["own", "Point"],
        &["qq_b", "map", "qq_hidden"],
    );
}

#[test]
fn types_are_known_where_the_files_are_checked_together() {
    let cycle = "import \"a.sno\"\nf = qq$0\n--# a.sno\nimport \"main.sno\"\nqq_a n = n + 1";
    only(cycle, &["qq_a : Int -> Int"]);
}

#[test]
fn a_module_gives_the_members_that_suit_the_place() {
    let text = |code| format!("mod M\n  Shape = Dot\n  area s = 1\n{code}");
    only(&text("f = M.$0"), &["Dot : Shape", "area : a -> Int"]);
    only(&text("f : M.$0"), &["Shape"]);
    only(&text("f (M.$0"), &["Dot"]);
    only(&text("f = Absent.$0"), &[]);
    starts(&text("  f = are$0"), &["area"]);
    offers(&text("f = are$0"), &[], &["area"]);
    offers("map = 1\nf = Prelude.ma$0", &["map"], &[]);
}

#[test]
fn fields_come_from_the_checker() {
    let types = "type P = {y: Int, x: Float}\ntype L = {from: P, name: String}\nother = {z = 1}\n";
    let text = |code| format!("{types}f : L -> a\nf l = {code}");
    only(&text("l.$0"), &["from : P", "name : String"]);
    only(&text("g (l.from.$0"), &["y : Int", "x : Float"]);
    only(&text("l.na$0me"), &["name"]);
    only(&text("\"${l.$0}\""), &["from", "name"]);
    only(&text("[l] |> \\all -> (head all).$0"), &["from", "name"]);
    only(&text("{...l, name = \"\", $0"), &["from : P"]);
    only(&text("l.name.$0"), &[]);
    // Only later code tells what these hold.
    only(
        &text("filter (\\each -> each.$0) [l]"),
        &["from : P", "name"],
    );
    only(
        &text("map (\\each -> each.from.$0 + 1) [l]"),
        &["y : Int", "x"],
    );
    only(
        &text("map (\\each -> {...each, $0}) [l]"),
        &["from : P", "name"],
    );
    only("f = (1, 'c').$0", &["fst : Int", "snd : Char"]);
    only("f = (1, 2, 3).$0", &[]);
    // Of a record that may be any, what is known of it, and then the labels that there are.
    only(
        "type P = {a: Int}\nf r = r.known + 1 + r.$0",
        &["known : Int", "a"],
    );
    only("type P = {a: Int}\nf {$0", &["a"]);
}

#[test]
fn types_traits_and_patterns_have_their_own_names() {
    let text = |code| format!("Shape = Dot | Box Int\ntrait Sized a\n  size : a -> Int\n{code}");
    for code in [
        "f : $0",
        "f : Int -> List ($0",
        "type T = {a: $0",
        "T = A | B $0",
        "impl Sized $0",
    ] {
        offers(
            &text(code),
            &["Shape", "Int", "Maybe"],
            &["Dot", "Sized", "size", "map"],
        );
    }
    for code in [
        "impl $0",
        "f : a -> a ? $0",
        "f : a ? Show a, $0",
        "trait T a ? $0",
    ] {
        offers(&text(code), &["Sized", "Show"], &["Shape", "Dot", "map"]);
    }
    for code in [
        "f $0",
        "f (Just ($0)) = 1",
        "f x = case x of\n  $0",
        "f x = case x of\n  Dot -> 1\n  Box _ | $0",
        "f = \\($0",
        "f x =\n  ($0) = x\n  1",
        "f xs = [1 | $0 <- xs]",
    ] {
        offers(
            &text(code),
            &["Dot", "Box", "Just"],
            &["Shape", "size", "map", "x"],
        );
    }
    offers(&text("f = (1 : $0"), &["Shape", "map"], &[]);
    offers(&text("f = (? true -> 1 : 2 : $0"), &["Shape"], &[]);
    offers(&text("f = (? true -> 1 : $0"), &["map"], &["Shape"]);
    offers(&text("f =\n  x : $0\n  x = 1\n  x"), &["Shape"], &[]);
    starts("f : item -> List $0", &["item"]);
    starts("Tree item = Leaf | Node (Tree i$0", &["item"]);
    only(&text("impl Sized Shape\n  $0"), &["size"]);
    only(&text("T = A derive (Eq, $0"), &["Ord", "Show"]);
}

#[test]
fn an_arm_is_offered_the_constructors_of_its_subject_first() {
    let text =
        |code| format!("A = A\nShape = Dot | Box Int\nf : {{s: Shape}} -> Int\nf r = {code}");
    starts(&text("case r.s of\n  $0"), &["Dot", "Box", "A"]);
    starts(
        &text("case parse_int \"1\" of\n  Ok n -> n\n  $0"),
        &["Ok", "Err", "A"],
    );
}

#[test]
fn keywords_are_offered_where_they_fit() {
    only("imp$0", &["impl", "import"]);
    only("import \"a.sno\" $0", &["as"]);
    starts("f x = case x o$0", &["of"]);
    starts("test \"t\" = prop$0", &["prop"]);
    offers(
        "f = $0",
        &["case", "scope", "false"],
        &["of", "type", "prop"],
    );
    offers("f = g $0", &["false"], &["case"]);
    assert_eq!(completions("imp$0").items[0].kind, CompletionKind::Keyword);
}

#[test]
fn nothing_is_offered_in_text_or_for_a_new_name() {
    for text in [
        "-- ma$0",
        "f = 1 {- ma$0 -}",
        "f = 1 {- ma$0",
        "--- ma$0\nf = 1",
        "f = \"ma$0\"",
        "f = \"ma$0",
        "f = \"${1} ma$0\"",
        "f = \"\"\"\n  ${ma$0\n  \"\"\"",
        "f = 'm$0'",
        "f = 1$0",
        "f = 1.$0",
        "f ma$0",
        "f = \\ma$0",
        "mod Ma$0",
        "T = Ju$0",
        "type T = {ma$0",
        "test \"t\" = prop ma$0",
    ] {
        only(text, &[]);
    }
}

#[test]
fn a_doctest_is_code() {
    only("--- example: qq$0\nqq_f qq_x = 1", &["qq_f"]);
    only("--- > show (qq$0\n--- 1\nqq_f = 1", &["qq_f : Int"]);
    only("r = {a = 1}\n--- example: r.$0\nf = 1", &["a : Int"]);
}

#[test]
fn an_import_is_offered_the_other_files() {
    let files = "\n--# lib/a.sno\n--# lib/deep/b.sno\n--# top.sno\n";
    let text = format!("--# lib/main.sno\nimport \"a.sno\"\nimport \"$0{files}");
    only(&text, &["../top.sno", "deep/b.sno"]);
    let found = completions(&format!("import \"lib/d$0\"{files}"));
    assert_eq!(
        (found.span.range(), &*found.items[0].name),
        (8..13, "lib/deep/b.sno")
    );
    only(&format!("{{-\nimport \"$0\n-}}{files}"), &[]);
}

#[test]
fn an_import_is_offered_the_installed_packages() {
    fixture::with("import \"sno-u$0", |fixture| {
        let folder = fixture.home().join("packages/sno-units@1.0.0");
        std::fs::create_dir_all(&folder).unwrap();
        let (snapshot, document, offset) = fixture.at_cursor();
        let items = snapshot.completions(document, offset).items;
        assert_eq!(items[0].name, "sno-units");
    });
}

#[test]
fn closer_matches_come_first_and_the_span_is_what_was_typed() {
    only(
        "qxq = 1\nmy_qq = 1\nqq_b = 1\nqQa = 1\nqq = 1\nf = qq$0",
        &["qq", "qq_b", "qQa", "my_qq", "qxq"],
    );
    let found = completions("größe = 1\nf = grö$0ße");
    assert_eq!(
        (found.span.range(), &*found.items[0].name),
        (16..20, "größe")
    );
}

#[test]
fn a_long_list_is_cut_and_says_so() {
    let names: String = (0..700).map(|it| format!("name_{it} = {it}\n")).collect();
    let text = |typed| format!("import \"a.sno\"\nf own = {typed}$0\n--# a.sno\n{names}");
    let found = completions(&text(""));
    assert_eq!(
        (found.is_cut, found.items.len(), &*found.items[0].name),
        (true, 600, "own")
    );
    let found = completions(&text("name_699"));
    assert_eq!((found.is_cut, found.items.len()), (false, 1));
    assert!(!completions("f = $0").is_cut, "the library alone must fit");
}

#[test]
fn a_record_is_not_offered_a_label_that_it_has() {
    let record = "type R = {qq_a : Int, qq_b : Int}\nf qq_a = ";
    only(&format!("{record}{{qq_a = 1, qq$0}}"), &["qq_b"]);
    only(&format!("{record}{{qq$0, qq_a}}"), &["qq_b"]);
    only(
        &format!("{record}{{qq_a = {{c = 1, qq_b = 2}}, qq$0"),
        &["qq_b"],
    );
}

#[test]
fn a_sign_opens_a_list_only_of_members_and_paths() {
    let unasked = |line: &str| {
        let text = format!("{line}\nr = {{a = 1}}\nmod M\n  b = 1\n--# lib/c.sno\n");
        let items = fixture::with(&text, |fixture| {
            let (snapshot, document, offset) = fixture.at_cursor();
            snapshot.completions_after_sign(document, offset).items
        });
        Vec::from_iter(items.into_iter().map(|item| item.name)).join(" ")
    };
    assert_eq!(unasked("f = r.$0"), "a");
    assert_eq!(unasked("f = M.$0"), "b");
    assert_eq!(unasked("import \"$0\""), "lib/c.sno");
    assert_eq!(unasked("import \"lib/$0"), "lib/c.sno");
    for line in [
        "f = \"x\"$0",
        "f = 4 /$0",
        "f = [1..$0",
        "f = {...$0",
        "import \"lib/c.sno\"$0",
    ] {
        assert_eq!(unasked(line), "", "{line}");
    }
}
