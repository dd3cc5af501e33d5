//! An error points at the mistake, causes no other, and suggests nothing that means something else.

use sno_syntax::token::Kind;
use sno_syntax::{Code, Report};
use sno_toolchain::Mode;

use crate::{Compiler, files, with_compiler};

fn errors(compiler: &Compiler, text: &str) -> Vec<Report> {
    compiler.check(text).error_reports()
}

#[track_caller]
fn only_error(compiler: &Compiler, text: &str) -> Report {
    let mut found = errors(compiler, text);
    assert_eq!(found.len(), 1, "{text}\n{found:#?}");
    found.remove(0)
}

/// The rest of the line from where an error starts.
fn blamed(text: &str, error: &Report) -> String {
    let span = error.span.unwrap();
    let line = text.lines().nth(span.line as usize - 1).unwrap();
    line.chars().skip(span.col as usize - 1).collect()
}

/// The programs of the language suite that check and are one file.
fn correct_programs(compiler: &Compiler) -> Vec<String> {
    let suites = files("language/cases", "md");
    let blocks = suites
        .iter()
        .flat_map(|(_, text)| text.split("```sno\n").skip(1));
    let programs = blocks.filter_map(|block| block.split_once("```"));
    programs
        .map(|(program, _)| program.to_owned())
        .filter(|program| program.len() < 2000 && compiler.check(program).is_valid())
        .collect()
}

/// The program with one token changed: `seed` picks among those that `change` takes.
fn mutant(
    text: &str,
    seed: usize,
    change: impl Fn(Kind, &str, &str) -> Option<String>,
) -> Option<String> {
    let tokens = sno_syntax::lex(text).tokens;
    let mutate = |token: &sno_syntax::token::Token| {
        let (before, rest) = text.split_at(token.start as usize);
        let (written, after) = rest.split_at((token.end - token.start) as usize);
        let line = before.rsplit('\n').next().unwrap_or_default();
        Some(format!(
            "{before}{}{after}",
            change(token.kind, written, line)?
        ))
    };
    let mut all: Vec<String> = tokens.iter().filter_map(mutate).collect();
    let picked = (seed * 7919).checked_rem(all.len())?;
    Some(all.swap_remove(picked))
}

#[test]
fn one_slip_in_a_correct_program_gives_only_its_own_error() {
    with_compiler(Mode::Program, |compiler| {
        let undefine = |kind, _: &str, line: &str| {
            let is_use = kind == Kind::Lower && line.contains(" = ");
            is_use.then(|| "zzqq".to_owned())
        };
        let requote = |kind, written: &str, _: &str| match (kind, written.as_bytes()) {
            (_, [_, b'"' | b'\'', _]) => None,
            (Kind::Char, [_, _, _]) => Some(written.replace('\'', "\"")),
            (Kind::Str, [_, _, _]) => Some(written.replace('"', "'")),
            _ => None,
        };
        let (mut undefined, mut requoted) = (0, 0);
        for program in &correct_programs(compiler) {
            let seed = program.len();
            let text = mutant(program, seed, undefine).unwrap_or_default();
            let found = errors(compiler, &text);
            let is_true = |error: &Report| blamed(&text, error).starts_with("zzqq");
            if found
                .iter()
                .any(|it| it.code == Code::UnboundVariable && is_true(it))
            {
                assert!(found.iter().all(is_true), "{text}\n{found:#?}");
                undefined += 1;
            }
            let Some(text) = mutant(program, seed, requote) else {
                continue;
            };
            if compiler.check(&text).is_valid() {
                continue;
            }
            let error = only_error(compiler, &text);
            if error.code != Code::UnexpectedToken {
                assert!(
                    blamed(&text, &error).starts_with(['"', '\'']),
                    "{text}\n{error:#?}"
                );
                assert!(
                    compiler.check(&compiler.repair(&text).text).is_valid(),
                    "{text}"
                );
                requoted += 1;
            }
        }
        println!("{undefined} undefined names, {requoted} literals");
        assert!(undefined > 200 && requoted > 50, "{undefined}, {requoted}");
    });
}

#[test]
fn an_error_causes_no_other() {
    with_compiler(Mode::Program, |compiler| {
        for (text, start) in [
            (
                "total xs = map rate xs\nlate xs = total (filter (\\x -> x.days > 3) xs)\n\
                 name x = x.owner ++ show x.days\nboth xs = (map name xs, late xs)",
                "rate",
            ),
            ("next n = (n + step) % n\nmain = next (big 5)", "step"),
            (
                "trait Cost a\n  cost : a -> Int\nimpl Price Int\n  cost n = n\nmain = cost 1",
                "Price",
            ),
            ("twice : a -> a ? Number a\ntwice x = x + x", "Number"),
            (
                "Maybe a = Just Item | Nothing\nmain = from_maybe 0 (Just 1)",
                "Item",
            ),
            (
                "root n = ? n > () -> isqrt n : 0\nmain = (root 4, root 9)",
                "n :",
            ),
            ("main = [() 2 3 4]", "2"),
            ("double n  n * 2\nmain = double 4", ""),
            ("main =\n  (low, high = (1, 2)\n  low + high", ""),
        ] {
            let error = only_error(compiler, text);
            assert!(
                blamed(text, &error).starts_with(start),
                "{text}\n{error:#?}"
            );
        }
        let independent = "f n = ? n > () -> isqrt n : 0\nmain = isqrt ()";
        assert_eq!(errors(compiler, independent).len(), 2);
    });
}

#[test]
fn the_wrong_quotes_are_blamed_however_far_away_the_types_meet() {
    with_compiler(Mode::Program, |compiler| {
        for (text, start, output) in [
            (
                "keep c st = {...st, seen = c : st.seen}\n\
                 step st c = ? c == \";\" -> {...st, count = st.count + 1} : skip st c\n\
                 skip st c = ? c == \"\\\"\" -> st : keep c st\n\
                 done st = from_chars st.seen ++ show st.count\n\
                 main = done (foldl step {seen = [], count = 0} (chars \"a;\\\"b\"))",
                "\";\"",
                "ba1\n",
            ),
            (
                "score \"a\" = 1\nscore \"'\" = 2\nscore _ = 0\nmain = map score (chars \"a'\")",
                "\"a\"",
                "[1 2]\n",
            ),
            (
                "signs = ['+' '\"']\nis_sign w = elem w signs\nmain = map is_sign (words \"+ ab\")",
                "'+'",
                "[true false]\n",
            ),
            ("main = ['a' \"b\" \"c\"]", "'a'", "[a b c]\n"),
        ] {
            let error = only_error(compiler, text);
            assert!(
                blamed(text, &error).starts_with(start),
                "{text}\n{error:#?}"
            );
            assert_eq!(
                compiler.output(&compiler.repair(text).text).unwrap(),
                output
            );
        }
    });
}

#[test]
fn another_languages_name_is_told_our_way_and_not_renamed() {
    with_compiler(Mode::Program, |compiler| {
        for (call, advice) in [
            ("now ()", "now_ms ()"),
            ("Date.now ()", "now_ms ()"),
            ("time.time ()", "now_ms ()"),
            ("randint 1 6", "random_int"),
            ("eprintf \"a\"", "standard error"),
            ("input \"a\"", "readline"),
            ("quit 1", "exit status"),
            ("usleep 5", "milliseconds"),
            ("getEnv \"A\"", "env_or"),
        ] {
            let error = only_error(compiler, &format!("main = {call}"));
            assert!(error.llm_hint.contains(advice), "{error:#?}");
            assert!(error.fixes.is_empty(), "{error:#?}");
        }
        assert_eq!(compiler.repair("main = eprintln 1").text, "main = eprint 1");
    });
}

#[test]
fn only_a_slip_of_the_fingers_gets_a_name_of_the_library() {
    with_compiler(Mode::Program, |compiler| {
        let others = "nor cost lst point found short event white court amount asinh qsort rfind \
                      str_rfind set_map array_sum filterM links";
        for word in others.split(' ') {
            let error = only_error(compiler, &format!("main = {word} 1"));
            assert_eq!((error.did_you_mean, error.fixes.len()), (None, 0), "{word}");
        }
        for (slip, meant) in [
            ("lenght", "length"),
            ("revrse", "reverse"),
            ("summ", "sum"),
            ("maximun", "maximum"),
            ("producy", "product"),
        ] {
            let repair = compiler.repair(&format!("main = {slip} [1]"));
            assert_eq!(repair.text, format!("main = {meant} [1]"));
        }
        let own = only_error(compiler, "f edge_x = edge_y");
        assert_eq!(
            (own.did_you_mean.as_deref(), own.fixes.len()),
            (Some("edge_x"), 0)
        );
    });
}

#[test]
fn a_long_string_that_meets_a_char_is_blamed_and_not_mended() {
    with_compiler(Mode::Program, |compiler| {
        for text in [
            "main = filter (\\c -> c != \"ab\") (chars \"abc\")",
            "is_it c = c == \"ab\" || c == \"\"\nmain = any is_it (chars \"abc\")",
            "is_it c = \"ab\" == c\nmain = show 1 == \"no\" || any is_it (chars \"xyz\")",
        ] {
            let error = only_error(compiler, text);
            assert!(blamed(text, &error).starts_with("\"ab\""), "{error:#?}");
            assert_eq!(compiler.repair(text).text, text);
        }
    });
}

#[test]
fn a_function_of_unit_is_called_where_its_result_is_meant() {
    with_compiler(Mode::Program, |compiler| {
        for (text, start, mended) in [
            (
                "main =\n  t = now_ms\n  now_ms () - t",
                "now_ms",
                "t = now_ms ()\n",
            ),
            (
                "t = monotonic_ms\nmain = 1 + t",
                "monotonic_ms",
                "t = monotonic_ms ()\n",
            ),
            (
                "main = map upper stdin_lines",
                "stdin_lines",
                "upper (stdin_lines ())",
            ),
            (
                "seven () = 7\nmain =\n  n = seven\n  isqrt n",
                "seven",
                "n = seven ()\n",
            ),
            (
                "main =\n  clock = now_ms\n  clock () - clock",
                "clock",
                "() - clock ()",
            ),
        ] {
            let error = only_error(compiler, text);
            assert!(blamed(text, &error).starts_with(start), "{error:#?}");
            let repaired = compiler.repair(text).text;
            assert!(repaired.contains(mended), "{repaired}");
        }
    });
}
