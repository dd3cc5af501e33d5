//! The errors of running and building, and the limits.

use sno_syntax::Code::{self, *};

use super::Example;

const fn run(
    failing: &'static str,
    mended: &'static str,
    names: &'static [&'static str],
) -> Example {
    Example::of("run", failing, mended, names)
}

const fn limited(
    failing: &'static str,
    mended: &'static str,
    names: &'static [&'static str],
) -> Example {
    Example::of("run --untrusted", failing, mended, names)
}

pub(super) const EXAMPLES: &[(Code, Example)] = &[
    (
        DivisionByZero,
        run(
            "mean xs = sum xs / length xs\nmain = mean []",
            "mean [] = Nothing\nmean xs = Just (sum xs / length xs)\nmain = mean []",
            &["sum xs / length xs"],
        ),
    ),
    (
        IntegerOverflow,
        run(
            "mix hash code = hash * 1000003 + code\nmain = foldl mix 7 [1..9]",
            "mix hash code = wrapping_add (wrapping_mul hash 1000003) code\nmain = foldl mix 7 [1..9]",
            &["hash * 1000003", "wrapping_mul"],
        ),
    ),
    (
        NoMatch,
        run(
            "total (x:xs) = x + total xs\nmain = total [1 2]",
            "total [] = 0\ntotal (x:xs) = x + total xs\nmain = total [1 2]",
            &["total"],
        ),
    ),
    (
        RuntimeError,
        run(
            "scores = [7 8 9]\nmain = index 3 scores",
            "scores = [7 8 9]\nmain = index 2 scores",
            &["index 3 scores"],
        ),
    ),
    (
        ContractViolation,
        run(
            "half : Int -> Int\n  requires even n\nhalf n = n / 2\n\nmain = half 7",
            "half : Int -> Int\n  requires even n\nhalf n = n / 2\n\nmain = half 8",
            &["even n"],
        ),
    ),
    (
        IoError,
        Example {
            beside: Some(("notes.txt", "milk")),
            ..run(
                "main = file_read \"note.txt\"",
                "main = file_read \"notes.txt\"",
                &["note.txt"],
            )
        },
    ),
    (
        Deadlock,
        run(
            "main =\n  inbox = chan\n  recv inbox + 1",
            "main =\n  inbox = chan\n  send inbox 1\n  recv inbox + 1",
            &["recv"],
        ),
    ),
    (
        Timeout,
        Example::of(
            "run --timeout 3",
            "down n = ? n == 0 -> 0 : down (n - 2)\nmain = down 7",
            "down n = ? n <= 0 -> 0 : down (n - 2)\nmain = down 7",
            &["down"],
        ),
    ),
    (
        MemoryLimit,
        limited(
            "main = last (reverse [1..100_000_000])",
            "main = last (reverse [1..100])",
            &["main"],
        ),
    ),
    (
        StackOverflow,
        limited(
            "depth n = depth (n - 1) / 2 + n\nmain = depth 5",
            "depth 0 = 0\ndepth n = depth (n - 1) / 2 + n\nmain = depth 5",
            &["depth"],
        ),
    ),
    (
        OutputLimit,
        limited(
            "main = [1..1_000_000]",
            "main = length [1..1_000_000]",
            &["main"],
        ),
    ),
    (
        TooComplex,
        Example::of(
            "check",
            "four x = ((x, x), (x, x))\nmany x = four (four (four (four x)))\nhuge x = many (many (many (many x)))",
            "four x = [x x x x]\nmany x = four (four (four (four x)))\nhuge x = many (many (many (many x)))",
            &["huge"],
        ),
    ),
    (
        WorkerKilled,
        Example::of(
            "run --timeout 100",
            "main = fd_readline (fd_popen \"kill -9 \\$PPID\")",
            "main = fd_readline (fd_popen \"echo \\$PPID\")",
            &["main"],
        ),
    ),
    (
        PermissionDenied,
        limited(
            "main = file_write \"out.txt\" \"42\"",
            "main = print \"42\"",
            &["out.txt"],
        ),
    ),
    (
        UnsupportedTarget,
        Example::of(
            "build --emit obj",
            "rule_state celsius = ? celsius > 30 -> \"hot\" : \"fine\"",
            "rule_state celsius = celsius > 30",
            &["rule_state"],
        ),
    ),
    (
        CompileError,
        Example {
            beside: Some(("readings.csv", "celsius\n31")),
            ..Example::of(
                "simulate --input readings.csv",
                "--- safe: stopped\nrule_fan celsius = celsius > 30",
                "--- safe: false\nrule_fan celsius = celsius > 30",
                &["safe: false"],
            )
        },
    ),
];
