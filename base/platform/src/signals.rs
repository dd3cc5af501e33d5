//! Being asked to stop.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::thread;

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

/// From now on Ctrl-C sets `flag`, and does not end the process.
pub fn flag_interrupt(flag: &Arc<AtomicBool>) -> io::Result<()> {
    signal_hook::flag::register(SIGINT, Arc::clone(flag))?;
    Ok(())
}

/// The same for Ctrl-C, a request to terminate, and the closing of the terminal.
pub fn flag_stop_or_hang_up(flag: &Arc<AtomicBool>) -> io::Result<()> {
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, Arc::clone(flag))?;
    }
    Ok(())
}

/// The first Ctrl-C or request to terminate calls `stop` on another thread, and does not end the process.
pub fn on_stop(stop: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let mut signals = Signals::new([SIGTERM, SIGINT])?;
    let wait = move || {
        signals.forever().next();
        stop();
    };
    thread::Builder::new().name("signals".into()).spawn(wait)?;
    Ok(())
}

/// A signal that would have ended the process calls `clean_up` on another thread. That is given a
/// function which ends the process as the signal would have.
pub fn before_fatal_signal(clean_up: fn(&dyn Fn())) -> io::Result<()> {
    let fatal = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];
    let mut signals = Signals::new(fatal.into_iter().filter(|signal| is_default(*signal)))?;
    let wait = move || {
        if let Some(signal) = signals.forever().next() {
            clean_up(&|| {
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            });
        }
    };
    thread::Builder::new().spawn(wait)?;
    Ok(())
}

/// A signal that is ignored, as under `nohup`, must stay so.
#[allow(unsafe_code)]
fn is_default(signal: i32) -> bool {
    // SAFETY: zeroes are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_DFL
    }
}

/// As [`on_stop`], inside a tokio runtime and with no thread. The signals are caught from this call on,
/// and the future gives the name of the first.
#[cfg(feature = "tokio")]
pub fn stop_signal() -> io::Result<impl Future<Output = &'static str>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => "SIGTERM",
            _ = interrupt.recv() => "SIGINT",
        }
    })
}
