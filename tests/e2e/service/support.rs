use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;
pub use sno_tests::commands::{Ended, names_in, run};
use sno_tests::{Client, Fixture, program};

pub const PROGRAMS: [&str; 3] = ["sno", "snod", "synoema-mcp"];

/// A path in the repository.
pub fn checkout(relative: &str) -> PathBuf {
    let cli = Path::new(env!("CARGO_MANIFEST_DIR"));
    cli.parent().unwrap().join(relative)
}

/// The folder of the programs under test.
pub fn built() -> PathBuf {
    let sno = program("sno").canonicalize().unwrap();
    sno.parent().unwrap().to_owned()
}

#[track_caller]
pub fn read(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

pub fn mode(path: impl AsRef<Path>) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

pub trait Machine {
    /// Any program, in the project, with the fixture's environment and its scripts first on `PATH`.
    fn start(&self, program: impl AsRef<Path>) -> Command;
    fn sno(&self, arguments: &[&str]) -> Ended;
    /// Writes a shell script, at a path in the fixture's folder. Those in `scripts/` are on `PATH`.
    fn script(&self, relative: &str, body: &str) -> PathBuf;
    /// Puts the programs in `SNO_HOME`, more cheaply than by copying them.
    fn link_programs(&self) -> PathBuf;
}

impl Machine for Fixture {
    fn start(&self, program: impl AsRef<Path>) -> Command {
        let scripts = self.folder().join("scripts");
        let path = format!("{}:{}", scripts.display(), std::env::var("PATH").unwrap());
        let mut command = self.other_command(program.as_ref());
        command.env("PATH", path);
        command
    }

    fn sno(&self, arguments: &[&str]) -> Ended {
        run(self.start(program("sno")).args(arguments))
    }

    fn script(&self, relative: &str, body: &str) -> PathBuf {
        // A file that this process wrote may still be open in another test's child, and so "busy".
        let draft = self.write(self.folder().join("draft"), format!("#!/bin/sh\n{body}\n"));
        let path = self.folder().join(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        run(Command::new("install").arg(draft).arg(&path)).succeeded();
        path
    }

    fn link_programs(&self) -> PathBuf {
        let bin = self.home().join("bin");
        fs::create_dir_all(&bin).unwrap();
        fs::set_permissions(self.home(), Permissions::from_mode(0o700)).unwrap();
        for name in PROGRAMS {
            symlink(program(name), bin.join(name)).unwrap();
        }
        bin
    }
}

/// Evaluates, checks, and runs something long enough to need machine code.
#[track_caller]
pub fn does_the_main_job(client: &mut Client) {
    let mut call = |tool, code| client.call(tool, json!({"code": code}));
    assert_eq!(call("eval", "2 + 3").ok().text, "5 : Int");
    assert!(call("typecheck", "main = 1 + \"one\"").is_error);
    let fib = "fib 0 = 0\nfib 1 = 1\nfib n = fib (n - 1) + fib (n - 2)\nmain = fib 32";
    assert_eq!(call("run", fib).ok().structured["value"], "2178309");
}
