//! Source files as people save them give the clean file's result, lines and columns.

use serde_json::json;
use sno_tests::Fixture;
use sno_tests::commands::WAYS_TO_SAVE;

use crate::{sno, sno_json};

const LIBRARY: &str = "--- example: greet \"é\" == \"héllo é\"\ngreet name =\n  start = \"héllo \"\n  start ++ name\n";
const PROGRAM: &str = "import \"the library.sno\"\nmain =\n  print (greet \"😀\")\n  1 + 1\n";
const BROKEN: &str = "-- é\nmain =\n print \"😀\"\n \"é😀\" ++ nme\n";

#[test]
fn on_the_command_line_and_through_the_tools() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let place = json!({"line": 4, "col": 10, "end_line": 4, "end_col": 13});
    let output = "héllo 😀\n2\n";
    for (number, save) in WAYS_TO_SAVE.into_iter().enumerate() {
        let folder = format!("Mes données {number}");
        let [program, broken, marked] =
            ["ça marche", "cassé", "marked"].map(|name| format!("{folder}/{name}.sno"));
        fixture.write(format!("{folder}/the library.sno"), save(LIBRARY));
        fixture.write(&program, save(PROGRAM));
        fixture.write(&broken, save(BROKEN));
        fixture.write(&marked, save("--@ expect-stdout: é\nmain = \"é\"\n"));

        assert_eq!(sno(&fixture, &["run", &program]).ok(), output, "{number}");
        assert_eq!(
            sno_json(&fixture, &["check", &broken]).errors(1)[0]["span"],
            place,
            "{number}"
        );
        let tested = sno(&fixture, &["test", &folder]).ok();
        assert!(
            tested.starts_with("2 passed, 0 failed"),
            "{number}: {tested}"
        );

        let ran = client.call("sno_run", json!({"source_path": program})).ok();
        assert_eq!(ran.structured["stdout"], output, "{number}");
        let checked = client
            .call("sno_check", json!({"source_path": broken}))
            .ok();
        assert_eq!(
            checked.structured["diagnostics"][0]["span"], place,
            "{number}"
        );
    }
}

#[test]
fn another_encoding_is_named_as_the_cause() {
    let fixture = Fixture::new();
    fixture.write("a.sno", b"main = \"caf\xE9\"");
    let errors = sno_json(&fixture, &["run", "a.sno"]).errors(1);
    assert_eq!(errors[0]["message"], "Invalid UTF-8: byte 0xE9");
    assert_eq!(errors[0]["span"]["col"], 12);
}

#[test]
fn a_script_may_start_with_its_interpreter() {
    let fixture = Fixture::new();
    fixture.write("script", "#!/usr/bin/env -S sno run\nmain = args\n");
    assert_eq!(sno(&fixture, &["run", "script", "a", "b"]).ok(), "[a b]\n");
}
