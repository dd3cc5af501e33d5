//! The catalogue is complete, and its page is current. The end-to-end tests run its programs.

use std::fs;

use sno_repair::catalogue;
use sno_syntax::Code;

#[test]
fn the_codes_of_programs_and_no_others_have_an_example() {
    for &code in Code::ALL {
        let has_example = catalogue::example(code).is_some();
        assert_eq!(has_example, code.is_of_program(), "{code}");
    }
}

#[test]
fn the_page_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/errors.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, catalogue::page()).unwrap();
    }
    assert!(
        fs::read_to_string(path).is_ok_and(|text| text == catalogue::page()),
        "docs/errors.md is stale: run `UPDATE_DOCS=1 cargo test -p sno-repair`"
    );
}
