//! What the tools make of `write`, `eprint`, `exit` and the clocks.

use serde_json::json;
use sno_tests::Fixture;

use crate::{HEAVY, assert_holds, failure, run};

#[test]
fn each_stream_is_written_once_on_either_tier() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    for (last, value) in [("1", "1"), ("busy ()", "3000000")] {
        let code = format!("{HEAVY}main = eprint \"note\"; write (stdin_lines ()); {last}");
        let call = json!({"code": code, "stdin": "\u{FEFF}a\r\n\r\nb", "timeout_sec": 100});
        let ran = client.call("run", call).ok();
        assert_eq!(ran.text, format!("[a  b]\n{value}\nstderr:\nnote"));
        assert_eq!(ran.structured["stdout"], "[a  b]");
        assert_eq!(ran.structured["stderr"], "note\n");
    }
    let error = failure(&mut client, "main = eprint 1; 1 / 0", "division_by_zero");
    assert_eq!(error["stderr"], "1\n");
    let endless = "shout n = eprint (str_repeat 999 \"x\"); shout n\nmain = shout 0";
    failure(&mut client, endless, "output_limit");
}

#[test]
fn a_status_other_than_zero_fails_the_call() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let ran = run(&mut client, "main = print 1; exit 0; 2").ok();
    assert_eq!(
        (&*ran.text, &ran.structured["exit_code"]),
        ("1\n", &json!(0))
    );

    let code = format!("{HEAVY}main = print (busy ()); eprint \"why\"; exit 3; 2");
    let error = failure(&mut client, &code, "main_failed");
    let told = json!([error["stdout"], error["stderr"], error["exit_code"]]);
    assert_eq!(told, json!(["3000000\n", "why\n", 3]));

    fixture.write("a.sno", code + "\ntest \"leaves\" = exit 0");
    let call = json!({"source_path": "a.sno", "timeout_sec": 100});
    let ran = client.call("sno_run", call).structured;
    let told = json!([ran["status"], ran["stdout"], ran["exit_code"]]);
    assert_eq!(told, json!(["runtime_error", "3000000\n", 3]));
    assert_holds(&ran["stderr"], "why\n");
    let tested = client.call("sno_test", json!({})).text;
    assert!(tested.contains("The test called `exit`"), "{tested}");
}

#[test]
fn the_same_program_reads_the_clock_and_the_folder_anew() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let mut now = || run(&mut client, "main = sleep 2; now_ms ()").ok().text;
    assert!(now() < now());
    let listing = "main = (list_dir \".\", file_exists \"a\")";
    assert_eq!(
        run(&mut client, listing).ok().text,
        "{fst = [], snd = false}"
    );
    fixture.write("a", "");
    assert_eq!(
        run(&mut client, listing).ok().text,
        "{fst = [a], snd = true}"
    );
}

#[test]
fn feedback_loop_shows_stderr_and_does_not_compare_it() {
    let fixture = Fixture::new();
    let call = json!({"code": "main = eprint \"warn\"; 1", "expected": "1"});
    let ran = fixture.mcp().call("feedback_loop", call).ok();
    assert!(
        ran.text.ends_with("Output:\n1\nstderr:\nwarn"),
        "{}",
        ran.text
    );
    assert!(ran.structured.get("exit_code").is_none());
}
