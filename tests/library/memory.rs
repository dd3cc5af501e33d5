//! The allocator, under a limit that only reusing freed memory can keep.

use sno_tests::Fixture;

#[track_caller]
fn printed_within(mebibytes: u32, program: &str) -> String {
    let fixture = Fixture::new();
    fixture.write("main.sno", program);
    let output = fixture
        .command("sno")
        .args(["run", "--untrusted", "main.sno"])
        .env("SNOD_MEMORY_MIB", mebibytes.to_string())
        .env("SNOD_TIMEOUT_SEC", "300")
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{errors}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn freed_memory_serves_cells_of_any_other_size() {
    let program = r#"
small n = length (reverse [1..n * 2500000])
texts width = length (reverse [str_repeat width (show (n % 10)) | n <- [1..40000000 / (width + 40)]])
large n = array_len (array_new (n * 6500000) 1)

main = [(small 1) (large 1) (texts 8) (texts 40) (large 1) (texts 100) (texts 5000) (small 1)]
"#;
    assert_eq!(
        printed_within(64, program),
        "[2500000 6500000 833333 500000 6500000 285714 7936 2500000]\n"
    );
}

#[test]
fn a_string_or_an_array_grows_to_most_of_the_limit() {
    let program = r#"
text n = length (foldl (\text i -> text ++ "line ${i % 10} is here\n") "" [1..n])
cells n = array_len (foldl (\cells i -> array_push i cells) array_empty [1..n])

main = [(text 3800000) (cells 7000000) (text 3800000)]
"#;
    assert_eq!(printed_within(64, program), "[57000000 7000000 57000000]\n");
}

#[test]
fn merging_leaves_live_values_intact() {
    let program = include_str!("drivers/churn.sno");
    assert_eq!(printed_within(64, program), "intact\n");
}
