//! Each row of the table of failures in `docs/tools.md`, tried on the daemon.

use serde_json::{Value, json};
use sno_tests::Fixture;

const PAGE: &str = include_str!("../../../docs/tools.md");

/// Arguments that bring a row's case about, in any tool: each ignores those it does not know.
fn arguments(fixture: &Fixture, case: &str) -> Value {
    let code = match case {
        "The program does not check" => "test \"t\" = nowhere\nmain = nowhere",
        "The run fails" => "main = 1 / length args",
        "The run takes too long" => "spin n = spin n\nmain = spin 0 + 1",
        "A test fails" => "test \"t\" = 1 == 2\nmain = 1",
        "A rule can fail" => "rule_share : Int -> Int\nrule_share x = 100 / x",
        "No test is found" => "main = 1",
        "The output is not `expected`" => return json!({"code": "main = 1", "expected": "2"}),
        "The file is missing" => return json!({"source_path": "no.sno", "test_pattern": "no.sno"}),
        "The asset is not valid" => return json!({"asset": {}}),
        _ => panic!("the page has a case that is not tried: {case}"),
    };
    fixture.write("a.sno", code);
    let mut given = json!({"code": code, "source_path": "a.sno", "rows": [{"x": 0}]});
    if case == "The run takes too long" {
        given["timeout_sec"] = json!(1);
    }
    given
}

fn quoted(cell: &str) -> Vec<&str> {
    cell.split('`').skip(1).step_by(2).collect()
}

#[test]
fn the_page_says_truly_which_failures_set_is_error() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let (_, section) = PAGE.split_once("\n## Failures\n").unwrap();
    let table = section.lines().skip_while(|line| !line.starts_with("| `"));
    let rows: Vec<&str> = table.take_while(|line| line.starts_with('|')).collect();
    assert!(!rows.is_empty());
    for row in rows {
        let cells: Vec<&str> = row.split('|').map(str::trim).collect();
        let [_, tools, case, is_error, verdict, _] = cells[..] else {
            panic!("{row}");
        };
        for tool in quoted(tools) {
            let mut given = arguments(&fixture, case);
            if tool == "sno_compile" {
                // It takes a file or code, and refuses both at once.
                given["code"] = Value::Null;
            }
            let result = client.call(tool, given);
            assert_eq!(result.is_error.to_string(), is_error, "{tool} in {row}");
            let [field, value] = quoted(verdict)[..] else {
                panic!("{row}");
            };
            let value = serde_json::from_str(value).unwrap_or(json!(value));
            let found = &result.structured[field];
            let holds = !found.is_null() && (*found == value) != verdict.contains(" is not ");
            assert!(holds, "{tool} in {row} gave {}", result.structured);
        }
    }
}
