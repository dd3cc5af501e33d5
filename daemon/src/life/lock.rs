//! The file lock that makes one daemon the per-user daemon.

use std::fs::{self, File, TryLockError};
use std::io;
use std::time::{Duration, Instant};

use serde_json::json;
use sno_config::Home;
use sno_platform::fs::write_at_start;
use sno_platform::process::terminate;
use sno_platform::socket::Socket;
use sno_transports::client::{Address, Client};
use sno_transports::control;

/// Longer than a drain, so that a daemon that is stopping is always outwaited.
const PATIENCE: Duration = Duration::from_secs(20);
const RECHECK: Duration = Duration::from_millis(10);

/// What the lock's holder says of itself, in the file, after its process id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    AutoStarted,
    /// Started by hand or by a supervisor.
    Supervised,
    Stopping,
}

impl Role {
    fn as_str(self) -> &'static str {
        match self {
            Self::AutoStarted => "auto-started",
            Self::Supervised => "supervised",
            Self::Stopping => "stopping",
        }
    }
}

pub enum Claim {
    Won(Lock),
    /// Another daemon, with this process id, stays.
    Lost(i32),
}

/// Released when it is dropped, or when the process dies.
pub struct Lock(File);

impl Lock {
    /// Takes the lock. A supervised daemon stops an auto-started one to get it.
    pub fn claim(home: &Home, role: Role) -> io::Result<Claim> {
        let file = File::options()
            .create(true)
            .truncate(false)
            .write(true)
            .open(home.lock_file())?;
        let deadline = Instant::now() + PATIENCE;
        let mut seen = None;
        while Instant::now() < deadline {
            match file.try_lock() {
                Ok(()) => {
                    let lock = Self(file);
                    lock.announce(role);
                    return Ok(Claim::Won(lock));
                }
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) => {}
            }
            // A new holder needs a moment to replace a dead one's words, so they are read twice.
            let holder = holder(home);
            match holder.filter(|_| std::mem::replace(&mut seen, holder) == holder) {
                None | Some((_, Role::Stopping)) => {}
                Some((pid, _)) if role == Role::AutoStarted => {
                    if Socket::connect_local(&home.socket()).is_ok() {
                        return Ok(Claim::Lost(pid));
                    }
                }
                Some((pid, Role::Supervised)) => return Ok(Claim::Lost(pid)),
                // Not through its socket, which a supervisor may already have replaced with ours.
                Some((pid, Role::AutoStarted)) => terminate(pid),
            }
            std::thread::sleep(RECHECK);
        }
        let path = home.lock_file();
        Err(io::Error::other(format!(
            "another snod holds {} and does not answer; run `snod stop`",
            path.display()
        )))
    }

    /// On a full disk the file is left empty, and [`holder`] asks the daemon instead.
    pub fn announce(&self, role: Role) {
        // One write of a fixed width, so that a reader never finds the file empty or half changed.
        let words = format!("{} {}", std::process::id(), role.as_str());
        let line = format!("{words:<31}\n");
        let written = write_at_start(&self.0, line.as_bytes());
        let _ = self.0.set_len(written.map_or(0, |()| line.len() as u64));
    }
}

fn is_held(home: &Home) -> bool {
    File::open(home.lock_file()).is_ok_and(|file| file.try_lock_shared().is_err())
}

/// The process id and role of the per-user daemon, if one runs.
pub fn holder(home: &Home) -> Option<(i32, Role)> {
    is_held(home).then_some(())?;
    read_holder(home).or_else(|| ask_holder(home))
}

/// `None` when the file is empty or damaged, or has words that this version does not know.
fn read_holder(home: &Home) -> Option<(i32, Role)> {
    let words = fs::read_to_string(home.lock_file()).ok()?;
    let (pid, role) = words.trim().split_once(' ')?;
    let role = [Role::AutoStarted, Role::Supervised, Role::Stopping]
        .into_iter()
        .find(|known| known.as_str() == role)?;
    Some((pid.parse().ok().filter(|&pid| pid > 0)?, role))
}

fn ask_holder(home: &Home) -> Option<(i32, Role)> {
    let mut daemon = Client::connect(&Address::Unix(home.socket())).ok()?;
    let status = daemon.request(control::STATUS, &json!({})).ok()?;
    let role = if status["auto_started"] == true {
        Role::AutoStarted
    } else {
        Role::Supervised
    };
    Some((status["pid"].as_i64()?.try_into().ok()?, role))
}

/// Waits until the daemon `pid` has let go of the lock. Returns false if it does not.
pub fn wait_for_release(home: &Home, pid: i32) -> bool {
    let deadline = Instant::now() + PATIENCE;
    while is_held(home) && holder(home).is_none_or(|(holder, _)| holder == pid) {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(RECHECK);
    }
    true
}
