//! What an editor shows of whole files: outlines, symbols, inlays and colours.

use sno_ide::OutlineItem;

use crate::fixture;

fn write_outline(items: &[OutlineItem], indent: &str, lines: &mut String) {
    for item in items {
        let ty = item
            .ty
            .as_ref()
            .map_or(String::new(), |it| format!(" : {it}"));
        lines.push_str(&format!("{indent}{} {}{ty}\n", item.kind.word(), item.name));
        write_outline(&item.children, &format!("{indent}  "), lines);
    }
}

#[test]
fn an_outline_is_a_tree_in_source_order() {
    let text = "
import \"other.sno\" as Other
type Point = {x: Int}
type Far = Remote
import \"other.sno\"
mod M
  Tree a = Leaf | Node a
  half n = n / 2
trait Sized a
  size : a -> Int
impl Sized (List a)
  size xs = length xs
mod M
  origin = {x = 0}
broken x = (
test \"it works\" = true
test \"\" = true
--# other.sno
Remote = R
";
    let expected = "\
alias Point
  field x
alias Far
module M
  type Tree
    constructor Leaf : Tree a
    constructor Node : a -> Tree a
  function half : Int -> Int
  value origin : Point
trait Sized
  method size : a -> Int ? Sized a
impl Sized (List a)
  method size
function broken
test it works
test test
";
    fixture::with(text, |fixture| {
        let (snapshot, document, _) = fixture.at_cursor();
        let (outline, mut lines) = (snapshot.outline(document), String::new());
        write_outline(&outline, "", &mut lines);
        assert_eq!(lines, expected);
        let slice = |span| snapshot.document(document).slice(span);
        assert_eq!(slice(outline[2].children[1].extent), "half n = n / 2");
        assert_eq!(slice(outline[6].span), "\"it works\"");
    });
}

#[test]
fn a_search_ranks_exact_names_before_prefixes_and_looser_ones() {
    let text = "
a_rare_area = 1
areas area_local = 1
a_r_e_a = 1
--# z.sno
mod Geo
  area = 1
Area = Acre
unrelated = 1
";
    fixture::with(text, |fixture| {
        let snapshot = fixture.project.refresh();
        let mut search = |query, limit| -> Vec<String> {
            let found = snapshot.search_symbols(query, limit).into_iter();
            found
                .map(|it| format!("{} {}", it.name, it.place))
                .collect()
        };
        let all = [
            "area z.sno:2:3",
            "Area z.sno:3:1",
            "areas main.sno:2:1",
            "a_rare_area main.sno:1:1",
            "a_r_e_a main.sno:3:1",
        ];
        assert_eq!(search("area", 9), all);
        assert_eq!(search("area", 2), all[..2]);
        assert_eq!(search("geo.ar", 9), all[..1]);
        assert_eq!((search("", 99).len(), search("area", 0).len()), (8, 0));
        assert_eq!(
            snapshot.search_symbols("ACRE", 1)[0].container.as_deref(),
            Some("Area")
        );
    });
}

/// Each inlay is written into the text in `«»`.
#[track_caller]
fn check_inlays(expected: &str) {
    let plain: String = expected.split(['«', '»']).step_by(2).collect();
    let shown = fixture::with(&plain, |fixture| {
        let (snapshot, document, _) = fixture.at_cursor();
        let mut text = plain.clone();
        for inlay in snapshot.inlay_types(document, 0..u32::MAX).iter().rev() {
            text.insert_str(inlay.span.end as usize, &format!("«{}»", inlay.ty));
        }
        text
    });
    assert_eq!(shown, expected);
}

#[test]
fn inlays_show_the_types_that_are_not_written() {
    check_inlays("flip«(a -> b -> c) -> b -> a -> c» f«a -> b -> c» x«b» y«a» = f y x");
    check_inlays("twice«a -> a ? Num a» n«a» = n + n");
    check_inlays("f : item -> Int\nf x =\n  xs«List item» = [x]\n  n : Int\n  n = length xs\n  n");
    check_inlays("type P = {x: Int}\norigin«P» = {x = 0}");
    check_inlays("f : Maybe Int -> Int\nf m = case m of\n  Just n«Int» -> n\n  _other -> 0");
    check_inlays("f : List Int -> Int\nf (x:xs) = x");
    check_inlays("a = 1\nb = -2.5\nc = \"${a}\"\nd«Int» = 1 + a\ne«Int» = 1\n  + a");
    check_inlays("a«Int» =\n  ? true -> 1\n  : b«Int» = 1 + 1\n    b");
    check_inlays("a = absent\nb = [absent]\nc«Int» = length b");
    check_inlays(
        "r«{first_field: Int, second_field: …» = {first_field = 1, second_field = \"\", third = 3}",
    );
}

#[test]
fn inlays_keep_to_their_range() {
    fixture::with("a = [1]\nb = [2]\nc = [3]", |fixture| {
        let (snapshot, document, _) = fixture.at_cursor();
        let inlays = snapshot.inlay_types(document, 8..15);
        assert_eq!((inlays.len(), inlays[0].span.start), (1, 8));
    });
}

#[track_caller]
fn check_tokens(text: &str, expected: &str) {
    fixture::with(text, |fixture| {
        let (snapshot, document, _) = fixture.at_cursor();
        let mut shown = Vec::new();
        for token in snapshot.tokens(document) {
            let mut words = vec![
                snapshot.document(document).slice(token.span),
                token.kind.word(),
            ];
            words.extend(token.is_declaration.then_some("declared"));
            words.extend(token.is_library.then_some("library"));
            words.extend(token.is_rule.then_some("rule"));
            shown.push(words.join(" "));
        }
        assert_eq!(shown.join(", "), expected);
    });
}

#[test]
fn each_resolved_name_has_one_token() {
    check_tokens(
        "f : a -> Int\nf x = length [{x}.x Nothing absent]",
        "f function declared, a type variable declared, Int type library, f function declared, \
         x parameter declared, length method library, x parameter, x field, \
         Nothing constructor library",
    );
    check_tokens(
        "import \"a.sno\" as A\ntype Id = MkId A.T\n--# a.sno\nT = T",
        "A module declared, Id type declared, MkId constructor declared, A module, T type",
    );
    check_tokens(
        "x = 1\nf = \"${x:x}\"\ng x = \"${1:x}\" ++ show (x ++ [1])",
        "x value declared, f value declared, x value, g function declared, x parameter declared, \
         x parameter, show method library, x parameter",
    );
    check_tokens(
        "rule_fan t = t > 1\nrule_table = [1]",
        "rule_fan function declared rule, t parameter declared, t parameter, rule_table value declared",
    );
}
