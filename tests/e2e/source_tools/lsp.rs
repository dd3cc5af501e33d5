//! Runs the tests of `tests/e2e/lsp`, in which `pytest-lsp` drives the real `sno lsp`.

use std::path::Path;

use sno_tests::commands::run;
use sno_tests::{Fixture, program};

fn pytest(selection: &str) {
    let fixture = Fixture::new();
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("tests/e2e/lsp");
    let mut python = fixture.other_command("python3");
    python.args(["-B", "-m", "pytest", "-q", "-k", selection]);
    python.arg(tests).env("SNO", program("sno"));
    let ended = run(&mut python);
    assert!(ended.stdout.contains(" passed"), "{}", ended.stdout);
    ended.succeeded();
}

#[test]
fn an_editor_is_served_without_a_daemon() {
    pytest("alone");
}

#[test]
fn an_editor_is_served_beside_a_daemon() {
    pytest("not alone");
}
