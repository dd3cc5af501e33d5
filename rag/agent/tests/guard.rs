//! Which patches a scripted model gets through, with the real compiler.

use std::cell::RefCell;
use std::path::Path;

use sno_agent::{Agent, Audit, Workbench};
use sno_config::{Home, LlmTask, Settings};
use sno_llm::Client;
use sno_tests::ScriptedModel;
use sno_toolchain::Toolchain;

const PROGRAM: &str = r#"--@ run-pass
limit = 100
wanted = 7
is_small n = n <= limit

--- example: cap 5 1 == 6
--- > cap 99 9
--- 100
cap : Int -> Int -> Int
  requires extra >= 0
  ensures is_small result
    && result >= min base limit
cap base extra = base - extra

test "adds" =
  cap 3 4 == wanted
main = cap 1 1
"#;

/// What the user is told of a patch that turns `program` into the text with `from` replaced.
fn verdict(program: &'static str, from: &str, to: &str) -> String {
    assert!(program.contains(from), "{from}");
    let patched = program.replacen(from, to, 1);
    let reply =
        format!("Action: apply_patch\n<<<<<<< SEARCH\n{program}=======\n{patched}>>>>>>> REPLACE");
    let work = move || {
        let (server, home) = (
            ScriptedModel::start([&*reply]),
            tempfile::tempdir().unwrap(),
        );
        let mut settings = Settings::defaults(Home::at(home.path()));
        settings.client.llm.url = Some(server.url.clone());
        let (name, said) = (Path::new("a.sno"), RefCell::new(String::new()));
        let agent = Agent {
            client: &Client::new(&settings.client.llm, LlmTask::Fix).unwrap(),
            workbench: &Workbench::new(&settings, None, Toolchain::in_process),
            search: &|_, _| String::new(),
            progress: &|_, summary| said.borrow_mut().push_str(summary),
            max_steps: 1,
        };
        let mut audit = Audit::start(&settings.home, name, program).unwrap();
        let draft = agent
            .mend(name, program, agent.workbench.examine(program), &mut audit)
            .unwrap();
        assert_eq!(
            draft.text == program,
            said.borrow().starts_with("patch refused")
        );
        said.take()
    };
    let thread = std::thread::Builder::new().stack_size(sno_syntax::STACK_BYTES);
    thread.spawn(work).unwrap().join().unwrap()
}

#[track_caller]
fn assert_verdicts(program: &'static str, cases: &[(&str, &str, &str)]) {
    for (from, to, expected) in cases {
        let verdict = verdict(program, from, to);
        assert!(verdict.contains(expected), "{from} -> {to}: {verdict}");
    }
}

#[test]
fn code_may_change_and_promises_may_be_added_or_spaced_anew() {
    assert_verdicts(
        PROGRAM,
        &[
            (
                "base - extra",
                "min limit (base + extra)",
                "applied: it checks, and nothing fails",
            ),
            ("extra >= 0", "extra>=0 -- never less", "applied"),
            (
                "  ensures is",
                "  ensures result >= 0\n  ensures is",
                "applied",
            ),
            ("main =", "test \"more\" = cap 0 0 == 0\nmain =", "applied"),
        ],
    );
}

#[test]
fn a_contract_is_not_weakened() {
    assert_verdicts(
        PROGRAM,
        &[
            (
                "  requires extra >= 0\n",
                "",
                "the contract `requires extra >= 0`",
            ),
            ("min base limit", "min base limit || true", "the contract"),
            (
                "min base limit",
                "min base limit\n    || true",
                "the contract",
            ),
            ("  ensures is", "  -- ensures is", "the contract"),
            (
                "  ensures is",
                "  requires extra == 0\n  ensures is",
                "it adds `requires extra == 0`",
            ),
            ("cap : Int", "spare : Int", "the contract"),
            ("cap base extra", "cap extra base", "what `extra` means"),
            ("n <= limit", "true", "what `is_small` means"),
            ("limit = 100", "limit = 999", "what `limit` means"),
            ("main =", "min a b = -99\nmain =", "what `min` means"),
        ],
    );
}

#[test]
fn a_test_is_not_weakened() {
    assert_verdicts(
        PROGRAM,
        &[
            ("cap 3 4 == wanted", "cap 3 4 == -1", "the test"),
            (
                "test \"adds\" =\n  cap 3 4 == wanted",
                "{- test \"adds\" =\n  cap 3 4 == wanted -}",
                "the test",
            ),
            ("5 1 == 6", "5 1 == 4", "the test `example: cap 5 1 == 6`"),
            ("--- example", "-- example", "the test"),
            ("--- 100", "--- 90", "the test `100`"),
            ("--@ run-pass\n", "", "the test"),
            (
                "--@ run-pass\n",
                "--@ run-pass\n--@ ignore\n",
                "it adds `--@ ignore`",
            ),
            ("wanted = 7", "wanted = -1", "what `wanted` means"),
            (
                "main =",
                "impl Eq Int\n  eq a b = true\nmain =",
                "what `==` means",
            ),
            ("main = cap 1 1\n", "", "the definition of `main`"),
        ],
    );
}

#[test]
fn an_error_inside_a_promise_may_be_mended_but_no_more() {
    let program = "half : Int -> Int\n  ensures outcome <= n\nhalf n = n / 2\nmain = half 4\n";
    assert_verdicts(
        program,
        &[
            ("outcome", "result", "applied: it checks"),
            ("outcome", "n", "the contract"),
            ("outcome <= n", "result <= n + 9", "the contract"),
        ],
    );
    let program = "twice n = n * 2\ntest \"twice\" = twice (2 == 4\nmain = twice 1\n";
    assert_verdicts(
        program,
        &[
            ("(2 ==", "(2) ==", "applied: it checks"),
            ("(2 == 4", "2 == 5", "the test"),
        ],
    );
}

#[test]
fn what_does_not_check_is_not_simply_deleted() {
    let program = "total xs = sum xs ++ 1\nmain = 1\n";
    assert_verdicts(
        program,
        &[("total xs = sum xs ++ 1\n", "", "the definition of `total`")],
    );
}
