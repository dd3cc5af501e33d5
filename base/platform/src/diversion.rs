//! Sending a thread to another address, which is how code that never looks for a request is stopped.

use std::cell::Cell;
use std::ffi::c_void;
use std::ops::Range;
use std::os::unix::thread::JoinHandleExt;
use std::sync::Once;
use std::thread::JoinHandle;

/// It comes otherwise only from a timer that nothing here sets.
const SIGNAL: i32 = libc::SIGVTALRM;

/// The instruction at which Cranelift's code traps, where threads can be diverted at all.
pub const TRAP_INSTRUCTION: Option<&[u8]> = cfg_select! {
    not(any(target_os = "linux", target_os = "macos")) => { None }
    target_arch = "x86_64" => { Some(&[0x0f, 0x0b]) }
    target_arch = "aarch64" => { Some(&[0x1f, 0xc1, 0x00, 0x00]) }
    _ => { None }
};

thread_local! {
    /// The start and the end of the code that may be left, and where to go.
    static ROUTE: Cell<[usize; 3]> = const { Cell::new([0; 3]) };
}

/// Runs `work`. A [`divert`] that finds this thread at an instruction in `code` sends it to `target`.
///
/// # Safety
/// It must be sound to go on at `target` from every instruction in `code`.
#[allow(unsafe_code)]
pub unsafe fn divertible<T>(code: Range<usize>, target: usize, work: impl FnOnce() -> T) -> T {
    struct Reset;
    impl Drop for Reset {
        fn drop(&mut self) {
            ROUTE.set([0; 3]);
        }
    }
    // SAFETY: the set is emptied before it is used. The process may have inherited a mask.
    unsafe {
        let mut signals: libc::sigset_t = std::mem::zeroed();
        libc::sigemptyset(&mut signals);
        libc::sigaddset(&mut signals, SIGNAL);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &signals, std::ptr::null_mut());
    }
    let _reset = Reset;
    ROUTE.set([code.start, code.end, target]);
    work()
}

/// It has no effect on a thread that is anywhere else just then, so ask again until it has answered.
#[allow(unsafe_code)]
pub fn divert<T>(thread: &JoinHandle<T>) {
    static INSTALLED: Once = Once::new();
    // SAFETY: zeroes are a valid `sigaction`, and the handler touches only its thread's own state.
    INSTALLED.call_once(|| unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = (on_signal as *const ()).addr();
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART | libc::SA_ONSTACK;
        libc::sigaction(SIGNAL, &action, std::ptr::null_mut());
    });
    // SAFETY: the id is valid until the thread is joined or detached, which takes the handle.
    unsafe { libc::pthread_kill(thread.as_pthread_t() as libc::pthread_t, SIGNAL) };
}

#[allow(unsafe_code)]
extern "C" fn on_signal(_signal: i32, _details: *const libc::siginfo_t, context: *mut c_void) {
    let [start, end, target] = ROUTE.get();
    let context = context.cast::<libc::ucontext_t>();
    // SAFETY: the system passes the thread's saved registers there, and restores them on return.
    let next: Option<&mut usize> = unsafe {
        let register: *mut usize = cfg_select! {
            all(target_os = "linux", target_arch = "x86_64") => {
                (&raw mut (*context).uc_mcontext.gregs[libc::REG_RIP as usize]).cast()
            }
            all(target_os = "linux", target_arch = "aarch64") => {
                (&raw mut (*context).uc_mcontext.pc).cast()
            }
            all(target_os = "macos", target_arch = "x86_64") => {
                (&raw mut (*(*context).uc_mcontext).__ss.__rip).cast()
            }
            all(target_os = "macos", target_arch = "aarch64") => {
                (&raw mut (*(*context).uc_mcontext).__ss.__pc).cast()
            }
            _ => { context.with_addr(0).cast() }
        };
        register.as_mut()
    };
    if let Some(next) = next
        && (start..end).contains(next)
    {
        *next = target;
    }
}
