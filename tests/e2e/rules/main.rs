//! Rules on their way to devices: modules, simulations, firmware under QEMU, and the tools.

mod agreement;
mod board;
mod commands;
mod firmware;
mod tools;

use std::process::Command;

use serde_json::Value;
use sno_tests::Fixture;

const FROST: &str = "\
rule_frost_alarm : Int -> Bool
  requires celsius > -60
  ensures result == (celsius < 3)
rule_frost_alarm celsius = celsius < 3
";

const ENGINE: &str = if cfg!(feature = "wasm3") {
    "wasm3"
} else {
    "wasmi"
};

#[derive(Debug)]
struct Ended {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Ended {
    #[track_caller]
    fn of(command: &mut Command) -> Ended {
        let output = command.output();
        let output = output.unwrap_or_else(|error| panic!("{command:?}: {error}"));
        Ended {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    fn ok(self) -> Ended {
        assert_eq!(self.status, Some(0), "{}{}", self.stdout, self.stderr);
        self
    }

    /// The first thing that `--errors json` wrote, before ending with this status.
    #[track_caller]
    fn report(&self, status: i32) -> Value {
        assert_eq!(self.status, Some(status), "{self:#?}");
        let line = self.stderr.lines().next().unwrap_or_default();
        serde_json::from_str(line).unwrap_or_else(|_| panic!("{self:#?}"))
    }
}

/// Runs `sno` with these words.
fn sno(fixture: &Fixture, words: &str) -> Ended {
    Ended::of(fixture.command("sno").args(words.split(' ')))
}

/// Another program, in the project.
fn tool(fixture: &Fixture, program: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(fixture.root());
    command
}

/// Makes each call, written `rule_name argument...`, in Node. Gives each result, or `trap`.
fn in_node(fixture: &Fixture, module: &str, calls: &[String]) -> Vec<String> {
    fixture.write("call.cjs", include_str!("call.cjs"));
    fixture.write("calls.txt", calls.join("\n"));
    let ended = Ended::of(tool(fixture, "node").args(["call.cjs", module, "calls.txt"])).ok();
    ended.stdout.lines().map(str::to_owned).collect()
}
