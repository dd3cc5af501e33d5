//! Programs that leave the toolchain (executables, objects, WASI commands), pins, and the verifier.
//!
//! The language suite runs every case as an executable. These tests are about what surrounds it.

mod executables;
mod io_hints;
mod objects;
mod pins;
mod safe_pins;
mod verifier;
mod waiting;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use sno_tests::Fixture;
use sno_tests::commands::{Ended, run};

const LINUX_TARGETS: [&str; 2] = ["x86_64", "aarch64"];

/// `line` holds the arguments, separated by spaces.
fn sno(fixture: &Fixture, line: &str) -> Ended {
    run(fixture.command("sno").args(line.split(' ')))
}

fn beside_the_tests(name: &str) -> PathBuf {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("tests");
    tests.join("e2e/native").join(name)
}

/// Runs a file of the project, under qemu when it is for another processor.
fn on_processor(fixture: &Fixture, processor: &str, file: &str) -> Command {
    let file = fixture.root().join(file);
    let mut command = fixture.other_command(&file);
    if processor != std::env::consts::ARCH {
        command = fixture.other_command(format!("qemu-{processor}"));
        command.arg(file);
    }
    command.stdin(Stdio::null());
    command
}

/// Commands that run `main.sno` as an executable for each processor.
fn executables(fixture: &Fixture) -> [Command; 2] {
    LINUX_TARGETS.map(|processor| {
        let line = format!("build --native main.sno --target {processor}-linux -o {processor}");
        assert_eq!(sno(fixture, &line).status, 0);
        on_processor(fixture, processor, processor)
    })
}

fn sno_run(fixture: &Fixture) -> Command {
    let mut command = fixture.command("sno");
    command.args(["run", "main.sno", "--"]).stdin(Stdio::null());
    command
}

fn project(source: &str) -> Fixture {
    let fixture = Fixture::new();
    fixture.write("main.sno", source);
    fixture
}
