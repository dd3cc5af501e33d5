//! The hints of the I/O errors whose messages differ between `sno run` and an executable.

use std::process::Command;

use sno_tests::Fixture;

const SOCKETS: &str = "own = tcp_listen_on \"127.0.0.1\" 0\n\
                       connect socket = tcp_connect \"127.0.0.1\" (tcp_port socket)\n";

#[test]
fn the_hint_fits_the_cause_in_a_run_and_in_an_executable() {
    for (call, hint) in [
        (r#"file_read "folder""#, "needs a file, not a folder"),
        (r#"file_write "folder" "x""#, "needs a file, not a folder"),
        (
            r#"list_dir "folder/a.txt""#,
            "a file where a folder is needed",
        ),
        (r#"file_write "absent/a.txt" "x""#, "that its folder exists"),
        (
            r#"tcp_listen_on "127.0.0.1" (tcp_port own)"#,
            "Something already listens",
        ),
        ("fd_timeout 1 own; tcp_accept own", "Allow it more time"),
        // The near end of a connection holds a port on which nothing listens.
        (
            "connect (connect own)",
            "Nothing listens at the host and port",
        ),
        // Such a name is refused before any resolver is asked.
        (r#"tcp_connect "-\0" 80"#, "could not be looked up"),
    ] {
        let fixture = Fixture::new();
        fixture.write("folder/a.txt", "");
        let source = fixture.write("a.sno", format!("{SOCKETS}main = {call}"));
        let mut build = fixture.command("sno");
        let built = build
            .args(["build", "--native", "a.sno", "-o", "a"])
            .output()
            .unwrap();
        assert!(built.status.success(), "{built:?}");
        let mut run = fixture.command("sno");
        run.args(["run", "a.sno"]);
        let mut executable = Command::new(source.with_extension(""));
        executable.current_dir(source.parent().unwrap());
        for mut command in [run, executable] {
            let errors = String::from_utf8(command.output().unwrap().stderr).unwrap();
            assert!(
                errors.contains("io_error") && errors.contains(hint),
                "{call}: {errors}"
            );
        }
    }
}
