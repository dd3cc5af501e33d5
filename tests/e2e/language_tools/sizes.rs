//! What a failure costs its reader: the whole reply, with both of its forms.

use serde_json::{Value, json};
use sno_tests::{Client, Fixture, ToolResult};

use crate::{assert_holds, run, text};

const CHATTY: &str = "chat _ = for_each (\\n -> print \"line ${n}\") [1..5000]\n";

/// A generator, which has no translation, in a program too long to be quoted back.
const UNTRANSLATABLE: &str = "\
def batches(readings, size):
    while True:
        size = yield readings[:size]
        readings = readings[size:]
print(next(batches([12, 7, 31, 4, 18, 25, 9], 3)))
print(next(batches([40, 41, 39, 44], 2)))
print(next(batches([], 5)))
print(next(batches([3, 14, 15, 92, 65, 35, 89, 79], 4)))
print(next(batches([27, 18, 28, 18], 1)))
";

#[track_caller]
fn call_within(client: &mut Client, max_bytes: usize, tool: &str, given: Value) -> ToolResult {
    let reply = client.request("tools/call", json!({"name": tool, "arguments": given}));
    let bytes = reply.to_string().len();
    assert!(bytes <= max_bytes, "{tool} gave {bytes} bytes: {reply}");
    ToolResult::new(&reply["result"])
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|number| line(number) + "\n").collect()
}

#[test]
fn a_failed_run_gives_the_ends_of_its_output_and_the_size_of_the_rest() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let endless = "shout n = print \"line ${n}\"; shout (n + 1)\nmain = shout 1";
    let failing = format!("{CHATTY}main = chat (); 1 / length args");
    for (code, max_bytes, end) in [
        (endless, 3_300, "line 963"),
        (&failing, 6_200, "line 4999\nline 5000\n"),
    ] {
        fixture.write("a.sno", code);
        for tool in ["run", "feedback_loop", "sno_run"] {
            let given = json!({"code": code, "source_path": "a.sno"});
            let stdout = &call_within(&mut client, max_bytes, tool, given).structured["stdout"];
            assert!(text(stdout).starts_with("line 1\nline 2\n"));
            assert_holds(stdout, "bytes left out]");
            assert_holds(stdout, end);
        }
    }
}

#[test]
fn the_whole_output_is_compared_although_the_reply_cuts_it() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let code = format!("{CHATTY}main = chat ()");
    let expected = numbered(5000, |number| format!("line {number}"));
    let given = json!({"code": code, "expected": expected});
    client.call("feedback_loop", given).ok();

    let given = json!({"code": code, "expected": expected.replace("line 4000", "other")});
    let error = call_within(&mut client, 6_200, "feedback_loop", given).error();
    assert_holds(&error["message"], "line 4000: expected `other`");
}

#[test]
fn an_unchanged_program_comes_back_once_to_every_client() {
    let fixture = Fixture::new();
    let given = json!({"code": UNTRANSLATABLE});
    let result = call_within(&mut fixture.mcp(), 2_500, "feedback_loop", given.clone());
    let mut from_text = result.error();
    assert_eq!(from_text.get("final_code"), None);
    from_text["final_code"] = json!(UNTRANSLATABLE);
    assert_eq!(from_text, result.structured);

    let mut text_only = Client::spawn(&mut fixture.command("synoema-mcp"));
    text_only.initialize("2025-03-26");
    let error = text_only.call("feedback_loop", given).error();
    assert_eq!(error, result.structured);
}

#[test]
fn many_edits_are_counted_and_the_text_has_all_of_the_mended_program() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let lists = numbered(12, |n| {
        format!("xs{n} = [{n}, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]")
    });
    let given = json!({"code": format!("{lists}main = lenght xs12"), "expected": "0"});
    let error = call_within(&mut client, 3_800, "feedback_loop", given).error();
    let edits = error["edits"].as_array().unwrap();
    assert_eq!((edits.len(), &error["edits_cut"]), (2, &json!(11)));
    assert!(edits.iter().any(|edit| edit["after"] == "length"));
    assert_eq!(run(&mut client, text(&error["final_code"])).ok().text, "15");
}

#[test]
fn of_twenty_errors_three_are_explained_and_the_others_named() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let code = numbered(20, |n| format!("f{n} = missing{} 1", n.min(18))) + "main = 1";
    for tool in ["feedback_loop", "eval"] {
        let error = call_within(&mut client, 4_200, tool, json!({"code": code})).error();
        assert_eq!(error["more"].as_array().unwrap().len(), 2);
        let others = error["more_brief"].as_array().unwrap();
        assert_eq!(others[0], "4:6: Undefined variable: missing4");
        assert_eq!(
            others[14],
            "18:7, 19:7, 20:7: Undefined variable: missing18"
        );
    }
}

#[test]
fn a_check_gives_every_error_but_a_hint_once() {
    let fixture = Fixture::new();
    let given = json!({"code": numbered(20, |n| format!("f{n} = 1 + \"a\""))});
    let error = call_within(&mut fixture.mcp(), 12_500, "typecheck", given).error();
    assert_holds(&error["llm_hint"], "`+` needs Int");
    assert_eq!(error["more"][18]["llm_hint"], "See the hint at 1:10.");
}

#[test]
fn fixes_are_never_cut() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let numbers: Vec<String> = (0..1000).map(|number| number.to_string()).collect();
    let code = numbered(6, |n| format!("xs{n} = [{}]", numbers.join(", ")));
    for tool in ["typecheck", "run", "feedback_loop"] {
        let error = client
            .call(tool, json!({"code": code, "max_iter": 0}))
            .error();
        let replacement = &error["more"][4]["fixes"][0]["replacement"];
        assert_eq!(text(replacement), format!("[{}]", numbers.join(" ")));
    }
}

#[test]
fn failed_tests_and_warnings_are_counted_past_the_first_few() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let tests = numbered(40, |n| format!("test \"t{n}\" = chat (); {n} == 0"));
    let code = format!("{CHATTY}{tests}");
    fixture.write("a.sno", &code);
    let report = call_within(&mut client, 20_000, "sno_test", json!({})).structured;
    assert_eq!(report["failed"], 40);
    assert_holds(&report["failures"][0]["stdout"], "line 5000\n");
    let error = call_within(&mut client, 4_500, "feedback_loop", json!({"code": code})).error();
    assert_holds(&error["tests"]["message"], "39 more tests failed");

    let partial = numbered(10, |n| format!("f{n} (Just x) = x"));
    let given = json!({"code": partial + "main = 1 / length args"});
    let error = call_within(&mut client, 3_500, "run", given).error();
    assert_eq!(error["warnings_cut"], 7);
}

#[test]
fn feedback_loop_quotes_long_sides_once_and_names_the_tests_that_it_cuts() {
    let fixture = Fixture::new();
    let code = "test \"long\" = print (str_repeat 600 \"x\"); [1..900] == [1..899] ++ [0]\n\
                test \"short\" = 1 > 2";
    let result = fixture.mcp().call("feedback_loop", json!({"code": code}));
    assert_eq!(
        result.text.matches("898 899 900").count(),
        1,
        "{}",
        result.text
    );
    assert!(!result.text.contains("test_filter"));
    let error = result.error();
    assert_holds(&error["message"], "at index 899");
    assert_holds(&error["tests"]["message"], "1 more test failed: `short`.");
}
