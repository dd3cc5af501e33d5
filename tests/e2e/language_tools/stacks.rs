//! The calls that a failed run reports.

use serde_json::{Value, json};
use sno_tests::Fixture;

use crate::{assert_holds, failure, text};

/// Each frame as `function arguments line:col`, and then its count.
fn frames(error: &Value) -> Vec<String> {
    let line = |frame: &Value| {
        let args = frame["args"].as_array().into_iter().flatten();
        let args: String = args.map(|arg| format!(" {}", text(arg))).collect();
        let count = frame["count"].as_u64();
        let count = count.map_or(String::new(), |count| format!(" x{count}"));
        let (function, line, col) = (text(&frame["function"]), &frame["line"], &frame["col"]);
        format!("{function}{args} {line}:{col}{count}")
    };
    let stack = error["stack"].as_array().into_iter().flatten();
    stack.map(line).collect()
}

fn functions(error: &Value) -> Vec<&str> {
    let stack = error["stack"].as_array().into_iter().flatten();
    let mut names: Vec<&str> = stack.map(|frame| text(&frame["function"])).collect();
    names.dedup();
    names
}

const RELAY: &str = "\
share total n = total / n
shares ns = map (\\n -> share 12 n) ns
ping n = ? n == 0 -> shares [3 0] : pong (n - 1)
pong n = ping (n - 1)
";

#[test]
fn a_repeatable_run_names_tail_calls_and_arguments() {
    let fixture = Fixture::new();
    let code = format!("{RELAY}main =\n  print \"once\"\n  go k = length (ping k)\n  go 100");
    let error = failure(&mut fixture.mcp(), &code, "division_by_zero");
    let expected = [
        "share 12 0 1:17",
        "<lambda> 0 2:24",
        "shares [3 0] 2:13",
        "ping 0 3:22",
        "pong 1 4:10 x50",
        "ping 2 3:37 x50",
        "go 100 7:18",
        "main 8:3",
    ];
    assert_eq!(frames(&error), expected);
    assert_eq!(error["stack"][0]["file"], "<input>");
    assert_eq!(error["stdout"], "once\n");
}

#[test]
fn a_run_with_real_io_is_not_repeated_and_still_names_its_calls() {
    let fixture = Fixture::new();
    fixture.configure("[sandbox]\nallow = [\"write\"]");
    fixture.write("log.txt", "");
    fixture.write("lib/parse.sno", "field n = index n [1 2] + 1\n");
    let code = "import \"lib/parse.sno\"\n\
        climb n = ? n == 0 -> field 7 : climb (n - 1) / 2 + n\n\
        main =\n  file_write \"log.txt\" (file_read \"log.txt\" ++ \"x\")\n  climb 500 + 1";
    let mut client = fixture.mcp();
    let error = failure(&mut client, code, "runtime_error");
    let expected = ["field 1:11", "climb 2:23", "climb 2:33 x500", "main 5:3"];
    assert_eq!(frames(&error), expected);
    assert_eq!(error["stack"][0]["file"], "lib/parse.sno");
    let log = client.call("eval", json!({"code": "file_read \"log.txt\""}));
    assert_eq!(log.ok().text, "x : String");
}

#[test]
fn a_timeout_points_at_where_the_time_goes() {
    let fixture = Fixture::new();
    fixture.write("start.txt", "7");
    let mut client = fixture.mcp();
    let spin = "quick n = ? n == 0 -> 0 : quick (n - 1)\n\
        spin n = ? n == 0 -> 0 : spin (n - 2)\n\
        nap n = sleep (n * 100000); n\n\
        idle n = idle (n % 7 + 1)\n";
    for (main, culprit, line, has_args) in [
        ("quick 9 + spin 7", "spin", 2, true),
        (
            "quick 9 + spin (length (file_read \"start.txt\"))",
            "spin",
            2,
            false,
        ),
        ("quick 9 + idle 7", "idle", 4, true),
        ("quick 9 + nap 7", "nap", 3, false),
    ] {
        let code = format!("{spin}main = {main}");
        let error = client.call("run", json!({"code": code, "timeout_sec": 3}));
        let error = error.error();
        assert_eq!(error["code"], "timeout");
        assert_eq!(functions(&error), [culprit, "main"], "{error}");
        assert_eq!(error["span"]["line"], line);
        assert_eq!(error["stack"][0]["args"].is_array(), has_args, "{error}");
        assert_holds(&error["llm_hint"], &format!("Look in `{culprit}` for"));
    }
}

#[test]
fn a_lack_of_stack_or_memory_names_its_cause() {
    let fixture = Fixture::new();
    fixture.configure("[limits]\nmemory_mib = 32\nstack_mib = 16");
    let mut client = fixture.mcp();
    let code = "tick n = tock (n + 1) / 2\ntock n = tick (n + 1) / 3\nmain = tick 0 + 1";
    let error = failure(&mut client, code, "stack_overflow");
    let mut names = functions(&error);
    assert_eq!(names.pop(), Some("main"));
    names.sort_unstable();
    assert_eq!(names, ["tick", "tock"]);
    assert!(
        error["stack"][1]["count"].as_u64() > Some(100_000),
        "{error}"
    );

    let code = "hoard n = reverse [1..n]\nmain = length (hoard 5) + length (hoard 90000000)";
    let error = failure(&mut client, code, "memory_limit");
    assert_eq!(functions(&error), ["hoard", "main"]);
    assert_eq!(error["stack"][1]["col"], 35);
}

#[test]
fn a_stack_is_short_whatever_its_depth_and_its_values() {
    let fixture = Fixture::new();
    let chain = (0..40).map(|n| format!("f{n} xs t = f{} xs t + 1\n", n + 1));
    let code = chain.collect::<String>()
        + "Token = Token Int\nimpl Show Token\n  show _ = error \"shown\"\n\
           f40 xs t = error \"deep\"\nmain = f0 [1..20000] (Token 3)";
    let error = failure(&mut fixture.mcp(), &code, "runtime_error");
    let stack = error["stack"].as_array().unwrap();
    assert_eq!((stack.len(), &stack[11]["omitted"]), (16, &json!(26)));
    assert_eq!(stack[15]["function"], "main");
    let args = json!(["[1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 ...", "Token 3"]);
    assert_eq!(stack[0]["args"], args);
}

#[test]
fn a_task_has_the_calls_that_started_it_and_a_caught_failure_leaves_none() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let code = "check n = sleep 1; 6 / n\nstart n = spawn (print (check n))\n\
        main = scope { start 1; start 0; start 2 }";
    let error = failure(&mut client, code, "division_by_zero");
    assert_eq!(functions(&error), ["check", "start", "main"]);
    assert_eq!(error["stack"][0]["args"], json!(["0"]));

    let code = "check n = 6 / n\nmain = pmap check [1 0 2]";
    let error = failure(&mut client, code, "division_by_zero");
    assert_eq!(frames(&error), ["check 0 1:11", "main 2:8"]);

    let code = "early n = 1 / n\nlate n = 2 / n\n\
        main = late (unwrap_or 0 (try (\\_ -> early 0)))";
    let error = failure(&mut client, code, "division_by_zero");
    assert_eq!(frames(&error), ["late 0 2:10", "main 3:8"]);
}

#[test]
fn eval_and_tests_have_a_stack_too() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let error = client.call("eval", json!({"code": format!("{RELAY}shares [0]")}));
    assert_eq!(frames(&error.error())[0], "share 12 0 1:17");

    let test = "test \"any\" = prop n -> share n (n - n) == 1";
    fixture.write("tests/a.sno", format!("{RELAY}{test}"));
    let report = client.call("sno_test", json!({}));
    let report: Value = serde_json::from_str(&report.text).unwrap();
    let failed = &report["failures"][0];
    assert_eq!(frames(failed), ["share 0 0 1:17", "any 5:24"]);
    assert_eq!(failed["stack"][0]["file"], "tests/a.sno");
}
