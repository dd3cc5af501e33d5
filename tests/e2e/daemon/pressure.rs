//! Slow, greedy and vanishing clients cost the others nothing.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};
use sno_tests::{Client, Fixture, Latch, eventually};

use crate::{assert_answers, assert_holds, assert_passed};

const PING: &str = "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}\n";

#[test]
fn a_client_that_never_reads_is_held_back_and_loses_no_reply() {
    let fixture = Fixture::new();
    let server = fixture.serve(&["--tcp", "0"]);
    let address = server.address("tcp");
    let mut deaf = TcpStream::connect(&address).unwrap();
    deaf.set_write_timeout(Some(Duration::from_secs(1)))
        .unwrap();
    // The id comes back, so each reply is as long as its request.
    let request = PING.replace(":1,", &format!(":\"{}\",", "x".repeat(100_000)));
    let sent = (0..2000)
        .take_while(|_| deaf.write_all(request.as_bytes()).is_ok())
        .count();
    assert!(sent < 2000, "200 MB of replies were buffered");
    assert_answers(&mut Client::tcp(&address));
    let replies = BufReader::new(deaf).lines().take(sent);
    assert_eq!(
        replies
            .filter(|line| line.as_ref().unwrap().ends_with("\"result\":{}}"))
            .count(),
        sent
    );
}

#[test]
fn a_client_that_sends_a_byte_at_a_time_is_answered_and_so_are_the_others() {
    let fixture = Fixture::new();
    let server = fixture.serve(&["--tcp", "0"]);
    let (mut slow, mut other) = (Client::tcp(&server.address("tcp")), fixture.mcp());
    for (position, byte) in PING.bytes().enumerate() {
        slow.send_bytes([byte]);
        assert_answers(&mut other);
        if position < 2 {
            std::thread::sleep(Duration::from_secs(1));
        }
    }
    assert_eq!(slow.receive()["result"], json!({}));
}

#[test]
fn a_client_that_leaves_mid_call_has_its_work_stopped() {
    let fixture = Fixture::new();
    let latch = Latch::shut(&fixture);
    let server = fixture.serve(&["--tcp", "0", "--root", "."]);
    let mut front = fixture.command("synoema-mcp");
    front.envs([
        ("MCP_ENDPOINT", "tcp"),
        ("MCP_PORT", "0"),
        ("MCP_READY_FILE", ""),
    ]);
    let front = sno_tests::Server::start(&mut front);
    let mut staying = fixture.mcp();
    staying.start("tools/call", latch.call());
    let leaving = [
        fixture.mcp(),
        Client::unix(fixture.socket()),
        Client::tcp(&server.address("tcp")).initialized(),
        Client::tcp(&front.address("tcp")).initialized(),
    ];
    let leaving = leaving.map(|mut client| {
        client.start("tools/call", latch.call());
        client
    });
    fixture.wait_for_calls(5);
    drop(leaving);
    fixture.wait_for_calls(1);
    latch.open();
    assert_passed(&mut staying);
}

#[test]
fn calls_beyond_the_limits_wait_and_other_clients_do_not() {
    let fixture = Fixture::new();
    fixture.configure("[limits]\ncalls_per_connection = 3\nrunning_calls = 4");
    let latch = Latch::shut(&fixture);
    let mut greedy = [fixture.mcp(), fixture.mcp()];
    for (client, running) in greedy.iter_mut().zip([3, 4]) {
        for _ in 0..10 {
            client.start("tools/call", latch.call());
        }
        fixture.wait_for_calls(running);
    }
    assert_answers(&mut fixture.mcp());
    assert_eq!(fixture.status()["running_calls"], 4);
    latch.open();
    for client in &mut greedy {
        (0..10).for_each(|_| assert_passed(client));
    }
}

#[test]
fn a_full_listener_says_so_and_leaves_the_others_open() {
    let fixture = Fixture::new();
    fixture.configure("[limits]\nconnections = 2");
    let server = fixture.serve(&["--tcp", "0"]);
    let address = server.address("tcp");
    let seated = [(); 2].map(|()| Client::tcp(&address).initialized());
    assert_holds(
        &Client::tcp(&address).receive().to_string(),
        "limits.connections",
    );
    assert_answers(&mut fixture.mcp());
    drop(seated);
    eventually("a place is free", || {
        let mut stream = TcpStream::connect(&address).unwrap();
        stream.write_all(PING.as_bytes()).ok()?;
        let reply = BufReader::new(stream).lines().next()?.ok()?;
        serde_json::from_str::<Value>(&reply)
            .unwrap()
            .get("result")
            .cloned()
    });
}
