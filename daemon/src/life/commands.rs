//! Asking or stopping the running daemon, from another process.

use std::io;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use sno_config::Home;
use sno_transports::client::{Address, Client};
use sno_transports::control;

use super::lock;

fn connect(home: &Home) -> io::Result<Client> {
    Client::connect(&Address::Unix(home.socket())).map_err(|error| match lock::holder(home) {
        Some((pid, _)) => io::Error::other(format!("snod runs as process {pid}, but: {error}")),
        None => io::Error::new(
            io::ErrorKind::NotFound,
            "snod is not running; a shim starts it when needed, and so does `snod serve`",
        ),
    })
}

/// What `snod status --json` prints.
pub fn status(home: &Home) -> io::Result<Value> {
    connect(home)?.request(control::STATUS, &json!({}))
}

/// The time of one round trip to the per-user daemon, or to `elsewhere`.
pub fn health(home: &Home, elsewhere: Option<&Address>) -> io::Result<Duration> {
    let mut daemon = elsewhere.map_or_else(|| connect(home), Client::connect)?;
    let started = Instant::now();
    daemon.ping(None).map(|()| started.elapsed())
}

/// Stops the per-user daemon and waits until it has gone. Gives its process id, if one ran.
pub fn stop(home: &Home) -> io::Result<Option<i32>> {
    // Looking at the lock first keeps socket activation from starting a daemon just to stop it.
    let Some((pid, _)) = lock::holder(home) else {
        return Ok(None);
    };
    if connect(home)
        .and_then(|mut daemon| daemon.request(control::STOP, &json!({})))
        .is_err()
    {
        sno_platform::process::terminate(pid);
    }
    if lock::wait_for_release(home, pid) {
        Ok(Some(pid))
    } else {
        Err(io::Error::other(format!(
            "snod (process {pid}) did not stop; end it with `kill -9 {pid}`"
        )))
    }
}
