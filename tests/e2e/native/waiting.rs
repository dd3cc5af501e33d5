//! Waiting for the console and for pipes, under `sno run`, in a worker and in executables.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::ffi::OsStrExt;
use std::process::{Command, Stdio};

use sno_tests::Fixture;
use sno_tests::commands::make_fifo;

use crate::{executables, project, run, sno_run};

fn every_way(fixture: &Fixture) -> Vec<Command> {
    let mut in_a_worker = fixture.command("sno");
    in_a_worker.args(["run", "--timeout=200", "main.sno", "--"]);
    let mut ways = vec![sno_run(fixture), in_a_worker];
    ways.extend(executables(fixture));
    ways
}

#[test]
fn other_tasks_run_while_one_waits_for_the_console_or_a_named_pipe() {
    let fixture = project(
        "main =\n  scope {\n    spawn (print readline)\n    \
         spawn (print (fd_readline (fd_open \"pipe\")))\n    sleep 5\n    print \"awake\"\n  }\n  \
         print (fd_wait 5 (fd_stdin ()))\n  spawn (print readline)\n  sleep 1\n  \"over\"",
    );
    let path = fixture.root().join("pipe");
    make_fifo(&path);
    let mut pipe = File::options().read(true).write(true).open(path).unwrap();
    for mut command in every_way(&fixture) {
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut lines = lines.map(Result::unwrap);
        assert_eq!(lines.next().unwrap(), "awake");
        pipe.write_all(b"piped\n").unwrap();
        assert_eq!(lines.next().unwrap(), "piped");
        input.write_all(b"typed\n").unwrap();
        assert_eq!(Vec::from_iter(lines), ["typed", "false", "over"]);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn bytes_that_are_not_text_fail_on_each_way_in() {
    let fixture = project(
        "main =\n  print (try (\\_ -> env \"LATIN\"))\n  \
         print (try (\\_ -> list_dir \"latin\"))\n  \
         print (try (\\_ -> fd_read_all (fd_popen \"cat input\")))\n  stdin_lines ()",
    );
    let latin = OsStr::from_bytes(b"caf\xE9");
    fixture.write(fixture.root().join("latin").join(latin), "");
    let input = fixture.write("input", b"ok\ncaf\xE9\n");
    for mut command in every_way(&fixture) {
        let ran = run(command
            .env("LATIN", latin)
            .stdin(File::open(&input).unwrap()));
        let caught = "Err The variable LATIN is not UTF-8 text\n\
                      Err A name in the folder latin is not UTF-8 text\n\
                      Err The data from the command `cat input` is not UTF-8 text, from byte 6\n";
        assert_eq!(ran.stdout, caught);
        ran.fails(
            1,
            &[
                "standard input is not UTF-8 text, from byte 6, in line 2",
                "main.sno:5:3",
            ],
        );
    }
}

#[test]
fn output_and_errors_keep_their_order_before_an_exit() {
    let fixture = project("main = write 1; eprint 2; print 3; eprint 4; write 5; exit 7; 0");
    for mut command in every_way(&fixture) {
        let both = File::create(fixture.root().join("both")).unwrap();
        let status = command
            .stdout(both.try_clone().unwrap())
            .stderr(both)
            .status();
        assert_eq!(status.unwrap().code(), Some(7));
        assert_eq!(
            std::fs::read(fixture.root().join("both")).unwrap(),
            b"12\n3\n4\n5"
        );
    }
}
