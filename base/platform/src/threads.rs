//! Where a thread is: its registers at a trap, or while it is held still.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU8, AtomicUsize};
use std::sync::{Mutex, Once, OnceLock, PoisonError};
use std::thread::sleep;
use std::time::{Duration, Instant};

/// Ignored by default, and otherwise sent only for a socket that asks for it.
const PAUSE_SIGNAL: i32 = libc::SIGURG;
const TIME_TO_ANSWER: Duration = Duration::from_millis(100);
/// A paused thread goes on by itself after this, since it may hold a lock that others need.
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
const GLANCE: Duration = Duration::from_micros(50);

const RUNNING: u8 = 0;
const ASKED: u8 = 1;
const PAUSED: u8 = 2;

static STATE: AtomicU8 = AtomicU8::new(RUNNING);
static PAUSED_AT: [AtomicUsize; 3] = [const { AtomicUsize::new(0) }; 3];

#[derive(Clone, Copy, Debug)]
pub struct Registers {
    pub instruction: usize,
    pub frame: usize,
    pub stack: usize,
}

impl Registers {
    /// Gives nothing on a processor that is not known here.
    ///
    /// # Safety
    /// `context` is the third argument of a signal handler that is still running.
    #[allow(unsafe_code)]
    unsafe fn at_signal(context: *const c_void) -> Option<Registers> {
        // SAFETY: the system passes a `ucontext_t` there.
        let machine = unsafe { &(*context.cast::<libc::ucontext_t>()).uc_mcontext };
        let words: Option<[usize; 3]> = cfg_select! {
            all(target_os = "linux", target_arch = "x86_64") => {
                Some([libc::REG_RIP, libc::REG_RBP, libc::REG_RSP].map(|name| machine.gregs[name as usize] as usize))
            }
            all(target_os = "linux", target_arch = "aarch64") => {
                Some([machine.pc, machine.regs[29], machine.sp].map(|word| word as usize))
            }
            all(target_os = "macos", target_arch = "aarch64") => {{
                // SAFETY: it points into the same record of the signal.
                let state = unsafe { &(**machine).__ss };
                Some([state.__pc, state.__fp, state.__sp].map(|word| word as usize))
            }}
            _ => {{
                let _ = machine;
                None
            }}
        };
        words.map(Registers::from_words)
    }

    fn from_words([instruction, frame, stack]: [usize; 3]) -> Registers {
        Registers {
            instruction,
            frame,
            stack,
        }
    }
}

type Handler = unsafe extern "C" fn(i32, *const libc::siginfo_t, *const c_void);

thread_local! {
    static TRAP_WATCHER: Cell<Option<fn(Registers)>> = const { Cell::new(None) };
}
static TRAP_HANDLER: OnceLock<Handler> = OnceLock::new();

/// From now on, an illegal instruction on this thread is first shown to `watcher`, inside the signal
/// handler. It then goes to the handler that the process had at the first call. Without one, this
/// does nothing.
#[allow(unsafe_code)]
pub fn watch_traps(watcher: fn(Registers)) {
    static INSTALLED: Once = Once::new();
    // SAFETY: zeroes are a valid `sigaction`, and with `SA_SIGINFO` its address is of a `Handler`.
    INSTALLED.call_once(|| unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGILL, std::ptr::null(), &mut action);
        let is_function = ![libc::SIG_DFL, libc::SIG_IGN].contains(&action.sa_sigaction);
        if is_function && action.sa_flags & libc::SA_SIGINFO != 0 {
            let handler = std::mem::transmute::<usize, Handler>(action.sa_sigaction);
            TRAP_HANDLER.get_or_init(|| handler);
            action.sa_sigaction = (trap as *const ()).addr();
            libc::sigaction(libc::SIGILL, &action, std::ptr::null_mut());
        }
    });
    TRAP_WATCHER.set(Some(watcher));
}

#[allow(unsafe_code)]
extern "C" fn trap(signal: i32, details: *const libc::siginfo_t, context: *const c_void) {
    // SAFETY: this is the handler, and it passes on just what it was given.
    unsafe {
        if let (Some(watcher), Some(at)) = (TRAP_WATCHER.get(), Registers::at_signal(context)) {
            watcher(at);
        }
        if let Some(handler) = TRAP_HANDLER.get() {
            handler(signal, details, context);
        }
    }
}

/// A thread that another can pause.
#[derive(Clone, Copy)]
pub struct Pausable(libc::pthread_t);

#[allow(unsafe_code)]
impl Pausable {
    pub fn current() -> Pausable {
        // SAFETY: this call has no conditions.
        Pausable(unsafe { libc::pthread_self() })
    }

    /// Calls `look` while the thread stands still. `look` should not allocate, as the thread may
    /// be inside the allocator. A system call that the thread waits in may end with `EINTR`.
    ///
    /// # Safety
    /// The thread must live until this returns.
    pub unsafe fn while_paused<T>(self, look: impl FnOnce(Registers) -> T) -> Option<T> {
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        static INSTALLED: Once = Once::new();
        let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: zeroes are a valid `sigaction`, and the handler uses only atomics and the clock.
        INSTALLED.call_once(|| unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = (pause as *const ()).addr();
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART | libc::SA_ONSTACK;
            libc::sigaction(PAUSE_SIGNAL, &action, std::ptr::null_mut());
        });
        STATE.store(ASKED, SeqCst);
        // SAFETY: the caller keeps the thread alive.
        unsafe { libc::pthread_kill(self.0, PAUSE_SIGNAL) };
        wait_while(ASKED, TIME_TO_ANSWER);
        let mut seen = None;
        if STATE.load(SeqCst) == PAUSED {
            let words = PAUSED_AT.each_ref().map(|word| word.load(SeqCst));
            seen = Some(look(Registers::from_words(words)));
        }
        // What was seen counts only if the thread was still waiting.
        if STATE.swap(RUNNING, SeqCst) != PAUSED {
            return None;
        }
        seen
    }
}

#[allow(unsafe_code)]
extern "C" fn pause(_signal: i32, _details: *const libc::siginfo_t, context: *const c_void) {
    // SAFETY: this is the handler, and that its third argument.
    let Some(at) = (unsafe { Registers::at_signal(context) }) else {
        return;
    };
    for (slot, word) in PAUSED_AT.iter().zip([at.instruction, at.frame, at.stack]) {
        slot.store(word, SeqCst);
    }
    if STATE
        .compare_exchange(ASKED, PAUSED, SeqCst, SeqCst)
        .is_ok()
    {
        wait_while(PAUSED, LONGEST_PAUSE);
        let _ = STATE.compare_exchange(PAUSED, RUNNING, SeqCst, SeqCst);
    }
}

fn wait_while(state: u8, longest: Duration) {
    let started = Instant::now();
    while STATE.load(SeqCst) == state && started.elapsed() < longest {
        sleep(GLANCE);
    }
}
