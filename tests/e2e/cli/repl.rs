//! `sno repl`

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{FromRawFd, OwnedFd};
use std::process::Child;
use std::ptr::null_mut;
use std::sync::{Arc, Mutex};

use rustix::process::{Pid, Signal};
use sno_tests::{Fixture, eventually};

use crate::{Ended, assert_holds};

fn session(fixture: &Fixture, input: &str) -> Ended {
    Ended::of(fixture.command("sno").arg("repl"), input)
}

#[track_caller]
fn assert_last_line(input: &str, expected: &str) {
    let output = session(&Fixture::new(), input).ok();
    assert_eq!(output.lines().last(), Some(expected), "{input}\n{output}");
}

#[test]
fn definitions_are_kept_extended_and_replaced() {
    let input =
        "double x = x * 2\nprint \"hi\"; double 4\n:type double\n:type [(double 1)]\n:quit\n1";
    let expected =
        "double : Int -> Int\nhi\n8 : Int\ndouble : Int -> Int\n[(double 1)] : List Int\n";
    assert_eq!(session(&Fixture::new(), input).ok(), expected);
    assert_last_line("x = 1\ny = x + 1\nx = 5\ny", "6 : Int");
    assert_last_line("fact 0 = 1\nfact n = n * fact (n - 1)\nfact 5", "120 : Int");
    assert_last_line(
        "size [] = 0\nsize (_:r) = 1 + size r\nsize [] = 5\nsize []",
        "5 : Int",
    );
    assert_last_line("main = 3\n1\nmain", "3 : Int");
    assert_last_line("Light = Red | Green\nRed", "Red : Light");
}

#[test]
fn the_type_of_an_expression_is_as_general_as_a_definitions() {
    assert_last_line(":type (+)", "(+) : a -> a -> a ? Num a");
    assert_last_line(":type \\s -> s ++ s", "\\s -> s ++ s : a -> a ? Seq a");
}

#[test]
fn an_input_may_take_several_lines() {
    assert_last_line("t = \"\"\"\na\n\n:b\n\"\"\"\nlength t", "5 : Int");
    assert_last_line("area w =\n  h = 2\n  w * h\n\narea 4", "8 : Int");
    assert_last_line("area w =\n  w * 2\narea 4", "8 : Int");
    assert_last_line("f : Int -> Int\nf 0 = 1\nf n = n\nf 0 + f 5", "6 : Int");
    assert_last_line("sum [1\n2]", "3 : Int");
    assert_last_line("sign n =\n  ? n < 0 -> -1\n  : 1\n\nsign 2", "1 : Int");
    assert_last_line("case [1] of\n  [] -> 0\n  (x:_) -> x\n", "1 : Int");
    assert_last_line("mod M\n  one = 1\n\nuse M (one)\none", "1 : Int");
    assert_last_line(":{\nf x = y\n  y = x + 1\n:}\nf 1", "2 : Int");
}

#[test]
fn an_error_changes_nothing_and_counts_lines_from_the_input() {
    let ended = session(&Fixture::new(), "x = 1\nx = nme\n1 / (x - 1)\n:nonsense\nx");
    assert_eq!(ended.stdout, "x : Int\n1 : Int\n");
    assert_holds(&ended.stderr, &["<input>:1:5", "division_by_zero", ":help"]);
}

#[test]
fn a_loaded_file_gives_its_names_and_its_main() {
    let fixture = Fixture::new();
    fixture.write(
        "my lib/a.sno",
        "import \"b.sno\"\nnext = base + 1\nmain = [next]",
    );
    fixture.write("my lib/b.sno", "base = 1");
    let ended = session(&fixture, ":load my lib/a.sno\nnext\nmain\n:reset\nnext");
    assert!(
        ended.stdout.ends_with("2 : Int\n[2] : List Int\n"),
        "{ended:#?}"
    );
    assert_holds(&ended.stderr, &["unbound_variable"]);
}

#[allow(unsafe_code)]
fn pseudo_terminal() -> (OwnedFd, OwnedFd) {
    let (mut ours, mut theirs) = (0, 0);
    // SAFETY: `openpty` accepts null for its last three arguments, and on success it stores two
    // new descriptors that nothing else owns.
    unsafe {
        assert_eq!(
            libc::openpty(&mut ours, &mut theirs, null_mut(), null_mut(), null_mut()),
            0
        );
        (OwnedFd::from_raw_fd(ours), OwnedFd::from_raw_fd(theirs))
    }
}

/// The REPL on a pseudo-terminal.
struct Terminal {
    child: Child,
    keyboard: File,
    screen: Arc<Mutex<Vec<u8>>>,
}

impl Terminal {
    fn open(fixture: &Fixture) -> Terminal {
        let (ours, theirs) = pseudo_terminal();
        let theirs = || theirs.try_clone().unwrap();
        let mut command = fixture.command("sno");
        command.arg("repl").env("TERM", "xterm");
        let child = command
            .stdin(theirs())
            .stdout(theirs())
            .stderr(theirs())
            .spawn()
            .unwrap();
        let keyboard = File::from(ours);
        let screen = Arc::new(Mutex::new(Vec::new()));
        let (mut output, shown) = (keyboard.try_clone().unwrap(), screen.clone());
        std::thread::spawn(move || {
            let mut piece = [0; 1024];
            while let Ok(count @ 1..) = output.read(&mut piece) {
                shown.lock().unwrap().extend(&piece[..count]);
            }
        });
        Terminal {
            child,
            keyboard,
            screen,
        }
    }

    /// Waits for a text, and forgets the screen up to its end.
    #[track_caller]
    fn expect(&self, text: &str) {
        eventually(&format!("the screen shows {text:?}"), || {
            let mut screen = self.screen.lock().unwrap();
            let start = screen
                .windows(text.len())
                .position(|part| part == text.as_bytes())?;
            screen.drain(..start + text.len());
            Some(())
        });
    }

    #[track_caller]
    fn enter(&mut self, keys: &str, answer: &str) {
        self.expect("sno> ");
        write!(self.keyboard, "{keys}\r").unwrap();
        self.expect(answer);
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

#[test]
fn a_terminal_has_colour_interruption_and_history_across_sessions() {
    const ARROW_UP: &str = "\x1b[A";
    let fixture = Fixture::new();
    let mut first = Terminal::open(&fixture);
    first.enter("nme", "\x1b[1m");
    first.enter("spin n = spin (n + 1)", "spin : ");
    first.enter("print (6 * 7); spin 0", "42");
    rustix::process::kill_process(Pid::from_child(&first.child), Signal::INT).unwrap();
    first.expect("Interrupted");
    first.enter("20 + 3", "23 : Int");
    drop(first);
    Terminal::open(&fixture).enter(ARROW_UP, "23 : Int");
}

const CLOCK: &str = "\
--- Sums of time.
mod Clock
  --- How many minutes.
  minutes : Int -> Int
    requires hours >= 0
  minutes hours = hours * 60
  seconds hours = minutes hours * 60
";

#[test]
fn tab_completes_names_members_fields_commands_and_files() {
    let fixture = Fixture::new();
    fixture.write("my lib/clock.sno", CLOCK);
    fixture.write("my lib/clock.txt", "");
    let mut terminal = Terminal::open(&fixture);
    terminal.enter("str_jo\t \"-\" [\"a\" \"b\"]", "a-b : String");
    terminal.enter(":lo\t my\tcl\t", "Clock.seconds : Int -> Int");
    terminal.enter("Clo\t.sec\t 2", "7200 : Int");
    terminal.enter("größe = {inner = {width = 4, wing = 5}}", "größe : ");
    terminal.enter("\"é\" ++ show (grö\t.in\t.wid\t)", "é4 : String");
    terminal.enter("twice : In\t -> Int", "...> ");
    write!(terminal.keyboard, "twice quantity = quan\t * 2\r").unwrap();
    terminal.expect("twice : Int -> Int");
    terminal.enter("block =", "...> ");
    for line in ["\tlocal_one = twi\t 21\r", "\tlocal_\t\r"] {
        write!(terminal.keyboard, "{line}").unwrap();
        terminal.expect("\r\n");
        terminal.expect("...> ");
    }
    write!(terminal.keyboard, "\r").unwrap();
    terminal.expect("block : Int");
    terminal.enter(":t\t Clock.min\t", "Clock.minutes : Int -> Int");
    terminal.enter(":d\t JsonV\t", "JNull");
    terminal.enter("\"twi\t\"", "twi : String");

    terminal.expect("sno> ");
    write!(terminal.keyboard, "größe.inner.\t\t").unwrap();
    terminal.expect("width : Int");
    terminal.expect("wing : Int");
    write!(terminal.keyboard, "n\t\r").unwrap();
    terminal.expect("5 : Int");
}

#[test]
fn doc_describes_own_imported_and_library_names() {
    let fixture = Fixture::new();
    fixture.write("clock.sno", CLOCK);
    let setting = "import \"clock.sno\"\n--- Two of it.\ntwice n = n * 2\n--- An id.\nId = Id Int";
    let doc = |name: &str| {
        let ended = session(&fixture, &format!("{setting}\n:doc {name}"));
        assert_eq!(ended.stderr, "");
        ended.stdout.replacen("twice : Int -> Int\n", "", 1)
    };
    assert_eq!(doc("twice"), "twice : Int -> Int\n\nTwo of it.\n");
    assert_eq!(doc("Id"), "Id = Id Int\n\nAn id.\n\nId : Int -> Id\n");
    assert_eq!(
        doc("Clock.minutes"),
        "Clock.minutes : Int -> Int\n  requires hours >= 0\n\nHow many minutes.\n"
    );
    assert_eq!(
        doc("Clock"),
        "mod Clock\n  minutes : Int -> Int\n  seconds : Int -> Int\n\nSums of time.\n"
    );
    assert_holds(&doc("map"), &["map : (a -> b) -> List a -> List b\n\n"]);
    assert_holds(&doc("Int"), &["64 bits"]);
    assert_holds(&doc("chan"), &["channel"]);

    let ended = session(&fixture, ":doc absent\n:doc 1 + chan\n:doc\n1");
    assert_holds(
        &ended.stderr,
        &["`absent`", "`1 + chan`", "not a whole command"],
    );
    assert_eq!(ended.stdout, "1 : Int\n");
}
