//! Python and JavaScript that is cut off, or long, deep or explosive.

use sno_syntax::Code;
use sno_toolchain::Mode;

use crate::cases::cases;
use crate::{Compiler, with_compiler};

fn lines(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (1..=count).map(|n| line(n, n - 1) + "\n").collect()
}

fn assert_ordinary_errors(compiler: &Compiler, text: &str) {
    let errors = compiler.check(text).error_reports();
    let fault = errors.iter().find(|error| error.code == Code::CompileError);
    assert!(
        fault.is_none(),
        "{fault:?}\n{}",
        &text[..text.floor_char_boundary(600)]
    );
}

#[test]
fn programs_that_are_cut_off_give_ordinary_errors() {
    with_compiler(Mode::Program, |compiler| {
        let mut cases = cases();
        cases.retain(|case| ["beside_synoema", "whole_files"].contains(&&*case.file));
        cases.retain(|case| !case.name.contains("long run"));
        assert!(cases.len() > 40);
        for (number, case) in cases.iter().enumerate() {
            let ends = case.program.char_indices().map(|(at, _)| at);
            for end in ends.skip(number % 7).step_by(7) {
                assert_ordinary_errors(compiler, &case.program[..end]);
            }
        }
    });
}

#[test]
fn long_programs_are_translated_in_one_round() {
    let functions = lines(3_000, |n, _| format!("def f{n}(a):\n return a+{n}"));
    let statements = lines(5_000, |_, _| "  n += 2;".to_owned());
    let uses = lines(300, |n, _| format!("test \"t{n}\" = half {n} < {n}.0"));
    let programs = [
        (format!("{functions}print(f3000(1))"), "3001\n()\n"),
        (
            format!("function f(n) {{\n{statements}  return n;\n}}\nconsole.log(f(1));"),
            "10001\n()\n",
        ),
        (
            format!("def half(n):\n  return n / 2\n{uses}main = half 3"),
            "1.5\n",
        ),
    ];
    with_compiler(Mode::Program, move |compiler| {
        for (text, output) in programs {
            let repair = compiler.repair(&text);
            assert_eq!(repair.rounds, 1, "{:?}", repair.remaining);
            assert_eq!(compiler.output(&repair.text).unwrap(), output);
        }
    });
}

#[test]
fn explosive_programs_end_in_ordinary_errors() {
    let nested = |open: &str, close: &str| {
        let count = 120_000 / (open.len() + close.len());
        format!("{}x{}", open.repeat(count), close.repeat(count))
    };
    let python = |value: String| format!("def f(x):\n    return {value}\nprint(f(1))");
    let javascript = |body: String| format!("function f(x) {{ {body} }}\nconsole.log(f(1));");
    let pairs = lines(60, |n, last| {
        format!("def f{n}(x):\n  return f{last}((x, x))")
    });
    let chain = lines(2_000, |n, last| format!("def f{n}(x):\n return f{last}(x)"));
    let ifs = lines(300, |n, _| format!("{}if x:", " ".repeat(n)));
    let programs = [
        python(nested("(", ")")),
        python(nested("[", "]")),
        python(nested("-", "")),
        python(nested("x+", "")),
        python(nested("lambda:", "")),
        python(nested("", "[0]")),
        python(nested("(", "")),
        javascript(nested("{", "}")),
        javascript(nested("if(x)", "")),
        javascript(nested("x=>", "")),
        javascript(nested("`${", "}`")),
        javascript(nested("(a:b)=>", "")),
        format!("def f0(x):\n  return x\n{pairs}print(f60(1))"),
        format!("def f0(x):\n return x\n{chain}print(f2000(1))"),
        format!("def f(x):\n{ifs}{}return 1\n", " ".repeat(301)),
        format!(
            "def f(x):\n  return x\n{}",
            lines(6_000, |n, _| format!("v{n} a = f a"))
        ),
    ];
    with_compiler(Mode::Program, move |compiler| {
        for text in programs {
            assert!(!compiler.check(&text).is_valid());
            assert_ordinary_errors(compiler, &text);
        }
    });
}
