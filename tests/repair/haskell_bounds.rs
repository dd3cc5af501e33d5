//! Haskell that would make a naive translator explode.

use sno_syntax::Code;
use sno_toolchain::Mode;

use crate::with_compiler;

fn lines(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|n| line(n, n - 1) + "\n").collect()
}

#[test]
fn explosive_programs_end_in_ordinary_errors() {
    let main = "main :: IO ()\nmain = print";
    let pairs = lines(40, |n, last| format!("f{n} x = f{last} (f{last} x)"));
    let aliases = lines(60, |n, last| format!("type T{n} = (T{last}, T{last})"));
    let branches = lines(60, |n, last| {
        format!("    v{n} = if x > {n} then v{last} else if x < 0 then v{last} + 1 else 0")
    });
    let programs = [
        format!("f0 x = (x, x)\n{pairs}{main} (f40 1)"),
        format!("type T0 = Int\n{aliases}f :: T60 -> Int\nf _ = 1\n{main} 1"),
        format!("type T = [T]\nf :: T\nf = []\n{main} 1"),
        format!("f :: Show a => a -> String\nf x = show x ++ f (x, x)\n{main} (f 1)"),
        format!("data T a = T (T [a]) | E deriving Show\n{main} (E :: T Int)"),
        format!("f x = v60\n  where\n    v0 = head [x]\n{branches}{main} (f 1)"),
        format!("{main} {}1{}", "(".repeat(5_000), ")".repeat(5_000)),
        format!("{main} ({}1)", "1 + ".repeat(5_000)),
        format!("main = do\n{}", "  print 1\n".repeat(300)),
    ];
    with_compiler(Mode::Program, move |compiler| {
        for text in programs {
            let errors = compiler.check(&text).error_reports();
            let is_ordinary = errors.iter().all(|error| error.code != Code::CompileError);
            assert!(!errors.is_empty() && is_ordinary, "{}", &text[..40]);
        }
    });
}
