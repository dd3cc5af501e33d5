//! This process, and starting and stopping others.

mod group;

use std::ffi::{CStr, OsStr};
use std::fs;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use rustix::process::{Pid, Signal};
use rustix::time::{ClockId, clock_gettime};

pub use group::{KILLED, ProcessGroup, kill_own_group, wait_for_pipes};

/// On Linux this is the running program even after an upgrade has replaced its file.
pub fn this_executable() -> io::Result<PathBuf> {
    let running = PathBuf::from("/proc/self/exe");
    if running.exists() {
        return Ok(running);
    }
    std::env::current_exe()
}

/// Sets the name under which Linux lists this process. Call it on the main thread.
pub fn set_name(name: &CStr) {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::set_name(name);
    #[cfg(not(target_os = "linux"))]
    let _ = name;
}

/// Gives way to the parent, for the processor and when memory runs out, as far as the system allows.
pub fn lower_priority() {
    const NICENESS: i32 = 5;
    let _ = rustix::process::nice(NICENESS);
    if cfg!(target_os = "linux") {
        let _ = fs::write("/proc/self/oom_score_adj", "1000");
    }
}

/// The processor time that all threads of this process have taken.
pub fn cpu_time() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).unwrap_or_default()
}

pub fn thread_cpu_time() -> Duration {
    Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default()
}

/// Asks a process to end, if there is one with this id.
pub fn terminate(pid: i32) {
    // A negative id would name a whole group.
    if let Some(pid) = Pid::from_raw(pid.max(0)) {
        let _ = rustix::process::kill_process(pid, Signal::TERM);
    }
}

/// Whether there is a process with this id, whoever owns it.
pub fn exists(pid: i32) -> bool {
    let probed = Pid::from_raw(pid.max(0)).map(rustix::process::test_kill_process);
    matches!(probed, Some(Ok(()) | Err(rustix::io::Errno::PERM)))
}

/// Sets the name that the program is told it was called by.
pub fn call_by_name(command: &mut Command, name: impl AsRef<OsStr>) {
    command.arg0(name);
}

/// Becomes the other program, keeping this process's id and descriptors. Returns only if that fails.
pub fn replace_with(command: &mut Command) -> io::Error {
    command.exec()
}

/// Gives the program a session of its own, none of our descriptors, and no parent: whoever ends our
/// process group or tree, or waits for our pipes to close, does not meet it. The child that `spawn`
/// gives is a go-between, which ends at once.
#[allow(unsafe_code)]
pub fn detach(command: &mut Command) {
    let open = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let descriptors: Vec<i32> = open
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .filter(|&fd| fd > 2)
        .collect();
    let in_child = move || {
        // SAFETY: these calls take plain integers. A descriptor that has been closed gives EBADF.
        unsafe {
            for &descriptor in &descriptors {
                libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
            }
            libc::setsid();
            match libc::fork() {
                -1 => Err(io::Error::last_os_error()),
                0 => Ok(()),
                _ => libc::_exit(0),
            }
        }
    };
    // SAFETY: the closure allocates nothing and makes only async-signal-safe calls.
    unsafe { command.pre_exec(in_child) };
}
