//! Checks that go the way a client does: through the shim and the daemon.

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use sno_transports::VERSION;

use super::{Finding, Patient, Status};
use crate::service::manager::{State, Target};
use crate::service::programs;

/// Longer than a daemon takes to start and a run takes to time out.
const PATIENCE: Duration = Duration::from_secs(45);

pub fn shim(patient: &Patient) -> Finding {
    let log = patient.user.home.log_file();
    let remedy = format!("Mend any failure above, and see {}.", log.display());
    evaluates(patient, "2 + 3", "5 : Int", &remedy)
}

/// The sum is too long for the interpreter's fuel, so it needs a worker and the JIT.
pub fn machine_code(patient: &Patient) -> Finding {
    let remedy = "snod must be allowed to start processes and to map memory as executable.";
    let mut finding = evaluates(patient, "sum [1..1000000]", "500000500000 : Int", remedy);
    if finding.status == Status::Fail && shim(patient).status == Status::Fail {
        finding = Status::Warn.because("not tried", "Mend the shim first.");
    }
    finding
}

fn evaluates(patient: &Patient, code: &str, expected: &str, remedy: &str) -> Finding {
    let shim = match programs::find(programs::SHIM, &patient.user.home) {
        Ok(shim) => shim,
        Err(error) => return error.into(),
    };
    let started = Instant::now();
    match evaluate(&mut Command::new(shim), code) {
        Ok(answer) if answer.trim() == expected => {
            let took = started.elapsed().as_millis();
            Finding::ok(format!("{code} gave {expected}, in {took} ms"))
        }
        Ok(answer) => Status::Fail.because(format!("{code} gave {answer}"), remedy),
        Err(error) => Status::Fail.because(format!("{code} got no answer: {error}"), remedy),
    }
}

/// One whole MCP session. Gives the text of the tool's result.
fn evaluate(shim: &mut Command, code: &str) -> io::Result<String> {
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {},
        "clientInfo": {"name": "sno doctor", "version": VERSION}});
    let call = json!({"name": "eval", "arguments": {"code": code}});
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call}),
    ];
    // A harness's variables must not make this shim listen, or touch the harness's ready file.
    let mut child = shim
        .args(["--transport", "stdio", "--tools", "language"])
        .env("MCP_READY_FILE", "")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    if let Some(mut input) = child.stdin.take() {
        // A shim that has already left says why on standard error.
        let _ = messages
            .iter()
            .try_for_each(|line| writeln!(input, "{line}"));
    }
    let deadline = Instant::now() + PATIENCE;
    while child.try_wait()?.is_none() {
        if Instant::now() > deadline {
            child.kill()?;
            child.wait()?;
            return Err(io::ErrorKind::TimedOut.into());
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    let output = child.wait_with_output()?;
    let replies = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let reply = replies.map_while(Result::ok).last().unwrap_or_default();
    let log = String::from_utf8_lossy(&output.stderr);
    match reply["result"]["content"][0]["text"].as_str() {
        Some(text) => Ok(text.to_owned()),
        None => {
            let cause = reply["error"]["message"].as_str().or(log.lines().last());
            Err(io::Error::other(cause.unwrap_or("the shim ended")))
        }
    }
}

pub fn daemon(patient: &Patient) -> Finding {
    let status = match snod::life::commands::status(&patient.user.home) {
        Ok(status) => status,
        Err(error) => {
            return Status::Fail.because(error.to_string(), "Run `snod serve` to see why.");
        }
    };
    let version = status["version"].as_str().unwrap_or("unknown");
    let starter = if status["auto_started"] == true {
        "a shim"
    } else {
        "hand or a service"
    };
    let detail = format!(
        "version {version}, process {}, started by {starter}",
        status["pid"]
    );
    if version == VERSION {
        return Finding::ok(detail);
    }
    let remedy = format!("This sno is {VERSION}: run `snod stop`, or restart the service.");
    Status::Warn.because(detail, remedy)
}

pub fn service(patient: &Patient) -> Finding {
    let state = match Target::default().state(&patient.user) {
        Ok(state) => state,
        Err(error) => return error.into(),
    };
    let detail = state.describe();
    match state {
        State::Running | State::Waiting => Finding::ok(detail),
        State::NotInstalled => Status::Off.because(
            detail,
            "To keep the daemon warm, run `sno service install`.",
        ),
        State::Down(_) => Status::Warn.because(detail, "See `sno service status`."),
    }
}
