//! The errors and warnings that a check finds.

use sno_syntax::Code::{self, *};

use super::Example;

const fn check(
    failing: &'static str,
    mended: &'static str,
    names: &'static [&'static str],
) -> Example {
    Example::of("check", failing, mended, names)
}

pub(super) const EXAMPLES: &[(Code, Example)] = &[
    (
        InvalidNumber,
        check(
            "double n = 2n0 * n\nmain = double 4",
            "double n = 2 * n\nmain = double 4",
            &["2n0"],
        ),
    ),
    (
        UnterminatedString,
        check("main = \"hello", "main = \"hello\"", &["hello"]),
    ),
    (
        UnknownEscape,
        check(r#"main = "C:\data""#, r#"main = "C:\\data""#, &[r"\d"]),
    ),
    (
        UnexpectedChar,
        check(
            "# the answer\nmain = 42",
            "-- the answer\nmain = 42",
            &["#", "--"],
        ),
    ),
    (
        UnexpectedToken,
        check(
            "sign n = if n < 0 then -1 else 1\nmain = sign 5",
            "sign n = ? n < 0 -> -1 : 1\nmain = sign 5",
            &["? n < 0 -> -1 : 1"],
        ),
    ),
    (
        ExpectedExpression,
        check(
            "main =\n  total = 1 + 2",
            "main =\n  total = 1 + 2\n  total",
            &["total"],
        ),
    ),
    (
        Indentation,
        check(
            "main =\n    width = 3\n  width * 2",
            "main =\n    width = 3\n    width * 2",
            &["width", "4"],
        ),
    ),
    (
        AmbiguousPower,
        check(
            "bell x = exp (-x ** 2.0)",
            "bell x = exp (-(x ** 2.0))",
            &["-(x ** 2.0)", "(-x) ** 2.0"],
        ),
    ),
    (
        UnboundVariable,
        check(
            "main = lenght [1 2 3]",
            "main = length [1 2 3]",
            &["length"],
        ),
    ),
    (
        UnboundType,
        check(
            "half : Double -> Float\nhalf x = x / 2.0",
            "half : Float -> Float\nhalf x = x / 2.0",
            &["Double", "Float"],
        ),
    ),
    (
        AmbiguousName,
        check(
            "mod Metric\n  ton = 1000\nmod Imperial\n  ton = 1016\nuse Metric (*)\nuse Imperial (*)\nmain = ton",
            "mod Metric\n  ton = 1000\nmod Imperial\n  ton = 1016\nuse Metric (*)\nuse Imperial (*)\nuse Metric (ton)\nmain = ton",
            &["use Metric (ton)", "use Imperial (ton)"],
        ),
    ),
    (
        HiddenName,
        Example {
            beside: Some((
                "tax.sno",
                "export (gross)\nrate = 20\ngross net = net + net * rate / 100",
            )),
            ..check(
                "import \"tax.sno\"\nmain = 50 + 50 * rate / 100",
                "import \"tax.sno\"\nmain = gross 50",
                &["rate", "tax.sno"],
            )
        },
    ),
    (
        BadExport,
        check(
            "export (dobule)\ndouble n = n * 2\nmain = double 4",
            "export (double)\ndouble n = n * 2\nmain = double 4",
            &["dobule", "double"],
        ),
    ),
    (
        TypeMismatch,
        check(
            "count = 3\nmain = upper count",
            "count = 3\nmain = upper (show count)",
            &["String", "Int"],
        ),
    ),
    (
        TypedHole,
        check(
            "greet : String -> String\ngreet name = \"Hello, \" ++ _",
            "greet : String -> String\ngreet name = \"Hello, \" ++ name",
            &["`name`"],
        ),
    ),
    (
        InfiniteType,
        check("twice xs = xs : xs", "twice xs = xs ++ xs", &["xs"]),
    ),
    (
        ArityMismatch,
        check(
            "scale 0 n = 0\nscale k = k",
            "scale 0 n = 0\nscale k n = k * n",
            &["scale"],
        ),
    ),
    (
        PatternMismatch,
        check(
            "main = case parse_int \"4\" of\n  Just n -> n\n  _ -> 0",
            "main = case parse_int \"4\" of\n  Ok n -> n\n  _ -> 0",
            &["Result"],
        ),
    ),
    (
        TypeError,
        check(
            "trait Sized a\n  size : a -> Int\n\nmain = size true",
            "trait Sized a\n  size : a -> Int\nimpl Sized Bool\n  size _ = 1\n\nmain = size true",
            &["Sized", "Bool"],
        ),
    ),
    (
        AmbiguousOrder,
        check(
            "main = maximum [{year = 2020, month = 12} {month = 1, year = 2024}]",
            "main = maximum [{year = 2020, month = 12} {year = 2024, month = 1}]",
            &["{year, month}"],
        ),
    ),
    (
        DroppedResult,
        check(
            "checked text =\n  parse_int text\n  Ok text",
            "checked text =\n  _ <- parse_int text\n  Ok text",
            &["_ <- parse_int text", "_ = parse_int text"],
        ),
    ),
    (
        InvalidRegex,
        check(
            r#"main = regex_test "f(x" "f(x)""#,
            r#"main = regex_test "f\\(x" "f(x)""#,
            &["Add `)`"],
        ),
    ),
    (
        LinearUnused,
        check(
            "finish : Fd -o ()\nfinish file = ()",
            "finish : Fd -o ()\nfinish file = fd_close file",
            &["file"],
        ),
    ),
    (
        LinearDuplicate,
        check(
            "finish : Fd -o ()\nfinish file = fd_close file; fd_close file",
            "finish : Fd -o ()\nfinish file = fd_close file",
            &["file"],
        ),
    ),
    (
        ImportCycle,
        Example {
            beside: Some(("area.sno", "import \"main.sno\"\narea = side * side")),
            ..check(
                "import \"area.sno\"\nside = 3\nmain = area",
                "side = 3\narea = side * side\nmain = area",
                &[".sno"],
            )
        },
    ),
    (
        ImportNotFound,
        Example {
            beside: Some(("shapes.sno", "square n = n * n")),
            ..check(
                "import \"shape.sno\"\nmain = square 3",
                "import \"shapes.sno\"\nmain = square 3",
                &["shape"],
            )
        },
    ),
    (
        MissingMain,
        Example::of(
            "run",
            "square n = n * n",
            "square n = n * n\nmain = square 3",
            &["square"],
        ),
    ),
    (
        NonExhaustive,
        check(
            "total (x:xs) = x + total xs",
            "total [] = 0\ntotal (x:xs) = x + total xs",
            &["[]"],
        ),
    ),
    (
        UnreachableEquation,
        check(
            "fact n = n * fact (n - 1)\nfact 0 = 1",
            "fact 0 = 1\nfact n = n * fact (n - 1)",
            &["fact"],
        ),
    ),
    (
        DroppedValue,
        check(
            "main =\n  xs = [2 1]\n  sort xs\n  xs",
            "main =\n  xs = [2 1]\n  xs = sort xs\n  xs",
            &["_ = sort xs"],
        ),
    ),
    (
        SwappedArguments,
        check(
            "main = \"a,b\" |> str_split \",\"",
            "main = \"a,b\" |> (\\text -> str_split text \",\")",
            &["str_split text \",\""],
        ),
    ),
];
