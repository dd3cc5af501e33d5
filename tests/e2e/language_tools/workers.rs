//! Workers are reused, and end when they should.

use std::io::Read;
use std::net::{TcpListener, TcpStream};

use rustix::process::{Pid, Signal, getpriority_process, kill_process};
use serde_json::json;
use sno_tests::{Client, Fixture, PATIENCE, ToolResult, eventually};

use crate::{HEAVY, assert_answers, assert_holds, run};

/// An endless program that holds a connection to the test, so that its end can be seen.
struct Spinner {
    call: u64,
    worker: Pid,
    connection: TcpStream,
}

impl Spinner {
    fn start(client: &mut Client) -> Spinner {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let code = format!(
            "{HEAVY}main =\n  pid = fd_readline (fd_popen \"printf %10d \\$PPID\")\n  \
             print \"spinning\"\n  fd_write (tcp_connect \"127.0.0.1\" {}) pid\n  forever 0",
            listener.local_addr().unwrap().port()
        );
        let call = client.start_call("run", json!({"code": code, "timeout_sec": 300}));
        let (mut connection, _) = eventually("the program connects", || listener.accept().ok());
        connection.set_nonblocking(false).unwrap();
        connection.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut pid = [0; 10];
        connection.read_exact(&mut pid).unwrap();
        let pid = str::from_utf8(&pid).unwrap().trim().parse().unwrap();
        Spinner {
            call,
            worker: Pid::from_raw(pid).unwrap(),
            connection,
        }
    }

    #[track_caller]
    fn assert_ends(mut self) {
        assert_eq!(self.connection.read(&mut [0]).unwrap(), 0);
    }

    fn cancel(self, client: &mut Client) {
        client.notify("notifications/cancelled", json!({"requestId": self.call}));
        self.assert_ends();
    }
}

fn fixture(more_settings: &str) -> Fixture {
    let fixture = Fixture::new();
    fixture.configure(&format!(
        "[sandbox]\nallow = [\"network\", \"process\"]\n{more_settings}"
    ));
    fixture
}

#[test]
fn cancelling_ends_the_worker_and_sends_nothing_more() {
    let fixture = fixture("");
    let mut client = fixture.mcp();
    let spinner = Spinner::start(&mut client);
    let daemon = fixture.daemon_pid().and_then(Pid::from_raw);
    let [worker, daemon] =
        [Some(spinner.worker), daemon].map(|pid| getpriority_process(pid).unwrap());
    assert!(
        worker > daemon || daemon == 19,
        "{worker} is not nicer than {daemon}"
    );
    assert_answers(&mut client);
    spinner.cancel(&mut client);
    assert_answers(&mut client);
}

#[test]
fn a_worker_dies_with_its_daemon() {
    let fixture = fixture("");
    let daemon = fixture.serve(&[]);
    let mut client = Client::unix(fixture.socket()).initialized();
    let spinner = Spinner::start(&mut client);
    daemon.signal(Signal::KILL);
    spinner.assert_ends();
}

#[test]
fn a_lost_worker_costs_one_reply() {
    let fixture = fixture("");
    let mut client = fixture.mcp();
    let spinner = Spinner::start(&mut client);
    kill_process(spinner.worker, Signal::KILL).unwrap();
    let error = ToolResult::new(&client.receive()["result"]).error();
    assert_eq!(error["code"], "worker_killed");
    assert_holds(&error["message"], "worker process");
    assert_eq!(
        run(&mut client, &format!("{HEAVY}main = busy ()"))
            .ok()
            .text,
        "3000000"
    );
}

#[test]
fn with_every_worker_busy_small_programs_run_and_heavy_ones_wait() {
    let fixture = fixture("[limits]\nworkers = 1");
    let (mut first, mut second) = (fixture.mcp(), fixture.mcp());
    let spinner = Spinner::start(&mut first);
    let code = format!("{HEAVY}main = busy ()");
    second.start_call("run", json!({"code": code, "timeout_sec": 100}));
    assert_answers(&mut second);
    spinner.cancel(&mut first);
    assert_eq!(
        ToolResult::new(&second.receive()["result"]).ok().text,
        "3000000"
    );
}

#[test]
fn one_client_cannot_take_every_worker() {
    let fixture = fixture("[limits]\nworkers = 2");
    let (mut greedy, mut other) = (fixture.mcp(), fixture.mcp());
    let _spinner = Spinner::start(&mut greedy);
    let endless = json!({"code": "main = sleep 300000", "timeout_sec": 300});
    for _ in 0..3 {
        greedy.start_call("run", endless.clone());
    }
    fixture.wait_for_calls(4);
    let heavy = run(&mut other, &format!("{HEAVY}main = busy ()"));
    assert_eq!(heavy.ok().text, "3000000");
}

const ENDLESS_RECURSION: &str = "f n = n - f (n + 1) / 2\nmain = print \"once\"; f 0";

#[test]
fn programs_that_do_not_fit_together_take_turns() {
    let fixture = Fixture::new();
    fixture.configure("[limits]\nworkers_mib = 256");
    let (mut greedy, mut other) = (fixture.mcp(), fixture.mcp());
    let call = json!({"code": ENDLESS_RECURSION, "timeout_sec": 100});
    for _ in 0..6 {
        greedy.start_call("run", call.clone());
    }
    let heavy = run(&mut other, &format!("{HEAVY}main = busy ()"));
    assert_eq!(heavy.ok().text, "3000000");
    for _ in 0..6 {
        let error = ToolResult::new(&greedy.receive()["result"]).error();
        assert_eq!(error["code"], "stack_overflow", "{error}");
        assert_holds(&error["message"], "160 MiB");
        assert_eq!(error["stdout"], "once\n");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_with_effects_is_not_run_twice() {
    let fixture = Fixture::new();
    fixture.configure("[sandbox]\nallow = [\"write\"]\n[limits]\nworkers_mib = 256");
    let mut client = fixture.mcp();
    // The library is then ready, so neither call starts long after the other.
    assert_answers(&mut client);
    assert_eq!(run(&mut client, "main = 2").ok().text, "2");
    // Each holds over a quarter of the budget, once both have a worker.
    let code = "main =\n  sleep 1000\n  held = reverse [1..4000000]\n  sleep 300000\n  length held";
    for _ in 0..2 {
        client.start_call("run", json!({"code": code, "timeout_sec": 300}));
    }
    let error = ToolResult::new(&client.receive()["result"]).error();
    assert_eq!(error["code"], "worker_killed", "{error}");
    assert_holds(&error["message"], "its share");
}

#[test]
#[cfg(target_os = "linux")]
fn memory_and_stack_count_together() {
    let fixture = Fixture::new();
    fixture.configure("[limits]\nworkers_mib = 256");
    let code = "f n = ? n == 0 -> sleep 300000; 0 : n - f (n - 1) / 2\n\
                main =\n  held = reverse [1..6000000]\n  f 5000000 + length held";
    let error = run(&mut fixture.mcp(), code).error();
    assert_eq!(error["code"], "memory_limit", "{error}");
    assert_holds(&error["message"], "all workers share");
}

#[test]
fn what_a_program_started_ends_with_it() {
    let fixture = fixture("");
    let fifo = fixture.root().join("fifo");
    sno_tests::commands::make_fifo(&fifo);
    let reader = std::thread::spawn(move || std::fs::read_to_string(fifo).unwrap());
    let code = "main = fd_readline (fd_popen \"exec 3>fifo; echo open; sleep 60; echo late >&3\")";
    assert_eq!(run(&mut fixture.mcp(), code).ok().text, "open");
    assert_eq!(reader.join().unwrap(), "");
}

#[test]
fn a_long_run_reports_progress() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let arguments = json!({"code": "main = sleep 300000", "timeout_sec": 300});
    let call = json!({"name": "run", "arguments": arguments, "_meta": {"progressToken": "p"}});
    let id = client.start("tools/call", call);
    assert_eq!(client.receive()["method"], "notifications/progress");
    client.notify("notifications/cancelled", json!({"requestId": id}));
}
