//! What a program with no engine does with the outside world, beside `sno run`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use sno_tests::{Fixture, eventually};

use crate::{beside_the_tests, executables, project, run, sno, sno_run};

const FILES: &str = r#"
lines fd =
  line = fd_readline fd
  ? line == "" -> [] : line : lines fd

main =
  print [(args) [(env "GREETING") (env_or "UNSET" "none")]]
  print [(str_len readline) (str_len readline) (str_len readline) (str_len readline)]
  big = str_join "\n" (map (\n -> "line é ${n}") [1..20000])
  file_write "big.txt" big
  print (file_read "big.txt" == big, length (lines (fd_open "./big.txt")))
  out = fd_open_write "small.txt"
  fd_write out "naïve\r\nrest"
  fd_close out
  back = fd_open "small.txt"
  print [(fd_read back 3) (fd_readline back) (fd_read back 99) (fd_read back 1)]
  file_write "log" "a"
  file_append "log" "b"
  print (file_lines "log", list_dir "folder", map file_exists ["folder" "none"])
  print (now_ms () > 1700000000000, monotonic_ms () <= monotonic_ms ())
  sleep 1
  print (str_replace (str_slice big 0 40000) "\n" "")
  file_read "input"
"#;

/// Node, given the working directory.
fn wasi(fixture: &Fixture) -> Command {
    sno(fixture, "wasm main.sno -o main.wasm").ok();
    let mut node = fixture.other_command("node");
    node.arg("--no-warnings")
        .arg(beside_the_tests("../../language/wasi.cjs"));
    node.arg("main.wasm");
    node
}

/// Wasmtime, which is stricter than Node, on what [`wasi`] has built.
fn wasmtime(fixture: &Fixture) -> Command {
    let mut python = fixture.other_command("python3");
    python.arg(beside_the_tests("wasi.py")).arg("main.wasm");
    python
}

fn linked_by_cc(fixture: &Fixture) -> Command {
    sno(fixture, "build --native main.sno --emit obj").ok();
    run(fixture.other_command("cc").args(["main.o", "-o", "linked"])).ok();
    fixture.other_command(fixture.root().join("linked"))
}

#[test]
fn files_input_and_arguments_work_as_under_sno_run() {
    let fixture = project(FILES);
    fixture.write("folder/é", "");
    fixture.write("folder/a", "");
    let input = fixture.write("input", b"crlf\r\n\xF0\x9F\x98\x80\nlast\n\nbad \xE2\x82");
    let run = |mut command: Command| {
        command
            .args(["one", "zwei ü", ""])
            .env("GREETING", "héllo=1");
        run(command.stdin(File::open(&input).unwrap()))
    };
    let expected = run(sno_run(&fixture));
    let start =
        "[[one zwei ü ] [héllo=1 none]]\n[4 1 4 0]\n{fst = true, snd = 20000}\n[naï ve rest ]\n";
    assert!(expected.stdout.starts_with(start), "{expected:?}");
    expected.fails(1, &["input is not UTF-8 text, from byte 21"]);
    let others = [wasi(&fixture), wasmtime(&fixture), linked_by_cc(&fixture)];
    for command in executables(&fixture).into_iter().chain(others) {
        assert_eq!(run(command), expected);
    }
}

#[test]
fn each_failure_of_the_outside_world_reads_as_under_sno_run() {
    let cases = [
        ("file_read \"missing\" |> print", "missing does not exist"),
        ("file_read \".\" |> print", "Is a directory"),
        ("file_write \"no/folder\" \"\"", "Cannot create no/folder"),
        ("file_write \"/dev/full\" \"x\"", "No space left"),
        ("fd_close file; fd_readline file |> print", "is closed"),
        ("fd_write file \"x\"", "not open for writing"),
        (
            "fd_readline (fd_open_write \"out\") |> print",
            "not open for reading",
        ),
        ("tcp_accept file |> print", "did not come from tcp_listen"),
        ("tcp_port file |> print", "not a connection"),
        ("list_dir \"main.sno\" |> print", "Not a directory"),
        ("tcp_listen 70000 |> print", "is not a port"),
    ];
    let arms = cases
        .iter()
        .map(|(code, says)| format!("attempt \"{says}\" = {code}\n"));
    let rest = "attempt _ = ()\nfile = fd_open \"main.sno\"\nmain = print 1; attempt (head args)";
    let fixture = project(&(arms.collect::<String>() + rest));
    let commands = executables(&fixture);
    for (_, says) in cases {
        let mut expected = run(sno_run(&fixture).arg(says));
        expected.fails(1, &["error[io_error]", says, "= stack: "]);
        // Only an engine knows the stack.
        let [stack, help] =
            ["  = stack: ", "  = help: "].map(|it| expected.stderr.find(it).unwrap());
        expected.stderr.replace_range(stack..help, "");
        for built in &commands {
            let mut command = fixture.other_command(built.get_program());
            assert_eq!(run(command.args(built.get_args()).arg(says)), expected);
        }
    }
}

#[test]
fn a_command_is_started_read_and_waited_for() {
    let fixture = project(
        "main =\n  pipe = fd_popen \"echo \\$WHO; cat; yes | head -1; echo done > flag\"\n  \
         lines = [(fd_readline pipe) (fd_readline pipe)]\n  fd_close pipe\n  \
         lines ++ [(str_trim (file_read \"flag\"))]",
    );
    for mut command in executables(&fixture) {
        assert_eq!(run(command.env("WHO", "me")).ok(), "[me y done]\n");
        fs::remove_file(fixture.root().join("flag")).unwrap();
    }
}

#[test]
fn a_client_reaches_a_server_by_address_and_by_name() {
    let fixture = project(
        "ask host =\n  link = tcp_connect host (unwrap (parse_int (head args)))\n  \
         fd_write link \"${host}\\n\"\n  fd_readline link\n\
         main = for_each (ask >> print) [\"127.0.0.1\" \"localhost\" \"pump\" \"nowhere\"]",
    );
    let resolver = "#!/bin/sh\n[ \"$*\" = 'ahostsv4 pump' ] && echo '127.0.0.1  STREAM pump'\n";
    let getent = fixture.write("bin/getent", resolver);
    fs::set_permissions(&getent, fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!(
        "{}/bin:{}",
        fixture.root().display(),
        std::env::var("PATH").unwrap()
    );
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port().to_string();
    std::thread::spawn(move || {
        for mut link in listener.incoming().flatten() {
            let mut line = String::new();
            BufReader::new(&link).read_line(&mut line).unwrap();
            link.write_all(line.to_uppercase().as_bytes()).unwrap();
        }
    });
    for mut command in executables(&fixture) {
        let ran = run(command.arg(&port).env("PATH", &path));
        assert_eq!(ran.stdout, "127.0.0.1\nLOCALHOST\nPUMP\n");
        ran.fails(1, &["Cannot connect to nowhere", "no IPv4 address"]);
    }
}

#[test]
fn a_server_outlives_a_client_that_leaves() {
    let fixture = project(
        "serve listener =\n  client = tcp_accept listener\n  line = fd_readline client\n  \
         for_each (\\_ -> fd_write client \"<${line}>\") [1..3]\n  fd_close client\n  \
         ? line == \"stop\" -> 0 : serve listener\n\
         main = serve (tcp_listen (unwrap (parse_int (head args))))",
    );
    for mut command in executables(&fixture) {
        let free = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap();
        let server = command
            .arg(free.port().to_string())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        drop(eventually("the server listens", || {
            TcpStream::connect(free).ok()
        }));
        let (mut link, mut answer) = (TcpStream::connect(free).unwrap(), String::new());
        link.write_all(b"stop\n").unwrap();
        link.read_to_string(&mut answer).unwrap();
        assert_eq!(answer, "<stop>".repeat(3));
        assert_eq!(server.wait_with_output().unwrap().stdout, b"0\n");
    }
}

#[test]
fn output_comes_before_a_wait_and_stops_quietly_when_nobody_reads() {
    let fixture =
        project("talk n = print n; talk (n + 1)\nmain = print \"name?\"; print readline; talk 0");
    for mut command in executables(&fixture) {
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert_eq!(lines.next().unwrap().unwrap(), "name?");
        child.stdin.take().unwrap().write_all(b"Ada\n").unwrap();
        assert_eq!(lines.next().unwrap().unwrap(), "Ada");
        drop(lines);
        let ended = child.wait_with_output().unwrap();
        assert!(
            ended.status.success() && ended.stderr.is_empty(),
            "{ended:?}"
        );

        let full = run(command
            .stdin(Stdio::null())
            .stdout(File::create("/dev/full").unwrap()));
        full.fails(1, &["error[io_error]: Cannot write to standard output"]);
    }
}

#[test]
fn limits_are_errors_and_keep_what_was_printed() {
    let fixture = project(
        "dive n = dive (n + 1) - dive (n + 2)\ngrow s = grow (s ++ s)\n\
         main = print \"before\"; ? args == [] -> dive 0 : grow \"x\"",
    );
    sno(&fixture, "build --native main.sno").ok();
    let confined = |line: &str| {
        let line = format!("ulimit -v 200000; exec ./main {line}");
        run(fixture.other_command("sh").args(["-c", &line]))
    };
    for (line, code) in [
        ("", "error[stack_overflow]"),
        ("grow", "error[memory_limit]"),
    ] {
        let ran = confined(line);
        assert_eq!(ran.stdout, "before\n");
        ran.fails(1, &[code, "main.sno:3:1", "= help: "]);
    }
}

#[test]
fn a_build_needs_no_other_program_and_gives_the_same_static_file() {
    let fixture = project("main = sum [1..100]");
    let build = |name: &str| {
        let mut command = fixture.command("sno");
        run(command
            .env("PATH", "")
            .args(["build", "--native", "main.sno", "-o", name]))
        .ok();
        fs::read(fixture.root().join(name)).unwrap()
    };
    assert!(build("one") == build("two"));
    let layout = run(fixture.other_command("readelf").args(["-lWs", "one"])).ok();
    assert!(
        layout.contains("EXEC") && layout.contains("_start"),
        "{layout}"
    );
    assert!(
        !["INTERP", "DYNAMIC", "RWE"]
            .iter()
            .any(|word| layout.contains(word)),
        "{layout}"
    );
    let mut alone = fixture.other_command(fixture.root().join("one"));
    assert_eq!(run(alone.env_clear()).ok(), "5050\n");
    let middle = sno(&fixture, "build main.sno --emit mir").ok();
    assert!(middle.starts_with("export main = start\n"), "{middle}");
    assert!(middle.contains("\nfn start() -> ()  @ 1:1\n"), "{middle}");
    let listing = sno(&fixture, "build --native main.sno --emit ir").ok();
    assert!(
        listing.contains("function u0:0") && listing.contains("iadd"),
        "{listing}"
    );
}

#[test]
fn a_build_that_cannot_be_done_says_why_and_harms_nothing() {
    let fixture = project("main = 1");
    fixture.write("bare", "main = 2");
    fixture.write("wrong.sno", "main = 1 + \"\"");
    fixture.write("rules.sno", "rule_on x = x > 1");
    fixture.write("rules.h", "int mine;");
    for (line, status, says) in [
        ("wrong.sno", 1, "type_mismatch"),
        ("rules.sno", 1, "--emit obj"),
        ("main.sno --target aarch64-macos", 1, "unsupported_target"),
        ("main.sno --target riscv", 2, "aarch64-linux"),
        ("main.sno -o no/folder", 1, "Cannot write no/folder"),
        ("bare", 2, "is a source file"),
        ("rules.sno --emit obj", 2, "did not write it"),
        ("absent.sno", 2, "not_found"),
    ] {
        sno(&fixture, &format!("build --native {line}")).fails(status, &[says]);
    }
    assert_eq!(fs::read_dir(fixture.root()).unwrap().count(), 5);
    assert_eq!(fs::read(fixture.root().join("bare")).unwrap(), b"main = 2");
}

#[test]
fn a_wasi_command_names_what_it_lacks() {
    let fixture = project("main =\n  print 1\n  tcp_listen 80");
    sno(&fixture, "wasm main.sno").fails(1, &["unsupported_target", "main.sno:3:3"]);
    fixture.write("main.sno", "main = file_read \"main.sno\"");
    run(wasi(&fixture).env("NO_FOLDERS", "1")).fails(1, &["permission_denied", "--dir"]);
}
