//! The call around `$0`. Its active parameter is shown in `«»`.

use sno_ide::Signature;

use crate::fixture;

const SETTING: &str = "
Shape = Dot | Box Int Float
--- Takes some out.
pay : Int -> Float -> Int
  requires balance > 0
pay balance amount = balance
neg n = 0 - n
mod M
  first (a, _) 0 = a
";

fn signature(code: &str) -> Option<Signature> {
    fixture::with(&format!("{SETTING}{code}\nlast = 1\n"), |fixture| {
        let (snapshot, document, offset) = fixture.at_cursor();
        snapshot.signature_at(document, offset)
    })
}

#[track_caller]
fn check(code: &str, expected: &str) {
    let shown = signature(code).map(|mut it| {
        if let Some(active) = it.active {
            it.label.insert(it.parameters[active].range.end, '»');
            it.label.insert(it.parameters[active].range.start, '«');
        }
        it.label
    });
    assert_eq!(shown.unwrap_or_default(), expected, "in {code}");
}

#[test]
fn the_active_parameter_follows_the_cursor() {
    for code in [
        "f = pay $0",
        "f = pay 1$0",
        "f = pay $01 2.0",
        "f = neg (pay $0",
        "f = neg (pay $0)",
        "f = pay (1 + $0",
        "f = pay (neg 1)$0",
        "f = 1 |> pay$0",
        "f = [1]\n  |> head\n  |> pay $0",
        "f = ? pay $0",
        "f = \"${pay $0",
        "--- example: pay $0",
        "f : Int\n  ensures pay $0\nf = 1",
    ] {
        check(code, "pay : «(balance: Int)» -> (amount: Float) -> Int");
    }
    for code in [
        "f = pay 1 $0",
        "f = pay (neg 1) $0",
        "f = (pay 1) $0",
        "f = pay\n  1\n  $0",
        "f = pay 1 \"te$0xt\"",
        "f x =\n  y = pay x $0\n  y",
        "test \"t\" = pay 1 2$0.0 == 1",
    ] {
        check(code, "pay : (balance: Int) -> «(amount: Float)» -> Int");
    }
    check(
        "f = pay 1 2.0 $0",
        "pay : (balance: Int) -> (amount: Float) -> Int",
    );
    check("f = pay (neg $0) 2.0", "neg : «(n: Int)» -> Int");
}

#[test]
fn whatever_can_be_applied_has_a_signature() {
    check("f = Box 1 $0", "Box : Int -> «Float» -> Shape");
    check("f (Box w $0", "Box : Int -> «Float» -> Shape");
    check("f s = case s of\n  Box $0", "Box : «Int» -> Float -> Shape");
    check("f = M.first $0", "first : «(a, b)» -> Int -> a");
    check(
        "f =\n  half n = n / 2.0\n  half $0",
        "half : «(n: Float)» -> Float",
    );
    check("f : (Int -> Bool) -> Bool\nf g = g $0", "g : «Int» -> Bool");
    check("r = {go = neg}\nf = r.go $0", "go : «Int» -> Int");
    check("f = map neg $0", "map : (f: a -> b) -> «List a» -> List b");
    check(
        "g : Fd -o Int -> ()\ng fd _ = fd_close fd\nf = g x $0",
        "g : (fd: Fd) -o «Int» -> ()",
    );
    check(
        "type Op = Int -> Int\ng : Op\ng n = n\nf = g $0",
        "g «n» : Op",
    );
}

#[test]
fn there_is_none_outside_a_call() {
    for code in [
        "f = $0",
        "f = pay 1 2.0 + $0",
        "f = [pay $0]",
        "f = last $0",
        "f = absent $0",
        "f = pay -- $0",
        "f =\n  pay 1\n  $0",
        "f : Shape $0",
        "f = (neg 1)$0",
    ] {
        check(code, "");
    }
}

#[test]
fn it_has_the_doc_the_contract_and_the_names() {
    let signature = signature("f = pay $0").unwrap();
    assert_eq!(signature.doc.as_deref(), Some("Takes some out."));
    assert_eq!(signature.contract, ["requires balance > 0"]);
    assert_eq!(signature.parameters[1].name.as_deref(), Some("amount"));
}
