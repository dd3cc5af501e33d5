//! Types, contracts and docs.

use sno_ide::Description;

use crate::fixture;

fn describe(text: &str) -> Description {
    fixture::with(text, |fixture| {
        let (snapshot, found) = fixture.symbol();
        snapshot.describe(&found)
    })
}

#[track_caller]
fn shows(text: &str, code: &str) {
    assert_eq!(describe(text).code(), code);
}

#[test]
fn a_function_has_its_signature_contract_and_doc() {
    let found = describe(
        "
import \"u.sno\"
main = U.$0half 4
--# u.sno
type Count = Int
mod U
  --- Rounds down.
  half : Count -> -- any
      Count
    requires n > 0
    ensure result < n
  half n = n / 2
",
    );
    assert_eq!(
        found.code(),
        "U.half : Count -> Count\n  requires n > 0\n  ensures result < n"
    );
    assert_eq!(found.doc.as_deref(), Some("Rounds down."));
}

#[test]
fn inferred_types_have_the_users_aliases() {
    shows(
        "type P = {x: Int, y: Int}\n$0ps = [{y = 1, x = 2}]\n",
        "ps : List P",
    );
    shows("type Two a = (a, a)\n$0f x = (x, x)\n", "f : a -> Two a");
    shows(
        "type Two a = (a, a)\n$0f x y = (x, y)\n",
        "f : a -> b -> (a, b)",
    );
    shows(
        "type Two a = (a, a)\ntype P = (Int, Int)\n$0p = (1, 2)\n",
        "p : P",
    );
    shows("type M = Float\nf : M -> M\nf d = $0d\n", "d : M");
    let imported = "import \"t.sno\"\n$0xs = [A]\n--# t.sno\nT = A\ntype Ts = List T\n";
    shows(imported, "xs : Ts");
    shows(
        &imported.replace("$0xs", "U = B\n$0ys = [B]\nxs"),
        "ys : List U",
    );
}

#[test]
fn an_alias_that_might_mislead_is_not_used() {
    shows("type Metres = Float\n$0x = 0.5\n", "x : Float");
    shows(
        "type P = (Int, Int)\ntype Q = (Int, Int)\n$0p = (1, 2)\n",
        "p : (Int, Int)",
    );
}

#[test]
fn a_generic_name_also_has_its_type_at_the_place() {
    let found = describe("twice x = [x x]\nmain = $0twice 1\n");
    assert_eq!(found.ty.as_deref(), Some("a -> List a"));
    assert_eq!(found.type_here.as_deref(), Some("Int -> List Int"));
    assert_eq!(describe("f x = x + 1\nmain = $0f 1\n").type_here, None);
}

#[test]
fn every_kind_of_name_is_described() {
    let tree = "Tree a = Leaf | Node (List a) (a -> Int)\n";
    shows(
        &format!("{tree}f ($0Node a b) = a\n"),
        "Node : List a -> (a -> Int) -> Tree a",
    );
    shows(&format!("{tree}f : $0Tree a\n"), tree.trim());
    shows("trait T a\n  $0m : a -> Int\n", "m : a -> Int ? T a");
    shows("f : List t -> Int\nf ($0h:_) = 1\n", "h : t");
    shows("main = {w = 1.5}.$0w\n", "w : Float");
    shows(
        "type P = {$0w: Map Int (Int, Int), h: Int}\n",
        "w : Map Int (Int, Int)",
    );
    shows(
        "f : Int -> Bool\n  ensures $0result\nf n = true\n",
        "result : Bool",
    );
    shows("f : $0Map Int Int\n", "Map k v");
    assert!(describe("main = $0sort [1]\n").doc.is_some());
}

#[test]
fn types_are_known_in_a_file_with_errors() {
    shows("f x = (\ng y = $0y + 1.5 ++ nothing\n", "y : Float");
}
