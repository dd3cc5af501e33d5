//! The style, and that formatting is stable and keeps every program's meaning.

use std::path::Path;

use sno_syntax::{FileId, STACK_BYTES, lex, parse};

fn format(text: &str) -> String {
    sno_fmt::format(FileId(0), text).unwrap_or_else(|errors| panic!("{text}\n{errors:?}"))
}

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(format(text), expected);
    assert_eq!(format(expected), expected);
}

#[test]
fn export_lines() {
    check("export( f   Shape )\nf=1", "export (f Shape)\nf = 1\n");
    check("export (\n      f\n      g\n)", "export (\n  f\n  g\n)\n");
}

#[test]
fn spacing() {
    check(
        "f  x=g( x+1 ,[ 1 -2 ] ){ a=r.x,b }",
        "f x = g (x + 1, [1 -2]) {a = r.x, b}\n",
    );
    check(
        "f (x:y:r)=x:[ 1 .. n-1 ]|>\\ a->- a",
        "f (x:y:r) = x : [1..n - 1] |> \\a -> -a\n",
    );
    check(
        "f:Fd -o {x:Int}\nf=scope{a ;\"${ - -b }\"}",
        "f : Fd -o {x : Int}\nf = scope { a; \"${- -b}\" }\n",
    );
}

#[test]
fn arms_annotations_and_tuples() {
    check(
        "f t=case ( t :(Int,Int,Int) ) of\n    (1|-2,_,n)|(n,_,_)   when n>0->_",
        "f t = case (t : (Int, Int, Int)) of\n  (1 | -2, _, n) | (n, _, _) when n > 0 -> _\n",
    );
}

#[test]
fn a_format_keeps_its_spaces() {
    check(
        r#"a="${ x+1 :>8} ${n: 5} ${n: } ${n:x} ${n : x} ${n: d} ${n:2:[]}""#,
        "a = \"${x + 1:>8} ${n: 5} ${n: } ${n:x} ${n : x} ${n: d} ${n : 2 : []}\"\n",
    );
}

#[test]
fn a_raw_string_is_copied() {
    check(
        "a =\n\tb=\"\"\"\n\t\tx  =  1  \n\n\n\t\t\"\"\"++c -- one\n\tb -- two",
        "a =\n  b = \"\"\"\n\t\tx  =  1  \n\n\n\t\t\"\"\" ++ c  -- one\n  b         -- two\n",
    );
    check(
        "a=\"\"\"\r\n x\r\n\"\"\"\r\n",
        "a = \"\"\"\r\n x\r\n\"\"\"\r\n",
    );
}

#[test]
fn indentation() {
    check(
        "f x =\n\ty = x\n\tcase y of\n\t\t\t0 -> 1",
        "f x =\n  y = x\n  case y of\n    0 -> 1\n",
    );
    check("  a = 1\n  b =\n       2", "a = 1\nb =\n  2\n");
    check(
        "f =\n    ? a  ->  p\n             q\n    : x = 1\n        x",
        "f =\n  ? a -> p\n         q\n  : x = 1\n    x\n",
    );
    check(
        "f =\n    ? a -> 1\n    : g\n         x",
        "f =\n  ? a -> 1\n  : g\n      x\n",
    );
    check("T   = A\n    | B", "T = A\n  | B\n");
}

#[test]
fn comments_and_blank_lines() {
    check(
        "#!/bin/sno\n\n\n\n--- Doc.  \nf =   -- one\n    -- why\n    long {- in -} 1 -- two\n    -- end\n\n\n{- a\n   b -}\ng = 1\n\n",
        "#!/bin/sno\n\n--- Doc.\nf =  -- one\n  -- why\n  long {- in -} 1  -- two\n  -- end\n\n{- a\n   b -}\ng = 1\n",
    );
    check(
        "a = 1 -- x\nlong = 2 -- y",
        "a = 1     -- x\nlong = 2  -- y\n",
    );
    check("a=1\r\n{- x\r\n-}\r\n", "a = 1\r\n{- x\r\n-}\r\n");
    check(" \n", "");
}

#[test]
fn a_declaration_that_needs_its_columns_keeps_them() {
    let fragile = "f x = case x of\n      0 -> a\n   a = 1\n   b = 2\n";
    let formatted = format(&format!("{fragile}g=1"));
    assert_eq!(tree(&formatted), tree(&format!("{fragile}g=1")));
    assert!(formatted.ends_with("g = 1\n"), "{formatted}");
}

#[test]
fn a_syntax_error_prevents_formatting() {
    assert!(sno_fmt::format(FileId(0), "a = (").is_err());
}

/// The tree, with only the spans left out.
fn tree(text: &str) -> String {
    let tree = format!("{:?}", parse(FileId(0), text).module);
    let without_span = |part: &str| part.split_once('}').map_or("", |(_, rest)| rest).to_owned();
    tree.split("Span {").map(without_span).collect()
}

fn comments(text: &str) -> Vec<String> {
    let words = |start: u32, end: u32| {
        text[start as usize..end as usize]
            .split_whitespace()
            .collect()
    };
    lex(text)
        .comments
        .iter()
        .map(|comment| words(comment.start, comment.end))
        .collect()
}

/// Every program in the project that parses, those in Markdown pages included.
fn project_programs() -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let is_source = |entry: &walkdir::DirEntry| {
        !["target", ".git", "node_modules", "held_out"]
            .iter()
            .any(|name| entry.file_name() == *name)
    };
    let mut programs = Vec::new();
    for entry in walkdir::WalkDir::new(root)
        .into_iter()
        .filter_entry(is_source)
        .flatten()
    {
        let text = || std::fs::read_to_string(entry.path()).unwrap_or_default();
        match entry
            .path()
            .extension()
            .and_then(|extension| extension.to_str())
        {
            Some("sno") => programs.push(text()),
            Some("md") => programs.extend(
                text()
                    .split("```sno\n")
                    .skip(1)
                    .filter_map(|block| Some(block.split_once("```")?.0.to_owned())),
            ),
            _ => {}
        }
    }
    programs.retain(|text| parse(FileId(0), text).diagnostics.is_empty());
    programs
}

#[test]
fn every_program_in_the_project_keeps_its_tree_and_settles_at_once() {
    let test = || {
        let programs = project_programs();
        assert!(
            programs.len() > 500,
            "only {} programs were found",
            programs.len()
        );
        for text in programs {
            let once = format(&text);
            assert_eq!(format(&once), once);
            assert!(tree(&once) == tree(&text), "the tree changed:\n{once}");
            assert_eq!(comments(&once), comments(&text));
        }
    };
    let thread = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(test);
    thread
        .expect("the thread starts")
        .join()
        .expect("the test passes");
}

#[test]
fn one_long_line_does_not_widen_the_others() {
    let (name, gap) = ("n".repeat(5_000), " ".repeat(5_003));
    for text in [
        format!("{name} = 1 -- c\n{}", "a = 1 -- c\n".repeat(100)),
        format!("{name} = b = 1\n{}  b\n", "  b = 1\n".repeat(100)),
        format!("{name} = b = 1\n{}{gap}b\n", " -- c\n".repeat(100)),
    ] {
        let formatted = format(&text);
        assert!(formatted.len() < 4 * text.len(), "{}", formatted.len());
        assert_eq!(format(&formatted), formatted);
    }
}
