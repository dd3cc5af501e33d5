//! The catalogue is complete, and its page is current. The end-to-end tests run its programs.

use std::fs;

use sno_repair::catalogue;
use sno_syntax::Code;

#[test]
fn every_code_has_one_entry() {
    let codes: Vec<Code> = catalogue::entries().map(|entry| entry.code).collect();
    assert_eq!(codes, Code::ALL);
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
